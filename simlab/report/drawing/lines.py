"""Lines with bands."""

import math
from functools import cached_property
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from simlab.report import words
from simlab.report.charts import Lines
from simlab.report.drawing import style
from simlab.report.drawing.canvas import (
    GRID,
    Canvas,
    pixel,
    text_width,
)
from simlab.report.drawing.painter import BELOW, SeriesPainter, write_below
from simlab.report.drawing.scales import axis_scale
from simlab.report.drawing.style import Style
from simlab.report.panels import (
    MOST_SERIES,
    Panel,
    floats,
    is_marked,
    ordered,
    places_of,
    reference_of,
)

_MOST_MARKERS = 25


class LinesPainter(SeriesPainter):
    chart: Lines
    joined = True
    exact_style = style.EXACT_POINT

    @cached_property
    def levels(self) -> pd.DataFrame:
        """With the `name` that the legend gives each."""
        chart, levels = self.chart, self.chart.levels
        if levels is None or levels.empty:
            return pd.DataFrame({"name": []})
        names = levels[chart.level_name].map(words.axis_value)
        if (series := chart.series) and series in levels:
            names = names + levels[series].map(lambda v: f", {chart.setting(series, v)}")
        return levels.assign(name=names)

    def legend(self) -> list[tuple[Style, str]]:
        keys = super().legend()
        shown = len(self.series) if self.chart.series else 0
        return [
            *keys[:shown],
            *[(s, name) for name, s in self._level_styles.items()],
            *keys[shown:],
        ]

    @cached_property
    def _level_styles(self) -> dict[str, Style]:
        names = ordered(self.levels["name"])
        if len(names) > MOST_SERIES:
            self.selection.omissions.append(f"{MOST_SERIES} of {len(names):,} level lines")
        taken = len(self.series)
        return {name: style.level_style(i, taken) for i, name in enumerate(names[:MOST_SERIES])}

    def draw(self, panel: Panel, width: int) -> Canvas:
        chart = self.chart
        canvas = Canvas(width, 170 + width / 4)
        values = self._scale(panel, self.levels)
        left = max(map(text_width, values.ticks.values()), default=0) + 8
        across = axis_scale(floats(self.selection.rows[chart.x]), width - left - 14)
        axes = canvas.axes(left, BELOW, 14, 24)
        axes.set(xscale="log" if across.logarithmic else "linear")
        axes.set(xlim=(across.low, across.high), ylim=(values.low, values.high))
        ends = across.low, across.high
        for tick, text in values.ticks.items():
            axes.add_line(Style(GRID, width=1).line(ends, [tick, tick], zorder=0))
            canvas.write(left - 6, pixel(axes, across.low, tick)[1], text, "right")
        name = chart.name(chart.x) + " (log scale)" * across.logarithmic
        write_below(canvas, axes, across, name)
        canvas.write(0, canvas.height - 9, chart.label, "left")
        self._draw_reference(axes, panel.rows.sort_values(chart.x), ends)
        self._draw_levels(axes, panel, ends)
        for index, rows in self._each_series(panel.rows):
            self._draw_line(axes, rows.sort_values(chart.x), style.series_style(index, True))
        return canvas

    def _draw_reference(self, axes: Axes, rows: pd.DataFrame, ends: tuple[float, float]) -> None:
        reference = reference_of(self.chart, rows)
        levels = pd.DataFrame({"x": floats(rows[self.chart.x]), "y": reference}).dropna()
        if levels.drop_duplicates()["x"].is_unique and levels["y"].nunique() > 1:
            axes.add_line(style.REFERENCE.line(levels["x"], levels["y"], zorder=2))
            return
        for level in levels["y"].unique():
            axes.add_line(style.REFERENCE.line(ends, [level, level], zorder=2))

    def _draw_levels(self, axes: Axes, panel: Panel, ends: tuple[float, float]) -> None:
        chart, levels = self.chart, self.levels
        for column, value in panel.values.items():
            if column in levels:
                levels = levels[places_of(levels[column], [value]) == 0]
        for row in levels.to_dict("records"):
            if look := self._level_styles.get(row["name"]):
                axes.add_line(look.line(ends, [row[chart.value]] * 2))
                if chart.low in row:
                    _band(axes, ends, row[chart.low], row[chart.high], look)

    def _draw_line(self, axes: Axes, rows: pd.DataFrame, look: Style) -> None:
        chart = self.chart
        x, y = floats(rows[chart.x]), floats(rows[chart.value])
        if chart.low and chart.high:
            low, high = floats(rows[chart.low]), floats(rows[chart.high])
            if len(x) == 1:
                axes.add_line(Style(look.colour, width=1.6).line([*x, *x], [*low, *high]))
            _band(axes, x, low, high, look)
        axes.add_line(look.line(x, y, markevery=math.ceil(len(x) / _MOST_MARKERS)))
        if chart.exact:
            axes.add_line(self.exact_style.line(x, floats(rows[chart.exact])))
        if (marked := is_marked(chart, rows)).any():
            axes.add_line(style.RING.line(x[marked], y[marked]))


def _band(axes: Axes, x: Any, low: Any, high: Any, look: Style) -> None:
    axes.fill_between(x, low, high, color=look.colour, alpha=0.18, linewidth=0, zorder=1)
