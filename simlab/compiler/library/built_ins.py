"""What stands for each of Python's built-in functions and methods."""

import operator
from collections import Counter, deque
from collections.abc import Callable, Collection, Hashable
from dataclasses import replace
from functools import partial

import numpy as np

from simlab.compiler import portable
from simlab.compiler.emitting import numbers
from simlab.compiler.emitting.numbers import Number, Value, compare, is_number, kind_of, span
from simlab.compiler.library import containers, functions, mathematics, primitives
from simlab.compiler.refusal import Refusal
from simlab.compiler.values import arithmetic, arrays, chance, memory, sequences, symbols
from simlab.compiler.values.compiler import TEXT, Builtin, Compiler, Indexed, Text
from simlab.compiler.values.lists import Computed, List
from simlab.compiler.values.objects import Generator, Instance, member_of
from simlab.compiler.values.symbolic import (
    ABSENT,
    Either,
    Scalar,
    Symbol,
    Symbolic,
    bare,
    is_constant,
)

STAND_INS = functions.__name__, containers.__name__
_WRITERS = {function: Builtin(write) for function, write in mathematics.FUNCTIONS.items()}
_IGNORE_ORDER = sum, min, max, any, all, sorted
_FOLDED = range, len, abs, int, float, bool, str, ord, chr, isinstance, hasattr, type, getattr
_Write = Callable[..., Value]


def writes(*known: object, takes_scalars: bool = False) -> Callable[[_Write], _Write]:
    """A decorator that registers the writer of the code for these built-in functions."""

    def register(write: _Write) -> _Write:
        _WRITERS.update(dict.fromkeys(known, Builtin(write, takes_scalars)))
        return write

    return register


def call(
    c: Compiler,
    function: Callable[..., object],
    args: tuple[Value, ...],
    keywords: dict[str, Value],
) -> Value:
    """Writes a call to a built-in function. Returns NotImplemented for an unknown one."""
    is_math = getattr(function, "__module__", None) == "math"
    args = tuple(map(bare, args)) if is_math else args
    is_method = isinstance(getattr(function, "__self__", None), str | int | float)
    if (is_math or is_method or function in _FOLDED) and is_constant((*args, *keywords.values())):
        return c.fold(function, *args, may_fail=function is not getattr, **keywords)
    if (is_method or function in (str, ord, chr)) and any(isinstance(x, Either) for x in args):
        return c.apply(lambda *plain: c.call(function, *plain, **keywords), *args)
    if (is_method or function in _FOLDED) and not keywords and symbols.can_map(*args):
        return symbols.mapped(c, function, *args)
    if is_method and function.__name__ in ("join", "format"):
        for arg in args if function.__name__ == "join" else ():
            sequences.each(c, arg, lambda item: None)
        return TEXT
    if function in (str, repr, format):
        return TEXT
    if function in _IGNORE_ORDER and len(args) == 1 and "key" not in keywords:
        args = (c.call(primitives.unordered, args[0]),)
    if function in (any, all) and len(args) == 1 and not isinstance(args[0], Generator):
        return c.call(functions.any_of if function is any else functions.all_of, *args)
    if stand_in := _WRITERS.get(function) or functions.FUNCTIONS.get(function):
        return c.call(stand_in, *args, **keywords)
    return NotImplemented


def method_of(owner: Value, name: str) -> Value:
    """The function that stands for a method of one of Python's own containers."""
    if isinstance(owner, dict) and name in containers.READING_A_DICT:
        return Builtin(partial(_on_a_constant_dict, name), takes_either=True)
    if isinstance(owner, set | frozenset) and name == "__contains__":
        return Builtin(_is_member, takes_scalars=True)
    if isinstance(owner, Number) and owner.kind is not float:
        return functions.METHODS_OF_INTS.get(name)
    if not sequences.is_sequence(owner):
        return None
    has_its_own = isinstance(owner, Instance) and member_of(owner.kind, name) is not ABSENT
    if has_its_own and name in ("count", "__contains__"):
        return None
    is_list = isinstance(owner, list) or (isinstance(owner, Indexed) and not owner.is_tuple)
    if is_list and name == "append":
        return primitives.append
    found = getattr(containers.ListMethods if is_list else containers.SequenceMethods, name, None)
    return found if getattr(found, "__module__", None) == containers.__name__ else None


