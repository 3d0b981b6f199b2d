from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import simlab
from simlab.games.miss_magix import exact
from simlab.report import render
from simlab.report.study import Study
from simlab.scenario import read_plan
from tests.games.miss_magix.exact.support import RULES, SMALL, named, scenario


def sections_of(results, **replaced):
    study = Study.of(results._plan, dict(results.tables) | replaced)
    return {section.key: section for section in exact.sections(study)}


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    out = tmp_path_factory.mktemp("exact")
    sweep = {"hero": ["greedy", "nash"], "field": ["random", "nash"]}
    simlab.sweep(scenario(sweep=sweep), out=out, report=False)
    return simlab.load(out)


def test_the_report_is_rebuilt_from_the_tables(stored):
    page = render(stored._plan, stored.tables, stored.manifest)
    for title in "How exploitable", "What perfect play does", "Exact beside simulated":
        assert title in page
    against_random = stored.exact.query("field == 'random'")["best_reply_share"].iloc[0]
    assert (
        "With 2 players, nobody can win more than a fair 50.0% against nash."
        f" The best reply wins {against_random:.1%} against random."
    ) in stored.findings


def test_the_findings_give_exact_shares_in_place_of_simulated_ones(stored):
    share = stored.exact.query("hero == 'nash' and field == 'random'")["hero_win_share"].item()
    assert (
        f"With 2 players, the exact win share of nash is {share:.2%} against random and 50.00%"
        " against nash."
    ) in stored.findings
    assert not any("fair share 50%" in text for text in stored.findings)


def test_a_hero_that_cannot_be_solved_is_set_beside_the_best_reply():
    grids = [
        {"exact": [True], "field": ["random", "greedy"]},
        {"exact": [False], "hero": ["learner"], "field": ["greedy", "any_pile"]},
    ]
    results = simlab.sweep(scenario(sweep=grids))
    best = results.exact.query("field == 'greedy'")["best_reply_share"].item()
    (finding,) = sections_of(results)["nearness"].findings
    assert finding.startswith(f"With 2 players against greedy, the best reply wins {best:.1%};")
    chart = sections_of(results)["nearness"].body[0].chart
    share = results.win_rates.query("cell == 2 and role == 'hero'")["win_share"].item()
    assert chart.frame[["win_share", "best"]].to_numpy().tolist() == [[share, best]]
    assert "How near to the best reply?" in render(results._plan, results.tables, results.manifest)


def test_a_disagreement_is_called_one(stored):
    assert "agrees within chance" in sections_of(stored)["exact"].findings[-1]
    wrong = stored.exact.assign(hero_win_share=stored.exact["hero_win_share"] - [0, 0.1, 0, 0])
    *_, finding = sections_of(stored, exact=wrong)["exact"].findings
    assert "than chance explains in 1 cell, such as greedy against nash" in finding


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


@pytest.mark.parametrize("rules", RULES, ids=named)
def test_the_sections_hold_under_every_option(rules):
    sections = sections_of(simlab.sweep(scenario(rules=rules)))
    texts = [t for s in sections.values() for t in (*s.findings, *s.body) if isinstance(t, str)]
    assert set(sections) == {"exploitability", "perfect_play", "exact"}
    assert all(text and "nan" not in text and "–" not in text for text in texts)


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
    rows = sections_of(results)["exploitability"].body[-1].chart.frame
    assert sorted(rows["Against"]) == [
        f"proportional (prize {p})" for p in ("all", "all", "one", "one")
    ]
    assert "Exact beside simulated" in render(results._plan, results.tables, results.manifest)


def test_the_shipped_scenario_is_valid():
    plan = read_plan(Path(__file__).parents[4] / "scenarios" / "exact.yaml")
    assert all(cell.exact for cell in plan.cells)
