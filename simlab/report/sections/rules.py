"""What a change of rules does: to the game, and to the best way of playing it."""

import math
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from statistics import fmean

from simlab.analysis.comparisons import MEASURE, Difference, difference
from simlab.analysis.intervals import ALPHA, rarest_seen
from simlab.report import words
from simlab.report.blocks import Place, Section, Table
from simlab.report.contests import METHOD, Contest, contests, entries, paired
from simlab.report.study import (
    Case,
    Sense,
    Study,
    common_sense,
    grouped,
    is_rule_of_thumb,
    is_trained,
    seed_of,
)

MOST_TABLES = 12
_SEATS = "Seat advantage"
_ARROWS = {1: "\u00a0▲", 0: "", -1: "\u00a0▼"}
_NOUNS = {
    "Ties": "tied games",
    "Length": "a game’s length",
    "Comebacks": "comebacks",
    "Skill": "the edge of skill",
    "Hero wins": "the hero’s wins",
    "Mean score": "the mean score",
}
_TITLE = "Did my rule change help?"
_READING = (
    "Under each figure stands its change from the base rules, with the range that luck leaves open "
    "in brackets."
)
_METHOD = (
    "Each set of rules is played on the same deals as the base rules. The ranges are 95% "
    "intervals, and shares change by percentage points. An arrow marks a "
    "change that luck does not explain, allowing for the number of figures, and that every seed "
    "agrees on.",
    "Seat advantage is the best seat’s win share less the worst seat’s, and the fairest rules have "
    "the least. Luck alone gives a little of it. A game for score has mean scores in place of "
    "win shares. "
    "Comebacks are wins by a player who was behind at half time. Skill is the win share "
    "that a player loses by moving at random. Those two need “balance: true”.",
)


@dataclass(frozen=True)
class Change:
    """A figure under some rules, less that under others, for each pair of their seeds."""

    pairs: list[Difference]

    @property
    def value(self) -> float:
        return fmean(pair.share_a for pair in self.pairs)

    @property
    def size(self) -> float:
        """As a part of the larger figure."""
        old = fmean(pair.share_b for pair in self.pairs)
        return abs(self.value - old) / (max(abs(self.value), abs(old)) or 1)

    def sign(self, comparisons: int) -> int:
        """Which way it is shown to go with every seed, among so many comparisons."""
        shown = (p.difference if p.p_value * comparisons < ALPHA else 0 for p in self.pairs)
        signs = {(gap > 0) - (gap < 0) for gap in shown}
        return signs.pop() if len(signs) == 1 else 0

    @property
    def is_nil(self) -> bool:
        return all(pair.difference == 0 for pair in self.pairs)

    @property
    def never_varied(self) -> bool:
        """Then it has no interval, and can only be reported as seen."""
        return all(math.isinf(pair.ci_high) for pair in self.pairs)

    @property
    def figure(self) -> str:
        return (words.percent if self.pairs[0].is_rate else words.number)(self.value)

    def text(self, comparisons: int) -> str:
        if self.is_nil:
            return f"{self.figure}\nthe same in these games"
        scale = 100 if self.pairs[0].is_rate else 1
        gap = scale * fmean(pair.difference for pair in self.pairs)
        bounds = min(p.ci_low for p in self.pairs), max(p.ci_high for p in self.pairs)
        change = "+" * (gap > 0) + words.mean(gap, *(scale * bound for bound in bounds))
        return f"{self.figure}{_ARROWS[self.sign(comparisons)]}\n{change}"


@dataclass(frozen=True)
class Comparison:
    """One table of players under each set of rules."""

    cases: list[Case]  # the base rules first
    changes: dict[Case, dict[str, Change]]  # from the base rules, by heading
    fairest: list[Case]  # the one with the least seat advantage, and those not shown to have more
    compound: list[Case]  # those that change several things at once

    @property
    def base(self) -> Case:
        return self.cases[0]


