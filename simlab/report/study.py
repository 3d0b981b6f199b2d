"""A run as a report sees it: who played whom under which rules, read from the cells."""

import re
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import Any, TypeVar

import pandas as pd

from simlab.analysis.comparisons import Batches, signs
from simlab.engine.match import Player
from simlab.plan import Cell, Plan
from simlab.report import words
from simlab.report.strength import times_beaten

Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)

_NEARLY_AS_EVEN = 0.05
_MOST_FOR_LOSING = 0.4  # of a player's sense
_TRAINED = {"expert", "reply"}
_SEED = re.compile(r"\(seed=\d+\)|, seed=\d+|(?<=\()seed=\d+, ")


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def is_trained(player: Player) -> bool:
    names = {player.label.partition("(")[0], *(part.name for part in player.parts)}
    return bool(names & _TRAINED)


def is_rule_of_thumb(player: Player) -> bool:
    return not (player.budget or player.label.partition("(")[0] == "rollout" or is_trained(player))


def _way_of_playing(player: Player) -> Hashable:
    """In results of format 2, `reply` has the identity of `expert`."""
    return player.identity, *(part.name == "reply" for part in player.parts)


def role_of(cell: Cell, entrant: int) -> str:
    return ("hero", "field")[entrant] if cell.seating == "hero" else cell.entrants[entrant].label


def seed_of(cell: Cell) -> int:
    return cell.match.seed


@dataclass(frozen=True, eq=False)
class Case:
    """One table of players: a cell, or several that differ only in seeds.

    A report claims of a case only what holds in each of its cells.
    """

    cells: list[Cell]
    names: tuple[str, ...]  # of the entrants
    rules: str  # empty unless rules are swept

    @property
    def cell(self) -> Cell:
        return self.cells[0]

    @property
    def players(self) -> int:
        return self.cell.players

    @property
    def is_scored(self) -> bool:
        return self.cell.is_scored

    @property
    def has_rivals(self) -> bool:
        return len(self.cell.sides) > 1

    @property
    def rotated(self) -> bool:
        return self.cell.match.rotate

    @cached_property
    def alike(self) -> bool:
        """Whether it is a table of equals."""
        entrants = self.cell.entrants
        retrained = len(set(self.names)) == 1 and all(map(is_trained, entrants))
        copies = all(len(set(map(_way_of_playing, c.entrants))) <= 1 for c in self.cells)
        return self.has_rivals and (copies or retrained)

    @property
    def who(self) -> str:
        if not any(self.names):
            return ""
        if self.alike:
            return f"all {min(self.names, key=len)}"
        if self.cell.seating == "tournament":
            return f"a pool of {words.listing(self.names, most=len(self.names))}"
        between = " against " if self.has_rivals else " with "
        return (between if self.cell.seating == "hero" else " + ").join(self.names)

    @property
    def parts(self) -> tuple[str, ...]:
        is_fixed = self.has_rivals and not (self.rotated or self.alike)
        fixed = "seats not rotated" if is_fixed else ""
        return words.count(self.players, "player"), self.who, fixed, self.rules


def common_sense(player: Player, cell: Cell) -> float:
    """How much a player's games say about real play, before results are seen. Below 0, nothing."""
    is_careless = any(part.name == "random" or part.mistakes for part in player.parts)
    return 0 if is_careless and not player.budget else 2


FAILED = -2  # the sense of a table at which an expert has failed its exam
Sense = Callable[[Player, Cell], float]


