"""Which of several strategies did best at one table, as far as the games show."""

import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from statistics import fmean
from typing import NamedTuple

import numpy as np

from simlab.analysis.comparisons import signs
from simlab.analysis.intervals import ALPHA
from simlab.engine.match import Player
from simlab.report import words
from simlab.report.metrics import Metric
from simlab.report.study import Case, Item, Study, TableCaption, grouped, role_of, seed_of

METHOD = (
    "Strategies are compared on the same deals. One is ruled out only when it is behind the leader "
    "by more than luck explains, allowing for the number compared. Those that are too close to "
    "call are named together, and more games may separate them."
)


class CellResult(NamedTuple):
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
    rival_names: str  # greedy + random
    setting: TableCaption
    trials: list[CellResult]

    @property
    def scored(self) -> bool:
        return self.case.is_scored

    @property
    def metric(self) -> Metric:
        return self.case.metric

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
        """Whether its score never varied although the game has chance. It then has no interval."""
        return self.bounds[1] == math.inf

    @property
    def falls_short(self) -> bool:
        """Whether its whole interval is below a fair share."""
        return self.bounds[1] < self.fair and not self.case.alike

    @property
    def figure(self) -> str:
        """The value as text. With several seeds, that is the range from the least to the most."""
        values = (trial.value for trial in self.trials)
        decimals = min(words.decimals_for(*self.bounds), 1)
        return words.span(
            values, self._score if self.scored else lambda v: words.percent(v, decimals)
        )

    def _score(self, value: float) -> str:
        """A score as text, without digits far smaller than its interval."""
        width = self.bounds[1] - self.bounds[0]
        decimals = 1 - math.floor(math.log10(width)) if 0 < width < math.inf else 9
        return words.number(round(value, max(decimals, 0)))

    @property
    def with_interval(self) -> str:
        return self.metric.write_with_interval(self.value, *self.bounds)

    @property
    def result(self) -> dict[str, str]:
        """The entry's columns in a row of a `TextTable`."""
        if self.scored:
            return {"Mean score": self.figure + ("\nnever varied" if self.never_varied else "")}
        wins = f"{self.figure}\nless than fair" if self.falls_short else self.figure
        fair = {"Fair share": words.percent(self.fair)} if self.case.has_rivals else {}
        return {"Wins": wins} | fair

    def point(self, **columns: object) -> dict[str, object]:
        """The entry as a row of a `Chart`."""
        low, high = (np.nan, np.nan) if self.never_varied else self.bounds
        return {"value": self.value, "low": low, "high": high, "fair": self.fair} | columns


@dataclass(frozen=True, eq=False)
class Contest:
    """Entries that are alternatives to each other, ranked."""

    entries: list[Entry]  # the leader first
    p_behind: dict[Entry, float]  # the p-value of being behind the leader

    @property
    def leader(self) -> Entry:
        return self.entries[0]

    @property
    def undecided(self) -> bool:
        return len(self.best) == len(self.entries)

    @cached_property
    def best(self) -> list[Entry]:
        """The unbeaten entries. If the leader has an interval, those without one are left out."""
        return [e for e in self.unbeaten() if self.leader.never_varied or not e.never_varied]

    @property
    def names(self) -> str:
        """The names of the best entries."""
        return words.listing((entry.name for entry in self.best), "or", most=4)

    def unbeaten(self, contests: int = 1) -> list[Entry]:
        """The entries not shown to be behind, corrected for a claim about so many contests."""
        return [entry for entry in self.entries if self.p_behind[entry] * contests >= ALPHA]


def entries(study: Study) -> list[Entry]:
    """An entry for each hero, for a line-up's swept player, or else for everybody at a table."""
    rates, found = study.tables["win_rates"], {}
    keys = list(zip(rates["cell"].tolist(), rates["role"].tolist(), strict=True))
    for metric in {case.metric for case in study.cases}:
        figures = rates[list(metric.columns)].to_numpy().tolist()
        found[metric] = dict(zip(keys, figures, strict=True))
    every = []
    for case in study.cases:
        for entrant, name, rivals, rival_names, setting in _contestants(study, case):
            trials = []
            for cell in case.cells:
                role, seeds = role_of(cell, entrant), list(study.training_seeds(cell))
                if rivals:
                    del seeds[entrant : entrant + 1]
                if result := found[case.metric].get((cell.index, role)):
                    trials.append(CellResult((seed_of(cell), *seeds), cell.index, role, *result))
            if trials:
                player = case.cell.entrants[entrant]
                every.append(Entry(case, name, player, rivals, rival_names, setting, trials))
    return every


