"""What a tournament shows beyond who wins most: the worst cases, and a mix that nobody exploits."""

from collections.abc import Iterator

import pandas as pd

from simlab.report import words
from simlab.report.blocks import CHART_COLUMNS, Chart, Section, Table
from simlab.report.study import Study, grouped

_METHOD = (
    "A strategy’s worst case is its lowest win share at any table with some other strategy. If "
    "every player draws a strategy from the stable mix, nobody gains by choosing another from this "
    "pool. The mix is an equilibrium of the measured results, and other deals may give another."
)


def sections(study: Study) -> Iterator[Section]:
    cases = [case for case in study.cases if case.cell.seating == "tournament" and not case.alike]
    if not cases or "tournaments" not in study.tables:
        return
    shared, labels = words.told_apart([case.parts for case in cases])
    verdicts = study.rows("tournaments", cases)
    ranks = grouped(study.summary("rankings", cases, "strategy").itertuples(), lambda row: row.case)
    rows, details = [], []
    for number, own in verdicts.groupby("case"):
        mixed = sorted(ranks[number], key=lambda row: -row.equilibrium)
        mix = [
            f"{words.rough(r.equilibrium)} {r.strategy}" for r in mixed if r.equilibrium >= 0.005
        ]
        rows.append(
            {
                "Table": labels[number] or cases[number].parts[0],
                "Best against everybody": _dominant(own),
                "Stable mix": words.commas(*mix) or "needs every line-up",
            }
        )
        details += [
            ({"Table": labels[number]} if labels[number] else {})
            | {
                "Strategy": row.strategy,
                "Wins": words.share(row.win_share, row.ci_low, row.ci_high),
                "Worst case": words.share(row.worst_share, row.worst_low, row.worst_high),
                "In the mix": words.share(
                    row.equilibrium, row.equilibrium_low, row.equilibrium_high
                ),
                "Alpha-rank": words.share(row.alpha_rank, row.alpha_low, row.alpha_high),
            }
            for row in ranks[number]
        ]
    partial = "Not every line-up was played in every order, and the intervals leave that out."
    yield Section(
        "tournament",
        "Is one strategy best against everybody?",
        _answer(verdicts),
        Table(shared, rows),
        [
            _matchups(study.summary("payoffs", cases, "strategy", "rival"), labels),
            Table("Each strategy", details, True),
        ],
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
        where = "" if without.all() else f" in {without.sum()} of {len(without)} tournaments"
        return (
            f"The best choice depends on your rivals{where}: each strategy is outdone against some."
        )
    return "These games do not show one strategy to be best against everybody in every tournament."


def _matchups(payoffs: pd.DataFrame, labels: list[str]) -> Chart:
    rows = payoffs.dropna(subset="rival")
    names = {"strategy": "series", "rival": "x"} | CHART_COLUMNS
    rows = rows.rename(columns=names).assign(panel=[labels[number] for number in rows["case"]])
    title = "Who beats whom"
    return Chart(
        "matchups", title, "grid", rows, x_label="all rivals play", series_label="you play"
    )
