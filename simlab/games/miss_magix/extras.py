"""What Miss Magix has besides its rules."""

from typing import Any

from simlab.games.miss_magix import counted
from simlab.kit.description import Extras


def _tables() -> Any:
    from simlab.games.miss_magix.tables import TABLES

    return TABLES


def _sections(study: Any) -> Any:
    from simlab.games.miss_magix.sections import sections

    return [*sections(study), *(_exact().sections(study) if "exact" in study.tables else ())]


def _narrated() -> Any:
    from simlab.games.miss_magix.narration import Narrated

    return Narrated


def _advice() -> Any:
    from simlab.games.miss_magix import advice

    return advice


def _exact() -> Any:
    from simlab.games.miss_magix import exact

    return exact


def _position() -> Any:
    from simlab.games.miss_magix import position

    return position


def _board() -> Any:
    from simlab.games.miss_magix import board

    return board


def _following() -> Any:
    from simlab.games.miss_magix import following

    return following


EXTRAS = Extras(
    "by_shape",
    counted.Counted,
    counted.facts,
    _tables,
    _sections,
    _narrated,
    _advice,
    _exact,
    position=_position,
    board=_board,
    following=_following,
)
