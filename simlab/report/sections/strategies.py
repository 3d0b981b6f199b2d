"""Which strategy wins most, or scores most."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from simlab.analysis.intervals import rarest_seen
from simlab.plan import Axis, Cell
from simlab.report import words
from simlab.report.blocks import MOST_PANELS, MOST_ROWS, MOST_SERIES, Chart, Place, Section, Table
from simlab.report.contests import METHOD, Contest, Entry, contests, entries, shortfall, standings
from simlab.report.study import Study, grouped

_MOST_COLUMNS = 4
_IDLE = re.compile(r"games_asked|precision|record|(.*_)?seed")  # axes that change no table


def sections(study: Study) -> Iterator[Section]:
    for scored, some in grouped(entries(study), lambda entry: entry.scored).items():
        if scored or study.decisions:
            yield _section(study, some, "scores" if scored else "shares")


def _section(study: Study, some: list[Entry], key: str) -> Section:
    found = contests(study, grouped(some, lambda entry: entry.setting).values())
    choices = [contest for contest in found if len(contest.entries) > 1]
    lone = [contest.leader for contest in found if len(contest.entries) == 1]
    if not choices and all(entry.case.alike for entry in lone):
        return _equals(some, key)
    if choices:
        answer = _one_choice(choices[0]) if len(choices) == 1 else _many_choices(choices)
        answer = _with_mistakes(study, some) or answer
        table, *more = [_ranking(choices[0])] if len(choices) == 1 else _winners(choices)
        lone = [entry for entry in lone if not entry.case.alike]
        more += [_results(lone, "Tables with only one strategy to try")] if lone else []
    else:
        answer, table, more = _no_choice(study, lone), _results(lone, ""), []
    warnings: list[str] = []
    if steady := [entry for entry in some if entry.never_varied and not entry.case.alike]:
        answer, warnings = _despite(study, steady, choices, answer)
    title = "Who scores most?" if some[0].scored else "Who wins most?"
    body: list[Chart | Table] = [*_charts(study, choices, lone, key), *more]
    return Section(key, title, answer, table, body, warnings, [METHOD], Place.STRATEGIES)


def _despite(
    study: Study, steady: list[Entry], choices: list[Contest], answer: str
) -> tuple[str, list[str]]:
    """The answer and its warning, where some scores never varied though chance was at work."""
    entry = max(steady, key=lambda each: each.value)
    trial = next(trial for trial in entry.trials if trial.high == math.inf)
    score, deals = words.number(trial.value), study.deals[trial.cell]
    games = words.count(deals, "game" if entry.case.players == 1 else "deal")
    seen = f"{'scored' if entry.case.players == 1 else 'averaged'} {score} in each of {games}"
    missed = f"an outcome as rare as {words.one_in(rarest_seen(deals))}"
    moves = "A missed outcome could move that mean by any amount, so it has no interval."
    have_verdicts = choices and all(
        not c.leader.never_varied and sum(not e.never_varied for e in c.entries) > 1
        for c in choices
    )
    if have_verdicts:
        verdict = words.fitting(
            f"Among scores that varied: {answer}", "The table ranks the scores that varied."
        )
        return verdict, [f"{entry.name} {seen}, which can miss {missed}. {moves}"]
    names = entry.name or "A player", "one strategy"
    answers = (f"No verdict: {name} {seen}, which can miss {missed}." for name in names)
    return words.fitting(*answers), [moves]


def _equals(some: list[Entry], key: str) -> Section:
    # Several such tables, or their balance, are played for what the other sections show.
    if len(some) > 1 or some[0].case.cell.balance or some[0].scored:
        return Section(key)
    ending = "so no strategy wins: on average each player gets a fair share."
    answers = (f"Everybody plays {how}, {ending}" for how in (some[0].name, "alike"))
    row = {"Players": str(some[0].case.players), "Fair share": words.percent(some[0].fair)}
    answer, table = words.fitting(*answers), Table("", [row])
    return Section(key, "Who wins most?", answer, table, place=Place.STRATEGIES)


def _amount(entry: Entry) -> str:
    return f"{entry.figure} on average" if entry.scored else f"{entry.figure} of games"


def _one_choice(contest: Contest) -> str:
    leader, best = contest.leader, contest.best
    verb, amount = "score" if leader.scored else "win", _amount(leader)
    than = "That is less than a fair share," if leader.falls_short else "A fair share is"
    fair = f" {than} {words.percent(leader.fair)}." if leader.fair > 0 else ""
    if len(best) == 1:
        ending = f"{verb}s most: {amount}.{fair}"
        return words.fitting(f"{leader.name} {ending}", f"The first strategy below {ending}")
    if contest.undecided:
        return f"No strategy is clearly best: the highest {verb}s {amount}.{fair}"
    ending = f"{verb} most, and are too close to call. The highest: {leader.figure}.{fair}"
    names = words.listing(entry.name for entry in best)
    return words.fitting(f"{names} {ending}", f"{len(best):,} strategies {ending}")


def _many_choices(found: list[Contest]) -> str:
    if all(contest.undecided for contest in found):
        short = shortfall([contest.leader for contest in found], "Even the highest")
        return f"No strategy is clearly best at any table.{short}"
    tally = _tally(found)
    if not (always := [name for name, times in tally.items() if times == len(found)]):
        beaten = {e.name for c in found for e in set(c.entries) - set(c.unbeaten(len(found)))}
        claim = "The best strategy depends on the table."
        if not beaten >= set(tally):  # among so many tables, luck may have caused the upsets
            claim = "No one strategy came out on top at every table."
        return claim + shortfall([contest.leader for contest in found], "Even the best")
    advised = [entry for contest in found for entry in contest.best if entry.name == always[0]]
    claim, short = "Nothing tried does clearly better than {} at any table.", shortfall(advised)
    if all(len(contest.best) == 1 for contest in found):
        claim = f"{{}} {'scores' if found[0].leader.scored else 'wins'} most at every table tried."
    if any(entry.falls_short for contest in found for entry in contest.best):
        always = always[:1]
    names = words.listing(always, "or"), always[0]
    return words.fitting(
        *(claim.format(name) + short for name in names),
        words.capital(claim.format("the first strategy below")) + short,
    )


def _with_mistakes(study: Study, some: list[Entry]) -> str:
    """Where only the hero's mistakes are swept, nobody asks which does best, but what they cost."""
    axes = [axis for axis in study.axes if axis.startswith("hero")]
    if len(axes) != 1 or not axes[0].endswith("_mistakes"):
        return ""
    by_rate = grouped(some, lambda entry: entry.case.cell.values[axes[0]] or 0)
    own = by_rate[rate := min(filter(None, by_rate))]
    figures, counts = [entry.figure for entry in own], [entry.case.players for entry in own]
    amount = words.span((e.value for e in own), words.number if own[0].scored else words.percent)
    if len(own) > 1 and len(set(counts)) == len(own):
        amount = f"{words.listing(figures)} with {words.listing(counts)} players"
    claim = f"With mistakes {rate}, the hero {'scores' if own[0].scored else 'wins'} {amount}."
    return words.fitting(claim + shortfall(own), claim)


