"""A game's description as plain JSON, so that results open without the game's file."""

from dataclasses import replace
from typing import Any

from pydantic import Field, create_model

from simlab.errors import ResultsError
from simlab.inputs.models import RuleOptions
from simlab.kit import registry
from simlab.kit.description import Description


def encode(game: Description) -> dict[str, object]:
    defaults = game.rules().model_dump(mode="json")
    options = {name: [defaults[name], f.description] for name, f in game.rules.model_fields.items()}
    return {
        "name": game.name,
        "title": game.title,
        "round_name": game.round_name,
        "objective": game.objective,
        "decisions": game.decisions,
        "measures": game.measures,
        "measures_by_card": game.measures_by_card,
        "version": game.version,
        "is_built_in": game.is_built_in,
        "players": list(game.players),
        "options": options,
        "assumed": game.rules.ASSUMED,
    }


def decode(entry: dict[str, Any]) -> Description:
    if entry["is_built_in"]:
        if entry["name"] not in registry.built_in_games:
            raise ResultsError(
                f"these results are of a game that this simlab does not have: {entry['name']!r}"
            )
        return replace(registry.built_in_games[entry["name"]], stored_version=entry["version"])
    fields: dict[str, Any] = {
        name: (Any, Field(_hashable(default), description=description))
        for name, (default, description) in entry["options"].items()
    }
    rules = create_model("Rules", __base__=RuleOptions, **fields)
    rules.ASSUMED = tuple(entry["assumed"])
    return Description(
        name=entry["name"],
        title=entry["title"],
        round_name=entry["round_name"],
        objective=entry["objective"],
        measures=entry["measures"],
        measures_by_card=entry.get("measures_by_card", {}),
        players=range(entry["players"][0], entry["players"][-1] + 1),
        rules=rules,
        decisions=tuple(entry["decisions"]),
        stored_version=entry["version"],
    )


def rules_from(game: Description, options: dict[str, object]) -> RuleOptions:
    return game.rules.model_validate({name: _hashable(value) for name, value in options.items()})


def _hashable(value: object) -> object:
    return tuple(value) if isinstance(value, list) else value
