"""The driver's part of `spread`: it counts one number of each game in hand."""

from typing import Any

import numpy as np

from simlab.compiler.numba_tools import called, inlined, pointer_to
from simlab.engine.block import LANES
from simlab.engine.spread import HISTOGRAM, MOST_VALUES, SLOT_BITS

_histograms_at = pointer_to(HISTOGRAM)
_SCATTER = np.uint64(0x9E3779B97F4A7C15)
_LAST_SLOT, _DROPPED_BITS = np.uint64(2**SLOT_BITS - 1), np.uint64(64 - SLOT_BITS)


@inlined
def _first_slot(value: int) -> Any:
    return np.uint64(value) * _SCATTER >> _DROPPED_BITS


@inlined
def _insert(histogram: Any, value: int, games: int) -> None:
    slot = _first_slot(value)
    while histogram.games[slot] and histogram.value[slot] != value:
        slot = (slot + np.uint64(1)) & _LAST_SLOT
    if not histogram.games[slot]:
        histogram.value[slot], histogram.slots_in_use[histogram.size] = value, slot
        histogram.size += 1
    histogram.games[slot] += games


@called
def _add(address: int, row: int, value: int, games: int) -> None:
    histogram = _histograms_at(address)[row]
    _insert(histogram, value >> histogram.halvings, games)
    while histogram.size > MOST_VALUES:
        for at in range(histogram.size):
            slot = histogram.slots_in_use[at]
            histogram.spare[0, at] = histogram.value[slot]
            histogram.spare[1, at], histogram.games[slot] = histogram.games[slot], 0
        histogram.halvings, histogram.size = histogram.halvings + 1, 0
        for at in range(MOST_VALUES + 1):
            _insert(histogram, histogram.spare[0, at] >> 1, histogram.spare[1, at])


@inlined
def count_amount(head: Any, index: int, row: int) -> None:
    histogram, first, differences, games = (
        _histograms_at(head.histograms)[row],
        head.amounts[index, 0],
        0,
        0,
    )
    for lane in range(LANES):
        differences |= head.amounts[index, lane] ^ first
        games -= head.active[lane]
    if not differences:
        _add(head.histograms, row, first, games)
        return
    for lane in range(LANES):
        value = head.amounts[index, lane] >> histogram.halvings
        slot = _first_slot(value)
        if histogram.value[slot] == value and histogram.games[slot]:
            histogram.games[slot] -= head.active[lane]
        elif head.active[lane]:
            _add(head.histograms, row, head.amounts[index, lane], 1)
