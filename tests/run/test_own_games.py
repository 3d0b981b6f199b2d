"""All that is generic, on a user's game."""

import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

import simlab
from simlab.api import rebuild_report
from simlab.cli import main
from simlab.store.reading import runnable_plan
from tests.run.own_games import DARE, GAMES_FILE, VARIANTS, in_a_notebook, mean_pot, with_own_games
from tests.run.support import games_played, same_tables, store

# A note that something runs as Python would be a failure too.
pytestmark = pytest.mark.filterwarnings("error::simlab.SimlabWarning")
OWN = {"plugins": [str(GAMES_FILE)]}
ALONE = OWN | {"game": "dare", "players": 1, "hero": "dares", "games": 4000}


@pytest.fixture(params=["file", "notebook"])
def dare(request, monkeypatch):
    return DARE | OWN if request.param == "file" else in_a_notebook(monkeypatch)


def assert_near(rows, expected, names=("mean_score", "score_low", "score_high")):
    """Within 4.5 standard errors."""
    means, lows, highs = (rows[name].to_numpy() for name in names)
    assert len(means) == len(expected)
    assert (abs(means - expected) <= 4.5 * (highs - lows) / 4).all(), (means, expected)
    assert (highs - lows < 0.2 * abs(means)).all()


def heroes(results):
    return results.win_rates.query("role == 'hero'")


def test_rule_options_and_parameters_are_swept(dare):
    results = simlab.sweep(dare | {"sweep": {"rules.stake": [1, -2], "hero.limit": [0, 6]}})
    assert_near(heroes(results), [s * mean_pot(limit) for s in (1, -2) for limit in (0, 6)])
    assert_near(results.measures, [2 / 6] * 4, ("mean", "ci_low", "ci_high"))
    assert results.findings


@pytest.mark.slow
def test_variants_play_the_same_deals_and_may_have_measures_of_their_own(dare, tmp_path):
    scenario = dare | {"balance": True, "record": 10, "sweep": {"game": VARIANTS}}
    results = simlab.sweep(scenario, out=tmp_path)
    assert_near(heroes(results), [mean_pot(3), mean_pot(3, comfort=1)])
    assert results.compare(0, 1, measure="ones").difference == 0
    comforts = results.measures.query("measure == 'comforts' and role == 'hero'")
    assert comforts.game.tolist() == ["consoled"]
    gain = results.compare(1, 0, measure="mean_score").difference
    assert gain == pytest.approx(comforts["mean"].iloc[0])
    with pytest.raises(simlab.InputError, match=r"cell 0 .* no measure comforts"):
        results.compare(0, 1, measure="comforts")
    assert simlab.load(tmp_path).findings == results.findings


def test_a_variant_may_have_a_decision_of_its_own(dare):
    both = {"again": "dares", "double": "always"}
    sweep = {"game": ["dare", "doubled"], "hero.again.limit": [0, 3]}
    results = simlab.sweep(dare | {"hero": both, "field": both, "sweep": sweep})
    scores = heroes(results).mean_score.to_numpy()
    assert scores[2:] == pytest.approx(2 * scores[:2])
    assert_near(heroes(results)[:2], [mean_pot(0), mean_pot(3)])
    assert "rules" in {section.key for section in results._outline().sections}
    with pytest.raises(simlab.InputError, match=r"dares .* one part"):
        simlab.sweep(dare | {"sweep": {"game": ["dare", "doubled"]}})


def test_a_tournament_finds_the_bold_player(dare):
    pool = [{"name": "dares", "limit": limit} for limit in (0, 3, 6)]
    scenario = {key: value for key, value in dare.items() if key not in ("hero", "field")}
    results = simlab.sweep(scenario | {"tournament": pool, "games": 30_000})
    assert_near(results.win_rates, [mean_pot(limit) for limit in (0, 3, 6)])
    assert "limit=6" in results.findings[0]


def test_balance_precision_and_record(dare):
    results = simlab.sweep(dare | {"balance": True, "precision": 0.02, "games": 1e6})
    assert results.cells.stopped_by.tolist() == ["precision"]
    assert results.balance.set_index("measure").value["rounds"] == 2
    recorded = simlab.sweep(dare | {"record": 4000})
    means = recorded.games.groupby("role")[["score", "win_share"]].mean().loc[["hero", "field"]]
    assert means.to_numpy() == pytest.approx(recorded.win_rates[["mean_score", "win_share"]].values)


