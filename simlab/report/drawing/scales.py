"""Limits and ticks of an axis."""

from dataclasses import dataclass

import numpy as np
from matplotlib.ticker import MaxNLocator

from simlab.report import words
from simlab.report.drawing.canvas import text_width

_LOGARITHMIC_RATIO = 16


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    ticks: dict[float, str]
    logarithmic: bool = False


def value_scale(
    values: np.ndarray, percent: bool, limits: tuple[float, float] | None, most_ticks: int = 5
) -> Scale:
    values = values[np.isfinite(values)]
    low, high = limits or ((values.min(), values.max()) if len(values) else (0, 1))
    # Blowing up a tiny range would make noise look like an effect.
    least = 0.02 if percent else 0.05 * max(abs(low), abs(high)) or 1
    if not limits and high - low < least:
        middle = (low + high) / 2
        low, high = middle - least / 2, middle + least / 2
        if values.min(initial=0) >= 0:
            low = max(low, 0)
        if percent and values.max(initial=0) <= 1:
            high = min(high, 1)
    margin = 0.06 * (high - low)
    low, high = low - margin, high + margin
    ticks = _round_ticks(low, high, most_ticks)
    texts = [_text(100 * tick) + "%" if percent else _text(tick) for tick in ticks]
    return Scale(low, high, dict(zip(ticks, texts, strict=True)))


def axis_scale(values: np.ndarray, pixels: float) -> Scale:
    """For a numeric setting. Its own values are the ticks when there is room."""
    values = np.unique(values)
    logarithmic = _spans_magnitudes(values)
    places = np.log10(values) if logarithmic else values
    margin = 0.04 * (places[-1] - places[0]) or 0.5
    low, high = places[0] - margin, places[-1] + margin
    room = max(text_width(_text(value)) for value in values) + 5
    if np.diff(places).min(initial=np.inf) * pixels / (high - low) >= room:
        ticks = list(values)
    elif logarithmic:
        powers = np.arange(np.ceil(low), high)
        ticks = list(10.0 ** powers[:: max(1, int(np.ceil(len(powers) * room / pixels)))])
    else:
        ticks = _round_ticks(low, high, 6, whole=bool(np.all(values % 1 == 0)))
    if logarithmic:
        low, high = 10**low, 10**high
    return Scale(low, high, {tick: _text(tick) for tick in ticks}, logarithmic)


def _spans_magnitudes(values: np.ndarray) -> bool:
    """Whether the values are far apart, and closer to even ratios than to even steps."""
    if len(values) < 3 or values[0] <= 0 or values[-1] < _LOGARITHMIC_RATIO * values[0]:
        return False
    steps, ratios = np.diff(values), np.diff(np.log(values))
    return bool(ratios.max() / ratios.sum() < steps.max() / steps.sum())


def _round_ticks(low: float, high: float, most: int, whole: bool = False) -> list[float]:
    steps = [1, 2, 5, 10] if whole else [1, 2, 2.5, 5, 10]
    ticks = MaxNLocator(most + 1, steps=steps, integer=whole).tick_values(low, high)
    return [round(tick, 12) + 0.0 for tick in ticks if low <= tick <= high]


def _text(value: float) -> str:
    return words.number(value) if abs(value) >= 1000 else f"{value:.6g}".replace("-", "−")
