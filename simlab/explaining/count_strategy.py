"""A count as a strategy whose lines are data, so that any count plays without being compiled."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from simlab.compiler.reading.dependencies import Dependencies
from simlab.engine.compiled_code import Code, GameCode, Tell
from simlab.engine.match import Part
from simlab.explaining.rules import MOST_CONDITIONS, MOST_LINES, MOST_SUMMANDS, Count, Line
from simlab.explaining.term_reader import ONE, TermReader, load
from simlab.explaining.terms import Condition, Term
from simlab.kit import choosing
from simlab.kit.decisions import Decision
from simlab.kit.strategy import Strategy
from simlab.kit.views import View

if TYPE_CHECKING:
    from simlab.compiler.values.compiler import Compiler
    from simlab.engine.writing.strategy import Mover

_WIDTH = 3 + 4 * MOST_CONDITIONS


def count_part(decision: Decision, reader: TermReader, count: Count, players: int) -> Part:
    """Returns a part that moves just as the count's plug-in would."""

    def place(term: Term | None) -> list[float]:
        return [reader.rows[term or ONE], (term or ONE).by_option]

    def numbers(line: Line) -> list[float]:
        padding = [Condition(ONE, "==", 1)] * (MOST_CONDITIONS - len(line.conditions))
        found = [line.weight, *place(line.term)]
        for each in (*line.conditions, *padding):
            least = -math.inf if each.relation == "<=" else each.value
            found += [*place(each.term), least, math.inf if each.relation == ">=" else each.value]
        return found

    given = {"lines": list(map(numbers, count.lines)), "bar": count.bars.get(players, 0)}
    return Part("explained", reader.version, given, strategy=_count_strategy(decision, reader))


def _count(
    value_at: Callable[[int], float], lines: Sequence[Sequence[float]], used: float, option: int
) -> float:
    """A line has a weight and a term's place, and then each condition's place and limits."""
    count = 0.0
    for number in range(int(used)):
        line = lines[number]
        amount = line[0] * value_at(int(line[1] + line[2] * option))
        for at in range(3, _WIDTH, 4):
            value = value_at(int(line[at] + line[at + 1] * option))
            amount = amount if (line[at + 2] <= value) & (value <= line[at + 3]) else 0.0
        count += amount
    return float(count)


def _move(
    value_at: Callable[[int], float],
    lines: Sequence[Sequence[float]],
    used: float,
    bar: float | None,
    legal: Sequence[bool],
    draw: choosing.Draw,
) -> int:
    """A choice has no bar."""
    if bar is None:
        return choosing.choose(
            lambda at: _count(value_at, lines, used, at), legal, False, False, draw
        )
    return choosing.choose(
        lambda: _count(value_at, lines, used, 0) >= bar, legal, True, False, draw
    )


class _CountStrategy(Strategy):
    def __init__(self, decision: Decision, reader: TermReader) -> None:
        function = (lambda view: 0) if decision.is_yes_or_no else (lambda view, option: 0)
        super().__init__(function, decision, False, True, "explained")
        self._reader = reader

    def dependencies(self) -> Dependencies:
        return Dependencies(self._reader.version, "", [])

    def arguments(self, values: dict[str, Any]) -> dict[str, Any]:
        return values

    def rater(
        self, view: View, given: dict[str, Any], legal: Sequence[bool]
    ) -> Callable[..., float]:
        value_at = self._reader.read(view).__getitem__
        count = partial(_count, value_at, given["lines"], len(given["lines"]))
        return (lambda: count(0) >= given["bar"]) if self.decision.is_yes_or_no else count

    def own_code(self, game: GameCode, decision: str, part: Part, compiling: Tell, _: bool) -> Code:
        def move(c: "Compiler", mover: "Mover") -> None:
            from simlab.compiler.values.compiler import Builtin

            data = (c.data.read(c.b, name) for name in ("lines", "used", "bar"))
            mover.choose(
                c.call(_move, Builtin(load), *data, mover.legal, mover.draw(choosing.MOVE))
            )

        given = part.parameters
        lines = np.zeros((MOST_LINES + MOST_SUMMANDS, _WIDTH))
        lines[: len(given["lines"])] = np.reshape(given["lines"], (-1, _WIDTH))
        bar = float(given["bar"]) if self.decision.is_yes_or_no else None
        used = float(len(given["lines"]))
        return self._reader.code(game, decision, compiling, move, lines=lines, used=used, bar=bar)


_count_strategy = lru_cache(maxsize=64)(_CountStrategy)
