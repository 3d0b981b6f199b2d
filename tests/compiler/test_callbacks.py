"""What does not fit lanes is asked of Python, while the game and its rivals stay in lanes."""

import heapq
from dataclasses import replace

import numpy as np
import pytest

from simlab.engine.runner import Runner
from simlab.errors import SimlabError
from simlab.games import fashion, miss_magix
from tests.compiler import released
from tests.compiler.lanes import assert_agrees, name_of
from tests.compiler.released import without_source
from tests.engine.support import FASHION, MISS_MAGIX, match_of, player, strategy_for

# These are left to Python as a whole.
WHOLE = "loops_over_a_set long_list with_a_heap with_a_queue with_texts"
# This is too, and reads the history, so its answers are not worth remembering.
EVERY_TIME = "typed_with_history"


def match_with(function, **rules):
    if function in released.FASHION:
        plays = strategy_for(fashion.play, function), "loyal"
        return match_of(FASHION, [player(FASHION, each, "leader", "fixed") for each in plays])
    choices = strategy_for(miss_magix.strategy, function), "greedy"
    return match_of(MISS_MAGIX, [player(MISS_MAGIX, each) for each in choices], rules)


@pytest.mark.parametrize("function", released.MISS_MAGIX + released.FASHION, ids=name_of)
def test_what_the_first_release_compiled_plays_as_in_python(function):
    runner, match = Runner(), match_with(function)
    counts = runner.play(match, 0, 3)
    assert not runner.steps_in_python
    assert np.array_equal(counts, Runner().play(replace(match, compiled=False), 0, 3))
    name, notes = function.__name__, str(runner.obstacles)
    assert ("runs as Python" in notes) == (name in EVERY_TIME.split())
    if name not in EVERY_TIME.split():
        is_whole = name in WHOLE.split() or function.__module__ == "typed"
        assert (f"leaves {name}()" in notes) == is_whole


def test_an_answer_is_remembered_by_what_the_strategy_reads():
    strategy = without_source("def counted(view, c):\n    np.seterr()\n    return view.display[c]")
    strategy.__globals__["np"] = counter = type("Counter", (), {"calls": 0})()
    counter.seterr = lambda: setattr(counter, "calls", counter.calls + 1)
    runner, match = Runner(), match_with(strategy)
    runner.play(match, 0, 500)
    counter.calls = 0
    counts = runner.play(match, 500, 1000)
    assert counter.calls < 200  # of some 20,000 ratings
    greedy = replace(match, lineup=match.lineup[1:] * 2)
    assert np.array_equal(counts, Runner().play(greedy, 500, 1000))


def test_an_answer_is_not_remembered_for_other_rules():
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


same = without_source("def same(x):\n    return x")
twice = without_source("def twice(x):\n    return [[x]] * 2")
various = without_source("def various(x):\n    return [None, x / 2, (x, [True]), 10**12][x]")


def changes_its_argument(a, b, c):
    heap = [a, b, c]
    heapq.heapify(heap)
    np.fill_diagonal(grid := np.ones((2, 2)), a)
    return heap, grid


def returns_its_argument(a, b, c):
    first = [a, b]
    same(first)[0] = c
    return first


def returns_a_view(a, b, c):
    first = np.array([a, b, c])
    np.flipud(first)[0] = 9
    return first


def returns_one_list_twice(a, b, c):
    rows = twice(a)
    rows[0][0] = b
    return rows[1][0]


def catches_what_it_raises(a, b, c):
    try:
        return np.linalg.solve(np.array([[a, 1.0], [b, 1.0]]), np.ones(2))
    except np.linalg.LinAlgError:
        return np.full(2, c / 2)


def steps_to_one(n):
    return 0 if n == 1 else 1 + steps_to_one(n // 2 if n % 2 == 0 else 3 * n + 1)


@pytest.mark.parametrize(
    "function",
    [
        *(changes_its_argument, returns_its_argument, returns_a_view, returns_one_list_twice),
        catches_what_it_raises,
        lambda a, b, c: various(a),
        lambda a, b, c: steps_to_one(a + b + 1),
        lambda a, b, c: np.trim_zeros(np.array([a, b, 1][: a + 1])),
        lambda a, b, c: np.tri(c),
        lambda a, b, c: same(a if b else 0.5) // 2,
        lambda a, b, c: same(np.int8(a * 40)) + np.int8(100),
        lambda a, b, c: np.array([a, b, c]).nonzero(),
    ],
    ids=name_of,
)
def test_a_call_that_is_left_to_python_means_the_same(function):
    assert assert_agrees(function, calls_python=True)
