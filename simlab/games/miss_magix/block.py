"""The state of a block of Miss Magix games."""

import numpy as np

from simlab.engine import block as engine
from simlab.engine.lanes import NOTHING
from simlab.engine.layout import Dimension, Layout, counter, lanes, lookup, part, shared

COLOUR_NAMES = ("orange", "pink", "turquoise")
COLOURS = len(COLOUR_NAMES)
SEATS = 4
MOST_CARDS = 120
MOST_ON_DISPLAY = 12
MOST_ROUNDS = 10_000
DUEL_SIZES = Dimension("duel_sizes", SEATS - 1)

CHOICES_SHOWN, PASS_ROLLED, ROUND_OVER = range(engine.FIRST_GAME_EVENT, engine.FIRST_GAME_EVENT + 3)


class Rules(Layout):
    deck = shared(COLOURS)
    display = shared()
    die = shared(3)
    prize_is_one = shared(of=np.bool_)
    empty_duels = shared(of=np.bool_)
    max_rounds = shared()
    # The ending: the game goes on while the stack, or stack and display, hold this many cards.
    least_in_stack = shared()
    least_in_play = shared()
    # A roll is one random byte. Those past the last face are rolled again, which keeps it fair.
    first_logo = shared(of=np.uint8)
    last_logo = shared(of=np.uint8)
    last_heart = shared(of=np.uint8)
    only_hearts = shared(of=np.bool_)
    chance_against = shared(SEATS, of=np.float64)


class Position(Layout):
    rounds_played = shared()
    stack = lanes(COLOURS, most=MOST_CARDS)
    display = lanes(COLOURS, most=MOST_ON_DISPLAY)
    score = lanes(SEATS, most=MOST_CARDS)
    ban = lanes(SEATS, most=NOTHING)


class PastRound(Layout):
    display = lanes(COLOURS, most=MOST_ON_DISPLAY)
    ban = lanes(SEATS, most=NOTHING)
    choice = lanes(SEATS, most=NOTHING)
    score = lanes(SEATS, most=MOST_CARDS)  # after the round


class Duels(Layout):
    """One game's, by the number of duellists less two."""

    fought = lanes(SEATS - 1, of=np.uint16)
    won = lanes(SEATS - 1, of=np.uint16)
    hearts = lanes(SEATS - 1, of=np.uint16)


class Tally(engine.Tally):
    duels = counter(DUEL_SIZES)
    duels_won = counter(DUEL_SIZES)
    hearts = counter(DUEL_SIZES)


class Block(engine.Block):
    rules = part(Rules)
    start = part(Position, hidden=True)
    now = part(Position)
    my_score = lanes(most=MOST_CARDS)
    my_ban = lanes(most=NOTHING)
    equilibrium = lookup(np.float64)
    tally = part(Tally, hidden=True)

    playing = lanes(of=np.bool_, hidden=True)
    choice = lanes(SEATS, hidden=True)
    duels = part(Duels, hidden=True)
    # Sets of seats, as bits.
    claimants = lanes(COLOURS, hidden=True)
    still_in = lanes(COLOURS, hidden=True)
    stars = lanes(hidden=True)
    hearts = lanes(hidden=True)
    banned = lanes(hidden=True)
    fair_pass = lanes(of=np.bool_, hidden=True)
    # The order of the stack: how many of each colour it holds when n cards are left.
    shuffled = lanes(MOST_CARDS + 1, COLOURS, hidden=True)

    history = part(PastRound, MOST_ROUNDS)
