"""Seat advantage by style of play. The rows are those of `seats`, with a name in `Table`."""

import pandas as pd

from simlab.report import words
from simlab.report.blocks import Figure
from simlab.report.charts import Dots
from simlab.report.entries import varying
from simlab.report.study import Study
from simlab.report.verdicts import sides

MOST_NAMED = 4


def seat_figure(seats: pd.DataFrame) -> Figure:
    chart = Dots(
        frame=seats.astype({"seat": str}),
        y="Table",
        series="seat",
        facets=varying(seats, "players"),
        reference="fair",
    )
    caption = "Each seat’s win share, whoever sits in it, with 95% intervals."
    return Figure("Win share by seat, under each style of play", chart, caption)


def seat_finding(study: Study, seats: pd.DataFrame) -> str:
    tables = _gaps(study, seats)
    uneven = tables[tables["uneven"]]
    if uneven.empty:
        names = words.listing(map("“{}”".format, tables["Table"].unique()), "or", most=MOST_NAMED)
        return (
            f"No seat is shown to have an advantage at {names}: in these games the best and the"
            f" worst were at most {100 * tables['gap'].max():.1f} percentage points apart."
        )
    widest = uneven.loc[uneven["gap"].idxmax()]
    extent = f"at {len(uneven):,} of {len(tables):,} tables, most of all " * (len(tables) > 1)
    text = (
        f"Seats are unequal {extent}with {widest['players']} players, {widest['Table']}:"
        f" seat {widest['best']} wins {words.percent(widest['most'])} and"
        f" seat {widest['worst']} wins {words.percent(widest['least'])}."
    )
    if not study.plan.cells[widest.name].fixtures[0].match.rotate:
        text += " Seats were not rotated, so this includes the strength of whoever sat there."
    even = tables["Table"][~tables["Table"].isin(uneven["Table"])].unique()
    if 0 < len(even) <= MOST_NAMED:
        text += f" No advantage is shown for {words.listing(map('“{}”'.format, even), 'or')}."
    return text


def _gaps(study: Study, seats: pd.DataFrame) -> pd.DataFrame:
    ordered = seats.assign(uneven=sides(study, seats) != 0).sort_values("win_share", kind="stable")
    gaps = ordered.groupby("cell").agg(
        Table=("Table", "first"),
        players=("players", "first"),
        best=("seat", "last"),
        worst=("seat", "first"),
        most=("win_share", "last"),
        least=("win_share", "first"),
        uneven=("uneven", "any"),
    )
    return gaps.assign(gap=gaps["most"] - gaps["least"])
