"""Declares decisions. `self.bid(seat)` asks a seat, and `@MyGame.bid` makes a strategy."""

import functools
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Literal

from simlab.errors import GameError
from simlab.kit import registry
from simlab.kit.strategy import Strategy

if TYPE_CHECKING:
    from simlab.kit.game import Game
    from simlab.kit.views import View

MOST_OPTIONS = 64
Kind = Literal["yes_or_no", "choice", "one_of", "one_seat"]


def _any_option(view: "View", option: int) -> float:
    """Any legal option, with equal chances."""
    return 0


def _coin_toss(view: "View") -> float:
    """Yes or no, with equal chances."""
    return 0.5


class _Option(int):
    """An option's number. `move == "rock"` raises, where a plain int would just be unequal."""

    __hash__ = int.__hash__

    def __eq__(self, other: object) -> bool:
        if isinstance(other, str):
            raise TypeError(f"an option is a number, from 0, and is compared with {other!r}")
        return int(self) == other

    def __ne__(self, other: object) -> bool:
        return not self == other


class Decision:
    def __init__(self, kind: Kind, options: object = None, is_open: bool = False) -> None:
        self.kind, self._options, self.is_open = kind, options, is_open
        self.name = self.game_name = ""
        random = _coin_toss if self.is_yes_or_no else _any_option
        self.built_in = {"random": Strategy(random, self, False, True, "random")}

    def __set_name__(self, owner: type, name: str) -> None:
        if not self.name:
            self.name, self.game_name = name, owner.__name__

    def __repr__(self) -> str:
        return f"{self.game_name}.{self.name}"

    def __getstate__(self) -> dict[str, object]:
        """Leaves out the strategies, so that they do not change a game's fingerprint."""
        return vars(self) | {"built_in": {n: s for n, s in self.built_in.items() if n == "random"}}

    def in_name_only(self) -> "Decision":
        """A copy to pickle with a strategy. It lacks the options, which may be a lambda."""
        bare = object.__new__(Decision)
        vars(bare).update(vars(self), built_in={}, _options=None)
        return bare

    @property
    def is_yes_or_no(self) -> bool:
        return self.kind == "yes_or_no"

    def option_names(self, game: "type[Game]") -> tuple[str, ...]:
        """Names the options. A `one_of` numbers its places, and seats count from the mover."""
        options = self._options(game) if callable(self._options) else self._options
        if self.is_yes_or_no:
            return "no", "yes"
        if self.kind == "one_seat":
            options = game.players if type(game.players) is int else game.players[-1]
        if self.kind == "one_of" and type(options) is not int:
            raise GameError(f"takes most=, not {options!r:.60}. Give its options as among= in run")
        if isinstance(options, str) or not isinstance(options, int | Sequence):
            raise GameError(f"needs a number of options or a list of names, not {options!r}")
        count = options if isinstance(options, int) else len(options)
        if not 1 <= count <= MOST_OPTIONS:
            raise GameError(f"has {count} options; there can be 1 to {MOST_OPTIONS}")
        names = tuple(map(str, range(options)) if isinstance(options, int) else options)
        if not all(isinstance(name, str) for name in names) or len(set(names)) < count:
            raise GameError(
                "needs a different text for each option. It returns an option's number, from 0"
            )
        return names

    def __get__(self, game: "Game", owner: type) -> Any:
        def ask(seat: int, legal: Sequence[object] | None = None) -> int:
            answer = game._ask(self.name, seat, legal)
            is_named = isinstance(self._options, Sequence)
            return _Option(answer) if is_named and type(answer) is int else answer

        def ask_among(seat: int, among: object) -> object:
            return getattr(game, f"_ask_{self.kind}")(self.name, seat, among)

        ask.__qualname__ = ask_among.__qualname__ = self.name
        return self if game is None else ask_among if self.kind in ("one_of", "one_seat") else ask

    def __call__(
        self,
        function: Callable[..., object] | None = None,
        *,
        mixed: bool = False,
        compiled: bool = True,
        name: str | None = None,
    ) -> Any:
        if function is None:
            return functools.partial(self, mixed=mixed, compiled=compiled, name=name)
        strategy = Strategy(function, self, mixed and not self.is_yes_or_no, compiled, name)
        module = strategy.function.__module__ or ""
        if module.startswith("simlab.games.") and module.endswith((".strategies", ".crib")):
            self.built_in[strategy.name] = strategy
        else:
            registry.current().strategies.append(strategy)
        return strategy


def yes_or_no(open: bool = False) -> Any:
    """Its strategies take a view, and return True, False or the chance of a yes.

    Everybody hears the answer to a decision that is `open`.
    """
    return Decision("yes_or_no", None, open)


def choice(options: int | Sequence[str] | Callable[[Any], object], open: bool = False) -> Any:
    """A number of options, their names, or a function of the game's class that gives either."""
    return Decision("choice", options, open)


def one_of(most: int = MOST_OPTIONS, open: bool = False) -> Any:
    """A choice `among` the cards of a pile, or a list of cards, numbers or tuples of them."""
    return Decision("one_of", most, open)


def one_seat(open: bool = False) -> Any:
    """A choice `among` some seats."""
    return Decision("one_seat", None, open)
