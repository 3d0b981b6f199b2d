"""Miss Magix: decorate a function with `@miss_magix.strategy` to make it a strategy."""

from simlab.games.miss_magix.parts import strategy
from simlab.games.miss_magix.view import View

COLOURS = ORANGE, PINK, TURQUOISE = 0, 1, 2

__all__ = ["COLOURS", "ORANGE", "PINK", "TURQUOISE", "View", "strategy"]
