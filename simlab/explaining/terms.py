"""The facts that a card may speak of, each as code and in words."""

import inspect
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from types import FunctionType, ModuleType
from typing import Any, Literal

import numpy as np

from simlab.compiler.dependencies import names_in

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
            return self.flag[bool(value)]
        is_named = 0 <= value < len(self.names) and self.names[int(value)]
        return self.stating((is_named or numeral(value)) + f" or {end}" * bool(end))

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
        text = f"{whole:,.0f}" * (whole > 0) + _FRACTIONS[part]
    else:
        text = f"{abs(value):,.10g}"
    return f"−{text}" if value < 0 else text


def term_in(module: ModuleType, code: str, noun: str = "", test: str = "", **more: Any) -> Term:
    """Its code may call the module's functions, each of which takes just a view."""
    names = compile(code, "", "eval").co_names
    functions = (vars(module).get(name) for name in names)
    texts = (text for each in functions if inspect.isfunction(each) for text in _texts_of(each))
    helpers = tuple(dict.fromkeys(texts))
    return Term(code, noun, test, helpers=helpers, by_option="option" in names, **more)


def _texts_of(function: Callable[..., Any]) -> Iterator[str]:
    for name in sorted(names_in(function.__code__)):
        called = function.__globals__.get(name)
        if isinstance(called, FunctionType) and called is not function:
            yield from _texts_of(called)
    yield inspect.getsource(function).rstrip()
