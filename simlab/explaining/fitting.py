"""Chooses the form of a decision's rule, and fits it to what the player does."""

import itertools
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from simlab.explaining.positions import Examples
from simlab.explaining.regression import Regression, conditions_in
from simlab.explaining.rounding import rounded
from simlab.explaining.rules import Chances, Count, Line, Lottery, Rule, reproduces

_FEW_POSITIONS = 32  # a game with no more is best told as a list
_MOST_ROWS, _BEAM, _MOST_PAIRED = 2000, 30, 24
_RARE = 1 / 100, 1 / 50, 1 / 20, 1 / 10, 1 / 8, 1 / 6
_CHANCES = np.array([0, *_RARE, 1 / 5, 1 / 4, 1 / 3, 2 / 5, 1 / 2])
_CHANCES = np.append(_CHANCES, 1 - _CHANCES[-2::-1])
_LEFT_OUT = 0.15  # of the terms, so that searches do not all stop at the same lines
_LEAST_GAIN = 1e-4  # of a line, in the mean squared error of the chances


def fitted(positions: Examples, lines: int, earlier: Rule | None = None, seed: int = 0) -> Rule:
    """Fits a rule. A count starts from `earlier`, and a seed leaves out some terms at random."""
    mixes = not positions.is_learned and (positions.chances.max(1) < 1).any()
    if positions.is_yes_or_no:
        table = np.hstack(list(positions.values.values()))
        _, rows, repeats = np.unique(table, return_index=True, return_counts=True, axis=0)
        if mixes or len(rows) <= _FEW_POSITIONS:
            if len(rows) > _MOST_ROWS:
                rows, repeats = np.arange(_MOST_ROWS), np.ones(_MOST_ROWS, int)
            listed = _listed(positions[rows], repeats / repeats.sum(), lines)
            if mixes or positions.is_learned or reproduces(listed, positions):
                return listed
    elif mixes:
        lotteries = (Lottery((Line(1, term),)) for term in positions.values if term.is_a_number)
        for rule in list[Rule]([Count(), *lotteries]):
            if reproduces(rule, positions):
                return rule
    if seed:
        kept = np.random.default_rng(seed).random(len(positions.values)) > _LEFT_OUT
        values = itertools.compress(positions.values.items(), kept)
        positions = replace(positions, values=dict(values) or positions.values)
    search = Regression(positions, seed)
    count = rounded(search.lines(lines, _unweighted(earlier)), positions)
    if count.guard:
        longer = rounded(search.lines(lines + 1, _unweighted(count)), positions)
        return longer if len(longer.cases) < lines else count
    return count


def _unweighted(count: Rule | None) -> list[Line]:
    return [replace(line, weight=1) for line in count.lines] if isinstance(count, Count) else []


def _listed(positions: Examples, shares: np.ndarray, most: int) -> Chances:
    """The list that comes nearest to the player's chances, by a beam search."""
    yes = positions.chances[:, 1]
    singles = [Line(1, None, (condition,)) for condition in conditions_in(positions)]
    applies = {line: _where(line, positions) for line in singles}

    def chance_in(rows: np.ndarray) -> float:
        mean = shares[rows] @ yes[rows] / shares[rows].sum() if rows.any() else 0
        # A network never quite reaches nought or one.
        mean = round(mean) if positions.is_learned and not 0.07 < mean < 0.93 else mean
        return float(_CHANCES[np.argmin(abs(_CHANCES - mean))])

    def error(rule: Chances) -> float:
        words = sum(10 + len(line.conditions) for line in rule.lines) / 10
        return shares @ (rule.chances(positions)[:, 1] - yes) ** 2 + _LEAST_GAIN * words

    def longer(rule: Chances, lines: list[Line]) -> Iterator[Chances]:
        left = ~np.any([np.zeros(len(yes), bool), *(_where(ln, positions) for ln in rule.lines)], 0)
        distinct: dict[bytes, Line] = {}
        for line in lines:
            rows = left & (applies[line] if line in applies else _where(line, positions))
            rest, is_new = left & ~rows, distinct.setdefault(rows.tobytes(), line) is line
            if is_new and rows.any() and rest.any():
                yield Chances((*rule.lines, replace(line, weight=chance_in(rows))), chance_in(rest))

    best = Chances((), chance_in(np.ones(len(yes), bool)))
    beam, width = [best], _BEAM if len(yes) <= _FEW_POSITIONS else 2
    for _ in range(most):
        found: list[Chances] = []
        for rule in beam:
            ranked = sorted(longer(rule, singles), key=error)[:_MOST_PAIRED]
            tests = (each.lines[-1].conditions[0] for each in ranked)
            pairs = [Line(1, None, pair) for pair in itertools.combinations(tests, 2)]
            found += longer(rule, singles + pairs)
        beam = sorted(found, key=error)[:width]
        best = min([best, *beam], key=error)
    return best


def _where(line: Line, positions: Examples) -> np.ndarray:
    return line.amounts(positions)[:, 0] > 0
