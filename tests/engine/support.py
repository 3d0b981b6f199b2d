"""Seats strategies at the engine directly, without a scenario, and reads its counters."""

from dataclasses import replace
from functools import cache

import numpy as np

import simlab.games  # noqa: F401 (registers the built-in games)
from simlab.engine.block import LANES
from simlab.engine.counts import counters_of
from simlab.engine.match import Match, Part, Player
from simlab.engine.runner import MOST_DEALS_AT_ONCE, Runner
from simlab.kit.declared import built_in_for
from simlab.kit.registry import built_in_games, collecting

MISS_MAGIX, FASHION = built_in_games["miss_magix"], built_in_games["fashion"]
# A seeded check fails by chance about once in 150,000 seeds at this many standard errors.
SIGMAS = 4.5


def strategy_for(decision, function, **options):
    """Decorate a function without registering it for the rest of the test run."""
    with collecting():
        return decision(function, **options)


@cache
def _version_of(strategy):
    return strategy.dependencies().fingerprint


def part(game, decision, strategy, mistakes=0.0):
    """`strategy` is a decorated function, a built-in's name, or either with its parameters."""
    strategy, given = strategy if isinstance(strategy, tuple) else (strategy, {})
    if isinstance(strategy, str):
        strategy = built_in_for(game.code, decision)[strategy]
    assert given.keys() <= strategy.parameters.keys()
    values = {name: p.kind(given.get(name, p.default)) for name, p in strategy.parameters.items()}
    return Part(strategy.name, _version_of(strategy), values, mistakes, strategy=strategy)


def player(game, *strategies, mistakes=0.0):
    """One strategy for each of the game's decisions."""
    pairs = zip(game.decisions, strategies, strict=True)
    return Player("player", tuple(part(game, *pair, mistakes) for pair in pairs))


def match_of(game, lineup, rules=None, roles=None, seed=1, **options):
    roles = tuple(roles or range(len(lineup)))
    return Match(game, game.rules(**rules or {}), tuple(lineup), roles, seed, **options)


def hero_against(game, players, hero, field, rules=None, **options):
    lineup, roles = [hero] + [field] * (players - 1), [0] + [1] * (players - 1)
    return match_of(game, lineup, rules, roles, **options)


@cache
def runner_of(game):
    return Runner()


def play(match, end, first=0, watcher=None):
    """Each counter by name, with the lane as its last axis. Win shares are in `WHOLE_WIN` parts."""
    runner = runner_of(match.game)
    runner.obstacles.clear()
    if match.compiled:
        runner.compiled_match(match, watcher is not None)
    total = 0
    for start in range(first, end, MOST_DEALS_AT_ONCE):
        _assert_in_lanes(runner)  # beforehand too, as a million games in Python take hours
        total += runner.play(match, start, min(start + MOST_DEALS_AT_ONCE, end), watcher)
    _assert_in_lanes(runner)
    counters = counters_of(match)
    return {name: counters.pick(total[np.newaxis], name)[0] for name in counters.places}


def final_fields(match, deals, *names):
    """Fields of compiled games as they ended, without rotation. The deal is the last axis."""
    match, runner, blocks = replace(match, rotate=False), runner_of(match.game), []
    play(match, LANES)
    for first in range(0, deals, LANES):
        runner.play(match, first, first + LANES)
        cells = runner.compiled_match(match).game.layout.cells
        blocks.append([cells[n].within(runner.block).astype(cells[n].kind) for n in names])
    return [np.concatenate(field, axis=-1) for field in zip(*blocks, strict=True)]


def _assert_in_lanes(runner):
    assert not runner.obstacles, "\n".join(runner.obstacles.values())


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
