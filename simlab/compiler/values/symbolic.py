"""What the compiler holds in place of Python's objects, and how two of them become one.

Anything that is none of these, nor a `Number`, is a constant and stands for itself.
"""

import ast
import itertools
from collections.abc import Callable, Hashable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, NamedTuple, Self

import numpy as np

from simlab.compiler.emitting.numbers import Flag, Number, Value, is_number
from simlab.compiler.refusal import Refusal

clock = itertools.count()  # stamps `made_at`, which tells what is older than a branch or a loop


class Marker:
    def __init__(self, name: str) -> None:
        self.name = name

    def __repr__(self) -> str:
        return self.name


UNSET = Marker("a variable without a value")
ABSENT = Marker("nothing")  # in no lane that matters, such as past the end of the shorter list


@dataclass(eq=False)
class Unusable:
    """A value that could not be followed. That matters only if it is read."""

    reason: str


def usable(value: Value) -> Value:
    if isinstance(value, Unusable):
        raise Refusal(value.reason)
    return value


class Slice(NamedTuple):
    start: Value
    stop: Value
    step: Value


class Symbolic:
    """An object that is only known in play. Branches and loops merge those of one form."""

    @property
    def noun(self) -> str:
        return "this value"

    def form(self) -> Hashable:
        """Values of one form differ in their `parts` alone."""
        return id(self)

    def parts(self) -> Sequence[Value]:
        return ()

    def made_of(self, parts: Sequence[Value]) -> Value:
        return self


@dataclass(eq=False)
class Items(Symbolic):
    """What a list holds at one moment. Each lane uses the first `length` items."""

    items: tuple[Value, ...]
    length: Value
    is_tuple: bool = False

    def form(self) -> Hashable:
        return Items, self.is_tuple

    def parts(self) -> Sequence[Value]:
        return self.length, *self.items

    def made_of(self, parts: Sequence[Value]) -> Self:
        return type(self)(tuple(parts[1:]), parts[0], self.is_tuple)


@dataclass(eq=False)
class Either(Symbolic):
    """Different things in different lanes, such as None in some and a number in the others."""

    ways: dict[Hashable, tuple[Flag, Value]]

    def parts(self) -> Sequence[Value]:
        return [part for way in self.ways.values() for part in way]

    def made_of(self, parts: Sequence[Value]) -> Value:
        return Either(dict(zip(self.ways, zip(parts[::2], parts[1::2], strict=True), strict=True)))


def apart(value: Value, marker: Marker) -> tuple[Flag, Value]:
    """Returns the lanes in which the value is this marker, and what it is in the others."""
    if not isinstance(value, Either) or id(marker) not in value.ways:
        return value is marker, value
    ways = dict(value.ways)
    is_marker = ways.pop(id(marker))[0]
    return is_marker, Either(ways) if len(ways) > 1 else ways.popitem()[1][1]


@dataclass(eq=False)
class Scalar(Symbolic):
    """One of numpy's numbers, which calculate by other rules than Python's."""

    number: Value
    dtype: np.dtype[Any]
    noun = "a numpy number"

    def form(self) -> Hashable:
        return Scalar, self.dtype.str

    def parts(self) -> Sequence[Value]:
        return (self.number,)

    def made_of(self, parts: Sequence[Value]) -> Value:
        return Scalar(parts[0], self.dtype)


class SymbolTable:
    """Numbers the constants that may differ between lanes, for one piece of code."""

    def __init__(self) -> None:
        self.constants: list[object] = []
        self.declared = 0  # the first so many are a game's cards and words
        self._numbers: dict[tuple[type, object], int] = {}

    def declare(self, constants: Sequence[object]) -> None:
        self.declared = max(map(self.number_of, constants), default=-1) + 1

    def number_of(self, value: object) -> int:
        if (key := (type(value), value)) not in self._numbers:
            self._numbers[key] = len(self.constants)
            self.constants.append(value)
        return self._numbers[key]

    def is_declared(self, value: Value) -> bool:
        try:
            return self._numbers.get((type(value), value), self.declared) < self.declared
        except TypeError:  # it cannot be hashed
            return False


symbol_table: ContextVar[SymbolTable] = ContextVar("symbol_table")


@dataclass(eq=False)
class Symbol(Symbolic):
    """A card, a text or a member of an enum, of which each lane may have another."""

    choices: frozenset[int]  # the constants that it may be, by number in the symbol table
    index: Value
    number: Value = None  # its value, if they are all members of an IntEnum
    noun = "a card"

    @classmethod
    def of(cls, value: Value) -> Value:
        if isinstance(value, Symbol) or value is ABSENT:
            return value
        index = symbol_table.get().number_of(value)
        return cls(frozenset([index]), index, int(value) if isinstance(value, int) else None)

    @property
    def constants(self) -> dict[int, Value]:
        return {index: symbol_table.get().constants[index] for index in sorted(self.choices)}

    def form(self) -> Hashable:
        return Symbol if self.number is None else Number

    def parts(self) -> Sequence[Value]:
        return self.index, self.number

    def made_of(self, parts: Sequence[Value]) -> Value:
        return Symbol(self.choices, *parts)


