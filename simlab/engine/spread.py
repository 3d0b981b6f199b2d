"""Histograms of the length, the scores and the measures of a match's games.

A histogram keeps each different value. Past `MOST_VALUES` of them, it halves all values as often
as it takes. That gives the same bins in whatever order, or pieces, the games are counted.
"""

from typing import NamedTuple

import numpy as np

MOST_VALUES, SLOT_BITS = 256, 9
LEAST_SMALL, SMALL_BITS = -64, 8  # the usual values, which are counted in a plain list
COPIES = 4  # of that list, so that a lane need not wait for its neighbour's count
HISTOGRAM = np.dtype(  # as the driver keeps it
    [
        ("small", "i8", (2**SMALL_BITS, COPIES)),
        # The rest is a hash table from a halved value to its games.
        *[(name, "i8") for name in ("halvings", "size")],
        *[(name, "i8", 2**SLOT_BITS) for name in ("value", "games")],
        ("slots_in_use", "i8", MOST_VALUES + 1),
        ("spare", "i8", (2, MOST_VALUES + 1)),
    ]
)


class Bins(NamedTuple):
    """The bins of several histograms, in any order. As an array, they are its four rows."""

    histogram: np.ndarray  # its number
    halvings: np.ndarray
    value: np.ndarray  # after the halvings
    games: np.ndarray


def bins_of(histograms: np.ndarray) -> np.ndarray:
    small = histograms["small"] @ np.ones(COPIES, np.int64)
    numbers, places = np.nonzero(small)
    bins = np.array([numbers, 0 * places, places + LEAST_SMALL, small[numbers, places]])
    if not histograms["size"].any():
        return bins
    numbers, slots = np.nonzero(histograms["games"])
    own = (histograms[name][numbers, slots] for name in ("value", "games"))
    others = np.array([numbers, histograms["halvings"][numbers], *own])
    return np.array(merged(Bins(*np.hstack([bins, others]))))


def added(*parts: np.ndarray | None) -> np.ndarray | None:
    """Merges the bins of several sets of games."""
    found = [part for part in parts if part is not None]
    return np.array(merged(Bins(*np.hstack(found)))) if len(found) > 1 else next(iter(found), None)


def merged(bins: Bins) -> Bins:
    """Sorts the bins, joins equal ones, and gives each histogram a single bin width."""
    halvings = np.zeros(bins.histogram.max() + 1, np.int64)
    np.maximum.at(halvings, bins.histogram, bins.halvings)
    while True:
        wanted = halvings[bins.histogram]
        values = bins.value >> (wanted - bins.halvings)
        order = np.lexsort((values, bins.histogram))
        numbers, values = bins.histogram[order], values[order]
        is_new = np.r_[True, (numbers[1:] != numbers[:-1]) | (values[1:] != values[:-1])]
        games = np.add.reduceat(bins.games[order], np.flatnonzero(is_new))
        bins = Bins(numbers[is_new], wanted[order][is_new], values[is_new], games)
        if not (has_too_many := np.bincount(bins.histogram) > MOST_VALUES).any():
            return bins
        halvings += has_too_many
