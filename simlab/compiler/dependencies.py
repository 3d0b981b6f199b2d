"""Finds all that a function depends on, to compile it and to know when it has changed."""

import dis
import hashlib
import importlib
import inspect
import os
import pickle
import re
import sys
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from functools import cache, lru_cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np

_PACKAGE = Path(__file__).parents[1]
_ENGINE = "compiler", "kit", "engine"
_own_installations: set[str | None] = {None}
_PLAIN = (type(None), bool, int, float, complex, str, bytes, range, np.generic)
# What these do is meant to stay the same from one version to the next.
_SETTLED = sys.stdlib_module_names | {"numpy", "pydantic"}


@cache
def is_simlab_file(path: str) -> bool:
    return path.startswith(f"{_PACKAGE}{os.sep}")


@cache
def engine_files() -> tuple[tuple[str, str], ...]:
    """The name and a hash of each, which changes with any edit but not with its line ends."""
    paths = (path for folder in _ENGINE for path in (_PACKAGE / folder).glob("*.py"))
    texts = {f"{path.parent.name}/{path.name}": path.read_text("utf-8") for path in paths}
    return tuple((name, _hash_of(texts[name])[:12]) for name in sorted(texts))


@cache
def engine_version() -> str:
    return _hash_of(repr(engine_files()))


def _hash_of(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:32]


@cache
def _installed_in(folder: Path) -> set[str]:
    """The files and folders here that an installer has recorded."""
    records = (record.read_text("utf-8") for record in folder.glob("*.dist-info/RECORD"))
    return {re.split("[/,]", line)[0] for record in records for line in record.splitlines()}


@cache
def _installation(path: str) -> str | None:
    """The installed package that holds this file, "python" for Python's own, or None."""
    real = Path(path).resolve()
    for spelt in str(real), path:  # an installer may link a package into its place
        if found := re.match(r".*[/\\](site|dist)-packages[/\\][^/\\]+", spelt):
            return found[0]
    if path.startswith("<frozen") or real.is_relative_to(Path(os.__file__).resolve().parent):
        return "python"
    searched = {Path(folder).resolve() for folder in sys.path}
    inside = (top for top in [real, *real.parents] if top.parent in searched)
    return next((str(top) for top in inside if top.name in _installed_in(top.parent)), None)


def is_library_file(path: str) -> bool:
    return _installation(path) not in _own_installations and not is_simlab_file(path)


def is_users_file(path: str) -> bool:
    return not is_simlab_file(path) and _installation(path) in _own_installations


def claim(function: FunctionType) -> None:
    """A package that defines a strategy is the user's code, even if it is installed."""
    if (installation := _installation(function.__code__.co_filename)) != "python":
        _own_installations.add(installation)


def is_library(thing: Any) -> bool:
    """Whether the compiler has to know this already, as it knows `math`, or can read its code."""
    if isinstance(thing, FunctionType):
        return is_library_file(thing.__code__.co_filename)
    if not isinstance(thing, ModuleType):
        return True
    path = getattr(thing, "__file__", None)
    return is_library_file(path) if path else thing.__name__ in sys.builtin_module_names


def plain_function(thing: Any) -> FunctionType | None:
    """The Python function in a function, a strategy or a user's own `njit` helper."""
    found = thing if isinstance(thing, FunctionType) else None
    if callable(thing) and found is None:
        found = getattr(thing, "py_func", None)
    return found if isinstance(found, FunctionType) and not is_library(found) else None


