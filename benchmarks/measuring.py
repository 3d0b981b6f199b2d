"""Timing on a noisy machine: alternate the contestants, and take medians."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

COMMAND = [str(Path(sys.executable).with_name("simlab"))]
ROUNDS = 5
SWEEP_SECONDS = 0.3  # long enough for a sweep's fixed cost to matter little
SIMPLE = {"play": "random", "pick": "leader", "lock": {"name": "fixed", "month": 6}}

Row = tuple[Sequence[object], Callable[[], Sequence[object]]]  # its labels, and what measures it


def scenario(game: str, players: int, player: Any, **more: Any) -> dict[str, Any]:
    return {"game": game, "players": players, "hero": player, "field": player} | more


def timed(work: Callable[..., Any], *args: Any, **keywords: Any) -> float:
    start = time.perf_counter()
    work(*args, **keywords)
    return time.perf_counter() - start


def seconds_to_run(*command: object, **environment: str) -> float:
    done = partial(subprocess.run, capture_output=True, text=True, env=os.environ | environment)

    def run() -> None:
        if (result := done(list(map(str, command)))).returncode:
            raise RuntimeError(result.stderr[-300:])

    return timed(run)


def games_for(seconds: float, cost: Callable[[int], float], unit: int) -> int:
    """The multiple of `unit` games that takes about so long. Finding it warms the caches."""
    games, fixed, spent = unit, min(cost(unit), cost(unit)), 0.0
    while spent < seconds / 4:
        games *= 8 if max(spent, fixed / 8) < seconds / 32 else 3
        spent = cost(games) - fixed
        if spent > seconds / 4:  # perhaps a rare game made it compile again
            spent = min(spent, cost(games) - fixed)
    return max(1, round((games / unit - 1) * seconds / spent)) * unit


def medians(
    contestants: Mapping[str, Callable[[], float]], rounds: int = ROUNDS
) -> dict[str, float]:
    """Each contestant is warm, and returns its own cost."""
    costs = [{name: run() for name, run in contestants.items()} for _ in range(rounds)]
    return {name: statistics.median(cost[name] for cost in costs) for name in contestants}


@contextmanager
def one_core() -> Iterator[None]:
    """Threads and processes started meanwhile stay on it."""
    if not hasattr(os, "sched_setaffinity"):
        yield
        return
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def print_table(header: Sequence[str], rows: Sequence[Row]) -> int:
    """Prints each row as soon as it is measured. Returns how many failed."""
    _print_row(header)
    _print_row(["---"] * len(header))
    failures = 0
    for labels, measure in rows:
        try:
            cells = measure()
        except Exception as error:  # the other rows are still worth having
            cells = [" ".join(f"FAILED: {type(error).__name__}: {error}".split())]
            failures += 1
        _print_row([*labels, *cells])
    print(flush=True)
    return failures


def _print_row(cells: Sequence[object]) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
