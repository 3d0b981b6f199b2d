"""Whether the best month against a rule of thumb is still best when those rivals search."""

from dataclasses import replace

import pandas as pd

from simlab.games.fashion.sections.curves import Curve, matchup, month_of, opponents
from simlab.games.fashion.sections.policies import months_text, style
from simlab.report import words
from simlab.report.blocks import Block, Figure, Place, Section
from simlab.report.charts import Lines
from simlab.report.entries import commas, grouped

MOST_SENTENCES = 3

_METHOD = (
    "Advice is only as good as the rivals that it was tried against. So the best month against a"
    " rule of thumb is tried again against rivals who search, with that rule as their base."
)


def sections(curves: list[Curve]) -> list[Section]:
    pairs = [
        (plain, searched)
        for twins in grouped((c for c in curves if c.best.rival), _without_search).values()
        for plain in twins
        if not plain.best.rivals[0].budget
        for searched in twins
        if searched is not plain and month_of(plain.best) in searched.by_month
    ]
    if not pairs:
        return []
    verdicts = [_verdict(*pair) for pair in pairs]
    body: list[Block] = [_METHOD, *verdicts[MOST_SENTENCES:], _figure(pairs)]
    findings = verdicts[:MOST_SENTENCES]
    return [Section("survival", "Against searchers", findings, body, Place.ANSWER - 1)]


def _without_search(curve: Curve) -> tuple[str, str, str, int]:
    best = curve.best
    base = replace(best.rivals[0], budget=0)
    return style(best.player), base.identity, best.setting, best.players


def _verdict(plain: Curve, searched: Curve) -> str:
    month = month_of(plain.best)
    standing = searched.by_month[month]
    start = (
        f"With {plain.best.players} players, month {month} wins most for {matchup(plain.best)}"
        f" ({words.percent(plain.best.share)})."
        f" Against {opponents(searched.best)} it wins {standing.entry.text}"
    )
    if not standing.contender:
        return f"{start}, and that advice fails: lock {searched.advice} ({searched.best.text})."
    if searched.undecided:
        return f"{start}, but these games are too few to tell any month from the best."
    beaten = [month for month, other in searched.by_month.items() if not other.contender]
    return (
        f"{start}, and the advice survives: no month tried is shown to beat it, while"
        f" {months_text(beaten, 'and')} {'are' if len(beaten) > 1 else 'is'} ruled out."
    )


def _figure(pairs: list[tuple[Curve, Curve]]) -> Figure:
    tables = {curve: plain.best for plain, searched in pairs for curve in (plain, searched)}
    rows = [
        row
        for curve, plain in tables.items()
        for row in curve.rows(
            Table=commas(f"{plain.players} players", f"{style(plain.player)} play", plain.setting),
            Rivals=f"against {opponents(curve.best)}",
        )
    ]
    chart = Lines(
        frame=pd.DataFrame(rows),
        x="month",
        series="Rivals",
        facets=["Table"],
        reference="fair",
        marked="best",
        names={"month": "hero’s lock month"},
    )
    caption = "The hero’s win share when it is made to lock in each month, with 95% bands."
    return Figure("Win share by lock month, with and without searching rivals", chart, caption)
