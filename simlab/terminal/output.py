"""Prints text as text, and ends with a message and an exit code rather than a traceback."""

import os
import re
import shutil
import sys
import textwrap
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NoReturn, TextIO

from simlab.errors import SimlabError
from simlab.notices import SimlabWarning

INTERRUPTED = 130
_WIDEST = 100
_CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def printable(text: str, stream: TextIO) -> str:
    """Escapes control codes, and letters that the stream cannot encode."""
    shown = _CONTROL.sub(lambda found: repr(found[0])[1:-1], text)
    encoding = getattr(stream, "encoding", None) or "utf-8"
    return shown.encode(encoding, "backslashreplace").decode(encoding)


def say(lines: Iterable[str]) -> None:
    if sys.stdout is None:
        return
    try:
        print(printable("\n".join(lines), sys.stdout), flush=True)
    except OSError as error:
        _discard(sys.stdout)
        # A reader such as `head` has seen enough, which is no failure.
        if not isinstance(error, BrokenPipeError):
            raise SimlabError(f"cannot write to standard output: {error.strerror}.") from None


def remark(text: str) -> None:
    """Prints to standard error. A run must not fail because nobody reads its progress."""
    if sys.stderr is None:
        return
    try:
        print(printable(text, sys.stderr), file=sys.stderr, flush=True)
    except OSError:
        _discard(sys.stderr)


def _discard(stream: TextIO) -> None:
    """Sends a broken stream to nowhere, or Python would flush it again on exit, and complain."""
    with suppress(OSError, AttributeError), Path(os.devnull).open("wb") as nowhere:
        os.dup2(nowhere.fileno(), stream.fileno())


def width() -> int:
    return min(shutil.get_terminal_size((_WIDEST, 0)).columns, _WIDEST)


def wrap(text: str, first: str = "", rest: str = "", least: int = 30) -> list[str]:
    return textwrap.wrap(
        text,
        max(width(), len(rest) + least),
        initial_indent=first,
        subsequent_indent=rest,
        break_long_words=False,
        break_on_hyphens=False,
    ) or [first.rstrip()]


@contextmanager
def guarded(after_interruption: str = "") -> Iterator[None]:
    try:
        with _plain_notices():
            yield
    except KeyboardInterrupt:
        _leave(f"Interrupted. {after_interruption}".strip(), INTERRUPTED)
    except SimlabError as error:
        _leave(f"Error: {error}", error.exit_code)
    except MemoryError:
        _leave("Error: out of memory.", 1)
    except OSError as error:
        _discard(sys.stdout)
        place = f"{error.filename}: " if error.filename else ""
        _leave(f"Error: {place}{error.strerror or error}.", 1)


def _leave(message: str, code: int) -> NoReturn:
    remark(message)
    raise SystemExit(code)


@contextmanager
def _plain_notices() -> Iterator[None]:
    usual = warnings.showwarning

    def show(
        message: Warning | str,
        category: type[Warning],
        filename: str,
        lineno: int,
        file: TextIO | None = None,
        line: str | None = None,
    ) -> None:
        if issubclass(category, SimlabWarning):
            remark(f"Note: {message}")
        else:
            usual(message, category, filename, lineno, file, line)

    with warnings.catch_warnings(action="always", category=SimlabWarning):
        warnings.showwarning = show
        yield
