"""What `list` prints."""

import math

from simlab.engine.strategy import Parameter, Strategy
from simlab.errors import InputError
from simlab.games import Game, find_game, game_names
from simlab.scenario.choices import SEARCH, as_typed
from simlab.scenario.names import one_of
from simlab.scenario.players import read_choice
from simlab.scenario.plugins import Library
from simlab.scenario.problems import Invalid
from simlab.terminal.output import wrap

_NAME_WIDTH = 20


def describe_games(name: str | None) -> list[str]:
    try:
        names = [one_of(name, game_names(), "game")] if name else game_names()
    except Invalid as error:
        raise InputError(str(error)) from None
    lines = [line for name in names for line in _describe(find_game(name))]
    return lines + wrap(
        "Every strategy also takes `mistakes`, the chance of a random move, and a `label`. "
        "An assumed default has no source in the published rules."
    )


def _entry(name: str, *paragraphs: str) -> list[str]:
    indent = " " * (_NAME_WIDTH + 2)
    lines = wrap(paragraphs[0], f"  {name} ".ljust(len(indent)), indent)
    return lines + [line for text in paragraphs[1:] if text for line in wrap(text, indent, indent)]


def _describe(game: Game) -> list[str]:
    players = f"{game.players[0]} to {game.players[-1]} players"
    lines = [f"{game.title} (game: {game.name}), {players}", "", "Rule options, with defaults"]
    rules = game.rules()
    for option, field in game.rules.model_fields.items():
        default = as_typed(rules.shown(option)) + " (assumed)" * (option in rules.ASSUMED)
        lines += _entry(option, default, field.description)
    for part in game.kernel.parts:
        lines += [
            "",
            f"Strategies for `{part.name}`" if len(game.kernel.parts) > 1 else "Strategies",
        ]
        for strategy in part.built_in.values():
            lines += _entry(strategy.name, strategy.summary, _parameters(strategy))
    if game.presets:
        lines += ["", "Whole strategies"]
    for name in game.presets:
        parts = read_choice(name, Library(game).built_ins()).parts
        lines += _entry(name, ", ".join(f"{k}: {part.in_full()}" for k, part in parts.items()))
    search = "Plays each move out `budget` times in all with `base`, and takes the best. Slow."
    lines += _entry(SEARCH, search, f"budget: {game.search_budget}, base: {game.search_base}")
    return [*lines, ""]


def _parameters(strategy: Strategy) -> str:
    described = (f"{k}: {as_typed(p.default)}{_limits(p)}" for k, p in strategy.parameters.items())
    return ", ".join(described)


def _limits(parameter: Parameter) -> str:
    least, most = parameter.limits.least, parameter.limits.most
    if most == math.inf:
        return "" if least == -math.inf else f" (at least {least:g})"
    return f" ({least:g} to {most})"
