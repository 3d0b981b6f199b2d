"""Heat maps."""

import math
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.patches import Rectangle

from simlab.report import words
from simlab.report.charts import Heatmap
from simlab.report.drawing import style
from simlab.report.drawing.canvas import (
    INK,
    LINE,
    SIZE,
    Canvas,
    pieces,
    pixel,
    text_width,
    widest,
    wrap,
)
from simlab.report.drawing.painter import Painter
from simlab.report.drawing.style import Style
from simlab.report.panels import (
    Panel,
    Selection,
    floats,
    is_marked,
    is_numeric,
    ordered,
    places_of,
    reference_of,
)


class HeatmapPainter(Painter):
    def __init__(self, selection: Selection) -> None:
        super().__init__(selection)
        assert isinstance(selection.chart, Heatmap)
        self.chart = selection.chart
        self.diverging = self.chart.reference is not None
        self.colours = style.DIVERGING if self.diverging else style.SEQUENTIAL
        shades = pd.Series(self._shades(selection.rows)).dropna()
        least = 0.02 if self.chart.percent else 1e-9
        if self.diverging:
            self.high = max(least, shades.abs().max())
            self.low = -self.high
        else:
            self.low = shades.min() if len(shades) else 0
            self.high = max(self.low + least, shades.max())

    def _shades(self, rows: pd.DataFrame) -> np.ndarray:
        return floats(rows[self.chart.value]) - np.nan_to_num(reference_of(self.chart, rows))

    def legend(self) -> list[tuple[Style, str]]:
        marked = is_marked(self.chart, self.selection.rows).any()
        return [(style.FRAME, self.chart.marked_label)] if marked else []

    def colour_bar(self) -> tuple[str, list[str], str]:
        chart = self.chart
        colours = [to_hex(self.colours(step / 4)) for step in range(5)]
        if not self.diverging:
            return f"{chart.label}: {chart.text(self.low)}", colours, chart.text(self.high)
        far = words.points(self.high, 0) if chart.percent else words.number(self.high)
        return f"{far} below", colours, f"{far} above the {chart.reference_label}"

    def draw(self, panel: Panel, width: int) -> Canvas:
        chart, rows = self.chart, panel.rows
        columns, lines = ordered(rows[chart.x]), ordered(rows[chart.y])
        labels = [wrap(words.axis_value(value), 0.33 * width) for value in lines]
        left = max(widest(labels) + 8, 22)
        across = min((width - left - 2) / len(columns), 100)
        down = max(min(across, 30), LINE * max(map(len, labels)) + 2 * (len(lines) < 16))
        texts = [words.axis_value(value) for value in columns]
        heads, upright, every = _column_heads(texts, across, is_numeric(rows[chart.x]))
        below = (LINE * max(map(len, heads)) if upright else widest(heads)) + 8
        canvas = Canvas(width, down * len(lines) + below + 20 + 22)
        axes = canvas.axes(left, below + 20, width - left - across * len(columns), 22)
        axes.set(xlim=(0, len(columns)), ylim=(len(lines), 0))
        canvas.write(0, canvas.height - 9, f"{chart.name(chart.y)} ↓", "left")
        canvas.write(left + across * len(columns) / 2, 8, f"{chart.name(chart.x)} →")
        for index, label in enumerate(labels):
            canvas.write(left - 6, pixel(axes, 0, index + 0.5)[1], label, "right", INK)
        for index, head in list(enumerate(heads))[::every]:
            middle = left + (index + 0.5) * across
            if upright:
                canvas.write(middle, below + 16 - LINE * len(head) / 2, head, colour=INK)
            else:
                canvas.write(middle, below + 16, head, "right", INK, rotation=90)
        x, y = places_of(rows[chart.x], columns), places_of(rows[chart.y], lines)
        self._draw_squares(canvas, axes, rows, x, y, across)
        return canvas

    def _draw_squares(
        self,
        canvas: Canvas,
        axes: Axes,
        rows: pd.DataFrame,
        x: np.ndarray,
        y: np.ndarray,
        across: float,
    ) -> None:
        shades = (self._shades(rows) - self.low) / (self.high - self.low)
        grid = np.full((y.max() + 1, x.max() + 1), np.nan)
        grid[y, x] = shades
        edges = np.arange(grid.shape[1] + 1), np.arange(grid.shape[0] + 1)
        look: dict[str, Any] = {"edgecolors": "white", "linewidth": 1, "shading": "flat"}
        axes.pcolormesh(*edges, grid, cmap=self.colours, vmin=0, vmax=1, **look)
        marked = is_marked(self.chart, rows)
        weight = 1.6 if marked.sum() < 100 else 0.6
        for at in np.flatnonzero(marked):
            corner = x[at] + 0.04, y[at] + 0.05
            axes.add_artist(Rectangle(corner, 0.92, 0.9, fill=False, edgecolor=INK, lw=weight))
        values = floats(rows[self.chart.value])
        for at in np.flatnonzero(np.isfinite(values)) if across >= 17 else ():
            text = self.chart.text(values[at], int(across >= 44))
            canvas.write(
                *pixel(axes, x[at] + 0.5, y[at] + 0.5),
                text if across >= 34 else text.removesuffix("%"),
                colour=INK,
                size=SIZE if across >= 30 else 10.5,
            )


def _column_heads(
    texts: list[str], across: float, numeric: bool
) -> tuple[list[list[str]], bool, int]:
    """Each column's lines, whether they stand upright, and one in how many is written."""
    if numeric:
        return (
            [[text] for text in texts],
            True,
            math.ceil((max(map(text_width, texts)) + 4) / across),
        )
    heads = [wrap(text, across - 4, 99) for text in texts]
    if widest(list(map(pieces, texts))) <= across and max(map(len, heads)) <= 5:
        return heads, True, 1
    return [[_shortened(text, 170)] for text in texts], False, math.ceil(10 / across)


def _shortened(text: str, width: float) -> str:
    keep = len(text)
    short = text
    while text_width(short) > width:
        keep = min(keep, 40) - 1
        short = f"{text[: keep // 3]}…{text[keep // 3 - keep :]}"
    return short
