"""The search player: plays each move out on the same sampled cards, and takes the best."""

import hashlib
import math
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from simlab.engine.block import UNSCRIPTED
from simlab.engine.lanes import LANES
from simlab.engine.match import Match, Move, Player, Position

if TYPE_CHECKING:
    from simlab.engine.runner import Runner

MOST_BUDGET = 10_000_000


def playout_match(match: Match, searcher: Player) -> Match:
    """The searcher knows nothing of its rivals, so it imagines its base strategy at every seat."""
    base = Player("base", tuple(replace(tactic, mistakes=0.0) for tactic in searcher.tactics))
    roles = (0,) * match.players
    return replace(match, lineup=(base,) * match.players, roles=roles, follows_race=False)


class Searcher:
    """Answers for one searching player of one match. It is shown nothing but views."""

    def __init__(self, scout: "Runner", match: Match, player: Player) -> None:
        self._scout, self._budget = scout, player.budget
        self._playouts = playout_match(match, player)
        self._plans: dict[int, tuple[tuple[int, ...], Move]] = {}

    def answer(self, view: Any, part: int, lane: int, turn: tuple[int, ...]) -> int:
        """One search settles all parts of a turn. Lane and turn name it, and so seed it."""
        planned, move = self._plans.get(lane, ((), ()))
        if planned != turn or move[part] == UNSCRIPTED:
            match = self._playouts
            digest = hashlib.sha256(repr((match.seed, turn, lane)).encode()).digest()
            position = match.kernel.position_of(view, match.rules)
            move = self._best_move(position, part, int.from_bytes(digest[:7], "little"))
            self._plans[lane] = turn, move
        return move[part]

    def _best_move(self, position: Position, part: int, seed: int) -> Move:
        """Sequential halving: each stage spends an equal share of the budget on the better half."""
        moves = [move for move in position.moves() if move[part] != UNSCRIPTED]
        # In a random order, so that ties favour no colour.
        moves = [moves[i] for i in np.random.default_rng(seed).permutation(len(moves))]
        stages = (len(moves) - 1).bit_length()
        shares = np.zeros(len(moves), np.int64)
        for stage in range(stages):
            samples = math.ceil(self._budget / (stages * len(moves)))
            blocks = max(1, round(samples / LANES))
            tried = self._scout.try_moves(self._playouts, position, moves, blocks, seed + stage)
            shares += tried[:, :samples].sum(axis=1)  # a small budget pays for part of a block
            better = np.argsort(-shares, kind="stable")[: (len(moves) + 1) // 2]
            moves, shares = [moves[i] for i in better], shares[better]
        return moves[0]
