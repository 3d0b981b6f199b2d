import threading
import time
import tracemalloc
from collections import Counter

import numpy as np
import pandas as pd
import pytest

import simlab
from simlab.engine.runner import Runner
from simlab.games import miss_magix
from simlab.run import recording
from simlab.run.threads import Threads
from simlab.scenario import read_plan
from tests.run.support import DUEL, play, same_tables

TOURNAMENT = {"game": "miss_magix", "players": 3, "games": 900, "tournament": ["greedy", "random"]}
FASHION = {"game": "fashion", "players": 3, "games": 3000, "hero": "casual", "field": "random"}


@pytest.mark.parametrize("workers", [1, 2, 5])
@pytest.mark.parametrize("task_seconds", [1e-5, 0.02])
def test_counts_are_those_of_one_call_to_the_engine(monkeypatch, workers, task_seconds):
    monkeypatch.setattr(Threads, "task_seconds", task_seconds)
    plan = read_plan(DUEL | {"games": 5001})
    outcomes = play(plan, workers=workers)
    assert [outcome.deals for outcome in outcomes] == [2501, 1667]
    for outcome in outcomes:
        whole = Runner().play(outcome.fixture.match, 0, outcome.deals)
        assert outcome.counts.dtype == np.int64
        np.testing.assert_array_equal(outcome.counts, whole)


def test_a_cell_does_not_depend_on_its_place_in_the_sweep():
    def shares(axes):
        table = simlab.sweep(DUEL | {"sweep": axes}).win_rates.drop(columns="cell")
        return table.sort_values(["players", "hero", "role"], ignore_index=True).sort_index(axis=1)

    pd.testing.assert_frame_equal(
        shares({"players": [2, 3], "hero": ["greedy", "random"]}),
        shares({"hero": ["random", "greedy"], "players": [3, 2]}),
        check_exact=True,
    )


def test_python_strategies_give_the_same_tables():
    same_tables(simlab.sweep(DUEL, games=200), simlab.sweep(DUEL, games=200, compiled=False))


def test_equal_matches_are_played_once(monkeypatch):
    played, real = [], Runner.play
    monkeypatch.setattr(
        Runner, "play", lambda self, m, a, b: played.append(b - a) or real(self, m, a, b)
    )
    heroes = [{"name": "greedy", "label": label} for label in ("one", "two")]
    results = simlab.sweep(DUEL | {"players": 2, "sweep": {"hero": heroes}})
    assert sum(played) == 3000
    assert results.cells.games.tolist() == [6000, 6000]


