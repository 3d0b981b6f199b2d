"""A run as a report sees it: who played whom under which rules, read from the cells."""

import re
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import NamedTuple, TypeVar

import pandas as pd

from simlab.analysis.comparisons import Batches, signs
from simlab.engine.match import Player
from simlab.inputs.models import RuleOptions, changed_options
from simlab.plan import Cell, Plan
from simlab.report import words
from simlab.report.metrics import MEAN_SCORE, WIN_SHARE, Metric
from simlab.report.strength import times_beaten

Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)

BASE_RULES = "base rules"  # their name, where several options are swept
_TRAINED = {"expert", "reply"}
_SEED = re.compile(r"\(seed=\d+\)|, seed=\d+|(?<=\()seed=\d+, ")


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def over_seeds(rows: pd.DataFrame, *by: str) -> pd.DataFrame:
    """The means of rows that agree in these columns. An interval spans those of all the rows."""
    groups = rows.groupby(list(by), sort=False, dropna=False)
    numbers = [column for column in rows.select_dtypes("floating") if column not in by]
    means = groups[numbers].mean()
    for end, how in ("_low", "min"), ("_high", "max"):
        if ends := [column for column in numbers if column.endswith(end)]:
            means[ends] = groups[ends].agg(how)
    return means.reset_index()


def _stated_name(player: Player) -> str:
    """The label without its settings. Stored results keep a preset's name nowhere else."""
    return player.label.partition("(")[0]


def is_trained(player: Player) -> bool:
    return bool({_stated_name(player), *(part.name for part in player.parts)} & _TRAINED)


def is_rule_of_thumb(player: Player) -> bool:
    return not (player.budget or _stated_name(player) == "rollout" or is_trained(player))


def _way_of_playing(player: Player) -> Hashable:
    """What equal players share. `identity` is not enough: format 2 gave `reply` the expert's."""
    return player.identity, *(part.name == "reply" for part in player.parts)


def role_of(cell: Cell, entrant: int) -> str:
    return ("hero", "field")[entrant] if cell.seating == "hero" else cell.entrants[entrant].label


def seed_of(cell: Cell) -> int:
    return cell.match.seed


class TableCaption(NamedTuple):
    """The words for a table of players. A part that does not apply is empty."""

    players: str  # 3 players
    who: str  # all greedy; against random
    seating: str  # seats not rotated
    rules: str  # die 4:1:1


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
    def metric(self) -> Metric:
        return MEAN_SCORE if self.is_scored else WIN_SHARE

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
    def caption(self) -> TableCaption:
        is_fixed = self.has_rivals and not (self.rotated or self.alike)
        fixed = "seats not rotated" if is_fixed else ""
        return TableCaption(words.count(self.players, "player"), self.who, fixed, self.rules)


