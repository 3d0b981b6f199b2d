"""When to lock: the hero is made to lock in each month, or on each lead, on the same deals."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace

import pandas as pd

from simlab.games.fashion.crib import STRATEGIES
from simlab.games.fashion.sections.policies import (
    fixed_month,
    forced_month,
    locks_by_the_card,
    margin,
    policy,
    sense,
    situation_of,
    style,
    style_name,
)
from simlab.report import words
from simlab.report.blocks import Chart, Place, Section, TextTable
from simlab.report.contests import METHOD, Contest, Entry, contests, entries, shortfall
from simlab.report.sections.crib import follows
from simlab.report.study import Study, grouped

MOST_DRAWN = 4  # kinds of table that get a figure
_FEWEST = 3  # values that make a sweep
_EXPERIMENT = (
    "The hero is made to lock in each way in turn, with all else equal, so the timing causes the "
    "differences. The last month means waiting until forced. Casual play is “play: loyal” with "
    "“pick: leader”, and tactical play is “play: tactical” with “pick: outlook”."
)
_LEAD = (
    "The lead is that of the best free colour over the next, counting for each its points, those "
    "that it can expect this month, and its cards in your hand and unseen, as “outlook” does. Once "
    "all rivals have locked, a player who waits for a lead waits until forced."
)


def sections(study: Study) -> Iterator[Section]:
    played = [e for e in entries(study) if e.rivals and not _shares_its_label(e)]
    situations = grouped(played, situation_of)
    fixed = [[e for e in group if fixed_month(e.player)] for group in situations.values()]
    waiting = [[e for e in group if margin(e.player)] for group in situations.values()]
    months = contests(study, (group for group in fixed if len(set(map(_month, group))) > 1))
    leads = contests(study, (g for g in waiting if len({_lead(e) for e in g}) >= _FEWEST))
    if not months and not leads:
        return
    # Other strategies need the general section, which then has the last word.
    covered = {situation_of(contest.leader) for contest in months + leads}
    others = (e for e in entries(study) if not (e.case.alike or follows(e.player, STRATEGIES)))
    whole = all(situation_of(entry) in covered for entry in others)
    place = Place.QUESTION if whole else Place.DETAIL
    if whole:
        yield Section("shares")
    grids = grouped((c for c in months if _rivals_month(c)), _reply_grid).values()
    replies = [sorted(grid, key=_rivals_month) for grid in grids if len(grid) >= _FEWEST]
    months = [contest for contest in months if not any(contest in grid for grid in replies)]
    if leads:
        on_top = sum(len(c.entries) for c in leads) > sum(len(c.entries) for c in months)
        yield _leads(study, leads, place + (0 if on_top else 1))
    if months:
        yield _months(study, months, situations, place)
    if replies:
        yield _replies(replies, place + 2)


def _shares_its_label(entry: Entry) -> bool:
    """The players of a line-up who have one label are counted together, whenever they lock."""
    cell = entry.case.cell
    namesakes = sum(player.label == entry.player.label for player in cell.entrants)
    return cell.seating == "lineup" and not entry.case.alike and namesakes > 1


def _month(entry: Entry) -> int:
    return fixed_month(entry.player)


def _lead(entry: Entry) -> float:
    return (margin(entry.player) or (0, 0))[0]


def _policy(entry: Entry) -> str:
    return policy(entry.player, entry.case.cell)


def _rivals_month(contest: Contest) -> int:
    first, *others = {fixed_month(rival) for rival in contest.leader.rivals}
    return 0 if others else first


def _reply_grid(contest: Contest) -> Hashable:
    leader = contest.leader
    players, _, *rest = leader.setting
    return style(leader.player), players, *rest, *map(style, leader.rivals)


def _by_matchup(study: Study, found: list[Contest]) -> dict[str, list[Contest]]:
    """Groups contests that differ only in the number of players, most sensible rivals first."""

    def rank(group: list[Contest]) -> tuple[bool, float]:
        first = group[0].leader
        return first.case.rules != study.base_rules, -min(
            sense(r, first.case.cell) for r in first.rivals
        )

    groups = grouped(found, lambda c: (style(c.leader.player), c.leader.setting[1:])).values()
    named: dict[str, list[Contest]] = {}
    for group in sorted(groups, key=rank):
        first = group[0].leader
        name = f"{style_name(first.player)} play {words.commas(*first.setting[1:])}"
        if name in named:
            name += f" (as {first.name})"
        named[name] = sorted(group, key=lambda contest: contest.leader.case.players)
    return named


def _advice(found: list[Contest], noun: str, better: str = "") -> str:
    """Says when to lock against one kind of rival, with any number of players."""
    shares: Counter[str] = Counter()
    for contest in found:
        shares.update({_policy(entry): entry.value for entry in contest.entries})
    common = set.intersection(*({_policy(entry) for entry in contest.best} for contest in found))
    how = max(sorted(common), key=shares.__getitem__, default="")
    advised = [contest.leader for contest in found]
    short = shortfall(advised, "Even the best")
    if all(contest.undecided for contest in found):
        claim = f"no {noun} to lock is clearly best."
    elif not common:
        claim = f"no one {noun} to lock suits every number of players."
    else:
        short = shortfall([next(e for e in c.best if _policy(e) == how) for c in found])
        claim = f"lock {how}: it beats every other {noun} tried."
        if any(len(set(map(_policy, contest.best))) > 1 for contest in found):
            claim = f"lock {how}: no {noun} tried does clearly better."
    against = words.capital(advised[0].setting[1])
    brief = short and " That can win less than a fair share."
    return words.fitting(
        f"{against}, {claim}{short}{better}",
        f"{against}, {claim}{short}",
        f"{against}, {claim}{brief}",
        f"{words.capital(claim)}{brief}",
        f"The table gives the best {noun} to lock.{brief}",
    )


def _best_months(contest: Contest) -> str:
    months, forced = set(map(_month, contest.best)), forced_month(contest.leader.case.cell)
    if contest.undecided:
        return "too close to call"
    freely = [month for month in months if month < forced]
    if len(freely) == len(months) or forced - 1 in months:
        return words.runs(months, "or")
    return f"{words.runs(freely, 'or')}, or when forced" if freely else "when forced"


def _best_policy(contest: Contest) -> str:
    text = _policy(contest.leader)
    if others := len(contest.best) - 1:
        text += f"\nor {words.count(others, 'other')}: too close to call"
    return text


def _table(name: str, found: list[Contest], folded: bool = False) -> TextTable:
    months = _month(found[0].leader)
    heading, best = ("Best month", _best_months) if months else ("Lock", _best_policy)
    rows = [
        {"Players": str(c.leader.case.players), heading: best(c)} | c.leader.result for c in found
    ]
    return TextTable(words.capital(name), rows, folded)


def _exhibits(
    key: str, matchups: dict[str, list[Contest]], better: dict[Contest, Contest]
) -> Iterator[TextTable | Chart]:
    """All but the first matchup's table, which backs the answer."""
    for number, (name, group) in enumerate(matchups.items()):
        if not (folded := number >= MOST_DRAWN):
            yield _chart(key, name, group, _month if key == "timing" else _lead)
        if number:
            yield _table(name, group, folded)
        # The crib card's rule has a section of its own.
        beaten = [better[contest] for contest in group if contest in better]
        if not all(any(map(locks_by_the_card, contest.entries)) for contest in beaten):
            yield _table(f"better than any fixed month: {name}", beaten, folded)


