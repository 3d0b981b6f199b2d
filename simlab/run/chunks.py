"""The unit of work, a range of one match's deals, and what playing it yields."""

import hashlib
import time
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from simlab.engine.match import Match
from simlab.engine.runner import Runner
from simlab.run.recording import Recorder


class Chunk(NamedTuple):
    key: str
    match: Match
    first: int
    end: int
    records: bool = False  # whether it yields a row for each game and seat, rather than counts


class Segment(NamedTuple):
    """A chunk that has been played. Nothing changes its data afterwards."""

    key: str
    first: int
    end: int
    data: np.ndarray


# The data of each chunk of a task, and the seconds that it took.
Yield = list[tuple[np.ndarray, float]]


def play_task(runner: Runner, chunks: Sequence[Chunk]) -> Yield:
    played = []
    for _, match, first, end, records in chunks:
        started = time.perf_counter()
        if records:
            recorder = Recorder(match)
            runner.play(match, first, end, recorder.watch)
            data = recorder.rows()
        else:
            data = runner.play(match, first, end)
        played.append((data, time.perf_counter() - started))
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
        keys.append(hashlib.sha256(facts.encode()).hexdigest()[:32])
    return keys
