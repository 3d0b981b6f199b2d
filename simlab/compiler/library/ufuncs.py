"""numpy's arithmetic, number by number. numpy itself says which dtype and shape come out."""

import math
import operator
from collections.abc import Callable
from functools import partial

import numpy as np

from simlab.compiler.emitting import numbers
from simlab.compiler.emitting.numbers import (
    Number,
    Operation,
    Value,
    compare,
    is_number,
    kind_of,
    select,
)
from simlab.compiler.library import mathematics
from simlab.compiler.library.array_items import (
    as_array,
    as_perhaps_ints,
    attempt,
    constant_array,
    known,
    spread,
)
from simlab.compiler.refusal import Refusal
from simlab.compiler.values import arithmetic, arrays, sequences
from simlab.compiler.values.arithmetic import on_float
from simlab.compiler.values.arrays import Array, Dtype, Varying, cast
from simlab.compiler.values.compiler import Compiler
from simlab.compiler.values.symbolic import Scalar

_ARITHMETIC: dict[Operation, np.ufunc] = {
    operator.add: np.add,
    operator.sub: np.subtract,
    operator.mul: np.multiply,
    operator.and_: np.bitwise_and,
    operator.or_: np.bitwise_or,
    operator.xor: np.bitwise_xor,
}
_COMPARISONS: dict[Operation, np.ufunc] = {
    operator.eq: np.equal,
    operator.ne: np.not_equal,
    operator.lt: np.less,
    operator.le: np.less_equal,
    operator.gt: np.greater,
    operator.ge: np.greater_equal,
}
OF_OPERATOR: dict[Operation, np.ufunc] = {
    **_ARITHMETIC,
    **_COMPARISONS,
    operator.truediv: np.divide,
    operator.floordiv: np.floor_divide,
    operator.mod: np.remainder,
    operator.pow: np.power,
    operator.lshift: np.left_shift,
    operator.rshift: np.right_shift,
    operator.neg: np.negative,
    operator.pos: np.positive,
    operator.invert: np.invert,
}
_FROM_LIBM = "exp exp2 expm1 log log2 log10 log1p sin cos tan sinh cosh tanh arctan arctan2 hypot"


def _operated(operation: Operation, c: Compiler, x: Value, y: Value) -> Value:
    return c.operate(operation, x, y)


def _compared(test: Operation, c: Compiler, x: Value, y: Value) -> Value:
    return compare(c.b, test, x, y)


def _logical(operation: Operation, c: Compiler, x: Value, y: Value) -> Value:
    return c.operate(operation, c.truth(x), c.truth(y))


def _libm(name: str, c: Compiler, *args: Value) -> Value:
    return arithmetic.from_libm(c, name.replace("arc", "a"), *args)


def _rounded(name: str, c: Compiler, x: Value) -> Value:
    return on_float(c, name, x) if kind_of(x) is float else x


def _floored(operation: Operation, c: Compiler, x: Value, y: Value) -> Value:
    """numpy's `//` and `%`. Dividing by zero gives 0 for ints, and infinity or NaN for floats."""

    def by_zero() -> Value:
        if kind_of(x) is not float:
            return 0
        return math.nan if operation is operator.mod else SCALAR[np.divide](c, x, y)

    return c.branch(c.truth(y), lambda: c.operate(operation, x, y), by_zero)


def _shifted(operation: Operation, c: Compiler, x: Value, y: Value) -> Value:
    c.refuse_if(c.outside(y, 0, 62), "numpy shifts by less than 0 or more than 62 places")
    return c.operate(operation, x, numbers.within(c.b, y, 0, 62))


def _power(c: Compiler, x: Value, y: Value) -> Value:
    if kind_of(x) is not float:
        c.fail_if(compare(c.b, operator.lt, y, 0), ValueError, "raises ints to a negative power")
        return mathematics.power(c, x, numbers.within(c.b, y, 0, numbers.MOST))
    if numbers.is_same(y, 2.0):
        return c.operate(operator.mul, x, x)
    return mathematics.unchecked_power(c, x, y)


def extreme(which: Operation, c: Compiler, x: Value, y: Value) -> Value:
    """numpy's minimum or maximum, which is NaN if either number is."""
    found = numbers.extreme(c.b, which, x, y)
    return select(c.b, is_nan(c, y), y, found)


def is_nan(c: Compiler, x: Value) -> Value:
    return kind_of(x) is float and compare(c.b, operator.ne, x, x)


def _sign(c: Compiler, x: Value) -> Value:
    sign = c.operate(operator.sub, *(compare(c.b, t, x, 0) for t in (operator.gt, operator.lt)))
    return select(c.b, is_nan(c, x), x, sign)


def _inverted(c: Compiler, x: Value) -> Value:
    return c.operate(operator.xor, x, True if kind_of(x) is bool else -1)


