"""Which figure suits a sweep's axes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from simlab.report import words
from simlab.report.charts import Chart, Dots, Heatmap, Lines
from simlab.report.panels import MOST_PANELS, MOST_SERIES
from simlab.report.study import Study

MOST_GRIDS = 6
_MOST_DOTS_IN_A_ROW = 4


@dataclass(frozen=True)
class Layout:
    chart: Chart
    shown: Study
    held: str  # a sentence on the axes that are not shown, if there are any


def by_axes(
    study: Study,
    rows: pd.DataFrame,
    most_panels: int = MOST_PANELS,
    within: str | None = None,
    **look: Any,
) -> Layout:
    """Chart the rows of one grid: one for each cell, or for each cell and value of `within`."""
    sizes = {axis: rows[axis].nunique(dropna=False) for axis in study.axes}
    # The fair share depends on the number of players, so each number gets its own panel.
    free = [axis for axis in study.axes if axis != "players"]
    free.sort(key=lambda axis: (axis not in study.hero_axes, -sizes[axis]))
    scales = [a for a in free if study.is_numeric(a) and sizes[a] > 2 and a != "seed"]
    kind: type[Chart]
    if within and not (scales and rows[within].nunique() <= MOST_SERIES):
        kind, places = Dots, {"y": within}
    elif within:
        kind, places = Lines, {"x": scales[0], "series": within}
    elif scales:
        kind, places = _over_a_scale(scales[0], [a for a in free if a != scales[0]], sizes)
    else:
        kind, places = _in_rows(free or ["players"], sizes)
    facets = [axis for axis in study.axes if axis not in places.values()]
    rows, facets, held = hold(rows, facets, most_panels)
    shown = study.only(study.plan.cells[index] for index in rows["cell"].unique())
    look |= places
    return Layout(kind(frame=rows, facets=facets, **look), shown, held)


def _over_a_scale(
    x: str, others: list[str], sizes: dict[str, int]
) -> tuple[type[Chart], dict[str, str]]:
    if not others:
        return Lines, {"x": x}
    largest = max(others, key=sizes.__getitem__)
    if sizes[largest] > MOST_SERIES:
        return Heatmap, {"x": x, "y": largest}
    return Lines, {"x": x, "series": others[0]}


def _in_rows(axes: list[str], sizes: dict[str, int]) -> tuple[type[Chart], dict[str, str]]:
    small = [axis for axis in axes[1:] if sizes[axis] <= _MOST_DOTS_IN_A_ROW]
    small.sort(key=lambda axis: not axis.startswith("rules_"))
    return Dots, {"y": axes[0]} | ({"series": small[0]} if small else {})


def hold(
    rows: pd.DataFrame, facets: Sequence[str], most_panels: int
) -> tuple[pd.DataFrame, list[str], str]:
    """Keep facets at their first values until the rest make few enough panels, and say so."""
    kept = sorted(facets, key=lambda axis: axis != "players")
    held: dict[str, Any] = {}
    while math.prod(rows[axis].nunique(dropna=False) for axis in kept) > most_panels:
        if len(kept) == 1 and most_panels == MOST_PANELS:
            break  # the chart shows a spread of its values
        axis = kept.pop()
        held[axis] = first = rows[axis].iloc[0]
        rows = rows[rows[axis].isna() if pd.isna(first) else rows[axis] == first]
    return rows, kept, f" Only this slice is shown: {words.settings(held)}." if held else ""


def grid_title(study: Study, grid: Study, title: str) -> str:
    """Tells apart the figures of a sweep with several grids."""
    if len(study.grids) == 1:
        return title
    fixed = {axis: grid.cells[0].values[axis] for axis in study.axes if axis not in grid.axes}
    where = words.settings(fixed)
    return f"{title}, grid {grid.cells[0].grid + 1}" + f" ({where})" * bool(where)


def grids_left_out(study: Study, most: int = MOST_GRIDS) -> list[str]:
    grids = len(study.grids)
    return [f"Only the first {most} of the sweep’s {grids:,} grids are drawn."] * (grids > most)
