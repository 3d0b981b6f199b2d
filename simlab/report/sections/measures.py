"""The means of the measures that a game declares."""

from collections.abc import Iterator

import pandas as pd

from simlab.report import words
from simlab.report.blocks import CHART_COLUMNS, Chart, Place, Section, TextTable
from simlab.report.ranking import labelled
from simlab.report.study import Study


def section(study: Study) -> Iterator[Section]:
    if "measures" not in study.tables:
        return
    shared, labels = labelled(study.cases)
    rows = [{"Table": label} for label in labels]
    means, charts = study.summary("measures", study.cases, "measure", "role"), []
    for name, cards in study.plan.game.measures_by_card.items():
        is_own = means["measure"].isin(cards)
        own, means = means[is_own], means[~is_own]
        alike = [place for place, case in enumerate(study.cases) if case.alike]
        own = own[~(own["case"].isin(alike) & (own["role"] == "field"))]
        bars = own.rename(columns=CHART_COLUMNS | {"mean": "value"}).drop(columns="fair")
        panels = zip(own["case"], own["role"].fillna(""), strict=True)
        bars["panel"] = [words.commas(labels[case], role) for case, role in panels]
        bars["x"] = own["measure"].map(cards)
        title = f"Means of {name}, by card"
        charts.append(Chart(f"by-card-{name}", title, "bars", bars, "in one game", percent=False))
    for each in means.itertuples():
        heading = each.measure if pd.isna(each.role) else f"{each.measure}, {each.role}"
        rows[each.case][heading] = words.stacked(words.mean(each.mean, each.ci_low, each.ci_high))
    table = TextTable(words.commas("Means for one game", shared), rows) if len(means) else None
    yield Section("measures", "The game’s own measures", "", table, charts, place=Place.GAME)
