"""Readers for the values of a position file, as people type them at the table."""

import re
from collections.abc import Callable
from typing import Any

from pydantic import BeforeValidator

from simlab.inputs import values
from simlab.inputs.names import one_of, quote
from simlab.inputs.problems import invalid, under

_MOST = 10_000  # the game checks its own limits, in its own words


def reads(reader: Callable[..., Any], *arguments: Any) -> BeforeValidator:
    """A key left empty counts as not given."""
    return BeforeValidator(lambda value: None if value is None else reader(value, *arguments))


def _items(value: Any) -> list[Any]:
    if isinstance(value, dict):
        raise invalid(f"expected a list, not {quote(value)}.")
    return value if isinstance(value, list) else re.findall(r"[^\s,;]+", str(value))


def colour(value: Any, names: tuple[str, ...]) -> int:
    return names.index(one_of(value, names, "colour"))


def cards(value: Any, names: tuple[str, ...]) -> tuple[int, ...]:
    """Colours in order: `[red, blue]` or `red blue`."""
    return tuple(colour(item, names) for item in _items(value))


def lists_of_cards(value: Any, names: tuple[str, ...]) -> tuple[tuple[int, ...], ...]:
    if not isinstance(value, list):
        raise invalid(f"expected a list of rows, not {quote(value)}.")
    return tuple(under(str(number), cards, row, names) for number, row in enumerate(value, 1))


def pile(value: Any, names: tuple[str, ...]) -> tuple[int, ...]:
    """How many of each colour: a mapping that may leave colours out, or the cards by name."""
    counts = values.Counts(names, _MOST)
    if isinstance(value, dict):
        return counts(dict.fromkeys(names, 0) | counts.by_name(value))
    if all(str(item)[:1].isalpha() for item in _items(value)):
        return tuple(map(cards(value, names).count, range(len(names))))
    return counts(value)


def numbers(value: Any) -> tuple[int, ...]:
    return tuple(values.whole(item, 0, _MOST) for item in _items(value))


def colours_by_seat(value: Any, names: tuple[str, ...]) -> dict[int, int]:
    if not isinstance(value, dict):
        raise invalid(f"expected seats and colours, like {{2: {names[1]}}}, not {quote(value)}.")
    found: dict[int, int] = {}
    for key, name in value.items():
        seat = under(key, values.whole, re.sub(r"(?i)^seat[ _]*", "", key), 1, _MOST)
        if seat in found:
            raise invalid(f"seat {seat} is given twice.", key)
        found[seat] = under(key, colour, name, names)
    return found


def check_seats(key: str, seats: Any, players: int) -> None:
    for seat in seats:
        if seat > players:
            raise invalid(f"there is no seat {seat} at a table of {players}.", key)
