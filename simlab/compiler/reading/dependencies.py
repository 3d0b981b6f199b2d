"""Finds all that a function depends on, to compile it and to know when it has changed.

One rule decides what counts: whatever the code can reach counts whole. It reaches the globals that
it names, its closure, its defaults and its imports. From an object it reaches all its contents and
its class, and from a class or a module of the user's every member, whether or not it names them.
"""

import dis
import functools
import hashlib
import os
import pickle
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from contextvars import ContextVar
from pathlib import Path
from types import (
    CellType,
    CodeType,
    FunctionType,
    GetSetDescriptorType,
    MappingProxyType,
    MemberDescriptorType,
    ModuleType,
)
from typing import Any, NamedTuple

import numpy as np

from simlab.compiler.reading.origins import is_library, is_users_file, version_of

_PLAIN = {type(None), bool, int, float, complex, str, bytes, range}
# What these do is meant to stay the same from one version to the next.
_SETTLED = sys.stdlib_module_names | {"numpy", "pydantic"}
# With these, code can reach a global or a module without naming it.
_REFLECTION = {"globals", "eval", "exec", "__globals__", "f_globals"}
_REFLECTION |= {"modules", "getmodule", "import_module", "__import__"}
_CACHED = type(functools.cache(len))


class Wrapper:
    """The base of a strategy. Compiled code calls the function in its place."""

    def __init__(self, function: FunctionType) -> None:
        self.function = function


def plain_function(thing: object) -> FunctionType | None:
    """The Python function that `thing` is or wraps. None for a library's function."""
    found = thing.function if isinstance(thing, Wrapper) else thing
    return found if isinstance(found, FunctionType) and not is_library(found) else None


def cached_function(thing: object) -> FunctionType | None:
    """The user's function under `functools.cache` or `lru_cache`."""
    found = plain_function(thing.__wrapped__) if isinstance(thing, _CACHED) else None
    return found if found and is_users_file(found.__code__.co_filename) else None


