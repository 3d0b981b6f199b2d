"""What travels to a cluster's workers, and what they do with it."""

import pickle
import socket
import sys
import threading
from types import ModuleType
from typing import NamedTuple

from simlab import _version
from simlab.engine.reach import is_library, is_library_file
from simlab.engine.runner import Runner
from simlab.errors import SimlabError, StrategyError
from simlab.games import find_game
from simlab.run.chunks import Chunk, Yield, engine_of, play_task

_runners = threading.local()
_registry_lock = threading.Lock()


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


class Parcels:
    """Packs chunks with the code of users' own modules, which workers cannot import."""

    def __init__(self) -> None:
        self._modules = [
            module for name, module in sys.modules.copy().items() if _is_users(name, module)
        ]

    def pack(self, chunks: list[Chunk]) -> bytes:
        import cloudpickle

        with _registry_lock:
            already = cloudpickle.list_registry_pickle_by_value()
            added = {m.__name__: m for m in self._modules if m.__name__ not in already}
            try:
                for module in added.values():
                    cloudpickle.register_pickle_by_value(module)
                return cloudpickle.dumps(chunks)
            except Exception as error:
                raise _unsendable(chunks, error) from None
            finally:
                for module in added.values():
                    cloudpickle.unregister_pickle_by_value(module)


def _is_users(name: str, module: object) -> bool:
    if type(module) is not ModuleType or module.__name__ != name:
        return False
    if name.partition(".")[0] == "simlab":
        return False
    if vars(module).get("__file__"):
        return not is_library(module)
    return any(not is_library_file(folder) for folder in vars(module).get("__path__", ()))


def _unsendable(chunks: list[Chunk], error: Exception) -> SimlabError:
    import cloudpickle

    tactics = (t for chunk in chunks for player in chunk.match.lineup for t in player.tactics)
    for tactic in tactics:
        try:
            cloudpickle.dumps(tactic)
        except Exception:
            return tactic.runnable.fault(f"cannot be sent to the workers: {error}")
    return StrategyError(f"the strategies cannot be sent to the workers: {error}")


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
