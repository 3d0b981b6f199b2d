"""Miss Magix against the reference: game by game, and in distribution."""

import random
from functools import partial

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from scipy import stats

from simlab.engine.block import LANES, WHOLE_WIN
from simlab.engine.in_python import new_game
from simlab.games import miss_magix
from simlab.run.recording import GameRecorder
from tests.engine.support import (
    MISS_MAGIX,
    assert_near,
    final_fields,
    hero_against,
    match_of,
    play,
    player,
    runner_of,
    strategy_for,
)
from tests.games.miss_magix.shadow import Shadow
from tests.reference import miss_magix as reference
from tests.reference.victory import win_shares

ENDINGS = ["last_draw", "short_refill", "empty_display"]
CARDS, FACES = st.integers(0, 40), st.integers(0, 6)
DICE = st.tuples(FACES, FACES, FACES).filter(lambda die: die[1] + die[2] > 0)
EDGE_DICE = [(0, 0, 1), (0, 1, 0), (0, 0, 20), (0, 19, 1), (19, 0, 1), (1, 0, 1), (8, 4, 4)]
RULES = st.fixed_dictionaries(
    {
        "deck": st.tuples(CARDS, CARDS, CARDS).filter(any),
        "display": st.integers(1, 12),
        "die": DICE | st.sampled_from(EDGE_DICE),
        "prize": st.sampled_from(["all", "one"]),
        "ending": st.sampled_from(ENDINGS),
        "empty_duels": st.booleans(),
        "max_rounds": st.sampled_from([200, 1, 2, 7, 30]),
    }
)
LINEUPS = st.lists(st.sampled_from(["random", "greedy", "proportional"]), min_size=2, max_size=4)


def table(names, rules=None, **options):
    return match_of(MISS_MAGIX, [player(MISS_MAGIX, name) for name in names], rules, **options)


@pytest.mark.slow
@settings(max_examples=80)
@given(RULES, LINEUPS, st.integers(0, 2**63), st.integers(0, 10**9), st.booleans())
@example({"deck": (120, 0, 0), "display": 12}, ["greedy", "random"], 0, 62, True)
@example({"deck": (0, 0, 120), "display": 1, "max_rounds": 999}, ["greedy", "random"], 0, 0, True)
@example({"deck": (40, 40, 40), "display": 1, "max_rounds": 300}, ["random"] * 4, 0, 0, False)
@example({"deck": (1, 1, 0), "ending": "short_refill"}, ["greedy"] * 3, 0, 0, True)
@example({"deck": (0, 1, 0), "die": (0, 1, 0)}, ["greedy"] * 2, 0, 0, True)
@example({"die": (0, 1, 0), "max_rounds": 150}, ["greedy"] * 4, 0, 0, True)
def test_every_game_and_counter_is_the_references(rules, names, seed, first, rotate):
    roles = [sorted(set(names)).index(name) for name in names]
    options = {"seed": seed, "rotate": rotate, "follows_race": True, "compiled": False}
    Shadow(table(names, rules, roles=roles, **options)).check(first, first + 2)


# Each of these is compiled. Between them they have every value of every text and flag option.
COMPILED = [
    (2, {"deck": (2, 5, 9), "display": 3, "die": (1, 0, 2), "empty_duels": True}),
    (3, {"deck": (6, 0, 6), "prize": "one", "ending": "empty_display", "die": (5, 1, 1)}),
    (4, {"display": 7, "ending": "short_refill", "max_rounds": 5}),
]
MIXED = [("proportional", {"power": 2}), "greedy", "random"] * 2


@pytest.mark.slow
@pytest.mark.parametrize(("players", "rules"), COMPILED)
def test_full_blocks_are_the_references(players, rules):
    """Games of different lengths share a block, and must not disturb each other."""
    rules = rules | {"max_rounds": {2: 9, 3: 10, 4: 4}[players]}
    shadow = Shadow(table(MIXED[:players], rules, follows_race=True))
    counts = shadow.check(40, 130)
    assert 0 < counts["capped"].sum() < len(shadow.games)
    assert counts["comeback_share"].any() and counts["hearts"][min(players - 2, 1)].any()


