"""What one thread keeps between games: compiled code, and whether it has been told to stop."""

from collections.abc import Callable, Hashable
from functools import partial
from typing import Any, TypeVar

from simlab.compiler.cache import kernels
from simlab.engine import compiled_code
from simlab.engine.code_store import CodeStore, NotInLanes
from simlab.engine.compiled_code import Tell, silently
from simlab.engine.compiled_match import CompiledMatch
from simlab.engine.match import Match
from simlab.kit import setting
from simlab.kit.game import Game

_Made = TypeVar("_Made")


class Stopped(Exception):
    """The runner was told to stop, so its counts are incomplete."""


def may_use_lanes(match: Match) -> bool:
    return match.compiled and not match.has_searchers


class ThreadState:
    def __init__(
        self, compiling: Tell = silently, solving: Tell = silently, training: Tell = silently
    ) -> None:
        self.compiling, self._solving, self._training = compiling, solving, training
        self.codes = CodeStore(compiling)
        self.stopping = False
        self.obstacles = self.codes.notes  # by strategy or match, why it runs as Python
        self._kept: dict[Hashable, Any] = {}

    def stop(self) -> None:
        """Stops this thread's work for good. Any thread may call it."""
        self.stopping = True

    def raise_if_stopped(self) -> None:
        if self.stopping:
            raise Stopped

    def _report(self, tell: Tell, detail: str) -> None:
        self.raise_if_stopped()
        tell(detail)

    def attach_to_this_thread(self) -> None:
        """Sends the current thread's reports of compiling, solving and training to this object."""
        kernels.listener.set(self.compiling)
        compiled_code.start_driver()
        setting.solving.set(partial(self._report, self._solving))
        setting.training.set(partial(self._report, self._training))

    def kept(self, kind: type, match: Match, make: Callable[[], _Made]) -> _Made:
        """Caches what `make` returns, by `kind` and by the match's code."""
        if (key := (kind, match.compiled, _code_of(match))) not in self._kept:
            if len(self._kept) >= 16:
                self._kept.clear()
            self._kept[key] = make()
        return self._kept[key]

    def compiled_match(
        self, match: Match, records: bool = False, code: type[Game] | None = None
    ) -> CompiledMatch | None:
        """The match's compiled code, or None if it must be played as Python."""
        self.attach_to_this_thread()
        if not may_use_lanes(match) or (self.obstacles and _code_of(match) in self.obstacles):
            return None
        try:
            return CompiledMatch(match, self.codes, records, code)
        except NotInLanes as obstacle:
            self.leave_lanes(match, obstacle)
            return None

    def leave_lanes(self, match: Match, obstacle: NotInLanes) -> None:
        for part in (part for player in match.lineup for part in player.parts):
            self.obstacles.pop(part.runnable, None)
        self.obstacles[_code_of(match)] = str(obstacle)


def _code_of(match: Match) -> Hashable:
    return match.game, match.rules, *(player.identity for player in match.lineup)
