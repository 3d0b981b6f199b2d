"""Reads the options of `simlab play`."""

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import simlab.games  # noqa: F401 (registers the built-in games)
from simlab.engine.match import Match
from simlab.inputs import values
from simlab.inputs.names import quote
from simlab.inputs.problems import Invalid, invalid, under
from simlab.kit.description import EXPERT
from simlab.learn.shipped import is_shipped
from simlab.report.words import count
from simlab.scenario.document import Document, plain
from simlab.scenario.library import Library
from simlab.scenario.paths import put_rule, split_path
from simlab.scenario.planning import read_game
from simlab.scenario.players import read_player
from simlab.scenario.plugins import load_plugins, plugin_paths
from simlab.terminal.flags import rivals_in


@dataclass(frozen=True)
class PlaySetup:
    match: Match  # the person's own seat holds the player that hints assume
    seat: int


def read_play_setup(game: str, overrides: Mapping[str, object], **options: Any) -> PlaySetup:
    try:
        return _read(game, overrides, **options)
    except Invalid as error:
        raise Document({}).error(error.problems) from None


def _read(
    name: str,
    overrides: Mapping[str, object],
    players: str | None,
    against: Sequence[str],
    seat: str | None,
    seed: str | None,
    plugins: Sequence[str],
) -> PlaySetup:
    paths = under("--plugins", plugin_paths, list(plugins), Path())
    plugged_in = under("--plugins", load_plugins, paths)
    game, rivals = read_game(name, plugged_in), rivals_in(against)
    if not game.decisions:
        raise invalid(f"{game.title} has no decisions, so there is nothing to play.")
    given: object = {}
    for path, value in overrides.items():
        top, *keys = split_path(path)
        if top != "rules":
            example = f"rules.{next(iter(game.rules.model_fields), 'option')}"
            raise invalid(f"takes rule options, such as {example}, not {quote(path)}.", "--set")
        given = under("rules", put_rule, given, tuple(keys), plain(value), game.rules)
    rules = under("rules", game.rules.read, given)

    least, most = game.players[0], game.players[-1]
    usual = min(max(len(rivals) + 1 if len(rivals) > 1 else 3, least), most)
    size = under("--players", values.whole, players or usual, least, most)
    mine = under("--seat", values.whole, seat or 1, 1, size) - 1
    if len(rivals) > 1 and len(rivals) != size - 1:
        problem = f"names {len(rivals)} strategies for {count(size - 1, 'rival')}"
        raise invalid(f"{problem}. Name one for each, or one for all.", "--against")
    library = Library(game, plugged_in)
    named = [under("--against", read_player, r, library, rules) for r in rivals or [EXPERT]]
    # A hint must not start a training that the rivals do not need.
    is_at_hand = is_shipped(game, rules)
    lineup = named * (size - 1) if len(named) == 1 else list(named)
    lineup.insert(mine, read_player(EXPERT, library, rules) if is_at_hand else named[0])
    number = under("--seed", values.whole, seed or secrets.randbelow(10**6), 0, 2**64 - 1)
    return PlaySetup(Match(game, rules, tuple(lineup), (0,) * size, number), mine)
