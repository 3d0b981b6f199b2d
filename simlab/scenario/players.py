"""Reads a player from a scenario's value."""

import math
import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from simlab.engine.match import MOST_BUDGET, Part, Player
from simlab.inputs import values
from simlab.inputs.models import RuleOptions
from simlab.inputs.names import (
    choices,
    known_keys,
    match,
    nearest,
    normalise,
    one_of,
    quote,
    suggest,
)
from simlab.inputs.problems import Problems, UnknownParameter, invalid, under
from simlab.kit import registry
from simlab.kit.description import EXPERT, LEARNERS, SEARCH_BUDGET
from simlab.kit.strategy import Parameter, Strategy
from simlab.learn.players import PARAMETERS, Learner, is_learner, is_reply
from simlab.plan import AxisValue
from simlab.scenario.choices import SEARCH, PartChoice, PlayerChoice
from simlab.scenario.experts import expert_for
from simlab.scenario.library import Library
from simlab.scenario.named_values import read_named
from simlab.scenario.never import Never, as_label, joined, read_never

_COMMON = "mistakes", "never", "label"  # any player or part takes these


def read_player(value: object, library: Library, rules: RuleOptions) -> Player:
    """Raises `Invalid`, with keys relative to the value."""
    choice = read_choice(value, library)
    Problems(choice.limit_problems(rules)).check()
    return choice.player


def read_choice(value: object, library: Library) -> PlayerChoice:
    name, settings = name_and_settings(value)
    parts = library.game.decisions
    if not parts:
        raise invalid(
            f"{library.game.title} has no decisions, so it needs no strategies. Leave this out."
        )
    is_search = isinstance(name, str) and normalise(name) == SEARCH
    if is_search and not (len(parts) == 1 and match(SEARCH, library.of(parts[0]))):
        return _read_search(settings, library)
    if len(parts) > 1:
        return _read_parts(name, settings, library)
    part = _read_part(value, parts[0], library, others=[SEARCH])
    return PlayerChoice(None, {parts[0]: part}, {})


def name_and_settings(value: object) -> tuple[object, dict[str, object]]:
    if isinstance(values.single(value), str | Strategy):
        return value, {}
    if not isinstance(value, dict):
        raise invalid(f"expected a strategy's name or a mapping, not {quote(value)}.")
    key = match("name", value)
    return value.get(key), {other: item for other, item in value.items() if other != key}


def _common(settings: dict[str, object]) -> tuple[str | None, dict[str, float]]:
    """The label, and the `mistakes` if they are given."""
    label = under("label", values.text, settings["label"]) if "label" in settings else None
    if "mistakes" not in settings:
        return label, {}
    return label, {"mistakes": under("mistakes", values.real, settings["mistakes"], 0, 1)}


def _never_in(
    settings: dict[str, object], library: Library, decisions: Sequence[str]
) -> dict[str, Never]:
    """The options under `never`, by decision. It is empty if there is no such key."""
    if "never" not in settings:
        return {}
    return under("never", read_never, settings["never"], library.game, decisions)


def _shown(never: dict[str, Never]) -> dict[str, str]:
    return {"never": as_label(joined(*never.values()) or ())} if never else {}


def _known_parameters(
    settings: dict[str, object], valid: Collection[str], strategy: str
) -> dict[str, object]:
    return known_keys(settings, valid, f"parameter of {strategy}", kind=UnknownParameter)


def _read_search(settings: dict[str, object], library: Library) -> PlayerChoice:
    game = library.game
    settings = _known_parameters(settings, ("budget", "base", *_COMMON), SEARCH)
    label, common = _common(settings)
    given: dict[str, AxisValue] = {}
    budget = SEARCH_BUDGET
    if "budget" in settings:
        given["budget"] = budget = under("budget", values.whole, settings["budget"], 1, MOST_BUDGET)
    if "base" in settings:
        base = under("base", read_choice, settings["base"], library)
        given["base"] = base.player.label
    else:
        base = read_choice(game.extras.search_base, library.built_ins())
    if base.budget:
        raise invalid("a search cannot play its games out with another search.", "base")
    if any(map(is_reply, base.player.parts)):
        raise invalid("reply has no field to learn from here. Use expert.", "base")
    if any(part.mistakes for part in base.player.parts):
        raise invalid("games are played out without mistakes. Put them beside `base`.", "base")
    never = _never_in(settings, library, game.decisions)
    return PlayerChoice(
        SEARCH, {}, given | common | _shown(never), label, base, budget, never=never
    )


