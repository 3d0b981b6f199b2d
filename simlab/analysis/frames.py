"""Turns arrays into tidy tables, with types that survive Parquet."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from simlab.analysis.sums import Sums
from simlab.plan import AxisValue, Cell, Plan

# Arrays that broadcast to one shape, whose first axis is the cell. Texts have dtype object.
Columns = dict[str, np.ndarray]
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


def with_cells(plan: Plan, columns: Mapping[str, Any] | pd.DataFrame) -> pd.DataFrame:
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


def labelled(settings: pd.DataFrame, columns: Mapping[str, Any] | pd.DataFrame) -> pd.DataFrame:
    cells = np.asarray(columns["cell"])
    order = np.argsort(cells, kind="stable")
    own = {name: _column(columns[name], order) for name in columns if name != "cell"}
    own.pop("players", None)
    return with_settings(settings, settings.index.get_indexer(cells[order]), own)


def with_settings(settings: pd.DataFrame, places: np.ndarray, own: dict[str, Any]) -> pd.DataFrame:
    """`places` gives each row's place in `settings`. The columns are not copied."""
    # An axis never takes the place of a result.
    front = {
        f"{name}_asked" if name in own else name: settings[name].array.take(places)
        for name in settings
    }
    return pd.DataFrame(front | own, copy=False)


def _column(values: Any, order: np.ndarray) -> Any:
    if isinstance(values, np.ndarray):
        return text_column(values[order]) if values.dtype.kind in "OU" else values[order]
    return pd.Series(values).array.take(order)


def text_column(values: Any) -> Any:
    return pd.Series(values, dtype="str").array


def _axis(values: list[AxisValue]) -> Any:
    given: list[Any] = [value for value in values if value is not None]
    kinds, complete = set(map(type, given)), len(given) == len(values)
    if kinds == {bool}:
        return np.array(values) if complete else pd.array(values, dtype="boolean")
    if not kinds <= {int, float}:
        return text_column([None if value is None else str(value) for value in values])
    numbers = np.array(values, float)
    if kinds == {int} and min(given) >= 0 and 2**53 <= max(given) < 2**64:
        # Seeds, which floats would round.
        return pd.array(values, dtype="UInt64")
    whole = complete and (np.abs(numbers) < 2**53).all() and (numbers == numbers.round()).all()
    return numbers.astype(np.int64) if whole else numbers
