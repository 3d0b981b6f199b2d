"""Seats strategies at the engine directly, without a scenario, and reads its counters."""

from functools import cache

import numpy as np
from simlab.engine.rating import version_of

from simlab.engine.block import LANES
from simlab.engine.counts import counters_of
from simlab.engine.match import Match, Player, Tactic
from simlab.engine.runner import MOST_DEALS_AT_ONCE, Runner
from simlab.games import find_game
from simlab.kit.strategy import collecting

MISS_MAGIX, FASHION = find_game("miss_magix"), find_game("fashion")
# A seeded check fails by chance about once in 150,000 seeds at this many standard errors.
SIGMAS = 4.5


def strategy_for(part, function, **options):
    """Decorate a function without registering it for the rest of the test run."""
    with collecting():
        return part(function, **options)


_version_of = cache(version_of)


def tactic(part, strategy, mistakes=0.0):
    """`strategy` is a decorated function, a built-in's name, or either with its parameters."""
    strategy, given = strategy if isinstance(strategy, tuple) else (strategy, {})
    if isinstance(strategy, str):
        strategy = part.built_in[strategy]
    parameters = {name: given.get(name, p.default) for name, p in strategy.parameters.items()}
    return Tactic(strategy.name, _version_of(strategy), parameters, mistakes, strategy=strategy)


def player(game, *strategies, mistakes=0.0):
    """One strategy for each of the game's parts."""
    parts = zip(game.kernel.parts, strategies, strict=True)
    return Player("player", tuple(tactic(part, s, mistakes) for part, s in parts))


def match_of(game, lineup, rules=None, roles=None, seed=1, **options):
    roles = tuple(roles or range(len(lineup)))
    return Match(game.kernel, game.rules(**rules or {}), tuple(lineup), roles, seed, **options)


def hero_against(game, players, hero, field, rules=None, **options):
    lineup, roles = [hero] + [field] * (players - 1), [0] + [1] * (players - 1)
    return match_of(game, lineup, rules, roles, **options)


@cache
def runner_of(kernel):
    return Runner(kernel)


def play(match, end, first=0, **watching):
    """Each counter by name, with the lane as its last axis."""
    runner = runner_of(match.kernel)
    total = sum(
        runner.play(match, start, min(start + MOST_DEALS_AT_ONCE, end), **watching).astype(np.int64)
        for start in range(first, end, MOST_DEALS_AT_ONCE)
    )
    counters = counters_of(match)
    return {name: counters.pick(total[np.newaxis], name)[0] for name in counters.places}


def assert_same_counts(found, expected):
    assert found.keys() == expected.keys()
    for name in expected:
        np.testing.assert_array_equal(found[name], expected[name], err_msg=name)


def mean_and_error(sums, sizes):
    """A ratio of two counters, and its standard error with the lanes as independent batches."""
    mean = sums.sum() / sizes.sum()
    spread = np.std(sums - mean * sizes, ddof=1)
    return mean, spread * np.sqrt(LANES) / sizes.sum()


def assert_near(sums, sizes, expected, its_error=0.0, what=""):
    mean, error = mean_and_error(sums, sizes)
    allowed = SIGMAS * np.hypot(error, its_error) + 1e-12
    assert abs(mean - expected) <= allowed, f"{what}: {mean} is not {expected} ± {allowed}"


def flags(field):
    """The engine keeps truth as the bytes 0 and 0xFF, which numpy's bool does not allow for."""
    return field.view(np.int8) != 0


def lanes_in(field):
    return np.flatnonzero(flags(field)).tolist()
