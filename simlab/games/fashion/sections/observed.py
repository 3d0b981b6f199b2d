"""What happened in the games: when players locked, on what, and whether early leads held."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from simlab.games.fashion.sections.policies import fixed_month, forced_month, sense
from simlab.report import words
from simlab.report.blocks import Chart, Place, Section, Table
from simlab.report.study import Case, Study, by_sense, grouped, is_rule_of_thumb

CARDS = {
    "yellow": "#f2c500",
    "green": "#2e9e4f",
    "red": "#d62f2f",
    "blue": "#2569d6",
    "pink": "#f28cc0",
}
_MOST_TABLES = 6
_CAUTION = (
    "This describes, and does not advise. Players lock because of how the game stands, so what "
    "those who locked in a month won is not what locking in that month would win you."
)
_LEAD = (
    "The lead is in points, of the colour taken over the best other free one. It leaves out forced "
    "locks, and needs “record”."
)


def sections(study: Study) -> Iterator[Section]:
    ranks = by_sense(study.cases, sense)
    yield from _locks(study, [case for _, group in ranks for case in group])
    yield from _colours(study, [case for _, group in ranks for case in group])
    yield _leaders(study, ranks[0][1][:_MOST_TABLES])


def _locks(study: Study, cases: list[Case]) -> Iterator[Section]:
    # For each strategy that chooses its month, its most sensible table with each number of players.
    choosers: dict[tuple[str, int], tuple[Case, list[tuple[int, str]]]] = {}
    strong: dict[str, int] = {}
    for case in cases:
        for entrant, (name, player) in enumerate(zip(case.names, case.cell.entrants, strict=True)):
            if not fixed_month(player):
                hero = case.cell.seating == "hero"
                roles = [
                    (c.index, ("hero", "field")[entrant] if hero else c.entrants[entrant].label)
                    for c in case.cells
                ]
                choosers.setdefault((name, case.players), (case, roles))
                strong |= {} if is_rule_of_thumb(player) else {name: player.budget}
    locks = study.tables["locks"].groupby(["cell", "role"])
    games = study.tables["games"].groupby(["cell", "role"]) if "games" in study.tables else None
    rows, points, medians = [], [], []
    for (name, _), (case, roles) in sorted(
        choosers.items(), key=lambda c: -strong.get(c[0][0], -1)
    )[:48]:
        if not all(role in locks.indices for role in roles):
            continue
        rates = pd.concat(map(locks.get_group, roles)).groupby("month")["lock_rate"].mean()
        month, forced = rates.index[np.searchsorted(rates.cumsum(), 0.5)], forced_month(case.cell)
        row = {"Player": f"{name}\n{words.commas(*case.parts)}", "Typical month": str(month)}
        row["Forced"] = words.rough(round(rates[rates.index >= forced].sum(), 6))
        if games is not None and all(role in games.indices for role in roles):
            recorded = pd.concat(map(games.get_group, roles))
            leads = recorded["lock_lead"][recorded["lock_month"] < forced].dropna()
            row["Typical lead"] = words.number(leads.median()) if len(leads) else words.MISSING
        rows.append(row)
        medians.append((name, month))
        points += [
            {"x": x, "value": v, "series": name, "panel": case.parts[0]} for x, v in rates.items()
        ]
    if not rows:
        return
    name, own = next(iter(grouped(medians, lambda median: median[0]).items()))
    claim = f"typically locks in month {words.span((month for _, month in own), str)}."
    answer = words.fitting(f"{name} {claim}", f"The strongest player {claim}") * (name in strong)
    chart = Chart(
        "locks", "When players locked", "lines", pd.DataFrame(points), "part of locks", "month"
    )
    table = Table("Median months and leads", rows, folded=not answer)
    yield Section(
        "locks",
        "When did players lock?",
        answer,
        body=[_CAUTION, chart, table],
        notes=[
            _LEAD,
            "Each strategy is shown at one of its tables. The run’s table “locks” has them all.",
        ],
        place=Place.DETAIL + 5 if answer else Place.GAME + 5,
    )


def _colours(study: Study, cases: list[Case]) -> Iterator[Section]:
    recorded = [case for case in cases if case.cell.record][:1]
    if recorded and "games" in study.tables:
        taken = study.rows("games", recorded)["colour"].value_counts(normalize=True)
        rows = pd.DataFrame(
            {"x": c, "series": c, "value": taken.get(c, 0.0)}
            for c in dict.fromkeys([*CARDS, *taken.index])
        )
        title = words.commas("The colours taken in the recorded games", *recorded[0].parts)
        colours = dict.fromkeys(rows["x"], "grey") | CARDS
        chart = Chart("colours", title, "bars", rows, "part of locks", colours=colours)
        yield Section("colours", "Which colours were taken?", body=[chart], place=Place.GAME + 7)


def _leaders(study: Study, cases: list[Case]) -> Section:
    shared, labels = words.told_apart([case.parts for case in cases])
    rows = study.summary("leaders", cases, "month")
    names = {"month": "x", "on_top_rate": "value", "ci_low": "low", "ci_high": "high"}
    rows = (
        rows.rename(columns=names)
        .drop(columns="fair")
        .assign(series=[labels[n] for n in rows["case"]])
    )
    title = words.commas("How often the colour in the lead ends on top", shared)
    chart = Chart("leaders", title, "lines", rows, "ends on top", "leads alone after month")
    return Section("leaders", "Does an early lead hold?", body=[chart], place=Place.GAME + 6)
