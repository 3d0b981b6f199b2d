"""Adds each finished game's numbers to the histograms that `engine.spread` describes."""

import numpy as np

from simlab.compiler.numba_tools import Record, called, inlined, pointer_to
from simlab.engine.block import LANES
from simlab.engine.spread import COPIES, HISTOGRAM, LEAST_SMALL, MOST_VALUES, SLOT_BITS, SMALL_BITS

_histograms_at = pointer_to(HISTOGRAM)
_SCATTER = np.uint64(0x9E3779B97F4A7C15)
_LAST_SLOT, _DROPPED_BITS = np.uint64(2**SLOT_BITS - 1), np.uint64(64 - SLOT_BITS)


@inlined
def _insert(histogram: Record, value: int, games: int) -> None:
    slot = np.uint64(value) * _SCATTER >> _DROPPED_BITS
    while histogram.games[slot] and histogram.value[slot] != value:
        slot = (slot + np.uint64(1)) & _LAST_SLOT
    if not histogram.games[slot]:
        histogram.value[slot], histogram.slots_in_use[histogram.size] = value, slot
        histogram.size += 1
    histogram.games[slot] += games


@called
def _add(address: int, row: int, value: int) -> None:
    histogram = _histograms_at(address)[row]
    if not (value - LEAST_SMALL) >> SMALL_BITS:
        histogram.small[value - LEAST_SMALL, 0] += 1
        return
    _insert(histogram, value >> histogram.halvings, 1)
    while histogram.size > MOST_VALUES:
        for at in range(histogram.size):
            slot = histogram.slots_in_use[at]
            histogram.spare[0, at] = histogram.value[slot]
            histogram.spare[1, at], histogram.games[slot] = histogram.games[slot], 0
        histogram.halvings, histogram.size = histogram.halvings + 1, 0
        for at in range(MOST_VALUES + 1):
            _insert(histogram, histogram.spare[0, at] >> 1, histogram.spare[1, at])


@inlined
def count_amount(head: Record, index: int, row: int) -> None:
    """Counts amount `index` of every active lane in histogram `row`."""
    histogram, amounts = _histograms_at(head.histograms)[row], head.amounts
    some_bits, shared_bits, all_active = 0, -1, np.int8(-1)
    for lane in range(LANES):
        some_bits |= amounts[index, lane] - LEAST_SMALL
        shared_bits &= amounts[index, lane] - LEAST_SMALL
    for lane in range(LANES):
        all_active = np.int8(all_active & head.active[lane])
    if some_bits >> SMALL_BITS or not all_active:
        for lane in range(LANES):
            if head.active[lane]:
                _add(head.histograms, row, amounts[index, lane])
    elif some_bits == shared_bits:
        histogram.small[np.uint64(some_bits), 0] += LANES
    else:
        for lane in range(LANES):
            histogram.small[np.uint64(amounts[index, lane] - LEAST_SMALL), lane % COPIES] += 1
