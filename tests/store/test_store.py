import hashlib
import json
import pickle
import threading
import warnings
from dataclasses import fields, is_dataclass, replace

import pandas as pd
import pytest

import simlab
from simlab.kit.description import Description
from simlab.run.chunks import keys_of
from simlab.scenario import read_plan
from simlab.store import manifest as manifests
from simlab.store import plan_file
from simlab.store.reading import read_results, runnable_plan
from tests.run.support import DUEL, contents, games_played, same_tables, store, with_plugin


def comparable(thing):
    """Descriptions of games are equal only to themselves, so they are compared field by field."""
    if isinstance(thing, Description):
        return thing.version, vars(replace(thing, stored_version=None))
    if is_dataclass(thing):
        return {f.name: comparable(getattr(thing, f.name)) for f in fields(thing) if f.compare}
    return tuple(map(comparable, thing)) if isinstance(thing, tuple) else thing


def test_a_folder_holds_plain_parquet_and_a_manifest(tmp_path):
    results = store(DUEL | {"record": 10}, tmp_path, seed=3)
    same_tables(simlab.load(tmp_path), results)
    manifest = json.loads((tmp_path / "manifest.json").read_text())
    for name, table in results.tables.items():
        path = tmp_path / f"{name}.parquet"
        pd.testing.assert_frame_equal(pd.read_parquet(path), table)
        assert manifest["tables"][name] == hashlib.sha256(path.read_bytes()).hexdigest()
    assert (manifest["format"], manifest["seed"], manifest["games"]) == (3, 3, 12000)
    assert manifest["versions"]["pandas"] == pd.__version__
    assert set(manifest["strategies"]) == {"greedy", "random"}
    same_tables(simlab.sweep(manifest["scenario"]), results)


@pytest.mark.parametrize(
    "scenario",
    [
        DUEL | {"balance": True, "precision": 0.1, "name": "Zoë <b>"},
        {"game": "fashion", "players": 3, "tournament": ["robust", "casual", "rollout"]},
        DUEL | {"sweep": {"players": [2], "rules.die": ["3:2:1", "4:1:1"], "hero.mistakes": [0.1]}},
    ],
)
def test_a_stored_plan_is_the_plan(scenario):
    plan = read_plan(scenario)
    stored = plan_file.decode(plan_file.encode(plan), manifests.describe(plan))
    assert comparable(stored) == comparable(plan)
    assert keys_of(stored.matches) == keys_of(plan.matches)


def test_loading_and_reporting_run_no_plugin_and_unpickle_nothing(tmp_path, monkeypatch):
    results = store(with_plugin(tmp_path / "code"), tmp_path / "out")
    (tmp_path / "code" / "mine.py").write_text("raise SystemExit('the plug-in ran')")
    for name in ("load", "loads", "Unpickler"):
        monkeypatch.setattr(pickle, name, None)
    same_tables(simlab.load(tmp_path / "out"), results)
    simlab.api.rebuild_report(tmp_path / "out")
    assert "picky" in (tmp_path / "out" / "report.html").read_text(encoding="utf-8")


def test_a_plan_can_be_run_again_after_a_move_but_not_after_an_edit(tmp_path):
    old, new = tmp_path / "old", tmp_path / "new"
    store(with_plugin(old), old / "out")
    old.rename(new)
    plan = runnable_plan(new / "out")
    assert comparable(plan.cells) == comparable(read_results(new / "out").plan.cells)
    assert plan.cells[0].entrants[0].parts[0].runnable.name == "picky"
    with_plugin(new, liked=2)
    with pytest.raises(simlab.ResultsError, match="strategy picky has changed"):
        runnable_plan(new / "out")


@pytest.mark.parametrize(
    "name", ["manifest.json", "plan.json", "cells.parquet", "games.parquet", "report.html"]
)
def test_a_strangers_file_is_refused_before_anything_happens(tmp_path, name):
    (tmp_path / name).write_text('{"format": 1, "mine": true}')
    with pytest.raises(simlab.ResultsError, match=f"{name} was not written by simlab"):
        simlab.sweep(DUEL | {"record": 5}, out=tmp_path, fresh=True)
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_only_simlabs_own_files_are_removed(tmp_path):
    store(DUEL | {"record": 5}, tmp_path)
    mine = ["notes.txt", "mine.parquet", "report.html", ".simlab/journal/notes.segments"]
    for name in mine:
        (tmp_path / name).write_text("mine")
    store(DUEL, tmp_path, fresh=True)
    assert not (tmp_path / "games.parquet").exists()
    assert all((tmp_path / name).read_text() == "mine" for name in mine)
    with pytest.raises(simlab.ResultsError, match="not written by simlab"):
        simlab.api.rebuild_report(tmp_path)


