"""Which of several strategies did best at one table, as far as the games show."""

import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from simlab.analysis.comparisons import signs
from simlab.analysis.intervals import ALPHA
from simlab.engine.match import Player
from simlab.report import words
from simlab.report.study import Case, Item, Study, grouped, role_of, seed_of

METHOD = (
    "Strategies are compared on the same deals. One is ruled out only when it is behind the leader "
    "by more than luck explains, allowing for the number compared. Those that are too close to "
    "call are named together, and more games may separate them."
)
_SHARE, _SCORE = ["win_share", "ci_low", "ci_high"], ["mean_score", "score_low", "score_high"]


class Trial(NamedTuple):
    """An entry's result in one cell."""

    seeds: Hashable  # of the deals and of the rivals' training
    cell: int
    role: str
    value: float
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class Entry:
    """One player's win share or mean score in one case. Those of one `setting` are alternatives."""

    case: Case
    name: str
    player: Player
    rivals: tuple[Player, ...]  # none, if it is compared with the others at its own table
    setting: tuple[str, ...]  # the number of players, the rivals, the seating and the rules
    scored: bool
    trials: list[Trial]

    @property
    def value(self) -> float:
        return fmean(trial.value for trial in self.trials)

    @property
    def bounds(self) -> tuple[float, float]:
        return min(trial.low for trial in self.trials), max(trial.high for trial in self.trials)

    @property
    def fair(self) -> float:
        return np.nan if self.scored else self.case.cell.fair_share

    @property
    def never_varied(self) -> bool:
        """Though chance was at work, so that its mean score has no interval."""
        return self.bounds[1] == math.inf

    @property
    def falls_short(self) -> bool:
        """Whether its whole interval is below a fair share."""
        return self.bounds[1] < self.fair and not self.case.alike

    @property
    def figure(self) -> str:
        """Over several seeds, the least and the most."""
        values = (trial.value for trial in self.trials)
        decimals = min(words.decimals_for(*self.bounds), 1)
        return words.span(
            values, self._score if self.scored else lambda v: words.percent(v, decimals)
        )

    def _score(self, value: float) -> str:
        """Without digits far smaller than its interval."""
        width = self.bounds[1] - self.bounds[0]
        decimals = 1 - math.floor(math.log10(width)) if 0 < width < math.inf else 9
        return words.number(round(value, max(decimals, 0)))

    @property
    def with_interval(self) -> str:
        return (words.mean if self.scored else words.share)(self.value, *self.bounds)

    @property
    def result(self) -> dict[str, str]:
        """As part of a table's row."""
        if self.scored:
            return {"Mean score": self.figure + ("\nnever varied" if self.never_varied else "")}
        wins = self.figure + "\nless than fair" * self.falls_short
        fair = {"Fair share": words.percent(self.fair)} if self.case.has_rivals else {}
        return {"Wins": wins} | fair

    def point(self, **columns: Any) -> dict[str, Any]:
        """As a row of a chart."""
        low, high = (np.nan, np.nan) if self.never_varied else self.bounds
        return {"value": self.value, "low": low, "high": high, "fair": self.fair} | columns


@dataclass(frozen=True, eq=False)
class Contest:
    entries: list[Entry]  # the leader first
    doubts: dict[Entry, float]  # the p-value of being behind the leader

    @property
    def leader(self) -> Entry:
        return self.entries[0]

    @property
    def undecided(self) -> bool:
        return len(self.best) == len(self.entries)

    @cached_property
    def best(self) -> list[Entry]:
        """Of those with an interval, if the leader has one."""
        return [e for e in self.unbeaten() if self.leader.never_varied or not e.never_varied]

    @property
    def names(self) -> str:
        """Of the best."""
        return words.listing((entry.name for entry in self.best), "or", most=4)

    def unbeaten(self, contests: int = 1) -> list[Entry]:
        """Those not shown to be behind, in a claim that any of so many contests could prove."""
        return [entry for entry in self.entries if self.doubts[entry] * contests >= ALPHA]


def entries(study: Study) -> list[Entry]:
    """Heroes, the swept players of line-ups, and otherwise all the players at a table."""
    rates, found = study.tables["win_rates"], {}
    keys = list(zip(rates["cell"].tolist(), rates["role"].tolist(), strict=True))
    for scored in {case.is_scored for case in study.cases}:
        names = _SCORE if scored else _SHARE
        found[scored] = dict(zip(keys, rates[names].to_numpy().tolist(), strict=True))
    every = []
    for case in study.cases:
        scored = case.is_scored
        for entrant, name, rivals, setting in _contestants(study, case):
            trials = []
            for cell in case.cells:
                role, seeds = role_of(cell, entrant), list(study.training_seeds(cell))
                if rivals:
                    del seeds[entrant : entrant + 1]
                if result := found[scored].get((cell.index, role)):
                    trials.append(Trial((seed_of(cell), *seeds), cell.index, role, *result))
            if trials:
                player = case.cell.entrants[entrant]
                every.append(Entry(case, name, player, rivals, setting, scored, trials))
    return every


