"""The `rollout` player: what it makes of a record, and how well it plays."""

import os
import re
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import binom

import simlab
from simlab.engine import in_python
from simlab.engine.code_store import NotInLanes
from simlab.engine.playthrough import Playthrough
from simlab.engine.prepared_games import PositionTrials
from simlab.engine.runner import Runner
from simlab.engine.search import replayer, samples
from simlab.engine.seat_record import Recorder
from simlab.engine.witnesses import Witness
from simlab.kit.description import describe, fault
from simlab.scenario.plugins import load_plugins
from tests.engine import secretive
from tests.engine.card_writer import generated
from tests.engine.enumerating import by_record, loaded
from tests.engine.searching import assert_blind, assert_worths, twins
from tests.engine.support import FASHION, MISS_MAGIX, SIGMAS, match_of, player

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
SCENARIOS = ROOT / "scenarios"
GUESSING = load_plugins([ROOT / "benchmarks/games/guessing.py"]).games
RUNNER = Runner()
PIG = {"plugins": [str(SCENARIOS / "games/pig.py")]}
# For a long run: SIMLAB_PROGRAMS=100 pytest tests/engine/test_search.py -k generated
PROGRAMS = range(int(os.environ.get("SIMLAB_PROGRAMS", "4")))


def hero(results):
    return results.win_rates.query("role == 'hero'").iloc[0]


def searching(game, budget, base, **settings):
    return {"game": game, "hero": {"name": "rollout", "budget": budget, "base": base}} | settings


def shipped(name):
    return load_plugins([SCENARIOS / "games" / f"{name}.py"]).games[0]


def at_random(game, players, **rules):
    return match_of(game, [player(game, *["random"] * len(game.decisions))] * players, rules)


class _Arrived(BaseException):
    pass


def record_of(match, seat, outcomes):
    """Once these have been played: each die's face less 1, each card drawn, and each answer."""
    left, recorder = list(outcomes), Recorder(seat)

    def pick(weights):
        if not left:
            raise _Arrived
        assert weights[left[0]]
        return left.pop(0)

    with pytest.raises(_Arrived):
        loaded(match, pick, lambda: [recorder])().run()
    return recorder.record


def check(code, players, seat, games, expected=None, **rules):
    """The games differ only in what the seat cannot see."""
    match = at_random(describe(code), players, **rules)
    first, *others = (record_of(match, seat, game) for game in games)
    assert all(other == first for other in others)
    if expected is not None:
        assert_worths(match, seat, first, expected)


def test_it_knows_of_a_secret_roll_only_what_is_shown():
    check(secretive.Guess, 1, 0, [[3], [4], [5]], [0, 0, 0, 1 / 3, 1 / 3, 1 / 3])


def test_it_does_not_know_two_dice_by_their_sum():
    check(secretive.Sum, 1, 0, [[0, 3], [1, 2], [3, 0]], [1 / 4] * 4 + [0, 0])


@pytest.mark.parametrize("at_once", [False, True])
@pytest.mark.parametrize("dice", [3, 8])
def test_it_does_not_know_dice_by_the_sums_of_neighbours(at_once, dice):
    games = [([first, 3 - first] * 4)[:dice] for first in (0, 2, 3)]
    check(secretive.Chain, 1, 0, games, [1 / 4] * 4 + [0, 0], at_once=at_once, dice=dice)


def test_it_does_not_see_a_simultaneous_choice():
    check(secretive.Pennies, 2, 1, [[2, 2, side] for side in range(3)], [1 + 1 / 3] * 3)


def test_it_cannot_count_events_that_it_does_not_see():
    check(secretive.Bluff, 2, 1, [[0, 3], [1, 3, 3], [1, 0, 3]], [0.5, 0.5])


def test_at_kuhn_poker_a_queen_meets_a_jack_or_a_king():
    check(shipped("kuhn_poker"), 2, 1, [[0, 1, 1], [2, 1, 1]], [-1, 0])


# The rival has played two 1s, and I hold a 0 and a 2 after playing a 3. Its last card is any of
# 0 0 1 2 2 3 3. Playing the 0 now leaves the 2, which beats three of them.
_RIVALS_HANDS = [1, 1, 1], [1, 1, 3], [0, 1, 1], [1, 2, 1]


