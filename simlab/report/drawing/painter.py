"""What the kinds of chart share. All panels of one use the same colours and markers."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from simlab.report.charts import SeriesChart
from simlab.report.drawing import style
from simlab.report.drawing.canvas import Canvas, pixel, text_width
from simlab.report.drawing.scales import Scale, value_scale
from simlab.report.drawing.style import Style
from simlab.report.panels import (
    Panel,
    Selection,
    floats,
    is_marked,
    ordered,
    places_of,
    reference_of,
)

BELOW = 40  # room for ticks and the name of the axis


class Painter:
    def __init__(self, selection: Selection) -> None:
        self.selection = selection

    def draw(self, panel: Panel, width: int) -> Canvas:
        raise NotImplementedError

    def legend(self) -> list[tuple[Style, str]]:
        raise NotImplementedError

    def colour_bar(self) -> tuple[str, list[str], str] | None:
        """The words for its low end, its colours, and the words for its high end."""
        return None


class SeriesPainter(Painter):
    chart: SeriesChart
    joined: bool
    exact_style: Style

    def __init__(self, selection: Selection) -> None:
        super().__init__(selection)
        assert isinstance(selection.chart, SeriesChart)
        self.chart = selection.chart
        self.series = ordered(selection.rows[self.chart.series]) if self.chart.series else [None]

    def legend(self) -> list[tuple[Style, str]]:
        chart, rows = self.chart, self.selection.rows
        keys = [
            (style.series_style(index, self.joined), chart.setting(chart.series, value))
            for index, value in enumerate(self.series)
            if chart.series
        ]
        if chart.exact:
            keys = keys or [(style.series_style(0, self.joined), "simulated")]
            keys.append((self.exact_style, chart.exact_label))
        if is_marked(chart, rows).any():
            keys.append((style.RING, chart.marked_label))
        return keys + [(style.REFERENCE, chart.reference_label)] * (chart.reference is not None)

    def _each_series(self, rows: pd.DataFrame) -> Iterator[tuple[int, pd.DataFrame]]:
        series = self.chart.series
        places = places_of(rows[series], self.series) if series else np.zeros(len(rows), int)
        for index in np.unique(places):
            yield int(index), rows[places == index]

    def _scale(self, panel: Panel, *others: pd.DataFrame, most_ticks: int = 5) -> Scale:
        chart = self.chart
        frames = self.selection.rows if chart.same_scale else panel.rows, *others
        columns = chart.value, chart.low, chart.high, chart.exact
        values = [floats(rows[name]) for rows in frames for name in columns if name in rows]
        values.append(reference_of(chart, frames[0]))
        return value_scale(np.concatenate(values), chart.percent, chart.limits, most_ticks)


def write_below(canvas: Canvas, axes: Axes, scale: Scale, name: str) -> None:
    for tick, text in scale.ticks.items():
        canvas.write(pixel(axes, tick, 0)[0], BELOW - 11, text)
    middle = axes.bbox.x0 + axes.bbox.width / 2
    canvas.write(min(middle, canvas.width - text_width(name) / 2), 10, name)