def _tally(found: list[Contest]) -> Counter[str]:
    """How often each strategy is among the best. Of equals, the one that leads more is first."""
    leads = Counter(contest.leader.name for contest in found)
    counts = Counter(entry.name for contest in found for entry in contest.best)
    return Counter(dict(sorted(counts.items(), key=lambda item: -leads[item[0]])))


def _no_choice(study: Study, lone: list[Entry]) -> str:
    first, verdicts, best = lone[0], standings(study, lone), ""
    more, less = verdicts.count(1), verdicts.count(-1)
    if len(lone) == 1:
        than = "more than" if more else "less than" if less else "not clearly more or less than"
        fair = f": {than} a fair share of {words.percent(first.fair)}" if first.fair > 0 else ""
        claim = f"scores {_amount(first)}" if first.scored else f"wins {_amount(first)}{fair}"
    elif len(lone) in (more, less):
        claim = f"wins {'more' if more else 'less'} than a fair share at every table tried"
    else:
        verb, write = ("scores", words.number) if first.scored else ("wins", words.percent)
        claim = f"{verb} {words.span((e.value for e in lone), write)}, depending on the table"
    if len(lone) > 1 and len({entry.case.players for entry in lone}) == 1:
        (contest,) = contests(study, [lone])
        label = _labels(lone)[1][lone.index(contest.leader)]
        best = f" Best: {label} ({contest.leader.figure})." * (len(contest.best) == 1)
    nameless = "The hero" if first.rivals and not first.case.alike else "A player"
    name = first.name if first.name and len({entry.name for entry in lone}) == 1 else nameless
    return words.fitting(f"{name} {claim}.{best}", f"{name} {claim}.", f"{nameless} {claim}.")


