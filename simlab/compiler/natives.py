"""The functions that the compiler writes itself, and which of `library`'s stands for which."""

import functools
import math
import operator
from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from simlab.compiler import (
    arithmetic,
    chance,
    library,
    memory,
    numbers,
    portable,
    sequences,
    tables,
)
from simlab.compiler.arithmetic import on_float, to_float
from simlab.compiler.lists import Computed, List
from simlab.compiler.numbers import Number, Value, compare, is_number, kind_of, span, varies
from simlab.compiler.objects import Generator, Instance
from simlab.compiler.values import Builtin, Either, Indexed, Refusal, is_constant

if TYPE_CHECKING:
    from simlab.compiler.evaluator import Evaluator

_WRITERS: dict[Any, Builtin] = {}
_TAKE_EITHER: dict[Any, Callable[..., Value]] = {}
_MOST_BASES = 64
_IGNORE_ORDER = sum, min, max, any, all, sorted
_FOLDED_MODULES = "math", "_operator"
_FOLDED = range, len, abs, int, float, bool, str, ord, isinstance, hasattr, type, getattr
_FROM_LIBM = (
    "exp expm1 log2 log10 log1p sin cos tan asin acos atan atan2 sinh cosh tanh erf erfc fmod pow"
)


def writes(*functions: Any) -> Callable[[Callable[..., Value]], Callable[..., Value]]:
    """Registers what stands for these. It is called once for each thing that an argument may be."""

    def register(write: Callable[..., Value]) -> Callable[..., Value]:
        _WRITERS.update(dict.fromkeys(functions, Builtin(write)))
        return write

    return register


def call(
    c: "Evaluator", function: Any, args: tuple[Value, ...], keywords: dict[str, Value]
) -> Value:
    """NotImplemented if it is none of the functions that the compiler knows."""
    if not isinstance(function, Hashable):
        return NotImplemented
    if isinstance(function, functools.partial):
        return c.call(function.func, *function.args, *args, **function.keywords | keywords)
    is_pure = getattr(function, "__module__", None) in _FOLDED_MODULES or function in _FOLDED
    is_pure |= isinstance(getattr(function, "__self__", None), str | int | float)
    if is_pure and is_constant((*args, *keywords.values())):
        return c.fold(function, *args, may_fail=function is not getattr, **keywords)
    if function in _TAKE_EITHER:
        return _TAKE_EITHER[function](c, *args)
    if function in _IGNORE_ORDER and len(args) == 1:
        args = (_unordered(c, args[0]),)
    if function in (any, all) and len(args) == 1 and not isinstance(args[0], Generator):
        return c.call(_any_of if function is any else _all_of, *args)
    if stand_in := _WRITERS.get(function) or library.FUNCTIONS.get(function):
        return c.call(stand_in, *args, **keywords)
    return NotImplemented


def _any_of(values: Any) -> bool:
    found = False
    for value in values:
        found |= bool(value)
    return found


def _all_of(values: Any) -> bool:
    found = True
    for value in values:
        found &= bool(value)
    return found


def refusal_of(function: Any) -> Refusal:
    name = getattr(function, "__qualname__", None) or type(function).__name__
    owner = getattr(function, "__self__", None)
    home = f"{getattr(function, '__module__', '')} {type(owner).__module__}"
    if "random" in home:
        return Refusal(
            "it draws random numbers of its own. A strategy returns weights instead, with "
            "mixed=True, and a game uses self.roll and self.draw",
            is_mistake=True,
        )
    if function is print:
        return Refusal("it prints", is_mistake=True)
    return Refusal(f"compiled code has no {name}()", is_mistake=function in (open, input))


def is_array(value: Value) -> bool:
    return isinstance(value, np.ndarray | tables.Table)


def method_of(owner: Value, name: str) -> Any:
    """The function that stands for a method of one of Python's own containers."""
    if isinstance(owner, dict) and name in vars(library.Dict):
        return Builtin(
            lambda c, _, *args: c.invoke(c.call(library.Dict, tuple(owner.items())), name, *args)
        )
    if isinstance(owner, set | frozenset):
        return _WRITERS[_contains] if name == "__contains__" else None
    if not sequences.is_sequence(owner) or (is_array(owner) and name != "__contains__"):
        return None
    is_list = isinstance(owner, list) or (isinstance(owner, Indexed) and not owner.is_tuple)
    if is_list and name == "append":
        return _APPEND
    found = getattr(library.ListMethods if is_list else library.SequenceMethods, name, None)
    return found if getattr(found, "__module__", None) == library.__name__ else None


