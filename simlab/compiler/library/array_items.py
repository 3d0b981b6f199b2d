"""Makes arrays of lists, and reads and writes their items and slices."""

import operator
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from simlab.compiler.emitting import numbers
from simlab.compiler.emitting.numbers import Number, Value, is_number, kind_of
from simlab.compiler.refusal import Refusal
from simlab.compiler.values import arithmetic, arrays, sequences
from simlab.compiler.values.arrays import NOT_FIXED, Array, Dtype, Varying, cast, viewed
from simlab.compiler.values.compiler import Compiler
from simlab.compiler.values.lists import Computed, List, pick_from
from simlab.compiler.values.symbolic import Either, Scalar, Slice, bare, constant, is_constant
from simlab.compiler.values.tables import LookupTable

MOST_LENGTHS = 16  # an array whose length varies is a different array, with its own code, for each


def for_each_value(c: Compiler, number: Value, write: Callable[[int], Value]) -> Value:
    """Writes a branch for each value that the number may have, with `write(constant)` in it."""
    low, high = numbers.span(number)
    if high - low > MOST_LENGTHS:
        raise Refusal(NOT_FIXED)

    def from_here(value: int) -> Value:
        is_it = value == high or numbers.compare(c.b, operator.eq, number, value)
        return c.branch(is_it, lambda: write(value), lambda: from_here(value + 1), skips=True)

    return from_here(low)


def masked(c: Compiler, array: Array, mask: Array) -> Value:
    if mask.shape != array.shape:
        raise Refusal(NOT_FIXED)
    kept = List.of([])
    for is_kept, number in zip(mask.numbers(c), array.numbers(c), strict=True):
        c.when(is_kept, partial(kept.append, c, number))
    items = kept.contents(c).items
    return for_each_value(c, kept.length(c), lambda n: Array.of(items[:n], (n,), array.dtype))


def as_array(c: Compiler, value: Value, dtype: Dtype | None = None) -> Array:
    """Works as np.asarray, but `dtype` applies only to what is not an array yet."""
    if arrays.is_numpy(value):
        return viewed(c, value)
    shape, items, dtypes = _flattened(c, value)
    if dtype is None:
        dtype = arrays.checked(np.result_type(*dtypes) if dtypes else float)
        if arrays.may_be_ints(items):
            return Array.of(as_perhaps_ints(c, items), shape, dtype)
    return Array.of([cast(c, item, dtype) for item in items], shape, dtype)


def as_perhaps_ints(c: Compiler, items: list[Value]) -> list[Value]:
    return [arithmetic.perhaps_whole(c, item, numbers.whole_size(item)) for item in items]


def _flattened(c: Compiler, value: Value) -> tuple[tuple[int, ...], list[Value], set[Dtype]]:
    if isinstance(value, Either):  # such as Python's 0 in some lanes and numpy's float in others
        ways = [_flattened(c, way) for _, way in value.ways.values()]
        if any(shape for shape, _, _ in ways):
            raise Refusal(NOT_FIXED)
        number = c.apply(lambda plain: _flattened(c, plain)[1][0], value)
        return (), [number], {dtype for _, _, dtypes in ways for dtype in dtypes}
    if is_number(value):
        return (), [value], {np.dtype(kind_of(value))}
    if arrays.is_numpy(value):
        array = viewed(c, value)
        return array.shape, array.numbers(c), {array.dtype}
    if not sequences.is_sequence(value):
        raise Refusal("compiled code has arrays of numbers only")
    if isinstance(sequences.indexed(c, value).length(c), Number):
        raise Refusal(NOT_FIXED)
    rows = [_flattened(c, row) for row in sequences.unpacked(c, value)]
    if len(shapes := {shape for shape, _, _ in rows}) > 1:
        raise Refusal("the rows of an array differ in length")
    items, dtypes = [x for _, row, _ in rows for x in row], [d for _, _, row in rows for d in row]
    return (len(rows), *next(iter(shapes), ())), items, set(dtypes)


