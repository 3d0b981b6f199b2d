"""The three forms that a card can give one decision. Each can say what it does in positions."""

from dataclasses import dataclass, field, replace
from typing import cast

import numpy as np

from simlab.explaining.positions import Examples, Positions
from simlab.explaining.terms import Condition, Relation, Term

MOST_LINES, MOST_SUMMANDS, MOST_CONDITIONS = 12, 4, 3  # the last two in one line
ALWAYS, NEVER = 2.0**30, -(2.0**36)  # weights that outweigh all others; NEVER wins


@dataclass(frozen=True)
class Line:
    """Where its conditions hold, it is worth its weight, or that many times its term."""

    weight: float
    term: Term | None = None
    conditions: tuple[Condition, ...] = ()

    @property
    def terms(self) -> list[Term]:
        return [*filter(None, [self.term]), *(condition.term for condition in self.conditions)]

    @property
    def length(self) -> int:
        """How hard it is to follow: its terms, and two more if it adds a term under conditions."""
        return len(self.terms) + 2 * bool(self.term and self.conditions)

    @property
    def is_decisive(self) -> bool:
        return self.weight in (ALWAYS, NEVER)

    def opposite(self, positions: Positions) -> "Line | None":
        """The line that applies in all the other positions, if one condition can say that."""
        if self.term or len(self.conditions) != 1:
            return None
        (test,), values = self.conditions, positions.values[self.conditions[0].term]
        rest = np.unique(values[~test.holds(values)]).tolist()
        if test.term.flag or not test.term.ends[0]:  # its values have no order
            other = (replace(test, value=rest[0]),) if len(rest) == 1 else ()
            return replace(self, conditions=other) if other else None
        for relation, edge in (">=", rest[:1]), ("<=", rest[-1:]):
            others = [Condition(test.term, cast(Relation, relation), value) for value in edge]
            if others and (others[0].holds(values) != test.holds(values)).all():
                return replace(self, conditions=tuple(others))
        return None

    def amounts(self, positions: Positions) -> np.ndarray:
        """Its value in each position, before that is multiplied by its weight."""
        amounts = positions.values[self.term] if self.term else np.ones((len(positions), 1))
        for condition in self.conditions:
            amounts = amounts * condition.holds(positions.values[condition.term])
        return amounts


@dataclass(frozen=True)
class Count:
    """Adds up its lines. It takes the option with the highest count, or says yes from a bar."""

    lines: tuple[Line, ...] = ()
    bars: dict[int, float] = field(default_factory=dict)  # by player count; a choice has none

    @property
    def summands(self) -> list[Line]:
        """The lines without conditions, which share the card's first line."""
        return [line for line in self.lines if not line.conditions]

    @property
    def guard(self) -> Line | None:
        """One plain reason never to say yes, which shares the first line too."""
        return next(
            (ln for ln in self.lines if ln.weight == NEVER and len(ln.conditions) == 1), None
        )

    @property
    def cases(self) -> list[Line]:
        """The lines with conditions, apart from the guard, in the card's order."""
        cases = [line for line in self.lines if line.conditions and line != self.guard]
        return sorted(cases, key=lambda line: (line.weight == NEVER, line.weight == ALWAYS))

    def with_line(self, index: int, line: Line) -> "Count":
        return replace(self, lines=(*self.lines[:index], line, *self.lines[index + 1 :]))

    def counts(self, positions: Positions) -> np.ndarray:
        start = np.zeros((len(positions), 1))
        return sum((line.weight * line.amounts(positions) for line in self.lines), start)

    def chances(self, positions: Positions) -> np.ndarray:
        return self.chances_at(self.counts(positions), positions)

    def chances_at(self, counts: np.ndarray, positions: Positions) -> np.ndarray:
        if self.bars:
            bars = np.array([self.bars.get(players, 0) for players in range(max(self.bars) + 1)])
            return _no_or_yes(counts[:, 0] >= bars[positions.players])
        counts = counts + positions.barred
        return _shares(counts == counts.max(1, keepdims=True))


@dataclass(frozen=True)
class Chances:
    """A rule for a yes or no. The weight of the first line that applies is the chance of a yes."""

    lines: tuple[Line, ...]
    otherwise: float

    def chances(self, positions: Positions) -> np.ndarray:
        yes = np.full(len(positions), self.otherwise)
        for line in reversed(self.lines):
            yes[line.amounts(positions)[:, 0] > 0] = line.weight
        return _no_or_yes(yes)


@dataclass(frozen=True)
class Lottery:
    """A rule for a choice. Each option has as many tickets as its one term says."""

    lines: tuple[Line]

    def chances(self, positions: Positions) -> np.ndarray:
        tickets = np.maximum(self.lines[0].amounts(positions), 0) * positions.legal
        return _shares(np.where(tickets.any(1, keepdims=True), tickets, positions.legal))


Rule = Count | Chances | Lottery
Card = dict[str, Rule]  # by decision


def plainest(rule: Rule, positions: Positions) -> Rule:
    """A count that hangs on one condition needs no counting, and "if" is plainer than "unless"."""
    if len(rule.lines) > 1 or any(line.term for line in rule.lines):
        return rule
    if isinstance(rule, Count) and len(set(rule.bars.values())) == 1:
        bar = max(rule.bars.values())
        changing = (line for line in rule.lines if (line.weight >= bar) != (bar <= 0))
        rule = Chances(
            tuple(replace(ln, weight=float(bar > 0)) for ln in changing), float(bar <= 0)
        )
    if isinstance(rule, Chances) and rule.lines and rule.lines[0].weight == 0:
        other = rule.lines[0].opposite(positions)
        return Chances((replace(other, weight=rule.otherwise),), 0.0) if other else rule
    return rule


def reproduces(rule: Rule, positions: Examples) -> bool:
    return np.allclose(rule.chances(positions), positions.chances, atol=1e-6)


def _no_or_yes(yes: np.ndarray) -> np.ndarray:
    return np.column_stack([1.0 - yes, yes])


def _shares(tickets: np.ndarray) -> np.ndarray:
    return tickets / tickets.sum(1, keepdims=True)
