"""Tournaments: who beats whom, whether any strategy dominates, and what a wise table would play."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from simlab.report import words
from simlab.report.blocks import Block, Figure, Place, Section, Table
from simlab.report.charts import Dots, Heatmap
from simlab.report.entries import cell_names, player_counts
from simlab.report.study import Study

MOST_SENTENCES = 4
UNSETTLED = 0.2  # a weight with a wider interval is a guess
SLIGHT = 0.005  # a smaller weight in an equilibrium is not worth naming

_METHOD = (
    "A strategy’s overall win share counts every seating of the pool equally, so it depends on who"
    " else is in the pool: beating weak players earns a lot. Its worst case does not average, and"
    " the equilibrium and alpha-rank discount weak players."
)
_EQUILIBRIUM = (
    "In a symmetric equilibrium every player draws a strategy from the same mix, and nobody gains"
    " by drawing differently from this pool. There may be other equilibria. Alpha-rank is the part"
    " of the time that a strategy is played when players keep switching to whatever does better."
)


def sections(study: Study) -> list[Section]:
    if "tournaments" not in study.tables:
        return []
    names = cell_names(study)
    verdicts, rankings, payoffs = (
        frame.assign(Table=frame["cell"].map(names), Strategy=frame.get("strategy"))
        for frame in map(study.table, ("tournaments", "rankings", "payoffs"))
    )
    if verdicts.empty:
        return []
    ranking: list[Block] = [_METHOD, *_caveats(verdicts), _ranking(rankings), _summary(rankings)]
    return [
        Section(
            "tournament", "Ranking", _findings(verdicts, rankings, payoffs), ranking, Place.ANSWER
        ),
        Section("payoffs", "Who beats whom", (), _payoffs(payoffs), Place.ANSWER),
        Section(
            "equilibrium",
            "Equilibrium and alpha-rank",
            (),
            _mixes(verdicts, rankings),
            Place.ANSWER,
        ),
    ]


def _findings(verdicts: pd.DataFrame, rankings: pd.DataFrame, payoffs: pd.DataFrame) -> list[str]:
    if len(verdicts) > MOST_SENTENCES:
        return [_overview(verdicts, rankings)]
    sentences = []
    named: set[frozenset[str]] = set()
    for verdict in verdicts.itertuples():
        ranked, paid = (frame[frame["cell"] == verdict.cell] for frame in (rankings, payoffs))
        pool = frozenset(ranked["strategy"])
        known = named == {pool} or all(name in verdict.Table for name in pool)
        among = "" if known else f", among {words.listing(ranked['strategy'])}"
        named.add(pool)
        parts = [
            _dominance(verdict, f"With {verdict.Table}{among}"),
            _leader(ranked),
            _upset(ranked, paid),
        ]
        if verdict.dominance != "dominant":
            parts.append(_equilibrium(ranked))
        sentences.append(" ".join(part for part in parts if part))
    return sentences


def _dominance(verdict: Any, where: str) -> str:
    if verdict.dominance == "dominant":
        return f"{where}, {verdict.dominant} dominates: it is the best reply to every table."
    if verdict.dominance == "none":
        return f"{where}, no strategy dominates."
    return f"{where}, these games do not show whether any strategy dominates."


def _leader(ranked: pd.DataFrame) -> str:
    first = ranked.iloc[0]
    text = f"Overall, {first['strategy']} wins most ({words.percent(first['win_share'])}"
    if first["worst_share"] > first["win_share"]:
        worst = words.percent(first["worst_share"])
        text += f", counting games against itself; at worst {worst} against others"
    elif pd.notna(first["worst_share"]):
        text += f"; at worst {words.percent(first['worst_share'])}"
    level = ranked["strategy"][ranked["contender"]].iloc[1:]
    if len(level):
        return f"{text}), but cannot be told from {words.listing(level, 'or', most=4)}."
    return f"{text})."


def _upset(ranked: pd.DataFrame, paid: pd.DataFrame) -> str:
    """The table at which another strategy most clearly does better than the overall leader."""
    leader = ranked["strategy"].iloc[0]
    own = paid[paid["strategy"] == leader]
    pairs = paid.merge(own, on="opponents", suffixes=("", "_leader"))
    # The largest of many gaps may be luck, so it must exceed both intervals' whole widths.
    widths = pairs["ci_high"] - pairs["ci_low"] + pairs["ci_high_leader"] - pairs["ci_low_leader"]
    pairs = pairs.assign(clear=pairs["win_share"] - pairs["win_share_leader"] - widths)
    clear = pairs[pairs["clear"] > 0]
    if clear.empty:
        return ""
    alike = clear.dropna(subset="rival")
    row = (alike if len(alike) else clear).nlargest(1, "clear").iloc[0]
    table = f"a table of {row['rival']}" if len(alike) else row["opponents"]
    return (
        f"Against {table}, {row['strategy']} wins {words.percent(row['win_share'])} and {leader}"
        f" only {words.percent(row['win_share_leader'])}."
    )


def _equilibrium(ranked: pd.DataFrame) -> str:
    mix = ranked[ranked["equilibrium"] >= SLIGHT].sort_values("equilibrium", ascending=False)
    if mix.empty:
        return ""
    parts = (f"{words.percent(row.equilibrium, 0)} {row.strategy}" for row in mix.itertuples())
    text = f"a mix of {words.listing(parts, most=5)}"
    if len(mix) == 1:
        text = f"for all to play {mix['strategy'].iloc[0]}"
    if (ranked["equilibrium_high"] - ranked["equilibrium_low"] <= UNSETTLED).all():
        return f"An equilibrium is {text}."
    return f"An equilibrium of the measured payoffs is {text}, but other deals may give another."


def _overview(verdicts: pd.DataFrame, rankings: pd.DataFrame) -> str:
    counts = verdicts["dominance"].value_counts()
    dominant = verdicts["dominant"].value_counts()
    clauses = [f"{name} dominates in {count:,}" for name, count in dominant.items()]
    for kind, text in ("none", "no strategy dominates in"), ("unclear", "dominance is unclear in"):
        clauses += [f"{text} {counts[kind]:,}"] if kind in counts else []
    leaders = rankings.drop_duplicates("cell")["strategy"].value_counts()
    most = words.listing((f"{name} in {count:,}" for name, count in leaders.items()), most=4)
    return (
        f"Of {len(verdicts):,} tournaments with {player_counts(verdicts['players'])},"
        f" {words.listing(clauses)}. The highest overall win share goes to {most}."
    )


def _caveats(verdicts: pd.DataFrame) -> list[str]:
    texts = []
    if not verdicts["complete"].all():
        short = verdicts[~verdicts["complete"]].iloc[0]
        texts.append(
            f"Not every line-up was played ({short['line_ups']:,} of {short['possible_line_ups']:,}"
            f" with {short['Table']}), so a true worst case may be lower, and such a tournament has"
            " no equilibrium or alpha-rank."
        )
    elif not verdicts["every_order"].all():
        texts.append("Some line-ups were played in only one of their orders around the table.")
    return texts


def _side_by_side(rankings: pd.DataFrame, measures: dict[str, Sequence[str]]) -> pd.DataFrame:
    """One row for each strategy and measure. A measure is its value, low and high columns."""
    frames = [
        rankings.assign(Measure=name, value=rankings[value], low=rankings[low], high=rankings[high])
        for name, (value, low, high) in measures.items()
    ]
    return pd.concat(frames, ignore_index=True).dropna(subset="value")


def _dots(frame: pd.DataFrame, **look: Any) -> Dots:
    columns: dict[str, Any] = {"value": "value", "low": "low", "high": "high"}
    return Dots(frame=frame, y="Strategy", series="Measure", facets=["Table"], **columns, **look)


def _ranking(rankings: pd.DataFrame) -> Figure:
    measures: dict[str, Sequence[str]] = {
        "overall": ("win_share", "ci_low", "ci_high"),
        "worst case": ("worst_share", "worst_low", "worst_high"),
    }
    frame = _side_by_side(rankings, measures)
    frame["contender"] &= frame["Measure"] == "overall"
    caption = (
        "Per player, with 95% intervals. The worst case is the lowest win share at any table with"
        " some other strategy."
    )
    chart = _dots(frame, reference="fair", marked="contender")
    return Figure("Each strategy’s win share, overall and at worst", chart, caption)


def _summary(rankings: pd.DataFrame) -> Table:
    rows = [
        (
            r.Table,
            r.strategy,
            words.share(r.worst_share, r.worst_low, r.worst_high),
            r.worst_opponents,
        )
        for r in rankings.dropna(subset="worst_share").itertuples()
    ]
    frame = pd.DataFrame(rows, columns=["Table", "Strategy", "Worst case", "Against"])
    return Table("Each strategy’s worst table", frame, folded=len(rows) > 10)


def _payoffs(payoffs: pd.DataFrame) -> list[Block]:
    alike = payoffs.dropna(subset="rival")
    chart = Heatmap(
        frame=alike,
        x="rival",
        y="strategy",
        facets=["Table"],
        reference="fair",
        names={"rival": "every rival plays", "strategy": "one player plays"},
    )
    caption = "The lone player’s win share. Read down a column for the best reply to that table."
    rows = [
        (
            row.Table,
            row.strategy,
            row.opponents,
            words.share(row.win_share, row.ci_low, row.ci_high),
        )
        for row in payoffs.itertuples()
    ]
    every = pd.DataFrame(rows, columns=["Table", "Strategy", "Against", "Win share"])
    figures = [Figure("One strategy against a table of another", chart, caption)] * bool(len(alike))
    return [*_invasions(alike), *figures, Table("Payoffs at every table", every, folded=True)]


def _invasions(alike: pd.DataFrame) -> list[str]:
    """Two strategies that each beat a table of the other: being the odd one out pays."""
    edge = alike["win_share"] - alike["fair"] - (alike["ci_high"] - alike["ci_low"])
    beats = alike.assign(edge=edge)[edge > 0]
    mine, theirs = ["cell", "strategy", "rival"], ["cell", "rival", "strategy"]
    both = beats.merge(beats, left_on=mine, right_on=theirs, suffixes=("", "_back"))
    both = both.assign(least=both[["edge", "edge_back"]].min(axis=1))
    return [
        f"Being the odd one out can pay. With {row.Table}, {row.strategy} wins"
        f" {words.percent(row.win_share)} against a table of {row.rival}, and {row.rival} wins"
        f" {words.percent(row.win_share_back)} against a table of {row.strategy}, where"
        f" {words.percent(row.fair)} is fair."
        for row in both.nlargest(1, "least").itertuples()
    ]


def _mixes(verdicts: pd.DataFrame, rankings: pd.DataFrame) -> list[Block]:
    measures: dict[str, Sequence[str]] = {
        "equilibrium": ("equilibrium", "equilibrium_low", "equilibrium_high"),
        "alpha-rank": ("alpha_rank", "alpha_low", "alpha_high"),
    }
    weights = _side_by_side(rankings, measures)
    if weights.empty:
        return []
    replies = {"against the equilibrium": ("reply_share", "reply_low", "reply_high")}
    chart = _dots(weights, label="weight", limits=(0, 1))
    caption = "The 95% intervals come from resampling the deals. Wide ones mean a delicate mix."
    return [
        _EQUILIBRIUM,
        Figure("Weight in the equilibrium, and under alpha-rank", chart, caption),
        Figure(
            "What each strategy wins against the equilibrium",
            _dots(_side_by_side(rankings, dict(replies)), reference="fair"),
            "Strategies in the mix win their fair share, and the others no more.",
        ),
        _verdicts(verdicts),
    ]


def _verdicts(verdicts: pd.DataFrame) -> Table:
    rows = [
        (
            row.Table,
            row.dominant if row.dominance == "dominant" else row.dominance,
            f"{row.line_ups:,} of {row.possible_line_ups:,}",
            words.percent(row.deviation_gain, 2),
            words.percent(row.gain_high, 2),
        )
        for row in verdicts.itertuples()
    ]
    columns = ["Table", "Dominant", "Line-ups", "Gain, measured", "Gain, at most"]
    title = "Dominance, and the win share that one player gains by leaving the equilibrium"
    return Table(title, pd.DataFrame(rows, columns=columns), folded=len(rows) > 10)
