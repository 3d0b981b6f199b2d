"""What a report is made of. All text is plain, and is escaped when the page is written."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import pandas as pd

from simlab.report.charts import Chart


class Place(IntEnum):
    """The order of sections, and so of their findings."""

    ANSWER = 0  # the question that the scenario was written to ask
    SHARES = 10
    STUDY = 20
    GAME = 30
    FAIRNESS = 40


@dataclass(frozen=True, eq=False)
class Table:
    """Headings and texts are shown as they are; numbers get a plain format."""

    title: str
    frame: pd.DataFrame
    folded: bool = False


@dataclass(frozen=True, eq=False)
class Figure:
    title: str
    chart: Chart
    caption: str  # how to read it
    alt: str = ""  # by default, a description of each panel's data
    numbers: pd.DataFrame | None = None  # by default, the chart's own


Block = str | Figure | Table  # a text is a paragraph


@dataclass(frozen=True, eq=False)
class Section:
    """One topic. It replaces the general section with its key; without a body it is not shown."""

    key: str
    title: str
    findings: Sequence[str] = ()  # for the top of the page, and the terminal
    body: Sequence[Block] = ()
    place: int = Place.STUDY
    routine: bool = False  # beside an ANSWER, its findings move down into its body
