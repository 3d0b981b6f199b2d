"""A YAML file or a Python mapping as plain dicts, lists and scalars, with the line of each key."""

import difflib
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from simlab.errors import InputError
from simlab.inputs.names import normalise, quote
from simlab.inputs.problems import Keys, Problem
from simlab.inputs.values import LARGEST, AmbiguousList
from simlab.kit.strategy import Strategy
from simlab.scenario.yaml_text import MOST_DEPTH, MOST_VALUES, BadText, decode, parse

MOST_BYTES = 1_000_000
_MOST_SHOWN = 30
Source = str | os.PathLike[str] | Mapping[str, object]


@dataclass
class Document:
    """Scalars from a file stay text: only the key knows whether `no` or `010` is a name."""

    data: dict[str, Any]
    path: Path | None = None
    lines: dict[Keys, int] = field(default_factory=dict)  # by normalised keys
    overridden: list[Keys] = field(default_factory=list)

    def place(self, keys: Keys) -> str:
        """The file and line of a key, or of the nearest one above it."""
        wanted = tuple(map(normalise, keys))
        if any(wanted[: len(override)] == override for override in self.overridden):
            return "override"
        above = (wanted[:depth] for depth in range(len(wanted), 0, -1))
        line = next((self.lines[keys] for keys in above if keys in self.lines), None)
        return f"{self.path}, line {line}" if line else str(self.path or "")

    def describe(self, problem: Problem, place: Keys | None = None) -> str:
        key = ".".join(key if len(key) < 60 else quote(key) for key in problem.keys)
        parts = self.place(problem.keys if place is None else place), key, problem.message
        return ": ".join(filter(None, parts))

    def error(self, problems: Iterable[Problem]) -> InputError:
        return error_of([self.describe(problem) for problem in problems])


def error_of(messages: list[str]) -> InputError:
    """One error that lists all the messages."""
    messages = list(dict.fromkeys(messages))
    if len(messages) == 1:
        return InputError(messages[0])
    shown = messages[:_MOST_SHOWN]
    if len(messages) > _MOST_SHOWN:
        shown.append(f"and {len(messages) - _MOST_SHOWN:,} more")
    return InputError("\n  ".join([f"{len(messages):,} problems:", *shown]))


def read_document(source: Source, what: str = "scenario") -> Document:
    if isinstance(source, Mapping):
        data = plain(source)
        assert isinstance(data, dict)
        return Document(data)
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"a {what} is a file's path or a dict, not {type(source).__name__}.")
    path = Path(source)
    try:
        data, lines = parse(decode(_read_bytes(path, what)))
    except BadText as error:
        raise InputError(f"{path}{f', line {error.line}' if error.line else ''}: {error}") from None
    if not isinstance(data, dict):
        found = "is empty" if data is None else f"holds {quote(data)}"
        raise InputError(f"{path}: {found}, but a {what} has lines such as `game: fashion`.")
    return Document(data, path, lines)


def read_value(typed: str) -> object:
    """A value from the command line, written as it would be in a file."""
    try:
        return parse(typed)[0]
    except BadText as error:
        raise InputError(f"cannot read {quote(typed)}: {error}") from None


def _read_bytes(path: Path, what: str) -> bytes:
    try:
        with path.expanduser().open("rb") as file:
            content = file.read(MOST_BYTES + 1)
    except FileNotFoundError:
        raise InputError(f"{path}: there is no such {what} file.{similar_file(path)}") from None
    except (OSError, ValueError, RuntimeError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"{path}: cannot read the {what}: {reason}.") from None
    if len(content) > MOST_BYTES:
        raise InputError(f"{path}: is larger than the limit of {MOST_BYTES:,} bytes.")
    return content


def similar_file(path: Path) -> str:
    """A sentence that suggests a file with nearly this name, or an empty text."""
    try:
        names = [entry.name for entry in path.parent.iterdir()]
    except (OSError, ValueError):
        return ""
    near = difflib.get_close_matches(path.name, names, n=1, cutoff=0.7)
    return f" Did you mean {path.parent / near[0]}?" if near else ""


def plain(value: object) -> object:
    """A copy of a Python value in the few types that a file can give, and strategies."""
    budget = MOST_VALUES

    def copy(item: object, depth: int) -> object:
        nonlocal budget
        budget -= 1
        if depth > MOST_DEPTH:
            raise InputError(f"values are nested deeper than the limit of {MOST_DEPTH} levels.")
        if budget < 0:
            raise InputError(f"there are more values than the limit of {MOST_VALUES:,}.")
        if isinstance(item, np.generic) or (isinstance(item, np.ndarray) and not item.ndim):
            item = item.item()
        if isinstance(item, int) and abs(item) > LARGEST:
            raise InputError(f"a number is larger than the limit of {LARGEST:g}.")
        if item is None or isinstance(item, str | int | float | Strategy | AmbiguousList | type):
            return item
        if isinstance(item, os.PathLike):
            return os.fspath(item)
        if isinstance(item, Mapping):
            _refuse_repeated_keys(item)
            return {str(key): copy(inner, depth + 1) for key, inner in item.items()}
        if isinstance(item, Iterable) and not isinstance(item, bytes | set | frozenset):
            return [copy(inner, depth + 1) for inner in item]
        hint = ""
        if callable(item):
            hint = " Decorate a function to make it a strategy, above any other decorator."
        raise InputError(f"cannot use {quote(item)}, a {type(item).__name__}, as a value.{hint}")

    return copy(value, 0)


def _refuse_repeated_keys(mapping: Iterable[object]) -> None:
    seen: dict[str, object] = {}
    for key in mapping:
        if (first := seen.setdefault(normalise(str(key)), key)) is not key:
            raise InputError(f"{quote(first)} and {quote(key)} are the same key, given twice.")