class Study:
    """Cells that have no games yet are left out."""

    def __init__(self, plan: Plan, tables: Mapping[str, pd.DataFrame]) -> None:
        self.plan, self.tables, self.batches = plan, tables, Batches(tables)
        self.played = tables["cells"][tables["cells"]["games"] > 0].set_index("cell")
        self.cells = [plan.cells[index] for index in self.played.index]
        self.games: dict[int, int] = self.played["games"].to_dict()
        self.deals: dict[int, int] = self.played["deals"].to_dict()
        self._levels: dict[Sense, dict[Case, float]] = {}  # several sections rank the same cases

    @cached_property
    def decisions(self) -> list[str]:
        """Their names, in the order of a player's parts."""
        return max((list(cell.game.decisions) for cell in self.plan.cells), key=len)

    @cached_property
    def axes(self) -> list[str]:
        """The columns of the axes that vary."""
        return [axis for axis in self.plan.columns if len({c.values[axis] for c in self.cells}) > 1]

    @cached_property
    def options(self) -> dict[str, list[str]]:
        """Each rule option's values."""
        found: dict[str, dict[str, None]] = {}
        for rules in {id(cell.rules): cell.rules for cell in self.cells}.values():
            for option, text in _options_of(rules).items():
                found.setdefault(option, {})[text] = None
        return {option: list(texts) for option, texts in found.items()}

    @cached_property
    def swept_options(self) -> list[str]:
        """Not those that differ only because a variant has defaults of its own."""
        varied: set[str] = set()
        distinct = {(self._variant(cell), id(cell.rules)): cell.rules for cell in self.cells}
        for rules in distinct.values():
            varied |= set(_departures(rules))
        return [o for o, values in self.options.items() if len(values) > 1 and o in varied]

    @cached_property
    def base_rules(self) -> str:
        return self._rule_names[self._base.index]

    @cached_property
    def cases(self) -> list[Case]:
        return list(dict.fromkeys(self.case_of.values()))

    @cached_property
    def case_of(self) -> dict[int, Case]:
        """By cell. Of cells that repeat each other, a case keeps the one that tells most."""
        names, found = self._names(), dict[int, Case]()

        def table(cell: Cell) -> Hashable:
            seating = cell.seating, cell.players, cell.match.rotate
            return names[cell.index], self._rule_names[cell.index], seating

        def worth(cell: Cell) -> tuple[bool, int]:
            return cell.balance, self.games[cell.index]

        for cells in grouped(self.cells, table).values():
            repeats = grouped(cells, lambda cell: (seed_of(cell), self.training_seeds(cell)))
            kept = [max(each, key=worth) for each in repeats.values()]
            case = Case(kept, names[cells[0].index], self._rule_names[cells[0].index])
            found |= {cell.index: case for cell in cells}
        return dict(sorted(found.items()))

    def training_seeds(self, cell: Cell) -> tuple[Hashable, ...]:
        """For each entrant, what tells one training of it from another."""
        return self._seeds[cell.index]

    def rows(self, table: str, cases: Iterable[Case]) -> pd.DataFrame:
        """These cases' rows of a table, with the `case`'s place among them and the `fair` share."""
        places = {cell.index: place for place, case in enumerate(cases) for cell in case.cells}
        rows = self.tables[table][self.tables[table]["cell"].isin(places)]
        fair = {cell: self.plan.cells[cell].fair_share for cell in places}
        rows = rows.assign(case=rows["cell"].map(places), fair=rows["cell"].map(fair).astype(float))
        return rows.sort_values("case", kind="stable")

    def summary(self, table: str, cases: Sequence[Case], *by: str) -> pd.DataFrame:
        """As `rows`, averaged over seeds. An interval then spans those of all the seeds."""
        rows = self.rows(table, cases)
        groups = rows.groupby(["case", *by], sort=False, dropna=False)
        numbers = [column for column in rows.select_dtypes("floating") if column not in by]
        means = groups[numbers].mean()
        for end, how in ("_low", "min"), ("_high", "max"):
            ends = [column for column in numbers if column.endswith(end)]
            means[ends] = groups[ends].agg(how) if ends else means[ends]
        return means.reset_index()

    @cached_property
    def lopsidedness(self) -> dict[Case, float]:
        """How far apart a table's players are: in win share, or in score over the widest gap."""
        rates = self.tables["win_rates"].groupby("cell")[["win_share", "mean_score"]]
        gaps = (rates.max() - rates.min()).to_dict()
        widest = max(gaps["mean_score"].values()) or 1

        def gap(cell: Cell) -> float:
            by_score = gaps["mean_score"][cell.index] / widest
            return by_score if cell.is_scored else gaps["win_share"][cell.index]

        return {case: 0 if case.alike else fmean(map(gap, case.cells)) for case in self.cases}

    @cached_property
    def failures(self) -> pd.DataFrame:
        """The rows of `exams` that failed, the worst first."""
        rows = self.tables.get("exams", pd.DataFrame(columns=["cell", "passed", "gain", "allowed"]))
        rows = rows[rows["cell"].isin(self.games) & ~rows["passed"].astype(bool)]
        return rows.loc[(rows["gain"] - rows["allowed"]).sort_values(ascending=False).index]

    def has_failed(self, case: Case) -> bool:
        return bool(self.failures["cell"].isin([cell.index for cell in case.cells]).any())

    @cached_property
    def _losses(self) -> dict[Hashable, int]:
        """By players, rules and label: how many players of this run are shown to be stronger."""

        def who(cell: int, label: str) -> Hashable:
            return self.plan.cells[cell].players, self._rule_names[cell], _SEED.sub("", label)

        return times_beaten(self.plan, self.tables, self.games, who)

    def _sense_of(self, case: Case, sense: Sense) -> float:
        if self.has_failed(case):
            return FAILED
        each = []
        for player in case.cell.entrants:
            losses = self._losses.get((case.players, case.rules, _SEED.sub("", player.label)), 0)
            level = sense(player, case.cell)
            each.append(level - (level > 0) * _MOST_FOR_LOSING * losses / (losses + 1))
        return max(each, default=0) if max(each, default=0) < 0 else max(min(each, default=0), 0)

    def by_sense(self, cases: Iterable[Case], sense: Sense) -> list[tuple[float, list[Case]]]:
        """In groups, from those that say most about the game to those that say least.

        Even tables come before lopsided ones, at which skill hides all else. Then comes the most
        sensible play, which is that of the players whom fewest beat, and then tables of equals.
        """
        if sense not in self._levels:
            self._levels[sense] = {case: self._sense_of(case, sense) for case in self.cases}
        levels = {case: self._levels[sense][case] for case in cases}
        sensible = grouped((c for c in levels if levels[c] >= 0), lambda case: case.players)
        even = set()
        for own in sensible.values():
            least = min(self.lopsidedness[case] for case in own)
            even |= {case for case in own if self.lopsidedness[case] <= least + _NEARLY_AS_EVEN}
        groups = grouped(levels, lambda case: (case in even, levels[case], case.alike))
        return [(key[1], groups[key]) for key in sorted(groups, reverse=True)]

    def signs(self, rows: pd.DataFrame, value: str, level: Any, risk: float) -> pd.Series:
        """By row, 1 if its value is shown to be above the level, -1 if below, otherwise 0."""
        gaps = rows[[value, "ci_low", "ci_high"]].sub(level, axis=0).to_numpy()
        return pd.Series(signs(gaps, rows["cell"].map(self.deals).to_numpy(), risk), rows.index)

    def _variant(self, cell: Cell) -> str:
        return str(cell.values.get("game") or self.plan.game.name)

    @cached_property
    def _base(self) -> Cell:
        """Of the first variant, the rules that are nearest to its defaults."""

        def departures(cell: Cell) -> int:
            return len(set(_departures(cell.rules)) & set(self.swept_options))

        first = self._variant(self.cells[0])
        return min((cell for cell in self.cells if self._variant(cell) == first), key=departures)

    @cached_property
    def _rule_names(self) -> dict[int, str]:
        """By cell, how its rules differ from the base rules."""
        swept, base, names = self.swept_options, _options_of(self._base.rules), dict[int, str]()
        for cells in grouped(self.cells, lambda c: (self._variant(c), id(c.rules))).values():
            own = _options_of(cells[0].rules)
            told = [o for o in swept if o in own and (len(swept) == 1 or own[o] != base.get(o))]
            variant = self._variant(cells[0]) if "game" in self.axes else ""
            name = words.commas(variant, words.settings({f"rules_{o}": own[o] for o in told}))
            names |= {cell.index: name or "base rules" * bool(swept) for cell in cells}
        return names

    def _own_axes(self, cell: Cell, entrant: int) -> list[str]:
        seat = ("hero", "field")[entrant] if cell.seating == "hero" else f"lineup_{entrant + 1}"
        return [axis for axis in self.axes if axis.startswith(f"{seat}_")]

    @cached_property
    def _seeds(self) -> dict[int, tuple[Hashable, ...]]:
        def seeds(cell: Cell, entrant: int) -> Hashable:
            axes = (axis for axis in self._own_axes(cell, entrant) if axis.endswith("_seed"))
            in_label = _SEED.findall(cell.entrants[entrant].label)
            return *in_label, *(cell.values[axis] for axis in axes)

        return {c.index: tuple(seeds(c, k) for k in range(len(c.entrants))) for c in self.cells}

    def _names(self) -> dict[int, tuple[str, ...]]:
        """By cell, the entrants' labels: less a swept seed, and with what tells namesakes apart."""
        names = {cell.index: [""] * min(len(cell.entrants), cell.players) for cell in self.cells}
        names |= {c.index: [""] * len(c.entrants) for c in self.cells if c.seating == "tournament"}
        places = [(c, k) for c in self.cells for k in range(len(names[c.index])) if self.decisions]

        def bare(place: tuple[Cell, int]) -> tuple[int, str]:
            return place[1], _SEED.sub("", place[0].entrants[place[1]].label)

        for (entrant, label), group in grouped(places, bare).items():
            cells = [cell for cell, _ in group]
            reseeded = len({self.training_seeds(cell)[entrant] for cell in cells}) > 1
            for cell, mark in zip(cells, self._marks(cells, entrant), strict=True):
                whole = not reseeded or cell.seating == "tournament"
                name = cell.entrants[entrant].label if whole else label
                names[cell.index][entrant] = name + mark
        return {index: tuple(each) for index, each in names.items()}

    def _marks(self, cells: list[Cell], entrant: int) -> list[str]:
        """For players with one label. A trained one may differ by table and still be the same."""

        def table(cell: Cell) -> Hashable:
            player, seed = cell.entrants[entrant], self.training_seeds(cell)[entrant]
            others = (p.identity for p in cell.entrants if p is not player and is_trained(player))
            return cell.players, self._rule_names[cell.index], seed, *others

        tables, identities = list(map(table, cells)), [c.entrants[entrant].identity for c in cells]

        def clash(marks: list[str]) -> bool:
            named = list(zip(marks, tables, strict=True))
            return len(set(named)) < len(set(zip(named, identities, strict=True)))

        if not clash(marks := [""] * len(cells)):
            return marks
        axes = [a for a in self._own_axes(cells[0], entrant) if not a.endswith("_seed")]
        axes = [axis for axis in axes if len({cell.values[axis] for cell in cells}) > 1]
        texts = (words.settings({axis: cell.values[axis] for axis in axes}) for cell in cells)
        if not clash(marks := [f" ({text})" * bool(text) for text in texts]):
            return marks
        numbers: dict[str, int] = {}
        return [f" #{numbers.setdefault(each, len(numbers) + 1)}" for each in identities]


def _departures(rules: Any) -> list[str]:
    """The options that are not at their defaults."""
    fields = type(rules).model_fields
    return [name for name, field in fields.items() if getattr(rules, name) != field.default]


def _options_of(rules: Any) -> dict[str, str]:
    return {name: words.axis_value(getattr(rules, name)) for name in type(rules).model_fields}
