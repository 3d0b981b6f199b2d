import json
from pathlib import Path

import pytest
from jsonschema import Draft7Validator
from ruamel.yaml import YAML

from simlab.scenario import read_plan
from simlab.scenario.schema import scenario_schema
from tests.scenario.samples import FASHION, MAGIX

ROOT = Path(__file__).parents[2]
SCHEMA = scenario_schema()


def complaints(text):
    return [e.message for e in Draft7Validator(SCHEMA).iter_errors(YAML(typ="safe").load(text))]


def test_the_published_schema_is_current():
    published = json.loads((ROOT / "docs" / "scenario.schema.json").read_text("utf-8"))
    Draft7Validator.check_schema(published)
    assert published == SCHEMA, "copy the schema that `simlab init` writes to docs/"


@pytest.mark.parametrize("path", sorted((ROOT / "scenarios").glob("*.yaml")), ids=lambda p: p.name)
def test_shipped_scenarios_are_valid(path):
    assert complaints(path.read_text("utf-8")) == []
    assert read_plan(path).cells


@pytest.mark.parametrize(
    "text",
    [
        MAGIX + "gmaes: 5",
        MAGIX + "games: -3",
        MAGIX + "rules: {months: 12}",
        MAGIX + "rules: {die: [3, 2]}",
        MAGIX + "sweep: {players: []}",
        MAGIX + "sweep: {power: [1]}",
        MAGIX.replace("players: 2", "players: 5"),
        MAGIX.replace("greedy", "{name: greedy, power: 2}"),
        FASHION.replace("robust", "{name: robust, lock: {name: fixed, month: 0}}"),
        FASHION.replace("robust", "tactical"),
    ],
)
def test_an_editor_flags_what_simlab_refuses(refusal, text):
    assert complaints(text)
    assert refusal(text)
