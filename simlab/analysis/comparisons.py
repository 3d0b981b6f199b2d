"""Paired comparisons, from the sums that a run keeps by batch."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
from scipy import special

from simlab.analysis.intervals import (
    ALPHA,
    Estimate,
    critical_value,
    linearise,
    never_varied,
    sum_of_squares,
    wilson,
)
from simlab.errors import InputError, ResultsError

BATCHES = 64
MEASURE = "measure_"  # starts the column of a game's own measure
_BY_SCORE = {"seat_1": "seat_score_1", "random_wins": "random_score"}  # where that is the objective
# The table and the column that each measure is read from.
_SUMS = {
    "win_share": ("batches", "wins"),
    "mean_score": ("batches", "score"),
    "tie_rate": ("cell_batches", "ties"),
    "seat_advantage": ("cell_batches", "seat_1"),
    "mean_rounds": ("cell_batches", "rounds"),
    "comeback_rate": ("cell_batches", "comebacks"),
    "skill_edge": ("cell_batches", "random_wins"),
}
MEASURES = tuple(_SUMS)
RATES = "win_share", "tie_rate", "seat_advantage", "comeback_rate", "skill_edge"


@dataclass(frozen=True)
class Difference:
    """One cell's figure minus another's, with its 95% interval."""

    share_a: float
    share_b: float
    difference: float
    ci_low: float
    ci_high: float
    p_value: float
    measure: str = "win_share"
    is_rate: bool = True  # or else it is a mean

    @property
    def distinct(self) -> bool:
        return self.ci_low > 0 or self.ci_high < 0

    def __str__(self) -> str:
        verdict = "they differ" if self.distinct else "they cannot be told apart"
        scale, form, unit = (100, ".2%", " points") if self.is_rate else (1, ",.2f", "")
        gap, low, high = (scale * x for x in (self.difference, self.ci_low, self.ci_high))
        figures = f"{self.share_a:{form}} against {self.share_b:{form}}: {gap:+.2f}{unit}"
        if math.isinf(low) or math.isinf(high):
            unknown = "A figure never varied, so a rare game could change this by any amount"
            return f"{figures} in these games. {unknown}"
        return f"{figures} (95% interval {low:+.2f} to {high:+.2f}); {verdict}"


@dataclass(frozen=True)
class Shares:
    """Shares or means with their errors split by lane, so that shared luck cancels."""

    value: np.ndarray
    errors: np.ndarray
    deals: np.ndarray
    lanes: np.ndarray  # how many have deals
    is_mean: np.ndarray  # of numbers without limits, unlike a share
    by_chance: np.ndarray

    @classmethod
    def of(
        cls,
        sums: np.ndarray,
        games: np.ndarray,
        deals: np.ndarray,
        is_mean: bool = False,
        by_chance: np.ndarray | bool = True,
    ) -> "Shares":
        value, errors = linearise(sums, games)
        kinds = (np.broadcast_to(flags, np.shape(value)) for flags in (is_mean, by_chance))
        return cls(value, errors, deals.sum(-1), np.count_nonzero(deals, axis=-1), *kinds)

    def __getitem__(self, index: object) -> "Shares":
        return Shares(*(array[index] for array in vars(self).values()))

    def __sub__(self, other: "Shares") -> "Shares":
        errors, is_unbounded = self.errors - other.errors, self.is_unbounded | other.is_unbounded
        size = np.abs(self.value) + np.abs(other.value)
        return Shares(
            self.value - other.value,
            np.where((is_unbounded | never_varied(errors, size))[..., None], 0, errors),
            np.minimum(self.deals, other.deals),
            np.minimum(self.lanes, other.lanes),
            self.is_mean | other.is_mean,
            self.by_chance | other.by_chance,
        )

    @property
    def is_unbounded(self) -> np.ndarray:
        """Whether it is a mean that never varied. A rare game could move that by any amount."""
        return self.is_mean & self.by_chance & never_varied(self.errors, self.value)

    def minus(self, other: "Shares", comparisons: np.ndarray | int = 1) -> dict[str, np.ndarray]:
        """The paired difference, with its interval and p-value, corrected for `comparisons`."""
        both = self - other
        gap, lanes, most = both.value, both.lanes, np.where(both.is_mean, np.inf, 1)
        # As if one more deal had gone each way: agreeing on a few deals is not being equal.
        unseen = 1 / self.deals**2 + 1 / other.deals**2
        error = np.sqrt(sum_of_squares(both.errors) + unseen)
        error = np.where((lanes > 1) & ~both.is_unbounded, error, np.inf)
        margin = critical_value(lanes, comparisons) * error
        p_value = 2 * special.stdtr(np.maximum(lanes - 1, 1), -np.abs(gap) / error)
        return {
            "difference": gap,
            "ci_low": np.maximum(gap - margin, -most),
            "ci_high": np.minimum(gap + margin, most),
            "p_value": np.minimum(p_value * np.maximum(comparisons, 1), 1),
        }


def widest_gap(seats: Shares, risk: float = ALPHA) -> Estimate:
    """The best seat's figure minus the worst's.

    Chance alone puts that above 0, so its interval comes from bounding every pair of seats.
    """
    first, second = np.triu_indices(seats.value.shape[1], 1)
    gaps = seats[:, first].minus(seats[:, second], round(len(first) * ALPHA / risk))
    least = np.maximum(gaps["ci_low"], -gaps["ci_high"])
    most = np.maximum(gaps["ci_high"], -gaps["ci_low"])
    return Estimate(np.ptp(seats.value, axis=1), least.max(1), most.max(1))


class Batches:
    """A run's measures, ready to be compared."""

    def __init__(self, tables: Mapping[str, pd.DataFrame]) -> None:
        self._tables = tables
        self.sources = dict(_SUMS)
        for table in "batches", "cell_batches":
            for column in tables.get(table, ()):
                if column.startswith(MEASURE):
                    self.sources[column] = table, column
                    self.sources.setdefault(column.removeprefix(MEASURE), (table, column))
        self.shares = cache(self._shares)
        self._places = cache(self._read_places)

    def place(self, cell: int, role: str | None = None, table: str = "batches") -> int:
        """Where a role stands in `shares`. The default is the cell's first role: any hero."""
        if not (roles := self._places(table).get(cell)):
            raise InputError(f"there are no results for cell {cell}")
        if role is not None and role not in roles:
            names = ", ".join(map(repr, roles))
            raise InputError(f"cell {cell} has no role {role!r}; its roles are {names}")
        return next(iter(roles.values())) if role is None else roles[role]

    def of(self, measure: str, cell: int, role: str | None = None) -> Shares:
        """One cell's figure. For `seat_advantage`, the share of each of its seats."""
        if not isinstance(measure, str) or measure not in self.sources:
            known = ", ".join(name for name in self.sources if not name.startswith(MEASURE))
            raise InputError(f"there is no measure {measure!r}; the measures are {known}")
        if measure != "win_share" and "cell_batches" not in self._tables:
            raise ResultsError(
                f"these results were stored without the sums that comparing {measure} needs. "
                "Run the sweep again."
            )
        table, column = self.sources[measure]
        if table == "cell_batches" and role is not None:
            raise InputError(f"{measure} belongs to the whole table, so leave out the role")
        place = self.place(cell, role, table)
        if (by_score := _BY_SCORE.get(column)) and self._has_figure(table, by_score, place):
            column = by_score
        if measure == "seat_advantage":
            seats = range(1, self._tables[table]["players"].iat[place * BATCHES] + 1)
            columns = (f"{column.removesuffix('1')}{seat}" for seat in seats)
            each = (vars(self.shares(table, name)[place]).values() for name in columns)
            return Shares(*map(np.array, zip(*each, strict=True)))
        if not self._has_figure(table, column, place):
            if column.startswith(MEASURE):
                raise InputError(f"the game of cell {cell} has no measure {measure}")
            needs = "a hero" if measure == "skill_edge" else "somebody to be behind at half time"
            raise InputError(
                f"cell {cell} has no {measure}, which needs `balance: true` and {needs}"
            )
        found = self.shares(table, column)[place]
        if measure == "skill_edge":
            return self.of("mean_score" if found.is_mean else "win_share", cell) - found
        return found

    def estimate(self, measure: str, cell: int) -> tuple[float, float, float]:
        """One cell's figure, and its 95% interval."""
        found = self.of(measure, cell)
        if measure == "seat_advantage":
            value, low, high = (float(each[0]) for each in widest_gap(found[None]))
            return value, max(low, 0), high
        variance = sum_of_squares(found.errors)
        if not found.is_mean and measure != "skill_edge":
            spread = variance * found.deals * (found.deals - 1)
            ends = wilson(np.array([found.value]), spread, found.deals, critical_value(found.lanes))
            return float(found.value), float(ends.low[0]), float(ends.high[0])
        margin = math.inf if found.is_unbounded else critical_value(found.lanes) * variance**0.5
        return float(found.value), float(found.value - margin), float(found.value + margin)

    def _has_figure(self, table: str, column: str, place: int) -> bool:
        return column in self._tables[table] and not np.isnan(
            self.shares(table, column).value[place]
        )

    def _shares(self, table: str, column: str) -> Shares:
        rows, whose = self._tables[table], "random_" if column.startswith("random_") else ""
        sums, games, deals = (
            rows[name].to_numpy().reshape(-1, BATCHES)
            for name in (column, f"{whose}games", f"{whose}deals")
        )
        if not (column == "rounds" or column.startswith(MEASURE) or "score" in column):
            return Shares.of(sums, games, deals)
        cells = self._tables["cells"].set_index("cell").loc[rows["cell"].iloc[::BATCHES]]
        by_chance = np.asarray(cells.get("by_chance", True)) | bool(whose)
        if column == "rounds":  # a game may have a fixed length
            by_chance = by_chance & (cells["rounds_low"] != cells["rounds_high"]).to_numpy()
        return Shares.of(sums, games, deals, True, by_chance)

    def _read_places(self, table: str) -> dict[int, dict[str, int]]:
        numbers = self._tables[table]["batch"].to_numpy()
        if len(numbers) % BATCHES or (numbers.reshape(-1, BATCHES) != np.arange(BATCHES)).any():
            raise InputError(f"a comparison needs all {BATCHES} batches of each role, in order")
        firsts = self._tables[table].iloc[::BATCHES]
        roles = firsts["role"].tolist() if "role" in firsts else [""] * len(firsts)
        places: dict[int, dict[str, int]] = {}
        for place, (cell, role) in enumerate(zip(firsts["cell"].tolist(), roles, strict=True)):
            places.setdefault(cell, {})[role] = place
        return places


