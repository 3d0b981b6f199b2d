"""The networks and their gradients, against the same sums in numpy and autograd."""

from dataclasses import replace

import autograd
import autograd.numpy as anp
import numpy as np
import pytest

from simlab.engine.block import LANES
from simlab.engine.runner import Runner
from simlab.learn.kernels.memory import BASE_CHANCE, BY_ITEM, BY_PLACE, FIRST_BIAS, INNER_ROWS
from simlab.learn.lesson import Lesson, self_play
from simlab.learn.training import Stage, Training
from simlab.scenario import read_plan
from tests.learn.support import scenario

ENTROPY, BARRIER, CLIP, SCALE = 0.3, 0.1, 0.2, 1.7


def relu(x):
    return x * (x > 0)


def on_features(weights, brain, inputs, step):
    """The ratings and the value."""
    code, state, index = brain.shape.encoding, brain.state, step["decision"]
    own, pooled, top, (second_bias, top_bias, value) = anp.split(
        weights[:INNER_ROWS], [32, 96, 160]
    )
    shared, per_item = weights[INNER_ROWS:][: code.shared], weights[INNER_ROWS + code.shared :]
    decision = weights[state["row"][index] :]
    items = inputs[code.shared : code.size].reshape(code.items, code.per_item)

    def pool(x):
        return anp.concatenate([anp.mean(x, axis=0), anp.max(x, axis=0)])

    common = decision[FIRST_BIAS] + inputs[: code.shared] @ shared
    first = relu(common + items @ per_item[: code.per_item])
    second = relu(first @ own + pool(first) @ pooled + second_bias)
    last = anp.concatenate([[1.0], relu(pool(second) @ top + top_bias)[1:]])
    options = state["options"][index]
    ratings = state["by_place"][index] * decision[BY_PLACE : BY_PLACE + options] @ last
    if state["by_item"][index]:
        ratings = ratings + second @ decision[BY_ITEM]
    return ratings, last @ value


def entered(readings, inputs, rows):
    """How much of each row of weights the readings add."""
    amounts = np.zeros(rows)
    for each in readings:
        place = int(inputs[each["pointer"]]) - each["shift"] if each["reach"] else 0
        if each["reach"] and not 0 <= place < each["reach"]:
            continue
        x = inputs[each["number"] + place] - each["times"] * inputs[each["less"]]
        if x == each["usual"]:
            continue
        amounts[each["row"]] += np.clip((x - each["usual"]) * each["scale"], -16, 16)
        kinds = np.arange(each["kinds"])
        at = min(max((x - each["low"]) * each["kinds_per_unit"], 0), each["kinds"] - 1)
        for first in {each["row"] + 1, each["bag"]} - {0}:
            amounts[first + kinds] += np.maximum(1 - abs(kinds - at), 0)
    return amounts


def on_state(weights, brain, inputs, step):
    network, names = brain.network(), brain.shape.matrices()
    ends = np.cumsum([len(network[name]) for name in names])
    inner, _, value, trunk, option, *decisions = anp.split(weights, ends[:-1])
    wide, narrow, depth = network["shape"]
    trunk, option = trunk.reshape((-1, 32 * wide)), option.reshape((-1, 32 * narrow))
    readings, (first, of_options, each) = network["readings"], network["sections"][step["decision"]]

    def layer(number, x):
        *_, pieces_in, pieces_out, row, bias = brain.state["layers"][number]
        matrix = inner[row:][: 32 * pieces_in * pieces_out].reshape((pieces_out, -1, 32))
        return (anp.dot(x, matrix) + weights[bias : bias + pieces_out]).ravel()

    own = np.concatenate([readings[: network["sections"][0, 0]], readings[first:of_options]])
    units = relu(entered(own, inputs, len(trunk)) @ trunk)
    for number in range(depth):
        units = relu(layer(number, units))
    units, decision = anp.concatenate([[1.0], units[1:]]), decisions[step["decision"]]
    ratings = decision[narrow:].reshape((-1, 32 * wide)) @ units
    if each:
        by_option = readings[of_options:][: each * len(ratings)].reshape(-1, each)
        amounts = np.array([entered(row, inputs, len(option)) for row in by_option])
        first_layers = relu(amounts @ option + layer(depth, units))
        last = anp.array([relu(layer(depth + 1, row)) for row in first_layers])
        ratings = ratings + last @ decision[:narrow].ravel()
    won = brain.state["per_point"] * inputs[brain.shape.sight.score_at]
    return ratings, units @ value.ravel() + won


