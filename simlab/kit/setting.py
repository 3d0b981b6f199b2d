"""A game under one set of rules, for one number of players."""

from collections.abc import Callable
from contextvars import ContextVar
from functools import lru_cache
from typing import Any

from simlab.errors import GameError
from simlab.kit.declared import MOST_SEATS, declared_by
from simlab.kit.fields import piles_in, shape_of

# Told what is being solved, by a `worked_out` value that takes long. It may raise, to stop that.
solving: ContextVar[Callable[[str], None]] = ContextVar("solving", default=lambda what: None)


class Setting:
    def __init__(self, game: Any, rules: Any, players: int) -> None:
        self.game, self.rules, self.players = game, rules, players
        self.declared = declared_by(game)
        self._worked_out: dict[Any, Any] = {}
        self.starts: dict[str, Any] = {}
        self.shapes: dict[str, tuple[int, ...]] = {}  # by seat first, if there is one for each
        self.streams: dict[str, int] = {}  # of its first pile; lists that are no field's share 0
        stream = 1
        for name, field in self.declared.fields.items():
            start = field.start(self.without_state()) if callable(field.start) else field.start
            shape = shape_of(name, field, start)
            self.starts[name] = [start] * players if field.per_seat else start
            self.shapes[name] = (players, *shape) if field.per_seat else shape
            self.streams[name] = stream
            stream += piles_in(shape) * (MOST_SEATS if field.per_seat else 1) * (name[0] != "_")

    def without_state(self) -> Any:
        """A game that knows its rules and players. Reading any of its fields raises."""
        game = object.__new__(self.game)
        seats = range(self.players)
        vars(game).update(rules=self.rules, players=self.players, seats=seats, _setting=self)
        return game

    def worked_out(self, function: Callable[[Any], Any]) -> Any:
        if function not in self._worked_out:
            self._worked_out[function] = function(self.without_state())
        return self._worked_out[function]


setting_of = lru_cache(maxsize=64)(Setting)


def refuse_if_changed(game: Any, helper: str, *methods: str) -> None:
    """A helper must not answer for a house rule that overrides these methods, or else for any."""
    for kind in type(game).__mro__[:-1]:
        changed = [name for name in methods if name in vars(kind)]
        if not kind.__module__.startswith("simlab.") and (changed or not methods):
            change = f"overrides {changed[0]}" if changed else "is a house rule"
            raise GameError(
                f"{helper} knows only the built-in rules, and {kind.__name__} {change}. "
                "Choose strategies that do without it."
            )
