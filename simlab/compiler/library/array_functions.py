"""Writes the code for numpy's functions, and for the methods of its arrays."""

import operator
from collections.abc import Callable
from functools import partial, reduce
from itertools import accumulate

import numpy as np
from numpy.typing import DTypeLike

from simlab.compiler.emitting import numbers
from simlab.compiler.emitting.numbers import Number, Operation, Value, compare, is_number, select
from simlab.compiler.library import products, ufuncs, varying_arrays
from simlab.compiler.library.array_items import (
    as_array,
    as_perhaps_ints,
    attempt,
    constant_array,
    for_each_value,
    known,
    masked,
    rearranged,
    spread,
)
from simlab.compiler.refusal import Refusal
from simlab.compiler.values import arrays, sequences
from simlab.compiler.values.arrays import Array, Dtype, Varying, cast
from simlab.compiler.values.compiler import Builtin, Compiler
from simlab.compiler.values.lists import List
from simlab.compiler.values.memory import OnStack
from simlab.compiler.values.symbolic import Method, bare, unnamed

Line = list[Value]  # the numbers along one axis
_Write = Callable[..., Value]
_FUNCTIONS: dict[object, _Write] = {
    np.matmul: products.product,
    np.bincount: varying_arrays.bincount,
}
_FEWEST_ON_STACK = 16
_MAKERS = np.zeros, np.ones, np.arange, np.linspace, np.eye, np.identity
_REARRANGERS = "reshape ravel transpose swapaxes squeeze expand_dims flip roll repeat tile diagonal"
_SCALAR_TYPES = [np.dtype(code).type for code in "?bhilqBHIfd"]
_JOINERS = np.concatenate, np.stack, np.hstack, np.vstack
_SHARED_METHODS = (
    "sum prod mean var std min max argmin argmax any all cumsum cumprod clip round dot argsort copy"
)


def call(
    c: Compiler,
    function: Callable[..., object],
    args: tuple[Value, ...],
    keywords: dict[str, Value],
) -> Value:
    """Writes a call to a numpy function. Returns NotImplemented for an unknown one."""
    if function not in _FUNCTIONS:
        return NotImplemented

    def plainly(*given: Value) -> Value:
        if any(isinstance(arg, Varying) for arg in given):
            return varying_arrays.call(c, function, *given, **keywords)
        return Builtin(_FUNCTIONS[function], takes_scalars=True).call(c, list(given), keywords)

    return c.apply(plainly, *(varying_arrays.by_length(c, unnamed(arg)) for arg in args))


def attribute(c: Compiler, owner: Value, name: str) -> Value:
    if name in _SHARED_METHODS.split():
        return Method(getattr(np, name), owner)
    if isinstance(owner, Varying):
        return varying_arrays.attribute(c, owner, name)
    array = arrays.viewed(c, owner)
    if name in ("shape", "size", "ndim"):
        return getattr(array.places, name)
    if name == "dtype":
        return array.dtype
    if name == "T":
        return rearranged(c, array, np.transpose)
    if name in _REARRANGERS.split() or name == "flatten":
        write: _Write = partial(
            _rearrange, lambda places, *args, **named: getattr(places, name)(*args, **named)
        )
    elif name in _METHODS:
        write = _METHODS[name]
    elif array.shape and callable(method := getattr(np.ndarray, name, None)):
        return Method(method, owner)
    else:
        raise Refusal(f"compiled code has no .{name} for an array")
    return Method(Builtin(write, takes_scalars=True), owner)


def _writes(*functions: object) -> Callable[[_Write], _Write]:
    def register(write: _Write) -> _Write:
        _FUNCTIONS.update(dict.fromkeys(functions, write))
        return write

    return register


# Making and arranging.


def _made(function: Callable[..., object], c: Compiler, *args: Value, **keywords: Value) -> Value:
    if args and isinstance(size := bare(args[0]), Number) and size.kind is int:
        is_line = function in (np.zeros, np.ones) or (function is np.arange and len(args) == 1)
        make = varying_arrays.made if is_line else for_each_value
        return make(c, size, lambda n: _made(function, c, n, *args[1:], **keywords))
    named = {name: known(c, value) for name, value in keywords.items()}
    made = attempt(c, function, *(known(c, arg) for arg in args), **named)
    is_blank = function in (np.zeros, np.ones) and made.dtype == float
    if is_blank and c.may_shorten and _FEWEST_ON_STACK <= made.size <= arrays.MOST_NUMBERS:
        c.has_shortened = True
        storage = OnStack.filled(c, made.size, made.item(0))
        return Array(storage, arrays.places_for(made.shape), made.dtype)
    return constant_array(made)