def _on_a_constant_dict(
    name: str, c: Compiler, owner: dict[Hashable, object], *args: Value
) -> Value:
    kind = containers.Counter if isinstance(owner, Counter) else containers.Dict
    if name == "__getitem__" and hasattr(owner, "__missing__") and kind is containers.Dict:
        raise Refusal(f"compiled code has no {type(owner).__name__}")
    if symbols.can_map(*args):
        return symbols.mapped(c, getattr(owner, name), *args)
    keys, values = tuple(owner), tuple(owner.values())
    return c.invoke(Instance(kind, {"known": keys, "found": values}), name, *args)


def _is_member(c: Compiler, members: Collection[object], value: Value) -> Value:
    if is_constant(value):
        return c.fold(operator.contains, members, value, may_fail=True)
    if isinstance(value, Symbol):
        return symbols.mapped(c, operator.contains, members, value)
    return c.invoke(tuple(members), "__contains__", bare(value))


writes(list)(lambda c, values=(): sequences.as_list(c, values))
writes(tuple)(lambda c, values=(): sequences.as_list(c, values, is_tuple=True))
writes(set)(lambda c, values=(): c.call(containers.Set, values))
writes(frozenset)(lambda c, values=(): c.call(containers.FrozenSet, values))
writes(dict)(lambda c, pairs=(): c.call(containers.Dict, pairs))
writes(Counter)(lambda c, values=(): c.call(containers.Counter, values))
writes(deque)(lambda c, iterable=(), maxlen=None: c.call(containers.Deque, iterable, maxlen))
writes(bool)(lambda c, value: c.truth(value))
writes(setattr)(lambda c, owner, name, value: c.set_attribute(owner, name, value))
writes(int)(lambda c, x: arithmetic.to_whole(c, mathematics.number(c, x)))
writes(float)(lambda c, x: arithmetic.to_float(c, mathematics.number(c, x)))
writes(operator.index)(lambda c, x: arithmetic.to_whole(c, sequences.whole_number(c, x, "this")))
writes(operator.itemgetter)(lambda c, index: Builtin(lambda c, owner: c.item(owner, index)))
writes(operator.attrgetter)(lambda c, name: Builtin(lambda c, owner: c.attribute(owner, name)))
writes(portable.below)(lambda c, key, *rest: chance.below(c, sequences.unpacked(c, key), *rest))
writes(portable.two_below)(
    lambda c, key, *rest: chance.two_below(c, sequences.unpacked(c, key), *rest)
)
writes(portable.fraction)(
    lambda c, key, *rest: chance.fraction(c, sequences.unpacked(c, key), *rest)
)


@writes(portable.frozen)
def _frozen(c: Compiler, value: Value) -> Value:
    if isinstance(value, memory.Stored):
        return replace(value, is_tuple=True)
    return sequences.as_list(c, value, is_tuple=True) if isinstance(value, List) else value


@writes(portable.never_negative)
def _never_negative(c: Compiler, x: Value) -> Value:
    found = numbers.within(c.b, x, 0, max(span(x)[1], 0))
    if isinstance(found, Number):
        found.sum_of = x.sum_of
    return found


@writes(portable.are_small)
def _are_small(c: Compiler, values: Value) -> bool:
    items = sequences.unpacked(c, values)
    are_whole = all(is_number(item) and kind_of(item) is not float for item in items)
    return are_whole and sum(max(map(abs, span(item))) for item in items) < 2**15


@writes(abs, takes_scalars=True)
def _abs(c: Compiler, x: Value) -> Value:
    if isinstance(x, Instance):
        return c.invoke(x, "__abs__")
    if arrays.is_numpy(x):
        return c.call(np.absolute, x)
    return mathematics.absolute(c, mathematics.number(c, x))


@writes(round, takes_scalars=True)
def _round(c: Compiler, number: Value, ndigits: Value = None) -> Value:
    if isinstance(number, Scalar) and ndigits is not None:
        return c.call(np.round, number, ndigits)
    return c.call(functions.rounded, mathematics.number(c, number), bare(ndigits))


@writes(getattr, takes_scalars=True)
def _getattr(c: Compiler, owner: Value, name: str, default: Value = ABSENT) -> Value:
    if default is ABSENT or _has(c, owner, name):
        return c.attribute(owner, name)
    return default


