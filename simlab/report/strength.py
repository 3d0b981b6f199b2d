"""Which of a run's players are shown to be stronger than which."""

from collections.abc import Callable, Collection, Hashable, Iterator, Mapping

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import breadth_first_order

from simlab.plan import Plan

Who = Callable[[int, str], Hashable]  # from a cell and a player's label
_MOST_COMPARED = 64  # of a solo game's players, the best


def times_beaten(
    plan: Plan, tables: Mapping[str, pd.DataFrame], played: Collection[int], who: Who
) -> dict[Hashable, int]:
    """How many others beat each player, or beat one who does."""
    pairs = [*_at_tables(plan, tables["win_rates"], who), *_in_exams(tables, played, who)]
    names = {name: n for n, name in enumerate({name for pair in pairs for name in pair})}
    winners, losers = ([names[pair[side]] for pair in pairs] for side in (0, 1))
    beaten_by = coo_array((np.ones(len(pairs)), (losers, winners)), (len(names),) * 2).tocsr()
    return {
        name: len(breadth_first_order(beaten_by, number, return_predecessors=False)) - 1
        for name, number in names.items()
    }


def _at_tables(plan: Plan, rates: pd.DataFrame, who: Who) -> Iterator[tuple[Hashable, Hashable]]:
    """Winners and losers among those who share a table, or play alone under the same rules."""
    meetings: dict[Hashable, list[tuple[float, float, Hashable]]] = {}
    for row in rates.itertuples():
        cell = plan.cells[row.cell]
        ends = (row.score_low, row.score_high) if cell.is_scored else (row.ci_low, row.ci_high)
        is_alone = cell.players == 1 or len(cell.sides) == len(cell.entrants) == 1
        if is_alone or (cell.match.rotate and len(cell.sides) > 1):
            place = who(row.cell, "") if is_alone else row.cell
            meetings.setdefault(place, []).append((*ends, who(row.cell, str(row.strategy))))
    for met in meetings.values():
        for low, _, winner in sorted(met, key=lambda each: -each[0])[:_MOST_COMPARED]:
            yield from ((winner, loser) for _, high, loser in met if high < low)


def _in_exams(
    tables: Mapping[str, pd.DataFrame], played: Collection[int], who: Who
) -> Iterator[tuple[Hashable, Hashable]]:
    """Winners and losers in exams, by the mean over seats. A reply is no player of the run."""
    if "exams" not in tables:
        return
    exams = tables["exams"].query("challenger != 'reply'")
    means = exams.groupby(["cell", "strategy", "challenger"])[["ci_low", "ci_high"]].mean()
    for (cell, expert, challenger), low, high in means.itertuples():
        if cell in played and (low > 0 or high < 0):
            pair = who(cell, challenger), who(cell, expert)
            yield pair if low > 0 else pair[::-1]
