"""Solves a zero-sum game of three choices against three. It runs compiled and as plain Python.

An optimal mix lies at a corner of the triangle of mixes, where two of the rival's choices are
equally good on an edge, or where all three are. Each candidate is judged by what it really
guarantees, so a degenerate game needs no special case.
"""

import math

from numba.extending import register_jitable

Triple = tuple[float, float, float]
Matrix = tuple[Triple, Triple, Triple]

# For payoffs of about 1. Well above rounding, so that equal colours are treated alike.
TIE = 1e-14
_CORNERS = (1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)
# Nothing that is compiled may be able to raise: the code is loaded without numba's runtime.
jit = register_jitable(error_model="numpy", forceinline=True)


@jit
def most(a: Triple) -> float:
    return max(a[0], a[1], a[2])


@jit
def _least(a: Triple) -> float:
    return min(a[0], a[1], a[2])


@jit
def solve(rows: Matrix, appeal: Triple) -> tuple[float, Triple]:
    """The row player's value and mix. Of single choices that will do, the most appealing."""
    a, b, c = rows
    columns = (a[0], b[0], c[0]), (a[1], b[1], c[1]), (a[2], b[2], c[2])
    floors = _least(a), _least(b), _least(c)
    if min(most(columns[0]), most(columns[1]), most(columns[2])) > most(floors) + TIE:
        value, mix = _best_mix(columns)
        if value > most(floors) + TIE:
            return value, mix
    return most(floors), _safest(floors, appeal)


@jit
def _safest(floors: Triple, appeal: Triple) -> Triple:
    enough = most(floors) - TIE
    a = appeal[0] if floors[0] >= enough else -math.inf
    b = appeal[1] if floors[1] >= enough else -math.inf
    c = appeal[2] if floors[2] >= enough else -math.inf
    best = max(a, b, c)
    return _as_mix((1.0 * (a == best), 1.0 * (b == best), 1.0 * (c == best)))


@jit
def _best_mix(columns: Matrix) -> tuple[float, Triple]:
    """Equally good mixes are averaged."""
    a, b, c = columns
    gaps = _plus(a, b, -1.0), _plus(b, c, -1.0), _plus(c, a, -1.0)
    best = _consider(columns, _levelling(gaps[0], gaps[1]), (-math.inf, (0.0, 0.0, 0.0)))
    for gap in gaps:
        for corner in _CORNERS:
            best = _consider(columns, _cross(gap, corner), best)
    return best[0], _as_mix(best[1])


@jit
def _consider(
    columns: Matrix, direction: Triple, best: tuple[float, Triple]
) -> tuple[float, Triple]:
    value, total = best
    if not max(abs(direction[0]), abs(direction[1]), abs(direction[2])) > 0:
        return best
    mix = _as_mix(direction)
    sure = min(_dot(mix, columns[0]), _dot(mix, columns[1]), _dot(mix, columns[2]))
    if sure > value + TIE:
        return sure, mix
    return (max(sure, value), _plus(total, mix, 1.0)) if sure >= value - TIE else best


@jit
def _levelling(a: Triple, b: Triple) -> Triple:
    """A direction that closes both gaps. Making them perpendicular first keeps it accurate."""
    length = _dot(a, a)
    return _cross(a, _plus(b, a, -_dot(a, b) / length)) if length > 0 else a


@jit
def _as_mix(a: Triple) -> Triple:
    total = abs(a[0]) + abs(a[1]) + abs(a[2])
    return abs(a[0]) / total, abs(a[1]) / total, abs(a[2]) / total


@jit
def _plus(a: Triple, b: Triple, times: float) -> Triple:
    return a[0] + times * b[0], a[1] + times * b[1], a[2] + times * b[2]


@jit
def _dot(a: Triple, b: Triple) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@jit
def _cross(a: Triple, b: Triple) -> Triple:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]
