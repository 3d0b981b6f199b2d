"""A player as a scenario chose it: its label, and the value of each of its settings."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace

from simlab.engine.match import Part, Player
from simlab.inputs.models import RuleOptions
from simlab.inputs.names import match, normalise
from simlab.inputs.problems import Keys, Problem
from simlab.plan import AxisValue
from simlab.scenario.never import Never, joined

SEARCH = "rollout"


def as_typed(value: object) -> str:
    """A value as a user would type it: true, 0.3, 2."""
    if isinstance(value, bool):
        return str(value).lower()
    if not isinstance(value, float):
        return str(value)
    # Steps of 0.1 reach 0.30000000000000004, and pass 0 at 5.551115123125783e-17.
    meant = round(value, 12) + 0.0
    is_noise = float(f"{value:.12g}") != value and float(f"{meant:.9g}") == meant
    return str(meant if is_noise else value).removesuffix(".0")


def _called(name: str, settings: Mapping[str, object], without: Collection[Keys]) -> str:
    """A label such as fixed(month=4). Settings whose paths are in `without` are left out."""
    kept = [
        f"{key}={as_typed(value)}"
        for key, value in settings.items()
        if value is not None and (normalise(key),) not in without
    ]
    return f"{name}({', '.join(kept)})" if kept else name


def below(key: str, paths: Collection[Keys]) -> list[Keys]:
    """The rest of each path that starts with this key."""
    return [path[1:] for path in paths if path[0] == key and len(path) > 1]


def _base_of(base: "PlayerChoice | None", without: Collection[Keys]) -> dict[str, str]:
    return {"base": base.label(below("base", without))} if base else {}


@dataclass
class PartChoice:
    """The strategy for one part, and what the scenario said about it."""

    part: Part
    given: dict[str, AxisValue]  # the parameters and mistakes that were typed
    named: bool  # False if the strategy comes from the player's preset
    own_label: str | None = None
    starts_from: "PlayerChoice | None" = None  # an expert's base

    def label(self, without: Collection[Keys] = ()) -> str:
        given = self.given | _base_of(self.starts_from, without)
        return self.own_label or _called(self.part.name, given, without)

    def in_full(self) -> str:
        return _called(self.part.name, self.part.parameters, ())

    def value_at(self, keys: Keys, without: Collection[Keys]) -> AxisValue:
        if not keys:
            return self.label(without)
        if self.starts_from and keys[0] == "base":
            return self.starts_from.value_at(keys[1:], without)
        part = self.part
        settings: dict[str, AxisValue] = {
            "name": part.name,
            "label": self.label(),
            "mistakes": part.mistakes,
        }
        found = settings | {"never": self.given.get("never")} | part.parameters
        found = {key: str(each) if isinstance(each, str) else each for key, each in found.items()}
        return found.get(match(keys[0], found) or "") if len(keys) == 1 else None

    def limit_problems(self, rules: RuleOptions) -> Iterator[Problem]:
        if self.starts_from:
            yield from (each.under("base") for each in self.starts_from.limit_problems(rules))
        for name, parameter in self.part.runnable.parameters.items():
            option = parameter.limits.most
            if not isinstance(option, str) or name not in self.given:
                continue
            value, most = self.given[name], getattr(rules, option)
            if value > most:
                message = f"must be at most {most} (rules.{option}), not {as_typed(value)}."
                yield Problem((name,), message)


@dataclass
class PlayerChoice:
    """A whole player as the scenario gave it. Axes read their values from here."""

    name: str | None  # of its preset, or of the search
    parts: dict[str, PartChoice]
    given: dict[str, AxisValue]  # the settings that were typed, such as mistakes and budget
    own_label: str | None = None
    base: "PlayerChoice | None" = None  # of a search
    budget: int = 0
    starts_from: "PlayerChoice | None" = None  # an expert's base
    never: dict[str, Never] = field(default_factory=dict)  # by decision, beside the parts' own

    def __post_init__(self) -> None:
        parts = tuple(each.part for each in self.parts.values())
        if self.base:
            mistakes = float(self.given.get("mistakes") or 0)
            parts = tuple(replace(t, mistakes=mistakes) for t in self.base.player.parts)
        if self.never:
            pairs = zip(parts, self.never.values(), strict=True)
            parts = tuple(replace(part, never=joined(part.never, more)) for part, more in pairs)
        self.player: Player = Player(self.label(), parts, self.budget)

    @property
    def _only_part(self) -> PartChoice | None:
        return next(iter(self.parts.values())) if len(self.parts) == 1 else None

    def label(self, without: Collection[Keys] = ()) -> str:
        """The player's label. It leaves out the settings in `without`, which have own columns."""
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
            if (key,) not in without and (part.named or label != part.part.name):
                labels[key] = label
        if self.name:
            given = self.given | _base_of(self.starts_from, without)
            return _called(self.name, labels | given, without)
        mistakes = _called("", self.given, without)
        return f"{'/'.join(labels.values())} {mistakes}".strip()

    def value_at(self, keys: Keys, without: Collection[Keys] = ()) -> AxisValue:
        """The setting at a path, as tables show it. The paths in `without` are relative to it."""
        if not keys:
            return self.label(without)
        if self._only_part:
            return self._only_part.value_at(keys, without)
        inner = (self.base or self.starts_from) if keys[0] == "base" else self.parts.get(keys[0])
        if inner:
            return inner.value_at(keys[1:], without)
        settings = {"name": self.name, "label": self.player.label, "budget": self.budget or None}
        return ({"mistakes": 0.0} | self.given | settings).get(keys[0]) if len(keys) == 1 else None

    def limit_problems(self, rules: RuleOptions) -> Iterator[Problem]:
        """The parameters that are past a limit which the rules set."""
        inner: dict[str, PlayerChoice | PartChoice] = dict(self.parts)
        if base := self.base or self.starts_from:
            inner["base"] = base
        for key, choice in inner.items():
            for problem in choice.limit_problems(rules):
                yield problem if self._only_part else problem.under(key)
