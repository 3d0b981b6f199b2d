"""Writes the options of a `one_of` as numbers, for compiled code, learners and the search.

An option is a row of five. The first is 0, or gives a tuple's length and class. Each of the
others has the number of a *word*, which is a card or another constant, and a whole number.
"""

import zlib
from collections.abc import Iterator, Mapping, Sequence
from enum import Enum, EnumType
from types import FunctionType
from typing import Any

from simlab.compiler.reading.dependencies import codes_in, names_in
from simlab.compiler.reading.origins import is_users_file
from simlab.kit.cards import is_a_card

MOST_PARTS = 4
ROW = 1 + MOST_PARTS
WORD_BITS, LENGTH_BITS = 10, 3
LARGEST_NUMBER = 2_000_000
_MOST_WORDS = 1000
_UNKNOWN_WORD = _MOST_WORDS


class Words:
    """The game's kinds of card, and then the other constants that its code can reach."""

    def __init__(self, kinds: Mapping[object, int], game: type | None) -> None:
        self.kinds = kinds
        found = [*kinds, *([None, *constants_in(game)] if game else ())]
        distinct = dict.fromkeys((type(each), each) for each in found)
        self._numbers = {key: n for n, key in enumerate(distinct) if n < _MOST_WORDS}
        self.all = tuple(word for _, word in self._numbers)

    def number_of(self, word: object) -> int | None:
        return self.kinds.get(word, self._numbers.get((type(word), word)))

    def exact_number_of(self, word: object) -> int:
        """Looks a word up by its type first: members of two IntEnums may be equal."""
        return self._numbers.get((type(word), word), self.kinds.get(word, -1))

    def head_of(self, kind: type, length: int) -> int:
        return length + 1 + (self._numbers.get((type(kind), kind), -1) + 1 << LENGTH_BITS)

    def row_of(self, value: Any) -> list[int]:
        is_split = isinstance(value, tuple) and value not in self.kinds and len(value) <= MOST_PARTS
        head = self.head_of(type(value), len(value)) if is_split else 0
        codes = list(map(self.code_of, value if is_split else [value]))
        return [head, *codes, *[0] * (MOST_PARTS - len(codes))]

    def code_of(self, part: object) -> int:
        if isinstance(part, int):
            if abs(part) > LARGEST_NUMBER:
                raise ValueError(f"an option is {part:,}, and the limit is {LARGEST_NUMBER:,}")
            return (part << WORD_BITS) + self.kinds.get(part, -1) + 1
        if (word := self.number_of(part)) is None:
            number = zlib.crc32(repr(part).encode()) % LARGEST_NUMBER
            return (number << WORD_BITS) + _UNKNOWN_WORD + 1
        return word + 1

    def value_of(self, row: Sequence[int], members: Sequence[Sequence[int]]) -> Any:
        """Turns a row back into an option. `members` has the words that each part may be."""
        head, *codes = row
        parts = []
        for code, own in zip(codes[: length_in(head)], members, strict=False):
            word, number = code % 2**WORD_BITS - 1, code >> WORD_BITS
            if word < 0 or isinstance(self.all[word], int):
                alike = (self.all[each] for each in own if self.all[each] == number)
                parts.append(next(alike, number))
            else:
                parts.append(self.all[word])
        return tuple.__new__(self.class_in(head), parts) if head else parts[0]

    def class_in(self, head: int) -> Any:
        return self.all[(head >> LENGTH_BITS) - 1] if head >> LENGTH_BITS else tuple


def length_in(head: int) -> int:
    """How many parts an option has."""
    return head % 2**LENGTH_BITS - 1 if head else 1


def in_brief(code: int) -> int:
    """What a learner remembers of an answer: its word, or else its number."""
    word = code % 2**WORD_BITS
    return min(word - 1 if word else max(code >> WORD_BITS, 0), 126)


def constants_in(code: object) -> Iterator[object]:
    """The texts, members of enums and cards that a game's class or a function can reach."""
    return _constants_in(code, {})


def _constants_in(thing: object, seen: dict[int, object]) -> Iterator[object]:
    if isinstance(thing, str | Enum):
        yield from (
            list(type(thing)) if isinstance(thing, Enum) else ([thing] if len(thing) < 60 else [])
        )
        return
    if id(thing) in seen:
        return
    seen[id(thing)] = thing
    if isinstance(thing, type) and issubclass(thing, tuple) and thing is not tuple:
        yield thing
    if getattr(getattr(type(thing), "__dataclass_params__", None), "frozen", False):
        yield from ([thing] if is_a_card(thing) else [])
    for inner in _inside(thing):
        yield from _constants_in(inner, seen)


def _inside(thing: Any) -> list[object]:
    if isinstance(thing, EnumType | list):
        return list(thing)
    if isinstance(thing, tuple):
        return [type(thing), *thing]
    if isinstance(thing, set | frozenset):
        return sorted(thing, key=repr)
    if isinstance(thing, dict):
        return [*thing, *thing.values()]
    if isinstance(thing, FunctionType) and is_users_file(thing.__code__.co_filename):
        names, known = sorted(names_in(thing.__code__)), thing.__globals__
        return [
            *(each for code in codes_in(thing.__code__) for each in code.co_consts),
            *(known[name] for name in names if name in known),
            *(cell.cell_contents for cell in thing.__closure__ or ()),
        ]
    if isinstance(thing, type):
        games = [kind for kind in thing.__mro__ if not kind.__module__.startswith("simlab.")]
        members = ((kind, name) for kind in games for name in vars(kind).get("__order__", ()))
        return [vars(kind).get(name) for kind, name in members if not name.startswith("__")]
    inner = getattr(thing, "fget", None) or getattr(thing, "__wrapped__", None)
    if hasattr(type(thing), "__dataclass_fields__"):
        return [getattr(thing, name) for name in thing.__dataclass_fields__]
    return [inner] if isinstance(inner, FunctionType) else []
