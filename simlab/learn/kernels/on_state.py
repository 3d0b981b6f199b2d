"""The network for a game without `features`, and its gradient.

Readings turn the state's numbers into a few entries, each of which adds a row of weights to the
first layer. Fully connected layers follow: the trunk. The last gives the position's value, and a
rating for each option. Where options have readings of their own, two smaller layers, which all
options share, see those beside the trunk and add to the rating.
"""

import numpy as np

from simlab.compiler.numba_tools import Pointer, Record, Vector, inlined, pointer_to
from simlab.engine.block import LANES
from simlab.learn.kernels.looking import read_state
from simlab.learn.kernels.matrices import add, fill, from_row, product
from simlab.learn.kernels.memory import READING, UNITS
from simlab.learn.kernels.vectors import (
    after,
    floats,
    if_above,
    integers,
    larger,
    load,
    spread,
    store,
    total,
)

_readings_at = pointer_to(READING)
_ONE = np.float32(1)


@inlined
def prepare(
    brain: Record, call: Record, block: int, inputs: Pointer, steps: Pointer, count: int
) -> None:
    """Gives each step a row with the numbers of the state."""
    for r in range(count):
        seen = after(inputs, r * brain.width)
        if call.places:
            read_state(brain, call, block, steps[r], seen)
        else:
            for index in range(brain.size):
                seen[index] = floats(call.given)[index * LANES + steps[r].lane]


@inlined
def _enter_kind(rows: Pointer, sizes: Pointer, at: int, row: int, part: float) -> int:
    rows[at], sizes[at] = row, _ONE - part
    rows[at + 1], sizes[at + 1] = row + 1, part
    return at + 1 + (part > 0)


@inlined
def _enter(brain: Record, seen: Pointer, first: int, end: int, at: int) -> int:
    """Appends these readings' entries at index `at`, and returns the new number of entries."""
    readings = _readings_at(brain.readings)
    rows, sizes = integers(brain.entry_rows), floats(brain.entry_sizes)
    limit = np.float32(brain.limit)
    for index in range(first, end):
        reading = readings[np.uint64(index)]
        number = np.int64(reading.number)
        if reading.reach:
            if not reading.shift <= seen[reading.pointer] < reading.shift + reading.reach:
                continue
            number += np.int64(seen[reading.pointer]) - reading.shift
        x = seen[number] - reading.times * seen[reading.less]
        if x == reading.usual:
            continue
        rows[at] = reading.row
        sizes[at] = min(max((x - reading.usual) * reading.scale, -limit), limit)
        at += 1
        if reading.kinds:
            place = max((x - reading.low) * reading.kinds_per_unit, np.float32(0))
            place = min(place, np.float32(reading.kinds - 1))
            kind = np.int32(place)
            at = _enter_kind(rows, sizes, at, reading.row + 1 + kind, place - np.float32(kind))
            if reading.bag:
                at = _enter_kind(rows, sizes, at, reading.bag + kind, place - np.float32(kind))
    return at


@inlined
def _entered(brain: Record, number: int, weights: Pointer, pieces: int, start: Vector) -> Vector:
    """Sums one piece of the weight rows of a step's or option's entries, and applies ReLU."""
    rows, sizes = integers(brain.entry_rows), floats(brain.entry_sizes)
    for entry in range(brain.entry_ends[number], brain.entry_ends[number + 1]):
        start = start + spread(sizes[entry]) * load(weights, rows[entry] * pieces)
    return larger(start, spread(0))


@inlined
def _back_to_entries(
    brain: Record, number: int, gradient: Pointer, pieces: int, slope: Vector
) -> None:
    rows, sizes = integers(brain.entry_rows), floats(brain.entry_sizes)
    for entry in range(brain.entry_ends[number], brain.entry_ends[number + 1]):
        add(gradient, rows[entry] * pieces, spread(sizes[entry]) * slope)


@inlined
def _source(brain: Record, layer: Record, piece: int, of_slopes: bool) -> Pointer:
    row = layer.source + piece * layer.room + of_slopes * brain.slopes_after
    return from_row(brain.scratch, row)


@inlined
def _target(brain: Record, layer: Record, piece: int, of_slopes: bool) -> Pointer:
    row = layer.target + piece * layer.room + of_slopes * brain.slopes_after
    return from_row(brain.scratch, row)


