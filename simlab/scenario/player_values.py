"""Writes a player back as a scenario's value. `players` does the reverse."""

import math
from dataclasses import replace

from simlab.engine.match import Part, Player
from simlab.kit.strategy import Strategy
from simlab.learn.players import Learner
from simlab.scenario.choices import SEARCH
from simlab.scenario.library import Library
from simlab.scenario.players import name_and_settings


def player_as_value(player: Player, library: Library) -> str | dict[str, object]:
    """What to write in a scenario to get this player, label aside."""
    if player.budget:
        flawless = tuple(replace(part, mistakes=0.0) for part in player.parts)
        base = player_as_value(Player("", flawless), library)
        return {"name": SEARCH, "budget": player.budget, "base": base} | _mistakes(player.parts[0])
    if len(player.parts) == 1:
        return _part_as_value(player.parts[0], library)
    parts = dict(zip(library.game.decisions, player.parts, strict=True))
    value: dict[str, object] = {key: _part_as_value(part, library) for key, part in parts.items()}
    hidden = {key: part for key, part in parts.items() if _is_hidden(part.runnable, key, library)}
    # A built-in whose name the user has taken can only be had through a preset.
    for name, preset in library.game.presets.items() if hidden else ():
        if all(name_and_settings(preset[key])[0] == part.name for key, part in hidden.items()):
            return {"name": name} | value | {key: _settings(part) for key, part in hidden.items()}
    return value


def _is_hidden(strategy: Strategy, decision: str, library: Library) -> bool:
    name = strategy.name
    return library.built_in(decision).get(name) is strategy is not library.of(decision).get(name)


def _mistakes(part: Part) -> dict[str, float]:
    return {"mistakes": part.mistakes} if part.mistakes else {}


def _settings(part: Part) -> dict[str, object]:
    """A part's settings, less any infinite parameter: that cannot be typed, so it is a default."""
    typed = {name: str(x) if isinstance(x, str) else x for name, x in part.parameters.items()}
    finite = {name: x for name, x in typed.items() if isinstance(x, str) or math.isfinite(x)}
    return finite | _mistakes(part) | ({} if part.never is None else {"never": list(part.never)})


def _part_as_value(part: Part, library: Library) -> str | dict[str, object]:
    settings = _settings(part)
    if isinstance(part.strategy, Learner) and (base := part.strategy.base_in(library.game)):
        settings["base"] = player_as_value(base, library)
    return {"name": part.name, **settings} if settings else part.name