@pytest.mark.parametrize("where", ["file", "notebook"])
def test_a_run_resumes_until_the_game_is_edited(where, tmp_path, monkeypatch):
    def defined(faces):
        if where == "file":
            return with_own_games(tmp_path, faces)
        return in_a_notebook(monkeypatch, faces)

    store(defined(6), tmp_path)
    assert games_played(defined(6), tmp_path, games=5000)[1] == 1000
    edited, played = games_played(defined(8), tmp_path)
    assert played == 4000
    assert_near(heroes(edited), [mean_pot(3, faces=8)])
    defined(6)
    with pytest.raises(simlab.ResultsError, match="the game or the scenario has changed"):
        runnable_plan(tmp_path)


def test_results_open_and_draw_their_report_without_running_the_game(tmp_path):
    scenario = with_own_games(tmp_path) | {"balance": True, "sweep": {"game": VARIANTS}}
    results = store(scenario, tmp_path / "out")
    (tmp_path / "own.py").write_text("raise SystemExit('the game ran')")
    loaded = rebuild_report(tmp_path / "out")
    same_tables(loaded, results)
    assert loaded.findings == results.findings
    assert "comforts" in (tmp_path / "out" / "report.html").read_text("utf-8")


@pytest.mark.slow
@pytest.mark.parametrize("players", [1, 8])
@pytest.mark.parametrize("unit", [1, 10**18])
def test_no_decisions_and_negative_or_huge_scores(players, unit, tmp_path):
    scenario = OWN | {"game": "debts", "players": players, "rules": {"unit": unit}, "games": 4000}
    results = simlab.sweep(scenario | {"record": 4000, "balance": True}, out=tmp_path)
    assert_near(results.win_rates, [-3.5 * unit])
    assert set(results.games.score) == {-face * unit for face in range(1, 7)}
    exactly = sum(results.games.score.tolist()) / len(results.games)
    assert results.win_rates.mean_score[0] == pytest.approx(exactly, rel=1e-12)
    assert results.seats.win_share.sum() == pytest.approx(1)
    assert simlab.load(tmp_path).findings == results.findings


def test_eight_players_share_victory_exactly():
    results = simlab.sweep(DARE | OWN | {"players": 8, "balance": True})
    assert results.win_rates.win_share.tolist() == pytest.approx([1 / 8] * 2, abs=0.02)
    assert results.win_rates.win_share @ [1, 7] == pytest.approx(1, abs=1e-12)
    assert results.findings


def test_precision_is_refused_where_every_game_is_won():
    with pytest.raises(simlab.InputError, match="a lone player always wins"):
        simlab.sweep(ALONE | {"precision": 0.01})


TUNE = {"tune": {"parameters": {"hero.limit": {"from": 0, "to": 8}}, "generations": 3}}


def test_tuning_for_wins(dare):
    found = simlab.tune(dare | TUNE, games=2000)
    assert found.parameters["hero.limit"] >= 4
    assert "Win shares" in str(found) and "is stronger" in str(found)


@pytest.mark.parametrize("scenario", [ALONE, DARE | OWN | {"game": "for_points"}])
def test_tuning_for_scores_speaks_of_scores(scenario):
    found = simlab.tune(scenario | TUNE, games=2000)
    assert found.parameters["hero.limit"] >= 6
    assert_near(found.win_rates, [mean_pot(6)])
    assert_near(found.win_rates, [mean_pot(6) - mean_pot(3)], ("gain", "gain_low", "gain_high"))
    text = " ".join(str(found).split())
    assert "Mean scores" in text and "is stronger" in text
    assert "%" not in text.replace("95%", "") and "share" not in text


@pytest.mark.parametrize(
    "scenario", [DARE | {"sweep": {"game": VARIANTS}}, {"game": "debts", "players": 8}]
)
def test_check(scenario, tmp_path):
    (tmp_path / "study.yaml").write_text(json.dumps(scenario | OWN))
    result = CliRunner().invoke(main, ["check", str(tmp_path / "study.yaml")])
    assert result.exit_code == 0, result.output
    assert f"game {scenario['game']} runs in lanes" in " ".join(result.stdout.split())
    assert "as Python" not in result.output


def test_stored_results_of_a_users_game_still_open(tmp_path):
    folder = shutil.copytree(Path(__file__).parents[1] / "store" / "format_2", tmp_path / "out")
    results = rebuild_report(folder)
    assert results.manifest["format"] == 2
    assert_near(heroes(results), [mean_pot(3), mean_pot(3, comfort=1)])
    assert results.compare(0, 1, measure="ones").difference == 0
