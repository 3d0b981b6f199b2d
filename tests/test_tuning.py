import math

import pandas as pd
import pytest
from ruamel.yaml import YAML

import simlab
from simlab.games import fashion, miss_magix
from simlab.kit import registry
from simlab.scenario import read_plan
from simlab.tuning import candidates

POWER = {
    "game": "miss_magix",
    "players": 2,
    "games": 2000,
    "hero": {"name": "proportional", "power": 0},
    "field": "any_pile",
    "tune": {"generations": 6, "parameters": {"hero.power": {"from": -2, "to": 6}}},
}


@pytest.fixture(scope="module")
def tuned():
    return simlab.tune(POWER)


@pytest.fixture
def plans(monkeypatch):
    """Those that a search plays, in order."""
    played, play = [], candidates.play_on

    def watched(pool, plan, *more):
        played.append(plan)
        return play(pool, plan, *more)

    monkeypatch.setattr(candidates, "play_on", watched)
    return played


def test_the_figure_is_what_the_pasted_strategy_wins(tuned):
    pasted = YAML(typ="safe").load(str(tuned).partition("scenario:\n")[2])
    assert pasted == {"hero": tuned.strategy}
    (row,) = tuned.win_rates.itertuples()
    for scenario, share in (POWER | pasted, row.win_share), (POWER, row.share_before):
        assert simlab.sweep(scenario, games=row.games).win_rates["win_share"][0] == share
    assert row.gain_low > 0
    assert "stronger than before" in str(tuned)


def test_a_bare_name_can_be_pasted_too():
    search = {"generations": 2, "parameters": {"hero.mistakes": {"from": 0, "to": 1}}}
    found = simlab.tune(POWER | {"hero": "greedy", "field": "greedy", "games": 500, "tune": search})
    assert found.lines()[-1] == "hero: greedy"


def test_the_winner_keeps_a_built_in_whose_name_the_user_has_taken(monkeypatch):
    monkeypatch.setattr(registry.defined, "strategies", [])

    @fashion.lock
    def fixed(view, month=6):
        return False

    search = {"generations": 1, "parameters": {"hero.lock.month": {"from": 1, "to": 9}}}
    table = {"game": "fashion", "players": 3, "hero": "casual", "field": "casual"}
    found = simlab.tune(table | {"games": 300, "tune": search})
    (row,) = found.win_rates.itertuples()
    again = simlab.sweep(table | {"hero": found.strategy}, games=row.games)
    assert again.win_rates["win_share"][0] == row.win_share


def test_parameters_that_are_no_plain_numbers(monkeypatch):
    monkeypatch.setattr(registry.defined, "strategies", [])

    @miss_magix.strategy
    def odd(view, colour, cap=math.inf, bold=True, mood=None):
        return min(view.display[colour], cap)

    table = {"game": "miss_magix", "players": 2, "games": 100, "field": "greedy"}

    def search(path):
        ranges = {"generations": 1, "parameters": {path: {"from": 0, "to": 1}}}
        return simlab.tune(table | {"hero": "odd", "tune": ranges})

    pasted = read_plan(table | {"hero": search("hero.mistakes").strategy})
    assert pasted.cells[0].entrants[0].parts[0].parameters["cap"] == math.inf
    with pytest.raises(simlab.InputError, match="Sweep it instead"):
        search("hero.bold")
    with pytest.raises(simlab.InputError, match="only if its default is a number"):
        search("hero.mood")


def test_it_is_reproducible_and_measures_on_deals_that_it_never_searched(tuned, plans):
    seen = []
    again = simlab.tune(POWER, workers=1, progress=seen.append)
    assert again.parameters == tuned.parameters
    pd.testing.assert_frame_equal(again.win_rates, tuned.win_rates)
    seeds = [{cell.fixtures[0].match.seed for cell in plan.cells} for plan in plans]
    assert all(len(shared) == 1 for shared in seeds)
    assert len(set.union(*seeds)) == len(seeds) == 6 + 2
    assert seeds[-1] == {read_plan(POWER).seed}
    assert seen[-1].done == seen[-1].total


