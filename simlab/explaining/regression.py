"""Finds the lines of a count, one at a time, by logistic regression.

Each example is a pair of options in one position: the player's favourite, and a worse one. It
weighs as much as the worse one costs, so the lines go where mistakes are dear.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from scipy import linalg, optimize, special

from simlab.explaining.positions import Examples, Positions
from simlab.explaining.rules import MOST_CONDITIONS, MOST_SUMMANDS, Line
from simlab.explaining.terms import Condition

_MOST_PAIRS = 30_000
_MOST_LEVELS = 12  # of a term, at which conditions may cut it
_MOST_TESTS = 800
_BEAM, _FINALISTS = 8, 8
_SPARE_LINES = 2  # are found too, as a late line may make an early one needless
_PRICE_OF_A_WORD = 0.9  # a line with one more term must gain a tenth more
_LEAST_GAIN = 0.005  # of the loss
_RIDGE = 1e-5


def levels_of(values: np.ndarray) -> list[float]:
    distinct = np.unique(values)
    if len(distinct) <= _MOST_LEVELS + 2:
        return distinct.tolist()
    cuts = np.quantile(values, np.linspace(0, 1, _MOST_LEVELS + 2), method="nearest")
    return sorted({float(f"{cut:.2g}") if cut % 0.5 else cut for cut in cuts.tolist()})


def conditions_in(positions: Positions) -> Iterator[Condition]:
    for term, values in positions.values.items():
        levels = levels_of(values[positions.legal] if term.by_option else values)
        if len(levels) < 2:
            continue
        if term.flag or not term.ends[0]:
            yield from (Condition(term, "==", level) for level in levels)
            continue
        is_short = len(levels) <= 6
        for level in levels[1:-1]:
            yield from (Condition(term, ">=", level), Condition(term, "<=", level))
        yield from (Condition(term, "==", level) for level in levels[1:-1] if is_short)
        # "The month is 1" says more than "1 or earlier", but only a full list shows the ends.
        is_full = len(np.unique(values)) == len(levels)
        yield Condition(term, "==" if is_full and levels[0] in (0, 1) else "<=", levels[0])
        yield Condition(term, ">=", levels[-1])


class Regression:
    def __init__(self, positions: Examples, seed: int) -> None:
        rows, worse = np.nonzero(positions.costs > 1e-6)
        costs, generator = positions.costs[rows, worse], np.random.default_rng(seed)
        # Cheap pairs are thinned out, and those that stay weigh more.
        floor = costs.sum() / _MOST_PAIRS if len(costs) > _MOST_PAIRS else 0
        kept = generator.random(len(costs)) * floor < costs
        luck = generator.random(positions.costs.shape) * 1e-9  # between equal favourites
        best = np.argmax(positions.chances + luck, axis=1)[rows]
        self._positions = positions[rows[kept]]
        self._options = best[kept], worse[kept]
        self._weights = np.maximum(costs[kept], floor).astype(float)
        self._weights /= self._weights.sum()
        self._sides = {
            term: self._at_both(values) for term, values in self._positions.values.items()
        }
        counts = np.unique(positions.players) if positions.is_yes_or_no else ()
        self._bars = [self._difference(Line(1)) * (self._positions.players == n) for n in counts]
        self._tests = list(conditions_in(positions))[:_MOST_TESTS]
        self._tests.sort(key=lambda test: test.term.by_option)
        self._shared = sum(not test.term.by_option for test in self._tests)
        holds = np.array([test.holds(self._sides[test.term]) for test in self._tests], np.float32)
        holds = holds.reshape(len(self._tests), 2, len(self._weights))
        self._at_best, self._at_worse = holds[:, 0].copy(), holds[self._shared :, 1].copy()
        self._at_both_options = self._at_best[self._shared :] * self._at_worse
        varying = (term for term, sides in self._sides.items() if sides.size and np.ptp(sides))
        self._numbers = [term for term in varying if term.is_a_number]

    def lines(self, most: int, start: Sequence[Line] = ()) -> list[Line]:
        """At most so many lines of text. Each line is searched for again, given the others."""
        if not len(self._weights):
            return []
        lines = list(start) or self._filled([], 1, 2)  # plain terms first, as they read best
        lines = self._filled(lines, most + _SPARE_LINES)
        while len(cases := [line for line in lines if line.conditions]) >= most:
            lines = min(
                ([each for each in lines if each != gone] for gone in cases), key=self._loss
            )
        for line in list(lines):
            others = [each for each in lines if each != line]
            lines = self._filled(others, most, 1, line)
        lines = self._filled(lines, most)
        weights = self._fit(lines)[1]
        return [replace(line, weight=w) for line, w in zip(lines, weights.tolist(), strict=False)]

    def _loss(self, lines: Sequence[Line]) -> float:
        return self._fit(lines)[0]

    def _filled(
        self, lines: list[Line], most: int, more: int = 99, rival: Line | None = None
    ) -> list[Line]:
        for _ in range(more):
            loss, weights, design = self._fit(lines)
            summands = sum(not line.conditions for line in lines)
            rooms = summands < MOST_SUMMANDS, len(lines) - summands < most - 1
            if not any(rooms) or (lines and (design @ weights > 0).all()):
                break
            found = [*filter(None, [rival]), *self._promising(design, weights, *rooms)]
            gains = {
                line: (loss - self._fit([*lines, line], np.insert(weights, len(lines), 0))[0])
                * _price(line)
                for line in dict.fromkeys(found)
                if line not in lines
            }
            if not gains or max(gains.values()) < _LEAST_GAIN * loss:
                break
            lines = [*lines, max(gains, key=gains.__getitem__)]
        return lines

    def _at_both(self, values: np.ndarray) -> np.ndarray:
        rows = np.arange(len(values))
        return np.array([values[rows, at % values.shape[1]] for at in self._options])

    def _amounts(self, line: Line) -> np.ndarray:
        """The line's value at the favourite and at the worse option. A no counts nothing."""
        amounts = np.array(self._options, float)
        if not self._positions.is_yes_or_no:
            amounts[:] = 1
        for condition in line.conditions:
            amounts *= condition.holds(self._sides[condition.term])
        return amounts * self._sides[line.term] if line.term else amounts

    def _difference(self, line: Line) -> np.ndarray:
        return np.subtract(*self._amounts(line))

    def _fit(
        self, lines: Sequence[Line], start: np.ndarray | None = None
    ) -> tuple[float, np.ndarray, np.ndarray]:
        """The loss, the weights of the lines and then of the bars, and their columns."""
        columns = [*map(self._difference, lines), *self._bars]
        if not columns:
            return np.log(2), np.zeros(0), np.zeros((len(self._weights), 0))
        design = np.array(columns)
        scales = np.sqrt(design**2 @ self._weights) + 1e-12
        scaled = design / scales[:, None]

        def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
            margins = weights @ scaled
            slope = 2 * _RIDGE * weights - scaled @ (self._weights * special.expit(-margins))
            return _RIDGE * weights @ weights - self._weights @ special.log_expit(margins), slope

        def curvature(weights: np.ndarray) -> np.ndarray:
            right = special.expit(weights @ scaled)
            spread = self._weights * right * (1 - right)
            return (scaled * spread) @ scaled.T + 2 * _RIDGE * np.eye(len(weights))

        first = np.zeros(len(scales)) if start is None else start * scales
        settings = {"gtol": 1e-4, "initial_trust_radius": 10}
        found = optimize.minimize(
            loss, first, jac=True, hess=curvature, method="trust-exact", options=settings
        )
        return found.fun, found.x / scales, design.T

    def _promising(
        self, design: np.ndarray, weights: np.ndarray, summands: bool, cases: bool
    ) -> list[Line]:
        """The new lines that would gain most in one Newton step, by a beam search."""
        right = special.expit(design @ weights)
        errors, spread = self._weights * (1 - right), self._weights * right * (1 - right)
        moments = (design.T * spread) @ design + 1e-12 * np.eye(design.shape[1])
        probes = np.column_stack([errors, design * spread[:, None]]).astype(np.float32)
        inverse = linalg.pinvh(moments)  # to discount what the lines say already

        def gain(sums: np.ndarray, squares: np.ndarray) -> np.ndarray:
            old = np.einsum("ij,jk,ik->i", sums[:, 1:], inverse, sums[:, 1:])
            return sums[:, 0] ** 2 / (np.maximum(squares - old, 0) + 1e-3 * squares + 1e-9)

        plain = [Line(1, term) for term in self._numbers]
        columns = np.array([self._difference(line) for line in plain]).reshape(-1, len(errors))
        alone = dict(zip(plain, gain(columns @ probes, columns**2 @ spread), strict=True))
        finalists = top(alone, _FINALISTS // 2) if summands else []
        found: dict[Line, float] = {}
        beam = [Line(1), *top(alone, _BEAM), *(line for line in plain if line.terms[0].by_option)]
        for _ in range(MOST_CONDITIONS if cases and self._tests else 0):
            level: dict[Line, float] = {}
            for parent in dict.fromkeys(beam):
                gains = gain(*self._sums(parent, probes, spread))
                for index in np.argsort(-gains, kind="stable")[:_BEAM]:
                    if child := narrowed(parent, self._tests[index]):
                        level[child] = gains[index] * _price(child)
            found |= level
            beam = top(level, _BEAM)
        return finalists + top(found, _FINALISTS)

    def _sums(self, parent: Line, probes: np.ndarray, spread: np.ndarray) -> tuple[np.ndarray, ...]:
        """For the parent under each further test: its products with the probes, and its square."""
        best, worse = self._amounts(parent)

        def weighed(amounts: np.ndarray, sign: int = 1) -> np.ndarray:
            squares = amounts**2 * spread
            return np.column_stack([probes * (sign * amounts[:, None]), squares]).astype(np.float32)

        sums = self._at_best[: self._shared] @ weighed(best - worse)
        if len(self._at_worse):
            own = self._at_best[self._shared :] @ weighed(best) + self._at_worse @ weighed(
                worse, -1
            )
            own[:, -1] -= 2 * self._at_both_options @ (best * worse * spread).astype(np.float32)
            sums = np.concatenate([sums, own])
        return sums[:, :-1].astype(float), np.maximum(sums[:, -1], 0)


def _price(line: Line) -> float:
    return _PRICE_OF_A_WORD**line.length


def narrowed(line: Line, test: Condition) -> Line | None:
    """Adds a condition, if the line can take it. Those about the option come last."""
    same = [each for each in line.conditions if each.term == test.term]
    if (
        any({each.relation, test.relation} != {">=", "<="} for each in same)
        or len(same) > 1
        or len(line.conditions) == MOST_CONDITIONS
    ):
        return None
    conditions = sorted([*line.conditions, test], key=lambda c: (c.term.by_option, str(c)))
    return replace(line, conditions=tuple(conditions))


def top(gains: dict[Line, float], count: int) -> list[Line]:
    """Lines that gain exactly the same are one line in other words, so the first serves."""
    distinct: dict[str, Line] = {}
    for line in sorted(gains, key=lambda line: -float(f"{gains[line]:.4e}")):
        distinct.setdefault(f"{gains[line]:.4e}", line)
    return list(distinct.values())[:count]
