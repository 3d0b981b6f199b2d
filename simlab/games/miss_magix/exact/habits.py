"""What perfect play does, summed over the positions that two perfect players meet."""

import io
from itertools import groupby, takewhile
from pathlib import Path

import numpy as np
import pandas as pd

from simlab.games.miss_magix import equilibrium
from simlab.games.miss_magix.equilibrium import VALUE, OnProgress, cached
from simlab.games.miss_magix.exact.nash import both_players, stage_at
from simlab.games.miss_magix.exact.solver import Solver
from simlab.games.miss_magix.exact.space import PositionArrays, space_of
from simlab.games.miss_magix.options import COLOURS, NO_COLOUR, Rules

_KINDS = np.array(["largest", "smaller", "absent", "none"])
_LARGEST, _SMALLER, _ABSENT, _NONE = range(len(_KINDS))
_CHOICES = ["largest_pile", "smaller_pile", "absent_colour"]
_NEGLIGIBLE = 1e-12
# Once a game is won or lost, any move is as good as another and says nothing.
_DECIDED = 1e-9


def habits(rules: Rules, progress: OnProgress) -> pd.DataFrame:
    """One row for each shape of the display, lead and pair of bans, in games still undecided."""
    inputs = repr(rules).encode() + Path(__file__).read_bytes()
    stored = cached("habits", inputs, lambda: _follow(rules, progress).to_parquet(index=False))
    return pd.read_parquet(io.BytesIO(stored))


def _follow(rules: Rules, progress: OnProgress) -> pd.DataFrame:
    space = space_of(rules, 2)
    stages = equilibrium.stages_of(equilibrium.table_for(rules, 2, progress))
    walk = Solver(space, progress).walk(both_players(space, stages), "following perfect play")
    chosen = np.zeros((space.positions, COLOURS))  # times in a game, on average
    rounds = enumerate(takewhile(lambda now: now.sum() > _NEGLIGIBLE, (now for _, now in walk)))
    for stage, its_rounds in groupby(rounds, lambda now: stage_at(rules, stages, now[0])):
        visits = sum(chances for _, chances in its_rounds)
        undecided = np.abs(stages[stage, :, VALUE] - 0.5) < 0.5 - _DECIDED
        chosen += (visits * undecided)[:, None] * stages[stage, :, :COLOURS]
    rows = np.flatnonzero(chosen.sum(axis=1) > _NEGLIGIBLE)
    return _summed(space.at(*space.locate(rows)), chosen[rows])


def _summed(positions: PositionArrays, chosen: np.ndarray) -> pd.DataFrame:
    display = positions.display
    largest = display == display.max(axis=1, keepdims=True)
    kinds = np.where(largest, _LARGEST, np.where(display > 0, _SMALLER, _ABSENT))
    banned = np.take_along_axis(kinds, positions.ban % COLOURS, axis=1)
    banned[positions.ban == NO_COLOUR] = _NONE
    piles = dict(enumerate(np.sort(display, axis=1).T[::-1]))
    lead = positions.score[:, 0] - positions.score[:, 1]
    keys = piles | {"lead": lead, "banned": banned[:, 0], "rival_banned": banned[:, 1]}
    times = {name: (chosen * (kinds == kind)).sum(axis=1) for kind, name in enumerate(_CHOICES)}
    sums = pd.DataFrame(keys | times).groupby(list(keys), as_index=False).sum()
    visits = sums[_CHOICES].sum(axis=1)
    return pd.DataFrame(
        {
            "shape": ["-".join(map(str, shape)) for shape in sums[list(piles)].to_numpy().tolist()],
            "lead": sums["lead"],
            "banned": _KINDS[sums["banned"]],
            "rival_banned": _KINDS[sums["rival_banned"]],
            "visits": visits,
        }
        | {name: sums[name] / visits for name in _CHOICES}
    )
