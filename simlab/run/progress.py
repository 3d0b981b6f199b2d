"""What a sweep tells its caller while it runs."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal

from simlab.engine.runner import Runner

Stage = Literal["compiling", "training", "playing", "solving", "saving", "reporting"]


@dataclass(frozen=True)
class Progress:
    stage: Stage
    detail: str = ""  # what is being compiled, trained or solved
    # Games, while playing. Under `precision` the total shrinks as cells stop.
    done: int = 0
    total: int = 0
    reused: int = 0  # the part of `done` that an earlier run played


Listener = Callable[[Progress], None]


class Meter:
    """Counts games, and tells the listener about ten times a second."""

    def __init__(self, listener: Listener | None) -> None:
        self._listener = listener
        self.done = self.total = self._reused = 0
        self._counting = True
        self._told: dict[Stage, float] = {}

    def tell(self, stage: Stage, detail: str = "") -> None:
        if self._listener and (stage not in ("solving", "training") or self._is_due(stage)):
            self._listener(Progress(stage, detail))

    def reuse(self, games: int) -> None:
        self.done += games
        self._reused += games

    def tick(self) -> None:
        if self._is_due("playing"):
            self._tell_games()

    def finish(self) -> None:
        """Stops counting. Recorded games are played after this, but were counted already."""
        self._tell_games()
        self._counting = False

    def _is_due(self, stage: Stage) -> bool:
        now = time.monotonic()
        if now - self._told.get(stage, -math.inf) < 0.1:
            return False
        self._told[stage] = now
        return True

    def _tell_games(self) -> None:
        if self._listener and self._counting:
            self._listener(Progress("playing", "", self.done, self.total, self._reused))


def reporting_runner(tell: Callable[[Stage, str], None]) -> Runner:
    """A runner that says what it is compiling, solving or training."""
    return Runner(partial(tell, "compiling"), partial(tell, "solving"), partial(tell, "training"))
