import random
import re
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import simlab
from simlab.analysis.frames import with_cells
from simlab.analysis.precision import half_width
from simlab.analysis.tables import build_tables, table_names
from simlab.scenario import read_plan
from tests.analysis.playing import play, tables_of

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

DUEL = {"game": "miss_magix", "players": 3, "hero": "greedy", "field": "random", "games": 600}
POOL = ["greedy", "proportional", "random"]
SCENARIOS = {
    "grids": DUEL
    | {
        "balance": True,
        "record": 20,
        "sweep": [
            {"players": [2, 4], "rules.die": ["3:2:1", "2:2:2"], "games": [1, 300]},
            {"rules.empty_duels": [False, True], "rules.display": [3], "hero.mistakes": [0, 0.5]},
        ],
    },
    "tournament": {"game": "miss_magix", "players": 2, "tournament": POOL, "games": 600},
    "fashion": {
        "game": "fashion",
        "tournament": ["casual", "random"],
        "games": 60,
        "balance": True,
        "record": 40,
        "sweep": {"players": [2, 3], "rules.months": [8, 12]},
    },
}


@cache
def swept(name):
    return simlab.sweep(SCENARIOS[name]).tables


@pytest.mark.slow
@pytest.mark.parametrize("name", SCENARIOS)
def test_tables_survive_parquet(name, tmp_path):
    plan, tables = read_plan(SCENARIOS[name]), swept(name)
    assert sorted(tables) == sorted(table_names(plan))
    front = list(dict.fromkeys(["cell", "players", *plan.columns]))
    for table in tables.values():
        assert list(table.columns[: len(front)]) == front
        assert table["cell"].is_monotonic_increasing
        table.to_parquet(tmp_path / "table.parquet", index=False)
        stored = pd.read_parquet(tmp_path / "table.parquet")
        pd.testing.assert_frame_equal(stored, table, check_exact=True)


@pytest.mark.parametrize("name", SCENARIOS)
def test_every_column_is_documented(name):
    manual = (Path(__file__).parents[2] / "docs" / "results.md").read_text()
    sections = {re.match(r"\w+", part)[0]: part for part in manual.split("### `")[1:]}
    front = {"cell", "players", *read_plan(SCENARIOS[name]).columns}
    for title, table in swept(name).items():
        assert [c for c in table if c not in front and f"`{c}`" not in sections[title]] == []


@pytest.mark.parametrize("name", SCENARIOS)
def test_the_order_of_outcomes_changes_nothing(name):
    plan = read_plan(SCENARIOS[name])
    outcomes = play(plan)
    tables = build_tables(plan, outcomes)
    random.Random(1).shuffle(outcomes)
    for title, table in build_tables(plan, outcomes).items():
        pd.testing.assert_frame_equal(table, tables[title], check_exact=True)


@pytest.mark.parametrize("name", SCENARIOS)
@pytest.mark.parametrize("seed", range(3))
def test_any_part_of_a_run_can_be_tabulated(name, seed):
    plan, chance = read_plan(SCENARIOS[name]), random.Random(seed)
    kept = [
        each if chance.random() < 0.5 else replace(each, deals=0, counts=0 * each.counts)
        for each in play(plan)
    ]
    tables = build_tables(plan, kept)
    cells = tables["cells"]
    assert len(cells) == len(plan.cells)
    main = [each for each in kept if each.fixture.purpose == "main"]
    assert cells["games"].sum() == sum(each.deals * each.cell.players for each in main)
    unfinished = {each.cell.index for each in kept if not each.deals}
    assert set(cells.query("stopped_by == 'interruption'")["cell"]) == unfinished
    assert set(tables["win_rates"]["cell"]) == {each.cell.index for each in main if each.deals}
    assert tables["win_rates"]["win_share"].notna().all()


def test_a_run_that_played_nothing_has_only_its_cells():
    tables = build_tables(read_plan(DUEL), [])
    assert list(tables) == ["cells"]
    assert tables["cells"][["games", "stopped_by"]].values.tolist() == [[0, "interruption"]]


