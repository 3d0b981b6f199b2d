"""What a sweep costs beyond its games: threads, plug-ins, cells, start-up, edits and memory."""

import json
import subprocess
import sys
from functools import partial
from pathlib import Path
from typing import Any

import simlab
from benchmarks.measuring import (
    COMMAND,
    SIMPLE,
    SWEEP_SECONDS,
    Row,
    games_for,
    medians,
    one_core,
    print_table,
    scenario,
    seconds_to_run,
    timed,
)
from simlab.games import miss_magix

SCENARIOS = Path(__file__).parents[1] / "scenarios"
RANDOM = scenario("miss_magix", 3, "random")


@miss_magix.strategy
def my_greedy(view: Any, colour: int) -> float:
    return view.display[colour]


def _sweep(written: dict[str, Any], games: int, workers: int = 1) -> float:
    return timed(simlab.sweep, written, games=games, workers=workers)


def _speed_up(first: dict[str, Any], second: dict[str, Any], workers: int = 1) -> float:
    """The first scenario's games a second over the second's, which runs on one thread."""
    a, b = partial(_sweep, first, workers=workers), partial(_sweep, second)
    games_a, games_b = (games_for(SWEEP_SECONDS * workers, run, 60) for run in (a, b))
    costs = medians({"a": lambda: a(games_a) / games_a, "b": lambda: b(games_b) / games_b})
    return costs["b"] / costs["a"]


def _threads() -> list[str]:
    return [f"{_speed_up(RANDOM, RANDOM, workers=2):.2f}"]


@one_core()
def _players(game: str, first: Any, second: Any) -> list[str]:
    return [f"{_speed_up(scenario(game, 3, first), scenario(game, 3, second)):.3g}"]


@one_core()
def _many_cells() -> list[str]:
    grid = {"rules.max_rounds": {"from": 201, "to": 210}, "seed": {"from": 1, "to": 100}}
    cells = RANDOM | {"sweep": grid}
    _sweep(cells, 60)
    runs = {"many": partial(_sweep, cells, 10_000), "one": partial(_sweep, RANDOM, 10_000_000)}
    seconds = medians(runs, rounds=3)
    return [f"{seconds['one'] / seconds['many']:.2f}"]


def _command(path: Path, written: dict[str, Any]) -> list[object]:
    """What runs this scenario from the command line, as far as its tables."""
    path.write_text(json.dumps(written))
    return [*COMMAND, "sweep", path, "--out", path.with_suffix(""), "--no-report", "--fresh"]


def _start_up(scratch: Path) -> list[str]:
    sweep = partial(seconds_to_run, *_command(scratch / "tiny.yaml", RANDOM | {"games": 1000}))
    imports = partial(seconds_to_run, sys.executable, "-c", "import numba, pandas, pyarrow.parquet")
    seconds = medians({"sweep": sweep, "imports": imports}, rounds=3)
    return [f"{seconds['sweep'] / seconds['imports']:.2f}"]


def _heavy_imports_of_help() -> list[str]:
    command = [sys.executable, "-X", "importtime", *COMMAND, "--help"]
    log = subprocess.run(command, check=True, capture_output=True, text=True).stderr
    imported = {line.split("|")[-1].strip() for line in log.splitlines()}
    return [", ".join(sorted(imported & {"numba", "pandas", "matplotlib"})) or "none"]


