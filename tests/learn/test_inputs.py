"""What a network without `features` is shown, and what it makes of each option."""

import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import simlab
from simlab.engine.in_python import setting_for
from simlab.engine.runner import Runner
from simlab.kit import Game, choice, hidden, one_of, pile, public
from simlab.kit.registry import collecting
from simlab.learn import seating
from simlab.learn.brain import Brain, shape_for
from simlab.learn.lesson import Lesson, self_play
from simlab.learn.option_facts import describe_options
from simlab.learn.sight import sight_of
from simlab.scenario import read_plan
from tests.learn.support import GALLERY, hero_of, scenario, stored, yardstick

with collecting():

    class Peek(Game):
        players = 1
        deck = hidden(pile(range(12)))
        box = hidden(pile())
        guess = one_of()

        def run(self):
            self.deck.shuffle()
            self.deck.deal(self.box)
            self.box.show()
            offered = sorted([*self.deck[:3], self.box.top])
            self.score[0] = int(self.guess(0, among=offered) in self.box)

    class Vast(Game):
        """As much state and as many options as the limits allow."""

        players = 1
        sand = public([0] * 10_000)
        gold = public([0] * 64)
        dig = choice(64)

        def run(self):
            self.sand[self.roll(10_000) - 1] = 1
            self.gold[self.roll(64) - 1] = 1
            self.score[0] = self.gold[self.dig(0)]

    class Shelves(Game):
        players = 1
        books = public([0] * 12)
        take = choice(12)

        def run(self):
            self.books = [self.roll(9) for _ in range(12)]
            self.score[0] = self.books[self.take(0)]

        @staticmethod
        def features(view):
            return [], [[books] for books in view.books]

    class Dusty(Shelves):
        dust = public([0] * 12)
        draught = public(0)

    class Echo(Game):
        """Repeat your own first word, and then the number that was shown two rounds ago."""

        players = 1
        shown = public(0)
        history = simlab.kit.history("shown")
        word = choice(3)
        number = choice(3)

        def run(self):
            allowed = self.roll(3) - 1
            first = self.word(0, legal=[each == allowed for each in range(3)])
            for _ in range(3):
                self.shown = self.roll(3) - 1
                self.end_round()
            self.score[0] += self.word(0) == first
            self.score[0] += self.number(0) == self.history[1].shown


def inputs_of(study, in_lanes, base=None):
    """Those of every decision in 64 games at random, in a fixed order."""
    cell = read_plan(study | {"hero": base or "random"}).cells[0]
    lesson = Lesson(self_play(cell.game, cell.rules, cell.players, 1), name="expert")
    lesson = replace(lesson, base=base and cell.entrants[0])
    setting = setting_for(lesson.match)
    brain = Brain(setting, shape_for(setting).untrained(1), bool(base), room=10_000)
    match = seating.with_pupil(lesson.match, seating.player_with(brain, lesson))
    seating.play(Runner(), match, range(64), in_lanes, lambda *_: None)
    count = brain.state["count"]
    rows = np.column_stack([brain.steps["decision"][:count], brain.inputs[:count]])
    return setting, rows[np.lexsort(rows.T[::-1])]


@pytest.mark.slow
@pytest.mark.parametrize("base", [None, "thrifty"])
def test_the_loop_over_a_block_reads_what_python_sees(base):
    study = scenario("bazaar", players=3, field="random")
    setting, in_lanes = inputs_of(study, True, base)
    state = slice(1 + sight_of(setting).size)
    np.testing.assert_array_equal(in_lanes[:, state], inputs_of(study, False, base)[1][:, state])
    assert len(in_lanes) > 1000
    reached = [seen.items for seen in sight_of(setting).fields if seen.rounds_back < 3]
    assert all(np.ptp(in_lanes[:, 1 + items]) for items in reached)
    assert "rumour" not in {seen.field.name for seen in sight_of(setting).fields}


