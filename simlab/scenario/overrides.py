"""Applies `--set`, `--games` and `--seed` to a document, so that none is silently lost."""

from collections.abc import Mapping

from simlab.errors import InputError
from simlab.inputs.names import match, normalise
from simlab.inputs.problems import Invalid, Keys, invalid, under
from simlab.inputs.values import OverrideText, may_be_several
from simlab.kit.description import Description
from simlab.scenario.document import Document, plain
from simlab.scenario.library import Library
from simlab.scenario.paths import (
    CELL_KEYS,
    PLAN_KEYS,
    check_path,
    holds,
    put,
    put_rule,
    split_path,
    unknown_path,
)


def override_first(document: Document, overrides: Mapping[str, object]) -> None:
    """Apply the overrides of `game` and `plugins`. The others can be checked only after those."""
    for path, value in overrides.items():
        if (keys := split_path(str(path))) in (("game",), ("plugins",)):
            document.data[keys[0]] = plain(value)
            document.overridden.append(keys)


def apply_overrides(document: Document, overrides: Mapping[str, object], game: Description) -> None:
    paths = {split_path(str(path)): value for path, value in overrides.items()}
    # Axes first, then shallow paths, so that `hero` does not wipe out `hero.power`.
    for keys in sorted(paths, key=lambda keys: (keys[0] != "sweep", len(keys))):
        value = plain(paths[keys])
        if may_be_several(value):
            value = text = OverrideText(value)
            text.path = ".".join(keys)
        try:
            _apply(document, keys, value, game)
        except Invalid as error:
            document.overridden += [tuple(map(normalise, p.keys)) for p in error.problems]
            raise


def _apply(document: Document, keys: Keys, value: object, game: Description) -> None:
    data, top = document.data, keys[0]
    if top not in PLAN_KEYS + CELL_KEYS:
        raise invalid(unknown_path(keys, "key", Library(game)), *keys)
    check_path(keys)
    if keys == ("rules",) and isinstance(value, dict):
        for option, item in value.items():
            _apply(document, (top, normalise(option)), item, game)
        return
    if top in ("sweep", "tune") and len(keys) > 1:
        _set_axis(document, keys, value)
        return
    if top in CELL_KEYS and _pin_axes(document, keys, value):
        return
    document.overridden.append(keys)
    if top == "rules":
        data[top] = under(top, put_rule, data.get(top), keys[1:], value, game.rules)
    else:
        data[top] = under(top, put, data.get(top), keys[1:], value)


def _set_axis(document: Document, keys: Keys, value: object) -> None:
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


def _pin_axes(document: Document, keys: Keys, value: object) -> bool:
    """Where the setting is swept, cut its axis to this one value. True if every grid sweeps it."""
    sweep = document.data.get("sweep")
    listed = isinstance(sweep, list)
    grids: list[object] = list(sweep) if isinstance(sweep, list) else [sweep]
    path, pinned = ".".join(keys), 0
    for index, grid in enumerate(grids):
        if not isinstance(grid, dict):
            continue
        axes = list(map(split_path, grid))
        _refuse_deeper_axes(axes, keys, value)
        if any(keys[: len(axis)] == axis for axis in axes):
            grids[index] = grid | {match(path, grid) or path: [value]}
            place = ("sweep", str(index + 1)) if listed else ("sweep",)
            document.overridden.append((*place, path))
            pinned += 1
    if pinned:
        document.data["sweep"] = grids if listed else grids[0]
    return 0 < pinned == len(grids)


def _refuse_deeper_axes(axes: list[Keys], keys: Keys, value: object) -> None:
    for axis in axes:
        deeper = axis[len(keys) :] if axis[: len(keys)] == keys else ()
        if deeper and (keys[0] == "rules" or holds(value, deeper)):
            message = f"the axis {'.'.join(axis)} would replace part of it. Set that instead."
            raise invalid(message, *keys)


def with_keywords(set: Mapping[str, object] | None, **keywords: object) -> dict[str, object]:
    """The overrides of `simlab.sweep` and `simlab.tune`: `set`, and the keywords that are given."""
    if set is not None and not isinstance(set, Mapping):
        raise InputError(f"set takes a mapping, such as {{'rules.die': '4:1:1'}}, not {set!r}")
    return {**(set or {}), **{key: value for key, value in keywords.items() if value is not None}}
