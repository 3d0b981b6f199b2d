"""The network and its gradient, which numba compiles once for all games.

Two layers rate each item (a colour, say) with the same weights. The second also sees the mean and
the maximum of the first over all items. A top layer sees those of the second, and gives the
position's value and the ratings of options that are not items.
"""

from typing import Any

import numba
import numpy as np
from numba import types

from simlab.engine.block import HEAD, LANES
from simlab.engine.driver import call
from simlab.learn.memory import (
    BRAIN,
    BY_ITEM,
    BY_PLACE,
    FIRST_BIAS,
    INNER_ROWS,
    OWN,
    POOLED,
    QUESTION,
    SCRATCH_LAYERS,
    SECOND_BIAS,
    STEP,
    TOP,
    TOP_BIAS,
    UNITS,
    VALUE,
)
from simlab.learn.vectors import (
    after,
    floats,
    if_above,
    larger,
    load,
    prefetch,
    retyped,
    spread,
    store,
    total,
)

_OPTIONS: dict[str, Any] = {"boundscheck": False, "error_model": "numpy"}
_jit = numba.njit(forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True, **_OPTIONS)
_DOUBLE = np.dtype("f8")
_WIDEST_GAP = 80.0  # between two ratings
_NEGLIGIBLE = 1e-12  # far tinier floats are very slow
# A step's gradient is about its advantage, times the chance of another choice and the value's part.
_VALUE_SLOPE, _FULL_SLOPE, _LEAST_KEPT = 0.15, 0.5, 1 / 8

# Layers of the scratch. A pool has two: the mean and the maximum.
_SUM, _POOL_1, _POOL_2, _TOP, _D_SUM, _D_POOL = 0, 1, 3, 5, 6, 7
_FIRST, _SECOND, _D_FIRST, _D_SECOND = range(4)


@_jit
def _layer(brain: Any, number: int) -> Any:
    return after(floats(brain.scratch), number * LANES * UNITS)


@_jit
def _items(brain: Any, kind: int, item: int) -> Any:
    return _layer(brain, SCRATCH_LAYERS + kind * brain.items + item)


@_jit
def _rows(address: int, row: int) -> Any:
    return after(floats(address), row * UNITS)


