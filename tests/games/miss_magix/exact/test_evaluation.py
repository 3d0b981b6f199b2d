from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import simlab
from simlab.errors import InputError, StrategyError
from simlab.games.miss_magix.exact import size
from simlab.games.miss_magix.exact.space import Space
from simlab.games.miss_magix.options import Rules
from simlab.scenario import read_plan
from tests.games.miss_magix.exact import slow
from tests.games.miss_magix.exact.support import RULES, SMALL, answers, named, scenario
from tests.reference.miss_magix import Rules as SlowRules

PLUGINS = [str(Path(__file__).with_name("plugins.py"))]
TINY = {"deck": [2, 2, 1], "display": 2, "max_rounds": 3}


def slow_rules(rules):
    return SlowRules(**{k: tuple(v) if isinstance(v, list) else v for k, v in rules.items()})


def slow_answers(rules, hero, field, players, rotations=1):
    shares = [
        [
            slow.Game(rules, [own if s == seat else field for s in range(players)], seat).share()
            for own in (hero, slow.BEST_REPLY)
        ]
        for seat in range(rotations)
    ]
    return pytest.approx(np.mean(shares, axis=0), abs=1e-9)


def both(row):
    return [row["hero_win_share"], row["best_reply_share"]]


def assert_simulation_agrees(source):
    results = simlab.sweep(source, games=60_000, workers=1)
    hero = results.win_rates.query("role == 'hero'")
    error = np.abs(hero["win_share"].to_numpy() - results.exact["hero_win_share"].to_numpy())
    standard_error = (hero["ci_high"] - hero["ci_low"]).to_numpy() / 3.92
    assert (error <= 4.5 * standard_error).all()
    assert (results.exact["best_reply_share"] >= results.exact["hero_win_share"] - 1e-9).all()


@pytest.mark.slow
def test_known_values_under_the_default_rules():
    """From a separate implementation."""
    known = {
        ("greedy", "random"): [0.9669676918, 0.9698348546],
        ("proportional", "greedy"): [0.2639504621, 0.5284649662],
        ("greedy", "proportional"): [0.7360495379, 0.747736572],
    }
    for (hero, field), shares in known.items():
        assert both(answers(scenario(hero, field, {}))) == pytest.approx(shares, abs=1e-8)
    assert answers(scenario("greedy", "nash", {}))["best_reply_share"] == pytest.approx(
        0.5, abs=1e-6
    )


@pytest.mark.slow
@pytest.mark.parametrize("players", [2, 3])
@pytest.mark.parametrize("rules", RULES, ids=named)
def test_simulation_agrees_under_every_option(rules, players):
    heroes = ["random", {"name": "greedy", "mistakes": 0.3}, "for_the_lead"]
    assert_simulation_agrees(scenario(rules=rules, players=players, sweep={"hero": heroes}))


@pytest.mark.slow
@pytest.mark.parametrize("players", [2, 3])
@pytest.mark.parametrize(
    "option",
    [
        {},
        {"prize": "one", "ending": "short_refill"},
        {"ending": "empty_display", "empty_duels": True, "die": [1, 1, 2]},
        {"die": [0, 1, 0], "max_rounds": 7},
    ],
    ids=named,
)
def test_plain_recursion_agrees(option, players):
    rules = TINY | option
    expected = slow_answers(slow_rules(rules), slow.greedy, slow.proportional, players)
    assert both(answers(scenario(rules=rules, players=players))) == expected


@pytest.mark.slow
def test_stopping_before_the_cap_changes_nothing():
    rules = {"deck": [2, 1, 0], "display": 2, "max_rounds": 10_000}
    enough = replace(slow_rules(rules), max_rounds=40)
    expected = slow_answers(enough, slow.greedy, slow.proportional, 2)
    assert both(answers(scenario(rules=rules))) == expected


def lopsided(now, seat):
    left = (seat + 1) % len(now.scores)
    weights = [
        now.display[colour] * (1 + now.scores[left])
        + (colour == seat) * now.scores[seat]
        + now.stack[colour] * (now.bans[left] == (colour + 1) % 3)
        for colour in range(3)
    ]
    return slow.in_proportion(weights, now, seat)


@pytest.mark.parametrize("players", [2, 3])
@pytest.mark.parametrize("rotate", [True, False])
def test_seats_scores_and_the_stack_reach_a_strategy(players, rotate):
    rules = TINY | {"deck": [2, 1, 1]}
    source = scenario("proportional", "lopsided", rules, players, plugins=PLUGINS)
    rotations = players if rotate else 1
    expected = slow_answers(slow_rules(rules), slow.proportional, lopsided, players, rotations)
    assert both(answers(source | {"rotate_seats": rotate})) == expected


