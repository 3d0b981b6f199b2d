"""The sections on seats, ties and the length of a game."""

from typing import Any

import pandas as pd

from simlab.report import words
from simlab.report.blocks import Block, Figure, Place, Section, Table
from simlab.report.charts import Dots
from simlab.report.layout import by_axes, grid_title, grids_left_out
from simlab.report.shares import describe_table
from simlab.report.study import Study
from simlab.report.verdicts import SURPRISE, sides

_MOST_PANELS = 4
_MOST_GRIDS = 2


def sections(study: Study) -> list[Section]:
    return [_seats(study), _ties(study), _length(study)]


def _seats(study: Study) -> Section:
    rows = study.table("seats")
    gaps = (rows["win_share"] - rows["fair"]).abs()
    rows = rows.assign(gap=gaps, side=sides(study, rows, risk=SURPRISE))
    uneven = rows[rows["side"] != 0].sort_values("gap", ascending=False, kind="stable")
    shown, caption = rows, "With 95% intervals."
    if len(study.cells) > _MOST_PANELS:
        chosen = pd.concat([uneven, rows]).drop_duplicates("players")["cell"]
        shown = rows[rows["cell"].isin(chosen)]
        which = (
            "the most uneven cell, or the first if none is uneven" if len(uneven) else "one cell"
        )
        caption += (
            f" For each number of players this shows {which}; the table “seats” has them all."
        )
    titles = {cell: f"{study.introduce(cell)} (cell {cell})" for cell in shown["cell"].unique()}
    shown = shown.assign(Table=shown["cell"].map(titles))
    chart = Dots(frame=shown, y="seat", facets=["Table"], reference="fair", same_scale=False)
    figure = Figure("Win share by seat", chart, caption)
    finding = _seat_finding(study, rows, uneven)
    return Section("seats", "Seats", [finding], [figure], Place.FAIRNESS, routine=uneven.empty)


def _seat_finding(study: Study, rows: pd.DataFrame, uneven: pd.DataFrame) -> str:
    cells = len(study.cells)
    if uneven.empty:
        where = f" in any of the {cells:,} cells" if cells > 1 else ""
        gap = words.points(rows["gap"].max())
        return f"No seat can be told from its fair share{where}: the largest gap is {gap}."
    worst = uneven.head(1).to_dict("records")[0]
    where = f" in {uneven['cell'].nunique():,} of {cells:,} cells" if cells > 1 else ""
    text = (
        f"Seats win unequally{where}. Furthest from fair is seat {worst['seat']}, with "
        f"{words.share(worst['win_share'], worst['ci_low'], worst['ci_high'])} where "
        f"{words.percent(worst['fair'])} would be fair ({study.introduce(worst['cell'])})."
    )
    if not study.plan.cells[worst["cell"]].fixtures[0].match.rotate:
        text += " Seats were not rotated, so this includes the strength of whoever sat there."
    return text


def _ties(study: Study) -> Section:
    cells = study.frame
    rate = words.span(cells["tie_rate"])
    if len(cells) == 1:
        rate = words.share(*cells.iloc[0][["tie_rate", "tie_low", "tie_high"]])
    body = [
        f"The victory is shared in {rate} of games{_over_cells(study)}.",
        *_by_axes(study, "Games with a shared victory", "tie_rate", "tie", label="tied games"),
    ]
    return Section("ties", "Ties", (), body, Place.FAIRNESS)


def _length(study: Study) -> Section:
    cells, rounds = study.frame, f"{study.plan.game.round_name}s"
    ends = dict.fromkeys(words.number(end) for end in cells["mean_rounds"].agg(["min", "max"]))
    capped = cells[cells["capped_games"] > 0].sort_values("capped_games", ascending=False)
    where = _over_cells(study) if len(ends) > 1 else ""
    where = " on average" * bool((cells["rounds_low"] != cells["rounds_high"]).any()) + where
    lasts = f"A game lasts {' to '.join(ends)} {rounds}{where}."
    body: list[Block] = [lasts + " No game was cut short." * capped.empty]
    if len(ends) > 1:
        body += _by_axes(study, "Mean length", "mean_rounds", "rounds", label=rounds, percent=False)
    if len(capped):
        body.append(_capped(study, capped))
    return Section("length", "Length of a game", (), body, Place.FAIRNESS)


def _capped(study: Study, cells: pd.DataFrame) -> Table:
    columns = {name: cells[name] for name in ("cell", "players", *study.axes, "games")}
    frame = pd.DataFrame({words.axis_name(name): values for name, values in columns.items()})
    frame["capped games"] = cells["capped_games"]
    return Table("Cells with capped games, which were scored as they stood", frame, len(frame) > 10)


def _over_cells(study: Study) -> str:
    if len(study.cells) == 1:
        return f" ({study.introduce(study.cells[0].index)})"
    return ", depending on the cell"


def _by_axes(study: Study, title: str, value: str, interval: str, **look: Any) -> list[Block]:
    """A column of `cells`. One cell needs no figure."""
    figures: list[Block] = []
    for grid in study.grids[:_MOST_GRIDS] if len(study.cells) > 1 else ():
        look |= {"value": value, "low": f"{interval}_low", "high": f"{interval}_high"}
        layout = by_axes(grid, grid.frame, _MOST_PANELS, **look)
        caption = f"{describe_table(layout.shown)} With 95% intervals.{layout.held}"
        figures.append(Figure(grid_title(study, grid, title), layout.chart, caption))
    return [*figures, *grids_left_out(study, _MOST_GRIDS)]
