import json

import pytest
from click.testing import CliRunner

import simlab
from simlab.cli import main

CHANGES = ["--games", "0.1k", "--seed", "4", "--set", "rules.die=4:1:1"]
MINE = "scenarios/my_strategies.yaml"


def run(*arguments, code=0):
    result = CliRunner().invoke(main, arguments)
    assert result.exit_code == code, result.output
    return result.stdout


@pytest.mark.parametrize(
    ("command", "flags"),
    [
        ("sweep", "--games --seed --set --workers --scheduler --out --no-report --fresh"),
        ("tune", "--games --seed --set --workers --scheduler"),
        ("check", "--games --seed --set"),
        ("replay", "--cell --game"),
        ("advise", "--json"),
        *((command, "--help") for command in ("init", "list", "report")),
    ],
)
def test_a_command_keeps_its_flags(command, flags):
    assert set(flags.split()) <= set(run(command, "--help").replace(",", " ").split())


def test_version_list_and_init(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert simlab.__version__ in run("--version")
    assert "miss_magix" in run("list")
    assert "tactical" in run("list", "fashion")
    run("init")
    run("init", "elsewhere")
    for folder in (tmp_path, tmp_path / "elsewhere"):
        assert (folder / "scenarios" / "duel.yaml").exists()


@pytest.mark.slow
def test_check_sweep_and_replay(study):
    assert run("check", MINE, *CHANGES)
    run("sweep", MINE, *CHANGES, "--set", "sweep.players=[2, 3]", "--workers", "1", "--no-report")
    results = simlab.load("reports/my_strategies")
    assert (results.manifest["seed"], set(results.duels.die)) == (4, {"4:1:1"})
    assert set(results.cells.games) == {100, 102}
    assert not (study / "reports" / "my_strategies" / "report.html").exists()
    assert run("replay", "reports/my_strategies") != run(
        "replay", "reports/my_strategies", "--cell", "7", "--game", "5"
    )
    run("sweep", MINE, *CHANGES, "--set", "players=2", "--out", "other", "--fresh", "--no-report")
    assert set(simlab.load("other").cells.players) == {2}


@pytest.mark.parametrize("game", ["miss_magix", "fashion"])
def test_advise(study, game):
    path = study / "scenarios" / "positions" / f"{game}.yaml"
    path.write_text(path.read_text() + "samples: 500\nseed: 3\n")
    answer = json.loads(run("advise", str(path), "--json"))
    assert answer.keys() >= {"verdict", "remarks", "moves", "assumptions", "samples"}
    assert answer["moves"][0]["move"].lower() in run("advise", str(path)).lower()


@pytest.mark.slow
def test_tune(study):
    changes = ["--games", "20", "--seed", "2", "--set", "tune.generations=1", "--workers", "1"]
    assert "hero:" in run("tune", "scenarios/tune_fashion.yaml", *changes)


def test_exit_codes(study):
    run("sweep", MINE, "--set", "players=9", code=2)
    plugin = study / "scenarios" / "my_strategies.py"
    plugin.write_text(plugin.read_text().replace("[colour] ** 2", "[colour] - 9"))
    run("sweep", MINE, "--games", "10", "--no-report", code=1)
