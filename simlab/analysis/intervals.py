"""95% intervals in which the deal, not the game, is the sample. Lanes are always the last axis."""

from typing import NamedTuple

import numpy as np
from scipy import special

ALPHA = 0.05
_Z = float(special.ndtri(1 - ALPHA / 2))
# Squared deviation credited to the sample in advance, so that seeing no spread proves little.
_PRIOR_SPREAD = 0.5
# Below this many effective successes, Wilson's bound comes too close to the estimate.
_FEW = 3
_ROUNDING = 2e-16  # each of 64 lanes has a 64th of the error, so this leaves room for a few steps


class Estimate(NamedTuple):
    value: np.ndarray
    low: np.ndarray
    high: np.ndarray

    def columns(self, value: str, bounds: str = "ci") -> dict[str, np.ndarray]:
        return {value: self.value, f"{bounds}_low": self.low, f"{bounds}_high": self.high}

    def over(self, divisor: np.ndarray | int) -> "Estimate":
        return Estimate(self.value / divisor, self.low / divisor, self.high / divisor)


def ratio(sums: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Sums over counts, and NaN where nothing was counted."""
    return sums / np.where(counts > 0, counts, np.nan)


def critical_value(batches: np.ndarray, comparisons: np.ndarray | int = 1) -> np.ndarray:
    """Student's t for a two-sided test, with Bonferroni's correction. One batch counts as two."""
    # The quantile is slow to find, and few of the arguments differ.
    pairs = np.maximum(batches - 1, 1) + 1j * np.maximum(comparisons, 1)
    distinct, places = np.unique(pairs, return_inverse=True)
    quantiles = -special.stdtrit(distinct.real, ALPHA / 2 / distinct.imag)
    return quantiles[places].reshape(np.shape(pairs))


def linearise(sums: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A ratio of sums, and each lane's part in its error, whose squares sum to its variance."""
    total, used = counts.sum(-1), np.count_nonzero(counts, axis=-1)
    value = ratio(sums.sum(-1), total)
    errors = sums - value[..., None] * counts
    errors *= ratio(np.sqrt(used / np.maximum(used - 1, 1)), total)[..., None]
    return value, errors


def sum_of_squares(errors: np.ndarray) -> np.ndarray:
    return np.einsum("...i,...i->...", errors, errors)


def share_interval(sums: np.ndarray, squares: np.ndarray, deals: np.ndarray, most: int) -> Estimate:
    """The mean over deals of something between 0 and `most`, as a part of `most`."""
    share = ratio(sums, deals * most)
    spread = np.maximum(squares / most**2 - deals * share**2, 0)
    return wilson(share, spread, deals, _Z)


def rate_interval(
    hits: np.ndarray, trials: np.ndarray, deals: np.ndarray, comparisons: np.ndarray | int = 1
) -> Estimate:
    """A rate between 0 and 1, where one deal may hold any number of correlated trials."""
    rate, errors = linearise(hits, trials)
    rate = np.minimum(rate, 1)  # weighted sums may round past it
    samples = np.maximum(np.minimum(_deals_with(trials, deals), deals.sum(-1)), 1)
    spread = sum_of_squares(errors) * samples * (samples - 1)
    z = critical_value(np.count_nonzero(deals, axis=-1), comparisons)
    return wilson(rate, spread, samples, z)


def mean_interval(
    sums: np.ndarray,
    counts: np.ndarray,
    by_chance: np.ndarray | bool = True,
    least: float = -np.inf,
    comparisons: np.ndarray | int = 1,
) -> Estimate:
    """A mean of numbers that have no upper limit. One lane alone gives no interval.

    If chance was at work and the number never varied, nothing bounds what a rare game may give.
    """
    mean, errors = linearise(sums, counts)
    used = np.count_nonzero(counts, axis=-1)
    margin = critical_value(used, comparisons) * np.sqrt(sum_of_squares(errors))
    margin = np.where(by_chance & never_varied(errors, mean), np.inf, margin)
    margin = np.where(used > 1, margin, np.nan)
    return Estimate(mean, (mean - margin).clip(least), mean + margin)


def never_varied(errors: np.ndarray, size: np.ndarray) -> np.ndarray:
    """Whether the errors are no more than the rounding of numbers of this size."""
    return np.sqrt(sum_of_squares(errors)) <= _ROUNDING * np.abs(size)


def rarest_seen(deals: int) -> float:
    """The smallest chance of an outcome that so many deals will show, in 19 runs of 20."""
    return 1 - ALPHA ** (1 / deals)


def _deals_with(trials: np.ndarray, deals: np.ndarray) -> np.ndarray:
    """About how many deals the trials come from, going by the lanes that they leave empty."""
    lanes, filled = trials.shape[-1], np.count_nonzero(trials, axis=-1)
    with np.errstate(divide="ignore"):
        by_lanes = -lanes * np.log1p(-filled / lanes)
    # A short tournament has many deals in each of a few lanes, and none in the rest.
    no_gaps = (filled > 1) & (filled == np.count_nonzero(deals, axis=-1))
    return np.minimum(np.where(no_gaps, np.inf, by_lanes), trials.sum(-1))


def wilson(
    share: np.ndarray, spread: np.ndarray, samples: np.ndarray, z: np.ndarray | float
) -> Estimate:
    """Wilson's interval for as many coin flips as would be equally precise."""
    spread_of_coins = (samples - 1) * share * (1 - share)
    flips = samples * (spread_of_coins + _PRIOR_SPREAD) / (spread + _PRIOR_SPREAD)
    return Estimate(share, _lower_bound(share, flips, z), 1 - _lower_bound(1 - share, flips, z))


def _lower_bound(share: np.ndarray, flips: np.ndarray, z: np.ndarray | float) -> np.ndarray:
    heads = np.asarray(share * flips)
    root = z * np.sqrt(heads * (1 - share) + z**2 / 4)
    # The usual form, rearranged so that no heads give exactly 0.
    low = np.asarray(heads * share / (heads + z**2 / 2 + root))
    few = (heads > 0) & (heads < _FEW)
    poisson = special.gammaincinv(heads[few], ALPHA) / np.asarray(flips)[few]
    low[few] = np.minimum(low[few], poisson)
    return low
