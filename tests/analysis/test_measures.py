"""A game's own measures, which here repeat its length and its scores."""

import pytest
from scipy import stats

import simlab
from simlab.analysis.tables import table_names

GAME = """
from simlab.kit import Game, measure, yes_or_no


class Debts(Game):
    players = range(3, 4)
    turns = measure()
    debt = measure(per_seat=True)
    dare = yes_or_no()

    def run(self):
        for _ in range(self.roll(6)):
            for seat in self.seats:
                self.score[seat] += self.roll(6) if self.dare(seat) else 2
            self.turns += 1
            self.end_round()
        for seat in self.seats:
            self.debt[seat] = -1000 * self.score[seat]


@Debts.dare
def always(view):
    return True
"""
SCENARIO = {"game": "debts", "players": 3, "hero": "always", "games": 1920, "record": 1920}


@pytest.fixture
def results(tmp_path):
    (tmp_path / "debts.py").write_text(GAME)
    swept = {"plugins": [str(tmp_path / "debts.py")], "sweep": {"field": ["random", "always"]}}
    return simlab.sweep(SCENARIO | swept, workers=1)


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
