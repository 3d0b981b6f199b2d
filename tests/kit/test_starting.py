"""`init --game` and `list --plugins`."""

from pathlib import Path

import pytest
from click.testing import CliRunner

import simlab
from simlab.cli import main
from simlab.scenario import read_plan
from simlab.terminal.examples import shipped_examples


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*arguments, code=0):
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result.output


def test_a_new_game_goes_from_an_empty_folder_to_a_report():
    command = run("init", "--game", "Liar's Dice").split("Next: simlab ")[1].split()
    run(*command, "--games", "2000", "--set", "players=2")
    assert "Liars Dice" in Path("reports/liars_dice/report.html").read_text("utf-8")
    heroes = simlab.load("reports/liars_dice").win_rates.query("role == 'hero'")
    shares = heroes.set_index("hero_least")["win_share"]
    assert shares[5] == 0.5 and max(shares[0], shares[10]) < 0.4


@pytest.mark.parametrize(
    "typed, name",
    [("fashion", "fashion"), ("MissMagix", "miss_magix"), ("No Thanks!", "no_thanks")],
)
def test_a_shipped_games_name_gives_a_house_rule(typed, name):
    run("init", "--game", typed, "study")
    base, variant = (cell.game for cell in read_plan(f"study/scenarios/my_{name}.yaml").cells)
    assert (base.name, variant.name) == (name, f"my_{name}")
    assert variant.code.__base__.__name__ == base.code.__name__


def test_the_house_rule_that_is_written_does_what_it_says():
    run("init", "--game", "pig")
    results = simlab.sweep("scenarios/my_pig.yaml", games=300)
    base, variant = results.win_rates.query("role == 'hero'")["mean_score"]
    assert variant - base == pytest.approx(1 / 3)


def test_a_game_that_exists_is_kept():
    run("init", "--game", "mine")
    Path("scenarios/mine.py").write_text("# my work")
    assert "wrote" not in run("init", "--game", "mine")
    assert Path("scenarios/mine.py").read_text() == "# my work"


@pytest.mark.parametrize("name", ["", "7up", "none", "../up", "pig.py", "!"])
def test_a_name_that_no_class_can_have_is_refused(name):
    assert "cannot name a game" in run("init", "--game", name, code=2)
    assert list(Path().iterdir()) == []


def test_list_shows_what_a_plug_in_defines():
    listing = run("list", "--plugins", str(shipped_examples() / "games" / "pig.py"))
    assert listing.startswith("Pig (game: pig), 2 to 5 players\nRoll as often as you dare.")
    assert all(f"\n  {name} " in listing for name in ("goal", "hold_at", "random"))
    assert "Fashion" not in listing
    listing = run("list", "--plugins", str(shipped_examples() / "my_strategies.py"))
    assert "Miss Magix" in listing and "\n  squares " in listing
    assert "there is no file" in run("list", "--plugins", "nowhere.py", code=2)