def _chart(key: str, name: str, found: list[Contest], x: Callable[[Entry], float]) -> Chart:
    def line(entry: Entry) -> str:
        waits = margin(entry.player)
        return f"or else in month {waits[1]}" if waits else ""

    rows = [
        entry.point(x=x(entry), series=line(entry), panel=entry.setting[0], best=entry in c.best)
        for c in found
        for entry in sorted(c.entries, key=line)
    ]
    label = "month of locking" if x is _month else "lead to lock on"
    return Chart(key, f"Win share by {label}: {name}", "lines", pd.DataFrame(rows), x_label=label)


def _months(
    study: Study, found: list[Contest], situations: dict[Hashable, list[Entry]], place: int
) -> Section:
    opened = contests(study, (situations[situation_of(contest.leader)] for contest in found))
    # Where a player who decides during the game is shown to beat every month.
    better = {c: o for c, o in zip(found, opened, strict=True) if not any(map(_month, o.best))}
    matchups = _by_matchup(study, found)
    name, first = next(iter(matchups.items()))
    beaten_at = sum(contest in better for contest in first)
    deciding = f"Deciding during the game {'does' if beaten_at == len(first) else 'can do'} better"
    more = f" {deciding}."
    tried = words.runs(_month(entry) for contest in first for entry in contest.entries)
    every = all(len(c.entries) >= forced_month(c.leader.case.cell) for c in first)
    answer = _advice(first, "fixed month", more if beaten_at else "")
    if every and beaten_at == len(first) and all(c.leader.falls_short for c in first):
        claim = f"no month is the answer: even the best wins less than a fair share.{more}"
        against = words.capital(first[0].leader.setting[1])
        answer = words.fitting(f"{against}, {claim}", words.capital(claim))
    warnings, notes = [], [_EXPERIMENT, METHOD]
    if beaten_at and not answer.endswith(more):
        warnings.append(f"{deciding} than any fixed month.")
    if any(margin(contest.leader.player) for contest in better.values()):
        notes.append(_LEAD)
    return Section(
        "timing",
        "In which month should I lock?",
        answer,
        _table(name if every else f"{name}; months tried: {tried}", first),
        list(_exhibits("timing", matchups, better)),
        warnings,
        notes=notes,
        place=place,
    )


