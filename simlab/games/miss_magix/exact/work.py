"""What the solver hands to its compiled steps: 64-bit words, each a number or an address."""

from enum import IntEnum
from typing import Annotated, Any, NamedTuple

import numpy as np

from simlab.games.miss_magix.exact.size import MOST_PLAYERS
from simlab.games.miss_magix.options import COLOURS

CHOICES = COLOURS**MOST_PLAYERS
# Flat arrays, which compiled code sees as pointers.
Wholes = Annotated[np.ndarray, np.int64]
Floats = Annotated[np.ndarray, np.float64]


class Step(IntEnum):
    AS_PLAYED = 0
    BEST_REPLY = 1
    PERFECT_PLAY = 2
    REFILL_BACKWARDS = 3
    CHOOSE_FORWARDS = 4
    REFILL_FORWARDS = 5


class Chooser(NamedTuple):
    """See solver.Policy."""

    mixes: Floats
    first_row: Wholes
    split_step: int


class Outcomes(NamedTuple):
    """See outcomes.RoundResult."""

    choices: Wholes
    chance: Floats
    colours_won: Wholes
    pair_gain: Wholes
    hero_gain: Wholes
    bans: Wholes


class Work(NamedTuple):
    # See space.Space.
    bans: int
    choosing: int
    banned: Wholes  # by the state of the bans, then by player
    players: int
    stack: Wholes
    display: Wholes
    splits: Wholes
    first_row: Wholes
    pair: Wholes
    after_round: Wholes
    after_draw: Wholes

    first_outcome: Wholes
    end_outcome: Wholes
    outcomes: Outcomes

    hero: Chooser
    second: Chooser
    third: Chooser
    rows: Floats  # backwards, the hero's win shares; forwards, the rows' chances
    solution: Floats  # as equilibrium.py reads it
    by_choices: Floats


def flattened(record: Work | Chooser | Outcomes) -> list[Any]:
    """Lists a record's numbers and arrays in order, each array of its field's type."""
    found = []
    for value, kind in zip(record, type(record).__annotations__.values(), strict=True):
        if isinstance(value, Chooser | Outcomes):
            found += flattened(value)
        else:
            found.append(value if kind is int else np.ascontiguousarray(value, *kind.__metadata__))
    return found
