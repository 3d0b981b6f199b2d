"""The `rollout` player."""

import numpy as np
import pytest

import simlab
from simlab.engine.runner import Runner
from simlab.games.fashion.options import CARD_PLAYED, CARD_TURNED
from simlab.scenario import read_plan
from tests.games.fashion.shadow import Shadow


def hero(results):
    return results.win_rates.query("role == 'hero'").iloc[0]


def searching(game, budget, base, **settings):
    return {"game": game, "hero": {"name": "rollout", "budget": budget, "base": base}} | settings


@pytest.mark.parametrize("deadline", ["before_last_month", "own_turn"])
def test_it_beats_its_base_strategy_at_fashion(deadline):
    rules = {"months": 5, "deadline": deadline}
    scenario = searching("fashion", 256, "casual", field="casual", players=3, rules=rules)
    assert hero(simlab.sweep(scenario, games=240))["ci_low"] > 1 / 3


def test_it_is_stronger_with_a_larger_budget():
    scenario = searching("fashion", 8, "casual", field="casual", players=3, rules={"months": 5})
    results = simlab.sweep(scenario | {"sweep": {"hero.budget": [8, 1024]}}, games=300)
    assert results.compare(1, 0).ci_low > 0


def test_it_comes_close_to_the_exact_best_reply_and_does_not_pass_it():
    # Against random rivals its picture of them is right, so only its later moves are wrong.
    table = {"field": "random", "players": 2, "rules": {"deck": [2, 2, 2]}}
    exact = simlab.sweep({"game": "miss_magix", "hero": "random", "exact": True} | table, games=2)
    best = exact.exact["best_reply_share"][0]
    found = hero(simlab.sweep(searching("miss_magix", 512, "random", **table), games=1500))
    error = (found["ci_high"] - found["ci_low"]) / 4
    assert best - 0.02 - 4 * error < found["win_share"] < best + 4 * error


def test_its_games_depend_on_the_seed_alone():
    scenario = searching("fashion", 64, "casual", field="casual", players=2, rules={"months": 3})
    one, two = (simlab.sweep(scenario | {"record": 140}, games=140, workers=n) for n in (1, 2))
    assert one.games.equals(two.games)


def test_its_first_move_ignores_the_hidden_cards():
    scenario = searching("fashion", 64, "casual", field="casual", players=2, rules={"months": 3})
    match = read_plan(scenario | {"games": 128}).cells[0].fixtures[0].match

    def first_moves(rivals_hand):
        seen = []

        def watch(t, event, seat):
            if seen or t.rotation:
                return
            if event == CARD_TURNED and rivals_hand:
                t.now.hand[1].T[:] = rivals_hand
                t.deck[3:6] = rivals_hand.index(3)
            if event == CARD_PLAYED:
                seen.append(np.array([t.now.row[3, :32], t.now.colour[0, :32]]))

        Runner(match.kernel).play(match, 0, 32, watch, moves=True)
        return seen[0]

    as_dealt = first_moves(None)
    assert len(set(as_dealt[0])) > 1
    assert (first_moves([3, 0, 0, 0, 0]) == as_dealt).all()
    assert (first_moves([0, 0, 0, 3, 0]) == as_dealt).all()


@pytest.mark.parametrize("deadline", ["before_last_month", "own_turn"])
def test_the_reference_accepts_all_its_moves_and_scores_them_alike(deadline):
    scenario = searching("fashion", 64, "robust", field="robust", players=3, games=24)
    scenario["hero"]["mistakes"] = 0.2
    plan = read_plan(scenario | {"rules": {"months": 5, "deadline": deadline}})
    counts = Shadow(plan.cells[0].fixtures[0].match).check(0, 8)
    assert counts["locks"][0].sum() == 24
