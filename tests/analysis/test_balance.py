import numpy as np
import pytest

import simlab
from tests.analysis import coverage
from tests.analysis.playing import tables_of

DUEL = {"game": "miss_magix", "players": 2, "hero": "greedy", "field": "random", "balance": True}


def test_measures_equal_those_of_the_recorded_games():
    results = simlab.sweep(DUEL | {"players": 3, "games": 1500, "record": 1500})
    balance = results.balance.set_index("measure")
    scores = np.sort(results.games.pivot(index="game", columns="seat", values="score"))
    margins, value = scores[:, -1] - scores[:, -2], balance["value"]
    assert value["winning_margin"] == pytest.approx(margins.mean())
    assert value["tie_rate"] == pytest.approx((margins == 0).mean())
    assert value["rounds"] == pytest.approx(results.games["rounds"].mean())
    assert value["decided_fraction"] == pytest.approx(value["decided_round"] / value["rounds"])
    assert value["seat_advantage"] == pytest.approx(np.ptp(results.seats["win_share"]))
    assert (balance["ci_low"] <= value).all() and (value <= balance["ci_high"]).all()
    assert set(balance["strategies"]) == {"greedy against random"}


def test_a_real_seat_advantage_is_found():
    scenario = coverage.SCENARIOS["fashion"] | {"games": 100_000, "balance": True}
    row = tables_of(scenario)["balance"].query("measure == 'seat_advantage'").iloc[0]
    assert row["ci_low"] > 0.18
    assert row["value"] == pytest.approx(
        1 - 2 * coverage.FASHION_FIRST_SEAT, abs=row["ci_high"] - row["ci_low"]
    )


def test_skill_falls_from_the_heros_share_to_that_of_a_random_player():
    balance = tables_of(DUEL | {"games": 100_000})["balance"]
    skill, edge = balance.query("measure == 'skill'"), balance.query("measure == 'skill_edge'")
    assert skill["mistakes"].tolist() == [0, 0.25, 0.5, 0.75, 1]
    assert skill["value"].is_monotonic_decreasing
    truth = coverage.GREEDY_AGAINST_RANDOM
    for row, known in (skill.iloc[0], truth), (skill.iloc[-1], 0.5), (edge.iloc[0], truth - 0.5):
        assert row["value"] == pytest.approx(known, abs=row["ci_high"] - row["ci_low"])


def test_a_clumsy_hero_is_measured_from_its_own_level():
    sweep = {"hero.mistakes": [0.5, 1]}
    balance = tables_of(DUEL | {"games": 2000, "sweep": sweep})["balance"]
    skill = balance.query("cell == 0 and measure == 'skill'").set_index("mistakes")["value"]
    assert skill.index.tolist() == [0.25, 0.5, 0.75, 1]
    edges = balance.query("measure == 'skill_edge'")["value"].tolist()
    assert edges == pytest.approx([skill[0.5] - skill[1]])


def test_only_cells_that_ask_are_measured():
    balance = tables_of(DUEL | {"games": 200, "sweep": {"balance": [False, True]}})["balance"]
    assert set(balance["cell"]) == {1}


def test_mistakes_in_one_part_are_not_taken_for_those_of_the_whole_hero():
    hero = {"name": "casual", "lock": {"mistakes": 1}}
    scenario = {"game": "fashion", "players": 3, "hero": hero, "field": "random", "games": 3000}
    tables = tables_of(scenario | {"balance": True})
    skill, edge = (tables["balance"].query(f"measure == '{m}'") for m in ("skill", "skill_edge"))
    at_random = skill.iloc[-1]
    assert skill["mistakes"].tolist() == [0.25, 0.5, 0.75, 1]
    width = at_random["ci_high"] - at_random["ci_low"]
    assert at_random["value"] == pytest.approx(1 / 3, abs=width)
    own = tables["win_rates"]["win_share"][0]
    assert edge["value"].tolist() == pytest.approx([own - at_random["value"]])
