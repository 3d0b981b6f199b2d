"""The search player: plays each move out on the same sampled cards, and takes the best."""

from dataclasses import replace
from typing import TYPE_CHECKING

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


def best_move(
    scout: "Runner", match: Match, searcher: Player, position: Position, part: int, seed: int
) -> Move:
    """Sequential halving: each stage spends an equal share of the budget on the better half."""
    moves = [move for move in position.moves() if move[part] != UNSCRIPTED]
    # In a random order, so that ties favour no colour.
    moves = [moves[i] for i in np.random.default_rng(seed).permutation(len(moves))]
    playouts = playout_match(match, searcher)
    stages = (len(moves) - 1).bit_length()
    shares = np.zeros(len(moves), np.int64)
    for stage in range(stages):
        blocks = max(1, round(searcher.budget / (stages * len(moves) * LANES)))
        shares += scout.try_moves(playouts, position, moves, blocks, seed + stage).sum(axis=1)
        better = np.argsort(-shares, kind="stable")[: (len(moves) + 1) // 2]
        moves, shares = [moves[i] for i in better], shares[better]
    return moves[0]