def test_keywords_replace_settings_and_nothing_is_written(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    changed = simlab.sweep(DUEL, games="1.2k", seed=0, set={"rules.die": "4:1:1"})
    same_tables(changed, simlab.sweep(DUEL | {"games": 1200, "seed": 0, "rules": {"die": "4:1:1"}}))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("workers", [0, -1, 1.5, True, "two", 10**6])
def test_a_wrong_number_of_workers_is_refused(workers):
    with pytest.raises(simlab.InputError, match="workers must be"):
        simlab.sweep(DUEL, workers=workers)


def test_settings_must_be_a_mapping():
    with pytest.raises(simlab.InputError, match="set takes a mapping"):
        simlab.sweep(DUEL, set=["players=3"])


def test_a_run_with_exact_answers_stores_them(tmp_path):
    small = DUEL | {"rules": {"deck": [2, 2, 2]}, "sweep": {"players": [2]}, "exact": True}
    results = simlab.sweep(small, out=tmp_path, report=False)
    hero = results.win_rates.iloc[0]
    assert abs(results.exact.hero_win_share[0] - hero.win_share) < hero.ci_high - hero.ci_low
    same_tables(simlab.load(tmp_path), results)


def test_progress_is_told_on_the_callers_thread():
    seen = []
    simlab.sweep(DUEL, progress=lambda progress: seen.append((threading.get_ident(), progress)))
    assert {thread for thread, _ in seen} == {threading.get_ident()}
    assert seen[-1][1].done == seen[-1][1].total == 12000


def test_memory_and_tasks_in_flight_do_not_grow_with_the_games(monkeypatch, tmp_path):
    monkeypatch.setattr(Threads, "task_seconds", 1e-9)
    backlog, real = [0], Threads.submit

    def submit(self, number, chunks):
        backlog[0] = max(backlog[0], self._tasks.qsize() + self._ended.qsize())
        real(self, number, chunks)

    def peak(games):
        tracemalloc.start()
        play(read_plan(DUEL | {"games": games}), workers=1)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    monkeypatch.setattr(Threads, "submit", submit)
    peak(1000)
    assert peak(100_000) < peak(1000) + 300_000  # keeping each chunk would take megabytes
    assert backlog[0] < 4


def test_the_fault_reported_does_not_depend_on_the_workers(monkeypatch):
    monkeypatch.setattr(Threads, "task_seconds", 1e-4)

    @miss_magix.strategy
    def fails_late(view, colour):
        return np.nan if view.display[colour] == 4 and view.round > 5 else 1.0

    messages = set()
    for workers in (1, 2, 6):
        with pytest.raises(simlab.StrategyError, match=r"fails_late.*NaN") as caught:
            simlab.sweep(DUEL | {"hero": "fails_late", "games": 1e9}, workers=workers)
        messages.add(str(caught.value))
    assert len(messages) == 1


def test_a_rare_game_that_does_not_fit_lanes_is_mentioned():
    @miss_magix.strategy
    def rarely_complex(view, colour):
        return abs((-1.0 if view.score >= 12 else 1.0) ** 0.5) * view.display[colour]

    with pytest.warns(simlab.SimlabWarning, match="rarely_complex.*runs as Python") as caught:
        simlab.sweep(DUEL | {"hero": "rarely_complex", "games": 128}, workers=1)
    assert len(caught) == 1


@pytest.mark.slow
@pytest.mark.parametrize("hero", ["greedy", "dawdler", {"name": "rollout", "budget": 1_000_000}])
def test_an_interruption_stops_the_workers(hero):
    ticks = []

    @miss_magix.strategy(compiled=False)
    def dawdler(view, colour):
        time.sleep(0.02 if "playing" in ticks else 0)  # not in the checks before the run
        return 0

    def interrupt(progress):
        ticks.append(progress.stage)
        if ticks.count("playing") == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        simlab.sweep(DUEL | {"hero": hero, "games": 1e9}, progress=interrupt)
    workers = [thread for thread in threading.enumerate() if thread.name == "simlab"]
    for thread in workers:
        thread.join(10)
    assert not any(thread.is_alive() for thread in workers)


@pytest.mark.parametrize("scenario", [DUEL, FASHION], ids=["miss_magix", "fashion"])
def test_recorded_games_add_up_to_the_tables(scenario):
    results = simlab.sweep(scenario | {"record": 10**5})
    rows = results.games.groupby(["cell", "role"])[["win_share", "score"]].mean()
    rates = results.win_rates.set_index(["cell", "role"]).loc[rows.index]
    np.testing.assert_allclose(rows, rates[["win_share", "mean_score"]], rtol=1e-12)
    seats = results.games.groupby(["cell", "seat"]).win_share.mean()
    np.testing.assert_allclose(seats, results.seats.win_share, rtol=1e-12)


def test_exactly_the_first_games_are_recorded(monkeypatch):
    every = simlab.sweep(DUEL | {"record": 6000}).games
    monkeypatch.setattr(Threads, "task_seconds", 1e-5)
    some = simlab.sweep(DUEL | {"record": 1001}, workers=3).games
    pd.testing.assert_frame_equal(some, every[every.game < 1001].reset_index(drop=True))
    assert some.groupby("cell").size().tolist() == [2002, 3003]


def test_a_tournaments_games_are_numbered_through_its_line_ups():
    cell = read_plan(TOURNAMENT).cells[0]
    record = cell.fixtures[0].deals * 3 + 7
    games = simlab.sweep(TOURNAMENT | {"record": record}).games
    assert games.game.tolist() == np.repeat(np.arange(record), 3).tolist()
    assert recording.locate(cell, record - 2) == (cell.fixtures[1], 1, 2)
    seated = Counter(games[games.game == record - 2].strategy)
    assert seated == Counter(player.label for player in cell.fixtures[1].match.lineup)
    with pytest.raises(simlab.InputError, match="has games 0 to"):
        recording.locate(cell, 10**9)
