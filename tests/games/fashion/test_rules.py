"""Fashion against the reference: game by game, and in distribution."""

import itertools
import random
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from scipy import stats

from simlab.engine.block import LANES, WHOLE_WIN
from simlab.engine.in_python import by_strategies, new_game
from simlab.games.fashion import BLUE, GREEN, PINK, RED, YELLOW, Fashion
from simlab.games.fashion.options import COLOUR_NAMES
from simlab.kit.description import describe
from simlab.kit.registry import collecting
from simlab.run.recording import GameRecorder
from tests.engine.shadow import after
from tests.engine.support import FASHION, assert_near, final_fields, match_of, play, player
from tests.games.fashion.shadow import Shadow, reference_rules
from tests.reference import fashion as reference
from tests.reference.victory import win_shares


def fixed(month):
    return "fixed", {"month": month}


RANDOM, ROBUST = ("random", "random", "random"), ("tactical", "outlook", "margin")
EARLY, LATE = ("loyal", "longest_suit", fixed(1)), ("random", "leader", fixed(24))
LINEUPS = st.lists(st.sampled_from([RANDOM, ROBUST, EARLY, LATE]), min_size=2, max_size=5)


@st.composite
def rule_options(draw):
    months = draw(st.integers(2, 24))
    cards = draw(st.just(5 * months) | st.integers(5 * months, 120))
    cuts = [0, *sorted(draw(st.lists(st.integers(0, cards), min_size=4, max_size=4))), cards]
    return {
        "deck": tuple(end - start for start, end in itertools.pairwise(cuts)),
        "months": months,
        "points": draw(st.tuples(st.integers(0, 9), st.integers(0, 9))),
        "one_colour_month": draw(st.sampled_from(["first_only", "both"])),
        "deadline": draw(st.sampled_from(["before_last_month", "own_turn"])),
    }


def table(lineup, rules=None, **options):
    return match_of(FASHION, [player(FASHION, *parts) for parts in lineup], rules, **options)


MOST_POINTS = {
    "deck": (0, 0, 0, 0, 120),
    "months": 24,
    "points": (9, 9),
    "one_colour_month": "both",
}


@settings(max_examples=80)
@given(rule_options(), LINEUPS, st.integers(0, 2**63), st.integers(0, 10**9), st.booleans())
@example(MOST_POINTS, [ROBUST, RANDOM], 0, 63, True)
@example(MOST_POINTS | {"deck": (120, 0, 0, 0, 0)}, [EARLY] * 5, 0, 0, True)
@example({"months": 2, "deadline": "own_turn"}, [LATE] * 5, 0, 0, True)
@example({"months": 2, "deck": (2, 2, 2, 2, 2), "points": (0, 0)}, [LATE, RANDOM], 0, 0, True)
@example({"months": 24, "deck": (24,) * 5, "points": (0, 9)}, [LATE, RANDOM, ROBUST], 0, 0, False)
def test_every_game_and_counter_is_the_references(rules, lineup, seed, first, rotate):
    roles = [sorted({*map(repr, lineup)}).index(repr(parts)) for parts in lineup]
    options = {"seed": seed, "rotate": rotate, "follows_race": True, "compiled": False}
    Shadow(table(lineup, rules, roles=roles, **options)).check(first, first + 1)


# Each of these is compiled. Between them they have every value of every text option.
COMPILED = [
    (2, {"deck": (20, 8, 8, 4, 0), "months": 6, "one_colour_month": "both"}),
    (3, {"months": 7, "points": (3, 3), "deadline": "own_turn"}),
    (5, {"deck": (3, 4, 5, 6, 7), "months": 5, "points": (1, 4)}),
]


@pytest.mark.slow
@pytest.mark.parametrize(("players", "rules"), [*COMPILED, (3, {})])
def test_full_blocks_are_the_references(players, rules):
    """Games lock at different times within a block, and must not disturb each other."""
    lineup = [RANDOM, ROBUST if not rules else EARLY, RANDOM, LATE, RANDOM][:players]
    counts = Shadow(table(lineup, rules, follows_race=True, rotate=bool(rules))).check(50, 130)
    *earlier, last = counts["role_locks"][0].any(axis=1)
    assert all(earlier) and last == ("deadline" not in rules)


