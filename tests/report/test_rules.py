"""Did my rule change help, and does it change how to play?"""

import numpy as np
import pytest

import simlab
from simlab.analysis.comparisons import Difference
from simlab.report.rule_changes import Change, compare_rules
from tests.report.runs import (
    DUEL,
    FICKLE,
    MAGIX,
    SCENARIOS,
    column,
    played,
    run,
    sections_of,
    study_of,
    tables,
)

CASUAL = SCENARIOS["rules"] | {"balance": False}
HEADINGS = {
    "Seat advantage": "seat_advantage",
    "Ties": "tie_rate",
    "Length": "mean_rounds",
    "Comebacks": "comeback_rate",
    "Skill": "skill_edge",
}


def comparison(results):
    study = study_of(results)
    return compare_rules(study, study.cases)


def test_each_set_of_rules_stands_beside_the_defaults_wherever_they_are_written():
    results = run("rules")
    found, section = comparison(results), results._outline().opening
    assert section.key == "rules"
    assert column(section.table, "Rules") == ["points 2:1", "points 3:2", "points 1:0"]
    assert tables(section)[0].headings == ["Rules", *HEADINGS]
    for case in found.cases:
        for heading, measure in HEADINGS.items():
            expected = results.compare(case.cell.index, 1, measure=measure)
            assert found.changes[case][heading].pairs == [expected]


@pytest.mark.slow
def test_one_change_is_not_credited_with_what_two_do_together():
    sweep = {"rules.deck": ["8:8:8", "10:10:10"], "rules.prize": ["all", "one"]}
    results = played(MAGIX | {"hero": "greedy", "field": "greedy", "sweep": sweep})
    found, answer = comparison(results), sections_of(results)["rules"].answer
    (both,) = found.compound
    assert both.cell.index == 3
    assert max(found.cases, key=lambda case: found.changes[case]["Length"].size) is both
    assert both.rules not in answer
    assert any(f"“{case.rules}”" in answer for case in found.cases[1:3])


def test_the_fairest_rules_are_named():
    # Without points every game is tied, which no seat can gain from.
    results = played(SCENARIOS["rules"] | {"sweep": {"rules.points": ["2:1", "0:0", "3:2"]}})
    assert results.compare(0, 1, measure="seat_advantage").distinct
    assert [case.rules for case in comparison(results).fairest] == ["points 0:0"]
    opening = results._outline().opening
    marked = [row["Rules"] for row in opening.table.rows if "fairest" in row["Rules"]]
    assert marked == ["points 0:0\nfairest"]
    assert f"{100 * np.ptp(results.seats.query('cell == 0')['win_share']):.1f}" in opening.answer


@pytest.mark.slow
def test_house_rules_go_by_their_names_and_the_largest_effect_is_told():
    grids = [{"game": ["miss_magix", "final_duel", "four_colours"]}]
    grids += [{"game": "five_players", "players": 5}]
    scenario = {"plugins": [str(DUEL.parent / "house_rules" / "miss_magix.py")], "players": 4}
    scenario |= {"field": "greedy", "games": 2000, "sweep": grids}
    results = played(MAGIX | scenario)
    opening = results._outline().opening
    names = ["miss_magix\nbase", "final_duel", "four_colours", "five_players\n5 players"]
    assert [row["Rules"] for row in opening.table.rows] == names
    ties = results.cells["tie_rate"]
    assert "final_duel" in opening.answer and f"{ties[0]:.1%} to 0.0%" in opening.answer


def test_no_rules_are_called_fairer_in_a_game_without_seats():
    results = played(MAGIX | {"field": "greedy", "sweep": {"rules.display": [2, 3, 4, 5]}})
    assert len(comparison(results).fairest) == 4
    assert "fairest" not in results.findings[0]


@pytest.mark.slow
def test_scaled_points_are_the_same_game_to_players_without_constants():
    sweep = {"rules.points": ["2:1", "4:2", "8:4"]}
    results = played(SCENARIOS["rules"] | {"sweep": sweep})
    assert all(c.is_nil for row in comparison(results).changes.values() for c in row.values())
    assert "the same game" in results.findings[0]


@pytest.mark.parametrize(
    ("label", "warning"),
    [("mine", "rules of thumb"), ("expert", "trained once"), ("rollout", None)],
)
def test_players_who_cannot_judge_a_rule_get_a_warning(label, warning):
    player = {"name": "casual", "label": label}
    results = played(CASUAL | {"hero": player, "field": player, "games": 100})
    warnings = sections_of(results)["rules"].warnings
    assert [warning in text for text in warnings] == [True] * bool(warning)
    assert set(warnings) <= set(results.findings)


def test_a_change_counts_only_if_every_seed_shows_it():
    up, down, unclear = (
        Difference(0, 0, gap, 0, 0, p) for gap, p in [(1, 1e-4), (-1, 1e-4), (1, 0.2)]
    )
    assert [Change(pairs).sign(10) for pairs in ([up, up], [down], [up, down], [up, unclear])] == [
        1,
        -1,
        0,
        0,
    ]
    assert Change([up]).sign(1000) == 0


@pytest.mark.slow
def test_each_training_is_set_against_each_and_two_need_no_warning(tmp_path):
    (tmp_path / "fickle.py").write_text(FICKLE)
    player = {"name": "fickle", "label": "expert"}
    grids = [{"hero.seed": [n], "field.seed": [n], "rules.display": [4, 2]} for n in (1, 2)]
    scenario = {"plugins": [str(tmp_path / "fickle.py")], "hero": player, "field": player}
    results = played(MAGIX | scenario | {"sweep": grids})
    found = comparison(results)
    expected = [results.compare(a, b, measure="tie_rate") for a in (1, 3) for b in (0, 2)]
    assert found.changes[found.cases[1]]["Ties"].pairs == expected
    assert not sections_of(results)["rules"].warnings


def test_results_without_the_sums_ask_for_a_new_run():
    results = run("rules")
    old = {name: table for name, table in results.tables.items() if name != "cell_batches"}
    section = sections_of(simlab.Results(results._plan, old, {}))["rules"]
    assert not section.answer and "Run the sweep again" in section.body[0]


def test_only_a_rule_that_dethrones_the_best_changes_how_to_play():
    sweep = {"rules": [{}, {"prize": "one"}, {"die": "4:1:1"}], "hero": ["greedy", "any_pile"]}
    results = played(MAGIX | {"players": 4, "sweep": sweep})
    shares = results.win_rates.query("role == 'hero'")["win_share"].tolist()
    assert [shares[n] > shares[n + 1] for n in (0, 2, 4)] == [True, False, True]
    opening = results._outline().opening
    assert "prize one" in opening.answer and "die" not in opening.answer
    (change,) = opening.table.rows
    assert change["Not switching costs"] == f"{100 * (shares[3] - shares[2]):.1f} points"


@pytest.mark.slow
def test_experts_who_practised_doubled_points_from_two_seeds_play_the_same_game():
    expert = {"name": "expert", "practice": 500, "label": "expert"}
    grids = [{"hero.seed": n, "field.seed": n, "rules.points": ["2:1", "4:2"]} for n in (1, 2)]
    results = played(CASUAL | {"hero": expert, "field": expert, "games": 600, "sweep": grids})
    assert results.seats.groupby(["seat", "hero_seed"])["win_share"].nunique().eq(1).all()
    assert results.seats.groupby("seat")["win_share"].nunique().eq(2).all()
    assert "the same game" in sections_of(results)["rules"].answer
