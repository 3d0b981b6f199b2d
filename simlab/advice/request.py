"""Reads a position file. Each game's own `advice` module reads the keys that are its own."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

import simlab.games  # noqa: F401 (registers the built-in games)
from simlab.advice import readers
from simlab.advice.playouts import is_learned
from simlab.engine.match import Player
from simlab.engine.prepared_games import Position
from simlab.errors import InputError
from simlab.inputs import values
from simlab.inputs.models import RuleOptions
from simlab.inputs.names import known_keys, match
from simlab.inputs.problems import Invalid, Problem, invalid, under
from simlab.kit import registry
from simlab.kit.description import EXPERT, Description
from simlab.learn.shipped import is_shipped
from simlab.report.words import count
from simlab.scenario.document import Document, Source, plain, read_document
from simlab.scenario.library import Library
from simlab.scenario.paths import put, put_rule, split_path
from simlab.scenario.planning import read_game
from simlab.scenario.players import read_player
from simlab.scenario.plugins import load_plugins, plugin_paths

MOST_SAMPLES = 100_000_000
_COMMON_KEYS = "game", "players", "rules", "plugins", "rivals", "me", "samples", "seed"


@dataclass(frozen=True)
class Setup:
    """The game, its rules and the assumed players: all that stays the same from turn to turn."""

    game: Description
    game_advice: ModuleType  # the game's module `advice`
    rules: RuleOptions
    players: int
    library: Library
    data: dict[str, Any]
    samples: int | None
    seed: int

    def player(self, value: object) -> Player:
        chosen = value or (EXPERT if is_shipped(self.game, self.rules) else None)
        chosen = chosen or self.game_advice.usual_strategy(self.rules, self.players)
        found = read_player(chosen, self.library, self.rules)
        if found.budget:
            raise invalid("rollout is too slow to play games out with. Name its base.")
        return found

    def lineup(self, mover: int) -> tuple[Player, ...]:
        lineup = under("rivals", self._rivals, mover)
        lineup.insert(mover, under("me", self.player, self.data.get("me")))
        return tuple(lineup)

    def _rivals(self, mover: int) -> list[Player]:
        """Reads `rivals`: one for all, a list in the order of the seats, or a mapping by seat."""
        given, seats = self.data.get("rivals"), [s + 1 for s in range(self.players) if s != mover]
        if isinstance(given, dict) and any(re.match(r"(?i)(seat[ _]*)?\d", key) for key in given):
            by_seat = readers.by_seat(given, self.player)
            if stray := by_seat.keys() - seats:
                raise invalid(f"no rival has seat {min(stray)}; you have seat {mover + 1}.")
            return [by_seat.get(seat) or self.player(None) for seat in seats]
        if not isinstance(given, list) or len(given) == 1:
            return [self.player(given[0] if isinstance(given, list) else given)] * len(seats)
        if len(given) != len(seats):
            raise invalid(f"names {len(given)} strategies for {count(len(seats), 'rival')}.")
        return [under(str(number), self.player, each) for number, each in enumerate(given, 1)]


@dataclass(frozen=True)
class AdviceRequest:
    """A position to advise on, with the players who are assumed to play it out."""

    document: Document
    setup: Setup
    situation: Any  # the game's own `Situation`: the keys of the file, validated
    position: Position
    lineup: tuple[Player, ...]

    @property
    def guesses(self) -> list[str]:
        """Sentences on what is made up for an expert, as the file leaves it open."""
        return self.situation.guessed() if any(map(is_learned, self.lineup)) else []

    def check_against(self, reads: list[frozenset[str] | None]) -> None:
        """No assumed strategy may read what the file leaves open. One in Python may read all."""
        for player, fields in zip(self.lineup, reads, strict=True):
            for field, what in self.situation.untold(fields or frozenset()).items():
                if (fields is None or field in fields) and not is_learned(player):
                    verb = "reads" if fields else "runs as Python, so it may read"
                    raise self.document.error([Problem((), f"{player.label} {verb} {what}")])


def read_request(source: Source, overrides: Mapping[str, object] | None = None) -> AdviceRequest:
    if source in tuple(registry.built_in_games) and not Path(str(source)).exists():
        raise InputError(f"{source} is a game. Give a position file, or add --follow.")
    document = read_document(source, "position")
    try:
        override(document, overrides or {})
        setup = read_setup(document)
        own = {key: value for key, value in setup.data.items() if key not in _COMMON_KEYS}
        situation = setup.game_advice.Situation.read(own)
        position = situation.position(setup.rules, setup.players)
        return AdviceRequest(document, setup, situation, position, setup.lineup(position.mover))
    except Invalid as error:
        raise document.error(error.problems) from None


def override(document: Document, overrides: Mapping[str, object]) -> None:
    data = document.data
    for path in sorted(overrides, key=lambda path: (path != "game", path.count("."))):
        top, *keys = split_path(path)
        key, value = match(top, data) or top, plain(overrides[path])
        name = match(str(data.get(match("game", data) or "")), registry.built_in_games)
        document.overridden.append((top, *keys))
        if top == "rules" and name:
            rules = registry.built_in_games[name].rules
            data[key] = under(top, put_rule, data.get(key), tuple(keys), value, rules)
        else:
            data[key] = under(top, put, data.get(key), tuple(keys), value)


def read_setup(document: Document, other_keys: Collection[str] | None = None) -> Setup:
    """Reads the common keys. Any other must be in `other_keys`, by default the game's own."""
    given = {key.strip().lower(): value for key, value in document.data.items()}
    folder = document.path.expanduser().parent if document.path else Path()
    paths = under("plugins", plugin_paths, given.get("plugins"), folder)
    plugged_in = under("plugins", load_plugins, paths)
    game = read_game(given.get("game"), plugged_in)
    if any(match(key, document.data) for key in ("hero", "lineup", "tournament", "sweep")):
        raise invalid("this is a scenario, not a position. Give it to `simlab sweep`.")
    if not game.extras.advice:
        raise invalid("advice is for the built-in games. Try `simlab play`, and its hints.", "game")
    game_advice = game.extras.advice()
    data = known_keys(
        document.data, (*_COMMON_KEYS, *(other_keys or game_advice.Situation.model_fields))
    )
    if "players" not in data:
        raise invalid("is missing.", "players")
    players = under("players", values.whole, data["players"], game.players[0], game.players[-1])
    rules = under("rules", game.rules.read, data.get("rules") or {})

    def number(key: str, least: int, most: int) -> int | None:
        return under(key, values.whole, data[key], least, most) if key in data else None

    samples, seed = number("samples", 1, MOST_SAMPLES), number("seed", 0, 2**64 - 1) or 0
    return Setup(game, game_advice, rules, players, Library(game, plugged_in), data, samples, seed)