def known(c: Compiler, value: Value) -> Any:
    """Returns the value as a Python or numpy constant. Refuses one that is only known in play."""
    if isinstance(value, Slice):
        return slice(*(known(c, end) for end in value))
    if is_constant(value):
        return value
    if (
        isinstance(value, Array)
        and isinstance(value.storage, np.ndarray)
        and is_constant(value.offset)
    ):
        return value.storage.ravel()[value.places + value.offset]
    if arrays.is_numpy(value):
        array = viewed(c, value)
        if is_constant(tuple(items := array.numbers(c))):
            return np.array(items, array.dtype).reshape(array.shape)[()]
    elif sequences.is_sequence(value) and is_constant(sequences.indexed(c, value).length(c)):
        kind = tuple if sequences.indexed(c, value).is_tuple else list
        return kind(known(c, item) for item in sequences.unpacked(c, value))
    raise Refusal(NOT_FIXED)


def attempt(c: Compiler, function: Callable[..., object], *args: object, **keywords: object) -> Any:
    """Calls numpy while compiling. If numpy raises, the compiled code fails at this point."""
    try:
        with np.errstate(all="ignore"):
            return function(*args, **keywords)
    except Refusal:
        raise
    except Exception as error:
        c.fail(type(error), f"raises {type(error).__name__}: {str(error).rstrip('. ')}")


def rearranged(c: Compiler, array: Array, arrange: Callable[[np.ndarray], object]) -> Array:
    """Applies `arrange`, such as np.transpose. Gives a view where numpy would, or else a copy."""
    found = replace(array, places=np.asarray(attempt(c, arrange, array.places)))
    if np.may_share_memory(found.places, array.places):
        return found
    return Array.of(found.numbers(c), found.shape, found.dtype)


def spread(c: Compiler, array: Array, shape: tuple[int, ...]) -> list[Value]:
    """Lists the array's numbers, broadcast to this shape."""
    arrays.places_for(shape)
    return list(attempt(c, np.broadcast_to, array.grid(c), shape).ravel().tolist())


def _parts(index: Value) -> tuple[Value, ...]:
    is_several = isinstance(index, tuple) and not isinstance(index, Slice)
    return tuple(index) if is_several else (index,)


def _is_position(part: Value) -> bool:
    return is_number(bare(part)) and kind_of(bare(part)) is not bool


def _view(c: Compiler, array: Array, parts: tuple[Value, ...]) -> Array:
    """Indexes an array with numbers and slices alone, as in `a[1, 2:]`."""
    spare = len(array.shape) - sum(part is not None and part is not ... for part in parts)
    if spare < 0:
        c.fail(IndexError, "has too many indexes for an array")
    axis = 0
    for part in parts:
        if _is_position(part):
            line = Computed(array.shape[axis], lambda at: at)
            array = array.along(c, axis, sequences.position_in(c, line, part))
        elif part is ...:
            axis += spare
        else:
            index = (*[slice(None)] * axis, known(c, part))
            array = replace(array, places=attempt(c, array.places.__getitem__, index))
            axis = axis + 1
    return array


def _is_basic(parts: tuple[Value, ...]) -> bool:
    return all(_is_position(p) or isinstance(p, Slice) or p is None or p is ... for p in parts)


def _picks(c: Compiler, parts: tuple[Value, ...]) -> Array | None:
    """Returns the index as an array, if it is one array whose numbers are only known in play."""
    if len(parts) == 1 and sequences.is_sequence(parts[0]):
        picks = as_array(c, parts[0])
        return None if is_constant(tuple(picks.numbers(c))) else picks
    return None


def _varying_end(parts: tuple[Value, ...]) -> Number | None:
    ends = [bare(end) for part in parts if isinstance(part, Slice) for end in part[:2]]
    return next((end for end in ends if isinstance(end, Number)), None)


def _clipped(c: Compiler, end: Number, array: Array) -> Value:
    """Clips a slice's end, since all ends beyond the array mean the same."""
    size, end = max(array.shape, default=0), sequences.whole_number(c, end, "a slice's end")
    return numbers.extreme(c.b, max, numbers.extreme(c.b, min, end, size), -size - 1)


def _with_fixed_end(parts: tuple[Value, ...], end: Number, fixed: int) -> tuple[Value, ...]:
    def changed(part: Slice) -> Slice:
        start, stop = (fixed if bare(each) is end else each for each in part[:2])
        return Slice(start, stop, part.step)

    return tuple(changed(part) if isinstance(part, Slice) else part for part in parts)