def difference(a: Shares, b: Shares, measure: str = "win_share") -> Difference:
    """The first figure minus the second. Both come from `Batches.of`."""
    if a.is_mean.any() != b.is_mean.any():
        raise InputError(f"{measure} goes by the score in one cell, and by wins in the other")
    if measure == "seat_advantage":
        return _seat_difference(a, b)
    figures = {name: float(value) for name, value in a.minus(b).items()}
    return Difference(
        float(a.value), float(b.value), **figures, measure=measure, is_rate=not a.is_mean
    )


def _seat_difference(a: Shares, b: Shares) -> Difference:
    """The difference between two seat advantages.

    An advantage is the largest gap between two seats, and which two is not known. So every gap of
    `a` is set against every gap of `b`. The lower bound can fail only through a comparison with
    the truly largest gap of `b`, and the upper one with that of `a`.
    """
    gaps_a, gaps_b = _gaps_between_seats(a), _gaps_between_seats(b)
    pairs = gaps_a[:, None].minus(gaps_b[None], max(len(gaps_a.value), len(gaps_b.value)))
    above, below = (
        np.where(side * pairs["difference"] > 0, pairs["p_value"], 1) for side in (1, -1)
    )
    first, second = float(np.ptp(a.value)), float(np.ptp(b.value))
    return Difference(
        first,
        second,
        first - second,
        ci_low=float(pairs["ci_low"].min(1).max()),
        ci_high=float(pairs["ci_high"].max(0).min()),
        p_value=float(min(above.max(1).min(), below.max(0).min())),
        measure="seat_advantage",
        is_rate=not a.is_mean.any(),
    )


