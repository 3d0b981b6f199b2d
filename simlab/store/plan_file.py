"""A plan as plain JSON. Its players have no code, so reading one runs nothing."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from simlab.engine.match import Match, Player, Tactic
from simlab.errors import ResultsError
from simlab.games import Game, find_game, game_names
from simlab.plan import Axis, Cell, Fixture, Plan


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
    rules = _Catalogue(lambda model: model.model_dump(mode="json"))
    players = _Catalogue(_describe_player)

    def describe_fixture(fixture: Fixture) -> dict[str, Any]:
        match = fixture.match
        shared = {"rules": rules(match.rules), "lineup": list(map(players, match.lineup))}
        return vars(fixture) | {"match": vars(match) | shared | {"kernel": None}}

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
        "game": plan.game.name,
        "grids": [[vars(axis) for axis in grid] for grid in plan.grids],
        "cells": cells,
        "source": plan.source and str(plan.source),
        "plugins": list(map(str, plan.plugins)),
    }
    whole = {"plan": described, "rules": rules.entries, "players": players.entries}
    return json.dumps(whole, separators=(",", ":")).encode()


def _describe_player(player: Player) -> dict[str, Any]:
    tactics = [vars(tactic) | {"strategy": None} for tactic in player.tactics]
    return {"label": player.label, "tactics": tactics, "budget": player.budget}


def decode(content: bytes) -> Plan:
    whole = json.loads(content)
    plan = whole["plan"]
    game = _installed(plan["game"])
    rules = [game.rules.model_validate(entry) for entry in whole["rules"]]
    players = [
        Player(**entry | {"tactics": tuple(Tactic(**tactic) for tactic in entry["tactics"])})
        for entry in whole["players"]
    ]

    def fixture_of(entry: dict[str, Any]) -> Fixture:
        match = entry["match"]
        match |= {
            "kernel": game.kernel,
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
        "game": game,
        "grids": tuple(tuple(map(axis_of, grid)) for grid in plan["grids"]),
        "cells": tuple(map(cell_of, plan["cells"])),
        "source": plan["source"] and Path(plan["source"]),
        "plugins": tuple(map(Path, plan["plugins"])),
    }
    return Plan(**plan)


def _installed(name: str) -> Game:
    if name not in game_names():
        raise ResultsError(f"these results are of a game that this simlab does not have: {name!r}")
    return find_game(name)
