"""How often the intervals hold the truth. `python -m tests.analysis.coverage` prints the table."""

import sys
from functools import cache

import numpy as np

from simlab.analysis.comparisons import Batches, contest, differences
from simlab.analysis.tournament.equilibrium import deviation_gain
from tests.analysis.playing import over_seeds, payoff_matrix, tables_of

# By dynamic programming, for two players under the default rules.
GREEDY_AGAINST_RANDOM = 0.9669676918
GREEDY_AGAINST_PROPORTIONAL = 0.7360495379
# From 12 million games of a separate implementation.
THREE_PLAYER_ROUNDS = 9.1312
FASHION_TIE_RATE, FASHION_FIRST_SEAT = 0.16752, 0.39901

MONTH_SIX = {"play": "random", "pick": "leader", "lock": {"name": "fixed", "month": 6}}
TWO = {"game": "miss_magix", "players": 2, "hero": "greedy"}
SCENARIOS = {
    "two": TWO | {"sweep": {"field": ["random", "proportional"]}},
    "three": TWO | {"players": 3, "field": "proportional"},
    "fashion": {"game": "fashion", "players": 2, "hero": MONTH_SIX, "field": MONTH_SIX},
    "seats": {"game": "miss_magix", "players": 4, "lineup": ["greedy"] * 4, "balance": True},
}


@cache
def tables(name, deals, seeds):
    scenario = SCENARIOS[name]
    return over_seeds(scenario | {"games": deals * scenario["players"]}, seeds)


def covered(rows, truth, bounds="ci"):
    return ((rows[f"{bounds}_low"] <= truth) & (truth <= rows[f"{bounds}_high"])).mean()


def share_against(field, truth):
    def measure(deals, seeds):
        rates = tables("two", deals, seeds)["win_rates"]
        return covered(rates[(rates["role"] == "hero") & (rates["field"] == field)], truth)

    return measure


def equal_players(deals, seeds):
    return covered(tables("fashion", deals, seeds)["win_rates"].query("role == 'hero'"), 1 / 2)


def symmetric_seat(deals, seeds):
    return covered(tables("three", deals, seeds)["seats"].query("seat == 1"), 1 / 3)


def fashion_seat(deals, seeds):
    return covered(tables("fashion", deals, seeds)["seats"].query("seat == 1"), FASHION_FIRST_SEAT)


def duels_won(deals, seeds):
    duels = tables("three", deals, seeds)["duels"].query("duellists == 3 and duels > 0")
    return covered(duels, 5 / 7)


def hearts(deals, seeds):
    duels = tables("three", deals, seeds)["duels"].query("duellists == 2 and duels > 0")
    return covered(duels, 2 / 9, "heart")


def ties(deals, seeds):
    return covered(tables("fashion", deals, seeds)["cells"], FASHION_TIE_RATE, "tie")


def rounds(deals, seeds):
    return covered(tables("three", deals, seeds)["cells"], THREE_PLAYER_ROUNDS, "rounds")


def paired_difference(deals, seeds):
    pairs = [(seed, seeds + seed) for seed in range(seeds)]
    gaps = differences(tables("two", deals, seeds), pairs)
    return covered(gaps, GREEDY_AGAINST_RANDOM - GREEDY_AGAINST_PROPORTIONAL)


def no_seat_advantage(deals, seeds):
    return covered(tables("seats", deals, seeds)["balance"].query("measure == 'seat_advantage'"), 0)


def equals_all_named(deals, seeds):
    """Of eight equal candidates, none may be called worse than another."""
    batches = tables("three", deals, seeds)["batches"]
    heroes = Batches({"batches": batches.query("role == 'hero'")}).shares("batches", "wins")
    groups = np.arange(len(heroes.value)) // 8
    missed = np.bincount(groups, ~contest(heroes, groups)["contender"])
    return np.mean(missed == 0)


def tournament_coverage(deals, seeds):
    """The pool has a mixed equilibrium. A run of 50 million games stands for the truth."""
    pool = {"game": "miss_magix", "players": 4, "tournament": ["greedy", "proportional", "random"]}
    truth = tables_of(pool | {"games": 50_000_000, "seed": 0})
    found = over_seeds(pool | {"games": deals * 4 * 24}, seeds)  # it has 24 orders to play
    ranks, true_ranks = found["rankings"], truth["rankings"].set_index("strategy")
    greedy = ranks[ranks["strategy"] == "greedy"]
    bounds = {"win_share": "ci", "worst_share": "worst", "equilibrium": "equilibrium"}
    rates = {
        name: covered(greedy, true_ranks.loc["greedy", name], prefix)
        for name, prefix in (bounds | {"alpha_rank": "alpha"}).items()
    }
    payoffs = payoff_matrix(truth["payoffs"], list(true_ranks.index))
    mixes = ranks.pivot(index="cell", columns="strategy", values="equilibrium")[true_ranks.index]
    gains = [deviation_gain(payoffs, 4, mix) for mix in mixes.to_numpy()]
    return rates | {"gain_high": (gains <= found["tournaments"]["gain_high"]).mean()}


MEASURES = {
    "Win share, 73.6%": share_against("proportional", GREEDY_AGAINST_PROPORTIONAL),
    "Win share, 96.7%": share_against("random", GREEDY_AGAINST_RANDOM),
    "Win share of equal Fashion players": equal_players,
    "Seat, Miss Magix": symmetric_seat,
    "Seat, Fashion": fashion_seat,
    "Duels won": duels_won,
    "Hearts": hearts,
    "Ties": ties,
    "Mean rounds": rounds,
    "Paired difference": paired_difference,
    "Seat advantage of 0": no_seat_advantage,
    "All of 8 equal candidates named": equals_all_named,
}

if __name__ == "__main__":
    sizes, seeds = (5, 20, 100, 1000), 2000
    found = {name: [] for name in MEASURES}
    for deals in sizes:
        for name, measure in MEASURES.items():
            found[name].append(measure(deals, seeds))
        tables.cache_clear()
    print("| Deals |", " | ".join(f"{deals:,}" for deals in sizes), "|")
    print("|---" * (len(sizes) + 1) + "|")
    for name, rates in found.items():
        print(f"| {name} |", " | ".join(f"{100 * rate:.1f}" for rate in rates), "|")
    if "tournament" in sys.argv:  # a few minutes
        rates = tournament_coverage(100, 3000).items()
        print("Tournament:", *(f"{name} {100 * rate:.1f}" for name, rate in rates))
