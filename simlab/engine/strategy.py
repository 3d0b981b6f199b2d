"""Strategies: plain functions, the decorator that registers them, and their parameters."""

import functools
import inspect
import math
import typing
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from importlib import import_module
from types import FunctionType
from typing import Any

import numpy as np

from simlab.engine.block import MOST_PARAMETERS, Block
from simlab.engine.reach import claim, is_simlab_file, source_of
from simlab.engine.views import Facet
from simlab.errors import StrategyError

RESERVED = ("name", "label", "mistakes")
_KINDS = {"bool": bool, "int": int, "float": float}
_collected: ContextVar["list[Strategy] | None"] = ContextVar("collected", default=None)


@dataclass(frozen=True)
class Between:
    """Limits in a parameter's annotation. A text names the rule option that sets the limit."""

    least: float = -math.inf
    most: float | str = math.inf


@dataclass(frozen=True)
class Parameter:
    kind: type  # bool, int or float
    default: float | None
    limits: Between = field(default_factory=Between)


@dataclass(eq=False)
class Part:
    """One kind of decision in a game, and the decorator for strategies that make it."""

    game: str
    name: str
    index: int
    block: type[Block]
    view: type[Facet]
    option_names: tuple[str, ...]  # none for a yes or no
    built_in: "dict[str, Strategy]" = field(default_factory=dict, repr=False)
    defined: "dict[str, Strategy]" = field(default_factory=dict, repr=False)

    @property
    def yes_or_no(self) -> bool:
        return not self.option_names

    @property
    def options(self) -> int:
        return len(self.option_names) or 1

    def __call__(
        self,
        function: Callable[..., Any] | None = None,
        *,
        mixed: bool = False,
        compiled: bool = True,
        name: str | None = None,
    ) -> Any:
        if function is None:
            return functools.partial(self, mixed=mixed, compiled=compiled, name=name)
        strategy = Strategy(function, self, mixed and not self.yes_or_no, compiled, name)
        collected = _collected.get()
        if strategy.py_func.__module__ == f"simlab.games.{self.game}.strategies":
            self.built_in[strategy.name] = strategy
        elif collected is not None:
            collected.append(strategy)
        else:
            self.defined[strategy.name] = strategy
        return strategy

    def __reduce__(self) -> tuple[Any, ...]:
        return _find_part, (self.game, self.name)


def _find_part(game: str, name: str) -> Part:
    return getattr(import_module(f"simlab.games.{game}"), name)


@contextmanager
def collecting() -> Iterator["list[Strategy]"]:
    """Gather the strategies defined meanwhile, rather than register them for the whole process."""
    found: list[Strategy] = []
    token = _collected.set(found)
    try:
        yield found
    finally:
        _collected.reset(token)


class Strategy:
    """A decorated function. It can still be called, also from other strategies."""

    def __init__(
        self, function: Any, part: Part, mixed: bool, compiled: bool, name: str | None
    ) -> None:
        function = getattr(function, "py_func", function)
        if not isinstance(function, FunctionType):
            raise StrategyError(f"@{part.game}.{part.name} needs a function, not {function!r}")
        claim(function)
        self.py_func = function
        self.part, self.mixed, self.compiled = part, mixed, compiled
        self.name = name or function.__name__
        # Kept, because a cluster's workers do not have the file.
        self.source = "" if is_simlab_file(function.__code__.co_filename) else source_of(function)
        self.keywords: dict[str, Any] = {}
        self.parameters: dict[str, Parameter] = {}  # the keywords that a scenario can set
        self._read_signature()

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        return self.py_func(*args, **keywords)

    def __repr__(self) -> str:
        return f"<{self.part.game}.{self.part.name} {self.name}>"

    @property
    def summary(self) -> str:
        return " ".join((inspect.getdoc(self.py_func) or "").split("\n\n")[0].split())

    @property
    def takes_the_best(self) -> bool:
        return not self.mixed and not self.part.yes_or_no

    @property
    def unrated(self) -> float:
        """What stands for the rating of an illegal option."""
        return -math.inf if self.takes_the_best else 0.0

    def arguments(self, values: dict[str, float]) -> dict[str, float]:
        """The parameters as Python would have them: whole where the default is."""
        return {
            name: int(value)
            if type(self.parameters[name].default) is int and value % 1 == 0
            else value
            for name, value in values.items()
        }

    def fault(self, problem: str, place: tuple[str, int] | None = None) -> StrategyError:
        code = self.py_func.__code__
        file, line = place or (code.co_filename, code.co_firstlineno)
        return StrategyError(f"strategy {self.name} ({file}, line {line}) {problem}")

    def _read_signature(self) -> None:
        wanted = ["view"] if self.part.yes_or_no else ["view", "colour"]
        declared = list(inspect.signature(self.py_func, follow_wrapped=False).parameters.values())
        starred = any(p.kind in (p.VAR_POSITIONAL, p.VAR_KEYWORD) for p in declared)
        if len(declared) < len(wanted) or starred:
            raise self.fault(f"must take ({', '.join(wanted)}), then only named parameters")
        for parameter in declared[len(wanted) :]:
            if parameter.name in RESERVED:
                raise self.fault(
                    f"cannot call a parameter {parameter.name}: scenarios use that key"
                )
            self.keywords[parameter.name] = parameter.default
            if settable := self._settable(parameter):
                self.parameters[parameter.name] = settable
        if len(self.parameters) > MOST_PARAMETERS:
            raise self.fault(f"has more than {MOST_PARAMETERS} parameters")

    @staticmethod
    def _settable(parameter: inspect.Parameter) -> Parameter | None:
        """A number is a float unless annotated, so that any value fits the same compiled code."""
        default = None if parameter.default is parameter.empty else parameter.default
        if isinstance(default, np.generic):
            default = default.item()
        if parameter.default is not parameter.empty and not isinstance(default, int | float):
            return None
        annotation, *extras = typing.get_args(parameter.annotation) or [parameter.annotation]
        limits = next((extra for extra in extras if isinstance(extra, Between)), Between())
        kind = _KINDS.get(str(getattr(annotation, "__name__", annotation)))
        return Parameter(kind or (bool if isinstance(default, bool) else float), default, limits)
