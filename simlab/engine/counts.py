"""A match's integer sums: one row for each counter that it uses, one column for each lane."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from simlab.engine.lanes import LANES
from simlab.engine.layout import Layout
from simlab.engine.match import Match

_ROW_BYTES = LANES * 4


@dataclass(frozen=True, eq=False)
class Counters:
    """Where each counter is, in the block's tally and in a match's counts."""

    tally_rows: np.ndarray
    places: dict[str, tuple[slice, tuple[int, ...]]]

    def pick(self, counts: np.ndarray, name: str) -> np.ndarray:
        """One counter of many matches: (match, its own dimensions..., lane)."""
        rows, shape = self.places[name]
        return counts[:, rows].reshape(len(counts), *shape, LANES)


def counters_of(match: Match) -> Counters:
    extent = match.kernel.extent(match.rules, match.players)
    common = match.players, max(match.roles) + 1, int(match.follows_race)
    return _counters(match.kernel.block.fields["tally"].of, *common, *extent.items())


@cache
def _counters(
    tally: type[Layout], seats: int, roles: int, balance: int, *own: tuple[str, int]
) -> Counters:
    extent = {"seats": seats, "roles": roles, "balance": balance} | dict(own)
    rows: list[int] = []
    places = {}
    for name, field in tally.fields.items():
        shape = tuple(extent[dimension.name] for dimension in field.dimensions)
        every = np.arange(field.dtype.itemsize // _ROW_BYTES).reshape(field.shape)
        used = every[tuple(map(slice, shape))].ravel() + tally.offsets[name] // _ROW_BYTES
        places[name] = slice(len(rows), len(rows) + len(used)), shape
        rows.extend(used)
    return Counters(np.array(rows), places)
