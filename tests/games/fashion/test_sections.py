"""Fashion's part of a report, checked against the tables and `Results.compare`."""

import re
from functools import cache

import pytest
from ruamel.yaml import YAML

from tests.report.runs import DUEL, charts, column, heroes, played, run, sections_of, tables

TIMED = {"play": "tactical", "pick": "outlook", "lock": "fixed"}
BASE = {"game": "fashion", "players": 3, "games": 6000, "hero": TIMED, "field": "robust"}
MONTHS = [1, 3, 4, 8, 12]
FORCED = {"name": "robust", "lock": {"name": "fixed", "month": 12}}


@cache
def by_month():
    return played(BASE | {"sweep": {"hero.lock.month": MONTHS}})


def unbeaten(results, rows, axis):
    leader, pairs = rows["cell"][rows["win_share"].idxmax()], len(rows) * (len(rows) - 1) / 2
    return {
        v
        for c, v in zip(rows["cell"], rows[axis], strict=True)
        if results.compare(leader, c).p_value * pairs >= 0.05
    }


def marked(chart, column="x"):
    return set(chart.rows[column][chart.rows["best"]])


def test_the_best_months_are_the_paired_contenders():
    results = by_month()
    opening, rows = results._outline().opening, heroes(results)
    assert opening.key == "timing"
    assert marked(charts(opening)[0]) == unbeaten(results, rows, "hero_lock_month") <= {3, 4}
    assert f"month {rows['hero_lock_month'][rows['win_share'].idxmax()]}" in opening.answer
    assert column(opening.table, "Wins") == [f"{rows['win_share'].max():.1%}"]
    assert "1, 3, 4, 8 and 12" in opening.table.title


@pytest.mark.parametrize(
    "scenario",
    [
        BASE
        | {"sweep": [{"hero": [TIMED | {"lock": {"name": "fixed", "month": m}}]} for m in MONTHS]},
        {"game": "fashion", "games": 6000, "lineup": [TIMED, "robust", "robust"]}
        | {"sweep": {"lineup.1.lock.month": MONTHS}},
    ],
)
def test_the_answer_does_not_depend_on_the_spelling(scenario):
    assert played(scenario).findings[0] == by_month().findings[0]


def test_a_month_that_wins_less_than_a_fair_share_says_so():
    results = played(BASE | {"sweep": {"hero.lock.month": [7, 9]}})
    assert (heroes(results)["ci_high"] < 1 / heroes(results)["players"]).all()
    assert "month 7" in results.findings[0] and "less than a fair share" in results.findings[0]


def test_too_few_games_give_no_advice():
    assert (
        "in month"
        not in played(BASE | {"games": 9, "sweep": {"hero.lock.month": MONTHS}}).findings[0]
    )


@pytest.mark.parametrize(("months", "better"), [([1, 12], True), ([3, 4], False)])
def test_deciding_during_the_game_is_praised_only_if_it_beats_every_month(months, better):
    results = played(BASE | {"sweep": [{"hero.lock.month": months}, {"hero": ["robust"]}]})
    assert bool(tables(sections_of(results)["timing"])) == better


def test_a_stronger_strategy_is_not_hidden_behind_the_months():
    results = played(BASE | {"sweep": [{"hero.lock.month": [1, 8, 12]}, {"hero": ["tuned"]}]})
    assert results.findings[0].startswith("tuned ")
    assert "timing" in sections_of(results)


def test_the_best_leads_are_the_paired_contenders():
    results = played(BASE | {"hero": "robust", "sweep": {"hero.lock.lead": [0, 1, 2, 9]}})
    opening = results._outline().opening
    assert opening.key == "leads"
    assert marked(charts(opening)[0]) == unbeaten(results, heroes(results), "hero_lock_lead")


def test_the_best_replies_are_the_paired_contenders():
    results = run("months")
    (chart,) = charts(sections_of(results)["replies"])
    for month, rows in heroes(results).groupby("field_lock_month"):
        drawn = chart.rows["series"][chart.rows["best"] & (chart.rows["x"] == month)]
        assert set(drawn) == unbeaten(results, rows, "hero_lock_month")


def test_headlines_come_from_sensible_play():
    grids = [{"hero": [player], "field": [player]} for player in (FORCED, "robust")]
    for some in grids, grids[:1]:
        results = played(BASE | {"sweep": some})
        silly = results.seats.query("cell == 0")["win_share"]
        assert silly.max() > 0.8
        quoted = re.findall(r"[\d.]+%", " ".join(results.findings))
        assert not {f"{share:.1%}" for share in silly} & set(quoted)
        assert (
            f"{silly.max():.1%}" in column(tables(sections_of(results)["seats"])[0], "Highest")[-1]
        )


@pytest.mark.slow
def test_a_searcher_is_described_from_its_recorded_games():
    hero = {"name": "rollout", "base": "casual", "budget": 16}
    results = played(BASE | {"hero": hero, "games": 51, "record": 51})
    section, own = sections_of(results)["locks"], results.games.query("role == 'hero'")
    row = tables(section)[0].rows[0]
    assert float(row["Typical month"]) == own["lock_month"].median()
    assert row["Typical month"] in section.answer
    assert (
        float(row["Points ahead"].replace("−", "-"))
        == own.query("lock_month < 12")["lock_lead"].median()
    )


@pytest.mark.slow
def test_the_shipped_scenario_opens_with_the_lock_rule_against_the_strongest_rivals():
    scenario = YAML(typ="safe").load(DUEL.with_name("vogue.yaml"))
    for grid in scenario["sweep"]:
        grid |= {"players": 3, "games": 600}
    results = played(scenario)
    opening = results._outline().opening
    assert "expert" in opening.table.title and {"crib", "timing"} <= set(sections_of(results))
    assert opening.key == "lock"
    assert {"timing", "timing-2", "replies", "locks", "seats", "leaders"} <= {
        c.name for c in results._outline().charts
    }
