"""What strategies see. A view is written once, and runs both compiled and as Python."""

import difflib
from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from simlab.compiler.portable import Series, discreet, folded, frozen
from simlab.compiler.reading.origins import is_simlab_file
from simlab.kit.cards import card_name
from simlab.kit.declared import declared_by, kind_of_decision
from simlab.kit.piles import SeenPile, field_of, first_in, or_its_row

if TYPE_CHECKING:
    from simlab.kit.game import Game

_cached: Any = lru_cache(maxsize=1024)


@folded
@_cached
def _is_per_seat(game: type, onlooker: "type[_Onlooker]", name: str) -> bool:
    """Whether a field is one for each seat. Raises if this kind of onlooker may not see it."""
    declared = declared_by(game)
    visible = [
        each
        for each, field in declared.fields.items()
        if field.sight in onlooker._SIGHTS
        and (field.per_seat or not onlooker._IS_ONE_SEAT)
        and (each in declared.remembered or not onlooker._IS_PAST)
    ]
    if name in visible:
        return declared.fields[name].per_seat
    if name in declared.fields and name[0] != "_":
        sight = declared.fields[name].sight
        problem = {
            "public": "is not kept in the history"
            if onlooker._IS_PAST
            else "is not one for each seat",
            "private": "is private, so only its own seat sees it, and only as it is now",
        }.get(sight, f"is {'a measure' if sight == 'measure' else 'hidden'}, so no player sees it")
        raise AttributeError(f"{name} {problem}")
    derived = [each for each in dir(onlooker) if each[0] != "_"]
    if first_in(game, name) in declared.piles:
        problem = "is not kept in the history" if onlooker._IS_PAST else "is not one for each seat"
        raise AttributeError(f"{name} {problem}")
    nearest = difflib.get_close_matches(name, [*visible, *declared.piles, *derived], 1)
    raise AttributeError(
        f"{onlooker.__name__} has no field {name}"
        + "".join(f"; did you mean {n}?" for n in nearest)
    )


@folded
@_cached
def _is_a_pile(game: type, onlooker: "type[_Onlooker]", name: str) -> bool:
    pile = declared_by(game).piles.get(first_in(game, name))
    return pile is not None and not onlooker._IS_PAST and pile.per_seat >= onlooker._IS_ONE_SEAT


@folded
def _shows_rounds(game: type) -> bool:
    return declared_by(game).shows_rounds


@folded
@_cached
def _is_derived(onlooker: type, name: str) -> bool:
    return name != "_game" and isinstance(getattr(onlooker, name, None), property)


@discreet
class _Onlooker:
    __slots__ = ("_game", "_is_me", "_round", "_seat", "_viewer")
    _SIGHTS: tuple[str, ...] = ("public",)
    _IS_ONE_SEAT = _IS_PAST = False

    def __init__(
        self, game: "Game", seat: int, round: int = 0, viewer: int | None = None, is_me: bool = True
    ) -> None:
        self._game = game
        self._seat = seat
        self._round = round
        self._viewer = seat if viewer is None else viewer
        self._is_me = is_me

    def __getattr__(self, name: str) -> Any:
        if _is_derived(type(self), name):
            # Python comes here when a property has raised AttributeError, and would hide that.
            return getattr(type(self), name).fget(self)
        if _is_a_pile(type(self._game), type(self), name):
            return self._pile(name)
        is_per_seat = _is_per_seat(type(self._game), type(self), name)
        value = (
            getattr(self._game, "_past_" + name)[self._round]
            if self._IS_PAST
            else getattr(self._game, name)
        )
        return frozen(value[self._seat] if is_per_seat else value)

    def _pile(self, name: str) -> object:
        field = field_of(type(self._game), name)
        seen_by = field.seen_by
        is_private = seen_by in ("owner", "others")
        is_seen = self._is_me == (seen_by == "owner") if is_private else seen_by == "everybody"
        pile = SeenPile(self._game, name, self._seat * field.per_seat, self._viewer, is_seen)
        return or_its_row(pile, type(self._game), name)

    def __repr__(self) -> str:
        declared = declared_by(type(self._game))
        names = [*declared.fields, *declared.piles, "seat"]
        shown = (f"{name}={getattr(self, name)!r}" for name in names if hasattr(self, name))
        return f"{type(self).__name__}({', '.join(shown)})"

    @property
    def seat(self) -> int:
        """From 1."""
        return self._seat + 1

    def _others(self, kind: "type[_Onlooker]") -> tuple[Any, ...]:
        game = self._game
        return tuple(
            [
                kind(game, (self._seat + n) % game.players, self._round, self._viewer, False)
                for n in range(1, game.players)
            ]
        )


