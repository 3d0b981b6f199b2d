"""Readers that give a scalar the type that its key expects. They take text or Python values."""

import math
import re
import unicodedata
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeVar

from simlab.inputs.names import known_keys, quote
from simlab.inputs.problems import Invalid, ListForOneValue, WrongLength, invalid, under
from simlab.notices import notify

_NUMBER = re.compile(r"([+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d{1,3})?) ?([a-z%]*)", re.ASCII)
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([,.' ’])\d{3}(?:\1\d{3})*", re.ASCII)
_DECIMAL_COMMA = re.compile(r"[+-]?\d+,\d+ ?[a-z%]*", re.ASCII)
_UNITS = {"": 0, "%": -2, "k": 3, "thousand": 3, "m": 6, "million": 6, "b": 9, "billion": 9}
_FLAGS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_LONGEST_NUMBER = 64
LARGEST = 1e300
LONGEST_TEXT = 200
_Item = TypeVar("_Item")


def _not_one_value() -> Invalid:
    return invalid("takes one value, not a list.", kind=ListForOneValue)


class AmbiguousList(list[_Item]):
    """A list such as [1,000] or [0,5], in which a comma may have been meant as part of a number.

    `doubt` is the message for the user. With `only_if_real`, the list is ambiguous only if its
    setting takes fractions.
    """

    def __init__(self, items: list[_Item], doubt: str, only_if_real: bool) -> None:
        super().__init__(items)
        self.doubt, self.only_if_real = doubt, only_if_real


class OverrideText(str):
    """Text given for one setting with `--set`, where 1,5 may have been meant as two values."""

    path: str | None = None  # of the setting; None once the user has been warned

    def warn_if_decimal(self, read: Fraction) -> None:
        if self.path and _DECIMAL_COMMA.fullmatch(self.lower()):
            listed = self.replace(",", ", ")
            notify(
                f"{self.path}={self} is read as the one number {float(read):.15g}. "
                f"To try two values, write --set 'sweep.{self.path}=[{listed}]'."
            )
            self.path = None  # every cell reads it again


def single(value: object) -> object:
    """The value itself, unless it is a list."""
    if isinstance(value, AmbiguousList) and not value.only_if_real:
        raise invalid(value.doubt)
    if isinstance(value, list):
        raise _not_one_value()
    return value


def number(value: object, is_whole: bool = False) -> Fraction:
    """Exact, so that a range in steps of 0.1 does not drift and a long seed keeps its digits."""
    single(value)
    if type(value) is int or type(value) is float:
        if abs(value) <= LARGEST:
            return Fraction(repr(value))
    elif isinstance(value, str) and len(value) <= _LONGEST_NUMBER:
        digits = _without_separators(value, is_whole)
        if (found := _NUMBER.fullmatch(digits)) and found[2] in _UNITS:
            exact = Fraction(found[1]) * Fraction(10) ** _UNITS[found[2]]
            if abs(exact) > LARGEST:
                raise invalid(f"{quote(value)} is too large.")
            if isinstance(value, OverrideText):
                value.warn_if_decimal(exact)
            return exact
        if re.fullmatch(r"[\d.]+(, [\d.]+)+", digits):
            raise _not_one_value()
    raise invalid(f"expected a {'whole number' if is_whole else 'number'}, not {quote(value)}.")


def _without_separators(typed: str, is_whole: bool) -> str:
    plain = re.sub(r"\s", " ", typed).replace("−", "-").replace("–", "-")
    plain = re.sub(r"(?<=\d)_(?=\d)", "", plain.strip().lower())
    if grouped := _GROUPED.fullmatch(plain):
        mark = grouped[1]
        joined = plain.replace(mark, "")
        # One comma or point before three digits marks thousands here and decimals there.
        if plain.count(mark) > 1 or mark not in ",." or (mark == "," and is_whole):
            return joined
        if mark == "," or is_whole:
            decimal = f"{float(plain.replace(',', '.')):g}"
            raise invalid(f"{quote(typed)} could mean {joined} or {decimal}. Write one of those.")
    if _DECIMAL_COMMA.fullmatch(plain):
        if re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3} ?[a-z%]+", plain):
            raise invalid(f"the comma in {quote(typed)} could mark thousands or decimals.")
        if not (is_whole and plain[-1].isdigit()):  # 10,00 is a typo, not ten
            return plain.replace(",", ".")
    return plain


def may_be_several(value: object) -> bool:
    """Whether the value is text with a comma that does not just mark thousands."""
    return isinstance(value, str) and "," in value and not _GROUPED.fullmatch(value)


def _within(value: float, typed: object, least: float, most: float) -> None:
    if least <= value <= most:
        return
    low, high = (f"{x:,}" if isinstance(x, int) else f"{x:g}" for x in (least, most))
    if math.isinf(least) or math.isinf(most):
        wanted = f"at least {low}" if value < least else f"at most {high}"
    else:
        wanted = f"from {low} to {high}"
    shown = quote(typed).strip('"')
    raise invalid(f"must be {wanted}, not {shown}.")


def whole(value: object, least: float = -(2**53), most: float = 2**53) -> int:
    exact = value if type(value) is int else number(value, is_whole=True)
    if exact != int(exact):
        raise invalid(f"expected a whole number, not {quote(value)}.")
    _within(int(exact), value, least, most)
    return int(exact)


def real(value: object, least: float = -math.inf, most: float = math.inf) -> float:
    found = float(value if type(value) is int or type(value) is float else number(value))
    if not math.isfinite(found):
        raise invalid("expected a finite number.")
    _within(found, value, least, most)
    return found + 0.0  # without the sign of -0.0


def flag(value: object) -> bool:
    single(value)
    if isinstance(value, bool):
        return value
    if isinstance(value, str) and value.lower() in _FLAGS:
        return _FLAGS[value.lower()]
    raise invalid(f"expected true or false, not {quote(value)}.")


def text(value: object) -> str:
    """One line of printable text, as typed."""
    if not isinstance(single(value), str | int | float) or not str(value).strip():
        hint = (
            " Put quotes around text with brackets or a colon." if isinstance(value, dict) else ""
        )
        raise invalid(f"expected text, not {quote(value)}.{hint}")
    found = unicodedata.normalize("NFC", str(value)).strip()
    if any(unicodedata.category(letter) in ("Cc", "Cs") for letter in found.replace("\t", "")):
        raise invalid("must be one line, without control characters.")
    if len(found) > LONGEST_TEXT:
        raise invalid(f"is longer than {LONGEST_TEXT} characters.")
    return found


@dataclass(frozen=True)
class Counts:
    """A whole number for each of some names: `[3, 2, 1]`, `3:2:1` or a mapping."""

    names: tuple[str, ...]
    most: int

    def __call__(self, value: object) -> tuple[int, ...]:
        named = self.by_name(value)
        if missing := [name for name in self.names if name not in named]:
            raise invalid(f"gives no number for {', '.join(missing)}. Write 0 for none.")
        return tuple(under(name, whole, named[name], 0, self.most) for name in self.names)

    def by_name(self, value: object) -> dict[str, object]:
        if isinstance(value, dict):
            return known_keys(value, self.names, "name")
        items = re.split(r" *[:,/] *|(?<=\d)[ -](?=\d)", value) if isinstance(value, str) else value
        if not isinstance(items, list | tuple) or len(items) != len(self.names):
            if isinstance(value, list) and any(_is_several(item) for item in value):
                raise _not_one_value()
            found = f"a list of {len(value)}" if isinstance(value, list) else quote(value)
            message = f"expected {len(self.names)} numbers, [{', '.join(self.names)}], not {found}."
            raise invalid(message, kind=WrongLength)
        if any(_is_several(item) for item in items):
            raise _not_one_value()
        return dict(zip(self.names, items, strict=True))


def _is_several(item: object) -> bool:
    return isinstance(item, list | dict) or (isinstance(item, str) and ":" in item)
