"""The built-in Fashion strategies. A new one is tested here by being registered."""

import numpy as np
import pytest
from scipy import stats

from simlab.engine.block import WHOLE_WIN
from simlab.games.fashion import Fashion
from tests.engine.built_ins import assert_equally_common, assert_same_in_python
from tests.engine.support import (
    FASHION,
    assert_near,
    final_fields,
    hero_against,
    match_of,
    mean_and_error,
    play,
    player,
)
from tests.games.fashion.shadow import Shadow
from tests.games.fashion.test_view import mean_gains

RANDOM, ROBUST = ("random", "random", "random"), ("tactical", "outlook", "margin")
# Each built-in part, with random play for the other two.
every_built_in = pytest.mark.parametrize(
    "parts",
    [
        pytest.param((*RANDOM[:index], name, *RANDOM[index + 1 :]), id=f"{part}-{name}")
        for index, part in enumerate(FASHION.decisions)
        for name in sorted(getattr(Fashion, part).built_in)
    ]
    + [pytest.param(ROBUST, id="robust")],
)


def fixed(month):
    return "fixed", {"month": month}


def copies(parts, players, rules=None, mistakes=0.0, **options):
    return match_of(
        FASHION, [player(FASHION, *parts, mistakes=mistakes)] * players, rules, **options
    )


def hero_share(players, hero, field, deals):
    match = hero_against(FASHION, players, player(FASHION, *hero), player(FASHION, *field))
    counts = play(match, deals)
    return mean_and_error(counts["role_share"][0] / WHOLE_WIN, players * counts["deals"])


@pytest.mark.slow
@every_built_in
def test_no_colour_is_favoured(parts):
    """One lock and one card from each game, so that they are independent."""
    match = copies(parts, 3, follows_race=True)  # which keeps the history
    colour, rows = final_fields(match, 32_000, "colour", "_past_row")
    deal = np.arange(32_000)
    assert_equally_common(np.bincount(colour[deal % 3, deal], minlength=5))
    assert_equally_common(np.bincount(rows[deal % 4, 2 + deal % 3, deal], minlength=5))


@pytest.mark.slow
@every_built_in
def test_equal_players_get_equal_shares_once_seats_are_rotated(parts):
    counts = play(copies(parts, 3), 6400)
    for shares in counts["role_share"]:
        assert_near(shares / WHOLE_WIN, 3 * counts["deals"], 1 / 3)


@pytest.mark.slow
@pytest.mark.parametrize("players", [2, 3, 4, 5])
def test_no_seat_is_favoured_among_random_players(players):
    counts = play(copies(RANDOM, players, rotate=False), 200_000)
    for shares in counts["seat_share"]:
        assert_near(shares / WHOLE_WIN, counts["deals"], 1 / players)


