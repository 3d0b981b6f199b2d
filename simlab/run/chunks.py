"""The unit of work, a range of one match's deals, and what playing it yields."""

import hashlib
import time
from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from simlab.engine.match import Match
from simlab.engine.runner import Runner
from simlab.run.overhearing import Eavesdropper
from simlab.run.recording import Recorder


class Task(Protocol):
    @property
    def match(self) -> Match: ...

    def run(self, runner: Runner) -> Any: ...


class Chunk(NamedTuple):
    key: str
    match: Match
    first: int
    end: int
    records: bool = False  # whether it yields a row for each game and seat, rather than counts
    decisions: bool = False  # whether those rows are for each decision instead

    def run(self, runner: Runner) -> np.ndarray:
        if not self.records:
            return runner.play(self.match, self.first, self.end)
        tap = Eavesdropper(self.match) if self.decisions else None
        recorder = tap or Recorder(self.match)
        runner.play(self.match, self.first, self.end, recorder.watch, tap)
        return recorder.rows()


class Segment(NamedTuple):
    """A chunk that has been played. Nothing changes its data afterwards."""

    key: str
    first: int
    end: int
    data: np.ndarray


# The data of each chunk of a task, and the seconds that it took.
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
