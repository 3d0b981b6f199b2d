"""What every shipped game and house rule owes."""

import itertools
from collections import defaultdict
from dataclasses import replace

import pandas as pd
import pytest

import simlab
from simlab.engine import in_python
from simlab.kit import Game
from simlab.kit.pile_memory import SHUFFLE
from simlab.scenario import read_plan
from simlab.terminal.examples import shipped_examples
from tests.engine.searching import assert_blind, twins
from tests.engine.support import assert_same_counts, play
from tests.engine.views import all_of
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

pytestmark = pytest.mark.slow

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

    def _act(game, action, source, *rest):
        result = Game._act(game, action, source, *rest)
        if action == SHUFFLE and (name := game._setting.cards.piles[source].name) not in cards:
            cards[name] = game._piles.kinds_in(source)
        return result

    played(match, deal, rotation, draw=draw, _act=_act)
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


SHORT = {
    "pig": {"goal": 8},
    "no_thanks": {"removed": 31, "chips": 2},
    "tricks": {"hand": 2},
    "whist": {"tricks": 2},
    "deck_builder": {"most_turns": 3},
    **{name: {"months": 2} for name in FASHIONS},
    **{name: {"deck": [2] * (3 + (name == "four_colours"))} for name in MISS_MAGIXES},
}


@every_game
def test_rollout_does_not_change_with_what_is_hidden(name):
    """Nor with the cards and dice to come, as the second game is of another deal."""
    table = {"players": usual_match(name).game.players[0], "hero": "random", "field": "random"}
    match = match_of(name, rules=SHORT.get(name, {}), **table)
    seat = 0 if name == "hanabi" else match.players - 1  # there, later twins are too rare
    has_secrets = name not in ("pig", "tic_tac_toe", "no_thanks")
    assert_blind(match, seat, twins(match, seat, has_secrets))
