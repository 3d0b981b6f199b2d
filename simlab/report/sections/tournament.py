"""What a tournament shows beyond who wins most: the worst cases, and a mix that nobody exploits."""

from collections.abc import Iterator
from operator import attrgetter

import pandas as pd

from simlab.report import words
from simlab.report.blocks import Chart, Section, Table
from simlab.report.study import Study, grouped

_METHOD = (
    "A strategy’s worst case is its lowest result at any table with some other strategy. If "
    "every player draws a strategy from the stable mix, nobody gains by choosing another from this "
    "pool. The mix is an equilibrium of the measured results, and other deals may give another."
)
_WINS = {"Wins": ("win_share", "ci_low", "ci_high")}
_SCORES = {"Mean score": ("mean_score", "score_low", "score_high")}
_WORST = {"Worst case": ("worst_share", "worst_low", "worst_high")}
_WEIGHTS = {
    "In the mix": ("equilibrium", "equilibrium_low", "equilibrium_high"),
    "Alpha-rank": ("alpha_rank", "alpha_low", "alpha_high"),
}


def sections(study: Study) -> Iterator[Section]:
    cases = [case for case in study.cases if case.cell.seating == "tournament" and not case.alike]
    if not cases or "tournaments" not in study.tables:
        return
    _, labels = words.told_apart([case.parts for case in cases])
    verdicts = study.rows("tournaments", cases)
    ranks = grouped(study.summary("rankings", cases, "strategy").itertuples(), lambda row: row.case)
    rows, details, scored = [], [], cases[0].is_scored
    own_figure, write = (_SCORES, words.mean) if scored else (_WINS, words.share)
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
    drawn = dict(zip(*own_figure.values(), ("value", "low", "high"), strict=True))
    payoffs = payoffs.rename(columns={"strategy": "series", "rival": "x"} | drawn)
    payoffs = payoffs.drop(columns=["fair"] * scored)
    payoffs["panel"] = [labels[number] for number in payoffs["case"]]
    label = "mean score" if scored else "win share"
    chart = Chart("matchups", "Who beats whom", "grid", payoffs, label, "rivals", "you", not scored)
    partial = "Not every line-up was played in every order, and the intervals leave that out."
    yield Section(
        "tournament",
        "Is one strategy best against everybody?",
        _answer(verdicts),
        Table("Once everybody plays the stable mix, nobody gains by switching", rows),
        [chart, Table("Each strategy", details, folded=True)],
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
