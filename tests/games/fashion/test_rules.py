"""The Fashion kernel against the reference: game by game, and in distribution."""

import itertools
import random
from collections import Counter

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from scipy import stats
from simlab.engine.lanes import LANES, NOTHING

from simlab.engine.runner import Runner
from simlab.games.fashion import BLUE, GREEN, PINK, RED, YELLOW
from simlab.games.fashion.options import (
    CARD_PLAYED,
    CARD_TURNED,
    COLOUR_NAMES,
    LOCKED,
    MONTH_SCORED,
    PICK,
)
from simlab.games.fashion.position import Position
from tests.engine.support import FASHION, assert_near, match_of, play, player
from tests.games.fashion.shadow import Shadow, by_colour, reference_rules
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
    match = table(lineup, rules, roles=roles, seed=seed, rotate=rotate, follows_race=True)
    shadow = Shadow(match)
    shadow.check(first, first + 3)
    for game in shadow.games:
        reached_the_table = by_colour([card for row in game.rows for card in row])
        assert (np.array(reached_the_table) <= match.rules.deck).all()


@pytest.mark.parametrize("deadline", ["before_last_month", "own_turn"])
def test_full_blocks_are_the_references(deadline):
    """Games lock at different times within a block, and must not disturb each other."""
    shadow = Shadow(table([RANDOM, ROBUST, RANDOM], {"deadline": deadline}, follows_race=True))
    counts = shadow.check(30, 160)
    assert counts["locks"][0, :11].any(axis=1).all()
    assert counts["locks"][0, 11].any() == (deadline == "before_last_month")


@pytest.mark.parametrize("players", [2, 3, 4, 5])
def test_every_card_of_the_default_deck_reaches_the_table_once(players):
    rows = []

    def watch(t, event, _):
        if event == MONTH_SCORED:
            rows.append(t.now.row.copy())

    counts = play(table([RANDOM] * players), 640, watcher=watch, moves=True)
    games = np.reshape(rows, (10 * players, 60, LANES))
    for colour in range(5):
        assert ((games == colour).sum(axis=1) == 12).all()
    assert (counts["seat_share"].sum(axis=0) == 600 * players).all()


@pytest.mark.parametrize("deadline", ["before_last_month", "own_turn"])
def test_the_recorded_facts_are_the_references(deadline):
    match = table([RANDOM, LATE, RANDOM, ROBUST, LATE], {"deadline": deadline}, rotate=False)
    expected, facts = {}, {}

    def note(game, seat, part, taken, player):
        if part == PICK:
            others = [game.points[colour] for colour in game.free_colours() if colour != taken]
            lead = game.points[taken] - max(others) if others else np.nan
            expected[seat, len(shadow.games)] = COLOUR_NAMES[taken], game.month, lead

    shadow = Shadow(match, note)
    shadow.check(0, LANES)
    play(match, LANES, watcher=lambda t, *_: facts.update(match.kernel.facts(t)))
    names = "colour", "lock_month", "lock_lead"
    found = {place: tuple(facts[name][place] for name in names) for place in np.ndindex(5, LANES)}
    np.testing.assert_equal(found, expected)


