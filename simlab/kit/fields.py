"""The state that a game declares, and who may see it."""

import math
import operator
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from enum import IntEnum
from functools import partialmethod
from typing import TYPE_CHECKING, Any, Literal, Self, SupportsIndex

import numpy as np

from simlab.errors import GameError
from simlab.kit.by_card import by_card
from simlab.kit.cards import card_name, declared_piles, is_a_card

if TYPE_CHECKING:
    from simlab.kit.game import Game

Sight = Literal["public", "private", "hidden", "measure", "counter"]
MOST_NUMBERS = 10_000  # in one field, for one seat
MOST_ROUNDS = 10_000
BEFORE_PLAY = "this is worked out before play, from the rules and players alone, so it cannot"
NO_SHUFFLE = (
    "only a pile can be shuffled, as in `deck = hidden(pile([1, 2, 3]))` and self.deck.shuffle(). "
    "A list of counts by kind needs no shuffling, as self.draw takes a card from it at random"
)
Shape = tuple[int | range, ...]  # a range holds the lengths of a list that grows and shrinks


@dataclass(frozen=True, eq=False)
class Field:
    start: Any  # or a function of the game, which may read its rules and players
    sight: Sight
    per_seat: bool = False
    most: int | None = None  # items, if it is a list that grows and shrinks
    names: tuple[str, ...] = ()  # for people: of its values from 0, or of the places of its flags
    by: tuple[Hashable, ...] = ()  # the cards of a measure that has a number for each

    def __get__(self, game: "Game", owner: type) -> Any:
        """Raises if a field is read before play. In play, Python finds the game's value first."""
        if game is None:
            return self
        name = self._name_in(owner)
        raise ValueError(f"{BEFORE_PLAY} read {name if name[0] != '_' else 'the history'}")

    def _name_in(self, owner: type) -> str:
        return next(n for kind in owner.__mro__ for n, m in vars(kind).items() if m is self)


def _listed(names: Iterable[object]) -> tuple[str, ...]:
    if isinstance(names, dict):
        return tuple(str(names.get(value, "")) for value in range(max(names, default=-1) + 1))
    return tuple(map(str, names))


def _names_of(start: object) -> tuple[str, ...]:
    """A field that starts as a member of an IntEnum has the members' names."""
    members = type(start) if isinstance(start, IntEnum) else ()
    return _listed({int(each): card_name(each) for each in members if each < MOST_NUMBERS})


def public(
    start: object, per_seat: bool = False, most: int | None = None, names: Iterable[object] = ()
) -> Any:
    """State that everybody sees."""
    piles = declared_piles(start, "everybody", per_seat)
    return piles or Field(start, "public", per_seat, most, _listed(names) or _names_of(start))


def private(
    start: object, most: int | None = None, names: Iterable[object] = (), seen_by: str = "owner"
) -> Any:
    """One for each seat, which only that seat sees. A pile may be `seen_by="others"` instead."""
    piles = declared_piles(start, seen_by, True)
    if seen_by != "owner" and (seen_by != "others" or not piles):
        raise GameError('seen_by can be "owner", or for a pile "others"')
    return piles or Field(start, "private", True, most, _listed(names) or _names_of(start))


def hidden(start: object, per_seat: bool = False, most: int | None = None) -> Any:
    """State that nobody sees."""
    return declared_piles(start, "nobody", per_seat) or Field(start, "hidden", per_seat, most)


def measure(per_seat: bool = False, by: Iterable[object] | None = None) -> Any:
    """A number that the rules add to or set, or one for each card of `by`."""
    if by is None:
        return Field(0, "measure", per_seat)
    is_in_order = isinstance(by, Iterable) and not isinstance(by, str | set | frozenset)
    cards = tuple(by) if is_in_order else ()
    if not cards or not all(map(is_a_card, cards)):
        raise GameError(f"a measure's by= needs a list of cards, not {by!r:.60}")
    cards = tuple(dict.fromkeys(cards))  # a whole deck will do
    return MeasureByCard([0] * len(cards), "measure", per_seat, by=cards)


class MeasureByCard(Field):
    """A field that is read as a `ByCard`. Having `__set__` makes Python call `__get__` in play."""

    def __get__(self, game: "Game", owner: type) -> Any:
        if game is None or (name := self._name_in(owner)) not in vars(game):
            return super().__get__(game, owner)
        return by_card(vars(game)[name], self.by, self.per_seat)

    def __set__(self, game: "Game", value: object) -> None:
        raise NotImplementedError  # `Game.__setattr__` comes first


def counter(start: object) -> Any:
    """Sums over all games, for a built-in game's own tables. They are only added to."""
    return Field(start, "counter")


@dataclass(frozen=True, eq=False)
class Remembered:
    names: tuple[str, ...]
    most: int

    def __get__(self, game: "Game", owner: type) -> Any:
        return self if game is None else game._history


def history(*names: str, most: int = MOST_ROUNDS) -> Any:
    """These public fields as they stood at the end of each round."""
    return Remembered(names, most)


