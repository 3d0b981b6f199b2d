"""Miss Magix: decorate a function with `@miss_magix.strategy` to make it a strategy."""

from simlab.games.miss_magix import counted, crib, strategies
from simlab.games.miss_magix.options import NO_COLOUR
from simlab.games.miss_magix.rules import MissMagix
from simlab.games.miss_magix.view import View
from simlab.kit.description import Extras, build_in, imported

COLOURS = ORANGE, PINK, TURQUOISE = 0, 1, 2
strategy = MissMagix.choose
_extras = Extras(
    "by_shape",
    counted.Counted,
    counted.facts,
    solvers=("nash",),
    score_unit="card",
    **imported(__name__, "exact"),
)
build_in(MissMagix, extras=_extras)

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
