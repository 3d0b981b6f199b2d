"""The facts behind a report's answers, checked against the tables and `Results.compare`."""

import re
import subprocess
import sys
from dataclasses import replace

import pytest

import simlab
from simlab.analysis.tables import build_tables
from simlab.report.contests import contests, entries, standings
from simlab.report.sections.seats import unequal_seats
from simlab.report.study import grouped
from simlab.scenario import read_plan
from simlab.terminal.summary import summarise
from tests.report.runs import (
    FICKLE,
    MAGIX,
    SCENARIOS,
    column,
    heroes,
    played,
    run,
    sections_of,
    study_of,
    tables,
)
from tests.run.support import play


def contests_of(results):
    study = study_of(results)
    return contests(study, grouped(entries(study), lambda entry: entry.setting).values())


def best(results):
    return [{entry.name for entry in contest.best} for contest in contests_of(results)]


@pytest.mark.slow
@pytest.mark.parametrize("name", [*SCENARIOS, "duel"])
def test_every_answer_is_short_and_a_small_table_backs_the_first(name):
    outline = run(name)._outline()
    assert run(name).findings[0] == outline.opening.answer != ""
    assert 1 <= len(outline.opening.table.rows) <= 8
    assert len(outline.opening.table.headings) <= 4 or outline.opening.table.grid
    assert max(len(section.answer.split()) for section in outline.sections) <= 25


@pytest.mark.slow
def test_the_duel_study_opens_with_my_chance_and_nobodys():
    opening = run("duel")._outline().opening
    # With stars on half the faces: a duel of two ends in three equally likely ways.
    assert column(opening.table, "You win") == ["33.3%", "23.8%", "18.1%"]
    assert column(opening.table, "Nobody wins") == ["33.3%", "28.6%", "27.6%"]
    assert opening.answer.count("33%") == 2


def test_duels_that_disagree_with_the_exact_odds_are_reported():
    results = run("players")
    wrong = results.tables | {"duels": results.duels.assign(won_exact=0.5)}
    assert not sections_of(results)["duels"].warnings
    assert sections_of(simlab.Results(results._plan, wrong, {}))["duels"].warnings


def test_the_best_are_those_that_no_corrected_paired_test_rules_out():
    results = run("duel")
    groups = heroes(results).query("cell < 30").groupby(["players", "field"], sort=False)
    expected = []
    for _, rows in groups:
        leader = rows["cell"][rows["win_share"].idxmax()]
        p_values = [results.compare(leader, cell).p_value for cell in rows["cell"]]
        expected.append(
            {hero for hero, p in zip(rows["hero"], p_values, strict=True) if p * 10 >= 0.05}
        )
    assert best(results)[:6] == expected
    named = column(sections_of(results)["shares"].table, "Best")
    assert [set(re.split(", | or ", names)) for names in named] == expected


@pytest.mark.slow
def test_the_duel_study_says_how_to_play_and_fits_one_screen(tmp_path, monkeypatch):
    monkeypatch.setenv("COLUMNS", "100")
    results = run("duel")
    assert [section.key for section in results._outline().sections[:3]] == [
        "duels",
        "crib",
        "shares",
    ]
    assert not {"rules", "seats"} & set(sections_of(results))
    assert len(summarise(results, tmp_path, True)) <= 24
    odds = results._outline().opening.table
    assert column(odds, "You roll a heart")[0] == f"{2 / 3 / 3:.1%}"
    assert column(odds, "Pile of 3") == ["1.00", f"{3 * 5 / 21:.2f}", f"{3 * 19 / 105:.2f}"]
    own = results.duels.query("cell == 30")
    assert own["you_win_exact"].tolist() == pytest.approx([1 / 3, 5 / 21, 19 / 105])
    assert own["you_win"].tolist() == pytest.approx((own["won_rate"] / own["duellists"]).tolist())


def test_a_swept_number_gets_its_figures():
    sweep = {"players": [2, 3, 4], "hero.mistakes": [0, 0.2, 0.5]}
    results = played(
        MAGIX | {"hero": "by_shape", "field": "greedy", "games": 20_000, "sweep": sweep}
    )
    opening = results._outline().opening
    for row in heroes(results).itertuples():
        figure = f"{row.win_share:.1%}"
        assert figure in column(opening.table, f"{row.players} players")[row.cell % 3]
        assert figure in opening.answer or row.hero_mistakes != 0.2


