"""What a change of rules does: to the game, and to the best way of playing it."""

import math
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from simlab.analysis.comparisons import MEASURE, Difference, difference
from simlab.analysis.intervals import ALPHA, rarest_seen
from simlab.report import words
from simlab.report.blocks import MOST_ROWS, Place, Section, Table
from simlab.report.contests import entries, paired
from simlab.report.sections.exam import withheld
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
_RARE = 0.1
_SEATS = "Seat advantage"
_ARROWS = {1: "\u00a0▲", 0: "", -1: "\u00a0▼"}
_NOUNS = {
    _SEATS: "seat advantage",
    "Ties": "tied games",
    "Length": "a game’s length",
    "Comebacks": "comebacks",
    "Skill": "the edge of skill",
    "Hero wins": "the hero’s wins",
    "Mean score": "the mean score",
}
_TITLE = "Did my rule change help?"
_READING = "Every figure, with its change from the base rules and the 95% interval of that"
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
        """As a part of the larger figure. A rare event that doubles is still a small change."""
        old, least = fmean(pair.share_b for pair in self.pairs), _RARE * self.pairs[0].is_rate
        return abs(self.value - old) / (max(abs(self.value), abs(old), least) or 1)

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


@dataclass(frozen=True, eq=False)
class Comparison:
    """One table of players under each set of rules."""

    cases: list[Case]  # the base rules first
    changes: dict[Case, dict[str, Change]]  # from the base rules, by heading
    fairest: list[Case]  # the one with the least seat advantage, and those not shown to have more
    compound: list[Case]  # those that change several things at once

    @property
    def base(self) -> Case:
        return self.cases[0]