def _rearrange(
    function: Callable[..., object], c: Compiler, a: Value, *args: Value, **keywords: Value
) -> Value:
    given, named = [known(c, arg) for arg in args], {k: known(c, v) for k, v in keywords.items()}
    return rearranged(c, as_array(c, a), lambda places: function(places, *given, **named))


def _joined(
    function: Callable[..., object], c: Compiler, parts: Value, axis: Value = None
) -> Value:
    pieces = [as_array(c, part) for part in sequences.unpacked(c, parts)]
    named = {} if axis is None else {"axis": known(c, axis)}
    grid = attempt(c, function, [piece.grid(c) for piece in pieces], **named)
    dtype = arrays.checked(np.result_type(*(piece.dtype for piece in pieces)))
    return _of_grid(c, grid, dtype)


def _of_grid(c: Compiler, grid: np.ndarray, dtype: Dtype) -> Array:
    items = grid.ravel().tolist()
    if dtype == np.float64 and arrays.may_be_ints(items):
        return Array.of(as_perhaps_ints(c, items), grid.shape, dtype)
    return Array.of([cast(c, item, dtype) for item in items], grid.shape, dtype)


_FUNCTIONS |= {maker: partial(_made, maker) for maker in _MAKERS}
_FUNCTIONS |= {joiner: partial(_joined, joiner) for joiner in _JOINERS}
_FUNCTIONS |= {getattr(np, n): partial(_rearrange, getattr(np, n)) for n in _REARRANGERS.split()}
_FUNCTIONS[np.empty] = _FUNCTIONS[np.zeros]


def _astype(c: Compiler, a: Value, dtype: DTypeLike) -> Array:
    array, wanted = as_array(c, a), arrays.checked(dtype)
    if isinstance(array.storage, np.ndarray) and array.places.size > arrays.MOST_NUMBERS:
        return arrays.viewed(c, constant_array(known(c, array).astype(wanted)))
    items = [cast(c, item, wanted, wraps=True) for item in array.numbers(c)]
    return Array.of(items, array.shape, wanted)


@_writes(np.array, np.copy)
def _array(c: Compiler, object: Value, dtype: DTypeLike | None = None) -> Value:
    if dtype is not None:
        return _astype(c, as_array(c, object, arrays.checked(dtype)), dtype)
    if isinstance(object, list | np.ndarray):  # a constant, which may be large
        return _made(np.array, c, object)
    return rearranged(c, as_array(c, object), np.copy)


def _scalar(kind: type, c: Compiler, x: Value) -> Value:
    return _array(c, x, kind).unwrapped(c)


_FUNCTIONS |= {kind: partial(_scalar, kind) for kind in _SCALAR_TYPES}


@_writes(np.asarray)
def _asarray(c: Compiler, a: Value, dtype: DTypeLike | None = None) -> Value:
    is_ready = arrays.is_numpy(a) and (dtype is None or a.dtype == dtype)
    return a if is_ready else _array(c, a, dtype)


@_writes(np.full)
def _full(c: Compiler, shape: Value, fill_value: Value, dtype: DTypeLike | None = None) -> Value:
    one, shape = _array(c, fill_value, dtype), attempt(c, np.broadcast_shapes, known(c, shape))
    return Array.of(spread(c, one, shape), shape, one.dtype)


@_writes(np.full_like)
def _full_like(c: Compiler, a: Value, fill_value: Value, dtype: DTypeLike | None = None) -> Value:
    model = as_array(c, a)
    if dtype is None and arrays.may_be_ints(model.numbers(c)):
        raise Refusal("it copies the dtype of an array that may hold ints or floats; name a dtype")
    return _full(c, model.shape, fill_value, model.dtype if dtype is None else dtype)


