"""What one thread keeps between games: compiled code, and whether it has been told to stop."""

from collections.abc import Callable, Hashable
from typing import Any

from simlab.compiler.cache import kernels
from simlab.engine import compiled_code
from simlab.engine.code_store import CodeStore, NotInLanes
from simlab.engine.compiled_code import Tell, silently
from simlab.engine.compiled_match import CompiledMatch
from simlab.engine.match import Match
from simlab.kit import setting
from simlab.kit.game import Game


class Stopped(Exception):
    """The runner was told to stop, so its counts are incomplete."""


def may_use_lanes(match: Match) -> bool:
    return match.compiled and not match.has_searchers


class ThreadState:
    def __init__(self, compiling: Tell = silently, solving: Tell = silently) -> None:
        self.compiling, self._solving = compiling, solving
        self.codes = CodeStore(compiling)
        self.stopping = False
        self.obstacles = self.codes.notes  # and why some matches do not fit lanes at all
        self._kept: dict[Any, Any] = {}

    def stop(self) -> None:
        """For good. It may be called from any thread."""
        self.stopping = True

    def raise_if_stopped(self) -> None:
        if self.stopping:
            raise Stopped

    def _report_solving(self, detail: str) -> None:
        self.raise_if_stopped()
        self._solving(detail)

    def take_over(self) -> None:
        """What this thread compiles or solves from now on is reported here."""
        kernels.listener.set(self.compiling)
        compiled_code.start_driver()
        setting.solving.set(self._report_solving)

    def kept(self, kind: type, match: Match, make: Callable[[], object]) -> Any:
        """Something that is made for this match's code, and is slow to make."""
        if (key := (kind, match.compiled, _code_of(match))) not in self._kept:
            if len(self._kept) >= 16:
                self._kept.clear()
            self._kept[key] = make()
        return self._kept[key]

    def compiled_match(
        self, match: Match, records: bool = False, code: type[Game] | None = None
    ) -> CompiledMatch | None:
        """Its compiled code, or None if it is played as Python."""
        self.take_over()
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
