"""How fast experts play and learn, beside scalar C with simple players."""

import math
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import simlab.games
from benchmarks.contest import in_c
from benchmarks.measuring import medians, one_core, print_table, scenario
from simlab.engine.runner import Runner
from simlab.kit.registry import built_in_games
from simlab.learn.lessons import for_expert
from simlab.learn.training import Stage, Training


def _seconds_for_a_game(work: Callable[[], int]) -> float:
    start = time.process_time()
    games = work()
    return (time.process_time() - start) / games


@one_core()
def report(scratch: Path) -> int:
    fashion, experts = built_in_games["fashion"], scenario("fashion", 3, "expert")
    lesson = for_expert(fashion, fashion.rules(), 3, {"training": 10**6})
    batches, played = Training(lesson, Runner(), Stage(math.inf)).batches(), [0]

    def train() -> int:
        played.append([next(batches) for _ in range(8)][-1])
        return played[-1] - played[-2]

    def play() -> int:
        return int(simlab.sweep(experts, games=38_400, workers=1).cells.games[0])

    c = in_c("fashion", 3, scratch)
    play(), train()
    costs = medians(
        {
            "C, simple players": lambda: c.play(200_000)[1] / 200_000,
            "three experts": partial(_seconds_for_a_game, play),
            "training": partial(_seconds_for_a_game, train),
        }
    )

    def cells(cost: float) -> list[str]:
        return [f"{1 / cost:,.0f}", f"{cost / costs['C, simple players']:.0f}"]

    rows = [([name], partial(cells, cost)) for name, cost in costs.items()]
    return print_table(["Fashion, 3 players", "Games a second", "Time ÷ C’s"], rows)