_writes(np.zeros_like, np.empty_like)(lambda c, a, dtype=None: _full_like(c, a, 0, dtype))
_writes(np.ones_like)(lambda c, a, dtype=None: _full_like(c, a, 1, dtype))


@_writes(np.append)
def _append(c: Compiler, arr: Value, values: Value) -> Value:
    return _joined(np.concatenate, c, tuple(_rearrange(np.ravel, c, x) for x in (arr, values)))


# Number by number.


def _applied(ufunc: np.ufunc, c: Compiler, *operands: Value) -> Value:
    return ufuncs.apply(c, ufunc, *operands)


_FUNCTIONS |= {ufunc: partial(_applied, ufunc) for ufunc in ufuncs.SCALAR}


@_writes(np.where)
def _where(c: Compiler, condition: Value, x: Value = None, y: Value = None) -> Value:
    if x is None and y is None:
        return _nonzero(c, condition)
    given = [as_array(c, each) for each in (condition, x, y)]
    shape = attempt(c, np.broadcast_shapes, *(each.shape for each in given))
    kinds = [
        numbers.kind_of(v)() if is_number(v) else a.dtype
        for v, a in zip((x, y), given[1:], strict=True)
    ]
    dtype = arrays.checked(np.result_type(*kinds))
    tests, *ways = (spread(c, each, shape) for each in given)
    first, second = _of_grid(c, np.array(ways, object), dtype).grid(c).tolist()
    items = [select(c.b, c.truth(t), *pair) for t, *pair in zip(tests, first, second, strict=True)]
    return Array.of(items, shape, dtype)


@_writes(np.flatnonzero)
def _flatnonzero(c: Compiler, a: Value) -> Value:
    mask = _astype(c, _rearrange(np.ravel, c, a), bool)
    return masked(c, _made(np.arange, c, mask.shape[0]), mask)


@_writes(np.nonzero)
def _nonzero(c: Compiler, a: Value) -> Value:
    if len(as_array(c, a).shape) != 1:
        raise Refusal("compiled code has np.nonzero only for one axis")
    return (_flatnonzero(c, a),)


@_writes(np.unique)
def _unique(c: Compiler, ar: Value) -> Value:
    array = as_array(c, ar)
    line = _sorted(c, array.numbers(c))[0]
    are_new = [not at or _is_before(c, line[at - 1], x) for at, x in enumerate(line)]
    shape = (len(line),)
    return masked(c, Array.of(line, shape, array.dtype), Array.of(are_new, shape, np.dtype(bool)))


@_writes(np.clip)
def _clip(c: Compiler, a: Value, min: Value = None, max: Value = None) -> Value:
    found = _array(c, a)
    for ufunc, limit in (np.maximum, min), (np.minimum, max):
        found = found if limit is None else ufuncs.apply(c, ufunc, found, limit)
    return found


@_writes(np.round, np.around)
def _round(c: Compiler, a: Value, decimals: Value = 0) -> Value:
    array, digits = _array(c, a), known(c, decimals)
    if digits < 0 or array.dtype.kind == "b":
        raise Refusal("compiled code can np.round only numbers, to 0 digits or more")
    if array.dtype.kind != "f":
        return array.unwrapped(c)
    scaled = ufuncs.apply(c, np.multiply, array, 10.0**digits)
    return ufuncs.apply(c, np.divide, ufuncs.apply(c, np.rint, scaled), 10.0**digits)


@_writes(np.dot)
def _dot(c: Compiler, a: Value, b: Value) -> Value:
    x, y = as_array(c, a), as_array(c, b)
    return products.product(c, x, y) if x.shape and y.shape else ufuncs.apply(c, np.multiply, x, y)


@_writes(np.outer)
def _outer(c: Compiler, a: Value, b: Value) -> Value:
    column = _rearrange(np.reshape, c, a, (-1, 1))
    return ufuncs.apply(c, np.multiply, column, _rearrange(np.ravel, c, b))


# Along an axis.


def _lines(c: Compiler, array: Array, axis: Value) -> tuple[list[Line], tuple[int, ...]]:
    """Returns the lines of numbers along an axis, and the shape of the other axes."""
    grid = array.grid(c)
    grid = grid.ravel() if axis is None else attempt(c, np.moveaxis, grid, known(c, axis), -1)
    return [grid[at].tolist() for at in np.ndindex(grid.shape[:-1])], grid.shape[:-1]


