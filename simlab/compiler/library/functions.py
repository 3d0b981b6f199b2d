"""Python's built-in functions, written in the Python that compiles. None of this is ever run."""

import functools
import itertools
import math
import operator
import sys
from collections.abc import Callable, Iterable, Iterator

from simlab.compiler.emitting.numbers import Value
from simlab.compiler.library.primitives import (
    NOTHING,
    as_whole_as,
    bits_in,
    extreme,
    floor,
    fmod,
    is_float,
    refuse,
    repeatable,
    rint,
    room,
    rounding_error,
    settled,
)
from simlab.compiler.library.sorting import are_whole, sorted_by_whole_keys


def _sum(values: Iterable[Value], start: Value = 0) -> Value:
    total, lost = start, 0.0
    for value in values:
        before, total = total, total + value
        # From 3.12 on, Python keeps track of what a sum of floats loses.
        if sys.version_info >= (3, 12) and is_float(before) and is_float(total):
            is_larger = abs(before) >= abs(value)
            lost += (before - total) + value if is_larger else (value - total) + before
    return total + lost if is_float(total) and lost and math.isfinite(lost) else total


def _extreme(which: Value, args: Value, key: Value, default: Value) -> Value:
    best = best_key = NOTHING
    for value in args if len(args) > 1 else args[0]:
        if key is None:
            best = value if best is NOTHING else extreme(which, best, value)
        else:
            own = key(value)
            if best is NOTHING:
                best, best_key = value, own
            else:
                best_key = settled(best_key, NOTHING)
                if own > best_key if which is max else own < best_key:
                    best, best_key = value, own
    if best is NOTHING and default is NOTHING:
        raise ValueError
    return settled(best, default)


def _max(*args: Value, key: Value = None, default: Value = NOTHING) -> Value:
    return _extreme(max, args, key, default)


def _min(*args: Value, key: Value = None, default: Value = NOTHING) -> Value:
    return _extreme(min, args, key, default)


def _any(values: Iterable[Value]) -> bool:
    for value in values:  # noqa: SIM110
        if value:
            return True
    return False


def _all(values: Iterable[Value]) -> bool:
    return not _any(not value for value in values)


def any_of(values: Iterable[Value]) -> bool:
    """`any` for items that are already worked out. Not stopping early makes simpler code."""
    found = False
    for value in values:
        found |= bool(value)
    return found


def all_of(values: Iterable[Value]) -> bool:
    found = True
    for value in values:
        found &= bool(value)
    return found


def _next(values: Iterable[Value], default: Value = NOTHING) -> Value:
    for value in values:
        return value
    if default is NOTHING:
        raise StopIteration
    return default


def _sorted(values: Iterable[Value], key: Value = None, reverse: bool = False) -> list[Value]:
    items = list(values)
    keys = items if key is None else [key(item) for item in items]
    if are_whole(keys):
        return sorted_by_whole_keys(items, keys, reverse)
    # Only neighbours change places, so equals keep their order.
    for end in tuple(range(1, room(items))):
        if end < len(items):
            for at in tuple(range(end, 0, -1)):
                if keys[at - 1] < keys[at] if reverse else keys[at] < keys[at - 1]:
                    items[at - 1], items[at] = items[at], items[at - 1]
                    if key is not None:
                        keys[at - 1], keys[at] = keys[at], keys[at - 1]
    return items


def _map(function: Callable[..., Value], *sources: Value) -> Iterator[Value]:
    if len(sources) == 1:
        return (function(item) for item in sources[0])
    return (function(*items) for items in zip(*sources))  # noqa: B905


def _filter(function: Value, values: Iterable[Value]) -> Iterator[Value]:
    return (value for value in values if (value if function is None else function(value)))


def _divmod(x: Value, y: Value) -> tuple[Value, Value]:
    return x // y, x % y


def real_divmod(x: float, y: float) -> tuple[float, float]:
    if y == 0:
        raise ZeroDivisionError
    rest = fmod(x, y)
    quotient = (x - rest) / y
    if rest and (y < 0) != (rest < 0):
        rest, quotient = rest + y, quotient - 1.0
    below = floor(quotient)
    return below + 1.0 if quotient - below > 0.5 else below, math.copysign(rest, y)


def rounded(x: Value, ndigits: Value) -> Value:
    if ndigits is None:
        return int(rint(x)) if is_float(x) else int(x)
    if not is_float(x) and ndigits >= 0:
        return x
    if not -15 <= ndigits <= 22:
        refuse("compiled code cannot round to so many digits")
    if ndigits < 0:
        unit = 10**-ndigits
        units, rest = divmod(x, unit)
        return (units + (2 * rest > unit or (2 * rest == unit and units % 2 == 1))) * unit
    scale = 10.0**ndigits
    scaled = x * scale
    nearest, lost = rint(scaled), rounding_error(x, scale)
    if abs(scaled - nearest) == 0.5 and lost:  # it only looks like a half
        nearest = floor(scaled) + (lost > 0)
    return as_whole_as(x, nearest / scale) if abs(scaled) < 2.0**52 else x


