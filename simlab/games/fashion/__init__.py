"""Fashion: `@fashion.play`, `@fashion.pick` and `@fashion.lock` make the parts of a strategy."""

from simlab.engine.lanes import NOTHING as NO_COLOUR
from simlab.games.fashion.parts import lock, pick, play
from simlab.games.fashion.rows import expected_points
from simlab.games.fashion.view import View

COLOURS = YELLOW, GREEN, RED, BLUE, PINK = 0, 1, 2, 3, 4

__all__ = [
    "BLUE",
    "COLOURS",
    "GREEN",
    "NO_COLOUR",
    "PINK",
    "RED",
    "YELLOW",
    "View",
    "expected_points",
    "lock",
    "pick",
    "play",
]
