"""The points that an unfinished row is worth.

A row's code is its cards as digits 1 to 5, so adding a card turns code n into 5n + colour + 1.
"""

from functools import cache

import numpy as np

from simlab.engine.layout import aligned_zeros
from simlab.games.fashion.block import COLOURS, EXPECTATIONS, ROW
from simlab.games.fashion.options import Rules
from simlab.games.fashion.view import View


def expected_points(view: View, colour: int, after: int | None = None) -> float:
    """What `colour` can expect this month if the cards to come are of any colour alike.

    With `after`, a card of that colour is played first.
    """
    column = 0 if after is None else (_checked(after) + 1) * COLOURS
    return view._at.expected[column + _checked(colour)]


def _checked(colour: int) -> int:
    if not 0 <= colour < COLOURS:
        raise IndexError("no such colour")
    return colour


def expectations(rules: Rules) -> np.ndarray:
    """By row code: each colour's points as the row stands, and then after each card."""
    return _expectations(rules.points, rules.one_colour_month == "both")


@cache
def _expectations(points: tuple[int, int], one_colour_gains_both: bool) -> np.ndarray:
    cards = np.indices((COLOURS,) * ROW).reshape(ROW, -1, 1) == np.arange(COLOURS)
    places = np.arange(ROW).reshape(ROW, 1, 1)
    rank = cards.sum(axis=0) * 8 + (cards * places).max(axis=0)
    *_, second, first = np.sort(rank).T[..., np.newaxis]
    second = np.where(second > 0, second, first if one_colour_gains_both else -1)
    by_length = [points[0] * (rank == first) + points[1] * (rank == second)]
    for _ in range(ROW):
        by_length.insert(0, by_length[0].reshape(-1, COLOURS, COLOURS).sum(axis=1))
    means = [total / COLOURS ** (ROW - length) for length, total in enumerate(by_length)]
    as_it_stands, after = np.concatenate(means[:-1]), np.concatenate(means[1:])
    table = aligned_zeros((len(as_it_stands), EXPECTATIONS), np.float32)
    table[:, : COLOURS * (1 + COLOURS)] = np.hstack([as_it_stands, after.reshape(len(table), -1)])
    return table


def points_of(row: tuple[int, ...], rules: Rules) -> tuple[int, ...]:
    """What each colour gains from a finished row."""
    code = 0
    for card in row[:-1]:
        code = code * COLOURS + card + 1
    column = (row[-1] + 1) * COLOURS
    return tuple(map(int, expectations(rules)[code, column : column + COLOURS]))