@writes(hasattr)
def _has(c: Compiler, owner: Value, name: str) -> bool:
    """Compiles `hasattr`, but only for a view, whose fields depend on the house rule."""
    if not isinstance(owner, Instance) or "_game" not in owner.attributes:
        raise Refusal("compiled code can ask only a view whether it has an attribute")
    if member_of(owner.kind, name) is not ABSENT:
        return True
    variables = dict(c.variables)
    try:
        c.attribute(owner, name)
    except Refusal as refusal:
        if not isinstance(refusal.__context__, AttributeError):
            raise
        c.variables = variables
        return False
    return True


@writes(len)
def _len(c: Compiler, value: Value) -> Value:
    if isinstance(value, Instance):
        return c.invoke(value, "__len__")
    return sequences.indexed(c, value).length(c)


def _types_of(value: Value) -> tuple[type, ...]:
    """The types that the value may have in Python. A float here may be an int there."""
    if isinstance(value, Number):
        if value.kind is float:
            return (float,) if value.whole_size is None else (float, int)
        return (value.kind,)
    if isinstance(value, Text):
        return (str,)
    if arrays.is_numpy(value):
        return (value.dtype.type,) if isinstance(value, Scalar) else (np.ndarray,)
    if isinstance(value, Indexed):
        return (tuple,) if value.is_tuple else (list,)
    kind = getattr(value, "kind", type(value)) if isinstance(value, Symbolic) else type(value)
    return (containers.STANDS_FOR.get(kind, kind),)


@writes(type, takes_scalars=True)
def _type(c: Compiler, value: Value) -> Value:
    if not isinstance(value, Symbolic) or not hasattr(value, "kind"):
        raise Refusal("compiled code has no type() of a number or a list")
    return _types_of(value)[0]


@writes(isinstance, takes_scalars=True)
def _isinstance(c: Compiler, value: Value, kinds: type | tuple[type, ...]) -> bool:
    types = _types_of(value)
    types += (bool,) if isinstance(value, Number) and int in types else ()
    members = (each for each in c.symbols.constants if isinstance(each, int))
    types += tuple(map(type, members)) if bool in types else ()  # it may have lost its name
    answers = {issubclass(each, kinds) for each in types}
    if len(answers) > 1:
        raise Refusal("compiled code cannot tell which kind of number this is")
    return answers.pop()


@writes(range)
def _range(c: Compiler, first: Value, stop: Value = None, step: Value = 1) -> Value:
    ends = (0, first, step) if stop is None else (first, stop, step)
    ends = tuple(sequences.whole_number(c, end, "an end of a range") for end in ends)
    return (
        c.fold(range, *ends, may_fail=True)
        if is_constant(ends)
        else sequences.range_between(c, *ends)
    )


def _iterator(
    c: Compiler, count: Value, item: Callable[[Value], Value], *sources: Indexed
) -> Generator:
    lists = tuple(each for source in sources for each in sequences.lists_behind(source))
    items = Computed(count, item, True, any(map(sequences.is_in_registers, sources)), lists)
    return Generator(partial(sequences.each, c, items), items, len(c.resized))


@writes(iter)
def _iter(c: Compiler, values: Value) -> Value:
    return Generator(partial(sequences.each, c, values))


@writes(zip)
def _zip(c: Compiler, *values: Value, strict: bool = False) -> Value:
    sources = [sequences.repeatable(c, value) for value in values]
    count = sources[0].length(c) if sources else 0
    for length in (other.length(c) for other in sources[1:]):
        if strict:
            c.refuse_if(compare(c.b, operator.ne, count, length), "it zips unequal lists")
        count = numbers.extreme(c.b, min, count, length)
    return _iterator(c, count, lambda at: tuple(s.at(c, at) for s in sources), *sources)


@writes(enumerate)
def _enumerate(c: Compiler, values: Value, start: Value = 0) -> Value:
    source = sequences.repeatable(c, values)

    def item(at: Value) -> Value:
        return c.operate(operator.add, at, start), source.at(c, at)

    return _iterator(c, source.length(c), item, source)


@writes(reversed)
def _reversed(c: Compiler, values: Value) -> Value:
    source = sequences.repeatable(c, values)
    length = source.length(c)
    positions = sequences.range_between(c, c.operate(operator.sub, length, 1), -1, -1)
    return _iterator(c, length, lambda at: source.at(c, positions.item(at)), source)
