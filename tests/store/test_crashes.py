"""Real signals, at real processes."""

import errno
import itertools
import json
import os
import resource
import shutil
import signal

import pytest

import simlab
from simlab.store import journal
from tests.run.support import (
    DUEL,
    command,
    contents,
    forked,
    games_played,
    same_tables,
    store,
    wait_for,
)

pytestmark = [
    pytest.mark.slow,
    pytest.mark.filterwarnings("ignore::simlab.SimlabWarning", "ignore:.*use of fork"),
]

EARLIER, LATER = DUEL | {"record": 5}, DUEL | {"games": 9000}


def at_step(step, mishap, patch):
    """Strike just before a file is synced, renamed or removed for the `step`th time."""
    steps = itertools.count()

    def guarded(real):
        def call(*arguments, **keywords):
            if next(steps) == step:
                mishap()
            return real(*arguments, **keywords)

        return call

    for name in ("fsync", "replace", "unlink"):
        patch.setattr(os, name, guarded(getattr(os, name)))


def test_kill_9_at_every_step_leaves_one_whole_set_and_the_run_goes_on(tmp_path, monkeypatch):
    truth = {12000: store(EARLIER, tmp_path / "start"), 18000: simlab.sweep(LATER)}
    seen = []
    for step in itertools.count():
        out = shutil.copytree(tmp_path / "start", tmp_path / str(step))

        def doomed(step=step, out=out):
            at_step(step, lambda: os.kill(os.getpid(), signal.SIGKILL), monkeypatch)
            store(LATER, out)

        if (code := forked(doomed)) == 0:
            break
        assert code == -signal.SIGKILL
        survivor = simlab.load(out)
        seen.append(survivor.manifest["games"])
        same_tables(survivor, truth[seen[-1]])
        assert games_played(LATER, out)[1] <= 6000
        same_tables(simlab.load(out), truth[18000])
        assert set(contents(out)) == set(contents(tmp_path / "start")) - {"games.parquet"}
        assert not list(out.rglob("*.simlab-tmp"))
    assert seen == sorted(seen)
    assert set(seen) == set(truth)


def test_a_disk_that_fills_at_any_write_loses_nothing(tmp_path, monkeypatch):
    store(EARLIER, tmp_path / "start")
    truth = simlab.sweep(LATER)
    for step in itertools.count():
        out = shutil.copytree(tmp_path / "start", tmp_path / str(step))

        def fsync(file, writes=itertools.count(-step)):  # noqa: B008
            if next(writes) >= 0:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", fsync)
            try:
                store(LATER, out)
                break
            except simlab.SimlabError as error:
                failure = error
        assert failure.exit_code == 1
        assert "No space left" in str(failure)
        assert contents(out) == contents(tmp_path / "start")
        same_tables(store(LATER, out), truth)
    assert step > 5


def test_a_write_that_the_system_cuts_short_loses_nothing(tmp_path):
    store(DUEL, tmp_path)
    before, larger = contents(tmp_path), DUEL | {"record": 6000}

    def cramped():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))
        with pytest.raises(simlab.SimlabError, match="File too large"):
            store(larger, tmp_path)

    assert forked(cramped) == 0
    assert contents(tmp_path) == before
    same_tables(store(larger, tmp_path), simlab.sweep(larger))


def test_a_run_killed_in_mid_play_goes_on_from_its_journal(tmp_path, monkeypatch):
    scenario = DUEL | {"games": 3e6}
    truth = simlab.sweep(scenario)

    def doomed():
        real = journal.SavedJournal.save

        def save_and_die(self):
            real(self)
            if len(self._files) == 3:
                os.kill(os.getpid(), signal.SIGKILL)

        monkeypatch.setattr(journal, "SECONDS_BETWEEN_SAVES", 0)
        monkeypatch.setattr(journal.SavedJournal, "save", save_and_die)
        store(scenario, tmp_path, workers=3)

    assert forked(doomed) == -signal.SIGKILL
    assert simlab.load(tmp_path).partial
    results, played = games_played(scenario, tmp_path)
    assert 0 < played < 6e6
    same_tables(results, truth)


def start_sweep(folder, scenario, **options):
    (folder / "long.yaml").write_text(json.dumps(scenario))
    return command(
        *("sweep", folder / "long.yaml", "--out", folder / "out", "--no-report", "--workers", 1),
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
        **options,
    )


def interrupted(process, when):
    try:
        wait_for(lambda: process.poll() is not None or when())
        process.send_signal(signal.SIGINT)
        _, errors = process.communicate(timeout=60)
    finally:
        process.kill()
    assert process.returncode == 130, errors
    assert "Traceback" not in errors


def test_ctrl_c_exits_130_and_keeps_the_games(tmp_path):
    endless, out = DUEL | {"games": 1e10, "players": 2, "sweep": {}}, tmp_path / "out"

    def saved():
        if not list(out.glob(".simlab/journal/*.segments")):
            return False
        with pytest.raises(simlab.ResultsError, match="another run"):
            store(DUEL, out)
        return True

    interrupted(start_sweep(tmp_path, endless), saved)
    games = int(simlab.load(out).cells.games[0])
    results, played = games_played(endless, out, games=games + 1000)
    assert games > 0
    assert played == 1000
    same_tables(results, simlab.sweep(endless, games=games + 1000))


def test_ctrl_c_ends_a_strategy_that_never_returns(tmp_path):
    (tmp_path / "stuck.py").write_text(
        "from simlab.games import miss_magix\n"
        "@miss_magix.strategy(compiled=False)\n"
        "def stuck(view, colour):\n"
        f"    open({str(tmp_path / 'begun')!r}, 'w').close()\n"
        "    while True: pass\n"
    )
    process = start_sweep(tmp_path, DUEL | {"hero": "stuck", "plugins": ["stuck.py"]})
    interrupted(process, (tmp_path / "begun").exists)


def test_ctrl_c_ends_compiling(tmp_path):
    process = start_sweep(tmp_path, DUEL, env=os.environ | {"SIMLAB_CACHE": str(tmp_path)})
    interrupted(process, lambda: "ompiling" in process.stderr.readline())