@inlined
def _connect(brain: Record, layer: Record, count: int, rectifies: bool) -> None:
    for piece in range(layer.pieces_out):
        out = _target(brain, layer, piece, False)
        fill(out, count, load(floats(brain.weights), layer.biases + piece))
        for other in range(layer.pieces_in):
            row = layer.weights + (piece * layer.pieces_in + other) * UNITS
            source = _source(brain, layer, other, False)
            product(out, out, count, source, UNITS, 1, from_row(brain.weights, row), UNITS)
        for r in range(count * rectifies):
            store(out, r, larger(load(out, r), spread(0)))


@inlined
def _connect_back(brain: Record, layer: Record, count: int) -> None:
    """Backpropagates through a layer, adding to the gradient and to its source's slopes."""
    for piece in range(layer.pieces_out):
        slopes = _target(brain, layer, piece, True)
        for r in range(count):
            add(floats(brain.gradient), layer.biases + piece, load(slopes, r))
        for other in range(layer.pieces_in):
            row = layer.weights + (piece * layer.pieces_in + other) * UNITS
            gradient, back = from_row(brain.gradient, row), _source(brain, layer, other, True)
            source = _source(brain, layer, other, False)
            product(gradient, gradient, UNITS, source, 1, UNITS, slopes, count)
            product(back, back, count, slopes, UNITS, 1, from_row(brain.transposed, row), UNITS)


@inlined
def _rectify_back(brain: Record, first_row: int, pieces: int, room: int, count: int) -> None:
    zero = spread(0)
    for piece in range(pieces):
        units = from_row(brain.scratch, first_row + piece * room)
        slopes = from_row(brain.scratch, first_row + piece * room + brain.slopes_after)
        for r in range(count):
            store(slopes, r, if_above(load(units, r), zero, load(slopes, r), zero))


@inlined
def _output(brain: Record, layer: Record, r: int, row: int) -> float:
    """The layer's units, weighted by the rows from this one on."""
    summed = spread(0)
    for piece in range(layer.pieces_out):
        units = load(_target(brain, layer, piece, False), r)
        summed = summed + units * load(floats(brain.weights), row + piece)
    return total(summed)


@inlined
def _output_back(brain: Record, layer: Record, r: int, row: int, slope: float) -> None:
    for piece in range(layer.pieces_out):
        units = load(_target(brain, layer, piece, False), r)
        add(floats(brain.gradient), row + piece, spread(slope) * units)
        weights = load(floats(brain.weights), row + piece)
        add(_target(brain, layer, piece, True), r, spread(slope) * weights)


@inlined
def _trunk(brain: Record, inputs: Pointer, steps: Pointer, count: int) -> None:
    first, at = brain.layers[0], 0
    for r in range(count):
        seen, decision = after(inputs, r * brain.width), steps[r].decision
        at = _enter(brain, seen, 0, brain.common_readings, at)
        start, end = brain.first_reading[decision], brain.first_of_options[decision]
        at = _enter(brain, seen, start, end, at)
        brain.entry_ends[r + 1] = at
        for piece in range(first.pieces_in):
            weights = from_row(brain.weights, brain.trunk_rows + piece)
            units = _entered(brain, r, weights, first.pieces_in, spread(0))
            store(_source(brain, first, piece, False), r, units)
    for layer in range(brain.depth):
        _connect(brain, brain.layers[layer], count, True)
    for r in range(count):  # so that this unit's weights are the outputs' biases
        _target(brain, brain.layers[brain.depth - 1], 0, False)[r * UNITS] = 1


@inlined
def _options(brain: Record, inputs: Pointer, steps: Pointer, count: int) -> None:
    """Runs the option layers for each legal option that has readings."""
    bridge, shared, rated = brain.layers[brain.depth], brain.layers[brain.depth + 1], 0
    for r in range(count):
        seen, decision = after(inputs, r * brain.width), steps[r].decision
        each = brain.per_option[decision]
        for option in range(brain.options[decision] if each else 0):
            if not steps[r].legal >> option & 1:
                continue
            if not rated:
                _connect(brain, bridge, count, False)
            first, number = brain.first_of_options[decision] + option * each, count + rated
            at = brain.entry_ends[number]
            brain.entry_ends[number + 1] = _enter(brain, seen, first, first + each, at)
            for piece in range(shared.pieces_in):
                weights = from_row(brain.weights, brain.option_rows + piece)
                start = load(_target(brain, bridge, piece, False), r)
                units = _entered(brain, number, weights, shared.pieces_in, start)
                store(_source(brain, shared, piece, False), rated, units)
            rated += 1
    _connect(brain, shared, rated, True)
    brain.rated = rated


