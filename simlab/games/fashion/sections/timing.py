"""When to lock: the hero is made to lock in each month, on the same deals."""

import pandas as pd

from simlab.games.fashion.sections.curves import (
    Curve,
    gaps_in,
    matchup,
    month_of,
    opponents,
    policy_of,
)
from simlab.games.fashion.sections.leads import LEAD
from simlab.games.fashion.sections.policies import explain_styles, margin, months_text
from simlab.games.fashion.sections.replies import Grid
from simlab.report import words
from simlab.report.blocks import Block, Figure, Place, Section, Table
from simlab.report.charts import Lines
from simlab.report.contests import Contest, contests
from simlab.report.entries import Entry, grouped, player_counts
from simlab.report.study import Study

MOST_MATCHUPS = 3  # that get a sentence and a figure each
MOST_LEVELS = 3
MOST_SERIES = 6

_METHOD = (
    "The hero is made to lock in each month in turn, on the same deals and with all else equal, so"
    " the month causes the differences. A month is ruled out when a paired comparison, corrected"
    " for the number of months, puts it behind the best. The last month means waiting until forced."
)


def sections(study: Study, curves: list[Curve], grids: list[Grid], aside: bool) -> list[Section]:
    """With `aside`, the run is about something else, and the fixed months are its yardstick."""
    if not curves:
        return []
    in_grids = {curve for grid in grids for curve in grid.curves.values()}
    own = [curve for curve in curves if curve not in in_grids]
    # The heat maps speak for their own curves, which are drawn here only if there are no others.
    drawn = own or [curve for grid in grids for curve in grid.examples]
    mixed = [curve for curve in drawn if curve.adaptive]
    everyone = [[s.entry for s in curve.contest.standings] + curve.adaptive for curve in mixed]
    open_contests = dict(zip(mixed, contests(study, everyone), strict=True))
    players = [player for c in drawn for player in (c.best.player, *c.best.rivals)]
    body: list[Block] = [
        f"{_METHOD} {explain_styles(players)}".strip(),
        *_explain_leads(mixed),
        *_exhibits(drawn, open_contests),
        *_safest(own),
    ]
    findings = _findings(own, open_contests) + _left_out(study, curves)
    if aside:
        return [Section("timing", "When to lock", (), [*findings, *body], Place.STUDY)]
    return [Section("timing", "When to lock", findings, body, Place.ANSWER)]


def _left_out(study: Study, curves: list[Curve]) -> list[str]:
    """Line-ups in which the swept player came to share a label, and so a role, with a rival."""
    used = [standing.entry.cell for curve in curves for standing in curve.contest.standings]
    grids, indices = {cell.grid for cell in used}, {cell.index for cell in used}
    roles = min(len(cell.fixtures[0].role_names) for cell in used)
    merged = [
        cell.index
        for cell in study.cells
        if cell.seating == "lineup" and cell.grid in grids and cell.index not in indices
        if 1 < len(cell.fixtures[0].role_names) < roles
    ]
    if not merged:
        return []
    cells = f"cell{'s' * (len(merged) > 1)} {words.runs(merged)}"
    return [
        f"Players with one label are counted together, which leaves out {cells}. Give the player"
        " whose month varies a “label” of its own."
    ]


def _explain_leads(curves: list[Curve]) -> list[str]:
    if not any(margin(entry.player) for curve in curves for entry in curve.adaptive):
        return []
    return [
        "To lock on a lead is to lock once it is that large, or else in the month named; but to"
        f" wait until forced once all rivals have locked. {LEAD}"
    ]


def _findings(curves: list[Curve], open_contests: dict[Curve, Contest]) -> list[str]:
    ordered = sorted(curves, key=lambda curve: curve.best.players)
    matchups = grouped(ordered, lambda curve: matchup(curve.best))
    if len(matchups) > MOST_MATCHUPS:
        return [f"{_overview(curves)} {gaps_in(curves)}".strip()]
    return [
        f"{_advice(name, group)} {_adapting(group, open_contests)}".strip()
        for name, group in matchups.items()
    ]


def _advice(name: str, curves: list[Curve]) -> str:
    clauses = [
        f"with {_counts(group)}, {advice} (win share {words.listing(map(_share, group))})"
        for advice, group in grouped(curves, _instruction).items()
    ]
    sentences = [f"For {name}: {'; '.join(clauses)}."]
    if gaps := gaps_in(curves):
        sentences.append(gaps)
    if any(len(curve.best_months) > 1 and not curve.undecided for curve in curves):
        sentences.append("Months named together cannot be told apart.")
    return " ".join(sentences)


def _instruction(curve: Curve) -> str:
    return "no month can be told from the best" if curve.undecided else f"lock {curve.advice}"


def _counts(curves: list[Curve]) -> str:
    return player_counts(curve.best.players for curve in curves)


def _share(curve: Curve) -> str:
    best = curve.best
    return words.percent(best.share, min(1, words.decimals_for(best.low, best.high)))


