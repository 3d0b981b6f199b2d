"""Packs chunks for a cluster's workers, which may share no disk with this machine."""

import io
import marshal
import sys
import threading
from types import CodeType, ModuleType

import cloudpickle

from simlab.compiler.reading import source
from simlab.compiler.reading.origins import is_library, is_library_file
from simlab.engine.fresh_data import sources_of
from simlab.errors import SimlabError, StrategyError
from simlab.run.chunks import Work

_registry_lock = threading.Lock()


class _Pickler(cloudpickle.Pickler):
    def reducer_override(self, thing: object) -> object:
        # cloudpickle may drop the file's name, which a fault's message needs.
        if isinstance(thing, CodeType):
            return marshal.loads, (marshal.dumps(thing),)
        return super().reducer_override(thing)


def _dumps(thing: object) -> bytes:
    file = io.BytesIO()
    _Pickler(file).dump(thing)
    return file.getvalue()


class Packer:
    """Users' own modules travel as code; libraries and simlab go by name."""

    def __init__(self) -> None:
        self._modules = [
            module for name, module in sys.modules.copy().items() if _is_users(name, module)
        ]

    def pack(self, chunks: Work) -> bytes:
        with _registry_lock:
            already = cloudpickle.list_registry_pickle_by_value()
            added = {m.__name__: m for m in self._modules if m.__name__ not in already}
            try:
                for module in added.values():
                    cloudpickle.register_pickle_by_value(module)
                return _dumps((_texts(chunks), chunks))
            except Exception as error:
                raise _unsendable(chunks, error) from None
            finally:
                for module in added.values():
                    cloudpickle.unregister_pickle_by_value(module)


def _texts(chunks: Work) -> list[tuple[str, str]]:
    """Workers compile from the source, and do not have its files."""
    files = sources_of(chunk.match for chunk in chunks)
    return [
        (file, text) for file in files for text in source.texts.get(file) or [source.remember(file)]
    ]


def _is_users(name: str, module: object) -> bool:
    if type(module) is not ModuleType or module.__name__ != name:
        return False
    if name.partition(".")[0] == "simlab":
        return False
    if vars(module).get("__file__"):
        return not is_library(module)
    return any(not is_library_file(folder) for folder in vars(module).get("__path__", ()))


def _unsendable(chunks: Work, error: Exception) -> SimlabError:
    parts = (t for chunk in chunks for player in chunk.match.lineup for t in player.parts)
    for part in parts:
        try:
            _dumps(part)
        except Exception:
            return part.runnable.fault(f"cannot be sent to the workers: {error}")
    return StrategyError(f"the game or its strategies cannot be sent to the workers: {error}")
