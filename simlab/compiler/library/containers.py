"""The methods of Python's lists, tuples, dicts and sets, written in the Python that compiles.

None of this is ever run.
"""

import collections
import operator
from collections.abc import Callable, Iterable

from simlab.compiler.emitting.numbers import Operation, Value
from simlab.compiler.library.primitives import (
    NOTHING,
    is_tuple,
    refuse,
    repeatable,
    replace_all,
    room,
    shorten,
    unordered,
)
from simlab.compiler.portable import Series


def _equal(x: Value, y: Value) -> bool:
    same = len(x) == len(y)
    for left, right in zip(x, y):  # noqa: B905
        same &= bool(left == right)
    return same


def _before(x: Value, y: Value, or_equal: bool) -> Value:
    for left, right in zip(x, y):  # noqa: B905
        if left != right:
            return left < right
    return len(x) <= len(y) if or_equal else len(x) < len(y)


COMPARISONS: dict[Operation, Callable[[Value, Value], bool]] = {
    operator.eq: _equal,
    operator.ne: lambda x, y: not _equal(x, y),
    operator.lt: lambda x, y: _before(x, y, False),
    operator.le: lambda x, y: _before(x, y, True),
    operator.gt: lambda x, y: _before(y, x, False),
    operator.ge: lambda x, y: _before(y, x, True),
}


class SequenceMethods:
    def __contains__(self: Value, value: Value) -> bool:
        found = False
        for item in self:
            found |= bool(item == value)
        return found

    def __add__(self: Value, other: Value) -> Value:
        if is_tuple(self) != is_tuple(other):
            raise TypeError
        return (*self, *other) if is_tuple(self) else [*self, *other]

    def __mul__(self: Value, times: int) -> Value:
        if len(self) * times > 256:
            refuse("a list has more than 256 items")
        items = [item for _ in range(times) for item in self]
        return tuple(items) if is_tuple(self) else items

    __rmul__ = __mul__

    def count(self: Value, value: Value) -> int:
        times = 0
        for item in self:
            times += bool(item == value)
        return times

    def index(self: Value, value: Value) -> int:
        found = -1
        for at in range(len(self) - 1, -1, -1):
            found = at if self[at] == value else found
        if found < 0:
            raise ValueError
        return max(found, 0)


class ListMethods(SequenceMethods):
    def __iadd__(self: Value, other: Value) -> Value:
        self.extend(other)
        return self

    def __imul__(self: Value, times: int) -> Value:
        replace_all(self, self * times)
        return self

    def __setitem__(self: Value, part: Value, values: Value) -> None:
        if part.step is not None:
            refuse("compiled code cannot assign to a slice with a step")
        before = [] if part.start is None else self[: part.start]
        after = [] if part.stop is None else self[max(len(before), len(self[: part.stop])) :]
        replace_all(self, [*before, *values, *after])

    def extend(self: Value, values: Iterable[Value]) -> None:
        for value in list(values):
            self.append(value)

    def copy(self: Value) -> list[Value]:
        return list(self)

    def clear(self: Value) -> None:
        shorten(self, 0)

    def pop(self: Value, index: int = -1) -> Value:
        value, last = self[index], len(self) - 1
        if index != -1:
            start = index + len(self) if index < 0 else index
            for at in tuple(range(room(self) - 1)):
                if start <= at < last:
                    self[at] = self[at + 1]
        shorten(self, last)
        return value

    def remove(self: Value, value: Value) -> None:
        self.pop(self.index(value))

    def insert(self: Value, index: int, value: Value) -> None:
        place = max(index + len(self), 0) if index < 0 else min(index, len(self))
        self.append(value)
        for at in tuple(range(room(self) - 1, 0, -1)):
            if place < at < len(self):
                self[at] = self[at - 1]
        self[place] = value

    def reverse(self: Value) -> None:
        replace_all(self, self[::-1])

    def sort(self: Value, key: Value = None, reverse: bool = False) -> None:
        replace_all(self, sorted(self, key=key, reverse=reverse))


class Dict:
    def __init__(self, pairs: Value = ()) -> None:
        self.known: list[Value] = []
        self.found: list[Value] = []
        for key, value in pairs.items() if isinstance(pairs, dict) else pairs:
            self[key] = value

    def __len__(self) -> int:
        return len(self.known)

    def __iter__(self) -> Value:
        return self.known

    def __contains__(self, key: Value) -> bool:
        return key in self.known

    def __getitem__(self, key: Value) -> Value:
        if key not in self.known:
            raise KeyError
        return self.found[self.known.index(key)]

    def __setitem__(self, key: Value, value: Value) -> None:
        if key in self.known:
            self.found[self.known.index(key)] = value
        else:
            self.known.append(key)
            self.found.append(value)

    def get(self, key: Value, default: Value = None) -> Value:
        return self[key] if key in self.known else default

    def setdefault(self, key: Value, default: Value = None) -> Value:
        if key not in self.known:
            self[key] = default
        return self[key]

    def pop(self, key: Value, default: Value = NOTHING) -> Value:
        if key not in self.known:
            if default is NOTHING:
                raise KeyError
            return default
        at = self.known.index(key)
        self.known.pop(at)
        return self.found.pop(at)

    def keys(self) -> Value:
        return self.known

    def values(self) -> Value:
        return self.found

    def items(self) -> Value:
        return repeatable(zip(self.known, self.found))  # noqa: B905

    def copy(self) -> Value:
        return dict(self)


