"""What the game is like: its seats, ties, length, comebacks, skill and its own measures."""

import math
from collections.abc import Iterator

import pandas as pd

from simlab.analysis.intervals import ALPHA
from simlab.report import words
from simlab.report.blocks import CHART_COLUMNS, Chart, Place, Section, Table
from simlab.report.contests import entries
from simlab.report.study import Case, Sense, Study, by_sense, common_sense, grouped

# Every report asks this, and one in twenty must not find a fair game unfair.
_RISK = 0.001
_MOST_DRAWN = 6
_BALANCE = {
    "comeback_rate": ("Comebacks", words.share),
    "lead_changes": ("Lead changes", words.mean),
    "decided_fraction": ("Decided after", words.share),
    "winning_margin": ("Winning margin", words.mean),
}
_BY_WINS = "Seats are compared by who ends on top, and not by their scores."
_MEANINGS = (
    "Comebacks are wins by a player who was behind at half time. A game is decided after that part "
    "of its length from which the same player stays on top."
)


def _ranked(study: Study, cases: list[Case], sense: Sense) -> tuple[float, int, list[Case]]:
    """The cases, led by those that an answer may come from; their sense, and their number."""
    ranks = by_sense(cases, sense)
    level, first = ranks[0]
    first = [case for case in first if case.rules == study.base_rules] or first
    # Of the heroes that were tried at a table, the weaker ones say less about real play.
    heroes = [e for e in entries(study) if e.rivals and not e.case.alike]
    tried = grouped(sorted(heroes, key=lambda entry: -entry.value), lambda entry: entry.setting)
    own = set(first)
    weaker = {e.case for g in tried.values() for e in [e for e in g if e.case in own][1:]}
    first = [case for case in first if case not in weaker]
    return level, len(first), list(dict.fromkeys([*first, *(c for _, g in ranks for c in g)]))


def _scoped(study: Study, first: Case, answer: str) -> str:
    """Where rules are swept, an answer says which it is about."""
    if not first.rules or first.rules != study.base_rules:
        return answer
    return words.fitting(f"Under the base rules, {answer[0].lower()}{answer[1:]}", answer)


def _labelled(cases: list[Case]) -> tuple[str, list[str]]:
    return words.told_apart([case.parts for case in cases])


def unequal_seats(study: Study, cases: list[Case]) -> pd.DataFrame:
    """The seats that are shown, with every seed, to win more or less than a fair share."""
    rows = study.rows("seats", cases)
    rows["side"] = study.sides(rows, "win_share", rows["fair"], _RISK)
    seats = rows.groupby(["case", "seat"])[["side", "win_share", "fair"]].mean()
    return seats[seats["side"].abs() == 1].reset_index()


def seats(study: Study, sense: Sense = common_sense) -> Iterator[Section]:
    # Where seats are not rotated, a seat's share is that of whoever sits in it.
    cases = [case for case in study.cases if case.players > 1 and (case.rotated or case.alike)]
    if not cases:
        return
    level, judged, cases = _ranked(study, cases, sense)
    shares = study.summary("seats", cases, "seat")
    shared, labels = _labelled(cases[: min(judged, _MOST_DRAWN)])
    rows = shares[shares["case"] < len(labels)].rename(columns=CHART_COLUMNS)
    rows["x"], rows["panel"] = rows["seat"].map("seat {}".format), [labels[n] for n in rows["case"]]
    title = words.commas("Win share by seat", shared)
    some = f"This is {len(labels)} of the {len(cases):,} tables." * (len(labels) < len(cases))
    body: list[Chart | Table] = [Chart("seats", title, "bars", rows, caption=some)]
    if len(cases) > judged or level < 0:
        body.append(_seat_table(cases, shares, "Seats at every table"))
    answer = _seat_answer(study, cases[:judged], shares[shares["case"] < judged], level)
    asked = any(case.cell.balance for case in cases) or all(case.alike for case in cases)
    yield Section(
        "seats",
        "Are the seats fair?",
        _scoped(study, cases[0], answer),
        _seat_table(cases[:judged], shares) if level >= 0 else None,
        body,
        [_BY_WINS] * study.is_scored(cases[0]),
        notes=[
            f"The answer on seats rests on the tables with the most sensible play: {judged:,} of "
            f"{len(cases):,}. A seat counts as better or worse only if luck would give such a gap "
            "in one run of a thousand."
        ],
        place=Place.STRATEGIES + 1 if asked else Place.GAME + 1,
    )


def _seat_answer(study: Study, cases: list[Case], shares: pd.DataFrame, level: float) -> str:
    if level < 0:
        return "Nobody would really play like this, so these games do not show if seats are fair."
    unequal = unequal_seats(study, cases)
    if unequal.empty:
        gap = words.points(max((shares["win_share"] - shares["fair"]).abs().max(), 0.001))
        return f"No seat is clearly better than another: each came within {gap} of a fair share."
    seat = unequal.loc[(unequal["win_share"] - unequal["fair"]).abs().idxmax()]
    case = cases[int(seat["case"])]
    own, fair = words.percent(seat["win_share"]), words.percent(seat["fair"])
    claim = f"seat {seat['seat']:.0f} wins {own}, where a fair share is {fair}."
    parts = case.parts[:-1] if case.rules == study.base_rules else case.parts
    tables = f"With {words.commas(*parts)}", f"With {case.parts[0]}"
    return words.fitting(*(f"Seats matter. {where}, {claim}" for where in tables))


