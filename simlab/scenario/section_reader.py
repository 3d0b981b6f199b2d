"""Reads the sections of a cell, each on its own: its game, settings, rules and players."""

from collections.abc import Collection, Hashable
from dataclasses import replace

from simlab.engine.match import Player
from simlab.inputs.models import RuleOptions, changed_options
from simlab.inputs.names import quote
from simlab.inputs.problems import Keys, invalid, read_each, under
from simlab.learn.players import is_learner
from simlab.plan import AxisValue
from simlab.scenario.choices import PlayerChoice, below
from simlab.scenario.experts import for_variant
from simlab.scenario.library import Library
from simlab.scenario.players import read_choice, read_part
from simlab.scenario.settings import Settings

# The game's name, the settings, the rules, a hero or field, or a line-up or pool.
Section = str | Settings | RuleOptions | PlayerChoice | list[PlayerChoice]


class SectionReader:
    """Gives equal rules, and equal players, as the same object: the engine then skips set-up."""

    def __init__(self, library: Library, fullest: Library | None = None) -> None:
        """If a swept variant has more decisions, players are read with its library, `fullest`."""
        self._library, self.game, self._fullest = library, library.game, fullest or library
        self._rules: dict[Hashable, RuleOptions] = {}
        self._players: dict[Hashable, Player] = {}

    def read(self, section: str, value: object) -> Section:
        if section == "game":
            return self.game.name
        if section == "settings":
            return Settings.read(value)
        if section == "rules":
            return under(section, self._read_rules, value)
        if section in ("hero", "field"):
            return under(section, self._choice, value)
        return under(section, self._list, value)

    def _read_rules(self, value: object) -> RuleOptions:
        rules = self._library.game.rules.read({} if value is None else value)
        return self._rules.setdefault(tuple(rules.__dict__.values()), rules)

    def _choice(self, value: object) -> PlayerChoice:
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

    def _list(self, value: object) -> list[PlayerChoice]:
        if not isinstance(value, list):
            raise invalid(f"expected a list of strategies in brackets, not {quote(value)}.")
        return read_each(value, self._choice)


def value_at(section: Section | None, keys: Keys, without: Collection[Keys]) -> AxisValue:
    """A setting as the tables show it, or None. `without` are deeper axes, shown elsewhere."""
    if section is None or isinstance(section, str):
        return section
    if isinstance(section, PlayerChoice):
        return section.value_at(keys, without)
    if isinstance(section, Settings):
        derived = {"games": section.games_wanted, "record": section.record.games}
        return derived.get(keys[0], getattr(section, keys[0]))
    if isinstance(section, RuleOptions):
        return _rule_at(section, keys, without)
    places = {str(place): choice for place, choice in enumerate(section, 1)}
    if keys:
        return value_at(places.get(keys[0]), keys[1:], without)
    labels = ("…" if (p,) in without else c.label(below(p, without)) for p, c in places.items())
    return ", ".join(labels)


def _rule_at(rules: RuleOptions, keys: Keys, without: Collection[Keys]) -> AxisValue:
    if not keys:
        swept = {path[0] for path in without}
        changed = (name for name in changed_options(rules) if name not in swept)
        return ", ".join(f"{name}={rules.shown(name)}".lower() for name in changed) or "default"
    if len(keys) == 1:
        return rules.shown(keys[0]) if keys[0] in type(rules).model_fields else None
    if counts := rules.counted().get(keys[0]):
        return dict(zip(counts.names, getattr(rules, keys[0]), strict=True)).get(keys[1])
    return None
