from itertools import permutations

import numpy as np
import pytest

from simlab.games.miss_magix.exact import matrix
from tests.games.miss_magix.exact.slow import value_by_linear_program


def solve(payoffs, appeal=(0.0, 0.0, 0.0)):
    value, mix = matrix.solve(tuple(map(tuple, np.asarray(payoffs, float).tolist())), appeal)
    return value, np.array(mix)


def with_a_repeated_row(rng):
    return rng.random((3, 3))[[0, 1, 1]]


def with_a_blended_column(rng):
    payoffs = rng.random((3, 3))
    payoffs[:, 2] = payoffs[:, :2] @ rng.dirichlet([1, 1])
    return payoffs


GAMES = {
    "random": lambda rng: rng.random((3, 3)),
    "fully mixed": lambda rng: (np.eye(3) + rng.random((3, 3)) / 2) / 2,
    "many ties": lambda rng: rng.integers(0, 3, (3, 3)) / 2,
    "repeated row": with_a_repeated_row,
    "repeated column": lambda rng: with_a_repeated_row(rng).T,
    "blended column": with_a_blended_column,
    "rank one": lambda rng: np.outer(rng.normal(size=3), rng.normal(size=3)) / 9,
}


@pytest.mark.parametrize("kind", GAMES)
def test_values_are_those_of_linear_programs(kind):
    rng = np.random.default_rng(1)
    for _ in range(60):
        payoffs = GAMES[kind](rng)
        value, mix = solve(payoffs)
        assert value == pytest.approx(value_by_linear_program(payoffs), abs=1e-9)
        assert mix.min() >= 0 and mix.sum() == pytest.approx(1)
        assert (mix @ payoffs).min() >= value - 1e-13


@pytest.mark.parametrize("kind", GAMES)
def test_nearly_degenerate_games_leave_no_gap_between_the_players(kind):
    """Two mixes that guarantee the same prove each other optimal, beyond a program's tolerance."""
    rng = np.random.default_rng(2)
    for _ in range(400):
        payoffs = GAMES[kind](rng) + rng.normal(size=(3, 3)) * 10.0 ** rng.integers(-16, -4)
        mine, rivals = solve(payoffs)[1], solve(-payoffs.T)[1]
        assert (payoffs @ rivals).max() - (mine @ payoffs).min() < 1e-13


def test_no_choice_is_favoured_for_its_place():
    rng = np.random.default_rng(3)
    for _ in range(100):
        payoffs = GAMES["many ties"](rng)
        mix = solve(payoffs)[1]
        for order in map(list, permutations(range(3))):
            assert solve(payoffs[order][:, order])[1] == pytest.approx(mix[order])


def test_appeal_only_settles_ties():
    assert solve(np.ones((3, 3)), (2.0, 0.0, 2.0))[1].tolist() == [0.5, 0, 0.5]
    assert solve([[0, 0, 0], [1, 1, 1], [0, 0, 0]], (2.0, 0.0, 2.0))[1].tolist() == [0, 1, 0]
