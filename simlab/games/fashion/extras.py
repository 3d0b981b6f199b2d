"""What Fashion has besides its rules."""

from typing import Any

from simlab.games.fashion import counted
from simlab.kit.description import Extras


def _tables() -> Any:
    from simlab.games.fashion.tables import TABLES

    return TABLES


def _sections(study: Any) -> Any:
    from simlab.games.fashion.sections import sections

    return sections(study)


def _narrated() -> Any:
    from simlab.games.fashion.narration import Narrated

    return Narrated


def _advice() -> Any:
    from simlab.games.fashion import advice

    return advice


def _position() -> Any:
    from simlab.games.fashion import position

    return position


def _board() -> Any:
    from simlab.games.fashion import board

    return board


def _following() -> Any:
    from simlab.games.fashion import following

    return following


def _reversals() -> Any:
    from simlab.games.fashion import reversal

    return reversal


EXTRAS = Extras(
    "robust",
    counted.Counted,
    counted.facts,
    _tables,
    _sections,
    _narrated,
    _advice,
    position=_position,
    board=_board,
    following=_following,
    reversals=_reversals,
)
