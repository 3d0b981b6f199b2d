import re
from pathlib import Path

import pytest

from tests.report.outlines import figures, percent, sections_of, tables
from tests.report.runs import MAGIX, played

SCENARIOS = Path(__file__).parents[2] / "scenarios"
FOUR = MAGIX | {"players": 4, "games": 20_000}
HEROES = {"hero": ["greedy", "proportional"]}
CHANGES, MOVES, NOTHING = "changes the advice", "only moves the numbers", "no effect shown"


def verdicts(run):
    table, _ = tables(sections_of(run)["assumptions"])
    return dict(zip(table["Rule"], table["Verdict"], strict=True))


@pytest.fixture(scope="module")
def run():
    """Neither hero ever chooses an absent colour freely, and no game reaches 150 rounds."""
    rules = [{}, {"prize": "one"}, {"die": [1, 1, 4]}, {"max_rounds": 150}]
    return played(FOUR | {"sweep": {"rules": rules, **HEROES}})


def test_each_rule_gets_its_verdict(run):
    expected = {"prize: one": CHANGES, "die: 1:1:4": MOVES, "max_rounds: 150": NOTHING}
    assert verdicts(run) == expected
    assert next(iter(sections_of(run))) == "assumptions"
    assert "Do the rules matter?" in run.page


def test_the_findings_agree_with_the_tables(run):
    changing, rest = sections_of(run)["assumptions"].findings
    shares = run.heroes["win_share"].tolist()
    assert "With 4 players against proportional" in changing
    assert "from greedy to proportional" in changing
    assert f"costs {100 * (shares[3] - shares[2]):.1f} percentage points" in changing
    assert "Only the numbers are shown to move under “die: 1:1:4”" in rest
    assert (
        f"“prize: one” moves a win share most: it takes greedy from {percent(shares[0])} to "
        in rest
    )
    assert f" to {percent(shares[2])} with 4 players against proportional" in rest
    assert "No effect is shown for “max_rounds: 150”" in rest
    (figure,) = figures(sections_of(run)["assumptions"])
    assert figure.chart.frame["win_share"].tolist() == shares


def test_a_full_grid_compares_one_option_at_a_time_with_its_default():
    sweep = {"rules.prize": ["one", "all"], "rules.max_rounds": [150, 200], **HEROES}
    run = played(FOUR | {"sweep": sweep})
    assert verdicts(run) == {"prize: one": CHANGES, "max_rounds: 150": NOTHING}
    assert "in 2 of 2 comparisons" in sections_of(run)["assumptions"].findings[0]


def test_rules_changed_together_are_named_together():
    run = played(FOUR | {"sweep": {"rules": [{}, {"prize": "one", "display": 5}], **HEROES}})
    assert verdicts(run) == {"display: 5, prize: one": CHANGES}


def test_a_new_leader_among_equals_is_no_change_of_advice():
    """Over many rules the order of near twins flips by chance."""
    heroes = [{"name": "proportional", "power": power} for power in (1, 1.001)]
    sweep = {"rules.display": [3, 4, 5, 6], "seed": [1, 2, 3], "hero": heroes}
    run = played(FOUR | {"games": 4000, "sweep": sweep})
    pairs = run.heroes["win_share"].to_numpy().reshape(-1, 2)
    assert set(pairs.argmax(axis=1)) == {0, 1}
    assert CHANGES not in verdicts(run).values()
    assert "no rule tried is shown to change" in sections_of(run)["assumptions"].findings[0]


def test_a_rule_that_breaks_a_tie_narrows_the_advice():
    """This by_shape takes the largest prize, so it is greedy until the prize is one card."""
    heroes = ["greedy", {"name": "by_shape", "four": 1}]
    run = played(FOUR | {"sweep": {"rules.prize": ["all", "one"], "hero": heroes}})
    shares = run.heroes["win_share"].tolist()
    assert verdicts(run) == {"prize: one": "narrows the advice"}
    gap = f"greedy falls from among the best to {100 * (shares[3] - shares[2]):.1f} percentage"
    assert gap in sections_of(run)["assumptions"].findings[0]


def test_the_largest_stake_comes_first():
    """Against random rivals this die swaps two near equals; against greedy ones it sinks one."""
    sweep = {"players": [3, 4], "rules.die": ["3:2:1", "2:2:2"], "field": ["random", "greedy"]}
    heroes = {"hero": ["any_pile", "greedy", "by_shape", "for_the_lead"]}
    run = played(FOUR | {"games": 60_000, "sweep": sweep | heroes})
    texts = " ".join(sections_of(run)["assumptions"].findings)
    stakes = list(map(float, re.findall(r"([\d.]+) percentage points", texts)))
    assert len(stakes) == 2
    assert stakes[0] > 10 * stakes[1]


