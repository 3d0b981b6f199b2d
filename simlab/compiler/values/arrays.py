"""What stands for numpy's arrays, and for long constant lists."""

import math
import operator
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from simlab.compiler.emitting import numbers
from simlab.compiler.emitting.numbers import (
    Number,
    Value,
    is_number,
    kind_of,
    span,
    whole_size,
    within,
)
from simlab.compiler.refusal import Refusal, lasting_change
from simlab.compiler.values import arithmetic
from simlab.compiler.values.compiler import Compiler, Indexed
from simlab.compiler.values.lists import List, pick_from
from simlab.compiler.values.symbolic import Scalar, bare, form_of
from simlab.compiler.values.tables import LookupTable

MOST_NUMBERS = 1024  # in an array that is made in play
_MOST_PICKED = 12  # items of a constant; a longer one becomes a table
NOT_FIXED = "the shape of an array is not fixed; use np.where, or a list"
Dtype = np.dtype[Any]


@dataclass(eq=False)
class Array(Indexed):
    """An array of fixed shape. Its numbers are at `offset + places` in a storage that views share.

    What numpy does to `places` while compiling, such as slicing, is what it would do to the array.
    """

    storage: Value  # a List, an OnStack, a LookupTable with one axis, or a constant array
    places: np.ndarray
    dtype: Dtype
    offset: Value = 0
    noun = "an array"
    is_tuple = False

    @classmethod
    def of(cls, items: Iterable[Value], shape: tuple[int, ...], dtype: Dtype) -> "Array":
        return cls(List.of(list(items)), places_for(shape), dtype)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.places.shape

    def form(self) -> Hashable:
        return Array, self.dtype.str, self.shape, self.places.tobytes()

    def parts(self) -> Sequence[Value]:
        return self.storage, self.offset

    def made_of(self, parts: Sequence[Value]) -> Value:
        return replace(self, storage=parts[0], offset=parts[1])

    def length(self, c: Compiler) -> Value:
        if not self.shape:
            c.fail(TypeError, "uses a number as a sequence")
        return self.shape[0]

    def at(self, c: Compiler, position: Value) -> Value:
        return self.along(c, 0, position).unwrapped(c)

    def put(self, c: Compiler, position: Value, value: Value) -> None:
        c.set_item(self, position, value)

    def along(self, c: Compiler, axis: int, position: Value) -> "Array":
        """The view at one position of an axis."""
        fixed = 0 if isinstance(position, Number) else position
        places, offset = self.places[(*[slice(None)] * axis, fixed, ...)], self.offset
        if isinstance(position, Number):
            stride = self.places.strides[axis] // self.places.itemsize
            offset = c.operate(operator.add, offset, c.operate(operator.mul, position, stride))
        return replace(self, places=places, offset=offset)

    def unwrapped(self, c: Compiler) -> Value:
        """Returns the array, or its one number if it has no axes, as numpy does."""
        return self if self.shape else Scalar(self.numbers(c)[0], self.dtype)

    def numbers(self, c: Compiler) -> list[Value]:
        """Lists the array's numbers in the order of `ravel`."""
        return [c.apply(partial(_read, c), self.storage, at) for at in self._positions(c)]

    def grid(self, c: Compiler) -> np.ndarray:
        """Returns the numbers in an array of objects, which numpy can rearrange."""
        return np.array(self.numbers(c), object).reshape(self.shape)

    def fill(self, c: Compiler, items: Sequence[Value]) -> None:
        def write(storage: Value) -> None:
            if isinstance(storage, np.ndarray) and not storage.flags.writeable:
                raise Refusal(f"it changes an array of more than {MOST_NUMBERS:,} numbers")
            if isinstance(storage, np.ndarray | LookupTable):
                raise lasting_change("an array")
            held = storage.contents(c).items if isinstance(storage, List) else ()
            if self.dtype.kind == "f" and held and may_be_ints(held):
                raise Refusal("it changes an array that may hold ints or floats; give it a dtype")
            for position, item in zip(self._positions(c), items, strict=True):
                storage.put(c, position, item)

        c.apply(write, self.storage)

    def _positions(self, c: Compiler) -> list[Value]:
        places_for(self.shape)
        return [c.operate(operator.add, self.offset, at) for at in self.places.ravel().tolist()]


@dataclass(eq=False)
class Varying(Indexed):
    """An array of one axis. Each lane has the first `count` numbers, which are at least one."""

    room: Value  # an Array, or the items of a list that numpy is being given
    count: Value
    noun = "an array"
    is_tuple = False

    @property
    def dtype(self) -> Dtype:
        return self.room.dtype

    def form(self) -> Hashable:
        return Varying, form_of(self.room)

    def parts(self) -> Sequence[Value]:
        return self.room, self.count

    def made_of(self, parts: Sequence[Value]) -> Value:
        return Varying(*parts)

    def length(self, c: Compiler) -> Value:
        return within(c.b, self.count, 1, self.room.shape[0])

    def at(self, c: Compiler, position: Value) -> Value:
        return self.room.at(c, position)

    def put(self, c: Compiler, position: Value, value: Value) -> None:
        self.room.put(c, position, value)


