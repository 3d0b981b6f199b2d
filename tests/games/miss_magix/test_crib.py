"""`crib` against a slow reading of the card's lines."""

from itertools import combinations_with_replacement, product

import pytest

from simlab.engine.in_python import new_game
from simlab.games.miss_magix import NO_COLOUR
from simlab.games.miss_magix.crib import crib
from tests.games.miss_magix.test_strategies import copies


def by_the_card(display, own_ban, rivals_bans, ahead):
    """The colours to choose among, or none if there is no pile to choose."""
    players = 1 + len(rivals_bans)
    counts = {colour: cards for colour, cards in enumerate(display) if cards and colour != own_ban}
    for ban in rivals_bans:
        if players in (3, 4) and ban in counts:
            counts[ban] += 1
    best = [colour for colour in counts if counts[colour] == max(counts.values())]
    ones = [colour for colour in counts if counts[colour] == 1]
    plays_safe = ahead >= 2 and players in (3, 4) and ones and counts[best[0]] in (2, 3)
    return ones if plays_safe else best


@pytest.mark.parametrize("players", [2, 3, 4])
def test_it_does_what_the_card_says_in_every_position(players):
    game = new_game(copies("crib", players), 0, 0, None)
    displays = [piles for piles in product(range(5), repeat=3) if 0 < sum(piles) <= 4]
    rivals = combinations_with_replacement([NO_COLOUR, 0, 1, 2], players - 1)
    for display, own, others, ahead in product(displays, [NO_COLOUR, 0], rivals, [-2, 1, 2, 3]):
        game.display, bans = display, (own, *others)
        game.score = [5 + ahead, 5, 0, 0][:players]
        for seat, ban in enumerate(bans):
            game.ban(seat, ban)
        ratings = {c: crib(game.View(game, 0), c) for c in range(3) if c != own}
        if expected := by_the_card(display, own, others, ahead):
            assert [c for c in ratings if ratings[c] == max(ratings.values())] == expected
