"""Alpha-rank: where evolution spends its time when mutants arise one at a time."""

from functools import cache

import numpy as np
from scipy import special

from simlab.analysis.tournament.payoffs import line_ups, without

# With these, a strategy that is one point ahead displaces the other about 130 times as readily.
INTENSITY = 10.0
POPULATION = 50


def alpha_rank(payoffs: np.ndarray, players: int, scored: bool = False) -> np.ndarray:
    """Each strategy's mass. Payoffs are by strategy and line-up of opponents."""
    # One population, which a mutant takes over by beating it. To outscore is not to score most.
    if players == 2 and not scored:
        return _stationary(_fixation(payoffs.T - payoffs))
    # One population for each seat. Seats are alike, so it is enough to follow line-ups.
    seats, (before, after, old, new, opponents) = _switches(len(payoffs), players)
    rates = np.zeros((len(seats), len(seats)))
    gain = payoffs[new, opponents] - payoffs[old, opponents]
    rates[before, after] = seats[before, old] * _fixation(gain)
    return _stationary(rates) @ seats / players


def _fixation(gain: np.ndarray) -> np.ndarray:
    """The chance that one mutant with this advantage takes over its population."""
    fitness = -INTENSITY * gain
    return special.exprel(fitness) / (POPULATION * special.exprel(POPULATION * fitness))


@cache
def _switches(strategies: int, players: int) -> tuple[np.ndarray, np.ndarray]:
    """Each line-up's seats by strategy, and every way for one player to change strategy."""
    tables = {table: i for i, table in enumerate(line_ups(strategies, players))}
    others = {table: i for i, table in enumerate(line_ups(strategies, players - 1))}
    switches = []
    for table, before in tables.items():
        for old in set(table):
            rest = without(table, old)
            for new in set(range(strategies)) - {old}:
                after = tables[tuple(sorted((*rest, new)))]
                switches.append((before, after, old, new, others[rest]))
    seats = np.array([np.bincount(table, minlength=strategies) for table in tables])
    return seats, np.array(switches).T


def _stationary(rates: np.ndarray) -> np.ndarray:
    """The stationary distribution of a Markov chain. The diagonal of `rates` is ignored.

    It uses the elimination of Grassmann, Taksar and Heyman, which never subtracts. A general
    solver would lose the rates, as small as 1e-200, that decide between two stable line-ups.
    """
    rates, size = rates.copy(), len(rates)
    for state in range(size - 1, 0, -1):
        gone = slice(state + 1, size)
        rates[state, :state] += rates[state, gone] @ rates[gone, :state]
        rates[:state, state] += rates[:state, gone] @ rates[gone, state]
        rates[:state, state] /= rates[state, :state].sum()
    mass = np.eye(1, size)[0]
    for state in range(1, size):
        mass[state] = mass[:state] @ rates[:state, state]
        mass /= mass.sum()
    return mass
