"""Reads `never`: the options that a player does without, by name or by number."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress

from simlab.engine.sample_games import offers_seen
from simlab.errors import GameError
from simlab.inputs import values
from simlab.inputs.names import match, quote, suggest
from simlab.inputs.problems import invalid
from simlab.kit.cards import card_name
from simlab.kit.declared import declared_by
from simlab.kit.description import Description
from simlab.kit.setting import Setting, setting_of

Never = tuple[str, ...]
_NUMBER = re.compile(r"-?[0-9]{1,9}")
_YES_OR_NO = {"true": "yes", "false": "no"}


def read_never(given: object, game: Description, decisions: Sequence[str]) -> dict[str, Never]:
    """For each decision, the names that are options of it. Each must be one of some decision."""
    options = {decision: _Options(game, decision) for decision in decisions}
    found: dict[str, set[str]] = {decision: set() for decision in decisions}
    for item in given if isinstance(given, list) else [given]:
        text = values.text(card_name(item) if not isinstance(item, dict | list) else item)
        names = {decision: own.called(text) for decision, own in options.items()}
        if not any(names.values()):
            known = dict.fromkeys(name for own in options.values() for name in own.names)
            hint = "Write a list in brackets." if "," in text else suggest(text, known)
            raise invalid(f"{quote(text)} is no option of {' or '.join(decisions)}. {hint}")
        if _NUMBER.fullmatch(text) and len(decisions) > 1:
            _refuse_if_unclear(text, names)
        for decision, name in names.items():
            found[decision].update([name] if name else [])
    return {decision: tuple(sorted(names)) for decision, names in found.items()}


def _refuse_if_unclear(number: str, names: dict[str, str | None]) -> None:
    """To a player with several decisions, 1 may be a card, "yes" or "seat 1"."""
    meanings = list(dict.fromkeys(filter(None, names.values())))
    if len(meanings) > 1 or meanings == [f"seat {number}"]:
        hint = "Give the option's name, or put `never` on the part for one decision."
        raise invalid(f"{number} would mean {' and '.join(map(quote, meanings))}. {hint}")


def joined(*nevers: Never | None) -> Never | None:
    """All their names together, or None if all of them are None."""
    given = [each for each in nevers if each is not None]
    return tuple(sorted({name for each in given for name in each})) if given else None


def as_label(names: Collection[str]) -> str:
    return " or ".join(names) or "nothing"


class _Options:
    """The names of one decision's options.

    A `one_of` declares none. For that kind a few games are played, and any value of a type that
    they offered is accepted.
    """

    def __init__(self, game: Description, decision: str) -> None:
        declared = declared_by(game.code)
        self._kind, self.names = declared.decisions[decision].kind, declared.options[decision]
        if self._kind == "one_seat":
            self.names = tuple(f"seat {seat + 1}" for seat in range(game.players[-1]))
        if self._kind == "one_of":
            settings = list(_settings_of(game))
            words = [word for each in settings for word in each.words.all]
            seen = [v for s in settings for v in offers_seen(s).get(decision, {}).values()]
            self._types = set(map(type, seen or [*words, 0]))
            self._words = [card_name(word) for word in words if not isinstance(word, type)]
            alike = (w for each in settings for w in each.cards.kinds if type(w) in self._types)
            self.names = tuple(dict.fromkeys(map(card_name, [*seen, *alike])))
            self._rare = [card_name(word) for word in words if type(word) in self._types]

    def called(self, text: str) -> str | None:
        """The option's name as the game spells it."""
        text = _YES_OR_NO.get(text.lower(), text) if self._kind == "yes_or_no" else text
        if _NUMBER.fullmatch(text):
            return self._numbered(int(text))
        if (name := match(text, self.names)) or self._kind != "one_of":
            return name
        parts = [p if _NUMBER.fullmatch(p) else match(p, self._words) for p in text.split()]
        if len(parts) > 1 and all(parts) and any(issubclass(t, tuple) for t in self._types):
            return " ".join(map(str, parts))
        return match(text, self._rare)

    def _numbered(self, number: int) -> str | None:
        if str(number) in self.names or (self._kind == "one_of" and int in self._types):
            return str(number)
        place = number - 1 if self._kind == "one_seat" else number
        return (
            self.names[place] if self._kind != "one_of" and 0 <= place < len(self.names) else None
        )


def _settings_of(game: Description) -> Iterator[Setting]:
    for players in dict.fromkeys([game.players[0], game.players[-1]]):
        with suppress(GameError):  # playing reports the fault
            yield setting_of(game.played, game.rules(), players)
