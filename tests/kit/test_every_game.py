"""What every shipped game and house rule owes."""

import itertools
import random
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import simlab
from simlab.compiler.portable import Series
from simlab.engine import in_python, search
from simlab.engine.trials import PositionTrials
from simlab.engine.worlds import Worlds
from simlab.kit import Game
from simlab.kit.views import _Onlooker
from simlab.scenario import read_plan
from simlab.terminal.examples import shipped_examples
from tests.engine.support import assert_same_counts, play, runner_of
from tests.engine.views import game_of
from tests.kit.shipped import (
    FASHIONS,
    MISS_MAGIXES,
    PLUGINS,
    TABLES,
    match_of,
    played,
    scenario,
    usual_match,
)

every_game = pytest.mark.parametrize("name", PLUGINS)
WITHOUT_CARDS = "pig", "tic_tac_toe"


def test_every_game_is_seated_here_and_has_a_valid_scenario():
    files = [*shipped_examples().glob("games/*.yaml"), *shipped_examples().glob("house*/*.yaml")]
    in_scenarios = {cell.game.name for file in files for cell in read_plan(file).cells}
    assert in_scenarios == set(PLUGINS) == set(TABLES)


@every_game
def test_it_runs_in_lanes_and_plays_as_it_does_in_python(name):
    match = usual_match(name)
    assert_same_counts(play(match, 68, 60), play(replace(match, compiled=False), 68, 60))


@every_game
def test_a_game_does_not_depend_on_its_neighbours(name):
    match, ends = usual_match(name), [0, 1, 2, 3, 37, 38, 64, 101, 200]
    pieces = [play(match, end, first) for first, end in itertools.pairwise(ends)]
    total = {counter: sum(piece[counter] for piece in pieces) for counter in pieces[0]}
    assert_same_counts(total, play(match, 200))


@every_game
def test_the_workers_change_nothing(name):
    seeds = {"sweep": {"seed": [1, 2, 3]}, "games": 30_000}
    one, two = (simlab.sweep(scenario(name) | seeds, workers=workers) for workers in (1, 2))
    for table in one.tables:
        pd.testing.assert_frame_equal(one.tables[table], two.tables[table], check_exact=True)


def cards_in(match, deal, rotation=0):
    cards = defaultdict(list)

    def draw(game, pile):
        cards[pile.name].append(Game.draw(game, pile))
        return cards[pile.name][-1]

    played(match, deal, rotation, draw=draw)
    return cards


def assert_same_order(one, other):
    assert one and one.keys() == other.keys()
    for pile in one:
        drawn = min(len(one[pile]), len(other[pile]))
        assert one[pile][:drawn] == other[pile][:drawn]


@pytest.mark.parametrize("name", [name for name in PLUGINS if name not in WITHOUT_CARDS])
def test_cards_come_in_the_same_order_in_every_cell_and_rotation(name):
    match = usual_match(name)
    other_cell = match_of(name, players=match.game.players[0], hero="random", field="random")
    deals = [cards_in(match, deal) for deal in range(6)]
    assert len(set(map(repr, deals))) > 1
    for deal, cards in enumerate(deals[:2]):
        assert_same_order(cards_in(match, deal, rotation=1), cards)
        assert_same_order(cards_in(other_cell, deal), cards)


@pytest.mark.parametrize("family", [FASHIONS, MISS_MAGIXES], ids=lambda names: names[0])
def test_variants_with_the_same_deck_get_the_same_cards(family):
    parent, *variants = (usual_match(name) for name in family if "colours" not in name)
    for variant in variants:
        assert_same_order(cards_in(variant, 7), cards_in(parent, 7))


def all_of(seen):
    """All that can be read from a view, as plain values."""
    if isinstance(seen, _Onlooker):
        names = [*game_of(seen)._setting.declared.fields, *dir(seen)]
        names = [name for name in names if name[0] != "_" and name != "rules"]
        return {name: all_of(getattr(seen, name)) for name in names if hasattr(seen, name)}
    return list(map(all_of, seen)) if isinstance(seen, tuple | Series) else seen


def changed(value):
    return [changed(item) for item in value[::-1]] if isinstance(value, list) else int(not value)