def _contains() -> None: ...


@writes(_contains)
def _is_member(c: "Evaluator", members: Any, value: Value) -> Value:
    return (
        value in members if is_constant(value) else c.invoke(tuple(members), "__contains__", value)
    )


def changeable(c: "Evaluator", value: Value) -> Indexed:
    sequence = sequences.indexed(c, value)
    if sequence.is_tuple:
        c.fail(TypeError, "changes a tuple")
    return sequence


def _resizable(c: "Evaluator", value: Value) -> Indexed:
    sequence = changeable(c, value)
    if any(sequence.form() == other.form() for other in c.looped_over):
        raise Refusal("a list grows or shrinks during a loop over it; loop over a copy")
    return sequence


class _Append(Builtin):
    def call(self, c: "Evaluator", args: list[Value], keywords: dict[str, Value]) -> None:
        _resizable(c, args[0]).append(c, args[1])


_APPEND = _Append(lambda: None)
writes(library.shorten)(lambda c, values, length: _resizable(c, values).shorten(c, length))
writes(library.room)(lambda c, values: span(sequences.indexed(c, values).length(c))[1])
writes(library.like)(
    lambda c, x, items: sequences.as_list(c, items, sequences.indexed(c, x).is_tuple)
)
writes(library.is_float)(lambda c, x: is_number(x) and kind_of(x) is float)
writes(library.is_mapping)(
    lambda c, x: isinstance(x, dict) or getattr(x, "kind", None) is library.Dict
)
writes(library.require_exact)(arithmetic.require_exact)
writes(library.floor)(lambda c, x: on_float(c, "floor", x))
writes(library.rint)(lambda c, x: on_float(c, "rint", x))
writes(list)(lambda c, values=(): sequences.as_list(c, values))
writes(tuple)(lambda c, values=(): sequences.as_list(c, values, is_tuple=True))
writes(set, frozenset)(lambda c, *values: c.call(library.Set, *values))
writes(dict)(lambda c, *pairs: c.call(library.Dict, *pairs))
writes(bool)(lambda c, value: c.truth(value))
writes(iter)(
    lambda c, values: Generator(lambda visit, unrolled: sequences.each(c, values, visit, unrolled))
)
writes(getattr)(lambda c, owner, name: c.attribute(owner, name))
writes(setattr)(lambda c, owner, name, value: c.set_attribute(owner, name, value))
writes(operator.itemgetter)(lambda c, index: Builtin(lambda c, owner: c.item(owner, index)))
writes(operator.attrgetter)(lambda c, name: Builtin(lambda c, owner: c.attribute(owner, name)))
for _function in chance.below, chance.fraction:
    writes(getattr(portable, _function.__name__))(
        lambda c, key, *rest, write=_function: write(c, sequences.unpacked(c, key), *rest)
    )


@writes(library.replace_all)
def _replace_all(c: "Evaluator", values: Value, items: List) -> None:
    if isinstance(values, memory.Stored):
        memory.fill(c, values.cells, values.place(c), items)
    elif isinstance(values, List):
        c.variables[values, None] = items.contents(c)
    else:
        changeable(c, values).put(c, 0, None)


@writes(library.unordered)
def _unordered(c: "Evaluator", values: Value) -> Value:
    is_set = isinstance(values, Instance) and values.kind is library.Set
    return values.attributes["members"] if is_set else values


def _settled(c: "Evaluator", value: Value, default: Value) -> Value:
    nothing = library._NOTHING
    if not isinstance(value, Either) or id(nothing) not in value.ways:
        return default if value is nothing else value
    ways = dict(value.ways)
    is_nothing = ways.pop(id(nothing))[0]
    rest = Either(ways) if len(ways) > 1 else ways.popitem()[1][1]
    return rest if default is nothing else c.choose(is_nothing, default, rest)


_TAKE_EITHER[library.settled] = _settled


