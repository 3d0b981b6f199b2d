"""The state that a game declares, and who may see it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from simlab.errors import GameError

Sight = Literal["public", "private", "hidden", "measure", "counter"]
MOST_NUMBERS = 10_000  # in one field, for one seat
MOST_ROUNDS = 10_000


@dataclass(frozen=True, eq=False)
class Field:
    start: Any  # or a function of the game, which may read its rules and players
    sight: Sight
    per_seat: bool = False
    most: int | None = None  # items, if it is a list that grows and shrinks

    def __get__(self, game: Any, owner: type) -> Any:
        """A game in play has its own value, which Python finds first."""
        if game is None:
            return self
        raise ValueError(
            "this is worked out before play, from the rules and players, so it cannot read a field"
        )


def public(start: Any, per_seat: bool = False, most: int | None = None) -> Any:
    """State that everybody sees."""
    return Field(start, "public", per_seat, most)


def private(start: Any, most: int | None = None) -> Any:
    """One for each seat, which only that seat sees."""
    return Field(start, "private", True, most)


def hidden(start: Any, per_seat: bool = False, most: int | None = None) -> Any:
    """State that nobody sees."""
    return Field(start, "hidden", per_seat, most)


def measure(per_seat: bool = False) -> Any:
    """A number that the rules add to or set, for the `measures` table."""
    return Field(0, "measure", per_seat)


def counter(start: Any) -> Any:
    """Sums over all games, for a built-in game's own tables. They are only added to."""
    return Field(start, "counter")


@dataclass(frozen=True, eq=False)
class Remembered:
    names: tuple[str, ...]
    most: int

    def __get__(self, game: Any, owner: type) -> Any:
        return self if game is None else game._history


def history(*names: str, most: int = MOST_ROUNDS) -> Any:
    """These public fields as they stood at the end of each round."""
    return Remembered(names, most)


class worked_out:
    """A number, tuple or array that depends on the rules and players alone. Python works it out."""

    def __init__(self, function: Callable[[Any], Any]) -> None:
        self.function, self.__doc__ = function, function.__doc__

    def __get__(self, game: Any, owner: type) -> Any:
        return self if game is None else game._setting.worked_out(self.function)


class StateList(list[Any]):
    """A list of the game's state, when it runs as Python. What is put into it is copied."""

    __slots__ = ("depth", "name", "stream")

    def __init__(
        self, items: Iterable[Any], name: str, stream: int, shape: tuple[int | None, ...]
    ) -> None:
        items = list(items)
        if shape[0] not in (None, len(items)):
            raise ValueError(f"{name} has {shape[0]} items here, not {len(items)}")
        self.name, self.stream, self.depth = name, stream, shape[1:]
        super().__init__(self._kept(at, item) for at, item in enumerate(items))

    def _kept(self, at: int, item: Any) -> Any:
        return kept(item, self.name, self.stream + at * piles_in(self.depth), self.depth)

    def __setitem__(self, index: Any, value: Any) -> None:
        if isinstance(index, slice):
            places = range(len(self))[index]
            value = [
                self._kept(places.start + n * places.step, item) for n, item in enumerate(value)
            ]
        else:
            value = self._kept(range(len(self))[index], value)
        super().__setitem__(index, value)

    def __reduce__(self) -> tuple[Any, ...]:
        return StateList, (list(self), self.name, self.stream, (None, *self.depth))


def piles_in(shape: tuple[int | None, ...]) -> int:
    """How many innermost lists it has. Each is a pile with a stream of random numbers."""
    return int(np.prod([size or 0 for size in shape[:-1]]))


def kept(value: Any, name: str, stream: int, shape: tuple[int | None, ...]) -> Any:
    """The value as a field holds it. None in a shape is a length that may change."""
    if shape:
        if not isinstance(value, Iterable) or isinstance(value, str):
            raise TypeError(f"{name} holds a list here, not {value!r}")
        return StateList(value, name, stream, shape)
    if isinstance(value, int):
        return value
    if isinstance(value, np.integer | np.bool_):
        return value.item()
    raise TypeError(f"{name} holds whole numbers and flags, not {value!r}")


def shape_of(name: str, field: Field, start: Any) -> tuple[int, ...]:
    """For one seat."""
    try:
        array = np.array(start, dtype=None if np.size(start) else int)
    except ValueError:
        raise GameError(f"the lists in {name} must all be equally long") from None
    if array.dtype.kind not in "bi":
        raise GameError(
            f"{name} must start as a whole number, a flag or a list of them, not {start!r:.60}"
        )
    if field.most is not None and (not array.ndim or not array.shape[-1] <= field.most):
        raise GameError(
            f"{name} has most={field.most}, so it must start as a list no longer than that"
        )
    shape = array.shape if field.most is None else (*array.shape[:-1], field.most)
    if not 1 <= np.prod(shape) <= MOST_NUMBERS:
        hint = ". For a list that grows, add most=" * (not array.size)
        raise GameError(
            f"{name} must hold 1 to {MOST_NUMBERS:,} numbers, not {np.prod(shape):,}{hint}"
        )
    return shape
