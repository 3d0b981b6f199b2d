"""Writes the code for the random numbers of `portable`, in 16-bit lanes."""

import operator

from simlab.compiler import portable
from simlab.compiler.emitting import numbers
from simlab.compiler.emitting.builder import Reg, literal
from simlab.compiler.emitting.numbers import Value, as_reg, span
from simlab.compiler.values.arithmetic import calculate
from simlab.compiler.values.flow import Flow


class _Halves:
    """Arithmetic on 16 bits without a sign, which wraps."""

    def __init__(self, c: Flow) -> None:
        self.c, self.b = c, c.b

    def reg(self, x: Value) -> Reg:
        return x if isinstance(x, Reg) else as_reg(self.b, x, int, True, 16)

    def __call__(self, instruction: str, x: Value, y: Value) -> Reg:
        if instruction in ("add", "xor") and isinstance(y, int) and y == 0:
            return self.reg(x)
        return self.b.op(
            self.b.vector("i16"), f"{instruction} {{0}}, {{1:v}}", self.reg(x), self.reg(y)
        )

    def times(self, x: Value, factor: int) -> Value:
        return x * factor & 0xFFFF if isinstance(x, int) else self("mul", x, factor & 0xFFFF)

    def upper(self, x: Value, y: Value) -> Reg:
        """The upper half of a product."""
        b, long = self.b, self.b.vector("i32")
        # Widened afresh, since LLVM only sees what is meant within one basic block.
        left, right = (b.op(long, f"zext {{0}} to {long}", self.reg(v), pure=False) for v in (x, y))
        product = b.op(long, "mul {0}, {1:v}", left, right)
        return numbers.resize(b, b.op(long, "lshr {0}, splat (i32 16)", product), b.vector("i16"))

    def scrambled(self, x: Reg, round: int) -> Reg:
        factor = portable.ROUNDS[round]
        return self("xor", self.upper(x, factor), self("mul", x, factor))

    def random(self, key: tuple[Value, ...], stream: Value, count: Value) -> tuple[Reg, Reg]:
        self.c.effects += 1
        self.c.reads.add("a random number")
        laps = calculate(self.c, operator.rshift, count, 16) if span(count)[1] >> 16 else 0
        left = self("add", key[0], count)
        tweak = self.times(stream, portable.STREAM_STEP)
        if not isinstance(laps, int) or laps:
            tweak = self("add", tweak, self.times(laps, portable.LAP_STEP * portable.STREAM_STEP))
        first = self.scrambled(self("add", left, tweak), 0)
        right = self("xor", self("xor", key[1], tweak), first)
        left = self("xor", left, self.scrambled(right, 1))
        last = self("add", left, key[2])
        return self("add", self("xor", right, self.scrambled(last, 2)), key[3]), left


def _bits_for(c: Flow, halves: tuple[Reg, Reg], limit: Value) -> Value:
    b, long, half = c.b, c.b.vector("i32"), _Halves(c)
    is_large = numbers.compare(b, operator.ge, limit, portable.LARGE_LIMIT)
    all_or_none = numbers.select(b, is_large, -1, 0)
    fourth = half("and", half.scrambled(halves[0], 3), all_or_none)
    high, low = (
        numbers.resize(b, each, long, "zext")
        for each in (halves[0], half("xor", halves[1], fourth))
    )
    joined = b.op(long, "or {0}, {1:v}", b.op(long, "shl {0}, {1:v}", high, literal(long, 16)), low)
    return numbers.whole(b, numbers.resize(b, joined, b.vector("i64"), "zext"), 0, 2**32 - 1)


def fraction(c: Flow, key: tuple[Value, ...], stream: Value, count: Value) -> Value:
    """`portable.fraction`. Each half is converted alone: few processors convert 64-bit lanes."""
    b, type = c.b, c.b.vector("double")
    halves = _Halves(c).random(key, stream, count)
    high, low = (numbers.real(b.op(type, f"uitofp {{0}} to {type}", half)) for half in halves)
    scaled = (
        calculate(c, operator.mul, half, 2.0**-bits) for half, bits in ((high, 16), (low, 32))
    )
    return calculate(c, operator.add, *scaled)


def below(c: Flow, key: tuple[Value, ...], stream: Value, count: Value, limit: Value) -> Value:
    limit = numbers.within(c.b, limit, 1, 2**31 - 1)
    halves = _Halves(c).random(key, stream, count)
    if span(limit)[1] < portable.LARGE_LIMIT:
        return _digits(c, halves, limit, 1)[0]
    product = calculate(c, operator.mul, _bits_for(c, halves, limit), limit)
    return calculate(c, operator.rshift, product, 32)


def two_below(c: Flow, key: tuple[Value, ...], stream: Value, count: Value, limit: Value) -> Value:
    limit = numbers.within(c.b, limit, 1, portable.MOST_FOR_TWO)
    return _digits(c, _Halves(c).random(key, stream, count), limit, 2)


def _digits(c: Flow, halves: tuple[Reg, Reg], base: Value, places: int) -> tuple[Value, ...]:
    """The first digits of the fraction that has these 32 bits after the point."""
    b, half, most = c.b, _Halves(c), span(base)[1]

    def narrowed(reg: Reg) -> Reg:
        if most > 2**7:
            return reg
        for which, end in ("smin", 127), ("smax", -128):  # processors narrow with saturation
            reg = b.intrinsic(which, reg, literal(reg.type, end))
        return numbers.resize(b, reg, b.vector("i8"))

    def may_carry() -> Reg | None:
        """Whether the low bits may change a digit, as when the rest is close to overflowing."""
        size = most if numbers.varies(base) else base
        reach = size if places == 1 else calculate(c, operator.mul, size, size)
        start = calculate(c, operator.sub, 0, reach)
        return numbers.any_beyond(b, rest, "ugt", start) if most < 2**7 else None

    (rest, low), rough, exact = halves, [], []
    for _ in range(places):
        rough.append(narrowed(half.upper(rest, base)))
        rest = half("mul", rest, base)
    with b.skippable(may_carry, is_rare=True):
        high = halves[0]
        for _ in range(places):
            total = half("add", half("mul", high, base), half.upper(low, base))
            template = f"%own = icmp ult {{0}}, {{1:v}}\nzext {b.vector('i1')} %own to {total.type}"
            carry = b.op(total.type, template, total, half("mul", high, base))
            exact.append(narrowed(half("add", half.upper(high, base), carry)))
            high, low = total, half("mul", low, base)
    found = map(b.or_if_skipped, exact, rough)
    return tuple(numbers.whole(b, digit, 0, most - 1) for digit in found)
