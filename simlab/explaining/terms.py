"""The facts that a card may speak of, each as code and in words."""

import ast
import inspect
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from types import ModuleType
from typing import Literal

import numpy as np

Relation = Literal[">=", "<=", "=="]
_FRACTIONS = dict(zip((n / 8 for n in range(1, 8)), "⅛¼⅜½⅝¾⅞", strict=True))


@dataclass(frozen=True)
class Term:
    code: str  # an expression in `view`, and in `option` if it is about one
    noun: str = ""  # "its points". Without one, it cannot be added up.
    test: str = ""  # "it has {} in the row", where "<noun> is {}" would read badly
    flag: tuple[str, ...] = ()  # for a no and a yes: "you have not locked", "you have locked"
    names: tuple[str, ...] = ()  # of its values, from 0
    ends: tuple[str, str] = "less", "more"
    notes: tuple[str, ...] = ()  # explain its words, where the card first uses them
    helpers: tuple[str, ...] = ()  # the text of each function that its code needs
    by_option: bool = False

    @property
    def is_a_number(self) -> bool:
        return bool(self.noun) and not self.flag and not self.names

    def stated(self, value: float, end: str = "") -> str:
        """A clause, such as "the pot is 20 or more"."""
        if self.flag:
            when_false, when_true = self.flag
            return when_true if value else when_false
        name = self.names[int(value)] if 0 <= value < len(self.names) else ""
        amount = name or numeral(value)
        return self.stating(f"{amount} or {end}" if end else amount)

    def stating(self, amount: str) -> str:
        return self.test.replace("{}", amount) if self.test else f"{self.noun} is {amount}"


@dataclass(frozen=True)
class Condition:
    term: Term
    relation: Relation
    value: float

    def holds(self, values: np.ndarray) -> np.ndarray:
        compare = {">=": np.greater_equal, "<=": np.less_equal, "==": np.equal}[self.relation]
        return compare(values, self.value)

    def __str__(self) -> str:
        ends = dict(zip(("<=", ">="), self.term.ends, strict=True))
        return self.term.stated(self.value, ends.get(self.relation, ""))


def numeral(value: float) -> str:
    """3, −½ or 2¼."""
    part, whole = math.modf(abs(value))
    if part in _FRACTIONS:
        text = (f"{whole:,.0f}" if whole else "") + _FRACTIONS[part]
    else:
        text = f"{abs(value):,.10g}"
    return f"−{text}" if value < 0 else text


def with_helpers(term: Term, module: ModuleType) -> Term:
    """Adds the text of the module's functions that the term calls. Each takes just a view."""
    return replace(term, helpers=tuple(dict.fromkeys(_helpers_in(term.code, module))))


def _helpers_in(code: str, module: ModuleType) -> Iterator[str]:
    """Yields each function that this code calls, after those that it calls in turn."""
    calls = (node.func for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Call))
    for name in sorted({called.id for called in calls if isinstance(called, ast.Name)}):
        if inspect.isfunction(function := vars(module).get(name)):
            text = inspect.getsource(function).rstrip()
            yield from _helpers_in(text, module)
            yield text
