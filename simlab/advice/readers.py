"""Readers for the values of a position file, as people type them at the table."""

import re
from collections.abc import Callable, Iterable
from typing import TypeVar

from pydantic import BeforeValidator

from simlab.inputs import values
from simlab.inputs.names import one_of, quote
from simlab.inputs.problems import invalid, under

_T = TypeVar("_T")
_MOST = 10_000  # the game checks its own limits, in its own words


def reads(reader: Callable[..., object], *arguments: object) -> BeforeValidator:
    """A key left empty counts as not given."""
    return BeforeValidator(lambda value: None if value is None else reader(value, *arguments))


def _items(value: object) -> list[object]:
    if isinstance(value, dict):
        raise invalid(f"expected a list, not {quote(value)}.")
    return value if isinstance(value, list) else re.findall(r"[^\s,;]+", str(value))


def _in_full(name: _T, names: tuple[str, ...]) -> _T | str:
    """A colour may be cut short, down to its initial."""
    starting = [each for each in names if name and each.startswith(str(name).lower())]
    return starting[0] if len(starting) == 1 else name


def spelt_out(word: _T, names: tuple[str, ...]) -> list[_T | str]:
    """`ygg` is three cards."""
    letters: list[_T | str] = [_in_full(letter, names) for letter in str(word)]
    is_a_run = _in_full(word, names) not in names and all(each in names for each in letters)
    return letters if is_a_run else [word]


def colour(value: object, names: tuple[str, ...]) -> int:
    return names.index(one_of(_in_full(value, names), names, "colour"))


def cards(value: object, names: tuple[str, ...]) -> tuple[int, ...]:
    """Colours in order: `[red, blue]`, `red blue`, `r b` or `rb`."""
    return tuple(colour(card, names) for item in _items(value) for card in spelt_out(item, names))


def _keys_in_full(value: object, names: tuple[str, ...]) -> object:
    if not isinstance(value, dict):
        return value
    found = {}
    for key, item in value.items():
        if (name := _in_full(key, names)) in found:
            raise invalid(f"{name} is given twice.", key)
        found[name] = item
    return found


def each_colour(value: object, names: tuple[str, ...], most: int) -> tuple[int, ...]:
    return values.Counts(names, most)(_keys_in_full(value, names))


def lists_of_cards(value: object, names: tuple[str, ...]) -> tuple[tuple[int, ...], ...]:
    if not isinstance(value, list):
        raise invalid(f"expected a list of rows, not {quote(value)}.")
    return tuple(under(str(number), cards, row, names) for number, row in enumerate(value, 1))


def pile(value: object, names: tuple[str, ...]) -> tuple[int, ...]:
    """How many of each colour: a mapping that may leave colours out, or the cards by name."""
    counts = values.Counts(names, _MOST)
    if isinstance(value, dict):
        return counts(dict.fromkeys(names, 0) | counts.by_name(_keys_in_full(value, names)))
    if all(str(item)[:1].isalpha() for item in _items(value)):
        return tuple(map(cards(value, names).count, range(len(names))))
    return counts(value)


def numbers(value: object) -> tuple[int, ...]:
    return tuple(values.whole(item, 0, _MOST) for item in _items(value))


def by_seat(value: object, read: Callable[..., _T], *arguments: object) -> dict[int, _T]:
    if not isinstance(value, dict):
        raise invalid(f"expected a mapping by seat, like {{2: …}}, not {quote(value)}.")
    found: dict[int, _T] = {}
    for key, item in value.items():
        seat = under(key, values.whole, re.sub(r"(?i)^seat[ _]*", "", key), 1, _MOST)
        if seat in found:
            raise invalid(f"seat {seat} is given twice.", key)
        found[seat] = under(key, read, item, *arguments)
    return found


def colours_by_seat(value: object, names: tuple[str, ...]) -> dict[int, int]:
    if not isinstance(value, dict):
        raise invalid(f"expected seats and colours, like {{2: {names[1]}}}, not {quote(value)}.")
    return by_seat(value, colour, names)


def check_seats(key: str, seats: Iterable[int], players: int) -> None:
    for seat in seats:
        if seat > players:
            raise invalid(f"there is no seat {seat} at a table of {players}.", key)
