"""What each option of a decision is worth to the seat that is asked, in any game."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from simlab.advice.playouts import is_clear, playouts_for
from simlab.engine.match import Match
from simlab.engine.runner import Runner
from simlab.engine.search.player import replayer_for
from simlab.engine.search.samples import Samples
from simlab.engine.seat_record import Recorder
from simlab.errors import GameError
from simlab.kit.description import SEARCH_BUDGET

_SHARE_OF_PLAYOUTS = 0.1


@dataclass(frozen=True)
class OptionValues:
    options: list[int]  # best first
    samples: np.ndarray  # by option: the mean of each sample's games

    def cost_of(self, option: int) -> float:
        """How far it is behind the best, or 0 if that may be noise."""
        gaps = self.samples[0] - self.samples[self.options.index(option)]
        return float(gaps.mean()) if is_clear(gaps) else 0.0


class Coach:
    """Rates the moves of one seat in one game. It knows only what its `recorder` witnessed."""

    def __init__(self, runner: Runner, match: Match, seat: int) -> None:
        lineup = tuple(replace(player, budget=0) for player in match.lineup)
        self._runner, self._match = runner, replace(match, lineup=lineup)
        self.recorder = Recorder(seat)
        self._samples: Samples | None = None

    def worths(self, legal: Sequence[bool]) -> OptionValues:
        replayer, record = replayer_for(self._runner, self._match), self.recorder.record
        self._samples = samples = self._samples or Samples(
            replayer, self.recorder.seat, 2 * SEARCH_BUDGET
        )
        if not samples.catch_up(record, np.random.default_rng([self._match.seed, len(record)])):
            raise GameError("too few guesses at what is hidden fit what you have seen.")
        options = np.flatnonzero(legal).tolist()
        playouts = playouts_for(replayer.match, bool(replayer.compiled)) * _SHARE_OF_PLAYOUTS
        rounds = max(round(playouts / len(options) / samples.count), 1)
        worths, _ = samples.worths(options, rounds * samples.count)
        means = worths.reshape(len(options), rounds, -1).mean(axis=1)
        order = np.argsort(-means.sum(axis=1), kind="stable")
        return OptionValues([options[at] for at in order], means[order])
