"""Which strategy wins most, or scores most."""

import math
from collections import Counter
from collections.abc import Iterator

from simlab.analysis.intervals import rarest_seen
from simlab.report import words
from simlab.report.blocks import (
    MOST_ROWS,
    Chart,
    Place,
    Section,
    TextTable,
)
from simlab.report.contests import (
    METHOD,
    Contest,
    Entry,
    contests,
    entries,
    entry_labels,
    shortfall,
    standings,
)
from simlab.report.sections.strategy_charts import charts
from simlab.report.study import Study, grouped

_MOST_COLUMNS = 4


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
        answer, warnings = _with_steady_scores(study, steady, choices, answer)
    title = f"Who {some[0].metric.verb}s most?"
    body: list[Chart | TextTable] = [*charts(study, choices, lone, key), *more]
    return Section(key, title, answer, table, body, warnings, [METHOD], Place.STRATEGIES)


def _with_steady_scores(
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
    answer, table = words.fitting(*answers), TextTable("", [row])
    return Section(key, "Who wins most?", answer, table, place=Place.STRATEGIES)


def _amount(entry: Entry) -> str:
    return f"{entry.figure} on average" if entry.scored else f"{entry.figure} of games"


def _one_choice(contest: Contest) -> str:
    leader, best = contest.leader, contest.best
    verb, amount = leader.metric.verb, _amount(leader)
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
        claim = f"{{}} {found[0].leader.metric.verb}s most at every table tried."
    if any(entry.falls_short for contest in found for entry in contest.best):
        always = always[:1]
    names = words.listing(always, "or"), always[0]
    return words.fitting(
        *(claim.format(name) + short for name in names),
        words.capital(claim.format("the first strategy below")) + short,
    )


def _with_mistakes(study: Study, some: list[Entry]) -> str:
    """The answer where only the hero's mistakes are swept: what they cost. Else it is empty."""
    axes = [axis for axis in study.axes if axis.startswith("hero")]
    if len(axes) != 1 or not axes[0].endswith("_mistakes"):
        return ""
    by_rate = grouped(some, lambda entry: entry.case.cell.values[axes[0]] or 0)
    own = by_rate[rate := min(filter(None, by_rate))]
    figures, counts = [entry.figure for entry in own], [entry.case.players for entry in own]
    amount = words.span((e.value for e in own), own[0].metric.write)
    if len(own) > 1 and len(set(counts)) == len(own):
        amount = f"{words.listing(figures)} with {words.listing(counts)} players"
    claim = f"With mistakes {rate}, the hero {own[0].metric.verb}s {amount}."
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
        amounts = words.span((entry.value for entry in lone), first.metric.write)
        claim = f"{first.metric.verb}s {amounts}, depending on the table"
    if len(lone) > 1 and len({entry.case.players for entry in lone}) == 1:
        (contest,) = contests(study, [lone])
        label = entry_labels(lone)[1][lone.index(contest.leader)]
        best = f" Best: {label} ({contest.leader.figure})." if len(contest.best) == 1 else ""
    nameless = "The hero" if first.rivals and not first.case.alike else "A player"
    name = first.name if first.name and len({entry.name for entry in lone}) == 1 else nameless
    return words.fitting(f"{name} {claim}.{best}", f"{name} {claim}.", f"{nameless} {claim}.")


def _ranking(contest: Contest) -> TextTable:
    verdicts = dict.fromkeys(contest.best, "too close to call" if contest.best[1:] else "best")
    if contest.leader.never_varied:
        verdicts = dict.fromkeys(contest.entries, "no verdict")
    verdicts |= {entry: "never varied" for entry in contest.entries if entry.never_varied}
    heading = contest.leader.metric.heading
    rows = [
        {"Strategy": entry.name, heading: entry.figure, "Verdict": verdicts.get(entry, "behind")}
        for entry in contest.entries
    ]
    return TextTable(words.commas(*contest.leader.setting), rows)


def _winners(found: list[Contest]) -> list[TextTable]:
    shared, labels = words.told_apart([contest.leader.setting for contest in found])
    rows = [
        {"Table": label, "Best": "no verdict" if c.leader.never_varied else c.names}
        | c.leader.result
        for label, c in zip(labels, found, strict=True)
    ]
    best = TextTable(words.commas("The best at each table", shared), rows, folded=True)
    names = list(dict.fromkeys(entry.name for contest in found for entry in contest.entries))
    is_full = all(len(contest.entries) == len(names) for contest in found)
    if is_full and len(found) <= _MOST_COLUMNS and len(names) <= MOST_ROWS:
        return [_every_figure(found, shared, labels), best]
    if len(rows) <= MOST_ROWS:
        return [TextTable(shared, rows)]
    across = grouped(zip(found, rows, strict=True), lambda pair: pair[0].leader.setting.players)
    if not 1 < len(across) <= _MOST_COLUMNS:
        return [TextTable(shared, rows)]
    shared, labels = words.told_apart([contest.leader.setting[1:] for contest in found])
    by_label = grouped(zip(labels, found, rows, strict=True), lambda each: each[0])
    compact = [
        {"Table": label}
        | {c.leader.setting.players: f"{row['Best']}\n{c.leader.figure}" for _, c, row in own}
        for label, own in by_label.items()
    ]
    return [TextTable(words.commas("The best, and its result", shared), compact)]


def _every_figure(found: list[Contest], shared: str, labels: list[str]) -> TextTable:
    """A row for each strategy, in the order of the sweep, and a column for each table."""
    every = sorted((e for c in found for e in c.entries), key=lambda entry: entry.trials[0].cell)
    rows = {entry.name: {"Strategy": entry.name} for entry in every}
    for label, contest in zip(labels, found, strict=True):
        for entry in contest.entries:
            notes = []
            if entry in contest.best and not (contest.undecided or entry.never_varied):
                notes.append("best" if len(contest.best) == 1 else "among the best")
            if entry.falls_short:
                notes.append("less than fair")
            if entry.never_varied:
                notes.append("never varied")
            rows[entry.name][words.capital(label)] = (
                f"{entry.figure}\n{words.commas(*notes)}".strip()
            )
    title = "Mean scores" if every[0].scored else "Win shares"
    return TextTable(words.commas(title, shared), list(rows.values()))


def _results(lone: list[Entry], title: str) -> TextTable:
    lone = sorted(lone, key=lambda entry: (entry.case.players, -entry.value))
    shared, labels = entry_labels(lone)
    rows = [{"Table": label} | entry.result for entry, label in zip(lone, labels, strict=True)]
    return TextTable(words.commas(title, shared), rows)
