"""The Miss Magix kernel against the reference: game by game, and in distribution."""

import random
from functools import partial

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from scipy import stats
from simlab.engine.lanes import NOTHING

from simlab.games import miss_magix
from simlab.games.miss_magix.options import PASS_ROLLED, ROUND_OVER
from tests.engine.support import (
    MISS_MAGIX,
    assert_near,
    flags,
    hero_against,
    match_of,
    play,
    player,
    strategy_for,
)
from tests.games.miss_magix.shadow import Shadow, stack_in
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
    match = table(names, rules, roles=roles, seed=seed, rotate=rotate, follows_race=True)
    Shadow(match).check(first, first + 3)


@pytest.mark.parametrize("ending", ENDINGS)
def test_full_blocks_are_the_references(ending):
    """Games of different lengths share a block, and must not disturb each other."""
    rules = {"ending": ending, "max_rounds": 11}
    shadow = Shadow(table(["greedy", "random", "proportional"], rules, follows_race=True))
    counts = shadow.check(30, 160)
    assert 0 < counts["capped"].sum() < len(shadow.games)
    assert counts["comeback_share"].any() and counts["hearts"][1].any()


@given(RULES, LINEUPS)
def test_cards_are_conserved_bans_obeyed_and_shares_whole(rules, names):
    bans = {}

    def watch(t, event, _):
        if event == ROUND_OVER:
            now, playing = t.now, flags(t.playing)
            cards = now.stack.sum(axis=0) + now.display.sum(axis=0) + now.score.sum(axis=0)
            assert (cards == sum(rules["deck"])).all()
            assert now.display.min() >= 0 and now.display.sum(axis=0).max() <= rules["display"]
            banned = bans.get((int(t.rotation), int(now.rounds_played) - 1), NOTHING)
            assert (t.choice != banned)[: len(names), playing].all()
            bans[int(t.rotation), int(now.rounds_played)] = now.ban.copy()

    counts = play(table(names, rules | {"max_rounds": 12}), 64, watcher=watch, moves=True)
    assert (counts["seat_share"].sum(axis=0) == 60 * len(names)).all()
    assert (counts["role_share"].sum(axis=0) == 60 * len(names)).all()


@pytest.mark.parametrize(
    ("players", "rules"),
    [
        (2, {"deck": (2, 5, 9), "display": 3, "die": (1, 0, 2), "empty_duels": True}),
        (3, {"deck": (6, 0, 6), "prize": "one", "ending": "empty_display", "die": (5, 1, 1)}),
        (4, {"display": 7, "ending": "short_refill", "max_rounds": 5}),
    ],
)
def test_the_reference_playing_for_itself_gets_the_same_averages(players, rules):
    rng, games = random.Random(players), 2500
    lineup = [partial(reference.proportional, power=2), reference.greedy, reference.at_random]
    lineup = (lineup * 2)[:players]
    played = [reference.play(players, reference.Rules(**rules), lineup, rng) for _ in range(games)]
    names = ([("proportional", {"power": 2}), "greedy", "random"] * 2)[:players]
    counts = play(table(names, rules, rotate=False), 100_000)

    samples = {
        "share": (counts["seat_share"][0] / 60, [win_shares(g.scores)[0] for g in played]),
        "score": (counts["role_score"][1], [g.scores[1] for g in played]),
        "rounds": (counts["rounds"], [g.rounds for g in played]),
        "duels": (counts["duels"].sum(axis=0), [len(g.duels) for g in played]),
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
    seen = np.zeros((3, 3), int)

    def watch(t, event, _):
        if event == PASS_ROLLED:
            stars, hearts = t.stars[flags(t.fair_pass)], t.hearts[flags(t.fair_pass)]
            faces = [1 - (stars >> seat & 1) + (hearts >> seat & 1) for seat in (0, 1)]
            np.add.at(seen, tuple(faces), 1)

    play(table(["greedy"] * 2, {"die": die}), 3200, watcher=watch, moves=True)
    expected = np.outer(die, die) / sum(die) ** 2 * seen.sum()
    assert stats.chisquare(seen.ravel(), expected.ravel()).pvalue > 1e-4


def test_every_order_of_the_stack_is_equally_likely():
    orders = []

    def watch(t, event, _):
        orders.extend(tuple(stack_in(t, lane, 6)) for lane in range(64))

    play(table(["greedy"] * 2, {"deck": (3, 2, 1)}, rotate=False), 12_800, watcher=watch)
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
    counts = play(table([ORANGE, PINK], {"deck": (10, 0, 0)} | rules, rotate=False), 1)
    assert counts["rounds"].sum() == rounds
    assert counts["role_score"].sum(axis=1).tolist() == [score, 0]
    assert counts["capped"].sum() == capped


@pytest.mark.parametrize(("empty_duels", "duels"), [(False, 0), (True, 1)])
def test_an_absent_colour_is_duelled_for_only_by_the_option(empty_duels, duels):
    rules = {"deck": (4, 0, 0), "die": (0, 0, 1), "empty_duels": empty_duels}
    counts = play(table([PINK, PINK], rules, rotate=False), 1)
    assert (counts["duels"].sum(), counts["hearts"].sum()) == (duels, 2 * duels)
    assert counts["seat_share"].sum(axis=1).tolist() == [30, 30]


def test_a_heart_bans_for_the_next_round_only():
    choices = []

    def watch(t, event, _):
        if event == ROUND_OVER:
            choices.append(int(t.choice[0, 0]))

    rules = {"deck": (9, 0, 0), "die": (0, 0, 1), "max_rounds": 6}
    play(table([ORANGE, ORANGE], rules, rotate=False), 1, watcher=watch, moves=True)
    assert [choice == 0 for choice in choices] == [True, False] * 3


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
        assert_near(counts["duels_won"][size], counts["duels"][size], chance)
        hearts = (size + 2 - chance) * die[2] / (die[1] + die[2])
        assert_near(counts["hearts"][size], counts["duels"][size], hearts)
