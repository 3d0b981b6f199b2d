"""What every built-in strategy of every game owes."""

from dataclasses import replace

from scipy import stats

from simlab.engine.block import WHOLE_WIN
from tests.engine.support import assert_near, assert_same_counts, play


def assert_seats_are_alike(match, deals):
    counts = play(replace(match, rotate=False), deals)
    for seat, shares in enumerate(counts["seat_share"], 1):
        assert_near(shares / WHOLE_WIN, counts["deals"], 1 / match.players, what=f"seat {seat}")


def assert_equally_common(counts):
    assert sum(counts) > 1000 and stats.chisquare(counts).pvalue > 1e-5, counts


def assert_same_in_python(match, deals):
    assert_same_counts(play(replace(match, compiled=False), deals), play(match, deals))
