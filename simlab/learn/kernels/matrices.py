"""Sums and products of matrices whose rows have 32 floats."""

from simlab.compiler.numba_tools import Pointer, Vector, inlined
from simlab.learn.kernels.memory import UNITS
from simlab.learn.kernels.vectors import (
    TILE,
    add_products,
    after,
    floats,
    load,
    load_tile,
    multiply_add,
    spread,
    store,
    store_tile,
)


@inlined
def from_row(address: int, row: int) -> Pointer:
    return after(floats(address), row * UNITS)


@inlined
def product(
    out: Pointer,
    start: Pointer,
    rows: int,
    x: Pointer,
    down: int,
    across: int,
    y: Pointer,
    depth: int,
) -> None:
    """out[r] = start[r] + the sum of x[r * down + k * across] * y[k]."""
    # Each sum waits for its last addition, so several are worked on at once.
    for tile in range(rows // TILE):
        first = tile * TILE
        sums, factors = load_tile(start, first), after(x, first * down)
        for k in range(depth):
            sums = add_products(sums, after(factors, k * across), down, load(y, k))
        store_tile(out, first, sums)
    for r in range(rows - rows % TILE, rows):
        one = load(start, r)
        for k in range(depth):
            one = multiply_add(spread(x[r * down + k * across]), load(y, k), one)
        store(out, r, one)


@inlined
def fill(out: Pointer, rows: int, row: Vector) -> None:
    for r in range(rows):
        store(out, r, row)


@inlined
def add(out: Pointer, row: int, more: Vector) -> None:
    store(out, row, load(out, row) + more)
