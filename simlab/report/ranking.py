"""Chooses the tables of players that an answer about the game itself should come from.

A table's *sense* is a number that says how much its play resembles real play. A table with a
sense below 0 says nothing about the game.
"""

from collections.abc import Callable, Iterable

from simlab.engine.match import Player
from simlab.plan import Cell
from simlab.report import words
from simlab.report.study import Case, Study, grouped

Sense = Callable[[Player, Cell], float]  # a player's sense, before any result is seen
FAILED = -2  # the sense of a table at which an expert has failed its exam
_NEARLY_AS_EVEN = 0.05
_MOST_FOR_LOSING = 0.4  # what a player's sense drops by, at most, for being beaten


def common_sense(player: Player, cell: Cell) -> float:
    """The `Sense` for any game: a player who moves at random counts for less."""
    is_careless = any(part.name == "random" or part.mistakes for part in player.parts)
    return 0 if is_careless and not player.budget else 2


def _sense_of(study: Study, case: Case, sense: Sense) -> float:
    """The sense of a table's least sensible player. It is below 0 only if all theirs are."""
    if study.has_failed(case):
        return FAILED
    levels = []
    for player in case.cell.entrants:
        level, losses = sense(player, case.cell), study.times_beaten(case, player)
        levels.append(level - _MOST_FOR_LOSING * losses / (losses + 1) if level > 0 else level)
    best, worst = max(levels, default=0), min(levels, default=0)
    return best if best < 0 else max(worst, 0)


def by_sense(study: Study, cases: Iterable[Case], sense: Sense) -> list[tuple[float, list[Case]]]:
    """The cases in groups, each with its sense. The first group says most about the game.

    Even tables come before lopsided ones, at which skill hides all else. Then comes the most
    sensible play, which is that of the players whom fewest beat, and then tables of equals.
    """
    levels = {case: _sense_of(study, case, sense) for case in cases}
    sensible = grouped((c for c in levels if levels[c] >= 0), lambda case: case.players)
    even = set()
    for own in sensible.values():
        least = min(study.lopsidedness[case] for case in own)
        even |= {case for case in own if study.lopsidedness[case] <= least + _NEARLY_AS_EVEN}
    groups = grouped(levels, lambda case: (case in even, levels[case], case.alike))
    return [(key[1], groups[key]) for key in sorted(groups, reverse=True)]


def ranked(study: Study, cases: list[Case], sense: Sense) -> tuple[float, int, list[Case]]:
    """The sense of the cases that an answer rests on, their number, and all cases, those first."""
    ranks = by_sense(study, cases, sense)
    level, first = ranks[0]
    first = [case for case in first if case.rules == study.base_rules] or first
    if not first[0].alike:
        by_size = grouped(first, lambda case: (case.players, case.rules)).values()
        first = [min(own, key=study.lopsidedness.__getitem__) for own in by_size]
    return level, len(first), list(dict.fromkeys([*first, *(c for _, g in ranks for c in g)]))


def scoped(study: Study, first: Case, answer: str) -> str:
    """The answer, saying that it is about the base rules if rules are swept."""
    if not first.rules or first.rules != study.base_rules:
        return answer
    return words.fitting(f"Under the base rules, {answer[0].lower()}{answer[1:]}", answer)


def labelled(cases: list[Case]) -> tuple[str, list[str]]:
    """What the cases share, for a title, and a label that tells each from the others."""
    return words.told_apart([case.caption for case in cases])
