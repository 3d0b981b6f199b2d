"""How long a game is, and how its scores and measures fall."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd

from simlab.report import words
from simlab.report.blocks import Chart, Place, Section, TextTable
from simlab.report.ranking import FAILED, Sense, common_sense, labelled, ranked, scoped
from simlab.report.sections.exam import withheld
from simlab.report.study import Case, Study

_MOST_PANELS, _MOST_BARS = 6, 60
_TAIL, _NOT_DRAWN = 0.05, 0.001  # of the games, at each end
_METHOD = (
    "A range leaves out at most 5% of these games at each end. Histograms leave out the rarest "
    "0.1% at each end. The table “spread” has all the counts."
)


def section(study: Study, sense: Sense = common_sense) -> Iterator[Section]:
    if "spread" not in study.tables:
        return
    level, judged, cases = ranked(study, study.cases, sense)
    cases = cases[:judged]
    rows, (shared, labels) = study.rows("spread", cases), labelled(cases)
    varied = {name: own for name, own in rows.groupby("measure", sort=False) if _varies(own)}
    rounds, table = f"{study.plan.game.round_name}s", [{"Table": label} for label in labels]
    facts, charts = [], []
    for measure, name, sentence in [
        ("rounds", rounds, f"Nine games in ten last {{}} {rounds}."),
        ("score", "score", "Nine scores in ten are {}."),
    ]:
        if measure not in varied:
            continue
        by_case = [own for _, own in varied[measure].groupby("case")]
        ranges = [_usual_range(own) for own in by_case]
        facts.append(sentence.format(words.span(np.ravel(ranges), _whole)))
        for row, ends in zip(table, ranges, strict=True):
            row[f"{words.capital(name)}, nine in ten"] = words.span(ends, _whole)
        panels = list(zip(cases, by_case, labels, strict=True))
        charts.append(_chart(measure, words.commas(f"Games by their {name}", shared), name, panels))
    plain = (name for name in study.plan.game.plain_measures if name in varied and name != "rounds")
    first = {name: varied[name].query("case == 0") for name in plain}
    if own := [(cases[0], counts, name) for name, counts in first.items() if len(counts)]:
        title = words.commas("The game’s own measures", *cases[0].caption)
        charts.append(_chart("measures", title, "value", own))
    if not charts:
        return
    answer = scoped(study, cases[0], " ".join(facts)) if level >= 0 and facts else ""
    yield Section(
        "spread",
        "How long is a game, and how do scores fall?",
        withheld("length or scores") if level == FAILED else answer,
        TextTable(shared, table) if len(cases) > 1 and facts else None,
        charts,
        notes=[_METHOD],
        place=Place.GAME + 2,
    )


def _varies(rows: pd.DataFrame) -> bool:
    return bool((rows.groupby("cell")["value"].nunique() > 1).any())


def _whole(value: float) -> str:
    return f"{value:,}".replace("-", "−")


def _usual_range(rows: pd.DataFrame, tail: float = _TAIL) -> tuple[int, int]:
    """The range of values that leaves out at most `tail` of the games at each end."""
    ends = []
    for sign, values in (1, rows["value"]), (-1, -(rows["value"] + rows["width"] - 1)):
        games = rows["games"].groupby(values).sum()
        ends.append(sign * int(games.index[games.cumsum() > tail * games.sum()][0]))
    return ends[0], ends[1]


def _chart(
    name: str, title: str, x_label: str, panels: list[tuple[Case, pd.DataFrame, str]]
) -> Chart:
    bars = pd.concat(
        _bars(case, rows).assign(panel=label) for case, rows, label in panels[:_MOST_PANELS]
    )
    caption = (
        f"Only the first {_MOST_PANELS} of {len(panels)} are drawn."
        if len(panels) > _MOST_PANELS
        else ""
    )
    return Chart(f"spread-{name}", title, "histogram", bars, "share", x_label, caption=caption)


def _bars(case: Case, rows: pd.DataFrame) -> pd.DataFrame:
    """A histogram's bars, each with equally many possible values. Hero and field get their own."""
    names = dict(zip(("hero", "field"), case.names, strict=False))
    are_apart = case.cell.seating == "hero" and len(set(case.names)) > 1 and not case.alike
    rows = rows.assign(series=rows["role"].map(names).fillna("") if are_apart else "")
    rows = rows.assign(share=rows["games"] / rows.groupby("series")["games"].transform("sum"))
    low, high = _usual_range(rows, _NOT_DRAWN)
    rows = rows[rows["value"].between(low, high)]
    offsets = rows["value"].astype(object) - low  # scores may be far apart
    step = max(math.gcd(*offsets), int(rows["width"].max()))
    width = step * math.ceil(((high - low) // step + 1) / _MOST_BARS)
    rows = rows.assign(least=low + offsets // width * width)
    bars = rows.groupby(["series", "least"], sort=False)["share"].sum().reset_index(name="value")
    gap = step - int(rows["width"].max()) + 1  # from one bar's last value to the next one's first
    return bars.assign(
        x=(bars["least"] - gap / 2).astype(float),
        width=float(width),
        span=[words.span([least, least + width - gap], _whole) for least in bars["least"]],
    )
