"""Runs a scenario's plug-in files."""

import importlib
import linecache
import sys
import threading
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType

from simlab.compiler.reading import source
from simlab.compiler.reading.dependencies import fingerprint
from simlab.compiler.reading.origins import is_library_file, is_simlab_file
from simlab.errors import InputError, SimlabError
from simlab.inputs.problems import Problem, Problems, invalid, read_each
from simlab.kit.declared import name_of
from simlab.kit.game import Game
from simlab.kit.registry import Definitions, collecting
from simlab.kit.strategy import Strategy
from simlab.scenario.document import similar_file

_importing = threading.RLock()
_Definition = type[Game] | Strategy


def plugin_paths(value: object, folder: Path) -> tuple[Path, ...]:
    names = [] if value is None else value if isinstance(value, list) else [value]
    return tuple(dict.fromkeys(read_each(names, _path, folder)))


def _path(name: object, folder: Path) -> Path:
    if not isinstance(name, str):
        raise invalid("expected the name of a Python file.")
    try:
        for spelt in (name, name.replace("\\", "/")):
            if (path := folder / Path(spelt).expanduser()).is_file():
                return path.resolve()
    except (OSError, ValueError, RuntimeError) as error:
        raise invalid(f"cannot be read: {getattr(error, 'strerror', error)}.") from None
    raise invalid(f"there is no file {path}.{similar_file(path)}")


def load_plugins(paths: Sequence[Path]) -> Definitions:
    found: dict[tuple[str, ...], _Definition] = {}
    problems, all_defined = Problems(), Definitions()
    for number, path in enumerate(paths, 1):
        defined = _run(path)
        all_defined.games += defined.games
        all_defined.strategies += defined.strategies
        named: list[tuple[tuple[str, ...], _Definition]] = [
            (("games", name_of(game)), game) for game in defined.games
        ]
        named += [(("strategies", s.name, repr(s.decision)), s) for s in defined.strategies]
        for key, thing in named:
            first = found.setdefault(key, thing)
            # One plug-in may import another, which then runs twice.
            if first is not thing and _origin(first) != _origin(thing):
                message = f"two {key[0]} are called {key[1]}: {_place(first)} and {_place(thing)}."
                problems.append(Problem((str(number),), message))
    problems.check()
    return all_defined


def _origin(thing: _Definition) -> tuple[str, str]:
    return _place(thing), fingerprint(thing)


def _place(thing: _Definition) -> str:
    if isinstance(thing, Strategy):
        file, line = thing.function.__code__.co_filename, thing.function.__code__.co_firstlineno
    else:
        file, line = thing.__place__
    return f"{file}, line {line}"


def _run(path: Path) -> Definitions:
    module = ModuleType(f"simlab_plugin_{path.stem}".replace(".", "_"))
    module.__file__ = str(path)
    try:
        with _importing, _siblings(path.parent, module), collecting() as defined:
            exec(_compile(str(path)), module.__dict__)
    except SimlabError as error:
        raise InputError(str(error)) from None
    except (Exception, SystemExit) as error:
        raise InputError(_explain(error, path)) from None
    return defined


def _compile(path: str) -> CodeType:
    linecache.cache.pop(path, None)
    source.remember(path)  # it may have been edited or moved by the time that it is compiled
    return compile(Path(path).read_bytes(), path, "exec", dont_inherit=True)


def _explain(error: BaseException, path: Path) -> str:
    if isinstance(error, SyntaxError) and error.lineno:
        return f"{error.filename}, line {error.lineno}: {type(error).__name__}: {error.msg}"
    frames = traceback.extract_tb(error.__traceback__)[::-1]
    own = (f for f in frames if not is_library_file(f.filename) and not is_simlab_file(f.filename))
    place = next((f"{f.filename}, line {f.lineno}" for f in own if f.filename[0] != "<"), path)
    return f"{place}: {type(error).__name__}: {error}"


class _FreshLoader(SourceFileLoader):
    """Skips the .pyc, which misses an edit of the same length within the same second."""

    def get_code(self, fullname: str) -> CodeType:
        return _compile(self.path)


class _SiblingFinder:
    """Finds the modules beside a plug-in, as Python does those beside a script."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.found: set[str] = set()

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        package = name.partition(".")[0]
        if package in sys.stdlib_module_names or (path and package not in self.found):
            return None
        spec = PathFinder.find_spec(name, path or [str(self._folder)])
        # A plain folder does not hide an installed package of its name.
        if not spec or (not spec.origin and not path and PathFinder.find_spec(name)):
            return None
        self.found.add(name)
        if isinstance(spec.loader, SourceFileLoader):
            spec.loader = _FreshLoader(name, spec.loader.path)
        return spec


def _imported_from(folder: Path) -> list[str]:
    """A notebook may have imported a plug-in's helper itself, before it was last edited."""
    packages = set()
    for entry in folder.iterdir():
        file = getattr(sys.modules.get(entry.stem), "__file__", None) or ""
        beside = file and Path(file).resolve() in (entry, entry / "__init__.py")
        if beside and entry.stem != "__main__" and not is_simlab_file(file):
            packages.add(entry.stem)
    return [name for name in list(sys.modules) if name.partition(".")[0] in packages]


@contextmanager
def _siblings(folder: Path, module: ModuleType) -> Iterator[None]:
    """Let a plug-in import the modules beside it.

    Afterwards they are taken out of `sys.modules`, so that a cluster is sent their code.
    """
    finder = _SiblingFinder(folder)
    hidden = {name: sys.modules.pop(name) for name in _imported_from(folder)}
    importlib.invalidate_caches()
    sys.meta_path.insert(0, finder)
    sys.modules[module.__name__] = module  # dataclasses look their module up
    try:
        yield
    finally:
        sys.meta_path.remove(finder)
        for name in (module.__name__, *finder.found):
            sys.modules.pop(name, None)
        sys.modules.update(hidden)
