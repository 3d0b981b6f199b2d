"""Numbers that are only known in play, and the operations on them that cannot fail.

A whole number carries the range that it lies in, and takes the fewest bits that hold that range.
A number that is known while compiling stays a Python number.
"""

import operator
import struct
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

from simlab.compiler.emitting.builder import Builder, Reg, bits_of, count_in, element_of, literal
from simlab.compiler.emitting.machine_code import has_wide_registers

LANES = 64  # games in a block
LEAST, MOST = -(2**63), 2**63 - 1
EXACT_IN_A_FLOAT = 2**53
_ZERO = "splat (double 0x0000000000000000)"
_PREDICATES = {
    operator.eq: ("eq", "oeq"),
    operator.ne: ("ne", "une"),
    operator.lt: ("slt", "olt"),
    operator.le: ("sle", "ole"),
    operator.gt: ("sgt", "ogt"),
    operator.ge: ("sge", "oge"),
}


@dataclass(eq=False, slots=True)
class Number:
    """A number in a register. A flag that varies is a byte of all ones or zeros in each lane."""

    kind: type  # bool, int or float
    reg: Reg
    varies: bool  # between lanes
    low: int = 0
    high: int = 1
    whole_size: int | None = None  # of a float: how large an int Python may have in its place
    sum_of: "tuple[Value, str, Value] | None" = None  # (x, "add" or "sub", y), if it was made so
    choice_of: "tuple[Flag, Value, Value] | None" = None  # (test, x, y), if `select` made it
    implies: frozenset[Reg] = frozenset()  # of a flag: others that are set wherever it is
    wide: Reg | None = None  # of a flag that comes from floats: the same with 64 bits in each lane

    def __post_init__(self) -> None:
        if self.kind is int and not self.varies and not self.low <= 0 <= self.high:
            self.reg.idle = str(self.low)


# A `Number`, a `Symbolic`, or a constant. As a constant may be any object, no narrower type fits.
Value: TypeAlias = Any
Operation: TypeAlias = Callable[..., Value]  # one of the functions of `operator`, or min or max
Flag: TypeAlias = Any  # a bool, or a Number of that kind


def is_number(x: Value) -> bool:
    return isinstance(x, Number | int | float)


def kind_of(x: Value) -> type:
    if isinstance(x, Number):
        return x.kind
    return bool if isinstance(x, bool) else int if isinstance(x, int) else float


def varies(*values: Value) -> bool:
    return any(isinstance(x, Number) and x.varies for x in values)


def span(x: Value) -> tuple[int, int]:
    return (x.low, x.high) if isinstance(x, Number) else (int(x), int(x))


def bits_for(low: int, high: int) -> int:
    most = max(high, -low - 1)
    return 8 if most < 2**7 else 16 if most < 2**15 else 32 if most < 2**31 else 64


def whole_size(*values: Value) -> int | None:
    """The size of the largest int that Python may have for one of these. None for real floats."""
    sizes = [
        getattr(x, "whole_size", None) if kind_of(x) is float else max(map(abs, span(x)))
        for x in values
    ]
    return max((size for size in sizes if size is not None), default=None)


def type_of(b: Builder, kind: type, varying: bool, bits: int = 64) -> str:
    if not varying:
        return "i1" if kind is bool else "i64" if kind is int else "double"
    return b.vector("i8" if kind is bool else f"i{bits}" if kind is int else "double")


def spread(b: Builder, scalar: Reg) -> Reg:
    type = b.vector(scalar.type)
    first = b.op(type, f"insertelement {type} poison, {{0}}, i64 0", scalar)
    everywhere = f"{b.vector('i32')} zeroinitializer"
    return b.op(type, f"shufflevector {{0}}, {type} poison, {everywhere}", first)


def resize(b: Builder, reg: Reg, type: str, grow: str = "sext") -> Reg:
    if reg.type == type:
        return reg
    return b.op(
        type, f"{grow if bits_of(type) > bits_of(reg.type) else 'trunc'} {{0}} to {type}", reg
    )


