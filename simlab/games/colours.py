"""What the two built-in games share: their cards are colours, numbered from 0."""

from collections.abc import Sequence
from typing import Protocol

NO_COLOUR = 9  # unlike -1, it fails loudly when it is used as an index
Numbers = tuple[int, ...]  # by colour or by seat


class _Coloured(Protocol):
    colours: Sequence[str]  # a house rule may have others than its parent


def value_names(fields: Sequence[str], game: _Coloured) -> dict[str, tuple[str, ...]]:
    """Names the values of fields that hold colours."""
    unused = [""] * (NO_COLOUR - len(game.colours))
    return dict.fromkeys(fields, (*game.colours, *unused, "none"))


def place_names(fields: Sequence[str], game: _Coloured) -> dict[str, tuple[str, ...]]:
    """Names the places in fields that have a number for each colour."""
    return dict.fromkeys(fields, tuple(game.colours))