def _gaps_between_seats(seats: Shares) -> Shares:
    count = len(seats.value)
    first, second = np.nonzero(~np.eye(count, dtype=bool) | (count == 1))
    return seats[first] - seats[second]


def differences(
    tables: Mapping[str, pd.DataFrame],
    pairs: Sequence[tuple[int, int]],
    role: str | None = None,
    together: bool = False,
    scores: bool = False,
) -> pd.DataFrame:
    """Win shares or mean scores, by pair of cells. `together` corrects for their number."""
    cells, run = np.array(pairs, np.int64).reshape(-1, 2), Batches(tables)
    places = [[run.place(cell, role) for cell in side] for side in cells.T.tolist()]
    a, b = (run.shares("batches", "score" if scores else "wins")[side] for side in places)
    gaps = a.minus(b, len(cells) if together else 1)
    sides = {"cell_a": cells[:, 0], "cell_b": cells[:, 1], "share_a": a.value, "share_b": b.value}
    distinct = (gaps["ci_low"] > 0) | (gaps["ci_high"] < 0)
    return pd.DataFrame(sides | gaps | {"distinct": distinct})


def contest(
    shares: Shares, groups: np.ndarray, comparisons: int | None = None
) -> dict[str, np.ndarray]:
    """Compares each share with the leader of its group. Groups are numbered from 0.

    Any of them might have come to lead, so the correction is for all pairs in the group, unless
    `comparisons` is given.
    """
    order = np.lexsort((-shares.value, groups))
    sizes = np.bincount(groups)
    leaders = order[np.cumsum(sizes) - sizes][groups]
    gaps = shares[leaders].minus(shares, comparisons or (sizes * (sizes - 1) // 2)[groups])
    leader = leaders == np.arange(len(groups))
    return {
        "behind": gaps["difference"],
        "behind_low": np.where(leader, 0, gaps["ci_low"]),
        "behind_high": np.where(leader, 0, gaps["ci_high"]),
        "contender": gaps["ci_low"] <= 0,
    }


def signs(gaps: np.ndarray, deals: np.ndarray, risk: float = ALPHA) -> np.ndarray:
    """1 where an estimate is shown to be above a level, -1 where below, otherwise 0.

    Each row of `gaps` is an estimate and its 95% bounds, less that level. The bounds are widened,
    so that `risk` bounds the chance of any false verdict among them all.
    """
    above, low, high = gaps.T
    lanes = np.minimum(deals, BATCHES)
    wider = critical_value(lanes, round(len(above) * ALPHA / risk)) / critical_value(lanes)
    more, less = above - wider * (above - low), above + wider * (high - above)
    return (more > 1e-12).astype(int) - (less < -1e-12)
