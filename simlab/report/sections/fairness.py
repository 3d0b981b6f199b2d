"""What the game is like: its ties, length, comebacks, skill and its own measures."""

import math
from collections.abc import Iterator

import pandas as pd

from simlab.analysis.intervals import ALPHA
from simlab.report import words
from simlab.report.blocks import CHART_COLUMNS, Chart, Place, Section, Table
from simlab.report.sections.choosing import labelled, ranked, scoped
from simlab.report.sections.exam import withheld
from simlab.report.study import FAILED, Sense, Study, common_sense

_BALANCE = {
    "comeback_rate": ("Comebacks", words.share),
    "lead_changes": ("Lead changes", words.mean),
    "decided_fraction": ("Decided after", words.share),
    "winning_margin": ("Winning margin", words.mean),
}
_MEANINGS = (
    "Comebacks are wins by a player who was behind at half time. A game is decided after that part "
    "of its length from which the same player stays on top."
)


def character(study: Study, sense: Sense = common_sense) -> Iterator[Section]:
    level, judged, cases = ranked(study, study.cases, sense)
    shared, labels = labelled(cases)
    cells, rows = study.summary("cells", cases), [{"Table": label} for label in labels]
    rounds, rivals = f"{study.plan.game.round_name}s", any(case.has_rivals for case in cases)
    varies = not math.isclose(cells["mean_rounds"].min(), cells["mean_rounds"].max()) or bool(
        (cells["rounds_high"] - cells["rounds_low"]).between(1e-9, 1e300).any()
    )
    for row, cell in zip(rows, cells.itertuples(), strict=True):
        if rivals:
            row["Ties"] = words.stacked(words.share(cell.tie_rate, cell.tie_low, cell.tie_high))
        if varies:
            length = words.mean(cell.mean_rounds, cell.rounds_low, cell.rounds_high)
            row[words.capital(rounds)] = words.stacked(length)
    first, facts = cells[:judged], []
    if varies:
        lengths = words.span(first["mean_rounds"].round(1), words.number)
        facts.append(f"A game lasts {lengths} {rounds} on average.")
    if rivals:
        ties = f"{words.span(first['tie_rate'], words.rough)} of games are tied."
        never = f"No game was tied, so under {words.at_most(100 * first['tie_high'].max())}% are."
        facts.append(ties if first["tie_rate"].any() else never)
    if "balance" in study.tables and rivals:
        balance = study.summary("balance", cases, "measure")
        for each in balance[balance["measure"].isin(_BALANCE)].itertuples():
            heading, write = _BALANCE[each.measure]
            rows[each.case][heading] = words.stacked(write(each.value, each.ci_low, each.ci_high))
        comebacks = balance[balance["case"] < judged].query("measure == 'comeback_rate'")["value"]
        if len(comebacks):
            late = words.span(comebacks, words.rough)
            facts[:-1] = [f"{late} of wins come from behind at half time."]
    if not facts:
        return
    answer = scoped(study, cases[0], " ".join(facts)) if level >= 0 else ""
    rest = Table(words.commas("Every table", shared), rows, folded=True)
    shared, labels = labelled(cases[:judged])
    yield Section(
        "balance",
        "What are the games like?",
        withheld("ties or length") if level == FAILED else answer,
        Table(shared, [row | {"Table": label} for row, label in zip(rows, labels, strict=False)]),
        [rest] if len(cases) > judged else [],
        notes=[_MEANINGS] if any("Decided after" in row for row in rows) else [],
        place=Place.GAME + 2,
    )


def skill(study: Study, sense: Sense = common_sense) -> Iterator[Section]:
    if "balance" not in study.tables or not study.decisions:
        return
    measured = set(study.tables["balance"].query("measure == 'skill_edge'")["cell"])
    # Earlier formats measured skill by wins, whatever the game is played for.
    cases = [c for c in study.cases if c.cell.index in measured]
    if not (cases := [c for c in cases if c.is_scored == c.cell.compares_scores]):
        return
    level, judged, cases = ranked(study, cases, sense)
    is_scored = cases[0].is_scored
    cases = [case for case in cases if case.is_scored == is_scored]
    edges = study.rows("balance", cases[:judged]).query("measure == 'skill_edge'")
    cost = f"wins {words.span((100 * edges['value']).round(), words.number)} fewer games in 100"
    if is_scored:
        cost = f"scores {words.span(edges['value'], words.number)} less a game"
    answer = "At some tables, these games do not show that moving at random does any worse."
    if (study.signs(edges, "value", 0, ALPHA) > 0).all():
        mover = "a team that" if cases[0].cell.match.roles.count(0) > 1 else "a player who"
        answer = f"Skill pays: {mover} moves at random instead {cost}."
    rows = study.summary("balance", cases, "measure", "mistakes").query("measure == 'skill'")
    rows = rows.rename(columns=CHART_COLUMNS).assign(
        x=100 * rows["mistakes"],
        series=[cases[n].names[0] if cases[n].alike else cases[n].who for n in rows["case"]],
        panel=[words.commas(cases[n].parts[0], *cases[n].parts[2:]) for n in rows["case"]],
    )
    label, rows = ("mean score", rows.drop(columns="fair")) if is_scored else ("win share", rows)
    who = "a team that" if cases[0].cell.match.has_teams else "one player who"
    title = f"{words.capital(label)} of {who} makes mistakes"
    x_label = "moves made at random (%)"
    chart = Chart("skill", title, "lines", rows, label, x_label, percent=not is_scored)
    answer = withheld("skill") if level == FAILED else scoped(study, cases[0], answer)
    yield Section("skill", "Skill or luck?", answer, body=[chart], place=Place.GAME + 3)


def measures(study: Study) -> Iterator[Section]:
    if "measures" not in study.tables:
        return
    shared, labels = labelled(study.cases)
    rows = [{"Table": label} for label in labels]
    means, charts = study.summary("measures", study.cases, "measure", "role"), []
    for name, cards in study.plan.game.measures_by_card.items():
        own, means = (means[means["measure"].isin(cards) == flag] for flag in (True, False))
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
    table = Table(words.commas("Means for one game", shared), rows) if len(means) else None
    yield Section("measures", "The game’s own measures", "", table, charts, place=Place.GAME)
