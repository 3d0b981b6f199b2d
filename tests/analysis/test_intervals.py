import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from simlab.analysis.intervals import mean_interval, rate_interval, share_interval


def of_deals(shares):
    """Both methods' intervals for these shares of single deals."""
    shares = np.array(shares, float)
    lane = np.arange(len(shares)) % 64
    sums, deals = np.bincount(lane, shares, 64), np.bincount(lane, minlength=64)
    by_squares = share_interval(shares.sum(), (shares**2).sum(), np.array(len(shares)), 1)
    return by_squares, rate_interval(sums, deals, deals)


@pytest.mark.parametrize(("wins", "deals"), [(0, 50), (50, 50), (300, 1000), (9900, 10_000)])
def test_coin_flips_give_wilsons_interval(wins, deals):
    found, _ = of_deals([1] * wins + [0] * (deals - wins))
    wilson = stats.binomtest(wins, deals).proportion_ci(method="wilson")
    assert (found.low, found.high) == pytest.approx(tuple(wilson), abs=2e-5)


def test_many_deals_give_the_usual_interval_of_a_mean():
    shares = np.random.default_rng(1).choice([0, 1 / 3, 2 / 3], 50_000)
    found, _ = of_deals(shares)
    assert (found.high - found.low) / 2 == pytest.approx(1.96 * stats.sem(shares), rel=1e-3)


@given(st.lists(st.sampled_from([0, 1 / 4, 1 / 3, 1 / 2, 1]), min_size=1, max_size=150))
def test_an_interval_holds_its_estimate_and_is_never_a_point(shares):
    for value, low, high in of_deals(shares):
        assert 0 <= low <= value <= high <= 1
        assert high - low > 1 / len(shares) / 2


@pytest.mark.parametrize("deals", [1, 2, 10, 1000])
@pytest.mark.parametrize("share", [0, 1 / 3, 1 / 2, 1])
def test_no_spread_leaves_room_for_a_rare_deal(share, deals):
    unseen = 1 - 0.2 ** (1 / deals)  # so rare a deal is missed one time in five
    for _, low, high in of_deals([share] * deals):
        assert low <= share - unseen * share
        assert high >= share + unseen * (1 - share)
        assert high - low < 4.1 / deals


@pytest.mark.parametrize("deals", [10, 100, 5000])
def test_rare_wins_are_covered_at_every_chance(deals):
    """Exactly, by the binomial. Plain Wilson falls to 84% near one expected win in six runs."""
    wins, chances = np.arange(deals + 1), np.linspace(0.01, 8, 400)[:, None] / deals
    found = share_interval(wins, wins, np.array(deals), 1)
    inside = (found.low <= chances) & (chances <= found.high)
    covered = (stats.binom.pmf(wins, deals, chances) * inside).sum(1)
    assert covered.min() > 0.91
    assert covered.mean() > 0.945


def test_trials_that_repeat_within_a_deal_add_nothing():
    hits, deals = np.random.default_rng(2).binomial(40, 0.3, 64), np.full(64, 40)
    once, repeated = (np.array(rate_interval(n * hits, n * deals, deals)) for n in (1, 5))
    assert repeated == pytest.approx(once)


def test_a_mean_of_single_deals_has_students_interval():
    values = np.random.default_rng(3).poisson(9, 12)
    found = mean_interval(np.pad(values, (0, 52)), np.pad(np.ones(12), (0, 52)))
    student = stats.ttest_1samp(values, 0).confidence_interval()
    assert (found.low, found.high) == pytest.approx(tuple(student))


@pytest.mark.filterwarnings("error")
def test_what_cannot_be_known_is_nan():
    nothing, one = np.zeros(64), np.eye(64)[0]
    assert np.isnan(rate_interval(nothing, nothing, np.ones(64))).all()
    assert np.isnan(mean_interval(nothing, nothing)).all()
    assert mean_interval(9 * one, one) == pytest.approx((9, np.nan, np.nan), nan_ok=True)
