"""Colours and markers, and the keys that explain them."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.lines import Line2D
from matplotlib.transforms import IdentityTransform

from simlab.report.drawing.canvas import INK, MUTED, Canvas

# Okabe and Ito's colours, which stay apart under each kind of colour blindness, less the yellow.
_COLOURS = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#332288", "#777777"
_MARKERS = "os^DvPX<"
_DASHES = (1, 1.5), (5, 1.5, 1, 1.5), (8, 2), (5, 1.5, 1, 1.5, 1, 1.5), (2.5, 1.5)

# Light enough at both ends for dark numbers and frames.
DIVERGING = LinearSegmentedColormap.from_list(
    "diverging", ["#e07b10", "#f9c27a", "#f7f7f7", "#a3cde4", "#4596cc"]
)
SEQUENTIAL = LinearSegmentedColormap.from_list("sequential", ["#f7f7f7", "#a3cde4", "#4596cc"])


@dataclass(frozen=True)
class Style:
    colour: str
    marker: str = "none"
    size: float = 5.5
    width: float = 0  # of the line
    dashes: tuple[float, ...] = ()
    hollow: bool = False

    def line(self, x: Any, y: Any, **changes: Any) -> Line2D:
        properties: dict[str, Any] = {
            "color": self.colour,
            "linewidth": self.width,
            "linestyle": (0, self.dashes or None) if self.width else "none",
            "marker": self.marker,
            "markersize": self.size,
            "markerfacecolor": "none" if self.hollow else self.colour,
            "markeredgecolor": self.colour,
            "markeredgewidth": 1.2 if self.hollow else 0,
            "solid_capstyle": "butt",
            "clip_on": False,
            "zorder": 3,
        }
        return Line2D(np.asarray(x, float), np.asarray(y, float), **properties | changes)


REFERENCE = Style(MUTED, width=1.1, dashes=(4, 3))
EXACT = Style(INK, "|", size=14, hollow=True)
EXACT_POINT = Style(INK, "_", size=14, hollow=True)
RING = Style(INK, "o", size=11, hollow=True)
FRAME = Style(INK, "s", size=12, hollow=True)


def series_style(index: int, joined: bool) -> Style:
    marker = _MARKERS[index % len(_MARKERS)]
    size = {"o": 6, "s": 5.5, "D": 5.2}.get(marker, 7)
    return Style(_COLOURS[index % len(_COLOURS)], marker, size, width=1.6 * joined)


def level_style(index: int, series: int) -> Style:
    colour = _COLOURS[(series + index) % len(_COLOURS)]
    return Style(colour, width=1.6, dashes=_DASHES[index % len(_DASHES)])


@cache
def key_picture(style: Style) -> str:
    canvas = Canvas(30 if style.width else 16, 16)
    places = [0, canvas.width / 2, canvas.width]
    line = style.line(places, [8] * 3, markevery=[1], transform=IdentityTransform())
    canvas.figure.add_artist(line)
    return canvas.svg()
