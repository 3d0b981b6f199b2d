"""numpy on arrays whose length differs much between games, such as those made of a history.

Each game's array is filled up with copies of its first number, and given to the code for a fixed
shape. The copies cannot raise what the real numbers would not, and change no extreme.
"""

import operator
from collections.abc import Callable
from functools import partial, reduce

import numpy as np
from numpy.typing import DTypeLike

from simlab.compiler.emitting import numbers
from simlab.compiler.emitting.numbers import Number, Value, compare, is_number, select, span
from simlab.compiler.library import ufuncs
from simlab.compiler.library.array_items import MOST_LENGTHS, as_array, for_each_value
from simlab.compiler.refusal import Refusal
from simlab.compiler.values import arrays, sequences
from simlab.compiler.values.arrays import NOT_FIXED, Array, Varying
from simlab.compiler.values.compiler import Builtin, Compiler
from simlab.compiler.values.lists import List
from simlab.compiler.values.symbolic import Either, Items, Method, bare

_LONGEST = 128  # numpy adds up more than that in another order
_NUMBER_BY_NUMBER = {np.array, np.asarray, np.copy, np.where, np.clip, np.round, *ufuncs.SCALAR}
_IGNORE_COPIES = {np.min, np.max, np.amin, np.amax, np.argmin, np.argmax, np.any, np.all}


def by_length(c: Compiler, value: Value) -> Value:
    """Turns a list of varying length into a tuple for each length, or a `Varying` if many."""
    if isinstance(value, Either):
        return c.apply(partial(by_length, c), value)
    if arrays.is_numpy(value) or not sequences.is_sequence(value):
        return value
    source = sequences.indexed(c, value)
    if not isinstance(length := source.length(c), Number):
        return value
    if length.high - length.low <= MOST_LENGTHS:
        return for_each_value(c, length, lambda n: tuple(source.at(c, at) for at in range(n)))
    items, count = _cut(c, source)
    if not items or not all(is_number(bare(item)) for item in items):
        raise Refusal(NOT_FIXED)
    return c.branch(c.truth(count), lambda: Varying(items, count), lambda: ())


def _cut(c: Compiler, source: Value) -> tuple[tuple[Value, ...], Value]:
    held = sequences.as_list(c, source).start
    c.refuse_if(compare(c.b, operator.gt, held.length, _LONGEST), NOT_FIXED)
    items = held.items[:_LONGEST]
    return items, numbers.within(c.b, held.length, 0, len(items))


def made(c: Compiler, size: Value, maker: Callable[[int], Value]) -> Value:
    """Makes an array whose size varies. `maker(n)` makes the array for one fixed size."""
    if span(size)[1] - span(size)[0] <= MOST_LENGTHS:
        return for_each_value(c, size, maker)
    c.refuse_if(compare(c.b, operator.lt, size, 0), NOT_FIXED)
    items, count = _cut(c, c.call(range, size))
    return c.branch(c.truth(count), lambda: Varying(maker(len(items)), count), lambda: maker(0))


def _filled(c: Compiler, x: Varying, room: int = _LONGEST) -> Value:
    is_array = isinstance(x.room, Array)
    items = (x.room.numbers(c) if is_array else x.room)[:room]
    items = [
        c.choose(compare(c.b, operator.lt, at, x.count), item, items[0])
        for at, item in enumerate(items)
    ]
    return Array.of(items, (len(items),), x.dtype) if is_array else tuple(items)


def call(c: Compiler, function: Callable[..., object], *args: Value, **keywords: Value) -> Value:
    """Writes a call to a numpy function of which at least one argument is `Varying`."""
    first, *others = varying = [arg for arg in args if isinstance(arg, Varying)]
    if any(sequences.is_sequence(arg) and not isinstance(arg, Varying) for arg in args):
        c.refuse_if(True, NOT_FIXED)  # mostly the empty array of other games, and never reached
    for other in others:
        c.refuse_if(compare(c.b, operator.ne, first.count, other.count), NOT_FIXED)
    if function is np.asarray and isinstance(first.room, Array):
        return first if len(args) == 1 and not keywords else c.refuse_if(True, NOT_FIXED)
    if function in _NUMBER_BY_NUMBER and (function is not np.where or len(args) == 3):
        room = min(len(sequences.unpacked(c, each.room)) for each in varying)
        given = [_filled(c, arg, room) if isinstance(arg, Varying) else arg for arg in args]
        return c.apply(
            lambda found: Varying(found, first.count), c.call(function, *given, **keywords)
        )
    if function is np.bincount and len(args) == 1:
        return bincount(c, _filled(c, first), count=first.count, **keywords)
    if function in (np.dot, np.matmul) and len(args) == len(varying) == 2 and not keywords:
        products = c.call(np.multiply, *args)
        if products.dtype in (np.int64, np.float64):
            return _sum(c, products)
    elif len(args) == 1 and not keywords:
        if function in _IGNORE_COPIES:
            return c.call(function, _filled(c, first))
        if function in _REDUCTIONS:
            return _REDUCTIONS[function](c, c.call(np.array, first))
    raise Refusal(NOT_FIXED)


