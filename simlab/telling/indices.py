"""Learns in play what the places in a game's lists stand for.

Fields do not declare that. If the answer "plums" is used as an index, as in `stall[answer]`, the
places of `stall` take the names of that decision's options.
"""

from simlab.kit.fields import Field


class IndexNames:
    """The names of a range of numbers: a decision's options, or the places in a field's lists."""

    def __init__(self, count: int, names: tuple[str, ...] | None = None) -> None:
        self.count, self._names, self._alike = count, names, {self}

    def join(self, other: "IndexNames") -> None:
        """Notes that both ranges stand for the same things."""
        if other not in self._alike and other.count == self.count:
            alike = self._alike | other._alike
            for each in alike:
                each._alike = alike

    def name(self, number: int) -> str | None:
        names = {each._names for each in self._alike if each._names}
        return names.pop()[number] if len(names) == 1 and 0 <= number < self.count else None


class NamedIndex(int):
    """An answer or a card that knows its range. Arithmetic on it gives a plain int."""

    kinds: IndexNames


def named_index(kinds: IndexNames, number: int) -> int:
    found = NamedIndex(number)
    found.kinds = kinds
    return found


def word_for(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return (isinstance(value, NamedIndex) and value.kinds.name(value)) or str(value)


def _words(items: tuple[int, ...]) -> list[str]:
    """A list holds things of one kind, so one that has a name gives the names of the rest."""
    known = [item.kinds for item in items if isinstance(item, NamedIndex)]
    return [
        word_for(named_index(known[0], item) if known and type(item) is int else item)
        for item in items
    ]


def value_in_words(value: int | tuple[int, ...], field: Field) -> str:
    """Writes a field's number, flag or list."""
    items = value if isinstance(value, tuple) else (value,)
    return ", ".join(
        (not isinstance(item, bool) and 0 <= item < len(field.names) and field.names[item]) or word
        for item, word in zip(items, _words(items), strict=True)
    )
