"""Sums and products of matrices whose rows have 32 floats."""

from typing import Any

from simlab.compiler.numba_tools import inlined
from simlab.learn.kernels.memory import UNITS
from simlab.learn.kernels.vectors import after, floats, load, spread, store


@inlined
def from_row(address: int, row: int) -> Any:
    return after(floats(address), row * UNITS)


@inlined
def product(
    out: Any, start: Any, rows: int, x: Any, down: int, across: int, y: Any, depth: int
) -> None:
    """out[r] = start[r] + the sum of x[r * down + k * across] * y[k]."""
    for pair in range(rows // 2):
        r = 2 * pair
        one, two = load(start, r), load(start, r + 1)
        for k in range(depth):
            row = load(y, k)
            one = one + spread(x[r * down + k * across]) * row
            two = two + spread(x[(r + 1) * down + k * across]) * row
        store(out, r, one)
        store(out, r + 1, two)
    if rows % 2:
        one = load(start, rows - 1)
        for k in range(depth):
            one = one + spread(x[(rows - 1) * down + k * across]) * load(y, k)
        store(out, rows - 1, one)


@inlined
def fill(out: Any, rows: int, row: Any) -> None:
    for r in range(rows):
        store(out, r, row)


@inlined
def add(out: Any, row: int, more: Any) -> None:
    store(out, row, load(out, row) + more)