def _change(study: Study, case: Case, base: Case, measure: str) -> Change:
    # Trainings under different rules share nothing, so each is set against each.
    pairs = paired(case.cells, base.cells, seed_of)
    figures = ((study.batches.of(measure, cell.index) for cell in pair) for pair in pairs)
    found = [difference(a, b, measure) for a, b in figures]
    # But where each seed gives the very same figure under both, training is all that differs.
    seeds = ([study.training_seeds(cell) for cell in pair] for pair in pairs)
    twins = Change([each for each, (a, b) in zip(found, seeds, strict=True) if a == b])
    return twins if twins.pairs and twins.is_nil else Change(found)


def _measures(study: Study, cases: list[Case]) -> dict[str, str]:
    """By heading."""
    first, cells = cases[0], [cell for case in cases for cell in case.cells]
    rivals, hero = first.players > 1, first.cell.seating == "hero" and bool(study.decisions)
    balance = all(cell.balance for cell in cells) and rivals
    # An interruption may have come before the games that measure skill.
    sums = study.rows("cell_batches", cases) if balance else None
    skill = sums is not None and sums["random_games"].notna().all()
    by_objective = all(cell.compares_scores == first.is_scored for cell in cells)
    wanted = {
        _SEATS: ("seat_advantage", rivals and (first.rotated or first.alike) and by_objective),
        "Ties": ("tie_rate", rivals),
        "Length": ("mean_rounds", study.played["mean_rounds"].any()),
        "Comebacks": ("comeback_rate", sums is not None and sums["comebacks"].notna().all()),
        "Skill": ("skill_edge", skill and hero and by_objective),
        "Hero wins": ("win_share", hero and not first.is_scored and not first.alike),
        "Mean score": ("mean_score", first.is_scored and not first.alike),
    }
    own = {  # those that every variant has
        name: MEASURE + name
        for name, per_seat in study.plan.game.measures.items()
        if all(cell.game.measures.get(name) == per_seat for cell in cells)
    }
    return {heading: measure for heading, (measure, shown) in wanted.items() if shown} | own


def compare_rules(study: Study, cases: list[Case], among: int = 1) -> Comparison:
    """`among` is the number of such comparisons that one answer rests on."""
    cases = sorted(cases, key=lambda case: case.rules != study.base_rules)
    measures = _measures(study, cases)
    changes = {
        case: {name: _change(study, case, cases[0], measure) for name, measure in measures.items()}
        for case in cases
    }
    compound = [case for case in cases if _things_changed(study, case, cases[0]) > 1]
    if _SEATS not in measures:
        return Comparison(cases, changes, [], compound)
    ranked = sorted(cases, key=lambda case: changes[case][_SEATS].value)
    pairs = among * len(cases) * (len(cases) - 1) // 2
    gaps = {case: _change(study, case, ranked[0], "seat_advantage") for case in ranked}
    fairest = [case for case in ranked if gaps[case].sign(pairs) <= 0]
    return Comparison(cases, changes, fairest, compound)


def _things_changed(study: Study, case: Case, base: Case) -> int:
    new, old = (dict(each.cell.rules) for each in (case, base))
    options = sum(new.get(name) != old.get(name) for name in study.swept_options)
    return options + (case.cell.game.name != base.cell.game.name)


def _table_for(study: Study) -> Callable[[Case], Hashable]:
    """A variant that seats more or fewer than the base game can is set beside its nearest."""
    base = next(case for case in study.cases if case.rules == study.base_rules).cell.game.players
    return lambda case: (min(max(case.players, base[0]), base[-1]), *case.parts[1:-1])


