import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import simlab
from simlab.cli import main

HERE = Path(__file__).parent
INTERRUPTED = ["miss_magix", "fashion", "fashion_tournament"]
INTERRUPTED += ["format_2_miss_magix", "format_2_own_game"]
USERS_KEYS = ".document", ".values", ".options", ".parameters", ".measures"


@pytest.mark.parametrize("name", ["miss_magix", "fashion"])
def test_results_of_format_1_still_open(tmp_path, name):
    folder = shutil.copytree(HERE / "format_1" / name, tmp_path / name)
    results = simlab.load(folder)
    assert not results.partial
    assert set(results.tables) == {path.stem for path in folder.glob("*.parquet")}
    for table_name, table in results.tables.items():
        pd.testing.assert_frame_equal(table, pd.read_parquet(folder / f"{table_name}.parquet"))
    assert results.compare(0, 1).share_a == pytest.approx(results.win_rates.win_share[0])
    assert results.findings and all(isinstance(finding, str) for finding in results.findings)
    assert CliRunner().invoke(main, ["report", str(folder)]).exit_code == 0
    assert "Kept for later" in (folder / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("name", "table"), [("built_in", "locks"), ("built_in", "games"), ("own_game", "decisions")]
)
def test_results_of_format_2_still_open(tmp_path, name, table):
    folder = shutil.copytree(HERE / "format_2" / name, tmp_path / name)
    results = simlab.load(folder)
    assert (results.manifest["format"], results.partial) == (2, False)
    assert table in results.tables.keys() == {path.stem for path in folder.glob("*.parquet")}
    for table_name, stored in results.tables.items():
        pd.testing.assert_frame_equal(stored, pd.read_parquet(folder / f"{table_name}.parquet"))
    gap = results.compare(0, 0, role_b="field", measure="mean_score")
    assert [gap.share_a, gap.share_b] == pytest.approx(list(results.win_rates.mean_score[:2]))
    assert CliRunner().invoke(main, ["report", str(folder)]).exit_code == 0
    assert pickle.loads(pickle.dumps(results)).findings == results.findings


def test_a_network_of_format_2_still_opens():
    (path,) = (HERE / "format_2" / "own_game" / "networks").glob("expert-*.npz")
    with np.load(path) as network:
        assert network["games"] == 2000


def keys_in(value, path=""):
    """The path to every key, without those that the user names."""
    if isinstance(value, list):
        return {key for item in value for key in keys_in(item, path)}
    if not isinstance(value, dict) or path.endswith(USERS_KEYS):
        return {path}
    return {key for name, item in value.items() for key in keys_in(item, f"{path}.{name}")}


@pytest.mark.slow
def test_the_plan_keeps_its_layout(tmp_path):
    """A change here needs a new format, and a reader for the old one."""
    scenario = simlab.load(HERE / "format_2" / "built_in").manifest["scenario"]
    simlab.sweep(scenario, games=3, out=tmp_path, report=False)
    then, now = (
        keys_in(json.loads((folder / "plan.json").read_text()))
        for folder in (HERE / "format_2" / "built_in", tmp_path)
    )
    assert now - then == {
        ".plan.cells.fixtures.match.worked_out",
        ".plan.cells.worth",
        ".players.parts.summary",
        ".players.parts.never",
    }
    assert then - now == {".plan.cells.is_of_format_1", ".players.parts.strategy"}


@pytest.mark.parametrize("name", INTERRUPTED)
def test_an_interrupted_run_loads_with_the_numbers_that_the_release_gave(tmp_path, name):
    folder = shutil.copytree(HERE / "interrupted" / name / "run", tmp_path / name)
    with pytest.warns(simlab.SimlabWarning, match="partial"):
        results = simlab.load(folder)
    assert results.partial
    loaded = sorted((HERE / "interrupted" / name / "loaded").glob("*.parquet"))
    assert len(loaded) >= 5
    for path in loaded:
        then = pd.read_parquet(path)
        now = results.tables[path.stem][then.columns]
        pd.testing.assert_frame_equal(now, then, check_dtype=False, rtol=1e-6, atol=1e-9)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::simlab.SimlabWarning")
@pytest.mark.parametrize("name", INTERRUPTED)
def test_a_new_sweep_completes_an_interrupted_run(tmp_path, name):
    folder = shutil.copytree(HERE / "interrupted" / name / "run", tmp_path / name)
    scenario = simlab.load(folder).manifest["scenario"]
    if name.startswith("format_2"):
        scenario |= {"games": 3000, "plugins": [str(HERE / "dice_race.py")]}
    simlab.sweep(scenario, out=folder, report=False)
    completed, unbroken = simlab.load(folder), simlab.sweep(scenario)
    assert not completed.partial
    assert set(completed.cells.stopped_by) == {"games"}
    assert set(completed.tables) == set(unbroken.tables)
    for table_name, table in unbroken.tables.items():
        pd.testing.assert_frame_equal(completed.tables[table_name], table, check_exact=True)
