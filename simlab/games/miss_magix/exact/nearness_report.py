"""How near the heroes that were only simulated come to the exact best reply."""

import pandas as pd

from simlab.plan import Cell
from simlab.report import words
from simlab.report.blocks import Block, Figure, Place, Section
from simlab.report.charts import Dots
from simlab.report.entries import Entry, commas, entries, grouped
from simlab.report.study import Study

_MOST_TOLD = 4


def field_of(cell: Cell) -> str:
    """All that the best reply depends on."""
    match = cell.fixtures[0].match
    return repr((match.rules, match.rotate, [player.identity for player in match.lineup[1:]]))


def nearness_section(study: Study, exact: pd.DataFrame) -> Section | None:
    solved = [study.plan.cells[index] for index in exact["cell"]]
    best = dict(zip(map(field_of, solved), exact["best_reply_share"], strict=True))
    heroes = [e for e in entries(study) if e.cell.seating == "hero" and not e.cell.exact]
    tables = grouped((hero for hero in heroes if field_of(hero.cell) in best), _table)
    if not tables:
        return None
    sentences, rows = [], []
    for table, some in tables.items():
        most = best[field_of(some[0].cell)]
        results = words.listing((f"{hero.name} wins {hero.text}" for hero in some), most=_MOST_TOLD)
        sentences.append(f"With {table}, the best reply wins {words.percent(most)}; {results}.")
        rows += [hero.row(Table=table, Hero=hero.name, best=most) for hero in some]
    chart = Dots(
        frame=pd.DataFrame(rows),
        y="Hero",
        facets=["Table"],
        reference="fair",
        exact="best",
        exact_label="exact best reply",
    )
    caption = "Simulated shares with 95% intervals, beside the most that any strategy could win."
    body: list[Block] = [Figure("Each hero beside the best reply", chart, caption)]
    title = "How near to the best reply?"
    return Section("nearness", title, sentences[:_MOST_TOLD], body, Place.ANSWER)


def _table(hero: Entry) -> str:
    return commas(f"{hero.players} players against {hero.against}", hero.setting)
