"""Lists that live in registers, and sequences that are worked out item by item."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from simlab.compiler.emitting.numbers import Value, compare, span, within
from simlab.compiler.values.arithmetic import calculate
from simlab.compiler.values.compiler import Compiler, Indexed
from simlab.compiler.values.flow import Flow
from simlab.compiler.values.symbolic import Items, clock, usable


def pick_from(c: Flow, items: Sequence[Value], position: Value) -> Value:
    low, high = span(position)
    found = items[high]
    for index in range(high - 1, low - 1, -1):
        found = c.choose(compare(c.b, operator.eq, position, index), items[index], found)
    return found


@dataclass(eq=False)
class List(Indexed):
    """A list. Its contents are one variable, which branches and loops merge like any other."""

    start: Items
    made_at: int = field(default_factory=lambda: next(clock))
    noun = "a list"

    @classmethod
    def of(cls, items: Sequence[Value]) -> "List":
        return cls(Items(tuple(items), len(items)))

    @property
    def is_tuple(self) -> bool:
        return self.start.is_tuple

    def contents(self, c: Flow) -> Items:
        return c.variables.get((self, None), self.start)

    def length(self, c: Flow) -> Value:
        now = self.contents(c)
        return within(c.b, now.length, 0, len(now.items))

    def at(self, c: Flow, position: Value) -> Value:
        items = self.contents(c).items
        return usable(pick_from(c, items, within(c.b, position, 0, len(items) - 1)))

    def put(self, c: Flow, position: Value, value: Value) -> None:
        now = self.contents(c)
        c.variables[self, None] = Items(_replaced(c, now.items, position, value), now.length)

    def append(self, c: Flow, value: Value) -> None:
        length = self.length(c)
        items = (*self.contents(c).items[: span(length)[1]], value)
        longer = calculate(c, operator.add, length, 1)
        c.variables[self, None] = Items(_replaced(c, items, length, value), longer)

    def shorten(self, c: Flow, length: Value) -> None:
        length = within(c.b, length, 0, len(self.contents(c).items))
        c.variables[self, None] = Items(self.contents(c).items[: span(length)[1]], length)


def _replaced(c: Flow, items: Sequence[Value], position: Value, value: Value) -> tuple[Value, ...]:
    changed, (low, high) = list(items), span(position)
    for index in range(max(low, 0), min(high + 1, len(items))):
        changed[index] = c.choose(compare(c.b, operator.eq, position, index), value, items[index])
    return tuple(changed)


@dataclass(eq=False)
class Computed(Indexed):
    """A sequence whose items are worked out when they are read, such as a range or a zip."""

    count: Value
    item: Callable[[Value], Value]
    is_tuple: bool = True
    is_in_registers: bool = False  # then a loop over it is unrolled, however long
    sources: tuple[Indexed, ...] = ()  # the lists that it reads as it goes
    made_at: int = field(default_factory=lambda: next(clock))

    def length(self, c: Compiler) -> Value:
        return self.count

    def at(self, c: Compiler, position: Value) -> Value:
        return self.item(position)
