"""Trains the shipped experts again: `make experts`, or name one game. It goes on after Ctrl-C."""

import sys
from contextlib import suppress
from pathlib import Path

import numpy as np

import simlab.games  # noqa: F401 (registers the built-in games)
from simlab.engine.runner import Runner
from simlab.files import write_atomically
from simlab.kit.description import Description
from simlab.kit.registry import built_in_games
from simlab.learn import shipped
from simlab.learn.brain import version_of
from simlab.learn.lessons import TRAINING_CODE
from simlab.learn.network import Network, from_bytes, to_bytes
from simlab.learn.training import Lesson, Training, self_play

# For each game: the player counts that share a network, and its games with each of them.
LESSONS = {
    "fashion": [((2, 3, 4, 5), 2_500_000)],
    "miss_magix": [((2,), 6_000_000), ((3,), 3_000_000), ((4,), 3_000_000)],
}
CHECKPOINTS = Path("build/experts")


def train(game: Description, counts: tuple[int, ...], games: int, checkpoint: Path) -> Network:
    """The player counts take the weights over from each other, a batch at a time."""

    def training(players: int, start: Network | None = None) -> Training:
        match = self_play(game, game.rules(), players, seed=players)
        return Training(Lesson(match, games, start), runner)

    runner, key = Runner(), f"{games} {version_of(*TRAINING_CODE)}"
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
    return trainings[0].network() | {"games": deals.sum()}


if __name__ == "__main__":
    CHECKPOINTS.mkdir(parents=True, exist_ok=True)
    for name in sys.argv[1:] or LESSONS:
        game = built_in_games[name]
        for counts, games in LESSONS[name]:
            network = train(game, counts, games, CHECKPOINTS / f"{name}_{counts[0]}.npz")
            for players in counts:
                content = to_bytes(network, shipped.key_of(game, players))
                write_atomically(shipped.path_of(game, players), content)
