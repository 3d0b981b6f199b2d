"""The parts of a cell that are read on their own: its settings, its rules and its players."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from simlab.inputs.names import quote
from simlab.inputs.problems import Keys, Problems, invalid, under
from simlab.learn.players import is_learner
from simlab.plan import AxisValue
from simlab.scenario.choices import PlayerChoice, below
from simlab.scenario.experts import for_variant
from simlab.scenario.library import Library
from simlab.scenario.players import read_choice, read_part
from simlab.scenario.settings import Settings


class SectionReader:
    """Gives equal rules, and equal players, as the same object: the engine then skips set-up."""

    def __init__(self, library: Library, fullest: Library | None = None) -> None:
        """`fullest` is that of a swept variant with more decisions. Players are read for it."""
        self._library, self.game, self._fullest = library, library.game, fullest or library
        self._rules: dict[Any, Any] = {}
        self._players: dict[Any, Any] = {}

    def read(self, section: str, value: Any) -> Any:
        if section == "game":
            return self.game.name
        if section == "settings":
            return Settings.read(value)
        if section == "rules":
            return under(section, self._read_rules, value)
        return under(section, self._choice if section in ("hero", "field") else self._list, value)

    def _read_rules(self, value: Any) -> Any:
        rules = self._library.game.rules.read({} if value is None else value)
        return self._rules.setdefault(tuple(rules.__dict__.values()), rules)

    def _choice(self, value: Any) -> PlayerChoice:
        choice = read_choice(value, self._fullest)
        parts = dict(zip(self._fullest.game.decisions, choice.player.parts, strict=True))
        for decision in self.game.decisions if self._fullest is not self._library else ():
            part = parts[decision]
            if not (is_learner(part) or self._library.suits(part.runnable, decision)):
                raise invalid(f"{parts[decision].name} cannot play {self.game.title}.", decision)
            parts[decision] = for_variant(part, self._library, read_part)
        player = replace(choice.player, parts=tuple(parts[each] for each in self.game.decisions))
        code = tuple((t.strategy, t.mistakes, t.never, *t.parameters.items()) for t in player.parts)
        choice.player = self._players.setdefault((player.label, player.budget, code), player)
        return choice

    def _list(self, value: Any) -> list[PlayerChoice]:
        if not isinstance(value, list):
            raise invalid(f"expected a list of strategies in brackets, not {quote(value)}.")
        problems = Problems()
        found = [problems.attempt(under, str(n), self._choice, v) for n, v in enumerate(value, 1)]
        problems.check()
        return list(filter(None, found))


def value_at(section: Any, keys: Keys, without: Collection[Keys]) -> AxisValue:
    """A setting as the tables show it, or None. `without` are deeper axes, shown elsewhere."""
    if section is None or isinstance(section, str):
        return section
    if isinstance(section, PlayerChoice):
        return section.value_at(keys, without)
    if isinstance(section, Settings):
        derived = {"games": section.games_wanted, "record": section.record.games}
        return derived.get(keys[0], getattr(section, keys[0]))
    if not isinstance(section, list):
        return _rule_at(section, keys, without)
    places = {str(place): choice for place, choice in enumerate(section, 1)}
    if keys:
        return value_at(places.get(keys[0]), keys[1:], without)
    labels = ("…" if (p,) in without else c.label(below(p, without)) for p, c in places.items())
    return ", ".join(labels)


def _rule_at(rules: Any, keys: Keys, without: Collection[Keys]) -> AxisValue:
    fields = type(rules).model_fields
    if not keys:
        swept = {path[0] for path in without}
        changed = [name for name, field in fields.items() if getattr(rules, name) != field.default]
        shown = (f"{name}={rules.shown(name)}".lower() for name in changed if name not in swept)
        return ", ".join(shown) or "default"
    if len(keys) == 1:
        return rules.shown(keys[0]) if keys[0] in fields else None
    counts = rules.counted().get(keys[0])
    return counts.by_name(getattr(rules, keys[0])).get(keys[1]) if counts else None
