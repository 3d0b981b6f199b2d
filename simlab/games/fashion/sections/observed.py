"""What happened in the games: when players locked, on what, and which colour ended on top."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from simlab.games.fashion.sections.policies import fixed_month, forced_month, sense
from simlab.report import words
from simlab.report.blocks import CHART_COLUMNS, Chart, Place, Section, TextTable
from simlab.report.ranking import by_sense
from simlab.report.study import Case, Study, grouped, is_rule_of_thumb, role_of

CARDS = {
    "yellow": "#f2c500",
    "green": "#2e9e4f",
    "red": "#d62f2f",
    "blue": "#2569d6",
    "pink": "#f28cc0",
}
_MOST_TABLES = 6
_MOST_CHOOSERS = 32
_CAUTION = (
    "This describes, and does not advise. Players lock because of how the game stands, so what "
    "those who locked in a month won is not what locking in that month would win you."
)
_METHOD = (
    "“Points ahead” are those of the colour taken less those of the best other free one. They "
    "leave out forced locks, and need “record”. This shows up to 32 players, each at one of its "
    "tables; the run’s table “locks” has them all."
)


def sections(study: Study) -> Iterator[Section]:
    ranks = by_sense(study, study.cases, sense)
    cases = [case for _, group in ranks for case in group]
    yield from _locks(study, cases)
    yield from _colours(study, cases)
    yield _leaders(study, ranks[0][1][:_MOST_TABLES])


def _recorded(study: Study, case: Case, *columns: str) -> pd.DataFrame:
    """A case's rows of `games`, which may be millions, so they are not copied."""
    games = study.tables["games"]
    cells = games["cell"].to_numpy()
    spans = (np.searchsorted(cells, [cell.index, cell.index + 1]) for cell in case.cells)
    first, *others = (games.iloc[start:end][list(columns)] for start, end in spans)
    return pd.concat([first, *others]) if others else first


def _median(values: np.ndarray) -> float:
    return float(np.median(values, overwrite_input=True)) if len(values) else np.nan


def _locks(study: Study, cases: list[Case]) -> Iterator[Section]:
    """For each strategy that chooses its month, at one table with each number of players."""
    seated = [(c, n, p) for c in cases for n, p in enumerate(c.cell.entrants) if not fixed_month(p)]
    seated.sort(key=lambda seat: (is_rule_of_thumb(seat[2]), -seat[2].budget))
    choosers = grouped(seated, lambda seat: (seat[0].names[seat[1]], seat[0].players))
    rows, points, medians, firsts = [], [], [], []
    for (name, _), ((case, entrant, player), *_) in list(choosers.items())[:_MOST_CHOOSERS]:
        roles, forced = {role_of(cell, entrant) for cell in case.cells}, forced_month(case.cell)
        locks = study.rows("locks", [case])
        rates = locks[locks["role"].isin(roles)].groupby("month")["lock_rate"].mean()
        if rates.empty:
            continue
        month = rates.index[np.searchsorted(rates.cumsum(), 0.5)]
        row = {"Player": f"{name}\n{words.commas(*case.caption)}", "Typical month": str(month)}
        row["Forced"] = words.rough(round(rates[rates.index >= forced].sum(), 6))
        if "games" in study.tables:
            games = _recorded(study, case, "role", "lock_month", "lock_lead")
            months, leads = (games[name].to_numpy() for name in ("lock_month", "lock_lead"))
            own = games["role"].isin(roles).to_numpy() & (months < forced) & ~np.isnan(leads)
            row["Points ahead"] = words.number(_median(leads[own]))
            if case.alike and len(games):
                first = _median(months.reshape(-1, case.players).min(axis=1))
                row["Table’s first lock"] = words.number(first)
                firsts.append((name, first))
        rows.append(row)
        points.append(rates.reset_index(name="value").assign(series=name, panel=case.caption[0]))
        medians += [] if is_rule_of_thumb(player) else [(name, month)]
    if not rows:
        return
    answer = ""
    for name, own in list(grouped(medians, lambda median: median[0]).items())[:1]:
        typical = words.span((month for _, month in own), words.number)
        claim = f"has locked by month {typical} in half its games."
        if early := [month for player, month in firsts if player == name]:
            months = words.span(early, words.number)
            claim += f" A table’s first lock typically comes in month {months}."
        answer = words.fitting(f"{name} {claim}", f"The strongest player {claim}")
    drawn = pd.concat(points).rename(columns={"month": "x"})
    chart = Chart("locks", "When players locked", "lines", drawn, "share of locks", "month")
    body = _CAUTION, chart, TextTable("Medians", rows, folded=True)
    place = (Place.DETAIL if answer else Place.GAME) + 5
    yield Section("locks", "When did players lock?", answer, None, body, (), [_METHOD], place)


def _colours(study: Study, cases: list[Case]) -> Iterator[Section]:
    recorded = [case for case in cases if case.cell.record][:1]
    if recorded and "games" in study.tables:
        taken = _recorded(study, recorded[0], "colour")["colour"].value_counts(normalize=True)
        rows = pd.DataFrame(
            {"x": c, "series": c, "value": taken.get(c, 0.0)}
            for c in dict.fromkeys([*CARDS, *taken.index])
        )
        title = words.commas("The colours taken in the recorded games", *recorded[0].caption)
        colours = dict.fromkeys(rows["x"], "grey") | CARDS
        chart = Chart("colours", title, "bars", rows, "share of locks", colours=colours)
        yield Section("colours", "Which colours were taken?", body=[chart], place=Place.GAME + 7)


def _leaders(study: Study, cases: list[Case]) -> Section:
    shared, labels = words.told_apart([case.caption for case in cases])
    rows = study.summary("leaders", cases, "month")
    rows = rows.rename(columns={"month": "x", "on_top_rate": "value"} | CHART_COLUMNS)
    rows = rows.drop(columns="fair").assign(series=[labels[n] for n in rows["case"]])
    title = words.commas("How often the colour with most points ends on top", shared)
    chart = Chart("leaders", title, "lines", rows, "ends on top", "alone on top after month")
    if len(cases) < len(study.cases):
        chart = replace(chart, caption="The run’s table “leaders” has the other players.")
    return Section(
        "leaders", "Does the top colour stay on top?", body=[chart], place=Place.GAME + 6
    )
