"""Works with cards and other symbols by asking Python about each one that a lane may hold.

`card.cost` becomes a table of costs, in which each lane looks up its own card.
"""

import itertools
import operator
from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from enum import Enum, EnumType
from functools import cmp_to_key, lru_cache
from types import FunctionType

import numpy as np

from simlab.compiler.emitting import numbers
from simlab.compiler.emitting.numbers import Number, Operation, Value, compare, is_number
from simlab.compiler.refusal import Refusal
from simlab.compiler.values.arithmetic import calculate
from simlab.compiler.values.compiler import Compiler
from simlab.compiler.values.objects import member_of
from simlab.compiler.values.symbolic import (
    Either,
    Method,
    Symbol,
    constant,
    is_constant,
    symbol_table,
)
from simlab.compiler.values.tables import LookupTable

_MOST_STEPS = 24  # in a table that is written as comparisons; a longer one is kept in memory
_MOST_COMBINATIONS = 70_000
ByIndex = Mapping[int, Value]


def looked_up(c: Compiler, values: ByIndex, index: Value) -> Value:
    """Gives each lane `values[index]`, for its own index."""
    if not isinstance(index, Number):
        return constant(values.get(index, next(iter(values.values()))))
    groups: dict[Hashable, dict[int, object]] = {}
    for at, value in values.items():
        groups.setdefault(_group_of(value), {})[at] = value
    *others, last = groups.values()
    found = _of_one_group(c, last, index)
    for group in others:
        is_in_it = _number(c, {at: at in group for at in values}, index)
        found = c.choose(is_in_it, _of_one_group(c, group, index), found)
    return found


def _group_of(value: object) -> Hashable:
    if isinstance(value, Enum) and isinstance(value, int):
        return Enum
    if is_number(value):
        return Number
    if isinstance(value, tuple) and not symbol_table.get().is_declared(value):
        return type(value), len(value)
    try:
        hash(value)
    except TypeError:
        return id(value)
    return None if value is None else Symbol


def _of_one_group(c: Compiler, values: ByIndex, index: Value) -> Value:
    first, table = next(iter(values.values())), symbol_table.get()
    group = _group_of(first)
    if all(value is first for value in values.values()):
        return constant(first)
    if group is Number:
        return _number(c, values, index)
    if isinstance(group, tuple):
        return _in_parts(c, values, index)
    indexes = {at: table.number_of(value) for at, value in values.items()}
    plain = _number(c, {at: int(v) for at, v in values.items()}, index) if group is Enum else None
    return Symbol(frozenset(indexes.values()), _number(c, indexes, index), plain)


def _in_parts(c: Compiler, tuples: ByIndex, index: Value) -> tuple[Value, ...]:
    columns = zip(*tuples.values(), strict=True)
    parts = (looked_up(c, dict(zip(tuples, each, strict=True)), index) for each in columns)
    return tuple.__new__(type(next(iter(tuples.values()))), parts)


def _number(c: Compiler, values: ByIndex, index: Value) -> Value:
    """Looks up a number. Most tables are a slope with a few steps, as a sorted deck's ranks are."""
    b, places, kinds = c.b, sorted(values), set(map(type, values.values()))
    index, slope = numbers.within(b, index, places[0], places[-1]), 0
    if kinds == {int}:
        rises = Counter(values[at + 1] - values[at] for at in places if at + 1 in values)
        slope = max(rises, key=rises.__getitem__, default=0)
    rests = [(at, values[at] - slope * at if slope else values[at]) for at in places]
    steps = [next(run) for _, run in itertools.groupby(rests, lambda each: repr(each[1]))]
    if len(steps) > _MOST_STEPS and len(kinds) == 1:
        spare = values[places[0]]
        filled = np.array([values.get(at, spare) for at in range(places[-1] + 1)])
        return LookupTable.of(c, filled).at(c, index)
    found = steps[0][1]
    for at, rest in steps[1:]:
        found = numbers.select(b, compare(b, operator.ge, index, at), rest, found)
    if not slope:
        return found
    found = calculate(c, operator.add, found, calculate(c, operator.mul, index, slope))
    return numbers.within(b, found, min(values.values()), max(values.values()))


def can_map(*args: Value) -> bool:
    """Whether the arguments are all symbols or constants, with at least one symbol."""
    are_symbols = [isinstance(each, Symbol) for each in args]
    return any(are_symbols) and all(map(operator.or_, are_symbols, map(is_constant, args)))


