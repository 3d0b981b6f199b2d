"""The `rollout` player."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import simlab
from simlab.engine import in_python, search
from simlab.engine.runner import Runner
from simlab.engine.trials import PositionTrials
from simlab.engine.worlds import Worlds
from simlab.kit.description import describe
from simlab.scenario.plugins import load_plugins
from tests.engine import secretive
from tests.engine.support import FASHION, MISS_MAGIX, SIGMAS, match_of, player, strategy_for

SCENARIOS = Path(__file__).parents[2] / "scenarios"
SAMPLES = 4000
RUNNER = Runner()


def hero(results):
    return results.win_rates.query("role == 'hero'").iloc[0]


def searching(game, budget, base, **settings):
    return {"game": game, "hero": {"name": "rollout", "budget": budget, "base": base}} | settings


def shipped(name):
    return load_plugins([SCENARIOS / "games" / f"{name}.py"]).games[0]


class Arrived(BaseException):
    pass


def worths(code, players, seat, chances, answers, **rules):
    """Of each legal move in each sample, once these rolls, draws and answers have been played."""
    game = describe(code)
    match = match_of(game, [player(game, *["random"] * len(game.decisions))] * players, rules)
    trials, chances, answers = search.trials_for(RUNNER, match), list(chances), list(answers)
    assert trials.table, RUNNER.obstacles
    worlds = Worlds(trials, seat)

    class _Loaded(simlab.kit.Game):
        def roll(self, faces):
            return chances.pop(0)

        def _drawn(self, pile, cards, total):
            assert cards[chances[0]]
            return chances.pop(0)

    def answer(game, decision, mover, legal):
        if isinstance(trials, PositionTrials) and not answers:
            position = trials.position_of(game, seat)
            raise Arrived(trials.try_moves(position, position.moves(), SAMPLES, seeds))
        if mover == seat and not isinstance(trials, PositionTrials):
            worlds.catch_up(game._events)
        if not answers:
            assert mover == seat
            raise Arrived(worlds.try_moves(np.flatnonzero(legal), SAMPLES, seeds))
        assert legal[answers[0]]
        return answers.pop(0)

    seeds, loaded = np.random.default_rng(1), type("_Real", (search.searchable(match), _Loaded), {})
    with pytest.raises(Arrived) as arrived:
        in_python.new_game(match, 0, 0, answer, loaded).run()
    return arrived.value.args[0]


def assert_blind(code, players, seat, games, expected=None, **rules):
    """The games differ only in what the seat cannot see."""
    first, *others = (worths(code, players, seat, *game, **rules) for game in games)
    for other in others:
        np.testing.assert_array_equal(other, first)
    assert first.std() > 0
    if expected is not None:
        error = first.std(axis=1) / SAMPLES**0.5
        assert (abs(first.mean(axis=1) - expected) <= SIGMAS * error + 1e-9).all()
    return first


def test_it_knows_of_a_secret_roll_only_what_is_shown():
    games = [([face], []) for face in (4, 5, 6)]
    assert_blind(secretive.Guess, 1, 0, games, [0, 0, 0, 1 / 3, 1 / 3, 1 / 3])


def test_it_does_not_know_two_dice_by_their_sum():
    games = [([first, 5 - first], []) for first in (1, 2, 4)]
    assert_blind(secretive.Sum, 1, 0, games, [1 / 4] * 4 + [0, 0])


@pytest.mark.parametrize("at_once", [False, True])
def test_it_does_not_know_three_dice_by_the_sums_of_neighbours(at_once):
    games = [([first, 5 - first, first + 1], []) for first in (1, 3, 4)]
    found = assert_blind(secretive.Chain, 1, 0, games, at_once=at_once).mean(axis=1)
    distinct = 2**14 * 4 / 6**3  # of the guesses, which the samples repeat
    assert found == pytest.approx([1 / 4] * 4 + [0, 0], abs=SIGMAS * (3 / 16 / distinct) ** 0.5)


def test_it_refuses_a_secret_that_is_spread_too_far():
    with pytest.raises(simlab.SimlabError, match="spread over more than 6"):
        worths(secretive.Chain, 1, 0, [3, 4] * 4, [], dice=8)


def test_it_does_not_see_a_simultaneous_choice():
    games = [([], [2, 2, side]) for side in range(3)]
    assert_blind(secretive.Pennies, 2, 1, games, [1 + 1 / 3] * 3)


def test_it_cannot_count_events_that_it_does_not_see():
    games = [([4], [False]), ([4, 4], [True]), ([1, 4], [True])]
    assert_blind(secretive.Bluff, 2, 1, games, [0.5, 0.5])


def test_at_kuhn_poker_a_queen_meets_a_jack_or_a_king():
    assert_blind(shipped("kuhn_poker"), 2, 1, [([0, 1], [True]), ([2, 1], [True])], [-1, 0])


# The rival has played two 1s, and I hold a 0 and a 2 after playing a 3. Its last card is any of
# 0 0 1 2 2 3 3. Playing the 0 now leaves the 2, which beats three of them.
_LAST_TRICKS = [1 + 3 / 7, 2]
_RIVALS_HANDS = [1, 1, 1], [1, 1, 3], [0, 1, 1], [1, 2, 1]


@pytest.mark.parametrize("code", [secretive.Counts, secretive.Lists])
def test_it_deals_the_rest_of_a_rivals_hand_again(code):
    games = [([*hand, 0, 2, 3], [1, 3, 1]) for hand in _RIVALS_HANDS]
    assert_blind(code, 2, 1, games, _LAST_TRICKS)


def test_it_does_not_see_from_where_in_a_hand_a_card_came():
    places = [2, 1], [0, 0], [2, 1], [0, 1]
    games = [([*h, 0, 2, 3], [a, 2, b]) for h, (a, b) in zip(_RIVALS_HANDS, places, strict=True)]
    assert_blind(secretive.Positions, 2, 1, games, _LAST_TRICKS)


def test_it_does_not_know_what_is_left_in_a_hand_that_it_cannot_follow():
    assert_blind(secretive.Bundle, 2, 1, [([*hand, 0, 2, 3], [1, 3, 1]) for hand in _RIVALS_HANDS])
    places = [2, 1], [0, 1], [2, 1], [0, 2]
    games = [([*h, 0, 2, 3], [a, 2, b]) for h, (a, b) in zip(_RIVALS_HANDS, places, strict=True)]
    assert_blind(secretive.Slots, 2, 1, games)


def test_it_does_not_see_a_card_that_is_thrown_away():
    games = [([a, b, 0, 1], [thrown, 3]) for a, b, thrown in [(3, 3, 3), (0, 3, 0), (3, 2, 2)]]
    assert_blind(secretive.FaceDown, 2, 1, games)


def test_it_remembers_a_whole_trick_and_who_could_not_follow_suit():
    # I lead clubs, and the rival throws a heart. It can only be holding diamonds, hearts or spades.
    mine, answers = [5, 4, 0], [5, 12]
    games = [([*mine, *theirs], answers) for theirs in ([12, 6, 7], [23, 13, 12], [8, 12, 20])]
    assert_blind(shipped("tricks"), 2, 0, games, hand=3)
    without_trumps = worths(shipped("tricks"), 2, 0, *games[0], hand=3, trumps=False)
    assert (without_trumps == 1).all()


class _Unchanged(FASHION.code):
    """A house rule, which is searched as any game is."""


@pytest.mark.parametrize("code", [FASHION.code, _Unchanged])
def test_at_fashion_it_ignores_the_other_hand(code):
    mine, turned_up = [0, 1, 2], [0, 1, 1, 2, 3, 4]
    answers = [True, 0, 1, False, 3, False, 3]
    hands = [3, 3, 3], [3, 4, 3], [0, 3, 3]
    games = [([*mine, *hand, *turned_up], answers) for hand in hands]
    assert_blind(code, 2, 0, games, months=3)
    # The two ways of searching are written apart, and must agree.
    found, other = (worths(each, 2, 0, *games[0], months=3) for each in (FASHION.code, _Unchanged))
    assert found.mean(axis=1) == pytest.approx(other.mean(axis=1), abs=SIGMAS / SAMPLES**0.5)


def test_the_two_ways_of_searching_agree_after_a_duel():
    class _Same(MISS_MAGIX.code):
        pass

    # Both go for orange. Two stars, and then a star against a heart.
    games = [([0, 0, 1, 2, 1, 2, 3, 6, 1, 1], [0, 0, colour]) for colour in range(3)]
    assert_blind(_Same, 2, 1, games, deck=(3, 3, 3))
    found, other = (worths(c, 2, 1, *games[0], deck=(3, 3, 3)) for c in (MISS_MAGIX.code, _Same))
    assert found.mean(axis=1) == pytest.approx(other.mean(axis=1), abs=SIGMAS / SAMPLES**0.5)


def test_it_refuses_rather_than_look():
    with pytest.raises(simlab.SimlabError, match="cannot be searched by rollout: only 0 of"):
        worths(secretive.Needle, 1, 0, [1, 2] * 12, [])


def test_play_outs_that_run_as_python_are_the_same_games():
    def high(view, card):
        return card

    game = describe(secretive.Counts)
    tables = []
    for compiled in True, False:
        base = player(game, strategy_for(game.code.card, high, compiled=compiled))
        match = match_of(game, [base, replace(base, budget=8)])
        tables.append([Runner().play_one(match, deal, 0).game.table for deal in range(4)])
    assert tables[0] == tables[1]


def test_it_beats_random_play_at_pig():
    scenario = searching(shipped("pig"), 128, "random", field="random", players=2)
    assert hero(simlab.sweep(scenario | {"rules": {"goal": 20}}, games=200))["ci_low"] > 0.5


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


@pytest.mark.parametrize("code", [FASHION.code, _Unchanged])
@pytest.mark.parametrize("deadline", ["before_last_month", "own_turn"])
def test_its_moves_are_legal_also_after_a_mistake(code, deadline):
    game = describe(code)
    searcher = replace(player(game, "loyal", "leader", "random", mistakes=0.3), budget=32)
    match, asked = match_of(game, [searcher] * 2, {"months": 3, "deadline": deadline}), []
    for deal in range(10):
        chosen = search.with_searchers(RUNNER, match, deal, 0)

        def answer(game, decision, seat, legal, chosen=chosen):
            asked.append(legal[option := chosen(game, decision, seat, legal)])
            return option

        in_python.new_game(match, deal, 0, answer, search.searchable(match)).run()
    assert len(asked) > 60
    assert all(asked)


@pytest.mark.parametrize(
    ("game", "rival", "rules"),
    [
        (FASHION, ("tactical", "outlook", "random"), {"months": 4}),
        (MISS_MAGIX, ("learner",), {}),
        (describe(secretive.Lists), ("random",), {}),
    ],
)
def test_its_rivals_make_the_same_moves_compiled_as_in_python(game, rival, rules, monkeypatch):
    searcher = replace(player(game, *["random"] * len(rival)), budget=8)
    match = match_of(game, [searcher, player(game, *rival, mistakes=0.2)], rules)

    def games(match):
        ended = [RUNNER.play_one(match, deal, deal % 2).game for deal in range(10)]
        return [{name: vars(each)[name] for name in each._setting.shapes} for each in ended]

    as_python = games(replace(match, compiled=False))
    move_by = in_python.move_by

    def only_searchers(part, *question):
        assert any(part is own for own in searcher.parts)
        return move_by(part, *question)

    monkeypatch.setattr(in_python, "move_by", only_searchers)
    assert games(match) == as_python