@pytest.mark.slow
@pytest.mark.parametrize(
    "rules",
    [
        {"deck": (120, 0, 0), "display": 12, "die": (19, 0, 1)},
        {"deck": (40, 40, 40), "display": 1, "max_rounds": 300, "die": (0, 0, 20)},
        {"deck": (0, 1, 0), "die": (0, 1, 0)},
    ],
)
def test_compiled_games_are_the_references_at_the_limits_of_the_options(rules):
    Shadow(table(MIXED[:2], COMPILED[0][1] | rules, follows_race=True)).check(62, 66)


@pytest.mark.parametrize("compiled", [True, False])
def test_the_recorded_facts_are_the_references(compiled):
    match = table(MIXED[:2], {"max_rounds": 9}, compiled=compiled)
    shadow, recorder = Shadow(match), GameRecorder(match)
    shadow.check(50, 70)
    play(match, 70, 50, recorder.watch)
    expected = [
        (game.number, seat + 1, game.scores[seat], WHOLE_WIN * share, game.rounds, game.capped)
        for game in shadow.games
        for seat, share in enumerate(win_shares(game.scores))
    ]
    found = recorder.rows()[["game", "seat", "score", "share", "rounds", "capped"]]
    assert found.tolist() == sorted(expected) and 0 < found["capped"].mean() < 1


@pytest.mark.slow
@pytest.mark.parametrize(("players", "rules"), COMPILED)
def test_compiled_games_conserve_cards_and_share_whole_victories(players, rules):
    match = table(MIXED[:players], rules, follows_race=True)
    cards = sum(match.rules.deck)
    stack, display, score = final_fields(match, 6400, "stack", "display", "score")
    assert (stack.sum(axis=0) + display.sum(axis=0) + score.sum(axis=0) == cards).all()
    assert display.min() >= 0 and display.sum(axis=0).max() <= match.rules.display
    counts = play(match, LANES)
    assert (counts["seat_share"].sum(axis=0) == players * WHOLE_WIN).all()
    assert (counts["role_share"].sum(axis=0) == players * WHOLE_WIN).all()


def duels_in(counts):
    return counts["duellists"] / np.arange(2, 2 + len(counts["duellists"]))[:, None]


@pytest.mark.slow
@pytest.mark.parametrize(("players", "rules"), COMPILED)
def test_the_reference_playing_for_itself_gets_the_same_averages(players, rules):
    rng, games = random.Random(players), 2500
    lineup = [partial(reference.proportional, power=2), reference.greedy, reference.at_random]
    lineup = (lineup * 2)[:players]
    played = [reference.play(players, reference.Rules(**rules), lineup, rng) for _ in range(games)]
    counts = play(table(MIXED[:players], rules, rotate=False, follows_race=True), 100_000)

    samples = {
        "share": (counts["seat_share"][0] / WHOLE_WIN, [win_shares(g.scores)[0] for g in played]),
        "score": (counts["role_score"][1], [g.scores[1] for g in played]),
        "rounds": (counts["rounds"], [g.rounds for g in played]),
        "duels": (duels_in(counts).sum(axis=0), [len(g.duels) for g in played]),
        "hearts": (
            counts["hearts"].sum(axis=0),
            [sum(len(d.hearts) for d in g.duels) for g in played],
        ),
    }
    for what, (sums, sample) in samples.items():
        sample = np.array(sample, float)
        assert_near(sums, counts["deals"], sample.mean(), stats.sem(sample), what)


