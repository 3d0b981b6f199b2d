"""Symmetric equilibria of a pool. Payoffs are by strategy and line-up of opponents."""

from collections.abc import Iterator
from functools import cache
from math import factorial, prod

import numpy as np
from scipy import optimize

from simlab.analysis.tournament.payoffs import line_ups

_NEGLIGIBLE = 1e-9
_RANDOM_STARTS, _NEWTON_STEPS = 100, 4


def reply_shares(payoffs: np.ndarray, players: int, mix: np.ndarray) -> np.ndarray:
    """What each strategy wins against opponents who each draw theirs from `mix`."""
    opponents, orders = _opponents(len(mix), players)
    return payoffs @ (orders * mix[opponents].prod(1))


def deviation_gain(payoffs: np.ndarray, players: int, mix: np.ndarray) -> float:
    replies = reply_shares(payoffs, players, mix)
    return max(float(replies.max() - replies @ mix), 0.0)


def equilibrium(payoffs: np.ndarray, players: int, near: np.ndarray | None = None) -> np.ndarray:
    """One equilibrium, sought from `near` or else from the best reply to an even mix.

    Most strategies of a large pool have no part in it. So a few are balanced among themselves,
    and the best reply joins them until none gains.
    """
    size = len(payoffs)
    if near is None:
        near = np.eye(size)[reply_shares(payoffs, players, np.full(size, 1 / size)).argmax()]
    mix, taking_part = near.copy(), near > 0
    while True:
        tables = taking_part[_opponents(size, players)[0]].all(1)
        mix[taking_part] = _balance(payoffs[taking_part][:, tables], players, mix[taking_part])
        replies = reply_shares(payoffs, players, mix)
        outsiders = np.where(taking_part, -np.inf, replies)
        if outsiders.max() < replies @ mix + _NEGLIGIBLE:
            return mix
        taking_part[outsiders.argmax()] = True


def _balance(payoffs: np.ndarray, players: int, start: np.ndarray) -> np.ndarray:
    """The first equilibrium found, or failing that the mix with the least gain from deviating.

    An equilibrium is a mix that holds its best reply to what it gets against itself. For the win
    shares of two players that is a linear program. Otherwise there may be local minima, so other
    starts are tried.
    """
    tried = []
    for mix in _candidates(payoffs, players, start):
        gain = deviation_gain(payoffs, players, mix)
        if gain < _NEGLIGIBLE:
            return mix
        tried.append((gain, mix))
    return min(tried, key=lambda pair: pair[0])[1]


def _candidates(payoffs: np.ndarray, players: int, start: np.ndarray) -> Iterator[np.ndarray]:
    yield start
    yield from np.eye(len(start))
    yield _polish(payoffs, players, start)
    yield _descend(payoffs, players, start)
    for other in np.random.default_rng(0).dirichlet(np.full(len(start), 0.5), _RANDOM_STARTS):
        yield _descend(payoffs, players, other)


def _polish(payoffs: np.ndarray, players: int, start: np.ndarray) -> np.ndarray:
    """Newton's method makes all replies equal. From a nearby equilibrium it is far quicker."""
    mix = start
    for _ in range(_NEWTON_STEPS):
        replies, slopes = reply_shares(payoffs, players, mix), _slopes(payoffs, players, mix)
        system = np.vstack([slopes[1:] - slopes[0], np.ones(len(mix))])
        mix = mix - np.linalg.lstsq(system, np.append(replies[1:] - replies[0], 0))[0]
        if mix.min() < 0:
            return start
    return mix / mix.sum()


def _descend(payoffs: np.ndarray, players: int, start: np.ndarray) -> np.ndarray:
    """Lower a ceiling over all replies to the mix's own payoff. The ceiling is the last unknown."""
    size = len(start)
    ceiling = np.eye(size + 1)[size]
    # Scaled so that the solver's tolerance means the same when all strategies are nearly equal.
    edges = payoffs - payoffs.mean()
    edges = edges / max(np.abs(edges).max(), _NEGLIGIBLE)
    under_the_ceiling = {
        "type": "ineq",
        "fun": lambda x: x[size] - reply_shares(edges, players, x[:size]),
        "jac": lambda x: np.column_stack([-_slopes(edges, players, x[:size]), np.ones(size)]),
    }
    whole = {"type": "eq", "fun": lambda x: x[:size].sum() - 1, "jac": lambda x: 1 - ceiling}

    def excess(x: np.ndarray) -> tuple[float, np.ndarray]:
        mix, replies = x[:size], reply_shares(edges, players, x[:size])
        slopes = replies + mix @ _slopes(edges, players, mix)
        return x[size] - mix @ replies, np.append(-slopes, 1)

    found = optimize.minimize(
        excess,
        np.append(start, reply_shares(edges, players, start).max()),
        jac=True,
        method="SLSQP",
        bounds=[(0, 1)] * size + [(-2, 2)],
        constraints=[under_the_ceiling, whole],
        options={"ftol": 1e-13, "maxiter": 200},
    )
    mix = np.where(found.x[:size] > _NEGLIGIBLE, found.x[:size], 0)
    return mix / mix.sum() if mix.any() else start


def _slopes(payoffs: np.ndarray, players: int, mix: np.ndarray) -> np.ndarray:
    """The derivatives of `reply_shares`, by strategy and weight."""
    opponents, orders = _opponents(len(mix), players)
    chances = np.zeros((len(orders), len(mix)))
    for seat in range(players - 1):
        others = np.delete(mix[opponents], seat, axis=1).prod(1)
        chances[np.arange(len(orders)), opponents[:, seat]] += orders * others
    return payoffs @ chances


@cache
def _opponents(strategies: int, players: int) -> tuple[np.ndarray, np.ndarray]:
    """Every line-up of opponents, and in how many orders it can sit."""
    tables = line_ups(strategies, players - 1)
    repeats = [prod(factorial(table.count(each)) for each in set(table)) for table in tables]
    return np.array(tables), factorial(players - 1) / np.array(repeats)
