"""Drawing charts. All panels of one share their scales, colours and markers."""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.patches import Rectangle

from simlab.report import style, words
from simlab.report.canvas import GRID, INK, LINE, SIZE, Canvas, text_width, wrap
from simlab.report.charts import Dots, Heatmap, Lines, SeriesChart
from simlab.report.panels import (
    MOST_SERIES,
    Panel,
    Selection,
    is_marked,
    is_numeric,
    ordered,
    places_of,
    reference_of,
)
from simlab.report.scales import Scale, axis_scale, value_scale
from simlab.report.style import Style

_BELOW = 40  # room for ticks and the axis' name
_MOST_MARKERS = 25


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


class _SeriesPainter(Painter):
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

    def _scale(self, *frames: pd.DataFrame, most_ticks: int = 5) -> Scale:
        chart = self.chart
        columns = chart.value, chart.low, chart.high, chart.exact
        values = [_floats(rows[name]) for rows in frames for name in columns if name in rows]
        values.append(reference_of(chart, frames[0]))
        return value_scale(np.concatenate(values), chart.percent, chart.limits, most_ticks)


class _LinesPainter(_SeriesPainter):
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
        if chart.series in levels:
            names = names + levels[chart.series].map(
                lambda v: f", {chart.setting(chart.series, v)}"
            )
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
        values = self._scale(self.selection.rows, self.levels)
        left = max(map(text_width, values.ticks.values()), default=0) + 8
        across = axis_scale(_floats(self.selection.rows[chart.x]), width - left - 14)
        axes = canvas.axes(left, _BELOW, 14, 24)
        axes.set(xscale="log" if across.logarithmic else "linear")
        axes.set(xlim=(across.low, across.high), ylim=(values.low, values.high))
        ends = across.low, across.high
        for tick, text in values.ticks.items():
            axes.add_line(Style(GRID, width=1).line(ends, [tick, tick], zorder=0))
            canvas.write(left - 6, _pixel(axes, across.low, tick)[1], text, "right")
        name = chart.name(chart.x) + " (log scale)" * across.logarithmic
        _write_below(canvas, axes, across, name)
        canvas.write(0, canvas.height - 9, chart.label, "left")
        self._draw_reference(axes, panel.rows.sort_values(chart.x), ends)
        self._draw_levels(axes, panel, ends)
        for index, rows in self._each_series(panel.rows):
            self._draw_line(axes, rows.sort_values(chart.x), style.series_style(index, True))
        return canvas

    def _draw_reference(self, axes: Axes, rows: pd.DataFrame, ends: tuple[float, float]) -> None:
        reference = reference_of(self.chart, rows)
        levels = pd.DataFrame({"x": _floats(rows[self.chart.x]), "y": reference}).dropna()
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
        x, y = _floats(rows[chart.x]), _floats(rows[chart.value])
        if chart.low and chart.high:
            low, high = _floats(rows[chart.low]), _floats(rows[chart.high])
            if len(x) == 1:
                axes.add_line(Style(look.colour, width=1.6).line([*x, *x], [*low, *high]))
            _band(axes, x, low, high, look)
        axes.add_line(look.line(x, y, markevery=math.ceil(len(x) / _MOST_MARKERS)))
        if chart.exact:
            axes.add_line(self.exact_style.line(x, _floats(rows[chart.exact])))
        marked = is_marked(chart, rows)
        axes.add_line(style.RING.line(x[marked], y[marked]))


