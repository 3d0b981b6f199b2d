"""The random numbers are fair and independent, and the same compiled as in Python."""

import itertools
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from scipy import stats

from simlab.compiler import portable
from simlab.compiler.portable import below, fraction, random_bits
from simlab.engine import random_keys
from simlab.engine.block import LANES
from simlab.engine.random_keys import keys_of
from simlab.kit import Game, choosing, hidden, measure, public
from simlab.kit.declared import MOST_DECISIONS, MOST_SEATS
from simlab.kit.description import describe
from simlab.kit.registry import collecting
from tests.engine.support import assert_same_counts, final_fields, match_of, play, player

LAP = 2**16
KEYS = tuple(np.random.default_rng(1).integers(0, LAP, (4, 200_000)))
RARE = 1e-6  # there are some hundreds of tests at this level


def assert_independent(first, second, sizes=(2, 6, 32)):
    """Two arrays of 32 bits, as a pair of coins, of dice, and of larger dice."""
    for size in sizes:
        pairs = (first * size >> 32) * size + (second * size >> 32)
        assert stats.chisquare(np.bincount(pairs, minlength=size**2)).pvalue > RARE, size


def test_keys_come_from_splitmix64s_published_outputs():
    assert [random_keys._branch(1234567, number) for number in range(5)] == [
        6457827717110365317,
        3203168211198807973,
        9817491932198370423,
        4593380528125082431,
        16408922859458223821,
    ]


@pytest.mark.parametrize("lag", [1, 2, 3, 4, 7, 16, 256, 2**15, LAP, LAP + 1, 2 * LAP, 17 * LAP])
def test_two_draws_of_a_stream_are_independent(lag):
    assert_independent(random_bits(KEYS, 0, 1), random_bits(KEYS, 0, 1 + lag))


@pytest.mark.parametrize(
    ("stream", "lap"), [*((s, 0) for s in (1, 2, 3, 4, 8, 13, 24, 89, 233)), (0, 1), (1, 1)]
)
def test_two_streams_are_independent_even_where_their_first_rounds_meet(stream, lap):
    meeting = (1 - (stream + lap * portable.LAP_STEP) * portable.STREAM_STEP) % LAP
    for count in 1, 2, meeting:
        assert_independent(random_bits(KEYS, 0, 1), random_bits(KEYS, stream, lap * LAP + count))


def test_three_draws_in_a_row_are_independent():
    first, second, third = (below(KEYS, 0, count, 6) for count in (1, 2, 3))
    assert stats.chisquare(np.bincount(36 * first + 6 * second + third)).pvalue > RARE


@pytest.mark.parametrize("deal", range(3))
def test_the_draws_of_one_long_game_are_uniform_and_independent(deal):
    key, counts = keys_of(1, deal, 0)[1], np.arange(4 * LAP)
    bits, numbers = random_bits(key, 0, counts), fraction(key, 0, counts)
    assert numbers.min() >= 0 and numbers.max() < 1
    assert stats.kstest(numbers, "uniform").pvalue > RARE
    assert stats.kstest(numbers * LAP % 1, "uniform").pvalue > RARE
    assert_independent(bits[::2], bits[1::2])
    laps = bits.reshape(4, LAP)
    assert_independent(laps[::2].ravel(), laps[1::2].ravel())
    assert_independent(bits, random_bits(key, 1, counts))


@pytest.mark.parametrize("limit", [1, 3, 20, 120, 2**15 - 1])
def test_below_is_the_floor_of_a_fraction_times_the_limit(limit):
    np.testing.assert_array_equal(below(KEYS, 2, 5, limit), np.floor(fraction(KEYS, 2, 5) * limit))


def test_each_seat_decision_and_purpose_has_a_stream_that_the_dice_do_not_use():
    every = itertools.product(range(MOST_DECISIONS), range(MOST_SEATS), range(3))
    streams = [choosing.draw_for(None, *each, 1)[1] for each in every]
    assert len(set(streams)) == len(streams) and 0 < min(streams) < max(streams) < portable.LAP_STEP


@cache
def first_draws(seed, rotation):
    """Of the cards and of the dice, by deal."""
    both = np.array([keys_of(seed, deal, rotation) for deal in range(320 * LANES)])
    return [random_bits(tuple(key.T), 0, 1) for key in both.transpose(1, 0, 2)]


def test_rotations_share_their_cards_and_nothing_else():
    (cards, dice), (same_cards, other_dice) = first_draws(1, 0), first_draws(1, 1)
    np.testing.assert_array_equal(cards, same_cards)
    for first, second in itertools.combinations([cards, dice, other_dice, *first_draws(2, 0)], 2):
        assert_independent(first, second)