def _adapting(curves: list[Curve], open_contests: dict[Curve, Contest]) -> str:
    """Whether deciding during the game beats every fixed month."""
    compared = [curve for curve in curves if curve in open_contests]
    better = [curve for curve in compared if _adaptive_wins(open_contests[curve])]
    if not better:
        return "No adaptive policy tried is shown to beat that." if compared else ""
    policies = grouped(better, lambda curve: policy_of(open_contests[curve].leader))
    clauses = [f"{name} with {_counts(group)}" for name, group in policies.items()]
    return f"Better still is to lock {', and '.join(clauses)}."


def _adaptive_wins(contest: Contest) -> bool:
    return not any(month_of(entry) for entry in contest.contenders)


def _overview(curves: list[Curve]) -> str:
    rivals = words.listing(dict.fromkeys(opponents(curve.best) for curve in curves), "or", most=4)
    where = f"the {len(curves):,} settings tried ({_counts(curves)}, against {rivals})"
    if always := set.intersection(*(set(curve.best_months) for curve in curves)):
        return f"In all {where}, no month is shown to beat locking in {months_text(always)}."
    leaders = months_text({month_of(curve.best) for curve in curves}, "and")
    return f"No one month is best in all {where}: the highest win share comes in {leaders}."


def _safest(curves: list[Curve]) -> list[str]:
    """The month with the smallest worst case, for a player who does not know the table."""
    if len(curves) < 2:
        return []
    common = set.intersection(*(set(curve.by_month) for curve in curves))
    losses = {m: max(curve.by_month[m].behind for curve in curves) for m in sorted(common)}
    if len(losses) < 2:
        return []
    month = min(losses, key=losses.__getitem__)
    if not losses[month]:
        return []
    return [
        f"If you must settle on one month for these {len(curves):,} settings, month {month} had the"
        f" smallest worst case: {100 * losses[month]:.1f} percentage points behind the best month."
    ]


def _exhibits(curves: list[Curve], open_contests: dict[Curve, Contest]) -> list[Block]:
    matchups = grouped(curves, lambda curve: matchup(curve.best))
    title = "The best months, and those that cannot be told from them"
    if len(matchups) > MOST_MATCHUPS:
        # Level lines belong to one curve, so they need a panel for each.
        together = len(matchups) <= MOST_SERIES and not open_contests
        facets, series = (["players"], "Table") if together else (["Table", "players"], None)
        table = Table(title, _summary(curves, open_contests), folded=True)
        return [_figure("Win share by lock month", curves, facets, series), table]
    blocks: list[Block] = []
    for name, group in matchups.items():
        blocks.append(_figure(f"Win share by lock month: {name}", group, ["players"]))
        blocks.append(Table(title, _summary(group, open_contests).drop(columns="Table")))
    return blocks


def _figure(
    title: str, curves: list[Curve], facets: list[str], series: str | None = None
) -> Figure:
    rows = [row for curve in curves for row in curve.rows(Table=matchup(curve.best))]
    levels = [
        entry.row(Table=matchup(entry), policy=f"locking {policy_of(entry)}")
        for curve in curves
        for entry in _strongest(curve)
    ]
    chart = Lines(
        frame=pd.DataFrame(rows),
        x="month",
        series=series,
        facets=facets,
        reference="fair",
        marked="best",
        levels=pd.DataFrame(levels) if levels else None,
        level_name="policy",
        names={"month": "hero’s lock month"},
    )
    caption = "The hero’s win share when it is made to lock in each month, with its 95% band."
    if levels:
        caption += " Level lines are the same player deciding for itself when to lock."
    if any(len(curve.adaptive) > MOST_LEVELS for curve in curves):
        caption += f" Each panel has its {MOST_LEVELS} strongest such policies."
    return Figure(title, chart, caption)


def _strongest(curve: Curve) -> list[Entry]:
    strongest = sorted(curve.adaptive, key=lambda entry: -entry.share)[:MOST_LEVELS]
    return [entry for entry in curve.adaptive if entry in strongest]


def _summary(curves: list[Curve], open_contests: dict[Curve, Contest]) -> pd.DataFrame:
    rows = []
    for curve in curves:
        row = {
            "Table": matchup(curve.best),
            "Players": curve.best.players,
            "Best months": words.runs(curve.best_months),
            "Win share": curve.best.text,
        }
        if open_contests:
            row["Best adaptive policy"] = _adaptive_text(curve, open_contests)
        rows.append(row)
    return pd.DataFrame(rows)


def _adaptive_text(curve: Curve, open_contests: dict[Curve, Contest]) -> str:
    if not curve.adaptive:
        return words.MISSING
    contest, best = open_contests[curve], max(curve.adaptive, key=lambda entry: entry.share)
    verdict = (
        "better" if _adaptive_wins(contest) else "level" if best in contest.contenders else "worse"
    )
    return f"{policy_of(best)}: {words.percent(best.share)} ({verdict})"
