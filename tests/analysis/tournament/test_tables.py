import itertools
from dataclasses import replace

import numpy as np
import pytest

from simlab.analysis.tables import build_tables
from simlab.scenario import read_plan
from tests.analysis import coverage
from tests.analysis.playing import over_seeds, payoff_matrix, play, tables_of

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

POOL = ["greedy", "proportional", "random"]
FOUR = {"game": "miss_magix", "players": 4, "tournament": POOL}


@pytest.fixture(scope="module")
def four():
    return tables_of(FOUR | {"games": 1_000_000})


def test_with_four_players_no_strategy_dominates(four):
    summary = four["tournaments"].iloc[0]
    assert summary["dominance"] == "none" and summary["complete"] and summary["every_order"]
    assert summary["deviation_gain"] < 1e-9 < summary["gain_high"] < 0.005
    row = four["payoffs"].query("strategy == 'proportional' and rival == 'greedy'").iloc[0]
    assert row["win_share"] == pytest.approx(0.29221, abs=row["ci_high"] - row["ci_low"])


def mean_share(payoffs, strategy, mix):
    """Over every seating of three opponents."""
    shares = payoffs[payoffs["strategy"] == strategy].set_index("opponents")["win_share"]
    return sum(
        np.prod([mix[each] for each in others]) * shares[" + ".join(sorted(others))]
        for others in itertools.product(POOL, repeat=3)
    )


def test_rankings_follow_from_the_payoffs(four):
    payoffs, rankings = four["payoffs"], four["rankings"].set_index("strategy")
    assert rankings.index.tolist() == POOL
    assert rankings["contender"].tolist() == [True, False, False]
    for strategy, row in rankings.iterrows():
        even = mean_share(payoffs, strategy, dict.fromkeys(POOL, 1 / 3))
        assert row["win_share"] == pytest.approx(even)
        reply = mean_share(payoffs, strategy, rankings["equilibrium"])
        assert row["reply_share"] == pytest.approx(reply)
        assert reply == pytest.approx(1 / 4) if row["equilibrium"] else reply < 1 / 4
        own = payoffs[(payoffs["strategy"] == strategy) & (payoffs["copies"] < 4)]
        worst = own.loc[own["win_share"].idxmin()]
        assert (row["worst_share"], row["worst_opponents"]) == (worst.win_share, worst.opponents)
    assert rankings["alpha_rank"].sum() == pytest.approx(1)


def test_games_are_those_in_which_a_strategy_played(four):
    payoffs = four["payoffs"]
    assert (
        four["win_rates"]["games"].tolist() == payoffs.groupby("strategy")["games"].sum().tolist()
    )
    assert four["cells"]["games"][0] == payoffs.drop_duplicates("line_up")["games"].sum()
    whole = (payoffs["win_share"] * payoffs["copies"]).groupby(payoffs["line_up"]).sum()
    assert whole.tolist() == pytest.approx([1] * 15)


def test_with_two_players_greedy_dominates():
    tables = tables_of(FOUR | {"players": 2, "games": 300_000})
    assert tables["tournaments"]["dominant"].tolist() == ["greedy"]
    assert tables["rankings"]["equilibrium"].tolist() == [1, 0, 0]
    exact = [0.5, coverage.GREEDY_AGAINST_PROPORTIONAL, coverage.GREEDY_AGAINST_RANDOM]
    assert payoff_matrix(tables["payoffs"], POOL)[0] == pytest.approx(exact, abs=0.008)


def test_twins_are_not_told_apart():
    twins = [{"name": "greedy", "label": label} for label in "ab"]
    tables = tables_of(FOUR | {"players": 3, "tournament": [*twins, "random"], "games": 60_000})
    assert tables["tournaments"]["dominance"].tolist() == ["unclear"]
    assert tables["rankings"]["contender"].tolist() == [True, True, False]


def test_resampled_intervals_are_as_wide_as_the_spread_between_seeds():
    seeds, scenario = 16, FOUR | {"tournament": POOL[:2], "games": 200_000}
    greedy = over_seeds(scenario, seeds)["rankings"].query("strategy == 'greedy'")
    error = (greedy["equilibrium_high"] - greedy["equilibrium_low"]).mean() / (2 * 1.96)
    assert greedy["equilibrium"].std() / error == pytest.approx(1, abs=3 / np.sqrt(2 * seeds))


def test_a_line_up_counts_by_its_weight_however_long_it_was_played():
    plan = read_plan(FOUR | {"players": 2, "games": 6000})
    first, *rest = play(plan)
    longer = replace(first, deals=first.deals * 10, counts=first.counts * 10)
    shares = [build_tables(plan, [o, *rest])["win_rates"]["win_share"] for o in (first, longer)]
    assert shares[1].tolist() == pytest.approx(shares[0].tolist())


def test_sampled_line_ups_give_no_equilibrium():
    pool = [{"name": "proportional", "power": power / 4} for power in range(14)]
    tables = tables_of(FOUR | {"tournament": pool, "games": 200_000})
    summary, rankings = tables["tournaments"].iloc[0], tables["rankings"]
    assert not summary["complete"] and summary["line_ups"] < summary["possible_line_ups"] == 2366
    assert rankings[["equilibrium", "reply_share", "alpha_rank"]].isna().all(axis=None)
    assert np.isnan(summary["deviation_gain"]) and summary["dominance"] != "dominant"
    assert rankings["strategy"].iloc[-1] == "proportional(power=0)"


def test_too_few_deals_are_not_resampled():
    tables = tables_of(FOUR | {"games": 10})
    assert tables["rankings"]["equilibrium"].sum() == pytest.approx(1)
    assert tables["rankings"]["equilibrium_low"].isna().all()
    assert tables["rankings"]["contender"].all()
    assert tables["tournaments"]["dominance"].tolist() == ["unclear"]
