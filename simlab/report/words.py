"""Numbers, names and lists as a report writes them."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from numbers import Integral, Real

import numpy as np
import pandas as pd

MISSING = "–"
MOST_WORDS = 25  # in an answer
_OWNERS = {"hero": "hero’s", "field": "rivals’"}
_NAMES = {"field": "rivals", "lineup": "line-up", "tournament": "pool"}


def percent(share: float, decimals: int = 1) -> str:
    return MISSING if math.isnan(share) else _signed(f"{100 * share:.{decimals}f}") + "%"


def points(difference: float, decimals: int = 1) -> str:
    """A difference of two shares."""
    return _signed(f"{100 * difference:.{decimals}f}") + " points"


def at_most(bound: float) -> str:
    """An upper bound, rounded up to two digits."""
    unit = 10.0 ** (math.floor(math.log10(bound)) - 1) if bound > 0 else 1
    return number(math.ceil(bound / unit - 1e-9) * unit)


def one_in(chance: float) -> str:
    """1 in 33,000. It is rounded towards the more common."""
    unit = 10.0 ** max(math.floor(-math.log10(chance)) - 1, 0)
    return f"1 in {math.floor(1 / chance / unit) * unit:,.0f}"


def decimals_for(low: float, high: float) -> int:
    """How many decimals of a percentage an interval supports."""
    width = high - low
    return 0 if not width < 0.05 else 1 if width > 0.001 else 2


def share(value: float, low: float, high: float) -> str:
    """A share with its interval: 32.1% (31.9 to 32.3)."""
    if math.isnan(low) or math.isnan(high):
        return percent(value)
    decimals = decimals_for(low, high)
    ends = (percent(end, decimals).removesuffix("%") for end in (low, high))
    return f"{percent(value, decimals)} ({' to '.join(ends)})"


def span(values: Iterable[float], write: Callable[[float], str] = percent) -> str:
    """The least and the most of some values: 3.0% to 4.5%."""
    ordered = sorted(values)
    return " to ".join(dict.fromkeys([write(ordered[0]), write(ordered[-1])]))


def rough(share: float) -> str:
    """A whole percentage, but never rounded to all or nothing."""
    if 0 < share < 0.0005 or 0.9995 <= share < 1:
        return "under 0.1%" if share < 0.5 else "over 99.9%"
    return percent(share, 1 if 0 < share < 0.01 or 0.99 < share < 1 else 0)


def number(value: float) -> str:
    if math.isnan(value):
        return MISSING
    if math.isinf(value) or abs(value) >= 999.5 or float(value).is_integer():
        return _signed(f"{value:,.0f}")
    return _signed(np.format_float_positional(value, 3, fractional=False, trim="-"))


def mean(value: float, low: float, high: float) -> str:
    """A mean with its interval, in as many decimals as that supports: 12.3 (12.1 to 12.5)."""
    if high == math.inf:
        return f"{number(value)} (never varied)"
    if not high > low:
        return number(value)
    decimals = min(max(1 - math.floor(math.log10(high - low)), 0), 2 if abs(value) >= 0.1 else 4)
    middle, first, last = (_signed(f"{each:,.{decimals}f}") for each in (value, low, high))
    return number(value) if first == last else f"{middle} ({first} to {last})"


def count(amount: float, noun: str, plural: str = "") -> str:
    """1 game, 2,500 games, 5.4 million games."""
    for size, name in (1e9, "billion"), (1e6, "million"):
        if amount >= size:
            return f"{number(amount / size)} {name} {plural or noun + 's'}"
    return f"{number(amount)} {noun if amount == 1 else plural or noun + 's'}"


def listing(items: Iterable[object], last: str = "and", most: int = 8) -> str:
    """a, b and c. A long list ends with how many more there are."""
    texts = [str(item) for item in items]
    if len(texts) > most:
        texts[most - 1 :] = [f"{len(texts) - most + 1:,} more"]
    return f"{', '.join(texts[:-1])} {last} {texts[-1]}" if len(texts) > 1 else "".join(texts)


def runs(whole_numbers: Iterable[int], last: str = "and") -> str:
    """1, 2 and 5 to 8."""
    values = np.unique(list(whole_numbers)).astype(int)
    texts: list[str] = []
    for run in np.split(values, np.flatnonzero(np.diff(values) != 1) + 1):
        texts += [f"{run[0]} to {run[-1]}"] if len(run) > 2 else map(str, run)
    return listing(texts, last)


def fitting(*answers: str) -> str:
    """The first answer that is short enough. Keep names, which may be long, out of the last."""
    return next((text for text in answers if len(text.split()) <= MOST_WORDS), answers[-1])


def commas(*texts: str) -> str:
    return ", ".join(text for text in texts if text)


def told_apart(descriptions: Sequence[Sequence[str]]) -> tuple[str, list[str]]:
    """What all the descriptions share, and what is left of each."""
    same = [len(set(parts)) == 1 for parts in zip(*descriptions, strict=True)]
    shared = commas(*(part for part, alike in zip(descriptions[0], same, strict=True) if alike))
    return shared, [
        commas(*(part for part, alike in zip(parts, same, strict=True) if not alike))
        for parts in descriptions
    ]


def columns(rows: list[list[str]], indent: str = "  ") -> list[str]:
    """The rows as lines for a terminal, with their columns lined up."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [(indent + "  ".join(map(str.ljust, row, widths))).rstrip() for row in rows]


def capital(text: str) -> str:
    """The text with a capital. Do not use it on a name, which must stay as the user typed it."""
    return text[:1].upper() + text[1:]


def axis_name(column: str) -> str:
    """hero_lock_month is the hero’s lock month."""
    first, _, rest = column.partition("_")
    if rest and first in (*_OWNERS, "rules"):
        return f"{_OWNERS.get(first, '')} {rest.replace('_', ' ')}".strip()
    seat, _, inner = rest.partition("_")
    if first == "lineup" and seat.isdigit():
        return f"player {seat}’s {inner.replace('_', ' ')}" if inner else f"player {seat}"
    return _NAMES.get(column, column.replace("_", " "))


def axis_value(value: object) -> str:
    """A setting's value, in full: two values of an axis never read the same."""
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if isinstance(value, tuple | list):
        return ":".join(map(axis_value, value))
    if pd.isna(value):
        return MISSING
    if isinstance(value, Integral):
        return str(value)
    return f"{value:.12g}" if isinstance(value, Real) else str(value)


def setting(column: str, value: object) -> str:
    """3 players; die 3:2:1; against greedy."""
    text = axis_value(value)
    if column == "players" and isinstance(value, Real):
        return count(float(value), "player")
    if column in ("hero", "game"):
        return text
    return f"against {text}" if column == "field" else f"{axis_name(column)} {text}"


def settings(values: Mapping[str, object]) -> str:
    """The settings that have a value, with commas between them."""
    return ", ".join(setting(name, value) for name, value in values.items() if not pd.isna(value))


def _signed(text: str) -> str:
    return text.lstrip("-") if not text.strip("-0.") else text.replace("-", "−")


def stacked(figure: str) -> str:
    """A figure for a `TextTable`, with its interval as small print."""
    return figure.replace(" (", "\n(")
