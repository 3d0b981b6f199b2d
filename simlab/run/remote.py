"""The workers' side of a cluster."""

import pickle
import socket
import sys
import threading
from typing import NamedTuple

from simlab import _version
from simlab.engine.runner import Runner
from simlab.errors import SimlabError, StrategyError
from simlab.games import find_game
from simlab.run.chunks import Yield, engine_of, play_task

_runners = threading.local()


class Stamp(NamedTuple):
    """What must be the same on both sides for counts to be the same."""

    game: str
    simlab: str
    python: str
    engine: str

    def __str__(self) -> str:
        return f"simlab {self.simlab} (engine {self.engine[:8]}) on Python {self.python}"


def stamp(game: str) -> Stamp:
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    return Stamp(game, _version.__version__, python, engine_of(find_game(game).kernel))


def insist_on(wanted: Stamp, found: Stamp, worker: str) -> None:
    if found != wanted:
        raise SimlabError(
            f"worker {worker} has {found}, but this is {wanted}. "
            "Install the same versions everywhere, and restart the workers."
        )


def play(expected: tuple[str, ...], parcel: bytes) -> Yield:
    wanted = Stamp(*expected)
    insist_on(wanted, stamp(wanted.game), f"on {socket.gethostname()}")
    try:
        chunks = pickle.loads(parcel)
    except ImportError as error:
        raise StrategyError(f"a strategy needs a library that a worker lacks: {error}") from None
    runners = vars(_runners)
    if wanted.game not in runners:
        runners[wanted.game] = Runner(find_game(wanted.game).kernel)
    return play_task(runners[wanted.game], chunks)
