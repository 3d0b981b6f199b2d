"""The three ways to seat a table, as the fixtures that a cell plays."""

import hashlib
import math
import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import combinations_with_replacement, product
from typing import Any

from simlab.engine.match import Match, Player
from simlab.engine.renewing import worked_out_version
from simlab.kit.description import Description
from simlab.plan import Fixture, Seating
from simlab.scenario.settings import Settings

MOST_POOL = 30
MOST_LINEUPS = 2000  # in one cell's tournament; above MOST_POOL squared
# Shared deals sharpen the differences between line-ups, most of all with two players. But a
# strategy's own share then rests on the few deals that each line-up gets.
_MOST_SHARING_DEALS = 100
SKILL_MISTAKES = (0.25, 0.5, 0.75, 1.0)
Order = tuple[int, ...]  # by seat, a place in the pool


def fixtures_of(
    game: Description,
    rules: Any,
    seating: Seating,
    entrants: tuple[Player, ...],
    players: int,
    settings: Settings,
    compiled: bool,
) -> tuple[Fixture, ...]:
    # Without decisions, all seatings are the same.
    rotate, seed = settings.rotate_seats and bool(game.decisions), settings.seed
    deals = -(-settings.games_wanted // (players if rotate else 1))
    version = worked_out_version(game, rules, players)

    def match(lineup: tuple[Player, ...], roles: tuple[int, ...], seed: int = seed) -> Match:
        return Match(game, rules, lineup, roles, seed, rotate, settings.balance, compiled, version)

    def by_label(lineup: tuple[Player, ...], deals: int, weight: float, seed: int) -> Fixture:
        labels = tuple(dict.fromkeys(player.label for player in lineup))
        roles = tuple(labels.index(player.label) for player in lineup)
        return Fixture(match(lineup, roles, seed), deals, labels, weight=weight)

    if seating == "lineup":
        return (by_label(entrants, deals, 1.0, seed),)
    if seating == "tournament":
        orders = tournament_orders(len(entrants), players, seed)
        shared = players == 2 or len(orders) <= _MOST_SHARING_DEALS
        return tuple(
            by_label(
                tuple(entrants[place] for place in order),
                -(-deals // len(orders)),
                weight,
                seed if shared else _own_seed(seed, order),
            )
            for order, weight in orders.items()
        )
    hero, field = entrants[0], entrants[1:] * (players - 1)
    roles, names = (0,) + (1,) * (players - 1), ("hero", "field")[:players]
    fixtures = [Fixture(match((hero, *field), roles), deals, names)]
    for mistakes in SKILL_MISTAKES if settings.balance else ():
        clumsy = replace(hero, parts=tuple(replace(t, mistakes=mistakes) for t in hero.parts))
        fixtures.append(Fixture(match((clumsy, *field), roles), deals, names, "skill"))
    return tuple(fixtures)


def _own_seed(seed: int, order: Order) -> int:
    """By places in the pool, so that cells whose rules or strategies differ stay paired."""
    if not any(order):
        return seed  # a cell's first fixture always shows the scenario's seed
    return int.from_bytes(hashlib.sha256(f"{seed} {order}".encode()).digest()[:8]) >> 1


@lru_cache(maxsize=64)
def tournament_orders(pool: int, players: int, seed: int) -> dict[Order, float]:
    """The orders to play, each with how many of all orderings it stands for."""
    if pool**players <= MOST_LINEUPS * players:
        every = Counter(_first_rotation(order) for order in product(range(pool), repeat=players))
        if len(every) <= MOST_LINEUPS:
            return {order: float(count) for order, count in every.items()}
    generator = random.Random(seed)
    if math.comb(pool + players - 1, players) <= MOST_LINEUPS:
        tables = combinations_with_replacement(range(pool), players)
        weights = {table: float(_orderings(table)) for table in tables}
    else:
        weights = _sample_of_tables(pool, players, generator)
    return {
        _first_rotation(generator.sample(table, players)): weights[table]
        for table in sorted(weights)
    }


def _first_rotation(order: Sequence[int]) -> Order:
    return min((*order[turn:], *order[:turn]) for turn in range(len(order)))


def _orderings(table: Order) -> int:
    return math.factorial(len(table)) // math.prod(map(math.factorial, Counter(table).values()))


def _sample_of_tables(pool: int, players: int, generator: random.Random) -> dict[Order, float]:
    """Every one against copies, and a sample of the rest in which all play equally often."""
    pairs = product(range(pool), repeat=2)
    kept = {tuple(sorted((one, *[copy] * (players - 1)))) for one, copy in pairs}
    sampled: set[Order] = set()
    while len(kept) + len(sampled) + pool <= MOST_LINEUPS:
        # Stars and bars, so that every table is equally likely.
        bars = sorted(generator.sample(range(pool + players - 1), players))
        table = tuple(bar - seat for seat, bar in enumerate(bars))
        if table not in kept:
            sampled |= {tuple(sorted((p + shift) % pool for p in table)) for shift in range(pool)}
    scale = (pool**players - sum(map(_orderings, kept))) / sum(map(_orderings, sampled))
    return {
        table: _orderings(table) * (1.0 if table in kept else scale) for table in kept | sampled
    }
