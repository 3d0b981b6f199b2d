"""Stops Python that would never end. It counts lines, as seconds differ from run to run."""

import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from types import FrameType
from typing import Any

from simlab.compiler.reading.origins import is_simlab_frame

MOST_STEPS = 200_000  # rolls, draws and decisions in a game
MOST_LINES = 1_000_000  # from one of those to the next
_MOST_BITS = 20_000  # a number that is squared again and again soon takes hours for one line
OnLine = Callable[[FrameType], None]


class Endless(Exception):
    """A game that runs as Python has gone on for too long."""


class _Watch:
    def __init__(self, lines: int, per_step: bool, on_line: OnLine | None = None) -> None:
        self._on_line = on_line
        self.lines = self.left = lines
        self.per_step = per_step
        self.earlier = 0  # lines before the last step

    def __call__(self, frame: FrameType, event: str, _: object) -> Any:
        return None if is_simlab_frame(frame) else self._count

    def _count(self, frame: FrameType, event: str, _: object) -> Any:
        self.left -= 1
        if self._on_line and event == "line":
            self._on_line(frame)
        if self.left < 0 and event == "line":
            raise Endless(f"is still going after {self.lines:,} lines, which is the limit")
        if self.left % 8 == 0:
            for name, value in frame.f_locals.items():
                if type(value) is int and value.bit_length() > _MOST_BITS:
                    raise OverflowError(f"{name} has grown far past 64 bits")
        return self._count


def _trace_with(tracer: Any) -> None:
    """Sets the tracer. It retries, as Python 3.11 may refuse while another thread sets one."""
    while True:
        with suppress(RuntimeError):
            return sys.settrace(tracer)


@contextmanager
def _traced_by(watch: _Watch | None) -> Iterator[None]:
    before = sys.gettrace()
    _trace_with(watch)
    try:
        yield
    finally:
        _trace_with(before)


def at_most(lines: int, on_line: OnLine | None = None) -> AbstractContextManager[None]:
    """Raises `Endless` after so many lines of the user's."""
    return _traced_by(_Watch(lines, per_step=False, on_line=on_line))


def watched() -> AbstractContextManager[None]:
    """Limits the lines between a game's steps, unless a debugger has the thread's one tracer."""
    return nullcontext() if sys.gettrace() else _traced_by(_Watch(MOST_LINES, per_step=True))


def note_step() -> None:
    if isinstance(watch := sys.gettrace(), _Watch) and watch.per_step:
        watch.earlier += watch.lines - watch.left
        watch.left = watch.lines


def lines_so_far() -> int:
    watch = sys.gettrace()
    return watch.earlier + watch.lines - watch.left if isinstance(watch, _Watch) else 0


def unwatched() -> AbstractContextManager[None]:
    """Lifts the limit for code that may take as long as it likes, such as a solver."""
    return _traced_by(None) if isinstance(sys.gettrace(), _Watch) else nullcontext()
