"""The games. Each is one folder that defines `GAME`, and nothing outside it knows its rules."""

import pkgutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from simlab.engine.match import Kernel


@dataclass(frozen=True, eq=False)
class Game:
    name: str
    title: str
    players: range
    rules: Any  # the pydantic model of its rule options
    kernel: "Kernel"
    round_name: str  # what the game calls a round
    # A strategy of several parts can be named as a whole. Values are as in a scenario.
    presets: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    search_base: str = "random"  # what `rollout` plays its games out with
    search_budget: int = 4096

    def module(self, name: str) -> Any:
        """Its `tables`, `sections`, `narration`, `advice` or `exact`, imported when needed."""
        return import_module(f"{__name__}.{self.name}.{name}")

    def __reduce__(self) -> tuple[Any, ...]:
        return find_game, (self.name,)


def game_names() -> list[str]:
    return sorted(module.name for module in pkgutil.iter_modules(__path__) if module.ispkg)


def find_game(name: str) -> Game:
    return import_module(f"{__name__}.{name}.game").GAME
