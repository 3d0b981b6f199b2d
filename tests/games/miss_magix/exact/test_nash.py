import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np
import pytest

import simlab
from simlab.errors import GameError, InputError
from simlab.games.miss_magix import MissMagix, equilibrium
from simlab.games.miss_magix.exact import nash
from simlab.games.miss_magix.options import NO_COLOUR, Rules
from simlab.kit.description import describe
from simlab.kit.setting import setting_of
from simlab.scenario import read_plan
from tests.games.miss_magix.exact import slow
from tests.games.miss_magix.exact.support import RULES, SMALL, answers, named, scenario
from tests.games.miss_magix.exact.test_evaluation import (
    PLUGINS,
    TINY,
    assert_simulation_agrees,
    both,
    slow_rules,
)


@dataclass(frozen=True)
class Position:
    stack: tuple
    display: tuple
    score: tuple
    ban: tuple
    mover: int = 0
    history: tuple = ()


FREE = (NO_COLOUR, NO_COLOUR)
SOME_ROUND = object()
OPENING = Position((1, 2, 2), (2, 1, 0), (0, 0), FREE)


@pytest.fixture
def nothing_cached(tmp_path, monkeypatch):
    nash.solve(Rules(**TINY), lambda detail: None)  # the compiled solver stays in memory
    monkeypatch.setenv("SIMLAB_CACHE", str(tmp_path))
    monkeypatch.setattr(equilibrium, "_tables", {})
    setting_of.cache_clear()
    return tmp_path


@pytest.mark.slow
@pytest.mark.parametrize("rules", RULES, ids=named)
def test_no_reply_beats_nash(rules):
    assert both(answers(scenario("nash", "nash", rules))) == pytest.approx([0.5, 0.5], abs=1e-6)


@pytest.mark.slow
@pytest.mark.parametrize("rules", RULES, ids=named)
def test_the_engine_plays_what_was_solved(rules):
    assert_simulation_agrees(scenario("nash", "any_pile", rules))


def test_a_cap_that_matters_gives_a_mix_for_each_round():
    def stages(**option):
        return len(equilibrium.stages_of(equilibrium.table_for(Rules(**SMALL, **option), 2)))

    assert (stages(), stages(max_rounds=3)) == (1, 3)


def test_a_plug_in_can_build_on_nash():
    rules = SMALL | {"max_rounds": 3}
    own = answers(scenario("almost_nash", rules=rules, plugins=PLUGINS))
    assert both(own) == pytest.approx(both(answers(scenario("nash", rules=rules))))


def in_slow_terms(position):
    bans = tuple(None if ban == NO_COLOUR else ban for ban in position.ban)
    rounds = len(position.history)
    return slow.Position(position.stack, position.display, position.score, bans, rounds)


@pytest.mark.parametrize(("cap", "played"), [(4, 1), (4, 3), (200, 198)])
@pytest.mark.parametrize(
    "position",
    [
        Position((1, 1, 1), (2, 1, 0), (0, 2), FREE),
        Position((1, 1, 0), (1, 1, 1), (2, 1), (1, NO_COLOUR)),
        Position((0, 1, 0), (2, 0, 1), (1, 3), (0, 0)),
    ],
)
def test_advice_is_that_of_linear_programs(position, cap, played):
    rules, position = SMALL | {"max_rounds": cap}, replace(position, history=(SOME_ROUND,) * played)
    game, now = slow.Game(slow_rules(rules), [slow.MINIMAX] * 2), in_slow_terms(position)
    value = game.choose(now)
    mine = equilibrium.perfect_play(position, Rules(**rules))
    rivals = equilibrium.perfect_play(replace(position, mover=1), Rules(**rules))
    assert (mine.value, rivals.value) == pytest.approx((value, 1 - value), abs=1e-8)
    payoffs = np.array([[game.reveal(now, (a, b)) for b in range(3)] for a in range(3)])
    assert mine.mix @ payoffs @ rivals.mix == pytest.approx(value, abs=1e-8)
    assert all(mine.mix[colour] == 0 for colour in range(3) if colour == position.ban[0])