def as_reg(b: Builder, x: Value, kind: type, varying: bool, bits: int = 64) -> Reg:
    """Converts a number to a register of this kind and width. Whole numbers wrap to fit."""
    type = type_of(b, kind, varying, bits)
    if not isinstance(x, Number):
        if kind is float:
            return literal(type, f"0x{struct.pack('>d', x).hex()}")
        if kind is bool:
            return literal(type, -int(x) if varying else str(bool(x)).lower())
        half = 1 << (bits_of(type) - 1)
        return literal(type, (int(x) + half) % (2 * half) - half)
    if varying and not x.varies:
        if kind is bool:
            return spread(b, b.op("i8", "sext {0} to i8", x.reg))
        scalar = as_reg(b, x, kind, False)
        return spread(b, resize(b, scalar, f"i{bits}") if kind is int else scalar)
    reg = x.reg
    if x.kind is bool and kind is not bool:
        if varying:
            reg = b.op(reg.type, f"sub {reg.type} zeroinitializer, {{0:v}}", reg)
        else:
            reg = b.op("i64", "zext {0} to i64", reg)
    if kind is float and x.kind is not float:
        return b.op(type, f"sitofp {{0}} to {type}", reg)
    return resize(b, reg, type) if kind is int else reg


def whole(b: Builder, reg: Reg, low: int, high: int) -> Value:
    """Wraps a register as a whole number that is in this range in every lane in play."""
    if low >= high:
        return low
    varying = reg.type[0] == "<"
    reg = resize(b, reg, type_of(b, int, varying, bits_for(low, high)))
    return Number(int, reg, varying, low, high)


def within(b: Builder, x: Value, low: int, high: int) -> Value:
    """Narrows a number's range, without a check. Lanes out of play may hold anything."""
    least, most = span(x)
    if kind_of(x) is int and low <= least and most <= high:
        return x
    if not isinstance(x, Number):
        return min(max(int(x), low), high)
    low, high = min(max(low, least), high), max(min(high, most), low)
    reg = as_reg(b, x, int, x.varies, bits_for(low, high))
    if not x.varies:  # it may be used as an address even if no lane is in play
        reg = b.intrinsic(
            "smax", b.intrinsic("smin", reg, literal("i64", high)), literal("i64", low)
        )
    return whole(b, reg, low, high)


def real(reg: Reg, whole_size: int | None = None) -> Number:
    return Number(float, reg, reg.type[0] == "<", whole_size=whole_size)


def flag(b: Builder, truth: Reg, is_of_floats: bool = False) -> Number:
    if truth.type == "i1":
        return Number(bool, truth, False)
    bytes, long = b.vector("i8"), b.vector("i64")
    wide = b.op(long, f"sext {{0}} to {long}", truth) if is_of_floats else None
    return Number(bool, b.op(bytes, f"sext {{0}} to {bytes}", truth), True, wide=wide)


def _as_mask(b: Builder, x: Flag, bits: int) -> Reg:
    """Widens a flag to `bits` in each lane, all ones or all zeros."""
    if bits == 64 and getattr(x, "wide", None):
        return x.wide
    if isinstance(x, bool):
        return literal(b.vector(f"i{bits}"), -x)
    return resize(b, as_reg(b, x, bool, True), b.vector(f"i{bits}"))


def _with_truth(b: Builder, type: str, template: str, mask: Reg, *operands: Reg) -> Reg:
    """Fills in the template's BITS from the mask. Anew each time: LLVM splits a shared one."""
    first = "%own = icmp slt {0}, zeroinitializer\n"
    bits = f"<{count_in(mask.type)} x i1> %own"
    return b.op(type, first + template.replace("BITS", bits), mask, *operands)


def _seen_as(b: Builder, reg: Reg, type: str) -> Reg:
    return reg if reg.type == type else b.op(type, f"bitcast {{0}} to {type}", reg)


def blend(b: Builder, mask: Flag, x: Reg, y: Reg) -> Reg:
    if x.type[0] != "<":
        return b.op(x.type, "select {0}, {1}, {2}", mask.reg, x, y)
    bits = bits_of(x.type)
    wide = _as_mask(b, mask, bits)
    if y.name in (literal(wide.type, 0).name, _ZERO):
        return _seen_as(
            b, b.op(wide.type, "and {0}, {1:v}", _seen_as(b, x, wide.type), wide), x.type
        )
    if bits != 16:
        return _with_truth(b, x.type, "select BITS, {1}, {2}", wide, x, y)
    halves = f"<{2 * b.width} x i8>"  # x86 has no instruction that blends 16 bits by their sign
    regs = (_seen_as(b, reg, halves) for reg in (wide, x, y))
    return _seen_as(b, _with_truth(b, halves, "select BITS, {1}, {2}", *regs), x.type)


def lane_bits(b: Builder, x: Flag) -> Reg:
    return _with_truth(b, f"i{b.width}", f"bitcast BITS to i{b.width}", as_reg(b, x, bool, True))


