"""The workers' side of a cluster."""

import pickle
import socket
import sys
import threading
from typing import Any, NamedTuple

from simlab import _version
from simlab.compiler import source
from simlab.compiler.dependencies import engine_files
from simlab.engine.runner import Runner
from simlab.errors import SimlabError, StrategyError
from simlab.kit import registry
from simlab.run.chunks import Played, play_task

_runners = threading.local()


class Stamp(NamedTuple):
    """What must be the same on both sides for counts to be the same."""

    simlab: str
    python: str
    engine: tuple[tuple[str, str], ...]

    def __str__(self) -> str:
        return f"simlab {self.simlab} on Python {self.python}"


def stamp() -> Stamp:
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    return Stamp(_version.__version__, python, engine_files())


def insist_on(wanted: Stamp, found: Stamp, worker: str) -> None:
    edited = sorted({name for name, _ in dict(found.engine).items() ^ dict(wanted.engine).items()})
    if found[:2] != wanted[:2]:
        difference = f"{found}, but this is {wanted}"
    elif edited:
        more = f" and {len(edited) - 3} more files" * (len(edited) > 3)
        difference = f"another copy of {found}, which differs in {', '.join(edited[:3])}{more}"
    else:
        return
    raise SimlabError(
        f"worker {worker} has {difference}. "
        "Install the same versions everywhere, and restart the workers."
    )


def play(expected: tuple[Any, ...], packed: bytes) -> Played:
    insist_on(Stamp(*expected), stamp(), f"on {socket.gethostname()}")
    try:
        with registry.collecting():  # a game that arrives here is not for this process to name
            texts, versions, chunks = pickle.loads(packed)
    except ImportError as error:
        raise StrategyError(f"a strategy needs a library that a worker lacks: {error}") from None
    for file, text in texts:
        source.remember(file, text)
    for chunk, version in zip(chunks, versions, strict=True):
        if (game := chunk.match.game).is_built_in and game.version != version:
            raise SimlabError(
                f"worker on {socket.gethostname()} has other rules for {game.title}. "
                "Install the same simlab everywhere."
            )
    if not hasattr(_runners, "own"):
        _runners.own = Runner()
    return play_task(_runners.own, chunks)
