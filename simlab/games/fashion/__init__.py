"""Fashion: `@fashion.play`, `@fashion.pick` and `@fashion.lock` make the parts of a strategy."""

from simlab.games.fashion import counted, crib, strategies
from simlab.games.fashion.expectations import expected_points
from simlab.games.fashion.options import NO_COLOUR
from simlab.games.fashion.rules import Fashion
from simlab.games.fashion.view import View
from simlab.kit.description import Extras, build_in, imported

COLOURS = YELLOW, GREEN, RED, BLUE, PINK = 0, 1, 2, 3, 4
play, pick, lock = Fashion.play, Fashion.pick, Fashion.lock
_extras = Extras(
    "robust",
    counted.Counted,
    counted.facts,
    score_unit="point",
    has_fixed_length=True,
    **imported(__name__, "reversal"),
)
build_in(Fashion, round_name="month", extras=_extras)

__all__ = [
    "BLUE",
    "COLOURS",
    "GREEN",
    "NO_COLOUR",
    "PINK",
    "RED",
    "YELLOW",
    "Fashion",
    "View",
    "crib",
    "expected_points",
    "lock",
    "pick",
    "play",
    "strategies",
]