class worked_out:
    """A number, tuple or array that depends on the rules and players alone. Python works it out."""

    def __init__(self, function: Callable[[Any], object]) -> None:
        self.fget, self.__doc__ = function, function.__doc__

    def __get__(self, game: "Game", owner: type) -> Any:
        return self if game is None else game._setting.worked_out(self.fget)


class StateList(list[Any]):
    """A list of the game's state, when it runs as Python. What is put into it is copied."""

    __slots__ = ("depth", "name", "size", "stream")

    def __init__(self, items: Iterable[object], name: str, stream: int, shape: Shape) -> None:
        self.name, self.stream, self.size, self.depth = name, stream, shape[0], shape[1:]
        self._hold(list(items))

    def _hold(self, items: list[object]) -> None:
        name, size = self.name, self.size
        if isinstance(size, int) and len(items) != size:
            hint = "; to let that change, declare it with most=" if len(self) > 0 else ""
            raise ValueError(f"{name} has {size} items here, not {len(items)}{hint}")
        if isinstance(size, range) and len(items) not in size:
            raise ValueError(f"{name} would be longer than its most of {size[-1]}")
        super().__setitem__(slice(None), [self._kept(at, item) for at, item in enumerate(items)])

    def _kept(self, at: int, item: object) -> object:
        stream = self.stream + at * piles_in(self.depth) if self.depth else 0
        return kept(item, self.name, stream, self.depth)

    def __setitem__(self, index: SupportsIndex | slice, value: object) -> None:
        if isinstance(index, slice):
            return _changed(self, list.__setitem__, index, value)
        if not -len(self) <= operator.index(index) < len(self):
            raise IndexError(f"{self.name} has {len(self)} items here, so no index {index}")
        return super().__setitem__(index, self._kept(range(len(self))[index], value))

    def append(self, item: object) -> None:
        if isinstance(self.size, range) and len(self) + 1 in self.size:
            super().append(self._kept(len(self), item))  # without a copy of a long list
        else:
            self._hold([*self, item])

    def __iadd__(self, items: object) -> Self:  # type: ignore[misc]
        if not isinstance(items, Iterable):
            raise TypeError(f"{self.name} holds a list here; add to one of its items")
        self.extend(items)
        return self

    def __reduce__(self) -> tuple[object, ...]:
        return StateList, (list(self), self.name, self.stream, (self.size, *self.depth))


def _changed(
    state: StateList, change: Callable[..., object], *args: object, **keywords: object
) -> Any:
    """Applies a list method to a copy, then checks the result and keeps it."""
    items = list(state)
    result = change(items, *args, **keywords)
    state._hold(items)
    return state if result is items else result


_CHANGING_METHODS = "extend insert pop remove clear sort reverse __delitem__ __imul__"
for _name in _CHANGING_METHODS.split():
    setattr(StateList, _name, partialmethod(_changed, getattr(list, _name)))


def piles_in(shape: Shape) -> int:
    """Counts a shape's innermost lists. Each can be drawn from, and has its own random stream."""
    return math.prod(size for size in shape[:-1] if isinstance(size, int))


def kept(value: object, name: str, stream: int, shape: Shape) -> "int | StateList":
    """Checks a value, and returns it as a field holds it: a whole number or a `StateList`."""
    if shape:
        if not isinstance(value, Iterable) or isinstance(value, str):
            raise TypeError(f"{name} holds a list here, not {value!r:.60}")
        return StateList(value, name, stream, shape)
    if isinstance(value, np.integer | np.bool_):
        value = value.item()
    if not isinstance(value, int):
        hint = "; use // or round()" if isinstance(value, float) else "; keep a card in a pile"
        raise TypeError(f"{name} holds whole numbers and flags, not {value!r:.60}{hint}")
    if not -(2**63) <= value < 2**63:
        raise OverflowError(f"{name} is given a number that does not fit 64 bits")
    return value


def shape_of(name: str, field: Field, start: Any) -> tuple[int, ...]:
    """Checks a field's start, and returns the field's shape for one seat."""
    try:
        array = np.array(start, dtype=None if np.size(start) else int)
    except ValueError:
        raise GameError(f"the lists in {name} must all be equally long") from None
    if array.dtype.kind not in "bi":
        hint = ". Cards lie in piles, but a member of an IntEnum is a whole number too"
        raise GameError(
            f"{name} must start as a whole number, a flag or a list of them, not {start!r:.60}"
            + (hint if array.dtype.kind != "f" else "")
        )
    if field.most is not None and type(field.most) is not int:
        raise GameError(f"most must be a whole number, not {field.most!r:.60}")
    if field.most is not None and (not array.ndim or not array.shape[-1] <= field.most):
        raise GameError(
            f"{name} has most={field.most}, so it must start as a list no longer than that"
        )
    shape = array.shape if field.most is None else (*array.shape[:-1], field.most)
    if not 1 <= np.prod(shape) <= MOST_NUMBERS:
        hint = ". For a list that grows, add most=" if not array.size else ""
        raise GameError(
            f"{name} must hold 1 to {MOST_NUMBERS:,} numbers, not {np.prod(shape):,}{hint}"
        )
    return shape
