"""Charts as ordinary matplotlib figures."""

import io
import math
import re
import unicodedata
import warnings
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import style
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import CenteredNorm
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from simlab.report import words
from simlab.report.blocks import MOST_BARS, MOST_PANELS, MOST_SERIES, Chart

PHONE, DESKTOP = 358, 900  # CSS pixels
MAKER = "simlab"
_INK, _NEUTRAL = "#1d2433", "#7f93ab"
# None is a plain yellow, green, red, blue or pink, which are left to the cards of those colours.
_PALETTE = "#5b3f9e #e08214 #17868c #8c5a2b #b39ddb #882255 #9a9a3a #3d4654 #7fcdc1 #d9b98a".split()  # noqa: SIM905
_STEPS = [1, 2, 5, 10]
_MARKERS = "osD^vPX*"
_STYLE: dict[Any, Any] = {
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.titleweight": "bold",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#9aa3b0",
    "axes.axisbelow": True,
    "grid.color": "#e3e6eb",
    "text.color": _INK,
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": MAKER,
}
_FAIR: dict[str, Any] = {"color": "black", "linestyle": "--", "linewidth": 1.2, "zorder": 5}
_OPTIONAL: dict[str, object] = {"panel": "", "series": "", "best": False}
_OPTIONAL |= dict.fromkeys(["low", "high", "fair"], np.nan)
_WIDE = re.compile("[MW@%m\u2e80-\U0010ffff]")
_BEST = "best, or too close to call"


def _styled() -> AbstractContextManager[None]:
    return style.context(["default", _STYLE])


def colours_of(charts: Iterable[Chart]) -> dict[str, str]:
    """One colour for each name throughout a report, and as far as can be, its own in each chart."""
    colours: dict[str, str] = {"": _NEUTRAL}
    used: Counter[str] = Counter()
    for chart in sorted(charts, key=lambda chart: chart.kind != "lines"):
        names = [] if chart.kind == "grid" or chart.colours else shown(chart)[0]["series"].unique()
        for name in (name for name in names if name not in colours):
            beside = {colours.get(other) for other in names}
            colours[name] = min(_PALETTE, key=lambda colour: (colour in beside, used[colour]))
            used[colours[name]] += 1
    return colours


def shown(chart: Chart) -> tuple[pd.DataFrame, str]:
    """The rows that fit into a figure, with all their columns; and what that leaves out."""
    rows = chart.rows.assign(**{k: v for k, v in _OPTIONAL.items() if k not in chart.rows})
    rows, kept = rows.dropna(subset="value"), []
    rows.loc[np.isinf(rows["high"]), ["low", "high"]] = np.nan
    limits = {"bars": ("x", MOST_BARS), "lines": ("series", MOST_SERIES)}
    for noun in "panels", *limits.keys() & {chart.kind}:
        column, most = limits.get(noun, ("panel", MOST_PANELS))
        if column == "x":
            numbers = rows.groupby("panel", sort=False).cumcount().to_numpy()
        else:
            numbers = pd.factorize(rows[column])[0]
        if numbers.max() >= most:
            kept.append(f"the first {most} of {numbers.max() + 1:,} {noun}")
            rows = rows[numbers < most]
    return rows, f"Only {words.listing(kept)} are drawn." if kept else ""