def test_equal_colours_are_treated_alike():
    advice = equilibrium.perfect_play(Position((2, 2, 1), (1, 1, 1), (0, 0), FREE), Rules(**SMALL))
    assert advice.mix[0] == pytest.approx(advice.mix[1])
    assert advice.value == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"score": (1, 0)}, "must hold 8 cards"),
        ({"stack": (2, 1, 2)}, "more cards of a colour"),
        ({"stack": (2, 2, 2), "display": (1, 1, 0)}, "no round is played"),
        ({"ban": (0, 1)}, "different colours"),
        ({"history": (SOME_ROUND,) * 200}, "stopped after 200 rounds"),
        ({"score": (0, 0, 0)}, "two players"),
    ],
)
def test_advice_refuses_impossible_positions(change, reason):
    with pytest.raises(InputError, match=reason):
        equilibrium.perfect_play(replace(OPENING, **change), Rules(**SMALL))


@pytest.mark.parametrize(
    ("change", "reason"),
    [({"players": 3}, "two players"), ({"rules": {"deck": [40, 40, 40]}}, "positions")],
)
def test_nash_is_refused_at_validation(change, reason):
    with pytest.raises(InputError, match=reason):
        read_plan(scenario("nash", exact=False) | change)


def test_too_many_mixes_are_refused_but_exact_still_answers(nothing_cached, monkeypatch):
    monkeypatch.setattr(nash, "MOST_MIXES_KEPT", 100)
    rules = SMALL | {"max_rounds": 3}
    with pytest.raises(InputError, match=r"depends on .* 3 rounds .*left"):
        equilibrium.table_for(Rules(**rules), 2)
    assert 0.5 < answers(scenario(rules=rules))["hero_win_share"] < 1


def test_threads_share_one_solve(nothing_cached):
    told = []
    with ThreadPoolExecutor(4) as pool:
        tables = list(
            pool.map(lambda _: equilibrium.table_for(Rules(**SMALL), 2, told.append), range(4))
        )
    assert all(table is tables[0] for table in tables)
    alone = []
    nash.solve(Rules(**SMALL), alone.append)
    assert told.count(alone[0]) == alone.count(alone[0])


def test_an_interrupted_solve_leaves_nothing_and_damage_is_mended(nothing_cached):
    def interrupt(detail):
        if "with 3 of" in detail:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        equilibrium.table_for(Rules(**SMALL), 2, interrupt)
    assert not list(nothing_cached.iterdir())
    whole = equilibrium.table_for(Rules(**SMALL), 2)
    (stored,) = nothing_cached.iterdir()
    stored.write_bytes(stored.read_bytes()[:-8])
    equilibrium._tables.clear()
    assert np.array_equal(equilibrium.table_for(Rules(**SMALL), 2), whole)


def test_solving_shows_progress(nothing_cached):
    stages = set()
    simlab.sweep(scenario("nash", exact=False), progress=lambda now: stages.add(now.stage))
    assert "solving" in stages


@pytest.mark.slow
def test_a_warm_sweep_needs_no_compiler():
    script = f"""
import simlab, sys
from simlab.games.miss_magix.exact import nash
simlab.sweep({scenario("nash", exact=False)!r})
nash.solve(nash.Rules(**{TINY}), len)
print("numba" in sys.modules)
"""
    runs = [subprocess.check_output([sys.executable, "-c", script], text=True) for _ in range(2)]
    assert runs[1] == "False\n"


class _Kind(MissMagix):
    def ban(self, seat, colour):
        pass


@pytest.mark.parametrize("compiled", [True, False])
@pytest.mark.parametrize("hero", ["nash", "almost_nash"])
def test_nash_refuses_a_house_rule_before_a_game_is_played(hero, compiled):
    source, stages = scenario(hero, game=_Kind, exact=False, plugins=PLUGINS), set()
    with pytest.raises(GameError, match=r"nash .* built-in rules.* _Kind .* house"):
        simlab.sweep(source, compiled=compiled, progress=lambda now: stages.add(now.stage))
    assert "playing" not in stages


def test_exact_refuses_a_house_rule():
    with pytest.raises(InputError, match="only Miss Magix under its own rules"):
        read_plan(scenario(game=_Kind))


def test_solving_leaves_the_version_of_a_house_rule_as_it_was(nothing_cached):
    before = describe(_Kind).version
    equilibrium.table_for(Rules(**SMALL), 2)
    assert describe(_Kind).version == before