def _read_parts(name: object, settings: dict[str, object], library: Library) -> PlayerChoice:
    game, parts = library.game, library.game.decisions
    if isinstance(name, Strategy):
        raise invalid(f"{name.name} is only one part. Put it under `{name.decision.name}`.")
    name = None if name is None else under("name", _preset_name, name, library)
    preset = game.presets[name] if name else {}
    shared = PARAMETERS[name] if name in LEARNERS and name not in game.code.presets else {}
    own = [*shared, "base"] if name == EXPERT and shared else [*shared]
    _refuse_loose_parameters(settings, library, own)
    settings = known_keys(settings, (*parts, *own, *_COMMON, "name"))
    never = {} if "never" in parts else _never_in(settings, library, parts)
    label, common = _common(settings)
    # One network makes all of a learner's decisions.
    lesson: dict[str, AxisValue] = {
        k: under(k, _read_parameter, settings[k], shared[k]) for k in shared if k in settings
    }
    base = under("base", _read_base, settings["base"], library) if "base" in settings else None
    if lesson or base:
        preset = {part: {"name": name, "base": base} | lesson for part in parts}
    lesson |= {"base": base.player.label} if base else {}
    if missing := [key for key in parts if key not in settings and key not in preset]:
        presets = ", ".join(game.presets)
        raise invalid(f"needs {' and '.join(missing)} too, or the `name` of a preset ({presets}).")
    problems, chosen, mistakes = Problems(), {}, common.get("mistakes", 0.0)
    for key in parts:
        arguments = settings.get(key, {}), key, library, preset.get(key), mistakes
        if choice := problems.attempt(under, key, _read_part, *arguments):
            chosen[key] = choice
    problems.check()
    return PlayerChoice(
        name, chosen, lesson | common | _shown(never), label, starts_from=base, never=never
    )


def _read_base(value: object, library: Library) -> PlayerChoice:
    base = read_choice(value, library)
    if base.budget or any(is_learner(part) or part.mistakes for part in base.player.parts):
        raise invalid(
            "an expert starts from a strategy that does not search, learn or make mistakes."
        )
    if base.player.has_never:
        raise invalid("an expert learns all options. Put `never` beside `base`, not in it.")
    return base


def _preset_name(name: object, library: Library) -> str:
    presets = [*library.game.presets, SEARCH]
    values.single(name)
    if isinstance(name, str) and not match(name, presets):
        for part in library.game.decisions:
            if found := match(name, library.of(part)):
                example = f"{{name: {library.game.extras.search_base}, {part}: {found}}}"
                raise invalid(f"{found} is only one part of a strategy. Write {example}.")
    return _strategy_name(name, presets)


def _refuse_loose_parameters(
    settings: dict[str, object], library: Library, shared: Collection[str]
) -> None:
    parts = library.game.decisions
    own = (*_COMMON, *parts, *shared)
    for key in settings:
        if match(key, own):
            continue
        for part in parts:
            strategies = (
                each for each in library.of(part).values() if not isinstance(each, Learner)
            )
            if any(key in strategy.parameters for strategy in strategies):
                raise invalid(f"belongs to one part. Did you mean {part}.{key}?", key)