def test_few_games_leave_much_at_stake():
    run = played(FOUR | {"games": 40, "sweep": {"rules.prize": ["all", "one"], **HEROES}})
    table, _ = tables(sections_of(run)["assumptions"])
    assert table["Verdict"].item() == NOTHING
    assert float(table["At stake"].item()) > 10


def test_a_tournament_is_a_choice_too():
    pool = {"game": "miss_magix", "players": 4, "tournament": ["greedy", "proportional"]}
    run = played(pool | {"games": 60_000, "sweep": {"rules.prize": ["all", "one"]}})
    assert verdicts(run)["prize: one"] in (CHANGES, MOVES)


@pytest.mark.parametrize(
    "sweep",
    [
        HEROES,
        {"rules.prize": ["all", "one"]},
        {"rules.prize": ["all", "one"], "field": ["greedy", "random"]},
        [{"players": [3], **HEROES}, {"rules.prize": ["one"], **HEROES}],
    ],
    ids=["no rules", "no choice", "only the rivals vary", "never the same table"],
)
def test_it_needs_a_rule_and_a_choice_at_one_table(sweep):
    assert "assumptions" not in sections_of(played(FOUR | {"games": 200, "sweep": sweep}))


@pytest.mark.parametrize(
    ("game", "rule", "choice"),
    [("magix", "prize: one", "greedy"), ("fashion", "deck: 14:13:12:11:10", "lock month")],
)
def test_the_shipped_scenarios_sweep_every_assumed_rule(game, rule, choice):
    run = played(SCENARIOS / f"{game}_assumptions.yaml", games=6000, **{"sweep.players": [4]})
    found = verdicts(run)
    assert {name.split(":")[0] for name in found} >= set(run.plan.game.rules.ASSUMED)
    assert found[rule] == CHANGES
    assert f"goes from {choice}" in sections_of(run)["assumptions"].findings[0]


def test_when_the_advice_holds_it_is_given_and_shifts_name_their_rules():
    sweep = {"hero": ["greedy", "random"], "rules.die": [[2, 2, 2], [4, 1, 1]]}
    run = played(MAGIX | {"players": 2, "sweep": sweep | {"rules.prize": ["all", "one"]}})
    (finding,) = sections_of(run)["assumptions"].findings
    assert "Under none is greedy shown to be beaten." in finding
    before, die = re.search(r"from (\S+) to .* proportional, die (\S+)\.", finding).groups()
    cell = run.heroes.query(f"hero == 'greedy' and rules_prize == 'all' and rules_die == '{die}'")
    assert before == percent(cell["win_share"].item())


def said(scenario):
    return " ".join(sections_of(played(scenario))["assumptions"].findings)


def test_a_preset_is_one_choice_in_games_of_any_length():
    sweep = {"hero": ["casual", "robust"], "rules.months": [4, 12]}
    table = {"game": "fashion", "players": 2, "games": 3000, "field": "random"}
    assert "Under none is robust shown to be beaten" in said(table | {"sweep": sweep})


def test_a_choice_that_another_grid_beats_is_not_called_unbeaten():
    dice = {"hero": ["any_pile", "random"], "rules.die": ["3:2:1", "2:2:2"]}
    scenario = MAGIX | {"players": 2, "sweep": [dice, {"hero": ["greedy"]}]}
    assert "Under none" not in said(scenario)
    first = sections_of(played(scenario))["shares"].findings[0]
    assert "This compares only any_pile and random." in first


def test_an_unrelated_grid_hides_no_change_of_advice():
    dice = {"hero": ["greedy", "random"], "rules.die": ["4:1:1", "0:1:0"]}
    table = MAGIX | {"field": "greedy", "rules": {"max_rounds": 30}}
    alone = said(table | {"sweep": dice})
    assert "“die: 0:1:0” changes the advice" in alone
    assert said(table | {"sweep": [dice, {"hero": ["by_shape", "proportional"]}]}) == alone


def test_choices_go_by_an_axis_only_if_it_tells_them_all_apart():
    grids = [{"rules.die": ["3:2:1", "4:1:1"], "hero.mistakes": [0.1, 0.5]}, HEROES]
    (figure,) = figures(sections_of(played(MAGIX | {"sweep": grids}, games=200))["assumptions"])
    assert {"greedy", "proportional"} < set(figure.chart.frame["choice"])


def test_players_with_one_label_go_by_their_settings():
    hero = {"name": "proportional", "label": "Anna"}
    sweep = {"hero.power": [0, 3], "hero.mistakes": [0, 0.3], "rules.die": ["3:2:1", "2:2:2"]}
    text = said(MAGIX | {"players": 2, "hero": hero, "sweep": sweep})
    assert "Under none is Anna (power 3, mistakes 0) shown" in text
