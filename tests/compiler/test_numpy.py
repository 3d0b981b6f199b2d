"""Compiled numpy gives numpy's numbers, dtypes and shapes, or is refused."""

import re

import numpy as np
import pytest

from tests.compiler.lanes import Stop, assert_agrees, in_lanes, name_of, refusal_of

RANDOM = np.random.default_rng(1)
SMALL = np.array([0.5, 2.0, -3.0])
GRID = np.arange(24).reshape(4, 6) ** 2 % 11
SINGLES = RANDOM.normal(size=10).astype(np.float32)
BYTES = np.array([200, 100, 7, 255], np.uint8)
FLAGS = np.array([True, False, True, True])
FIRST, BIAS, SECOND = (RANDOM.normal(size=shape) for shape in ((30, 64), 64, (3, 64)))


def views_share_their_numbers(a, b, c):
    grid = np.zeros((4, 3), int)
    row, column, copy = grid[a], grid[:, 1], grid[1].copy()
    row += 5
    column[1:] = [b, c, 7]
    grid.T[2, a] -= 1
    grid.ravel()[b] = 2.9
    grid.flatten()[0] = 99
    return grid, row, copy


def changed_in_branches_and_loops(a, b, c):
    counts, other = np.zeros(6), np.ones(6)
    chosen = counts if c < 0 else other
    while b:
        chosen[b] += 0.5
        other = other * 2 if b % 2 else other
        b -= 1
    return counts, other, chosen


def carried_round_a_loop(a, b, c):
    state, total = np.array([1.0, a]), 0
    for _ in range(b * 4):
        state = np.maximum(state[::-1] * 1.5 + c, 0)
        total += state[0]
    return state, total


def masks_and_picks(a, b, c):
    x = np.array([a, b, c, 1])
    x[x < 1] = 9
    x[[a, 0]] = [b, c]
    x[FLAGS] += 1
    x[1:] = x[:-1]
    return x, x[np.array([a, 1])], GRID[[a, 0]], x[[2, 0]]


def slice_that_varies(a, b, c):
    x = np.arange(4)
    x[a:] += b
    x[x > 2] *= c
    return x


def overlapping_update(a, b, c):
    x = np.array([a, b, c])
    x += x[::-1]
    x.sort()
    return x


def whole_array_times_a_half(a, b, c):
    x = np.array([a, b])
    if c > 0:
        x *= 0.5
    return x


def too_large_for_a_byte(a, b, c):
    x = np.zeros(2, np.int8)
    x[0] = b * 20
    x += 100
    return x


def no_division_error(a, b, c):
    try:
        return SMALL[0] / a
    except ZeroDivisionError:
        return 7


