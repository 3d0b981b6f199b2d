import os
import stat
import tracemalloc

import pytest
from click.testing import CliRunner

import simlab
from simlab.cli import main
from tests.run.support import DUEL, store


def test_recording_takes_little_more_memory_than_its_table(tmp_path):
    scenario = {"game": "fashion", "players": 3, "hero": "casual", "field": "casual"}
    store(scenario | {"games": 3, "record": 3}, tmp_path)
    tracemalloc.start()
    try:
        games = store(scenario | {"games": 120_000, "record": 120_000}, tmp_path).games
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert len(games) == 360_000
    assert peak < 1.6 * games.memory_usage(deep=True).sum()


@pytest.mark.skipif(os.name != "posix", reason="only there can a folder be synced")
def test_every_rename_is_followed_by_a_sync_of_its_folder(tmp_path, monkeypatch):
    unsynced, renames, replace, fsync = set(), [], os.replace, os.fsync

    def replacing(source, target):
        if target == tmp_path / "manifest.json":
            assert not unsynced
        replace(source, target)
        renames.append(target.name)
        unsynced.add(target.parent.stat().st_ino)

    def syncing(descriptor):
        fsync(descriptor)
        if stat.S_ISDIR((found := os.fstat(descriptor)).st_mode):
            unsynced.discard(found.st_ino)

    monkeypatch.setattr(os, "replace", replacing)
    monkeypatch.setattr(os, "fsync", syncing)
    store(DUEL, tmp_path)
    assert "manifest.json" in renames
    assert not unsynced


@pytest.mark.parametrize(("cache", "said"), [("cache", "is kept"), ("file/x", "is not writable")])
def test_compiling_says_whether_the_code_is_kept(tmp_path, monkeypatch, cache, said):
    simlab.sweep(DUEL)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SIMLAB_CACHE", str(tmp_path / cache))
    (tmp_path / "file").touch()
    (tmp_path / "mine.py").write_text(
        "from simlab.games import miss_magix\n"
        f"@miss_magix.strategy\ndef new(view, colour):\n    return colour * {1000 + len(cache)}\n"
    )
    (tmp_path / "study.yaml").write_text(
        "{game: miss_magix, players: 2, hero: new, field: random, plugins: mine.py}"
    )
    notes = CliRunner().invoke(main, ["check", "study.yaml"]).stderr
    assert said in notes
    assert ("kept" in notes) == (cache == "cache")