def places_for(shape: tuple[int, ...]) -> np.ndarray:
    if (size := math.prod(shape)) > MOST_NUMBERS:
        raise Refusal(
            f"it works on {size:,} numbers of an array, and the limit is {MOST_NUMBERS:,}"
        )
    return np.arange(size).reshape(shape)


def _read(c: Compiler, storage: Value, position: Value) -> Value:
    if not isinstance(storage, np.ndarray):
        return storage.at(c, position)
    if not isinstance(position, Number):
        return storage.flat[position].item()
    if storage.size > _MOST_PICKED:
        return LookupTable.of(c, storage.ravel()).at(c, position)
    return pick_from(c, storage.ravel().tolist(), within(c.b, position, 0, storage.size - 1))


def is_numpy(value: Value) -> bool:
    return isinstance(value, Array | Varying | Scalar | np.ndarray | LookupTable)


def checked(dtype: DTypeLike) -> Dtype:
    found = np.dtype(dtype)
    if found.kind not in "biuf" or found in (np.uint64, np.float16, np.longdouble):
        raise Refusal(f"compiled code has no arrays of {found}")
    return found


def viewed(c: Compiler, value: Value) -> Array:
    if isinstance(value, Varying):
        raise Refusal(NOT_FIXED)
    if isinstance(value, Array):
        return value
    if isinstance(value, Scalar):
        return Array.of([value.number], (), checked(value.dtype))
    if isinstance(value, np.ndarray):
        if type(value) is not np.ndarray:
            raise Refusal(f"compiled code has no {type(value).__name__}")
        return Array(value, np.arange(value.size).reshape(value.shape), checked(value.dtype))
    size = math.prod(value.shape)
    line = replace(value, shape=(size,), index=())
    found = Array(line, np.arange(size).reshape(value.shape), checked(value.dtype))
    for position in value.index:
        found = found.along(c, 0, position)
    return found


def may_be_ints(items: Sequence[Value]) -> bool:
    """Whether these are floats here but may all be ints in Python, so the dtype is not known."""
    are_whole = all(whole_size(item) is not None for item in items)
    return are_whole and any(kind_of(item) is float for item in items)


def cast(c: Compiler, x: Value, dtype: Dtype, wraps: bool = False) -> Value:
    """Converts a number to this dtype. An int that does not fit `wraps`, or else is refused."""
    x = bare(x)
    if not is_number(x):
        c.refuse_if(True, "an array is given something that is no number")
    if dtype.kind == "b":
        return numbers.is_true(c.b, x)
    if dtype == np.float32:
        return arithmetic.to_single(c, x) if isinstance(x, Number) else float(np.float32(x))
    if dtype.kind == "f":
        return arithmetic.to_float(c, x)
    low, high = int(np.iinfo(dtype).min), int(np.iinfo(dtype).max)
    wraps &= kind_of(x) is not float
    x = arithmetic.to_whole(c, x)
    if low <= span(x)[0] and span(x)[1] <= high:
        return x
    if wraps:
        above_low = c.operate(operator.and_, c.operate(operator.sub, x, low), high - low)
        return c.operate(operator.add, above_low, low)
    c.refuse_if(c.outside(x, low, high), f"a number does not fit {dtype}")
    return within(c.b, x, low, high)


@dataclass(eq=False)
class Rows(Indexed):
    """A long constant list of numbers, or of equal lists of them, which is read from a table."""

    table: LookupTable
    kinds: tuple[type, ...]  # list or tuple, for each axis that is left
    whole_size: int | None  # of the largest int among floats

    @classmethod
    def of(cls, c: Compiler, values: Sequence[Value]) -> "Rows | None":
        level, kinds = [values], list[type]()
        while len(types := set(map(type, level))) == 1 and types <= {list, tuple}:
            if len(set(map(len, level))) > 1:
                return None
            level, kinds = [item for row in level for item in row], [*kinds, *types]
        if len(values) <= _MOST_PICKED or not level or not types <= {bool, int, float}:
            return None
        if (size := whole_size(*level) or 0) > numbers.MOST:
            return None
        is_mixed = float in types and len(types) > 1
        return cls(LookupTable.of(c, np.array(values)), tuple(kinds), size if is_mixed else None)

    @property
    def is_tuple(self) -> bool:
        return self.kinds[0] is tuple

    def form(self) -> Hashable:
        return Rows, self.kinds, self.table.form()

    def parts(self) -> Sequence[Value]:
        return self.table.parts()

    def made_of(self, parts: Sequence[Value]) -> Value:
        return replace(self, table=self.table.made_of(parts))

    def length(self, c: Compiler) -> Value:
        return self.table.length(c)

    def at(self, c: Compiler, position: Value) -> Value:
        found = self.table.at(c, position)
        if isinstance(found, LookupTable):
            return replace(self, table=found, kinds=self.kinds[1:])
        if self.whole_size is None:
            return found
        return arithmetic.perhaps_whole(c, found, self.whole_size)