def count_lanes(b: Builder, x: Flag) -> Value:
    return whole(b, b.intrinsic("ctpop", lane_bits(b, x)), 0, LANES)


def first_lane(b: Builder, x: Flag) -> Reg:
    """The first lane in which the flag is set, or else the last lane."""
    if not varies(x):
        return literal("i64", 0)
    lanes = b.op("i64", f"or {{0}}, {LEAST}", lane_bits(b, x))
    return b.intrinsic("cttz", lanes, literal("i1", "true"))


def any_beyond(b: Builder, reg: Reg, test: str, end: Value) -> Reg:
    """Whether any lane of `reg` is beyond `end`. `test` is LLVM's "slt", "sgt" or "ugt"."""
    few = _folded(b, {"slt": "smin", "sgt": "smax", "ugt": "umax"}[test], reg)
    count = count_in(few.type)
    flags = f"%own = icmp {test} {{0}}, {{1:v}}\nbitcast <{count} x i1> %own to i{count}"
    ends = (
        _folded(b, "smax", as_reg(b, end, int, True, bits_of(reg.type)))
        if isinstance(end, Number)
        else literal(few.type, end)
    )
    return b.op("i1", "icmp ne {0}, 0", b.op(f"i{count}", flags, few, ends))


def _folded(b: Builder, which: str, reg: Reg) -> Reg:
    """Halves a vector by "smin" or "smax" until it fits one of the processor's registers."""
    count, element = b.width, element_of(reg.type)
    while count * bits_of(element) > (512 if has_wide_registers() else 256):
        count //= 2
        type, halves = f"<{count} x {element}>", []
        for start in 0, count:
            picks = ", ".join(f"i32 {start + lane}" for lane in range(count))
            halves.append(b.op(type, f"shufflevector {{0}}, {{0}}, <{count} x i32> <{picks}>", reg))
        reg = b.intrinsic(which, *halves)
    return reg


def any_lane(b: Builder, x: Flag) -> Reg:
    return any_beyond(b, x.reg, "slt", 0) if varies(x) else as_reg(b, x, bool, False)


def logic(b: Builder, instruction: str, x: Flag, y: Flag) -> Number:
    varying = varies(x, y)
    left, right = as_reg(b, x, bool, varying), as_reg(b, y, bool, varying)
    template, widths = f"{instruction} {{0}}, {{1:v}}", [getattr(v, "wide", None) for v in (x, y)]
    if not any(widths):
        return Number(bool, b.op(left.type, template, left, right), varying)
    # Both forms are written, as going from one to the other is dear. LLVM drops what is not used.
    wide = b.op(b.vector("i64"), template, _as_mask(b, x, 64), _as_mask(b, y, 64))
    if all(widths):
        return Number(
            bool, _with_truth(b, left.type, f"sext BITS to {left.type}", wide), True, wide=wide
        )
    return Number(bool, b.op(left.type, template, left, right), True, wide=wide)


def both(b: Builder, x: Flag, y: Flag) -> Flag:
    if isinstance(x, bool):
        return x and y
    if isinstance(y, bool):
        return y and x
    if x is y or y.reg in x.implies or x.reg in y.implies:
        return y if x.reg in y.implies else x
    found = logic(b, "and", x, y)
    found.implies = x.implies | y.implies | {x.reg, y.reg}
    return found


def either(b: Builder, x: Flag, y: Flag) -> Flag:
    if isinstance(x, bool):
        return x or y
    return (y or x) if isinstance(y, bool) else x if x is y else logic(b, "or", x, y)


def negate(b: Builder, x: Flag) -> Flag:
    return not x if isinstance(x, bool) else logic(b, "xor", x, True)


def common_form(*values: Value) -> tuple[type, int, int]:
    """The kind, and the range, that holds any of these."""
    kinds = set(map(kind_of, values))
    if float in kinds:
        return float, 0, 0
    lows, highs = zip(*map(span, values), strict=True)
    return int if int in kinds else bool, min(lows), max(highs)


def _whole_bound(x: Value, other: Value) -> Value:
    """Turns a constant such as 3.0 into 3, if it is compared with a whole number."""
    if type(x) is not float or kind_of(other) is float or x != x:
        return x
    bound = min(max(x, other.low - 1), other.high + 1)
    return int(bound) if bound % 1 == 0 and LEAST <= bound <= MOST else x