@writes(library.extreme)
def _extreme(c: "Evaluator", which: Any, first: Value, second: Value) -> Value:
    if is_number(first) and is_number(second):
        return numbers.extreme(c.b, which, first, second)
    is_beyond = c.compare(operator.gt if which is max else operator.lt, second, first)
    return c.choose(c.truth(is_beyond), second, first)


@writes(portable.frozen)
def _frozen(c: "Evaluator", value: Value) -> Value:
    if isinstance(value, memory.Stored):
        return replace(value, is_tuple=True)
    return sequences.as_list(c, value, is_tuple=True) if isinstance(value, List) else value


@writes(portable.are_small)
def _are_small(c: "Evaluator", values: Value) -> bool:
    items = sequences.unpacked(c, values)
    are_whole = all(is_number(item) and kind_of(item) is not float for item in items)
    return are_whole and sum(max(map(abs, span(item))) for item in items) < 2**15


@writes(len)
def _len(c: "Evaluator", value: Value) -> Value:
    return (
        c.invoke(value, "__len__")
        if isinstance(value, Instance)
        else sequences.indexed(c, value).length(c)
    )


@writes(type)
def _type(c: "Evaluator", value: Value) -> Value:
    if isinstance(value, Number) or not hasattr(value, "kind"):
        raise Refusal("compiled code has no type() of a number or a list")
    return value.kind


@writes(isinstance)
def _isinstance(c: "Evaluator", value: Value, kinds: Any) -> bool:
    if isinstance(value, Number):
        answers = {
            issubclass(kind, kinds)
            for kind in (bool, int, float)[: (bool, int, float).index(value.kind) + 1]
        }
        if len(answers) > 1:
            raise Refusal("compiled code cannot tell which kind of number this is")
        return answers.pop()
    if isinstance(value, Indexed):
        return issubclass(tuple if value.is_tuple else list, kinds)
    return issubclass(getattr(value, "kind", type(value)), kinds)


@writes(range)
def _range(c: "Evaluator", *args: Value) -> Value:
    if not all(is_number(arg) and kind_of(arg) is not float for arg in args):
        raise Refusal("range() is given a number that may not be whole; use // or int()", True)
    return sequences.stepping(
        c, *((0, *args) if len(args) == 1 else args)[:2], args[2] if len(args) > 2 else 1
    )


def _source(c: "Evaluator", value: Value) -> Indexed:
    return sequences.indexed(
        c, value if sequences.is_sequence(value) else sequences.as_list(c, value)
    )


def _is_in_registers(*sources: Indexed) -> bool:
    return any(isinstance(s, List) or getattr(s, "is_in_registers", False) for s in sources)


@writes(zip)
def _zip(c: "Evaluator", *values: Value, strict: bool = False) -> Value:
    sources = [_source(c, value) for value in values]
    count = sources[0].length(c) if sources else 0
    for other in sources[1:]:
        if strict:
            c.fail_if(
                compare(c.b, operator.ne, count, other.length(c)), ValueError, "zips unequal lists"
            )
        count = numbers.extreme(c.b, min, count, other.length(c))
    return Computed(
        count, lambda at: tuple(s.at(c, at) for s in sources), True, _is_in_registers(*sources)
    )


@writes(enumerate)
def _enumerate(c: "Evaluator", values: Value, start: Value = 0) -> Value:
    source = _source(c, values)

    def item(at: Value) -> Value:
        return c.operate(operator.add, at, start), source.at(c, at)

    return Computed(source.length(c), item, True, _is_in_registers(source))


@writes(reversed)
def _reversed(c: "Evaluator", values: Value) -> Value:
    source = _source(c, values)
    length = source.length(c)
    positions = sequences.stepping(c, c.operate(operator.sub, length, 1), -1, -1)
    return Computed(
        length, lambda at: source.at(c, positions.item(at)), True, _is_in_registers(source)
    )


def _number(c: "Evaluator", x: Value) -> Value:
    if isinstance(x, Instance):
        return c.invoke(x, "__float__")
    if not is_number(x):
        c.fail(TypeError, "uses something that is no number as one")
    return x


@writes(operator.index)
def _index(c: "Evaluator", x: Value) -> Value:
    if kind_of(_number(c, x)) is float:
        raise Refusal(
            "a number that may not be whole stands for one that must; use // or int()", True
        )
    return arithmetic.to_whole(c, x)