def _contestants(
    study: Study, case: Case
) -> Iterator[tuple[int, str, tuple[Player, ...], str, TableCaption]]:
    """For each entry of a case: its place among the entrants, and its fields of `Entry`."""
    cell, (players, who, fixed, rules) = case.cell, case.caption
    paths = (axis.path.split(".") for axis in study.plan.grids[cell.grid] if len(axis.values) > 1)
    swept = {int(path[1]) - 1 for path in paths if path[0] == "lineup" and len(path) > 1}
    labels = [player.label for player in cell.entrants]
    if cell.seating == "hero" or case.players == 1 or len(swept) == 1:
        for own in [0] if cell.seating == "hero" else swept or range(len(labels)):
            others = [*range(own + 1, len(case.names)), *range(own)] if case.players > 1 else []
            names = [case.names[other] for other in others]
            rivals = " + ".join(names[:1] if len(set(names)) == 1 else names)
            against = f"{'against' if case.has_rivals else 'with'} {rivals}" if rivals else ""
            seat = f"from seat {own + 1}" if case.has_rivals and not case.rotated else ""
            name = case.names[own]
            # Players of a line-up who share a label are counted together.
            if cell.seating == "lineup" and not case.alike and labels.count(labels[own]) > 1:
                name += " (averaged with its namesakes)"
            opponents = tuple(cell.entrants[other] for other in others)
            yield own, name, opponents, rivals, TableCaption(players, against, seat, rules)
        return
    among = f"in {who}" if cell.seating == "tournament" and not case.alike else who
    if not case.has_rivals:  # the line-up wins or loses as a whole
        yield 0, who, (), "", TableCaption(players, "", "", rules)
        return
    named = {entrant: case.names[entrant] for entrant in map(labels.index, labels)}
    if cell.seating == "lineup" and len(cell.sides) < case.players and not case.is_scored:
        named = _partnerships(case, labels)
    for entrant, name in named.items():
        yield entrant, name, (), "", TableCaption(players, among, fixed, rules)


def _partnerships(case: Case, labels: Sequence[str]) -> dict[int, str]:
    """A name for each team, by its first entrant. Partners win together, so they are one entry."""
    found: dict[Hashable, tuple[int, str]] = {}
    for entrant, label in enumerate(labels):
        sides = tuple(side for side in case.cell.sides if label in (labels[s] for s in side))
        name = " + ".join(dict.fromkeys(case.names[seat] for seat in sides[0]))
        if sides[1:]:
            found.setdefault(label, (entrant, f"{case.names[entrant]} (averaged over its teams)"))
        else:
            found.setdefault(sides, (entrant, name))
    return dict(found.values())


def entry_labels(some: Sequence[Entry]) -> tuple[str, list[str]]:
    """What the entries share, for a title, and a label that tells each from the others."""
    return words.told_apart([(entry.name, *entry.setting) for entry in some])


def paired(
    first: Sequence[Item], second: Sequence[Item], key: Callable[[Item], Hashable]
) -> list[tuple[Item, Item]]:
    """The pairs whose keys are equal, or all pairs if there are none."""
    by_key = grouped(second, key)
    matched = [(one, other) for one in first for other in by_key.get(key(one), ())]
    return matched or list(product(first, second))


def contests(study: Study, groups: Iterable[Sequence[Entry]]) -> list[Contest]:
    """A contest for each group. An entry is behind only if it is so with every seed."""
    ranked = [sorted(group, key=lambda entry: -entry.value) for group in groups]
    p_behind: list[dict[Entry, float]] = [dict.fromkeys(group, 0.0) for group in ranked]
    for metric in {group[0].metric for group in ranked}:
        owners, places = [], []
        for group, own in zip(ranked, p_behind, strict=True):
            for entry in group if group[0].metric is metric else ():
                for pair in paired(group[0].trials, entry.trials, lambda trial: trial.seeds):
                    owners.append((own, entry))
                    places.append([study.batches.place(t.cell, t.role) for t in pair])
        shares = study.batches.shares("batches", metric.sums)
        leaders, others = np.transpose(places)
        # Any of them might have come to lead, so the correction is for all pairs.
        pairs = np.array([len(own) * (len(own) - 1) // 2 for own, _ in owners])
        gaps = shares[leaders].minus(shares[others], pairs)
        p_values = np.where(gaps["difference"] > 0, gaps["p_value"], 1).tolist()
        for (own, entry), p_value in zip(owners, p_values, strict=True):
            own[entry] = max(own[entry], p_value)
    return [Contest(*parts) for parts in zip(ranked, p_behind, strict=True)]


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
    """A sentence to add if any advised entry wins less than a fair share, or an empty text."""
    short = [entry for entry in advised if entry.falls_short]
    if not short:
        return ""
    where = " at some tables"
    if len(short) == len(advised):
        where = ""
    elif len({entry.case.players for entry in advised}) == len(advised) and len(short) < 3:
        where = f" with {words.runs((entry.case.players for entry in short), 'or')} players"
    return f" {subject} wins less than a fair share{where}."
