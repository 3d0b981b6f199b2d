"""Timing on a noisy machine: alternate the contestants, and take medians."""

import os
import statistics
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

ROUNDS = 7
SIMPLE = {"play": "random", "pick": "leader", "lock": {"name": "fixed", "month": 6}}


def scenario(game: str, players: int, games: int, **more: Any) -> dict[str, Any]:
    """The players of scalar.c."""
    player = "random" if game == "miss_magix" else SIMPLE
    return {
        "game": game,
        "players": players,
        "games": games,
        "hero": player,
        "field": player,
    } | more


def timed(work: Callable[..., Any], *args: Any, **keywords: Any) -> Callable[[], float]:
    def seconds() -> float:
        start = time.perf_counter()
        work(*args, **keywords)
        return time.perf_counter() - start

    return seconds


def medians(
    contestants: Mapping[str, Callable[[], float]], rounds: int = ROUNDS
) -> dict[str, float]:
    """Each contestant returns its own cost. A first round warms the caches and is dropped."""
    costs = [{name: run() for name, run in contestants.items()} for _ in range(1 + rounds)][1:]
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


def print_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    for row in header, ["---"] * len(header), *rows:
        print("| " + " | ".join(map(str, row)) + " |")
    print(flush=True)
