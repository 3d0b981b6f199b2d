from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import simlab
from simlab.analysis.tables import build_tables
from simlab.run.threads import Threads
from simlab.scenario import read_plan
from tests.run.support import DUEL, games_played, play, same_tables, store

PRECISE = DUEL | {"games": 1e7, "precision": 0.004}


def test_each_cell_stops_soon_after_its_intervals_are_narrow_enough():
    results = simlab.sweep(PRECISE)
    assert set(results.cells.stopped_by) == {"precision"}
    assert results.cells.games.nunique() == 2
    for table in (results.win_rates, results.seats):
        assert ((table.ci_high - table.ci_low) / 2 <= 0.004).all()
    assert (results.cells.half_width > 0.004 * 0.8).all()


def test_the_stopping_points_do_not_depend_on_the_workers(monkeypatch):
    alone = simlab.sweep(PRECISE, workers=1)
    monkeypatch.setattr(Threads, "task_seconds", 1e-4)
    same_tables(alone, simlab.sweep(PRECISE, workers=3))


def test_nor_on_what_the_folder_holds(tmp_path):
    store(DUEL | {"games": 100}, tmp_path)
    store(PRECISE | {"precision": 0.002}, tmp_path)
    same_tables(store(PRECISE, tmp_path), simlab.sweep(PRECISE))
    assert games_played(PRECISE, tmp_path)[1] == 0


def test_a_ceiling_that_comes_first_is_named_and_can_be_raised(tmp_path):
    with pytest.warns(simlab.SimlabWarning, match="Cell 1 reached the ceiling") as caught:
        capped = store(PRECISE | {"games": 12000}, tmp_path)
    assert caught[0].filename.endswith("support.py")
    assert capped.cells.stopped_by.tolist() == ["precision", "ceiling"]
    assert capped.cells.games[1] == 12000
    raised, played = games_played(PRECISE, tmp_path)
    same_tables(raised, simlab.sweep(PRECISE))
    assert played == raised.cells.games.sum() - capped.cells.games.sum()


def test_only_games_that_count_are_recorded():
    results = simlab.sweep(PRECISE | {"precision": 0.02, "record": 10**5})
    assert results.games.groupby("cell").game.nunique().tolist() == results.cells.games.tolist()


def test_a_tournament_stops_too():
    scenario = {"game": "miss_magix", "players": 3, "tournament": ["greedy", "random"]}
    cells = simlab.sweep(scenario | {"games": 1e8, "precision": 0.01}).cells
    assert cells.stopped_by[0] == "precision"
    assert 0.005 < cells.half_width[0] <= 0.01


@pytest.mark.parametrize("precision", [0.04, 0.015])
def test_intervals_cover_an_exact_value_under_precision(precision):
    """Between equal players the hero's share is exactly a third."""
    runs = 1000
    equals = {"game": "miss_magix", "players": 3, "hero": "random", "field": "random"}
    plan = read_plan(equals | {"games": 1e6, "precision": precision})
    (cell,), (fixture,) = plan.cells, plan.cells[0].fixtures
    reseeded = (replace(fixture, match=replace(fixture.match, seed=seed)) for seed in range(runs))
    cells = [replace(cell, index=n, fixtures=(each,)) for n, each in enumerate(reseeded)]
    plan = replace(plan, cells=tuple(cells))
    heroes = build_tables(plan, play(plan))["win_rates"].query("role == 'hero'")
    covered = np.sum((heroes.ci_low <= 1 / 3) & (heroes.ci_high >= 1 / 3))
    low, high = stats.binom.interval(0.999, runs, 0.95)
    assert low <= covered <= high