def rule_change(study: Study, sense: Sense = common_sense) -> Iterator[Section]:
    groups = grouped(study.cases, _table_for(study)).values()
    swept = {cases[0]: list({c.rules: c for c in cases}.values()) for cases in groups}
    swept = {first: cases for first, cases in swept.items() if len(cases) > 1}
    if not swept:
        return
    if "cell_batches" not in study.tables:
        again = "These results were stored without the sums that this needs. Run the sweep again."
        yield Section("rules", _TITLE, body=[again], place=Place.GAME)
        return
    ranks = study.by_sense(swept, sense)
    firsts = [first for _, group in ranks for first in group][:MOST_TABLES]
    judged = min(len(ranks[0][1]), MOST_TABLES)
    found = [compare_rules(study, swept[first], judged) for first in firsts]
    figures = sum(len(row) for t in found for case, row in t.changes.items() if case is not t.base)
    settings = [entry.setting for entry in entries(study)]
    has_choice = len(set(settings)) < len(settings)
    asked = found[0].base.cell.balance or (not has_choice and found[0].fairest)
    open_tables = min(judged, 4 if asked else 1)
    rest = (
        f"Of the {len(swept):,} tables, the answer rests on the {judged} with the most sensible "
        f"play, and {len(found)} are shown. In Python, results.compare takes any two cells."
    )
    body: list[str | Table] = [_READING]
    body += [_in_full(each, figures) for each in found[:open_tables]]
    others = [
        {"Table": words.commas(*each.base.parts[:-1]), **row}
        for each in found[open_tables:]
        for row in _in_full(each, figures).rows
    ]
    body += [Table("The same for other tables", others, folded=True)] if others else []
    yield Section(
        "rules",
        _TITLE,
        _answer(found[:judged], figures, min(study.deals.values())),
        _overview(found[:judged], figures),
        body,
        _warnings(study, found[:judged]),
        [*_METHOD, *[rest] * (len(swept) > judged)],
        Place.QUESTION - 2 if asked else Place.DETAIL + 2,
    )


def _warnings(study: Study, found: list[Comparison]) -> list[str]:
    cases = [case for table in found for case in table.cases]
    players = [player for case in cases for player in case.cell.entrants if study.decisions]
    if any(map(is_rule_of_thumb, players)):
        return [
            "These players follow fixed rules of thumb, so what a rule change does may only "
            "reflect their constants. Judge it with “expert”, trained from two seeds or more."
        ]
    trained = [case for case in cases if any(map(is_trained, case.cell.entrants))]
    if any(len(set(map(study.training_seeds, case.cells))) < 2 for case in trained):
        return ["The players were trained once. Sweep their “seed” to see what training moves."]
    return []


def _answer(found: list[Comparison], figures: int, deals: int) -> str:
    changed = [(t, case) for t in found for case in t.cases[1:]]
    rows = [table.changes[case] for table, case in changed]
    if all(change.is_nil for row in rows for change in row.values()):
        rare = words.one_in(rarest_seen(deals))
        return f"These rules played as the same game: no figure differs. Up to {rare} deals might."
    judged, effect = [table for table in found if table.fairest], _largest_effect(found, figures)
    if not judged:
        return (
            words.fitting(*effect[:1], "The rules matter.")
            if effect
            else f"No change of rules has a clear effect. {_ruled_out(found)}".strip()
        )
    if all(table.base in table.fairest for table in judged):
        even = "No change makes the seats clearly fairer"
        if effect:
            return words.fitting(*(f"{even}. {each}" for each in effect), f"{even}.")
        if all(len(table.fairest) == len(table.cases) for table in judged):
            return f"No figure clearly changes. {_ruled_out(found)}".strip()
        return f"{even}, and some make them less fair."
    return _fairest(judged, figures)


def _ruled_out(found: list[Comparison]) -> str:
    """How large a change could hide in the noise, of the figure that the answer is about."""
    name = next(iter(found[0].changes[found[0].base]))
    pairs = [
        p
        for t in found
        for case in t.cases[1:]
        if name in t.changes[case]
        for p in t.changes[case][name].pairs
    ]
    reach = max(max(pair.ci_high, -pair.ci_low) for pair in pairs)
    if math.isinf(reach):
        return ""
    size = f"{words.at_most(100 * reach)} points" if pairs[0].is_rate else words.at_most(reach)
    return f"These games rule out moving {_NOUNS.get(name, name.lower())} by over {size}."


