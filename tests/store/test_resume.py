import shutil
import warnings
from dataclasses import replace
from pathlib import Path

import pytest

import simlab
from simlab.engine.runner import Runner
from simlab.games import miss_magix
from simlab.kit.registry import built_in_games
from simlab.run.threads import Threads
from simlab.scenario import read_plan
from simlab.store import journal
from simlab.store.reading import runnable_plan
from tests.run.support import DUEL, games_played, play, same_tables, store, with_plugin


def journal_files(out):
    return sorted((out / ".simlab" / "journal").iterdir())


def interrupt(scenario, out, monkeypatch, after_chunks):
    real, calls = journal.SavedJournal.add, []

    def add(self, segment):
        if len(calls) == after_chunks:
            raise KeyboardInterrupt
        calls.append(real(self, segment))

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Threads, "task_seconds", 1e-9)  # one block at a time
        patch.setattr(journal.SavedJournal, "add", add)
        store(scenario, out, workers=1)


@pytest.mark.parametrize(
    ("change", "missing"),
    [
        ({}, 0),
        ({"games": 9006}, 2 * 3006),
        ({"sweep": {"players": [4, 3, 2]}}, 6000),
        ({"name": "Another title", "hero": {"name": "greedy", "label": "keen"}}, 0),
        ({"record": 10}, 0),
        ({"games": 600}, 1200),
        ({"seed": 99}, 12000),
        ({"rules": {"die": "4:1:1"}}, 12000),
        ({"rotate_seats": False}, 12000),
        ({"balance": True}, None),
        ({"hero": {"name": "greedy", "mistakes": 0.1}}, 12000),
        ({"hero": "random", "field": "greedy"}, 12000),
    ],
)
def test_a_changed_scenario_plays_what_is_missing_and_no_more(tmp_path, change, missing):
    store(DUEL, tmp_path)
    results, played = games_played(DUEL | change, tmp_path)
    assert played == (results.manifest["games"] if missing is None else missing)
    same_tables(results, simlab.sweep(DUEL | change))


def test_a_second_run_never_calls_the_engine(tmp_path, monkeypatch):
    first = store(DUEL | {"record": 500}, tmp_path)
    monkeypatch.delattr(Runner, "play")
    same_tables(store(DUEL | {"record": 500}, tmp_path), first)


def test_work_outlives_a_run_that_did_not_need_it(tmp_path):
    store(DUEL, tmp_path)
    store(DUEL | {"games": 60, "sweep": {"players": [2]}}, tmp_path)
    assert games_played(DUEL, tmp_path)[1] == 0


def test_the_oldest_unneeded_work_goes_when_there_is_too_much(tmp_path, monkeypatch):
    size = sum(o.counts.nbytes for o in play(read_plan(DUEL)))
    monkeypatch.setattr(journal, "_SPARE_BYTES", size)
    for seed in (1, 2, 3):
        store(DUEL, tmp_path, seed=seed)
    assert games_played(DUEL, tmp_path, seed=2)[1] == 0
    assert games_played(DUEL, tmp_path, seed=1)[1] == 12000


def test_fresh_starts_over(tmp_path):
    store(DUEL, tmp_path)
    assert games_played(DUEL, tmp_path, fresh=True)[1] == 12000


def test_an_edited_helper_is_never_served_stale_counts(tmp_path):
    before = store(with_plugin(tmp_path / "code", liked=0), tmp_path)
    edited = with_plugin(tmp_path / "code", liked=1)
    after, played = games_played(edited, tmp_path)
    assert played == 12000
    assert after.manifest["strategies"]["picky"] != before.manifest["strategies"]["picky"]
    same_tables(after, simlab.sweep(edited))


def test_nor_is_a_redefined_strategy_or_another_parameter(tmp_path):
    for sign in (1, -1):

        @miss_magix.strategy(compiled=False)
        def redefined(view, colour, weight=1.0, *, _signs=(sign,)):
            return _signs[0] * weight * view.display[colour]

        for weight in (1, 0):
            scenario = DUEL | {"games": 12, "hero": {"name": "redefined", "weight": weight}}
            assert games_played(scenario, tmp_path)[1] == 24


def test_nor_is_another_engine(tmp_path, monkeypatch):
    store(DUEL, tmp_path)
    monkeypatch.setattr("simlab.kit.description.engine_version", lambda: "edited")
    monkeypatch.setitem(built_in_games, "miss_magix", replace(built_in_games["miss_magix"]))
    assert games_played(DUEL, tmp_path)[1] == 12000