def test_it_does_not_see_from_where_in_a_hand_a_card_came():
    places = [2, 1], [0, 0], [2, 1], [0, 1]
    games = [[*h, 0, 2, 3, a, 2, b] for h, (a, b) in zip(_RIVALS_HANDS, places, strict=True)]
    check(secretive.Positions, 2, 1, games, [1 + 3 / 7, 2])
    places = [2, 1], [0, 1], [2, 1], [0, 2]
    games = [[*h, 0, 2, 3, a, 2, b] for h, (a, b) in zip(_RIVALS_HANDS, places, strict=True)]
    check(secretive.Slots, 2, 1, games, [1 + 3 / 7, 2])


@pytest.mark.parametrize("code", [secretive.Counts, secretive.Lists, secretive.Bundle])
def test_it_deals_the_rest_of_a_rivals_hand_again(code):
    """Here the rival picks a kind. Three 1s are dealt in 1 way, and then must be played.

    Two 1s and another given kind are dealt in 6 ways, and then played like this 1 time in 4.
    """
    games = [[*hand, 0, 2, 3, 1, 3, 1] for hand in _RIVALS_HANDS]
    check(code, 2, 1, games, [1 + (1 + 6 / 4) / (1 + 3 * 6 / 4), 2])


def test_it_does_not_see_a_card_that_is_thrown_away():
    games = [[a, b, 0, 1, thrown, 3] for a, b, thrown in [(3, 3, 3), (0, 3, 0), (3, 2, 2)]]
    check(secretive.FaceDown, 2, 1, games)


def test_it_remembers_a_whole_trick_and_who_could_not_follow_suit():
    # I lead clubs, and the rival throws a heart. It can only be holding diamonds, hearts or spades.
    games = [[5, 4, 0, *theirs, 5, 12] for theirs in ([12, 6, 7], [23, 13, 12], [8, 12, 20])]
    check(shipped("tricks"), 2, 0, games, [1, 1], hand=3, trumps=False)


def test_it_finds_a_dozen_secrets_one_after_another():
    # Each pair of dice makes 3, so the first of each is a 1 or a 2.
    check(secretive.Needle, 1, 0, [[0, 1] * 12, [1, 0] * 12])
    match = at_random(replace(describe(secretive.Needle), objective="score"), 1)
    assert_worths(match, 0, record_of(match, 0, [0, 1] * 12), [0, 18])


