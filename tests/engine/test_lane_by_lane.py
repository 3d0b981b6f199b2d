"""A strategy that runs as Python leaves its game and its rivals in lanes."""

from dataclasses import replace

import numpy as np
import pytest

from simlab.engine.runner import Runner
from simlab.errors import StrategyError
from simlab.games import fashion, miss_magix
from tests.engine.support import FASHION, MISS_MAGIX, match_of, player, strategy_for


def by_all_that_is_seen(view, colour):
    past = sum(month.row.count(colour) for month in view.history)
    taken = sum(rival.colour == colour for rival in view.rivals)
    return view.hand[colour] * (1 + view.points[colour] + past + taken + len(view.row))


def sometimes(view):
    return (view.month + view.seat) / 20


def against_the_last_round(view, colour):
    repeats = sum(rival.colour == colour for past in view.history[-1:] for rival in past.rivals)
    return view.display[colour] - repeats


def in_fashion(compiled):
    play = strategy_for(fashion.play, by_all_that_is_seen, mixed=True, compiled=compiled)
    lock = strategy_for(fashion.lock, sometimes, compiled=compiled)
    rival = player(FASHION, "loyal", "leader", "fixed")
    return match_of(FASHION, [player(FASHION, play, "leader", lock, mistakes=0.2), rival, rival])


def in_miss_magix(compiled, function=against_the_last_round):
    choice = strategy_for(miss_magix.strategy, function, compiled=compiled)
    return match_of(MISS_MAGIX, [player(MISS_MAGIX, each) for each in (choice, "greedy")])


@pytest.mark.parametrize("seated", [in_fashion, in_miss_magix])
def test_it_makes_the_moves_of_a_game_that_runs_as_python(seated):
    runner, match = Runner(), seated(compiled=False)
    counts = runner.play(match, 59, 70)  # the end of one block and the start of the next
    assert not runner.steps_in_python
    assert np.array_equal(counts, Runner().play(replace(match, compiled=False), 59, 70))


def test_it_makes_the_moves_of_its_compiled_self():
    compiled, as_python = (Runner().play(in_miss_magix(each), 0, 200) for each in (True, False))
    assert np.array_equal(compiled, as_python)


def test_it_is_asked_only_about_the_games_that_were_ordered():
    rounds = []

    def counted(view, colour):
        rounds.append(view.round)
        return 0

    Runner().play(in_miss_magix(False, counted), 7, 8)
    assert rounds.count(1) == 2 * 3  # rotations and colours


@pytest.mark.parametrize(
    ("function", "problem"),
    [
        (lambda view, colour: 1 / (view.round - 3), "ZeroDivisionError.*\nPosition: round 3"),
        (lambda view, colour: view._game.stack[colour], "_game is not for a player"),
        (lambda view, colour: setattr(view, "round", 9), "a view cannot be changed"),
    ],
)
def test_a_fault_names_the_strategy(function, problem):
    function.__name__ = "wrong"
    with pytest.raises(StrategyError, match=f"strategy wrong .*{problem}"):
        Runner().play(in_miss_magix(False, function), 0, 4)
