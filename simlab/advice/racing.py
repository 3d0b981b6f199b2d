"""Plays a position's moves out, and spends most games on those that are hard to tell apart."""

import math
from collections import Counter
from itertools import compress

import numpy as np

from simlab.advice.playouts import playouts_for
from simlab.advice.request import AdviceRequest
from simlab.engine.block import LANES
from simlab.engine.prepared_games import Columns, Move, PositionTrials

_MOST_SAMPLES_BY_DEFAULT = 200_000
_MOST_BLOCKS_AT_ONCE = 64
_FEWEST_TO_SIFT, _SHARE_FOR_SIFTING, _ERRORS_WANTED = 3, 0.12, 6


class Observations:
    """Sums, by move, of what the game's `observe` finds in the play-outs."""

    def __init__(self) -> None:
        self._sums: dict[Move, Columns] = {}
        self._games: Counter[Move] = Counter()

    def add(self, moves: list[Move], observed: Columns, samples: int) -> None:
        self._games.update(dict.fromkeys(moves, samples))
        for name, values in observed.items():
            for move, total in zip(moves, np.moveaxis(values.sum(axis=-1), -1, 0), strict=True):
                sums = self._sums.setdefault(move, {})
                sums[name] = sums.get(name, 0) + total

    def means(self, move: Move) -> Columns:
        return {name: total / self._games[move] for name, total in self._sums[move].items()}


def race(
    request: AdviceRequest, trials: PositionTrials, effort: float
) -> tuple[np.ndarray, np.ndarray, Observations]:
    """Returns each move's wins in 64 independent batches, its games a batch, and what they showed.

    A move gets as many games as it takes to tell it from the best. The first round, which
    estimates that number, is not counted, as its luck would bias the shares.
    """
    setup, moves = request.setup, request.position.moves()
    seeds, seen = np.random.default_rng(setup.seed), Observations()
    left = int(effort * playouts_for(trials.match, bool(trials.compiled)) / LANES)
    most = math.ceil((setup.samples or _MOST_SAMPLES_BY_DEFAULT * effort) / LANES)
    if setup.samples or len(moves) <= _FEWEST_TO_SIFT or left / len(moves) >= most:
        each = most if setup.samples else min(left // len(moves) + 1, most)
        return _wins(request, trials, moves, each, seeds, seen), np.full(len(moves), each), seen
    step = math.ceil(left * _SHARE_FOR_SIFTING / len(moves))
    tried = _wins(request, trials, moves, step, seeds, Observations())
    gaps = tried[tried.sum(axis=1).argmax()] - tried
    errors = gaps.mean(axis=1) / (gaps.std(axis=1, ddof=1) / LANES**0.5 + 1e-9)
    needed = step * (_ERRORS_WANTED / (errors + 1e-9)) ** 2
    needed[np.argsort(errors, kind="stable")[:2]] = np.inf
    wins, blocks, left = np.zeros_like(tried), np.zeros(len(moves), int), left - step * len(moves)
    is_open = np.ones(len(moves), bool)
    while step > 0:
        wins[is_open] += _wins(request, trials, list(compress(moves, is_open)), step, seeds, seen)
        blocks[is_open] += step
        left, done = left - step * is_open.sum(), blocks.max()
        is_open = needed > done
        step = min(2 * done, left // is_open.sum(), most - done)
    return wins, blocks, seen


def _wins(
    request: AdviceRequest,
    trials: PositionTrials,
    moves: list[Move],
    blocks: int,
    seeds: np.random.Generator,
    seen: Observations,
) -> np.ndarray:
    seeds, guesses = seeds.spawn(2)
    is_guessed, game = bool(request.guesses), request.setup.game_advice
    wins, step = np.zeros((len(moves), LANES)), _MOST_BLOCKS_AT_ONCE
    for done in range(0, blocks, step):
        now = min(blocks - done, step)
        # A batch has a guess of its own, so that the intervals cover the guessing too.
        for batches in np.split(np.arange(LANES), LANES if is_guessed else 1):
            position, samples = request.position, now * len(batches)
            if is_guessed:
                position = request.situation.guess(position, guesses)
            tried, ends = trials.watch_moves(position, moves, samples, seeds, game.WATCHED)
            seen.add(moves, game.observe(position, ends), samples)
            wins[:, batches] += tried.reshape(len(moves), now, -1).sum(axis=1)
    return wins
