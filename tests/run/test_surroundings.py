"""Places that simlab has to work in."""

import json
import linecache
import multiprocessing
import os
import shutil
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path

import pytest

import simlab
from simlab import disk_cache
from simlab.games import miss_magix
from tests.run.support import DUEL, command, forked, same_tables, store, with_plugin


def start(folder, scenario, out="out", **options):
    (folder / "duel.yaml").write_text(json.dumps(scenario))
    return command("sweep", folder / "duel.yaml", "--out", folder / out, "--no-report", **options)


def finished(process):
    output, errors = process.communicate(timeout=600)
    assert process.returncode == 0, errors
    return output, errors


@pytest.mark.slow
def test_a_read_only_install_without_a_cache(tmp_path):
    site, small = tmp_path / "site", DUEL | {"hero": "random", "sweep": {"players": [2]}}
    shutil.copytree(
        Path(simlab.__file__).parent, site / "simlab", ignore=lambda *_: ["__pycache__"]
    )
    installed = sorted(site.rglob("*"))
    for path in installed:
        path.chmod(0o555)
    # Nothing can be made below a file, not even by root, whom permissions do not bind.
    (tmp_path / "file").touch()
    nowhere = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "SIMLAB_CACHE"], str(tmp_path / "file/x"))
    env = os.environ | nowhere | {"PYTHONPATH": str(site)}
    try:
        finished(start(tmp_path, small, env=env, cwd=site))
    finally:
        for path in installed:
            path.chmod(0o755)
    same_tables(simlab.load(tmp_path / "out"), simlab.sweep(small))
    assert [
        path for path in sorted(site.rglob("*")) if "__pycache__" not in path.parts
    ] == installed


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*use of fork")
def test_two_processes_fill_one_cache(tmp_path, monkeypatch):
    simlab.sweep(DUEL)
    scenario = with_plugin(tmp_path / "code", liked=7)  # which no other test has compiled
    monkeypatch.setenv("SIMLAB_CACHE", str(tmp_path / "cache"))
    context = multiprocessing.get_context("fork")
    both, write = context.Barrier(2), disk_cache.write

    def racer(out):
        # As on a file system without locks, where both compile and write the same entry.
        disk_cache.making = lambda name: nullcontext()
        disk_cache.write = lambda *entry: (both.wait(120), write(*entry))
        store(scenario, tmp_path / out)

    racers = [context.Process(target=racer, args=[out], daemon=True) for out in ("one", "two")]
    for process in racers:
        process.start()
    for process in racers:
        process.join(240)
        assert process.exitcode == 0
    seen = []
    from_cache = simlab.sweep(scenario, progress=seen.append)
    assert "compiling" not in {progress.stage for progress in seen}
    for out in ("one", "two"):
        same_tables(simlab.load(tmp_path / out), from_cache)


@pytest.mark.filterwarnings("ignore:.*use of fork")
def test_a_forked_child_compiles_and_plays(tmp_path, monkeypatch):
    truth = simlab.sweep(DUEL, workers=2)
    monkeypatch.setenv("SIMLAB_CACHE", str(tmp_path / "cache"))

    def child():
        @miss_magix.strategy
        def twice_greedy(view, colour):
            return 2 * view.display[colour]

        store(DUEL | {"hero": "twice_greedy"}, tmp_path / "out", workers=2)

    assert forked(child) == 0
    assert list(disk_cache.folder().iterdir())
    assert simlab.load(tmp_path / "out").seats.equals(truth.seats)


def test_a_notebooks_strategy_has_no_file_and_can_be_redefined(tmp_path, monkeypatch):
    notebook = {"__name__": "__main__", "miss_magix": miss_magix}
    cell = "@miss_magix.strategy\ndef jotted(view, colour):\n    return SIGN * view.display[colour]"
    name = "<ipython-input-1>"  # IPython keeps a cell's text in linecache
    monkeypatch.setitem(linecache.cache, name, (len(cell), None, cell.splitlines(True), name))
    exec(compile(cell, name, "exec"), notebook)
    shares = {}
    for sign in (1, -1):
        notebook["SIGN"] = sign
        shares[sign] = store(DUEL | {"hero": "jotted"}, tmp_path).win_rates.win_share
    assert shares[1].equals(simlab.sweep(DUEL).win_rates.win_share)
    assert shares[-1][0] < 0.5


def test_piped_output_is_plain_text(tmp_path):
    output, errors = finished(start(tmp_path, DUEL, env=os.environ | {"PYTHONIOENCODING": "ascii"}))
    assert "greedy" in output
    assert "\x1b" not in output + errors


def test_a_reader_that_leaves_early_costs_no_results(tmp_path):
    process = start(tmp_path, DUEL, stderr=subprocess.STDOUT)
    process.stdout.close()
    process.wait(600)
    same_tables(simlab.load(tmp_path / "out"), simlab.sweep(DUEL))


def test_importing_simlab_is_light():
    code = "import simlab, sys; print({'numpy', 'pandas', 'numba'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
