"""How precisely a cell is known, which is what `precision` stops it by."""

import math
from collections.abc import Sequence

import numpy as np

from simlab.analysis.intervals import Estimate
from simlab.analysis.sums import gather
from simlab.plan import Outcome


def widest(*shares: Estimate) -> np.ndarray:
    """The largest half-width among these intervals, by cell."""
    return np.max([(share.high - share.low).max(-1) for share in shares], axis=0) / 2


def half_width(outcomes: Sequence[Outcome]) -> float:
    """Half the width of the widest interval that a role or a seat has in one cell."""
    main = [outcome for outcome in outcomes if outcome.fixture.purpose == "main"]
    if not main or not all(outcome.deals for outcome in main):
        return math.inf
    (sums,) = gather(main)
    return float(widest(sums.role_shares(), sums.seat_shares())[0])
