"""The controlled experiments in a run: cells that differ only in the hero's lock month."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from simlab.games.fashion.sections.policies import (
    fixed_month,
    is_plain,
    months_text,
    policy,
    style,
    when,
)
from simlab.report import words
from simlab.report.contests import Contest, Standing, contests
from simlab.report.entries import Entry, commas, grouped, player_counts
from simlab.report.study import Study


@dataclass(frozen=True, eq=False)
class Curve:
    contest: Contest  # among the fixed months, in their order
    adaptive: list[Entry]  # the same player at the same table, deciding for itself when to lock

    @property
    def best(self) -> Entry:
        return self.contest.leader

    @cached_property
    def by_month(self) -> dict[int, Standing]:
        return {month_of(standing.entry): standing for standing in self.contest.standings}

    @property
    def best_months(self) -> list[int]:
        return [month for month, standing in self.by_month.items() if standing.contender]

    @property
    def undecided(self) -> bool:
        return len(self.best_months) == len(self.by_month)

    @property
    def advice(self) -> str:
        return when(self.best_months, self.best.cell.rules)

    def rows(self, **columns: Any) -> list[dict[str, Any]]:
        return [
            standing.entry.row(month=month, best=standing.contender, **columns)
            for month, standing in self.by_month.items()
        ]


def find_curves(study: Study, played: list[Entry]) -> list[Curve]:
    fixed, adaptive = [], []
    for alternatives in grouped(played, situation).values():
        made_to = sorted((e for e in alternatives if fixed_month(e.player)), key=month_of)
        if len(made_to) > 1:
            fixed.append(made_to)
            adaptive.append([entry for entry in alternatives if not fixed_month(entry.player)])
    return [Curve(*parts) for parts in zip(contests(study, fixed), adaptive, strict=True)]


def gaps_in(curves: list[Curve], what: str = "") -> str:
    """A warning, unless each curve has every month."""
    partial = [curve for curve in curves if len(curve.by_month) < curve.best.cell.rules.months]
    by_months = grouped(partial, lambda curve: months_text(curve.by_month, "and"))
    if not partial:
        return ""
    if len(by_months) == 1 and len(partial) == len(curves):
        return f"Only {next(iter(by_months))} were compared{what}."
    if len({curve.best.players for curve in curves}) < len(curves):
        return f"Not every month was compared{what} in every setting."
    clauses = (
        f"with {player_counts(curve.best.players for curve in group)}, only {months} were compared"
        for months, group in by_months.items()
    )
    return words.capital("; ".join(clauses)) + f"{what}."


def month_of(entry: Entry) -> int:
    return fixed_month(entry.player) or 0


def policy_of(entry: Entry) -> str:
    return policy(entry.player, entry.cell.rules)


def situation(entry: Entry) -> tuple[str, int]:
    """All that an entry's result depends on, but for its own timing."""
    return matchup(entry), entry.players


def matchup(entry: Entry) -> str:
    """That, without the number of players: tactical play against robust rivals, months 8."""
    return commas(f"{style(entry.player)} play against {opponents(entry)}", entry.setting)


def opponents(entry: Entry) -> str:
    if entry.rival and is_plain(entry.rival):
        return f"{style(entry.rival)} rivals who lock {policy(entry.rival, entry.cell.rules)}"
    return f"{entry.against} rivals" if entry.rival else entry.against
