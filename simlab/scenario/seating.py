"""The three ways to seat a table, as the fixtures that a cell plays."""

import hashlib
import math
import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import combinations_with_replacement, product

from simlab.engine.fresh_data import worked_out_version
from simlab.engine.match import Match, Player, sides_of
from simlab.inputs.models import RuleOptions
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
    rules: RuleOptions,
    seating: Seating,
    entrants: tuple[Player, ...],
    players: int,
    settings: Settings,
    compiled: bool,
) -> tuple[Fixture, ...]:
    sides, seed = sides_of(game, rules, players), settings.seed
    # Without decisions all seatings are the same, as they are where one player fills the table.
    rotate = settings.rotate_seats and bool(game.decisions)
    rotate &= game.objective != "together" or len(entrants) > 1
    version = worked_out_version(game, rules, players)

    def fixture(
        lineup: Sequence[Player], roles: Sequence[int], names: tuple[str, ...], seed: int = seed
    ) -> Fixture:
        options = seed, rotate, settings.balance, compiled, version
        match = Match(game, rules, tuple(lineup), tuple(roles), *options)
        return Fixture(match, -(-settings.games_wanted // match.rotations), names)

    def by_label(lineup: Sequence[Player], seed: int) -> Fixture:
        labels = tuple(dict.fromkeys(player.label for player in lineup))
        return fixture(lineup, [labels.index(player.label) for player in lineup], labels, seed)

    side_of = {seat: number for number, side in enumerate(sides) for seat in side}
    if seating == "lineup":
        return (by_label(entrants, seed),)
    if seating == "tournament":
        orders, fixtures = tournament_orders(len(entrants), len(sides), seed), []
        shared = len(sides) == 2 or len(orders) <= _MOST_SHARING_DEALS
        for order, weight in orders.items():
            lineup = [entrants[order[side_of[seat]]] for seat in range(players)]
            own = by_label(lineup, seed if shared else _own_seed(seed, order))
            fixtures.append(replace(own, deals=-(-own.deals // len(orders)), weight=weight))
        return tuple(fixtures)
    # The hero fills a team. Where all play together it takes one seat, or all if it has no field.
    if len(sides) > 1:
        roles = [int(side_of[seat] > 0) for seat in range(players)]
    else:
        roles = [int(seat > 0 and len(entrants) > 1) for seat in range(players)]
    main = fixture([entrants[role] for role in roles], roles, ("hero", "field")[: max(roles) + 1])
    fixtures, hero = [main], entrants[0]
    for mistakes in SKILL_MISTAKES if settings.balance else ():
        clumsy = replace(hero, parts=tuple(replace(t, mistakes=mistakes) for t in hero.parts))
        fixtures.append(replace(main, match=main.match.with_hero(clumsy), purpose="skill"))
    return tuple(fixtures)


def _own_seed(seed: int, order: Order) -> int:
    """A line-up's seed. It depends only on places in the pool, so that cells stay paired."""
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
    """Each strategy against copies of each, and a sample in which all play equally often."""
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
