"""`**`, and the functions of `math` that need more than compilable Python."""

import functools
import math
import operator
from collections.abc import Callable

from simlab.compiler.emitting import numbers
from simlab.compiler.emitting.numbers import (
    Flag,
    Number,
    Value,
    both,
    compare,
    is_number,
    kind_of,
    negate,
    span,
    varies,
    whole_size,
)
from simlab.compiler.values import arithmetic, tables
from simlab.compiler.values.arithmetic import is_finite, on_float, perhaps_whole
from simlab.compiler.values.compiler import Compiler
from simlab.compiler.values.objects import Instance
from simlab.compiler.values.symbolic import bare

_MOST_BASES = 64
_OVERFLOWING = "exp", "exp2", "expm1", "sinh", "cosh", "pow"
_OTHERS = "log2 log10 log1p sin cos tan asin acos atan atan2 tanh asinh acosh atanh erf erfc fmod"
_FROM_LIBM = *_OVERFLOWING, *_OTHERS.split()


def number(c: Compiler, x: Value) -> Value:
    if isinstance(x, Instance):
        return c.invoke(x, "__float__")
    if x is None:
        c.fail(TypeError, "uses None as a number")
    if not is_number(bare(x)):
        c.refuse_if(True, "compiled code needs a number here")
    return bare(x)


def _for_all(c: Compiler, test: Callable[[Value], Flag], values: tuple[Value, ...]) -> Flag:
    return functools.reduce(functools.partial(both, c.b), map(test, values), True)


def _checked(c: Compiler, name: str, result: Value, *args: Value) -> Value:
    """Fails as Python does where C's function turns numbers into NaN or infinity."""
    b, problem = c.b, f"goes outside what {name} can give"

    def is_a_number(x: Value) -> Flag:
        return compare(b, operator.eq, x, x) if kind_of(x) is float else True

    def explain() -> None:
        is_nan = negate(b, is_a_number(result))
        c.fail_if(both(b, is_nan, _for_all(c, is_a_number, args)), ValueError, problem)
        were_finite = _for_all(c, functools.partial(is_finite, c), args)
        if name in _OVERFLOWING:
            c.fail_if(both(b, were_finite, numbers.is_true(b, args[0])), OverflowError, problem)
        c.fail_if(were_finite, ValueError, problem)

    c.when(negate(b, is_finite(c, result)), explain)
    return result


def _from_libm(name: str, c: Compiler, *args: Value) -> Value:
    args = tuple(number(c, x) for x in args)
    return _checked(c, name, arithmetic.from_libm(c, name, *args), *args)


def _sqrt(c: Compiler, x: Value) -> Value:
    x = number(c, x)
    c.fail_if(compare(c.b, operator.lt, x, 0), ValueError, "takes the root of a negative")
    return on_float(c, "sqrt", x)


def _log(c: Compiler, x: Value, *base: Value) -> Value:
    logs = [_from_libm("log", c, each) for each in (x, *base)]
    return c.operate(operator.truediv, *logs) if base else logs[0]


def absolute(c: Compiler, x: Value) -> Value:
    if kind_of(x) is float:
        return perhaps_whole(c, on_float(c, "fabs", x), whole_size(x))
    size = numbers.extreme(c.b, max, x, c.operate(operator.sub, 0, x))
    return numbers.within(c.b, size, 0, span(size)[1])


FUNCTIONS: dict[object, Callable[..., Value]] = {
    math.sqrt: _sqrt,
    math.log: _log,
    math.hypot: lambda c, x, y: arithmetic.from_libm(c, "hypot", number(c, x), number(c, y)),
    math.copysign: lambda c, x, y: on_float(c, "copysign", number(c, x), number(c, y)),
    **{getattr(math, name): functools.partial(_from_libm, name) for name in _FROM_LIBM},
}


def power(c: Compiler, base: Value, exponent: Value) -> Value:
    b = c.b
    if not isinstance(base, Number) and not isinstance(exponent, Number):
        found = c.fold(operator.pow, base, exponent, may_fail=True)
        c.refuse_if(isinstance(found, complex), "compiled code has no complex numbers")
        return found
    is_zero, is_negative = compare(b, operator.eq, base, 0), compare(b, operator.lt, exponent, 0)
    c.fail_if(both(b, is_zero, is_negative), ZeroDivisionError, "divides by zero")
    size = _size_of_power(base, exponent)
    if size is None or float in (kind_of(base), kind_of(exponent)) or is_negative is not False:
        return _real_power(c, base, exponent, size)
    if size > numbers.MOST:
        # Once a power has outgrown 64 bits it is a float, which will do where only size matters.
        guess, size = f"** in {c.place[0]}, line {c.place[1]}", 2**62
        if guess in c.guesses:
            return _real_power(c, base, exponent, 2**64)
        estimate = on_float(c, "fabs", unchecked_power(c, base, exponent))
        c.stop_if(compare(b, operator.ge, estimate, float(size)), "", guess)
    # Only 0, 1 and -1 can have exponents past 63, and only whether they are odd matters then.
    if span(exponent)[1] > 63:
        ceiling = c.operate(operator.add, 62, c.operate(operator.and_, exponent, 1))
        exponent = numbers.extreme(b, min, exponent, ceiling)
    return arithmetic.whole_power(c, base, exponent, size)


def _size_of_power(base: Value, exponent: Value) -> int | None:
    """The largest int that the power may be in Python, up to 2**64. None if it is a float."""
    size = whole_size(base)
    most = whole_size(exponent) if kind_of(exponent) is float else span(exponent)[1]
    if size is None or most is None or most < 0:
        return None
    return min(int(max(size, 1) ** min(most, 64)), 2**64)


def unchecked_power(c: Compiler, base: Value, exponent: Value) -> Value:
    """C's `pow`, which gives NaN or infinity where Python raises."""
    if not isinstance(exponent, Number) and exponent == 1:
        return arithmetic.to_float(c, base)
    if varies(base) and not varies(exponent) and _is_small(base):
        return tables.powers(c, span(base)[1] + 1, exponent).at(c, base)
    return arithmetic.from_libm(c, "pow", base, exponent)


def _is_small(x: Value) -> bool:
    return kind_of(x) is not float and span(x)[0] >= 0 and span(x)[1] < _MOST_BASES


def _real_power(c: Compiler, base: Value, exponent: Value, size: int | None) -> Value:
    b, result = c.b, unchecked_power(c, base, exponent)
    is_safe = not isinstance(exponent, Number) and (
        exponent == 1 or (_is_small(base) and 0 <= exponent < 100)
    )

    def explain() -> None:
        were_finite = _for_all(c, functools.partial(is_finite, c), (base, exponent))
        is_complex = both(b, were_finite, compare(b, operator.ne, result, result))
        c.refuse_if(is_complex, "compiled code has no complex numbers")
        if size is not None:
            c.refuse_if(were_finite, "a power outgrows even a float")
        c.fail_if(were_finite, OverflowError, "makes a power that is too large for a float")

    if not is_safe:
        c.when(negate(b, is_finite(c, result)), explain)
    return perhaps_whole(c, result, size)
