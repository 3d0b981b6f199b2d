import pandas as pd
import pytest

import simlab
from tests.analysis.playing import tables_of

FASHION = {"game": "fashion", "players": 3, "games": 1800}


def test_locks_equal_those_of_the_recorded_games():
    results = simlab.sweep(FASHION | {"hero": "casual", "field": "random", "record": 1800})
    games = results.games.rename(columns={"lock_month": "month"}).groupby(["role", "month"])
    expected = games.agg(
        locks=("score", "size"), win_share=("win_share", "mean"), mean_score=("score", "mean")
    )
    locks = results.locks.set_index(["role", "month"]).sort_index()
    pd.testing.assert_frame_equal(locks.query("locks > 0")[expected.columns], expected)
    assert locks.groupby("role")["lock_rate"].sum().tolist() == pytest.approx([1, 1])
    assert locks.query("locks == 0")["win_share"].isna().tolist() == [True] * 11


def test_a_tournaments_locks_belong_to_their_strategies():
    tables = tables_of(FASHION | {"tournament": ["random", "casual"]})
    locks, rates = tables["locks"].dropna(), tables["win_rates"]
    assert locks.query("role == 'casual'")["lock_rate"].tolist() == pytest.approx([1])
    shares = locks.eval("lock_rate * win_share").groupby(locks["role"], sort=False).sum()
    assert shares.tolist() == pytest.approx(rates["win_share"].tolist())


def test_the_leader_of_a_two_month_game():
    """With one point for first place only, month 1's leader at least ties at the end."""
    rules = {"months": 2, "points": [1, 0]}
    leaders = tables_of(FASHION | {"lineup": ["random"] * 3, "rules": rules})["leaders"]
    assert leaders["on_top_rate"].tolist() == [1, 1]
    assert leaders["sole_leaders"][0] == 1800
    assert leaders["sole_leader_rate"][1] == pytest.approx(1 / 5, abs=0.07)


def test_a_late_lead_is_worth_more():
    leaders = tables_of(FASHION | {"lineup": ["random"] * 3})["leaders"].set_index("month")
    assert leaders["ci_high"][1] < leaders["ci_low"][6] < leaders["ci_high"][6]
    assert leaders["ci_high"][6] < leaders["ci_low"][11] < leaders["on_top_rate"][12] == 1
