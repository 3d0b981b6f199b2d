"""The `balance` table: is the game fair, close, open to the end, and worth playing well?"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from simlab.analysis.comparisons import Shares
from simlab.analysis.frames import Columns, rows
from simlab.analysis.intervals import Estimate, mean_interval, rate_interval
from simlab.analysis.sums import Sums, stack
from simlab.engine.block import WHOLE_WIN
from simlab.engine.match import Player
from simlab.plan import Cell, Outcome


class _Level(NamedTuple):
    """How the hero does with so many mistakes."""

    share: Estimate
    paired: Shares


def race_measures(sums: Sums) -> Columns:
    games, deals, rounds = sums.lanes("games"), sums.lanes("deals"), sums.lanes("rounds")
    margin, changes, comebacks, decided = (
        sums.lanes(counter)
        for counter in ("margin", "lead_changes", "comeback_share", "decided_round")
    )
    measures = {
        "seat_advantage": _seat_advantage(sums),
        "tie_rate": rate_interval(sums.lanes("tied_games"), games, deals),
        "rounds": mean_interval(rounds, games),
        "winning_margin": mean_interval(margin, games),
        "lead_changes": mean_interval(changes, games),
        "comeback_rate": rate_interval(comebacks / WHOLE_WIN, games, deals),
        "decided_round": mean_interval(decided, games),
        "decided_fraction": rate_interval(decided, rounds, deals),
    }
    value, low, high = np.stack(list(measures.values()), axis=-1)
    return _columns(sums.cells, list(measures), [np.nan], Estimate(value, low.clip(0), high))


def _seat_advantage(sums: Sums) -> Estimate:
    """The highest share minus the lowest is above 0 even by chance, so all pairs are bounded."""
    wins = sums.lanes("seat_share") / WHOLE_WIN
    games, deals = (np.broadcast_to(sums.lanes(n)[:, None], wins.shape) for n in ("games", "deals"))
    seats = Shares.of(wins, games, deals)
    if sums.players == 1:
        return Estimate(*np.zeros((3, len(sums.cells))))
    first, second = np.triu_indices(sums.players, 1)
    gaps = seats[:, first].minus(seats[:, second], comparisons=len(first))
    least = np.maximum(gaps["ci_low"], -gaps["ci_high"])
    most = np.maximum(gaps["ci_high"], -gaps["ci_low"])
    return Estimate(np.ptp(seats.value, axis=1), least.max(1), most.max(1))


def skill_measures(played: Sequence[Outcome]) -> Iterator[Columns]:
    """Rows for each cell that was also played with a clumsier hero."""
    cells = {o.cell.index: o.cell for o in played if o.fixture.purpose == "skill"}
    levels: dict[int, dict[float | None, _Level]] = defaultdict(dict)
    for matches in stack(o for o in played if o.cell.index in cells):
        shares, wins = np.array(matches.role_shares()), matches.lanes("role_share") / WHOLE_WIN
        paired = Shares.of(wins, matches.lanes("role_seats"), matches.lanes("role_deals"))
        for i, outcome in enumerate(matches.outcomes):
            mistakes = _mistakes_of(outcome.fixture.match.lineup[0])
            level = _Level(Estimate(*shares[:, i, 0]), paired[i, 0])
            if outcome.fixture.purpose == "main" or mistakes not in levels[outcome.cell.index]:
                levels[outcome.cell.index][mistakes] = level
    for index, cell in cells.items():
        yield rows([cell], _skill_columns(cell, levels[index]))


def _mistakes_of(player: Player) -> float | None:
    """None if its parts differ in them: such a player is at no one level."""
    first, *others = {part.mistakes for part in player.parts}
    return None if others else first


def _skill_columns(cell: Cell, levels: dict[float | None, _Level]) -> Columns:
    hero = cell.entrants[0]
    mistakes, own = sorted(level for level in levels if level is not None), _mistakes_of(hero)
    measures, estimates = ["skill"] * len(mistakes), [levels[level].share for level in mistakes]
    most = max(part.mistakes for part in hero.parts)
    if own in levels and own != mistakes[-1] and most <= mistakes[-1]:
        edge = levels[own].paired.minus(levels[mistakes[-1]].paired)
        measures.append("skill_edge")
        mistakes.append(mistakes[-1])
        estimates.append(Estimate(edge["difference"], edge["ci_low"], edge["ci_high"]))
    return _columns([cell], measures, mistakes, Estimate(*np.transpose(estimates)))


def _columns(
    cells: list[Cell], measures: list[str], mistakes: list[float], estimate: Estimate
) -> Columns:
    return {
        "measure": np.array(measures, object),
        "strategies": np.array([_at_the_table(cell) for cell in cells], object)[:, None],
        "mistakes": np.array(mistakes, float),
        **estimate.columns("value"),
    }


def _at_the_table(cell: Cell) -> str:
    between = {"hero": " against ", "lineup": " + ", "tournament": ", "}[cell.seating]
    return between.join(player.label for player in cell.entrants)