@pytest.mark.slow
@pytest.mark.parametrize("name", [*SCENARIOS, "duel"])
def test_no_answer_counts_tables(name):
    assert not re.search(r"\d of \d+ (table|case|tournament|other)", " ".join(run(name).findings))


def test_each_strategy_is_described_from_its_docstring(tmp_path):
    simlab.sweep(
        MAGIX | {"hero": "greedy", "field": "expert", "games": 9}, out=tmp_path, report=False
    )
    glossary = tables(sections_of(simlab.load(tmp_path))["setup"])[0]
    assert glossary.rows[0] == {"Strategy": "greedy", "Plays": "The largest pile."}
    assert "playing against itself" in glossary.rows[1]["Plays"]


def test_cells_can_be_compared_by_their_axes():
    results, table = run("duel"), {"players": 3, "field": "expert"}
    a, b = (
        heroes(results).query(f"players == 3 and field == 'expert' and hero == '{hero}'")
        for hero in ("crib", "greedy")
    )
    by_number = results.compare(a["cell"].item(), b["cell"].item())
    assert results.compare(table | {"hero": "crib"}, table | {"hero": "greedy"}) == by_number
    assert results.compare({"rules.die": [4, 1, 1]}, {"rules_die": "2:2:2"}) == results.compare(
        32, 31
    )
    for wrong, cause in (
        (table, "Also give hero"),
        ({"heros": 1}, "no axis"),
        ({"hero": "x"}, "'crib'"),
    ):
        with pytest.raises(simlab.InputError, match=cause):
            results.compare(wrong, 0)


def test_eight_grids_of_one_cell_are_all_compared():
    weak = [{"name": "greedy", "mistakes": 1 - n / 10, "label": f"weak{n}"} for n in range(7)]
    results = played(MAGIX | {"sweep": [{"hero": [hero]} for hero in [*weak, "greedy"]]})
    opening = results._outline().opening
    assert best(results) == [{"greedy"}]
    assert opening.answer.startswith("greedy ")
    shares = heroes(results).sort_values("win_share", ascending=False)
    assert column(opening.table, "Strategy") == shares["strategy"].tolist()


def test_grids_that_differ_in_their_rivals_are_all_listed_and_the_best_is_named():
    strong = [{"name": "greedy", "mistakes": n / 20} for n in range(7)]
    results = played(MAGIX | {"sweep": [{"field": [field]} for field in [*strong, "random"]]})
    opening = results._outline().opening
    assert len(opening.table.rows) == 8
    assert "against random" in opening.answer


def test_a_table_of_equals_has_no_winner_even_from_the_best_seat():
    player = {"name": "casual", "lock": {"name": "fixed", "month": 7}}  # seat 1 picks first
    scenario = {"game": "fashion", "players": 3, "hero": player, "field": player, "games": 4000}
    results = played(scenario | {"rotate_seats": False})
    study = study_of(results)
    assert heroes(results)["ci_low"].item() > 1 / 3
    assert standings(study, entries(study)) == [0]
    assert "no strategy wins" in results.findings[0]
    assert not any("rotated" in text for text in results.findings)


def test_advice_that_wins_less_than_a_fair_share_says_so():
    poor = {"hero": ["random", "any_pile"]}
    for sweep in poor, poor | {"players": [2, 3]}:
        opening = played(MAGIX | {"sweep": sweep})._outline().opening
        assert opening.answer.startswith("any_pile") and "less than a fair share" in opening.answer
    assert "less than" not in run("twins").findings[0]


def test_twins_share_the_top_and_ten_games_crown_nobody():
    assert best(run("twins")) == [{"greedy", "twin"}]
    assert best(run("ten games")) == [{"greedy", "proportional"}]
    assert "greedy" not in run("ten games").findings[0]


def test_heroes_under_one_label_are_told_apart():
    assert best(run("one label")) == [{"me (hero’s power 4)"}]
    grids = [{"hero": [{"name": name, "label": "me"}]} for name in ("random", "greedy")]
    assert best(played(MAGIX | {"sweep": grids})) == [{"me #2"}]


