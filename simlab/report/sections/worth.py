"""`worth`: which options the hero cannot do without, and which are never worth taking."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd

from simlab.learn.exam import ALLOWED
from simlab.report import words
from simlab.report.blocks import CHART_COLUMNS, Chart, Place, Section, TextTable
from simlab.report.ranking import labelled
from simlab.report.sections.exam import withheld
from simlab.report.study import Case, Study, grouped, is_rule_of_thumb, is_trained, over_seeds

_TITLE, _PLACE = "What is each option of {} worth?", Place.QUESTION - 5
_NEEDED, _HELPS, _UNCLEAR = "cannot do without it", "helps", "not clear"
_USELESS, _HARMFUL = "never worth taking", "does better without it"
_NOT_TAKEN, _NOT_OFFERED = "never takes it", "never a choice"
_REPLACED = "the others do as well"
_PLAIN_WORDS = "yes", "no", "none"  # as options, they need quotation marks
_NOTHING = 0.04  # of the result's standard deviation: 2 points, where a player wins half its games
_METHOD = (
    "The hero plays the same deals again without one option, which it then takes only if nothing "
    "else is legal. The intervals hold for all options together. It “cannot do without” an option "
    "if it clearly loses over 5 points of win share, or a tenth of the score’s standard deviation. "
    "One is “never worth taking” if no loss shows, and one of 0.04 standard deviations (2 points "
    "at even odds) is ruled out. Of two options that can replace each other, neither is missed."
)
_PRACTICE = (
    "An expert that misses an option practises without it, and the smaller loss counts. It is "
    "compared with itself after as much practice with every option. The intervals do not cover "
    "the luck of that practice: sweep “hero.seed” to see it."
)


def sections(study: Study) -> Iterator[Section]:
    table = study.tables.get("worth", pd.DataFrame(columns=["cell", "decision"]))
    if "worth" in study.tables and table.empty:
        decision = next(cell.worth for cell in study.plan.cells if cell.worth)
        answer = f"The hero was never asked “{decision}” with an option that it could do without."
        yield Section(f"worth {decision}", _TITLE.format(decision), answer, place=_PLACE)
    # Losses of win share and of score cannot share a chart.
    is_scored = table["cell"].map(lambda cell: study.plan.cells[cell].is_scored)
    groups = table.groupby(["decision", is_scored], sort=False)
    for (decision, by_score), rows in groups:
        cells = grouped(rows["cell"].unique().tolist(), study.case_of.__getitem__)
        by_case = {case: rows[rows["cell"].isin(own)] for case, own in cells.items()}
        subject = f"{decision}, for score" if by_score and not is_scored.all() else decision
        yield _section(study, subject, by_case, f"In {subject}: " if len(groups) > 1 else "")


def _section(study: Study, decision: str, by_case: dict[Case, pd.DataFrame], lead: str) -> Section:
    cases = list(by_case)
    shared, labels = labelled(cases)
    rows = pd.concat(
        _judged(study, case, by_case[case]).assign(panel=label)
        for case, label in zip(cases, labels, strict=True)
    )
    unit = "score" if cases[0].is_scored else "win share, in points"
    bars = rows.rename(columns=CHART_COLUMNS | {"loss": "value"})
    bars["x"] = [f"{row.option} ({_use(row)})" for row in rows.itertuples()]
    title = f"What the hero loses without each option of {decision}"
    caption = "In brackets: how often it is chosen in a game, of the times that it is offered."
    chart = Chart("worth", title, "bars", bars, f"loss of {unit}", percent=False, caption=caption)
    answer, warnings = _answer(rows, len(cases), lead)
    if any(map(study.has_failed, cases)):
        answer, warnings, rows = withheld("options"), [], rows.assign(verdict="")
    is_learned = any(is_trained(case.cell.entrants[0]) for case in cases)
    return Section(
        f"worth {decision}",
        _TITLE.format(decision),
        answer,
        TextTable(shared, [_row(row, unit) for row in rows.itertuples()]),
        [chart],
        warnings,
        [_METHOD, _PRACTICE] if is_learned else [_METHOD],
        _PLACE,
    )


def _judged(study: Study, case: Case, rows: pd.DataFrame) -> pd.DataFrame:
    """A row for each option, with its verdict. The option that is missed most comes first."""
    options = over_seeds(rows, "option")
    deviation = _deviation(study, rows["cell"].iloc[0])
    large = 2 * ALLOWED * deviation if case.is_scored else ALLOWED
    # Only a player that has learned or searched tells us something by passing an option over.
    has_judged = not is_rule_of_thumb(case.cell.entrants[0])
    is_passed_over = options["chosen"] == options["forced"]
    verdicts = {
        _NOT_OFFERED: options["offered"] == options["forced"],
        _NEEDED: options["ci_low"] > large,
        _HELPS: options["ci_low"] > 0,
        _HARMFUL: options["ci_high"] < 0,
        _NOT_TAKEN: is_passed_over & (not has_judged),
        _USELESS: (options["ci_high"] < _NOTHING * deviation) | is_passed_over,
    }
    options["verdict"] = np.select(list(verdicts.values()), list(verdicts), _UNCLEAR)
    if options["verdict"].isin([_USELESS, _NOT_OFFERED]).all():
        options["verdict"] = options["verdict"].replace(_USELESS, _REPLACED)
    options[["loss", "ci_low", "ci_high"]] *= 1 if case.is_scored else 100
    return options.sort_values("loss", ascending=False, kind="stable")


def _deviation(study: Study, cell: int) -> float:
    """The standard deviation of the hero's result in one game."""
    if not study.plan.cells[cell].is_scored:
        share = study.batches.of("win_share", cell).value
        return math.sqrt(share * (1 - share))
    scores = study.tables["spread"].query(
        f"cell == {cell} and measure == 'score' and role == 'hero'"
    )
    return math.sqrt(np.cov(scores["value"], aweights=scores["games"], ddof=0))


