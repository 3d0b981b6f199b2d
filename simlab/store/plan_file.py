"""A plan as plain JSON. Its players have no code, so reading one runs nothing."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from simlab.engine.match import Match, Part, Player
from simlab.plan import Axis, Cell, Fixture, Plan
from simlab.store import format_1, game_entry


class _Catalogue:
    """Things that many cells share are written once, and referred to by number."""

    def __init__(self, describe: Callable[[Any], Any]) -> None:
        self.entries: list[Any] = []
        self._describe = describe
        self._numbers: dict[int, int] = {}

    def __call__(self, thing: Any) -> int:
        if id(thing) not in self._numbers:
            self._numbers[id(thing)] = len(self.entries)
            self.entries.append(self._describe(thing))
        return self._numbers[id(thing)]


def encode(plan: Plan) -> bytes:
    games = _Catalogue(game_entry.encode)
    game_of = {id(cell.rules): cell.game for cell in plan.cells}
    rules = _Catalogue(
        lambda model: {"game": games(game_of[id(model)]), "options": model.model_dump(mode="json")}
    )
    players = _Catalogue(_describe_player)

    def describe_fixture(fixture: Fixture) -> dict[str, Any]:
        match = fixture.match
        shared = {"rules": rules(match.rules), "lineup": list(map(players, match.lineup))}
        return vars(fixture) | {"match": vars(match) | shared | {"game": games(match.game)}}

    cells = [
        vars(cell)
        | {
            "rules": rules(cell.rules),
            "entrants": list(map(players, cell.entrants)),
            "fixtures": list(map(describe_fixture, cell.fixtures)),
        }
        for cell in plan.cells
    ]
    described = vars(plan) | {
        "game": games(plan.game),
        "grids": [[vars(axis) for axis in grid] for grid in plan.grids],
        "cells": cells,
        "source": plan.source and str(plan.source),
        "plugins": list(map(str, plan.plugins)),
    }
    whole = {
        "plan": described,
        "rules": rules.entries,
        "players": players.entries,
        "games": games.entries,
    }
    return json.dumps(whole, separators=(",", ":")).encode()


def _describe_player(player: Player) -> dict[str, Any]:
    parts = [vars(part) | {"strategy": None} for part in player.parts]
    return {"label": player.label, "parts": parts, "budget": player.budget}


def decode(content: bytes, manifest: Mapping[str, Any]) -> Plan:
    whole = json.loads(content)
    if manifest["format"] == 1:
        whole = format_1.plan(whole, manifest["engine"])
    plan = whole["plan"]
    games = list(map(game_entry.decode, whole["games"]))
    rules = [
        game_entry.rules_from(games[entry["game"]], entry["options"]) for entry in whole["rules"]
    ]
    players = [
        Player(**entry | {"parts": tuple(Part(**part) for part in entry["parts"])})
        for entry in whole["players"]
    ]

    def fixture_of(entry: dict[str, Any]) -> Fixture:
        match = entry["match"]
        match |= {
            "game": games[match["game"]],
            "rules": rules[match["rules"]],
            "lineup": tuple(players[number] for number in match["lineup"]),
            "roles": tuple(match["roles"]),
        }
        entry |= {"match": Match(**match), "role_names": tuple(entry["role_names"])}
        return Fixture(**entry)

    def cell_of(entry: dict[str, Any]) -> Cell:
        entry |= {
            "rules": rules[entry["rules"]],
            "entrants": tuple(players[number] for number in entry["entrants"]),
            "fixtures": tuple(map(fixture_of, entry["fixtures"])),
        }
        return Cell(**entry)

    def axis_of(entry: dict[str, Any]) -> Axis:
        entry["values"] = tuple(entry["values"])
        return Axis(**entry)

    plan |= {
        "game": games[plan["game"]],
        "grids": tuple(tuple(map(axis_of, grid)) for grid in plan["grids"]),
        "cells": tuple(map(cell_of, plan["cells"])),
        "source": plan["source"] and Path(plan["source"]),
        "plugins": tuple(map(Path, plan["plugins"])),
    }
    return Plan(**plan)
