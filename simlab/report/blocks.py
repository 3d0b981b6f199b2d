"""What a report is made of. All text is plain, and is escaped where it is shown."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Literal

import pandas as pd

MOST_ROWS = 8  # in the table that backs an answer
MOST_PANELS = 12
MOST_SERIES = 8
MOST_BARS = 30
# From the names in a run's tables to those in a chart's rows.
CHART_COLUMNS = {"win_share": "value", "ci_low": "low", "ci_high": "high"}


class Place(IntEnum):
    """The order of sections. The first with an answer opens the report."""

    QUESTION = 0  # what the scenario was evidently written to ask
    STRATEGIES = 10
    DETAIL = 20
    GAME = 30


@dataclass(frozen=True, eq=False)
class TextTable:
    """A table as it is shown. Each row maps headings to texts.

    What follows a line break in a text is small print.
    """

    title: str
    rows: Sequence[Mapping[str, str]]
    folded: bool = False
    grid: bool = False  # its texts are so short that all its columns fit a phone

    @property
    def headings(self) -> list[str]:
        """The headings of the columns that are not empty."""
        every = dict.fromkeys(heading for row in self.rows for heading in row)
        return [heading for heading in every if any(row.get(heading) for row in self.rows)]


@dataclass(frozen=True, eq=False)
class Chart:
    """A figure's content.

    `rows` has the columns `x` and `value`, and may have `low`, `high`, `fair`, `best`, `panel` and
    `series`. `series` names a line, a row of a grid, or whose colour a bar has. A bar chart has one
    row for each `x`. In a histogram, a bar starts at `x`, has a `width`, and stands for the values
    in `span`.
    """

    name: str  # in `Results.figures`
    title: str
    kind: Literal["bars", "lines", "grid", "histogram"]
    rows: pd.DataFrame
    value_label: str = "win share"
    x_label: str = ""
    series_label: str = ""
    percent: bool = True
    caption: str = ""
    colours: Mapping[str, str] = field(default_factory=dict)  # of series that have their own


@dataclass(frozen=True, eq=False)
class Section:
    """One question. A game's section replaces the general one with the same key."""

    key: str
    title: str = ""  # without one, the section is not shown
    answer: str = ""  # at most 25 words, which stand on their own
    table: TextTable | None = None  # small, to back the answer
    body: Sequence[str | TextTable | Chart] = ()
    warnings: Sequence[str] = ()  # what the answer must not be read without
    notes: Sequence[str] = ()  # methods, which are folded
    place: int = Place.DETAIL
    steps: Sequence[str] = ()  # the lines of a card, which stand between the answer and its table
    remark: str = ""  # follows them: an example, or why they work

    @property
    def is_asked_for(self) -> bool:
        """Whether the scenario was written to ask this. If so, the first screen has its steps."""
        return self.place < Place.STRATEGIES