def attribute(c: Compiler, x: Varying, name: str) -> Value:
    length = x.length(c)
    known = {"size": length, "shape": (length,), "ndim": 1, "dtype": x.dtype}
    methods: dict[str, Callable[..., Value]] = {
        "astype": _astype,
        "tolist": _tolist,
        "ravel": lambda c, x: x,
    }
    if name not in known | methods:
        raise Refusal(NOT_FIXED)
    return known[name] if name in known else Method(Builtin(methods[name]), x)


def _tolist(c: Compiler, x: Varying) -> List:
    return List(Items(tuple(x.room.numbers(c)), x.length(c)))


def _astype(c: Compiler, x: Varying, dtype: DTypeLike) -> Varying:
    return Varying(c.invoke(_filled(c, x), "astype", dtype), x.count)


def _sum(c: Compiler, x: Varying) -> Value:
    """Adds in numpy's order: the whole groups of eight, and then the rest one by one."""
    items = x.room.numbers(c)

    def only(start: Value, end: Value) -> Array:
        def kept(at: int) -> Value:
            is_in = numbers.both(
                c.b, compare(c.b, operator.ge, at, start), compare(c.b, operator.lt, at, end)
            )
            return select(c.b, is_in, items[at], x.dtype.type(0).item())

        return Array.of(map(kept, range(len(items))), x.room.shape, x.dtype)

    if x.dtype.kind != "f":
        return c.call(np.sum, only(0, x.count))
    eights = c.operate(operator.and_, x.count, -8)
    rest = sequences.unpacked(c, only(eights, x.count))
    return reduce(partial(c.operate, operator.add), rest, c.call(np.sum, only(0, eights)))


def _mean(c: Compiler, x: Varying) -> Value:
    total = _sum(c, _astype(c, x, float) if x.dtype == np.int64 else x)
    return c.operate(operator.truediv, total, x.count)


def _var(c: Compiler, x: Varying) -> Value:
    return _mean(c, c.call(np.square, c.call(np.subtract, x, _mean(c, x))))


_REDUCTIONS: dict[object, Callable[[Compiler, Varying], Value]] = {
    np.sum: _sum,
    np.mean: _mean,
    np.var: _var,
    np.std: lambda c, x: c.call(np.sqrt, _var(c, x)),
    np.count_nonzero: lambda c, x: _sum(c, _astype(c, x, bool)),
}


def bincount(c: Compiler, x: Value, *, count: Value = _LONGEST, minlength: Value = 0) -> Value:
    """np.bincount of the first `count` numbers of x."""
    array = as_array(c, x)
    items = array.numbers(c)
    is_plain = array.dtype.kind in "iu" and array.shape == (len(items),)
    c.refuse_if(
        not is_plain or not 0 < len(items) <= _LONGEST, "np.bincount is given no short list of ints"
    )
    top, least = bare(c.call(np.max, array)), sequences.whole_number(c, minlength, "minlength")
    is_negative = compare(c.b, operator.lt, c.call(min, least, *items), 0)
    c.fail_if(is_negative, ValueError, "gives np.bincount a negative number")

    def cases_of(value: int) -> Value:
        tests = (
            (compare(c.b, operator.eq, item, value), compare(c.b, operator.lt, at, count))
            for at, item in enumerate(items)
        )
        return c.call(sum, tuple(numbers.both(c.b, *pair) for pair in tests))

    size = numbers.extreme(c.b, max, c.operate(operator.add, top, 1), least)
    if span(size)[1] > _LONGEST:
        raise Refusal(NOT_FIXED)
    counts = [cases_of(value) for value in range(span(size)[1])]
    return made(c, size, lambda n: Array.of(counts[:n], (n,), np.dtype(np.intp)))