@pytest.mark.parametrize("purpose", [0, 1])
def test_deals_and_lanes_are_independent(purpose):
    bits = first_draws(1, 0)[purpose]
    by_lane = bits.reshape(-1, LANES)
    assert_independent(bits[::2], bits[1::2])
    assert_independent(by_lane[::2].ravel(), by_lane[1::2].ravel())
    correlations = np.corrcoef(by_lane.T)[np.triu_indices(LANES, 1)]
    assert stats.kstest(correlations * np.sqrt(len(by_lane)), "norm").pvalue > 1e-4


with collecting():

    class Dice(Game):
        class Rules:
            rolls: int = 1

        players = 1
        piles = hidden([[300] * 3] * 2)
        small, medium, large, cards = (measure() for _ in range(4))

        def run(self):
            for _ in range(self.rules.rolls):
                self.small += self.roll(100)
                self.medium += self.roll(30_000)
                self.large += self.roll(1_000_000)
            for _ in range(20):
                self.cards = 3 * (self.cards % 1000) + self.draw(self.piles[self.cards % 2])


def dice(rolls):
    game = describe(Dice)
    return match_of(game, [player(game)], {"rolls": rolls}, seed=2**63 + 5)


def test_compiled_code_gets_the_same_numbers_past_65536_draws():
    """So many that the low half of the bits carries into the small die's face now and then."""
    rolls, first = 45_000, 10**9 * LANES
    counts = play(dice(rolls), first + LANES, first)
    for lane in range(LANES):
        key = keys_of(2**63 + 5, first + lane, 0)[1]
        bits = random_bits(key, 0, np.arange(1, 3 * rolls + 1)).reshape(-1, 3)
        bits[:, 2] = portable.with_fourth_round(bits[:, 2])
        expected = ((bits * [100, 30_000, 1_000_000] >> 32) + 1).sum(axis=0)
        found = [counts[f"measure {name}"][lane] for name in ("small", "medium", "large")]
        assert found == expected.tolist()


def test_compiled_code_draws_from_each_pile_as_python_does():
    assert_same_counts(play(dice(2), LANES), play(replace(dice(2), compiled=False), LANES))


with collecting():

    class Handful(Game):
        class Rules:
            faces: int = 6

        players = 1
        dice = public([0] * 6)

        def run(self):
            self.dice[:5] = self.roll_dice(self.rules.faces, [1, 1, self.roll(2) == 1, 1, 1])
            self.dice[5] = self.roll(self.rules.faces)
            self.score[0] = sum([face * 7**die for die, face in enumerate(self.dice)])

    class LoadedHandful(Handful):
        def roll(self, faces):
            return max(super().roll(faces), super().roll(faces))


def handful(code, faces):
    game = describe(code)
    return match_of(game, [player(game)], {"faces": faces})


@pytest.mark.parametrize(
    ("code", "chances"), [(Handful, [1] * 6), (LoadedHandful, [1, 3, 5, 7, 9, 11])]
)
def test_dice_that_are_rolled_together_are_fair_and_independent(code, chances):
    (dice,) = final_fields(handful(code, 6), 300 * LANES, "dice")
    assert set(dice[2]) == set(range(7))
    dice, chances = dice[:, dice[2] > 0] - 1, np.array(chances) / sum(chances)
    for first, second in itertools.combinations(dice, 2):
        expected = np.outer(chances, chances).ravel() * len(first)
        assert stats.chisquare(np.bincount(6 * first + second), expected).pvalue > RARE


@pytest.mark.parametrize("faces", [1, 6, 63, 127, 128])
def test_compiled_code_rolls_dice_together_as_python_does(faces):
    """With many faces, the low half of the bits often carries into the second die."""
    match = handful(Handful, faces)
    assert_same_counts(play(match, 8 * LANES), play(replace(match, compiled=False), 8 * LANES))


def test_the_low_bits_of_two_large_rolls_in_a_row_are_independent():
    key = tuple(np.random.default_rng(2).integers(0, LAP, (4, 2_000_000)))

    def evenness(first, second):
        return stats.chisquare(np.bincount((first ^ second) % LAP, minlength=LAP)).pvalue

    assert evenness(*(below(key, 0, count, 2**30) for count in (1, 2))) > RARE
    # The control: with three rounds alone, the same rolls are seen to be related.
    assert evenness(*(random_bits(key, 0, count) >> 2 for count in (1, 2))) < RARE


with collecting():

    class AnyDie(Game):
        players = 1

        def run(self):
            self.score[0] = self.roll(32_760 + self.roll(16))


def test_compiled_code_rolls_as_python_does_on_both_sides_of_the_fourth_round():
    match = match_of(game := describe(AnyDie), [player(game)])
    assert_same_counts(play(match, 8 * LANES), play(replace(match, compiled=False), 8 * LANES))
