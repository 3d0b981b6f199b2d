"""Makes a run's tables from what it has played."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pandas as pd

from simlab.analysis.balance import race_measures, skill_measures
from simlab.analysis.batches import CellBatches, measures, role_sums
from simlab.analysis.frames import Columns, join, labelled, numbered, rows, settings_of
from simlab.analysis.intervals import ratio
from simlab.analysis.precision import widest
from simlab.analysis.recorded import decisions_table, games_table
from simlab.analysis.spread import spread_columns
from simlab.analysis.sums import PooledSums, Sums, gather
from simlab.engine.block import LANES, WHOLE_WIN
from simlab.engine.counts import SEARCHES
from simlab.plan import Cell, Outcome, Plan

_CELL_COUNTS = ("games", "deals", "capped_games")
_CELL_FIGURES = ("mean_rounds", "rounds_low", "rounds_high", "tie_rate", "tie_low", "tie_high")


def table_names(plan: Plan) -> list[str]:
    """What `build_tables` gives once the whole plan has been played."""
    names = ["cells", "win_rates", "seats", "batches", *plan.game.extras.tables()]
    names += ["cell_batches", "spread"]
    if plan.game.measures:
        names.append("measures")
    if any(cell.balance for cell in plan.cells):
        names.append("balance")
    if any(cell.seating == "tournament" for cell in plan.cells):
        names += ["payoffs", "rankings", "tournaments"]
    if any(cell.record for cell in plan.cells):
        names.append("games")
    if any(cell.decisions for cell in plan.cells):
        names.append("decisions")
    return names


def build_tables(plan: Plan, outcomes: Iterable[Outcome]) -> dict[str, pd.DataFrame]:
    """Every table but the exact ones. Outcomes may come in any order, and some may be missing."""
    played = [outcome for outcome in outcomes if outcome.deals]
    parts: dict[str, list[Columns]] = defaultdict(list, cells=[])
    cell_batches = CellBatches(plan, played)
    has_scores = any(cell.compares_scores for cell in plan.cells)
    for sums in gather(played):
        for name, columns in _tabulate(plan, sums, has_scores):
            parts[name].append(rows(sums.cells, columns))
        parts["cell_batches"].append(rows(sums.cells, cell_batches(sums)))
    for skill in skill_measures(played):
        parts["balance"].append(skill)
    if spread := spread_columns(played):
        parts["spread"].append(spread)
    parts["cells"] = [_all_cells(plan, parts["cells"], played)]
    settings = settings_of(plan)
    tables = {name: labelled(settings, join(parts.pop(name))) for name in list(parts)}
    if "measures" in tables:  # a variant may lack another's
        tables["measures"] = tables["measures"].dropna(subset="mean", ignore_index=True)
    if "balance" in tables:
        tables["balance"] = tables["balance"].dropna(subset="value", ignore_index=True)
    if recorded := [outcome for outcome in played if outcome.games]:
        tables["games"] = games_table(settings, recorded)
    if any(len(piece) for outcome in played for piece in outcome.decisions):
        tables["decisions"] = decisions_table(settings, played)
    return tables


def _tabulate(plan: Plan, sums: Sums, has_scores: bool) -> Iterator[tuple[str, Columns]]:
    roles, seats = sums.role_shares(), sums.seat_shares()
    by_score = {}
    if has_scores:
        scores = sums.means(sums.seat_scores(), sums.lanes("games")[:, None])
        by_score = scores.columns("mean_score", "score")
    yield "cells", _cells(sums) | {"half_width": widest(roles, seats)}
    yield "win_rates", _role_names(sums) | roles.columns("win_share") | _role_rates(sums)
    yield "seats", {"seat": numbered(sums.players)} | seats.columns("win_share") | by_score
    yield "batches", _batches(plan, sums)
    if plan.game.measures:
        yield "measures", measures(plan, sums)
    for name, tabulate in plan.game.extras.tables().items():
        yield name, tabulate(sums)
    if sums.cells[0].balance:
        yield "balance", race_measures(sums)
    if isinstance(sums, PooledSums):
        from simlab.analysis.tournament import tables as tournament  # its solver is slow to import

        yield from tournament.tabulate(sums)


def _cells(sums: Sums) -> Columns:
    return {
        "games": sums.total("games"),
        "deals": sums.total("deals"),
        "capped_games": sums.total("capped"),
        **sums.rounds().columns("mean_rounds", "rounds"),
        **sums.tie_rate().columns("tie_rate", "tie"),
        "by_chance": sums.by_chance,
        **{name: sums.total(name) for name, *_ in SEARCHES if sums.has(name)},
    }


def _all_cells(plan: Plan, started: list[Columns], played: Sequence[Outcome]) -> Columns:
    """The `cells` table, with a row even for cells that an interrupted run never reached."""
    numbers = np.array([cell.index for cell in plan.cells])
    table = {"cell": numbers} | {name: np.zeros_like(numbers) for name in _CELL_COUNTS}
    table |= {name: np.full(len(numbers), np.nan) for name in (*_CELL_FIGURES, "half_width")}
    table["by_chance"] = np.ones(len(numbers), bool)
    if any(name in part for part in started for name, *_ in SEARCHES):
        table |= {name: np.zeros_like(numbers) for name, *_ in SEARCHES}
    for part in started:
        places = np.searchsorted(numbers, part["cell"])
        for name, values in part.items():
            table[name][places] = values
    finished = Counter(o.cell.index for o in played if o.deals >= o.fixture.deals)
    reasons = [
        _stopped_by(cell, half_width, finished[cell.index] == len(cell.fixtures))
        for cell, half_width in zip(plan.cells, table["half_width"].tolist(), strict=True)
    ]
    return table | {"stopped_by": np.array(reasons, object)}


def _stopped_by(cell: Cell, half_width: float, finished: bool) -> str:
    if cell.precision is not None and half_width <= cell.precision:
        return "precision"
    if not finished:
        return "interruption"
    return "games" if cell.precision is None else "ceiling"


def _role_names(sums: Sums) -> Columns:
    return {"role": sums.roles, "strategy": sums.strategies, "games": sums.total("role_games")}


def _role_rates(sums: Sums) -> Columns:
    seats = sums.lanes("role_sides").sum(-1)
    counters = {"sole_win_rate": "role_sole", "tie_rate": "role_tied"}
    rates = {name: ratio(sums.lanes(counter).sum(-1), seats) for name, counter in counters.items()}
    return rates | sums.role_scores().columns("mean_score", "score")


def _batches(plan: Plan, sums: Sums) -> Columns:
    games, seats = sums.lanes("role_games"), sums.lanes("role_seats")
    copies = seats.sum(-1, keepdims=True) / games.sum(-1, keepdims=True)
    sides = sums.lanes("role_sides")
    teams = sides.sum(-1, keepdims=True) / games.sum(-1, keepdims=True)
    return {
        "role": sums.roles[..., None],
        "batch": numbered(LANES, first=0),
        "deals": sums.lanes("role_deals").astype(float),
        "games": seats / copies,
        "wins": sums.lanes("role_share") / (WHOLE_WIN * teams),
        **role_sums(plan, sums, copies),
    }
