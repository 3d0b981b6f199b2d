"""Replaces a count's lines, one at a time, by those that save most in mistakes.

Regression also rewards being right by a wide margin, which a card has no use for. This search
looks only at what the card would choose, but needs a good count to start from.
"""

from dataclasses import replace

import numpy as np

from simlab.explaining.positions import Positions
from simlab.explaining.regression import conditions_in, narrowed, top
from simlab.explaining.rounding import burden, nearest, polished, with_bars
from simlab.explaining.rules import MOST_CONDITIONS, Count, Line

_MOST_POSITIONS, _MOST_MEASURED, _BEAM, _PASSES = 36_000, 60_000, 10, 2
_SIZES = np.outer([1, -1], [1 / 4, 1 / 2, 1, 2, 4]).ravel()  # of a line, beside the counts' spread


def refined(count: Count, positions: Positions, most: int) -> Count:
    rows = np.random.default_rng(0).permutation(len(positions))[:_MOST_POSITIONS]
    search = _Search(positions := positions[rows], positions)
    for _ in range(_PASSES):
        before = count
        for place in range(most - 1):
            gone = count.cases[place : place + 1]
            rest = tuple(line for line in count.lines if line not in gone)
            found = search.best_lines(with_bars(Count(rest), positions))
            others = [with_bars(Count((*rest, line)), positions) for line in found]
            if others:
                other = polished(min(others, key=lambda c: burden(c, positions)), positions)
                count = min(count, other, key=lambda c: burden(c, positions))
        if count == before:
            break
    return count


def variations(count: Count, measured: Positions, seen: Positions, most: int) -> list[Count]:
    """Counts with one line added or replaced, which look better by the measured costs."""
    if not len(measured):
        return []
    rows = np.random.default_rng(0).permutation(len(measured))[:_MOST_MEASURED]
    search, found = _Search(measured[rows], seen), []
    for gone in [None] if len(count.cases) < most - 1 else count.cases:
        rest = replace(count, lines=tuple(line for line in count.lines if line != gone))
        found += [replace(rest, lines=(*rest.lines, line)) for line in search.best_lines(rest)]
    found += [
        with_bars(each, measured)
        for each in [count, *found]
        if set(count.bars) == set(measured.players)
    ]
    found.sort(key=lambda each: measured.cost_of(each.chances(measured)))
    return found[:_BEAM]


class _Search:
    """Searches for one more line. Its arrays have a row for each option, which is faster."""

    def __init__(self, positions: Positions, typical: Positions) -> None:
        self._positions, self._costs = positions, positions.costs.T.astype(np.float32)
        tests = list(conditions_in(typical))
        self._own = [test for test in tests if test.term.by_option]
        self._shared = [test for test in tests if not test.term.by_option]
        holds = [test.holds(positions.values[test.term][:, 0]) for test in self._shared]
        self._holds = np.array(holds, np.float32).reshape(-1, len(positions))
        self._values = {term: each.T.astype(np.float32) for term, each in positions.values.items()}

    def best_lines(self, count: Count) -> list[Line]:
        positions = self._positions
        counts = count.counts(positions).T.astype(np.float32)
        if count.bars:
            counts -= np.vectorize(count.bars.get)(positions.players)
            spread = np.median(abs(counts))
        else:
            counts = np.ascontiguousarray(counts + positions.barred.T, np.float32)
            first, second = np.sort(counts, axis=0)[:-3:-1]
            spread = np.mean(first - second)
        now = self._costs_of(counts)

        def saved(line: Line) -> np.ndarray:
            return now - self._costs_of(counts + np.float32(line.weight) * self._amounts(line))

        beam, found = self._first_lines(float(spread) or 1.0), dict[Line, float]()
        for _ in range(MOST_CONDITIONS):
            savings = np.array([saved(line) for line in beam]).reshape(-1, len(positions))
            level = dict(zip(beam, savings.sum(1).tolist(), strict=True))
            for line, sums in zip(beam, savings @ self._holds.T, strict=True):
                for at in np.argsort(-sums, kind="stable")[:3]:
                    if child := narrowed(line, self._shared[at]):
                        level[child] = float(sums[at])
            for line in top(level, _BEAM // 2):
                children = filter(None, (narrowed(line, test) for test in self._own))
                level |= {child: float(saved(child).sum()) for child in children}
            level = {ln: gain * 0.97**ln.length for ln, gain in level.items() if ln.conditions}
            found |= level
            beam = top(level, _BEAM)
        return [line for line in top(found, _BEAM) if found[line] > 0]

    def _first_lines(self, spread: float) -> list[Line]:
        is_yes_or_no = self._positions.is_yes_or_no
        shapes = [Line(1)] if is_yes_or_no else []
        shapes += [Line(1, None, (test,)) for test in self._own]
        numbers = (term for term in self._values if term.is_a_number)
        shapes += [Line(1, term) for term in numbers if is_yes_or_no or term.by_option]
        lines = []
        for shape in shapes:
            if unit := float(self._values[shape.term].std()) if shape.term else 1:
                weights = (nearest(size * spread / unit) for size in _SIZES)
                lines += [Line(weight, shape.term, shape.conditions) for weight in weights]
        return lines

    def _amounts(self, line: Line) -> np.ndarray:
        amounts = self._values[line.term] if line.term else np.ones((1, 1), np.float32)
        for test in line.conditions:
            amounts = amounts * test.holds(self._values[test.term])
        return amounts

    def _costs_of(self, counts: np.ndarray) -> np.ndarray:
        if self._positions.is_yes_or_no:
            return np.where(counts[0] >= 0, self._costs[1], self._costs[0])
        are_top = (counts == counts.max(0)).astype(np.float32)
        return np.einsum("ij,ij->j", are_top, self._costs) / are_top.sum(0)