@pytest.mark.parametrize("die", [(3, 2, 1), (1, 1, 1), (7, 6, 7), (11, 1, 1), (4, 2, 2)])
def test_the_die_is_fair_and_seats_roll_independently(die):
    """One duel for one card. Each player ends with the card, a ban or neither."""
    match = table(["greedy"] * 2, {"deck": (1, 0, 0), "die": die})
    score, banned = final_fields(match, 32_000, "score", "banned")
    faces = 1 - score + banned[:, 0]
    expected = np.outer(die, die).ravel()[1:]  # two stars roll again
    seen = np.bincount(3 * faces[0] + faces[1], minlength=9)
    assert seen[0] == 0
    assert stats.chisquare(seen[1:], expected / expected.sum() * seen.sum()).pvalue > 1e-4


def test_every_order_of_the_stack_is_equally_likely():
    match = table(["greedy"] * 2, {"deck": (3, 2, 1), "display": 6})
    games = (new_game(match, deal, 0, None) for deal in range(6400))
    orders = [[game.draw(game.stack) for _ in range(6)] for game in games]
    _, seen = np.unique(orders, axis=0, return_counts=True)
    assert len(seen) == 60
    assert stats.chisquare(seen).pvalue > 1e-4


def prefers(view, colour, favourite=0):
    return colour == favourite


PREFERS = strategy_for(miss_magix.strategy, prefers)
ORANGE, PINK = (PREFERS, {"favourite": 0}), (PREFERS, {"favourite": 1})


@pytest.mark.parametrize(
    ("rules", "rounds", "score", "capped"),
    [
        ({}, 3, 10, 0),
        ({"ending": "short_refill"}, 2, 8, 0),
        ({"ending": "empty_display"}, 3, 10, 0),
        ({"prize": "one"}, 7, 7, 0),
        ({"prize": "one", "ending": "short_refill"}, 7, 7, 0),
        ({"prize": "one", "ending": "empty_display"}, 10, 10, 0),
        ({"max_rounds": 2}, 2, 8, 1),
        ({"max_rounds": 3}, 3, 10, 0),
    ],
)
def test_ten_orange_cards_and_nobody_to_contest_them(rules, rounds, score, capped):
    counts = play(
        table([ORANGE, PINK], {"deck": (10, 0, 0)} | rules, rotate=False, compiled=False), 1
    )
    assert counts["rounds"].sum() == rounds
    assert counts["role_score"].sum(axis=1).tolist() == [score, 0]
    assert counts["capped"].sum() == capped


@pytest.mark.parametrize(("empty_duels", "duels"), [(False, 0), (True, 1)])
def test_an_absent_colour_is_duelled_for_only_by_the_option(empty_duels, duels):
    rules = {"deck": (4, 0, 0), "die": (0, 0, 1), "empty_duels": empty_duels}
    counts = play(table([PINK, PINK], rules, rotate=False, compiled=False), 1)
    assert (duels_in(counts).sum(), counts["hearts"].sum()) == (duels, 2 * duels)
    assert counts["seat_share"].sum(axis=1).tolist() == [WHOLE_WIN // 2] * 2


def test_a_heart_bans_for_the_next_round_only():
    rules = {"deck": (9, 0, 0), "die": (0, 0, 1), "max_rounds": 6}
    game = runner_of(MISS_MAGIX).play_one(table([ORANGE, ORANGE], rules), 0, 0).game
    assert [past.colour[0] == 0 for past in game.history] == [True, False] * 3


@pytest.mark.parametrize(
    ("die", "chances"),
    [
        ((3, 2, 1), [2 / 3, 5 / 7, 76 / 105]),
        ((2, 2, 2), [1 / 2, 15 / 26, 79 / 130]),
        ((4, 1, 1), [4 / 5, 78 / 95, 1016 / 1235]),
    ],
)
def test_duels_have_a_winner_as_often_as_the_rules_say(die, chances):
    greedy = player(MISS_MAGIX, "greedy")
    counts = play(hero_against(MISS_MAGIX, 4, greedy, greedy, {"die": die}), 50_000)
    for size, chance in enumerate(chances):
        assert_near(counts["duels_won"][size], duels_in(counts)[size], chance)
        hearts = (size + 2 - chance) * die[2] / (die[1] + die[2])
        assert_near(counts["hearts"][size], duels_in(counts)[size], hearts)
