"""What strategies see. A view is written once, and runs both compiled and as plain Python."""

import difflib
import operator
from collections.abc import Callable, Iterator
from typing import Any

from simlab.engine.lanes import Primitive
from simlab.engine.layout import Field

# (field of one dimension): its values as a tuple.
row = Primitive("row", tuple)
# (number): the same number, with the promise that it fits 8 bits.
small = Primitive("small", int)


class Facet:
    """Read-only properties of one game, or of one thing in it, such as a rival or a round."""

    __slots__ = ("_at", "_index")

    def __init__(self, at: Any, index: int = 0) -> None:
        self._at = at
        self._index = index

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(no_such_field(type(self), name))

    def __repr__(self) -> str:
        shown = ", ".join(f"{name}={getattr(self, name)!r}" for name in properties(type(self)))
        return f"{type(self).__name__}({shown})"


class Series(Facet):
    """A sequence whose length is only known in play."""

    __slots__ = ()

    def _length(self) -> int:
        raise NotImplementedError

    def _item(self, position: int) -> Any:
        raise NotImplementedError

    def __len__(self) -> int:
        return self._length()

    def __getitem__(self, position: int | slice) -> Any:
        if isinstance(position, slice):
            return sliced(self, position)
        return self._item(checked_position(operator.index(position), self._length()))

    def __iter__(self) -> Iterator[Any]:
        return map(self._item, range(self._length()))

    def __repr__(self) -> str:
        return repr(list(self))


def checked_position(position: int, length: int) -> int:
    if not -length <= position < length:
        raise IndexError("index out of range")
    return position + length if position < 0 else position


def sliced(series: Series, part: slice) -> list[Any]:
    start, stop, step = part.indices(len(series))
    return [series[position] for position in range(start, stop, step)]


def holds(series: Series, value: Any) -> bool:
    found = False
    for item in series:
        found |= item == value
    return found


def rival_seat(at: Any, position: int) -> int:
    """Rivals are listed round the table, from the mover's left."""
    seat = at.mover + 1 + position
    return seat if seat < at.players else seat - at.players


def properties(facet: type[Facet]) -> dict[str, property]:
    return {
        name: member
        for name, member in vars(facet).items()
        if isinstance(member, property) and not name.startswith("_")
    }


def no_such_field(facet: type[Facet], name: str) -> str:
    nearest = difflib.get_close_matches(name, properties(facet), 1)
    return f"{facet.__name__} has no field {name}" + "".join(
        f"; did you mean {n}?" for n in nearest
    )


class OneLane:
    """The public part of one game of a block, read as Python numbers."""

    __slots__ = ("_field", "_lane", "_supply", "_values")

    def __init__(self, field: Field, values: Any, lane: int, supply: Callable[[str], Any]) -> None:
        self._field, self._values, self._lane, self._supply = field, values, lane, supply

    def __getattr__(self, name: str) -> Any:
        field = self._field.of.fields.get(name)
        if field is None or field.hidden:
            raise AttributeError(f"{name} is not in view")
        if field.kind == "lookup":
            return self._supply(name).data
        return self._read(field, getattr(self._values, name))

    def __getitem__(self, index: int) -> Any:
        return self._read(self._field.item, self._values[index])

    def __iter__(self) -> Iterator[Any]:
        if self._field.kind == "lanes":
            return iter(self._values[:, self._lane].tolist())
        return iter(self._values.tolist())

    def _read(self, field: Field, values: Any) -> Any:
        if field.shape or field.kind == "part":
            return OneLane(field, values, self._lane, self._supply)
        return values.item(self._lane) if field.kind == "lanes" else values.item()
