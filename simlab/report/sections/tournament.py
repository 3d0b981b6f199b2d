"""What a tournament shows beyond who wins most: the worst cases, and a mix that nobody exploits."""

from collections.abc import Iterator
from operator import attrgetter

import pandas as pd

from simlab.report import words
from simlab.report.blocks import Chart, Section, TextTable
from simlab.report.ranking import labelled
from simlab.report.study import Study, grouped

_METHOD = (
    "A strategy’s worst case is its lowest result at any table with some other strategy. If "
    "every player draws a strategy from the stable mix, nobody gains by choosing another from this "
    "pool. The mix is an equilibrium of the measured results, and other deals may give another."
)
_WORST = {"Worst case": ("worst_share", "worst_low", "worst_high")}
_WEIGHTS = {
    "In the mix": ("equilibrium", "equilibrium_low", "equilibrium_high"),
    "Alpha-rank": ("alpha_rank", "alpha_low", "alpha_high"),
}


def sections(study: Study) -> Iterator[Section]:
    cases = [case for case in study.cases if case.cell.seating == "tournament" and not case.alike]
    if not cases or "tournaments" not in study.tables:
        return
    _, labels = labelled(cases)
    verdicts = study.rows("tournaments", cases)
    ranks = grouped(study.summary("rankings", cases, "strategy").itertuples(), lambda row: row.case)
    rows, details, metric = [], [], cases[0].metric
    own_figure, write = {metric.heading: metric.columns}, metric.write_with_interval
    for number, own in verdicts.groupby("case"):
        mixed = sorted(ranks[number], key=lambda row: -row.equilibrium)
        mix = [f"{words.rough(r.equilibrium)} {r.strategy}" for r in mixed if r.equilibrium > 0.005]
        row = {"Table": labels[number], "Best against everybody": _dominant(own)}
        rows.append(row | {"Stable mix": words.commas(*mix) or "needs every line-up"})
        details += [
            {"Table": labels[number], "Strategy": rank.strategy}
            | {name: write(*attrgetter(*of)(rank)) for name, of in (own_figure | _WORST).items()}
            | {name: words.share(*attrgetter(*of)(rank)) for name, of in _WEIGHTS.items()}
            for rank in ranks[number]
        ]
    payoffs = study.summary("payoffs", cases, "strategy", "rival").dropna(subset="rival")
    payoffs = metric.for_chart(payoffs).rename(columns={"strategy": "series", "rival": "x"})
    payoffs["panel"] = [labels[number] for number in payoffs["case"]]
    label, percent = metric.name, not cases[0].is_scored
    chart = Chart("matchups", "Who beats whom", "grid", payoffs, label, "rivals", "you", percent)
    partial = "Not every line-up was played in every order, and the intervals leave that out."
    yield Section(
        "tournament",
        "Is one strategy best against everybody?",
        _answer(verdicts),
        TextTable("Once everybody plays the stable mix, nobody gains by switching", rows),
        [chart, TextTable("Each strategy", details, folded=True)],
        [] if verdicts["every_order"].all() else [partial],
        [_METHOD],
    )


def _dominant(verdicts: pd.DataFrame) -> str:
    if (verdicts["dominance"] == "none").all():
        return "none"
    named = verdicts["dominant"]
    return named.iloc[0] if named.notna().all() and named.nunique() == 1 else "too close to call"


def _answer(verdicts: pd.DataFrame) -> str:
    if (verdicts["dominance"] == "dominant").all() and verdicts["dominant"].nunique() == 1:
        claim = "is the best choice against any rivals from the pool."
        return words.fitting(f"{_dominant(verdicts)} {claim}", f"One strategy {claim}")
    without = (verdicts["dominance"] == "none").groupby(verdicts["case"]).all()
    if without.any():
        where = "" if without.all() else " at some tables"
        return f"It depends on your rivals{where}: each strategy is outdone against some of them."
    return "These games do not show one strategy to be always best against everybody."