@pytest.mark.parametrize("seed", PROGRAMS)
def test_in_a_generated_game_its_samples_have_the_exact_chances(seed):
    game, text, _ = generated(seed, is_small=True)
    print(text)
    match = at_random(game, 2)
    classes = sorted(by_record(match, 1).items(), key=lambda each: -len(each[1]))
    for record, games in classes[:: len(classes) // 4 + 1]:
        total, hits = np.zeros(3), np.zeros(3)
        for ended, chance in games:
            guess = ended._offered_rows.index(list(ended._witnesses[0].record[-1].answer))
            total[guess] += chance
            hits[guess] += chance * ended.score[1]
        assert_worths(match, 1, record, hits / total)
    assert_blind(match, 1, twins(match, 1))


def test_rules_that_run_as_python_are_searched_too(monkeypatch):
    def refuse(*_, **__):
        raise NotInLanes(partial(fault, game.code), "it is left to Python.", None)

    monkeypatch.setattr(replayer, "CompiledMatch", refuse)
    game, _, _ = generated(0, is_small=True)
    match = replace(at_random(game, 2), compiled=False)
    assert_blind(match, 1, twins(match, 1))
    match = replace(at_random(describe(secretive.Sum), 1), compiled=False)
    assert_worths(match, 0, record_of(match, 0, [0, 3]), [1 / 4] * 4 + [0, 0])


@pytest.mark.parametrize("code", GUESSING, ids=lambda code: code.__name__)
def test_it_guesses_as_well_as_an_honest_player_can(code):
    table = {"rotate_seats": False, "field": "random"} if code.players == 2 else {}
    results = simlab.sweep(
        searching(code, 1024, "random", **table),
        games=(games := 200 if code.__name__ == "Shuffled" else 640),
    )
    found = results.seats["mean_score"].iloc[0]
    assert found == pytest.approx(
        code.BEST, abs=SIGMAS * (code.BEST * (1 - code.BEST) / games) ** 0.5
    )


@pytest.mark.parametrize(("game", "rules"), [(FASHION, {"months": 3}), (MISS_MAGIX, {})])
def test_a_record_and_a_position_give_the_same_worths(game, rules):
    """`advise` starts from a position. The two are written apart."""
    match, recorder = at_random(game, 2, **rules), Recorder(0)
    with Playthrough(match, witnesses=[recorder]).start() as real:
        while real.game._rounds < (game is MISS_MAGIX) or real.question[:2] != (
            game.decisions[0],
            0,
        ):
            real.answer(np.flatnonzero(real.question.legal)[-1])
        position = game.extras.position().position_of(real.game, 0)
    moves, games = position.moves(), 2**15
    trials, random = PositionTrials(RUNNER, match), np.random.default_rng(1)
    found, _ = trials.watch_moves(position, moves, games, random, ())
    assert_worths(match, 0, recorder.record, found.mean(axis=1), 0.5 / games**0.5)


def test_without_samples_it_makes_its_bases_move_and_the_report_says_so(monkeypatch, tmp_path):
    monkeypatch.setattr(samples, "_MOST_WORK", 0)
    table = {"field": "hold_at", "players": 2, "rules": {"goal": 20}, "games": 20} | PIG
    results = simlab.sweep(searching("pig", 64, "hold_at", **table))
    base = simlab.sweep({"game": "pig", "hero": "hold_at"} | table)
    assert results.win_rates["mean_score"].equals(base.win_rates["mean_score"])
    assert results.cells["searches_without_samples"][0] == results.cells["searches"][0] > 20
    page = results.report(tmp_path / "report.html").read_text()
    assert re.search(r"decisions \(100(\.0)?%\), rollout found too few", page)


@pytest.mark.parametrize("budget", [1, 128])
def test_a_small_budget_does_not_make_it_weaker_than_its_base(budget):
    table = {"field": "hold_at", "players": 2, "rules": {"goal": 40}} | PIG
    found = simlab.sweep(searching("pig", budget, "hold_at", **table), games=200)
    base = simlab.sweep({"game": "pig", "hero": "hold_at"} | table, games=200)
    gain = found.compare(0, 0, other=base)
    assert gain.ci_high >= 0 and gain.difference > -0.02


class _Unchanged(FASHION.code):
    """A house rule."""


def test_it_beats_random_play_at_pig():
    scenario = searching(shipped("pig"), 128, "random", field="random", players=2)
    assert hero(simlab.sweep(scenario | {"rules": {"goal": 20}}, games=200))["ci_low"] > 0.5


@pytest.mark.parametrize("deadline", ["before_last_month", "own_turn"])
def test_it_beats_its_base_strategy_at_fashion(deadline):
    rules = {"months": 5, "deadline": deadline}
    scenario = searching("fashion", 256, "casual", field="casual", players=3, rules=rules)
    assert hero(simlab.sweep(scenario, games=240))["ci_low"] > 1 / 3


def test_it_leaves_its_bases_move_once_the_budget_gives_evidence():
    scenario = searching(secretive.Odds, 8, secretive.stays, sweep={"hero.budget": [8, 4096]})
    moves = simlab.sweep(scenario | {"record": {"games": 100, "decisions": True}}, games=100)
    few, many = moves.decisions.groupby("cell")["choice"].mean()
    # Of 16 games, switching must win 13 to count as evidence.
    chance = binom.sf(12, 16, 0.6)
    assert few == pytest.approx(chance, abs=SIGMAS * (chance * (1 - chance) / 100) ** 0.5)
    assert many > 0.95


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

    class Referee(Witness):
        def asked(self, game, decision, seat, legal):
            self.legal = legal

        def answered(self, game, decision, seat, answer):
            asked.append(self.legal[answer])
            return answer

    for deal in range(10):
        RUNNER.play_one(match, deal, 0, [Referee()])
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
