"""Python's arithmetic. It gives Python's value, fails where Python raises, or stops at 64 bits."""

import math
import operator
from collections.abc import Callable
from itertools import product

from simlab.compiler.emitting import numbers
from simlab.compiler.emitting.builder import Reg, element_of
from simlab.compiler.emitting.numbers import (
    EXACT_IN_A_FLOAT,
    LEAST,
    MOST,
    Number,
    Operation,
    Value,
    as_reg,
    bits_for,
    both,
    compare,
    kind_of,
    real,
    select,
    span,
    varies,
    whole,
    whole_size,
)
from simlab.compiler.refusal import Refusal
from simlab.compiler.values.flow import Flow

TOO_LARGE = "makes a whole number that does not fit 64 bits"
_ADD_SUB_MUL = {operator.add: "add", operator.sub: "sub", operator.mul: "mul"}
_BITWISE = {operator.and_: "and", operator.or_: "or", operator.xor: "xor"}


def calculate(c: Flow, operation: Operation, x: Value, y: Value) -> Value:
    """Applies a binary operator. `library` builds `**`, and `//` and `%` of floats, on this."""
    is_real = float in (kind_of(x), kind_of(y))
    if operation in (operator.truediv, operator.floordiv, operator.mod):
        c.fail_if(compare(c.b, operator.eq, y, 0), ZeroDivisionError, "divides by zero")
    if operation is operator.truediv or (is_real and operation in _ADD_SUB_MUL):
        return on_floats(c, operation, x, y)
    if is_real:
        if None not in (whole_size(x), whole_size(y)):
            raise Refusal("it takes the bits of a number that may not be whole; use int()")
        c.fail(TypeError, "needs whole numbers")
    if not all(LEAST <= end <= MOST for end in (*span(x), *span(y))):
        c.stop_if(True, TOO_LARGE)
    if operation in _ADD_SUB_MUL:
        return _add_sub_or_mul(c, operation, x, y)
    if operation in _BITWISE:
        return _bitwise(c, operation, x, y)
    if operation in (operator.lshift, operator.rshift):
        return _shift(c, operation, x, y)
    quotient, rest = _divide(c, x, y)
    return rest if operation is operator.mod else quotient


def on_floats(c: Flow, operation: Operation, x: Value, y: Value) -> Value:
    """Applies +, -, * or / to floats. A division by zero gives infinity or NaN."""
    if operation in (operator.mul, operator.truediv) and numbers.is_same(y, 1):
        return x if operation is operator.mul else to_float(c, x)
    if operation is operator.mul and numbers.is_same(x, 1):
        return y
    left, right = (as_reg(c.b, v, float, varies(x, y)) for v in (x, y))
    reg = c.b.op(left.type, f"f{_ADD_SUB_MUL.get(operation, 'div')} {{0}}, {{1:v}}", left, right)
    x_size, y_size = whole_size(x), whole_size(y)
    if operation is operator.truediv or x_size is None or y_size is None:
        return real(reg)
    result = real(reg, x_size * y_size if operation is operator.mul else x_size + y_size)
    require_exact(c, x, y, result)
    return real(reg, min(result.whole_size or 0, EXACT_IN_A_FLOAT))


def _on_wholes(c: Flow, instruction: str, x: Value, y: Value, bits: int) -> Reg:
    left, right = (as_reg(c.b, v, int, varies(x, y), bits) for v in (x, y))
    return c.b.op(left.type, f"{instruction} {{0}}, {{1:v}}", left, right)


def _wrapped(c: Flow, instruction: str, x: Value, y: Value, bits: int) -> Reg:
    """Calculates in `bits`. A set flag is -1 in its lane, so adding one means subtracting it."""
    if kind_of(y) is not bool or not varies(y):
        return _on_wholes(c, instruction, x, y, bits)
    left = as_reg(c.b, x, int, True, bits)
    opposite = "sub" if instruction == "add" else "add"
    return c.b.op(
        left.type, f"{opposite} {{0}}, {{1:v}}", left, numbers.resize(c.b, y.reg, left.type)
    )


def _extremes(operation: Operation, x: Value, y: Value) -> tuple[int, int]:
    corners = [operation(*corner) for corner in product(span(x), span(y))]
    return min(corners), max(corners)