class Counter(Dict):
    def __init__(self, values: Value = ()) -> None:
        self.known, self.found = [], []
        self.update(values)

    def __getitem__(self, key: Value) -> Value:
        return self.found[self.known.index(key)] if key in self.known else 0

    def _add(self, values: Value, sign: int) -> None:
        if isinstance(values, dict):
            for key, count in values.items():
                self[key] += sign * count
        else:
            for key in values:
                self[key] += sign

    def update(self, values: Value) -> None:
        self._add(values, 1)

    def subtract(self, values: Value) -> None:
        self._add(values, -1)

    def copy(self) -> Value:
        return collections.Counter(self)

    def total(self) -> Value:
        return sum(self.found)

    def most_common(self, n: int | None = None) -> Value:
        return sorted(self.items(), key=lambda item: item[1], reverse=True)[:n]


class Deque(Series):
    def __init__(self, values: Iterable[Value], maxlen: int | None) -> None:
        self.held: list[Value] = []
        self.maxlen = maxlen
        self.extend(values)

    def __len__(self) -> int:
        return len(self.held)

    def in_order(self) -> Value:
        return self.held

    def __setitem__(self, index: int, value: Value) -> None:
        self.held[index] = value

    def append(self, value: Value) -> None:
        self.held.append(value)
        if self.maxlen is not None and len(self.held) > self.maxlen:
            self.held.pop(0)

    def appendleft(self, value: Value) -> None:
        self.held.insert(0, value)
        if self.maxlen is not None and len(self.held) > self.maxlen:
            self.held.pop()

    def extend(self, values: Iterable[Value]) -> None:
        for value in list(values):
            self.append(value)

    def pop(self) -> Value:
        return self.held.pop()

    def popleft(self) -> Value:
        return self.held.pop(0)

    def remove(self, value: Value) -> None:
        self.held.remove(value)

    def clear(self) -> None:
        self.held.clear()

    def rotate(self, n: int = 1) -> None:
        size = len(self.held)
        replace_all(self.held, [self.held[(at - n) % size] for at in range(size)])


READING_A_DICT = {"__contains__", "__getitem__", "get", "keys", "values", "items", "copy"}
READING_A_DICT |= {"most_common", "total"}


class FrozenSet:
    """A frozenset. Code may loop over it only where the order makes no difference."""

    def __init__(self, values: Iterable[Value] = ()) -> None:
        self.members: list[Value] = []
        for value in unordered(values):
            if value not in self.members:
                self.members.append(value)

    def __len__(self) -> int:
        return len(self.members)

    def __contains__(self, value: Value) -> bool:
        return value in self.members

    def __or__(self, other: Value) -> Value:
        return self._new([*self.members, *unordered(other)])

    def __and__(self, other: Value) -> Value:
        return self._new([value for value in self.members if value in other])

    def __sub__(self, other: Value) -> Value:
        return self._new([value for value in self.members if value not in other])

    def __le__(self, other: Value) -> bool:
        return all(value in other for value in self.members)

    def __eq__(self, other: Value) -> bool:
        return isinstance(other, (set, frozenset)) and len(self) == len(other) and self <= other

    def __ne__(self, other: Value) -> bool:
        return not self == other

    def _new(self, values: list[Value]) -> Value:
        return set(values) if isinstance(self, set) else frozenset(values)


class Set(FrozenSet):
    def __ior__(self, other: Value) -> Value:
        replace_all(self.members, (self | other).members)
        return self

    def __iand__(self, other: Value) -> Value:
        replace_all(self.members, (self & other).members)
        return self

    def __isub__(self, other: Value) -> Value:
        replace_all(self.members, (self - other).members)
        return self

    def add(self, value: Value) -> None:
        if value not in self.members:
            self.members.append(value)

    def discard(self, value: Value) -> None:
        if value in self.members:
            self.members.remove(value)


STANDS_FOR: dict[type, type] = {Dict: dict, Set: set, FrozenSet: frozenset}
STANDS_FOR |= {Counter: collections.Counter, Deque: collections.deque}
