"""The random numbers, compiled as the kernels compile them."""

import ctypes

import numpy as np
import pytest
from scipy import stats

from simlab.compiler.reach import fingerprint
from simlab.engine import native, streams
from simlab.engine.block import LANES
from simlab.engine.layout import Layout, allocate, describe, lanes, raw_bytes, shared

DRAWS = 4096
MASK, GAMMA = 2**64 - 1, 0x9E3779B97F4A7C15


class Draws(Layout):
    stream = shared(of=np.uint64)
    limit = lanes()
    outputs = shared(DRAWS, of=np.uint64)
    octets = lanes(DRAWS, of=np.uint8)
    uniform = lanes(DRAWS, of=np.float64)
    below = lanes(DRAWS)


def draw(t):
    for index in range(DRAWS):
        t.outputs[index] = streams.branch(t.stream, index)
        t.octets[index] = streams.random_bytes(t.stream, index)
        t.uniform[index] = streams.uniform(streams.branch(t.stream, index))
        t.below[index] = streams.below(streams.branch(t.stream, index), t.limit)


def draws(seed, limit=1):
    def build():
        from simlab.engine.compiler import compile_kernel

        return compile_kernel(Draws, {"draw": draw})

    code = native.load(fingerprint(draw, describe(Draws)), build)
    t = allocate(Draws)
    t.stream, t.limit = seed, limit
    ctypes.CFUNCTYPE(None, ctypes.c_void_p)(code.addresses["draw"])(raw_bytes(t).ctypes.data)
    return t


def splitmix64(state):
    while True:
        z = state = (state + GAMMA) & MASK
        z = ((z ^ z >> 30) * 0xBF58476D1CE4E5B9) & MASK
        z = ((z ^ z >> 27) * 0x94D049BB133111EB) & MASK
        yield z ^ z >> 31


def test_the_generator_gives_splitmix64s_published_outputs():
    assert draws(1234567).outputs[:5].tolist() == [
        6457827717110365317,
        3203168211198807973,
        9817491932198370423,
        4593380528125082431,
        16408922859458223821,
    ]


@pytest.mark.parametrize("seed", [0, 1234567, MASK])
def test_branches_and_bytes_are_its_outputs_in_order(seed):
    t, expected = draws(seed), np.fromiter(splitmix64(seed), np.uint64, DRAWS * LANES // 8)
    np.testing.assert_array_equal(t.outputs, expected[:DRAWS])
    np.testing.assert_array_equal(t.octets.ravel().view(np.uint64), expected)


@pytest.mark.parametrize("first_limit", [1, 64])
def test_below_is_the_floor_of_uniform_times_the_limit(first_limit):
    limits = first_limit + np.arange(LANES)
    t = draws(5, limits)
    np.testing.assert_array_equal(t.below, np.floor(t.uniform * limits))
    upper_half_alone = np.floor(np.floor(t.uniform * 2**16) / 2**16 * limits)
    assert (t.below != upper_half_alone).sum() > 10, "the rare carry was not exercised"


def test_uniform_is_uniform_and_lanes_are_independent():
    numbers = draws(6).uniform
    assert numbers.min() >= 0 and numbers.max() < 1
    assert stats.kstest(numbers.ravel(), "uniform").pvalue > 1e-4
    assert stats.kstest((numbers * 2**16 % 1).ravel(), "uniform").pvalue > 1e-4
    correlations = np.corrcoef(numbers.T)[np.triu_indices(LANES, 1)]
    assert stats.kstest(correlations * np.sqrt(DRAWS), "norm").pvalue > 1e-4
