"""The `exams` table: how each expert of a run did against its challengers."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from simlab.analysis.frames import with_cells
from simlab.kit.description import EXPERT
from simlab.learn.exam import Mark, marks_of
from simlab.learn.players import Learner
from simlab.plan import Cell, Plan


def _experts_in(cell: Cell) -> Iterator[tuple[str, Learner]]:
    """The cell's experts, each with its player's label. A shared network counts once."""
    found = {}
    for player in cell.entrants:
        for part in player.parts:
            if isinstance(part.strategy, Learner) and part.name == EXPERT:
                found[player.label, id(part.strategy.network)] = part.strategy
    return ((label, expert) for (label, _), expert in found.items())


def has_exams(plan: Plan) -> bool:
    return any(any(_experts_in(cell)) for cell in plan.cells)


def exams_table(plan: Plan) -> pd.DataFrame:
    """The table, for a plan whose experts have been trained."""
    rows = [
        (cell.index, label, *mark[:5], mark.passed, *mark[5:])
        for cell in plan.cells
        for label, expert in _experts_in(cell)
        for mark in marks_of(expert.network or {})
    ]
    names = "cell", "strategy", *Mark._fields[:5], "passed", *Mark._fields[5:]
    columns = map(np.array, zip(*rows, strict=True))
    return with_cells(plan, dict(zip(names, columns, strict=True)))