def test_a_verdict_must_hold_for_every_seed(tmp_path):
    (tmp_path / "fickle.py").write_text(FICKLE)

    def verdicts(seeds):
        grids = [{"hero": ["fickle"], "hero.seed": seeds}, {"hero": ["proportional"]}]
        results = played(MAGIX | {"plugins": [str(tmp_path / "fickle.py")], "sweep": grids})
        study = study_of(results)
        return best(results), standings(study, entries(study))[0]

    assert verdicts([1]) == ([{"fickle(seed=1)"}], 1)
    assert verdicts([2, 3]) == ([{"proportional"}], -1)
    assert verdicts([1, 2]) == ([{"fickle", "proportional"}], 0)


def test_a_line_up_and_a_tournament_name_their_winner():
    assert best(run("line-up")) == best(run("tournament")) == [{"greedy"}]
    assert run("tournament").tournaments["dominant"].item() == "greedy"
    assert sections_of(run("tournament"))["tournament"].answer.startswith("greedy ")


def test_the_swept_player_of_a_line_up_is_compared_across_cells():
    lineup = {"game": "miss_magix", "lineup": ["greedy", "proportional", "random"], "games": 6000}
    (contest,) = contests_of(played(lineup | {"sweep": {"lineup.2.power": [0, 4]}}))
    assert [entry.name for entry in contest.entries] == [f"proportional(power={n})" for n in (4, 0)]


def test_seats_are_called_unequal_only_when_they_are():
    fair, unfair = study_of(run("duel")), study_of(run("rules"))
    assert unequal_seats(fair, fair.cases).empty
    found = unequal_seats(unfair, unfair.cases)
    assert len(found) and ((found["win_share"] - 1 / 3) * found["side"] > 0).all()
    assert "seats" not in sections_of(run("fixed seats"))


def test_of_the_heroes_at_a_table_only_the_most_even_speaks_for_its_seats_and_ties():
    results = played(MAGIX | {"sweep": {"hero": ["random", "greedy", "any_pile"]}})
    (ties,) = column(sections_of(results)["balance"].table, "Ties")
    most_even = (heroes(results)["win_share"] - 1 / results.cells["players"][0]).abs().argmin()
    assert most_even != heroes(results)["win_share"].argmax()
    assert ties == f"{results.cells['tie_rate'][most_even]:.1%}"


def test_balance_gives_comebacks_and_skill():
    sections, balance = sections_of(run("rules")), run("rules").balance.query("cell == 1")
    values = balance.set_index("measure")["value"]
    assert f"{values['comeback_rate']:.0%} " in sections["balance"].answer
    assert f" {100 * values['skill_edge']:.0f} " in sections["skill"].answer


def test_warnings_follow_the_answer():
    assert f"{run('capped').cells['capped_games'].sum():,} games" in run("capped").findings[1]
    assert "±0.1." in run("ceiling").findings[1]


@pytest.mark.parametrize("name", ["named", "tournament", "rules"])
def test_every_stage_of_a_partial_run_says_so(name):
    plan = read_plan(SCENARIOS[name])
    outcomes = play(plan, workers=1)
    for count in range(len(outcomes)):
        results = simlab.Results(plan, build_tables(plan, outcomes[:count]), {}, partial=True)
        assert "partial" in " ".join(results.findings[:2])


def test_every_cell_is_listed():
    cells = tables(sections_of(run("duel"))["setup"])[-1]
    assert column(cells, "Cell") == list(map(str, range(33)))


def test_a_game_played_for_score_is_ranked_by_score():
    results = run("twins")
    # The less it takes, the more it scores.
    rates = results.win_rates
    rates = rates.assign(
        mean_score=-1000 * rates["mean_score"],
        score_low=-1000 * rates["score_high"],
        score_high=-1000 * rates["score_low"],
    )
    changed = {
        "win_rates": rates,
        "batches": results.batches.assign(score=-1000 * results.batches["score"]),
    }
    game = replace(results._plan.game, objective="score")
    cells = [
        replace(c, fixtures=[replace(f, match=replace(f.match, game=game)) for f in c.fixtures])
        for c in results._plan.cells
    ]
    plan = replace(results._plan, game=game, cells=cells)
    scored = simlab.Results(plan, results.tables | changed, {})
    assert best(scored) == [{"random"}]
    assert f"−{-heroes(scored)['mean_score'].max():,.0f}" in scored.findings[0]
    assert "scores" in scored.figures and "shares" not in scored.figures


def test_findings_do_not_import_matplotlib():
    code = (
        "import sys; from simlab import sweep; "
        f"assert sweep({SCENARIOS['months']}).findings; assert 'matplotlib' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
