"""Solves the two-player game, and packs the table that `nash` plays from."""

import numpy as np

from simlab.errors import InputError
from simlab.games.miss_magix import equilibrium
from simlab.games.miss_magix.equilibrium import ENTRY, OnProgress
from simlab.games.miss_magix.exact.size import MOST_MIXES_KEPT
from simlab.games.miss_magix.exact.solver import Play, Policy, Solver
from simlab.games.miss_magix.exact.space import Space, space_of
from simlab.games.miss_magix.options import COLOURS, Rules

# What a reply may gain against play that ignores the round.
_HARMLESS = 1e-7


def solve(rules: Rules, progress: OnProgress) -> np.ndarray:
    """One mix for each position if no reply can exploit that. If one can, one for each round."""
    space = space_of(rules, 2)
    solver = Solver(space, progress)
    *earlier, first_round = solver.equilibria()
    stages, horizon = first_round[None], len(earlier) + 1
    if solver.best_reply_share(both_players(space, stages)) > 0.5 + _HARMLESS:
        _check_room(space, horizon)
        stages = np.empty((horizon, space.positions, ENTRY))
        for stage, solution in zip(stages, solver.equilibria(), strict=True):
            stage[:] = solution
    return equilibrium.pack(space, stages, horizon)


def _check_room(space: Space, stages: int) -> None:
    if stages * space.positions > MOST_MIXES_KEPT:
        raise InputError(
            f"under these rules perfect play depends on how many of the {space.rules.max_rounds}"
            f" rounds are left, so nash would have to keep {stages * space.positions:,} mixes."
            f" The limit is {MOST_MIXES_KEPT:,}. Use a smaller deck, or another max_rounds."
        )


def both_players(space: Space, stages: np.ndarray) -> Play:
    """`stages` holds the hero's entries with 1, 2, ... rounds left. The rival's mirror them."""
    table, split, bans = space.locate(np.arange(space.positions))
    swapped = np.array([space.banned.tolist().index(b) for b in space.banned[:, ::-1].tolist()])
    mirror = space.first_row[table] + (space.taken[table] - split) * space.bans + swapped[bans]

    def policies(rounds_played: int) -> list[Policy]:
        mixes = stages[stage_at(space.rules, stages, rounds_played), :, :COLOURS]
        return [Policy(m, space.first_row, space.bans) for m in (mixes.copy(), mixes[mirror])]

    return policies if len(stages) > 1 else policies(0)


def stage_at(rules: Rules, stages: np.ndarray, rounds_played: int) -> int:
    return min(rules.max_rounds - rounds_played, len(stages)) - 1


def last_rounds(rules: Rules, rounds_left: int, progress: OnProgress) -> np.ndarray:
    """The entries with so few rounds left that the one stage of `solve` does not tell."""
    solver = Solver(space_of(rules.model_copy(update={"max_rounds": rounds_left}), 2), progress)
    return list(solver.equilibria())[-1]
