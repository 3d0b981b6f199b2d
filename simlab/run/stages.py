"""`precision`: how far a cell is played before its intervals are looked at again.

The stages follow from the counts alone, so a cell stops at the same deal on any workers, and
whether or not the run was interrupted. Deals are those of the cell's longest fixture.
"""

import math

from simlab.engine.block import LANES
from simlab.plan import Cell, Fixture

_FIRST_STAGE = 4 * LANES  # fewer deals say too little about the spread to stop on
_MOST_GROWTH = 8
# Aiming a little past the estimate makes most cells stop at a size fixed beforehand, rather than
# at the first look that happens to be narrow, which would favour intervals that are too narrow.
_MARGIN = 1.1


def ceiling(cell: Cell) -> int:
    return max([fixture.deals for fixture in cell.fixtures])


def first_stage(cell: Cell) -> int:
    return ceiling(cell) if cell.precision is None else min(ceiling(cell), _FIRST_STAGE)


def next_stage(cell: Cell, deals: int, half_width: float) -> int:
    assert cell.precision is not None
    excess = half_width / cell.precision
    growth = min(_MOST_GROWTH, _MARGIN * excess * excess)  # NaN gives the most
    return min(ceiling(cell), math.ceil(deals * growth / LANES) * LANES)


def deals_at(stage: int, cell: Cell, fixture: Fixture) -> int:
    """All fixtures of a cell advance by the same fraction."""
    if cell.precision is None:
        return fixture.deals
    return -(-stage * fixture.deals // ceiling(cell))
