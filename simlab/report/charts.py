"""Descriptions of charts: a tidy frame, and which column goes where. They are drawn later.

Each row is one mark. Rows are never averaged: two for the same mark are an error.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from simlab.report import words

Level = str | float | None  # a column that is constant within a panel, or a number


@dataclass(frozen=True, eq=False, kw_only=True)
class Chart:
    frame: pd.DataFrame
    value: str = "win_share"
    low: str | None = "ci_low"  # None for values without an interval
    high: str | None = "ci_high"
    facets: Sequence[str] = ()  # one panel for each combination
    label: str = "win share"  # what the value is
    percent: bool = True
    reference: Level = None  # a dashed line, or the middle of a heat map's colours
    reference_label: str = "fair share"
    marked: str | None = None  # a column of booleans: the marks to ring
    marked_label: str = "best, or cannot be told from the best"
    names: Mapping[str, str] = field(default_factory=dict)  # for columns; see words.axis_name

    @property
    def places(self) -> list[str]:
        """The columns that place a mark within its panel."""
        raise NotImplementedError

    @property
    def keys(self) -> list[str]:
        return [*self.facets, *self.places]

    def name(self, column: str) -> str:
        return self.names.get(column) or words.axis_name(column)

    def setting(self, column: str, value: Any) -> str:
        if column in self.names and not column[:1].isupper():
            return f"{self.names[column]} {words.axis_value(value)}"
        return words.setting(column, value)

    def text(self, value: float, decimals: int = 1) -> str:
        return words.percent(value, decimals) if self.percent else words.number(value)


@dataclass(frozen=True, eq=False, kw_only=True)
class SeriesChart(Chart):
    series: str | None = None  # one colour and marker for each value
    exact: str | None = None  # a column of true values, drawn beside the estimates
    exact_label: str = "exact"
    limits: tuple[float, float] | None = None  # of the value's axis; by default, the data's
    same_scale: bool = True  # in all panels


@dataclass(frozen=True, eq=False, kw_only=True)
class Lines(SeriesChart):
    """Values over a numeric axis, with bands. Orders of magnitude get a log scale."""

    x: str
    # Level lines to compare with: rows with the facets, `level_name`, the value and its interval.
    levels: pd.DataFrame | None = None
    level_name: str = "strategy"

    @property
    def places(self) -> list[str]:
        return [self.series, self.x] if self.series else [self.x]


@dataclass(frozen=True, eq=False, kw_only=True)
class Dots(SeriesChart):
    """One row of dots with intervals for each value of `y`, in the frame's order."""

    y: str

    @property
    def places(self) -> list[str]:
        return [self.y, self.series] if self.series else [self.y]


@dataclass(frozen=True, eq=False, kw_only=True)
class Heatmap(Chart):
    """Values over two axes. Colours diverge from the reference, if there is one."""

    x: str
    y: str

    @property
    def places(self) -> list[str]:
        return [self.y, self.x]
