import shutil
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

import simlab
from simlab.cli import main

HERE = Path(__file__).parent
INTERRUPTED = ["miss_magix", "fashion", "fashion_tournament"]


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


@pytest.mark.filterwarnings("ignore::simlab.SimlabWarning")
@pytest.mark.parametrize("name", INTERRUPTED)
def test_a_new_sweep_completes_an_interrupted_run(tmp_path, name):
    folder = shutil.copytree(HERE / "interrupted" / name / "run", tmp_path / name)
    scenario = simlab.load(folder).manifest["scenario"]
    simlab.sweep(scenario, out=folder, report=False)
    completed, unbroken = simlab.load(folder), simlab.sweep(scenario)
    assert not completed.partial
    assert set(completed.cells.stopped_by) == {"games"}
    assert set(completed.tables) == set(unbroken.tables)
    for table_name, table in unbroken.tables.items():
        pd.testing.assert_frame_equal(completed.tables[table_name], table, check_exact=True)
