"""Skill or luck: what a player loses by moving at random."""

from collections.abc import Iterator

from simlab.analysis.intervals import ALPHA
from simlab.report import words
from simlab.report.blocks import CHART_COLUMNS, Chart, Place, Section
from simlab.report.ranking import FAILED, Sense, common_sense, ranked, scoped
from simlab.report.sections.exam import withheld
from simlab.report.study import Study


def section(study: Study, sense: Sense = common_sense) -> Iterator[Section]:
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
        panel=[words.commas(cases[n].caption.players, *cases[n].caption[2:]) for n in rows["case"]],
    )
    label, rows = cases[0].metric.name, rows.drop(columns="fair") if is_scored else rows
    who = "a team that" if cases[0].cell.match.has_teams else "one player who"
    title = f"{words.capital(label)} of {who} makes mistakes"
    x_label = "moves made at random (%)"
    chart = Chart("skill", title, "lines", rows, label, x_label, percent=not is_scored)
    answer = withheld("skill") if level == FAILED else scoped(study, cases[0], answer)
    yield Section("skill", "Skill or luck?", answer, body=[chart], place=Place.GAME + 3)