@_jit
def _product(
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


@_jit
def _fill(out: Any, rows: int, row: Any) -> None:
    for r in range(rows):
        store(out, r, row)


@_jit
def _add(out: Any, row: int, more: Any) -> None:
    store(out, row, load(out, row) + more)


@_jit
def _rectify_and_pool(brain: Any, kind: int, pool: int, count: int) -> None:
    zero, share, items = spread(0), spread(1 / brain.items), _items(brain, kind, 0)
    for r in range(count):
        mean = most = zero
        for item in range(brain.items):
            row = larger(load(items, item * LANES + r), zero)
            store(items, item * LANES + r, row)
            mean, most = mean + row, larger(row, most)
        store(_layer(brain, pool), r, mean * share)
        store(_layer(brain, pool + 1), r, most)


@_jit
def _from_pool(brain: Any, out: Any, pool: int, weights: int, bias: int, count: int) -> None:
    _fill(out, count, load(floats(brain.weights), bias))
    for half in range(2):
        matrix = _rows(brain.weights, weights + half * UNITS)
        _product(out, out, count, _layer(brain, pool + half), UNITS, 1, matrix, UNITS)


@_jit
def _forward(brain: Any, inputs: Any, steps: Any, count: int, needs_top: bool) -> None:
    weights, common, width = brain.weights, _layer(brain, _SUM), brain.width
    for r in range(count):
        store(common, r, load(floats(weights), brain.row[steps[r].decision] + FIRST_BIAS))
    _product(common, common, count, inputs, width, 1, _rows(weights, INNER_ROWS), brain.shared)
    matrix = _rows(weights, INNER_ROWS + brain.shared)
    for item in range(brain.items):
        own = after(inputs, brain.shared + item * brain.per_item)
        _product(_items(brain, _FIRST, item), common, count, own, width, 1, matrix, brain.per_item)
    _rectify_and_pool(brain, _FIRST, _POOL_1, count)
    _from_pool(brain, common, _POOL_1, POOLED, SECOND_BIAS, count)
    for item in range(brain.items):
        first, second = _items(brain, _FIRST, item), _items(brain, _SECOND, item)
        _product(second, common, count, first, UNITS, 1, _rows(weights, OWN), UNITS)
    _rectify_and_pool(brain, _SECOND, _POOL_2, count)
    if needs_top:
        top, zero = _layer(brain, _TOP), spread(0)
        _from_pool(brain, top, _POOL_2, TOP, TOP_BIAS, count)
        for r in range(count):
            store(top, r, larger(load(top, r), zero))
            top[r * UNITS] = 1  # so that its weights are the outputs' biases


@_jit
def _rating(brain: Any, decision: int, r: int, option: int) -> float:
    weights, rating = _rows(brain.weights, brain.row[decision]), 0.0
    if brain.by_item[decision]:
        rating += total(load(_items(brain, _SECOND, option), r) * load(weights, BY_ITEM))
    if brain.by_place[decision]:
        rating += total(load(_layer(brain, _TOP), r) * load(weights, BY_PLACE + option))
    return rating


@_jit
def _exp(x: float) -> float:
    """The system's own differs from one machine to the next."""
    x *= 1 / 512
    y = 1 + x * (1 + x * (1 / 2 + x * (1 / 6 + x * (1 / 24))))
    for _ in range(9):
        y *= y
    return y


@_jit
def _rate_all(brain: Any, steps: Any, count: int) -> None:
    """The ratings and odds of all these steps' options, one after another.

    Ratings count from the best legal one, as training lets them all drift together by any amount.
    """
    at = 0
    for r in range(count):
        options, best = brain.options[steps[r].decision], -np.inf
        for option in range(options):
            rating = _rating(brain, steps[r].decision, r, option)
            brain.ratings[np.uint64(at + option)] = rating
            best = rating if (steps[r].legal >> option & 1) & (rating > best) else best
        for _ in range(options):
            gap = brain.ratings[np.uint64(at)] - best
            brain.ratings[np.uint64(at)] = min(gap, 0.0) if gap > -_WIDEST_GAP else -_WIDEST_GAP
            at += 1
    for each in range(at):
        brain.odds[each] = _exp(brain.ratings[each])


@_jit
def _weigh(brain: Any, step: Any, odds: Any, ratings: Any) -> tuple[float, float]:
    """Returns the sum of the legal options' odds, and that of the ratings weighted by them."""
    whole = rated = 0.0
    for option in range(brain.options[step.decision]):
        odds[option] *= step.legal >> option & 1
        whole += odds[option]
        rated += odds[option] * ratings[option]
    return whole, rated


@_jit
def _value(brain: Any, r: int) -> float:
    return total(load(_layer(brain, _TOP), r) * load(floats(brain.weights), VALUE))


@_jit
def _pick(brain: Any, decision: int, odds: Any, whole: float, ticket: float) -> int:
    """Just as `choosing.choose` would."""
    if brain.is_yes_or_no[decision]:
        return 1 if ticket < odds[1] / whole else 0
    choice, passed = 0, 0.0
    for option in range(brain.options[decision] - 1):
        passed += odds[option]
        choice += (ticket * whole >= passed) & (passed < whole)
    return choice


@_jit
def _take_in(brain: Any, row: Any, features: Any) -> None:
    for feature in range(brain.shared + brain.items * brain.per_item):
        row[feature] = features[feature * LANES]


@_jit
def _standardise(brain: Any, inputs: Any, count: int) -> None:
    high, low, pieces = spread(brain.limit), spread(-brain.limit), brain.width // UNITS
    for piece in range(pieces):
        offset, scale = load(floats(brain.offsets), piece), load(floats(brain.scales), piece)
        for r in range(count):
            x = (load(inputs, r * pieces + piece) - offset) * scale
            x = if_above(x, low, x, low)
            store(inputs, r * pieces + piece, if_above(high, x, x, high))


def decide(block: Any, asking: Any, first_lane: int) -> int:
    head, question = numba.carray(block, 1)[0], numba.carray(asking, 1)[0]
    check = call(question.look, block, question.look_data, first_lane) if question.look else 0
    if check:
        return check
    brain, decision = numba.carray(retyped(question.brain), 1, BRAIN)[0], question.decision
    steps = numba.carray(retyped(brain.steps + brain.count * _STEP_SIZE), LANES, STEP)
    tickets = numba.carray(retyped(question.tickets), LANES, _DOUBLE)
    inputs, count = after(floats(brain.inputs), brain.count * brain.width), 0
    for lane in range(LANES):
        if not head.asked[lane] or tickets[lane] < 0:
            continue
        legal, last = np.int64(0), 0
        for option in range(brain.options[decision]):
            legal |= np.int64(head.legal[option, lane] != 0) << option
            last = option if head.legal[option, lane] else last
        if legal & (legal - 1) == 0 and not question.gives_weights:
            head.choice[lane] = last
            continue
        step = steps[count]
        step.legal, step.decision, step.seat, step.lane = legal, decision, head.seat[lane], lane
        _take_in(brain, after(inputs, count * brain.width), after(floats(question.features), lane))
        count += 1
    learns = brain.count + count <= brain.room
    _standardise(brain, inputs, count)
    _forward(brain, inputs, steps, count, learns or brain.by_place[decision] != 0)
    _rate_all(brain, steps, count)
    for r in range(count):
        step, at = steps[r], r * brain.options[decision]
        odds = brain.odds[at:]
        whole, _ = _weigh(brain, step, odds, brain.ratings[at:])
        if question.gives_weights:
            for option in range(brain.options[decision]):
                head.weights[option, step.lane] = odds[option]
            continue
        step.choice = _pick(brain, decision, odds, whole, tickets[step.lane])
        head.choice[step.lane] = step.choice
        if learns:
            step.chance, step.value = odds[step.choice] / whole, _value(brain, r)
    brain.count += count * learns
    return 0


def reward(pointer: Any) -> int:
    """Generalised advantage estimation, for the steps of the games that have just ended."""
    brain = numba.carray(pointer, 1)[0]
    steps = numba.carray(retyped(brain.steps), brain.count, STEP)
    for index in range(brain.count - 1, brain.rewarded - 1, -1):
        step = steps[index]
        step.target = brain.rewards[step.seat, step.lane]
        step.advantage, step.weight = step.target - step.value, 1
        brain.rewards[step.seat, step.lane] = step.value + brain.trace * step.advantage
        brain.squares += np.float64(step.advantage) * step.advantage
    brain.rewarded = brain.count
    return 0


def thin_out(pointer: Any) -> int:
    """Most steps teach little. It keeps a part of those, and weighs them up to stay unbiased."""
    brain = numba.carray(pointer, 1)[0]
    steps = numba.carray(retyped(brain.steps), brain.count, STEP)
    inputs, pieces, kept, due = floats(brain.inputs), brain.width // UNITS, 0, 0.5
    for index in range(brain.count):
        step = steps[index]
        slope = abs(step.advantage) * brain.advantage_scale * (1 - step.chance + _VALUE_SLOPE)
        part = min(max(slope / _FULL_SLOPE, _LEAST_KEPT), 1.0)
        due += part
        if due >= 1:
            step.weight = 1 / part
            steps[kept] = step
            for piece in range(pieces):
                store(inputs, kept * pieces + piece, load(inputs, index * pieces + piece))
            kept, due = kept + 1, due - 1
    brain.count = kept
    return 0


@_jit
def _back_from_outputs(brain: Any, steps: Any, count: int, next_inputs: Any) -> None:
    """The loss is PPO's clipped one, less the entropy bonus, plus the value's squared error."""
    zero, top, d_top = spread(0), _layer(brain, _TOP), _layer(brain, _D_SUM)
    _fill(_items(brain, _D_SECOND, 0), brain.items * LANES, zero)
    _rate_all(brain, steps, count)
    at = 0
    for r in range(count):
        step, decision = steps[r], steps[r].decision
        odds, ratings = brain.odds[at:], brain.ratings[at:]
        at += brain.options[decision]
        for line in range(0, brain.width, 16):  # this loop leaves the memory idle
            prefetch(after(next_inputs, r * brain.width + line))
        weights = _rows(brain.weights, brain.row[decision])
        gradient = _rows(brain.gradient, brain.row[decision])
        whole, rated = _weigh(brain, step, odds, ratings)
        each = 1 / whole
        ratio = odds[step.choice] * each / step.chance
        is_clipped = ratio > 1 + brain.clip if step.advantage > 0 else ratio < 1 - brain.clip
        pull = 0.0 if is_clipped else ratio * step.advantage * brain.advantage_scale
        error = spread(step.weight * (_value(brain, r) - step.target))
        _add(floats(brain.gradient), VALUE, error * load(top, r))
        back = error * load(floats(brain.weights), VALUE)
        for option in range(brain.options[decision]):
            chance = odds[option] * each
            bonus = brain.entropy * chance * (ratings[option] - rated * each)
            size = step.weight * (pull * (chance - (option == step.choice)) + bonus)
            slope = spread(size if abs(size) > _NEGLIGIBLE else 0.0)
            if brain.by_item[decision]:
                _add(gradient, BY_ITEM, slope * load(_items(brain, _SECOND, option), r))
                store(_items(brain, _D_SECOND, option), r, slope * load(weights, BY_ITEM))
            if brain.by_place[decision]:
                _add(gradient, BY_PLACE + option, slope * load(top, r))
                back = back + slope * load(weights, BY_PLACE + option)
        store(d_top, r, if_above(load(top, r), zero, back, zero))
        d_top[r * UNITS] = 0


@_jit
def _back_through_pool(
    brain: Any, kind: int, pool: int, weights: int, bias: int, count: int
) -> None:
    """From the slopes of what a pool feeds to those of its items, and then of their sum."""
    zero, share, d_sum = spread(0), spread(1 / brain.items), _layer(brain, _D_SUM)
    for r in range(count):
        _add(floats(brain.gradient), bias, load(d_sum, r))
    for half in range(2):
        row, d_pool = weights + half * UNITS, _layer(brain, _D_POOL + half)
        gradient = _rows(brain.gradient, row)
        _product(gradient, gradient, UNITS, _layer(brain, pool + half), 1, UNITS, d_sum, count)
        _fill(d_pool, count, zero)
        _product(d_pool, d_pool, count, d_sum, UNITS, 1, _rows(brain.transposed, row), UNITS)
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


@_jit
def _backward(brain: Any, inputs: Any, steps: Any, count: int, next_inputs: Any) -> None:
    _back_from_outputs(brain, steps, count, next_inputs)
    _back_through_pool(brain, _SECOND, _POOL_2, TOP, TOP_BIAS, count)
    gradient, width = _rows(brain.gradient, OWN), brain.width
    for item in range(brain.items):
        d_first, d_second = _items(brain, _D_FIRST, item), _items(brain, _D_SECOND, item)
        _product(gradient, gradient, UNITS, _items(brain, _FIRST, item), 1, UNITS, d_second, count)
        _fill(d_first, count, spread(0))
        _product(d_first, d_first, count, d_second, UNITS, 1, _rows(brain.transposed, OWN), UNITS)
    _back_through_pool(brain, _FIRST, _POOL_1, POOLED, SECOND_BIAS, count)
    gradient = _rows(brain.gradient, INNER_ROWS + brain.shared)
    for item in range(brain.items):
        own, slopes = (
            after(inputs, brain.shared + item * brain.per_item),
            _items(brain, _D_FIRST, item),
        )
        _product(gradient, gradient, brain.per_item, own, 1, width, slopes, count)
    gradient, d_sum = _rows(brain.gradient, INNER_ROWS), _layer(brain, _D_SUM)
    _product(gradient, gradient, brain.shared, inputs, 1, width, d_sum, count)
    for r in range(count):
        _add(floats(brain.gradient), brain.row[steps[r].decision] + FIRST_BIAS, load(d_sum, r))


def differentiate(pointer: Any) -> int:
    """Adds the gradient of the loss of some runs of steps. A run's are mostly of separate games."""
    brain = numba.carray(pointer, 1)[0]
    runs = (brain.count + LANES - 1) // LANES
    for run in range(brain.first, brain.first + brain.size):
        first = run * brain.stride % runs * LANES
        count = min(LANES, brain.count - first)
        steps = numba.carray(retyped(brain.steps + first * _STEP_SIZE), LANES, STEP)
        inputs = after(floats(brain.inputs), first * brain.width)
        _forward(brain, inputs, steps, count, True)
        after_it = (run + 1) * brain.stride % runs * LANES
        _backward(brain, inputs, steps, count, after(floats(brain.inputs), after_it * brain.width))
    return 0


_STEP_SIZE = STEP.itemsize


def translated(name: str) -> tuple[str, str]:
    """LLVM's text of one of the functions, and its name in that."""
    head, question, brain = (types.CPointer(numba.from_dtype(of)) for of in (HEAD, QUESTION, BRAIN))
    function, signature = {
        "decide": (decide, types.int64(head, question, types.int64)),
        "reward": (reward, types.int64(brain)),
        "thin_out": (thin_out, types.int64(brain)),
        "differentiate": (differentiate, types.int64(brain)),
    }[name]
    compiled = numba.cfunc(signature, **_OPTIONS)(function)
    return compiled.inspect_llvm(), compiled.native_name
