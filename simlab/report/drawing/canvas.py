"""A matplotlib figure measured in CSS pixels and written as SVG, whatever the global settings."""

import io
import re
import unicodedata
from typing import Any

from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.transforms import IdentityTransform

INK = "#1d2433"
MUTED = "#566070"
GRID = "#e3e6eb"
SIZE = 12
LINE = 13  # from one line of text to the next

_FONTS = "Helvetica, Arial, 'Liberation Sans', sans-serif"
_ANCHORS = {"left": "start", "center": "middle", "right": "end"}
_NO_METADATA = dict.fromkeys(["Creator", "Date", "Format", "Type"])


class Canvas:
    """Positions count from the bottom left corner."""

    def __init__(self, width: float, height: float) -> None:
        self.width, self.height = round(width), round(height)
        size = self.width / 72, self.height / 72
        self.figure = Figure(figsize=size, dpi=72, frameon=False)
        self.figure.set_layout_engine("none")

    def axes(self, left: float, bottom: float, right: float, top: float) -> Axes:
        """Inside these margins. Ticks are most of matplotlib's time, so it has none of its own."""
        width, height = self.width - left - right, self.height - bottom - top
        box = left / self.width, bottom / self.height, width / self.width, height / self.height
        axes = self.figure.add_axes(box)
        axes.set_axis_off()
        return axes

    def write(
        self,
        x: float,
        y: float,
        lines: str | list[str],
        align: str = "center",
        colour: str = MUTED,
        size: float = SIZE,
        **style: Any,
    ) -> None:
        """Lines of text, centred on y."""
        lines = [lines] if isinstance(lines, str) else lines
        for index, line in enumerate(lines):
            offset = ((len(lines) - 1) / 2 - index) * LINE
            text = Text(x, y + offset, printable(line), color=colour, fontsize=size, **style)
            text.set(ha=align, va="center", rotation_mode="anchor", transform=IdentityTransform())
            text.set(parse_math=False, usetex=False, path_effects=[])
            self.figure.add_artist(text)

    def svg(self) -> str:
        out = io.StringIO()
        renderer = _Renderer(self.width, self.height, out, metadata=_NO_METADATA)
        self.figure.draw(renderer)
        renderer.finalize()
        svg = out.getvalue().replace('pt"', '"', 2)  # its width and height are in pixels
        return re.sub(r"\s*\n\s*", " ", svg[svg.index("<svg") :])


class _Renderer(RendererSVG):
    """Leaves text to the browser, which has a font for any script, and numbers ids in order.

    matplotlib offers both only through its global settings.
    """

    _ids = 0

    def _make_id(self, kind: str, content: object) -> str:
        self._ids += 1
        return f"{kind}i{self._ids}"

    def get_text_width_height_descent(
        self, s: str, prop: Any, ismath: Any
    ) -> tuple[float, float, float]:
        size = prop.get_size_in_points()
        return text_width(s, size), size, 0.2 * size

    def draw_text(
        self,
        gc: Any,
        x: float,
        y: float,
        s: str,
        prop: Any,
        angle: float,
        ismath: Any = False,
        mtext: Any = None,
    ) -> None:
        x, y = mtext.get_position()
        self.writer.element(
            "text",
            s,
            transform=f"translate({x:.1f} {self.height - y:.1f}) rotate({-angle:g})",
            dy="0.35em",
            fill=mtext.get_color(),
            style=f"font: {prop.get_size_in_points():g}px {_FONTS}; "
            f"text-anchor: {_ANCHORS[mtext.get_horizontalalignment()]}",
        )


def printable(text: str) -> str:
    """XML has no way to write control codes."""
    return "".join(" " if unicodedata.category(c) in ("Cc", "Cs", "Cn") else c for c in text)


def text_width(text: str, size: float = SIZE) -> float:
    """An estimate, a little generous."""
    return size * sum(map(_letter_width, text))


def _letter_width(letter: str) -> float:
    if letter in "ijltfr.,:;’'()[]/|! I":
        return 0.32
    if letter in "W@" or unicodedata.east_asian_width(letter) in ("W", "F"):
        return 1.0
    if letter in "mwM%":
        return 0.88
    return 0.72 if letter.isupper() else 0.57


def widest(labels: list[list[str]]) -> float:
    return max((text_width(line) for label in labels for line in label), default=0)


def pixel(axes: Axes, x: float, y: float) -> tuple[float, float]:
    across, up = axes.transData.transform((x, y))
    return across, up


def pieces(text: str) -> list[str]:
    """Between these a line may break."""
    return re.findall(r".+?(?:[ ,/_]+|(?=\()|$)", printable(text))


def wrap(text: str, width: float, most_lines: int = 4) -> list[str]:
    """Break at spaces and punctuation where there are any. Names differ most at their ends."""
    lines = [""]
    for word in pieces(text):
        for piece in word if text_width(word.rstrip()) > width else [word]:
            if lines[-1] and text_width((lines[-1] + piece).rstrip()) > width:
                lines.append("")
            lines[-1] += piece
    if len(lines) > most_lines:
        lines[1 : 2 - most_lines or None] = ["…"]
    return [line.rstrip() for line in lines]
