"""Several simulators play the same table on one core, and must agree on how it ends."""

import importlib.util
import json
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import simlab
from benchmarks.measuring import SWEEP_SECONDS, games_for, medians, one_core, print_table

Means = dict[str, float]  # any of seat 1's win share and score, and the rounds of a game
OURS = ("simlab", "unrotated")


@dataclass(frozen=True)
class Contestant:
    play: Callable[[int], tuple[Means, float]]  # so many games; also gives the processor time
    unit: int = 60  # it plays multiples of this
    seconds: float = 0.1  # for each timed run


@dataclass(frozen=True)
class Contest:
    labels: Sequence[object]
    scenario: Mapping[str, Any]
    deviations: Means  # no standard deviation of a game's result is larger
    rivals: Mapping[str, Contestant]

    @property
    def contestants(self) -> dict[str, Contestant]:
        ours = {
            name: in_process(partial(_simlab, self.scenario, rotate), seconds=SWEEP_SECONDS)
            for name, rotate in zip(OURS, (True, False), strict=True)
        }
        return ours | dict(self.rivals)


def in_process(play: Callable[[int], Means], **sizes: Any) -> Contestant:
    def with_time(games: int) -> tuple[Means, float]:
        start = time.process_time()
        return play(games), time.process_time() - start

    return Contestant(with_time, **sizes)


def in_c(name: str, players: int, scratch: Path) -> Contestant:
    program, source = scratch / name, Path(__file__).with_name("scalar") / f"{name}.c"

    def play(games: int) -> tuple[Means, float]:
        if not program.exists():
            subprocess.run(["cc", "-O3", "-march=native", source, "-o", program], check=True)
        means = json.loads(subprocess.check_output([program, str(players), str(games)]))
        return means, means.pop("seconds")

    return Contestant(play, unit=1000)


def is_installed(module: str) -> bool:
    found = importlib.util.find_spec(module) is not None
    if not found:
        print(f"`{module}` is left out, as it is not installed. The `bench` extra has it.\n")
    return found


def _simlab(scenario: Mapping[str, Any], rotate: bool, games: int) -> Means:
    results = simlab.sweep({**scenario, "rotate_seats": rotate}, games=games, workers=1)
    means = {"win share": results.seats["win_share"][0]}
    if not rotate:  # only then is the hero seat 1
        means["score"] = results.win_rates["mean_score"][0]
        means["rounds"] = results.cells["mean_rounds"][0]
    return means


def check_agreement(table: Contest, means: Mapping[str, Means], games: Mapping[str, int]) -> None:
    """Within four standard errors. Equal players may have equal shares under any rules."""
    for name, found in means.items():
        deals = games[name] / (table.scenario["players"] if name == "simlab" else 1)
        error = (1 / deals + 1 / games["unrotated"]) ** 0.5
        for what in found.keys() & table.deviations:
            theirs, ours = found[what], means["unrotated"][what]
            if not abs(theirs - ours) <= 4 * table.deviations[what] * error:
                raise ValueError(f"{name} disagrees on the {what}: {theirs:.4f}, not {ours:.4f}")


def rates(table: Contest) -> dict[str, float]:
    """Games a second of processor time."""
    contestants, means = table.contestants, {}

    def cost(name: str, games: int) -> float:
        means[name], seconds = contestants[name].play(games)
        return seconds

    with one_core():
        games = {
            name: games_for(each.seconds, partial(cost, name), each.unit)
            for name, each in contestants.items()
        }
        seconds = medians({name: partial(cost, name, games[name]) for name in contestants})
    check_agreement(table, means, games)
    return {name: games[name] / seconds[name] for name in contestants}


def print_contest(labels: Sequence[str], tables: Sequence[Contest], baseline: str) -> int:
    """The ratios are to the fastest rival, which `baseline` names. Returns the rows that failed."""
    names = list(dict.fromkeys(name for table in tables for name in table.contestants))

    def cells(table: Contest) -> list[str]:
        found = rates(table)
        fastest = max(found[name] for name in table.rivals)
        millions = [f"{found[name] / 1e6:.3g}" if name in found else "" for name in names]
        return millions + [f"{found[name] / fastest:.2f}" for name in OURS]

    print("Million games a second of processor time, on one core. All agree on seat 1's result.\n")
    header = [*labels, *names, *(f"{name} ÷ {baseline}" for name in OURS)]
    return print_table(header, [(table.labels, partial(cells, table)) for table in tables])
