"""The kernels' entry points, which the engine and the training call."""

from collections.abc import Callable
from types import ModuleType

import numpy as np

from simlab.compiler.numba_tools import call as call_code
from simlab.compiler.numba_tools import copy_record, pointer_to, translate
from simlab.engine.block import HEAD, LANES
from simlab.kit.declared import MOST_SEATS
from simlab.learn.kernels import in_integers, on_features, on_state
from simlab.learn.kernels.looking import note_options
from simlab.learn.kernels.memory import BRAIN, MEMORY, NETWORK_CALL, STEP, UNITS
from simlab.learn.kernels.odds import (
    any_legal,
    drop_the_unlikely,
    find_odds,
    find_slopes,
    note_ratings,
    pick,
    weigh,
)
from simlab.learn.kernels.vectors import after, floats, load, prefetch, store

_head_at, _call_at, _brain_at, _steps_at = map(pointer_to, (HEAD, NETWORK_CALL, BRAIN, STEP))
_doubles_at, _STEP_SIZE = pointer_to(np.dtype("f8")), STEP.itemsize
# A step's gradient is about its advantage, times the chance of another choice and the value's part.
_VALUE_SLOPE, _FULL_SLOPE, _LEAST_KEPT = 0.15, 0.5, 1 / 8


def _decide(network: ModuleType) -> Callable[..., int]:
    prepare, forward = network.prepare, network.forward

    def decide(block: int, address: int, first_lane: int) -> int:
        head, call = _head_at(block)[0], _call_at(address)[0]
        check = call_code(call.look, block, call.look_data, first_lane) if call.look else 0
        if check:
            return check
        brain, decision = _brain_at(call.brain)[0], call.decision
        steps = _steps_at(brain.steps + brain.count * _STEP_SIZE)
        tickets = _doubles_at(call.tickets)
        inputs, count = after(floats(brain.inputs), brain.count * brain.width), 0
        for lane in range(LANES):
            if not head.asked[lane] or tickets[lane] < 0:
                continue
            legal, last = np.int64(0), 0
            for option in range(brain.options[decision]):
                legal |= np.int64(head.legal[option, lane] != 0) << option
                last = option if head.legal[option, lane] else last
            if legal & (legal - 1) == 0 and not call.gives_weights:
                head.choice[lane] = last
                continue
            step = steps[count]
            step.legal, step.decision, step.seat, step.lane = legal, decision, head.seat[lane], lane
            note_options(brain, call, step, after(inputs, count * brain.width))
            count += 1
        if not count:
            return 0
        learns = brain.count + count <= brain.room and not call.gives_weights
        prepare(brain, call, block, inputs, steps, count)
        forward(brain, inputs, steps, count, learns)
        find_odds(brain, inputs, steps, count)
        for r in range(count):
            step, at = steps[r], r * brain.options[decision]
            odds = brain.odds[at:]
            if brain.cut:
                drop_the_unlikely(brain, step, odds)
            whole, _ = weigh(brain, step, odds, brain.ratings[at:])
            if call.gives_weights:
                for option in range(brain.options[decision]):
                    head.weights[option, step.lane] = odds[option]
                continue
            ticket, straying = tickets[step.lane], brain.straying
            step.weight = ticket >= straying
            if step.weight:
                step.choice = pick(
                    brain, decision, odds, whole, (ticket - straying) / (1 - straying)
                )
            else:
                step.choice = any_legal(brain, step, ticket / straying)
            head.choice[step.lane] = step.choice
            if learns:
                step.chance, step.value = odds[step.choice] / whole, brain.values[r]
        brain.count += count * learns
        return 0

    return decide


