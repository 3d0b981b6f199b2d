"""The two things that players are judged by, win share and mean score, and how each is shown."""

from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from simlab.report import words


@dataclass(frozen=True)
class Metric:
    name: str
    heading: str  # of a table's column
    verb: str
    columns: tuple[str, str, str]  # of a run's tables: the value, and the ends of its interval
    sums: str  # the column of `batches`
    write: Callable[[float], str]
    write_with_interval: Callable[[float, float, float], str]

    def for_chart(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Rows of `Study.summary`, with the columns of a `Chart`. A score has no fair share."""
        rows = rows.rename(columns=dict(zip(self.columns, ("value", "low", "high"), strict=True)))
        return rows.drop(columns="fair") if self is MEAN_SCORE else rows


WIN_SHARE = Metric(
    name="win share",
    heading="Wins",
    verb="win",
    columns=("win_share", "ci_low", "ci_high"),
    sums="wins",
    write=words.percent,
    write_with_interval=words.share,
)
MEAN_SCORE = Metric(
    name="mean score",
    heading="Mean score",
    verb="score",
    columns=("mean_score", "score_low", "score_high"),
    sums="score",
    write=words.number,
    write_with_interval=words.mean,
)
