"""Names match whatever their case, spacing or side of the Atlantic."""

import difflib
import re
import unicodedata
from collections.abc import Collection
from functools import lru_cache

from simlab.inputs.problems import Problem, Problems, invalid

_LONGEST_QUOTE = 60
_MOST_LISTED = 24


@lru_cache(maxsize=4096)
def normalise(name: str) -> str:
    plain = unicodedata.normalize("NFKC", name).casefold().strip()
    return re.sub(r"[\s_-]+", "_", plain).replace("color", "colour")


def quote(value: object) -> str:
    """A user's value, short enough for a message."""
    if isinstance(value, dict | list):
        return "a mapping" if isinstance(value, dict) else "a list"
    if value is None:
        return "nothing"
    text = str(value)
    text = text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "…"
    return f'"{text}"' if isinstance(value, str) else text


def match(name: str, valid: Collection[str]) -> str | None:
    """The name as `valid` spells it, or None."""
    if name in valid:
        return name
    wanted = normalise(name)
    for candidate in valid:
        if normalise(candidate) == wanted:
            return candidate
    return None


def nearest(name: str, valid: Collection[str]) -> str | None:
    spelt = {normalise(candidate): candidate for candidate in valid}
    near = difflib.get_close_matches(normalise(name[:_LONGEST_QUOTE]), spelt, n=1, cutoff=0.58)
    return spelt[near[0]] if near else None


def suggest(name: str, valid: Collection[str]) -> str:
    """A sentence or two that lead from a wrong name to a right one."""
    if re.match(r"\w+[:=]\S", name):
        return "Write a colon and a space between a key and its value."
    if near := nearest(name, valid):
        return f"Did you mean {near}?"
    return choices(valid)


def choices(valid: Collection[str]) -> str:
    listed = list(valid)
    more = ", …" if len(listed) > _MOST_LISTED else ""
    return f"Choose from {', '.join(listed[:_MOST_LISTED])}{more}."


def one_of(value: object, valid: Collection[str], what: str = "value") -> str:
    if not isinstance(value, str):
        raise invalid(f"expected one of {', '.join(valid)}, not {quote(value)}.")
    if (found := match(value, valid)) is None:
        raise invalid(f"unknown {what} {quote(value)}. {suggest(value, valid)}")
    return found


def known_keys(
    value: object,
    valid: Collection[str],
    what: str = "key",
    problems: Problems | None = None,
    kind: type[Problem] = Problem,
) -> dict[str, object]:
    """The mapping, with its keys spelt as in `valid`.

    Unknown keys are added to `problems` if that is given, and are raised otherwise. `kind` marks
    those that resemble no valid key.
    """
    if not isinstance(value, dict):
        raise invalid(f"expected a mapping of keys to values, not {quote(value)}.")
    found, unknown = {}, Problems() if problems is None else problems
    for key, item in value.items():
        if (name := match(key, valid)) is None:
            own_kind = Problem if nearest(key, valid) else kind
            unknown.append(own_kind((key,), f"unknown {what}. {suggest(key, valid)}"))
        else:
            found[name] = item
    if problems is None:
        unknown.check()
    return found
