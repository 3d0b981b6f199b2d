"""What a sweep costs beyond the kernel: threads, plug-ins, cells, start-up and memory."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import simlab
from benchmarks.measuring import medians, one_core, print_table, scenario, timed
from simlab.games import miss_magix

DUEL = Path(__file__).parents[1] / "scenarios" / "duel.yaml"
COMMAND = [str(Path(sys.executable).with_name("simlab"))]


@miss_magix.strategy
def my_greedy(view: Any, colour: int) -> float:
    return view.display[colour]


def _speed_up(first: dict[str, Any], second: dict[str, Any], workers: int = 1) -> float:
    """The first scenario's games per second over the second's, which runs on one thread."""
    runs = {
        "a": timed(simlab.sweep, first, workers=workers),
        "b": timed(simlab.sweep, second, workers=1),
    }
    seconds = medians(runs, rounds=9)
    games = [simlab.sweep(each).cells["games"].sum() for each in (first, second)]
    return games[0] / seconds["a"] / (games[1] / seconds["b"])


def _run(*command: object, **environment: str) -> None:
    subprocess.run(
        list(map(str, command)), check=True, capture_output=True, env=os.environ | environment
    )


def _written(scratch: Path, games: int) -> list[object]:
    """The arguments that run a scenario of so many games from the command line."""
    path = scratch / f"{games}.yaml"
    path.write_text(json.dumps(scenario("miss_magix", 2, games)))
    return ["sweep", path, "--out", path.with_suffix(""), "--no-report", "--fresh"]


def _start_up(scratch: Path) -> float:
    imports = timed(_run, sys.executable, "-c", "import numba, pandas, pyarrow.parquet")
    seconds = medians(
        {"sweep": timed(_run, *COMMAND, *_written(scratch, 1000)), "imports": imports}
    )
    return seconds["sweep"] / seconds["imports"]


def _heavy_imports_of_help() -> list[str]:
    command = [sys.executable, "-X", "importtime", *COMMAND, "--help"]
    log = subprocess.run(command, check=True, capture_output=True, text=True).stderr
    imported = {line.split("|")[-1].strip() for line in log.splitlines()}
    return sorted(imported & {"numba", "pandas", "matplotlib"})


def _peak_memory(arguments: list[object]) -> int:
    # Through a small parent, because a child's peak starts at the size of whatever forked it.
    parent = (
        "import resource, subprocess, sys;"
        "subprocess.run(sys.argv[1:], check=True, capture_output=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    return int(
        subprocess.check_output([sys.executable, "-c", parent, *COMMAND, *map(str, arguments)])
    )


def _first_run(scratch: Path) -> list[list[str]]:
    out, cache = scratch / "duel", str(scratch / "empty cache")
    sweep = timed(
        _run, *COMMAND, "sweep", DUEL, "--out", out, "--no-report", "--fresh", SIMLAB_CACHE=cache
    )
    cold = sweep()
    seconds = medians({"warm": sweep, "report": timed(_run, *COMMAND, "report", out)}, rounds=3)
    return [
        ["`duel.yaml`, first run, compiling included", "under 20 s", f"{cold:.1f} s"],
        ["`duel.yaml`, later runs", "", f"{seconds['warm']:.1f} s"],
        ["Drawing its report", "", f"{seconds['report']:.1f} s"],
    ]


def _searching(game: str, rival: str) -> list[str]:
    games, table = 120, {"hero": "rollout", "field": rival}
    runs = {
        str(players): timed(simlab.sweep, scenario(game, players, games, **table), workers=1)
        for players in (2, 3, 4)
    }
    times = ", ".join(f"{1e3 * seconds / games:.0f}" for seconds in medians(runs, 3).values())
    return [f"A game of `rollout` against `{rival}`, 2, 3 and 4 players", "50 ms", f"{times} ms"]


def _vogue(scratch: Path) -> list[str]:
    arguments = "sweep", DUEL.with_name("vogue.yaml"), "--out", scratch / "vogue", "--fresh"
    seconds = medians({"vogue": timed(_run, *COMMAND, *arguments)}, rounds=1)["vogue"]
    return ["`vogue.yaml` and its report, later runs", "60 s", f"{seconds:.0f} s"]


def report(scratch: Path) -> None:
    big, simple = scenario("miss_magix", 3, 10_000_000), scenario("fashion", 3, 6_000_000)
    grid = {"players": [3], "rules.max_rounds": {"from": 201, "to": 210}, "hero.mistakes": [0]}
    cells = big | {"games": 10_000, "sweep": grid | {"seed": {"from": 1, "to": 100}}}
    robust = simple | {"hero": "robust", "field": "robust", "games": 600_000}
    with one_core():
        restated = [big | {"hero": name, "field": name} for name in ("my_greedy", "greedy")]
        plug_in, clever = _speed_up(*restated), _speed_up(robust, simple)
        many_cells = _speed_up(cells, big)
        searching = [_searching("fashion", "robust"), _searching("miss_magix", "by_shape")]
    longer = big | {"games": 20_000_000}
    threads, start_up = _speed_up(longer, longer, workers=2), _start_up(scratch)
    small, large = (_peak_memory(_written(scratch, games)) for games in (2_000_000, 200_000_000))
    rows = [
        ["Two threads ÷ one", "at least 1.8", f"{threads:.2f}"],
        ["A plug-in that restates `greedy` ÷ `greedy`", "at least 0.9", f"{plug_in:.2f}"],
        ["Three `robust` players ÷ three simple ones", "at least 0.1", f"{clever:.3f}"],
        ["1,000 cells of 10,000 games ÷ one of 10 million", "at least 0.5", f"{many_cells:.2f}"],
        [
            "Time of a tiny sweep ÷ importing numba, pandas, pyarrow",
            "at most 2.5",
            f"{start_up:.2f}",
        ],
        ["Heavy imports of `simlab --help`", "none", ", ".join(_heavy_imports_of_help()) or "none"],
        ["Peak memory at 100× the games", "at most 1.15", f"{large / small:.2f}"],
        *_first_run(scratch),
        _vogue(scratch),
        *searching,
    ]
    print_table(["What", "Target", "Measured"], rows)
