"""Reads a strategy's parameter that is a text, an enum's member or a card."""

from collections.abc import Hashable, Iterator
from contextlib import suppress
from enum import Enum

from simlab.errors import GameError
from simlab.inputs import values
from simlab.inputs.names import normalise, one_of
from simlab.kit.cards import card_name
from simlab.kit.offers import constants_in
from simlab.kit.setting import setting_of
from simlab.kit.strategy import Named, Parameter, Strategy
from simlab.scenario.library import Library


def read_named(given: object, parameter: Parameter, strategy: Strategy, library: Library) -> Named:
    default = parameter.default.value
    if isinstance(given, type(default)) and not isinstance(given, str):
        return Named.of(given)
    text, cards = values.text(given), list(_cards_of(library))
    if isinstance(default, Enum) or parameter.choices:
        choices = list(parameter.choices or type(default))  # type: ignore[arg-type]
    elif isinstance(default, str) and default not in cards:
        return Named.of(text)
    else:
        # A strategy may know a word of its own, such as "nothing", beside the game's cards.
        own = [*constants_in(strategy.function), *constants_in(library.game.code)]
        choices = [each for each in [*cards, default, *own] if isinstance(each, type(default))]
    for each in choices:
        spellings = card_name(each), *([str(each.value)] if isinstance(each, Enum) else ())
        if normalise(text) in map(normalise, spellings):
            return Named.of(each)
    shown = [each for each in choices if each in cards] or choices
    return Named.of(one_of(text, list(dict.fromkeys(map(card_name, shown))), "value"))


def _cards_of(library: Library) -> Iterator[Hashable]:
    game = library.game
    for players in game.players:
        with suppress(GameError):  # playing reports the fault
            yield from setting_of(game.played, game.rules(), players).cards.kinds
