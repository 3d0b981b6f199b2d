"""Scores, a game's own measures, and the sums by batch that their paired differences need."""

from collections.abc import Iterable

import numpy as np

from simlab.analysis.balance import happened
from simlab.analysis.comparisons import BATCHES, MEASURE
from simlab.analysis.frames import Columns, numbered
from simlab.analysis.intervals import Estimate
from simlab.analysis.sums import WHOLE_WIN, MatchSums, Sums
from simlab.plan import Outcome, Plan


def _totals(sums: Sums, measure: str, per_seat: bool) -> np.ndarray:
    """A measure's sums by lane. They are NaN for a variant that has no such measure."""
    if sums.cells[0].game.measures.get(measure) == per_seat:
        return sums.lanes(f"measure {measure}")
    return sums.lanes("role_seats" if per_seat else "games") * np.nan


def measures(plan: Plan, sums: Sums) -> Columns:
    """The `measures` table."""
    names, roles, means = [], [], []
    for name, per_seat in plan.game.measures.items():
        if per_seat:
            roles.append(sums.roles)
            means.append(sums.means(_totals(sums, name, True), sums.lanes("role_seats")))
        else:
            roles.append(np.full((len(sums.cells), 1), None))
            totals, games = _totals(sums, name, False), sums.lanes("games")
            means.append(sums.means(totals[:, None], games[:, None]))
        names += [name] * roles[-1].shape[1]
    return {
        "measure": np.array(names, object),
        "role": np.concatenate(roles, axis=1),
        **Estimate(*np.concatenate(means, axis=2)).columns("mean"),
    }


def role_sums(plan: Plan, sums: Sums, copies: np.ndarray) -> Columns:
    """The columns of `batches` for the score and the measures. Like `wins`, they are per player."""
    own = {
        MEASURE + name: _totals(sums, name, True)
        for name, each in plan.game.measures.items()
        if each
    }
    return {
        column: totals / copies
        for column, totals in ({"score": sums.lanes("role_score")} | own).items()
    }


class CellBatches:
    """Makes the `cell_batches` table. Every cell gets the same columns, NaN if need be."""

    def __init__(self, plan: Plan, played: Iterable[Outcome]) -> None:
        self._seats = max(cell.players for cell in plan.cells)
        self._balance = any(cell.balance for cell in plan.cells)
        self._scored = any(cell.compares_scores for cell in plan.cells)
        self._own = [name for name, per_seat in plan.game.measures.items() if not per_seat]
        # A cell's last fixture is the one in which all the hero's moves are mistakes.
        self._random = {
            o.cell.index: MatchSums([o])
            for o in played
            if o.fixture.purpose == "skill" and o.fixture == o.cell.fixtures[-1]
        }

    def __call__(self, sums: Sums) -> Columns:
        missing = np.full((len(sums.cells), BATCHES), np.nan)
        wins = sums.lanes("seat_share") / WHOLE_WIN
        counters = {"deals": "deals", "games": "games", "ties": "tied_games", "rounds": "rounds"}
        columns = {"batch": numbered(BATCHES, first=0)}
        columns |= {name: sums.lanes(counter).astype(float) for name, counter in counters.items()}
        columns |= {MEASURE + name: _totals(sums, name, False) for name in self._own}
        for seat in range(self._seats):
            columns[f"seat_{seat + 1}"] = wins[:, seat] if seat < sums.players else missing
        for seat in range(self._seats if self._scored else 0):
            has_it = seat < sums.players
            columns[f"seat_score_{seat + 1}"] = sums.seat_scores()[:, seat] if has_it else missing
        if not self._balance:
            return columns
        comebacks, deals, games, won, scored = (missing.copy() for _ in range(5))
        if sums.cells[0].balance:
            can_come_back = happened(sums, "half_time_leads")[:, None]
            comebacks = np.where(can_come_back, sums.lanes("comeback_share") / WHOLE_WIN, np.nan)
        for row, cell in enumerate(sums.cells):
            if random := self._random.get(cell.index):
                deals[row], games[row] = random.lanes("deals")[0], random.lanes("games")[0]
                won[row] = random.lanes("role_share")[0, 0] / WHOLE_WIN
                copies = random.total("role_seats")[0, 0] / random.total("games")[0]
                scored[row] = (
                    random.lanes("role_score")[0, 0] / copies if cell.is_scored else np.nan
                )
        unskilled = {"random_deals": deals, "random_games": games, "random_wins": won}
        unskilled |= {"random_score": scored} if self._scored else {}
        return columns | {"comebacks": comebacks} | unskilled