def points_for(rows, rules):
    """What the kernel gives for rows that are put on its table in place of the real ones."""
    rows, gains = np.resize(rows, (-(-len(rows) // LANES), LANES, 5)), []

    def watch(t, event, _):
        if event == CARD_PLAYED and t.now.placed == 5:
            t.now.row, t.now.points = rows[len(gains) % len(rows)].T, 0
        elif event == MONTH_SCORED:
            gains.append(t.now.points.T.tolist())

    match = table([EARLY] * 2, rules, rotate=False)
    play(match, LANES * -(-len(rows) // 12), watcher=watch, moves=True)
    return [gain for block in gains for gain in block]


@pytest.mark.parametrize("one_colour_month", ["first_only", "both"])
@pytest.mark.parametrize("points", [(2, 1), (9, 9), (0, 4), (5, 0)])
def test_all_3125_rows_are_scored_as_the_reference_scores_them(points, one_colour_month):
    rules = {"points": points, "one_colour_month": one_colour_month}
    rows = list(itertools.product(range(5), repeat=5))
    expected = [reference.score_row(row, reference.Rules(**rules)) for row in rows]
    assert points_for(rows, rules)[:3125] == expected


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
    events = []

    def watch(t, event, seat):
        words = {CARD_TURNED: "-", CARD_PLAYED: f"{seat + 1}", LOCKED: f"L{seat + 1}"}
        if t.now.months_played >= 10 and event in (*words, MONTH_SCORED):
            events.append(words.get(event, "|"))

    match = table([("random", "leader", fixed(12))] * 3, {"deadline": deadline}, rotate=False)
    counts = play(match, 1, watcher=watch, moves=True)
    return " ".join(events), counts["locks"].sum(axis=(0, 2)).tolist()


def test_the_forced_lock_comes_before_the_last_month_in_its_turn_order():
    assert last_two_months("before_last_month") == (
        "- - 2 3 1 | L3 L1 L2 - - 3 1 2 |",
        [0] * 11 + [3],
    )


def test_the_own_turn_deadline_falls_in_the_last_month_but_one():
    assert last_two_months("own_turn") == ("- - L2 2 L3 3 L1 1 | - - 3 1 2 |", [0] * 10 + [3, 0])


def test_a_scripted_last_card_shares_the_victory():
    """Seat 1's blue breaks the tie in the row, and blue draws level with red at 12 points."""
    match = table([EARLY] * 2, rotate=False)
    position = Position(
        match.rules,
        colour=(BLUE, RED),
        lock_month=(11, 1),
        hand=(0, 0, 0, 1, 0),
        months_played=11,
        row=(BLUE, RED, PINK, RED),
        points=(4, 4, 11, 10, 4),
        seen_before=(12, 12, 10, 10, 11),
    )
    runner = Runner(match.kernel)
    runner.seat(match)
    position.load(runner.block)
    runner.play(match, 0, LANES)
    assert (runner.block.score[:2] == 12).all()
    assert (runner.block.share[:2] == 30).all()
    assert (runner.block.now.colour[2:] == NOTHING).all()


def test_the_deal_is_fair():
    """Of twelve cards, each hand gets two and six are turned up. Three are yellow."""
    seen = Counter()

    def watch(t, event, _):
        yellows = np.concatenate([t.start.hand[:2, YELLOW], t.deck[:6] == YELLOW])
        seen.update(map(tuple, yellows.T.tolist()))

    rules = {"deck": (3, 0, 9, 0, 0), "months": 2}
    play(table([EARLY] * 2, rules, rotate=False), 32_000, watcher=watch)
    ways = Counter()
    for places in itertools.combinations(range(12), 3):
        cards = [place in places for place in range(12)]
        ways[sum(cards[:2]), sum(cards[2:4]), *cards[4:10]] += 1
    assert seen.keys() == ways.keys()
    expected = [ways[deal] / ways.total() * seen.total() for deal in seen]
    assert stats.chisquare(list(seen.values()), expected).pvalue > 1e-4


@pytest.mark.parametrize(
    ("players", "rules"),
    [
        (2, {"deck": (20, 8, 8, 4, 0), "months": 6, "one_colour_month": "both"}),
        (3, {"months": 7, "points": (3, 3), "deadline": "own_turn"}),
        (5, {"deck": (3, 4, 5, 6, 7), "months": 5, "points": (1, 4)}),
    ],
)
def test_the_reference_playing_for_itself_gets_the_same_averages(players, rules):
    months = rules["months"]
    names = [("loyal", "longest_suit", 2), ("random", "leader", months), ("loyal", "leader", 3)]
    names = (names * 2)[:players]
    match = table([(a, b, fixed(month)) for a, b, month in names], rules, rotate=False)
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
        for sums, sample in ((counts["seat_share"] / 60, shares), (counts["role_score"], scores)):
            mean, error = sample[:, seat].mean(), stats.sem(sample[:, seat])
            assert_near(sums[seat], counts["deals"], mean, error, f"seat {seat + 1}")