EXACT = [
    lambda a, b, c: (np.array([a, b, c]) * SMALL - 1, np.array([[a, 1.5], [b, c]]).T / 3),
    lambda a, b, c: (np.array([a, b])[:, None] + np.arange(3), -np.array([c]), abs(SMALL * c)),
    lambda a, b, c: (np.array([c, 7]) // a, np.array([c, 7]) % -a, np.array([c, 7]) / a),
    lambda a, b, c: (SMALL // c, SMALL % c, np.array([a, c]) ** 2, 2 ** np.array([a, b])),
    lambda a, b, c: np.array([a, 2]) ** c,
    lambda a, b, c: (GRID[a, b], GRID[a][c], GRID[:, b], GRID[a, 1:4], GRID[..., c][::-1]),
    lambda a, b, c: SMALL[a],
    lambda a, b, c: (FLAGS[a] + FLAGS[0], ~FLAGS[a], (SMALL[0] > a) + (SMALL[1] > a), FLAGS * a),
    lambda a, b, c: (BYTES[a] + BYTES[0], BYTES * 2, BYTES - BYTES[a], BYTES[a] > c, -BYTES[a]),
    lambda a, b, c: (SINGLES[b] * 0.1 + a, (SINGLES * a).sum(), SINGLES[:3] + np.array([a, b, c])),
    lambda a, b, c: (SINGLES[a] == float(SINGLES[a]) + 1e-12, np.sqrt(abs(SINGLES[b]))),
    lambda a, b, c: [f(GRID[a] - b) for f in (np.sum, np.max, np.min, np.prod, np.mean, np.median)],
    lambda a, b, c: [f(GRID[a] % (b + 1)) for f in (np.argmax, np.argmin, np.any, np.all)],
    lambda a, b, c: ((GRID * c).sum(axis=0), (b < GRID).mean(1), (GRID - a).max(1, keepdims=True)),
    lambda a, b, c: ((BIAS * (a + 0.1)).sum(), (GRID[a] / 7).std(), np.count_nonzero(GRID[a])),
    lambda a, b, c: [f(np.array([1, c, 2]) / a * b) for f in (np.max, np.argmin, np.sort)],
    lambda a, b, c: (np.where(c < SMALL, a, SMALL), np.where(GRID[a] > 3, 1, 0), np.sign(c)),
    lambda a, b, c: (np.clip(SMALL * c, -1, b), np.array([a, b]).clip(1, None), np.clip(c, 0, 1)),
    lambda a, b, c: (np.cumsum(GRID[a] > 2), (GRID[:2] * c).cumsum(axis=1), np.diff(GRID[a])),
    lambda a, b, c: (np.sort(GRID[a]), np.argsort(GRID[a] // 3, kind="stable")),
    lambda a, b, c: (np.concatenate([SMALL, [a, b]]), np.stack([[a], [c]]), np.append(GRID[a], 1)),
    lambda a, b, c: (np.roll(GRID[a], 2), GRID[a].reshape(2, -1), np.full(2, c), np.eye(4)[a]),
    lambda a, b, c: (np.zeros_like(GRID[a]), (SMALL * c).astype(int), np.float32(c / 3)),
    lambda a, b, c: (np.round(SMALL * c / 7, 2), round(SMALL[0] * b), np.floor(SMALL * c)),
    lambda a, b, c: (GRID[a] @ GRID.T, np.dot([a, b], [c, 2]), np.outer([a, b], SMALL)),
    lambda a, b, c: (b in GRID[a], len(GRID[a]), GRID[a].tolist(), sum(GRID[a]), max(GRID[a])),
    lambda a, b, c: (
        [4, 5, 6, 7][GRID[a].argmax() % 4],
        list(range(GRID[a, 1])),
        sorted(SMALL * c),
    ),
    lambda a, b, c: ((GRID[a] > 2) & (GRID[a] < 9) | (GRID[0] == b), np.logical_not(GRID[a])),
    lambda a, b, c: (np.array([max(0, SMALL[0] * c), 1]) / 2, {1: 5, 0: 6}[GRID[a, 0] % 2]),
    lambda a, b, c: (GRID[a][GRID[a] > b * 2], np.flatnonzero(GRID[a] % 2), SMALL[c < SMALL].sum()),
    lambda a, b, c: (np.array([c, 2, 3][:a]) * 2, np.zeros(b), np.arange(a)[::-1], GRID[a, c:]),
    lambda a, b, c: (np.mean(list(range(b))), np.max([c] * a), SMALL[c::-1], SMALL[:a] + SMALL[:a]),
    lambda a, b, c: (np.unique([a, b, c]), np.where(np.array([a, b]) > 1), np.nonzero([a, c])),
    slice_that_varies,
    views_share_their_numbers,
    changed_in_branches_and_loops,
    carried_round_a_loop,
    masks_and_picks,
    overlapping_update,
    whole_array_times_a_half,
    too_large_for_a_byte,
    no_division_error,
]


def network(a, b, c):
    x = np.array([(a * n + b) % 7 - c / (n + 1) for n in range(30)])
    scores = SECOND @ np.tanh(x @ FIRST + BIAS)
    return np.exp(scores - scores.max()) / np.exp(scores - scores.max()).sum()


TO_THE_LAST_DIGITS = [
    network,
    lambda a, b, c: np.dot(np.array([[a, b, c]] * 2), FIRST[4:7, ::2]) @ SECOND.T[:32],
    lambda a, b, c: (np.log(np.array([a, c])), np.sqrt(c), np.exp(SMALL * 300 * b), SMALL**c),
    lambda a, b, c: (FIRST * 2).astype(np.float32)[a, :3] @ np.array([a, b, c]),
]


@pytest.mark.parametrize("function", EXACT, ids=name_of)
def test_numpy_means_the_same_compiled(function):
    assert assert_agrees(function) >= 32


@pytest.mark.parametrize("function", TO_THE_LAST_DIGITS, ids=name_of)
def test_products_and_transcendental_functions_agree_but_for_rounding(function):
    assert assert_agrees(function, digits=12) == 64


def half_into_what_may_be_ints(a, b, c):
    x = np.array([a if c else 0.5, 1])
    x[1] = 0.5
    return x


@pytest.mark.parametrize(
    ("function", "reason"),
    [
        (lambda a, b, c: np.zeros(b * 9)[1:], "shape of an array is not fixed"),
        (lambda a, b, c: np.argsort(GRID[a]), "order of equals"),
        (lambda a, b, c: (SINGLES * a) @ SINGLES, "float32"),
        (lambda a, b, c: np.exp(SINGLES * a), "float32"),
        (lambda a, b, c: np.linalg.norm(SMALL * a), "no norm"),
        (lambda a, b, c: np.sum(SMALL * a, where=FLAGS[:3]), "where"),
        (lambda a, b, c: (FIRST * a).sum(), "limit is 1,024"),
        (half_into_what_may_be_ints, "ints or floats"),
    ],
)
def test_what_numpy_could_do_otherwise_is_left_to_python(function, reason):
    refusal = refusal_of(function)
    assert re.search(reason, str(refusal)) and refusal.place[0] == __file__


def test_where_int64_would_wrap_the_code_stops():
    with pytest.raises(Stop, match="64 bits"):
        in_lanes(lambda a, b, c: np.array([a, b]) * 2**62)


def test_an_update_that_numpy_forbids_is_named():
    with pytest.raises(Stop, match="updates an array of int64 in place with float64"):
        in_lanes(whole_array_times_a_half)