def _add_sub_or_mul(c: Flow, operation: Operation, x: Value, y: Value) -> Value:
    b, (low, high), neutral = c.b, _extremes(operation, x, y), int(operation is operator.mul)
    if span(y) == (neutral, neutral):
        return to_whole(c, x)
    if span(x) == (neutral, neutral) and operation is not operator.sub:
        return to_whole(c, y)
    if low >= LEAST and high <= MOST:
        if operation is operator.mul and bool in (kind_of(x), kind_of(y)):
            x, y = (x, y) if kind_of(x) is bool else (y, x)
            return select(b, x, to_whole(c, y), 0)
        found = whole(b, _wrapped(c, _ADD_SUB_MUL[operation], x, y, bits_for(low, high)), low, high)
        if isinstance(found, Number) and operation is not operator.mul:
            found.sum_of = x, _ADD_SUB_MUL[operation], y
        return found
    left, right = (as_reg(b, v, int, varies(x, y)) for v in (x, y))
    long = left.type.replace("i64", "i128")
    template = f"{_ADD_SUB_MUL[operation]} {{0}}, {{1:v}}"
    wide = [b.op(left.type, f"sext {{0}} to {long}", reg) for reg in (left, right)]
    exact = b.op(left.type, template, *(Reg(long, reg.name, reg.guard) for reg in wide))
    result = b.op(left.type, template, left, right)
    again = b.op(left.type, f"sext {{0}} to {long}", result)
    differs = b.op(left.type.replace("i64", "i1"), f"icmp ne {long} {{0:v}}, {{1:v}}", exact, again)
    c.stop_if(numbers.flag(b, differs), TOO_LARGE)
    return whole(b, result, min(max(low, LEAST), 0), max(min(high, MOST), 1))


def whole_power(c: Flow, base: Value, exponent: Value, size: int) -> Value:
    """Raises to a power by squaring. The result is at most `size`, so the squares may wrap."""
    b, bits = c.b, bits_for(-size, size)

    def times(x: Value, y: Value) -> Value:
        if numbers.is_same(x, 1):
            return y
        return whole(b, _on_wholes(c, "mul", x, y, bits), -(2 ** (bits - 1)), 2 ** (bits - 1) - 1)

    result, square = 1, to_whole(c, base)
    for bit in range(span(exponent)[1].bit_length()):
        is_set = (
            _bitwise(c, operator.and_, exponent, 1 << bit)
            if isinstance(exponent, Number)
            else exponent >> bit & 1
        )
        result = select(b, numbers.is_true(b, is_set), times(result, square), result)
        square = times(square, square)
    is_even = not isinstance(exponent, Number) and exponent % 2 == 0
    return numbers.within(b, result, 0 if span(base)[0] >= 0 or is_even else -size, size)


def _bitwise(c: Flow, operation: Operation, x: Value, y: Value) -> Value:
    kind, low, high = numbers.common_form(x, y)
    if kind is bool and operation is operator.xor:
        return numbers.logic(c.b, "xor", x, y)
    if kind is bool:
        return (both if operation is operator.and_ else numbers.either)(c.b, x, y)
    top = (1 << max(high, -low - 1).bit_length()) - 1
    least, most = (0 if low >= 0 else -top - 1), top
    if operation is operator.and_ and (natural := [span(v)[1] for v in (x, y) if span(v)[0] >= 0]):
        least, most = 0, min(natural)
    return whole(c.b, _on_wholes(c, _BITWISE[operation], x, y, bits_for(least, most)), least, most)


def _shift(c: Flow, operation: Operation, x: Value, y: Value) -> Value:
    b = c.b
    c.fail_if(compare(b, operator.lt, y, 0), ValueError, "shifts by a negative number")
    if operation is operator.rshift:
        bits = bits_for(*span(x))
        y = numbers.within(b, numbers.extreme(b, min, y, bits - 1), 0, bits - 1)
        low, high = _extremes(operation, x, y)
        return whole(b, _defined(c, _on_wholes(c, "ashr", x, y, bits)), low, high)
    c.stop_if(both(b, compare(b, operator.gt, y, 62), numbers.is_true(b, x)), TOO_LARGE)
    y = numbers.within(b, y, 0, 62)
    low, high = _extremes(operation, 1, y)
    if span(y)[1] < 8 and varies(y):  # bytes cannot be shifted lane by lane
        factor: Value = low
        for places in range(span(y)[0] + 1, span(y)[1] + 1):
            factor = select(b, compare(b, operator.eq, y, places), 1 << places, factor)
    else:
        factor = whole(b, _defined(c, _on_wholes(c, "shl", 1, y, bits_for(low, high))), low, high)
    return _add_sub_or_mul(c, operator.mul, x, factor)


def _defined(c: Flow, reg: Reg) -> Reg:
    """Freezes LLVM's poison, which lanes out of play may give and would spread to the masks."""
    return c.b.op(reg.type, "freeze {0}", reg)


