"""The network for a game that has `features`, and its gradient.

Two layers rate each item (a colour, say) with the same weights. The second also sees the mean and
the maximum of the first over all items. A top layer sees those of the second, and gives the
position's value and the ratings of options that are not items.
"""

import numpy as np

from simlab.compiler.numba_tools import Pointer, Record, inlined, pointer_to
from simlab.engine.block import LANES
from simlab.learn.kernels.matrices import add, fill, from_row, product
from simlab.learn.kernels.memory import (
    BY_ITEM,
    BY_PLACE,
    FIRST_BIAS,
    INNER_ROWS,
    OWN,
    POOLED,
    SCRATCH_LAYERS,
    SECOND_BIAS,
    TOP,
    TOP_BIAS,
    UNITS,
    VALUE,
)
from simlab.learn.kernels.vectors import (
    after,
    floats,
    if_above,
    larger,
    load,
    spread,
    store,
    total,
    transpose,
)

_numbers_at = pointer_to(np.dtype("i8"))
# Layers of the scratch. A pool has two: the mean and the maximum.
_SUM, _POOL_1, _POOL_2, _TOP, _D_SUM, _D_POOL = 0, 1, 3, 5, 6, 7
_FIRST, _SECOND, _D_FIRST, _D_SECOND = range(4)


@inlined
def _layer(brain: Record, number: int) -> Pointer:
    return after(floats(brain.scratch), number * LANES * UNITS)


@inlined
def _items(brain: Record, kind: int, item: int) -> Pointer:
    return _layer(brain, SCRATCH_LAYERS + kind * brain.items + item)


