"""Turns arrays into tidy tables, with types that survive Parquet."""

from collections.abc import Callable, Mapping, Sequence
from typing import TypeAlias

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from simlab.analysis.sums import Sums
from simlab.plan import AxisValue, Cell, Plan

# Arrays that broadcast to one shape, whose first axis is the cell. Texts have dtype object.
Columns = dict[str, np.ndarray]
Column: TypeAlias = np.ndarray | ExtensionArray  # of a finished table
Tabulator = Callable[[Sums], Columns]


def numbered(count: int, first: int = 1) -> np.ndarray:
    """A column that numbers the last axis."""
    return np.arange(first, first + count)


def rows(cells: Sequence[Cell], columns: Columns) -> Columns:
    """One row for each element of the arrays."""
    arrays = np.broadcast_arrays(*columns.values())
    numbers = np.repeat([cell.index for cell in cells], arrays[0].size // len(cells))
    return {"cell": numbers} | {name: a.ravel() for name, a in zip(columns, arrays, strict=True)}


def join(parts: Sequence[Columns]) -> Columns:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def with_cells(plan: Plan, columns: Columns | pd.DataFrame) -> pd.DataFrame:
    """A table in the order of its `cell` column, which gains `players` and the axes."""
    return labelled(settings_of(plan), columns)


def settings_of(plan: Plan) -> pd.DataFrame:
    """`cell`, `players` and the axes, indexed by cell."""
    numbers = np.array([cell.index for cell in plan.cells])
    settings = {"cell": numbers, "players": np.array([cell.players for cell in plan.cells])}
    for column in plan.columns:
        if column != "players":
            settings[column] = _axis([cell.values.get(column) for cell in plan.cells])
    return pd.DataFrame(settings, index=numbers)


def labelled(settings: pd.DataFrame, columns: Columns | pd.DataFrame) -> pd.DataFrame:
    """Like `with_cells`, given what `settings_of` returns."""
    cells = np.asarray(columns["cell"])
    order = np.argsort(cells, kind="stable")
    own = {name: _column(columns[name], order) for name in columns if name != "cell"}
    own.pop("players", None)
    return with_settings(settings, settings.index.get_indexer(cells[order]), own)


def with_settings(
    settings: pd.DataFrame, places: np.ndarray, own: Mapping[str, Column]
) -> pd.DataFrame:
    """A table of `own`, not copied, behind the row of `settings` that `places` gives for each."""
    # An axis never takes the place of a result.
    front = {
        f"{name}_asked" if name in own else name: settings[name].array.take(places)
        for name in settings
    }
    return pd.DataFrame({**front, **own}, copy=False)


def _column(values: np.ndarray | pd.Series, order: np.ndarray) -> Column:
    if isinstance(values, np.ndarray):
        return text_column(values[order]) if values.dtype.kind in "OU" else values[order]
    return pd.Series(values).array.take(order)


def text_column(values: np.ndarray | Sequence[str | None]) -> ExtensionArray:
    return pd.Series(values, dtype="str").array


def _axis(values: list[AxisValue]) -> Column:
    given = [value for value in values if value is not None]
    kinds, complete = set(map(type, given)), len(given) == len(values)
    if kinds == {bool}:
        return np.array(values) if complete else pd.array(values, dtype="boolean")
    if not kinds <= {int, float}:
        return text_column([None if value is None else str(value) for value in values])
    numbers = np.array(values, float)
    if kinds == {int} and min(map(int, given)) >= 0 and 2**53 <= max(map(int, given)) < 2**64:
        # Seeds, which floats would round.
        return pd.array(values, dtype="UInt64")
    whole = complete and (np.abs(numbers) < 2**53).all() and (numbers == numbers.round()).all()
    return numbers.astype(np.int64) if whole else numbers