def _leads(study: Study, found: list[Contest], place: int) -> Section:
    matchups = _by_matchup(study, found)
    name, first = next(iter(matchups.items()))
    answer, table = _advice(first, "lead"), _table(name, first)
    body = list(_exhibits("leads", matchups, {}))
    notes = [_LEAD, _EXPERIMENT, METHOD]
    return Section("leads", "What lead is enough to lock?", answer, table, body, (), notes, place)


def _replies(grids: list[list[Contest]], place: int) -> Section:
    points, tables = [], list[TextTable]()
    for grid in grids:
        first = grid[0].leader
        styles = f"{style_name(first.player)} against {style_name(first.rivals[0])}"
        name = words.commas(first.setting[0], styles, *first.setting[2:])
        if any(table.title == name for table in tables):
            name += f" (as {first.name})"
        points += [
            entry.point(x=_rivals_month(c), series=_month(entry), panel=name, best=entry in c.best)
            for c in grid
            for entry in c.entries
        ]
        rows = [
            {"Rivals’ month": str(_rivals_month(c)), "Your best month": _best_months(c)}
            | c.leader.result
            for c in grid
        ]
        tables.append(TextTable(name, rows, folded=True))
    every = [contest for grid in grids for contest in grid]
    by_month = grouped(every, _rivals_month)
    early = [
        month
        for month, own in by_month.items()
        if all(month - 1 in map(_month, c.best) and not c.undecided for c in own)
    ]
    claim = "The table gives your best month against each month of your rivals."
    if 2 * len(early) > len(by_month):
        when = f"If rivals all lock in month {words.runs(early, 'or')}"
        claim = words.fitting(f"{when}, nothing clearly beats locking a month sooner.", claim)
    title, labels = "Win share by your month and your rivals’", ("rivals’ month", "your month")
    chart = Chart("replies", title, "grid", pd.DataFrame(points), "win share", *labels)
    return Section(
        "replies",
        "What if I know when my rivals lock?",
        words.fitting(claim + shortfall([contest.leader for contest in every], "The best"), claim),
        replace(tables[0], folded=False),
        [chart, *tables[1:]],
        notes=[_EXPERIMENT, METHOD],
        place=place,
    )