def _divide(c: Flow, x: Value, y: Value) -> tuple[Value, Value]:
    b, (low, high), (least, most) = c.b, span(x), span(y)
    if low >= 0 and least > 0 and high < 2 * least:  # as when going round the table
        is_over = compare(b, operator.ge, x, y)
        left = _add_sub_or_mul(c, operator.sub, x, select(b, is_over, y, 0))
        return to_whole(c, is_over), whole(
            b, as_reg(b, left, int, varies(left), bits_for(0, most)), 0, most - 1
        ) if isinstance(left, Number) else left
    size = max(abs(low), abs(high))
    if low == LEAST and least < 0:
        c.stop_if(compare(b, operator.eq, x, LEAST), TOO_LARGE)
        x, size = select(b, c.mask, x, 0), MOST
    bits = bits_for(min(-size, least), max(size, most))
    if isinstance(y, Number):  # in a lane that is out of play, a division could still trap
        is_safe = both(b, numbers.is_true(b, y), c.mask if y.varies else True)
        y = select(b, is_safe, y, 1)
    if low >= 0 and least >= 0:
        quotient = whole(b, _on_wholes(c, "udiv", x, y, bits), 0, high // max(least, 1))
        return quotient, whole(b, _on_wholes(c, "urem", x, y, bits), 0, min(high, most - 1))
    x = select(b, c.mask, x, 0) if least < 0 and varies(x, y) else x
    quotient = whole(b, _on_wholes(c, "sdiv", x, y, bits), -size, size)
    rest = whole(b, _on_wholes(c, "srem", x, y, bits), -size, size)
    signs_differ = compare(b, operator.lt, _bitwise(c, operator.xor, rest, y), 0)
    is_short = both(b, numbers.is_true(b, rest), signs_differ)
    quotient = _on_wholes(c, "sub", quotient, is_short, bits)
    rest = _on_wholes(c, "add", rest, select(b, is_short, y, 0), bits)
    return whole(b, quotient, -size - (size < MOST), size), whole(
        b, rest, min(least + 1, 0), max(most - 1, 0)
    )


def to_float(c: Flow, x: Value) -> Value:
    return real(as_reg(c.b, x, float, x.varies)) if isinstance(x, Number) else float(x)


def to_whole(c: Flow, x: Value) -> Value:
    """Python's `int`."""
    if kind_of(x) is float:
        c.fail_if(compare(c.b, operator.ne, x, x), ValueError, "makes a whole number of NaN")
        is_endless = numbers.negate(c.b, is_finite(c, x))
        c.fail_if(is_endless, OverflowError, "makes a whole number of infinity")
    if not isinstance(x, Number):
        return int(x)
    if x.kind is not float:
        return numbers.within(c.b, x, x.low, x.high)
    b, guess = c.b, f"int() in {c.place[0]}, line {c.place[1]}"
    c.stop_if(compare(b, operator.ge, on_float(c, "fabs", x), 2.0**63), TOO_LARGE)
    require_exact(c, x)
    type = numbers.type_of(b, int, x.varies)
    result = Number(
        int, _defined(c, b.op(type, f"fptosi {{0}} to {type}", x.reg)), x.varies, LEAST, MOST
    )
    low, high = c.guesses.get(guess, (-(2**24), 2**24 - 1))
    return c.assume(result, low, high, guess)


def require_exact(c: Flow, *values: Value) -> None:
    """Leaves the code to Python if a float that stands for an int reaches 2**53."""
    for x in values:
        if (whole_size(x) or 0) > EXACT_IN_A_FLOAT:
            is_rounded = compare(c.b, operator.ge, on_float(c, "fabs", x), float(EXACT_IN_A_FLOAT))
            c.refuse_if(is_rounded, "a whole number past 2**53 is mixed with floats")


def perhaps_whole(c: Flow, x: Value, size: int | None) -> Value:
    """Converts x to a float, and notes that Python may have an int of up to `size` for it."""
    return real(as_reg(c.b, x, float, varies(x)), size)


def to_single(c: Flow, x: Value) -> Value:
    """Rounds x as a float32 would."""
    reg = as_reg(c.b, x, float, varies(x))
    narrow = reg.type.replace("double", "float")
    rounded = c.b.op(narrow, f"fptrunc {{0}} to {narrow}", reg)
    return real(c.b.op(reg.type, f"fpext {{0}} to {reg.type}", rounded))


def on_float(c: Flow, intrinsic: str, *args: Value) -> Value:
    return real(c.b.intrinsic(intrinsic, *(as_reg(c.b, x, float, varies(*args)) for x in args)))


def is_finite(c: Flow, x: Value) -> Value:
    if not isinstance(x, Number) or x.kind is not float:
        return isinstance(x, Number) or math.isfinite(x)
    return compare(c.b, operator.lt, on_float(c, "fabs", x), math.inf)


def lane_by_lane(c: Flow, write: Callable[..., Reg], *vectors: Reg) -> Reg:
    """Applies `write` to each lane in turn, for what has no vector instruction."""
    b, result = c.b, None
    for lane in range(b.width):
        scalars = [
            b.op(element_of(reg.type), f"extractelement {{0}}, i64 {lane}", reg) for reg in vectors
        ]
        one = write(*scalars)
        result = result or Reg(b.vector(one.type), "poison")
        result = b.op(result.type, f"insertelement {{0}}, {{1}}, i64 {lane}", result, one)
    assert result is not None
    return result


def from_libm(c: Flow, name: str, *args: Value) -> Value:
    """Calls the C library's function, as Python does. It may give NaN or infinity."""
    b = c.b
    regs = [as_reg(b, x, float, varies(*args)) for x in args]
    if not varies(*args):
        return real(b.call("double", name, *regs))
    return real(lane_by_lane(c, lambda *scalars: b.call("double", name, *scalars), *regs))
