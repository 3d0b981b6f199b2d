"""Kinds of game that the built-in ones are not."""

import pytest

import simlab
from simlab.report.page import render
from tests.report.runs import column, heroes, sections_of
from tests.run.own_games import DARE, GAMES_FILE


def played(scenario):
    results = simlab.sweep({"plugins": [GAMES_FILE], "games": 2000} | scenario)
    assert results.findings[0] in render(results._plan, results.tables, results.manifest)
    return results


def test_one_player_is_judged_by_the_mean_score():
    twins = [{"name": "dares", "label": label} for label in ("one", "twin")]
    sweep = {"hero": [*twins, {"name": "dares", "limit": 0}]}
    alone = played({"game": "dare", "players": 1, "sweep": sweep})
    opening = alone._outline().opening
    assert column(opening.table, "Mean score")[0] == f"{heroes(alone)['mean_score'].max():.3g}"
    assert column(opening.table, "Verdict") == ["too close to call"] * 2 + ["behind"]
    assert "seats" not in sections_of(alone) and "fair" not in " ".join(alone.findings)


def test_a_game_without_decisions_opens_with_its_seats():
    results = played({"game": "debts", "players": 3})
    assert results._outline().opening.key == "seats"
    assert "player against" not in " ".join(results.findings)


@pytest.mark.parametrize("balance", [False, True])
def test_variants_stand_beside_the_first_with_their_own_options_and_measures(balance):
    grids = [{"game": ["dare"]}, {"game": ["consoled"], "rules.comfort": [1, 2]}]
    results = played(DARE | {"sweep": grids, "balance": balance})
    table = sections_of(results)["rules"].table
    assert column(table, "Rules") == ["dare", "consoled, comfort 1", "consoled, comfort 2"]
    assert "base" in table.rows[0]["Rules"]
    rows = sections_of(results)["measures"].table.rows
    assert ["comforts, hero" in row for row in rows] == [False, True, True]
