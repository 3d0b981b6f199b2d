"""A game depends on the seed, its number and its players, and on nothing else."""

import itertools
import json
import os
import platform
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import simlab
from simlab.engine.block import WHOLE_WIN
from simlab.engine.in_python import by_strategies, new_game
from simlab.engine.runner import MOST_DEALS_AT_ONCE, Runner
from tests.engine.shadow import after
from tests.engine.support import FASHION, MISS_MAGIX, assert_same_counts, match_of, play, player
from tests.kit.shipped import scenario as shipped_scenario

MATCHES = {
    "miss_magix": match_of(
        MISS_MAGIX,
        [
            player(MISS_MAGIX, "learner"),
            player(MISS_MAGIX, "greedy", mistakes=0.2),
            player(MISS_MAGIX, ("proportional", {"power": 1.7})),
        ],
        follows_race=True,
    ),
    "fashion": match_of(
        FASHION,
        [
            player(FASHION, "tactical", "outlook", "margin"),
            player(FASHION, "hoard", "leader", "random", mistakes=0.2),
            player(FASHION, "loyal", "longest_suit", "fixed"),
        ],
        follows_race=True,
    ),
}
both_games = pytest.mark.parametrize("match", MATCHES.values(), ids=MATCHES)
SCENARIOS = [
    {"game": "miss_magix", "field": "proportional", "record": 50, "balance": True}
    | {"sweep": {"players": [2, 4], "rules.die": ["3:2:1", "1:1:1"], "hero": ["greedy", "random"]}},
    {"game": "fashion", "hero": "casual", "record": 50}
    | {"sweep": {"players": [2, 5], "hero.lock.month": [1, 12], "field": ["robust", "random"]}},
]
both_scenarios = pytest.mark.parametrize("scenario", SCENARIOS, ids=MATCHES)


@both_games
@settings(max_examples=25)
@given(st.lists(st.integers(0, 300), max_size=5))
def test_counts_add_up_over_any_cut_of_the_deals(match, cuts):
    ends = sorted({0, *cuts, 300})
    pieces = [play(match, end, first) for first, end in itertools.pairwise(ends)]
    total = {name: sum(piece[name] for piece in pieces) for name in pieces[0]}
    assert_same_counts(total, play(match, 300))


@pytest.mark.slow
@both_games
def test_a_runner_remembers_nothing_of_earlier_matches(match):
    used, players = Runner(), 4 + (match.game is FASHION)
    rules = match.rules.model_copy(update={"deck": tuple(2 * n for n in match.rules.deck)})
    lineup = (match.lineup[::-1] * 2)[:players]
    used.play(replace(match, lineup=lineup, roles=tuple(range(players)), rules=rules), 0, 100)
    assert not used.obstacles
    for compiled in (True, False):
        smaller = replace(match, lineup=match.lineup[:2], roles=(0, 1), compiled=compiled)
        fresh = Runner().play(smaller, 5, 9)
        np.testing.assert_array_equal(used.play(smaller, 5, 9), fresh)


@both_games
def test_following_the_race_changes_no_game(match):
    plain = play(replace(match, follows_race=False), 200)
    followed = play(match, 200)
    shared = [name for name in plain if plain[name].size]
    assert_same_counts({n: followed[n] for n in shared}, {n: plain[n] for n in shared})


def test_the_longest_chunk_cannot_overflow_a_counter():
    """The largest sums that there can be: one role in five seats, and the highest scores."""
    rules = {"deck": (120, 0, 0, 0, 0), "months": 24, "points": (9, 9), "one_colour_month": "both"}
    lineup = [player(FASHION, "loyal", "longest_suit", ("fixed", {"month": 1}))] * 5
    match = match_of(FASHION, lineup, rules, roles=(0,) * 5, follows_race=True)
    one, all_at_once = play(match, 64), play(match, MOST_DEALS_AT_ONCE)
    assert one["role_squares"].max() == (5 * WHOLE_WIN) ** 2 and one["role_score"].max() == 5 * 432
    for name in ("role_squares", "role_score", "seat_squares", "role_lock_score", "margin"):
        np.testing.assert_array_equal(all_at_once[name], one[name] * (MOST_DEALS_AT_ONCE // 64))


def stacks_of(match, rotation=0):
    stacks = []
    for deal in range(40):
        game, drawn = new_game(match, deal, rotation, by_strategies(match, rotation)), []
        after(game, "draw", lambda card, pile, drawn=drawn: drawn.append(card))
        game.run()
        stacks.append(tuple(drawn))
    return stacks


def test_rotations_and_cells_share_deals_but_seeds_do_not():
    match = match_of(MISS_MAGIX, [player(MISS_MAGIX, name) for name in ("greedy", "random") * 2])
    stacks = stacks_of(match)
    assert stacks == stacks_of(match, 1) == stacks_of(match, 3)
    other_cell = match_of(MISS_MAGIX, match.lineup[2:], {"die": (1, 1, 1), "display": 3})
    assert stacks_of(other_cell) == stacks
    neighbours = [stacks_of(replace(other_cell, seed=seed)) for seed in range(4)]
    assert len({stack for seed in neighbours for stack in seed}) == 4 * 40


def assert_same_tables(found, expected):
    assert found.tables.keys() == expected.tables.keys()
    for name, table in expected.tables.items():
        pd.testing.assert_frame_equal(found.tables[name], table, check_exact=True, obj=name)


@pytest.mark.slow
@both_scenarios
def test_one_worker_and_two_give_the_same_tables(scenario):
    one, two = (simlab.sweep(scenario, games=60_000, workers=workers) for workers in (1, 2))
    assert_same_tables(two, one)


@both_scenarios
def test_plain_python_gives_the_same_tables(scenario):
    compiled, python = (simlab.sweep(scenario, games=8, compiled=c) for c in (True, False))
    assert_same_tables(python, compiled)


@both_scenarios
def test_the_order_of_axes_and_values_changes_no_figure(scenario):
    backwards = {path: values[::-1] for path, values in reversed(scenario["sweep"].items())}
    axes = [path.replace(".", "_") for path in backwards]
    runs = [simlab.sweep(s, games=3000) for s in (scenario, scenario | {"sweep": backwards})]
    for name in runs[0].tables:
        first, second = (run.tables[name].drop(columns="cell") for run in runs)
        first, second = (
            table[first.columns].astype(dict.fromkeys(axes, str)).sort_values(axes, kind="stable")
            for table in (first, second)
        )
        assert first.to_csv(index=False) == second.to_csv(index=False), name


def counts_of_both_games():
    counts = [{n: c.tolist() for n, c in play(match, 1000).items()} for match in MATCHES.values()]
    experts = {"game": "fashion", "players": 3, "hero": "expert", "field": "expert"}
    merged = shipped_scenario("pig")
    return counts + [simlab.sweep(s, games=3000).batches.wins.tolist() for s in (experts, merged)]


@pytest.mark.slow
@pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="needs an x86 processor")
def test_a_processor_without_avx_plays_the_same_games():
    script = (
        "import json, tests.engine.test_determinism as t;"
        "import simlab.compiler.emitting.machine_code as n;"
        "print(json.dumps([n.processor()[0], t.counts_of_both_games()]))"
    )
    output = subprocess.check_output(
        [sys.executable, "-c", script],
        cwd=Path(__file__).parents[2],
        env=os.environ | {"SIMLAB_CPU": "x86-64"},
    )
    assert json.loads(output) == ["x86-64", counts_of_both_games()]