@every_game
def test_no_view_changes_with_what_is_hidden(name):
    match, looks = usual_match(name), itertools.count()
    as_usual = in_python.by_strategies(match, 0)

    def answer(game, decision, seat, legal):
        move, real = as_usual(game, decision, seat, legal), dict(vars(game))
        if next(looks) % 4 == 0:
            seen = all_of(game.View(game, seat))
            assert seen["score"] == game.score[seat] and len(seen["rivals"]) == game.players - 1
            for field, kind in game._setting.declared.fields.items():
                if kind.sight == "private":
                    vars(game)[field] = [changed(each) for each in real[field]]
                    vars(game)[field][seat] = real[field][seat]
                elif kind.sight in ("hidden", "measure") and field[0] != "_":
                    vars(game)[field] = changed(real[field])
            vars(game)["_card_key"] = 1, 2, 3, 4
            assert all_of(game.View(game, seat)) == seen
            assert as_usual(game, decision, seat, legal) == move
            vars(game).update(real)
        return move

    played(match, 0, answer=answer)
    assert next(looks) > 1


class Stop(BaseException):
    pass


class Course:
    """A game that follows given rolls, draws and answers, up to a question of the last seat's."""

    def __init__(self, match, steps, deal=0, searches=False):
        self.steps, self.seen, self.worths = [], [], None
        self.options, self.is_asked = [], False  # of the step that comes next
        self._left, self._seat, self._match = list(steps), match.players - 1, match
        self._trials = searches and search.trials_for(runner_of(match.game), match)
        self._worlds = searches and Worlds(self._trials, self._seat)
        step = self._step

        class _Loaded(Game):
            def roll(game, faces):
                return step(game, range(1, faces + 1))

            def _drawn(game, pile, cards, total):
                return step(game, np.flatnonzero(cards).tolist())

        code = type("_Real", (search.searchable(match), _Loaded), {})
        with suppress(Stop):
            in_python.new_game(match, deal, 0, self._answer, code).run()

    def _step(self, game, options, is_asked=False):
        view = game.View(game, self._seat)
        self.seen.append(in_python.seen_by(view) + repr(view.rivals))
        if not self._left or self._left[0] not in options:
            self.is_asked = is_asked and not self._left
            self.options = list(options)
            raise Stop
        self.steps.append((self._left.pop(0), list(options), is_asked))
        return self.steps[-1][0]

    def _answer(self, game, decision, seat, legal):
        options, trials = np.flatnonzero(legal).tolist(), self._trials
        if trials and seat == self._seat:
            seeds = np.random.default_rng(1)
            if not isinstance(trials, PositionTrials):
                self._worlds.catch_up(game._events)
                self.worths = self._left or self._worlds.try_moves(options, 64, seeds)
            elif not self._left:
                position = trials.position_of(game, seat)
                self.worths = trials.try_moves(position, position.moves(), 64, seeds)
        return self._step(game, options, seat == self._seat)


def twins(match):
    """The steps of two games that look the same to the last seat. They differ if any can."""
    generator, steps = random.Random(1), []
    while not (course := Course(match, steps)).is_asked or len(course.options) < 2:
        steps = [*steps, generator.choice(course.options)] if course.options else []
    for at, (step, options, is_own) in enumerate(course.steps):
        for other in set(options) - {step} if not is_own else ():
            twin = Course(match, changes := [*steps[:at], other, *steps[at + 1 :]])
            if twin.is_asked and (twin.seen, twin.options) == (course.seen, course.options):
                return steps, changes
    return steps, steps


SHORT = {
    "pig": {"goal": 8},
    "no_thanks": {"removed": 31, "chips": 2},
    "tricks": {"hand": 2},
    **{name: {"months": 2} for name in FASHIONS},
    **{name: {"deck": [2] * (3 + (name == "four_colours"))} for name in MISS_MAGIXES},
}


@every_game
def test_rollout_does_not_change_with_what_is_hidden(name):
    """Nor with the cards and dice to come, as the second game is of another deal."""
    table = {"players": usual_match(name).game.players[0], "hero": "random", "field": "random"}
    match = match_of(name, rules=SHORT.get(name, {}), **table)
    one, other = twins(match)
    assert (one != other) == (name not in ("pig", "tic_tac_toe", "no_thanks"))
    first, second = (Course(match, s, deal, True).worths for deal, s in enumerate((one, other)))
    assert first.std() > 0
    np.testing.assert_array_equal(first, second)