def codes_in(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from codes_in(constant)


def names_in(code: CodeType) -> set[str]:
    """The global and attribute names that the code, or a function within it, uses."""
    return {name for inner in codes_in(code) for name in inner.co_names}


def names_reached_from(things: Iterable[object]) -> set[str]:
    """The names that these functions use, with those of the helpers that they call or wrap."""
    waiting, seen, found = list(things), set(), set()
    while waiting:
        function = waiting.pop()
        if not isinstance(function, FunctionType) or function in seen:
            continue
        seen.add(function)
        found |= (names := names_in(function.__code__))
        near = list(map(function.__globals__.get, _globals_and_imports(function.__code__)[0]))
        near += [cell.cell_contents for cell in function.__closure__ or () if cell != CellType()]
        near += [vars(m).get(name) for m in near if isinstance(m, ModuleType) for name in names]
        waiting += filter(plain_function, near)
    return found


class _Import(NamedTuple):
    name: str
    members: tuple[str, ...] | None
    level: int  # the dots of a relative import


@functools.lru_cache(maxsize=4096)
def _globals_and_imports(code: CodeType) -> tuple[list[str], list[_Import]]:
    names, imports = set(), []
    for inner in codes_in(code):
        steps = [step for step in dis.get_instructions(inner) if step.opname != "EXTENDED_ARG"]
        for at, step in enumerate(steps):
            if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
                names.add(step.argval)
            elif step.opname == "IMPORT_NAME":
                imports.append(_Import(step.argval, steps[at - 1].argval, steps[at - 2].argval))
    return sorted(names), imports


def _imported(statement: _Import, function: FunctionType) -> ModuleType | None:
    """Imports a module that the function imports only when it runs. None if that fails."""
    try:
        name, members, level = statement
        return __import__(name, function.__globals__, None, members or (), level)
    except Exception:  # running the function will say what is wrong
        return None


class Dependencies(NamedTuple):
    fingerprint: str  # of the code and constants, blind to comments and line numbers
    places: str  # a hash of where that code stands, which messages depend on
    files: list[str]  # the user's own
    caches: tuple[Any, ...] = ()  # the user's functions under `functools.cache`


def dependencies_of(*things: object) -> Dependencies:
    walk = _Walk()
    walk.add(things)
    places = [(code.co_filename, code.co_firstlineno, code.co_linetable) for code in walk.codes]
    files = {code.co_filename for code in walk.codes}
    return Dependencies(
        walk.digest.hexdigest()[:32],
        hashlib.sha256(ascii(places).encode()).hexdigest()[:32],
        sorted(filter(is_users_file, files)),
        tuple(walk.caches),
    )


def fingerprint(*things: object) -> str:
    return dependencies_of(*things).fingerprint


def _is_settled(thing: object) -> bool:
    """Whether a name is enough to identify it, as for `math.sqrt` or simlab's own engine."""
    if not isinstance(thing, type | FunctionType | ModuleType) or hasattr(thing, "__wrapped__"):
        return False
    module = thing.__name__ if isinstance(thing, ModuleType) else thing.__module__ or ""
    package, _, rest = module.partition(".")
    if package == "simlab":
        return not rest.startswith("games")
    return package in _SETTLED and is_library(sys.modules.get(package))


def _members(namespace: Mapping[str, object]) -> dict[str, object]:
    """The members of a class or a module, without Python's and pydantic's bookkeeping."""
    members = {}
    for name, member in list(namespace.items()):
        if isinstance(member, staticmethod | classmethod):
            member = type(member), member.__func__
        elif name.startswith("__") and name.endswith("__") and not callable(member):
            continue
        is_slot = isinstance(member, MemberDescriptorType | GetSetDescriptorType)
        if not is_slot and not name.startswith(("_abc", "__annotate", "__pydantic", "__loader")):
            members[name] = member
    return members


def _text_of(file: str | Path | None) -> bytes:
    with suppress(OSError):
        if str(file).endswith(".py"):
            return Path(str(file)).read_bytes()
    return b""


class _Walk:
    def __init__(self) -> None:
        self.digest = hashlib.sha256()
        self.codes: list[CodeType] = []
        self.caches: list[object] = []
        # It keeps the objects alive, so that their ids stay theirs.
        self._seen: dict[int, tuple[int, object]] = {}

    def _note(self, *facts: object) -> None:
        self.digest.update(ascii(facts).encode())

    def add(self, thing: object) -> None:
        if type(thing) in _PLAIN or isinstance(thing, np.generic):
            self._note(thing)
            return
        if id(thing) in self._seen:
            self._note("again", self._seen[id(thing)][0])
            return
        if not isinstance(thing, tuple | frozenset):  # Python shares equal ones as it likes
            self._seen[id(thing)] = len(self._seen), thing
        self._note(type(thing).__name__)
        self._add_contents(thing)

    def _add_contents(self, thing: Any) -> None:
        kind = type(thing)
        if kind in (tuple, list):
            self._note(len(thing))
            for member in thing:
                self.add(member)
        elif kind in (dict, MappingProxyType):
            self.add(tuple(thing.items()))
        elif kind in (set, frozenset):
            self._add_set(thing)
        elif kind is np.ndarray and not thing.dtype.hasobject:
            self._note(thing.dtype, thing.shape)
            self.digest.update(thing.tobytes())
        elif _is_settled(thing):
            self._note(getattr(thing, "__module__", None), thing.__name__)
        elif function := plain_function(thing):
            self._add_function(function)
        elif isinstance(thing, FunctionType):  # a library's, which may wrap the user's
            self._note(thing.__qualname__)
            self.add((sys.modules.get(thing.__module__), getattr(thing, "__wrapped__", None)))
        elif isinstance(thing, CodeType):
            self.codes.append(thing)
            self._note(thing.co_code, thing.co_names, thing.co_varnames, thing.co_exceptiontable)
            self._note(thing.co_argcount, thing.co_kwonlyargcount, thing.co_freevars)
            self.add(thing.co_consts)
        elif isinstance(thing, ModuleType):
            self._add_module(thing)
        elif isinstance(thing, type):
            self._add_class(thing)
        elif isinstance(thing, ContextVar):
            self._note(thing.name)
        elif isinstance(thing, property):
            self.add((thing.fget, thing.fset))
        elif isinstance(thing, functools.cached_property):
            self.add(thing.func)
        else:
            self._add_object(thing)

    def _add_set(self, members: set[object] | frozenset[object]) -> None:
        """Adds the members in sorted order, as a set's own changes from process to process."""
        for member in sorted(members, key=repr):
            self.add(member)

    def _add_function(self, function: FunctionType) -> None:
        code, namespace = function.__code__, function.__globals__
        names, imports = _globals_and_imports(code)
        self.add((code, function.__defaults__, function.__kwdefaults__, vars(function)))
        self.add([cell.cell_contents for cell in function.__closure__ or ()])
        self.add({name: namespace[name] for name in names if name in namespace})
        self.add([_imported(statement, function) for statement in imports])
        if is_users_file(code.co_filename) and names_in(code) & _REFLECTION:
            self.add(_members(namespace))
            loaded = (getattr(module, "__file__", None) for module in list(sys.modules.values()))
            own = {Path(file) for file in loaded if isinstance(file, str) and is_users_file(file)}
            beside = set(Path(code.co_filename).parent.glob("*.py"))
            self.add(sorted(map(_text_of, own | beside)))

    def _add_module(self, module: ModuleType) -> None:
        if module.__name__.startswith("simlab.games"):
            self._note(module.__name__, version_of("games"))
        elif is_library(module):  # its version stands for all but what a user may set or edit
            version = vars(sys.modules.get(module.__name__.partition(".")[0], module))
            public = {name: value for name, value in vars(module).items() if name[0] != "_"}
            self._note(module.__name__, version.get("__version__"))
            self.add({name: value for name, value in public.items() if type(value) in _PLAIN})
            self.digest.update(_text_of(vars(module).get("__file__")))
        else:
            self.add(_members(vars(module)))

    def _add_class(self, kind: type) -> None:
        self._note(kind.__qualname__)
        module = sys.modules.get(kind.__module__)
        # Under `python -m cProfile`, `__main__` is a library, but the script's classes are not.
        if module and kind.__module__ != "__main__" and is_library(module):
            self.add(module)
            return
        members = _members(vars(kind))
        if hasattr(kind, "model_fields"):
            members = {name: m for name, m in members.items() if not name.startswith("model_")}
        self.add((members, kind.__bases__, type(kind)))

    def _add_object(self, thing: object) -> None:
        if cached_function(thing):
            self.caches.append(thing)
        try:
            self.add((type(thing), getattr(thing, "__wrapped__", None)))
            state = thing.__reduce_ex__(pickle.HIGHEST_PROTOCOL - 1)
            if not isinstance(state, str):
                state = tuple(list(s) if isinstance(s, Iterator) else s for s in state)
            self.add(state)
            module = sys.modules.get(type(thing).__module__)
            if not type(thing).__module__.startswith("simlab.") and not (
                module and is_library(module)
            ):
                self.add(object.__getstate__(thing))  # an enum's member pickles only its name
        except Exception:
            # Its state cannot be read, so nothing may be reused on the strength of it.
            self._note(os.urandom(16))
