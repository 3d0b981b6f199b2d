"""`never` restricts any player, in every kind of decision."""

import numpy as np
import pytest

import simlab
from tests.design.support import scenario
from tests.engine.support import SIGMAS
from tests.run.support import same_tables

GAMES = 6000


def means(results, role="hero"):
    return results.measures.query("role == @role").set_index("measure")["mean"]


def signs(never, games=GAMES, **options):
    hero = {"name": "random", "never": never}
    return simlab.sweep(scenario("signs", hero=hero, field="random", games=games), **options)


@pytest.mark.parametrize(
    ("never", "expected"),
    [
        (["paper"], {"shown_paper": 0, "shown_scissors": 3 / 8}),
        (["rock"], {"shown_rock": 1 / 4}),  # when nothing else is legal
        (["rock", "paper", "scissors"], {"shown_rock": 1 / 2, "shown_paper": 1 / 4}),
        (["yes"], {"agreed": 0}),
        ([False], {"agreed": 1}),
        (["seat 3"], {"pointed_2": 0, "pointed_0": 1 / 2}),
        (["Bid 10", "bid 20"], {"bid_5": 1}),
    ],
)
def test_the_other_options_share_its_chance(never, expected):
    results = signs(never)
    for measure, chance in expected.items():
        error = np.sqrt(chance * (1 - chance) / GAMES)
        assert means(results)[measure] == pytest.approx(chance, abs=SIGMAS * error + 1e-12)
    assert (means(results, "field") > 0.2).all()


def test_lanes_and_python_agree():
    never = ["rock", "no", "seat 2", "bid 5"]
    same_tables(signs(never, 300), signs(never, 300, compiled=False))


def test_a_part_restricts_its_own_decision_and_counts_options_from_0():
    parts = dict.fromkeys(["agree", "point", "offer"], "random")
    hero = parts | {"show": {"name": "random", "never": [1]}}
    found = means(simlab.sweep(scenario("signs", hero=hero, field="random", games=600)))
    assert found["shown_paper"] == 0
    assert (found.drop("shown_paper") > 0.2).all()


@pytest.mark.parametrize(
    "hero",
    [
        {"name": "keen"},
        {"name": "keen", "mistakes": 0.5},
        pytest.param({"name": "rollout", "base": "keen"}, marks=pytest.mark.slow),
        pytest.param({"name": "expert", "training": "20k"}, marks=pytest.mark.slow),
        pytest.param({"name": "reply", "training": "20k"}, marks=pytest.mark.slow),
    ],
    ids=lambda hero: "-".join(map(str, hero.values())),
)
def test_no_kind_of_player_takes_it(hero):
    games = 30 if hero["name"] == "rollout" else 2000
    without = scenario("market", hero=hero | {"never": ["dragon"]}, field="keen", games=games)
    results = simlab.sweep(without)
    assert means(results)["bought_dragon"] == 0
    assert means(results)["bought_apple"] > 2
    assert means(results, "field")["bought_dragon"] > 1


def test_it_can_be_swept_and_is_stored(tmp_path):
    axis = {"hero.never": [["dragon"], ["apple"], ["dragon", "apple"]]}
    swept = scenario("market", hero="keen", field="keen", games=2000, sweep=axis)
    results = simlab.sweep(swept, out=tmp_path, report=False)
    hero = results.win_rates.query("role == 'hero'")
    assert hero["strategy"].nunique() == 3
    assert hero["win_share"].idxmin() == hero.index[-1]
    assert simlab.load(tmp_path).findings == results.findings


@pytest.mark.parametrize(
    ("never", "message"),
    [(["dragn"], "dragon"), ("dragon, apple", "brackets"), ([7], "no option of buy")],
)
def test_an_unknown_option_is_refused(never, message):
    with pytest.raises(simlab.InputError, match=message):
        simlab.sweep(scenario("market", hero={"name": "keen", "never": never}, field="keen"))


def test_a_number_that_could_mean_several_things_is_refused():
    with pytest.raises(simlab.InputError, match=r"paper.*yes.*seat 1"):
        signs([1])