def _read_part(
    value: object,
    part: str,
    library: Library,
    preset: object = None,
    mistakes: float = 0.0,
    others: Collection[str] = (),
) -> PartChoice:
    name, settings = name_and_settings(value)
    inherited: dict[str, object] = {}
    if name is not None:
        strategy = under("name", _find, name, part, library, others)
    elif preset is not None:
        kept, inherited = name_and_settings(preset)
        built_in = library.built_in(part).get(kept) if isinstance(kept, str) else None
        strategy = built_in or _find(kept, part, library, ())
    else:
        raise invalid(f"needs a `name`: one of {', '.join([*library.of(part), *others])}.")
    is_expert = isinstance(strategy, Learner) and strategy.name == EXPERT
    own = [*strategy.parameters, "base"] if is_expert else [*strategy.parameters]
    for key in settings.keys() & strategy.keywords.keys() - strategy.parameters.keys():
        raise invalid("can be set only if its default is a number, a flag, a text or a card.", key)
    settings = _known_parameters(settings, [*own, *_COMMON], strategy.name)
    label, common = _common(settings)
    parameters: dict[str, object] = {}
    given: dict[str, AxisValue] = {}
    for key, parameter in strategy.parameters.items():
        if parameter.kind is str and key in settings | inherited:
            value = under(
                key, read_named, (inherited | settings)[key], parameter, strategy, library
            )
            parameters[key] = value
            given |= {key: str(value)} if key in settings else {}
        elif parameter.kind is str:
            parameters[key] = parameter.default
        elif key in settings:
            parameters[key] = given[key] = under(key, _read_parameter, settings[key], parameter)
        elif (default := inherited.get(key, parameter.default)) is not None:
            parameters[key] = parameter.kind(default)
        elif not parameter.is_optional:
            raise invalid(f"{strategy.name} needs a value for {key}, which has no default.")
    mistakes = common.get("mistakes", mistakes)
    hides = library.built_in(part).get(strategy.name, strategy) is not strategy
    base = None
    if is_expert:
        if isinstance(shared_base := inherited.get("base"), PlayerChoice):
            base = shared_base
        if "base" in settings:
            base = under("base", _read_base, settings["base"], library)
            given["base"] = base.player.label
        bases = dict(zip(library.game.decisions, base.player.parts, strict=True)) if base else {}
        strategy = expert_for(library, part, bases, read_part)
    version = library.version(strategy)
    made = Part(strategy.name, version, parameters, mistakes, hides, strategy.summary, strategy)
    if "never" not in strategy.keywords:
        never = _never_in(inherited | settings, library, [part])
        made = replace(made, never=never.get(part))
        given |= _shown(never) if "never" in settings else {}
    return PartChoice(
        made, given | common, name is not None, label, base if "base" in given else None
    )


def read_part(value: object, decision: str, library: Library, preset: object) -> Part:
    return _read_part(value, decision, library, preset).part


def _find(name: object, part: str, library: Library, others: Collection[str]) -> Strategy:
    if not isinstance(name, Strategy):
        known = library.of(part)
        return known[_strategy_name(values.single(name), [*known, *others])]
    if not library.suits(name, part):
        wanted = getattr(library.game.code, part)
        raise invalid(f"needs a @{wanted}, but {name.name} is a @{name.decision}.")
    return name


def _strategy_name(name: object, valid: list[str]) -> str:
    if not isinstance(name, str) or match(name, valid):
        return one_of(name, valid, "strategy")
    if label := re.fullmatch(r"(\w+)\((\w+=[^()]*)\)", name):
        mapping = f"{{name: {label[1]}, {label[2].replace('=', ': ')}}}"
        raise invalid(f"{quote(name)} is how reports show a strategy. Write {mapping}.")
    for game in registry.built_in_games.values():
        if match(name, [*game.presets, *Library(game).built_in(game.decisions[0])]):
            wrong_place = f"It is for {game.title}, or for another part."
            raise invalid(f"unknown strategy {quote(name)}. {wrong_place} {choices(valid)}")
    hint = suggest(name, valid)
    if nearest(name, valid) is None:
        hint += " One of your own needs its decorator, and its file under `plugins`."
    raise invalid(f"unknown strategy {quote(name)}. {hint}")


def _read_parameter(value: object, parameter: Parameter) -> float:
    if parameter.kind is bool:
        return values.flag(value)
    least, most = parameter.limits.least, parameter.limits.most
    most = math.inf if isinstance(most, str) else most
    if parameter.kind is int:
        # Parameters reach compiled code as floats, which hold whole numbers up to 2**53.
        return values.whole(values.whole(value), least, most)
    return values.real(value, least, most)
