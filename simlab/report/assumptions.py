"""Which rule options change the advice, and which only move the numbers."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from simlab.report import words
from simlab.report.blocks import Block, Figure, Place, Section, Table
from simlab.report.charts import Heatmap
from simlab.report.contests import Contest, contests
from simlab.report.entries import (
    Entry,
    grouped,
    player_counts,
    rules_text,
    swept_options,
)
from simlab.report.study import Study
from simlab.report.trials import (
    Trial,
    changed_options,
    choices_by_rules,
    find_trials,
    table_of,
)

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
    tables = choices_by_rules(study)
    trials = find_trials(study, tables, options)
    if not trials:
        return []
    by_change = grouped(trials, lambda trial: trial.change)
    compared = {s.entry for t in trials for c in (t.before, t.after) for s in c.standings}
    groups = [list(choices.values()) for table in tables for choices in table.values()]
    ranked = contests(study, groups)  # with every choice, also those tried under one rule only
    wording = _wording(study, [entry for group in groups for entry in group])
    body: list[Block] = [
        _METHOD,
        *_summaries(study, by_change, wording),
        _figure(ranked, options, wording),
    ]
    # A sweep of several rules is a study of them. One rule is usually a detail of something else.
    main = len(options) > 1
    place = Place.ANSWER - 1 if main else Place.STUDY
    findings = _findings(by_change, ranked, wording)
    found = [Section("assumptions", "Do the rules matter?", findings, body, place)]
    if main and len({entry.cell.index for entry in compared}) == len(study.cells):
        found += [Section("shares", ""), Section("matchups", "")]
    return found


def _wording(study: Study, shown: list[Entry]) -> Wording:
    for axis in filter(study.is_numeric, study.axes):
        pairs = {(entry.name, entry.cell.values[axis]) for entry in shown}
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
    trial = max(trials, key=lambda trial: trial.fall)
    fallen, leader = max(trial.fallen, key=lambda standing: standing.behind), trial.after.leader
    return (
        f"{wording.choices([fallen.entry])} falls from among the best to"
        f" {100 * fallen.behind:.1f} percentage points behind {wording.choices([leader])}"
        f" ({trial.where})"
    )


def _largest_shift(trials: list[Trial]) -> tuple[Entry, Entry, Trial]:
    shifts = ((*shift, trial) for trial in trials for shift in trial.shifts)
    return max(shifts, key=lambda shift: abs(shift[0].share - shift[1].share))


def _findings(
    by_change: dict[str, list[Trial]], ranked: list[Contest], wording: Wording
) -> list[str]:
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
    rest = [] if sentences else [_all_clear(every), *_unbeaten(ranked, wording)]
    if moving := verdicts.get(MOVES):
        rest.append(f"Only the numbers are shown to move under {_quoted(moving)}.")
    if any(trial.shifts for trial in every):
        before, after, trial = _largest_shift(every)
        rest.append(
            f"Of all rules tried, “{trial.change}” moves a win share most: it takes"
            f" {_shift(before, after, wording)} with {trial.where}."
        )
    if idle := verdicts.get(NOTHING):
        rest.append(f"No effect is shown for {_quoted(idle, 'or')}.")
    return [*sentences, " ".join(rest)] if rest else sentences


def _all_clear(trials: list[Trial]) -> str:
    leaders = [trial.before.leader for trial in trials]
    rivals = words.listing(dict.fromkeys(leader.against for leader in leaders), "or", most=3)
    counts = player_counts(leader.players for leader in leaders)
    return f"With {counts} against {rivals}, no rule tried is shown to change the best choice."


def _unbeaten(ranked: list[Contest], wording: Wording) -> list[str]:
    """The choices that are among the best under every rule, where that can be said briefly."""
    places: dict[str, list[str]] = {}
    for where, sides in grouped(ranked, lambda contest: table_of(contest.leader)).items():
        always = set.intersection(*({entry.name for entry in side.contenders} for side in sides))
        kept = [entry for entry in sides[0].contenders if entry.name in always]
        places.setdefault(wording.choices(kept), []).append(where)
    if len(places) == 1:
        return [f"Under none is {best} shown to be beaten." for best in places if best]
    clauses = [f"{best} with {where}" for best, all_ in places.items() if best for where in all_]
    few = 0 < len(clauses) <= MOST_NAMED
    return [f"Among the best under every rule: {'; '.join(clauses)}."] if few else []


def _quoted(changes: list[str], last: str = "and") -> str:
    return words.listing(map("“{}”".format, changes), last)


def _changing(change: str, trials: list[Trial], wording: Wording) -> str:
    trial, changed = _costliest(trials), sum(trial.cost is not None for trial in trials)
    extent = f" in {changed:,} of {len(trials):,} comparisons" if len(trials) > 1 else ""
    return (
        f"The rule “{change}” changes the advice{extent}. With {trial.where}, the"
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
    options = changed_options(old, new)
    assumed = all(option in study.plan.game.rules.ASSUMED for option in options)
    return ", ".join(words.axis_value(getattr(old, o)) for o in options) + " (assumed)" * assumed


def _largest_effect(trials: list[Trial], wording: Wording) -> str:
    verdict = _verdict(trials)
    if verdict == CHANGES:
        trial = _costliest(trials)
        return f"best goes from {_switch(trial, wording)} ({trial.where})"
    if verdict == NARROWS:
        return _furthest_fall(trials, wording)
    if verdict == MOVES:
        before, after, trial = _largest_shift(trials)
        return f"{_shift(before, after, wording)} ({trial.where})"
    return words.MISSING


def _figure(ranked: list[Contest], options: list[str], wording: Wording) -> Figure:
    rows = [
        s.entry.row(
            Table=table_of(s.entry),
            rules=rules_text(s.entry.cell.rules, options),
            choice=wording.value(s.entry),
            best=s.contender,
        )
        for contest in ranked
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
