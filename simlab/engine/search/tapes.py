"""The constants and record layouts that Python and the search's kernel share.

docs/design.md, under "The search", says what a record, a tape and a sample are.
"""

import numpy as np

from simlab.engine.block import LANES
from simlab.kit.declared import MOST_DECISIONS
from simlab.kit.pile_memory import OFFER_PILE

# What a game reports, besides its actions on piles.
ROLL, DRAW, ROUND, ASK, ANSWERED = range(OFFER_PILE + 1, OFFER_PILE + 6)
# Rows of the head's `event`. The outcome is the game's own at first, and the tape's afterwards.
IS_ASKED, OUTCOME, SIZE, WHO = range(4)
LEFT_TO_THE_STRATEGY = -1

# A record's kinds of entry: the fields that the seat sees, cards that moved, a question to
# the seat, and a rival's open answer.
LOOK, MOVED, ASKED, HEARD = range(4)
ENTRY = np.dtype(
    [
        *[(name, "i4") for name in ("kind", "action", "source", "target", "which", "how")],
        *[(name, "i4") for name in ("tag", "answer")],  # of a decision
        *[(name, "i4") for name in ("first", "end")],  # its numbers
        ("look", "i4"),  # the last look up to here
    ]
)
NUMBER = np.dtype([("offset", "i4"), ("bytes", "i4"), ("value", "i8")])  # with its place in a block

# A slot's time is 2e for an unseen event before entry e of the record, and 2e + 1 for that entry.
# Its tag says what it is the outcome of. A shuffle has a slot for each card, from the bottom.
ROLLED, DRAWN, SHUFFLED, TAKEN, DECIDED = range(5)  # a decision adds 8 times its number, and a seat
KEPT, FRESH, BY_STRATEGY, PINNED = range(4)  # what a proposal wants done with a slot
SLOT = np.dtype([("time", "i4"), ("tag", "i2"), ("wish", "i2"), ("value", "i4"), ("chance", "f4")])
# How far a tape gets: the entries that it matches, and then the numbers of the next look.
STEP = 2**20

FREE, FOLLOWING, SETTLED = range(3)
LANE = np.dtype(
    [
        *[(name, "i8") for name in ("state", "entry", "look", "reached")],
        *[(name, "i8") for name in ("tape", "length", "read", "made", "written")],
        ("trusted", "i8"),  # so many slots are known to fit, and are not checked again
        ("counts_copies", "i8"),  # whether the odds allow for how many copies of a card a pile has
        ("proposal", "i8"),  # its place in `tries`, or -1
        ("odds", "f8"),  # of the new tape against the old
    ]
)

# The kinds of proposal.
REDRAW_FEW, EXCHANGE, REDRAW_SOME, REDRAW_ONWARDS, REDEAL_SOME, REDEAL_ONWARDS = range(6)
PROPOSALS = 6
# The kernel's tasks. SURVEY finds the slots that can change. MIX proposes a change to each tape.
# BORROW joins another sample's start to a tape's end. CONSULT lets the rivals' strategies give
# their secret answers again. PLAY_OUT plays each sample to the end, with one of the options.
SURVEY, MIX, BORROW, CONSULT, PLAY_OUT = range(5)
SEARCH = np.dtype(
    [
        # Addresses.
        *[(name, "i8") for name in ("block", "memory", "plan", "pile_kernel")],
        *[(name, "i8") for name in ("entries", "numbers")],  # of the record
        # The tapes' rows are the samples, as many spare ones, and then two for each lane.
        *[(name, "i8") for name in ("tapes", "lengths", "reached")],
        ("is_new", "i8"),  # for each sample, whether its last proposal was taken
        # For each time: the most slots that can be changed, and whether the answers vary.
        *[(name, "i8") for name in ("widths", "is_secret")],
        *[(name, "i8") for name in ("tries", "gains", "weights")],  # for each time and proposal
        *[(name, "i8") for name in ("tokens", "links")],  # room for `dealing`
        # Numbers.
        *[(name, "i8") for name in ("seat", "by_score", "entry_count", "samples")],
        *[(name, "i8") for name in ("room", "is_full")],  # a tape's slots, and whether one ran out
        ("card_work", "i8"),  # how often a block's games have moved or offered cards
        *[(name, "i8", MOST_DECISIONS) for name in ("has_offer", "is_open")],
        # The current task.
        *[(name, "i8") for name in ("task", "level", "since", "first", "worths")],
        ("span", "i8"),  # the samples in a block. Play-outs repeat them for further options.
        ("tried", "i8", LANES),  # the option that each lane plays out
        *[(name, "u8") for name in ("random", "luck")],
        *[(name, "i8") for name in ("following", "settled")],
        ("lanes", LANE, LANES),
        ("differences", "i4", (2, LANES)),
    ]
)


def tag_of(decision: int, seat: int) -> int:
    return DECIDED + 8 * decision + seat


def digest_of(row: tuple[int, ...]) -> int:
    """Hashes an option's row to one number. A card's digest is its code."""
    digest = 0
    for part in (row[0], *row[:0:-1]):
        digest = (digest * 1_000_003 + part) & 0x7FFFFFFF
    return digest