class Study:
    """A run's plan and tables, with its cells grouped into cases. Unplayed cells are left out."""

    def __init__(self, plan: Plan, tables: Mapping[str, pd.DataFrame]) -> None:
        self.plan, self.tables, self.batches = plan, tables, Batches(tables)
        self.played = tables["cells"][tables["cells"]["games"] > 0].set_index("cell")
        self.cells = [plan.cells[index] for index in self.played.index]
        self.games: dict[int, int] = self.played["games"].to_dict()
        self.deals: dict[int, int] = self.played["deals"].to_dict()

    @cached_property
    def decisions(self) -> list[str]:
        """The names of the game's decisions, in the order of a player's parts."""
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
        """The rule options that the sweep varies. A variant's own defaults do not count."""
        varied: set[str] = set()
        distinct = {(self._variant(cell), id(cell.rules)): cell.rules for cell in self.cells}
        for rules in distinct.values():
            varied |= set(changed_options(rules))
        return [o for o, values in self.options.items() if len(values) > 1 and o in varied]

    @cached_property
    def base_rules(self) -> str:
        return self._rule_names[self._base.index]

    @cached_property
    def cases(self) -> list[Case]:
        return list(dict.fromkeys(self.case_of.values()))

    @cached_property
    def case_of(self) -> dict[int, Case]:
        """Each cell's case. Of cells that repeat each other, it keeps the one with most data."""
        names, found = self._names(), dict[int, Case]()

        def table(cell: Cell) -> Hashable:
            seating = cell.seating, cell.players, cell.match.rotate
            return names[cell.index], self._rule_names[cell.index], seating

        def amount_of_data(cell: Cell) -> tuple[bool, int]:
            return cell.balance, self.games[cell.index]

        for cells in grouped(self.cells, table).values():
            repeats = grouped(cells, lambda cell: (seed_of(cell), self.training_seeds(cell)))
            kept = [max(each, key=amount_of_data) for each in repeats.values()]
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
        """Like `rows`, averaged over each case's seeds."""
        return over_seeds(self.rows(table, cases), "case", *by)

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
    def exams(self) -> pd.DataFrame:
        """The rows of the table `exams`, the worst result for an expert first."""
        rows = self.tables.get("exams", pd.DataFrame(columns=["cell", "passed", "gain", "allowed"]))
        rows = rows[rows["cell"].isin(self.games)]
        return rows.loc[(rows["gain"] - rows["allowed"]).sort_values(ascending=False).index]

    @cached_property
    def failures(self) -> pd.DataFrame:
        return self.exams[~self.exams["passed"].astype(bool)]

    def has_failed(self, case: Case) -> bool:
        """Whether an expert at this table failed its exam."""
        return any(cell.index in self.failures["cell"].array for cell in case.cells)

    def times_beaten(self, case: Case, player: Player) -> int:
        """How many players of this run are shown to be stronger, at tables like this one."""
        return self._losses.get((case.players, case.rules, _SEED.sub("", player.label)), 0)

    @cached_property
    def _losses(self) -> dict[Hashable, int]:
        def who(cell: int, label: str) -> Hashable:
            return self.plan.cells[cell].players, self._rule_names[cell], _SEED.sub("", label)

        return times_beaten(self.plan, self.tables, self.games, who)

    def signs(
        self, rows: pd.DataFrame, value: str, level: float | pd.Series, risk: float
    ) -> pd.Series:
        """By row, 1 if its value is shown to be above the level, -1 if below, otherwise 0."""
        gaps = rows[[value, "ci_low", "ci_high"]].sub(level, axis=0).to_numpy()
        return pd.Series(signs(gaps, rows["cell"].map(self.deals).to_numpy(), risk), rows.index)

    def _variant(self, cell: Cell) -> str:
        return str(cell.values.get("game") or self.plan.game.name)

    @cached_property
    def _base(self) -> Cell:
        """The cell with the base rules: the first variant's that are nearest to its defaults."""

        def departures(cell: Cell) -> int:
            return len(set(changed_options(cell.rules)) & set(self.swept_options))

        first = self._variant(self.cells[0])
        return min((cell for cell in self.cells if self._variant(cell) == first), key=departures)

    @cached_property
    def _rule_names(self) -> dict[int, str]:
        """A name for each cell's rules, which says how they differ from the base rules."""
        swept, base, names = self.swept_options, _options_of(self._base.rules), dict[int, str]()
        for cells in grouped(self.cells, lambda c: (self._variant(c), id(c.rules))).values():
            own = _options_of(cells[0].rules)
            told = [o for o in swept if o in own and (len(swept) == 1 or own[o] != base.get(o))]
            variant = self._variant(cells[0]) if "game" in self.axes else ""
            name = words.commas(variant, words.settings({f"rules_{o}": own[o] for o in told}))
            if swept and not name:
                name = BASE_RULES
            names |= {cell.index: name for cell in cells}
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
        """The names of each cell's entrants: their labels without a swept seed, made distinct."""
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
        """A suffix for each cell that tells apart different players who have the same label.

        A trained player needs none just because it has another network at another table.
        """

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
        if not clash(marks := [f" ({text})" if text else "" for text in texts]):
            return marks
        numbers: dict[str, int] = {}
        return [f" #{numbers.setdefault(each, len(numbers) + 1)}" for each in identities]


def _options_of(rules: RuleOptions) -> dict[str, str]:
    return {name: words.axis_value(getattr(rules, name)) for name in type(rules).model_fields}
