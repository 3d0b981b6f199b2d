"""What a network is told about a position. It comes from the view alone, compiled or as Python."""

import math
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from simlab.engine.in_python import place_of
from simlab.engine.keys import keys_of
from simlab.kit.declared import declared_by
from simlab.kit.description import fault
from simlab.kit.registry import built_in_games
from simlab.kit.setting import Setting, setting_of

MOST_FEATURES = 4096
_MOST_DEALS = 100  # in search of a decision


class Shown(NamedTuple):
    """A field of the view."""

    name: str
    shape: tuple[int, ...]  # for one seat
    grows: bool
    of_rivals: bool  # whether theirs can be seen too


class Encoding(NamedTuple):
    offered: Any  # the game's own function, or None
    fields: tuple[Shown, ...]  # those that it does not cover
    items: int = 1
    shared: int = 0
    per_item: int = 0

    @property
    def size(self) -> int:
        return self.shared + self.items * self.per_item


def flat(value: Any, shape: tuple[int, ...], grows: bool) -> list[Any]:
    if not shape:
        return [value]
    if grows and len(shape) == 1:
        return [len(value), *[value[at] if at < len(value) else -1 for at in range(shape[0])]]
    return [number for at in range(shape[0]) for number in flat(value[at], shape[1:], grows)]


def _features(view: Any, offered: Any, fields: Any, items: int) -> tuple[list[Any], list[Any]]:
    if offered is None:
        shared, rows = [view.seat, len(view.history)], [[item] for item in range(items)]
    else:
        given, by_item = offered(view)
        shared, rows = list(given), [list(row) for row in by_item] or [[]]
    for name, shape, grows, of_rivals in fields:
        for onlooker in (view, *view.rivals) if of_rivals else (view,):
            value = getattr(onlooker, name)
            shared += flat(value, shape, grows)
            for item in range(items if items > 1 else 0):
                if shape == (items,) and not grows:
                    rows[item].append(value[item])
                elif not shape and name != "score":
                    rows[item].append(value == item)
    return shared, rows


def features_of(view: Any, offered: Any, fields: Any, items: int) -> list[Any]:
    """Those that all items share, and then each item's."""
    shared, rows = _features(view, offered, fields, items)
    return shared + [number for row in rows for number in row]


def shown_numbers(view: Any, fields: tuple[Shown, ...]) -> list[Any]:
    """The seat, the finished rounds, and each field: my own, and then my rivals'."""
    return _features(view, None, fields, 1)[0]


def shown_in(setting: Setting) -> tuple[Shown, ...]:
    return tuple(
        Shown(
            name,
            setting.shapes[name][field.per_seat :],
            field.most is not None,
            field.per_seat and field.sight == "public",
        )
        for name, field in setting.declared.fields.items()
        if field.sight in ("public", "private")
    )


def as_written(setting: Setting) -> Setting:
    """simlab plays subclasses of its own, to count, to search, or to tell what happens."""
    built_in = [each.code for each in built_in_games.values()]
    kinds = setting.game.__mro__
    game = next(k for k in kinds if k in built_in or not k.__module__.startswith("simlab."))
    return setting_of(game, setting.rules, setting.players)


def encoding_of(setting: Setting) -> Encoding:
    return _encoding_of(as_written(setting))


@lru_cache(maxsize=64)
def _encoding_of(setting: Setting) -> Encoding:
    """A house rule gets its parent's features, and then any fields that it adds."""
    game, shown, view = setting.game, shown_in(setting), _first_view(setting)
    owner = next(kind for kind in game.__mro__ if "features" in vars(kind))
    found = None
    if game.features is not None:
        added = tuple(each for each in shown if each.name not in declared_by(owner).fields)
        try:
            found = _measured(view, game.features, added, max(len(game.features(view)[1]), 1))
        except Exception as error:
            # A built-in game's features cannot be worked out under some house rules.
            if game is owner or not owner.__module__.startswith("simlab."):
                problem = f"has features that raised {type(error).__name__}: {error}."
                raise fault(game, problem, place_of(error)) from None
    if found is None:
        lengths = {each.shape[0] for each in shown if len(each.shape) == 1 and not each.grows}
        choices = (d for d in setting.declared.decisions.values() if not d.is_yes_or_no)
        counts = (len(setting.declared.options[choice.name]) for choice in choices)
        found = _measured(view, None, shown, next((n for n in counts if n in lengths), 1))
    if found.size > MOST_FEATURES:
        raise fault(
            game,
            f"shows a learner {found.size:,} numbers, and the limit is {MOST_FEATURES:,}. "
            "Give it a static method features(view) that picks fewer.",
        )
    return found


def _measured(view: Any, offered: Any, fields: tuple[Shown, ...], items: int) -> Encoding:
    shared, rows = _features(view, offered, fields, items)
    if len({len(row) for row in rows}) > 1:
        raise ValueError("each option needs the same number of features")
    math.fsum([*shared, *rows[0]])  # raises unless they are numbers
    return Encoding(offered, fields, items, len(shared), len(rows[0]))


class _Asked(Exception):
    pass


def _first_view(setting: Setting) -> Any:
    seats = [0]

    def answer(game: Any, decision: str, seat: int, legal: Sequence[bool]) -> Any:
        seats.append(seat)
        raise _Asked

    for deal in range(_MOST_DEALS):
        game = setting.game(setting, *keys_of(0, deal, 0), answer)
        with suppress(Exception):  # playing will report a fault
            game.run()
        if len(seats) > 1:
            break
    return game.View(game, seats[-1])
