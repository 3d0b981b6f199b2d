"""An expert's exam: what a challenger gains by taking its place in one seat, on the same deals."""

import json
import math
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from simlab.engine.match import Match, Player
from simlab.engine.runner import Runner
from simlab.learn import seating
from simlab.learn.network import Network

ALLOWED = 0.05  # of win share. For a score it is a tenth of its deviation, as it is for a coin.
_FIRST_DEAL = 1 << 48  # so that neither training nor a sweep has seen them
_DEALS_IN_PYTHON = 256
_Z = 1.96
_PRIOR_SPREAD = 0.5  # so that seeing no difference in a few deals proves little


class Mark(NamedTuple):
    """One challenger's result in one seat: in win share, or in points in a game for score."""

    challenger: str
    seat: int  # from 1; the first seat, if the challenger fills a team
    gain: float
    ci_low: float
    ci_high: float
    allowed: float
    expert_gets: float  # in that seat, among copies of itself
    rivals_gain: float  # what each of the other seats gains

    @property
    def passed(self) -> bool:
        return self.ci_low <= self.allowed


def outcomes(runner: Runner, match: Match, lineup: Iterable[Player], deals: int) -> np.ndarray:
    """Plays the line-up, for results by side and deal. Python code gets fewer deals."""
    match = replace(match, lineup=tuple(lineup), rotate=False)
    if not (in_lanes := seating.fits_lanes(runner, match)):
        deals = min(deals, _DEALS_IN_PYTHON)
    found = np.zeros((len(match.sides), deals))

    def ended(won: np.ndarray, scores: np.ndarray, numbers: np.ndarray) -> None:
        values = scores if match.is_scored else won
        values = np.array([sum(values[seat] for seat in side) / len(side) for side in match.sides])
        found[:, numbers[numbers >= 0] - _FIRST_DEAL] = values[:, numbers >= 0]

    seating.play(runner, match, range(_FIRST_DEAL, _FIRST_DEAL + deals), in_lanes, ended)
    return found


def _mean(values: np.ndarray) -> float:
    return math.fsum(values.ravel().tolist()) / max(values.size, 1)


def lost_side(match: Match, usual: np.ndarray) -> int | None:
    """The side that hardly ever wins, if the game has two sides and one is like that."""
    shares = list(map(_mean, usual))
    is_lopsided = len(match.sides) == 2 and not match.is_scored and min(shares) < ALLOWED
    return shares.index(min(shares)) if is_lopsided else None


def mark(match: Match, name: str, side: int, theirs: np.ndarray, usual: np.ndarray) -> Mark:
    """`theirs` are the outcomes with the challenger on that side, and `usual` those without."""
    deals, own = theirs.shape[1], _mean(usual[side])
    gains = theirs - usual[:, :deals]
    gain, size = _mean(gains[side]), 1.0
    if match.is_scored:
        size = 2 * math.sqrt(_mean(np.square(usual[side] - own)))
    variance = _mean(np.square(gains[side] - gain)) + _PRIOR_SPREAD * (size or 1) ** 2 / deals
    reach, others = _Z * math.sqrt(variance / (deals - 1)), _mean(np.delete(gains, side, axis=0))
    seat = match.sides[side][0]
    return Mark(name, seat + 1, gain, gain - reach, gain + reach, ALLOWED * size, own, others)


def with_marks(network: Network, marks: list[Mark]) -> Network:
    return network | {"exam": np.array(json.dumps([each._asdict() for each in marks]))}


def marks_of(network: Network) -> list[Mark]:
    return [Mark(**each) for each in json.loads(str(network.get("exam", [])))]
