"""A plan as plain JSON. Its players have no code, so reading one runs nothing.

Games, rules and players are listed once, and cells refer to them by number.
"""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from simlab.engine.match import Match, Part, Player
from simlab.inputs.models import RuleOptions
from simlab.kit.description import Description
from simlab.plan import Axis, Cell, Fixture, Plan
from simlab.store import format_1, game_entry

_T = TypeVar("_T")
# The stored format: the fields that are kept of each class. Do not rename one. If an earlier format
# lacks a key, the field gets its default.
_KEYS: dict[type, str] = {
    Plan: "name cells game seed grids document source plugins",
    Axis: "path values",
    Cell: "index grid values players rules seating entrants fixtures "
    "precision record exact balance decisions reversals worth",
    Fixture: "match deals role_names purpose weight",
    Match: "game rules lineup roles seed rotate follows_race compiled worked_out",
    Player: "label parts budget",
    Part: "name version parameters mistakes hides_built_in summary never",
}


def _entry(thing: object, **converted: object) -> dict[str, object]:
    """An object's stored fields. `converted` gives those that JSON cannot hold as they are."""
    return {key: getattr(thing, key) for key in _KEYS[type(thing)].split()} | converted


def _built(kind: type[_T], entry: Mapping[str, object], **converted: object) -> _T:
    """The reverse of `_entry`."""
    return kind(**{key: entry[key] for key in _KEYS[kind].split() if key in entry} | converted)


class _Catalogue:
    """Gives each thing a number, and describes it once."""

    def __init__(self, describe: Callable[..., object]) -> None:
        self.entries: list[object] = []
        self._describe = describe
        self._numbers: dict[int, int] = {}

    def number(self, thing: object, *context: object) -> int:
        if id(thing) not in self._numbers:
            self._numbers[id(thing)] = len(self.entries)
            self.entries.append(self._describe(thing, *context))
        return self._numbers[id(thing)]


class _Writer:
    def __init__(self) -> None:
        self.games = _Catalogue(game_entry.encode)
        self.rules = _Catalogue(self._rules)
        self.players = _Catalogue(self._player)

    def plan(self, plan: Plan) -> dict[str, object]:
        return _entry(
            plan,
            cells=list(map(self._cell, plan.cells)),
            game=self.games.number(plan.game),
            grids=[list(map(_entry, grid)) for grid in plan.grids],
            source=plan.source and str(plan.source),
            plugins=list(map(str, plan.plugins)),
        )

    def _cell(self, cell: Cell) -> dict[str, object]:
        return _entry(
            cell,
            rules=self.rules.number(cell.rules, cell.game),
            entrants=list(map(self.players.number, cell.entrants)),
            fixtures=[_entry(each, match=self._match(each.match)) for each in cell.fixtures],
        )

    def _match(self, match: Match) -> dict[str, object]:
        entry = _entry(
            match,
            game=self.games.number(match.game),
            rules=self.rules.number(match.rules, match.game),
            lineup=list(map(self.players.number, match.lineup)),
        )
        return entry | {"teams": match.sides} if match.has_teams else entry

    def _rules(self, rules: RuleOptions, game: Description) -> dict[str, object]:
        return {"game": self.games.number(game), "options": rules.model_dump(mode="json")}

    @staticmethod
    def _player(player: Player) -> dict[str, object]:
        return _entry(player, parts=list(map(_entry, player.parts)))


def encode(plan: Plan) -> bytes:
    writer = _Writer()
    whole = {
        "plan": writer.plan(plan),
        "rules": writer.rules.entries,
        "players": writer.players.entries,
        "games": writer.games.entries,
    }
    return json.dumps(whole, separators=(",", ":")).encode()


@dataclass(frozen=True)
class _Reader:
    format: int
    games: list[Description]
    rules: list[RuleOptions]
    players: list[Player]

    def plan(self, entry: dict[str, Any]) -> Plan:
        return _built(
            Plan,
            entry,
            game=self.games[entry["game"]],
            grids=tuple(
                tuple(Axis(axis["path"], tuple(axis["values"])) for axis in grid)
                for grid in entry["grids"]
            ),
            cells=tuple(map(self._cell, entry["cells"])),
            source=entry["source"] and Path(entry["source"]),
            plugins=tuple(map(Path, entry["plugins"])),
        )

    def _cell(self, entry: dict[str, Any]) -> Cell:
        fixtures = tuple(
            _built(Fixture, f, match=self._match(f["match"]), role_names=tuple(f["role_names"]))
            for f in entry["fixtures"]
        )
        entrants = tuple(self.players[number] for number in entry["entrants"])
        rules = self.rules[entry["rules"]]
        return _built(Cell, entry, rules=rules, entrants=entrants, fixtures=fixtures)

    def _match(self, entry: dict[str, Any]) -> Match:
        return _built(
            Match,
            entry,
            game=self.games[entry["game"]],
            rules=self.rules[entry["rules"]],
            lineup=tuple(self.players[number] for number in entry["lineup"]),
            roles=tuple(entry["roles"]),
            stored_format=self.format,
            stored_teams=tuple(map(tuple, entry.get("teams", ()))),
        )


def _player_from(entry: dict[str, Any]) -> Player:
    parts = tuple(
        _built(Part, part, never=None if part.get("never") is None else tuple(part["never"]))
        for part in entry["parts"]
    )
    return _built(Player, entry, parts=parts)


def decode(content: bytes, manifest: Mapping[str, Any]) -> Plan:
    whole = json.loads(content)
    if manifest["format"] == 1:
        whole = format_1.plan(whole, manifest["engine"])
    games = list(map(game_entry.decode, whole["games"]))
    rules = [game_entry.rules_from(games[each["game"]], each["options"]) for each in whole["rules"]]
    players = list(map(_player_from, whole["players"]))
    return _Reader(manifest["format"], games, rules, players).plan(whole["plan"])
