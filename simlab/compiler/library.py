"""Python's built-in functions and methods, written in the Python that compiles.

None of this is ever run. `natives` has the few operations that it is built from.
"""

import itertools
import math
import operator
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import Any

_NOTHING: Any = object()


def room(values: Any) -> int:
    """The most items that a list can have here, as a constant."""
    raise NotImplementedError


def shorten(values: Any, length: int) -> None:
    raise NotImplementedError


def extreme(which: Any, first: Any, second: Any) -> Any:
    raise NotImplementedError


def like(values: Any, items: Any) -> Any:
    """The items as a list or a tuple, whichever `values` is."""
    raise NotImplementedError


def is_float(number: Any) -> bool:
    raise NotImplementedError


def require_exact(number: float) -> None:
    raise NotImplementedError


def rounding_error(x: float, y: float) -> float:
    """What x * y loses."""
    raise NotImplementedError


def _sum(values: Iterable[Any], start: Any = 0) -> Any:
    total, lost = start, 0.0
    for value in values:
        before, total = total, total + value
        if sys.version_info >= (3, 12) and is_float(before):  # which sums floats more exactly
            lost += (
                (before - total) + value if abs(before) >= abs(value) else (value - total) + before
            )
    return total + lost if is_float(total) and lost and math.isfinite(lost) else total


def _extreme(which: Any, args: Any, key: Any, default: Any) -> Any:
    best = best_key = _NOTHING
    for value in args if len(args) > 1 else args[0]:
        if key is None:
            best = value if best is _NOTHING else extreme(which, best, value)
        else:
            own = key(value)
            if best is _NOTHING or (own > best_key if which is max else own < best_key):
                best, best_key = value, own
    if best is _NOTHING and default is _NOTHING:
        raise ValueError
    return settled(best, default)


def settled(value: Any, default: Any) -> Any:
    """The default wherever the value is `_NOTHING`, so that later code need not allow for that."""
    raise NotImplementedError


def _max(*args: Any, key: Any = None, default: Any = _NOTHING) -> Any:
    return _extreme(max, args, key, default)


def _min(*args: Any, key: Any = None, default: Any = _NOTHING) -> Any:
    return _extreme(min, args, key, default)


def _any(values: Iterable[Any]) -> bool:
    for value in values:  # noqa: SIM110
        if value:
            return True
    return False


def _all(values: Iterable[Any]) -> bool:
    return not _any(not value for value in values)


def _next(values: Iterable[Any], default: Any = _NOTHING) -> Any:
    for value in values:
        return value
    if default is _NOTHING:
        raise StopIteration
    return default


def _sorted(values: Iterable[Any], key: Any = None, reverse: bool = False) -> list[Any]:
    """Only neighbours change places, so equals keep their order."""
    items = list(values)
    keys = items if key is None else [key(item) for item in items]
    for end in tuple(range(1, room(items))):
        if end < len(items):
            for at in tuple(range(end, 0, -1)):
                if keys[at - 1] < keys[at] if reverse else keys[at] < keys[at - 1]:
                    items[at - 1], items[at] = items[at], items[at - 1]
                    if key is not None:
                        keys[at - 1], keys[at] = keys[at], keys[at - 1]
    return items


def _map(function: Callable[..., Any], *sources: Any) -> Iterator[Any]:
    if len(sources) == 1:
        return (function(item) for item in sources[0])
    return (function(*items) for items in zip(*sources))  # noqa: B905


def _filter(function: Any, values: Iterable[Any]) -> Iterator[Any]:
    return (value for value in values if (value if function is None else function(value)))


def _divmod(x: Any, y: Any) -> tuple[Any, Any]:
    return x // y, x % y


def real_divmod(x: float, y: float) -> tuple[float, float]:
    if y == 0:
        raise ZeroDivisionError
    require_exact(x)
    rest = math.fmod(x, y)
    quotient = (x - rest) / y
    if rest and (y < 0) != (rest < 0):
        rest, quotient = rest + y, quotient - 1.0
    below = floor(quotient)
    return below + 1.0 if quotient - below > 0.5 else below, rest


def floor(x: float) -> float:
    raise NotImplementedError


def rint(x: float) -> float:
    raise NotImplementedError


def _round(x: Any, ndigits: Any = None) -> Any:
    if ndigits is None:
        return int(rint(x)) if is_float(x) else int(x)
    if not is_float(x) and ndigits >= 0:
        return x
    if ndigits < 0:
        unit = 10**-ndigits
        units, rest = divmod(x, unit)
        return (units + (2 * rest > unit or (2 * rest == unit and units % 2 == 1))) * unit
    scale = 10.0**ndigits
    scaled = x * scale
    nearest, lost = rint(scaled), rounding_error(x, scale)
    if abs(scaled - nearest) == 0.5 and lost:  # it only looks like a half
        nearest = floor(scaled) + (lost > 0)
    return nearest / scale if abs(scaled) < 2.0**52 else x


def whole_power(base: int, exponent: int) -> int:
    power = 1
    for _ in range(exponent):
        power *= base
    return power


def _pow(base: Any, exp: Any) -> Any:
    return base**exp


def _prod(values: Iterable[Any], start: Any = 1) -> Any:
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


def _product(*sources: Any) -> Iterator[Any]:
    if not sources:
        yield ()
    else:
        for first in sources[0]:
            for rest in _product(*sources[1:]):
                yield (first, *rest)


def _pairwise(values: Any) -> Any:
    items = list(values)
    return zip(items, items[1:])  # noqa: B905, RUF007


def _accumulate(values: Iterable[Any]) -> Iterator[Any]:
    total = 0
    for value in values:
        total += value
        yield total


