"""Before a run, users' code is played both compiled and as Python."""

import itertools
import math
import random
import time

import pytest

import simlab
from simlab.compiler.library import functions
from simlab.engine import audit
from simlab.engine.runner import Runner
from simlab.kit import Game, choice
from simlab.kit.description import describe
from simlab.kit.registry import collecting
from tests.engine.support import match_of, player, strategy_for

with collecting():

    class Pick(Game):
        class Rules:
            faces: int = 6

        players = range(2, 4)
        side = choice(["left", "right"])

        def run(self):
            for seat in self.seats:
                self.score[seat] = self.roll(self.rules.faces) + 3 * self.side(seat)


PICK = describe(Pick)


def misread(view, side, salt=0):
    return side * (math.trunc(1.0 * salt) - 3) if salt > 90 else side


def matches_of(function, salts, faces=(6,)):
    strategy = strategy_for(Pick.side, function)
    return [
        match_of(PICK, [player(PICK, (strategy, {"salt": salt}))] * 2, {"faces": each})
        for salt, each in itertools.product(salts, faces)
    ]


@pytest.fixture
def a_broken_compiler(monkeypatch, tmp_path):
    """No real difference is known, so one is made up, in a cache of its own."""
    Runner().attach_to_this_thread()
    monkeypatch.setenv("SIMLAB_CACHE", str(tmp_path))
    monkeypatch.setitem(functions.FUNCTIONS, math.trunc, lambda x: 0)
    monkeypatch.setattr(audit, "_covered", {})


def test_the_least_and_greatest_of_all_that_is_swept_are_audited():
    chosen = audit.at_the_extremes(matches_of(misread, [5, 1, 9, 4], [6, 20, 2]), anew=True)
    salts = {match.lineup[0].parts[0].parameters["salt"] for match in chosen}
    assert salts >= {1, 9} and {match.rules.faces for match in chosen} >= {2, 20}
    assert len(chosen) <= 5


def test_a_difference_in_the_last_cell_stops_the_run_however_slow_the_machine(
    a_broken_compiler, monkeypatch
):
    for clock in "time", "monotonic", "perf_counter":
        monkeypatch.setattr(time, clock, itertools.count(time.time(), 100.0).__next__)
    for _ in range(2):  # nor does a failure leave a pass behind
        with pytest.raises(simlab.SimlabError, match="differently when compiled"):
            for match in audit.at_the_extremes(matches_of(misread, [0, 50, 100])):
                audit.audit(Runner(), match)


def test_a_sweep_is_audited(a_broken_compiler):
    with collecting():
        scenario = {"game": Pick, "players": 2, "hero": Pick.side(misread), "field": "random"}
        simlab.sweep(scenario | {"sweep": {"hero.salt": [0, 50]}}, games=10, workers=1)
        with pytest.raises(simlab.SimlabError, match="differently when compiled"):
            simlab.sweep(scenario | {"sweep": {"hero.salt": [0, 100, 50]}}, games=10, workers=1)


def test_a_python_strategy_that_cannot_be_repeated_is_mentioned_in_every_sweep():
    def on_a_whim(view, side):
        return random.random()

    with collecting():
        hero = Pick.side(on_a_whim, compiled=False)
        for _ in range(2):
            with pytest.warns(simlab.SimlabWarning, match="on_a_whim must use random numbers"):
                simlab.sweep({"game": Pick, "players": 2, "hero": hero, "field": "random"}, games=9)
