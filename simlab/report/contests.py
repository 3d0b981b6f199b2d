"""Paired comparisons of entries, whichever cells and roles they come from."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from simlab.analysis import comparisons
from simlab.report.entries import Entry
from simlab.report.study import Study


@dataclass(frozen=True, eq=False)
class Standing:
    entry: Entry
    behind: float  # the leader, with an interval that is corrected for the number of candidates
    behind_low: float
    behind_high: float
    contender: bool  # it leads, or cannot be told apart from the leader


@dataclass(frozen=True, eq=False)
class Contest:
    standings: list[Standing]  # in the order entered
    leader: Entry

    @property
    def contenders(self) -> list[Entry]:
        return [standing.entry for standing in self.standings if standing.contender]


def contests(
    study: Study, groups: Sequence[Sequence[Entry]], lowest: bool = False
) -> list[Contest]:
    """Each group's best, and those that cannot be told apart from it."""
    if not groups:
        return []
    entered = [entry for group in groups for entry in group]
    batches = _batches(study, entered)
    group_of = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
    batches["group"] = group_of[batches["cell"]]
    ranked = comparisons.best(batches, by=["group"], lowest=lowest).sort_values("cell")
    columns = (ranked[c].tolist() for c in ("behind", "behind_low", "behind_high", "contender"))
    standings = (Standing(*fields) for fields in zip(entered, *columns, strict=True))
    leaders = ranked["cell"][ranked["leader"]]
    return [
        Contest([next(standings) for _ in group], entered[leader])
        for group, leader in zip(groups, leaders, strict=True)
    ]


def gaps(study: Study, pairs: Sequence[tuple[Entry, Entry]]) -> pd.DataFrame:
    """The first of each pair minus the second, corrected for the number of pairs."""
    numbers = {entry: n for n, entry in enumerate(dict.fromkeys(e for pair in pairs for e in pair))}
    numbered = [(numbers[first], numbers[second]) for first, second in pairs]
    return comparisons.differences(_batches(study, list(numbers)), numbered, together=True)


def _batches(study: Study, entered: Sequence[Entry]) -> pd.DataFrame:
    """The entries' batches, as if each entry were the only role of a cell of its own."""
    wanted = pd.DataFrame(
        [(entry.cell.index, entry.role, n) for n, entry in enumerate(entered)],
        columns=["cell", "role", "entry"],
    )
    columns = ["cell", "players", "role", "batch", "deals", "games", "wins"]
    batches = wanted.merge(study.tables["batches"][columns], on=["cell", "role"])
    return batches.assign(cell=batches["entry"], role="entry")[columns]