def _pow(base: Value, exp: Value) -> Value:
    return base**exp


def _prod(values: Iterable[Value], start: Value = 1) -> Value:
    for value in values:
        start = start * value
    return start


def _factorial(n: int) -> int:
    if n < 0:
        raise ValueError
    return _prod(range(2, n + 1))


def _comb(n: int, k: int) -> int:
    if n < 0 or k < 0:
        raise ValueError
    ways = int(k <= n)
    for taken in range(min(k, n - k)):
        ways = ways * (n - taken) // (taken + 1)
    return ways


def _gcd(x: int, y: int) -> int:
    while y:
        x, y = y, x % y
    return abs(x)


def _isclose(a: float, b: float, rel_tol: float = 1e-9, abs_tol: float = 0.0) -> bool:
    gap = abs(a - b)
    return a == b or (gap < math.inf and gap <= max(rel_tol * max(abs(a), abs(b)), abs_tol))


def _product(*sources: Value, repeat: int = 1) -> Iterator[Value]:
    return _tuples(tuple([repeatable(source) for source in sources]) * repeat)


def _tuples(sources: Value) -> Iterator[Value]:
    if not sources:
        yield ()
    else:
        for first in sources[0]:
            for rest in _tuples(sources[1:]):
                yield (first, *rest)


def _combinations(values: Value, count: int) -> Iterator[Value]:
    return _choices(list(values), count, 0)


def _choices(items: list[Value], count: int, start: int) -> Iterator[Value]:
    if count == 0:
        yield ()
    else:
        for at in tuple(range(start, room(items))):
            if at < len(items):
                for rest in _choices(items, count - 1, at + 1):
                    yield (items[at], *rest)


def _chain(*sources: Value) -> Iterator[Value]:
    for source in sources:
        yield from source


def _reduce(
    function: Callable[..., Value], values: Iterable[Value], total: Value = NOTHING
) -> Value:
    for value in values:
        total = value if total is NOTHING else function(total, value)
    if total is NOTHING:
        raise TypeError
    return settled(total, NOTHING)


def _pairwise(values: Value) -> Value:
    items = list(values)
    return zip(items, items[1:])  # noqa: B905, RUF007


def _accumulate(values: Iterable[Value]) -> Iterator[Value]:
    total = NOTHING
    for value in values:
        total = value if total is NOTHING else total + value
        yield total


def _bit_count(x: int) -> int:
    x = abs(x)
    return sum([x >> bit & 1 for bit in tuple(range(bits_in(x)))])


def _bit_length(x: int) -> int:
    x = abs(x)
    return sum([x >> bit > 0 for bit in tuple(range(bits_in(x)))])


METHODS_OF_INTS = {"bit_count": _bit_count, "bit_length": _bit_length}
FUNCTIONS: dict[object, Callable[..., Value]] = {
    sum: _sum,
    max: _max,
    min: _min,
    any: _any,
    all: _all,
    next: _next,
    sorted: _sorted,
    map: _map,
    filter: _filter,
    divmod: _divmod,
    int.bit_count: _bit_count,
    int.bit_length: _bit_length,
    pow: _pow,
    math.prod: _prod,
    math.factorial: _factorial,
    math.comb: _comb,
    math.gcd: _gcd,
    math.isclose: _isclose,
    math.floor: lambda x: int(floor(x)) if is_float(x) else int(x),
    math.ceil: lambda x: -int(floor(-x)) if is_float(x) else int(x),
    math.trunc: lambda x: int(x),
    math.fabs: lambda x: abs(float(x)),
    math.isnan: lambda x: x != x,
    math.isinf: lambda x: abs(x) == math.inf,
    math.isfinite: lambda x: abs(x) < math.inf,
    math.degrees: lambda x: x * (180.0 / math.pi),
    math.radians: lambda x: x * (math.pi / 180.0),
    operator.add: lambda x, y: x + y,
    operator.sub: lambda x, y: x - y,
    operator.mul: lambda x, y: x * y,
    operator.truediv: lambda x, y: x / y,
    operator.neg: lambda x: -x,
    functools.reduce: _reduce,
    itertools.chain: _chain,
    itertools.combinations: _combinations,
    itertools.product: _product,
    itertools.pairwise: _pairwise,
    itertools.accumulate: _accumulate,
}
