"""Equilibria and alpha-rank, against open_spiel and brute force."""

import itertools

import numpy as np
import pyspiel
import pytest
from open_spiel.python import policy
from open_spiel.python.algorithms import exploitability
from open_spiel.python.egt import alpharank

from simlab.analysis.tournament.alpha_rank import INTENSITY, POPULATION, alpha_rank
from simlab.analysis.tournament.equilibrium import deviation_gain, equilibrium
from simlab.analysis.tournament.payoffs import line_ups, without


def random_payoffs(strategies, players, seed, evenness=2):
    """A symmetric game whose shares add up to 1 at every table."""
    generator, tables = np.random.default_rng(seed), line_ups(strategies, players - 1)
    payoffs = np.zeros((strategies, len(tables)))
    for line_up in line_ups(strategies, players):
        present, copies = np.unique(line_up, return_counts=True)
        shares = generator.dirichlet(evenness * copies) / copies
        for strategy, share in zip(present, shares, strict=True):
            payoffs[strategy, tables.index(without(line_up, strategy))] = share
    return payoffs


def tensors(payoffs, players):
    """Each seat's payoff for every profile, as open_spiel takes a game."""
    size, tables = len(payoffs), line_ups(len(payoffs), players - 1)
    first = np.zeros((size,) * players)
    for own, *others in itertools.product(range(size), repeat=players):
        first[own, *others] = payoffs[own, tables.index(tuple(sorted(others)))]
    return [first.swapaxes(0, seat) for seat in range(players)]


def gain_by_open_spiel(payoffs, players, mix):
    game = pyspiel.convert_to_turn_based(pyspiel.create_tensor_game(tensors(payoffs, players)))
    everyone = policy.TabularPolicy(game)
    everyone.action_probability_array[:] = mix
    return exploitability.nash_conv(game, everyone) / players


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("strategies", "players"), [(2, 2), (9, 2), (5, 3), (4, 4), (3, 5)])
def test_open_spiel_finds_no_gain_from_deviating(strategies, players, seed):
    payoffs = random_payoffs(strategies, players, seed)
    mix, even = equilibrium(payoffs, players), np.full(strategies, 1 / strategies)
    assert mix.min() >= 0 and mix.sum() == pytest.approx(1)
    assert gain_by_open_spiel(payoffs, players, mix) < 1e-8
    assert deviation_gain(payoffs, players, even) == pytest.approx(
        gain_by_open_spiel(payoffs, players, even)
    )


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("strategies", "players"), [(6, 2), (4, 3)])
def test_scores_need_not_add_up_to_a_constant(strategies, players, seed):
    shape = strategies, len(line_ups(strategies, players - 1))
    payoffs = np.random.default_rng(seed).normal(-50, 20, shape)
    assert gain_by_open_spiel(payoffs, players, equilibrium(payoffs, players)) < 1e-6


def test_lopsided_rock_paper_scissors():
    edges = np.array([[0, -1, 2], [1, 0, -3], [-2, 3, 0]])
    for scale in 0.1, 1e-5:
        assert equilibrium(0.5 + scale * edges, 2) == pytest.approx([1 / 2, 1 / 3, 1 / 6])


@pytest.mark.parametrize("seed", range(20))
def test_games_full_of_ties_are_solved(seed):
    edges = np.triu(np.random.default_rng(seed).integers(-1, 2, (7, 7)), 1)
    payoffs = 0.5 + 0.2 * (edges - edges.T)
    assert (payoffs @ equilibrium(payoffs, 2)).max() < 0.5 + 1e-8


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("strategies", "players"), [(6, 2), (4, 3), (3, 4), (2, 5)])
def test_alpha_rank_is_open_spiels(strategies, players, seed):
    # Close games, because open_spiel's eigenvectors cannot resolve tiny rates.
    payoffs = random_payoffs(strategies, players, seed, evenness=400)
    tables = [payoffs] if players == 2 else tensors(payoffs, players)
    mass = alpharank.compute(tables, m=POPULATION, alpha=INTENSITY)[2]
    first_seat = mass.reshape(strategies, -1).sum(1)
    assert alpha_rank(payoffs, players) == pytest.approx(first_seat, abs=1e-6)


def test_alpha_rank_weighs_two_stable_tables_by_their_tiny_exits():
    """Each strategy holds its own table. Leaving the first costs one point more."""
    payoffs = np.array([[1 / 3, 0.45, 0.11], [0.10, 0.445, 1 / 3]])
    climb = (0.10 - 1 / 3) + (0.445 - 0.45) + (1 / 3 - 0.11)
    odds = np.exp((POPULATION - 1) * INTENSITY * climb)  # by detailed balance
    assert alpha_rank(payoffs, 3) == pytest.approx(np.array([1, odds]) / (1 + odds), rel=1e-9)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("players", [2, 3, 5])
def test_alpha_rank_of_a_strict_pecking_order(players):
    tables = line_ups(4, players - 1)
    payoffs = np.array([[(s >= t[-1]) / (1 + t.count(s)) for t in tables] for s in range(4)])
    assert alpha_rank(payoffs, players) == pytest.approx([0, 0, 0, 1], abs=1e-12)