@pytest.mark.parametrize("folder", ["format_1/miss_magix", "interrupted/miss_magix/run"])
def test_games_of_an_earlier_engine_are_played_again_and_it_is_said(tmp_path, folder):
    out = shutil.copytree(Path(__file__).parents[1] / "released" / folder, tmp_path / "out")
    with pytest.raises(simlab.ResultsError, match="a seed gives other games"):
        runnable_plan(out)
    with pytest.warns(simlab.SimlabWarning, match="a seed gives other games"):
        assert games_played(DUEL, out)[1] == 12000
    with warnings.catch_warnings(action="error", category=simlab.SimlabWarning):
        assert games_played(DUEL, out)[1] == 0


@pytest.mark.parametrize("extra", [{}, {"precision": 0.01}, {"record": 3000}])
def test_a_run_interrupted_again_and_again_ends_like_an_unbroken_one(tmp_path, monkeypatch, extra):
    for after_chunks in (0, 3, 5, 7) + (70,) * ("record" in extra):
        interrupt(DUEL | extra, tmp_path, monkeypatch, after_chunks)
    results, played = games_played(DUEL | extra, tmp_path)
    assert played <= max(0, results.cells.games.sum() - 15 * 128)
    same_tables(results, simlab.sweep(DUEL | extra))
    assert len(journal_files(tmp_path)) == 1


def test_an_interrupted_run_loads_as_a_shorter_one(tmp_path, monkeypatch):
    interrupt(DUEL, tmp_path, monkeypatch, after_chunks=6)
    with pytest.warns(simlab.SimlabWarning, match="partial.*960 of 12,000 games"):
        results = simlab.load(tmp_path)
    assert results.partial
    assert results.cells.games.tolist() == [3 * 64 * 2, 3 * 64 * 3]
    assert results.win_rates[:2].equals(simlab.sweep(DUEL, games=384).win_rates[:2])


@pytest.mark.parametrize("after_chunks", [0, 1, 6])
def test_the_report_of_an_interrupted_run_says_so(tmp_path, monkeypatch, after_chunks):
    interrupt(DUEL, tmp_path, monkeypatch, after_chunks)
    with pytest.warns(simlab.SimlabWarning, match="partial"):
        simlab.api.rebuild_report(tmp_path)
    assert "partial" in (tmp_path / "report.html").read_text(encoding="utf-8").lower()
    store(DUEL, tmp_path)
    assert not (tmp_path / "report.html").exists()


def test_complete_results_come_before_an_unfinished_run(tmp_path, monkeypatch):
    earlier = store(DUEL, tmp_path)
    interrupt(DUEL | {"seed": 5}, tmp_path, monkeypatch, after_chunks=2)
    with pytest.warns(simlab.SimlabWarning, match="earlier, complete results"):
        same_tables(simlab.load(tmp_path), earlier)
    with pytest.warns(simlab.SimlabWarning, match="partial"):
        assert simlab.load(tmp_path, partial=True).manifest["seed"] == 5


def test_a_damaged_journal_file_is_named_and_only_its_games_are_replayed(tmp_path, monkeypatch):
    monkeypatch.setattr(journal, "_BYTES_PER_FILE", 1)
    first = store(DUEL, tmp_path)
    victim, _ = journal_files(tmp_path)
    victim.write_bytes(victim.read_bytes()[:-1])
    with pytest.warns(simlab.SimlabWarning, match=f"{victim.name} is damaged"):
        again, played = games_played(DUEL, tmp_path)
    assert played == 6000
    same_tables(again, first)
    assert not victim.exists()


def test_a_long_run_keeps_its_journal_short(tmp_path, monkeypatch):
    monkeypatch.setattr(Threads, "task_seconds", 1e-9)
    monkeypatch.setattr(journal, "SECONDS_BETWEEN_SAVES", 0)
    monkeypatch.setattr(journal, "_FILES_BETWEEN_COMPACTIONS", 5)
    sizes, real = [], journal.SavedJournal.save_if_due
    monkeypatch.setattr(
        journal.SavedJournal,
        "save_if_due",
        lambda self: real(self) or sizes.append(len(journal_files(tmp_path))),
    )
    interrupt(DUEL, tmp_path, monkeypatch, after_chunks=40)
    assert max(sizes) == 5
    results, played = games_played(DUEL, tmp_path)
    assert played == 12000 - 20 * 64 * (2 + 3)
    same_tables(results, simlab.sweep(DUEL))
