from functools import reduce
from pathlib import Path

import numpy as np

from tests.engine.support import SIGMAS

PLUGIN = str(Path(__file__).with_name("market.py"))


def scenario(game, **more):
    return {"game": game, "plugins": [PLUGIN], "games": 20_000} | more


def die(faces):
    """The chance of each number from 0."""
    return np.r_[0, np.full(faces, 1 / faces)]


def total(*chances):
    return reduce(np.convolve, chances)


def reaches(top, dice):
    return total(*[die(6)] * dice)[top:].sum() if dice else float(top <= 0)


def assert_counts_fit(rows, chances):
    """`rows` are one histogram of `spread`, and `chances` are by value."""
    found, games = rows.set_index("value")["games"], rows["games"].sum()
    assert set(found.index) <= {value for value, chance in chances.items() if chance}
    for value, chance in chances.items():
        error = np.sqrt(games * chance * (1 - chance))
        assert abs(found.get(value, 0) - games * chance) <= SIGMAS * error + 1, value


def section_of(results, key):
    return next(section for section in results._outline().sections if section.key == key)