def draw(
    chart: Chart, colours: Mapping[str, str], width: int = DESKTOP, titled: bool = True
) -> Figure:
    rows, omitted = shown(chart)
    count = rows["panel"].nunique()
    across = 1 if width == PHONE else min(count, 2 if count == 4 or chart.kind == "grid" else 3)
    width, down = min(width, 600 * across), math.ceil(count / across)
    room, longest = width / across, rows["panel"].value_counts().max()
    height, margin = (min(room * 0.9, 380), room * 0.4) if chart.kind == "grid" else (200, 60)
    if chart.kind == "bars":
        rows = rows.assign(x=[_wrapped(x, room * 0.42) for x in rows["x"]])
        height, margin = 54 + longest * (8 + 14 * _lines(rows["x"])), _width(*rows["x"]) + 20
    titles = [_wrapped(title, (room - margin) / 1.15) for title in rows["panel"].unique()]
    heading = _wrapped(f"{chart.title}. {omitted}" if omitted else chart.title, width * 0.75)
    series = rows["series"].unique() if chart.kind in ("lines", "histogram") else []
    keys = {name: _wrapped(name, 280, most=3) for name in series if name}
    columns = max(1, int(width // (55 + _width(_BEST[:-7], *keys.values()))))
    legend = 18 * _lines(keys.values()) * math.ceil((len(keys) + 2) / columns)
    height = down * (height + 15 * _lines(titles)) + legend
    if titled:
        height += 20 * _lines([heading])
    with _styled():
        figure = Figure((width / 96, height / 96), dpi=192)
        figure.set_layout_engine("constrained", wspace=0.06, h_pad=0.07)
        palette, found = {**colours, **chart.colours}, dict[str, Artist]()
        for number, (_, part) in enumerate(rows.groupby("panel", sort=False)):
            shared = {"bars": "sharex", "lines": "sharey"}.get(chart.kind) if number else None
            scale = {shared: figure.axes[0]} if shared else {}
            axes = figure.add_subplot(down, across, number + 1, **scale)
            axes.tick_params(labelsize=9)
            axes.set_title(titles[number], loc="left")
            if chart.kind == "bars":
                _bars(axes, chart, part, palette, longest)
            elif chart.kind == "lines":
                _curves(axes, chart, part, palette, keys)
            elif chart.kind == "histogram":
                _histogram(axes, chart, part, palette, keys)
            else:
                _grid(axes, chart, part, room)
        for axes in figure.axes:
            handles, labels = axes.get_legend_handles_labels()
            found |= zip(labels, handles, strict=True)
        # A name that starts with an underscore would be hidden, so names start with a space.
        if labels := sorted(found, key=lambda label: not label.startswith(" ")):
            handles = [found[label] for label in labels]
            figure.legend(handles, labels, loc="outside lower center", ncols=columns)
        if titled:
            figure.suptitle(heading, fontweight="bold")
    return figure


def saved(figure: Figure, format: str) -> bytes:
    """The figure as a file's content, without a date so that it is the same each time."""
    content = io.BytesIO()
    undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(format, {})
    with _styled(), warnings.catch_warnings():
        if format == "svg":  # its viewer sets the text, so letters that our font lacks are no loss
            warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(content, format=format, metadata={"Creator": MAKER, **undated})
    return content.getvalue()


def _bars(
    axes: Axes, chart: Chart, rows: pd.DataFrame, colours: Mapping[str, str], most: int
) -> None:
    places, values = np.arange(len(rows)), rows["value"]
    axes.barh(places, values, 0.7, color=[colours[name] for name in rows["series"]])
    axes.hlines(places, rows["low"], rows["high"], color=_INK, linewidth=1.2)
    if rows["fair"].notna().any():
        if rows["fair"].nunique() == 1:
            axes.axvline(rows["fair"].iloc[0], label="fair share", **_FAIR)
        else:
            axes.vlines(rows["fair"], places - 0.5, places + 0.5, label="fair share", **_FAIR)
    axes.set_yticks(places, rows["x"])
    axes.set_ylim(most - 0.5, -0.5)
    axes.tick_params(left=False)
    # Beside the plot, where they can hide nothing.
    beside = axes.get_yaxis_transform()
    for place, row in enumerate(rows.itertuples()):
        text = (words.percent if chart.percent else words.number)(row.value)
        weight = "bold" if row.best else "normal"
        axes.text(1.02, place, text, weight=weight, transform=beside, va="center")
    _value_axis(axes.xaxis, chart, 3)


def _curves(
    axes: Axes, chart: Chart, rows: pd.DataFrame, colours: Mapping[str, str], keys: dict[str, str]
) -> None:
    rows = rows.sort_values("x", kind="stable")
    for number, name in enumerate(keys or [""]):
        line, colour = rows[rows["series"] == name], colours[name]
        shape = f"-{_MARKERS[number]}" if len(line) <= 30 else "-"
        label = f" {keys[name]}" if name else ""
        axes.plot(line["x"], line["value"], shape, ms=3.5, color=colour, label=label)
        axes.fill_between(line["x"], line["low"], line["high"], color=colour, alpha=0.2, lw=0)
    if len(best := rows[rows["best"]]):
        axes.plot(best["x"], best["value"], "o", ms=8, fillstyle="none", color=_INK, label=_BEST)
    for fair in rows["fair"].dropna().unique():
        axes.axhline(fair, label="fair share", **_FAIR)
    xs = rows["x"].drop_duplicates()
    if 0 < 100 * xs.min() <= xs.max():
        axes.set_xscale("log")
        axes.minorticks_off()
        axes.xaxis.set_major_formatter(FuncFormatter(_plain))
    elif len(xs) <= 12 and xs.diff().nunique() == 1 and xs.abs().max() <= 100:
        axes.set_xticks(xs)
    else:
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=not (xs % 1).any(), steps=_STEPS))
    axes.set_xlabel(_wrapped(chart.x_label, 260))
    axes.grid(axis="y")
    _value_axis(axes.yaxis, chart, 4)


def _histogram(
    axes: Axes, chart: Chart, rows: pd.DataFrame, colours: Mapping[str, str], keys: dict[str, str]
) -> None:
    first, width = rows["x"].min(), rows["width"].iloc[0]
    places = ((rows["x"] - first) / width).round().astype(int)
    edges = first + width * np.arange(places.max() + 2)
    for name, own in rows.groupby("series", sort=False):
        heights = np.bincount(places[own.index], own["value"], len(edges) - 1)
        colour, label = colours[str(name)], f" {keys[str(name)]}" if name else None
        axes.stairs(heights, edges, fill=True, color=colour, alpha=0.35)
        axes.stairs(heights, edges, color=colour, linewidth=1.2, label=label)
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=_STEPS, min_n_ticks=1))
    axes.xaxis.set_major_formatter(FuncFormatter(_plain))
    axes.set_xlabel(_wrapped(chart.x_label, 260))
    axes.grid(axis="y")
    _value_axis(axes.yaxis, chart, 4)