def _memory(scratch: Path) -> list[str]:
    # Through a small parent, because a child's peak starts at the size of whatever forked it.
    parent = (
        "import resource, subprocess, sys;"
        "subprocess.run(sys.argv[1:], check=True, capture_output=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )

    def peak(games: int) -> int:
        command = _command(scratch / f"{games}.yaml", RANDOM | {"games": games})
        return int(subprocess.check_output([sys.executable, "-c", parent, *map(str, command)]))

    small = peak(1_000_000)
    return [f"{peak(100_000_000) / small:.2f}"]


def _duel(scratch: Path) -> list[str]:
    """The first call finds the cache empty."""
    arguments = SCENARIOS / "duel.yaml", "--out", scratch / "duel", "--no-report", "--fresh"
    seconds = seconds_to_run(*COMMAND, "sweep", *arguments, SIMLAB_CACHE=str(scratch / "cache"))
    return [f"{seconds:.1f} s"]


def _drawing(scratch: Path) -> list[str]:
    return [f"{seconds_to_run(*COMMAND, 'report', scratch / 'duel'):.1f} s"]


def _edit(scratch: Path) -> list[str]:
    """One cell of Pig, whose die gains a face with each edit."""
    game, source = scratch / "pig.py", (SCENARIOS / "games" / "pig.py").read_text()
    if "roll(6)" not in source:
        raise ValueError("pig.py no longer has the line that is edited")
    written = scenario("pig", 2, "hold_at", plugins=[game.name], games=100_000)
    command = _command(scratch / "edited.yaml", written)
    sweep, faces = (
        partial(seconds_to_run, *command, SIMLAB_CACHE=str(scratch / "cache")),
        iter(range(6, 10)),
    )

    def edited() -> float:
        game.write_text(source.replace("roll(6)", f"roll({next(faces)})"))
        return sweep()

    edited()
    after_edit, warm = medians({"edited": edited, "warm": sweep}, rounds=3).values()
    return [f"{after_edit / warm:.2f} ({after_edit:.1f} s ÷ {warm:.1f} s)"]


def _vogue(scratch: Path) -> list[str]:
    command = *COMMAND, "sweep", SCENARIOS / "vogue.yaml", "--out", scratch / "vogue", "--fresh"
    seconds_to_run(*command, "--games", 60, "--no-report")
    first, again = seconds_to_run(*command), seconds_to_run(*command[:-1])
    drawing = seconds_to_run(*COMMAND, "report", scratch / "vogue")
    return [f"{first:.0f} s; {again:.0f} s; {drawing:.0f} s"]


@one_core()
def _searching(game: str, rival: str) -> list[str]:
    times, games = [], 24
    for players in 2, 3, 4:
        written = scenario(game, players, rival, hero="rollout")
        _sweep(written, games)
        times.append(f"{1e3 * _sweep(written, games) / games:.0f}")
    return [", ".join(times) + " ms"]


def rows(scratch: Path) -> list[Row]:
    """In this order, each finds compiled what it must not be charged for."""
    searching = "A game of `rollout` against `{}`, 2, 3 and 4 players"
    return [
        (["Two threads ÷ one", "at least 1.8"], _threads),
        (
            ["A plug-in that restates `greedy` ÷ `greedy`", "at least 0.9"],
            partial(_players, "miss_magix", "my_greedy", "greedy"),
        ),
        (
            ["Three `robust` players ÷ three simple ones", "at least 0.1"],
            partial(_players, "fashion", "robust", SIMPLE),
        ),
        (["1,000 cells of 10,000 games ÷ one of 10 million", "at least 0.5"], _many_cells),
        (
            ["Time of a tiny sweep ÷ importing numba, pandas, pyarrow", "at most 2.5"],
            partial(_start_up, scratch),
        ),
        (["Heavy imports of `simlab --help`", "none"], _heavy_imports_of_help),
        (["Peak memory at 100× the games", "at most 1.15"], partial(_memory, scratch)),
        (["`duel.yaml`, first run, compiling included", "under 20 s"], partial(_duel, scratch)),
        (["`duel.yaml`, later runs", ""], partial(_duel, scratch)),
        (["Drawing its report", ""], partial(_drawing, scratch)),
        (
            ["Time from saving an edit of Pig to its tables ÷ a warm run", "at most 3"],
            partial(_edit, scratch),
        ),
        (
            ["`vogue.yaml` with its report; again; the report alone", "60 s"],
            partial(_vogue, scratch),
        ),
        ([searching.format("robust"), "50 ms"], partial(_searching, "fashion", "robust")),
        ([searching.format("by_shape"), "50 ms"], partial(_searching, "miss_magix", "by_shape")),
    ]


def report(scratch: Path) -> int:
    return print_table(["What", "Target", "Measured"], rows(scratch))
