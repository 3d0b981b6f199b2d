"""Notes the files that users' code opens, so that nothing made from an edited file is used again.

A version is taken before play, and cannot cover what code reads in play: a cached loader may first
be called in the millionth game. So saved games and networks list the files behind them.
"""

import hashlib
import os
import sys
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from types import FrameType
from typing import Any, NamedTuple

from simlab.compiler.reading.origins import is_library_file, is_simlab_file

_watched: set[str] = set()  # the user's source files
_opened: dict[tuple[str, str], str] = {}  # by reader and path, the content at the first reading


class Opened(NamedTuple):
    reader: str  # the source file whose code opened it
    path: str  # as that code wrote it
    content: str  # a hash; empty if there was no such file


def _content_of(path: str) -> str:
    try:
        if not Path(path).is_file():
            return ""
        with Path(path).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except (OSError, ValueError):
        return ""


def _reader_on(frame: FrameType | None) -> str | None:
    while frame:
        if (file := frame.f_code.co_filename) in _watched:
            return file
        if is_simlab_file(file) or file.startswith("<frozen importlib"):
            return None
        frame = frame.f_back
    return None


def _listen(event: str, details: tuple[Any, ...]) -> None:
    if event != "open" and event != "sqlite3.connect":  # Python calls this very often
        return
    is_read = event != "open" or not details[2] & os.O_WRONLY
    if is_read and not isinstance(details[0], int):
        reader, path = _reader_on(sys._getframe().f_back), os.fsdecode(details[0])
        if reader and (reader, path) not in _opened and not is_library_file(path):
            _opened[reader, path] = _content_of(path)


def watch(sources: Collection[str]) -> bool:
    """Notes what these sources open from now on. Returns whether an earlier file has changed."""
    if sources and not _watched:
        sys.addaudithook(_listen)
    _watched.update(sources)
    stale = [each for each in opened_by(sources) if each.content != _content_of(each.path)]
    for reader, path, _ in stale:
        _opened.pop((reader, path), None)
    return bool(stale)


def opened_by(sources: Collection[str]) -> list[Opened]:
    every = (Opened(*key, content) for key, content in _opened.copy().items())
    return sorted(each for each in every if each.reader in sources)


def remember(opened: Iterable[Sequence[str]]) -> None:
    """Notes files that another process opened, for work that this one continues."""
    for reader, path, content in opened:
        _opened.setdefault((reader, path), content)


def changed(opened: Iterable[Sequence[str]], sources: Collection[str]) -> list[str]:
    """The paths of the changed files. If the reading code has moved, its files count too."""
    return sorted(
        {
            path
            for reader, path, content in opened
            if reader not in sources or content != _content_of(path)
        }
    )
