"""What each option of a decision is worth to the seat that is asked, in any game."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from simlab.advice.playouts import is_clear, playouts_for
from simlab.engine import search
from simlab.engine.match import Match
from simlab.engine.runner import Runner
from simlab.engine.trials import UNSCRIPTED, PositionTrials
from simlab.engine.worlds import Worlds
from simlab.kit.declared import number_of

_SHARE_OF_PLAYOUTS = 0.3


@dataclass(frozen=True)
class Worths:
    options: list[int]  # best first
    samples: np.ndarray  # by option; they are independent
    plans: dict[int, str]  # the best way to finish the turn, if an option leaves a choice

    def cost_of(self, option: int) -> float:
        """How far it is behind the best, or 0 if that may be noise."""
        gaps = self.samples[0] - self.samples[self.options.index(option)]
        return float(gaps.mean()) if is_clear(gaps) else 0.0


class Coach:
    """For one game, whose class is `search.searchable`. It sees only what the seat sees."""

    def __init__(self, runner: Runner, match: Match, seat: int) -> None:
        lineup = tuple(replace(player, budget=0) for player in match.lineup)
        self._runner, self._match, self._seat = runner, replace(match, lineup=lineup), seat
        self._worlds: Worlds | None = None
        self._answers: dict[tuple[Any, int], int] = {}  # by turn and decision

    def note(self, game: Any, decision: str, option: int) -> None:
        if module := self._match.game.extras.position:
            turn = module().position_of(game, self._seat).turn
            self._answers[turn, number_of(type(game), decision)] = option

    def worths(self, game: Any, decision: str, legal: Sequence[bool]) -> Worths:
        trials = search.trials_for(self._runner, self._match)
        options, number = np.flatnonzero(legal).tolist(), number_of(type(game), decision)
        asked = game._times_asked[decision, self._seat]
        seeds = np.random.default_rng([self._match.seed, number, asked])
        playouts = int(playouts_for(trials) * _SHARE_OF_PLAYOUTS)
        plans = {}
        if isinstance(trials, PositionTrials):
            position = trials.position_of(game, self._seat)
            moves = [
                move
                for move in position.moves()
                if move[number] != UNSCRIPTED
                and all(
                    answer in (UNSCRIPTED, self._answers.get((position.turn, each), answer))
                    for each, answer in enumerate(move)
                )
            ]
            if leaves_a_choice := len(moves) > len(options):
                # An option is worth its best continuation, which other samples than its own choose.
                playouts //= 2
                tried = trials.try_moves(position, moves, playouts // len(moves) + 1, seeds)
                moves = [moves[at] for at in np.argsort(-tried.sum(axis=1), kind="stable")]
            moves = [next(move for move in moves if move[number] == option) for option in options]
            samples = trials.try_moves(position, moves, playouts // len(moves), seeds)
            if leaves_a_choice and (advice := self._match.game.extras.advice):
                plans = {move[number]: advice().describe_move(move)["move"] for move in moves}
        else:
            self._worlds = self._worlds or Worlds(trials, self._seat)
            self._worlds.catch_up(game._events)
            samples = self._worlds.try_moves(options, playouts // 4 // len(options) + 2, seeds)
            # Where few worlds fit they are used in turn, and a world's games share its luck.
            distinct = min(self._worlds.found, samples.shape[1])
            rounds = samples.shape[1] // distinct
            samples = samples[:, : rounds * distinct].reshape(len(options), rounds, -1).mean(axis=1)
        order = np.argsort(-samples.sum(axis=1), kind="stable")
        return Worths([options[at] for at in order], samples[order], plans)
