"""Reads the `sweep` key into grids of axes."""

import math
import re
from dataclasses import dataclass

from simlab.inputs import values
from simlab.inputs.names import known_keys, match, quote
from simlab.inputs.problems import Invalid, Keys, Problems, invalid, under
from simlab.scenario.paths import PLAN_KEYS, check_path, split_path

MOST_CELLS = 50_000
_MOST_AXES = 40


@dataclass
class RawAxis:
    """An axis as it was typed, before its values are checked."""

    keys: Keys  # normalised
    values: list[object]
    place: Keys  # in the document


def read_grids(sweep: object) -> list[list[RawAxis]]:
    """Raises `Invalid`, with keys from the top of the document."""
    if sweep is None or sweep == []:
        return [[]]
    problems, grids, cells = Problems(), [], 0
    for number, grid in enumerate(sweep if isinstance(sweep, list) else [sweep], 1):
        place = ("sweep", str(number)) if isinstance(sweep, list) else ("sweep",)
        if not isinstance(grid, dict):
            raise invalid(f"expected axes such as `players: [2, 3]`, not {quote(grid)}.", *place)
        grids.append(_read_grid(grid, place, problems))
        cells += math.prod(len(axis.values) for axis in grids[-1])
        if cells > MOST_CELLS:
            raise _too_many(cells, "sweep")
    problems.check()
    return grids


def _too_many(cells: int, *keys: str) -> Invalid:
    count = f"{cells:,}" if cells < 10**15 else "far too many"
    return invalid(f"makes {count} cells; the limit is {MOST_CELLS:,}.", *keys)


def _read_grid(grid: dict[str, object], place: Keys, problems: Problems) -> list[RawAxis]:
    axes: list[RawAxis] = []
    for path, value in grid.items():
        own = Problems()
        keys, items = own.attempt(_axis_keys, path), own.attempt(_axis_values, path, value)
        problems += (problem.under(*place, path) for problem in own)
        if keys and items:
            axes.append(RawAxis(keys, items, (*place, path)))
        # Checked as it grows, since a few short ranges can ask for any number of values.
        if len(axes) > _MOST_AXES:
            raise invalid(f"has more axes than the limit of {_MOST_AXES}.", *place)
    return axes


def _axis_keys(path: str) -> Keys:
    keys = split_path(path)
    if keys[0] in PLAN_KEYS:
        raise invalid(f"{keys[0]} cannot be swept, as all cells share it.")
    check_path(keys)
    return keys


def _axis_values(path: str, value: object) -> list[object]:
    if isinstance(value, dict):
        if _is_range(value) or not value:
            return _range(known_keys(value, ("from", "to", "step")))
        # A rule option such as the die is itself a list, so there its reader decides.
        if inner := _inner_axis(value, lists=split_path(path)[0] != "rules"):
            hint = f"To sweep {inner}, name it {path}.{inner}."
            raise invalid(f"needs a value, a list or {{from, to}}. {hint}")
    if isinstance(value, str) and (ends := re.fullmatch(r"(\d+) *(?:-|–|\.\.|to) *(\d+)", value)):
        raise invalid(f"a range is written {{from: {ends[1]}, to: {ends[2]}}}.")
    if value is None or values.may_be_several(value):
        items = quote(value).strip('"').split(",") if value else []
        example = f"{path}: [{', '.join(map(str.strip, items))}]"
        is_decimal = re.fullmatch(r"\d+,\d+", str(value))
        hint = " Write a single number with a point." if is_decimal else ""
        raise invalid(f"needs a list in brackets, as in `{example}`, or {{from: 1, to: 5}}.{hint}")
    if not isinstance(value, list):
        return [value]
    if isinstance(value, values.AmbiguousList) and not value.only_if_real:
        raise invalid(value.doubt)
    if not value:
        raise invalid("has no values, so nothing would be played.")
    return value


def _is_range(mapping: dict[str, object]) -> bool:
    return any(match(key, ("from", "to", "step")) for key in mapping)


def _inner_axis(mapping: dict[str, object], lists: bool) -> str | None:
    """The path to an axis that was nested in a mapping, rather than named with dots."""
    for key, item in mapping.items():
        if (lists and isinstance(item, list)) or (isinstance(item, dict) and _is_range(item)):
            return key
        if isinstance(item, dict) and (deeper := _inner_axis(item, lists)):
            return f"{key}.{deeper}"
    return None


def _range(bounds: dict[str, object]) -> list[object]:
    if missing := [key for key in ("from", "to") if key not in bounds]:
        raise invalid(f"a range needs `{missing[0]}`, as in {{from: 1, to: 12}}.")
    first, last = (under(key, values.number, bounds[key]) for key in ("from", "to"))
    step = under("step", values.number, bounds.get("step", 1))
    way = f"from {float(first):g} to {float(last):g}"
    if not step or (last - first) * step < 0:
        raise invalid(f"never gets {way} in steps of {float(step):g}.")
    if "step" not in bounds and (last - first) % 1:
        raise invalid(f"needs a `step`, as steps of 1 do not get {way}.")
    if (count := (last - first) // step + 1) > MOST_CELLS:
        raise _too_many(count)
    # In whole units, so that each value is rounded only once.
    unit = math.lcm(first.denominator, step.denominator)
    start, stride = int(first * unit), int(step * unit)
    steps = range(start, start + count * stride, stride)
    return [value / unit if value % unit else value // unit for value in steps]
