"""The inputs of a game that has `features`. They come from the view, compiled or as Python."""

import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from simlab.engine.in_python import place_of
from simlab.engine.random_keys import keys_of
from simlab.kit.declared import declared_by
from simlab.kit.description import fault
from simlab.kit.game import Game
from simlab.kit.registry import built_in_games
from simlab.kit.setting import Setting, setting_of
from simlab.kit.views import View
from simlab.learn.sight import Shown, flat, shown_in

MOST_FEATURES = 4096
_MOST_DEALS = 100  # to play while looking for a first decision
_Features = Callable[[View], tuple[Iterable[float], Iterable[Iterable[float]]]]


class Encoding(NamedTuple):
    offered: _Features  # the game's own `features`
    fields: tuple[Shown, ...]  # the fields that a house rule adds
    items: int = 1
    shared: int = 0
    per_item: int = 0

    @property
    def size(self) -> int:
        return self.shared + self.items * self.per_item


def _features(
    view: View, offered: _Features, fields: tuple[Shown, ...], items: int
) -> tuple[list[float], list[list[float]]]:
    given, by_item = offered(view)
    shared, rows = list(given), [list(row) for row in by_item] or [[]]
    for name, shape, grows, of_rivals in fields:
        for onlooker in (view, *view.rivals) if of_rivals else (view,):
            value = getattr(onlooker, name)
            shared += flat(value, shape, grows)
            if items > 1 and shape == (items,) and not grows:
                rows = [[*row, value[item]] for item, row in enumerate(rows)]
            elif items > 1 and not shape:
                rows = [[*row, value == item] for item, row in enumerate(rows)]
    return shared, rows


def features_of(
    view: View, offered: _Features, fields: tuple[Shown, ...], items: int
) -> list[float]:
    """The features that all items share, and then each item's."""
    shared, rows = _features(view, offered, fields, items)
    return shared + [number for row in rows for number in row]


def as_written(setting: Setting) -> Setting:
    """The setting of the game's own class, without the subclasses that simlab adds."""
    built_in = [each.code for each in built_in_games.values()]
    kinds = setting.game.__mro__
    game = next(k for k in kinds if k in built_in or not k.__module__.startswith("simlab."))
    return setting_of(game, setting.rules, setting.players)


def encoding_of(setting: Setting) -> Encoding | None:
    """How the game's features are laid out, or None if its learners read the state."""
    return None if setting.game.features is None else _encoding_of(as_written(setting))


@lru_cache(maxsize=64)
def _encoding_of(setting: Setting) -> Encoding | None:
    """A house rule gets its parent's features, and then any fields that it adds."""
    game, view = setting.game, _first_view(setting)
    owner = next(kind for kind in game.__mro__ if "features" in vars(kind))
    added = tuple(each for each in shown_in(setting) if each.name not in declared_by(owner).fields)
    try:
        found = _measured(view, game.features, added, max(len(game.features(view)[1]), 1))
    except Exception as error:
        if game is not owner and owner.__module__.startswith("simlab."):
            return None  # a built-in game's features cannot be worked out under some house rules
        problem = f"has features that raised {type(error).__name__}: {error}."
        raise fault(game, problem, place_of(error)) from None
    if found.size <= MOST_FEATURES:
        return found
    if game is not owner and owner.__module__.startswith("simlab."):
        return None
    raise fault(
        game,
        f"has {found.size:,} features, and the limit is {MOST_FEATURES:,}. "
        "Give fewer, or leave `features` out.",
    )


def _measured(view: View, offered: _Features, fields: tuple[Shown, ...], items: int) -> Encoding:
    shared, rows = _features(view, offered, fields, items)
    if len({len(row) for row in rows}) > 1:
        raise ValueError("each option needs the same number of features")
    math.fsum([*shared, *rows[0]])  # raises unless they are numbers
    return Encoding(offered, fields, items, len(shared), len(rows[0]))


class _Asked(Exception):
    pass


def _first_view(setting: Setting) -> View:
    seats = [0]

    def answer(game: Game, decision: str, seat: int, legal: Sequence[bool]) -> int:
        seats.append(seat)
        raise _Asked

    for deal in range(_MOST_DEALS):
        game = setting.game(setting, *keys_of(0, deal, 0), answer)
        with suppress(Exception):  # playing will report a fault
            game.run()
        if len(seats) > 1:
            break
    return game.View(game, seats[-1])