@inlined
def prepare(
    brain: Record, call: Record, block: int, inputs: Pointer, steps: Pointer, count: int
) -> None:
    """Gives each step a row with its features, and standardises them."""
    places = _numbers_at(brain.places)
    for lane in range(LANES):
        places[lane] = count * brain.width  # a spare row
    for r in range(count):
        places[steps[r].lane] = r * brain.width
    for r in range(count):
        group = steps[r].lane // 8 * 8
        if r == 0 or steps[r - 1].lane < group:
            for first in range(0, brain.size, 8):
                given = after(floats(call.given), first * LANES + group)
                transpose(after(inputs, first), after(places, group), given, LANES)
    high, low, pieces = spread(brain.limit), spread(-brain.limit), brain.width // UNITS
    for piece in range((brain.size + UNITS - 1) // UNITS):
        offset, scale = load(floats(brain.offsets), piece), load(floats(brain.scales), piece)
        for r in range(count):
            x = (load(inputs, r * pieces + piece) - offset) * scale
            x = if_above(x, low, x, low)
            store(inputs, r * pieces + piece, if_above(high, x, x, high))


@inlined
def _rectify_and_pool(brain: Record, kind: int, pool: int, count: int) -> None:
    zero, share, items = spread(0), spread(1 / brain.items), _items(brain, kind, 0)
    for r in range(count):
        mean = most = zero
        for item in range(brain.items):
            row = larger(load(items, item * LANES + r), zero)
            store(items, item * LANES + r, row)
            mean, most = mean + row, larger(row, most)
        store(_layer(brain, pool), r, mean * share)
        store(_layer(brain, pool + 1), r, most)


@inlined
def _from_pool(brain: Record, out: Pointer, pool: int, weights: int, bias: int, count: int) -> None:
    fill(out, count, load(floats(brain.weights), bias))
    for half in range(2):
        matrix = from_row(brain.weights, weights + half * UNITS)
        product(out, out, count, _layer(brain, pool + half), UNITS, 1, matrix, UNITS)


@inlined
def _activate(brain: Record, inputs: Pointer, steps: Pointer, count: int, needs_top: bool) -> None:
    weights, common, width = brain.weights, _layer(brain, _SUM), brain.width
    for r in range(count):
        store(common, r, load(floats(weights), brain.row[steps[r].decision] + FIRST_BIAS))
    product(common, common, count, inputs, width, 1, from_row(weights, INNER_ROWS), brain.shared)
    matrix = from_row(weights, INNER_ROWS + brain.shared)
    for item in range(brain.items):
        own = after(inputs, brain.shared + item * brain.per_item)
        product(_items(brain, _FIRST, item), common, count, own, width, 1, matrix, brain.per_item)
    _rectify_and_pool(brain, _FIRST, _POOL_1, count)
    _from_pool(brain, common, _POOL_1, POOLED, SECOND_BIAS, count)
    for item in range(brain.items):
        first, second = _items(brain, _FIRST, item), _items(brain, _SECOND, item)
        product(second, common, count, first, UNITS, 1, from_row(weights, OWN), UNITS)
    _rectify_and_pool(brain, _SECOND, _POOL_2, count)
    if needs_top:
        top, zero = _layer(brain, _TOP), spread(0)
        _from_pool(brain, top, _POOL_2, TOP, TOP_BIAS, count)
        for r in range(count):
            store(top, r, larger(load(top, r), zero))
            top[r * UNITS] = 1  # so that its weights are the outputs' biases


@inlined
def _rating(brain: Record, decision: int, r: int, option: int) -> float:
    weights, rating = from_row(brain.weights, brain.row[decision]), 0.0
    if brain.by_item[decision]:
        rating += total(load(_items(brain, _SECOND, option), r) * load(weights, BY_ITEM))
    if brain.by_place[decision]:
        rating += total(load(_layer(brain, _TOP), r) * load(weights, BY_PLACE + option))
    return rating


@inlined
def forward(brain: Record, inputs: Pointer, steps: Pointer, count: int, needs_values: bool) -> None:
    _activate(brain, inputs, steps, count, needs_values or brain.by_place[steps[0].decision] != 0)
    at = 0
    for r in range(count):
        for option in range(brain.options[steps[r].decision]):
            brain.ratings[np.uint64(at)] = _rating(brain, steps[r].decision, r, option)
            at += 1
        if needs_values:
            value = load(_layer(brain, _TOP), r) * load(floats(brain.weights), VALUE)
            brain.values[r] = total(value)


@inlined
def _back_from_outputs(brain: Record, steps: Pointer, count: int) -> None:
    zero, top, d_top = spread(0), _layer(brain, _TOP), _layer(brain, _D_SUM)
    fill(_items(brain, _D_SECOND, 0), brain.items * LANES, zero)
    at = 0
    for r in range(count):
        decision, error = steps[r].decision, spread(brain.errors[r])
        weights = from_row(brain.weights, brain.row[decision])
        gradient = from_row(brain.gradient, brain.row[decision])
        add(floats(brain.gradient), VALUE, error * load(top, r))
        back = error * load(floats(brain.weights), VALUE)
        for option in range(brain.options[decision]):
            slope = spread(brain.slopes[at + option])
            if brain.by_item[decision]:
                add(gradient, BY_ITEM, slope * load(_items(brain, _SECOND, option), r))
                store(_items(brain, _D_SECOND, option), r, slope * load(weights, BY_ITEM))
            if brain.by_place[decision]:
                add(gradient, BY_PLACE + option, slope * load(top, r))
                back = back + slope * load(weights, BY_PLACE + option)
        at += brain.options[decision]
        store(d_top, r, if_above(load(top, r), zero, back, zero))
        d_top[r * UNITS] = 0


@inlined
def _back_through_pool(
    brain: Record, kind: int, pool: int, weights: int, bias: int, count: int
) -> None:
    """Backpropagates from the layer that a pool feeds to the pool's items and their sum."""
    zero, share, d_sum = spread(0), spread(1 / brain.items), _layer(brain, _D_SUM)
    for r in range(count):
        add(floats(brain.gradient), bias, load(d_sum, r))
    for half in range(2):
        row, d_pool = weights + half * UNITS, _layer(brain, _D_POOL + half)
        gradient = from_row(brain.gradient, row)
        product(gradient, gradient, UNITS, _layer(brain, pool + half), 1, UNITS, d_sum, count)
        fill(d_pool, count, zero)
        product(d_pool, d_pool, count, d_sum, UNITS, 1, from_row(brain.transposed, row), UNITS)
    items, slopes = _items(brain, kind, 0), _items(brain, kind + _D_FIRST, 0)
    for r in range(count):
        d_mean, d_most = load(_layer(brain, _D_POOL), r), load(_layer(brain, _D_POOL + 1), r)
        most, summed = load(_layer(brain, pool + 1), r), zero
        for item in range(brain.items):
            row = load(items, item * LANES + r)
            taken = if_above(most, row, zero, d_most)  # by the first of equals
            d_most = d_most - taken
            slope = load(slopes, item * LANES + r) + d_mean * share + taken
            slope = if_above(row, zero, slope, zero)
            store(slopes, item * LANES + r, slope)
            summed = summed + slope
        store(d_sum, r, summed)


@inlined
def backward(brain: Record, inputs: Pointer, steps: Pointer, count: int) -> None:
    _back_from_outputs(brain, steps, count)
    _back_through_pool(brain, _SECOND, _POOL_2, TOP, TOP_BIAS, count)
    gradient, width = from_row(brain.gradient, OWN), brain.width
    for item in range(brain.items):
        d_first, d_second = _items(brain, _D_FIRST, item), _items(brain, _D_SECOND, item)
        product(gradient, gradient, UNITS, _items(brain, _FIRST, item), 1, UNITS, d_second, count)
        fill(d_first, count, spread(0))
        product(d_first, d_first, count, d_second, UNITS, 1, from_row(brain.transposed, OWN), UNITS)
    _back_through_pool(brain, _FIRST, _POOL_1, POOLED, SECOND_BIAS, count)
    gradient = from_row(brain.gradient, INNER_ROWS + brain.shared)
    for item in range(brain.items):
        own = after(inputs, brain.shared + item * brain.per_item)
        slopes = _items(brain, _D_FIRST, item)
        product(gradient, gradient, brain.per_item, own, 1, width, slopes, count)
    gradient, d_sum = from_row(brain.gradient, INNER_ROWS), _layer(brain, _D_SUM)
    product(gradient, gradient, brain.shared, inputs, 1, width, d_sum, count)
    for r in range(count):
        add(floats(brain.gradient), brain.row[steps[r].decision] + FIRST_BIAS, load(d_sum, r))