def test_axes_have_natural_types():
    cells = tables_of(SCENARIOS["grids"])["cells"]
    assert cells["players"].dtype == cells["rules_display"].dtype == np.int64
    assert cells["hero_mistakes"].dtype == float
    assert cells.query("rules_empty_duels == True")["cell"].tolist() == [10, 11]
    assert cells[["games_asked", "games"]].values[:2].tolist() == [[1, 2], [300, 300]]


@pytest.mark.parametrize("value", [3, 0.5, True, "text"])
def test_an_axis_that_a_cell_lacks_is_missing(value, tmp_path):
    plan = read_plan(DUEL | {"sweep": {"seed": [1, 2]}})
    given = zip(plan.cells, [value, None], strict=True)
    plan = replace(plan, cells=tuple(replace(cell, values={"seed": v}) for cell, v in given))
    table = with_cells(plan, {"cell": np.arange(2)})
    assert table["seed"][0] == value and table["seed"].isna().tolist() == [False, True]
    table.to_parquet(tmp_path / "table.parquet")
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "table.parquet"), table)


def test_a_large_seed_is_not_rounded():
    plan = read_plan(DUEL | {"sweep": [{"seed": [2**60 + 1]}, {"players": [2]}]})
    table = with_cells(plan, pd.DataFrame({"cell": [1, 0], "answer": ["b", "a"]}))
    assert table["seed"][0] == 2**60 + 1
    assert table["answer"].tolist() == ["a", "b"]


@pytest.mark.parametrize(
    "seating",
    [
        {"hero": "greedy", "field": "proportional"},
        {"lineup": ["greedy", "random", "greedy"], "rotate_seats": False},
    ],
)
def test_figures_equal_those_of_the_recorded_games(seating):
    results = simlab.sweep(
        {"game": "miss_magix", "players": 3, "games": 900, "record": 900} | seating
    )
    games, share = results.games, results.games["win_share"]
    games = games.assign(sole_win_rate=share == 1, tie_rate=(share > 0) & (share < 1))
    figures = ["win_share", "sole_win_rate", "tie_rate", "mean_score"]
    expected = games.rename(columns={"score": "mean_score"}).groupby("role")[figures].mean()
    pd.testing.assert_frame_equal(
        results.win_rates.set_index("role")[figures].sort_index(), expected
    )
    assert results.win_rates["games"].tolist() == [900, 900]
    by_seat = games.groupby("seat")["win_share"].mean()
    assert results.seats["win_share"].tolist() == pytest.approx(by_seat.tolist())
    cell = results.cells.iloc[0]
    assert cell["mean_rounds"] == pytest.approx(games["rounds"].mean())
    assert cell["tie_rate"] == pytest.approx(games.groupby("game")["tie_rate"].any().mean())
    totals = results.batches.groupby("role")[["wins", "games"]].sum()
    assert (totals["wins"] / totals["games"]).tolist() == pytest.approx(list(expected["win_share"]))


def test_the_fields_interval_mirrors_the_heros():
    hero, field = tables_of(DUEL | {"games": 9})["win_rates"].itertuples()
    assert (field.ci_low, field.ci_high) == pytest.approx(
        ((1 - hero.ci_high) / 2, (1 - hero.ci_low) / 2)
    )


def test_cells_say_why_they_stopped():
    plan = read_plan(DUEL | {"sweep": [{"precision": [0.1, 0.001]}, {"players": [2]}]})
    outcomes = play(plan)
    tables = build_tables(plan, outcomes)
    assert tables["cells"]["stopped_by"].tolist() == ["precision", "ceiling", "games"]
    shown = pd.concat([tables["win_rates"], tables["seats"]]).eval("width = ci_high - ci_low")
    widest = (shown.groupby("cell")["width"].max() / 2).tolist()
    assert [half_width([each]) for each in outcomes] == tables["cells"]["half_width"].tolist()
    assert tables["cells"]["half_width"].tolist() == pytest.approx(widest)
    assert half_width([replace(outcomes[0], deals=0)]) == np.inf
