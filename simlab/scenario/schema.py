"""The JSON Schema of scenario files, for editors."""

import json
import math
from typing import Any

from simlab.engine.match import MOST_BUDGET
from simlab.inputs.models import (
    FLAG,
    NUMBER_SCHEMA,
    TEXT,
    TYPED_NUMBER,
    Model,
    Schema,
    mapping_schema,
    real_number,
    whole_number,
)
from simlab.kit import registry
from simlab.kit.description import EXPERT, Description
from simlab.kit.strategy import Parameter
from simlab.learn.players import PARAMETERS
from simlab.scenario.choices import SEARCH
from simlab.scenario.library import Library
from simlab.scenario.paths import CELL_KEYS
from simlab.scenario.ranges import Tune
from simlab.scenario.seating import MOST_POOL
from simlab.scenario.settings import Settings

_SEATS = {
    "hero": "The strategy under study. It plays against copies of `field`.",
    "field": "The strategy of all the hero's rivals.",
    "lineup": "One strategy for each seat.",
    "tournament": "Strategies that meet in every line-up.",
}
_COMMON = {
    "mistakes": real_number(0, 1).schema | {"description": "The chance of a random move."},
    "never": {
        "description": "Options that it takes only if nothing else is legal, by name or number.",
        "type": ["array", "string", "integer"],
    },
    "label": TEXT.schema | {"description": "What tables and reports call it."},
}


def scenario_schema() -> Schema:
    games = list(registry.built_in_games.values())
    plugins = {"type": ["array", "string"], "items": {"type": "string"}}
    properties = {
        "game": {"type": "string", "examples": [game.name for game in games]},
        "name": TEXT.schema | {"description": "The report's title. By default the file's stem."},
        "plugins": plugins | {"description": "Python files of games and strategies. They are run."},
        **_model(Settings)["properties"],
        "rules": {"description": "Rule options that differ from the defaults."},
        **{key: {"description": description} for key, description in _SEATS.items()},
        "sweep": {
            "description": "Axes by dotted path, or a list of such grids.",
            "anyOf": [_ref("grid"), {"type": "array", "items": _ref("grid")}, {"type": "null"}],
        },
        "tune": _model(Tune) | {"description": "What `simlab tune` searches."},
    }
    definitions: Schema = {"grid": _grid()}
    for game in games:
        definitions |= _strategies(game)
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "simlab scenario",
        **mapping_schema(properties),
        "allOf": [_for_game(game) for game in games],
        "definitions": definitions,
    }


def schema_text() -> str:
    return json.dumps(scenario_schema(), indent=1) + "\n"


def _ref(name: str) -> Schema:
    return {"$ref": f"#/definitions/{name}"}


def _model(model: type[Model]) -> dict[str, Any]:
    schema = model.model_json_schema()
    for field in schema["properties"].values():
        field.pop("title", None)
        if field.get("default", 0) is None:
            del field["default"]
    return {key: value for key, value in schema.items() if key != "title"}


def _grid() -> Schema:
    steps = mapping_schema(dict.fromkeys(("from", "to", "step"), NUMBER_SCHEMA), "from", "to")
    ends = [{"required": [key]} for key in ("from", "to", "step")]
    single = [{"type": ["string", "number", "boolean"]}, {"type": "object", "not": {"anyOf": ends}}]
    return {
        "type": "object",
        "propertyNames": {"pattern": rf"^({'|'.join(CELL_KEYS)})(\.[^.]+)*$"},
        "additionalProperties": {"anyOf": [{"type": "array", "minItems": 1}, steps, *single]},
    }


def _for_game(game: Description) -> Schema:
    player, fewest, most = _ref(game.name), game.players[0], game.players[-1]
    properties = {
        "players": whole_number(fewest, most).schema,
        "rules": _model(game.rules),
        "hero": player,
        "field": player,
        "lineup": {"type": "array", "items": player, "minItems": fewest, "maxItems": most},
        "tournament": {"type": "array", "items": player, "minItems": 2, "maxItems": MOST_POOL},
    }
    is_game = {"properties": {"game": {"enum": [game.name, game.title]}}, "required": ["game"]}
    return {"if": is_game, "then": {"properties": properties}}


def _strategies(game: Description) -> Schema:
    search: Schema = {"budget": whole_number(1, MOST_BUDGET).schema, "base": _ref(game.name)}
    parts = game.decisions
    if len(parts) == 1:
        return {game.name: _part(game, parts[0], {SEARCH: search})}
    definitions: Schema = {f"{game.name}_{part}": _part(game, part, {}) for part in parts}
    name = {"enum": [*game.presets, SEARCH]}
    own = {part: _ref(f"{game.name}_{part}") for part in parts}
    lesson = {key: _parameter(parameter) for key, parameter in PARAMETERS[EXPERT].items()}
    whole = mapping_schema({"name": name} | own | search | lesson | _COMMON)
    return {game.name: {"anyOf": [name, whole]}, **definitions}


def _part(game: Description, part: str, more: dict[str, Schema]) -> Schema:
    """object name passes, since a plug-in may define it. Built-in ones have known parameters."""
    known: dict[str, Schema] = {
        name: {key: _parameter(parameter) for key, parameter in strategy.parameters.items()}
        for name, strategy in Library(game).built_in(part).items()
    }
    known |= more
    known[EXPERT]["base"] = _ref(game.name)
    name = {"type": "string", "examples": list(known)}
    cases = [
        {
            "if": {"properties": {"name": {"const": key}}, "required": ["name"]},
            "then": mapping_schema({"name": {}} | parameters | dict.fromkeys(_COMMON, True)),
        }
        for key, parameters in known.items()
    ]
    mapping = {"type": "object", "properties": {"name": name} | _COMMON, "allOf": cases}
    return {"anyOf": [name, mapping]}


def _parameter(parameter: Parameter) -> Schema:
    if parameter.kind is bool:
        return FLAG.schema
    limits = {"minimum": parameter.limits.least, "maximum": parameter.limits.most}
    number = {key: x for key, x in limits.items() if not isinstance(x, str) and math.isfinite(x)}
    kind = "integer" if parameter.kind is int else "number"
    return {"anyOf": [{"type": kind} | number, TYPED_NUMBER]}
