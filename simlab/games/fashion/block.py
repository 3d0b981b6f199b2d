"""The state of a block of Fashion games."""

import numpy as np

from simlab.engine import block as engine
from simlab.engine.lanes import NOTHING
from simlab.engine.layout import Dimension, Layout, counter, lanes, lookup, part, shared

COLOUR_NAMES = ("yellow", "green", "red", "blue", "pink")
COLOURS = len(COLOUR_NAMES)
SEATS = 5
ROW = 5
MOST_CARDS = 120
MOST_MONTHS = 24
MOST_POINTS = MOST_MONTHS * 18
EXPECTATIONS = 32
MONTHS = Dimension("months", MOST_MONTHS)

PLAY, PICK, LOCK = range(3)
CARD_TURNED, CARD_PLAYED, LOCKED, MONTH_SCORED = range(
    engine.FIRST_GAME_EVENT, engine.FIRST_GAME_EVENT + 4
)


class Rules(Layout):
    deck = shared(COLOURS)
    months = shared()
    points = shared(2)
    one_colour_gains_both = shared(of=np.bool_)
    forced_on_own_turn = shared(of=np.bool_)


class Position(Layout):
    months_played = shared()
    leader = shared()
    placed = shared()  # cards in this month's row
    row = lanes(ROW, most=NOTHING)
    points = lanes(COLOURS, of=np.int16, most=MOST_POINTS)
    seen_before = lanes(COLOURS, most=MOST_CARDS)  # in finished months
    holder = lanes(COLOURS, most=SEATS)  # a seat from 1, or 0
    locks = lanes(most=SEATS)
    colour = lanes(SEATS, most=NOTHING)
    lock_month = lanes(SEATS, most=MOST_MONTHS)  # from 1, or 0
    hand = lanes(SEATS, COLOURS, hidden=True)


class PastMonth(Layout):
    row = lanes(ROW, most=COLOURS - 1)
    points = lanes(COLOURS, of=np.int16, most=MOST_POINTS)  # after the month


class Tally(engine.Tally):
    locks = counter(engine.ROLES, MONTHS)
    lock_share = counter(engine.ROLES, MONTHS)
    lock_score = counter(engine.ROLES, MONTHS)
    sole_leaders = counter(MONTHS)
    leaders_on_top = counter(MONTHS)


class Block(engine.Block):
    rules = part(Rules)
    start = part(Position, hidden=True)
    now = part(Position)
    my_hand = lanes(COLOURS, most=MOST_MONTHS)
    my_colour = lanes(most=NOTHING)
    # Extras, worked out only for strategies that read them.
    in_row = lanes(COLOURS, most=ROW)
    unseen = lanes(COLOURS, most=MOST_CARDS)
    expected = lanes(EXPECTATIONS, of=np.float32)  # see rows.py
    history = part(PastMonth, MOST_MONTHS)
    tally = part(Tally, hidden=True)

    # What `deal` shuffles: the cards nobody is known to hold, and how many each seat gets.
    unknown = shared(COLOURS, hidden=True)
    to_deal = shared(SEATS, hidden=True)
    turned_up = shared(hidden=True)
    pool = lanes(COLOURS, hidden=True)
    deck = lanes(MOST_MONTHS * (ROW - 2), hidden=True)
    rank = lanes(COLOURS, hidden=True)
    expectations = lookup(np.float32)
    row_code = lanes(1, of=np.int16, hidden=True)
    extras_are_current = shared(hidden=True)
