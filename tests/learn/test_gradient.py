"""The network and its gradient, against the same sums in numpy and autograd."""

import autograd
import autograd.numpy as anp
import numpy as np
import pytest

from simlab.engine.block import LANES
from simlab.engine.runner import Runner
from simlab.learn.lessons import for_expert
from simlab.learn.memory import BY_ITEM, BY_PLACE, FIRST_BIAS, INNER_ROWS
from simlab.learn.training import Training, gradient_of
from simlab.scenario import read_plan
from tests.learn.support import scenario

ENTROPY, CLIP, SCALE = 0.3, 0.2, 1.7


def outputs(weights, brain, inputs, step):
    """The logarithms of the legal options' chances, and the value."""
    code, state, index = brain.encoding, brain.state, step["decision"]
    own, pooled, top, (second_bias, top_bias, value) = anp.split(
        weights[:INNER_ROWS], [32, 96, 160]
    )
    shared, per_item = weights[INNER_ROWS:][: code.shared], weights[INNER_ROWS + code.shared :]
    decision = weights[state["row"][index] :]
    items = inputs[code.shared : code.size].reshape(code.items, code.per_item)

    def relu(x):
        return x * (x > 0)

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
    legal = [option for option in range(options) if step["legal"] >> option & 1]
    logs = ratings[legal] - anp.log(anp.sum(anp.exp(ratings[legal])))
    return logs, legal.index(step["choice"]), last @ value


def loss(weights, brain, rows):
    total = 0.0
    for row in rows:
        step = brain.steps[row]
        logs, chosen, value = outputs(weights, brain, brain.inputs[row].astype(float), step)
        ratio, advantage = anp.exp(logs[chosen]) / step["chance"], SCALE * float(step["advantage"])
        gain = anp.minimum(ratio * advantage, anp.clip(ratio, 1 - CLIP, 1 + CLIP) * advantage)
        entropy = -anp.sum(anp.exp(logs) * logs)
        error = value - float(step["target"])
        total = total + float(step["weight"]) * (error**2 / 2 - gain - ENTROPY * entropy)
    return total


@pytest.mark.parametrize("game", ["doors", "miss_magix"])
def test_chances_values_and_gradient_are_those_of_autograd(game):
    cell = read_plan(scenario(game, players=2, field="random")).cells[0]
    training = Training(for_expert(cell.game, cell.rules, 2, {"training": 128_000}), Runner())
    brain, generator = training.brain, np.random.default_rng(1)
    brain.weights += generator.normal(0, 0.1, brain.weights.shape).astype(np.float32)
    for row, options in zip(brain.state["row"], brain.state["options"], strict=True):
        brain.weights[row + BY_PLACE :][:options, 0] += 100  # to all ratings, which changes nothing
    played_with = brain.weights.astype(float)
    next(training.batches())
    count = int(brain.state["count"])
    brain.set(count=LANES + 11)  # a whole run and an odd one
    rows = np.arange(LANES + 11)
    assert len(rows) <= count
    for row, step in zip(rows, brain.steps[rows], strict=True):
        logs, chosen, value = outputs(played_with, brain, brain.inputs[row].astype(float), step)
        assert (step["chance"], step["value"]) == pytest.approx(
            (np.exp(logs[chosen]), value), abs=1e-4
        )

    brain.weights += generator.normal(0, 0.03, brain.weights.shape).astype(np.float32)  # to clip
    brain.set(entropy=ENTROPY, clip=CLIP, advantage_scale=SCALE)
    expected = autograd.grad(loss)(brain.weights.astype(float), brain, rows)
    assert np.abs(expected).max() > 1
    np.testing.assert_allclose(gradient_of(brain, 0, 2), expected, atol=2e-3)


def test_thinning_leaves_the_gradient_as_it_was_but_for_noise(monkeypatch):
    cell = read_plan(scenario("doors", players=2, field="random")).cells[0]
    training = Training(for_expert(cell.game, cell.rules, 2, {"training": 500_000}), Runner())
    monkeypatch.setattr(training, "_improve", lambda left: None)
    next(training.batches())
    brain = training.brain
    brain.set(entropy=ENTROPY, advantage_scale=0.5, stride=1)

    def whole_gradient():
        return gradient_of(brain, 0, -(-int(brain.state["count"]) // LANES)).copy()

    count, before = int(brain.state["count"]), whole_gradient()
    brain.run("thin_out")
    assert brain.state["count"] < count / 2
    # Without the weights, more than half of it would be missing.
    assert np.linalg.norm(whole_gradient() - before) < 0.25 * np.linalg.norm(before)
