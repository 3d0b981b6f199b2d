"""A strategy that does not fit lanes runs as Python, while its game and rivals stay in lanes."""

from dataclasses import replace

import numpy as np
import pytest

from simlab.engine.runner import Runner
from simlab.errors import SimlabError
from simlab.games import fashion, miss_magix
from tests.compiler import unusual_strategies
from tests.compiler.lanes import name_of
from tests.compiler.unusual_strategies import without_source
from tests.engine.support import FASHION, MISS_MAGIX, match_of, player, strategy_for


def match_with(function, **rules):
    if function in unusual_strategies.FASHION:
        plays = strategy_for(fashion.play, function), "loyal"
        return match_of(FASHION, [player(FASHION, each, "leader", "fixed") for each in plays])
    choices = strategy_for(miss_magix.strategy, function), "greedy"
    return match_of(MISS_MAGIX, [player(MISS_MAGIX, each) for each in choices], rules)


@pytest.mark.slow
@pytest.mark.parametrize(
    "function", unusual_strategies.MISS_MAGIX + unusual_strategies.FASHION, ids=name_of
)
def test_an_unusual_strategy_plays_as_in_python(function):
    runner, match = Runner(), match_with(function)
    counts = runner.play(match, 0, 3)
    assert not runner.steps_in_python
    assert np.array_equal(counts, Runner().play(replace(match, compiled=False), 0, 3))


def test_it_follows_the_rules_of_each_match():
    strategy = without_source("def by_rules(view, c):\n    return c == view.rules.display % 3")
    runner = Runner()
    for display in 4, 5:
        match = match_with(strategy, display=display)
        in_python = runner.play(replace(match, compiled=False), 0, 4)
        assert np.array_equal(runner.play(match, 0, 4), in_python)


@pytest.mark.parametrize(
    ("body", "problem"),
    [
        ("return 1 / (view.round - 3)", "ZeroDivisionError.*\nPosition: round 3"),
        ("while view.round == 2: pass\n    return 1", "still going"),
        ("return view._game.stack[colour]", "_game is not for a player"),
        ("return view.history._game.players", "_game is not for a player"),
        ("return 'pink'", "returned 'pink'"),
    ],
)
def test_a_fault_in_python_stops_the_run(body, problem, monkeypatch):
    monkeypatch.setattr("simlab.compiler.limits.MOST_LINES", 1000)
    with pytest.raises(SimlabError, match=problem):
        Runner().play(match_with(without_source(f"def wrong(view, colour):\n    {body}")), 0, 4)
