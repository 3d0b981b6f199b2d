"""What search players do about timing, and whether the advice survives against them."""

import numpy as np
import pandas as pd

from simlab.engine.match import Player
from simlab.games.fashion.sections.curves import Curve
from simlab.games.fashion.sections.policies import fixed_month, forced_month
from simlab.plan import Cell
from simlab.report import words
from simlab.report.blocks import Block, Figure, Place, Section, Table
from simlab.report.charts import Lines
from simlab.report.entries import commas, player_counts, table_names, varying
from simlab.report.study import Study

_METHOD = (
    "A search player follows no rule about timing: each month it plays its moves out on sampled"
    " cards, and locks if that wins most. These figures describe what it did. The lead is in"
    " points, of the colour that it took over the best other free colour; it is negative when the"
    " player took a colour that was behind. Forced locks are left out of the leads."
)


def sections(study: Study, curves: list[Curve]) -> list[Section]:
    cells = [cell for cell in study.cells if any(player.budget for player in cell.entrants)]
    if not cells:
        return []
    roles = _roles(study, cells, curves)
    locks = roles.merge(study.table("locks").drop(columns="players"), on=["cell", "role"])
    habits = _habits(study, roles, locks)
    body: list[Block] = [_METHOD, _months(locks), _table(habits)]
    if not any(cell.record for cell in cells):
        body.append("To see on what lead they lock, add “record” to the scenario.")
    return [Section("searchers", "How searchers lock", [_finding(habits)], body, Place.SHARES + 1)]


def _roles(study: Study, cells: list[Cell], curves: list[Curve]) -> pd.DataFrame:
    """Who chooses a month at the searchers' tables. Of a curve, its best month stands for all."""
    spare = {
        s.entry.cell.index for c in curves for s in c.contest.standings if s.entry is not c.best
    }
    tables, rows = table_names(study), []
    for cell in cells:
        if cell.index in spare:
            continue
        for role, player in _players(cell).items():
            if not fixed_month(player):
                table, forced = tables[cell.index], forced_month(cell.rules)
                rows.append(
                    (cell.index, role, cell.players, table, player.label, player.budget, forced)
                )
    columns = ["cell", "role", "players", "Table", "Player", "budget", "forced"]
    return pd.DataFrame(rows, columns=columns).drop_duplicates(["players", "Table", "Player"])


def _players(cell: Cell) -> dict[str, Player]:
    fixture = cell.fixtures[0]
    seats = zip(fixture.match.roles, fixture.match.lineup, strict=True)
    return {fixture.role_names[role]: player for role, player in seats}


def _habits(study: Study, roles: pd.DataFrame, locks: pd.DataFrame) -> pd.DataFrame:
    """For each role: the quartiles of its months and leads, and how often it was forced."""
    games = study.table("games")
    recorded = dict(list(games.groupby(["cell", "role"]))) if len(games) else {}
    rows = []
    for (cell, role), months in locks.groupby(["cell", "role"], sort=False):
        forced = months["forced"].iloc[0]
        reached = months["locks"].cumsum() / months["locks"].sum()
        early, month, late = months["month"].iloc[np.searchsorted(reached, [0.25, 0.5, 0.75])]
        row = {"cell": cell, "role": role, "early": early, "month": month, "late": late}
        row["waited"] = months["lock_rate"][months["month"] >= forced].sum()
        rows.append(row | _leads(recorded.get((cell, role)), forced))
    return roles.merge(pd.DataFrame(rows), on=["cell", "role"])


def _leads(games: pd.DataFrame | None, forced: int) -> dict[str, float]:
    leads = [] if games is None else games["lock_lead"][games["lock_month"] < forced].dropna()
    if not len(leads):
        return dict.fromkeys(["small", "lead", "large", "ahead"], np.nan) | {"recorded": 0}
    small, lead, large = np.quantile(leads, [0.25, 0.5, 0.75], method="inverted_cdf")
    ahead = np.mean(np.greater(leads, 0))
    return {"small": small, "lead": lead, "large": large, "ahead": ahead, "recorded": len(leads)}


def _finding(habits: pd.DataFrame) -> str:
    """About the deepest searcher, at the first table where it sits."""
    first = habits.loc[habits["budget"].idxmax()]
    shown = habits[(habits["Player"] == first["Player"]) & (habits["Table"] == first["Table"])]
    months = [
        f"{month} with {player_counts(alike['players'])}" for month, alike in shown.groupby("month")
    ]
    text = f"At “{first['Table']}”, the searcher’s median lock month is {', and '.join(months)}."
    known = shown.dropna(subset="lead")
    if len(known):
        leads = dict.fromkeys(map(words.number, known["lead"].agg(["min", "max"])))
        text += (
            f" When it locks unforced, its colour’s median lead in points is {' to '.join(leads)},"
            f" and it is ahead of all other free colours in {words.span(known['ahead'], 0)} of"
            f" the {known['recorded'].sum():,} locks recorded."
        )
    return text


def _months(locks: pd.DataFrame) -> Figure:
    """Each strategy once for each player count, at the table with the deepest search."""
    depth = locks.groupby("cell")["budget"].transform("max")
    frame = locks.loc[depth.sort_values(ascending=False, kind="stable").index]
    frame = frame.drop_duplicates(["players", "Player", "month"]).sort_values(
        ["budget", "cell", "month"]
    )
    chart = Lines(
        frame=frame,
        x="month",
        value="lock_rate",
        low="lock_low",
        high="lock_high",
        series="Player",
        facets=varying(frame, "players"),
        label="part of locks",
    )
    caption = (
        "Descriptive. A strategy that sits at several tables is drawn at the first of those with"
        " the largest budget; the table below has them all."
    )
    return Figure("When searchers and their rivals lock", chart, caption)


def _table(habits: pd.DataFrame) -> Table:
    rows = [
        {
            "Table": commas(f"{row.players} players", row.Table),
            "Player": row.Player,
            "Median month (quartiles)": _quartiles(row.early, row.month, row.late),
            "Forced": words.percent(row.waited, 0),
            "Median lead (quartiles)": _quartiles(row.small, row.lead, row.large),
            "Ahead": words.percent(row.ahead, 0),
            "Leads recorded": row.recorded,
        }
        for row in habits.itertuples()
    ]
    return Table("When they lock, and on what lead", pd.DataFrame(rows), folded=len(rows) > 8)


def _quartiles(first: float, median: float, third: float) -> str:
    if np.isnan(median):
        return words.MISSING
    return f"{words.number(median)} ({words.number(first)} to {words.number(third)})"