def test_an_edited_table_is_not_removed_when_it_is_no_longer_made(tmp_path):
    store(DUEL | {"record": 5}, tmp_path)
    (tmp_path / "games.parquet").write_text("my edit")
    store(DUEL, tmp_path)
    assert (tmp_path / "games.parquet").read_text() == "my edit"
    assert "games" not in simlab.load(tmp_path).tables


def test_a_report_stays_only_while_it_is_true(tmp_path):
    simlab.sweep(DUEL, out=tmp_path)
    page = (tmp_path / "report.html").read_bytes()
    store(DUEL, tmp_path)
    assert (tmp_path / "report.html").read_bytes() == page
    store(DUEL, tmp_path, seed=8)
    assert not (tmp_path / "report.html").exists()


def test_tables_are_stored_even_if_the_report_fails(tmp_path, monkeypatch):
    monkeypatch.setattr("simlab.report.page.render", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        simlab.sweep(DUEL, out=tmp_path)
    same_tables(simlab.load(tmp_path), simlab.sweep(DUEL))


@pytest.mark.parametrize("out", ["file", "file/below"])
def test_a_file_is_no_place_for_results(tmp_path, out):
    (tmp_path / "file").write_text("mine")
    with pytest.raises(simlab.ResultsError, match="file"):
        store(DUEL, tmp_path / out)
    assert (tmp_path / "file").read_text() == "mine"


def test_a_folder_without_results_says_so(tmp_path):
    with pytest.raises(simlab.ResultsError, match="holds no results"):
        simlab.load(tmp_path)
    with pytest.raises(simlab.ResultsError, match="is not a folder"):
        simlab.load(tmp_path / "absent")


def test_a_busy_folder_is_refused_and_free_afterwards(tmp_path):
    refusals = []

    def intrude(progress):
        with pytest.raises(simlab.ResultsError, match="another run is writing") as caught:
            store(DUEL, tmp_path, fresh=True)
        refusals.append(caught)

    store(DUEL, tmp_path, progress=intrude)
    assert refusals
    assert games_played(DUEL, tmp_path)[1] == 0


@pytest.mark.parametrize("name", ["manifest.json", "plan.json", "win_rates.parquet"])
@pytest.mark.parametrize("harm", ["cut", "digit", "removed"])
def test_a_damaged_file_is_named_and_restored_without_playing(tmp_path, name, harm):
    results, path = store(DUEL, tmp_path), tmp_path / name
    whole = path.read_bytes()
    harmed = {"cut": whole[:40], "digit": whole.replace(b"0", b"7", 1), "removed": None}[harm]
    path.unlink() if harmed is None else path.write_bytes(harmed)
    with pytest.raises(simlab.ResultsError, match=f"{name} is (damaged|missing)"):
        simlab.load(tmp_path)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        assert games_played(DUEL, tmp_path)[1] == 0
    same_tables(simlab.load(tmp_path), results)
    assert contents(tmp_path).get(f"{name}.changed-1") == harmed
    assert any(name in str(warning.message) for warning in caught) == (harmed is not None)


def test_a_newer_format_is_neither_read_nor_overwritten(tmp_path):
    store(DUEL, tmp_path)
    path = tmp_path / "manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format": 4, "simlab": "9.0"}))
    before = contents(tmp_path)
    for attempt in (simlab.load, lambda out: store(DUEL, out, fresh=True)):
        with pytest.raises(simlab.ResultsError, match=r"format 4, from simlab 9\.0.*upgrade"):
            attempt(tmp_path)
    assert contents(tmp_path) == before


@pytest.mark.filterwarnings("ignore::simlab.SimlabWarning")
def test_a_reader_sees_one_whole_set_while_runs_replace_it(tmp_path):
    truth = {seed: store(DUEL, tmp_path, seed=seed) for seed in (1, 2)}
    writer = threading.Thread(target=lambda: [store(DUEL, tmp_path, seed=s) for s in (1, 2) * 6])
    writer.start()
    seen = set()
    while writer.is_alive():
        results = simlab.load(tmp_path)
        seen.add(results.manifest["seed"])
        assert results.batches.equals(truth[results.manifest["seed"]].batches)
        assert results.cells.equals(truth[results.manifest["seed"]].cells)
    assert seen == {1, 2}


def test_nor_is_a_newer_versions_unfinished_run(tmp_path):
    (tmp_path / ".simlab").mkdir()
    (tmp_path / ".simlab" / "unfinished").write_text('{}\n{"format": 4, "simlab": "9.0"}')
    for attempt in (simlab.load, lambda out: store(DUEL, out)):
        with pytest.raises(simlab.ResultsError, match="format 4"):
            attempt(tmp_path)


def test_a_page_put_in_the_reports_place_is_kept(tmp_path):
    simlab.sweep(DUEL, out=tmp_path)
    (tmp_path / "report.html").write_text("mine")
    with pytest.warns(simlab.SimlabWarning, match="kept as report.html.changed-1"):
        simlab.api.rebuild_report(tmp_path)
    assert (tmp_path / "report.html.changed-1").read_text() == "mine"
