import re
import subprocess
import sys

import pytest

from simlab.scenario import read_plan
from tests.report.runs import DUEL, MAGIX, SCENARIOS, Run, played, run


def sentence(name, start):
    (found,) = (text for text in run(name).findings if text.startswith(start))
    return found


@pytest.mark.parametrize("name", SCENARIOS)
def test_findings_name_the_games_players_and_assumed_rules(name):
    result = run(name)
    basis = result.findings[-1]
    assert f"{result.tables['cells']['games'].sum():,} games" in basis
    assert str(min(cell.players for cell in result.plan.cells)) in basis.split(" with ")[1]
    for option in result.plan.game.rules.ASSUMED:
        assert f"{option}: " in basis
    assert not re.search(r"\bnan\b|None|\bnp\.", " ".join(result.findings))
    assert len(result.findings) <= 10


def test_one_cell_is_told_with_its_interval():
    (hero,) = run("no axes").heroes.itertuples()
    assert sentence("no axes", "With") == (
        f"With 3 players (fair share 33.3%), greedy wins {hero.win_share:.1%} "
        f"({100 * hero.ci_low:.1f} to {100 * hero.ci_high:.1f}) against proportional, "
        "more than its fair share."
    )


@pytest.mark.parametrize(
    ("hero", "verdict"), [("random", "less than"), ("proportional", "cannot be told from")]
)
def test_a_share_is_set_against_the_fair_one(hero, verdict):
    assert f"{verdict} its fair share" in played(MAGIX | {"hero": hero}).findings[0]


def test_the_best_hero_is_named_for_each_table():
    greedy = run("named").heroes.query("hero == 'greedy'")
    text = sentence("named", "With 3")
    assert "greedy does best against random" in text
    for row in greedy.itertuples():
        assert f"{row.field} ({row.win_share:.1%})" in text


def test_a_numeric_axis_is_followed_past_the_fair_share():
    result = played(MAGIX | {"sweep": {"hero.mistakes": [1, 0, 0.1]}})
    none, few, only = result.heroes.sort_values("hero_mistakes")["win_share"]
    assert result.findings[0].endswith(
        f"At mistakes 0, 0.1 and 1 the hero wins {none:.1%}, {few:.1%} and {only:.1%}. It wins "
        "more than its fair share at 0 and 0.1, and less than its fair share at 1."
    )


def test_equals_share_the_top():
    assert "greedy and twin cannot be told apart at the top" in sentence("twins", "With 3")


def test_ten_games_crown_nobody():
    assert "cannot be told apart" in sentence("ten games", "With 3")


def test_heroes_under_one_label_are_told_apart_by_their_settings():
    assert "power 4 does best" in sentence("one label", "With 3")


def test_the_winner_is_named_for_the_default_rules_wherever_they_stand():
    sweep = {"hero": ["greedy", "any_pile"], "rules.prize": ["one", "all"]}
    result = played(MAGIX | {"players": 4, "sweep": sweep})
    best = result.heroes.sort_values("win_share").groupby("rules_prize").last()
    assert best["hero"].to_dict() == {"all": "greedy", "one": "any_pile"}
    assert (
        "With 4 players (fair share 25%) and prize all, greedy does best against proportional "
        f"({best.loc['all', 'win_share']:.1%})."
    ) in result.findings


def test_a_winner_that_changes_with_the_setting_is_not_called_best():
    sweep = {"hero": ["greedy", "any_pile"], "field.power": [0, 0.5, 1, 10, 20, 30, 40]}
    result = played(MAGIX | {"players": 4, "sweep": sweep})
    best = result.heroes.sort_values("win_share").groupby("field_power").last()
    assert list(best["hero"]) == ["greedy"] * 3 + ["any_pile"] * 4
    assert "no one strategy stays on top" in result.findings[0]
    assert "any_pile in 4 and greedy in 3" in result.findings[0]


