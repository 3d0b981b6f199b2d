"""Positions in which a decision was made, with what each option would cost there."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from simlab.explaining.terms import Term


@dataclass(frozen=True, eq=False)
class Positions:
    """Arrays have a row for each position, and a column for each option or one for all."""

    values: dict[Term, np.ndarray]
    legal: np.ndarray
    costs: np.ndarray
    players: np.ndarray
    is_yes_or_no: bool

    def __post_init__(self) -> None:
        # numpy is slow across short rows, unless each column lies in one piece.
        vars(self).update({name: np.asfortranarray(each) for name, each in self._arrays.items()})
        self.values.update({term: np.asfortranarray(each) for term, each in self.values.items()})

    @property
    def _arrays(self) -> dict[str, Any]:
        names = (name for name in self.__dataclass_fields__)
        return {name: each for name in names if isinstance(each := vars(self)[name], np.ndarray)}

    def __len__(self) -> int:
        return len(self.legal)

    def __getitem__(self, rows: np.ndarray) -> Self:
        values = {term: each[rows] for term, each in self.values.items()}
        return replace(self, values=values, **{n: each[rows] for n, each in self._arrays.items()})

    def joined(self, others: Sequence[Self]) -> Self:
        parts = [self, *others]
        values = {term: np.concatenate([p.values[term] for p in parts]) for term in self.values}
        arrays: Any = {n: np.concatenate([vars(p)[n] for p in parts]) for n in self._arrays}
        return replace(self, values=values, **arrays)

    def merged(self) -> Self:
        """Merges equal positions into one, which bears all their costs."""
        table = np.column_stack([*self.values.values(), self.legal])
        hashes = table @ np.random.default_rng(0).random(table.shape[1])
        _, rows, groups = np.unique(hashes.round(9), return_index=True, return_inverse=True)
        costs = np.column_stack([np.bincount(groups, each) for each in self.costs.T])
        return replace(self[rows], costs=costs)

    @cached_property
    def barred(self) -> np.ndarray:
        """Minus infinity for each illegal option. Added to counts, it keeps those off the top."""
        return np.asfortranarray(np.where(self.legal, 0, -np.inf))

    def cost_of(self, chances: np.ndarray) -> float:
        """The mean cost of playing with these chances."""
        return float(np.einsum("ij,ij->", chances, self.costs) / len(self))


@dataclass(frozen=True, eq=False)
class Examples(Positions):
    """Positions, with what the explained player does in each."""

    chances: np.ndarray  # of each option
    is_learned: bool