class _DotsPainter(_SeriesPainter):
    chart: Dots
    joined = False
    exact_style = style.EXACT

    def _labels(self, rows: pd.DataFrame, width: int) -> list[list[str]]:
        column = self.chart.y
        name = self.chart.setting if is_numeric(rows[column]) else lambda _, v: words.axis_value(v)
        return [wrap(name(column, value), 0.4 * width) for value in ordered(rows[column])]

    def draw(self, panel: Panel, width: int) -> Canvas:
        chart, every_row = self.chart, self.selection.rows
        labels = self._labels(panel.rows, width)
        left = _widest(self._labels(every_row, width)) + 10
        pitch = max(24, LINE * max(map(len, labels)) + 6, 8 * len(self.series) + 10)
        canvas = Canvas(width, pitch * len(labels) + _BELOW + 4)
        right = 16 if chart.series else 24 + 8 * self.selection.decimals + 18
        values = self._scale(every_row, most_ticks=int((width - left - right) // 55))
        axes = canvas.axes(left, _BELOW, right, 4)
        ends = len(labels) - 0.5, -0.5
        axes.set(xlim=(values.low, values.high), ylim=ends)
        for tick in values.ticks:
            axes.add_line(Style(GRID, width=1).line([tick, tick], ends, zorder=1))
        _write_below(canvas, axes, values, chart.label)
        for row, label in enumerate(labels):
            canvas.write(left - 8, _pixel(axes, 0, row)[1], label, "right", INK)
            if row % 2 == 0 and len(labels) > 1:
                axes.axhspan(row - 0.5, row + 0.5, color="#f5f6f8", linewidth=0, zorder=0)
        order = ordered(panel.rows[chart.y])
        self._draw_reference(axes, panel.rows, places_of(panel.rows[chart.y], order))
        for index, rows in self._each_series(panel.rows):
            y = places_of(rows[chart.y], order) + (index - (len(self.series) - 1) / 2) * 8 / pitch
            self._draw_dots(axes, rows, y, style.series_style(index, False))
            for place, value in zip(y, _floats(rows[chart.value]), strict=True):
                if not chart.series:
                    text = chart.text(value, self.selection.decimals)
                    canvas.write(width - 2, _pixel(axes, 0, place)[1], text, "right", INK)
        return canvas

    def _draw_reference(self, axes: Axes, rows: pd.DataFrame, y: np.ndarray) -> None:
        levels = pd.Series(y).groupby(reference_of(self.chart, rows)).agg(["min", "max"])
        for level, first, last in levels.itertuples():
            axes.add_line(style.REFERENCE.line([level, level], [first - 0.5, last + 0.5], zorder=2))

    def _draw_dots(self, axes: Axes, rows: pd.DataFrame, y: np.ndarray, look: Style) -> None:
        chart = self.chart
        x = _floats(rows[chart.value])
        if chart.low and chart.high:
            ends = _floats(rows[chart.low]), _floats(rows[chart.high])
            axes.hlines(y, *ends, colors=look.colour, linewidth=1.8, linestyles="solid", zorder=3)
        axes.add_line(look.line(x, y))
        if chart.exact:
            axes.add_line(self.exact_style.line(_floats(rows[chart.exact]), y))
        marked = is_marked(chart, rows)
        axes.add_line(style.RING.line(x[marked], y[marked]))


class _HeatmapPainter(Painter):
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
        return _floats(rows[self.chart.value]) - np.nan_to_num(reference_of(self.chart, rows))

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
        left = max(_widest(labels) + 8, 22)
        across = min((width - left - 2) / len(columns), 100)
        down = max(min(across, 30), LINE * max(map(len, labels)) + 2 * (len(lines) < 16))
        texts = [words.axis_value(value) for value in columns]
        heads, upright, every = _column_heads(texts, across, is_numeric(rows[chart.x]))
        below = (LINE * max(map(len, heads)) if upright else _widest(heads)) + 8
        canvas = Canvas(width, down * len(lines) + below + 20 + 22)
        axes = canvas.axes(left, below + 20, width - left - across * len(columns), 22)
        axes.set(xlim=(0, len(columns)), ylim=(len(lines), 0))
        canvas.write(0, canvas.height - 9, f"{chart.name(chart.y)} ↓", "left")
        canvas.write(left + across * len(columns) / 2, 8, f"{chart.name(chart.x)} →")
        for index, label in enumerate(labels):
            canvas.write(left - 6, _pixel(axes, 0, index + 0.5)[1], label, "right", INK)
        for index, head in list(enumerate(heads))[::every]:
            x = left + (index + 0.5) * across
            if upright:
                canvas.write(x, below + 16 - LINE * len(head) / 2, head, colour=INK)
            else:
                canvas.write(x, below + 16, head, "right", INK, rotation=90)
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
        for at in np.flatnonzero(is_marked(self.chart, rows)):
            corner = x[at] + 0.04, y[at] + 0.05
            axes.add_artist(Rectangle(corner, 0.92, 0.9, fill=False, edgecolor=INK, linewidth=1.6))
        values = _floats(rows[self.chart.value])
        for at in np.flatnonzero(np.isfinite(values)) if across >= 17 else ():
            text = self.chart.text(values[at], int(across >= 44))
            dark = shades[at] > 0.87 or (self.diverging and shades[at] < 0.07)
            canvas.write(
                *_pixel(axes, x[at] + 0.5, y[at] + 0.5),
                text if across >= 34 else text.removesuffix("%"),
                colour="#ffffff" if dark else INK,
                size=SIZE if across >= 30 else 10.5,
            )


def painter_of(selection: Selection) -> Painter:
    painters = {Lines: _LinesPainter, Dots: _DotsPainter, Heatmap: _HeatmapPainter}
    return painters[type(selection.chart)](selection)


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
    unbroken = all(
        line[-1:] in "_,/" or line in text.split() or line == text or len(line) > 11
        for head, text in zip(heads, texts, strict=True)
        for line in head[:-1]
    )
    if unbroken and max(map(len, heads)) <= 4:
        return heads, True, 1
    return [[_shortened(text, 170)] for text in texts], False, math.ceil(10 / across)


def _shortened(text: str, width: float) -> str:
    keep = len(text)
    short = text
    while text_width(short) > width:
        keep = min(keep, 40) - 1
        short = f"{text[: keep // 3]}…{text[keep // 3 - keep :]}"
    return short


def _write_below(canvas: Canvas, axes: Axes, scale: Scale, name: str) -> None:
    for tick, text in scale.ticks.items():
        canvas.write(_pixel(axes, tick, 0)[0], _BELOW - 11, text)
    middle = axes.bbox.x0 + axes.bbox.width / 2
    canvas.write(min(middle, canvas.width - text_width(name) / 2), 10, name)


def _band(axes: Axes, x: Any, low: Any, high: Any, look: Style) -> None:
    axes.fill_between(x, low, high, color=look.colour, alpha=0.18, linewidth=0, zorder=1)


def _pixel(axes: Axes, x: float, y: float) -> tuple[float, float]:
    across, up = axes.transData.transform((x, y))
    return across, up


def _widest(labels: list[list[str]]) -> float:
    return max(text_width(line) for label in labels for line in label)


def _floats(values: pd.Series) -> np.ndarray:
    return values.to_numpy(float, na_value=np.nan)
