"""The unit of work, a range of one match's deals, and what playing it yields."""

import hashlib
import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from simlab.engine.match import Match
from simlab.engine.runner import Runner, Tap


class Task(Protocol):
    @property
    def match(self) -> Match: ...

    def run(self, runner: Runner) -> Any: ...


class Segment(NamedTuple):
    """A chunk that has been played. Nothing changes its arrays afterwards."""

    key: str
    first: int
    end: int
    data: np.ndarray  # counts, or rows
    spread: np.ndarray | None = None  # beside counts: see `engine.spread.Bins`


class Chunk(NamedTuple):
    key: str
    match: Match
    first: int
    end: int
    # What makes rows of its games, to be kept in place of counts.
    recorder: Callable[[Match], "RowMaker"] | None = None

    def run(self, runner: Runner) -> Segment:
        if self.recorder is None:
            counts = runner.play(self.match, self.first, self.end)
            return Segment(self.key, self.first, self.end, counts, runner.spread())
        recorder = self.recorder(self.match)
        tap = recorder if isinstance(recorder, Tap) else None
        runner.play(self.match, self.first, self.end, recorder.watch, tap)
        return Segment(self.key, self.first, self.end, recorder.rows())


class RowMaker(Protocol):
    """One that is a `Tap` too hears the decisions."""

    def watch(self, head: Any) -> None: ...

    def rows(self) -> np.ndarray: ...


# What each chunk of a task gave, and the seconds that it took.
Played = list[tuple[Any, float]]
Work = Sequence[Task]


def play_task(runner: Runner, work: Work) -> Played:
    played = []
    for each in work:
        started = time.perf_counter()
        played.append((each.run(runner), time.perf_counter() - started))
    return played


def keys_of(matches: Sequence[Match]) -> list[str]:
    """Matches with the same key play the same games, whatever their labels and cells."""
    distinct = {id(match.rules): match.rules for match in matches}
    rules = {address: model.model_dump_json() for address, model in distinct.items()}
    keys = []
    for match in matches:
        lineup = "".join([player.identity for player in match.lineup])
        table = f"{match.roles} {match.seed} {match.rotate} {match.follows_race}"
        facts = f"{match.game.version} {rules[id(match.rules)]} {lineup} {table}"
        facts += match.worked_out + (str(match.sides) if match.has_teams else "")
        keys.append(hashlib.sha256(facts.encode()).hexdigest()[:32])
    return keys
