"""Reads a position file. What the table looks like is for each game's `advice` module to read."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from simlab.engine.match import Player
from simlab.engine.trials import Position
from simlab.inputs import values
from simlab.inputs.names import known_keys, match
from simlab.inputs.problems import Invalid, Problem, invalid, under
from simlab.kit.description import Description
from simlab.scenario.document import Document, Source, read_document
from simlab.scenario.library import Library
from simlab.scenario.planning import read_game
from simlab.scenario.players import read_player
from simlab.scenario.plugins import load_plugins, plugin_paths

MOST_SAMPLES = 100_000_000
_COMMON_KEYS = "game", "players", "rules", "plugins", "rivals", "me", "samples", "seed"


@dataclass(frozen=True)
class Question:
    document: Document
    game: Description
    rules: Any
    players: int
    position: Position
    situation: Any  # the game's model of the file
    me: Player
    rival: Player
    samples: int | None
    seed: int

    @property
    def words(self) -> Any:
        """The game's module `advice`."""
        assert self.game.extras.advice
        return self.game.extras.advice()

    @property
    def lineup(self) -> tuple[Player, ...]:
        mover = self.position.mover
        return tuple(self.me if seat == mover else self.rival for seat in range(self.players))

    def check_against(self, reads: list[frozenset[str] | None]) -> None:
        """No assumed strategy may read what the file leaves open. One in Python may read all."""
        for player, fields in zip(self.lineup, reads, strict=True):
            for field, what in self.situation.untold(fields or frozenset()).items():
                if fields is None or field in fields:
                    verb = "reads" if fields else "has compiled=False, so it may read"
                    raise self.document.error([Problem((), f"{player.label} {verb} {what}")])


def read_question(source: Source) -> Question:
    document = read_document(source, "position")
    try:
        return _read(document)
    except Invalid as error:
        raise document.error(error.problems) from None


def _read(document: Document) -> Question:
    given = {key.strip().lower(): value for key, value in document.data.items()}
    folder = document.path.expanduser().parent if document.path else Path()
    paths = under("plugins", plugin_paths, given.get("plugins"), folder)
    plugged_in = under("plugins", load_plugins, paths)
    game = read_game(given.get("game"), plugged_in)
    if any(match(key, document.data) for key in ("hero", "lineup", "tournament", "sweep")):
        raise invalid("this is a scenario, not a position. Give it to `simlab sweep`.")
    if not game.extras.advice:
        raise invalid("advice is for the built-in games. Try `simlab play`, and its hints.", "game")
    words = game.extras.advice()
    data = known_keys(document.data, (*_COMMON_KEYS, *words.Situation.model_fields))
    if "players" not in data:
        raise invalid("is missing.", "players")
    players = under("players", values.whole, data["players"], game.players[0], game.players[-1])
    rules = under("rules", game.rules.read, data.get("rules") or {})
    situation = words.Situation.read({k: v for k, v in data.items() if k not in _COMMON_KEYS})
    position = situation.position(rules, players)
    library = Library(game, plugged_in)

    def player(key: str) -> Player:
        chosen = data.get(key) or words.usual_strategy(rules, players)
        found = under(key, read_player, chosen, library, rules)
        if found.budget:
            raise invalid("rollout is too slow to play games out with. Name its base.", key)
        return found

    def number(key: str, least: int, most: int) -> int | None:
        return under(key, values.whole, data[key], least, most) if key in data else None

    samples, seed = number("samples", 1, MOST_SAMPLES), number("seed", 0, 2**64 - 1) or 0
    me, rival = player("me"), player("rivals")
    return Question(document, game, rules, players, position, situation, me, rival, samples, seed)
