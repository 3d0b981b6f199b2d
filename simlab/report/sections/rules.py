"""Did my rule change help? The words and tables for what `rule_changes` finds."""

import math
from collections.abc import Callable, Hashable, Iterator
from statistics import fmean
from typing import NamedTuple

from simlab.analysis.intervals import rarest_seen
from simlab.report import words
from simlab.report.blocks import MOST_ROWS, Place, Section, TextTable
from simlab.report.contests import entries
from simlab.report.ranking import Sense, by_sense, common_sense
from simlab.report.rule_changes import SEATS, Change, Comparison, compare_rules
from simlab.report.sections.exam import withheld
from simlab.report.study import BASE_RULES, Case, Study, grouped, is_rule_of_thumb, is_trained

MOST_TABLES = 12
_ARROWS = {1: "\u00a0▲", 0: "", -1: "\u00a0▼"}
_NOUNS = {
    SEATS: "seat advantage",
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


class Effect(NamedTuple):
    """The change in one figure, under one set of rules."""

    table: Comparison
    case: Case
    heading: str


def _table_for(study: Study) -> Callable[[Case], Hashable]:
    """A key that is equal for cases that differ only in their rules.

    A number of players that the base game cannot seat counts as the nearest that it can.
    """
    base = next(case for case in study.cases if case.rules == study.base_rules).cell.game.players
    return lambda case: (min(max(case.players, base[0]), base[-1]), *case.caption[1:-1])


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
    sound = {first: _trusted(study, cases) for first, cases in swept.items()}
    ranks = by_sense(study, [cases[0] for cases in sound.values() if cases], sense)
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
        {"Table": words.commas(*each.base.caption[:-1]) if len(found) > 1 else "", **row}
        for each in found
        for row in _in_full(each, figures)
    ]
    body = [*_fairest(judges if ranks else []), TextTable(_READING, every, folded=True)]
    yield Section(
        "rules",
        _TITLE,
        _answer(judges, effect, figures, min(study.deals.values())) if ranks else withheld("rules"),
        _overview(effect, judges[0], figures) if ranks else None,
        body,
        _warnings(study, judges if ranks else []),
        [*_METHOD, rest] if len(swept) > judged else _METHOD,
        Place.QUESTION - 2 if asked else Place.DETAIL + 2,
    )


def _trusted(study: Study, cases: list[Case]) -> list[Case]:
    """The cases whose experts passed, or none unless those are the base rules and some others."""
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
    where = (
        f" with {table.base.caption.players}"
        if len({each.base.players for each in found}) > 1
        else ""
    )
    claim = f"{opening} “{case.rules}” {verb} {_NOUNS.get(name, name)} {change}{where}."
    seats = [row[SEATS].sign(figures) for row in rows if SEATS in row]
    no_fairer = " No change makes the seats clearly fairer." if seats and min(seats) >= 0 else ""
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
    """The largest clear effect. Rules that change one thing come first, as its cause is known."""
    clear = {
        Effect(table, case, name): (case not in table.compound, change.size)
        for table in found
        for case in table.cases[1:]
        for name, change in table.changes[case].items()
        if change.sign(figures) or (change.never_varied and not change.is_nil)
    }
    return max(clear, key=clear.__getitem__, default=None)


def _name(table: Comparison, case: Case) -> str:
    tags = ["base"] if case is table.base and case.rules != BASE_RULES else []
    # Where most of the rules are among the fairest, saying so of each tells nothing.
    if case in table.fairest and 2 * len(table.fairest) <= len(table.cases):
        tags.append("fairest" if len(table.fairest) == 1 else "among the fairest")
    if case.players != table.base.players:
        tags.append(case.caption.players)
    return f"{case.rules}\n{words.commas(*tags)}".strip()


def _overview(effect: Effect | None, first: Comparison, figures: int) -> TextTable:
    """The small table: the figures that change most, for the players that the answer is about."""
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
    title = f"{words.commas(*table.base.caption[:-1])}."
    if SEATS in shown:
        title += f" Seat advantage is the best seat’s {goal} less the worst’s."
    if any(table.changes[case][name].sign(figures) for case in cases for name in shown):
        title += " ▲▼ mark clear changes."
    return TextTable(title, rows)


def _fairest(found: list[Comparison]) -> Iterator[TextTable]:
    if len(found) == 1 or all(len(table.fairest) in (0, len(table.cases)) for table in found):
        return
    shared, labels = words.told_apart([table.base.caption[:-1] for table in found])
    rows = [
        {
            "Table": label,
            "Fairest": words.listing((case.rules for case in table.fairest), "or", 3)
            if len(table.fairest) < len(table.cases)
            else "too close to call",
            SEATS: table.changes[table.fairest[0]][SEATS].figure,
            "Under base rules": table.changes[table.base][SEATS].figure,
        }
        for label, table in zip(labels, found, strict=True)
        if table.fairest
    ]
    yield TextTable(words.commas("The rules with the fairest seats", shared), rows)


def _with_interval(change: Change, comparisons: int) -> str:
    """The new figure, with the change and its interval as small print."""
    if change.is_nil:
        return f"{change.figure}\nthe same in these games"
    pairs = change.pairs
    scale = 100 if pairs[0].is_rate else 1
    gap = scale * fmean(pair.difference for pair in pairs)
    low, high = min(pair.ci_low for pair in pairs), max(pair.ci_high for pair in pairs)
    plus, amount = "+" if gap > 0 else "", words.mean(gap, scale * low, scale * high)
    return f"{change.figure}{_ARROWS[change.sign(comparisons)]}\n{plus}{amount}"


def _in_full(table: Comparison, figures: int) -> list[dict[str, str]]:
    return [
        {"Rules": _name(table, case)}
        | {
            name: c.figure if case is table.base else _with_interval(c, figures)
            for name, c in row.items()
        }
        for case, row in table.changes.items()
    ]
