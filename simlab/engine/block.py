"""The part of a block that is the same for every game."""

import numpy as np

from simlab.engine.lanes import call
from simlab.engine.layout import Dimension, Layout, counter, lanes, part, shared

MOST_SEATS = 5
MOST_OPTIONS = 5
MOST_PARTS = 3
MOST_PARAMETERS = 32
MOST_MOVES = 32
WHOLE_WIN = 60  # win shares are counted in sixtieths, which up to five winners divide exactly
UNSCRIPTED = -1

SEATS = Dimension("seats", MOST_SEATS)
ROLES = Dimension("roles", MOST_SEATS)
BALANCE = Dimension("balance", 1)

# How a strategy has delivered its ratings.
NARROW, WIDE = 0, 1
# Why a kernel calls back into Python. A game numbers its own events from FIRST_GAME_EVENT.
RATE, FAULT, GAME_OVER, FIRST_GAME_EVENT = range(4)


class Ratings(Layout):
    narrow = lanes(MOST_OPTIONS)
    wide = lanes(MOST_OPTIONS, of=np.float64)
    best = lanes()  # of the wide ratings, as bits


class Decider(Layout):
    """One part of one player's strategy."""

    address = shared()  # of the compiled function; 0 asks Python
    mixed = shared()
    reads_extras = shared()  # see Kernel.extras
    mistakes = shared(of=np.float64)
    parameters = shared(MOST_PARAMETERS, of=np.float64)


class Agent(Layout):
    role = shared()
    parts = part(Decider, MOST_PARTS)


class Tally(Layout):
    """Sums over the games of a chunk. A game adds its own counters in a subclass."""

    deals = counter()
    rounds = counter()
    capped = counter()
    tied_games = counter()
    role_share = counter(ROLES)
    role_squares = counter(ROLES)
    role_sole = counter(ROLES)
    role_tied = counter(ROLES)
    role_score = counter(ROLES)
    seat_share = counter(SEATS)
    seat_squares = counter(SEATS)
    margin = counter(BALANCE)
    lead_changes = counter(BALANCE)
    comeback_share = counter(BALANCE)
    decided_round = counter(BALANCE)


class Race(Layout):
    """Who has been ahead. Sets of seats are bits."""

    on_top = lanes()
    leader = lanes()  # the last to be on top alone
    on_top_at_half_time = lanes()
    lead_changes = lanes(of=np.int16)
    decided_round = lanes(of=np.int16)


class Search(Layout):
    """Moves to try from one position, each a first answer for each part of a strategy."""

    seat = shared()
    moves = shared()
    answers = shared(MOST_MOVES, MOST_PARTS)
    shares = lanes(MOST_MOVES, of=np.int32)


class Block(Layout):
    """A game's subclass adds `start` and `now` (positions), `rules` and `tally`."""

    players = shared()
    mover = shared()

    # The chunk.
    seed = shared(of=np.uint64, hidden=True)
    first_deal = shared(hidden=True)
    end_deal = shared(hidden=True)
    rotations = shared(hidden=True)
    roles = shared(hidden=True)
    follows_race = shared(hidden=True)
    keeps_history = shared(hidden=True)
    callback = shared(hidden=True)
    watched_events = shared(hidden=True)  # those below this number reach Python
    stopped = shared(hidden=True)
    agents = part(Agent, MOST_SEATS, hidden=True)
    blunderer = part(Agent, hidden=True)
    search = part(Search, hidden=True)

    # The games in hand.
    number = shared(hidden=True)
    rotation = shared(hidden=True)
    seated = shared(MOST_SEATS, hidden=True)
    card_stream = shared(of=np.uint64, hidden=True)
    dice_stream = shared(of=np.uint64, hidden=True)
    seat_streams = shared(MOST_SEATS, of=np.uint64, hidden=True)
    script = shared(MOST_PARTS, hidden=True)
    active = lanes(of=np.bool_, hidden=True)
    race = part(Race, hidden=True)

    # The decision in hand.
    turn = shared(hidden=True)
    legal = lanes(MOST_OPTIONS, of=np.bool_, hidden=True)
    ratings = part(Ratings, hidden=True)
    weights = lanes(MOST_OPTIONS, hidden=True)

    # The outcome. The game sets the first three.
    score = lanes(MOST_SEATS, of=np.int16, hidden=True)
    rounds = lanes(of=np.int16, hidden=True)
    capped = lanes(of=np.bool_, hidden=True)
    share = lanes(MOST_SEATS, hidden=True)
    deal_role_share = lanes(MOST_SEATS, of=np.int16, hidden=True)
    deal_seat_share = lanes(MOST_SEATS, of=np.int16, hidden=True)


def announce(t: Block, event: int, detail: int) -> None:
    """Let Python look at the block, if it has asked to."""
    if event < t.watched_events:
        call(t.callback, event, detail, 0)


def wants_extras(t: Block, part: int) -> bool:
    return t.agents[t.seated[t.mover]].parts[part].reads_extras != 0


def role_at(t: Block, seat: int) -> int:
    return t.agents[t.seated[seat]].role
