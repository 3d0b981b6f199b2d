from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import simlab
from simlab.games.miss_magix import exact
from simlab.scenario import read_plan
from tests.games.miss_magix.exact.support import RULES, SMALL, named, scenario
from tests.report.runs import charts, column, sections_of


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    out = tmp_path_factory.mktemp("exact")
    sweep = {"hero": ["greedy", "nash"], "field": ["random", "nash"]}
    simlab.sweep(scenario(sweep=sweep), out=out, report=False)
    return simlab.load(out)


def test_the_report_opens_with_the_field_that_is_hardest_to_beat(stored):
    opening = stored._outline().opening
    against_random = stored.exact.query("field == 'random'")["best_reply_share"].iloc[0]
    assert "50.0% against nash" in opening.answer
    assert column(opening.table, "Best reply wins") == ["50.0%", f"{against_random:.1%}"]


def test_exact_shares_stand_beside_the_simulated_ones(stored):
    exact_shares = [f"{share:.2%}" for share in stored.exact["hero_win_share"]]
    assert column(sections_of(stored)["exact"].table, "Exact") == exact_shares


def test_a_hero_that_cannot_be_solved_is_set_beside_the_best_reply():
    grids = [
        {"exact": [True], "field": ["random", "greedy"]},
        {"exact": [False], "hero": ["learner"], "field": ["greedy", "any_pile"]},
    ]
    results = simlab.sweep(scenario(sweep=grids))
    best = results.exact.query("field == 'greedy'")["best_reply_share"].item()
    (row,) = sections_of(results)["nearness"].table.rows
    assert (row["Table"], row["Best reply"]) == ("learner", f"{best:.1%}")


def test_a_disagreement_is_called_one(stored):
    assert not sections_of(stored)["exact"].warnings
    wrong = stored.exact.assign(hero_win_share=stored.exact["hero_win_share"] - [0, 0.1, 0, 0])
    section = sections_of(simlab.Results(stored._plan, stored.tables | {"exact": wrong}, {}))[
        "exact"
    ]
    assert section.warnings
    assert ["disagrees" in row["Played"] for row in section.table.rows] == [0, 1, 0, 0]


def test_perfect_play_is_consistent(stored):
    rows = stored.perfect_play
    assert np.allclose(rows[["largest_pile", "smaller_pile", "absent_colour"]].sum(axis=1), 1)
    visits = rows.set_index(["shape", "lead", "banned", "rival_banned"])["visits"]
    for (shape, lead, mine, rivals), count in visits[visits > 1e-6].items():
        assert visits[shape, -lead, rivals, mine] == pytest.approx(count, rel=1e-4)


def test_perfect_play_is_worked_out_once(stored):
    told = []
    again = exact.tables(read_plan(stored.manifest["scenario"]), told.append)
    assert not [detail for detail in told if "perfect play" in detail]
    pd.testing.assert_frame_equal(again["perfect_play"], stored.perfect_play)


@pytest.mark.parametrize("name", ["exact.parquet", "perfect_play.parquet"])
def test_a_strangers_table_is_refused_before_any_game(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(simlab.ResultsError, match=f"{name} was not written by simlab"):
        simlab.sweep(scenario(), out=tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_one_round_of_perfect_play_meets_the_opening_displays():
    rows = simlab.sweep(scenario(rules=SMALL | {"max_rounds": 1})).perfect_play
    # Of the 56 ways to draw 3 of 3 + 3 + 2 cards.
    expected = {"1-1-1": 18 / 56, "2-1-0": 36 / 56, "3-0-0": 2 / 56}
    assert dict(zip(rows["shape"], rows["visits"], strict=True)) == pytest.approx(expected)
    assert rows["largest_pile"].tolist() == pytest.approx([1, 1, 1])


@pytest.mark.slow
@pytest.mark.parametrize("rules", RULES, ids=named)
def test_the_sections_hold_under_every_option(rules):
    sections = sections_of(simlab.sweep(scenario(rules=rules)))
    assert set(sections) >= {"exploitability", "perfect_play", "exact"}
    assert not [s.answer for s in sections.values() if "nan" in s.answer or "–" in s.answer]


def test_cells_that_differ_in_anything_are_told_apart():
    sweep = {
        "players": [2, 3],
        "rules.prize": ["all", "one"],
        "seed": [1, 2],
        "exact": [True, False],
    }
    results = simlab.sweep(scenario(sweep=sweep))
    assert len(results.exact) == 8
    assert results.perfect_play["cell"].nunique() == 2
    (chart,) = charts(sections_of(results)["exploitability"])
    expected = [f"{n} players, prize {prize}" for n in (2, 3) for prize in ("all", "one")]
    assert sorted(chart.rows["x"]) == expected


def test_the_shipped_scenario_is_valid():
    plan = read_plan(Path(__file__).parents[4] / "scenarios" / "exact.yaml")
    assert all(cell.exact for cell in plan.cells)
