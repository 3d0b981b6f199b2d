"""What `list` prints."""

import math

import simlab.games  # noqa: F401 (registers the built-in games)
from simlab.errors import InputError
from simlab.inputs.names import one_of
from simlab.inputs.problems import Invalid
from simlab.kit.description import SEARCH_BUDGET, Description
from simlab.kit.registry import built_in_games
from simlab.kit.strategy import Parameter, Strategy
from simlab.scenario.choices import SEARCH, as_typed
from simlab.scenario.library import Library
from simlab.scenario.players import read_choice
from simlab.terminal.output import wrap

_NAME_WIDTH = 20


def describe_games(name: str | None) -> list[str]:
    try:
        names = [one_of(name, list(built_in_games), "game")] if name else list(built_in_games)
    except Invalid as error:
        raise InputError(str(error)) from None
    lines = [line for name in names for line in _describe(built_in_games[name])]
    return lines + wrap(
        "Every strategy also takes `mistakes`, the chance of a random move, and a `label`. "
        "An assumed default has no source in the published rules."
    )


def _entry(name: str, *paragraphs: str) -> list[str]:
    indent = " " * (_NAME_WIDTH + 2)
    lines = wrap(paragraphs[0], f"  {name} ".ljust(len(indent)), indent)
    return lines + [line for text in paragraphs[1:] if text for line in wrap(text, indent, indent)]


def _describe(game: Description) -> list[str]:
    players = f"{game.players[0]} to {game.players[-1]} players"
    lines = [f"{game.title} (game: {game.name}), {players}", "", "Rule options, with defaults"]
    rules = game.rules()
    for option, field in game.rules.model_fields.items():
        default = as_typed(rules.shown(option)) + " (assumed)" * (option in rules.ASSUMED)
        lines += _entry(option, default, field.description or "")
    for part in game.decisions:
        lines += [
            "",
            f"Strategies for `{part}`" if len(game.decisions) > 1 else "Strategies",
        ]
        for strategy in Library(game).built_in(part).values():
            lines += _entry(strategy.name, strategy.summary, _parameters(strategy))
    if game.presets:
        lines += ["", "Whole strategies"]
    for name in game.presets:
        parts = read_choice(name, Library(game).built_ins()).parts
        lines += _entry(name, ", ".join(f"{k}: {part.in_full()}" for k, part in parts.items()))
    search = "Plays each move out `budget` times in all with `base`, and takes the best. Slow."
    lines += _entry(SEARCH, search, f"budget: {SEARCH_BUDGET}, base: {game.extras.search_base}")
    return [*lines, ""]


def _parameters(strategy: Strategy) -> str:
    described = (f"{k}: {as_typed(p.default)}{_limits(p)}" for k, p in strategy.parameters.items())
    return ", ".join(described)


def _limits(parameter: Parameter) -> str:
    least, most = parameter.limits.least, parameter.limits.most
    if most == math.inf:
        return "" if least == -math.inf else f" (at least {least:g})"
    return f" ({least:g} to {most})"
