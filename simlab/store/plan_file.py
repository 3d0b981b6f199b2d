"""A plan as plain JSON. Its players have no code, so reading one runs nothing.

Every key is spelt out here, so that renaming a field of the plan cannot change what is stored.
Games, rules and players are listed once, and cells refer to them by number.
"""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from simlab.engine.match import Match, Part, Player
from simlab.inputs.models import RuleOptions
from simlab.kit.description import Description
from simlab.plan import Axis, Cell, Fixture, Plan
from simlab.store import format_1, game_entry

Entry = dict[str, Any]


class _Catalogue:
    """Gives each thing a number, and describes it once."""

    def __init__(self, describe: Callable[..., Entry]) -> None:
        self.entries: list[Entry] = []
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

    def plan(self, plan: Plan) -> Entry:
        return {
            "name": plan.name,
            "cells": list(map(self._cell, plan.cells)),
            "game": self.games.number(plan.game),
            "seed": plan.seed,
            "grids": [[{"path": a.path, "values": a.values} for a in grid] for grid in plan.grids],
            "document": plan.document,
            "source": plan.source and str(plan.source),
            "plugins": list(map(str, plan.plugins)),
        }

    def _cell(self, cell: Cell) -> Entry:
        return {
            "index": cell.index,
            "grid": cell.grid,
            "values": cell.values,
            "players": cell.players,
            "rules": self.rules.number(cell.rules, cell.game),
            "seating": cell.seating,
            "entrants": list(map(self.players.number, cell.entrants)),
            "fixtures": list(map(self._fixture, cell.fixtures)),
            "precision": cell.precision,
            "record": cell.record,
            "exact": cell.exact,
            "balance": cell.balance,
            "decisions": cell.decisions,
            "reversals": cell.reversals,
            "worth": cell.worth,
        }

    def _fixture(self, fixture: Fixture) -> Entry:
        return {
            "match": self._match(fixture.match),
            "deals": fixture.deals,
            "role_names": fixture.role_names,
            "purpose": fixture.purpose,
            "weight": fixture.weight,
        }

    def _match(self, match: Match) -> Entry:
        return {
            "game": self.games.number(match.game),
            "rules": self.rules.number(match.rules, match.game),
            "lineup": list(map(self.players.number, match.lineup)),
            "roles": match.roles,
            "seed": match.seed,
            "rotate": match.rotate,
            "follows_race": match.follows_race,
            "compiled": match.compiled,
            "worked_out": match.worked_out,
        } | ({"teams": match.sides} if match.has_teams else {})

    def _rules(self, rules: RuleOptions, game: Description) -> Entry:
        return {"game": self.games.number(game), "options": rules.model_dump(mode="json")}

    @staticmethod
    def _player(player: Player) -> Entry:
        parts = [
            {
                "name": part.name,
                "version": part.version,
                "parameters": part.parameters,
                "mistakes": part.mistakes,
                "hides_built_in": part.hides_built_in,
                "summary": part.summary,
                "never": part.never,
            }
            for part in player.parts
        ]
        return {"label": player.label, "parts": parts, "budget": player.budget}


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
    """Keys that are read with a default are missing in earlier formats."""

    format: int
    games: list[Description]
    rules: list[RuleOptions]
    players: list[Player]

    def plan(self, entry: Entry) -> Plan:
        return Plan(
            name=entry["name"],
            game=self.games[entry["game"]],
            seed=entry["seed"],
            grids=tuple(
                tuple(Axis(path=axis["path"], values=tuple(axis["values"])) for axis in grid)
                for grid in entry["grids"]
            ),
            cells=tuple(map(self._cell, entry["cells"])),
            document=entry["document"],
            source=entry["source"] and Path(entry["source"]),
            plugins=tuple(map(Path, entry["plugins"])),
        )

    def _cell(self, entry: Entry) -> Cell:
        return Cell(
            index=entry["index"],
            grid=entry["grid"],
            values=entry["values"],
            players=entry["players"],
            rules=self.rules[entry["rules"]],
            seating=entry["seating"],
            entrants=tuple(self.players[number] for number in entry["entrants"]),
            fixtures=tuple(map(self._fixture, entry["fixtures"])),
            precision=entry["precision"],
            record=entry["record"],
            exact=entry["exact"],
            balance=entry["balance"],
            decisions=entry.get("decisions", False),
            reversals=entry.get("reversals", False),
            worth=entry.get("worth"),
        )

    def _fixture(self, entry: Entry) -> Fixture:
        return Fixture(
            match=self._match(entry["match"]),
            deals=entry["deals"],
            role_names=tuple(entry["role_names"]),
            purpose=entry["purpose"],
            weight=entry["weight"],
        )

    def _match(self, entry: Entry) -> Match:
        return Match(
            game=self.games[entry["game"]],
            rules=self.rules[entry["rules"]],
            lineup=tuple(self.players[number] for number in entry["lineup"]),
            roles=tuple(entry["roles"]),
            seed=entry["seed"],
            rotate=entry["rotate"],
            follows_race=entry["follows_race"],
            compiled=entry.get("compiled", True),
            worked_out=entry.get("worked_out", ""),
            stored_format=self.format,
            stored_teams=tuple(map(tuple, entry.get("teams", ()))),
        )


def _player_from(entry: Entry) -> Player:
    parts = tuple(
        Part(
            name=part["name"],
            version=part["version"],
            parameters=part["parameters"],
            mistakes=part["mistakes"],
            hides_built_in=part.get("hides_built_in", False),
            summary=part.get("summary", ""),
            never=None if part.get("never") is None else tuple(part["never"]),
        )
        for part in entry["parts"]
    )
    return Player(label=entry["label"], parts=parts, budget=entry["budget"])


def decode(content: bytes, manifest: Mapping[str, Any]) -> Plan:
    whole = json.loads(content)
    if manifest["format"] == 1:
        whole = format_1.plan(whole, manifest["engine"])
    games = list(map(game_entry.decode, whole["games"]))
    rules = [game_entry.rules_from(games[each["game"]], each["options"]) for each in whole["rules"]]
    players = list(map(_player_from, whole["players"]))
    return _Reader(manifest["format"], games, rules, players).plan(whole["plan"])