@pytest.mark.slow
@pytest.mark.parametrize("players", [2, 3])
def test_simulation_agrees_for_plug_ins(players):
    sweep = {"hero": ["lopsided", "impatient", "idle"], "field": ["lopsided", "idle"]}
    rules = SMALL | {"max_rounds": 12}
    assert_simulation_agrees(scenario(rules=rules, players=players, plugins=PLUGINS, sweep=sweep))


@pytest.mark.parametrize("hero", ["lopsided", "impatient", "for_the_lead", "nash", "doubles"])
def test_python_gives_what_compiled_code_does(hero):
    source = scenario(hero, {"name": "greedy", "mistakes": 0.5}, TINY, plugins=PLUGINS)
    assert both(answers(source, compiled=False)) == pytest.approx(both(answers(source)), abs=1e-12)


def test_python_is_asked_again_once_it_reads_more():
    def rarely_curious(now, seat):
        if now.bans[seat] is not None and now.scores[seat] > now.scores[1 - seat]:
            now = now._replace(display=tuple(-pile for pile in now.display))
        return slow.greedy(now, seat)

    rules = TINY | {"ending": "empty_display"}
    expected = slow_answers(slow_rules(rules), rarely_curious, slow.greedy, 2)
    assert both(answers(scenario("greedy", "greedy", rules))) != expected
    assert both(answers(scenario("rarely_curious", "greedy", rules, plugins=PLUGINS))) == expected


def test_ties_and_empty_weights_are_settled_as_the_engine_settles_them():
    def share(hero):
        return answers(scenario(hero, plugins=PLUGINS))["hero_win_share"]

    at_random = pytest.approx(share("random"), abs=1e-12)
    assert share({"name": "nearly_tied", "gap": 1e-15}) == at_random
    assert share({"name": "nearly_tied", "gap": 1e-12}) != at_random
    assert share("hopeless") == share("weightless") == at_random
    assert share({"name": "greedy", "mistakes": 1}) == at_random


def test_endless_play_is_scored_as_it_stands():
    rules = {"deck": [3, 3, 0], "display": 2, "max_rounds": 10_000}
    row = answers(scenario("idle", "idle", rules, 3, plugins=PLUGINS))
    assert both(row) == pytest.approx([1 / 3, 1])


@pytest.mark.parametrize("players", [2, 3])
@pytest.mark.parametrize("rules", RULES, ids=named)
def test_positions_are_counted_right_without_building_them(rules, players):
    rules = Rules(**rules)
    assert size.count_positions(rules, players) == Space(rules, players).positions


def test_three_players_with_the_default_rules_are_within_the_limit():
    assert read_plan(scenario(rules={}, players=3)).cells[0].exact


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"players": 4}, "2 or 3 players"),
        ({"hero": "learner"}, "learner reads the history"),
        ({"field": "remembers"}, "remembers reads the history"),
        ({"field": "copies"}, "copies reads the history"),
        ({"hero": "rollout"}, "searches"),
        ({"rules": {"deck": [40, 40, 40]}}, "up to 20,000,000 positions"),
        ({"rules": {"max_rounds": 10_000}, "hero": "fails_only_in_fiction"}, "reads the round"),
        ({"game": "fashion", "rules": {}, "hero": "random", "field": "random"}, "Fashion"),
    ],
)
def test_refusals_come_at_validation_and_say_why(change, reason):
    plugins = [] if "game" in change else PLUGINS
    with pytest.raises(InputError, match=reason):
        read_plan(scenario(plugins=plugins) | change)


def test_too_much_python_is_refused():
    with pytest.raises(InputError, match="not compiled"):
        read_plan(scenario("lopsided", rules={}, players=3, plugins=PLUGINS), compiled=False)


def test_python_that_seldom_reads_history_is_caught_when_it_does():
    with pytest.raises(InputError, match="rarely_remembers reads the history"):
        answers(scenario("rarely_remembers", plugins=PLUGINS))


@pytest.mark.parametrize("compiled", [True, False])
@pytest.mark.parametrize("role", ["hero", "field"])
def test_a_fault_names_the_strategy_and_a_real_position(role, compiled):
    message = r"fails_when_ahead \(.*plugins.py, line \d+\) raised ZeroDivisionError(.|\n)*round 2"
    with pytest.raises(StrategyError, match=message):
        answers(scenario(plugins=PLUGINS) | {role: "fails_when_ahead"}, compiled)


def test_a_fault_in_a_position_that_cannot_come_up_does_not_count():
    fiction = answers(scenario(field="fails_only_in_fiction", rules=TINY, plugins=PLUGINS))
    assert both(fiction) == pytest.approx(both(answers(scenario(field="greedy", rules=TINY))))