def _labels(some: Sequence[Entry]) -> tuple[str, list[str]]:
    return words.told_apart([(entry.name, *entry.setting) for entry in some])


def _ranking(contest: Contest) -> Table:
    verdicts = dict.fromkeys(contest.best, "too close to call" if contest.best[1:] else "best")
    if contest.leader.never_varied:
        verdicts = dict.fromkeys(contest.entries, "no verdict")
    verdicts |= {entry: "never varied" for entry in contest.entries if entry.never_varied}
    heading = "Mean score" if contest.leader.scored else "Wins"
    rows = [
        {"Strategy": entry.name, heading: entry.figure, "Verdict": verdicts.get(entry, "behind")}
        for entry in contest.entries
    ]
    return Table(words.commas(*contest.leader.setting), rows)


def _winners(found: list[Contest]) -> list[Table]:
    shared, labels = words.told_apart([contest.leader.setting for contest in found])
    rows = [
        {"Table": label, "Best": "no verdict" if c.leader.never_varied else c.names}
        | c.leader.result
        for label, c in zip(labels, found, strict=True)
    ]
    best = Table(words.commas("The best at each table", shared), rows, folded=True)
    names = list(dict.fromkeys(entry.name for contest in found for entry in contest.entries))
    is_full = all(len(contest.entries) == len(names) for contest in found)
    if is_full and len(found) <= _MOST_COLUMNS and len(names) <= MOST_ROWS:
        return [_every_figure(found, shared, labels), best]
    if len(rows) <= MOST_ROWS:
        return [Table(shared, rows)]
    across = grouped(zip(found, rows, strict=True), lambda pair: pair[0].leader.setting[0])
    if not 1 < len(across) <= _MOST_COLUMNS:
        return [Table(shared, rows)]
    shared, labels = words.told_apart([contest.leader.setting[1:] for contest in found])
    by_label = grouped(zip(labels, found, rows, strict=True), lambda each: each[0])
    compact = [
        {"Table": label}
        | {c.leader.setting[0]: f"{row['Best']}\n{c.leader.figure}" for _, c, row in own}
        for label, own in by_label.items()
    ]
    return [Table(words.commas("The best, and its result", shared), compact)]


def _every_figure(found: list[Contest], shared: str, labels: list[str]) -> Table:
    """A row for each strategy, in the order of the sweep, and a column for each table."""
    every = sorted((e for c in found for e in c.entries), key=lambda entry: entry.trials[0].cell)
    rows = {entry.name: {"Strategy": entry.name} for entry in every}
    for label, contest in zip(labels, found, strict=True):
        for entry in contest.entries:
            is_best = entry in contest.best and not (contest.undecided or entry.never_varied)
            notes = ["best" if len(contest.best) == 1 else "among the best"] * is_best
            notes += ["less than fair"] * entry.falls_short + ["never varied"] * entry.never_varied
            rows[entry.name][words.capital(label)] = (
                f"{entry.figure}\n{words.commas(*notes)}".strip()
            )
    title = "Mean scores" if every[0].scored else "Win shares"
    return Table(words.commas(title, shared), list(rows.values()))