def test_compiled_games_are_the_references_at_the_limits_of_the_options():
    rules = MOST_POINTS | {"deck": (120, 0, 0, 0, 0)}
    Shadow(table([EARLY] * 5, rules, follows_race=True)).check(63, 65)


@pytest.mark.parametrize("players", [2, 3, 4, 5])
def test_every_card_of_the_default_deck_reaches_the_table_once(players):
    match = table([RANDOM] * players)
    deck, hand, seen = final_fields(match, 640, "deck", "hand", "seen_before")
    assert not deck.any() and not hand.any() and (seen == 12).all()
    assert (play(match, 640)["seat_share"].sum(axis=0) == 10 * WHOLE_WIN * players).all()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("deadline", "compiled"), [("before_last_month", True), ("own_turn", False)]
)
def test_the_recorded_facts_are_the_references(deadline, compiled):
    lineup, expected = [RANDOM, LATE, RANDOM, EARLY, LATE], {}
    match = table(lineup, {"deadline": deadline}, rotate=False, compiled=compiled)

    def note(game, seat, decision, taken):
        if decision == "pick":
            others = [game.points[colour] for colour in game.free_colours() if colour != taken]
            lead = game.points[taken] - max(others) if others else np.nan
            expected[len(shadow.games), seat + 1] = COLOUR_NAMES[taken], game.month, lead

    shadow, recorder = Shadow(replace(match, compiled=False), note), GameRecorder(match)
    shadow.check(0, LANES)
    play(match, LANES, watcher=recorder.watch)
    rows = recorder.rows()
    facts = rows[["game", "seat", "colour", "lock_month", "lock_lead"]].tolist()
    np.testing.assert_equal({row[:2]: row[2:] for row in facts}, expected)
    assert rows["score"].tolist() == [score for game in shadow.games for score in game.scores]


def staged(rules=None, players=2):
    match = table([("random", "leader", fixed(12))] * players, rules)
    return new_game(match, 0, 0, by_strategies(match, 0))


def points_for(rows, rules):
    game, gains = staged(rules), []
    for row in rows:
        game.row, game.points = row, [0] * 5
        game.score_month()
        gains.append(list(game.points))
    return gains


with collecting():

    class OneRow(Fashion):
        """It scores one row of any five cards."""

        def run(self):
            for _ in range(5):
                self.row.append(self.roll(5) - 1)
            self.score_month()


@pytest.mark.parametrize("rules", [{}, {"points": (9, 4), "one_colour_month": "both"}])
def test_compiled_code_scores_all_3125_rows_as_the_reference_does(rules):
    game = describe(OneRow)
    match = match_of(game, [player(game, *RANDOM)] * 2, rules)
    found = np.unique(np.vstack(final_fields(match, 48_000, "row", "points")).T, axis=0).tolist()
    rows = itertools.product(range(5), repeat=5)
    assert found == [[*row, *reference.score_row(row, reference.Rules(**rules))] for row in rows]


@pytest.mark.parametrize("one_colour_month", ["first_only", "both"])
@pytest.mark.parametrize("points", [(2, 1), (9, 9), (0, 4), (5, 0)])
def test_all_3125_rows_are_scored_as_the_reference_scores_them(points, one_colour_month):
    rules = {"points": points, "one_colour_month": one_colour_month}
    rows = list(itertools.product(range(5), repeat=5))
    expected = [reference.score_row(row, reference.Rules(**rules)) for row in rows]
    assert points_for(rows, rules) == expected


@pytest.mark.parametrize(
    ("row", "rules", "gains"),
    [
        ([RED, RED, RED, BLUE, PINK], {}, {RED: 2, PINK: 1}),
        ([RED, BLUE, BLUE, RED, PINK], {}, {RED: 2, BLUE: 1}),
        ([RED, RED, PINK, BLUE, BLUE], {}, {BLUE: 2, RED: 1}),
        ([PINK, BLUE, RED, YELLOW, GREEN], {}, {GREEN: 2, YELLOW: 1}),
        ([GREEN, GREEN, PINK, RED, YELLOW], {}, {GREEN: 2, YELLOW: 1}),
        ([YELLOW, RED, RED, RED, RED], {}, {RED: 2, YELLOW: 1}),
        ([BLUE] * 5, {}, {BLUE: 2}),
        ([BLUE] * 5, {"one_colour_month": "both"}, {BLUE: 3}),
    ],
)
def test_ties_and_the_one_colour_month(row, rules, gains):
    expected = [gains.get(colour, 0) for colour in range(5)]
    assert points_for([row], rules)[0] == expected
    assert reference.score_row(row, reference.Rules(**rules)) == expected


