"""A table may gain columns, and a run tables. None is lost, and none changes its type."""

import json
from pathlib import Path

import pandas as pd
import pytest

import simlab
from simlab.terminal.examples import shipped_examples

HERE = Path(__file__).parent
AXES = {"games": [200], "seed": [1], "rules.die": ["3:2:1"], "hero.mistakes": [0.1]}
EVERYTHING = {"players": 2, "games": 200, "record": 5, "balance": True}


def swept(game, **scenario):
    return simlab.sweep({"game": game} | EVERYTHING | scenario).tables


def tuned():
    path = shipped_examples() / "tune_miss_magix.yaml"
    return {"win_rates": simlab.tune(path, games=30, set={"tune.generations": 1}).win_rates}


def advised(game):
    return {"moves": simlab.advise(shipped_examples() / "positions" / f"{game}.yaml").moves}


RUNS = {
    "miss_magix": lambda: swept(
        "miss_magix",
        exact=True,
        rules={"deck": [3, 3, 3]},
        field="random",
        sweep=AXES | {"hero": ["greedy"]},
    ),
    "fashion": lambda: swept(
        "fashion", hero="casual", field="robust", sweep={"hero.lock.month": [3]}
    ),
    "miss_magix_tournament": lambda: swept("miss_magix", tournament=["greedy", "random"]),
    "fashion_tournament": lambda: swept("fashion", tournament=["casual", "random"]),
    "tuning": tuned,
    "miss_magix_advice": lambda: advised("miss_magix"),
    "fashion_advice": lambda: advised("fashion"),
}


def types_of(table):
    """The type of text depends on the version of pandas."""
    return {
        name: "text" if pd.api.types.is_string_dtype(dtype) else str(dtype)
        for name, dtype in table.dtypes.items()
    }


@pytest.mark.parametrize("run", RUNS)
def test_tables_keep_their_columns_and_types(run):
    tables = RUNS[run]()
    for name, then in json.loads((HERE / "columns.json").read_text())[run].items():
        now = types_of(tables[name])
        assert {column: now.get(column) for column in then} == then, name
