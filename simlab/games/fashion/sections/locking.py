"""The crib card's rule for locking: what it wins beside other timings, and why."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from simlab.analysis.comparisons import BATCHES
from simlab.analysis.intervals import critical_value, linearise, sum_of_squares
from simlab.games.fashion.crib import CARD
from simlab.games.fashion.sections.policies import (
    fixed_month,
    locks_by_the_card,
    situation_of,
    style,
    style_name,
)
from simlab.report import words
from simlab.report.blocks import Chart, Place, Section, TextTable
from simlab.report.contests import METHOD, Entry, contests, entries
from simlab.report.sections import crib
from simlab.report.study import Study, grouped

_FEWEST, _FEWEST_IN_A_SQUARE = 400, 20  # positions behind a figure
_LOOKS = -0.5, 1.5  # the picture's lowest and highest row
_CLAIMS = 3  # that the reason makes
_TEST = (
    "To test the reason, each chance to lock in the recorded games was played out twice on the "
    "same cards: once locking and once waiting. It is printed only if rivals take your colour "
    "before your next turn clearly more often where the rule locks than where it waits, if locking "
    "there clearly gains, and if locking as good a colour clearly loses once no rival can take it. "
    "Numbers of players are taken together."
)
_BEST_MONTH = "The best fixed month was picked after the games, which flatters it a little."


def section(study: Study) -> Iterator[Section]:
    situations = grouped((entry for entry in entries(study) if entry.rivals), situation_of)
    tables = {
        rule: others
        for others in situations.values()
        for rule in filter(locks_by_the_card, others)
        if any(fixed_month(entry.player) for entry in others)
    }
    if not tables:
        return
    first = next(iter(tables))
    kind = style(first.player), first.setting[1:]
    rules = [rule for rule in tables if (style(rule.player), rule.setting[1:]) == kind]
    months = [[entry for entry in tables[rule] if fixed_month(entry.player)] for rule in rules]
    found = contests(study, ([rule, *fixed] for rule, fixed in zip(rules, months, strict=True)))
    answer = "The crib card’s rule for locking does not clearly beat every fixed month here."
    if all(contest.best == [rule] for contest, rule in zip(found, rules, strict=True)):
        advice = "Lock when your colour looks good to everybody, by the count below."
        against = words.capital(first.setting[1])
        claims = f"{against}, that beats", "That beats"
        answer = words.fitting(*(f"{advice} {claim} every fixed month tried." for claim in claims))
    title = f"Win shares: {style_name(first.player)} play {words.commas(*first.setting[1:])}"
    chances = _chances_to_lock(study, rules)
    notes = [crib.METHOD, METHOD, _BEST_MONTH]
    if len(chances):
        notes.append(_TEST)
    yield Section(
        "lock",
        "When should I lock?",
        answer,
        TextTable(title, [_row(rule, tables[rule]) for rule in rules], grid=True),
        list(_picture(chances)),
        notes=notes,
        place=Place.QUESTION - 2,
        steps=[*CARD["pick"], *CARD["lock"]],
        remark=reason(chances),
    )


def _row(rule: Entry, others: list[Entry]) -> dict[str, str]:
    month = max((entry for entry in others if fixed_month(entry.player)), key=lambda e: e.value)
    locks = ((entry.figure, entry.player.parts[-1]) for entry in others)
    experts = [figure for figure, lock in locks if lock.name == "expert" and not lock.never]
    return {
        "Players": str(rule.case.players),
        "This rule": rule.figure,
        "Best fixed month": f"{month.figure}\nmonth {fixed_month(month.player)}",
        "The expert’s timing": experts[0] if experts else "",
        "Fair share": words.percent(rule.fair),
    }


def _chances_to_lock(study: Study, rules: list[Entry]) -> pd.DataFrame:
    """The rows of `reversals` for the players who follow the card's rule."""
    if "reversals" not in study.tables:
        return pd.DataFrame()
    rows = study.tables["reversals"]
    own = [(trial.cell, trial.role) for rule in rules for trial in rule.trials]
    return rows[pd.MultiIndex.from_frame(rows[["cell", "role"]]).isin(own)]


def reason(chances: pd.DataFrame) -> str:
    """Says why the rule works, but only if these games bear that out."""
    if chances.empty:
        return ""
    chances = chances.assign(gain=chances["locking"] - chances["waiting"])
    is_open, locked = chances["unlocked"] > 0, chances["locked"]
    as_good = chances["looks"] >= chances["looks"][locked].median()
    groups = chances[is_open & locked], chances[is_open & ~locked], chances[~is_open & as_good]
    if min(map(len, groups)) < _FEWEST:
        return ""
    locks, waits, safe = groups
    risk, calm = _mean(locks, "taken"), _mean(waits, "taken")
    gain, loss = _mean(locks, "gain"), _mean(safe, "gain")
    if not all(map(_is_positive, (risk - calm, gain, -loss))):
        return ""
    return (
        "Why: a colour that looks good to everybody is about to be taken. Where the rule says "
        f"lock, a rival takes it before your next turn in {words.rough(risk[0])} of games if you "
        f"wait (elsewhere {words.rough(calm[0])}), and locking wins {100 * gain[0]:.0f} more games "
        "in 100. Once all rivals have locked, locking as good a colour wins "
        f"{-100 * loss[0]:.0f} fewer."
    )


def _mean(rows: pd.DataFrame, column: str) -> np.ndarray:
    """The mean, and then each batch's part in its error. Positions of one deal are alike."""
    batches = rows["deal"].to_numpy() % BATCHES
    sums, counts = (
        np.bincount(batches, each, BATCHES) for each in (rows[column].astype(float), None)
    )
    return np.append(*linearise(sums, counts))


def _is_positive(mean: np.ndarray) -> bool:
    error = np.sqrt(sum_of_squares(mean[1:]))
    return bool(mean[0] > critical_value(np.array(BATCHES), _CLAIMS) * error)


def _picture(chances: pd.DataFrame) -> Iterator[Chart]:
    if chances.empty:
        return
    rows = chances[chances["unlocked"] > 0]
    rows = rows.assign(x=rows["month"], series=rows["looks"].clip(*_LOOKS))
    squares = rows.groupby(["players", "x", "series"])["locked"].agg(value="mean", size="size")
    squares = squares[squares["size"] >= _FEWEST_IN_A_SQUARE].reset_index()
    yield Chart(
        "lock",
        "Where the rule locks (dark) and where it waits (light)",
        "grid",
        squares.assign(panel=squares["players"].map("{} players".format)),
        "turns on which it locks",
        "month",
        "your colour’s looks",
        caption="While a rival has yet to lock. In between, the row and your hand decide. The top "
        "and bottom rows include all beyond them, and a blank square hardly ever came up.",
    )
