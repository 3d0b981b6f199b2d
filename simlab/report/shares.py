"""The sections on win shares and match-ups."""

from typing import Any

import pandas as pd

from simlab.report import words
from simlab.report.blocks import Block, Figure, Place, Section
from simlab.report.charts import Dots, Heatmap
from simlab.report.entries import commas
from simlab.report.layout import MOST_GRIDS, by_axes, grid_title, grids_left_out, hold
from simlab.report.standings import contest, standings
from simlab.report.study import Study

_MOST_FINDINGS = 6
_MOST_MATCHUP_PANELS = 4
# Settings that say how a cell is measured, rather than what game is played.
_MEASURING = "games_asked", "precision", "record", "exact", "balance", "rotate_seats"


def sections(study: Study) -> list[Section]:
    study = study.only(cell for cell in study.cells if cell.seating != "tournament")
    if not study.cells:
        return []
    findings: list[str] = []
    shares: list[Block] = [_introduction(study), *grids_left_out(study)]
    matchups: list[Block] = []
    for grid in study.grids[:MOST_GRIDS]:
        rows = contest(grid)
        told = _under_usual_rules(grid) if grid.hero_axes else grid
        where = _shared_settings(study, told)
        sentences = standings(told, rows[rows["cell"].isin(told.frame["cell"])], where)
        sentences[-1] += _candidates(study, grid)
        if len(findings) + len(sentences) <= _MOST_FINDINGS:
            findings += sentences
        else:
            shares += sentences
        shares.append(figure := _shares(study, grid, rows))
        if not isinstance(figure.chart, Heatmap):
            matchups += _matchups(study, grid, rows)
    solved = len(study.table("exact")) == len(study.cells)  # so the exact shares are told instead
    return [
        Section("shares", "Who wins", findings, shares, Place.SHARES, routine=solved),
        Section("matchups", "Match-ups", (), matchups, Place.SHARES),
    ]


def _candidates(study: Study, grid: Study) -> str:
    """A grid's best is not the best of all, if other grids have other heroes."""
    mine, every = (
        {cell.entrants[0].identity for cell in some.cells if cell.seating == "hero"}
        for some in (grid, study)
    )
    if not grid.hero_axes or mine == every:
        return ""
    return f" This compares only {words.listing(grid.names(0), most=5)}."


def _shared_settings(study: Study, told: Study) -> str:
    where = study.describe(told.cells[0].index, [*study.seat_axes, *told.axes, *_MEASURING])
    if any(cell.fixtures[0].match.rotate for cell in told.cells):
        return where
    has_hero = told.cells[0].seating == "hero"
    return commas(where, "the hero always in seat 1" if has_hero else "seats not rotated")


def _under_usual_rules(grid: Study) -> Study:
    """The cells nearest to the default rules. The section on assumptions covers the others."""
    defaults = dict(grid.plan.game.rules())
    usual = max(
        dict.fromkeys(cell.rules for cell in grid.cells),
        key=lambda rules: sum(value == defaults[option] for option, value in rules),
    )
    return grid.only(cell for cell in grid.cells if cell.rules == usual)


def _introduction(study: Study) -> str:
    text = "A win share counts a victory shared by k players as 1/k. "
    if all(cell.seating == "hero" for cell in study.cells):
        text += "One player, the hero, faces rivals who all play alike. "
    if all(cell.fixtures[0].match.rotate for cell in study.cells):
        return text + (
            "Each deal is played with the players in every rotation of the seats, so with equal "
            "skill all would get the fair share: one over the number of players."
        )
    return text + "Where seats are not rotated, a share includes the advantage of its seat."


def _shares(study: Study, grid: Study, rows: pd.DataFrame) -> Figure:
    look: dict[str, Any] = {"reference": "fair", "marked": "contender"}
    if grid.cells[0].seating != "hero":
        title = "Win share of each strategy, per player"
        layout = by_axes(grid, rows.assign(Strategy=rows["role"]), within="Strategy", **look)
    elif not grid.axes:
        both = grid.table("win_rates")
        both["Player"] = both["role"].map(words.axis_name) + ": " + both["strategy"]
        chart = Dots(frame=both, y="Player", reference="fair")
        caption = f"Per player, with 95% intervals. {words.capital(grid.players)}."
        return Figure(grid_title(study, grid, "Win share"), chart, caption)
    else:
        title = "The hero’s win share"
        layout = by_axes(grid, rows, **look)
    caption = f"{describe_table(layout.shown)} {_reading(layout.chart)}{layout.held}"
    if rows["contender"].any():
        caption += (
            " Marks come from paired comparisons on the same deals, corrected for the number of "
            "strategies compared."
        )
    return Figure(grid_title(study, grid, title), layout.chart, caption)


def _reading(chart: object) -> str:
    if isinstance(chart, Heatmap):
        return "Intervals are with the numbers."
    shape = "Bars" if isinstance(chart, Dots) else "Bands"
    return f"{shape} are 95% intervals, which can be too narrow to see."


def describe_table(study: Study) -> str:
    """A sentence on who played."""
    if study.cells[0].seating != "hero":
        names = dict.fromkeys(player.label for cell in study.cells for player in cell.entrants)
        return f"{study.players}: {words.listing(names, most=6)}."
    heroes, rivals = (words.listing(study.names(entrant), "or", most=3) for entrant in (0, 1))
    heroes = "each hero" if study.hero_axes else heroes
    return f"{study.players}: {heroes} against rivals who play {rivals}."


def _matchups(study: Study, grid: Study, rows: pd.DataFrame) -> list[Block]:
    field_axes = [axis for axis in grid.axes if axis.partition("_")[0] == "field"]
    if not (grid.hero_axes and field_axes):
        return []
    y, x = grid.hero_axes[0], field_axes[0]
    others = [axis for axis in grid.axes if axis not in (x, y)]
    rows, facets, held = hold(rows, others, _MOST_MATCHUP_PANELS)
    chart = Heatmap(frame=rows, x=x, y=y, facets=facets, reference="fair", marked="contender")
    caption = (
        "The hero’s win share in percent. Read down a column to find the best reply to those "
        f"rivals.{held}"
    )
    return [Figure(grid_title(study, grid, "Each hero against each table"), chart, caption)]