def _result_of(
    c: Compiler, function: Callable[..., object], array: Array, **keywords: Value
) -> np.ndarray:
    """Runs the function on a dummy array, to learn the result's shape and dtype."""
    named = {name: known(c, value) for name, value in keywords.items()}
    would_warn = array.shape == (0,) and function in (np.mean, np.var, np.std, np.median)
    model = np.ones(1 if would_warn else array.shape, array.dtype)
    return np.asarray(attempt(c, function, model, **named))


def _reduction(function: Callable[..., object]) -> Callable[[_Write], _Write]:
    """Registers `reduced(c, line, dtype)`, which makes one number of a line."""

    def register(reduced: _Write) -> _Write:
        def write(c: Compiler, a: Value, axis: Value = None, *, keepdims: Value = False) -> Value:
            array = as_array(c, a)
            model = _result_of(c, function, array, axis=axis, keepdims=keepdims)
            items = [reduced(c, line, model.dtype) for line in _lines(c, array, axis)[0]]
            grid = np.array(items, object).reshape(model.shape)
            return _of_grid(c, grid, model.dtype).unwrapped(c)

        _FUNCTIONS[function] = write
        return reduced

    return register


def _step(c: Compiler, ufunc: np.ufunc, dtype: Dtype) -> Callable[[Value, Value], Value]:
    return partial(ufuncs.one, c, ufunc, (dtype,) * 3)


@_reduction(np.sum)
def _sum(c: Compiler, line: Line, dtype: Dtype) -> Value:
    """Adds in numpy's order, as floats depend on it: eight running sums, and halves if long."""
    add, eights = _step(c, np.add, dtype), len(line) // 8 * 8
    if dtype.kind != "f" or not eights:
        return reduce(add, line) if line else 0
    if len(line) > 128:
        half = len(line) // 16 * 8
        return add(_sum(c, line[:half], dtype), _sum(c, line[half:], dtype))
    sums = [reduce(add, line[first:eights:8]) for first in range(8)]
    while len(sums) > 1:
        sums = list(map(add, sums[::2], sums[1::2]))
    return reduce(add, line[eights:], sums[0])


@_reduction(np.mean)
def _mean(c: Compiler, line: Line, dtype: Dtype) -> Value:
    return _step(c, np.divide, dtype)(_sum(c, line, dtype), len(line))


@_reduction(np.var)
def _var(c: Compiler, line: Line, dtype: Dtype) -> Value:
    mean = _mean(c, line, dtype)
    gaps = [_step(c, np.subtract, dtype)(x, mean) for x in line]
    return _mean(c, list(map(_step(c, np.multiply, dtype), gaps, gaps)), dtype)


@_reduction(np.std)
def _std(c: Compiler, line: Line, dtype: Dtype) -> Value:
    return ufuncs.one(c, np.sqrt, (dtype, dtype), _var(c, line, dtype))


def _is_before(c: Compiler, x: Value, y: Value) -> Value:
    """Whether x sorts before y. NaN comes last."""
    is_only_number = numbers.both(c.b, ufuncs.is_nan(c, y), compare(c.b, operator.eq, x, x))
    return numbers.either(c.b, compare(c.b, operator.lt, x, y), is_only_number)


def _place_of(which: Operation, c: Compiler, line: Line, dtype: Dtype) -> Value:
    best = reduce(partial(ufuncs.extreme, which, c), line)
    found: Value = len(line) - 1
    for at, x in reversed(list(enumerate(line[:-1]))):
        is_best = numbers.either(c.b, compare(c.b, operator.eq, x, best), ufuncs.is_nan(c, x))
        found = select(c.b, is_best, at, found)
    return found