def test_every_claim_of_the_duel_study_agrees_with_its_tables():
    heroes, checked = run("duel").heroes.query("rules_die == '3:2:1'"), 0
    for players, rows in heroes.groupby("players"):
        claims = sentence("duel", f"With {players} players").split(" and die 3:2:1, ")[1]
        for clause in claims.split("; "):
            names = re.split(", | and ", re.split(" does | cannot ", clause)[0])
            for rivals, low, high in re.findall(r"(\w+) \(([\d.]+)%(?: to ([\d.]+)%)?\)", clause):
                shares = 100 * rows[rows["field"] == rivals].set_index("hero")["win_share"]
                assert float(low) == pytest.approx(shares[names].min(), abs=0.051)
                assert float(high or low) == pytest.approx(shares.max(), abs=0.051)
                assert shares.idxmax() in names
                assert ("does best" in clause) == (len(names) == 1)
                checked += 1
    assert checked == 9


def test_duel_odds_are_the_exact_ones():
    text = sentence("duel", "The exact chance")
    assert f"{2 / 3:.1%}, {5 / 7:.1%} or {76 / 105:.1%} with die 3:2:1" in text
    assert f"{4 / 5:.1%}, {78 / 95:.1%} or {1016 / 1235:.1%} with die 4:1:1" in text
    assert "agree with the exact ones" in run("duel").page


def test_duel_odds_that_disagree_are_reported():
    result = Run(run("no axes").plan, run("no axes").outcomes)
    result.tables["duels"]["won_exact"] += 0.05
    assert "more than luck explains" in result.page


def test_a_line_up_names_its_table_and_its_winner():
    text = sentence("line-up", "With 3")
    assert "at a table of greedy, random and proportional, greedy does best" in text


def test_an_axis_of_one_seat_names_its_player():
    table = {"game": "miss_magix", "lineup": [{"name": "greedy", "label": "Anna"}, "random"]}
    result = played(table | {"games": 600, "sweep": {"lineup.1.mistakes": [0, 1]}})
    assert "2 settings of “player 1’s mistakes”" in result.findings[0]


def test_seats_are_called_unequal_only_when_they_are():
    assert "in any of the 162 cells" in sentence("duel", "No seat")
    text = sentence("fixed seats", "Seats win unequally")
    assert f"seat 2, with {run('fixed seats').tables['seats']['win_share'].min():.1%}" in text
    assert "not rotated" in text


def test_routine_findings_make_way_for_an_answer():
    result = run("tournament")
    assert not any("exact chance" in text for text in result.findings)
    assert "The exact chance that a duel" in result.page


def test_capped_games_come_first():
    capped = run("capped").tables["cells"]["capped_games"].sum()
    assert f"cut short {capped:,} games" in run("capped").findings[0]
    assert "max rounds 1)" in run("capped").findings[0]


def test_a_ceiling_before_the_precision_is_said():
    assert run("ceiling").findings[0].startswith("In 1 of 2 cells the ceiling on games came before")
    assert "not ±0.1." in run("ceiling").findings[0]


@pytest.mark.parametrize("name", ["named", "numeric", "grids", "line-ups", "fashion"])
def test_every_stage_of_a_partial_run_says_so(name):
    whole = run(name)
    for finished in range(len(whole.outcomes)):
        partial = Run(whole.plan, whole.outcomes[:finished])
        assert partial.findings[0].startswith("This run is partial")
        assert not finished or f"{finished} of {len(whole.plan.cells)} cells" in partial.findings[0]
    assert "This run is partial" in partial.page
    assert "This run is partial" in Run(whole.plan, []).page
    assert "partial" not in whole.page


def test_findings_do_not_import_matplotlib():
    code = (
        "import sys; from tests.report.runs import run; assert run('named').findings; "
        "assert 'matplotlib' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True, cwd=DUEL.parents[1])


def test_the_duel_study_plays_five_million_games():
    fixtures = [cell.fixtures[0] for cell in read_plan(DUEL).cells]
    assert sum(fixture.deals * fixture.match.rotations for fixture in fixtures) >= 5_000_000


def test_a_share_from_a_fixed_seat_says_so():
    assert "the hero always in seat 1" in played(MAGIX | {"rotate_seats": False}).findings[0]
    assert "seats not rotated" in sentence("fixed seats", "With")


def test_a_strategy_is_not_beaten_at_tables_where_it_did_not_sit():
    rivals = "random", "any_pile", "proportional"
    lineups = [["greedy", rival] for rival in rivals] + [["random", rival] for rival in rivals[1:]]
    text = played({"game": "miss_magix", "games": 3000, "sweep": {"lineup": lineups}}).findings[0]
    assert "the best depends on who plays (at the top: greedy in 3 of its 3" in text