def last_two_months(deadline):
    """Three players who wait until forced: "2" is seat 2's card, "L2" their lock, "-" the deck."""
    game, events = staged({"deadline": deadline}, players=3), []
    words = {
        "draw": lambda pile: "-",
        "play_card": lambda seat: f"{seat + 1}",
        "take_colour": lambda seat: f"L{seat + 1}",
        "score_month": lambda: "|",
    }
    for method, word in words.items():
        after(game, method, lambda _, *given, word=word: events.append((game.month, word(*given))))
    game.run()
    return " ".join(word for month, word in events if month > 10), game.lock_month


def test_the_forced_lock_comes_before_the_last_month_in_its_turn_order():
    assert last_two_months("before_last_month") == (
        "- - 2 3 1 | L3 L1 L2 - - 3 1 2 |",
        [12] * 3,
    )


def test_the_own_turn_deadline_falls_in_the_last_month_but_one():
    assert last_two_months("own_turn") == ("- - L2 2 L3 3 L1 1 | - - 3 1 2 |", [11] * 3)


def test_a_scripted_last_card_draws_level():
    """Seat 1's blue breaks the tie in the row, and blue draws level with red at 12 points."""
    game = staged()
    game.colour, game.month, game.points = (BLUE, RED), 12, (4, 4, 11, 10, 4)
    game.row, game.hand[0][BLUE] = (BLUE, RED, PINK, RED), 1
    game.take_turn(0)
    game.score_month()
    assert [game.final_score(seat) for seat in game.seats] == [12, 12]


def test_the_deal_is_fair():
    """Of twelve cards, each hand gets two and six are turned up. Three are yellow."""
    seen, match = Counter(), table([EARLY] * 2, {"deck": (3, 0, 9, 0, 0), "months": 2})
    for deal in range(8000):
        game = new_game(match, deal, 0, None)
        game.deal()
        turned_up = [game.draw(game.deck) == YELLOW for _ in range(6)]
        seen[game.hand[0][YELLOW], game.hand[1][YELLOW], *turned_up] += 1
    ways = Counter()
    for places in itertools.combinations(range(12), 3):
        cards = [place in places for place in range(12)]
        ways[sum(cards[:2]), sum(cards[2:4]), *cards[4:10]] += 1
    assert seen.keys() == ways.keys()
    expected = [ways[deal] / ways.total() * seen.total() for deal in seen]
    assert stats.chisquare(list(seen.values()), expected).pvalue > 1e-4


@pytest.mark.slow
@pytest.mark.parametrize(("players", "rules"), COMPILED)
def test_the_reference_playing_for_itself_gets_the_same_averages(players, rules):
    months = rules["months"]
    names = [("loyal", "longest_suit", 2), ("random", "leader", months), ("loyal", "leader", 3)]
    names = (names * 2)[:players]
    match = table(
        [(a, b, fixed(month)) for a, b, month in names], rules, rotate=False, follows_race=True
    )
    counts = play(match, 100_000)

    lineup = [
        reference.Strategy(reference.PLAYS[a], reference.PICKS[b], reference.fixed(month))
        for a, b, month in names
    ]
    rng, rules = random.Random(players), reference_rules(match.rules)
    played = [reference.play(players, rules, lineup, rng) for _ in range(2000)]
    shares = np.array([win_shares(game.scores) for game in played], float)
    scores = np.array([game.scores for game in played], float)
    for seat in range(players):
        for sums, sample in (
            (counts["seat_share"] / WHOLE_WIN, shares),
            (counts["role_score"], scores),
        ):
            mean, error = sample[:, seat].mean(), stats.sem(sample[:, seat])
            assert_near(sums[seat], counts["deals"], mean, error, f"seat {seat + 1}")
