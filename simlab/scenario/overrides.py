"""Applies `--set`, `--games` and `--seed` to a document, so that none is silently lost."""

from collections.abc import Mapping
from typing import Any

from simlab.games import Game
from simlab.scenario.axes import CELL_KEYS, PLAN_KEYS, put, put_rule, split_path
from simlab.scenario.document import Document, plain
from simlab.scenario.names import match, normalise, one_of
from simlab.scenario.problems import Invalid, Keys, Problem, invalid, under


def override_game(document: Document, overrides: Mapping[str, Any]) -> None:
    """It comes first, as the other overrides depend on it."""
    for path, value in overrides.items():
        if split_path(str(path)) == ("game",):
            document.data["game"] = plain(value)
            document.overridden.append(("game",))


def apply_overrides(document: Document, overrides: Mapping[str, Any], game: Game) -> None:
    # Shallow paths first, so that `hero` does not wipe out `hero.power`.
    for path in sorted(overrides, key=lambda path: str(path).count(".")):
        keys = split_path(str(path))
        document.overridden.append(keys)
        try:
            _apply(document, keys, plain(overrides[path]), game)
        except Invalid as error:
            document.overridden += [problem.keys for problem in error.problems]
            raise


def _apply(document: Document, keys: Keys, value: Any, game: Game) -> None:
    data = document.data
    top = under(".".join(keys), one_of, keys[0], (*PLAN_KEYS, *CELL_KEYS), "key")
    if top in ("sweep", "tune") and len(keys) > 1:
        _set_axis(document, keys, value)
    elif top == "rules":
        data[top] = under(top, put_rule, data.get(top), keys[1:], value, game.rules)
    elif len(keys) == 1 or top in data or top in ("hero", "field"):
        data[top] = under(top, put, data.get(top), keys[1:], value)
    elif not data.get("sweep"):
        raise invalid(f"the scenario has no {top}.", *keys)
    if top in CELL_KEYS:
        settings = [(keys, value)]
        if keys == ("rules",) and isinstance(value, dict):
            settings = [(("rules", normalise(option)), item) for option, item in value.items()]
        for setting in settings:
            _pin_axes(document, *setting)


def _set_axis(document: Document, keys: Keys, value: Any) -> None:
    """After `sweep.` or `tune.`, the rest of the path is one key."""
    top, tree = keys[0], document.data.get(keys[0])
    if top == "tune":
        deeper = keys[1] == "parameters" and len(keys) > 2
        inner = (keys[1], ".".join(keys[2:])) if deeper else keys[1:]
    elif not isinstance(tree, list):
        inner = (".".join(keys[1:]),)
    elif keys[1].isdigit() and len(keys) > 2:
        inner = keys[1], ".".join(keys[2:])
    else:
        raise invalid(f"say which grid, as in sweep.1.{'.'.join(keys[1:])}.", *keys)
    document.overridden.append((top, *inner))
    document.data[top] = under(top, put, tree, inner, value)


def _pin_axes(document: Document, keys: Keys, value: Any) -> None:
    """A swept setting keeps its column, with this one value."""
    sweep = document.data.get("sweep")
    if isinstance(sweep, dict):
        document.data["sweep"] = _pinned(document, sweep, ("sweep",), keys, value)
    elif isinstance(sweep, list):
        document.data["sweep"] = [
            _pinned(document, grid, ("sweep", str(number)), keys, value)
            if isinstance(grid, dict)
            else grid
            for number, grid in enumerate(sweep, 1)
        ]


def _pinned(
    document: Document, grid: dict[str, Any], place: Keys, keys: Keys, value: Any
) -> dict[str, Any]:
    axes = [split_path(path) for path in grid]
    for axis in axes:
        if len(axis) > len(keys) and axis[: len(keys)] == keys:
            if keys[0] == "rules" or _reaches(value, axis[len(keys) :]):
                message = f"the axis {'.'.join(axis)} would replace part of it. Set that instead."
                raise Invalid([Problem(keys, message)])
    if not any(keys[: len(axis)] == axis for axis in axes):
        return grid
    path = ".".join(keys)
    document.overridden.append((*place, path))
    return grid | {match(path, grid) or path: [value]}


def _reaches(value: Any, keys: Keys) -> bool:
    if not keys:
        return True
    if isinstance(value, list):
        value = {str(place): item for place, item in enumerate(value, 1)}
    elif not isinstance(value, dict):
        value = {"name": value}
    key = match(keys[0], value)
    return key is not None and _reaches(value[key], keys[1:])
