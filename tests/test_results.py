import copy
import pickle

import numpy as np
import pytest
from scipy import stats

import simlab
from simlab.errors import InputError

MARKUP = "<script>alert($x$)</script>"
SCENARIO = {
    "game": "miss_magix",
    "name": MARKUP,
    "players": 2,
    "games": 1000,
    "field": {"name": "random", "label": MARKUP},
    "sweep": {"hero": ["greedy", "random"]},
}


@pytest.fixture(scope="module")
def results():
    return simlab.sweep(SCENARIO)


def test_tables_are_attributes(results):
    assert results.win_rates is results.tables["win_rates"]
    assert {"duels", "compare"} <= set(dir(results))
    assert results.manifest["game"] == "miss_magix" and not results.partial


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("games", "record: "),
        ("balance", "balance: true"),
        ("winrates", "did you mean 'win_rates'"),
        ("locks", "Miss Magix .*no table 'locks'.* cells, win_rates"),
    ],
)
def test_a_missing_table_is_explained(results, name, advice):
    with pytest.raises(AttributeError, match=advice):
        getattr(results, name)


def test_displays_summarise_and_escape(results):
    assert "Miss Magix, 2,000 games in 2 cells" in repr(results)
    page = results._repr_html_()
    assert "<script" not in page and page.count("&lt;script&gt;") == 3


def test_a_partial_run_says_so(results):
    partial = copy.copy(results)
    partial.partial, partial.tables = True, {"cells": results.cells}
    assert "partial" in repr(partial) and "partial" in partial._repr_html_()
    with pytest.raises(InputError, match="interrupted"):
        partial.compare(0, 1)


def test_compare(results):
    found = results.compare(np.int64(0), 1.0, role="hero")
    first, second = results.win_rates.query("role == 'hero'")["win_share"]
    assert found == results.compare(0, 1)
    assert found.difference == pytest.approx(first - second)
    assert found.distinct and "they differ" in str(found)
    assert results.compare(0, 1, "field").difference == pytest.approx(second - first)


@pytest.mark.parametrize("cell", [2, -1, 0.5, "greedy", None, True, float("nan")])
def test_compare_refuses_what_is_no_cell(results, cell):
    with pytest.raises(InputError, match="numbered from 0 to 1"):
        results.compare(0, cell)


FASHION = {"game": "fashion", "players": 3, "hero": "robust", "field": "casual", "balance": True}


@pytest.fixture(scope="module")
def two_runs():
    scenario = FASHION | {"games": 3 * 64 * 40, "record": 3 * 64 * 40}
    return simlab.sweep(scenario), simlab.sweep(scenario | {"rules": {"months": 8}})


def by_batch(results, measure):
    """From the recorded games, which share no code with the sums."""
    games = results.games.assign(batch=results.games["game"] // 3 % 64)
    if measure == "tie_rate":
        return (games.groupby(["batch", "game"])["win_share"].max() < 1).groupby("batch").mean()
    return games.query("role == 'field'").groupby("batch")[measure.removeprefix("mean_")].mean()


@pytest.mark.slow
@pytest.mark.parametrize("measure", ["win_share", "mean_score", "tie_rate"])
def test_a_cell_of_another_run_is_compared_by_a_paired_test(two_runs, measure):
    first, second = two_runs
    role = None if measure == "tie_rate" else "field"
    found = first.compare(0, 0, role, other=second, measure=measure)
    a, b = by_batch(first, measure), by_batch(second, measure)
    assert (found.share_a, found.share_b) == pytest.approx((a.mean(), b.mean()))
    error = np.hypot(stats.sem(a - b), 2**0.5 / (64 * 40))  # with one more deal going each way
    assert (found.ci_low, found.ci_high) == pytest.approx(
        stats.t.interval(0.95, 63, (a - b).mean(), error)
    )
    assert ("%" in str(found).split("(")[0]) == (measure != "mean_score")


@pytest.mark.slow
@pytest.mark.parametrize(
    "measure", ["seat_advantage", "comeback_rate", "skill_edge", "mean_rounds"]
)
def test_compared_measures_are_those_of_the_balance_table(two_runs, measure):
    found = two_runs[0].compare(0, 0, other=two_runs[1], measure=measure)
    values = [
        r.balance.set_index("measure")["value"][measure.removeprefix("mean_")] for r in two_runs
    ]
    assert [found.share_a, found.share_b] == pytest.approx(values)
    assert found.ci_low <= values[0] - values[1] <= found.ci_high


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"measure": "ties"}, "no measure 'ties'.* win_share, mean_score, tie_rate"),
        ({"measure": ["tie_rate"]}, "no measure"),
        ({"measure": "tie_rate", "role": "hero"}, "leave out the role"),
        ({"measure": "comeback_rate"}, "needs `balance: true`"),
        ({"other": "reports/first"}, "simlab.load"),
    ],
)
def test_compare_names_what_is_wrong(results, options, message):
    with pytest.raises(InputError, match=message):
        results.compare(0, 1, **options)


def test_results_without_the_newer_sums_compare_win_shares_and_ask_for_a_new_run(results):
    tables = {name: table for name, table in results.tables.items() if name != "cell_batches"}
    old = simlab.Results(
        results._plan, tables | {"batches": results.batches.drop(columns="score")}, {}
    )
    assert results.compare(0, 1, other=old) == results.compare(0, 1)
    with pytest.raises(InputError, match="Run the sweep again"):
        old.compare(0, 1, measure="mean_score")


@pytest.mark.parametrize(
    ("name", "advice"), [("x.pdf", "Print"), ("x.XLSX", "pandas"), ("x.png", "figures")]
)
def test_a_report_is_not_written_under_the_name_of_another_format(results, tmp_path, name, advice):
    with pytest.raises(InputError, match=f"x.html.*{advice}"):
        results.report(tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_report_writes_a_page(results, tmp_path):
    path = results.report(tmp_path / "new" / "page.html")
    assert "greedy" in path.read_text() and MARKUP not in path.read_text()
    with pytest.raises(InputError, match="is a folder"):
        results.report(tmp_path)
    with pytest.raises(InputError, match="cannot write"):
        results.report(path / "page.html")


def test_loaded_results_can_be_pickled(tmp_path):
    simlab.sweep(SCENARIO, out=tmp_path / "run", report=False)
    loaded = simlab.load(tmp_path / "run")
    assert pickle.loads(pickle.dumps(loaded)).win_rates.equals(loaded.win_rates)
