"""What a style of play does to the game: seats, ties, and whether an early leader holds on."""

import numpy as np
import pandas as pd

from simlab.games.fashion.sections.curves import Curve, opponents, policy_of
from simlab.games.fashion.sections.policies import fixed_month, is_plain, style
from simlab.report import words
from simlab.report.blocks import Block, Figure, Place, Section
from simlab.report.charts import Dots, Lines
from simlab.report.entries import Entry, all_alike, commas, grouped, varying
from simlab.report.evenness import seat_figure, seat_finding
from simlab.report.study import Study

SURE = 0.75  # a leader who ends on top this often is a good bet


def samples(played: list[Entry], curves: list[Curve]) -> list[Entry]:
    """The tables that stand for their styles: all alike, or else with the hero at its best."""
    alike = [entry for entry in played if all_alike(entry.cell)]
    covered = {(entry.setting, entry.players) for entry in alike}
    others = [curve.best for curve in curves] or played
    chosen = alike + [entry for entry in others if (entry.setting, entry.players) not in covered]
    return list({entry.cell.index: entry for entry in chosen}.values())


def fairness_sections(study: Study, tables: list[Entry]) -> list[Section]:
    return [_seats(study, tables), _ties(study, _few(tables))]


def leader_sections(study: Study, tables: list[Entry]) -> list[Section]:
    leaders = _rows(study, "leaders", _few(tables))
    frame = leaders.dropna(subset="on_top_rate")
    if frame.empty:
        return []
    chart = Lines(
        frame=frame,
        x="month",
        value="on_top_rate",
        series="Table",
        facets=varying(frame, "players"),
        label="ends on top",
        names={"month": "after month"},
    )
    caption = (
        "Of the games in which one colour led alone after a month, those that it ended on top of"
        " the five colours, alone or not, whether or not anybody held it."
    )
    body: list[Block] = [
        *_at_half_time(leaders),
        Figure("Does the leading colour hold on?", chart, caption),
    ]
    return [Section("leaders", "Early leaders", (), body, Place.GAME + 1)]


def _at_half_time(leaders: pd.DataFrame) -> list[str]:
    last = leaders.groupby("cell")["month"].transform("max")
    half = leaders["on_top_rate"][leaders["month"] == (last + 1) // 2].dropna()
    if half.empty:
        return []
    text = f"The colour that leads at half time ends on top in {words.span(half, 0)}"
    text += f" of games{', depending on the table' if len(half) > 1 else ''}."
    return [f"{text} {_holding_on(leaders.dropna(subset='on_top_rate'))}"]


def _holding_on(leaders: pd.DataFrame) -> str:
    doubtful = leaders["month"].where(leaders["on_top_rate"] < SURE, 0)
    sure = doubtful.groupby(leaders["cell"]).max() + 1
    earlier = f" (at some tables from month {sure.min()})" if sure.min() < sure.max() else ""
    return f"From month {sure.max()}{earlier}, a lead holds at least three times in four."


def _name(entry: Entry) -> str:
    player = entry.player
    who = f"{style(player)}, locking {policy_of(entry)}" if is_plain(player) else entry.name
    return commas(
        f"all {who}" if all_alike(entry.cell) else f"{who}, against {opponents(entry)}",
        entry.setting,
    )


def _lockstep(entry: Entry) -> str:
    """The name of a table at which all lock in the same month, without that month."""
    if all_alike(entry.cell) and fixed_month(entry.player):
        return commas(f"{entry.players} players", f"{style(entry.player)} play", entry.setting)
    return ""


def _month_by_month(tables: list[Entry]) -> dict[str, list[Entry]]:
    ordered = sorted(tables, key=lambda entry: fixed_month(entry.player) or 0)
    groups = grouped(ordered, _lockstep)
    return {name: group for name, group in groups.items() if name and len(group) > 2}


def _few(tables: list[Entry]) -> list[Entry]:
    """Of tables that differ only in the month in which all lock, the middle one."""
    series = _month_by_month(tables).values()
    spare = {e for group in series for e in group if e is not group[(len(group) - 1) // 2]}
    return [entry for entry in tables if entry not in spare]


def _rows(study: Study, table: str, tables: list[Entry]) -> pd.DataFrame:
    names = {entry.cell.index: _name(entry) for entry in tables}
    rows = study.only(entry.cell for entry in tables).table(table)
    rows = rows.assign(Table=rows["cell"].map(names))
    as_written = pd.factorize(rows["Table"])[0]
    return rows.iloc[np.lexsort((as_written, rows["players"]))]


def _seats(study: Study, tables: list[Entry]) -> Section:
    seats = _rows(study, "seats", tables)
    few = seats[seats["cell"].isin([entry.cell.index for entry in _few(tables)])]
    body: list[Block] = [seat_figure(few)]
    if series := _month_by_month(tables):
        body.append(_seats_by_month(seats, series))
    finding = seat_finding(study, seats)
    if len(tables) < len(study.cells):
        which = "those where all play alike"
        if not all(all_alike(entry.cell) for entry in tables):
            which += ", or else where the hero locks in its best month"
        finding += f" This covers {len(tables):,} of the {len(study.cells):,} cells: {which}."
    return Section("seats", "Seats", [finding], body, Place.FAIRNESS)


def _seats_by_month(seats: pd.DataFrame, series: dict[str, list[Entry]]) -> Figure:
    months = pd.DataFrame(
        [
            (e.cell.index, name, fixed_month(e.player))
            for name, group in series.items()
            for e in group
        ],
        columns=["cell", "Style", "together"],
    )
    chart = Lines(
        frame=seats.merge(months, on="cell").astype({"seat": str}),
        x="together",
        series="seat",
        facets=["Style"],
        reference="fair",
        names={"together": "month in which all lock"},
    )
    caption = "When all lock in one month, that month’s turn order decides who chooses first."
    return Figure("Win share by seat when all lock in the same month", chart, caption)


def _ties(study: Study, tables: list[Entry]) -> Section:
    frame = _rows(study, "cells", tables)
    chart = Dots(
        frame=frame,
        y="Table",
        series="players" if varying(frame, "players") else None,
        value="tie_rate",
        low="tie_low",
        high="tie_high",
        label="games with a shared victory",
    )
    text = f"At these tables, {words.span(frame['tie_rate'])} of games end in a shared victory."
    figure = Figure("Shared victories", chart, "Each of k winners gets a win share of 1/k.")
    return Section("ties", "Ties", (), [text, figure], Place.FAIRNESS + 1)
