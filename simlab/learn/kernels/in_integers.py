"""The network of `on_features` in 16-bit integers, for a player who no longer learns.

`learn.rounding` makes the weights. One tile of positions at a time goes from inputs to ratings.
"""

import numpy as np

from simlab.compiler.numba_tools import Pointer, Record, Vector, inlined, pointer_to
from simlab.engine.block import LANES
from simlab.learn.kernels.integer_tiles import (
    add_pair,
    as_floats,
    starts_at,
    store_activations,
    store_pairs,
    store_pool,
    tile_of,
)
from simlab.learn.kernels.matrices import from_row
from simlab.learn.kernels.memory import (
    BY_ITEM,
    BY_PLACE,
    INPUT,
    INPUT_BITS,
    LATER_BITS,
    UNITS,
)
from simlab.learn.kernels.vectors import (
    TILE,
    after,
    floats,
    if_above,
    integers,
    load,
    spread,
    total,
)

_inputs_at, _numbers_at = pointer_to(INPUT), pointer_to(np.dtype("i8"))
_PAIRS = UNITS // 2  # words in a row of activations
_STARTS = tuple(range(0, TILE * _PAIRS, _PAIRS))
_POOL, _TOP, _ITEMS = 0, 2, 3  # tiles of the scratch


@inlined
def _standardised(given: Pointer, reading: Record, limit: float) -> Vector:
    x = load(given, reading.feature * (LANES // UNITS))
    x = (x - spread(reading.offset)) * spread(reading.scale)
    x = if_above(x, spread(-limit), x, spread(-limit))
    return if_above(spread(limit), x, x, spread(limit))


@inlined
def prepare(
    brain: Record, call: Record, block: int, inputs: Pointer, steps: Pointer, count: int
) -> None:
    """Standardises and rounds the features. They stay in their lanes."""
    readings, limit = _inputs_at(brain.rounded_inputs), np.float32(brain.limit * 2**INPUT_BITS)
    for lane in range(steps[0].lane // UNITS * UNITS, steps[count - 1].lane + 1, UNITS):
        given, words = after(floats(call.given), lane), integers(brain.rounded_features)
        for pair in range(brain.shared_pairs + brain.items * brain.item_pairs):
            store_pairs(
                after(words, pair * LANES + lane),
                _standardised(given, readings[2 * pair], limit),
                _standardised(given, readings[2 * pair + 1], limit),
            )
    for r in range(count + TILE - 1):  # the last tile is filled up with repeats
        _numbers_at(brain.places)[r] = steps[min(r, count - 1)].lane


@inlined
def _weights(brain: Record, layer: int, row: int) -> Pointer:
    """A row of the layer, which holds the biases or the weights of a pair of inputs."""
    return after(integers(brain.rounded_layers[layer]), row * UNITS)


@inlined
def _tile(brain: Record, number: int) -> Pointer:
    return after(integers(brain.scratch), number * TILE * _PAIRS)


@inlined
def _add_layer(
    sums: Vector, words: Pointer, starts: Pointer, step: int, weights: Pointer, pairs: int
) -> Vector:
    for pair in range(pairs):
        sums = add_pair(sums, after(words, pair * step), starts, after(weights, pair * UNITS))
    return sums


@inlined
def _from_pool(brain: Record, layer: int) -> Vector:
    """The layer's biases, plus its weighted sums of the items' mean and maximum."""
    store_pool(_tile(brain, _POOL), _tile(brain, _ITEMS), brain.items)
    sums = tile_of(_weights(brain, layer, 0))
    for half in range(2):
        weights = _weights(brain, layer, 1 + half * _PAIRS)
        sums = _add_layer(sums, _tile(brain, _POOL + half), _STARTS, 1, weights, _PAIRS)
    return sums


@inlined
def _activate(brain: Record, decision: int, first: int) -> None:
    lanes = starts_at(after(_numbers_at(brain.places), first))
    features, shared, each = integers(brain.rounded_features), brain.shared_pairs, brain.item_pairs
    common = tile_of(_weights(brain, 0, shared + each + decision))
    common = _add_layer(common, features, lanes, LANES, _weights(brain, 0, 0), shared)
    for item in range(brain.items):
        own = after(features, (shared + item * each) * LANES)
        sums = _add_layer(common, own, lanes, LANES, _weights(brain, 0, shared), each)
        store_activations(_tile(brain, _ITEMS + item), sums, brain.shifts[0])
    common = _from_pool(brain, 1)
    for item in range(brain.items):
        own = _tile(brain, _ITEMS + item)
        sums = _add_layer(common, own, _STARTS, 1, _weights(brain, 1, 1 + UNITS), _PAIRS)
        store_activations(own, sums, brain.shifts[1])
    if brain.by_place[decision]:
        store_activations(_tile(brain, _TOP), _from_pool(brain, 2), brain.shifts[2])


@inlined
def _output(brain: Record, tile: int, r: int, weights: Vector) -> float:
    units = as_floats(after(_tile(brain, tile), r * _PAIRS))
    return total(units * weights) * 2.0**-LATER_BITS


@inlined
def forward(brain: Record, inputs: Pointer, steps: Pointer, count: int, needs_values: bool) -> None:
    """Rates the options of steps that share a decision. Only learning needs values."""
    decision = steps[0].decision
    weights, options = from_row(brain.weights, brain.row[decision]), brain.options[decision]
    for first in range(0, count, TILE):
        _activate(brain, decision, first)
        for r in range(TILE):
            for option in range(options):
                rating = 0.0
                if brain.by_item[decision]:
                    rating = _output(brain, _ITEMS + option, r, load(weights, BY_ITEM))
                if brain.by_place[decision]:
                    rating += _output(brain, _TOP, r, load(weights, BY_PLACE + option))
                brain.ratings[np.uint64((first + r) * options + option)] = rating
