"""Miss Magix: decorate a function with `@miss_magix.strategy` to make it a strategy."""

from simlab.games.miss_magix import crib, extras, strategies
from simlab.games.miss_magix.options import NO_COLOUR
from simlab.games.miss_magix.rules import MissMagix
from simlab.games.miss_magix.view import View
from simlab.kit.description import build_in

COLOURS = ORANGE, PINK, TURQUOISE = 0, 1, 2
strategy = MissMagix.choose
build_in(MissMagix, extras=extras.EXTRAS)

__all__ = [
    "COLOURS",
    "NO_COLOUR",
    "ORANGE",
    "PINK",
    "TURQUOISE",
    "MissMagix",
    "View",
    "crib",
    "strategies",
    "strategy",
]