@pytest.mark.slow
@pytest.mark.parametrize("game", ["love_letter", "hanabi"])
def test_it_reads_piles_and_offers_as_python_does(game):
    study = scenario(game, players=3, field="random", plugins=[str(GALLERY / f"{game}.py")])
    setting, in_lanes = inputs_of(study, True)
    state = slice(1 + sight_of(setting).size)
    np.testing.assert_array_equal(in_lanes[:, state], inputs_of(study, False)[1][:, state])
    assert len(in_lanes) > 400


@pytest.mark.slow
def test_it_learns_to_name_a_card_that_it_was_shown():
    results = simlab.sweep(scenario(Peek, {"name": "expert", "training": 30_000}))
    assert hero_of(results).mean_score[0] > 0.98


@pytest.mark.slow
def test_the_environment_shows_the_same_numbers():
    study = scenario("bazaar", players=2, field="random")
    setting, _ = inputs_of(study, False)
    env, sight = simlab.env("bazaar", players=2, plugins=study["plugins"]), sight_of(setting)
    env.reset(seed=1)
    for action in 5, 4, 2, 4:  # each seat keeps some dice, and buys nothing
        env.step(action)
    seen = env.last()[0]["observation"][3:]
    assert len(seen) == sight.size
    assert [seen[each].tolist() for each in sight.answers.values()] == [
        [4, -1, -1, -1],
        [5, -1, -1, -1],
        [-1] * 4,
    ]
    prices = {
        each.rounds_back: seen[each.items] for each in sight.fields if each.field.name == "price"
    }
    assert (prices[1] > 0).all() and (prices[2] == -1).all()


@pytest.mark.slow
def test_an_option_brings_its_own_entries_and_those_that_they_point_at():
    setting, rows = inputs_of(scenario("bazaar", players=2, field="random"), True)
    sight = sight_of(setting)
    now = {(s.field.name, s.left): s.items.tolist() for s in sight.fields if not s.rounds_back}
    buy = describe_options(sight, 5, sight.size, rows[rows[:, 0] == 0, 1:])
    third = {column[2][:2] for column in buy.columns}
    stall = now["stall", None][2]
    assert {(stall, 0), (now["price", None][2], 0), (now["stock", 0][0], stall)} <= third
    (kept,) = describe_options(sight, 8, sight.size, rows[rows[:, 0] == 1, 1:]).subsets[:1]
    first, _, last = now["dice", 0]
    assert [column[0b101] and column[0b101].number for column in kept] == [first, None, last]


@pytest.mark.slow
def test_it_remembers_the_history_and_its_own_answers():
    results = simlab.sweep(scenario(Echo, {"name": "expert", "training": 30_000}))
    assert hero_of(results).mean_score[0] > 1.98


@pytest.mark.slow
@pytest.mark.parametrize(("game", "least"), [(Vast, 0.9), (Dusty, 8.5)])
def test_long_lists_and_many_options_stay_in_lanes(game, least):
    with warnings.catch_warnings():
        warnings.simplefilter("error", simlab.SimlabWarning)
        results = simlab.sweep(scenario(game, {"name": "expert", "training": 8000}, games=640))
    assert hero_of(results).mean_score[0] > least


@pytest.mark.slow
def test_a_base_that_runs_as_python_trains_there_and_gives_finite_weights(tmp_path):
    hero = {"name": "expert", "base": "only_rock", "training": 300}
    study = scenario("hands", hero, field="rocky", games=200)
    assert hero_of(simlab.sweep(study, out=tmp_path, report=False)).games[0] == 200
    (network,) = stored(tmp_path).values()
    assert np.isfinite(np.frombuffer(network["inner"], np.float32)).all()


@pytest.mark.slow
def test_python_makes_the_same_moves_where_illegal_options_are_rated_highest():
    hero = {"name": "expert", "training": 20_000}
    study = yardstick("nim", hero, field=hero, games=200, record=200)
    in_lanes, in_python = (simlab.sweep(study, compiled=way).games for way in (True, False))
    pd.testing.assert_frame_equal(in_lanes, in_python)