def mapped(c: Compiler, function: Callable[..., object], *args: Value) -> Value:
    """What the function gives in each lane. It fails in those where Python would raise."""
    index: Value = 0
    combinations: dict[int, tuple[object, ...]] = {0: ()}
    for arg in args:
        own, position = (arg.constants, arg.index) if isinstance(arg, Symbol) else ({0: arg}, 0)
        size = max(own) + 1
        if (max(combinations) + 1) * size > _MOST_COMBINATIONS:
            raise Refusal("it combines too many cards in one step")
        index = calculate(c, operator.add, calculate(c, operator.mul, index, size), position)
        combinations = {
            at * size + place: (*given, value)
            for at, given in combinations.items()
            for place, value in own.items()
        }
    results, errors = {}, {}
    for at, given in combinations.items():
        try:
            found = function(*given)
            results[at] = found.item() if isinstance(found, np.generic) else found
        except Exception as error:
            errors[at] = type(error)
    for kind in dict.fromkeys(errors.values()):
        fails = looked_up(c, {at: errors.get(at) is kind for at in combinations}, index)
        c.fail_if(fails, kind, f"raises {kind.__name__}")
    return looked_up(c, results, index)


def one_by_one(c: Compiler, value: Value) -> Value:
    """Turns a symbol into an `Either`, so that `apply` writes code for each of its constants."""
    if not isinstance(value, Symbol):
        return value
    ways = value.constants.items()
    return Either({at: (compare(c.b, operator.eq, value.index, at), each) for at, each in ways})


def attribute(c: Compiler, symbol: Symbol, name: str) -> Value:
    method, *others = (member_of(type(each), name) for each in symbol.constants.values())
    if isinstance(method, FunctionType) and all(other is method for other in others):
        return Method(method, symbol)
    return mapped(c, getattr, symbol, name)


def opened(c: Compiler, symbol: Symbol) -> Value:
    """Turns a card that is a tuple into a tuple of its parts."""
    cards = symbol.constants
    if len(shapes := {isinstance(each, tuple) and len(each) for each in cards.values()}) > 1:
        raise Refusal("it takes cards of different forms apart")
    return _in_parts(c, cards, symbol.index) if shapes.pop() else symbol


def compared(c: Compiler, test: Operation, x: Symbol, y: Symbol) -> Value:
    cards = x.constants | y.constants
    ranks = _ranks(test, tuple(cards.items()), tuple(map(type, cards.values())))
    if ranks is None:
        return mapped(c, test, x, y)
    return compare(c.b, test, *(looked_up(c, ranks, each.index) for each in (x, y)))


@lru_cache(maxsize=64)
def _ranks(
    test: Operation, cards: tuple[tuple[int, object], ...], _: object
) -> dict[int, int] | None:
    """Numbers that compare as the cards do, if there are any."""
    values = dict(cards)
    try:
        if test in (operator.eq, operator.ne):
            ranks = {at: at for at in values}
        else:
            key = cmp_to_key(lambda x, y: (y < x) - (x < y))  # type: ignore[operator]
            order = sorted(map(key, values.values()))
            ranks = {at: order.index(key(value)) for at, value in cards}
        pairs = itertools.product(values, repeat=2)
        fits = all(test(values[x], values[y]) is test(ranks[x], ranks[y]) for x, y in pairs)
    except Exception:
        return None
    return ranks if fits else None


def member(c: Compiler, kind: EnumType, value: Value) -> Value:
    """Finds an enum's member by its value, as `Suit(n)` does."""
    if is_constant(value) or isinstance(value, Symbol):
        return mapped(c, kind, value)
    members: list[Enum] = list(kind)
    is_plain = getattr(kind._missing_, "__func__", None) is vars(Enum)["_missing_"].__func__  # type: ignore[attr-defined]
    if not is_plain:
        raise Refusal(f"compiled code cannot make a {kind.__name__} from a number")
    index = position_in(c, [each.value for each in members], value)
    c.fail_if(compare(c.b, operator.lt, index, 0), ValueError, f"makes no {kind.__name__}")
    return looked_up(c, dict(enumerate(members)), index)


def position_in(c: Compiler, constants: Sequence[object], value: Value) -> Value:
    """The position of the first constant that equals the value, or -1."""
    if is_constant(value) or isinstance(value, Symbol):
        return mapped(c, lambda v: constants.index(v) if v in constants else -1, value)
    if isinstance(value, Number) and value.kind is int:
        places = {int(v): at for at, v in reversed([*enumerate(constants)]) if isinstance(v, int)}
        ends = {end: -1 for number in places for end in (number - 1, number + 1)}
        if places and max(places) - min(places) < _MOST_COMBINATIONS:
            low, high = min(ends), max(ends)
            held = numbers.extreme(c.b, min, numbers.extreme(c.b, max, value, low), high)
            table = {number - low: places.get(number, -1) for number in range(low, high + 1)}
            return looked_up(c, table, calculate(c, operator.sub, held, low))
        if not places:
            return -1
    found: Value = -1
    for at, each in reversed([*enumerate(constants)]):
        if not isinstance(each, str) and isinstance(each, tuple) == isinstance(value, tuple):
            found = numbers.select(c.b, c.truth(c.compare(operator.eq, value, each)), at, found)
    return found
