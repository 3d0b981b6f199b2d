"""simlab against scalar C, JAX and the Python reference, on one core."""

import importlib.util
import random
import subprocess
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import fmean

import simlab
from benchmarks.measuring import medians, one_core, print_table, scenario
from tests.reference import fashion, miss_magix
from tests.reference.victory import win_shares

TABLES = [("miss_magix", p) for p in (2, 3, 4)] + [("fashion", p) for p in (2, 3, 4, 5)]
GAMES = {"simlab": 5_000_000, "unrotated": 5_000_000, "C": 600_000, "JAX": 8192 * 8, "Python": 600}
# No win share or score of these games has a larger standard deviation.
DEVIATIONS = {"win share": 0.5, "score": 4.0}

Means = tuple[float, float | None]  # seat 1's win share and score
Contestant = Callable[[str, int, int], tuple[Means, float]]  # also gives the seconds


def _simlab(rotate: bool, game: str, players: int, games: int) -> Means:
    """Rotations share a shuffle, unlike the others. Unrotated, the hero is seat 1."""
    results = simlab.sweep(scenario(game, players, games, rotate_seats=rotate), workers=1)
    return results.seats["win_share"][0], None if rotate else results.win_rates["mean_score"][0]


def _reference(game: str, players: int, games: int) -> Means:
    rng, rules = random.Random(1), miss_magix if game == "miss_magix" else fashion
    player = miss_magix.at_random
    if game == "fashion":
        player = fashion.Strategy(fashion.at_random, fashion.leader, fashion.fixed(6))
    played = [
        rules.play(players, rules.Rules(), [player] * players, rng).scores for _ in range(games)
    ]
    return fmean(win_shares(scores)[0] for scores in played), fmean(scores[0] for scores in played)


def _in_process(play: Callable[..., Means], *arguments: object) -> tuple[Means, float]:
    start = time.perf_counter()
    return play(*arguments), time.perf_counter() - start


def _scalar(program: Path, *table: object) -> tuple[Means, float]:
    printed = subprocess.run([program, *map(str, table)], check=True, capture_output=True).stdout
    share, score, seconds = map(float, printed.split())
    return (share, score), seconds


def contestants(scratch: Path) -> dict[str, Contestant]:
    program, source = scratch / "scalar", Path(__file__).with_name("scalar.c")
    subprocess.run(["cc", "-O3", "-march=native", source, "-o", program], check=True)
    found = {
        "simlab": partial(_in_process, _simlab, True),
        "unrotated": partial(_in_process, _simlab, False),
        "C": partial(_scalar, program),
    }
    if importlib.util.find_spec("jax"):
        from benchmarks.with_jax import first_seat

        found["JAX"] = partial(_in_process, first_seat)
    return found | {"Python": partial(_in_process, _reference)}


def check_agreement(means: dict[str, Means], games: dict[str, int]) -> None:
    """Equal players of Miss Magix have equal shares under any rules, so scores are compared too."""
    for name, found in means.items():
        deals = games[name] / (5 if name == "simlab" else 1)
        error = (1 / deals + 1 / games["unrotated"]) ** 0.5
        for what, theirs, ours in zip(DEVIATIONS, found, means["unrotated"], strict=True):
            if theirs is not None and abs(theirs - ours) > 4 * DEVIATIONS[what] * error:
                raise SystemExit(f"{name} disagrees on seat 1's {what}: {means}")


def _row(found: dict[str, Contestant], game: str, players: int) -> list[object]:
    means = {}

    def cost(name: str) -> float:
        means[name], seconds = found[name](game, players, GAMES[name])
        return seconds / GAMES[name]

    costs = medians({name: partial(cost, name) for name in found})
    check_agreement(means, GAMES)
    rates = [f"{1e-6 / seconds:.3g}" for seconds in costs.values()]
    return [
        game,
        players,
        *rates,
        *(f"{costs['C'] / costs[n]:.1f}" for n in ("simlab", "unrotated")),
    ]


def report(scratch: Path) -> None:
    with one_core():
        found = contestants(scratch)
        rows = [_row(found, *table) for table in TABLES]
    print("Million games a second on one core. All agree on seat 1's win share and score.\n")
    print_table(["Game", "Players", *found, "simlab ÷ C", "unrotated ÷ C"], rows)
