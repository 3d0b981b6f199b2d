"""What `list` prints."""

import math
from collections.abc import Sequence
from pathlib import Path

import simlab.games  # noqa: F401 (registers the built-in games)
from simlab.errors import InputError
from simlab.inputs.problems import Invalid
from simlab.kit.description import SEARCH_BUDGET, Description, describe
from simlab.kit.registry import Definitions, built_in_games
from simlab.kit.strategy import Parameter, Strategy
from simlab.report.words import count
from simlab.scenario.choices import SEARCH, as_typed
from simlab.scenario.library import Library, find_game
from simlab.scenario.players import read_choice
from simlab.scenario.plugins import load_plugins, plugin_paths
from simlab.terminal.output import wrap

_NAME_WIDTH = 20


def describe_games(name: str | None, plugins: Sequence[Path] = ()) -> list[str]:
    """With plug-ins, only the games that they define or have strategies for."""
    try:
        own = load_plugins(plugin_paths(list(map(str, plugins)), Path()))
        games = [find_game(name, own)] if name else _games_in(own) or built_in_games.values()
    except Invalid as error:
        raise InputError(str(error)) from None
    lines = [line for game in games for line in _describe(Library(game, own))]
    return lines + wrap(
        "Every strategy also takes `mistakes`, the chance of a random move, and a `label`. "
        "An assumed default has no source in the published rules."
    )


def _games_in(own: Definitions) -> list[Description]:
    played = {strategy.decision.game_name for strategy in own.strategies}
    built_in = [game for game in built_in_games.values() if game.code.__name__ in played]
    return [*map(describe, own.games), *built_in]


def _entry(name: str, *paragraphs: str) -> list[str]:
    indent = " " * (_NAME_WIDTH + 2)
    lines = wrap(paragraphs[0], f"  {name} ".ljust(len(indent)), indent) or [f"  {name}"]
    return lines + [line for text in paragraphs[1:] if text for line in wrap(text, indent, indent)]


def _describe(library: Library) -> list[str]:
    game, rules = library.game, library.game.rules()
    fewest, most = game.players[0], game.players[-1]
    players = f"{fewest} to {most} players" if fewest < most else count(most, "player")
    lines = [f"{game.title} (game: {game.name}), {players}", *wrap(game.summary)]
    if game.rules.model_fields:
        lines += ["", "Rule options, with defaults"]
    for option, field in game.rules.model_fields.items():
        default = as_typed(rules.shown(option)) + (" (assumed)" if option in rules.ASSUMED else "")
        lines += _entry(option, default, field.description or "")
    for part in game.decisions:
        lines += [
            "",
            f"Strategies for `{part}`" if len(game.decisions) > 1 else "Strategies",
        ]
        for strategy in library.of(part).values():
            lines += _entry(strategy.name, strategy.summary, _parameters(strategy))
    if game.presets:
        lines += ["", "Whole strategies"]
    for name in game.presets:
        parts = read_choice(name, library).parts
        lines += _entry(name, ", ".join(f"{k}: {part.in_full()}" for k, part in parts.items()))
    search = "Plays each move out `budget` times in all with `base`, and takes the best. Slow."
    lines += _entry(SEARCH, search, f"budget: {SEARCH_BUDGET}, base: {game.extras.search_base}")
    return [*lines, ""]


def _parameters(strategy: Strategy) -> str:
    described = (
        name if p.is_optional else f"{name}: {as_typed(p.default)}{_limits(p)}"
        for name, p in strategy.parameters.items()
    )
    return ", ".join(described)


def _limits(parameter: Parameter) -> str:
    least, most = parameter.limits.least, parameter.limits.most
    if most == math.inf:
        return "" if least == -math.inf else f" (at least {least:g})"
    return f" ({least:g} to {most})"
