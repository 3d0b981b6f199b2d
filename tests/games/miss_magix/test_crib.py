"""`crib` against a slow reading of the card's lines."""

import random
from itertools import product

import pytest

from simlab.engine.in_python import new_game
from simlab.games.miss_magix import NO_COLOUR
from simlab.games.miss_magix.crib import EXAMPLE, crib
from tests.games.miss_magix.test_strategies import copies
from tests.report.runs import heroes, played


def by_the_card(display, stack, scores, bans):
    """The count of each pile, line by line. The first score and ban are the player's own."""
    mine, *rivals = scores
    counts = {}
    for colour, cards in enumerate(display):
        if not cards or colour == bans[0]:
            continue
        count = 12 * cards + 6 * bans[1:].count(colour)
        count += -stack[colour] if min(rivals) >= mine else stack[colour]
        if mine > max(rivals) and cards > 2:
            count -= 12
        if len(rivals) > 1 and sorted(rivals)[1] < mine and cards == 1 and stack[colour]:
            count += 12
        if len(scores) in (2, 3) and cards == 2 and sum(stack) > 6:
            count += 8
        if len(scores) == 4 and cards == 1 and not max(rivals) > mine:
            count += 3
        counts[colour] = count
    return counts


@pytest.mark.parametrize("players", [2, 3, 4])
def test_it_does_what_the_card_says(players):
    game, dice = new_game(copies("crib", players), 0, 0, None), random.Random(players)
    displays = [piles for piles in product(range(5), repeat=3) if 0 < sum(piles) <= 4]
    for display in displays * 40:
        stack, scores = ([dice.randrange(5) for _ in range(n)] for n in (3, players))
        bans = [dice.choice([NO_COLOUR, 0, 1, 2]) for _ in scores]
        game.display, game.stack, game.score = display, stack, scores
        for seat, ban in enumerate(bans):
            game.ban(seat, ban)
        ratings = {c: crib(game.View(game, 0), c) for c in range(3) if c != bans[0]}
        if counts := by_the_card(display, stack, scores, bans):
            best = [[c for c in of if of[c] == max(of.values())] for of in (ratings, counts)]
            assert best[0] == best[1]


def test_the_example_adds_up():
    counts = by_the_card((3, 1, 0), (1, 3, 5), (5, 4, 2), [NO_COLOUR] * 3)
    assert f"= {counts[0]}, and pink" in EXAMPLE
    assert f"= {counts[1]}, so choose pink" in EXAMPLE


def test_it_wins_a_fair_share_against_simple_rivals():
    sweep = {"players": [2, 3, 4], "field": ["greedy", "proportional"]}
    rows = heroes(played({"game": "miss_magix", "hero": "crib", "games": "400k", "sweep": sweep}))
    assert (rows["ci_low"] > 1 / rows["players"]).all()
