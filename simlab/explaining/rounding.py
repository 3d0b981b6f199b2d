"""Gives a count numbers that a person can work with, and knows their neighbours."""

import bisect
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from simlab.explaining.positions import Positions
from simlab.explaining.regression import levels_of
from simlab.explaining.rules import ALWAYS, NEVER, Count, Line

# Floats hold these exactly, so the plug-in and a person's arithmetic agree on every tie.
_SMALL = [2.0**-n for n in range(10, 0, -1)] + [1, 1.5, 2, 3, 4, 5, 6, 8]
_SIZES = _SMALL + [
    n * 10**power for power in range(6) for n in (10, 12, 15, 20, 25, 30, 40, 50, 60, 80)
]
_PRICE_OF_A_FRACTION = 0.003  # as a share of the cost of mistakes
_PRICE_OF_A_WORD = 0.002
_WORTH_OF_A_GUARD = 0.03  # as it leaves room for one more line


def rounded(lines: Sequence[Line], positions: Positions) -> Count:
    """Only the ratios of the weights matter, so each in turn is tried as the 1."""
    units = [abs(line.weight) / size for line in lines for size in (1, 2, 4) if line.weight] or [1]
    tries = []
    for unit in units:
        scaled = tuple(replace(line, weight=nearest(line.weight / unit)) for line in lines)
        tries.append(with_bars(Count(scaled), positions))
    tries.sort(key=lambda count: burden(count, positions))
    finalists = [polished(count, positions) for count in tries[:2]]
    return min(finalists, key=lambda count: burden(count, positions))


def tidied(count: Count, positions: Positions) -> Count:
    """The same rule, halved or doubled until its weights are easiest, and with round bars."""

    def times(scale: float) -> Count:
        lines = (
            ln if ln.is_decisive else replace(ln, weight=ln.weight * scale) for ln in count.lines
        )
        return Count(tuple(lines), {players: bar * scale for players, bar in count.bars.items()})

    def is_easy(each: Count) -> bool:
        return all(line.is_decisive or abs(line.weight) in _SIZES for line in each.lines)

    scaled = (times(2.0**power) for power in sorted(range(-6, 7), key=abs))
    best = min(filter(is_easy, scaled), key=_awkwardness)
    counts = _finite(best.counts(positions))
    unit = next((unit for unit in (1, 1 / 2, 1 / 4) if not (counts % unit).any()), 2**-12)
    return replace(best, bars={n: math.ceil(bar / unit) * unit for n, bar in best.bars.items()})


def other_lines(line: Line, positions: Positions) -> Iterator[Line]:
    """Yields the line with one of its numbers a step up or down."""
    sign, at = math.copysign(1, line.weight), bisect.bisect_left(_SIZES, abs(line.weight))
    if not line.is_decisive:
        for size in _SIZES[max(at - 1, 0) : at] + _SIZES[at + 1 : at + 2]:
            yield replace(line, weight=sign * size)
    for index, condition in enumerate(line.conditions):
        if condition.relation == "==":
            continue
        values = positions.values[condition.term]
        distinct = np.unique(values[:2000])
        levels = distinct.tolist() if not (distinct % 0.5).any() else levels_of(values)
        stride = 1 + len(levels) // 40
        below = [level for level in levels if level < condition.value][-stride:][:1]
        for level in below + [level for level in levels if level > condition.value][:stride][-1:]:
            conditions = list(line.conditions)
            conditions[index] = replace(condition, value=level)
            if not conditions[index].holds(values).all():
                yield replace(line, conditions=tuple(conditions))


def changed(count: Count, index: int, line: Line, positions: Positions) -> Count:
    """Replaces one line of the count. The bars move as far as the best bars do."""
    new = count.with_line(index, line)
    before, after = (with_bars(each, positions).bars for each in (count, new))
    return replace(new, bars={n: bar + after[n] - before[n] for n, bar in count.bars.items()})


def step_of(count: Count, positions: Positions) -> float:
    """The distance from one bar to the next that is worth trying."""
    return _step(_finite(count.counts(positions)))


def nearest(weight: float) -> float:
    size = min(_SIZES, key=lambda size: abs(math.log(size / max(abs(weight), 1e-9))))
    return math.copysign(size, weight)


def burden(count: Count, positions: Positions) -> float:
    """The cost of its mistakes, and a little for being hard to follow."""
    words = sum(line.length for line in count.lines)
    effort = _PRICE_OF_A_FRACTION * _awkwardness(count) + _PRICE_OF_A_WORD * words
    effort -= _WORTH_OF_A_GUARD * bool(count.guard)
    return (positions.cost_of(count.chances(positions)) + 1e-9) * (1 + effort)


def _awkwardness(count: Count) -> float:
    """Small whole weights are easiest, and fractions hardest."""
    sizes = (abs(line.weight) for line in count.lines if line.weight and not line.is_decisive)
    return sum(
        math.log2(size) / 2 + 2 * (size % 1) if size >= 1 else 1 + math.log2(size) ** 2
        for size in sizes
    )


def polished(count: Count, positions: Positions) -> Count:
    least, is_better = burden(count, positions), True
    while is_better:
        is_better = False
        for index in reversed(range(len(count.lines))):
            for lines in _in_place_of(count.lines[index], positions):
                every = (*count.lines[:index], *lines, *count.lines[index + 1 :])
                other = with_bars(Count(every), positions)
                if (less := burden(other, positions)) < least * (1 - 1e-6):
                    count, least, is_better = other, less, True
                    break
    return count


def _in_place_of(line: Line, positions: Positions) -> Iterator[tuple[Line, ...]]:
    yield ()
    if positions.is_yes_or_no and not line.term and not line.is_decisive:
        yield (replace(line, weight=ALWAYS if line.weight > 0 else NEVER),)
    if positions.is_yes_or_no and line.weight > 0 and (opposite := line.opposite(positions)):
        yield (replace(opposite, weight=NEVER),)
    for index in range(len(line.conditions) if len(line.conditions) > 1 else 0):
        yield (replace(line, conditions=line.conditions[:index] + line.conditions[index + 1 :]),)
    yield from ((other,) for other in other_lines(line, positions))


def _finite(counts: np.ndarray) -> np.ndarray:
    """The counts that no decisive line has settled."""
    return counts[abs(counts) < ALWAYS / 2]


def _step(counts: np.ndarray) -> float:
    """A power of two: as coarse as the counts are, or else small beside their spread."""
    spread = counts.std() if len(counts) else 0
    step = 1.0
    while step > spread / 4 and (counts % step).any() and step > 2**-12:
        step /= 2
    return step * 2 ** max(math.floor(math.log2(spread / 64 + 1e-9)), 0)


def with_bars(count: Count, positions: Positions) -> Count:
    """For each player count, the bar at which mistakes cost least."""
    if not positions.is_yes_or_no:
        return count
    counts, bars = count.counts(positions)[:, 0], {}
    is_open, step = abs(counts) < ALWAYS / 2, _step(_finite(counts))
    gains = positions.costs[:, 0] - positions.costs[:, 1]
    for players in np.flatnonzero(np.bincount(positions.players)).tolist():
        own = is_open & (positions.players == players)
        steps = np.floor(counts[own] / step).astype(int)
        first = steps.min() if own.any() else 0
        lost = np.append(0, np.cumsum(np.bincount(steps - first, gains[own])))
        bars[players] = float(first + np.argmin(lost)) * step
    return replace(count, bars=bars)
