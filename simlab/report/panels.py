"""A chart cut to a readable size and split into panels, and the same data in words and numbers."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from simlab.report import words
from simlab.report.charts import Chart, Dots, Heatmap, Lines, SeriesChart

MOST_PANELS = 12
MOST_SERIES = 8
MOST_ROWS = 30
MOST_POINTS = 100


@dataclass(frozen=True, eq=False)
class Panel:
    title: str
    values: dict[str, Any]  # of the facets
    rows: pd.DataFrame


@dataclass(frozen=True, eq=False)
class Selection:
    """What is drawn of a chart."""

    chart: Chart
    rows: pd.DataFrame
    omissions: list[str]

    @cached_property
    def panels(self) -> list[Panel]:
        facets = list(self.chart.facets)
        if not facets:
            return [Panel("", {}, self.rows)]
        panels = []
        for key, rows in self.rows.groupby(facets, sort=False, dropna=False, observed=True):
            values = dict(zip(facets, key, strict=True))
            named = [self.chart.setting(*item) for item in values.items() if not pd.isna(item[1])]
            panels.append(Panel(", ".join(named), values, rows))
        return panels

    @cached_property
    def decimals(self) -> int:
        """Enough for the typical interval."""
        chart = self.chart
        if not (chart.low and chart.high):
            return 1
        return max(
            1, words.decimals_for(0, (self.rows[chart.high] - self.rows[chart.low]).median())
        )

    def numbers(self) -> pd.DataFrame:
        chart, rows = self.chart, self.rows
        table = {chart.name(key): rows[key].map(words.axis_value) for key in chart.keys}
        table[chart.label] = self._texts(rows[chart.value])
        if chart.low and chart.high:
            ends = zip(self._texts(rows[chart.low]), self._texts(rows[chart.high]), strict=True)
            table["95% interval"] = [f"{low} to {high}" for low, high in ends]
        if isinstance(chart, SeriesChart) and chart.exact:
            table[chart.exact_label] = self._texts(rows[chart.exact])
        if chart.marked:
            table["marked"] = np.where(is_marked(chart, rows), "yes", "")
        numbers = pd.DataFrame({name: list(column) for name, column in table.items()})
        if isinstance(chart, Lines) and chart.levels is not None and len(chart.levels):
            return pd.concat([numbers, self._level_numbers(chart)]).fillna("")
        return numbers

    def _level_numbers(self, chart: Lines) -> pd.DataFrame:
        assert chart.levels is not None
        levels = Dots(
            frame=chart.levels,
            y=chart.level_name,
            facets=[key for key in chart.keys[:-1] if key in chart.levels],
            value=chart.value,
            low=chart.low if chart.low in chart.levels else None,
            high=chart.high,
            label=chart.label,
            percent=chart.percent,
            names={**chart.names, chart.level_name: chart.name(chart.x)},
        )
        return Selection(levels, chart.levels, []).numbers()

    def _texts(self, values: pd.Series) -> list[str]:
        return [self.chart.text(value, self.decimals) for value in values.astype(float)]

    def describe(self, panel: Panel) -> str:
        """For those who cannot see the panel."""
        chart = self.chart
        by = words.listing(map(chart.name, chart.places))
        text = f"{words.capital(chart.label)} by {by}{', ' * bool(panel.title)}{panel.title}."
        rows = panel.rows.dropna(subset=chart.value).sort_values(chart.value, kind="stable")
        for name, row in zip(("Lowest", "Highest"), (0, -1), strict=True):
            if len(rows):
                where = ", ".join(chart.setting(key, rows[key].iloc[row]) for key in chart.places)
                text += f" {name}: {chart.text(rows[chart.value].iloc[row])} ({where})."
        return text


def select(chart: Chart) -> Selection:
    rows = chart.frame
    if rows.duplicated(chart.keys).any():
        raise ValueError(f"several rows share one mark of a chart by {chart.keys}: add a facet")
    omissions = []
    if chart.facets:
        panel = rows.groupby(list(chart.facets), sort=False, dropna=False, observed=True).ngroup()
        if (panels := panel.nunique()) > MOST_PANELS:
            rows = rows[panel.isin(_spread(panels, MOST_PANELS))]
            omissions.append(f"{MOST_PANELS} of {panels:,} panels")
    for column, most in _limits(chart).items():
        values = ordered(rows[column])
        if len(values) > most:
            kept = _spread(len(values), most) if is_numeric(rows[column]) else range(most)
            rows = rows[rows[column].isin([values[index] for index in kept])]
            omissions.append(f"{most} of the {len(values):,} values of “{chart.name(column)}”")
    return Selection(chart, rows, omissions)


def _limits(chart: Chart) -> dict[str, int]:
    if isinstance(chart, Heatmap):
        return {chart.x: MOST_ROWS, chart.y: MOST_ROWS}
    assert isinstance(chart, Lines | Dots)
    limits = {chart.x: MOST_POINTS} if isinstance(chart, Lines) else {chart.y: MOST_ROWS}
    return limits | ({chart.series: MOST_SERIES} if chart.series else {})


def _spread(size: int, most: int) -> list[int]:
    return list(np.linspace(0, size - 1, most).round().astype(int))


def floats(values: pd.Series) -> np.ndarray:
    return values.to_numpy(float, na_value=np.nan)


def is_numeric(values: pd.Series) -> bool:
    return pd.api.types.is_numeric_dtype(values) and not pd.api.types.is_bool_dtype(values)


def ordered(values: pd.Series) -> list[Any]:
    """Each value once: numbers rising, names as they come."""
    distinct = values.drop_duplicates()
    return list(distinct.sort_values() if is_numeric(values) else distinct)


def places_of(values: pd.Series, among: list[Any]) -> np.ndarray:
    return pd.Index(among, dtype=object).get_indexer(values.astype(object))


def is_marked(chart: Chart, rows: pd.DataFrame) -> np.ndarray:
    if not chart.marked:
        return np.zeros(len(rows), bool)
    return rows[chart.marked].eq(True).to_numpy(bool, na_value=False)


def reference_of(chart: Chart, rows: pd.DataFrame) -> np.ndarray:
    """By row; NaN if there is none."""
    if isinstance(chart.reference, str):
        return rows[chart.reference].to_numpy(float)
    return np.full(len(rows), np.nan if chart.reference is None else chart.reference)