def compare(b: Builder, test: Operation, x: Value, y: Value) -> Flag:
    if not isinstance(x, Number) and not isinstance(y, Number):
        return bool(test(x, y))
    if kind_of(x) is bool and not isinstance(y, Number):
        return select(b, x, bool(test(1, y)), bool(test(0, y)))
    if kind_of(y) is bool and not isinstance(x, Number):
        return select(b, y, bool(test(x, 1)), bool(test(x, 0)))
    x, y = _whole_bound(x, y), _whole_bound(y, x)
    kind, low, high = common_form(x, y)
    if kind is not float:
        (x_low, x_high), (y_low, y_high) = span(x), span(y)
        if test in (operator.eq, operator.ne):
            if x_high < y_low or y_high < x_low:
                return test is operator.ne
        elif test(x_low, y_high) == test(x_high, y_low):
            return test(x_low, y_high)
    varying, kind = varies(x, y), float if kind is float else int
    left, right = (as_reg(b, v, kind, varying, bits_for(low, high)) for v in (x, y))
    if left is right and kind is int:
        return bool(test(0, 0))
    if test in (operator.eq, operator.ne):  # so that x == y and y == x are written once
        left, right = sorted((left, right), key=lambda reg: reg.name)
    for_ints, for_floats = _PREDICATES[test]
    instruction = f"fcmp {for_floats}" if kind is float else f"icmp {for_ints}"
    type = b.vector("i1") if varying else "i1"
    return flag(b, b.op(type, f"{instruction} {{0}}, {{1:v}}", left, right), kind is float)


def is_true(b: Builder, x: Value) -> Flag:
    return x if kind_of(x) is bool else compare(b, operator.ne, x, 0)


def is_same(x: Value, y: Value) -> bool:
    if isinstance(x, Number) and isinstance(y, Number):
        return x.reg is y.reg and (x.kind, x.low, x.high) == (y.kind, y.low, y.high)
    return type(x) is type(y) and repr(x) == repr(y)


def select(b: Builder, test: Flag, x: Value, y: Value) -> Value:
    if isinstance(test, bool) or is_same(x, y):
        return x if test else y
    kind, low, high = common_form(x, y)
    if kind is bool and isinstance(y, bool):
        return either(b, negate(b, test), x) if y else both(b, test, x)
    if kind is bool and isinstance(x, bool):
        return either(b, test, y) if x else both(b, negate(b, test), y)
    if test.varies and (inner := getattr(x, "choice_of", None)):  # as after one `if` in another
        if is_same(inner[0], test):
            return select(b, test, inner[1], y)
        if is_same(inner[2], y):
            return select(b, both(b, test, inner[0]), inner[1], y)
    varying = varies(test, x, y)
    left, right = (as_reg(b, v, kind, varying, bits_for(low, high)) for v in (x, y))
    reg = blend(b, test, left, right)
    found = real(reg, whole_size(x, y)) if kind is float else Number(kind, reg, varying, low, high)
    found.choice_of = (test, x, y) if test.varies else None
    return found


def extreme(b: Builder, which: Operation, x: Value, y: Value) -> Value:
    """`which` is min or max. Like them, it keeps the first of equals."""
    second = compare(b, operator.gt if which is max else operator.lt, y, x)
    kind, low, high = common_form(x, y)
    if isinstance(second, bool) or kind is bool or (kind is float and not second.varies):
        return select(b, second, y, x)
    if kind is float:  # side by side, these two become one instruction
        test = f"%own = fcmp {'ogt' if which is max else 'olt'} {{0}}, {{1:v}}"
        regs = as_reg(b, y, float, True), as_reg(b, x, float, True)
        template = f"{test}\nselect {b.vector('i1')} %own, {{0}}, {{1}}"
        return real(b.op(regs[0].type, template, *regs), whole_size(x, y))
    varying, bits = varies(x, y), bits_for(low, high)
    reg = b.intrinsic(f"s{which.__name__}", *(as_reg(b, v, int, varying, bits) for v in (x, y)))
    return whole(b, reg, *map(which, span(x), span(y)))


# Ranges are rounded up to these, which leave room for a few sums within the same bits.
_STEPS = (15, 31, 63, 100, 1023, 8191, 24_000, 2**24 - 1, 2**30 - 1, 2**47 - 1, 2**62 - 1, MOST)


def roomy(low: int, high: int) -> tuple[int, int]:
    """Rounds a range up, as (2, 40) to (0, 63), so that similar numbers share compiled code."""

    def step(size: int) -> int:
        return next((step for step in _STEPS if size <= step), MOST)

    return (0 if low >= 0 else -step(-low - 1) - 1), step(high)