def _grid(axes: Axes, chart: Chart, rows: pd.DataFrame, room: float) -> None:
    named = not pd.api.types.is_numeric_dtype(rows["x"])
    xs, ys = (pd.Index(rows["x" if named else column].unique()) for column in ("x", "series"))
    ys = ys.union(pd.Index(rows["series"].unique()), sort=False)
    if not named:
        xs, ys = xs.sort_values(), ys.sort_values()
    across, down = xs.get_indexer(rows["x"]), ys.get_indexer(rows["series"])
    values = np.full((len(ys), len(xs)), np.nan)
    values[down, across] = rows["value"]
    fair = rows["fair"].iloc[0]
    reach = max((rows["value"] - fair).abs().max() * 1.25, 0.02)
    norm, shades = (None, "Purples") if np.isnan(fair) else (CenteredNorm(fair, reach), "PuOr")
    image = axes.imshow(values, shades, norm, aspect="auto", interpolation="none")
    if not named:
        axes.invert_yaxis()
    bar = axes.figure.colorbar(image, ax=axes, aspect=30)
    _value_axis(bar.ax.yaxis, chart, 5)
    if norm:
        bar.ax.set_ylim(min(np.nanmin(values), fair) - 0.005, max(np.nanmax(values), fair) + 0.005)
        bar.ax.axhline(fair, label="fair share", **_FAIR)
    if (best := rows["best"].to_numpy(bool)).any():
        size = min(6, 100 / max(values.shape))
        (dots,) = axes.plot(across[best], down[best], "wo", ms=size, mec=_INK, mew=size / 6)
        dots.set(label=_BEST, rasterized=best.sum() > 1000)
    elif len(xs) <= 12 and len(ys) <= 12:
        for x, y, value in zip(across, down, rows["value"], strict=True):
            is_dark = np.mean(image.to_rgba(value)[:3]) < 0.5
            text = f"{100 * value:.0f}" if chart.percent else words.number(round(value, 2))
            ink = "white" if is_dark else _INK
            axes.text(x, y, text, ha="center", va="center", size=8, color=ink)
    for axis, index, label in (axes.xaxis, xs, chart.x_label), (axes.yaxis, ys, chart.series_label):
        step = math.ceil(len(index) / (16 if named else 6 if len(index) > 12 else 12))
        texts = [_wrapped(words.axis_value(each), room * 0.3, most=1) for each in index[::step]]
        axis.set_ticks(range(0, len(index), step), texts)
        axis.set_label_text(_wrapped(label, 260))
    axes.tick_params("x", labelrotation=90 if named else 0)


def _value_axis(axis: Axis, chart: Chart, ticks: int) -> None:
    axis.set_major_locator(MaxNLocator(ticks, steps=_STEPS))
    axis.set_major_formatter(FuncFormatter(_percent if chart.percent else _plain))
    axis.set_label_text(_wrapped(chart.value_label, 200))


def _plain(value: float, _: int) -> str:
    return f"{round(value, 9) + 0:,.10g}"


def _percent(share: float, place: int) -> str:
    return _plain(100 * share, place) + "%"


def printable(text: str) -> str:
    """The text with spaces for its control codes, which XML cannot hold."""
    return "".join(" " if unicodedata.category(c) in ("Cc", "Cs", "Cn") else c for c in text)


def _lines(texts: Iterable[str]) -> int:
    return max((text.count("\n") + 1 for text in texts if text), default=1)


def _width(*texts: str) -> float:
    """An estimate of the longest line's width, in pixels."""
    lines = "\n".join(texts).split("\n")
    return max(6.8 * len(line.rstrip()) + 5.2 * len(_WIDE.findall(line)) for line in lines)


def _wrapped(text: str, pixels: float, most: int = 4) -> str:
    """The text in lines of about that width, with $ escaped so that it starts no formula."""
    lines = [""]
    for word in re.findall(r"[^ /(]*[ /(]?", printable(text)):
        for piece in [word] if _width(word) <= pixels else word:
            if lines[-1] and _width(lines[-1] + piece) > pixels:
                lines.append("")
            lines[-1] += piece
    if len(lines) > most:
        # Names that differ at all mostly differ at their ends.
        last = "".join(lines[most - 1 :])
        keep = max(len(lines[most - 1]) // 2 - 1, 2)
        lines[most - 1 :] = [f"{last[:keep]}…{last[-keep:]}"]
    return "\n".join(line.rstrip() for line in lines).replace("$", r"\$")
