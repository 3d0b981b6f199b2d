"""Whether a run's experts passed their exams, and so may judge the game."""

from collections.abc import Iterator

import pandas as pd

from simlab.report import words
from simlab.report.blocks import Place, Section, TextTable
from simlab.report.study import Study

_TITLE = "Can the expert be trusted?"
_WHAT_TO_TRY = (
    "To make it stronger, give it a strategy of yours as its “base”, more “training”, or a static "
    "method “features” in the game. The tables keep their numbers."
)
_METHOD = (
    "In an exam, each challenger takes the expert’s place in one seat, on the same deals. “reply” "
    "is a network that has trained against the expert. The expert fails if a challenger clearly "
    "gains over 5 points of win share, or over a tenth of the score’s standard deviation. A reply "
    "is a floor: a better one may gain more."
)


def withheld(topic: str) -> str:
    """What a section answers in place of a verdict, when an expert has failed."""
    return f"No verdict on {topic}: the expert failed its exam."


def section(study: Study) -> Iterator[Section]:
    if "exams" not in study.tables:
        return
    rows, failed = study.exams, study.failures
    worst = next(pd.concat([failed, rows]).itertuples())
    is_one_expert = _count_experts(rows) == 1
    every = TextTable(
        "Every challenger in every seat", _rows(study, rows.sort_index()), folded=True
    )
    leading = ["strategy", "cell"] if study.axes else ["challenger"]
    table = _rows(study, (rows if failed.empty else failed).drop_duplicates(leading))
    title = "The largest gains from taking the expert’s place"
    if failed.empty:
        gain, seat = _gain(study, worst, worst.gain), _in_seat(worst)
        answer = f"The best challenger, “{worst.challenger}”{seat}, gains {gain} on it."
        if worst.gain <= 0:
            answer = "No challenger did better in its place."
        who = f"{'The' if is_one_expert else 'Every'} expert passed its exam"
        answer = words.fitting(f"{who}. {answer}", f"{who}. No challenger gains over {gain}.")
        yield Section(
            "exam", _TITLE, answer, TextTable(title, table), [every], (), [_METHOD], Place.GAME + 5
        )
        return
    who = "The expert" if is_one_expert else "An expert"
    beaten = f"gains {_gain(study, worst, worst.gain)}{_in_seat(worst)}"
    rest = "So it gives no verdict on seats, ties, length or rules."
    answers = (
        f"{who} failed its exam: {name} {beaten}. {rest}"
        for name in (f"“{worst.challenger}”", "a challenger")
    )
    answer, first = words.fitting(*answers), Place.QUESTION - 9
    yield Section(
        "exam", _TITLE, answer, TextTable(title, table), [every], [_WHAT_TO_TRY], [_METHOD], first
    )


def _count_experts(rows: pd.DataFrame) -> int:
    distinct = rows.drop_duplicates(["challenger", "seat", "gain"])
    return len(distinct.query("challenger == 'reply' and seat == 1"))


def _in_seat(row: pd.Series) -> str:
    return f" in seat {row.seat}" if row.players > 1 else ""


def _gain(study: Study, row: pd.Series, value: float) -> str:
    if study.plan.cells[row.cell].is_scored:
        return f"{words.number(value)} a game"
    return f"{words.number(round(100 * value, 1))} points"


def _rows(study: Study, exams: pd.DataFrame) -> list[dict[str, str]]:
    """A row for each challenger and seat. Cells that share an expert are listed once."""
    rows = []
    for row in exams.drop_duplicates(["players", "challenger", "seat", "gain"]).itertuples():
        cell, case = study.plan.cells[row.cell], study.case_of[row.cell]
        scale, unit = (1, "score") if cell.is_scored else (100, "points of win share")
        seeds = {axis: cell.values[axis] for axis in study.axes if axis.endswith("_seed")}
        where = (
            words.commas(case.caption.players, case.rules, words.settings(seeds))
            if study.axes
            else ""
        )
        gain = words.mean(*(scale * each for each in (row.gain, row.ci_low, row.ci_high)))
        rows.append(
            {
                "Expert": f"{row.strategy}\n{where}".strip(),
                "Challenger": f"{row.challenger}\n{_in_seat(row).strip()}".strip(),
                f"Gain in {unit}": words.stacked(gain),
                "Exam": "passed" if row.passed else "failed",
            }
        )
    return rows