SCALAR: dict[np.ufunc, Callable[..., Value]] = {
    **{ufunc: partial(_operated, operation) for operation, ufunc in _ARITHMETIC.items()},
    **{ufunc: partial(_compared, test) for test, ufunc in _COMPARISONS.items()},
    **{getattr(np, name): partial(_libm, name) for name in _FROM_LIBM.split()},
    **{getattr(np, name): partial(_rounded, name) for name in ("floor", "ceil", "trunc", "rint")},
    np.divide: lambda c, x, y: arithmetic.on_floats(c, operator.truediv, x, y),
    np.floor_divide: partial(_floored, operator.floordiv),
    np.remainder: partial(_floored, operator.mod),
    np.left_shift: partial(_shifted, operator.lshift),
    np.right_shift: partial(_shifted, operator.rshift),
    np.power: _power,
    np.square: lambda c, x: c.operate(operator.mul, x, x),
    np.sqrt: lambda c, x: on_float(c, "sqrt", x),
    np.negative: lambda c, x: c.operate(operator.mul, x, -1),
    np.positive: lambda c, x: x,
    np.absolute: mathematics.absolute,
    np.fabs: mathematics.absolute,
    np.sign: _sign,
    np.maximum: partial(extreme, max),
    np.minimum: partial(extreme, min),
    np.invert: _inverted,
    np.logical_and: partial(_logical, operator.and_),
    np.logical_or: partial(_logical, operator.or_),
    np.logical_xor: partial(_logical, operator.xor),
    np.logical_not: lambda c, x: numbers.negate(c.b, c.truth(x)),
    np.isnan: is_nan,
    np.isinf: lambda c, x: compare(c.b, operator.eq, on_float(c, "fabs", x), math.inf),
    np.isfinite: arithmetic.is_finite,
}
# In float32, numpy's own forms of these are off by enough to change a decision now and then.
_ROUGH = {np.power, *(getattr(np, name) for name in _FROM_LIBM.split())}


def dtype_of(value: Value) -> Dtype | type:
    """The dtype for numpy's promotion: `int` or `float` for Python's numbers, which give way."""
    if is_number(value):
        return np.dtype(bool) if kind_of(value) is bool else kind_of(value)
    return value.dtype


def one(c: Compiler, ufunc: np.ufunc, dtypes: tuple[Dtype, ...], *args: Value) -> Value:
    """Works out one number of a result. `dtypes` has the arguments', and then the result's."""
    *given, result = dtypes
    if result == np.float64 and ufunc is not np.divide and arrays.may_be_ints(args):
        found = SCALAR[ufunc](c, *as_perhaps_ints(c, list(args)))
        size = numbers.whole_size(found)
        return arithmetic.perhaps_whole(c, found, numbers.MOST if size is None else size)
    if ufunc not in _COMPARISONS.values() or given[0].kind == "f":
        args = tuple(cast(c, x, dtype) for x, dtype in zip(args, given, strict=True))
    if not any(isinstance(x, Number) for x in args):
        pairs = zip(args, given, strict=True)
        typed = (d.type(x) if d.kind == "f" or result.kind != "b" else x for x, d in pairs)
        return attempt(c, ufunc, *typed).item()
    if result == np.float32 and ufunc in _ROUGH and not numbers.is_same(args[-1], 2.0):
        raise Refusal(f"compiled code has no {ufunc.__name__} of float32; use float64")
    return cast(c, SCALAR[ufunc](c, *args), result, wraps=True)


def apply(c: Compiler, ufunc: np.ufunc, *operands: Value) -> Value:
    if len(operands) != ufunc.nin:
        raise Refusal(f"compiled code has no np.{ufunc.__name__} with these arguments")
    given = [x if is_number(x) else as_array(c, x) for x in operands]
    dtypes = attempt(c, ufunc.resolve_dtypes, (*map(dtype_of, given), None))
    dtypes = tuple(map(arrays.checked, dtypes))
    shape = attempt(c, np.broadcast_shapes, *(getattr(x, "shape", ()) for x in given))
    if math.prod(shape) > arrays.MOST_NUMBERS:
        if any(isinstance(x, Number) for x in operands):
            arrays.places_for(shape)
        return constant_array(attempt(c, ufunc, *(known(c, x) for x in operands)))
    columns = [[x] * math.prod(shape) if is_number(x) else spread(c, x, shape) for x in given]
    items = [one(c, ufunc, dtypes, *args) for args in zip(*columns, strict=True)]
    return Array.of(items, shape, dtypes[-1]).unwrapped(c)


def operate(c: Compiler, operation: Operation, x: Value, y: Value, in_place: bool) -> Value:
    if in_place and sequences.is_sequence(x) and not arrays.is_numpy(x):
        raise Refusal("compiled code cannot update a list with an array")
    if operation is operator.matmul:
        found = c.call(np.matmul, x, y)
    else:
        found = c.call(OF_OPERATOR[operation], x, y)
    if not in_place or is_number(x) or isinstance(x, Scalar):
        return found
    c.apply(partial(_update, c, x), found)
    return x


def _update(c: Compiler, x: Value, value: Value) -> None:
    if isinstance(x, Varying) and isinstance(value, Varying):
        c.refuse_if(x.room.shape != value.room.shape, arrays.NOT_FIXED)
        x, value = x.room, value.room
    target, found = as_array(c, x), as_array(c, value)
    if target.dtype.kind in "iu" and arrays.may_be_ints(found.numbers(c)):
        raise Refusal("an array of ints is updated with a number that may not be whole")
    if not np.can_cast(found.dtype, target.dtype, "same_kind"):
        c.fail(TypeError, f"updates an array of {target.dtype} in place with {found.dtype}")
    if found.shape != target.shape:
        c.fail(ValueError, "updates an array in place with one of another shape")
    target.fill(c, [cast(c, item, target.dtype, wraps=True) for item in found.numbers(c)])
