"""A game under one set of rules, for one number of players."""

import inspect
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from enum import EnumType
from functools import cached_property, lru_cache
from types import FunctionType
from typing import TYPE_CHECKING, Any

from simlab.compiler.limits import unwatched
from simlab.compiler.reading.dependencies import fingerprint
from simlab.compiler.reading.origins import is_simlab_file, is_users_file
from simlab.errors import GameError
from simlab.inputs.models import RuleOptions
from simlab.kit.cards import Cards
from simlab.kit.declaration_checks import Misdeclared
from simlab.kit.declared import MOST_SEATS, declared_by
from simlab.kit.fields import Field, piles_in, shape_of, worked_out
from simlab.kit.offers import Words
from simlab.kit.pile_memory import PileLayout
from simlab.kit.teams import teams_of

if TYPE_CHECKING:
    from simlab.kit.game import Game

_MOST_REPEATS, _SECONDS_TO_REPEAT = 15, 0.2
# A slow `worked_out` value calls this with what it solves. The callback may raise to stop it.
solving: ContextVar[Callable[[str], None]] = ContextVar("solving", default=lambda what: None)
# The same for an expert that is trained because a game outside a sweep needs it.
training: ContextVar[Callable[[str], None]] = ContextVar("training", default=lambda what: None)


class Setting:
    def __init__(self, game: "type[Game]", rules: RuleOptions, players: int) -> None:
        self.game, self.rules, self.players = game, rules, players
        self.declared = declared_by(game)
        self._worked_out: dict[Callable[..., object], object] = {}
        self.starts: dict[str, Any] = {}
        self.shapes: dict[str, tuple[int, ...]] = {}  # by seat first, if there is one for each
        self.streams: dict[str, int] = {}  # each field's first random stream; other lists share 0
        stream = 1
        for name, field in self.declared.fields.items():
            start, shape = self._start_of(name, field)
            self.starts[name] = [start] * players if field.per_seat else start
            self.shapes[name] = (players, *shape) if field.per_seat else shape
            self.streams[name] = stream
            if name[0] != "_":
                stream += piles_in(shape) * (MOST_SEATS if field.per_seat else 1)
        self.cards = Cards(players)
        for name, pile in self.declared.piles.items():
            with _blaming(name):
                is_a_function = callable(pile.start) and not isinstance(pile.start, EnumType)
                start = self._called(name, pile.start) if is_a_function else pile.start
                self.cards.add(name, pile, start)
        self.words = Words(self.cards.kinds, game if self.declared.has_offers else None)
        has_piles = self.declared.piles or self.declared.has_offers
        self.piles = PileLayout(self.cards, self.words, players) if has_piles else None
        self.teams = teams_of(self.without_state())

    def _start_of(self, name: str, field: Field) -> tuple[object, tuple[int, ...]]:
        with _blaming(name):
            start = self._called(name, field.start) if callable(field.start) else field.start
            return start, shape_of(name, field, start)

    def _called(self, name: str, function: Callable[["Game"], object]) -> object:
        def listed(game: "Game") -> object:
            start = function(game)
            return list(start) if isinstance(start, Iterator) else start

        start = listed(self.without_state())
        is_simlabs = is_simlab_file(getattr(getattr(function, "__code__", None), "co_filename", ""))
        if not is_simlabs and not self._is_repeatable(listed, start):
            raise GameError(f"{name} starts with random numbers; roll, draw or shuffle in run")
        return start

    def _is_repeatable(self, function: Callable[["Game"], object], value: object) -> bool:
        """Whether the function gives this value again. All games would share a random one."""
        first, deadline = repr(value), time.monotonic() + _SECONDS_TO_REPEAT
        for _ in range(_MOST_REPEATS):
            again = function(self.without_state())
            if repr(again) != first and fingerprint(again) != fingerprint(value):
                return False
            if time.monotonic() > deadline:
                break
        return True

    def without_state(self) -> Any:
        """A game that knows its rules and players. Reading any of its fields raises."""
        game = object.__new__(self.game)
        seats = range(self.players)
        vars(game).update(rules=self.rules, players=self.players, seats=seats, _setting=self)
        return game

    def worked_out(self, function: Callable[[Any], object]) -> Any:
        if function not in self._worked_out:
            with unwatched():
                value = function(self.without_state())
                code = function.__code__
                if not (is_simlab_file(code.co_filename) or self._is_repeatable(function, value)):
                    raise GameError(
                        f"{code.co_name} ({code.co_filename}, line {code.co_firstlineno}) is "
                        "worked out once for all games, but it draws random numbers. Use "
                        "self.roll and self.draw in run, or give its generator a seed."
                    )
            self._worked_out[function] = value
        return self._worked_out[function]

    @cached_property
    def words_version(self) -> str:
        """A hash of the game's cards and words, which are written into compiled code."""
        return fingerprint(self.words.all) if self.words.all else ""

    @cached_property
    def version(self) -> str:
        """A hash of the values that the user's functions give before play, if there are any."""
        fields = self.declared.fields
        values = {name: self.starts[name] for name in fields if callable(fields[name].start)}
        if any(callable(pile.start) for pile in self.declared.piles.values()):
            values["the piles"] = list(self.cards.kinds), [pile.start for pile in self.cards.piles]
        for owner, kind in (self.without_state(), worked_out), (self.rules, property):
            for name in dir(type(owner)):
                member = inspect.getattr_static(type(owner), name)
                function = member.fget if isinstance(member, kind) else None
                if isinstance(function, FunctionType) and is_users_file(
                    function.__code__.co_filename
                ):
                    with suppress(Exception):  # under these rules, nothing may read it
                        values[f"{kind.__name__} {name}"] = getattr(owner, name)
        return fingerprint(values) if values else ""


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    try:
        yield
    except GameError as error:
        raise Misdeclared(str(error), name) from None
    except Exception as error:
        problem = f"the start of {name}, a function of the game, raised {type(error).__name__}"
        raise Misdeclared(f"{problem}: {error}", name) from None


setting_of = lru_cache(maxsize=64)(Setting)


def refuse_if_changed(game: "Game", helper: str, *methods: str) -> None:
    """Raises if a house rule overrides one of `methods`. With none named, for any house rule."""
    for kind in type(game).__mro__[:-1]:
        changed = [name for name in methods if name in vars(kind)]
        if not kind.__module__.startswith("simlab.") and (changed or not methods):
            change = f"overrides {changed[0]}" if changed else "is a house rule"
            raise GameError(
                f"{helper} knows only the built-in rules, and {kind.__name__} {change}. "
                "Choose strategies that do without it."
            )
