"""The workers' side of a cluster."""

import pickle
import socket
import sys
import threading
from typing import NamedTuple

from simlab import _version
from simlab.compiler.reading import source
from simlab.compiler.reading.origins import simlab_files
from simlab.engine import opened_files
from simlab.engine.fresh_data import dependencies_in, renew, renew_game, worked_out_version
from simlab.engine.match import Match
from simlab.engine.opened_files import Opened
from simlab.engine.runner import Runner
from simlab.errors import SimlabError, StrategyError
from simlab.kit import registry
from simlab.run.chunks import Played, play_task

_WORKERS_RUN = "compiler", "engine", "games", "inputs", "kit", "learn", "run"  # simlab's folders
_runners = threading.local()


class Stamp(NamedTuple):
    """What must be the same on both sides for counts to be the same."""

    simlab: str
    python: str
    files: tuple[tuple[str, str], ...]

    def __str__(self) -> str:
        return f"simlab {self.simlab} on Python {self.python}"


def stamp() -> Stamp:
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    return Stamp(_version.__version__, python, simlab_files(*_WORKERS_RUN))


def require_same(wanted: Stamp, found: Stamp, worker: str) -> None:
    edited = sorted({name for name, _ in dict(found.files).items() ^ dict(wanted.files).items()})
    if found[:2] != wanted[:2]:
        difference = f"{found}, but this is {wanted}"
    elif edited:
        more = f" and {len(edited) - 3} more files" if len(edited) > 3 else ""
        difference = f"another copy of {found}, which differs in {', '.join(edited[:3])}{more}"
    else:
        return
    raise SimlabError(
        f"worker {worker} has {difference}. "
        "Install the same versions everywhere, and restart the workers."
    )


def play(
    expected: tuple[str, str, tuple[tuple[str, str], ...]], packed: bytes
) -> tuple[Played, list[Opened]]:
    """Runs a task on a worker. Also returns the files that the user's code opened there."""
    require_same(Stamp(*expected), stamp(), f"on {socket.gethostname()}")
    try:
        with registry.collecting():  # a game that arrives here is not for this process to name
            texts, chunks = pickle.loads(packed)
    except ImportError as error:
        raise StrategyError(f"a strategy needs a library that a worker lacks: {error}") from None
    for file, text in texts:
        source.remember(file, text)
    matches, sources = [chunk.match for chunk in chunks], {file for file, _ in texts}
    if opened_files.watch(sources) or not all(map(_works_out_the_same, matches)):
        _renew(matches)
    if not hasattr(_runners, "own"):
        _runners.own = Runner()
    return play_task(_runners.own, chunks), opened_files.opened_by(sources)


def _works_out_the_same(match: Match) -> bool:
    return match.worked_out == worked_out_version(match.game, match.rules, match.players)


def _renew(matches: list[Match]) -> None:
    """A worker outlives runs, and may remember data that has been edited since."""
    vars(_runners).clear()
    for dependencies in dependencies_in(matches):
        renew(dependencies)
    for match in matches:
        renew_game(match.game)
        if not _works_out_the_same(match):
            raise SimlabError(
                f"worker on {socket.gethostname()} gets other worked_out values or starts for "
                f"{match.game.title}. Give it the same data files, or read them at the top of "
                "the game's file, so that they travel with it."
            )
