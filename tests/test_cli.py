import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

import simlab
from simlab.cli import main
from simlab.kit.declared import built_in_for
from simlab.kit.registry import built_in_games
from simlab.terminal.examples import shipped_examples
from tests.terminal.facts import says

LABEL = "[red]$x$[/] :star:"
STUDY = f"""game: miss_magix
name: "[bold]Café"
games: 600
hero: {{name: greedy, label: "{LABEL}"}}
field: random
sweep: {{players: [2, 3]}}
"""
COMMAND = [sys.executable, "-m", "simlab"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "100")
    Path("study.yaml").write_text(STUDY, "utf-8")


def run(*arguments, code=0):
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "simlab", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"numba", "pandas", "matplotlib", "numpy", "pydantic"}
    assert all(name in done.stdout for name in main.commands)


def test_version():
    assert run("--version").stdout == f"simlab {simlab.__version__}\n"


def test_sweep_then_report_then_replay():
    swept = run("sweep", "study.yaml", "--no-report")
    assert swept.stdout.startswith("[bold]Café\n")
    assert LABEL in " ".join(swept.stdout.split())
    assert swept.stdout.endswith(f"Tables: {Path('reports/study')}\n")
    assert "Playing: 1,200 of 1,200 games" in swept.stderr
    assert "Playing" not in swept.stdout
    assert not Path("reports/study/report.html").exists()

    rebuilt = run("report", "reports/study")
    assert rebuilt.stdout.splitlines()[:-1] == swept.stdout.splitlines()[:-1]
    assert Path(rebuilt.stdout.splitlines()[-1].removeprefix("Report: ")).is_file()
    # In a process of its own, which has not imported the games for some other reason.
    replay = [*COMMAND, "replay", "reports/study", "--cell", "1", "--game", "5"]
    assert LABEL.encode() in subprocess.check_output(replay)
    run("replay", "reports/study", "--cell", "2", code=2)

    assert "from an earlier run" in run("sweep", "study.yaml", "--no-report").stderr
    assert "earlier" not in run("sweep", "study.yaml", "--no-report", "--fresh").stderr


def test_flags_are_the_keywords_of_sweep():
    flags = "--out here --games 1.2k --seed 010 --workers 1 --no-report --set rules.die=4:1:1"
    run("sweep", "study.yaml", *flags.split(), "--set", "sweep.players=[4]")
    settings = {"rules.die": [4, 1, 1], "sweep.players": [4]}
    expected = simlab.sweep("study.yaml", games=1200, seed=10, set=settings).win_rates
    pd.testing.assert_frame_equal(pd.read_parquet("here/win_rates.parquet"), expected)


def test_notices_are_plain_lines():
    result = run("sweep", "study.yaml", "--no-report", "--set", "precision=1e-4")
    assert any(line.startswith("Note: ") for line in result.stderr.splitlines())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("sweep stud.yaml", "Did you mean study.yaml?"),
        ("sweep study.yaml --games 1.5", "games: expected a whole number"),
        ("sweep study.yaml --set players", "expected KEY=VALUE"),
        ("sweep study.yaml --set rules.die=[1,", "cannot read"),
        ("sweep study.yaml --set games=5 --games 6", "set twice"),
        ("sweep study.yaml --set hero=\x1b[2J", 'unknown strategy "\\x1b[2J"'),
        ("sweep study.yaml --workers 0", "--workers"),
        ("check study.yaml --set players=6", "for 2 to 4 players"),
        ("tune study.yaml", "tune: is missing"),
        ("report nowhere", "nowhere"),
        ("advise nowhere.yaml", "nowhere.yaml"),
        ("list fashon", "Did you mean fashion?"),
        ("init study.yaml", "a file is in the way"),
    ],
)
def test_wrong_input_exits_with_2_and_writes_nothing(arguments, message):
    result = run(*arguments.split(), code=2)
    assert message in result.stderr
    assert result.stdout == ""
    assert [path.name for path in Path().iterdir()] == ["study.yaml"]


