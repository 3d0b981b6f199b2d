"""The errors that simlab raises on purpose. Their messages are written for users."""

from typing import Self

Place = tuple[str, int]  # a file, and a line in it


class SimlabError(Exception):
    """A run could not be finished."""

    exit_code = 1


class InputError(SimlabError, ValueError):
    """A scenario, a position or an argument is wrong."""

    exit_code = 2


class CodeError(SimlabError):
    """Something is wrong at one line of a game or a strategy."""

    finding = ""  # the message, without whose line it is

    @classmethod
    def of(cls, culprit: str, place: Place, problem: str) -> Self:
        finding = f"({place[0]}, line {place[1]}) {problem}"
        error = cls(f"{culprit} {finding}")
        error.finding = finding
        return error


class StrategyError(CodeError):
    """A strategy does not compile, raises, or returns something that is no rating."""


class GameError(CodeError):
    """A game is declared wrongly, does not compile, or goes wrong in play."""


class ResultsError(InputError):
    """A folder does not hold results that can be read, or must not be written to."""


def sentence(text: object) -> str:
    """The text, with a full stop added unless it ends in one or in a question mark."""
    return str(text) if str(text).endswith((".", "?")) else f"{text}."