FUNCTIONS: dict[Any, Callable[..., Any]] = {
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
    round: _round,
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
    itertools.product: _product,
    itertools.pairwise: _pairwise,
    itertools.accumulate: _accumulate,
}


def _equal(x: Any, y: Any) -> bool:
    same = len(x) == len(y)
    for left, right in zip(x, y):  # noqa: B905
        same &= left == right
    return same


def _before(x: Any, y: Any, or_equal: bool) -> bool:
    for left, right in zip(x, y):  # noqa: B905
        if left != right:
            return left < right
    return len(x) <= len(y) if or_equal else len(x) < len(y)


COMPARISONS: dict[Any, Callable[[Any, Any], bool]] = {
    operator.eq: _equal,
    operator.ne: lambda x, y: not _equal(x, y),
    operator.lt: lambda x, y: _before(x, y, False),
    operator.le: lambda x, y: _before(x, y, True),
    operator.gt: lambda x, y: _before(y, x, False),
    operator.ge: lambda x, y: _before(y, x, True),
}


class SequenceMethods:
    def __contains__(self: Any, value: Any) -> bool:
        found = False
        for item in self:
            found |= item == value
        return found

    def __add__(self: Any, other: Any) -> Any:
        return like(self, [*self, *other])

    def __mul__(self: Any, times: int) -> Any:
        return like(self, [item for _ in range(times) for item in self])

    __rmul__ = __mul__

    def count(self: Any, value: Any) -> int:
        times = 0
        for item in self:
            times += item == value
        return times

    def index(self: Any, value: Any) -> int:
        found = -1
        for at in range(len(self) - 1, -1, -1):
            found = at if self[at] == value else found
        if found < 0:
            raise ValueError
        return max(found, 0)


class ListMethods(SequenceMethods):
    def __iadd__(self: Any, other: Any) -> Any:
        self.extend(other)
        return self

    def __setitem__(self: Any, part: Any, values: Any) -> None:
        if part.step is not None:
            raise NotImplementedError
        start = len(self[: part.start]) if part.start is not None else 0
        stop = max(start, len(self[: part.stop]))
        replace_all(self, [*self[:start], *values, *self[stop:]])

    def extend(self: Any, values: Iterable[Any]) -> None:
        for value in list(values):
            self.append(value)

    def copy(self: Any) -> list[Any]:
        return list(self)

    def clear(self: Any) -> None:
        shorten(self, 0)

    def pop(self: Any, index: int = -1) -> Any:
        value, last = self[index], len(self) - 1
        if index != -1:
            start = index + len(self) if index < 0 else index
            for at in tuple(range(room(self) - 1)):
                if start <= at < last:
                    self[at] = self[at + 1]
        shorten(self, last)
        return value

    def remove(self: Any, value: Any) -> None:
        self.pop(self.index(value))

    def insert(self: Any, index: int, value: Any) -> None:
        place = max(index + len(self), 0) if index < 0 else min(index, len(self))
        self.append(value)
        for at in tuple(range(room(self) - 1, 0, -1)):
            if place < at < len(self):
                self[at] = self[at - 1]
        self[place] = value

    def reverse(self: Any) -> None:
        replace_all(self, self[::-1])

    def sort(self: Any, key: Any = None, reverse: bool = False) -> None:
        replace_all(self, sorted(self, key=key, reverse=reverse))


def replace_all(values: list[Any], items: list[Any]) -> None:
    raise NotImplementedError


class Dict:
    def __init__(self, pairs: Any = ()) -> None:
        self.known: list[Any] = []
        self.found: list[Any] = []
        for key, value in pairs.items() if is_mapping(pairs) else pairs:
            self[key] = value

    def __len__(self) -> int:
        return len(self.known)

    def __iter__(self) -> Any:
        return self.known

    def __contains__(self, key: Any) -> bool:
        return key in self.known

    def __getitem__(self, key: Any) -> Any:
        if key not in self.known:
            raise KeyError
        return self.found[self.known.index(key)]

    def __setitem__(self, key: Any, value: Any) -> None:
        if key in self.known:
            self.found[self.known.index(key)] = value
        else:
            self.known.append(key)
            self.found.append(value)

    def get(self, key: Any, default: Any = None) -> Any:
        return self[key] if key in self.known else default

    def keys(self) -> Any:
        return self.known

    def values(self) -> Any:
        return self.found

    def items(self) -> Any:
        return zip(self.known, self.found)  # noqa: B905


def is_mapping(value: Any) -> bool:
    raise NotImplementedError


class Set:
    """It can be looped over only where the order makes no difference."""

    def __init__(self, values: Iterable[Any] = ()) -> None:
        self.members: list[Any] = []
        for value in unordered(values):
            self.add(value)

    def __len__(self) -> int:
        return len(self.members)

    def __contains__(self, value: Any) -> bool:
        return value in self.members

    def __or__(self, other: Any) -> "Set":
        return Set([*self.members, *unordered(other)])

    def __and__(self, other: Any) -> "Set":
        return Set([value for value in self.members if value in other])

    def __sub__(self, other: Any) -> "Set":
        return Set([value for value in self.members if value not in other])

    def __eq__(self, other: Any) -> bool:
        return len(self) == len(other) and all(value in other for value in self.members)

    def __ne__(self, other: Any) -> bool:
        return not self == other

    def add(self, value: Any) -> None:
        if value not in self.members:
            self.members.append(value)

    def discard(self, value: Any) -> None:
        if value in self.members:
            self.members.remove(value)


def unordered(values: Any) -> Any:
    raise NotImplementedError
