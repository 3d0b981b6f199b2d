"""Arrays whose length differs much between games give what numpy gives, to the last digit."""

import numpy as np
import pytest

from tests.compiler.lanes import assert_agrees, name_of, refusal_of


def ints(a, b, c):
    """From 0 to 28 of them."""
    return [(n * n + c) % 7 - a for n in range(5 * b + a)]


def floats(a, b, c):
    return [1 / (n + a + 0.3) - c / 7 for n in range(5 * b + a)]


def fills_in(a, b, c):
    found = np.zeros(5 * b + a)
    for at in range(len(found)):
        found[at] = at / 3 + c
    same = np.asarray(found)
    same *= 0.1
    return found.sum(), found[-1], found.size, found.shape


def weighs_the_recent(a, b, c):
    seen = np.array(ints(a, b, c))
    weights = 0.5 * np.arange(len(seen)) + 1
    weights /= weights.sum()
    return (weights * seen).sum(), np.dot(seen, seen), sum(x for x in seen if x > 1)


def leaves_its_list_alone(a, b, c):
    first = [*range(5 * b + 1)]
    array = np.asarray(first)
    other = array.copy()
    array[0], other[-1] = 7, 9
    return first[0], array, other


IN_LANES = [
    lambda a, b, c: (x := np.array(ints(a, b, c)), x.tolist()),
    lambda a, b, c: (np.sum(x := floats(a, b, c)), np.mean(x), np.var(x), np.std(x)),
    lambda a, b, c: ((x := np.array(ints(a, b, c))).sum(), x.mean(), x.std(), np.count_nonzero(x)),
    lambda a, b, c: ((x := np.array(ints(a, b, c))).max(), x.argmin(), x.all(), (x > 4).any()),
    lambda a, b, c: (np.array(ints(a, b, c)) == a).mean(),
    lambda a, b, c: np.where((x := np.array(ints(a, b, c), float)) > c, -x, 0).clip(-3, 1),
    lambda a, b, c: np.array(floats(a, b, c)).astype(np.float32).mean(),
    lambda a, b, c: 2 ** np.array([n % 3 + c for n in range(5 * b + 1)]),
    lambda a, b, c: np.array(ints(a, b, c))[2 * c + 9],
    lambda a, b, c: np.bincount(np.array([*ints(a, b, c), 1]), minlength=3),
    lambda a, b, c: np.bincount([a, c]),
    lambda a, b, c: np.ones(9 * b, int).sum(),
    *(fills_in, weighs_the_recent, leaves_its_list_alone),
]
LEFT_TO_PYTHON = [
    lambda a, b, c: np.array(ints(a, b, c))[-3:].sum(),
    lambda a, b, c: np.sort(np.array(ints(a, b, c)))[:1].sum(),
    lambda a, b, c: (np.ones(5 * b + 1) + np.arange(1 + 5 * b * (a > 1))).sum(),
    lambda a, b, c: (np.ones(5 * b) * np.ones((2, 1))).sum(),
    lambda a, b, c: len(np.arange(130 * (b > 2))),
]


@pytest.mark.slow
@pytest.mark.parametrize("function", IN_LANES, ids=name_of)
def test_it_stays_in_lanes(function):
    assert assert_agrees(function)


@pytest.mark.parametrize("function", LEFT_TO_PYTHON, ids=name_of)
def test_the_rest_is_left_to_python(function):
    assert refusal_of(function).place[0] == __file__
