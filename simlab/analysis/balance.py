"""The `balance` table: is the game fair, close, open to the end, and worth playing well?"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from simlab.analysis.comparisons import Shares, widest_gap
from simlab.analysis.frames import Columns, rows
from simlab.analysis.intervals import Estimate, rate_interval
from simlab.analysis.sums import Sums, stack
from simlab.engine.block import WHOLE_WIN
from simlab.engine.match import Player
from simlab.plan import Cell, Outcome


class _Level(NamedTuple):
    """The hero's result at one rate of mistakes."""

    share: Estimate
    paired: Shares


def happened(sums: Sums, counter: str) -> np.ndarray:
    """Whether the counter rose in any game, by cell. Formats 1 and 2 did not count leads."""
    return sums.total(counter) > 0 if sums.has(counter) else np.ones(len(sums.cells), bool)


def race_measures(sums: Sums) -> Columns:
    """The table's rows, but for skill. A measure is NaN in a cell where it means nothing."""
    games, deals, rounds = sums.lanes("games"), sums.lanes("deals"), sums.lanes("rounds")
    margin, changes, comebacks, decided = (
        sums.lanes(counter)
        for counter in ("margin", "lead_changes", "comeback_share", "decided_round")
    )
    early, at_half_time = happened(sums, "early_leads"), happened(sums, "half_time_leads")
    has_rivals = sums.sides > 1 or not sums.has("early_leads")
    measures: dict[str, tuple[Estimate, np.ndarray | bool]] = {
        "seat_advantage": (_seat_advantage(sums), has_rivals),
        "tie_rate": (sums.tie_rate(), has_rivals),
        "rounds": (sums.rounds(), True),
        "winning_margin": (sums.means(margin, games), has_rivals),
        "lead_changes": (sums.means(changes, games), early),
        "comeback_rate": (rate_interval(comebacks / WHOLE_WIN, games, deals), at_half_time),
        "decided_round": (sums.means(decided, games), early),
        "decided_fraction": (rate_interval(decided, rounds, deals), early),
    }
    figures = [np.where(applies, figure, np.nan) for figure, applies in measures.values()]
    value, low, high = np.stack(figures, axis=-1)
    return _columns(sums.cells, list(measures), [np.nan], Estimate(value, low.clip(0), high))


def _seat_advantage(sums: Sums) -> Estimate:
    if sums.sides == 1:
        return Estimate(*np.zeros((3, len(sums.cells))))
    is_scored = sums.has("seat_score 0")
    totals = sums.seat_scores() if is_scored else sums.lanes("seat_share") / WHOLE_WIN
    if not is_scored:  # partners have the same share
        totals = totals[:, [side[0] for side in sums.cells[0].sides]]
    games, deals = (
        np.broadcast_to(sums.lanes(n)[:, None], totals.shape) for n in ("games", "deals")
    )
    return widest_gap(Shares.of(totals, games, deals, is_scored, sums.by_chance[:, None]))


def skill_measures(played: Sequence[Outcome]) -> Iterator[Columns]:
    """Rows for each cell that was also played with a clumsier hero."""
    cells = {o.cell.index: o.cell for o in played if o.fixture.purpose == "skill"}
    levels: dict[int, dict[float | None, _Level]] = defaultdict(dict)
    for matches in stack(o for o in played if o.cell.index in cells):
        seats, deals = matches.lanes("role_seats"), matches.lanes("role_deals")
        wins, scores = matches.lanes("role_share") / WHOLE_WIN, matches.lanes("role_score")
        if is_scored := matches.cells[0].compares_scores:
            shares = np.array(matches.means(scores, seats))
        else:
            shares, seats = np.array(matches.role_shares()), matches.lanes("role_sides")
        totals = scores if is_scored else wins
        paired = Shares.of(totals, seats, deals, is_scored, matches.by_chance[:, None])
        for i, outcome in enumerate(matches.outcomes):
            mistakes = _mistakes_of(outcome.fixture.match.lineup[0])
            level = _Level(Estimate(*shares[:, i, 0]), paired[i, 0])
            if outcome.fixture.purpose == "main" or mistakes not in levels[outcome.cell.index]:
                levels[outcome.cell.index][mistakes] = level
    for index, cell in cells.items():
        yield rows([cell], _skill_columns(cell, levels[index]))


def _mistakes_of(player: Player) -> float | None:
    """The player's rate of mistakes, or None if its parts have different rates."""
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