def reward(address: int) -> int:
    """Generalised advantage estimation, for the steps of the games that have just ended."""
    brain = _brain_at(address)[0]
    steps = _steps_at(brain.steps)
    for lane in range(LANES):
        for seat in range(MOST_SEATS):
            brain.is_cut_off[lane, seat] = 0
    for index in range(brain.count - 1, brain.rewarded - 1, -1):
        step = steps[index]
        if not step.weight:  # after a random move, the result says nothing of earlier moves
            for seat in range(MOST_SEATS):
                brain.is_cut_off[step.lane, seat] = 1
        step.weight = not brain.is_cut_off[step.lane, step.seat]
        step.target = brain.rewards[step.seat, step.lane] if step.weight else step.value
        step.advantage = step.target - step.value
        brain.rewards[step.seat, step.lane] = step.value + brain.trace * step.advantage
        brain.is_cut_off[step.lane, step.seat] = 0
        brain.squares += np.float64(step.advantage) * step.advantage
    brain.rewarded = brain.count
    return 0


def thin_out(address: int) -> int:
    """Drops most steps that teach little, and weights the kept ones to stay unbiased."""
    brain = _brain_at(address)[0]
    steps = _steps_at(brain.steps)
    inputs, pieces, kept, due = floats(brain.inputs), brain.width // UNITS, 0, 0.5
    for index in range(brain.count):
        step = steps[index]
        slope = abs(step.advantage) * brain.advantage_scale * (1 - step.chance + _VALUE_SLOPE)
        part = min(max(slope / _FULL_SLOPE, _LEAST_KEPT), 1.0) * step.weight
        due += part
        if due >= 1:
            step.weight = 1 / part
            if kept < index:
                copy_record(steps[kept], step)
            for piece in range(pieces):
                store(inputs, kept * pieces + piece, load(inputs, index * pieces + piece))
            kept, due = kept + 1, due - 1
    brain.count = kept
    return 0


def _differentiate(network: ModuleType) -> Callable[..., int]:
    forward, backward = network.forward, network.backward

    def differentiate(address: int) -> int:
        """Adds the gradient of the loss of some runs of steps, mostly of separate games."""
        brain = _brain_at(address)[0]
        runs = (brain.count + LANES - 1) // LANES
        for run in range(brain.first, brain.first + brain.runs):
            first = run * brain.stride % runs * LANES
            count = min(LANES, brain.count - first)
            steps = _steps_at(brain.steps + first * _STEP_SIZE)
            inputs = after(floats(brain.inputs), first * brain.width)
            forward(brain, inputs, steps, count, count > 0)
            find_odds(brain, inputs, steps, count)
            if brain.is_the_magnet:
                note_ratings(brain, inputs, steps, count)
                continue
            next_first, at = (run + 1) * brain.stride % runs * LANES, 0
            for r in range(count):
                for line in range(0, brain.width, 16):  # this loop leaves the memory idle
                    prefetch(after(floats(brain.inputs), (next_first + r) * brain.width + line))
                find_slopes(brain, after(inputs, r * brain.width), steps[r], r, at)
                at += brain.options[steps[r].decision]
            backward(brain, inputs, steps, count)
        return 0

    return differentiate


def descend(address: int) -> int:
    """Takes one step of Adam, and clears the gradient."""
    brain = _brain_at(address)[0]
    weights, gradient, sizes = floats(brain.weights), floats(brain.gradient), floats(brain.sizes)
    scale, step_size = np.float32(brain.gradient_scale), np.float32(brain.step_size)
    means, fresh = floats(brain.means), np.float32(1 - brain.momentum)
    for each in range(brain.weight_count):
        slope = gradient[each] * scale
        size = sizes[each] + (slope * slope - sizes[each]) * np.float32(1 - MEMORY)
        sizes[each] = size = max(size, np.float32(1e-20))  # far tinier floats are very slow
        mean = means[each] + (slope - means[each]) * fresh
        means[each] = mean = mean if abs(mean) > np.float32(1e-15) else np.float32(0)
        weights[each] -= step_size * mean / (np.sqrt(size) + np.float32(1e-6))
        gradient[each] = 0
    return 0


def translated(name: str) -> tuple[str, str]:
    """Returns the LLVM text of one of the functions, and its name in that text."""
    functions = {"reward": reward, "thin_out": thin_out, "descend": descend}
    functions["decide on integers"] = _decide(in_integers)
    for kind, network in ("features", on_features), ("state", on_state):
        functions[f"decide on {kind}"] = _decide(network)
        functions[f"differentiate on {kind}"] = _differentiate(network)
    return translate(functions[name])
