"""Solves the two-player game, and packs the table that `nash` plays from."""

import numpy as np

from simlab.errors import InputError
from simlab.games.miss_magix import equilibrium
from simlab.games.miss_magix.block import COLOURS
from simlab.games.miss_magix.equilibrium import ENTRY, Progress
from simlab.games.miss_magix.exact.size import MOST_MIXES_KEPT
from simlab.games.miss_magix.exact.solver import Play, Policy, Solver
from simlab.games.miss_magix.exact.space import Space, space_of
from simlab.games.miss_magix.options import Rules

# What a reply may gain against play that ignores the round.
_HARMLESS = 1e-7


def solve(rules: Rules, progress: Progress) -> np.ndarray:
    """One mix for each position if no reply can exploit that. If one can, one for each round."""
    space = space_of(rules, 2)
    solver = Solver(space, progress)
    *earlier, first_round = solver.equilibria()
    stages = first_round[None]
    if solver.best_reply_share(both_players(space, stages)) > 0.5 + _HARMLESS:
        _check_room(space, len(earlier) + 1)
        stages = np.empty((len(earlier) + 1, space.positions, ENTRY))
        for stage, solution in zip(stages, solver.equilibria(), strict=True):
            stage[:] = solution
    tables = slice(space.choosing)
    return equilibrium.pack(
        rules, space.stack[tables], space.display[tables], space.first_row[tables], stages
    )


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
        mixes = stage_at(space.rules, stages, rounds_played)[:, :COLOURS]
        return [Policy(m, space.first_row, space.bans) for m in (mixes.copy(), mixes[mirror])]

    return policies if len(stages) > 1 else policies(0)


def stage_at(rules: Rules, stages: np.ndarray, rounds_played: int) -> np.ndarray:
    return stages[min(rules.max_rounds - rounds_played, len(stages)) - 1]
