"""A strategy: a plain function that rates an option, and the parameters that it takes."""

import inspect
import math
import typing
from collections.abc import Hashable
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property
from types import FunctionType
from typing import TYPE_CHECKING, Any

import numpy as np

from simlab.compiler.reading import source
from simlab.compiler.reading.dependencies import Dependencies, Wrapper, dependencies_of
from simlab.compiler.reading.origins import claim
from simlab.errors import StrategyError
from simlab.kit.cards import card_name, is_a_card

if TYPE_CHECKING:
    from simlab.kit.decisions import Decision

RESERVED = ("name", "label", "mistakes")
MOST_PARAMETERS = 32
_KINDS = {"bool": bool, "int": int, "float": float}


@dataclass(frozen=True)
class Between:
    """Limits in a parameter's annotation. A text names the rule option that sets the limit."""

    least: float = -math.inf
    most: float | str = math.inf


@dataclass(frozen=True)
class Parameter:
    kind: type  # bool, int or float; or str for a text, an enum's member or a card
    default: Any
    limits: Between = field(default_factory=Between)
    is_optional: bool = False  # it has no default, and may be left out
    may_be_whole: bool = False  # written like `depth=3`, so a whole value is passed as an int
    choices: tuple[Any, ...] = ()  # of a `Literal`


class Named(str):
    """A parameter's value as scenarios and tables have it, with what the function is given."""

    value: Hashable

    @classmethod
    def of(cls, value: Hashable) -> "Named":
        named = cls(card_name(value))
        named.value = value
        return named


class Strategy(Wrapper):
    """A decorated function. It can still be called, also from other strategies."""

    def __init__(
        self, function: object, decision: "Decision", mixed: bool, compiled: bool, name: str | None
    ) -> None:
        function = function.function if isinstance(function, Strategy) else function
        if not isinstance(function, FunctionType):
            raise StrategyError(f"@{decision} needs a function, not {function!r}")
        claim(function)
        super().__init__(function)
        self.decision, self.mixed, self.compiled = decision, mixed, compiled
        self.name = name or function.__name__
        self.__name__, self.__doc__ = function.__name__, function.__doc__
        source.remember(function.__code__.co_filename)
        self.keywords: dict[str, Any] = {}
        self.parameters: dict[str, Parameter] = {}  # the keywords that a scenario can set
        self._read_signature()

    def __call__(self, *args: object, **keywords: object) -> Any:
        return self.function(*args, **keywords)

    def __repr__(self) -> str:
        return f"<{self.decision} {self.name}>"

    def __deepcopy__(self, memo: object) -> "Strategy":
        return self

    def __getstate__(self) -> dict[str, object]:
        # pickle finds a function by its name, which now belongs to the strategy.
        if self._holder_of_its_name() is self and self.function.__qualname__ == self.__name__:
            self.function.__qualname__ += ".function"
        return vars(self) | {"decision": self.decision.in_name_only(), "_texts": self._texts}

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state)
        # cloudpickle, which joblib uses, gives all the code that it carries one made-up file name.
        for text in self._texts if self.function.__code__.co_filename[0] == "<" else ():
            source.remember(self.function.__code__.co_filename, text)

    @cached_property
    def _texts(self) -> list[str]:
        """The source that compiling it needs."""
        files = self.dependencies().files
        return [
            text for file in files for text in source.texts.get(file) or [source.remember(file)]
        ]

    def _holder_of_its_name(self) -> Any:
        """What the function's name now refers to, in its module or in the frame that defined it."""
        code, frame = self.function.__code__, inspect.currentframe()
        while frame and not any(each is code for each in frame.f_code.co_consts):
            frame = frame.f_back
        return (frame.f_locals if frame else self.function.__globals__).get(self.__name__)

    def refuse_if_wrapped(self) -> None:
        """Raises if another decorator stands above the strategy's own, as it would be ignored."""
        outer = self._holder_of_its_name()
        if isinstance(outer, Strategy) or not hasattr(outer, "__wrapped__"):
            return
        if inspect.unwrap(outer, stop=lambda inner: inner is self) is self:
            raise self.fault(
                f"has a decorator above @{self.decision}, which would be ignored. Put the "
                f"strategy's decorator first:\n  @{self.decision}\n  @your_decorator\n"
                f"  def {self.__name__}(...):"
            )

    @property
    def summary(self) -> str:
        return " ".join((inspect.getdoc(self.function) or "").split("\n\n")[0].split())

    def dependencies(self) -> Dependencies:
        """Finds what the strategy depends on: its function, helpers and constants."""
        kinds = [(name, p.kind.__name__, p.may_be_whole) for name, p in self.parameters.items()]
        return dependencies_of(self.function, self.mixed, kinds, self.decision.name)

    def arguments(self, values: dict[str, object]) -> dict[str, Any]:
        """Converts parameters for a call: 3.0 to 3 if the default is whole, a name to a value."""

        def argument(name: str, value: Any) -> object:
            if isinstance(value, Named):
                return value.value
            return int(value) if self.parameters[name].may_be_whole and value % 1 == 0 else value

        return {name: argument(name, value) for name, value in values.items()}

    def fault(self, problem: str, place: tuple[str, int] | None = None) -> StrategyError:
        code = self.function.__code__
        file, line = place or (code.co_filename, code.co_firstlineno)
        return StrategyError.of(f"strategy {self.name}", (file, line), problem)

    def _read_signature(self) -> None:
        wanted = ["view"] if self.decision.is_yes_or_no else ["view", "option"]
        declared = list(inspect.signature(self.function, follow_wrapped=False).parameters.values())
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
        """Describes a parameter that a scenario can set, or gives None for any other."""
        default = None if parameter.default is parameter.empty else parameter.default
        if isinstance(default, np.generic):
            default = default.item()
        is_literal = typing.get_origin(parameter.annotation) is typing.Literal
        is_a_record = hasattr(default, "_fields") or hasattr(default, "__dataclass_fields__")
        if isinstance(default, str | Enum) or (is_a_record and is_a_card(default)):
            choices = typing.get_args(parameter.annotation) if is_literal else ()
            return Parameter(str, Named.of(default), choices=choices)
        if parameter.default is not parameter.empty and not isinstance(default, int | float):
            return None
        annotation, *extras = typing.get_args(parameter.annotation) or [parameter.annotation]
        limits = next((extra for extra in extras if isinstance(extra, Between)), Between())
        kind = _KINDS.get(str(getattr(annotation, "__name__", annotation)))
        if kind or isinstance(default, bool):
            return Parameter(kind or bool, default, limits)
        return Parameter(float, default, limits, may_be_whole=isinstance(default, int))