@pytest.mark.slow
def test_it_finds_a_peak_that_is_known(monkeypatch):
    monkeypatch.setattr(registry.defined, "strategies", [])

    @miss_magix.strategy(mixed=True)
    def peaked(view, colour, x=0.0, n: int = 0):
        """Wastes more choices on absent colours, the further it is from x = 7, n = 3."""
        return view.display[colour] ** 2 + (x - 7) ** 2 + (n - 3) ** 2

    ranges = {"hero.x": {"from": 0, "to": 10}, "hero.n": {"from": 0, "to": 5}}
    search = {"hero": peaked, "games": 10_000, "tune": {"parameters": ranges, "generations": 15}}
    found = simlab.tune(POWER | search).parameters
    assert found == {"hero.x": pytest.approx(7, abs=0.3), "hero.n": 3}
    assert isinstance(found["hero.n"], int)


def test_the_worst_case_and_the_mean_lead_to_different_winners():
    # With four players, always taking the pair beats proportional tables and loses to greedy ones.
    table = {"players": 4, "hero": "by_shape", "games": 10_000}
    study = POWER | table | {"sweep": {"field": ["greedy", "any_pile"]}}
    ranges = {"hero.four": {"from": 0, "to": 1}}
    worst, mean = (
        simlab.tune(study | {"tune": {"parameters": ranges, "generations": 6, "goal": goal}})
        for goal in ("worst", "mean")
    )
    assert worst.win_rates["win_share"].min() > mean.win_rates["win_share"].min() + 0.005
    assert mean.win_rates["win_share"].mean() > worst.win_rates["win_share"].mean()


def test_a_parameter_that_changes_nothing_gains_nothing():
    search = {"generations": 2, "parameters": {"hero.four": {"from": 0, "to": 1}}}
    found = simlab.tune(POWER | {"hero": "by_shape", "tune": search})
    assert found.win_rates["gain"][0] == 0
    assert "cannot be told apart" in str(found)


FASHION = {"game": "fashion", "hero": "casual", "field": "casual"}


@pytest.mark.parametrize(
    ("changes", "ranges", "message"),
    [
        ({}, {"hero.powr": {"from": 0, "to": 1}}, "Did you mean power"),
        ({}, {"field.power": {"from": 0, "to": 1}}, "only paths that start with `hero.`"),
        ({}, {"hero.power": [0, 1]}, "expected a range"),
        ({}, {"hero.power": {"from": 1, "to": 1}}, "must be less than"),
        ({}, {"hero.power": {"from": 0, "to": 99}}, "from -50 to 50"),
        ({}, {"hero.label": {"from": 0, "to": 1}}, "not a number"),
        ({}, {}, "expected ranges"),
        ({"sweep": {"seed": [1, 2]}}, {"hero.power": {"from": 0, "to": 1}}, "cannot be swept"),
        (FASHION, {"hero.lock.month": {"from": 1, "to": 13}}, "at most 12"),
    ],
)
def test_bad_searches_are_refused_before_any_game(plans, changes, ranges, message):
    with pytest.raises(simlab.InputError, match=message):
        simlab.tune(POWER | changes | {"tune": {"parameters": ranges}})
    assert not plans


@pytest.mark.parametrize(("least", "advised"), [(0, False), (0.3, True)])
def test_a_wider_range_is_advised_only_where_there_is_one(least, advised):
    search = {"generations": 2, "parameters": {"hero.mistakes": {"from": least, "to": 1}}}
    found = simlab.tune(POWER | {"hero": "greedy", "games": 10_000, "tune": search})
    assert found.parameters["hero.mistakes"] == pytest.approx(least, abs=0.014)
    assert ("end of its range" in str(found)) == advised


def test_set_must_be_a_mapping():
    with pytest.raises(simlab.InputError, match="set takes a mapping"):
        simlab.tune(POWER, set="games=10")
