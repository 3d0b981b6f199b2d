"""Reads a player from a scenario's value, labels it, and writes it back."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import Any

from simlab.engine.match import Player, Tactic
from simlab.engine.search import MOST_BUDGET
from simlab.engine.strategy import Parameter, Part, Strategy
from simlab.games import Game
from simlab.plan import AxisValue
from simlab.scenario import values
from simlab.scenario.names import known_keys, match, normalise, one_of, quote
from simlab.scenario.plugins import Library
from simlab.scenario.problems import Keys, Problem, Problems, invalid, under

SEARCH = "rollout"


def as_typed(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _called(name: str, settings: dict[str, Any], without: Collection[Keys]) -> str:
    kept = [
        f"{key}={as_typed(value)}"
        for key, value in settings.items()
        if value is not None and (normalise(key),) not in without
    ]
    return f"{name}({', '.join(kept)})" if kept else name


def below(key: str, paths: Collection[Keys]) -> list[Keys]:
    return [path[1:] for path in paths if path[0] == key and len(path) > 1]


@dataclass
class PartChoice:
    """The strategy for one part, and what the scenario said about it."""

    tactic: Tactic
    given: dict[str, Any]  # parameters and mistakes
    named: bool  # rather than left as its preset has it
    own_label: str | None = None

    def label(self, without: Collection[Keys] = ()) -> str:
        return self.own_label or _called(self.tactic.name, self.given, without)

    def in_full(self) -> str:
        return _called(self.tactic.name, self.tactic.parameters, ())

    def value_at(self, keys: Keys, without: Collection[Keys]) -> AxisValue:
        if not keys:
            return self.label(without)
        tactic = self.tactic
        settings = {"name": tactic.name, "label": self.label(), "mistakes": tactic.mistakes}
        found: dict[str, Any] = settings | tactic.parameters
        return found.get(match(keys[0], found) or "") if len(keys) == 1 else None

    def beyond(self, rules: Any) -> Iterator[Problem]:
        for name, parameter in self.tactic.runnable.parameters.items():
            option = parameter.limits.most
            if isinstance(option, str) and self.given.get(name, -math.inf) > getattr(rules, option):
                limit = f"{getattr(rules, option)} (rules.{option})"
                yield Problem(
                    (name,), f"must be at most {limit}, not {as_typed(self.given[name])}."
                )


@dataclass
class Choice:
    """A whole player as the scenario gave it. Axes read their values from here."""

    name: str | None  # of its preset, or of the search
    parts: dict[str, PartChoice]
    given: dict[str, Any]  # mistakes and budget
    own_label: str | None = None
    base: "Choice | None" = None  # of a search
    budget: int = 0

    def __post_init__(self) -> None:
        tactics = tuple(part.tactic for part in self.parts.values())
        if self.base:
            mistakes = self.given.get("mistakes", 0.0)
            tactics = tuple(replace(t, mistakes=mistakes) for t in self.base.player.tactics)
        self.player: Player = Player(self.label(), tactics, self.budget)

    @property
    def _only_part(self) -> PartChoice | None:
        return next(iter(self.parts.values())) if len(self.parts) == 1 else None

    def label(self, without: Collection[Keys] = ()) -> str:
        """`without` names settings that have a column of their own."""
        if self.own_label:
            return self.own_label
        if self._only_part:
            return self._only_part.label(without)
        if self.base:
            base = self.base.label(below("base", without)) if "base" in self.given else None
            return _called(SEARCH, self.given | {"base": base}, without)
        labels = {}
        for key, part in self.parts.items():
            label = part.label(below(key, without))
            if (key,) not in without and (part.named or label != part.tactic.name):
                labels[key] = label
        if self.name:
            return _called(self.name, labels | self.given, without)
        mistakes = _called("", self.given, without)
        return f"{'/'.join(labels.values())} {mistakes}".strip()

    def value_at(self, keys: Keys, without: Collection[Keys] = ()) -> AxisValue:
        if not keys:
            return self.label(without)
        if self._only_part:
            return self._only_part.value_at(keys, without)
        inner = self.base if keys[0] == "base" else self.parts.get(keys[0])
        if inner:
            return inner.value_at(keys[1:], below(keys[0], without))
        settings = {"name": self.name, "label": self.player.label, "budget": self.budget or None}
        return ({"mistakes": 0.0} | self.given | settings).get(keys[0]) if len(keys) == 1 else None

    def beyond(self, rules: Any) -> Iterator[Problem]:
        """The parameters that are past a limit which the rules set."""
        inner: dict[str, Any] = {"base": self.base} if self.base else self.parts
        for key, choice in inner.items():
            for keys, message in choice.beyond(rules):
                yield Problem(keys if self._only_part else (key, *keys), message)


def read_player(value: Any, library: Library, rules: Any) -> Player:
    """Raises `Invalid`, with keys relative to the value."""
    choice = read_choice(value, library)
    Problems(choice.beyond(rules)).check()
    return choice.player


def read_choice(value: Any, library: Library) -> Choice:
    name, settings = _name_and_settings(value)
    parts = library.game.kernel.parts
    if isinstance(name, str) and normalise(name) == SEARCH and SEARCH not in library.of(parts[0]):
        return _read_search(settings, library)
    if len(parts) > 1:
        return _read_parts(name, settings, library)
    part = _read_part(value, parts[0], library, others=[SEARCH])
    return Choice(None, {parts[0].name: part}, {})


def _name_and_settings(value: Any) -> tuple[Any, dict[str, Any]]:
    if isinstance(values.single(value), str | Strategy):
        return value, {}
    if not isinstance(value, dict):
        raise invalid(f"expected a strategy's name or a mapping, not {quote(value)}.")
    key = match("name", value)
    return value.get(key), {other: item for other, item in value.items() if other != key}


def _common(settings: dict[str, Any]) -> tuple[str | None, dict[str, Any]]:
    label = under("label", values.text, settings["label"]) if "label" in settings else None
    if "mistakes" not in settings:
        return label, {}
    return label, {"mistakes": under("mistakes", values.real, settings["mistakes"], 0, 1)}


def _read_search(settings: dict[str, Any], library: Library) -> Choice:
    game = library.game
    settings = known_keys(settings, ("budget", "base", "mistakes", "label"), "parameter of rollout")
    label, common = _common(settings)
    budget = under(
        "budget", values.whole, settings.get("budget", game.search_budget), 1, MOST_BUDGET
    )
    if "base" in settings:
        base = under("base", read_choice, settings["base"], library)
    else:
        base = read_choice(game.search_base, library.built_ins())
    if base.budget:
        raise invalid("a search cannot play its games out with another search.", "base")
    if any(tactic.mistakes for tactic in base.player.tactics):
        raise invalid("games are played out without mistakes. Put them beside `base`.", "base")
    given = {
        key: budget if key == "budget" else None for key in ("budget", "base") if key in settings
    }
    return Choice(SEARCH, {}, given | common, label, base, budget)


def _read_parts(name: Any, settings: dict[str, Any], library: Library) -> Choice:
    game, parts = library.game, {part.name: part for part in library.game.kernel.parts}
    if isinstance(name, Strategy):
        raise invalid(f"{name.name} is only one part. Put it under `{name.part.name}`.")
    if name is not None:
        name = under("name", _preset_name, name, library)
    _refuse_loose_parameters(settings, library)
    settings = known_keys(settings, (*parts, "mistakes", "label", "name"))
    label, common = _common(settings)
    preset = game.presets[name] if name else {}
    if missing := [key for key in parts if key not in settings and key not in preset]:
        presets = ", ".join(game.presets)
        raise invalid(f"needs {' and '.join(missing)} too, or the `name` of a preset ({presets}).")
    problems, chosen = Problems(), {}
    for key, part in parts.items():
        arguments = (
            settings.get(key, {}),
            part,
            library,
            preset.get(key),
            common.get("mistakes", 0.0),
        )
        if choice := problems.attempt(under, key, _read_part, *arguments):
            chosen[key] = choice
    problems.check()
    return Choice(name, chosen, common, label)


def _preset_name(name: Any, library: Library) -> str:
    presets = [*library.game.presets, SEARCH]
    if isinstance(values.single(name), str) and not match(name, presets):
        for part in library.game.kernel.parts:
            if found := match(name, library.of(part)):
                example = f"{{name: {library.game.search_base}, {part.name}: {found}}}"
                raise invalid(f"{found} is only one part of a strategy. Write {example}.")
    return one_of(name, presets, "strategy")


def _refuse_loose_parameters(settings: dict[str, Any], library: Library) -> None:
    parts = library.game.kernel.parts
    for key in settings:
        if match(key, ("mistakes", "label", *(part.name for part in parts))):
            continue
        for part in parts:
            if any(key in strategy.parameters for strategy in library.of(part).values()):
                raise invalid(f"belongs to one part. Did you mean {part.name}.{key}?", key)


def _read_part(
    value: Any,
    part: Part,
    library: Library,
    preset: Any = None,
    mistakes: float = 0.0,
    others: Collection[str] = (),
) -> PartChoice:
    name, settings = _name_and_settings(value)
    inherited: dict[str, Any] = {}
    if name is not None:
        strategy = under("name", _find, name, part, library, others)
    elif preset is not None:
        kept, inherited = _name_and_settings(preset)
        strategy = part.built_in[kept]
    else:
        raise invalid(f"needs a `name`: one of {', '.join([*library.of(part), *others])}.")
    valid = (*strategy.parameters, "mistakes", "label")
    settings = known_keys(settings, valid, f"parameter of {strategy.name}")
    label, common = _common(settings)
    parameters, given = {}, {}
    for key, parameter in strategy.parameters.items():
        if key in settings:
            parameters[key] = given[key] = under(key, _read_parameter, settings[key], parameter)
        elif (default := inherited.get(key, parameter.default)) is not None:
            parameters[key] = parameter.kind(default)
        else:
            raise invalid(f"{strategy.name} needs a value for {key}, which has no default.")
    mistakes = common.get("mistakes", mistakes)
    tactic = Tactic(strategy.name, library.version(strategy), parameters, mistakes, strategy)
    return PartChoice(tactic, given | common, name is not None, label)


def _find(name: Any, part: Part, library: Library, others: Collection[str]) -> Strategy:
    if not isinstance(name, Strategy):
        known = library.of(part)
        return known[one_of(values.single(name), [*known, *others], "strategy")]
    if name.part is not part:
        wanted, found = (f"@{p.game}.{p.name}" for p in (part, name.part))
        raise invalid(f"needs a {wanted}, but {name.name} is a {found}.")
    return name


def _read_parameter(value: Any, parameter: Parameter) -> float:
    if parameter.kind is bool:
        return values.flag(value)
    least, most = parameter.limits.least, parameter.limits.most
    most = math.inf if isinstance(most, str) else most
    if parameter.kind is int:
        # Parameters reach compiled code as floats, which hold whole numbers up to 2**53.
        return values.whole(values.whole(value), least, most)
    return values.real(value, least, most)


def player_as_value(player: Player, game: Game) -> Any:
    """What to write in a scenario to get this player, label aside."""
    if player.budget:
        flawless = tuple(replace(tactic, mistakes=0.0) for tactic in player.tactics)
        base = player_as_value(Player("", flawless), game)
        return {"name": SEARCH, "budget": player.budget, "base": base} | _mistakes(
            player.tactics[0]
        )
    parts = [_tactic_as_value(tactic) for tactic in player.tactics]
    if len(parts) == 1:
        return parts[0]
    return {part.name: value for part, value in zip(game.kernel.parts, parts, strict=True)}


def _mistakes(tactic: Tactic) -> dict[str, float]:
    return {"mistakes": tactic.mistakes} if tactic.mistakes else {}


def _tactic_as_value(tactic: Tactic) -> Any:
    settings = tactic.parameters | _mistakes(tactic)
    return {"name": tactic.name, **settings} if settings else tactic.name
