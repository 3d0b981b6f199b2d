"""`crib` against a slow reading of the card's lines, on the reference's games."""

from collections import Counter

import pytest

from simlab.games.fashion.crib import CARD, EXAMPLE
from simlab.games.fashion.options import Rules
from tests.games.fashion.shadow import Shadow
from tests.games.fashion.test_strategies import ROBUST, copies, hero_share

CRIB = "crib", "crib", "crib"


def highest(colours, value):
    return {colour for colour in colours if value(colour) == max(map(value, colours))}


def lock_count(looks, held, month, row, mine, is_last):
    count = 6 * looks + 2 * held + month + 2 * (month in (3, 4, 5, 6))
    if is_last:
        return count + 6 * (row.count(mine) in (1, 2))
    return count + 3 * (mine not in row and len(set(row)) == len(row))


def play_count(card, hand, row, looks, mine, rivals, rules):
    after, ended = 4 - len(row), [*row, card]
    scoring = [each for each in ended if ended.count(each) > 1 or not after]
    order = sorted(set(scoring), key=lambda c: (scoring.count(c), -scoring[::-1].index(c)))
    points = Counter(dict(zip(order[::-1], rules.points, strict=False)))
    points[card] -= 1
    threats = highest(set(range(5)) - {mine}, looks.__getitem__)
    gain = 2 * points[mine] - sum(points[colour] for colour in threats)
    count = gain * (1 if after == 1 and len(set(row)) == len(row) else 6 if after else 10)
    count += hand.count(card) + row.count(card) - looks[card]
    count += 4 * (hand.count(card) > 1 and row.count(card) < 3)
    if after > 1:
        count += 3 * looks[card] * (card in rivals) - 8 * (row.count(card) == 1)
    return count


def by_the_card(game, seat, decision, seen):
    """The answers that it allows. Of colours that are quite equal, the first is the player's."""
    hand, row, mine = game.hands[seat], game.row, game.locked[seat]
    rivals = [colour for other, colour in enumerate(game.locked) if other != seat]
    looks = [game.points[colour] - seen[colour] / 2 for colour in range(5)]
    best = highest(
        game.free_colours(), lambda c: (looks[c] + hand.count(c), looks[c], row.count(c))
    )
    if decision == "pick":
        return best
    if mine is None:
        mine = min(best)
    if decision == "lock":
        count = lock_count(looks[mine], hand.count(mine), game.month, row, mine, len(row) == 4)
        return {None in rivals and count >= {2: 17, 3: 20, 4: 22, 5: 19}[len(game.hands)]}

    def count_of(card):
        is_early = game.month in (1, 2) and hand.count(card) == 2
        is_late = game.month > 9 and card == mine
        more = 6 * (len(rivals) > 2 and (is_early or is_late))
        return play_count(card, hand, row, looks, mine, rivals, game.rules) + more

    return highest(set(hand), count_of)


@pytest.mark.parametrize("players", [2, 3, 4, 5])
def test_it_does_what_the_card_says(players):
    used = Counter()

    def check(game, seat, decision, answer):
        seen = Counter(card for row in game.rows for card in row)
        assert answer in by_the_card(game, seat, decision, seen)
        used[decision, answer is True] += 1

    Shadow(copies(CRIB, players, rotate=False, compiled=False), check).check(0, 20)
    assert len(used) == 4


def test_the_card_has_ten_lines_of_which_four_are_for_locking():
    assert (sum(map(len, CARD.values())), len(CARD["lock"])) == (10, 4)


def test_the_example_adds_up():
    red, green, blue = 2, 1, 3
    row, looks, hand = [red, green, blue, green], [0, 1, 2, 0, 0], [red, red, green]
    assert f"= {lock_count(2, 2, 4, row, red, True)}, so lock" in EXAMPLE
    for card in red, green:
        count = play_count(card, hand, row, looks, red, [None, None], Rules())
        assert f"= {count}.".replace("-", "−") in EXAMPLE


@pytest.mark.parametrize("players", [2, 3])
def test_it_wins_a_fair_share_against_robust(players):
    share, error = hero_share(players, CRIB, ROBUST, 32_000)
    assert share - 3 * error > 1 / players
