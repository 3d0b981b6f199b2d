"""Trains the shipped experts again: `make experts`, or name one game. It goes on after Ctrl-C."""

import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

import simlab.games  # noqa: F401 (registers the built-in games)
from simlab.compiler.origins import version_of
from simlab.engine.runner import Runner
from simlab.files import write_atomically
from simlab.kit.description import Description
from simlab.kit.registry import built_in_games
from simlab.learn import shipped
from simlab.learn.network import Network, from_bytes, to_bytes
from simlab.learn.training import Lesson, Training, self_play


class Recipe(NamedTuple):
    counts: tuple[int, ...]  # of players, which share a network
    games: int  # with each of them
    tuning: tuple[float, ...] = ()  # see Lesson
    seats: tuple[int, ...] = ()  # the counts that it ships for, if not all


# Secret choices need mixed play, which a larger entropy bonus keeps alive. A short trace leaves
# out most of the luck of later duels.
_MIXING = 0.3, 0.02
RECIPES = {
    "fashion": [
        Recipe((2,), 10_000_000),  # two players exploit each other most, so they need their own
        Recipe((3, 4, 5), 3_400_000, seats=(3, 4)),
        # With five, one that has also played small tables wins 3 points more against `robust`.
        Recipe((2, 3, 4, 5), 2_500_000, seats=(5,)),
    ],
    "miss_magix": [
        Recipe((2,), 6_000_000, _MIXING),
        Recipe((3,), 4_000_000, _MIXING),
        Recipe((4,), 4_000_000, _MIXING),
    ],
}
CHECKPOINTS = Path("build/experts")


def train(game: Description, recipe: Recipe, checkpoint: Path) -> Network:
    """The player counts take the weights over from each other, a batch at a time."""
    counts, games, tuning, _ = recipe

    def training(players: int, start: Network | None = None) -> Training:
        match = self_play(game, game.rules(), players, seed=players)
        return Training(Lesson(match, games, start, tuning=tuning), runner)

    runner, key = Runner(), f"{recipe} {game.version} {version_of('learn')}"
    start = training(counts[len(counts) // 2]).network()  # so that all scale their inputs alike
    trainings = [training(players, start) for players in counts]
    state = trainings[0].progress() | {"deals": np.zeros(len(counts), int)}
    with suppress(OSError, ValueError):
        state = from_bytes(checkpoint.read_bytes(), key)
    deals, batches = state["deals"], 0
    while deals.min() < games:
        turn = int(deals.argmin())
        trainings[turn].resume(state | {"deal": deals[turn]})
        deals[turn] = next(trainings[turn].batches())
        state = trainings[turn].progress() | {"deals": deals}
        if (batches := batches + 1) % 500 == 0:
            write_atomically(checkpoint, to_bytes(state, key))
            print(f"{game.name} {counts}: {deals.sum():,} games", flush=True)
    trainings[0].resume(state)
    network = trainings[0].network() | {"games": deals.sum()}
    return network | {"tuning": np.array(tuning)} if tuning else network


if __name__ == "__main__":
    CHECKPOINTS.mkdir(parents=True, exist_ok=True)
    for name in sys.argv[1:] or RECIPES:
        game = built_in_games[name]
        for recipe in RECIPES[name]:
            seats = recipe.seats or recipe.counts
            network = train(game, recipe, CHECKPOINTS / f"{name}_{seats[0]}.npz")
            for players in seats:
                content = to_bytes(network, shipped.key_of(game, players))
                write_atomically(shipped.path_of(game, players), content)
