"""Sets each change of the rules against the same choices without it, on the same deals."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from simlab.report import words
from simlab.report.contests import Contest, Standing, contests, gaps
from simlab.report.entries import Entry, commas, departures, entries, grouped
from simlab.report.study import Study

Choices = dict[str, Entry]  # by name: the alternatives at one table under one set of rules


@dataclass(frozen=True, eq=False)
class Trial:
    """One change of the rules, at one table."""

    change: str
    where: str  # the table, and the other swept rules that are not at their defaults
    before: Contest
    after: Contest  # the same choices, in the same order
    shifts: list[tuple[Entry, Entry]]  # before and after, where they are shown to differ

    @property
    def kept(self) -> list[Standing]:
        """How the old advice stands under the new rule."""
        both = zip(self.before.standings, self.after.standings, strict=True)
        return [after for before, after in both if before.contender]

    @property
    def cost(self) -> float | None:
        """What the best of it loses, if all of it is beaten."""
        return None if any(s.contender for s in self.kept) else min(s.behind for s in self.kept)

    @property
    def fallen(self) -> list[Standing]:
        """Those of the old advice that are now further behind than they could have been."""
        both = zip(self.before.standings, self.after.standings, strict=True)
        return [new for old, new in both if old.contender and new.behind_low > old.behind_high]

    @property
    def fall(self) -> float:
        return max((standing.behind for standing in self.fallen), default=0)

    @property
    def at_stake(self) -> float:
        """An upper bound on what the old leader loses, whether or not it is beaten."""
        name = self.before.leader.name
        if self.after.leader.name != name:
            return next(s.behind_high for s in self.kept if s.entry.name == name)
        return max(0, *(-standing.behind_low for standing in self.after.standings))


def choices_by_rules(study: Study) -> list[dict[Any, Choices]]:
    """For each table, its choices by rules."""
    tables = []
    for group in grouped(entries(study, rules=False), table_of).values():
        by_rules = grouped(group, lambda entry: entry.cell.rules)
        table = {rules: {e.name: e for e in all_} for rules, all_ in by_rules.items() if all_[1:]}
        tables += [table] if len(table) > 1 else []
    return tables


def table_of(entry: Entry) -> str:
    return commas(f"{entry.players} players against {entry.against}", entry.setting)


def _changes(table: dict[Any, Choices], options: list[str]) -> Iterator[tuple[Any, Any]]:
    """Rules before and after. They differ in one option, wherever the sweep allows that."""
    fields = type(next(iter(table))).model_fields
    usual = {}
    for option in options:
        values = [getattr(rules, option) for rules in table]
        usual[option] = fields[option].default if fields[option].default in values else values[0]

    def unusual(rules: Any) -> list[str]:
        return [option for option in options if getattr(rules, option) != usual[option]]

    def comparable(one: Any, other: Any) -> bool:
        return one in table and len(table[one].keys() & table[other].keys()) > 1

    by_departures = sorted(table, key=lambda rules: len(unusual(rules)))
    for rules in table:
        base = next(other for other in by_departures if comparable(other, rules))
        nearby = (rules.model_copy(update={option: usual[option]}) for option in unusual(rules))
        befores = [other for other in nearby if comparable(other, rules)] or [base]
        yield from ((before, rules) for before in befores if before != rules)


def changed_options(before: Any, after: Any) -> list[str]:
    return [option for option, value in after if value != getattr(before, option)]


def _change_name(before: Any, after: Any) -> str:
    """As it would be typed in a scenario."""
    changed = changed_options(before, after)
    return ", ".join(f"{option}: {words.axis_value(getattr(after, option))}" for option in changed)


def _other_rules(before: Any, after: Any, options: list[str]) -> str:
    changed = changed_options(before, after)
    return departures(before, [option for option in options if option not in changed])


def find_trials(study: Study, tables: list[dict[Any, Choices]], options: list[str]) -> list[Trial]:
    changes, places, groups = [], [], []
    for table in tables:
        for before, after in _changes(table, options):
            common = [name for name in table[before] if name in table[after]]
            changes.append(_change_name(before, after))
            others = _other_rules(before, after, options)
            places.append(commas(table_of(table[before][common[0]]), others))
            groups += [[table[rules][name] for name in common] for rules in (before, after)]
    if not changes:
        return []
    pairs = [list(zip(*both, strict=True)) for both in zip(groups[::2], groups[1::2], strict=True)]
    distinct = iter(gaps(study, [pair for some in pairs for pair in some])["distinct"])
    shifts = [[pair for pair in some if next(distinct)] for some in pairs]
    ranked = contests(study, groups)
    columns = changes, places, ranked[::2], ranked[1::2], shifts
    return [Trial(*parts) for parts in zip(*columns, strict=True)]