def _seat_table(cases: list[Case], shares: pd.DataFrame, folded_as: str = "") -> Table:
    shared, labels = _labelled(cases)
    by_case, rows = grouped(shares.itertuples(), lambda seat: seat.case), []
    for number, label in enumerate(labels):
        own = sorted(by_case[number], key=lambda seat: seat.win_share)
        most, least = (f"{words.percent(s.win_share)}\nseat {s.seat}" for s in (own[-1], own[0]))
        fair = words.percent(own[0].fair)
        rows.append({"Table": label, "Highest": most, "Lowest": least, "Fair share": fair})
    return Table(words.commas(folded_as, shared), rows, bool(folded_as))


def character(study: Study, sense: Sense = common_sense) -> Iterator[Section]:
    level, judged, cases = _ranked(study, study.cases, sense)
    shared, labels = _labelled(cases)
    cells, rows = study.summary("cells", cases), [{"Table": label} for label in labels]
    rounds, rivals = f"{study.plan.game.round_name}s", any(case.players > 1 for case in cases)
    varies = not math.isclose(cells["rounds_low"].min(), cells["rounds_high"].max())
    for row, cell in zip(rows, cells.itertuples(), strict=True):
        if rivals:
            row["Ties"] = _stacked(words.share(cell.tie_rate, cell.tie_low, cell.tie_high))
        if varies:
            length = words.mean(cell.mean_rounds, cell.rounds_low, cell.rounds_high)
            row[words.capital(rounds)] = _stacked(length)
    first, facts = cells[:judged], []
    if varies:
        lengths = words.span(first["mean_rounds"].round(1), words.number)
        facts.append(f"A game lasts {lengths} {rounds} on average.")
    if rivals:
        ties = f"{words.span(first['tie_rate'], words.rough)} of games are tied."
        facts.append(ties if first["tie_rate"].any() else "No game was tied.")
    if "balance" in study.tables:
        balance = study.summary("balance", cases, "measure")
        for each in balance[balance["measure"].isin(_BALANCE)].itertuples():
            heading, write = _BALANCE[each.measure]
            rows[each.case][heading] = _stacked(write(each.value, each.ci_low, each.ci_high))
        comebacks = balance[balance["case"] < judged].query("measure == 'comeback_rate'")["value"]
        if len(comebacks):
            late = words.span(comebacks, words.rough)
            facts[:-1] = [f"{late} of wins come from behind at half time."]
    if not facts:
        return
    rest = Table(words.commas("Every table", shared), rows, folded=True)
    shared, labels = _labelled(cases[:judged])
    yield Section(
        "balance",
        "What are the games like?",
        _scoped(study, cases[0], " ".join(facts)) if level >= 0 else "",
        Table(shared, [row | {"Table": label} for row, label in zip(rows, labels, strict=False)]),
        [rest] if len(cases) > judged else [],
        notes=[_MEANINGS] if "balance" in study.tables else [],
        place=Place.GAME + 2,
    )


def skill(study: Study, sense: Sense = common_sense) -> Iterator[Section]:
    if "balance" not in study.tables or not study.decisions:
        return
    measured = set(study.tables["balance"].query("measure == 'skill_edge'")["cell"])
    if not (cases := [c for c in study.cases if c.players > 1 and c.cell.index in measured]):
        return
    _, judged, cases = _ranked(study, cases, sense)
    edges = study.rows("balance", cases[:judged]).query("measure == 'skill_edge'")
    cost = words.span(100 * edges["value"], lambda points: words.number(round(points)))
    answer = "At some tables, these games do not show that moving at random does any worse."
    if (study.sides(edges, "value", 0, ALPHA) > 0).all():
        answer = f"Skill pays: a player who moves at random instead wins {cost} fewer games in 100."
    rows = study.summary("balance", cases, "measure", "mistakes").query("measure == 'skill'")
    rows = rows.rename(columns=CHART_COLUMNS).assign(
        x=100 * rows["mistakes"],
        series=[cases[n].names[0] if cases[n].alike else cases[n].who for n in rows["case"]],
        panel=[words.commas(cases[n].parts[0], *cases[n].parts[2:]) for n in rows["case"]],
    )
    title, x_label = "Win share of one player who makes mistakes", "moves made at random (%)"
    chart = Chart("skill", title, "lines", rows, x_label=x_label)
    answer = _scoped(study, cases[0], answer)
    yield Section("skill", "Skill or luck?", answer, body=[chart], place=Place.GAME + 3)


def measures(study: Study) -> Iterator[Section]:
    if "measures" not in study.tables:
        return
    shared, labels = _labelled(study.cases)
    rows = [{"Table": label} for label in labels]
    for each in study.summary("measures", study.cases, "measure", "role").itertuples():
        heading = each.measure if pd.isna(each.role) else f"{each.measure}, {each.role}"
        rows[each.case][heading] = _stacked(words.mean(each.mean, each.ci_low, each.ci_high))
    table = Table(words.commas("Means for one game", shared), rows)
    yield Section("measures", "The game’s own measures", table=table, place=Place.GAME)


def _stacked(figure: str) -> str:
    """With its interval as small print."""
    return figure.replace(" (", "\n(")
