"""Finished months that fit a position's totals."""

import itertools
from collections import defaultdict
from functools import lru_cache

import numpy as np
from scipy.optimize import LinearConstraint, milp

from simlab.games.fashion.options import ROW, Rules
from simlab.games.fashion.position import COLOURS, Numbers
from simlab.games.fashion.rules import Fashion
from simlab.kit.setting import setting_of


def awards(row: Numbers, rules: Rules) -> list[int]:
    return setting_of(Fashion, rules, 2).without_state().awards(row)


def with_points(rows: list[Numbers], rules: Rules) -> tuple[tuple[Numbers, Numbers], ...]:
    """Each row, and the points after it."""
    totals = np.cumsum([awards(row, rules) for row in rows], axis=0).tolist()
    return tuple(zip(rows, map(tuple, totals), strict=True))


@lru_cache(maxsize=8)
def _rows_by_totals(rules: Rules) -> dict[Numbers, list[Numbers]]:
    found, game = defaultdict(list), setting_of(Fashion, rules, 2).without_state()
    for row in itertools.product(range(COLOURS), repeat=ROW):
        found[*game.awards(row), *map(row.count, range(COLOURS))].append(row)
    return found


@lru_cache(maxsize=8)
def months_for(points: Numbers, seen: Numbers, rules: Rules) -> list[list[Numbers]] | None:
    """For each month some rows, of which any will do. None if no months give these totals."""
    kinds = _rows_by_totals(rules)
    totals = LinearConstraint(np.transpose(list(kinds)), points + seen, points + seen)
    found = milp(np.zeros(len(kinds)), integrality=np.ones(len(kinds)), constraints=totals)
    if not found.success:
        return None
    return [rows for rows, n in zip(kinds.values(), found.x, strict=True) for _ in range(round(n))]
