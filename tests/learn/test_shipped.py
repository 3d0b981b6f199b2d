"""The built-in games' experts. They fail here if the rules or features change under them."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest

import simlab
from simlab.engine.in_python import by_strategies, new_game, setting_for
from simlab.engine.runner import Runner
from simlab.games.fashion import Fashion
from simlab.kit import public
from simlab.kit.registry import built_in_games, collecting
from simlab.learn import shipped
from simlab.learn.brain import Brain, NetworkCall, shape_for
from simlab.learn.exam import marks_of
from simlab.learn.lessons import for_expert
from simlab.scenario import read_plan
from tests.learn.support import hero_of, scenario, stored

with collecting():

    class Tipped(Fashion):
        tips = public([0] * 5)

        def awards(self, row):
            return [a + b for a, b in zip(super().awards(row), self.tips, strict=True)]

    class Doubled(Fashion):
        def score_month(self):
            for _ in range(1 + (self.month > 9)):
                super().score_month()

    class Marked(Fashion):
        marks = public([0] * 5)

        def deal(self):
            super().deal()
            self.marks[self.roll(5) - 1] = 1


def lesson_of(game, given=(), **more):
    cell = read_plan(scenario(game, players=3, field="expert", **more)).cells[0]
    return for_expert(cell.game, cell.rules, 3, dict(given))


def test_every_player_count_ships_ready():
    for game in built_in_games.values():
        for players in game.players:
            lesson = for_expert(game, game.rules(), players, {})
            assert lesson.games == 0
            assert lesson.parent is shipped.network_of(game, players)
            marks = marks_of(lesson.parent)
            assert all(mark.passed for mark in marks)
            assert {"random", game.extras.search_base, "reply"} <= {m.challenger for m in marks}


def test_fashions_expert_beats_robust_and_moves_the_same_as_python():
    study = scenario("fashion", players=3, field="robust", games=6000, record=3)
    results = simlab.sweep(study)
    assert hero_of(results).ci_low[0] > 0.55
    pd.testing.assert_frame_equal(simlab.sweep(study, games=3, compiled=False).games, results.games)


def test_one_part_can_be_replaced():
    hero = {"name": "expert", "lock": {"name": "fixed", "month": 4}}
    locks = simlab.sweep(scenario("fashion", hero, players=3, field="expert", games=300)).locks
    months = locks[locks.locks > 0].groupby("role").month.agg(set)
    assert months["hero"] == {4}
    assert len(months["field"]) > 3


@pytest.mark.slow
def test_the_solver_follows_the_expert_of_miss_magix():
    study = scenario("miss_magix", players=2, field="expert", exact=True, games=200_000)
    results = simlab.sweep(study | {"hero": "greedy"})
    (exact,), (played,) = results.exact.itertuples(), hero_of(results).itertuples()
    assert played.win_share == pytest.approx(exact.hero_win_share, abs=0.0045)  # 4 standard errors
    assert 0.5 <= exact.best_reply_share <= 0.51


def test_other_rules_and_house_rules_go_on_from_the_shipped_player():
    parent = shipped.network_of(built_in_games["fashion"], 3)
    assert lesson_of("fashion", rules={"points": [3, 1]}).games is None
    assert lesson_of("fashion", rules={"points": [3, 1]}).parent is parent
    assert lesson_of(Doubled).parent is parent
    lesson = lesson_of(Marked)
    shape = shape_for(setting_for(lesson.match))
    start = shape.grown_from(lesson.parent, shape.untrained(1))
    for name in "shared", "item":
        known = len(parent[name])
        assert np.array_equal(start[name][:known], parent[name])
        assert len(start[name]) > known and not start[name][known:].any()


def test_practice_goes_on_from_the_shipped_player_and_training_does_not():
    parent = shipped.network_of(built_in_games["fashion"], 3)
    for given, games in ({"seed": 2}, None), ({"practice": 500, "seed": 2}, 500):
        assert lesson_of("fashion", given).parent is parent
        assert lesson_of("fashion", given).games == games
    assert lesson_of("fashion", {"training": 500, "seed": 2}).parent is None


@pytest.mark.slow
def test_practice_follows_its_seed_and_not_the_unit_of_points(tmp_path):
    axes = {"hero.seed": [1, 2], "rules.points": [[2, 1], [4, 2]]}
    study = scenario("fashion", {"name": "expert", "practice": 640}, players=3, field="robust")
    study |= {"games": 600, "sweep": axes}
    heroes = hero_of(simlab.sweep(study, out=tmp_path, report=False))
    assert heroes.ci_low.min() > 0.45  # which 640 games from nothing come nowhere near
    assert sorted(Counter(each["inner"] for each in stored(tmp_path).values()).values()) == [2, 2]


def test_practice_keeps_the_shipped_players_tuning():
    assert lesson_of("miss_magix", {"seed": 2}).tuning == [0.3, 0.02]
    assert not lesson_of("miss_magix", {"training": 500}).tuning


def test_a_house_rule_that_the_features_cannot_follow_starts_from_nothing():
    assert lesson_of(Tipped).parent is None


@pytest.mark.slow
def test_a_search_can_play_out_with_an_expert_that_is_trained_on_first_use():
    hero = {"name": "rollout", "budget": 64, "base": {"name": "expert", "training": 500}}
    study = scenario("doors", hero, players=2, field="random", games=4)
    match = read_plan(study).cells[0].fixtures[0].match
    assert match.lineup[0].parts[0].strategy.network is None
    scores = [Runner().play_one(match, 0, rotation).game.score for rotation in (0, 1)]
    recorded = simlab.sweep(study | {"record": 2}).games
    assert recorded.score.tolist() == [score for each in scores for score in each]


@pytest.mark.slow
@pytest.mark.parametrize(("game", "players"), [("fashion", 2), ("fashion", 5), ("miss_magix", 3)])
def test_whole_numbers_give_nearly_the_chances_of_floats(game, players):
    match = read_plan(scenario(game, players=players, field="random")).cells[0].fixtures[0].match
    setting, network = setting_for(match), shipped.network_of(match.game, players)
    rounded, exact = Brain(setting, network), Brain(setting, network, room=1)
    assert (rounded.kind, exact.kind) == ("integers", "features")
    at_random, gaps = by_strategies(match, 0), []

    def answer(game, decision, seat, legal):
        chances = []
        for brain in rounded, exact:
            question = NetworkCall(brain, decision, None, gives_weights=True)
            odds = question.put(game.View(game, seat), legal)["weights"][: len(legal), 0]
            chances.append(odds / odds.sum())
        gaps.append(np.abs(chances[0] - chances[1]).max())
        return at_random(game, decision, seat, legal)

    for deal in range(8):
        new_game(match, deal, 0, answer).run()
    assert len(gaps) > 150 and max(gaps) < 0.06 and np.mean(gaps) < 0.002