def item(c: Compiler, owner: Value, index: Value) -> Value:
    parts = _parts(index)
    if any(isinstance(part, Either) for part in parts):
        return c.apply(lambda *plain: item(c, owner, plain), *parts)
    if isinstance(owner, LookupTable) and parts and _is_position(parts[0]):
        found = owner.at(c, sequences.position_in(c, owner, parts[0]))
        found = found if isinstance(found, LookupTable) else Scalar(found, owner.dtype)
        return item(c, found, parts[1:]) if parts[1:] else found
    if isinstance(owner, Varying) and _is_position(index):
        return owner.at(c, sequences.position_in(c, owner, index))
    array = viewed(c, owner)
    if end := _varying_end(parts):
        return for_each_value(
            c, _clipped(c, end, array), lambda n: item(c, array, _with_fixed_end(parts, end, n))
        )
    if _is_basic(parts):
        return _view(c, array, parts).unwrapped(c)
    if (picks := _picks(c, parts)) is None:
        fixed = tuple(known(c, part) for part in parts)
        return rearranged(c, array, lambda places: places[fixed]).unwrapped(c)
    if picks.dtype.kind == "b":
        return masked(c, array, picks)
    found = [x for at in picks.numbers(c) for x in _view(c, array, (at,)).numbers(c)]
    return Array.of(found, picks.shape + array.shape[1:], array.dtype)


def set_item(c: Compiler, owner: Value, index: Value, value: Value) -> None:
    parts = _parts(index)
    if any(isinstance(part, Either) for part in (value, *parts)):
        return c.apply(lambda plain, *at: set_item(c, owner, at, plain), value, *parts)
    if isinstance(owner, Scalar):
        c.fail(TypeError, "changes a number")
    if isinstance(owner, Varying) and _is_position(index):
        return owner.put(c, sequences.position_in(c, owner, index), value)
    array = viewed(c, owner)
    if end := _varying_end(parts):
        for_each_value(
            c,
            _clipped(c, end, array),
            lambda n: set_item(c, array, _with_fixed_end(parts, end, n), value),
        )
        return None
    # numpy wraps an array's numbers to fit, but objects to a single number that does not.
    given = as_array(c, bare(value), array.dtype)

    def items_for(shape: tuple[int, ...]) -> list[Value]:
        return [cast(c, x, array.dtype, wraps=True) for x in spread(c, given, shape)]

    if _is_basic(parts):
        target = _view(c, array, parts)
        target.fill(c, items_for(target.shape))
    elif (picks := _picks(c, parts)) is None:
        fixed = tuple(known(c, part) for part in parts)
        target = replace(array, places=np.asarray(attempt(c, array.places.__getitem__, fixed)))
        target.fill(c, items_for(target.shape))
    elif picks.dtype.kind != "b":
        shape, positions = array.shape[1:], picks.numbers(c)
        rows = np.array(items_for(picks.shape + shape), object).reshape(len(positions), -1)
        for position, row in zip(positions, rows.tolist(), strict=True):
            _view(c, array, (position,)).fill(c, row)
    elif len(given.shape) > 1 or picks.shape != array.shape:
        raise Refusal(NOT_FIXED)
    else:
        _set_masked(c, array, picks, items_for(given.shape))
    return None


def _set_masked(c: Compiler, array: Array, mask: Array, given: list[Value]) -> None:
    items, count = array.numbers(c), 0
    for at, is_set in enumerate(mask.numbers(c)):
        if given:
            new = pick_from(c, given, numbers.extreme(c.b, min, count, len(given) - 1))
            items[at] = numbers.select(c.b, is_set, new, items[at])
        count = c.operate(operator.add, count, is_set)
    differs = len(given) != 1 and numbers.compare(c.b, operator.ne, count, len(given))
    c.fail_if(differs, ValueError, "gives a mask the wrong number of values")
    array.fill(c, items)


def constant_array(found: object) -> Value:
    """Wraps an array that numpy has made while compiling. A large one becomes read-only."""
    if not isinstance(found, np.ndarray):
        return constant(found)
    if found.size <= arrays.MOST_NUMBERS:
        return Array.of(found.ravel().tolist(), found.shape, arrays.checked(found.dtype))
    found = found.copy()
    found.flags.writeable = False
    return found
