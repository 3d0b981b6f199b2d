"""Asks a person a line at a time, in a terminal or through a pipe."""

import io
import re
import sys
from collections.abc import Iterable
from contextlib import ExitStack, suppress

from rich.console import Console
from rich.text import Text

from simlab.report.words import columns
from simlab.run.progress import Listener, Meter, Progress, reporting_runner
from simlab.terminal.output import printable, width, wrap
from simlab.terminal.progress import showing_progress

Paragraph = str | list[list[str]]  # a line, or a table
# A colour is always named too, so nothing is lost without it.
_PAINTS = {
    "yellow": "gold3",
    "green": "green3",
    "red": "red1",
    "blue": "dodger_blue1",
    "pink": "hot_pink",
    "orange": "dark_orange",
    "turquoise": "dark_turquoise",
    "purple": "medium_purple",
}


def with_you(lines: Iterable[str], seat: int) -> list[str]:
    """Marks the person's seat in a story."""
    lines = (line.replace(f"(seat {seat + 1})", "(you)") for line in lines)
    return [re.sub(rf"\b[Ss]eat {seat + 1}\b", r"\g<0> (you)", line) for line in lines]


def _fitted(rows: list[list[str]]) -> list[str]:
    """Lays a table out within the terminal's width, by wrapping its last column."""
    indent = "  " if max(map(len, columns(rows))) <= width() else ""
    starts = columns([[*row[:-1], "."] for row in rows], indent)
    return [
        line
        for start, row in zip(starts, rows, strict=True)
        for line in wrap(row[-1], start[:-1], " " * (len(start) - 1), least=12)
    ]


class UserQuit(BaseException):
    """The person has left. A BaseException, so that no game's rules can catch it."""


class Conversation(ExitStack):
    def __init__(self) -> None:
        super().__init__()
        self._console = Console(soft_wrap=True)
        self._listener: Listener | None = None
        self.runner = reporting_runner(Meter(self._report).tell)
        if isinstance(sys.stdin, io.TextIOWrapper):
            sys.stdin.reconfigure(errors="replace")
        with suppress(ImportError):
            import readline  # noqa: F401  (it gives `input` its line editing)

    def _report(self, progress: Progress) -> None:
        """Progress shows until the next thing is said."""
        self._listener = self._listener or self.enter_context(showing_progress())
        self._listener(progress)

    def say(self, paragraphs: Iterable[Paragraph]) -> None:
        self.close()
        self._listener = None
        for paragraph in paragraphs:
            if isinstance(paragraph, str):
                indent = " " * (len(paragraph) - len(paragraph.lstrip()))
                lines = wrap(paragraph.lstrip(), indent, indent + "  ")
            else:
                lines = _fitted(paragraph)
            for line in lines:
                text = Text(printable(line, sys.stdout))
                for name, paint in _PAINTS.items():
                    text.highlight_regex(rf"(?i)\b{name}\b", f"bold {paint}")
                self._print(text)

    def _print(self, text: Text) -> None:
        try:
            self._console.print(text)
        except SystemExit:  # as rich answers a closed pipe
            raise UserQuit from None

    def ask(self, prompt: str) -> str:
        self.say([])
        try:
            line = input(printable(f"{prompt}> ", sys.stdout))
        except (EOFError, BrokenPipeError):
            self.say([""])
            raise UserQuit from None
        except KeyboardInterrupt:
            self.say([""])
            raise
        if not sys.stdin.isatty():
            self.say([line])
        return line.strip()
