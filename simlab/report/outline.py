"""A report's content: which sections it has, in what order, and what they rest on."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from simlab.report import words
from simlab.report.blocks import MOST_ROWS, Chart, Section, TextTable
from simlab.report.sections import (
    balance,
    best_choice,
    exam,
    measures,
    rules,
    seats,
    setup,
    skill,
    spread,
    strategies,
    tournament,
    worth,
)
from simlab.report.study import Study

_TABLE = "A table is one number of players, playing given strategies under given rules. A win share"
_ALONE = f"{_TABLE} counts a victory shared by k players as 1/k, so a fair share is 1/players."
_IN_TEAMS = f"{_TABLE} is the team’s. A tie of k teams counts as 1/k, so a fair share is 1/teams."
_TOGETHER = f"{_TABLE} is the chance that all win, as they win or lose together."
_INTERVALS = (
    "Ranges in brackets, whiskers and bands are 95% intervals. They cover the luck of cards and "
    "dice, and not other rivals, other rules or another training."
)
_SEEDS = (
    "Cells that differ only in seeds count as one table. A verdict holds for each of its seeds, a "
    "figure is their mean or their range, and an interval spans all of theirs."
)

# What builds the sections of any game's report, by the key under which a game can replace them.
_GENERAL_SECTIONS: dict[str, Callable[[Study], Iterable[Section]]] = {
    "worth": worth.sections,
    "strategies": strategies.sections,
    "tournament": tournament.sections,
    "rules": rules.rule_change,
    "assumptions": best_choice.section,
    "seats": seats.section,
    "balance": balance.section,
    "spread": spread.section,
    "skill": skill.section,
    "measures": measures.section,
    "exam": exam.section,
}


@dataclass(frozen=True)
class Outline:
    sections: list[Section]  # the first opens the report
    warnings: list[str]  # about the run
    basis: list[str]
    notes: list[str]

    @property
    def opening(self) -> Section:
        return self.sections[0]

    @property
    def findings(self) -> list[str]:
        """The opening answer and what it must not be read without, then the other answers."""
        others = [t for s in self.sections[1:] if s.answer for t in (s.answer, *s.warnings)]
        return [self.opening.answer, *self.warnings, *self.opening.warnings, *others, *self.basis]

    @property
    def charts(self) -> list[Chart]:
        return [block for s in self.sections for block in s.body if isinstance(block, Chart)]


def outline(study: Study, partial: bool = False) -> Outline:
    if not study.cells:
        empty = Section("empty", answer="This run is partial: no game has been played yet.")
        return Outline([empty], [], [], [])
    sections = sorted((s for s in _sections(study) if s.title), key=lambda section: section.place)
    opening = next(section for section in sections if section.answer)
    names: Counter[str] = Counter()
    shown = [_tidied(s, names) for s in dict.fromkeys([opening, *sections, setup.section(study)])]
    seeds = [_SEEDS] if any(len(case.cells) > 1 for case in study.cases) else []
    warnings = _interruption(study, partial), _ceiling(study), _capped(study), _unsampled(study)
    has_teams = any(len(cell.sides) < cell.players for cell in study.cells)
    shares = (
        _TOGETHER if study.plan.game.objective == "together" else _IN_TEAMS if has_teams else _ALONE
    )
    return Outline(shown, list(filter(None, warnings)), _basis(study), [shares, _INTERVALS, *seeds])


def _sections(study: Study) -> Iterable[Section]:
    """The game's own sections, and then the general ones that it has not replaced."""
    by_key: dict[str, Section] = {}
    for section in study.plan.game.extras.sections()(study):
        by_key.setdefault(section.key, section)
    for key, build in _GENERAL_SECTIONS.items():
        if key not in by_key:
            for section in build(study):
                by_key.setdefault(section.key, section)
    return by_key.values()


def _tidied(section: Section, names: Counter[str]) -> Section:
    """The section with its first table cut short, and its charts numbered if `names` has them."""
    body: list[str | TextTable | Chart] = []
    for block in section.body:
        if isinstance(block, Chart):
            if block.rows["value"].isna().all():
                continue
            names[block.name] += 1
            if names[block.name] > 1:
                block = replace(block, name=f"{block.name}-{names[block.name]}")
        body.append(block)
    table = section.table
    if table and len(table.rows) > MOST_ROWS:
        body.insert(0, replace(table, title=f"All {len(table.rows):,} rows", folded=True))
        part = f"first {MOST_ROWS} of {len(table.rows):,} rows"
        is_prose = table.title.endswith(".")
        title = (
            f"{table.title} The {part}." if is_prose else words.commas(table.title, f"the {part}")
        )
        table = TextTable(title, table.rows[:MOST_ROWS])
    body = [_titled(block) if isinstance(block, TextTable) else block for block in body]
    return replace(section, table=table and _titled(table), body=body)


def _titled(table: TextTable) -> TextTable:
    """The table with a capital in its title, unless that starts with a name that a user typed."""
    is_ours = table.title.startswith(("against ", "all ", "a pool ", "in a pool "))
    return replace(table, title=words.capital(table.title)) if is_ours else table


def _basis(study: Study) -> list[str]:
    games, cells = words.count(sum(study.games.values()), "game"), len(study.cells)
    counts = {cell.players for cell in study.cells}
    players = f"{words.runs(counts, 'or')} {'player' if counts == {1} else 'players'}"
    text = f"Based on {games} of {study.plan.game.title} with {players}"
    text += f", in {cells:,} cells." if cells > 1 else "."
    if any(fixture.purpose == "skill" for cell in study.cells for fixture in cell.fixtures):
        text += " Skill is measured on further games."
    if assumed := setup.assumed_rules(study):
        text += f" These rules are assumed, not printed ({assumed})."
    return [text]


def _interruption(study: Study, partial: bool) -> str:
    planned = len(study.plan.cells)
    finished = (study.played["stopped_by"] != "interruption").sum()
    if finished == planned:
        return "This run is partial: it was interrupted before its last step." if partial else ""
    return (
        f"This run is partial: it was interrupted with {finished:,} of {planned:,} cells finished. "
        "The answers cover only what was played. Run it again to go on."
    )


def _ceiling(study: Study) -> str:
    widths = study.played["half_width"][study.played["stopped_by"] == "ceiling"]
    if widths.empty:
        return ""
    asked = study.plan.cells[widths.idxmax()].precision or 0
    widest, wanted = words.number(100 * widths.max()), words.number(100 * asked)
    return (
        f"In {len(widths):,} of {words.count(len(study.plan.cells), 'cell')} the games ran out "
        f"before the precision asked for: the widest interval is ±{widest} points, not ±{wanted}. "
        "Raise “games” to go on."
    )


def _capped(study: Study) -> str:
    capped = study.played["capped_games"]
    if not capped.any():
        return ""
    rates = capped / study.played["games"]
    worst = words.commas(*study.case_of[rates.idxmax()].caption)
    games, most = words.count(capped.sum(), "game"), words.number(100 * rates.max())
    return (
        f"The limit on a game’s length cut short {games}, scored as they stood: "
        f"{'up to ' if len(rates) > 1 else ''}{most}% of a cell’s games ({worst})."
    )


def _unsampled(study: Study) -> str:
    if "searches" not in study.played or not study.played["searches_without_samples"].any():
        return ""
    failed, all_of_them = (study.played[n].sum() for n in ("searches_without_samples", "searches"))
    return (
        f"In {failed:,} of its {all_of_them:,} decisions ({words.percent(failed / all_of_them)}), "
        "rollout found too few guesses at what was hidden from it, and made its base’s move."
    )
