"""The points that an unfinished row is worth.

A row's code is its cards as digits from 1, so with five colours a card turns code n into
5n + colour + 1.
"""

import itertools
from typing import TYPE_CHECKING

import numpy as np

from simlab.games.fashion.options import ROW
from simlab.games.fashion.view import View

if TYPE_CHECKING:
    from simlab.games.fashion.rules import Fashion


def expected_points(view: View, colour: int, after: int | None = None) -> float:
    """What `colour` can expect this month if the cards to come are of any colour alike.

    With `after`, a card of that colour is played first.
    """
    return look_up(view._game.expected_awards, view, colour, after)


def look_up(table: np.ndarray, view: View, colour: int, after: int | None = None) -> float:
    colours, code = len(view.points), 0
    if not (0 <= colour < colours and (after is None or 0 <= after < colours)):
        raise IndexError("no such colour")
    for place, card in enumerate(view.row):
        if place < ROW - 1:
            code = code * colours + card + 1
    column = colour if after is None else (after + 1) * colours + colour
    return float(table[min(code, len(table) - 1)][column])  # min spares a check at every call


def table_for(game: "Fashion") -> np.ndarray:
    """By row code: each colour's points as the row stands, and then after each card."""
    colours = len(game.colours)
    awards = np.array([game.awards(row) for row in itertools.product(range(colours), repeat=ROW)])
    by_length = [awards]
    for _ in range(ROW):
        by_length.insert(0, by_length[0].reshape(-1, colours, colours).sum(axis=1))
    means = [total / colours ** (ROW - length) for length, total in enumerate(by_length)]
    as_it_stands, after = np.concatenate(means[:-1]), np.concatenate(means[1:])
    table = np.hstack([as_it_stands, after.reshape(len(as_it_stands), -1)], dtype=np.float32)
    return table.astype(float)
