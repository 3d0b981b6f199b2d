"""The built-in Miss Magix strategies. A new one is tested here by being registered."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from simlab.engine.block import WHOLE_WIN
from simlab.engine.in_python import move_by, new_game
from simlab.games import miss_magix
from simlab.games.miss_magix import NO_COLOUR, MissMagix
from simlab.kit.description import describe
from simlab.kit.registry import collecting
from tests.engine.built_ins import (
    assert_equally_common,
    assert_same_in_python,
    assert_seats_are_alike,
)
from tests.engine.support import (
    MISS_MAGIX,
    final_fields,
    hero_against,
    match_of,
    mean_and_error,
    play,
    player,
)
from tests.games.miss_magix.shadow import Shadow

# `nash` is for two players only and has to be solved first, so it has a test of its own.
every_built_in = pytest.mark.parametrize("name", sorted({*miss_magix.strategy.built_in} - {"nash"}))


def copies(name, players, rules=None, mistakes=0.0, **options):
    lineup = [player(MISS_MAGIX, name, mistakes=mistakes)] * players
    return match_of(MISS_MAGIX, lineup, rules, **options)


@pytest.mark.slow
@every_built_in
@pytest.mark.parametrize("players", [2, 3, 4])
def test_no_seat_is_favoured(name, players):
    assert_seats_are_alike(copies(name, players), 20_000)


def assert_colours_are_alike(match, cut_short=True):
    """One choice from each game, so that they are independent."""
    seen = np.zeros(3, int)
    for rounds in range(1, 6):
        rules = match.rules.model_copy(update={"max_rounds": rounds}) if cut_short else match.rules
        (colour,) = final_fields(replace(match, rules=rules, seed=rounds), 3200, "colour")
        seen += np.bincount(colour[rounds % match.players], minlength=3)
    assert_equally_common(seen)


@pytest.mark.slow
@every_built_in
def test_no_colour_is_favoured(name):
    assert_colours_are_alike(copies(name, 3))


@pytest.mark.slow
def test_nash_is_symmetric_and_the_same_in_python():
    match = copies("nash", 2, {"deck": (3, 3, 3)})
    assert_seats_are_alike(match, 20_000)
    assert_colours_are_alike(match, cut_short=False)
    assert_same_in_python(match, 8)


@pytest.mark.slow
@every_built_in
@pytest.mark.parametrize(("players", "mistakes"), [(2, 0.0), (3, 0.3), (4, 0.0)])
def test_python_plays_the_same_games(name, players, mistakes):
    assert_same_in_python(copies(name, players, mistakes=mistakes), 12 // players)


@pytest.mark.slow
@every_built_in
@pytest.mark.parametrize(
    "rules",
    [
        {"deck": (120, 0, 0), "display": 12, "die": (0, 0, 20), "max_rounds": 20},
        {"deck": (1, 2, 3), "display": 1, "die": (19, 1, 0), "empty_duels": True},
        {"deck": (5, 0, 5), "prize": "one", "ending": "empty_display", "max_rounds": 20},
    ],
)
def test_it_copes_with_odd_rules(name, rules):
    for players in (2, 4):
        Shadow(copies(name, players, rules, rotate=False, compiled=False)).check(0, 4)
    numbers = {
        option: value for option, value in rules.items() if not isinstance(value, str | bool)
    }
    assert_same_in_python(copies(name, 2, numbers, rotate=False), 4)


with collecting():

    class Banned(MissMagix):
        """Seat 1 starts with a ban."""

        class Rules:
            first_ban: int = 0

        def run(self):
            self.ban(0, self.rules.first_ban)
            super().run()


BANNED = describe(Banned)


def chances(strategy, position, mistakes=0.0):
    """How often seat 1 chooses each colour, in a game of one round with all cards on display."""
    display, players, ban = position
    game, rules = (MISS_MAGIX, {}) if ban is None else (BANNED, {"first_ban": ban})
    hero, field = player(game, strategy, mistakes=mistakes), player(game, "random")
    rules |= {"deck": display, "display": sum(display)}
    (colour,) = final_fields(hero_against(game, players, hero, field, rules), 12_800, "colour")
    return np.bincount(colour[0], minlength=3)


def facing(display, players=2, ban=None):
    return display, players, ban


@pytest.mark.parametrize(
    ("strategy", "position", "mistakes", "weights"),
    [
        ("random", facing((4, 0, 0)), 0, (1, 1, 1)),
        ("random", facing((4, 0, 0), ban=1), 0, (1, 0, 1)),
        ("any_pile", facing((3, 0, 1)), 0, (1, 0, 1)),
        ("greedy", facing((1, 2, 1)), 0, (0, 1, 0)),
        ("greedy", facing((2, 0, 2)), 0, (1, 0, 1)),
        ("greedy", facing((1, 2, 1), ban=1), 0, (1, 0, 1)),
        ("greedy", facing((0, 0, 4), ban=2), 0, (1, 1, 0)),
        ("greedy", facing((1, 2, 1)), 0.3, (1, 8, 1)),
        ("greedy", facing((1, 3, 0), ban=0), 0.2, (0, 9, 1)),
        ("greedy", facing((1, 3, 0)), 1, (1, 1, 1)),
        ("proportional", facing((1, 3, 0)), 0, (1, 3, 0)),
        ("proportional", facing((5, 4, 3), ban=0), 0, (0, 4, 3)),
        ("proportional", facing((0, 4, 0), ban=1), 0, (1, 0, 1)),
        (("proportional", {"power": 2}), facing((1, 2, 3)), 0, (1, 4, 9)),
        (("proportional", {"power": 0}), facing((1, 0, 3)), 0, (1, 0, 1)),
        (("proportional", {"power": -1}), facing((1, 0, 3)), 0, (3, 0, 1)),
        (("proportional", {"power": 0.5}), facing((1, 4, 0)), 0, (1, 2, 0)),
        (("proportional", {"power": 2}), facing((0, 4, 0), ban=1), 0, (1, 0, 1)),
        (("by_shape", {"three": 0.8}), facing((1, 1, 2), players=3), 0, (1, 1, 8)),
        (("by_shape", {"four": 0.6}), facing((2, 1, 1), players=4), 0, (3, 1, 1)),
    ],
)
def test_it_chooses_with_the_chances_that_it_promises(strategy, position, mistakes, weights):
    seen, weights = chances(strategy, position, mistakes), np.array(weights)
    assert not seen[weights == 0].any()
    if np.count_nonzero(weights) > 1:
        expected = weights[weights > 0] / weights.sum() * seen.sum()
        assert stats.chisquare(seen[weights > 0], expected).pvalue > 1e-5


def choices_in(name, players, stage):
    """Seat 1's in 64 deals, once `stage` has set up the game."""
    match, found = copies(name, players), set()
    for deal in range(64):
        game = new_game(match, deal, 0, None)
        stage(game)
        found.add(move_by(match.lineup[0].parts[0], game, "choose", 0, game.allowed(0)))
    return found


def test_for_the_lead_takes_the_pile_that_all_rivals_are_banned_from():
    def stage(game):
        game.display = 2, 2, 0
        for seat, ban in enumerate([NO_COLOUR, 1, 1]):
            game.ban(seat, ban)

    assert choices_in("for_the_lead", 3, stage) == {1}


@pytest.mark.parametrize(("rivals_chose", "choices"), [(0, {1, 2}), (1, {0})])
def test_the_learner_goes_where_its_rivals_have_not(rivals_chose, choices):
    def stage(game):
        game.display, game.colour = (2, 1, 1), (2,) + (rivals_chose,) * 3
        for _ in range(8):
            game.end_round()

    assert choices_in("learner", 4, stage) == choices


@pytest.mark.parametrize("name", ["by_shape", "for_the_lead", "learner"])
def test_thinking_beats_proportional_play(name):
    hero, field = player(MISS_MAGIX, name), player(MISS_MAGIX, "proportional")
    counts = play(hero_against(MISS_MAGIX, 3, hero, field), 6400)
    share, error = mean_and_error(counts["role_share"][0] / WHOLE_WIN, 3 * counts["deals"])
    assert share - 4 * error > 1 / 3
