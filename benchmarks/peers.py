"""The built-in games against scalar C, JAX and the Python reference."""

import random
from functools import partial
from pathlib import Path
from statistics import fmean

from benchmarks.contest import Contest, Means, in_c, in_process, is_installed, print_contest
from benchmarks.measuring import SIMPLE, one_core, scenario
from tests.reference import fashion, miss_magix
from tests.reference.victory import win_shares

DEVIATIONS = {"win share": 0.5, "score": 4.0, "rounds": 3.0}


def _reference(game: str, players: int, games: int) -> Means:
    rng, rules = random.Random(1), miss_magix if game == "miss_magix" else fashion
    player = miss_magix.at_random
    if game == "fashion":
        player = fashion.Strategy(fashion.at_random, fashion.leader, fashion.fixed(6))
    played = [
        rules.play(players, rules.Rules(), [player] * players, rng).scores for _ in range(games)
    ]
    return {
        "win share": fmean(win_shares(scores)[0] for scores in played),
        "score": fmean(scores[0] for scores in played),
    }


def simple(game: str, players: int, scratch: Path, with_jax: bool = False) -> Contest:
    rivals = {"C": in_c(game, players, scratch)}
    if with_jax:
        from benchmarks.with_jax import BATCH, first_seat

        rivals["JAX"] = in_process(partial(first_seat, game, players), unit=BATCH, seconds=0.06)
    rivals["Python"] = in_process(partial(_reference, game, players), unit=20, seconds=0.05)
    player = "random" if game == "miss_magix" else SIMPLE
    return Contest([game, players, "simple"], scenario(game, players, player), DEVIATIONS, rivals)


def real(game: str, player: str, scratch: Path) -> Contest:
    rivals = {"C": in_c(player, 3, scratch)}
    return Contest([game, 3, player], scenario(game, 3, player), DEVIATIONS, rivals)


def report(scratch: Path) -> int:
    with_jax = is_installed("jax")
    with one_core():
        tables = [
            *(simple("miss_magix", players, scratch, with_jax) for players in (2, 3, 4)),
            *(simple("fashion", players, scratch, with_jax) for players in (2, 3, 4, 5)),
            real("miss_magix", "for_the_lead", scratch),
            real("fashion", "robust", scratch),
        ]
        return print_contest(["Game", "Players", "Strategy"], tables, "C")
