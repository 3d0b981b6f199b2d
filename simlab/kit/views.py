"""What strategies see. A view is written once, and runs both compiled and as Python."""

import difflib
import sys
from functools import lru_cache
from types import FrameType
from typing import Any

from simlab.compiler.origins import is_simlab_file, is_simlab_frame, is_users_file
from simlab.compiler.portable import Series, folded, frozen
from simlab.kit.declared import declared_by

_cached: Any = lru_cache(maxsize=1024)


@folded
@_cached
def _is_per_seat(game: type, onlooker: Any, name: str) -> bool:
    """Raises unless this kind of onlooker may see the field."""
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
    nearest = difflib.get_close_matches(name, [*visible, *derived], 1)
    raise AttributeError(
        f"{onlooker.__name__} has no field {name}"
        + "".join(f"; did you mean {n}?" for n in nearest)
    )


@folded
@_cached
def _is_derived(onlooker: type, name: str) -> bool:
    return name != "_game" and isinstance(getattr(onlooker, name, None), property)


def refuse_to_users(reader: FrameType) -> None:
    if not is_simlab_frame(reader) and is_users_file(reader.f_code.co_filename):
        raise PermissionError("_game is not for a player to see")


def discreet(kind: Any) -> Any:
    """Keeps the slot `_game` from users' code that runs as Python, as the compiler does."""
    slot = kind._game

    def game(onlooker: Any) -> Any:
        refuse_to_users(sys._getframe(1))
        return slot.__get__(onlooker)

    kind._game = property(game, slot.__set__)
    return kind


@discreet
class _Onlooker:
    __slots__ = ("_game", "_round", "_seat")
    _SIGHTS: tuple[str, ...] = ("public",)
    _IS_ONE_SEAT = _IS_PAST = False

    def __init__(self, game: Any, seat: int, round: int = 0) -> None:
        self._game = game
        self._seat = seat
        self._round = round

    def __getattr__(self, name: str) -> Any:
        if _is_derived(type(self), name):
            # Python comes here when a property has raised AttributeError, and would hide that.
            return getattr(type(self), name).fget(self)
        is_per_seat = _is_per_seat(type(self._game), type(self), name)
        value = (
            getattr(self._game, "_past_" + name)[self._round]
            if self._IS_PAST
            else getattr(self._game, name)
        )
        return frozen(value[self._seat] if is_per_seat else value)

    def __repr__(self) -> str:
        names = [*declared_by(type(self._game)).fields, "seat"]
        shown = (f"{name}={getattr(self, name)!r}" for name in names if hasattr(self, name))
        return f"{type(self).__name__}({', '.join(shown)})"

    @property
    def seat(self) -> int:
        """From 1."""
        return self._seat + 1

    def _others(self, kind: Any) -> tuple[Any, ...]:
        game = self._game
        return tuple(
            [
                kind(game, (self._seat + n) % game.players, self._round)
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
    """As the rules see it: a field for each seat is a list by seat."""

    def __init__(self, game: Any, seat: int, round: int) -> None:
        self._game = game
        self._round = round

    def __getattr__(self, name: str) -> Any:
        _is_per_seat(type(self._game), PastRound, name)
        return frozen(getattr(self._game, "_past_" + name)[self._round])


@discreet
class History(Series):
    __slots__ = ("_game", "_kind", "_seat")

    def __init__(self, game: Any, seat: int = 0, kind: Any = _WholeRound) -> None:
        self._game = game
        self._seat = seat
        self._kind = kind

    def __len__(self) -> int:
        return self._game._rounds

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


class _Once:
    """As `cached_property`, whose lock on Python 3.11 costs more than most of these do."""

    def __init__(self, name: str, work_out: Any) -> None:
        self._name, self._work_out = name, work_out

    def __get__(self, view: Any, kind: type) -> Any:
        return self if view is None else vars(view).setdefault(self._name, self._work_out(view))


@lru_cache(maxsize=64)
def for_one_decision(kind: Any) -> Any:
    """As Python: the same view, but what it has worked out for one option serves for the next."""

    def field(view: Any, name: str) -> Any:
        value = kind.__getattr__(view, name)
        return value if hasattr(kind, name) else vars(view).setdefault(name, value)

    def refuse_changes(view: Any, name: str, value: Any) -> None:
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