def _answer(rows: pd.DataFrame, tables: int, lead: str) -> tuple[str, list[str]]:
    """The answer and its warnings. It names only what holds at every table."""

    def always(*verdicts: str) -> list[str]:
        holds = rows["verdict"].isin(verdicts).groupby(rows["option"], sort=False).all()
        return [f"“{name}”" if name in _PLAIN_WORDS else name for name in holds.index[holds]]

    needed, helpful, harmful = always(_NEEDED), always(_NEEDED, _HELPS), always(_HARMFUL)
    useless = [name for name in always(_USELESS, _HARMFUL) if name not in harmful]
    where = " at every table" if tables > 1 else ""
    if set(rows["verdict"]) - {_NOT_OFFERED} == {_REPLACED}:
        return f"{lead}No option is missed{where}: without any one, the others do as well.", []

    def answer(most: int) -> str:
        said = [f"No option is shown to be needed{where}."]
        if needed:
            said = [f"The hero cannot do without {words.listing(needed, 'or', most)}."]
        elif helpful:
            said.append(f"The hero gains from {words.listing(helpful, most=most)}.")
        if harmful:
            said.append(f"It does better without {words.listing(harmful, 'or', most)}.")
        if useless:
            said.append(f"Never worth taking: {words.listing(useless, most=most)}.")
        return lead + " ".join(said)

    counted = (
        f"{lead}Options that the hero needs: {len(needed)}. Better left alone: {len(harmful)}. "
        f"Never worth taking: {len(useless)}."
    )
    text, warnings = words.fitting(*map(answer, range(12, 1, -1)), counted), []
    if useless:
        warnings.append("That holds for this hero. A stronger player may find a use for an option.")
    if untried := always(_NOT_TAKEN):
        names = words.listing(untried, "or")
        warnings.append(f"This hero never takes {names}, so make “expert” the hero to judge those.")
    return text, warnings


def _use(row: pd.Series) -> str:
    return f"{words.number(round(row.chosen, 2))} of {words.number(round(row.offered, 2))}"


def _row(row: pd.Series, unit: str) -> dict[str, str]:
    return {
        "Option": f"{row.option}\n{row.panel}".strip(),
        "Offered in a game": words.number(row.offered),
        "Chosen": words.number(row.chosen),
        f"Loss of {unit}": words.stacked(words.mean(row.loss, row.ci_low, row.ci_high)),
        "Verdict": row.verdict,
    }
