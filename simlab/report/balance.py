"""Is the game fair, close, open to the end, and worth playing well?"""

import pandas as pd

from simlab.report import words
from simlab.report.blocks import Block, Figure, Place, Section
from simlab.report.charts import Dots, Lines
from simlab.report.entries import all_alike, player_counts, table_names, varying
from simlab.report.evenness import seat_figure, seat_finding
from simlab.report.study import Study
from simlab.report.verdicts import sides

MOST_NAMED = 4

_RATES = {
    "seat_advantage": "best seat minus worst",
    "tie_rate": "shared victories",
    "comeback_rate": "winner was behind at half time",
    "decided_fraction": "part played when decided",
}
_COUNTS = {
    "rounds": "{round}s in a game",
    "decided_round": "{round} that decided it",
    "lead_changes": "changes of the lead",
    "winning_margin": "winning margin",
}


def sections(study: Study) -> list[Section]:
    if "balance" not in study.tables:
        return []
    measured = study.only(cell for cell in study.cells if cell.balance)
    if not measured.cells:
        return []
    names = table_names(measured)
    balance, seats = (
        frame.assign(Table=frame["cell"].map(names))
        for frame in map(measured.table, ("balance", "seats"))
    )
    whole = len(measured.cells) == len(study.cells)
    # Where all play alike, who wins is no question, so balance is what the run is about.
    only_balance = whole and all(map(all_alike, study.cells))
    place = Place.ANSWER if only_balance else Place.STUDY
    found = [_suspense(measured, balance, place), *_skill(measured, balance, place)]
    if whole:
        fairness = Section(
            "seats", "Seats", [seat_finding(study, seats)], [seat_figure(seats)], place
        )
        found = [fairness, *found, Section("ties", "")]
        found += [] if study.frame["capped_games"].any() else [Section("length", "")]
    return found + [Section("shares", ""), Section("matchups", "")] * only_balance


def _suspense(study: Study, balance: pd.DataFrame, place: int) -> Section:
    round_name = study.plan.game.round_name
    counts = {measure: text.format(round=round_name) for measure, text in _COUNTS.items()}
    if balance["value"][balance["measure"] == "rounds"].nunique() == 1 < len(study.cells):
        del counts["rounds"]  # the rules fix it
    body: list[Block] = [
        "Balance depends on how people play, so each figure names the strategies at the table. A"
        f" game is decided in the last {round_name} that changes who is on top. The winning margin"
        " is the top score minus the next, and is 0 in a tie.",
        Figure(
            "How fair and how open the game is",
            _dots(balance, _RATES, label="percent"),
            "Each panel has its own scale. Bars are 95% intervals."
            " Luck alone puts the best seat a little above the worst.",
        ),
        Figure(
            "How long and how close it is",
            _dots(balance, counts, label="mean", percent=False),
            "Means per game, with 95% intervals. Each panel has its own scale.",
        ),
    ]
    return Section("balance", "Balance", [_suspense_finding(balance)], body, place)


def _dots(
    balance: pd.DataFrame, measures: dict[str, str], label: str, percent: bool = True
) -> Dots:
    rows = pd.concat(balance[balance["measure"] == measure] for measure in measures)
    rows = rows.assign(Measure=rows["measure"].map(measures))
    return Dots(
        frame=rows,
        y="Table",
        series="players",
        facets=["Measure"],
        value="value",
        label=label,
        percent=percent,
        same_scale=False,
    )


def _suspense_finding(balance: pd.DataFrame) -> str:
    values = dict(list(balance.dropna(subset="value").groupby("measure")["value"]))
    changes = dict.fromkeys(f"{end:.1f}" for end in values["lead_changes"].agg(["min", "max"]))
    tables = words.listing(map("“{}”".format, balance["Table"].unique()), most=MOST_NAMED)
    where = f"At the tables {tables} ({player_counts(balance['players'])})"
    if "decided_fraction" not in values:
        return f"{where}, the game ends before anybody has moved."
    return (
        f"{where},"
        f" {words.span(values['comeback_rate'], 0)} of victories go to a player who was behind at"
        f" half time, the lead changes hands {' to '.join(changes)} times, and the game is decided"
        f" {words.span(values['decided_fraction'], 0)} of the way through."
        f" The victory is shared in {words.span(values['tie_rate'], 0)} of games."
    )


def _skill(study: Study, balance: pd.DataFrame, place: int) -> list[Section]:
    levels, edges = (balance[balance["measure"] == name] for name in ("skill", "skill_edge"))
    if edges.empty:
        return []
    chart = Lines(
        frame=levels,
        x="mistakes",
        value="value",
        series="Table",
        facets=varying(levels, "players"),
        reference="fair",
        names={"mistakes": "hero’s chance of a random move"},
    )
    caption = "Only the hero makes more mistakes, on the same deals. Bands are 95% intervals."
    body: list[Block] = [
        "In a game of pure luck, a player who moves at random would do as well as any other. The"
        " steeper a line falls, the more that table rewards skill.",
        Figure("Win share as the hero’s mistakes rise", chart, caption),
    ]
    return [Section("skill", "Skill against luck", [_skill_finding(study, edges)], body, place)]


def _skill_finding(study: Study, edges: pd.DataFrame) -> str:
    edges = edges.assign(side=sides(study, edges.assign(nothing=0.0), "value", "nothing"))
    tables = edges.groupby("Table", sort=False)
    clauses = [f"at “{name}” it {_loss(rows)}" for name, rows in list(tables)[:MOST_NAMED]]
    if len(tables) > MOST_NAMED:
        clauses = [f"over {len(tables):,} tables it {_loss(edges)}"]
    # An interrupted run may not have reached the highest level.
    moves = "all" if (edges["mistakes"] == 1).all() else words.span(edges["mistakes"], 0) + " of"
    return (
        f"When the hero makes {moves} its moves at random ({player_counts(edges['players'])}),"
        f" {'; '.join(clauses)}."
    )


def _loss(edges: pd.DataFrame) -> str:
    if not edges["side"].any():
        return "is not shown to lose anything"
    if edges["side"].min() < 0 < edges["side"].max():
        loss, gain = 100 * edges["value"].max(), -100 * edges["value"].min()
        return f"ranges from losing {loss:.0f} percentage points of win share to gaining {gain:.0f}"
    gains = (edges["side"] <= 0).all()
    amounts = -edges["value"] if gains else edges["value"]
    span = words.span(amounts, 0).replace("%", "")
    return f"{'gains' if gains else 'loses'} {span} percentage points of win share"
