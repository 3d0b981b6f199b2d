"""Tells simlab's own code, the user's code and installed libraries apart."""

import hashlib
import os
import re
import sys
from functools import cache
from pathlib import Path
from types import FrameType, FunctionType, ModuleType

_PACKAGE = Path(__file__).parents[2]
_own_installations: set[str | None] = {None}


@cache
def is_simlab_file(path: str) -> bool:
    return path.startswith(f"{_PACKAGE}{os.sep}")


def is_built_in_games_file(path: str) -> bool:
    return path.startswith(f"{_PACKAGE}{os.sep}games{os.sep}")


def is_simlab_frame(frame: FrameType) -> bool:
    """Judges by the frame's globals, as reading its code would call every audit hook."""
    return is_simlab_file(str(frame.f_globals.get("__file__")))


@cache
def simlab_files(*folders: str) -> tuple[tuple[str, str], ...]:
    """The name and hash of each source and weights file in these folders. Line ends don't count."""
    hashes = {}
    for folder in folders:
        for path in [_PACKAGE / folder, *(_PACKAGE / folder).rglob("*")]:
            if path.suffix in (".py", ".npz"):
                content = path.read_bytes().replace(b"\r\n", b"\n")
                name = path.relative_to(_PACKAGE).as_posix()
                hashes[name] = hashlib.sha256(content).hexdigest()[:12]
    return tuple(sorted(hashes.items()))


@cache
def version_of(*folders: str) -> str:
    """One hash of these folders or files of simlab's."""
    return hashlib.sha256(repr(simlab_files(*folders)).encode()).hexdigest()[:32]


def engine_version() -> str:
    return version_of("compiler", "kit", "engine")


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
    """Counts the function's package as the user's code, even if it is installed."""
    if (installation := _installation(function.__code__.co_filename)) != "python":
        _own_installations.add(installation)


def is_library(thing: object) -> bool:
    """Whether this belongs to an installed library, such as `math`, whose code is not read."""
    if isinstance(thing, FunctionType):
        return is_library_file(thing.__code__.co_filename)
    if not isinstance(thing, ModuleType):
        return True
    path = getattr(thing, "__file__", None)
    return is_library_file(path) if path else thing.__name__ in sys.builtin_module_names
