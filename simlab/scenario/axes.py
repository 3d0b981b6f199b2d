"""Reads `sweep` into grids of axes, and puts a value at a dotted path."""

import math
import re
from dataclasses import dataclass
from typing import Any

from simlab.inputs import values
from simlab.inputs.names import known_keys, match, nearest, normalise, quote, suggest
from simlab.inputs.problems import Keys, Problem, Problems, invalid, under
from simlab.kit.strategy import Strategy
from simlab.scenario.library import Library
from simlab.scenario.settings import Settings

MOST_CELLS = 50_000
SEATINGS = ("hero", "field", "lineup", "tournament")
CELL_KEYS = ("game", *Settings.model_fields, "rules", *SEATINGS)
PLAN_KEYS = ("name", "plugins", "sweep", "tune")
_MOST_KEYS = 8
_MOST_AXES = 40


@dataclass
class Swept:
    """An axis as it was typed."""

    keys: Keys  # normalised
    values: list[Any]
    place: Keys  # in the document


def split_path(path: str) -> Keys:
    return tuple(map(normalise, path.split(".")))


def read_grids(sweep: Any) -> list[list[Swept]]:
    """Raises `Invalid`, with keys from the top of the document."""
    if sweep is None or sweep == []:
        return [[]]
    listed = isinstance(sweep, list)
    problems, grids, cells = Problems(), [], 0
    for number, grid in enumerate(sweep if listed else [sweep], 1):
        place = ("sweep", str(number)) if listed else ("sweep",)
        if not isinstance(grid, dict):
            raise invalid(f"expected axes such as `players: [2, 3]`, not {quote(grid)}.", *place)
        grids.append(_read_grid(grid, place, problems))
        cells += math.prod(len(axis.values) for axis in grids[-1])
        if cells > MOST_CELLS:
            raise _too_many(cells, "sweep")
    problems.check()
    return grids


def _too_many(cells: int, *keys: str) -> Exception:
    count = f"{cells:,}" if cells < 10**15 else "far too many"
    return invalid(f"makes {count} cells; the limit is {MOST_CELLS:,}.", *keys)


def _read_grid(grid: dict[str, Any], place: Keys, problems: Problems) -> list[Swept]:
    axes: list[Swept] = []
    for path, value in grid.items():
        own = Problems()
        keys, items = own.attempt(_axis_keys, path), own.attempt(_axis_values, path, value)
        problems += (Problem((*place, path, *p.keys), p.message) for p in own)
        if keys and items:
            axes.append(Swept(keys, items, (*place, path)))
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


def check_path(keys: Keys) -> None:
    if not all(keys) or len(keys) > _MOST_KEYS:
        raise invalid(f"{quote('.'.join(keys))} is not a path such as hero.lock.month.")
    if keys[0] in (*Settings.model_fields, "game", "name") and len(keys) > 1:
        raise invalid(f"{keys[0]} holds one value and has no {quote(keys[1])}.")


def _axis_values(path: str, value: Any) -> list[Any]:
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
        hint = " Write a single number with a point." * bool(re.fullmatch(r"\d+,\d+", value or ""))
        raise invalid(f"needs a list in brackets, as in `{example}`, or {{from: 1, to: 5}}.{hint}")
    if not isinstance(value, list):
        return [value]
    if isinstance(value, values.DoubtfulList) and not value.only_if_real:
        raise invalid(value.doubt)
    if not value:
        raise invalid("has no values, so nothing would be played.")
    return value


def _is_range(mapping: dict[str, Any]) -> bool:
    return any(match(key, ("from", "to", "step")) for key in mapping)


def _inner_axis(mapping: dict[str, Any], lists: bool) -> str | None:
    """The path to an axis that was nested in a mapping, rather than named with dots."""
    for key, item in mapping.items():
        if (lists and isinstance(item, list)) or (isinstance(item, dict) and _is_range(item)):
            return key
        if isinstance(item, dict) and (deeper := _inner_axis(item, lists)):
            return f"{key}.{deeper}"
    return None


def _range(bounds: dict[str, Any]) -> list[Any]:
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


def unknown_path(keys: Keys, what: str, library: Library) -> str:
    """For a path whose first key is wrong, or is missing the keys above it."""
    wanted, paths = ".".join(keys), _setting_paths(library)
    if deeper := [path for path in paths if path.endswith(f".{wanted}")]:
        return f"unknown {what}. Did you mean {' or '.join(deeper[:2])}?"
    if near := nearest(keys[0], CELL_KEYS):
        return f"unknown {what}. Did you mean {'.'.join([near, *keys[1:]])}?"
    return f"unknown {what}. {suggest(wanted, [*CELL_KEYS, *paths])}"


def _setting_paths(library: Library) -> list[str]:
    """The paths of the rule options, and of all that a hero could be given."""
    game = library.game
    paths = [f"rules.{option}" for option in game.rules.model_fields]
    for option, counts in game.rules.counted().items():
        paths += [f"rules.{option}.{name}" for name in counts.names]
    paths += ["hero.mistakes", "hero.never", "hero.budget"]
    for part in game.decisions:
        above = "hero" if len(game.decisions) == 1 else f"hero.{part}"
        paths.append(above)
        paths += [f"{above}.{name}" for s in library.of(part).values() for name in s.parameters]
    return list(dict.fromkeys(paths))


def holds(tree: Any, keys: Keys) -> bool:
    """Whether anything was typed at this path."""
    if not keys or tree is None:
        return tree is not None
    if isinstance(tree, list):
        tree = {str(place): item for place, item in enumerate(tree, 1)}
    elif not isinstance(tree, dict):
        tree = {"name": tree}
    return holds(tree.get(match(keys[0], tree)), keys[1:])


def put(tree: Any, keys: Keys, value: Any) -> Any:
    """A copy of the tree with the value at the path. A strategy's name grows into a mapping."""
    if not keys:
        return value
    key = keys[0]
    if isinstance(tree, list):
        if key not in map(str, range(1, len(tree) + 1)):
            raise invalid(f"the list has only the places 1 to {len(tree)}.", key)
        place = int(key) - 1
        return [*tree[:place], under(key, put, tree[place], keys[1:], value), *tree[place + 1 :]]
    if not isinstance(tree, dict):
        tree = {"name": tree} if isinstance(tree, str | Strategy) else {}
    spelt = match(key, tree) or key
    return tree | {spelt: under(key, put, tree.get(spelt), keys[1:], value)}


def put_rule(rules: Any, keys: Keys, value: Any, model: Any) -> Any:
    """Like `put`, but one face of a die or colour of a deck leaves the others as they are."""
    rules = {} if rules is None else rules
    if not isinstance(rules, dict) or not (keys or isinstance(value, dict)):
        return rules if keys else value  # its reader will say what is wrong
    if not keys:
        for option, item in value.items():
            rules = put(rules, (option,), item)
        return rules
    if len(keys) > 1 and (counts := model.counted().get(keys[0])):
        current = rules.get(match(keys[0], rules), model.model_fields[keys[0]].default)
        rules = put(rules, keys[:1], under(keys[0], counts.by_name, current))
    return put(rules, keys, value)
