"""Finds all that a function depends on, to compile it and to know when it has changed."""

import dis
import hashlib
import importlib
import inspect
import linecache
import os
import pickle
import re
import sys
import sysconfig
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from simlab.engine.layout import Layout, describe

_PACKAGE = str(Path(__file__).parents[1])
_own_installations: set[str | None] = {None}
_PLAIN = (type(None), bool, int, float, complex, str, bytes, range, np.generic)


def is_simlab_file(path: str) -> bool:
    return path.startswith(_PACKAGE + os.sep)


@cache
def _installation(path: str) -> str | None:
    """The installed package that holds this file, "python" for Python's own, or None."""
    if found := re.match(r".*[/\\](site|dist)-packages[/\\][^/\\]+", path):
        return found[0]
    return "python" if path.startswith((sysconfig.get_paths()["stdlib"], "<frozen")) else None


def is_library_file(path: str) -> bool:
    return _installation(path) not in _own_installations and not is_simlab_file(path)


def claim(function: FunctionType) -> None:
    """A package that defines a strategy is the user's code, even if it is installed."""
    if (installation := _installation(function.__code__.co_filename)) != "python":
        _own_installations.add(installation)


def is_library(thing: FunctionType | ModuleType) -> bool:
    """Whether numba has to know this already, as it knows numpy, or can be shown its code."""
    if isinstance(thing, FunctionType):
        return is_library_file(thing.__code__.co_filename)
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


def source_of(function: FunctionType) -> str:
    """The text of its file or notebook cell, if that can be had."""
    path = function.__code__.co_filename
    linecache.checkcache(path)
    return "".join(linecache.getlines(path, function.__globals__))


def _imported(name: str) -> ModuleType | None:
    """A module that a function imports when it runs, which may not have happened yet."""
    try:
        return importlib.import_module(name)
    except Exception:  # running the function will say what is wrong
        return None


def fingerprint(*things: Any) -> str:
    """A hash of the code and constants that these reach, blind to comments and line numbers."""
    walk = _Walk()
    walk.add(things, [])
    return walk.digest.hexdigest()[:32]


class _Walk:
    def __init__(self) -> None:
        self.digest = hashlib.sha256()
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
        if function := plain_function(thing):
            self._add_function(function)
        elif isinstance(thing, CodeType):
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
        if module.__name__.partition(".")[0] not in sys.stdlib_module_names:
            kinds = (*_PLAIN, tuple, list, np.ndarray, FunctionType)
            named = {name: vars(module)[name] for name in names if name in vars(module)}
            self.add({name: v for name, v in named.items() if isinstance(v, kinds)}, [])

    def _add_class(self, kind: type) -> None:
        self._note(kind.__qualname__)
        module = sys.modules.get(kind.__module__)
        if issubclass(kind, Layout):
            self._note(describe(kind))
        elif module is None or not is_library(module):
            members = {
                name: getattr(member, "__func__", member)
                for name, member in vars(kind).items()
                if (isinstance(member, FunctionType) or not name.startswith(("__", "_abc")))
                and not inspect.ismemberdescriptor(member)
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