def _is_a_symbol(value: Value) -> bool:
    """Whether the value merges as a `Symbol`. Plain numbers and tuples do not, even as cards."""
    if isinstance(value, Number | Symbolic):
        return isinstance(value, Symbol)
    if value is None or type(value) in (int, bool, float, tuple):
        return False
    is_member = isinstance(value, Enum) and not isinstance(value, int | float)
    return is_member or symbol_table.get().is_declared(value)


def bare(value: Value) -> Value:
    """A numpy number or an IntEnum's member as a plain number."""
    is_wrapped = isinstance(value, Scalar | Symbol) and value.number is not None
    return value.number if is_wrapped else value


def unnamed(value: Value) -> Value:
    """An IntEnum's member as a plain number."""
    return bare(value) if isinstance(value, Symbol) else value


def constant(value: object) -> Value:
    """What stands for something that is read from one of Python's own objects."""
    if isinstance(value, np.generic) or (isinstance(value, np.ndarray) and not value.ndim):
        return Scalar(value.item(), value.dtype) if value.dtype.kind in "biuf" else value.item()
    return usable(value)


@dataclass(eq=False)
class Frame:
    """One call of a function, or one comprehension. Its variables are `(frame, name)`."""

    names: frozenset[str]
    parent: "Frame | None"
    function: Any  # the Python function whose source this is in
    node: ast.AST
    made_at: int = field(default_factory=lambda: next(clock))


@dataclass(eq=False)
class Method(Symbolic):
    function: Value
    owner: Value


def is_constant(value: Value) -> bool:
    if isinstance(value, tuple):
        return all(map(is_constant, value))
    return not isinstance(value, Number | Symbolic)


def form_of(value: Value) -> Hashable:
    if is_number(value):
        return Number
    if isinstance(value, Symbolic):
        return value.form()
    if _is_a_symbol(value):
        return Symbol
    if isinstance(value, tuple):
        return type(value), len(value)
    return value if isinstance(value, str | range) else id(value)


def parts_of(value: Value) -> Sequence[Value]:
    return (
        value.parts() if isinstance(value, Symbolic) else value if isinstance(value, tuple) else ()
    )


def made_of(like: Value, parts: Sequence[Value]) -> Value:
    if isinstance(like, Symbolic):
        return like.made_of(parts)
    return tuple.__new__(type(like), parts) if isinstance(like, tuple) else like


def merge(pick: Callable[[Value, Value], Value], x: Value, y: Value) -> Value:
    """Merges x and y, by calling `pick` on each pair of their numbers. One may be ABSENT."""
    if x is y:
        return x
    if isinstance(x, Unusable) or isinstance(y, Unusable):
        return x if isinstance(x, Unusable) else y
    if _are_symbols(x, y):
        x, y = Symbol.of(x), Symbol.of(y)
        choices = frozenset[int]().union(*(each.choices for each in (x, y) if each is not ABSENT))
        pairs = itertools.zip_longest(parts_of(x), parts_of(y), fillvalue=ABSENT)
        return Symbol(choices, *(merge(pick, *pair) for pair in pairs))
    if all(each is ABSENT or form_of(each) is Number for each in (x, y)):
        return pick(bare(x), bare(y))
    if x is ABSENT or y is ABSENT or (form_of(x) == form_of(y) and not isinstance(x, Either)):
        pairs = itertools.zip_longest(parts_of(x), parts_of(y), fillvalue=ABSENT)
        return made_of(y if x is ABSENT else x, [merge(pick, *pair) for pair in pairs])
    left, right, none = _ways_of(x), _ways_of(y), (False, ABSENT)
    ways = {}
    for form in left | right:
        (x_flag, x_value), (y_flag, y_value) = left.get(form, none), right.get(form, none)
        ways[form] = merge(pick, x_flag, y_flag), merge(pick, x_value, y_value)
    return Either(ways)


def _are_symbols(x: Value, y: Value) -> bool:
    if x is ABSENT or y is ABSENT:
        return isinstance(x, Symbol) or isinstance(y, Symbol)
    if isinstance(x, Symbol) or isinstance(y, Symbol):
        return form_of(x) == form_of(y) and all(
            isinstance(each, Enum) or _is_a_symbol(each) for each in (x, y)
        )
    return _is_a_symbol(x) and _is_a_symbol(y) and form_of(x) == form_of(y)


def _ways_of(value: Value) -> dict[Hashable, tuple[Flag, Value]]:
    return value.ways if isinstance(value, Either) else {form_of(value): (True, value)}
