"""Words typed at a real table, which a game's rules read in place of chance and rivals."""

import re
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import pandas as pd

from simlab.advice import readers
from simlab.inputs.names import quote
from simlab.inputs.problems import invalid


@dataclass
class NeedsInput(BaseException):
    """The typed entries have run out. A BaseException, so that no rules can catch it."""

    prompt: str
    explanation: str = ""
    position: dict[str, object] | None = (
        None  # the keys of a position file, on the player's own turn
    )
    entry_for: Callable[[pd.Series], str] = field(default=str)  # from a row of the advice's moves


class Entries:
    """A line may hold several entries, and the next line goes on where it stopped."""

    def __init__(self, lines: Sequence[str], names: tuple[str, ...]) -> None:
        self._lines, self._words, self._names = deque(lines), deque[str](), names

    def line(self, waiting: NeedsInput) -> str:
        if not self._lines:
            raise waiting
        return self._lines.popleft()

    def peek(self) -> str:
        """The next word, or nothing."""
        while self._lines and not self._words:
            for word in re.findall(r"[+!]|[^\s,;+!]+", self._lines.popleft().lower()):
                self._words += readers.spelt_out(word, self._names)
        return self._words[0] if self._words else ""

    def word(self, waiting: NeedsInput) -> str:
        if not self.peek():
            raise waiting
        return self._words.popleft()

    def colour(self, waiting: NeedsInput) -> int:
        return readers.colour(self.word(waiting), self._names)

    def check_is_empty(self) -> None:
        if word := self.peek():
            raise invalid(f"the game is over before {quote(word)}.")
