"""What is wrong with a document, and under which key."""

from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeVar

Keys = tuple[str, ...]  # a path into a document; a list's items are "1", "2" and so on
_T = TypeVar("_T")


class Problem(NamedTuple):
    keys: Keys
    message: str

    def under(self, *keys: str) -> "Problem":
        """The same problem, with these keys in front of its own."""
        return self._replace(keys=keys + self.keys)


# To these kinds of problem the planner adds advice on how to write a sweep.
class ListForOneValue(Problem):
    """A list stands where one value belongs."""


class WrongLength(Problem):
    """An option such as a die has too many numbers or too few."""


class UnknownParameter(Problem):
    """A strategy has no such parameter, and none that is spelt like it."""


class Invalid(ValueError):
    """Problems with a value. Their keys are relative to it, and grow as the error travels up."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = list(problems)
        super().__init__("; ".join(problem.message for problem in self.problems))


def invalid(message: str, *keys: str, kind: type[Problem] = Problem) -> Invalid:
    return Invalid([kind(keys, message)])


def under(key: str, read: Callable[..., _T], *arguments: object) -> _T:
    """Call `read(*arguments)`, and put `key` in front of the keys of any problem that it raises."""
    try:
        return read(*arguments)
    except Invalid as error:
        raise Invalid(problem.under(key) for problem in error.problems) from None


def read_each(items: Iterable[object], read: Callable[..., _T], *arguments: object) -> list[_T]:
    """Read every item of a list, and raise the problems of all of them together."""
    problems = Problems()
    found = [problems.attempt(under, str(n), read, x, *arguments) for n, x in enumerate(items, 1)]
    problems.check()
    return [each for each in found if each is not None]


class Problems(list[Problem]):
    """Collects problems, so that a user hears of all of them at once."""

    def attempt(self, read: Callable[..., _T], *arguments: object) -> _T | None:
        """Call `read(*arguments)`. If that raises `Invalid`, keep its problems and return None."""
        try:
            return read(*arguments)
        except Invalid as error:
            self.extend(error.problems)
            return None

    def check(self) -> None:
        if self:
            raise Invalid(self)
