"""What lead justifies locking: cells that differ only in the hero's `margin`."""

import pandas as pd

from simlab.games.fashion.sections.curves import Curve, matchup, opponents, situation
from simlab.games.fashion.sections.policies import margin
from simlab.games.fashion.strategies import outlook
from simlab.report import words
from simlab.report.blocks import Block, Figure, Place, Section, Table
from simlab.report.charts import Lines
from simlab.report.contests import Contest, contests
from simlab.report.entries import Entry, grouped, player_counts
from simlab.report.study import Study

MOST_MATCHUPS = 3
FEWEST_LEADS = 3  # fewer are policies to set beside the fixed months, not a sweep

LEAD = (
    "The lead is that of the best free colour over the next, counting for each its points, those"
    " that it can expect this month, {held} for each card of it in your hand and {unseen} for each"
    " that you have not seen."
).format(**{name: weight.default for name, weight in outlook.parameters.items()})
_BEST = "The best leads, and those that cannot be told from them"
_METHOD = (
    "The margin policy locks as soon as the best free colour leads the next one by a set amount,"
    " or in a set month if that comes first. Once all rivals have locked, it waits until forced."
    " Each lead is played on the same deals, and is ruled out when a paired comparison, corrected"
    " for the number of candidates, puts it behind the best."
)


def find_thresholds(study: Study, played: list[Entry]) -> list[Contest]:
    groups = grouped((entry for entry in played if margin(entry.player)), situation).values()
    swept = [
        sorted(g, key=_margin) for g in groups if len({_margin(e)[0] for e in g}) >= FEWEST_LEADS
    ]
    return contests(study, swept)


def sections(thresholds: list[Contest], curves: list[Curve]) -> list[Section]:
    if not thresholds:
        return []
    fixed = {situation(curve.best): curve.best for curve in curves}
    matchups = grouped(thresholds, lambda contest: matchup(contest.leader))
    body: list[Block] = [_METHOD]
    if len(matchups) > MOST_MATCHUPS:
        findings = [_overview(thresholds) + _at_the_edge(thresholds)]
        body.append(_figure("Win share by lead", thresholds, fixed, ["Table", "players"]))
        body.append(Table(_BEST, _summary(thresholds), folded=True))
    else:
        findings = [_advice(name, group) for name, group in matchups.items()]
        for name, group in matchups.items():
            body.append(_figure(f"Win share by lead: {name}", group, fixed, ["players"]))
            body.append(Table(_BEST, _summary(group).drop(columns="Table")))
    title = "What lead justifies locking"
    findings.append(f"{LEAD} Once all rivals have locked, wait until forced.")
    return [Section("leads", title, findings, body, Place.ANSWER + 2)]


def _margin(entry: Entry) -> tuple[float, int]:
    return margin(entry.player) or (0, 0)


def _leads(entries: list[Entry]) -> str:
    leads = sorted({_margin(entry)[0] for entry in entries})
    return words.listing(map(words.axis_value, leads), "or")


def _counts(group: list[Contest]) -> str:
    return player_counts(contest.leader.players for contest in group)


def _advice(name: str, group: list[Contest]) -> str:
    ordered = sorted(group, key=lambda contest: contest.leader.players)
    clauses = [
        f"with {_counts(alike)}, lock on a lead of {leads}, or else {by}"
        f" (win share {words.listing(words.percent(c.leader.share) for c in alike)})"
        for (leads, by), alike in grouped(ordered, _best).items()
    ]
    text = f"For {name}: {'; '.join(clauses)}."
    close = any(" or " in _best(contest)[0] for contest in group)
    return text + " Leads named together cannot be told apart." * close + _at_the_edge(group)


def _at_the_edge(group: list[Contest]) -> str:
    """A warning where the best lead is the smallest or the largest that was tried."""
    text, decided = "", [c for c in group if len(c.contenders) < len(c.standings)]
    for end, extreme, beyond in (min, "smallest", "smaller"), (max, "largest", "larger"):
        edge = [c for c in decided if 0 < _margin(c.leader)[0] == end(_tried(c))]
        if edge:
            text += (
                f" With {_counts(edge)}, the {extreme} lead tried won most"
                f"{' in some settings' * (len({c.leader.players for c in group}) < len(group))},"
                f" so a {beyond} one may do better."
            )
    return text


def _tried(contest: Contest) -> list[float]:
    return [_margin(standing.entry)[0] for standing in contest.standings]


def _best(contest: Contest) -> tuple[str, str]:
    """The leader's last month, and the best leads with it: other months suit other leads."""
    by = _margin(contest.leader)[1]
    leads = _leads([entry for entry in contest.contenders if _margin(entry)[1] == by])
    return leads, f"in month {by}" if by <= contest.leader.cell.rules.months else "when forced"


def _overview(thresholds: list[Contest]) -> str:
    leaders = [contest.leader for contest in thresholds]
    rivals = words.listing(dict.fromkeys(opponents(leader) for leader in leaders), "or", most=4)
    return (
        f"Over {len(leaders):,} settings ({_counts(thresholds)}, against {rivals}), the highest"
        f" win share comes from locking on a lead of {_leads(leaders)}."
    )


def _figure(
    title: str, group: list[Contest], fixed: dict[tuple[str, int], Entry], facets: list[str]
) -> Figure:
    rows = [
        s.entry.row(lead=lead, by=by, best=s.contender, Table=matchup(s.entry))
        for contest in group
        for s in contest.standings
        for lead, by in [_margin(s.entry)]
    ]
    levels = [
        best.row(Table=matchup(best), policy="best fixed month")
        for contest in group
        if (best := fixed.get(situation(contest.leader)))
    ]
    chart = Lines(
        frame=pd.DataFrame(rows),
        x="lead",
        series="by",
        facets=facets,
        reference="fair",
        marked="best",
        levels=pd.DataFrame(levels) if levels else None,
        level_name="policy",
        names={"lead": "lead", "by": "at the latest in month"},
    )
    caption = "The hero’s win share by the lead that it waits for, with its 95% band."
    return Figure(title, chart, caption)


def _summary(thresholds: list[Contest]) -> pd.DataFrame:
    rows = [
        (matchup(entry), entry.players, *_margin(entry), entry.text)
        for contest in thresholds
        for entry in contest.contenders
    ]
    return pd.DataFrame(rows, columns=["Table", "Players", "Lead", "By month", "Win share"])