def _results(lone: list[Entry], title: str) -> Table:
    lone = sorted(lone, key=lambda entry: (entry.case.players, -entry.value))
    shared, labels = _labels(lone)
    rows = [{"Table": label} | entry.result for entry, label in zip(lone, labels, strict=True)]
    return Table(words.commas(title, shared), rows)


def _charts(study: Study, choices: list[Contest], lone: list[Entry], key: str) -> Iterator[Chart]:
    every = [entry for contest in choices for entry in contest.entries] + lone
    scored, best = every[0].scored, {entry for contest in choices for entry in contest.best}
    label = "mean score" if scored else "win share"
    blank = Chart(key, words.capital(label), "bars", pd.DataFrame(), label, percent=not scored)
    by_case, drawn = grouped(every, lambda entry: entry.case), set()
    for grid, cells in grouped(study.cells, lambda cell: cell.grid).items():
        own = {e: cell for cell in cells for e in by_case.get(study.case_of[cell.index], ())}
        if own and (chart := _along_an_axis(study.plan.grids[grid], own, best, blank)):
            drawn |= set(own)
            yield chart
    left = [contest for contest in choices if not drawn >= set(contest.entries)]
    base = [contest for contest in left if contest.leader.case.rules == study.base_rules]
    caption = ""
    if base and len(left) > max(MOST_PANELS, len(base)):
        left, caption = base, "“The best at each table” has the other rules."
    if left:
        shared, panels = words.told_apart([contest.leader.setting for contest in left])
        rows = [
            entry.point(x=entry.name, series=entry.name, panel=panel, best=entry in best)
            for panel, contest in zip(panels, left, strict=True)
            for entry in contest.entries
            # Of those that a curve has shown, the highest is enough.
            if entry not in drawn or entry is next(e for e in contest.entries if e in drawn)
        ]
        title = words.commas(blank.title, shared)
        yield replace(blank, title=title, rows=pd.DataFrame(rows), caption=caption)
    if lone := [entry for entry in lone if entry not in drawn]:
        shared, labels = _labels(lone)
        rows = [e.point(x=x or e.name, series=e.name) for e, x in zip(lone, labels, strict=True)]
        yield replace(blank, title=words.commas(blank.title, shared), rows=pd.DataFrame(rows))


def _along_an_axis(
    grid: Sequence[Axis], cells: dict[Entry, Cell], best: set[Entry], blank: Chart
) -> Chart | None:
    """Lines along a numeric axis, or a grid of two long ones."""
    axes = {a.column: a.values for a in grid if a.values[1:] and not _IDLE.fullmatch(a.column)}
    numeric = [c for c, values in axes.items() if set(map(type, values)) <= {int, float}]
    numeric = [column for column in numeric if column != "players" and len(axes[column]) > 2]
    if not numeric:
        return None
    x = min(numeric, key=lambda column: not column.startswith(("hero", "lineup")))
    rest = [column for column in axes if column not in (x, "players")]
    long = [column for column in numeric if column != x and len(axes[column]) > MOST_SERIES]
    by_name = len({entry.case for entry in cells}) < len(cells)
    series = [] if by_name else long[:1] or [c for c in rest if c.startswith("hero")] or rest[:1]
    is_grid = bool(long) and not by_name
    named = by_name or not (series or x.startswith(("hero", "lineup")))

    def told(cell: Cell, columns: Sequence[str]) -> str:
        return words.settings({column: cell.values[column] for column in columns})

    def line(entry: Entry, cell: Cell) -> Any:
        return cell.values[long[0]] if is_grid else entry.name if named else told(cell, series)

    panels = [column for column in axes if column != x and column not in series]
    rows = [
        entry.point(x=cell.values[x], series=line(entry, cell), panel=told(cell, panels))
        | {"best": entry in best}
        for entry, cell in cells.items()
    ]
    return replace(
        blank,
        title=words.commas(f"{blank.title} by {words.axis_name(x)}", _labels(list(cells))[0]),
        kind="grid" if is_grid else "lines",
        rows=pd.DataFrame(rows),
        x_label=words.axis_name(x),
        series_label=words.axis_name(long[0]) if is_grid else "",
    )