def _largest_effect(found: list[Comparison], figures: int) -> list[str]:
    """In relation to its size, and not on seats. The second sentence holds no names."""
    clear = [
        (name, change, table, case)
        for table in found
        for case in table.cases[1:]
        for name, change in table.changes[case].items()
        if name != _SEATS and (change.sign(figures) or (change.never_varied and not change.is_nil))
    ]
    if not clear:
        return []
    # A single change comes first, so that one rule is not credited with what another does.
    name, change, table, case = max(clear, key=lambda e: (e[3] not in e[2].compound, e[1].size))
    old = table.changes[table.base][name].figure
    where = " at one table" * (len(found) > 1)
    if change.never_varied:
        seen = f"took {_NOUNS.get(name, name)} from {old} to {change.figure}{where}."
        return [f"In these games, “{case.rules}” {seen}", "Other figures change."]
    claim = f"takes {_NOUNS.get(name, name)} from {old} to {change.figure}{where}."
    return [f"The largest effect: “{case.rules}” {claim}", "Other figures change."]


def _fairest(found: list[Comparison], figures: int) -> str:
    first, tables = found[0], f"{len(found)} tables"
    everywhere = set.intersection(*({case.rules for case in table.fairest} for table in found))
    common = [case for case in first.fairest if case.rules in everywhere]
    every = words.every(len(found), "tables")
    if not common:
        return f"No one set of rules is among the fairest at {every} tried."
    rules = common[0].rules
    changes = [row[_SEATS] for t in found for case, row in t.changes.items() if case.rules == rules]
    helped = sum(change.sign(figures) < 0 for change in changes)
    where = f" at {helped} of {tables}" * (len(found) > 1)
    if any(len(table.fairest) > 1 for table in found):
        claim = f"makes the seats fairer{where}" if helped else "is among the fairest"
        claim += ", and no other change does clearly better."
    elif len(found) > 1:
        claim = f"gives the fairest seats at {every} tried."
    else:
        new, old = (first.changes[case][_SEATS] for case in (common[0], first.base))
        gap, before = f"wins {100 * new.value:.1f} more games in 100", f"{100 * old.value:.1f}"
        if first.base.is_scored:
            gap, before = f"scores {new.figure} more", old.figure
        claim = f"is fairest: the best seat {gap} than the worst, down from {before}."
    return words.fitting(f"“{rules}” {claim}", f"One change {claim}")


def _name(table: Comparison, case: Case) -> str:
    tags = ["base"] * (case is table.base and case.rules != "base rules")
    # Where most of the rules are among the fairest, saying so of each tells nothing.
    if case in table.fairest and 2 * len(table.fairest) <= len(table.cases):
        tags.append("fairest" if len(table.fairest) == 1 else "among the fairest")
    tags += [case.parts[0]] * (case.players != table.base.players)
    return f"{case.rules}\n{words.commas(*tags)}".strip()


def _varying(table: Comparison) -> list[str]:
    """The headings of the figures that differ between the rules, or all if none does."""
    rows = [table.changes[case] for case in table.cases[1:]]
    return [name for name in rows[0] if not all(row[name].is_nil for row in rows)] or [*rows[0]]