def _contestants(
    study: Study, case: Case
) -> Iterator[tuple[int, str, tuple[Player, ...], tuple[str, ...]]]:
    cell, (players, who, fixed, rules) = case.cell, case.parts
    paths = (axis.path.split(".") for axis in study.plan.grids[cell.grid] if len(axis.values) > 1)
    swept = {int(path[1]) - 1 for path in paths if path[0] == "lineup" and len(path) > 1}
    labels = [player.label for player in cell.entrants]
    if cell.seating == "hero" or case.players == 1 or len(swept) == 1:
        for own in [0] if cell.seating == "hero" else swept or range(len(labels)):
            others = [*range(own + 1, len(case.names)), *range(own)] * (case.players > 1)
            names = [case.names[other] for other in others]
            rivals = " + ".join(names[:1] if len(set(names)) == 1 else names)
            against = f"{'against' if case.has_rivals else 'with'} {rivals}" * bool(rivals)
            seat = f"from seat {own + 1}" * (not case.rotated and case.has_rivals)
            # Players of a line-up who share a label are counted together.
            merged = cell.seating == "lineup" and not case.alike and labels.count(labels[own]) > 1
            name = case.names[own] + " (averaged with its namesakes)" * merged
            opponents = tuple(cell.entrants[other] for other in others)
            yield own, name, opponents, (players, against, seat, rules)
        return
    among = f"in {who}" if cell.seating == "tournament" and not case.alike else who
    if not case.has_rivals:  # the line-up wins or loses as a whole
        yield 0, who, (), (players, "", "", rules)
        return
    named = {entrant: case.names[entrant] for entrant in map(labels.index, labels)}
    if cell.seating == "lineup" and len(cell.sides) < case.players and not case.is_scored:
        named = _partnerships(case, labels)
    for entrant, name in named.items():
        yield entrant, name, (), (players, among, fixed, rules)


def _partnerships(case: Case, labels: Sequence[str]) -> dict[int, str]:
    """Partners win together, so they enter as one, by the first of them."""
    found: dict[Any, tuple[int, str]] = {}
    for entrant, label in enumerate(labels):
        sides = tuple(side for side in case.cell.sides if label in (labels[s] for s in side))
        name = " + ".join(dict.fromkeys(case.names[seat] for seat in sides[0]))
        if sides[1:]:
            found.setdefault(label, (entrant, f"{case.names[entrant]} (averaged over its teams)"))
        else:
            found.setdefault(sides, (entrant, name))
    return dict(found.values())


def paired(
    first: Sequence[Item], second: Sequence[Item], key: Callable[[Item], Hashable]
) -> list[tuple[Item, Item]]:
    """Those with the same seeds; or, if there are none, each with each."""
    by_key = grouped(second, key)
    matched = [(one, other) for one in first for other in by_key.get(key(one), ())]
    return matched or list(product(first, second))


def contests(study: Study, groups: Iterable[Sequence[Entry]]) -> list[Contest]:
    """One for each group. An entry is behind only if it is so with every seed."""
    ranked = [sorted(group, key=lambda entry: -entry.value) for group in groups]
    doubts: list[dict[Entry, float]] = [dict.fromkeys(group, 0.0) for group in ranked]
    for scored in {group[0].scored for group in ranked}:
        owners, places = [], []
        for group, own in zip(ranked, doubts, strict=True):
            for entry in group if group[0].scored == scored else ():
                for pair in paired(group[0].trials, entry.trials, lambda trial: trial.seeds):
                    owners.append((own, entry))
                    places.append([study.batches.place(t.cell, t.role) for t in pair])
        shares = study.batches.shares("batches", "score" if scored else "wins")
        leaders, others = np.transpose(places)
        # Any of them might have come to lead, so the correction is for all pairs.
        pairs = np.array([len(own) * (len(own) - 1) // 2 for own, _ in owners])
        gaps = shares[leaders].minus(shares[others], pairs)
        p_values = np.where(gaps["difference"] > 0, gaps["p_value"], 1).tolist()
        for (own, entry), p_value in zip(owners, p_values, strict=True):
            own[entry] = max(own[entry], p_value)
    return [Contest(*parts) for parts in zip(ranked, doubts, strict=True)]


def standings(study: Study, some: Sequence[Entry]) -> list[int]:
    """1 for those shown to win more than a fair share with every seed, -1 for less, else 0."""
    rows = [
        (t.value - e.fair, t.low - e.fair, t.high - e.fair, study.deals[t.cell])
        for e in some
        for t in e.trials
    ]
    verdicts = iter(signs(np.array(rows)[:, :3], np.array(rows)[:, 3]).tolist())
    found = [{next(verdicts) for _ in entry.trials} for entry in some]
    return [
        each.pop() if len(each) == 1 and not entry.case.alike else 0
        for entry, each in zip(some, found, strict=True)
    ]


def shortfall(advised: Sequence[Entry], subject: str = "That") -> str:
    """The sentence that advice needs if it loses."""
    short = [entry for entry in advised if entry.falls_short]
    where = " at some tables"
    if len(short) == len(advised):
        where = ""
    elif len({entry.case.players for entry in advised}) == len(advised) and len(short) < 3:
        where = f" with {words.runs((entry.case.players for entry in short), 'or')} players"
    return f" {subject} wins less than a fair share{where}." * bool(short)
