"""My month against the rivals' month."""

from dataclasses import dataclass

import pandas as pd

from simlab.games.fashion.sections.curves import Curve, gaps_in
from simlab.games.fashion.sections.policies import fixed_month, months_text, style, when
from simlab.report import words
from simlab.report.blocks import Block, Figure, Place, Section, Table
from simlab.report.charts import Heatmap, Lines
from simlab.report.contests import Contest, contests
from simlab.report.entries import Entry, commas, grouped, varying
from simlab.report.study import Study

MOST_SENTENCES = 3
MOST_HEAT_MAPS = 4  # that get a figure each
_NAMES = {"month": "hero’s lock month", "theirs": "rivals’ lock month"}


@dataclass(frozen=True, eq=False)
class Grid:
    name: str
    curves: dict[int, Curve]  # by the rivals' month, in order

    @property
    def examples(self) -> list[Curve]:
        """Against the earliest, the middle and the latest rivals."""
        curves = list(self.curves.values())
        return list(dict.fromkeys([curves[0], curves[(len(curves) - 1) // 2], curves[-1]]))


def find_grids(curves: list[Curve]) -> list[Grid]:
    timed = sorted((c for c in curves if _their_month(c.best)), key=lambda c: _their_month(c.best))
    groups = grouped(timed, lambda curve: _grid_name(curve.best))
    grids = [Grid(name, {_their_month(c.best): c for c in group}) for name, group in groups.items()]
    return [grid for grid in grids if len(grid.curves) > 1]


def find_pressures(study: Study, played: list[Entry], grids: list[Grid]) -> list[Contest]:
    """For heroes outside the heat maps: which of the rivals' months hurts most."""
    curves = [curve for grid in grids for curve in grid.curves.values()]
    mapped = {standing.entry for curve in curves for standing in curve.contest.standings}
    timed = sorted((e for e in played if _their_month(e) and e not in mapped), key=_their_month)
    groups = grouped(timed, lambda entry: (_pressure_name(entry), entry.players)).values()
    return contests(study, [group for group in groups if len(group) > 1], lowest=True)


def sections(grids: list[Grid], pressures: list[Contest]) -> list[Section]:
    findings: list[str] = []
    body: list[Block] = []
    if grids:
        if len(grids) > MOST_SENTENCES:
            findings.append(_overview(grids) + _gaps(grids))
        else:
            findings += [_advice(grid) + _gaps([grid]) for grid in grids]
        body += [
            "Here all the rivals lock in one set month, and the hero replies with each month in"
            " turn. Rivals who keep to a known month are easier to exploit than real ones.",
            *_heat_maps(grids),
            _table(grids),
        ]
    if pressures:
        sentences = [_worst_case(contest) for contest in pressures[:MOST_SENTENCES]]
        if len(pressures) > MOST_SENTENCES:
            sentences.append(f"The figure has all {len(pressures):,} settings.")
        (body if grids else findings).append(" ".join(sentences))
        body.append(_pressure_figure(pressures))
    title = "My month against the rivals’ month" if grids else "When the rivals lock"
    return [Section("replies", title, findings, body, Place.ANSWER + 1)] if body else []


def _their_month(entry: Entry) -> int:
    return (fixed_month(entry.rival) or 0) if entry.rival else 0


def _grid_name(entry: Entry) -> str:
    mine, theirs = style(entry.player), style(entry.rivals[0])
    styles = f"{mine} play" if mine == theirs else f"{mine} against {theirs} play"
    return commas(f"{entry.players} players", styles, entry.setting)


def _pressure_name(entry: Entry) -> str:
    return commas(f"{entry.name} against {style(entry.rivals[0])} play", entry.setting)


def _advice(grid: Grid) -> str:
    if all(curve.undecided for curve in grid.curves.values()):
        return f"Whatever the rivals’ month ({grid.name}), no reply can be told from the best."
    clauses = [
        f"against {months_text(months, 'and')}, lock {reply}"
        for reply, months in sorted(_rules_of_thumb(grid).items(), key=lambda rule: rule[1])
    ]
    sentence = f"If you know your rivals’ month ({grid.name}): {'; '.join(clauses)}."
    if close := [month for month, curve in grid.curves.items() if len(curve.best_months) > 1]:
        sentence += (
            f" Against {months_text(close, 'and')}, other replies cannot be told from these."
        )
    return sentence


def _gaps(grids: list[Grid]) -> str:
    gaps = gaps_in([curve for grid in grids for curve in grid.curves.values()], " as replies")
    return f" {gaps}".rstrip()


def _rules_of_thumb(grid: Grid) -> dict[str, list[int]]:
    """Few replies that between them are best, or as good as, against all the rivals' months."""
    left = {theirs: _good_replies(theirs, curve) for theirs, curve in grid.curves.items()}
    chosen = {}

    def merit(reply: str) -> tuple[int, float]:
        losses = [good[reply] for good in left.values() if reply in good]
        return len(losses), -sum(losses)

    while left:
        reply = max((reply for good in left.values() for reply in good), key=merit)
        chosen[reply] = [theirs for theirs, good in left.items() if reply in good]
        left = {theirs: good for theirs, good in left.items() if reply not in good}
    return chosen


def _good_replies(theirs: int, curve: Curve) -> dict[str, float]:
    """Every way to say one of the best months, with how far it is behind."""
    relative = {theirs - 1: "one month before them", theirs: "in the same month"}
    return {
        reply: curve.by_month[mine].behind
        for mine in curve.best_months
        for reply in (when([mine], curve.best.cell.rules), relative.get(mine))
        if reply
    }


def _overview(grids: list[Grid]) -> str:
    replies = [(month, curve) for grid in grids for month, curve in grid.curves.items()]
    possible = [(month, curve) for month, curve in replies if month - 1 in curve.by_month]
    ahead = sum(curve.best_months == [month - 1] for month, curve in possible)
    level = sum(month - 1 in curve.best_months for month, curve in possible) - ahead
    counts = words.runs({curve.best.players for _, curve in replies}, "or")
    styles = dict.fromkeys(style(curve.best.rivals[0]) for _, curve in replies)
    leaders = months_text({fixed_month(curve.best.player) or 0 for _, curve in replies}, "and")
    sentence = (
        f"Against {words.listing(styles, 'or', most=4)} rivals who lock in a set month, with"
        f" {counts} players, the highest win share comes in {leaders}, depending on the setting."
    )
    if possible:
        sentence += (
            f" Of the {len(possible):,} settings that tried locking one month before them, it is"
            f" shown to be best in {ahead:,}, and cannot be told from the best in {level:,} more."
        )
    return sentence


def _worst_case(contest: Contest) -> str:
    worst = contest.leader
    months = when(map(_their_month, contest.contenders), worst.cell.rules)
    sentence = (
        f"With {worst.players} players, {_pressure_name(worst)} does worst when the rivals lock"
        f" {months}: it wins {worst.text}, where {words.percent(1 / worst.players)} is fair."
    )
    tried = {_their_month(standing.entry) for standing in contest.standings}
    if len(tried) < worst.cell.rules.months:
        sentence += f" Only {months_text(tried, 'and')} were compared."
    return sentence


def _heat_maps(grids: list[Grid]) -> list[Figure]:
    if len(grids) > MOST_HEAT_MAPS:
        return [_heat_map("Win share by both months", grids, ["Table"])]
    return [_heat_map(f"Win share by both months: {grid.name}", [grid], []) for grid in grids]


def _heat_map(title: str, grids: list[Grid], facets: list[str]) -> Figure:
    rows = [
        row
        for grid in grids
        for month, curve in grid.curves.items()
        for row in curve.rows(theirs=month, Table=grid.name)
    ]
    chart = Heatmap(
        frame=pd.DataFrame(rows),
        x="month",
        y="theirs",
        facets=facets,
        reference="fair",
        marked="best",
        marked_label="best reply, or cannot be told from it",
        names=_NAMES,
    )
    return Figure(
        title, chart, "Find the rivals’ month, and read along its row for the best reply."
    )


def _table(grids: list[Grid]) -> Table:
    rows = [
        (grid.name, month, words.runs(curve.best_months), curve.best.text)
        for grid in grids
        for month, curve in grid.curves.items()
    ]
    columns = ["Table", "Rivals’ month", "Best replies", "Highest win share"]
    return Table("The best replies", pd.DataFrame(rows, columns=columns), folded=True)


def _pressure_figure(pressures: list[Contest]) -> Figure:
    frame = pd.DataFrame(
        s.entry.row(theirs=_their_month(s.entry), Hero=_pressure_name(s.entry), worst=s.contender)
        for contest in pressures
        for s in contest.standings
    )
    chart = Lines(
        frame=frame,
        x="theirs",
        series="Hero",
        facets=varying(frame, "players"),
        reference="fair",
        marked="worst",
        marked_label="worst, or cannot be told from the worst",
        names=_NAMES,
    )
    caption = "The hero keeps its strategy while the rivals’ month changes."
    return Figure("Win share by the rivals’ lock month", chart, caption)
