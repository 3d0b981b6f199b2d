"""`crib` against a slow reading of the card's lines, on the reference's games."""

from collections import Counter

import pytest

from simlab.games.fashion.crib import CARD
from tests.games.fashion.shadow import Shadow
from tests.games.fashion.test_strategies import ROBUST, copies, hero_share
from tests.reference import fashion as reference

CRIB = "crib", "crib", "crib"


def highest(colours, value):
    return {colour for colour in colours if value(colour) == max(map(value, colours))}


def by_the_card(game, seat, decision):
    """The line that decides, and the answers that it allows."""
    hand, free, own = game.hands[seat], set(game.free_colours()), game.locked[seat]
    rivals = [colour for other, colour in enumerate(game.locked) if other != seat]

    def count(colour):
        return game.points[colour] + hand.count(colour) + (game.row.count(colour) >= 2)

    mine = highest(free, count) if own is None else {own}
    theirs = set(rivals) - {None} or highest(free - mine, count)
    if decision == "pick":
        return "Whose", mine
    if decision == "lock":
        top = min(mine)
        leads = all(count(top) - count(other) >= 2 for other in free - {top})
        return "Lock", {((leads and game.month >= 2) or game.month >= 6) and None in rivals}

    def gives(card):
        points = reference.score_row([*game.row, card], game.rules)
        balance = sum(points[c] for c in mine) - sum(points[c] for c in theirs)
        return balance - (card in mine) + (card in theirs)

    held, others = set(hand), set(hand) - mine
    absent = others - set(game.row)
    lines = {
        "Last in the row": highest(held, gives) if len(game.row) == 4 else set(),
        "Otherwise": {c for c in held & mine if game.row.count(c) == 1 and own is not None},
        "Or else": {colour for colour in others if game.row.count(colour) >= 2},
        "Failing that": absent & theirs or absent,
        "Still a choice": others or held,
    }
    line = next(line for line, cards in lines.items() if cards)
    return line, highest(lines[line], hand.count)


@pytest.mark.parametrize("players", [2, 3, 5])
def test_it_does_what_the_card_says(players):
    used = Counter()

    def check(game, seat, decision, answer):
        line, allowed = by_the_card(game, seat, decision)
        assert answer in allowed, line
        used[line] += 1

    Shadow(copies(CRIB, players, rotate=False, compiled=False), check).check(0, 20)
    assert set(used) == set(CARD) - {"Count"}


def test_the_card_is_short_and_has_the_numbers_that_were_read():
    assert len(CARD) <= 8
    assert max(len(line) for line in CARD.values()) <= 80
    assert "by 2 (not in month 1), or in month 6" in CARD["Lock"]


@pytest.mark.parametrize("players", [2, 3])  # its margin is larger with more
def test_it_wins_a_fair_share_against_robust(players):
    share, error = hero_share(players, CRIB, ROBUST, 32_000)
    assert share - 3 * error > 1 / players
