"""What locking now is worth against waiting, from positions that were played out both ways."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from simlab.analysis.comparisons import BATCHES
from simlab.analysis.intervals import critical_value, linearise, sum_of_squares
from simlab.games.fashion.sections.policies import sense
from simlab.report import words
from simlab.report.blocks import Place, Section, Table
from simlab.report.study import Case, Study, grouped

FEWEST = 400  # positions behind a figure
_MOST_TABLES = 4
_BY = ["unlocked", "lead", "month"]
# Each group's name, and the last number in it.
_UNLOCKED = {"0": 0, "1": 1, "2 or more": np.inf}
_LEADS = {"0 or 1": 1, "2 or 3": 3, "4 or more": np.inf}
_MONTH_ENDS = 1, 3, 5, 8
_READING = (
    "Count each free colour: its points, plus your cards of it, plus 1 for a pair in the row. Your "
    "lead is the highest count less the next. A figure is how many more games in 100 you win by "
    "locking now than by waiting. “Close” is too close to call, and a blank was too rare to tell."
)
_METHOD = (
    "Each position of the recorded games was played out twice on the same cards: once locking the "
    "colour that the player picks, and once waiting, after which the player decides as usual. So "
    "waiting is worth more to a player who locks well. Later months hold only those who had chosen "
    "to wait until then. Numbers of players are taken together.",
    "± is a 95% interval that allows for the positions of one deal being alike. A verdict also "
    f"allows for the number of figures in its table. A figure needs {FEWEST} positions.",
)


def section(study: Study) -> Iterator[Section]:
    if "reversals" not in study.tables:
        return
    rows = study.tables["reversals"]
    # Cells of one case may differ in whether they were reversed.
    cases = {study.case_of[cell]: cell for cell in rows["cell"].unique().tolist()}
    ranked = [case for _, group in study.by_sense(cases, sense) for case in group]
    kinds = list(grouped(ranked, lambda case: case.parts[1:]).values())
    body: list[str | Table] = [_READING]
    answers = []
    for kind in kinds[:_MOST_TABLES]:
        own = rows[rows["cell"].isin([cases[case] for case in kind])]
        if kind[0].cell.seating == "hero" and not kind[0].alike:
            own = own[own["role"] == "hero"]
        figures = worth(own.assign(**_groups(own, kind[0].cell.rules.months)), _BY)
        players = words.runs((case.players for case in kind), "or")
        title = words.commas(*kind[0].parts[1:], f"{players} players", f"{len(own):,} positions")
        body += [Table(title, _rows(figures), grid=True)] * bool(len(figures))
        body += _own_locks(own[own["locked"]])
        answers.append(_answer(figures, kind[0]))
    left_out = f"{len(kinds) - _MOST_TABLES} more kinds of table are in the run’s “reversals”."
    yield Section(
        "waiting",
        "Should I lock now, or wait?",
        answers[0],
        body=body + [left_out] * (len(kinds) > _MOST_TABLES),
        notes=_METHOD,
        place=Place.QUESTION + 1,
    )


def _groups(rows: pd.DataFrame, months: int) -> dict[str, pd.Series]:
    ends = [*(end for end in _MONTH_ENDS if end < months - 1), months - 1]
    spans = zip([0, *ends], ends, strict=False)
    by_month = {"Month " + words.span([a + 1, b], str): b for a, b in spans}
    every: list[Mapping[str, float]] = [_UNLOCKED, _LEADS, by_month]
    return {
        column: pd.cut(rows[column], [-1, *groups.values()], labels=list(groups))
        for column, groups in zip(_BY, every, strict=True)
    }


def worth(rows: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """Locking less waiting, with a 95% margin, and the `side` of 0 that it is shown to be on."""
    rows = rows.assign(gain=rows["locking"] - rows["waiting"], batch=rows["deal"] % BATCHES)
    gains = rows.groupby([*by, "batch"], observed=True)["gain"]
    sums, counts = (each.unstack(fill_value=0) for each in (gains.sum(), gains.size()))
    enough = counts.sum(axis=1) >= FEWEST
    sums, counts = sums[enough], counts[enough]
    value, errors = linearise(sums.to_numpy(), counts.to_numpy())
    batches, error = np.count_nonzero(counts, axis=1), np.sqrt(sum_of_squares(errors))
    is_clear = np.abs(value) > critical_value(batches, len(value)) * error
    columns = {"value": value, "margin": critical_value(batches) * error}
    return pd.DataFrame(columns | {"side": np.sign(value) * is_clear}, sums.index).reset_index()


def _own_locks(rows: pd.DataFrame) -> list[str]:
    if len(rows) < FEWEST:
        return []
    (figure,) = worth(rows, ["locked"]).itertuples()
    return [
        f"The locks that these players chose, typically in month {rows['month'].median():g}, "
        f"were worth {_gain(figure)}. A player can go by more than this table does."
    ]


def _rows(figures: pd.DataFrame) -> list[dict[str, str]]:
    blank = dict.fromkeys(figures["month"].cat.categories, "")
    return [
        {"Rivals unlocked": unlocked, "Your lead": lead}
        | blank
        | {figure.month: _text(figure) for figure in row.itertuples()}
        for (unlocked, lead), row in figures.groupby(_BY[:2], observed=True)
    ]


def _text(figure: Any) -> str:
    verdict = {1: "LOCK", 0: "close", -1: "wait"}[figure.side]
    return f"{verdict}\n{_gain(figure)}"


def _gain(figure: Any) -> str:
    gain = "+" * (figure.value >= 0.0005) + words.points(figure.value).removesuffix(" points")
    return f"{gain} ±{100 * figure.margin:.1f}"


def _answer(figures: pd.DataFrame, case: Case) -> str:
    locks = figures[figures["side"] > 0]
    if not figures["side"].any():
        return "These games are too few to show when locking beats waiting."
    claim = "no lead alone makes locking now clearly better than waiting."
    if len(locks):
        # Each of these holds of every verdict to lock.
        lead, month = (locks[column].min().split() for column in ("lead", "month"))
        needs = [f"from month {month[1]}"] * (month[1] != "1")
        needs += [f"at {lead[0]} or more"] * (lead[0] != "0")
        needs += ["with a rival unlocked"] * (locks["unlocked"].min() != "0")
        claim = "the table shows where locking now beats waiting."
        if needs:
            claim = f"a lead alone is a clear reason to lock only {words.commas(*needs)}."
    who = f"Among {min(case.names, key=len)} players" if case.alike else f"For {case.who}"
    return words.fitting(f"{who}, {claim}", words.capital(claim))
