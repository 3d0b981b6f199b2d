"""simlab against scalar C, JAX and the Python reference, on one core."""

import importlib.util
import random
import subprocess
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import simlab
from benchmarks.measuring import medians, one_core, print_table, scenario
from tests.reference import fashion, miss_magix
from tests.reference.victory import win_shares

TABLES = [("miss_magix", p) for p in (2, 3, 4)] + [("fashion", p) for p in (2, 3, 4, 5)]
GAMES = {"simlab": 6_000_000, "C": 600_000, "JAX": 8192 * 8, "Python": 600}

Result = tuple[float, float]  # seat 1's win share, and seconds


def _simlab(game: str, players: int, games: int) -> float:
    return simlab.sweep(scenario(game, players, games), workers=1).seats["win_share"][0]


def _reference(game: str, players: int, games: int) -> float:
    rng, rules = random.Random(1), miss_magix if game == "miss_magix" else fashion
    player = miss_magix.at_random
    if game == "fashion":
        player = fashion.Strategy(fashion.at_random, fashion.leader, fashion.fixed(6))
    played = (rules.play(players, rules.Rules(), [player] * players, rng) for _ in range(games))
    return sum(float(win_shares(finished.scores)[0]) for finished in played) / games


def _in_process(play: Callable[..., float], *table: object) -> Result:
    start = time.perf_counter()
    return play(*table), time.perf_counter() - start


def _scalar(program: Path, *table: object) -> Result:
    printed = subprocess.run([program, *map(str, table)], check=True, capture_output=True).stdout
    share, seconds = map(float, printed.split())
    return share, seconds


def contestants(scratch: Path) -> dict[str, Callable[..., Result]]:
    program, source = scratch / "scalar", Path(__file__).with_name("scalar.c")
    subprocess.run(["cc", "-O3", "-march=native", source, "-o", program], check=True)
    found = {"simlab": partial(_in_process, _simlab), "C": partial(_scalar, program)}
    if importlib.util.find_spec("jax"):
        from benchmarks.with_jax import first_seats_share

        found["JAX"] = partial(_in_process, first_seats_share)
    return found | {"Python": partial(_in_process, _reference)}


def check_agreement(shares: dict[str, float], games: dict[str, int]) -> None:
    for name, share in shares.items():
        # A win share's deviation is at most 1/2, and five of simlab's games may share a deal.
        error = 0.5 * (1 / games[name] + 5 / games["simlab"]) ** 0.5
        if abs(share - shares["simlab"]) > 4 * error:
            raise SystemExit(f"{name} disagrees with simlab on seat 1's win share: {shares}")


def _row(players_of: dict[str, Callable[..., Result]], game: str, players: int) -> list[object]:
    shares = {}

    def cost(name: str) -> float:
        shares[name], seconds = players_of[name](game, players, GAMES[name])
        return seconds / GAMES[name]

    costs = medians({name: partial(cost, name) for name in players_of})
    check_agreement(shares, GAMES)
    rates = [f"{1e-6 / seconds:.3g}" for seconds in costs.values()]
    return [
        game,
        players,
        *rates,
        f"{costs['C'] / costs['simlab']:.1f}×",
        f"{shares['simlab']:.3f}",
    ]


def report(scratch: Path) -> None:
    print("Million games a second on one core. All agree on the win share.\n")
    with one_core():
        found = contestants(scratch)
        rows = [_row(found, *table) for table in TABLES]
    print_table(["Game", "Players", *found, "simlab ÷ C", "Seat 1 wins"], rows)
