from pathlib import Path

import pytest

from tests.report.outlines import figures, percent, sections_of
from tests.report.runs import LINEUP, MAGIX, Run, played

SCENARIOS = Path(__file__).parents[2] / "scenarios"
BALANCE = MAGIX | {"balance": True}


@pytest.fixture(scope="module")
def run():
    return played(BALANCE)


def value(run, measure):
    return run.tables["balance"].query("measure == @measure")["value"].item()


def test_the_finding_names_the_table_and_quotes_its_measures(run):
    (finding,) = sections_of(run)["balance"].findings
    assert "“greedy against proportional” (3 players)" in finding
    assert f"{percent(value(run, 'comeback_rate'), 0)} of victories" in finding
    assert f"changes hands {value(run, 'lead_changes'):.1f} times" in finding
    assert f"decided {percent(value(run, 'decided_fraction'), 0)} of the way" in finding
    assert f"shared in {percent(value(run, 'tie_rate'), 0)}" in finding


def test_every_measure_is_drawn_with_its_interval(run):
    sections, balance = sections_of(run), run.tables["balance"]
    charts = [figure.chart for key in ("balance", "skill") for figure in figures(sections[key])]
    drawn = {measure for chart in charts for measure in chart.frame["measure"]}
    assert drawn == set(balance["measure"]) - {"skill_edge"}
    assert all((chart.low, chart.high) == ("ci_low", "ci_high") for chart in charts)
    assert "Skill against luck" in run.page


def test_skill_is_claimed_only_where_mistakes_cost(run):
    (skilled,) = sections_of(run)["skill"].findings
    (lucky,) = sections_of(played(BALANCE | {"hero": "random"}))["skill"].findings
    assert f"loses {100 * value(run, 'skill_edge'):.0f} percentage points" in skilled
    assert "is not shown to lose anything" in lucky


def test_fair_seats_are_not_called_unequal_and_unfair_ones_are():
    fair, unfair = (
        sections_of(played(SCENARIOS / f"{game}_balance.yaml", games=3000))
        for game in ("magix", "fashion")
    )
    assert list(fair)[:3] == list(unfair)[:3] == ["seats", "balance", "skill"]
    assert fair["seats"].findings[0].startswith("No seat is shown to have an advantage")
    assert unfair["seats"].findings[0].startswith("Seats are unequal")
    assert "No advantage is shown for “all random”" in unfair["seats"].findings[0]


def test_who_wins_still_comes_first_when_the_players_differ(run):
    assert next(iter(sections_of(run))) == "shares"


def test_cells_that_differ_in_rules_or_games_keep_their_own_rows():
    run = played(BALANCE | {"sweep": {"rules.display": [3, 4], "games": [300, 600]}})
    assert figures(sections_of(run)["balance"])[0].chart.frame["Table"].nunique() == 4


@pytest.mark.parametrize(
    "scenario",
    [LINEUP, {"game": "miss_magix", "players": 2, "tournament": ["greedy", "random"]}],
    ids=["line-up", "tournament"],
)
def test_without_a_hero_there_is_balance_but_no_skill(scenario):
    shown = sections_of(played(scenario | {"balance": True, "games": 600}))
    assert "balance" in shown
    assert "skill" not in shown


def test_one_deal_and_an_interruption_still_give_a_page(run):
    assert "Balance" in played(BALANCE | {"games": 1}).page
    (finding,) = sections_of(Run(run.plan, run.outcomes[:2]))["skill"].findings
    assert "makes 25% of its moves at random" in finding


def test_only_measured_cells_are_reported():
    assert "balance" not in sections_of(played(MAGIX))
    some = played(MAGIX | {"sweep": [{"balance": [True]}, {"players": [2]}]})
    assert set(figures(sections_of(some)["balance"])[0].chart.frame["players"]) == {3}


def test_a_game_of_no_rounds_still_gives_a_page():
    run = played(BALANCE | {"rules": {"deck": [1, 1, 1], "ending": "short_refill"}}, games=30)
    assert "ends before anybody has moved" in sections_of(run)["balance"].findings[0]
    assert "ends before anybody has moved" in run.page


def test_a_gain_from_mistakes_is_not_told_as_a_loss():
    sweep = {"hero": ["greedy", "random"], "field": ["greedy", "proportional", "random"]}
    run = played(BALANCE | {"rules": {"die": "0:1:0", "max_rounds": 5}, "sweep": sweep})
    gain = -run.tables["balance"].query("measure == 'skill_edge'")["value"].min()
    assert f"to gaining {100 * gain:.0f}." in sections_of(run)["skill"].findings[0]
