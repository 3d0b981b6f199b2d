"""The head of a block: the memory that the driver, the game and the strategies share.

A block holds one game in each lane. The game's own fields follow this head; see `layout`.
"""

import numpy as np

from simlab.compiler.emitting.numbers import LANES as LANES
from simlab.compiler.reading.origins import version_of
from simlab.kit.cards import MOST_KINDS
from simlab.kit.decisions import MOST_OPTIONS
from simlab.kit.declared import MOST_DECISIONS, MOST_MEASURES, MOST_SEATS

WHOLE_WIN = 840  # win shares are counted in these parts, which up to eight winners divide exactly
MOST_FACTS = 4
MOST_AMOUNTS = (2 + MOST_MEASURES) * MOST_SEATS + 16
# A sum of large numbers is kept in pieces of so many bits, so that no number of games overflows it.
PIECES, PIECE_BITS = 3, 21
MOST_ROWS, KEPT_AMOUNTS = 128, 1024
IN_A_STRATEGY = -1  # what a game's code returns when a strategy's has stopped
INTERRUPTED = -2  # and when a search has seen enough

_BY_PLAYER, _BY_SEAT = (MOST_SEATS, MOST_DECISIONS), (MOST_SEATS, MOST_SEATS)
HEAD = np.dtype(
    [
        ("left_by_a_check", "i8", 8 + LANES),
        # The games being played.
        ("active", "i1", LANES),
        ("card_key", "i2", (4, LANES)),
        ("dice_key", "i2", (4, LANES)),
        # The decision being made.
        ("asked", "i1", LANES),
        ("seat", "i1", LANES),
        ("legal", "i1", (MOST_OPTIONS, LANES)),
        ("choice", "i1", LANES),
        ("best_rated", "i1", (MOST_OPTIONS, LANES)),
        ("weights", "f8", (MOST_OPTIONS, LANES)),
        # What a search is told of a roll, draw or decision. See `search.tapes`.
        ("event", "i4", (4, LANES)),
        ("event_counts", "i4", (MOST_KINDS, LANES)),
        # How the games ended.
        ("winners", "i2", LANES),  # seats, as bits
        ("each_winner", "i2", LANES),  # each winner's share
        ("amounts", "i8", (MOST_AMOUNTS, LANES)),
        ("facts", "i8", (MOST_FACTS, MOST_SEATS, LANES)),
        # The sums of the chunk. No two lanes share a deal, so they are independent batches.
        ("deals", "i8", LANES),
        ("tied_games", "i8", (1, LANES)),
        *[
            (name, "i8", (MOST_SEATS, LANES))
            for name in ("role_share", "role_squares", "role_sole")
        ],
        *[
            (name, "i8", (MOST_SEATS, LANES))
            for name in ("role_tied", "seat_share", "seat_squares")
        ],
        ("totals", "i8", (MOST_AMOUNTS, PIECES, LANES)),
        ("deal", "i2", (5, MOST_SEATS, LANES)),  # the sums of the current deal
        ("share", "i2", LANES),
        ("whole_key", "u8", LANES),
        # Where lanes are refilled, each plays several rows of deals, and keeps how they ended.
        ("row", "i8", LANES),
        ("kept_winners", "i2", (MOST_ROWS, MOST_SEATS, 2, LANES)),  # by rotation, with their share
        ("kept_amounts", "i8", (KEPT_AMOUNTS, LANES)),
        *[(name, "u8") for name in ("card_state", "dice_state")],
        *[(name, "i8") for name in ("refills", "rows", "enough_ended", "driver")],
        # The chunk.
        ("seed", "u8"),
        *[
            (name, "i8")
            for name in ("first_deal", "end_deal", "rotations", "players", "amount_count")
        ],
        *[(name, "i8") for name in ("play", "play_data", "role_count", "keeps_history", "stopped")],
        *[(name, "i8") for name in ("keeps_answers", "kernel", "kernel_data")],  # for the piles
        # By rotation and seat. A team's share counts once for each role in it.
        *[(name, "i8", _BY_SEAT) for name in ("player_at", "role_at", "counts_share")],
        ("amount_seat", "i8", MOST_AMOUNTS),  # or -1 for the whole table
        ("amount_row", "i8", MOST_AMOUNTS),  # in `totals`, of the first role
        *[(name, "i8", MOST_AMOUNTS) for name in ("amount_is_large", "amount_is_spread")],
        ("histograms", "i8"),  # their address; there is one for each row of `totals`
        # Each player's code for each decision, and by rotation the seats that it answers for.
        *[(name, "i8", _BY_PLAYER) for name in ("answer", "answer_data")],
        ("answers_for", "i8", (MOST_SEATS, *_BY_PLAYER)),
        ("is_by_chance", "i8", MOST_DECISIONS),  # whether any player draws a random number for it
        # How far play has got.
        *[(name, "i8") for name in ("number", "rotation", "mover", "player", "decision", "check")],
    ]
)
OFFSETS = {name: field[1] for name, field in (HEAD.fields or {}).items()}
BLOCK_VERSION = version_of("engine/block.py") + str(HEAD)  # for the kernels that work on one


def allocate(size: int) -> np.ndarray:
    """Allocates zeroed bytes that start on a cache line. Untouched pages cost nothing."""
    raw = np.zeros(size + 64 + 8, np.uint8)  # a network reads a whole word at the last byte
    start = -raw.ctypes.data % 64
    return raw[start : start + size]


def head_of(block: np.ndarray) -> np.void:
    return block[: HEAD.itemsize].view(HEAD)[0]
