"""What the games are like: their ties, length and comebacks."""

import math
from collections.abc import Iterator

from simlab.report import words
from simlab.report.blocks import Place, Section, TextTable
from simlab.report.ranking import FAILED, Sense, common_sense, labelled, ranked, scoped
from simlab.report.sections.exam import withheld
from simlab.report.study import Study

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


def section(study: Study, sense: Sense = common_sense) -> Iterator[Section]:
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
    rest = TextTable(words.commas("Every table", shared), rows, folded=True)
    shared, labels = labelled(cases[:judged])
    yield Section(
        "balance",
        "What are the games like?",
        withheld("ties or length") if level == FAILED else answer,
        TextTable(
            shared, [row | {"Table": label} for row, label in zip(rows, labels, strict=False)]
        ),
        [rest] if len(cases) > judged else [],
        notes=[_MEANINGS] if any("Decided after" in row for row in rows) else [],
        place=Place.GAME + 2,
    )