def _overview(found: list[Comparison], figures: int) -> Table:
    if len(found) == 1 or all(len(t.fairest) in (0, len(t.cases)) for t in found):
        table = found[0]
        shown, goal = _varying(table)[:3], "score" if table.base.is_scored else "wins"
        rows = [
            {"Rules": _name(table, case)}
            | {
                name: c.figure + _ARROWS[c.sign(figures)]
                for name, c in row.items()
                if name in shown
            }
            for case, row in table.changes.items()
        ]
        key = f" Seat advantage is the best seat’s {goal} less the worst’s." * (_SEATS in shown)
        key += " ▲▼ mark clear changes." * any(c[-1] in "▲▼" for r in rows for c in r.values())
        return Table(f"{words.commas(*table.base.parts[:-1])}.{key}", rows)
    shared, labels = words.told_apart([table.base.parts[:-1] for table in found])
    rows = [
        {
            "Table": label,
            "Fairest": words.listing((case.rules for case in table.fairest), "or", 3)
            if len(table.fairest) < len(table.cases)
            else "too close to call",
            _SEATS: table.changes[table.fairest[0]][_SEATS].figure,
            "Under base rules": table.changes[table.base][_SEATS].figure,
        }
        for label, table in zip(labels, found, strict=True)
        if table.fairest
    ]
    return Table(shared, rows)


def _in_full(table: Comparison, figures: int) -> Table:
    rows = [
        {"Rules": _name(table, case)}
        | {name: c.figure if case is table.base else c.text(figures) for name, c in row.items()}
        for case, row in table.changes.items()
    ]
    return Table(words.commas("Beside the base rules", *table.base.parts[:-1]), rows)


def best_choice(study: Study) -> Iterator[Section]:
    """Whether what is best under the base rules stays so under the others."""
    settings = grouped(entries(study), lambda entry: entry.setting)
    groups = []
    for setting, others in settings.items():
        base = settings.get((*setting[:-1], study.base_rules), [])
        names = {entry.name for entry in base} & {entry.name for entry in others}
        if base is not others and len(names) > 1:
            groups += [[e for e in side if e.name in names] for side in (base, others)]
    if not groups:
        return
    found = contests(study, groups)
    by_rules = grouped(zip(found[::2], found[1::2], strict=True), lambda p: p[1].leader.case.rules)
    upsets = {
        rules: [(old, new) for old, new in pairs if _loss(old, new, len(groups) // 2)]
        for rules, pairs in by_rules.items()
    }
    tried = {rules: words.count(len(pairs), "table") for rules, pairs in by_rules.items()}
    changing = [rules for rules, pairs in upsets.items() if pairs]
    answer = "No change of rules tried clearly changes the best way to play."
    if changing:
        where = f"at {sum(map(len, upsets.values())):,} of {words.count(len(groups) // 2, 'table')}"
        claim = f"The best way to play changes{f' {where},' * (len(groups) > 2)} under"
        answer = words.fitting(
            f"{claim} {words.listing(f'“{r}”' for r in changing)}.",
            f"{claim} {len(changing):,} of {len(upsets):,} other rules.",
        )
    rows = [
        {"Rules": rules, "Best choice changes at": f"{len(pairs)} of {tried[rules]}"}
        for rules, pairs in sorted(upsets.items(), key=lambda item: -len(item[1]))
    ]
    changes = [_upset(old, new) for pairs in upsets.values() for old, new in pairs]
    yield Section(
        "assumptions",
        "Do the rules change how to play?",
        answer,
        Table(f"Compared with {study.base_rules}", rows),
        [Table("Where it changes", changes)] if changes else [],
        notes=["The best choice changes when all that were best before are ruled out.", METHOD],
        place=Place.QUESTION - 1 if len(study.swept_options) > 1 else Place.DETAIL + 1,
    )


def _loss(old: Contest, new: Contest, among: int = 1) -> float:
    """What keeping to the old advice costs under the new rules, if it is shown to cost."""
    names = {entry.name for entry in old.best}
    if names & {entry.name for entry in new.unbeaten(among)}:
        return 0
    return new.leader.value - max(entry.value for entry in new.entries if entry.name in names)


def _upset(old: Contest, new: Contest) -> dict[str, str]:
    write = words.number if new.leader.scored else words.points
    return {
        "Table": words.commas(*new.leader.setting),
        "Best before": old.names,
        "Best now": new.names + "\nless than fair" * new.leader.falls_short,
        "Not switching costs": write(_loss(old, new)),
    }
