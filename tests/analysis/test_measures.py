"""A game's own measures, with counters of a built-in game standing in for them."""

from dataclasses import replace

import pytest
from scipy import stats

import simlab
from simlab.analysis.sums import Matches
from simlab.analysis.tables import build_tables, table_names
from simlab.run import play
from simlab.scenario import read_plan

SCENARIO = {"game": "miss_magix", "players": 3, "field": "random", "games": 1920, "record": 1920}
STAND_INS = {"measure turns": ("rounds", 1), "measure debt": ("role_score", -1000)}


@pytest.fixture
def results(monkeypatch):
    plan, lanes = read_plan(SCENARIO | {"sweep": {"hero": ["greedy", "random"]}}), Matches.lanes

    class Measured:
        measures = {"turns": False, "debt": True}  # noqa: RUF012

        def __getattr__(self, name):
            return getattr(plan.game, name)

    def with_measures(sums, counter):
        name, scale = STAND_INS.get(counter, (counter, 1))
        return scale * lanes(sums, name)

    monkeypatch.setattr(Matches, "lanes", with_measures)
    measured = replace(plan, game=Measured())
    return simlab.Results(measured, build_tables(measured, play(plan, workers=1)), {})


def test_means_and_intervals_are_those_of_the_recorded_games(results):
    assert sorted(results.tables) == sorted(table_names(results._plan))
    games = results.games.query("cell == 0").assign(batch=lambda rows: rows["game"] // 3 % 64)
    rows = results.measures.query("cell == 0")
    assert rows["measure"].tolist() == ["turns", "debt", "debt"]
    assert rows["role"].fillna("").tolist() == ["", "hero", "field"]
    field = games.query("role == 'field'").groupby("batch")["score"].mean()
    expected = [field.mean(), *stats.ttest_1samp(field, 0).confidence_interval()]
    scores = results.win_rates.iloc[1][["mean_score", "score_low", "score_high"]]
    assert scores.tolist() == pytest.approx(expected)
    debts = rows.iloc[2][["mean", "ci_high", "ci_low"]]
    assert debts.tolist() == pytest.approx([-1000 * each for each in expected])
    assert rows["mean"].iloc[0] == pytest.approx(results.cells["mean_rounds"][0])


def test_they_are_compared_and_reported(results):
    debt, score = (results.compare(0, 1, "field", measure=m) for m in ("debt", "mean_score"))
    assert debt.difference == pytest.approx(-1000 * score.difference)
    assert debt.ci_low == pytest.approx(-1000 * score.ci_high, rel=1e-3)
    assert results.compare(0, 1, measure="turns").share_a == results.measures["mean"][0]
    (section,) = (s for s in results._outline().sections if s.key == "measures")
    assert section.table.headings == ["Table", "turns", "debt, hero", "debt, field"]