writes(int)(lambda c, x: arithmetic.to_whole(c, _number(c, x)))
writes(float)(lambda c, x: to_float(c, _number(c, x)))
writes(math.copysign)(lambda c, x, y: on_float(c, "copysign", _number(c, x), _number(c, y)))


@writes(abs)
def _abs(c: "Evaluator", x: Value) -> Value:
    if isinstance(x, Instance):
        return c.invoke(x, "__abs__")
    if kind_of(_number(c, x)) is float:
        return replace(on_float(c, "fabs", x), was_whole=numbers.was_whole(x))
    size = numbers.extreme(c.b, max, x, c.operate(operator.sub, 0, x))
    return numbers.within(c.b, size, 0, span(size)[1])


@writes(library.rounding_error)
def _rounding_error(c: "Evaluator", x: Value, y: Value) -> Value:
    return on_float(c, "fma", x, y, c.operate(operator.mul, c.operate(operator.mul, x, y), -1))


@writes(math.sqrt)
def _sqrt(c: "Evaluator", x: Value) -> Value:
    c.fail_if(
        compare(c.b, operator.lt, _number(c, x), 0), ValueError, "takes the root of a negative"
    )
    return on_float(c, "sqrt", x)


def _libm(c: "Evaluator", *args: Value, name: str) -> Value:
    args = tuple(_number(c, x) for x in args)
    return arithmetic.raise_if_undefined(c, name, arithmetic.from_libm(c, name, *args), *args)


for _name in _FROM_LIBM.split():
    writes(getattr(math, _name))(functools.partial(_libm, name=_name))


@writes(math.log)
def _log(c: "Evaluator", x: Value, *base: Value) -> Value:
    logs = [_libm(c, each, name="log") for each in (x, *base)]
    return c.operate(operator.truediv, *logs) if base else logs[0]


def power(c: "Evaluator", base: Value, exponent: Value) -> Value:
    b = c.b
    if not isinstance(base, Number) and not isinstance(exponent, Number):
        if isinstance(found := c.fold(operator.pow, base, exponent, may_fail=True), complex):
            raise Refusal("compiled code has no complex numbers")
        return found
    is_zero, is_negative = compare(b, operator.eq, base, 0), compare(b, operator.lt, exponent, 0)
    c.fail_if(numbers.both(b, is_zero, is_negative), ZeroDivisionError, "divides by zero")
    if float in (kind_of(base), kind_of(exponent)):
        return _real_power(c, base, exponent)
    size, most = max(map(abs, span(base))), span(exponent)[1]
    if (
        span(exponent)[0] >= 0
        and (most <= 2 or (most < 64 and size**most <= numbers.MOST))
        and not isinstance(exponent, Number)
    ):
        return c.call(library.whole_power, base, exponent)
    # A float holds the power exactly up to 2**53, and past that where only its size matters.
    approximate = replace(_real_power(c, base, exponent), was_whole=True)
    if span(exponent)[0] < 0 or c.guesses.get(guess := f"** in {c.place[0]}, line {c.place[1]}"):
        return approximate
    too_large = compare(b, operator.ge, on_float(c, "fabs", approximate), 2.0**62)
    c.stop_if(too_large, "", guess)
    return c.call(library.whole_power, base, numbers.within(b, _capped(c, base, exponent), 0, 64))


def _capped(c: "Evaluator", base: Value, exponent: Value) -> Value:
    """Only 0, 1 and -1 can have larger exponents, and only whether they are odd then matters."""
    odd = c.operate(operator.and_, exponent, 1)
    return numbers.extreme(c.b, min, exponent, c.operate(operator.sub, 64, odd))


def _real_power(c: "Evaluator", base: Value, exponent: Value) -> Value:
    if not isinstance(exponent, Number) and exponent == 1:
        return to_float(c, base)
    low, high = span(base) if kind_of(base) is not float else (-1, 0)
    if varies(base) and not varies(exponent) and low >= 0 and high < _MOST_BASES:
        result = tables.powers(c, high + 1, exponent).at(c, base)
        if not isinstance(exponent, Number) and 0 <= exponent < 100:
            return result
    else:
        result = arithmetic.from_libm(c, "pow", base, exponent)
    return arithmetic.raise_if_undefined(c, "pow", result, base, exponent)
