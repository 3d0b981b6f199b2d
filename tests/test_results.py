import copy
import pickle

import numpy as np
import pytest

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
        ("locks", "Miss Magix has no table 'locks'; it has cells, win_rates"),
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