@inlined
def _row_of(brain: Record, decision: int, option: int) -> int:
    """A decision's rows weigh the options' last layer, and then the trunk for each option."""
    last, shared = brain.layers[brain.depth - 1], brain.layers[brain.depth + 1]
    return brain.row[decision] + shared.pieces_out + option * last.pieces_out


@inlined
def forward(brain: Record, inputs: Pointer, steps: Pointer, count: int, needs_values: bool) -> None:
    _trunk(brain, inputs, steps, count)
    _options(brain, inputs, steps, count)
    last, shared, at, rated = brain.layers[brain.depth - 1], brain.layers[brain.depth + 1], 0, 0
    for r in range(count):
        decision = steps[r].decision
        for option in range(brain.options[decision]):
            rating = 0.0
            if steps[r].legal >> option & 1:
                rating += _output(brain, last, r, _row_of(brain, decision, option))
                if brain.per_option[decision]:
                    rating += _output(brain, shared, rated, brain.row[decision])
                    rated += 1
            brain.ratings[at + option] = rating
        at += brain.options[decision]
        won = brain.per_point * inputs[r * brain.width + brain.score_at]
        brain.values[r] = _output(brain, last, r, brain.value_row) + won


@inlined
def _clear_slopes(brain: Record, layer: Record, count: int) -> None:
    for piece in range(layer.pieces_in):
        fill(_source(brain, layer, piece, True), count, spread(0))
    for piece in range(layer.pieces_out):
        fill(_target(brain, layer, piece, True), count, spread(0))


@inlined
def _options_back(brain: Record, steps: Pointer, count: int) -> None:
    bridge, shared, rated = brain.layers[brain.depth], brain.layers[brain.depth + 1], 0
    _rectify_back(brain, shared.target, shared.pieces_out, shared.room, brain.rated)
    _connect_back(brain, shared, brain.rated)
    _rectify_back(brain, shared.source, shared.pieces_in, shared.room, brain.rated)
    for r in range(count):
        decision = steps[r].decision
        for option in range(brain.options[decision] if brain.per_option[decision] else 0):
            if steps[r].legal >> option & 1:
                for piece in range(shared.pieces_in):
                    slope = load(_source(brain, shared, piece, True), rated)
                    gradient = from_row(brain.gradient, brain.option_rows + piece)
                    _back_to_entries(brain, count + rated, gradient, shared.pieces_in, slope)
                    add(_target(brain, bridge, piece, True), r, slope)
                rated += 1
    _connect_back(brain, bridge, count)


@inlined
def backward(brain: Record, inputs: Pointer, steps: Pointer, count: int) -> None:
    first, last = brain.layers[0], brain.layers[brain.depth - 1]
    shared, at, rated = brain.layers[brain.depth + 1], 0, 0
    for number in range(brain.depth + 2):
        _clear_slopes(brain, brain.layers[number], count if number <= brain.depth else brain.rated)
    for r in range(count):
        decision = steps[r].decision
        _output_back(brain, last, r, brain.value_row, brain.errors[r])
        for option in range(brain.options[decision]):
            if steps[r].legal >> option & 1:
                slope = brain.slopes[at + option]
                _output_back(brain, last, r, _row_of(brain, decision, option), slope)
                if brain.per_option[decision]:
                    _output_back(brain, shared, rated, brain.row[decision], slope)
                    rated += 1
        at += brain.options[decision]
    if rated:
        _options_back(brain, steps, count)
    for r in range(count):
        _target(brain, last, 0, True)[r * UNITS] = 0
    for number in range(brain.depth - 1, -1, -1):
        layer = brain.layers[number]
        _rectify_back(brain, layer.target, layer.pieces_out, layer.room, count)
        _connect_back(brain, layer, count)
    _rectify_back(brain, first.source, first.pieces_in, first.room, count)
    for r in range(count):
        for piece in range(first.pieces_in):
            gradient = from_row(brain.gradient, brain.trunk_rows + piece)
            slope = load(_source(brain, first, piece, True), r)
            _back_to_entries(brain, r, gradient, first.pieces_in, slope)
