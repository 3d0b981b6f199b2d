"""Paired comparisons of win shares, from the `batches` table or any whole roles of it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from simlab.analysis.intervals import critical_value, linearise, sum_of_squares
from simlab.engine.lanes import LANES
from simlab.errors import InputError

_BATCH_COLUMNS = ["batch", "deals", "games", "wins"]


@dataclass(frozen=True)
class Difference:
    """One win share minus another, with its 95% interval."""

    share_a: float
    share_b: float
    difference: float
    ci_low: float
    ci_high: float
    p_value: float

    @property
    def distinct(self) -> bool:
        return self.ci_low > 0 or self.ci_high < 0

    def __str__(self) -> str:
        verdict = "they differ" if self.distinct else "they cannot be told apart"
        gap, low, high = (100 * x for x in (self.difference, self.ci_low, self.ci_high))
        return (
            f"{self.share_a:.2%} against {self.share_b:.2%}: {gap:+.2f} points "
            f"(95% interval {low:+.2f} to {high:+.2f}); {verdict}"
        )


@dataclass(frozen=True)
class Shares:
    """Win shares with their errors split by lane, so that shared luck cancels in a difference."""

    value: np.ndarray
    errors: np.ndarray
    deals: np.ndarray
    lanes: np.ndarray  # how many have deals

    @classmethod
    def of(cls, wins: np.ndarray, games: np.ndarray, deals: np.ndarray) -> "Shares":
        value, errors = linearise(wins, games)
        return cls(value, errors, deals.sum(-1), np.count_nonzero(deals, axis=-1))

    def __getitem__(self, index: object) -> "Shares":
        return Shares(*(array[index] for array in vars(self).values()))

    def minus(self, other: "Shares", comparisons: np.ndarray | int = 1) -> dict[str, np.ndarray]:
        """The intervals hold together for so many comparisons."""
        gap, lanes = self.value - other.value, np.minimum(self.lanes, other.lanes)
        # As if one more deal had gone each way: agreeing on a few deals is not being equal.
        unseen = 1 / self.deals**2 + 1 / other.deals**2
        error = np.sqrt(sum_of_squares(self.errors - other.errors) + unseen)
        error = np.where(lanes > 1, error, np.inf)
        margin = critical_value(lanes, comparisons) * error
        p_value = 2 * special.stdtr(np.maximum(lanes - 1, 1), -np.abs(gap) / error)
        return {
            "difference": gap,
            "ci_low": np.maximum(gap - margin, -1),
            "ci_high": np.minimum(gap + margin, 1),
            "p_value": np.minimum(p_value * np.maximum(comparisons, 1), 1),
        }


def difference(
    batches: pd.DataFrame,
    cell_a: int,
    cell_b: int,
    role: str | None = None,
    role_b: str | None = None,
) -> Difference:
    """Without a role, each cell's first is taken: the hero, if there is one."""
    row = differences(batches, [(cell_a, cell_b)], role, role_b).iloc[0]
    return Difference(*(float(row[name]) for name in Difference.__dataclass_fields__))


def differences(
    batches: pd.DataFrame,
    pairs: Sequence[tuple[int, int]],
    role: str | None = None,
    role_b: str | None = None,
    together: bool = False,
) -> pd.DataFrame:
    """One row for each pair of cells. `together` corrects for the number of pairs."""
    cells = np.array(pairs, np.int64).reshape(-1, 2)
    entries, shares = _read(batches[np.isin(batches["cell"].to_numpy(), cells)])
    a = shares[_find(entries, cells[:, 0], role)]
    b = shares[_find(entries, cells[:, 1], role if role_b is None else role_b)]
    gaps = a.minus(b, len(cells) if together else 1)
    sides = {"cell_a": cells[:, 0], "cell_b": cells[:, 1], "share_a": a.value, "share_b": b.value}
    distinct = (gaps["ci_low"] > 0) | (gaps["ci_high"] < 0)
    return pd.DataFrame(sides | gaps | {"distinct": distinct})


def best(
    batches: pd.DataFrame, by: Sequence[str] = (), role: str | None = None, lowest: bool = False
) -> pd.DataFrame:
    """Within each group of cells, the leader and then the others, with their gaps to it."""
    entries, shares = _read(batches)
    chosen = ~entries["cell"].duplicated() if role is None else entries["role"] == role
    return _rank(entries[chosen], shares[chosen.to_numpy()], by, lowest)


def best_roles(batches: pd.DataFrame) -> pd.DataFrame:
    """As `best`, among the roles of each cell."""
    return _rank(*_read(batches), by=["cell"], lowest=False)


def contest(
    shares: Shares, groups: np.ndarray, lowest: bool = False, comparisons: int | None = None
) -> dict[str, np.ndarray]:
    """Compares each share with the leader of its group. Groups are numbered from 0.

    Any of them might have come to lead, so the correction is for all pairs in the group, unless
    `comparisons` is given.
    """
    order = np.lexsort((shares.value if lowest else -shares.value, groups))
    sizes = np.bincount(groups)
    leaders = order[np.cumsum(sizes) - sizes][groups]
    ahead, behind = (shares, shares[leaders]) if lowest else (shares[leaders], shares)
    gaps = ahead.minus(behind, comparisons or (sizes * (sizes - 1) // 2)[groups])
    leader, contender = leaders == np.arange(len(groups)), gaps["ci_low"] <= 0
    return {
        "win_share": shares.value,
        "behind": gaps["difference"],
        "behind_low": np.where(leader, 0, gaps["ci_low"]),
        "behind_high": np.where(leader, 0, gaps["ci_high"]),
        "leader": leader,
        "contender": contender,
        "sole_best": leader & (np.bincount(groups, contender)[groups] == 1),
    }


def _rank(entries: pd.DataFrame, shares: Shares, by: Sequence[str], lowest: bool) -> pd.DataFrame:
    groups = np.zeros(len(entries), np.int64)
    if len(by):
        groups = entries.groupby(list(by), dropna=False, sort=False).ngroup().to_numpy()
    ranked = entries.assign(**contest(shares, groups, lowest))
    return ranked.iloc[np.lexsort((ranked["behind"], groups))].reset_index(drop=True)


def _read(batches: pd.DataFrame) -> tuple[pd.DataFrame, Shares]:
    """One row for each cell and role, and their shares."""
    numbers = batches["batch"].to_numpy()
    if len(numbers) % LANES or (numbers.reshape(-1, LANES) != np.arange(LANES)).any():
        raise InputError(f"a comparison needs all {LANES} batches of each role, in their order")
    by_lane = (batches[name].to_numpy().reshape(-1, LANES) for name in ("wins", "games", "deals"))
    entries = batches.iloc[::LANES].drop(columns=_BATCH_COLUMNS).reset_index(drop=True)
    return entries, Shares.of(*by_lane)


def _find(entries: pd.DataFrame, cells: np.ndarray, role: str | None) -> np.ndarray:
    places: dict[int, dict[str, int]] = {}
    for place, (cell, name) in enumerate(zip(entries["cell"], entries["role"], strict=True)):
        places.setdefault(cell, {})[name] = place
    found = []
    for cell in cells.tolist():
        if cell not in places:
            raise InputError(f"there are no results for cell {cell}")
        roles = places[cell]
        if role is not None and role not in roles:
            names = ", ".join(map(repr, roles))
            raise InputError(f"cell {cell} has no role {role!r}; its roles are {names}")
        found.append(next(iter(roles.values())) if role is None else roles[role])
    return np.array(found, np.int64)