class Effect(NamedTuple):
    table: Comparison
    case: Case
    heading: str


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
    rivals, hero = first.has_rivals, first.cell.seating == "hero" and bool(study.decisions)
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
    own = {  # those that every variant has; one by card has a chart of its own
        name: MEASURE + name
        for name, per_seat in study.plan.game.plain_measures.items()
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
    # An expert that failed its exam has no say, though its figures are listed.
    sound = {first: _with_a_say(study, cases) for first, cases in swept.items()}
    ranks = study.by_sense([cases[0] for cases in sound.values() if cases], sense)
    tables = {(sound[first] or cases)[0]: first for first, cases in swept.items()}
    firsts = [tables[case] for _, group in ranks for case in group]
    firsts = list(dict.fromkeys([*firsts, *swept]))[:MOST_TABLES]
    judged = min(len(ranks[0][1]), MOST_TABLES) if ranks else 1
    found = [compare_rules(study, swept[first], judged) for first in firsts]
    judges = [
        whole if sound[first] in ([], swept[first]) else compare_rules(study, sound[first], judged)
        for first, whole in zip(firsts[:judged], found, strict=False)
    ]
    figures = sum(len(row) for t in found for case, row in t.changes.items() if case is not t.base)
    settings = [entry.setting for entry in entries(study)]
    has_choice = len(set(settings)) < len(settings)
    asked = found[0].base.cell.balance or (not has_choice and found[0].fairest)
    rest = (
        f"Of the {len(swept):,} tables, the answer rests on the {judged} with the most sensible "
        f"play, and {len(found)} are shown. In Python, results.compare takes any two cells."
    )
    effect = _largest_effect(judges, figures) if ranks else None
    every = [
        {"Table": words.commas(*each.base.parts[:-1]) * (len(found) > 1), **row}
        for each in found
        for row in _in_full(each, figures)
    ]
    body = [*_fairest(judges if ranks else []), Table(_READING, every, folded=True)]
    yield Section(
        "rules",
        _TITLE,
        _answer(judges, effect, figures, min(study.deals.values())) if ranks else withheld("rules"),
        _overview(effect, judges[0], figures) if ranks else None,
        body,
        _warnings(study, judges if ranks else []),
        [*_METHOD, *[rest] * (len(swept) > judged)],
        Place.QUESTION - 2 if asked else Place.DETAIL + 2,
    )


def _with_a_say(study: Study, cases: list[Case]) -> list[Case]:
    """None of them, unless the base rules and some others are left."""
    left = [case for case in cases if not study.has_failed(case)]
    base = min(cases, key=lambda case: case.rules != study.base_rules)
    return left if base in left and len(left) > 1 else []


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


def _answer(found: list[Comparison], effect: Effect | None, figures: int, deals: int) -> str:
    rows = [table.changes[case] for table in found for case in table.cases[1:]]
    if all(change.is_nil for row in rows for change in row.values()):
        rare = words.one_in(rarest_seen(deals))
        return f"These rules played as the same game: no figure differs. Up to {rare} deals might."
    if not effect:
        return f"No figure clearly changes. {_ruled_out(found)}".strip()
    table, case, name = effect
    new, old = (table.changes[each][name] for each in (case, table.base))
    opening, verb = "The largest effect:", "takes"
    if new.never_varied:
        opening, verb = "In these games,", "took"
    change = f"from {old.figure} to {new.figure}"
    where = f" with {table.base.parts[0]}" * (len({each.base.players for each in found}) > 1)
    claim = f"{opening} “{case.rules}” {verb} {_NOUNS.get(name, name)} {change}{where}."
    seats = [row[_SEATS].sign(figures) for row in rows if _SEATS in row]
    no_fairer = " No change makes the seats clearly fairer." * (min(seats, default=-1) >= 0)
    return words.fitting(
        claim + no_fairer, claim, f"{opening} one change {verb} a figure {change}."
    )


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


def _largest_effect(found: list[Comparison], figures: int) -> Effect | None:
    """A single change comes first, so that one rule is not credited with what another does."""
    clear = {
        Effect(table, case, name): (case not in table.compound, change.size)
        for table in found
        for case in table.cases[1:]
        for name, change in table.changes[case].items()
        if change.sign(figures) or (change.never_varied and not change.is_nil)
    }
    return max(clear, key=clear.__getitem__, default=None)


def _name(table: Comparison, case: Case) -> str:
    tags = ["base"] * (case is table.base and case.rules != "base rules")
    # Where most of the rules are among the fairest, saying so of each tells nothing.
    if case in table.fairest and 2 * len(table.fairest) <= len(table.cases):
        tags.append("fairest" if len(table.fairest) == 1 else "among the fairest")
    tags += [case.parts[0]] * (case.players != table.base.players)
    return f"{case.rules}\n{words.commas(*tags)}".strip()


def _overview(effect: Effect | None, first: Comparison, figures: int) -> Table:
    """Of the table that the answer is about, with the figures that change most."""
    table = effect.table if effect else first

    def rank(name: str) -> tuple[bool, bool, float]:
        changes = [table.changes[case][name] for case in table.cases[1:]]
        clear = [change.size for change in changes if change.sign(figures)]
        varies = not all(change.is_nil for change in changes)
        return bool(effect and name == effect.heading), varies, max(clear, default=0)

    shown = sorted(table.changes[table.base], key=rank, reverse=True)[:3]
    shown = [name for name in shown if rank(name)[1]] or shown
    cases = sorted(
        table.cases, key=lambda c: c is not table.base and not (effect and c is effect.case)
    )
    rows = [
        {"Rules": _name(table, case)}
        | {n: (c := table.changes[case][n]).figure + _ARROWS[c.sign(figures)] for n in shown}
        for case in (cases if len(cases) > MOST_ROWS else table.cases)
    ]
    goal = "score" if table.base.is_scored else "wins"
    key = f" Seat advantage is the best seat’s {goal} less the worst’s." * (_SEATS in shown)
    key += " ▲▼ mark clear changes." * any(c[-1] in "▲▼" for r in rows for c in r.values())
    return Table(f"{words.commas(*table.base.parts[:-1])}.{key}", rows)


def _fairest(found: list[Comparison]) -> Iterator[Table]:
    if len(found) == 1 or all(len(table.fairest) in (0, len(table.cases)) for table in found):
        return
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
    yield Table(words.commas("The rules with the fairest seats", shared), rows)


def _in_full(table: Comparison, figures: int) -> list[dict[str, str]]:
    return [
        {"Rules": _name(table, case)}
        | {name: c.figure if case is table.base else c.text(figures) for name, c in row.items()}
        for case, row in table.changes.items()
    ]
