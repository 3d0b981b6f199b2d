"""The unit of work, a range of one match's deals, and what playing it yields."""

import hashlib
import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from simlab.engine.match import Match
from simlab.engine.runner import Runner, Tap


class Task(Protocol):
    """Anything that a pool's worker can run: a chunk of games, or a stretch of training."""

    @property
    def match(self) -> Match: ...

    def run(self, runner: Runner) -> object: ...


class Segment(NamedTuple):
    """A chunk that has been played. Nothing changes its arrays afterwards."""

    key: str
    first: int
    end: int
    data: np.ndarray  # counts, or rows
    spread: np.ndarray | None = None  # beside counts: see `engine.spread.Bins`


class Chunk(NamedTuple):
    """A range of one match's deals, from `first` up to `end`. `key` names it in the journal."""

    key: str
    match: Match
    first: int
    end: int
    # With a recorder, the chunk yields rows instead of counts.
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
    """Makes rows of a chunk's games. If it is a `Tap` too, it also sees each decision."""

    def watch(self, head: np.void) -> None: ...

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


def derived_seed(purpose: str) -> int:
    """A seed for a search, whose deals are unrelated to those of any other purpose."""
    return int.from_bytes(hashlib.sha256(purpose.encode()).digest()[:7])
