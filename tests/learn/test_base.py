"""`{name: expert, base: …}`."""

import pandas as pd
import pytest

import simlab
from simlab import InputError, StrategyError
from simlab.replay import narrate
from simlab.scenario import read_plan
from tests.learn.support import GALLERY, hero_of, scenario

pytestmark = pytest.mark.slow

PIG = {"game": "pig", "plugins": [str(GALLERY / "pig.py")], "players": 2, "field": "hold_at"}


def test_it_starts_as_its_base_and_learns_from_there():
    base = {"name": "hold_at", "limit": 6}
    heroes = [base, *({"name": "expert", "base": base, "training": n} for n in (1, 20_000))]
    rows = hero_of(simlab.sweep(PIG | {"sweep": {"hero": heroes}, "games": 8000}))
    assert rows.strategy[1] == "expert(training=1, base=hold_at(limit=6))"
    assert rows.win_share[1] == pytest.approx(rows.win_share[0], abs=0.01)
    assert rows.ci_low[2] > rows.ci_high[0] + 0.1


def test_a_whole_player_is_a_base_in_lanes_in_python_and_in_a_replay(tmp_path):
    hero = {"name": "expert", "base": {"name": "thrifty", "buy": {"most": 80}}, "training": 2000}
    study = scenario("bazaar", hero, players=2, field="thrifty", games=100, record=100)
    results = simlab.sweep(study, out=tmp_path, report=False)
    pd.testing.assert_frame_equal(results.games, simlab.sweep(study, compiled=False).games)
    assert "base=thrifty(buy=cheapest(most=80))" in "\n".join(narrate(tmp_path, 0, 3))
    assert set(results.exams.challenger) == {"base", "random", "thrifty", "reply"}


def test_the_base_and_its_parameters_are_axes():
    hero = {"name": "expert", "base": "hold_at", "training": 64}
    plan = read_plan(PIG | {"hero": hero, "sweep": {"hero.base.limit": [10, 30]}})
    assert [cell.values["hero_base_limit"] for cell in plan.cells] == [10, 30]
    assert len({cell.entrants[0].identity for cell in plan.cells}) == 2


def test_a_reply_goes_on_from_an_expert_with_a_base():
    field = {"name": "expert", "base": "hold_at", "training": 64}
    study = PIG | {"hero": {"name": "reply", "training": 64}, "field": field, "games": 4000}
    assert hero_of(simlab.sweep(study)).win_share[0] == pytest.approx(0.5, abs=0.02)


@pytest.mark.parametrize("base", ["expert", "rollout", {"name": "hold_at", "mistakes": 0.1}])
def test_only_a_plain_strategy_is_a_base(base):
    with pytest.raises(InputError, match=r"hero\.base: an expert starts from"):
        read_plan(PIG | {"hero": {"name": "expert", "base": base}})


def test_a_fault_in_the_base_is_blamed_on_its_line(tmp_path):
    text = (
        GALLERY / "pig.py"
    ).read_text() + "\n\n@Pig.hold\ndef bold(view):\n    return view.pot\n"
    (tmp_path / "pig.py").write_text(text)
    hero = {"name": "expert", "base": "bold", "training": 64}
    with pytest.raises(StrategyError, match=rf"bold .*line {len(text.splitlines())}\) returned"):
        simlab.sweep(PIG | {"plugins": [str(tmp_path / "pig.py")], "hero": hero})


def test_the_solver_follows_a_base_and_refuses_one_that_reads_the_history():
    hero = {"name": "expert", "base": "proportional", "training": 640}
    study = scenario("miss_magix", hero, players=2, field="greedy", exact=True, games=100_000)
    results = simlab.sweep(study)
    exactly = results.exact.hero_win_share[0]
    assert hero_of(results).win_share[0] == pytest.approx(exactly, abs=0.0064)  # 4 standard errors
    with pytest.raises(InputError, match="base reads the history"):
        simlab.sweep(study | {"hero": hero | {"base": "learner"}})