def outputs(weights, brain, inputs, step):
    """The legal options' chances and those that they start from, the choice, and the value."""
    network = on_state if brain.shape.kind == "state" else on_features
    (ratings, value), state = network(weights, brain, inputs, step), brain.state
    legal = [option for option in range(len(ratings)) if step["legal"] >> option & 1]
    start = np.full(len(legal), 1 / len(legal))
    if state["has_base"]:
        bases = inputs[state["facts"] + 1 + BASE_CHANCE * state["most_options"] :]
        start = 0.95 * bases[legal] + 0.05 * start
    odds = start * anp.exp(ratings[legal])
    return odds / anp.sum(odds), start, legal.index(step["choice"]), value


def loss(weights, magnet, brain, rows):
    total = 0.0
    for step, inputs in zip(brain.steps[rows], brain.inputs[rows].astype(float), strict=True):
        chances, start, chosen, value = outputs(weights, brain, inputs, step)
        ratio, advantage = chances[chosen] / step["chance"], SCALE * float(step["advantage"])
        gain = anp.minimum(ratio * advantage, anp.clip(ratio, 1 - CLIP, 1 + CLIP) * advantage)
        gain = gain - ENTROPY * anp.sum(chances * anp.log(chances / start))
        near = outputs(magnet, brain, inputs, step)[0]
        gain = gain - brain.state["magnet"] * anp.sum(chances * anp.log(chances / near))
        gain = gain + BARRIER * anp.mean(anp.log(chances))
        total = total + float(step["weight"]) * ((value - float(step["target"])) ** 2 / 2 - gain)
    return total


def training_of(game, games, base=None):
    cell = read_plan(scenario(game, base or "random", players=2, field="random")).cells[0]
    lesson = Lesson(self_play(cell.game, cell.rules, 2, 1), games, name="expert")
    return Training(replace(lesson, base=base and cell.entrants[0]), Runner(), Stage(20))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "base"),
    [("doors", None), ("bazaar", None), ("bazaar", "thrifty"), ("miss_magix", "greedy")],
)
def test_chances_values_and_gradient_are_those_of_autograd(game, base):
    training = training_of(game, 128_000, base)
    brain, generator = training.brain, np.random.default_rng(1)
    brain.weights += generator.normal(0, 0.05, brain.weights.shape).astype(np.float32)
    played_with = brain.weights.astype(float)
    next(training.batches())
    rows = np.arange(LANES + 11)  # a whole run and an odd one
    assert len(rows) <= brain.state["count"]
    brain.set(count=len(rows))
    for step, inputs in zip(brain.steps[rows], brain.inputs[rows].astype(float), strict=True):
        chances, _, chosen, value = outputs(played_with, brain, inputs, step)
        assert (step["chance"], step["value"]) == pytest.approx((chances[chosen], value), abs=1e-4)

    brain.weights += generator.normal(0, 0.02, brain.weights.shape).astype(np.float32)  # to clip
    magnet = brain.weights + generator.normal(0, 0.02, brain.weights.shape).astype(np.float32)
    if brain.state["magnet"]:
        brain.note_ratings_of(magnet)
    brain.set(entropy=ENTROPY, barrier=BARRIER, clip=CLIP, advantage_scale=SCALE)
    expected = autograd.grad(loss)(brain.weights.astype(float), magnet.astype(float), brain, rows)
    assert np.abs(expected).max() > 1
    brain.add_gradient(0, 2)
    np.testing.assert_allclose(brain.gradient, expected, atol=2e-3, rtol=1e-4)


@pytest.mark.slow
def test_thinning_leaves_the_gradient_as_it_was_but_for_noise(monkeypatch):
    training = training_of("doors", 500_000)
    monkeypatch.setattr(training, "_improve", lambda *_: None)
    next(training.batches())
    brain = training.brain
    brain.set(entropy=ENTROPY, magnet=0, advantage_scale=0.5, stride=1)

    def whole_gradient():
        brain.gradient[:] = 0
        brain.add_gradient(0, -(-int(brain.state["count"]) // LANES))
        return brain.gradient.copy()

    count, before = int(brain.state["count"]), whole_gradient()
    brain.run("thin_out")
    assert brain.state["count"] < count / 2
    # Without the weights, more than half of it would be missing.
    assert np.linalg.norm(whole_gradient() - before) < 0.25 * np.linalg.norm(before)