@pytest.mark.slow
@every_built_in
@pytest.mark.parametrize(("players", "mistakes"), [(2, 0.0), (3, 0.3), (5, 0.0)])
def test_python_plays_the_same_games(parts, players, mistakes):
    assert_same_in_python(copies(parts, players, mistakes=mistakes, rotate=False), 10 // players)


@every_built_in
@pytest.mark.parametrize(
    "rules",
    [
        {"deck": (0, 0, 120, 0, 0), "months": 24, "points": (9, 9), "one_colour_month": "both"},
        {"deck": (2, 2, 2, 2, 2), "months": 2, "points": (0, 0), "deadline": "own_turn"},
    ],
)
def test_it_copes_with_odd_rules(parts, rules):
    for players in (2, 5):
        Shadow(copies(parts, players, rules, rotate=False, compiled=False)).check(0, 2)


def decisions(parts, of_part, look, deals=40):
    """`look(reference game, seat, answer)` for each decision of one part."""
    found = []

    def note(game, seat, part, answer):
        if part == of_part:
            found.append(look(game, seat, answer))

    Shadow(copies(parts, 3, rotate=False, compiled=False), note).check(0, deals)
    assert len(found) > 100
    return found


def outlooks(game, seat):
    on_table = [card for row in [*game.rows, game.row] for card in row]
    expected, hand = mean_gains(tuple(game.row), game.rules), game.hands[seat]
    return {
        colour: game.points[colour]
        + expected[colour]
        + 1.3 * hand.count(colour)
        + 0.5 * (12 - (on_table + hand).count(colour))
        for colour in game.free_colours()
    }


@pytest.mark.parametrize(
    ("pick", "value"),
    [
        ("leader", lambda game, seat, colour: game.points[colour]),
        ("longest_suit", lambda game, seat, colour: game.hands[seat].count(colour)),
        ("outlook", lambda game, seat, colour: outlooks(game, seat)[colour]),
    ],
)
def test_a_pick_takes_the_best_free_colour(pick, value):
    def regret(game, seat, taken):
        return max(value(game, seat, c) for c in game.free_colours()) - value(game, seat, taken)

    assert max(decisions(("random", pick, "random"), "pick", regret)) < 1e-6


def test_loyal_plays_its_colour_while_it_holds_one():
    def is_loyal(game, seat, card):
        return card == game.locked[seat] or game.locked[seat] not in game.hands[seat]

    assert all(decisions(("loyal", "random", "random"), "play", is_loyal))


def test_hoard_keeps_its_best_colour_back_until_it_has_locked():
    def hoards(game, seat, card):
        hand = game.hands[seat]
        if game.locked[seat] is not None:
            return card == game.locked[seat] or game.locked[seat] not in hand
        values = outlooks(game, seat)
        best = {colour for colour in values if values[colour] > max(values.values()) - 1e-6}
        return card not in best or len(best) > 1 or set(hand) == best

    assert all(decisions(("hoard", "outlook", "random"), "play", hoards))


def test_margin_locks_on_a_lead_or_by_its_month_unless_all_rivals_have():
    def as_promised(game, seat, locks):
        *_, second, best = sorted(outlooks(game, seat).values())
        due = best - second > 3 - 1e-6 or game.month >= 7
        return locks == (due and game.locked.count(None) > 1)

    parts = "random", "outlook", ("margin", {"lead": 3, "by": 7})
    assert all(decisions(parts, "lock", as_promised))


@pytest.mark.parametrize("month", [1, 7, 11, 12])
def test_fixed_locks_in_its_month(month):
    locks = play(copies(("random", "random", fixed(month)), 3), 64)["role_locks"].sum(axis=(0, 2))
    assert np.flatnonzero(locks).tolist() == [month - 1]


def test_random_locks_in_every_month_alike():
    locks = play(copies(RANDOM, 3, rotate=False), 100_000)["role_locks"].sum(axis=(0, 2))
    assert_equally_common(locks)


def test_random_play_draws_cards_not_colours():
    seen, expected = np.zeros(13), np.zeros(13)  # by how many of the colour it held
    (rows,) = final_fields(copies(RANDOM, 3, follows_race=True), 6400, "_past_row")
    cards = np.array([rows[month, 2 + -month % 3] for month in range(12)])  # all of seat 1's
    hand = np.array([(cards == colour).sum(axis=0) for colour in range(5)])
    np.add.at(seen, hand[cards[0], np.arange(6400)], 1)
    np.add.at(expected, hand, hand / 12)
    pooled = [[*counts[1:6], counts[6:].sum()] for counts in (seen, expected)]
    assert stats.chisquare(*pooled).pvalue > 1e-5


@pytest.mark.parametrize("month", range(1, 13))
def test_robust_wins_its_fair_share_against_any_fixed_month(month):
    share, error = hero_share(3, ROBUST, ("tactical", "outlook", fixed(month)), 64_000)
    assert share - 3 * error > 1 / 3


@pytest.mark.parametrize(("players", "in_a_trial"), [(2, 0.94), (3, 0.82), (4, 0.66)])
def test_tactical_play_far_outdoes_loyal_play(players, in_a_trial):
    """A separate simulator's tactical player, written from the same description, won this much."""
    hero, field = ("tactical", "leader", fixed(1)), ("loyal", "leader", fixed(1))
    assert hero_share(players, hero, field, 6400)[0] > in_a_trial - 0.03
