"""Dots with intervals."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from simlab.report import words
from simlab.report.charts import Dots
from simlab.report.drawing import style
from simlab.report.drawing.canvas import GRID, INK, LINE, Canvas, pixel, widest, wrap
from simlab.report.drawing.painter import BELOW, SeriesPainter, write_below
from simlab.report.drawing.style import Style
from simlab.report.panels import (
    Panel,
    floats,
    is_marked,
    is_numeric,
    ordered,
    places_of,
    reference_of,
)

_SERIES_APART = 10


class DotsPainter(SeriesPainter):
    chart: Dots
    joined = False
    exact_style = style.EXACT

    def _labels(self, rows: pd.DataFrame, width: int) -> list[list[str]]:
        column = self.chart.y
        name = self.chart.setting if is_numeric(rows[column]) else lambda _, v: words.axis_value(v)
        return [wrap(name(column, value), 0.4 * width) for value in ordered(rows[column])]

    def draw(self, panel: Panel, width: int) -> Canvas:
        chart, every_row = self.chart, self.selection.rows
        labels, series = self._labels(panel.rows, width), list(self._each_series(panel.rows))
        left = widest(self._labels(every_row, width)) + 10
        pitch = max(24, LINE * max(map(len, labels)) + 6, _SERIES_APART * len(series) + 6)
        # Numbers are labelled row by row; a column named with a capital needs no words.
        unnamed = is_numeric(every_row[chart.y]) or chart.y[:1].isupper()
        top = 4 if unnamed else 20
        canvas = Canvas(width, pitch * len(labels) + BELOW + top)
        if not unnamed:
            canvas.write(0, canvas.height - 9, f"{chart.name(chart.y)} ↓", "left")
        right = 16 if chart.series else 24 + 8 * self.selection.decimals + 18
        values = self._scale(panel, most_ticks=min(7, int(width - left - right) // 50))
        axes = canvas.axes(left, BELOW, right, top)
        ends = len(labels) - 0.5, -0.5
        axes.set(xlim=(values.low, values.high), ylim=ends)
        for tick in values.ticks:
            axes.add_line(Style(GRID, width=1).line([tick, tick], ends, zorder=1))
        write_below(canvas, axes, values, chart.label)
        for row, label in enumerate(labels):
            canvas.write(left - 8, pixel(axes, 0, row)[1], label, "right", INK)
            if row % 2 == 0 and len(labels) > 1:
                axes.axhspan(row - 0.5, row + 0.5, color="#f5f6f8", linewidth=0, zorder=0)
        order = ordered(panel.rows[chart.y])
        self._draw_reference(axes, panel.rows, places_of(panel.rows[chart.y], order))
        for turn, (index, rows) in enumerate(series):
            offset = (turn - (len(series) - 1) / 2) * _SERIES_APART / pitch
            y = places_of(rows[chart.y], order) + offset
            self._draw_dots(axes, rows, y, style.series_style(index, False))
            for place, value in zip(y, floats(rows[chart.value]), strict=True):
                if not chart.series:
                    text = chart.text(value, self.selection.decimals)
                    canvas.write(width - 2, pixel(axes, 0, place)[1], text, "right", INK)
        return canvas

    def _draw_reference(self, axes: Axes, rows: pd.DataFrame, y: np.ndarray) -> None:
        levels = pd.Series(y).groupby(reference_of(self.chart, rows)).agg(["min", "max"])
        for level, first, last in levels.itertuples():
            axes.add_line(style.REFERENCE.line([level, level], [first - 0.5, last + 0.5], zorder=2))

    def _draw_dots(self, axes: Axes, rows: pd.DataFrame, y: np.ndarray, look: Style) -> None:
        chart = self.chart
        x = floats(rows[chart.value])
        if chart.low and chart.high:
            ends = floats(rows[chart.low]), floats(rows[chart.high])
            axes.hlines(y, *ends, colors=look.colour, linewidth=1.8, linestyles="solid", zorder=3)
        axes.add_line(look.line(x, y))
        if chart.exact:
            axes.add_line(self.exact_style.line(floats(rows[chart.exact]), y))
        if (marked := is_marked(chart, rows)).any():
            axes.add_line(style.RING.line(x[marked], y[marked]))
