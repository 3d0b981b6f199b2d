"""An explanation as the terminal and the page show it."""

import textwrap
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

import pandas as pd

from simlab.explaining.rules import Card, Chances, Count
from simlab.explaining.wording import texts_of
from simlab.plan import Cell, Plan
from simlab.report import words
from simlab.report.blocks import TextTable

_WIDTH = 100


@dataclass(frozen=True)
class Sheet:
    title: str
    answer: str
    card: dict[str, list[str]]
    examples: Mapping[str, str]
    tables: list[TextTable]
    notes: list[str]

    def lines(self, width: int = _WIDTH) -> list[str]:
        def wrap(text: str, first: str = "", rest: str = "") -> list[str]:
            return textwrap.wrap(text, max(width, 40), initial_indent=first, subsequent_indent=rest)

        lines = [self.title, "", *wrap(self.answer)]
        for decision, texts in self.card.items():
            lines += ["", decision]
            for number, text in enumerate(texts, 1):
                lines += wrap(text, f"  {number}. ", "     ")
            if self.examples[decision]:
                lines += wrap(f"Example: {self.examples[decision]}", "  ", "  ")
        for table in self.tables:
            rows = [[row[heading] for heading in table.headings] for row in table.rows]
            lines += ["", *wrap(table.title), *words.columns([table.headings, *rows])]
        return [*lines, "", *wrap(" ".join(self.notes))]


def sheet_of(
    plan: Plan,
    card: Card,
    examples: Mapping[str, str],
    exact: Collection[str],
    win_rates: pd.DataFrame,
    worth: pd.DataFrame,
) -> Sheet:
    hero, scored = plan.cells[0].entrants[0].label, any(cell.is_scored for cell in plan.cells)
    own, heroes = (list(win_rates[start::2].itertuples()) for start in (0, 1))
    shared, labels = words.told_apart([_setting(cell, plan) for cell in plan.cells])

    def figure(row: pd.Series) -> str:
        if scored:
            return words.mean(row.mean_score, row.score_low, row.score_high)
        return words.share(row.win_share, row.ci_low, row.ci_high)

    def gap(*values: float) -> str:
        return words.mean(*(value * (1 if scored else 100) for value in values))

    unit = "" if scored else ", in points of win share"
    wins = [
        {
            "Table": label,
            "The card": figure(mine),
            f"The hero ({hero})": figure(theirs),
            "Card less hero": gap(mine.gain, mine.gain_low, mine.gain_high),
        }
        for label, mine, theirs in zip(labels, own, heroes, strict=True)
    ]
    losses: dict[str, dict[str, str]] = {}
    for row in worth.itertuples():
        line = f"{row.decision} {row.line}"
        if len(labels) > 4:  # a column for each would not fit
            losses[f"{line} {row.cell}"] = {"Line": line, "Table": labels[row.cell]}
            losses[f"{line} {row.cell}"]["Loss"] = gap(row.loss, row.ci_low, row.ci_high)
        else:
            heading = words.capital(labels[row.cell]) or "Loss"
            losses.setdefault(line, {"Line": line})[heading] = gap(
                row.loss, row.ci_low, row.ci_high
            )
    verb, column = ("scores", "mean_score") if scored else ("wins", "win_share")
    spans = [
        words.span(win_rates[column][start::2], words.number if scored else words.percent)
        for start in (0, 1)
    ]
    tables = [
        TextTable(words.commas(f"What the card {verb}", shared), wins),
        TextTable(f"What the card loses without each line{unit}", list(losses.values())),
    ]
    where = ", depending on the table" if len(labels) > 1 else ""
    return Sheet(
        f"A card for {plan.game.title}",
        f"This card {verb} {spans[0]}{where}. The player "
        f"that it explains, {hero}, {verb} {spans[1]}.",
        texts_of(card),
        examples,
        tables,
        list(_notes(plan, card, exact, own[0].games)),
    )


def _setting(cell: Cell, plan: Plan) -> list[str]:
    rules = (words.settings({c: cell.values[c]}) for c in plan.columns if c.startswith("rules_"))
    rivals = f"against {cell.entrants[-1].label}" if cell.players > 1 else ""
    return [words.count(cell.players, "player"), rivals, *rules]


def _notes(plan: Plan, card: Card, exact: Collection[str], games: int) -> Iterator[str]:
    yield (
        f"Each figure is from {words.count(games, 'game')} that the search never played, with its "
        "95% interval."
    )
    if others := [name for name in plan.game.decisions if name not in card]:
        yield f"The hero decides {words.listing(others)} as before."
    if exact:
        names = words.listing(name for name in card if name in exact)
        yield f"For {names}, the card did just what the hero does in every position that came up."
    if any(isinstance(rule, Count) and not rule.bars for rule in card.values()):
        yield "Between equal counts, choose at random."
    if any(isinstance(rule, Count) for rule in card.values()):
        yield "Without its first line, a count is no use, so that decision was made at random."
    chances = (ln.weight for r in card.values() if isinstance(r, Chances) for ln in r.lines)
    if any(0 < chance < 1 for chance in chances):
        yield "A chance stays on the card even if it gains nothing here: it keeps rivals guessing."
