"""Turns `--set`, `--games` and `--seed` into a scenario's overrides."""

import re
from collections.abc import Sequence

from simlab.errors import InputError
from simlab.inputs.names import quote
from simlab.scenario.document import read_value
from simlab.scenario.paths import split_path


def overrides_of(settings: tuple[str, ...], **flags: str | None) -> dict[str, object]:
    typed = [*settings, *(f"{key}={value}" for key, value in flags.items() if value is not None)]
    overrides: dict[str, object] = {}
    for setting in typed:
        path, _, value = (piece.strip() for piece in setting.partition("="))
        if not path or not value:
            raise InputError(f"expected KEY=VALUE, such as rules.die=4:1:1, not {quote(setting)}.")
        if split_path(path) in map(split_path, overrides):
            raise InputError(f"{path} is set twice on the command line.")
        # Other text stays whole, even with a colon or a # in it.
        overrides[path] = read_value(value) if value[0] in "[{'\"" or value == "null" else value
    return overrides


def rivals_in(typed: Sequence[str]) -> list[object]:
    """Each `--against` is a mapping, or names with commas between them."""
    return [
        rival
        for text in typed
        for rival in ([read_value(text)] if "{" in text else re.split(r"\s*,\s*", text.strip()))
    ]