_reduction(np.prod)(lambda c, line, dtype: reduce(_step(c, np.multiply, dtype), line, 1))
_reduction(np.max)(lambda c, line, dtype: reduce(partial(ufuncs.extreme, max, c), line))
_reduction(np.min)(lambda c, line, dtype: reduce(partial(ufuncs.extreme, min, c), line))
_reduction(np.argmax)(partial(_place_of, max))
_reduction(np.argmin)(partial(_place_of, min))
_reduction(np.any)(lambda c, line, dtype: c.call(any, tuple(line)))
_reduction(np.all)(lambda c, line, dtype: c.call(all, tuple(line)))
_reduction(np.count_nonzero)(lambda c, line, dtype: c.call(sum, tuple(map(c.truth, line))))
_FUNCTIONS |= {np.amax: _FUNCTIONS[np.max], np.amin: _FUNCTIONS[np.min]}


def _scan(function: Callable[..., object], default_axis: int | None, scanned: _Write) -> None:
    """Registers `scanned(c, line, dtype)`, which makes a line of a line."""

    def write(c: Compiler, a: Value, *, axis: Value = default_axis, **options: Value) -> Value:
        array = as_array(c, a)
        model, (lines, others) = _result_of(c, function, array, axis=axis), _lines(c, array, axis)
        if set(options) - ({"kind"} if function in (np.sort, np.argsort) else set()):
            raise Refusal(f"compiled code has no np.{function.__name__} with these arguments")
        grid = np.array([scanned(c, line, model.dtype, **options) for line in lines], object)
        grid = grid.reshape(*others, grid.shape[-1])
        return _of_grid(
            c, grid if axis is None else np.moveaxis(grid, -1, known(c, axis)), model.dtype
        )

    _FUNCTIONS[function] = write


def _sorted(c: Compiler, line: Line, *others: Line) -> list[Line]:
    """Sorts `line`, and moves the items of `others` along with it. Equals keep their order."""
    lines = [list(each) for each in (line, *others)]
    for end in range(1, len(line)):
        for at in range(end, 0, -1):
            swaps = _is_before(c, lines[0][at], lines[0][at - 1])
            for each in lines:
                x, y = each[at - 1 : at + 1]
                each[at - 1 : at + 1] = select(c.b, swaps, y, x), select(c.b, swaps, x, y)
    return lines


def _argsort(c: Compiler, line: Line, dtype: Dtype, kind: str | None = None) -> Line:
    if kind not in ("stable", "mergesort"):
        raise Refusal(
            'the order of equals in np.argsort depends on the processor; add kind="stable"'
        )
    return _sorted(c, line, list(range(len(line))))[1]


def _differences(c: Compiler, line: Line, dtype: Dtype) -> Line:
    return list(
        map(_step(c, np.not_equal if dtype.kind == "b" else np.subtract, dtype), line[1:], line)
    )


_scan(np.cumsum, None, lambda c, line, dtype: list(accumulate(line, _step(c, np.add, dtype))))
_scan(np.cumprod, None, lambda c, line, dtype: list(accumulate(line, _step(c, np.multiply, dtype))))
_scan(np.sort, -1, lambda c, line, dtype, kind=None: _sorted(c, line)[0])
_scan(np.argsort, -1, _argsort)
_scan(np.diff, -1, _differences)


@_reduction(np.median)
def _median(c: Compiler, line: Line, dtype: Dtype) -> Value:
    ordered = _sorted(c, line)[0]
    middle = _mean(c, ordered[(len(line) - 1) // 2 : len(line) // 2 + 1], dtype)
    return select(c.b, ufuncs.is_nan(c, ordered[-1]), ordered[-1], middle) if line else middle


# Methods that have no numpy function of the same name.


def _item(c: Compiler, a: Value) -> Value:
    if len(items := as_array(c, a).numbers(c)) != 1:
        c.fail(ValueError, "uses an array of several numbers as one")
    return items[0]


def _tolist(c: Compiler, a: Value) -> Value:
    def listed(rows: object) -> Value:
        return List.of([listed(row) for row in rows]) if isinstance(rows, list) else rows

    return listed(as_array(c, a).grid(c).tolist())


_METHODS: dict[str, _Write] = {
    "astype": lambda c, a, dtype: _astype(c, a, dtype).unwrapped(c),
    "item": _item,
    "tolist": _tolist,
    "fill": lambda c, a, value: c.set_item(a, ..., value),
    "sort": lambda c, a: c.set_item(a, ..., c.call(np.sort, a)),
    "__contains__": lambda c, a, value: c.call(np.any, c.compare(operator.eq, a, value)),
}