def test_check_shows_cells_and_games():
    lines = run("check", "study.yaml", "--games", "100", "--set", "name=a: b #1").stdout.split("\n")
    assert lines[0] == "a: b #1: Miss Magix, 2 cells, 202 games"
    assert f"  1     3        102    {LABEL} against random" in lines


def test_check_finds_a_strategy_that_does_not_compile():
    source = "from simlab.games import miss_magix\n@miss_magix.strategy\ndef odd(view, colour):\n"
    Path("plug.py").write_text(source + "    return view.dispaly[colour]\n")
    result = run("check", "study.yaml", "--set", "plugins=plug.py", "--set", "field=odd", code=1)
    assert "Compiling odd" in result.stderr
    assert "plug.py, line 4" in result.stderr


def test_list_names_every_option_and_strategy():
    listing = run("list").stdout
    assert "3:2:1 (assumed)" in listing
    for game in built_in_games.values():
        strategies = [name for each in game.decisions for name in built_in_for(game.code, each)]
        for name in (*game.rules.model_fields, *strategies, *game.presets, "rollout"):
            assert f"\n  {name} " in listing


def test_init_never_overwrites():
    run("init", "new")
    mine = Path("new/scenarios/my_strategies.py")
    assert mine.read_bytes() == (shipped_examples() / mine.name).read_bytes()
    assert "valid" in run("check", "new/scenarios/my_strategies.yaml").stdout
    mine.write_text("# my work")
    Path("new/scenarios/duel.yaml").unlink()
    assert run("init", "new").stdout.count("wrote") == 1
    assert mine.read_text() == "# my work"


def test_advise_prints_words_or_json():
    position = str(shipped_examples() / "positions" / "miss_magix.yaml")
    advice, flags = simlab.advise(position, set={"samples": 500}), ("--set", "samples=500")
    assert run("advise", position, *flags).stdout.splitlines() == advice.lines()
    assert run("advise", position, *flags, "--json").stdout.strip() == advice.to_json()


@pytest.mark.parametrize(
    ("error", "code", "message"),
    [
        (KeyboardInterrupt(), 130, "Interrupted … same command"),
        (OSError(28, "No space left on device", "x"), 1, "Error: x: No space left on device"),
        (simlab.StrategyError("it raised"), 1, "Error: it raised"),
    ],
)
def test_a_failed_run_ends_with_one_line(monkeypatch, error, code, message):
    def fail(*arguments, **keywords):
        raise error

    monkeypatch.setattr("simlab.api.sweep", fail)
    (line,) = run("sweep", "study.yaml", code=code).stderr.splitlines()
    assert line.startswith(message.split()[0]) and says(line, message)


def test_a_reader_that_has_gone_is_no_failure():
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*COMMAND, "list"], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("argument", ["list", "--help"])
def test_output_to_a_full_disk(argument):
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([*COMMAND, argument], stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 1
    assert done.stderr.endswith("No space left on device.\n")
    assert done.stderr.count("\n") == 1


def test_a_terminal_that_only_knows_ascii():
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    done = subprocess.run([*COMMAND, "check", "study.yaml"], capture_output=True, env=environment)
    assert done.stdout.startswith(b"[bold]Caf\\xe9: ")


def test_a_terminal_gets_a_bar():
    pty = pytest.importorskip("pty")
    reading, writing = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "PYTHONIOENCODING": "utf-8"}
    command = [*COMMAND, "sweep", "study.yaml", "--no-report"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=writing, env=environment
    ) as child:
        os.close(writing)
        shown = b"".join(iter(lambda: read_terminal(reading), b"")).decode()
        assert b"\x1b" not in child.stdout.read()
    os.close(reading)
    assert child.returncode == 0
    assert "━" in shown
    assert "1,200 of 1,200 games" in shown


def read_terminal(descriptor):
    try:
        return os.read(descriptor, 4096)
    except OSError:  # how Linux says that the other end has closed
        return b""
