"""Lets two lists that were made in different branches, and so in different lanes, become one.

Otherwise each later use would be written once for each of them.
"""

from collections import Counter
from collections.abc import Hashable
from functools import cached_property

from simlab.compiler.emitting.numbers import Value
from simlab.compiler.values.symbolic import (
    Either,
    Items,
    Method,
    Symbolic,
    form_of,
    made_of,
    parts_of,
)

Slot = tuple[Value, Hashable]  # see `flow`


def paired(first: dict[Slot, Value], second: dict[Slot, Value], since: int) -> dict[Slot, Value]:
    """Returns `second`, with its lists made after `since` renamed to their matches in `first`."""
    pairing = _Pairing(first, dict(second), since)
    for slot, value in second.items():
        if slot[1] is not None and value is not first.get(slot, value):
            pairing.second[slot] = pairing.paired(first[slot], value)
    return pairing.second


class _Pairing:
    def __init__(self, first: dict[Slot, Value], second: dict[Slot, Value], since: int) -> None:
        self._first, self.second, self._since = first, second, since

    def _is_new(self, value: Value) -> bool:
        return isinstance(value, Symbolic) and getattr(value, "made_at", -1) > self._since

    def _is_new_list(self, value: Value) -> bool:
        return self._is_new(value) and isinstance(getattr(value, "start", None), Items)

    @cached_property
    def _uses(self) -> Counter[Hashable]:
        """Counts the uses of the second branch's new lists. None counts what may hide one."""
        uses: Counter[Hashable] = Counter()
        waiting = [value for slot, value in self.second.items() if not self._is_new_list(slot[0])]
        while waiting:
            value = waiting.pop()
            if self._is_new_list(value):
                uses[value] += 1
                waiting += [self.second.get((value, None), value.start)] if uses[value] == 1 else []
            elif self._is_new(value):
                uses[None] += 1
            waiting += [value.owner] if isinstance(value, Method) else parts_of(value)
        return uses

    def paired(self, x: Value, y: Value) -> Value:
        if x is not y and self._is_new_list(x) and self._is_new_list(y):
            uses = self._uses
            if uses[None] or uses[x] or uses[y] != 1 or x.is_tuple != y.is_tuple:
                return y
            uses[x] += 1
            contents = self._first.get((x, None), x.start), self.second.pop((y, None), y.start)
            self.second[x, None] = self.paired(*contents)
            return x
        if x is y or isinstance(y, Either) or not parts_of(y) or form_of(x) != form_of(y):
            return y
        parts = list(parts_of(y))
        paired = [self.paired(*pair) for pair in zip(parts_of(x), parts, strict=False)]
        if all(new is old for new, old in zip(paired, parts, strict=False)):
            return y
        return made_of(y, paired + parts[len(paired) :])
