"""A game under one set of rules, for one number of players."""

from collections.abc import Callable
from contextvars import ContextVar
from functools import lru_cache
from typing import Any

from simlab.compiler.limits import unwatched
from simlab.errors import GameError
from simlab.kit.declared import MOST_SEATS, declared_by
from simlab.kit.fields import Field, piles_in, shape_of
from simlab.kit.slips import Misdeclared

_TRIES_OF_A_START = 16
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
            start, shape = self._start_of(name, field)
            self.starts[name] = [start] * players if field.per_seat else start
            self.shapes[name] = (players, *shape) if field.per_seat else shape
            self.streams[name] = stream
            stream += piles_in(shape) * (MOST_SEATS if field.per_seat else 1) * (name[0] != "_")

    def _start_of(self, name: str, field: Field) -> tuple[Any, tuple[int, ...]]:
        try:
            start = self._called(name, field.start) if callable(field.start) else field.start
            return start, shape_of(name, field, start)
        except GameError as error:
            raise Misdeclared(str(error), name) from None
        except Exception as error:
            problem = f"the start of {name}, a function of the game, raised {type(error).__name__}"
            raise Misdeclared(f"{problem}: {error}", name) from None

    def _called(self, name: str, function: Callable[[Any], Any]) -> Any:
        """Every game gets this one start, so chance in it would be drawn once for all of them."""
        start, *again = (function(self.without_state()) for _ in range(_TRIES_OF_A_START))
        if any(repr(each) != repr(start) for each in again):
            raise GameError(f"{name} starts with random numbers; roll or draw them in run")
        return start

    def without_state(self) -> Any:
        """A game that knows its rules and players. Reading any of its fields raises."""
        game = object.__new__(self.game)
        seats = range(self.players)
        vars(game).update(rules=self.rules, players=self.players, seats=seats, _setting=self)
        return game

    def worked_out(self, function: Callable[[Any], Any]) -> Any:
        if function not in self._worked_out:
            with unwatched():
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
