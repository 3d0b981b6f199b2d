"""Positions in which a decision was made, with what each option would cost there."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from simlab.explaining.terms import Term

_MOST_COST = 6.0  # beyond odds of 400 to 1, a network's figure says little


@dataclass(frozen=True, eq=False)
class Positions:
    """Arrays have a row for each position, and a column for each option or one for all."""

    values: dict[Term, np.ndarray]
    legal: np.ndarray
    chances: np.ndarray  # that the explained player takes each option
    players: np.ndarray
    is_yes_or_no: bool
    is_learned: bool

    def __len__(self) -> int:
        return len(self.legal)

    def __getitem__(self, rows: np.ndarray) -> "Positions":
        return replace(
            self,
            values={term: values[rows] for term, values in self.values.items()},
            **{name: getattr(self, name)[rows] for name in ("legal", "chances", "players")},
        )

    @cached_property
    def costs(self) -> np.ndarray:
        """A network's odds grow with what an option gains, so their logarithm prices a mistake."""
        share = self.chances / self.chances.max(1, keepdims=True)
        costs = -np.log(np.maximum(share, np.exp(-_MOST_COST))) / _MOST_COST
        return (costs * self.legal).astype(np.float32)

    @cached_property
    def barred(self) -> np.ndarray:
        """To add to ratings, so that no illegal option comes top."""
        return np.where(self.legal, 0, -np.inf)

    def cost_of(self, chances: np.ndarray) -> float:
        """The mean cost of playing with these chances."""
        return float(np.einsum("ij,ij->", chances, self.costs) / len(self))


def joined(parts: Sequence[Positions]) -> Positions:
    def join(name: str) -> np.ndarray:
        return np.concatenate([getattr(part, name) for part in parts])

    values = {t: np.concatenate([part.values[t] for part in parts]) for t in parts[0].values}
    names = "legal", "chances", "players"
    return replace(parts[0], values=values, **{name: join(name) for name in names})
