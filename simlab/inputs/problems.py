"""What is wrong with a document, and under which key."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, TypeVar

Keys = tuple[str, ...]  # a path into a document; a list's items are "1", "2" and so on
_T = TypeVar("_T")


class Problem(NamedTuple):
    keys: Keys
    message: str


class Invalid(ValueError):
    """Problems with a value. Their keys are relative to it, and grow as the error travels up."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = list(problems)
        super().__init__("; ".join(problem.message for problem in self.problems))


def invalid(message: str, *keys: str) -> Invalid:
    return Invalid([Problem(keys, message)])


def under(key: str, read: Callable[..., _T], *arguments: Any) -> _T:
    """Read the value that stands under a key."""
    try:
        return read(*arguments)
    except Invalid as error:
        raise Invalid(Problem((key, *p.keys), p.message) for p in error.problems) from None


class Problems(list[Problem]):
    """Collects problems, so that a user hears of all of them at once."""

    def attempt(self, read: Callable[..., _T], *arguments: Any) -> _T | None:
        try:
            return read(*arguments)
        except Invalid as error:
            self.extend(error.problems)
            return None

    def check(self) -> None:
        if self:
            raise Invalid(self)
