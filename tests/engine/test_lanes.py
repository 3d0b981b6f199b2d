"""Every built-in game and strategy runs in lanes, and never falls back to Python."""

import pytest

from simlab.engine.block import LANES
from simlab.kit.declared import built_in_for
from simlab.kit.registry import built_in_games
from tests.engine.support import match_of, play, player, runner_of

GAMES = built_in_games.values()


def assert_in_lanes(game, players, rules=None, **chosen):
    strategies = [chosen.get(decision, "random") for decision in game.decisions]
    match, runner = match_of(game, [player(game, *strategies)] * players, rules), runner_of(game)
    before = runner.steps_in_python
    assert play(match, LANES)["deals"].sum() == LANES
    assert runner.compiled_match(match) is not None and runner.steps_in_python == before


@pytest.mark.parametrize(
    ("game", "players"),
    [pytest.param(game, n, id=f"{game.name}-{n}") for game in GAMES for n in game.players],
)
def test_a_game_runs_in_lanes(game, players):
    assert_in_lanes(game, players)


@pytest.mark.parametrize(
    ("game", "decision", "name"),
    [
        pytest.param(game, decision, name, id=f"{game.name}-{decision}-{name}")
        for game in GAMES
        for decision in game.decisions
        for name in built_in_for(game.code, decision)
    ],
)
def test_a_strategy_runs_in_lanes(game, decision, name):
    rules = {"deck": (3, 3, 3)} if name == "nash" else None  # which is quick to solve
    assert_in_lanes(game, 2, rules, **{decision: name})