class Rival(_Onlooker):
    """Another player's public fields."""

    __slots__ = ()
    _IS_ONE_SEAT = True


class PastMove(_Onlooker):
    __slots__ = ()
    _IS_ONE_SEAT = _IS_PAST = True


class PastRound(_Onlooker):
    __slots__ = ()
    _IS_PAST = True

    @property
    def me(self) -> PastMove:
        """My own fields in that round."""
        return PastMove(self._game, self._seat, self._round)

    @property
    def rivals(self) -> tuple[PastMove, ...]:
        """The rivals' fields in that round, in the order of `view.rivals`."""
        return self._others(PastMove)


class _WholeRound:
    """A past round as the rules see it: a field for each seat is a list by seat."""

    def __init__(self, game: "Game", seat: int, round: int) -> None:
        self._game = game
        self._round = round

    def __getattr__(self, name: str) -> Any:
        _is_per_seat(type(self._game), PastRound, name)
        return frozen(getattr(self._game, "_past_" + name)[self._round])


@discreet
class History(Series):
    __slots__ = ("_game", "_kind", "_seat")

    def __init__(
        self, game: "Game", seat: int = 0, kind: Callable[..., object] = _WholeRound
    ) -> None:
        self._game = game
        self._seat = seat
        self._kind = kind

    def __len__(self) -> int:
        return self._game._rounds if _shows_rounds(type(self._game)) else 0

    def item(self, position: int) -> Any:
        return self._kind(self._game, self._seat, position)


class View(_Onlooker):
    """The public fields, and the mover's own entry of each that is private or one for each seat."""

    __slots__ = ()
    _SIGHTS = "public", "private"

    @property
    def rivals(self) -> tuple[Any, ...]:
        """The other players, from my left."""
        return self._others(self._game.Rival)

    @property
    def players(self) -> int:
        """Players at the table."""
        return self._game.players

    @property
    def rules(self) -> Any:
        """The rule options in force."""
        return self._game.rules

    @property
    def history(self) -> History:
        """The finished rounds, oldest first."""
        return History(self._game, self._seat, PastRound)


def option_for(view: View, decision: str, option: int) -> Any:
    """What a strategy is given for the option of this number."""
    game = view._game
    kind = kind_of_decision(type(game), decision)
    if kind == "one_seat":
        seat = (view._seat + option) % game.players
        return game.Rival(game, seat, 0, view._seat, option == 0)
    return game._offered_at(option) if kind == "one_of" else option


def option_names(game: "Game", decision: str, seat: int) -> tuple[str, ...]:
    """The names of the options as people read them, while the decision is being asked."""
    declared = declared_by(type(game))
    names = declared.options[decision]
    if declared.decisions[decision].kind == "one_seat":
        names = tuple(f"seat {(seat + left) % game.players + 1}" for left in game.seats)
    elif declared.decisions[decision].kind == "one_of":
        names = tuple(map(card_name, game._offered))
    return names


class _Once:
    """A `cached_property` without its lock, which on Python 3.11 costs more than most getters."""

    def __init__(self, name: str, work_out: Callable[[View], object]) -> None:
        self._name, self._work_out = name, work_out

    def __get__(self, view: View | None, kind: type) -> object:
        return self if view is None else vars(view).setdefault(self._name, self._work_out(view))


@lru_cache(maxsize=64)
def for_one_decision(kind: Any) -> Any:
    """Makes a subclass of a view that caches what it reads, for one decision as Python."""

    def field(view: View, name: str) -> object:
        value = kind.__getattr__(view, name)
        return value if hasattr(kind, name) else vars(view).setdefault(name, value)

    def refuse_changes(view: View, name: str, value: object) -> None:
        if name not in _Onlooker.__slots__:
            raise AttributeError(f"a view cannot be changed, so {name} cannot be set")
        kind.__setattr__(view, name, value)

    getters = {name: getattr(getattr(kind, name), "fget", None) for name in dir(kind)}
    members = {  # a user's property might return a list, which the strategy could change
        name: _Once(name, getter)
        for name, getter in getters.items()
        if getter and name[0] != "_" and is_simlab_file(getter.__code__.co_filename)
    }
    return type(
        kind.__name__, (kind,), members | {"__getattr__": field, "__setattr__": refuse_changes}
    )
