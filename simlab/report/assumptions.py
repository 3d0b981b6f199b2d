"""Which rule options change the advice, and which only move the numbers."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd

from simlab.report import words
from simlab.report.blocks import Block, Figure, Place, Section, Table
from simlab.report.charts import Heatmap
from simlab.report.contests import Contest, Standing, contests, gaps
from simlab.report.entries import (
    Entry,
    commas,
    entries,
    grouped,
    player_counts,
    rules_text,
    swept_options,
)
from simlab.report.study import Study

MOST_NAMED = 3
CHANGES, NARROWS = "changes the advice", "narrows the advice"
MOVES, NOTHING = "only moves the numbers", "no effect shown"

_METHOD = (
    "Each rule is compared with its default (or else its first value) on the same deals, with all"
    " else equal. It changes the advice if, at some table, every choice that might be best without"
    " it is beaten with it, and narrows the advice if only some fall behind. It moves the numbers"
    " if some choice’s win share differs. All are paired comparisons, corrected for the number of"
    " choices or, for the numbers, of comparisons. Only choices tried under both rules count."
    " More games may show a smaller effect: “at stake” is the most that keeping the old leader may"
    " cost, in percentage points."
)

Choices = dict[str, Entry]  # by name: the alternatives at one table under one set of rules


@dataclass(frozen=True, eq=False)
class Trial:
    """One change of the rules, at one table."""

    change: str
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


@dataclass(frozen=True)
class Wording:
    """Choices go by their labels, or by their values if one numeric axis tells them apart."""

    axis: str | None

    def value(self, entry: Entry) -> Any:
        return entry.cell.values[self.axis] if self.axis else entry.name

    def choices(self, chosen: list[Entry]) -> str:
        values = words.listing((words.axis_value(self.value(e)) for e in chosen), "or", most=5)
        return (
            f"{words.axis_name(self.axis).removeprefix('hero’s ')} {values}"
            if self.axis
            else values
        )


def sections(study: Study) -> list[Section]:
    options = swept_options(study)
    if not options:
        return []
    tables = _tables(study)
    trials = _trials(study, tables, options)
    if not trials:
        return []
    by_change = grouped(trials, lambda trial: trial.change)
    compared = {s.entry for t in trials for c in (t.before, t.after) for s in c.standings}
    wording = _wording(study, compared)
    body: list[Block] = [
        _METHOD,
        *_summaries(study, by_change, wording),
        _figure(study, tables, options, wording),
    ]
    # A sweep of several rules is a study of them. One rule is usually a detail of something else.
    main = len(options) > 1
    place = Place.ANSWER - 1 if main else Place.STUDY
    findings = _findings(by_change, wording)
    found = [Section("assumptions", "Do the rules matter?", findings, body, place)]
    if main and len({entry.cell.index for entry in compared}) == len(study.cells):
        found += [Section("shares", ""), Section("matchups", "")]
    return found


def _tables(study: Study) -> list[dict[Any, Choices]]:
    """For each table, its choices by rules."""
    tables = []
    for group in grouped(entries(study, rules=False), _where).values():
        by_rules = grouped(group, lambda entry: entry.cell.rules)
        table = {rules: {e.name: e for e in all_} for rules, all_ in by_rules.items() if all_[1:]}
        tables += [table] if len(table) > 1 else []
    return tables


def _where(entry: Entry) -> str:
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

    base = min(table, key=lambda rules: len(unusual(rules)))
    for rules in table:
        nearby = (rules.model_copy(update={option: usual[option]}) for option in unusual(rules))
        befores = [other for other in nearby if other in table] or [base]
        yield from ((before, rules) for before in befores if before != rules)


def _changed(before: Any, after: Any) -> list[str]:
    return [option for option, value in after if value != getattr(before, option)]


def _change_name(before: Any, after: Any) -> str:
    """As it would be typed in a scenario."""
    changed = _changed(before, after)
    return ", ".join(f"{option}: {words.axis_value(getattr(after, option))}" for option in changed)


def _trials(study: Study, tables: list[dict[Any, Choices]], options: list[str]) -> list[Trial]:
    changes, groups = [], []
    for table in tables:
        for before, after in _changes(table, options):
            common = [name for name in table[before] if name in table[after]]
            if len(common) > 1:
                changes.append(_change_name(before, after))
                groups += [[table[rules][name] for name in common] for rules in (before, after)]
    if not changes:
        return []
    pairs = [list(zip(*both, strict=True)) for both in zip(groups[::2], groups[1::2], strict=True)]
    distinct = iter(gaps(study, [pair for some in pairs for pair in some])["distinct"])
    shifts = [[pair for pair in some if next(distinct)] for some in pairs]
    ranked = contests(study, groups)
    return [Trial(*parts) for parts in zip(changes, ranked[::2], ranked[1::2], shifts, strict=True)]


def _wording(study: Study, compared: set[Entry]) -> Wording:
    for axis in filter(study.is_numeric, study.axes):
        pairs = {(entry.name, entry.cell.values[axis]) for entry in compared}
        names, values = map(set, zip(*pairs, strict=True))
        if None not in values and len(names) == len(values) == len(pairs):
            return Wording(axis)
    return Wording(None)


def _verdict(trials: list[Trial]) -> str:
    if any(trial.cost is not None for trial in trials):
        return CHANGES
    if any(trial.fallen for trial in trials):
        return NARROWS
    return MOVES if any(trial.shifts for trial in trials) else NOTHING


def _costliest(trials: list[Trial]) -> Trial:
    return max(trials, key=lambda trial: trial.cost or 0)


def _furthest_fall(trials: list[Trial], wording: Wording) -> str:
    falls = ((standing, trial.after.leader) for trial in trials for standing in trial.fallen)
    fallen, leader = max(falls, key=lambda fall: fall[0].behind)
    return (
        f"{wording.choices([fallen.entry])} falls from among the best to"
        f" {100 * fallen.behind:.1f} percentage points behind {wording.choices([leader])}"
        f" ({_where(leader)})"
    )


def _largest_shift(trials: list[Trial]) -> tuple[Entry, Entry]:
    shifts = (shift for trial in trials for shift in trial.shifts)
    return max(shifts, key=lambda shift: abs(shift[0].share - shift[1].share))


def _findings(by_change: dict[str, list[Trial]], wording: Wording) -> list[str]:
    """What would cost a player most comes first."""
    verdicts = grouped(by_change, lambda change: _verdict(by_change[change]))
    costs = {change: _costliest(trials).cost or 0 for change, trials in by_change.items()}
    changing = sorted(verdicts.get(CHANGES, []), key=lambda change: -costs[change])
    told = [(costs[c], _changing(c, by_change[c], wording)) for c in changing[:MOST_NAMED]]
    if others := changing[MOST_NAMED:]:
        told[-1] = told[-1][0], f"{told[-1][1]} The advice also changes under {_quoted(others)}."
    every = [trial for trials in by_change.values() for trial in trials]
    # A rule may swap two near equals at one table, and sink a good choice at another.
    if narrowed := [t for t in every if t.cost is None and t.fall > costs[t.change]]:
        rules = _quoted(list(dict.fromkeys(trial.change for trial in narrowed)))
        text = f"The advice narrows under {rules}: at worst, {_furthest_fall(narrowed, wording)}."
        told.append((max(trial.fall for trial in narrowed), text))
    sentences = [text for _, text in sorted(told, key=lambda pair: -pair[0])]
    rest = [] if sentences else [_all_clear(every)]
    if moving := verdicts.get(MOVES):
        rest.append(f"Only the numbers are shown to move under {_quoted(moving)}.")
    if any(trial.shifts for trial in every):
        before, after = shift = _largest_shift(every)
        change = next(trial.change for trial in every if shift in trial.shifts)
        rest.append(
            f"Of all rules tried, “{change}” moves a win share most: it takes"
            f" {_shift(before, after, wording)} with {_where(before)}."
        )
    if idle := verdicts.get(NOTHING):
        rest.append(f"No effect is shown for {_quoted(idle, 'or')}.")
    return [*sentences, " ".join(rest)] if rest else sentences


def _all_clear(trials: list[Trial]) -> str:
    leaders = [trial.before.leader for trial in trials]
    rivals = words.listing(dict.fromkeys(leader.against for leader in leaders), "or", most=3)
    counts = player_counts(leader.players for leader in leaders)
    return f"With {counts} against {rivals}, no rule tried is shown to change the best choice."


def _quoted(changes: list[str], last: str = "and") -> str:
    return words.listing(map("“{}”".format, changes), last)


def _changing(change: str, trials: list[Trial], wording: Wording) -> str:
    trial, changed = _costliest(trials), sum(trial.cost is not None for trial in trials)
    extent = f" in {changed:,} of {len(trials):,} comparisons" if len(trials) > 1 else ""
    return (
        f"The rule “{change}” changes the advice{extent}. With {_where(trial.after.leader)}, the"
        f" best choice goes from {_switch(trial, wording)}; keeping the old one costs"
        f" {100 * (trial.cost or 0):.1f} percentage points."
    )


def _switch(trial: Trial, wording: Wording) -> str:
    return " to ".join(wording.choices(side.contenders) for side in (trial.before, trial.after))


def _shift(before: Entry, after: Entry, wording: Wording) -> str:
    shares = words.percent(before.share), words.percent(after.share)
    return f"{wording.choices([before])} from {shares[0]} to {shares[1]}"


def _summaries(study: Study, by_change: dict[str, list[Trial]], wording: Wording) -> list[Table]:
    verdicts = [
        (change, _verdict(trials), f"{100 * max(trial.at_stake for trial in trials):.1f}")
        for change, trials in by_change.items()
    ]
    effects = [
        (change, _instead_of(study, trials[0]), _largest_effect(trials, wording))
        for change, trials in by_change.items()
    ]
    brief = pd.DataFrame(verdicts, columns=["Rule", "Verdict", "At stake"])
    details = pd.DataFrame(effects, columns=["Rule", "Instead of", "Largest effect"])
    return [
        Table("What each rule does", brief),
        Table("Each rule’s largest effect", details, folded=True),
    ]


def _instead_of(study: Study, trial: Trial) -> str:
    old, new = trial.before.leader.cell.rules, trial.after.leader.cell.rules
    options = _changed(old, new)
    assumed = all(option in study.plan.game.rules.ASSUMED for option in options)
    return ", ".join(words.axis_value(getattr(old, o)) for o in options) + " (assumed)" * assumed


def _largest_effect(trials: list[Trial], wording: Wording) -> str:
    verdict = _verdict(trials)
    if verdict == CHANGES:
        trial = _costliest(trials)
        return f"best goes from {_switch(trial, wording)} ({_where(trial.after.leader)})"
    if verdict == NARROWS:
        return _furthest_fall(trials, wording)
    if verdict == MOVES:
        before, after = _largest_shift(trials)
        return f"{_shift(before, after, wording)} ({_where(before)})"
    return words.MISSING


def _figure(
    study: Study, tables: list[dict[Any, Choices]], options: list[str], wording: Wording
) -> Figure:
    groups = [list(choices.values()) for table in tables for choices in table.values()]
    rows = [
        s.entry.row(
            Table=_where(s.entry),
            rules=rules_text(s.entry.cell.rules, options),
            choice=wording.value(s.entry),
            best=s.contender,
        )
        for contest in contests(study, groups)
        for s in contest.standings
    ]
    chart = Heatmap(
        frame=pd.DataFrame(rows),
        x="choice",
        y="rules",
        facets=["Table"],
        reference="fair",
        marked="best",
        names={"choice": words.axis_name(wording.axis or "strategy")},
    )
    caption = (
        "Read along a row. Where the marks stay in their columns, the advice holds. In a close call"
        " a mark can come or go by luck, which the verdicts above allow for."
    )
    return Figure("Win share of each choice under each set of rules", chart, caption)