def codes_in(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from codes_in(constant)


def names_in(code: CodeType) -> list[str]:
    """Global and attribute names alike."""
    return sorted({name for inner in codes_in(code) for name in inner.co_names})


@lru_cache(maxsize=4096)
def _operands(code: CodeType, operation: str) -> list[str]:
    steps = (step for inner in codes_in(code) for step in dis.get_instructions(inner))
    return sorted({step.argval for step in steps if step.opname == operation})


def globals_of(function: FunctionType) -> dict[str, Any]:
    names = _operands(function.__code__, "LOAD_GLOBAL")
    return {name: function.__globals__[name] for name in names if name in function.__globals__}


def _imported(name: str) -> ModuleType | None:
    """A module that a function imports when it runs, which may not have happened yet."""
    try:
        return importlib.import_module(name)
    except Exception:  # running the function will say what is wrong
        return None


class Dependencies(NamedTuple):
    fingerprint: str  # of the code and constants, blind to comments and line numbers
    places: str  # a hash of where that code stands, which messages depend on
    files: list[str]  # the user's own


def dependencies_of(*things: Any) -> Dependencies:
    walk = _Walk()
    walk.add(things, [])
    places = repr(
        [(code.co_filename, code.co_firstlineno, code.co_linetable) for code in walk.codes]
    )
    files = {code.co_filename for code in walk.codes}
    own = sorted(file for file in files if is_users_file(file))
    return Dependencies(walk.digest.hexdigest()[:32], _hash_of(places), own)


def fingerprint(*things: Any) -> str:
    return dependencies_of(*things).fingerprint


def versioned(version: str) -> Callable[[Any], Any]:
    """Marks a function whose code and caches are not looked into, as this says all about it."""

    def mark(function: Any) -> Any:
        function.__simlab_version__ = version
        return function

    return mark


def _is_settled(thing: Any) -> bool:
    """Whether its name says all about it. The engine has a version of its own."""
    if not isinstance(thing, type | FunctionType | ModuleType):
        return False
    module = thing.__name__ if isinstance(thing, ModuleType) else thing.__module__ or ""
    package, _, rest = module.partition(".")
    if package == "simlab":
        return not rest.startswith("games") and not hasattr(thing, "__wrapped__")
    return (
        package in _SETTLED
        and is_library(sys.modules.get(package))
        and not hasattr(thing, "__wrapped__")
    )


class _Walk:
    def __init__(self) -> None:
        self.digest = hashlib.sha256()
        self.codes: list[CodeType] = []
        self._seen: dict[Any, tuple[int, Any]] = {}

    def _note(self, *facts: Any) -> None:
        self.digest.update(repr(facts).encode(errors="backslashreplace"))

    def add(self, thing: Any, names: list[str]) -> None:
        """`names` are those that the referring code uses: a module counts by these alone."""
        if isinstance(thing, _PLAIN):
            self._note(thing)
            return
        key = (id(thing), *names) if isinstance(thing, ModuleType) else id(thing)
        if key in self._seen and not isinstance(thing, tuple | frozenset):
            self._note("again", self._seen[key][0])
            return
        if not isinstance(thing, tuple | frozenset):
            self._seen[key] = len(self._seen), thing
        self._note(type(thing).__name__)
        self._add_contents(thing, names)

    def _add_contents(self, thing: Any, names: list[str]) -> None:
        if _is_settled(thing):
            self._note(getattr(thing, "__module__", None), thing.__name__)
        elif isinstance(thing, FunctionType) and "__simlab_version__" in vars(thing):
            self._note(thing.__name__, vars(thing)["__simlab_version__"])
        elif function := plain_function(thing):
            self._add_function(function)
        elif isinstance(thing, CodeType):
            self.codes.append(thing)
            self._note(thing.co_code, thing.co_names, thing.co_varnames, thing.co_exceptiontable)
            self.add(thing.co_consts, names)
        elif isinstance(thing, ModuleType) and not is_library(thing):
            self.add({name: vars(thing)[name] for name in names if name in vars(thing)}, names)
        elif isinstance(thing, ModuleType):
            self._add_library(thing, names)
        elif isinstance(thing, np.ndarray) and thing.dtype != object:
            self._note(thing.dtype, thing.shape)
            self.digest.update(thing.tobytes())
        elif isinstance(thing, dict):
            self.add(tuple(thing.items()), names)
        elif isinstance(thing, set | frozenset):
            self._note(sorted(fingerprint(member) for member in thing))
        elif isinstance(thing, tuple | list):
            self._note(len(thing), getattr(thing, "_fields", None))
            for member in thing:
                self.add(member, names)
        elif isinstance(thing, ContextVar):
            self._note(thing.name)
        elif isinstance(thing, property):
            self.add(thing.fget, names)
        elif isinstance(thing, type):
            self._add_class(thing)
        else:
            self._add_object(thing, names)

    def _add_function(self, function: FunctionType) -> None:
        names = names_in(function.__code__)
        closure = [cell.cell_contents for cell in function.__closure__ or ()]
        imported = [_imported(name) for name in _operands(function.__code__, "IMPORT_NAME")]
        defaults = function.__defaults__, function.__kwdefaults__, vars(function)
        self.add((function.__code__, defaults, closure, globals_of(function), imported), names)

    def _add_library(self, module: ModuleType, names: list[str]) -> None:
        """Its version, and of what is named only the constants and the outermost code."""
        self._note(module.__name__, getattr(module, "__version__", None))
        kinds = (*_PLAIN, tuple, list, np.ndarray, FunctionType)
        named = {name: vars(module)[name] for name in names if name in vars(module)}
        self.add({name: v for name, v in named.items() if isinstance(v, kinds)}, [])

    def _add_class(self, kind: type) -> None:
        self._note(kind.__qualname__)
        module = sys.modules.get(kind.__module__)
        if module is None or not is_library(module):
            members = {
                name: getattr(member, "__func__", member)
                for name, member in vars(kind).items()
                if (isinstance(member, FunctionType) or not name.startswith(("__", "_abc")))
                and not inspect.ismemberdescriptor(member)
                and not (name.startswith("model_") and hasattr(kind, "model_fields"))
            }
            self.add((members, kind.__bases__), [])

    def _add_object(self, thing: Any, names: list[str]) -> None:
        if isinstance(thing, FunctionType):
            self._note(thing.__module__, thing.__qualname__)
            self.add((thing.__code__, getattr(thing, "__wrapped__", None)), names)
            return
        try:
            # What pickle would save, so that users' own classes and functions count by their code.
            self.add((type(thing), getattr(thing, "__wrapped__", None)), names)
            state = thing.__reduce_ex__(pickle.HIGHEST_PROTOCOL - 1)
            if not isinstance(state, str):
                state = tuple(list(s) if isinstance(s, Iterator) else s for s in state)
            self.add(state, names)
        except Exception:
            # Its state cannot be read, so nothing may be reused on the strength of it.
            self._note(getattr(thing, "__name__", None) or os.urandom(16))
