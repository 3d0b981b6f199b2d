"""The exact answers of one match: what the hero wins, and what any reply could."""

import hashlib
import struct
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from simlab.engine.compiled_code import silently
from simlab.engine.match import Match
from simlab.errors import InputError
from simlab.games.miss_magix import strategies
from simlab.games.miss_magix.equilibrium import OnProgress, cached
from simlab.games.miss_magix.exact import size
from simlab.games.miss_magix.exact.policies import PolicyBuilder, at_random
from simlab.games.miss_magix.exact.solver import Play, Policy, Solver
from simlab.games.miss_magix.exact.space import space_of
from simlab.learn.players import Learner
from simlab.plan import Cell

_SHARE = struct.Struct("<d")


@dataclass(frozen=True)
class ExactShares:
    hero: float
    best_reply: float


def check_cell(cell: Cell) -> None:
    if cell.players > size.MOST_PLAYERS:
        raise InputError(f"the solver can take 2 or 3 players, and here there are {cell.players}")
    size.check_size(cell.rules, cell.players, "the solver")
    match = cell.fixtures[0].match
    for player in match.lineup:
        if player.budget:
            raise InputError(
                "the solver needs strategies that decide from the present position,"
                f" and {player.label} searches with random samples"
            )
    space = space_of(cell.rules, cell.players)
    for index in {player.identity: index for index, player in enumerate(match.lineup)}.values():
        # `nash` and networks are known to suit, and asking would solve the game or train them.
        (part,) = match.lineup[index].parts
        if isinstance(part.strategy, Learner):
            if base := part.strategy.base_in(match.game):
                PolicyBuilder(
                    replace(match, lineup=(base,) * match.players), index, space, silently
                ).check()
        elif part.runnable is not strategies.nash:
            PolicyBuilder(match, index, space, silently).check()


class ShareSolver:
    """Remembers its answers by how the players choose, so that cells and seats share them."""

    def __init__(self) -> None:
        self._known: dict[bytes, float] = {}

    def shares(self, match: Match, progress: OnProgress) -> ExactShares:
        """Solves the match, and averages over the seatings that it plays."""
        solver = Solver(space_of(match.rules, match.players), progress)
        builders = [
            PolicyBuilder(match, player, solver.space, progress) for player in range(match.players)
        ]
        found = []
        for rotation in range(match.rotations):
            found.append(self._seated(solver, builders, rotation))
            if not any(builder.reads_seat for builder in builders):
                break
        return ExactShares(*np.mean(found, axis=0).tolist())

    def _seated(
        self, solver: Solver, builders: list[PolicyBuilder], rotation: int
    ) -> tuple[float, float]:
        policies = [builder.policy(rotation, 0) for builder in builders]
        rivals = [at_random(solver.space, 0), *policies[1:]]
        play, field = _play(builders, rotation, policies, 0), _play(builders, rotation, rivals, 1)
        # Faults are looked for as soon as they are known: with a round in play, only afterwards.
        if not callable(play):
            _raise_faults(solver, builders, rotation, play, field)
        hero = self._remembered(solver, solver.hero_share, play)
        best_reply = self._remembered(solver, solver.best_reply_share, field)
        if callable(play):
            _raise_faults(solver, builders, rotation, play, field)
        return hero, best_reply

    def _remembered(self, solver: Solver, solve: Callable[[Play], float], play: Play) -> float:
        if callable(play):
            return solve(play)
        digest = hashlib.sha256(f"{solver.space.rules!r} {solve.__name__}".encode())
        for policy in play:
            digest.update(repr((policy.mixes.shape, policy.split_step)).encode())
            digest.update(np.ascontiguousarray(policy.mixes).data)
            digest.update(policy.first_row.tobytes())
        if (key := digest.digest()) not in self._known:
            stored = cached("share", key, lambda: _SHARE.pack(solve(play)))
            (self._known[key],) = _SHARE.unpack(stored)
        return self._known[key]


def _play(builders: list[PolicyBuilder], rotation: int, policies: list[Policy], first: int) -> Play:
    """These policies, but from player `first` on, those who read the round are asked in each."""
    timed = [player for player in range(first, len(builders)) if builders[player].reads_round]

    def in_round(rounds_played: int) -> list[Policy]:
        return [
            builders[player].policy(rotation, rounds_played) if player in timed else policy
            for player, policy in enumerate(policies)
        ]

    return in_round if timed else policies


def _raise_faults(
    solver: Solver, builders: list[PolicyBuilder], rotation: int, play: Play, field: Play
) -> None:
    """A fault counts where it can come up. The field must also stand any moves of the hero."""
    if builders[0].has_failed:
        _seek_fault(solver, builders, rotation, play)
    if any(builder.has_failed for builder in builders[1:]):
        _seek_fault(solver, builders, rotation, field)


def _seek_fault(solver: Solver, builders: list[PolicyBuilder], rotation: int, play: Play) -> None:
    space, seen = solver.space, np.zeros(solver.space.positions, bool)
    for rounds_played, (policies, chances) in enumerate(solver.walk(play, "looking for a fault")):
        rows = np.flatnonzero((chances > 0) & (callable(play) | ~seen))
        if not len(rows):
            return
        seen[rows], places = True, space.locate(rows)
        for builder, policy in zip(builders, policies, strict=True):
            if (
                policy.faulty is not None
                and (faulty := policy.faulty[policy.row_of(*places)]).any()
            ):
                position = space.at(*(place[faulty][:1] for place in places))
                builder.explain_fault(position, rotation, rounds_played)
