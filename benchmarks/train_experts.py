"""Trains the shipped experts again: `make experts`, or name one game. It goes on after Ctrl-C."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

import simlab.games  # noqa: F401 (registers the built-in games)
from simlab.engine.runner import Runner
from simlab.files import write_atomically
from simlab.kit.description import Description
from simlab.kit.registry import built_in_games
from simlab.learn import shipped
from simlab.learn.network import Network, from_bytes, to_bytes
from simlab.learn.training import Lesson, Training, self_play

# For each player count: games while all counts share one network, and then games of its own.
GAMES = {"fashion": (2_250_000, 1_000_000), "miss_magix": (0, 6_000_000)}
CHECKPOINTS = Path("build/experts")


def in_turns(name: str, trainings: list[Training]) -> Iterator[None]:
    """Each takes the weights over from the one before, for a batch. Yields now and then."""
    path, key = CHECKPOINTS / f"{name}.npz", repr([each.games for each in trainings])
    state = trainings[0].progress() | {"deals": np.zeros(len(trainings), int)}
    with suppress(OSError, ValueError):
        state = from_bytes(path.read_bytes(), key)
    deals, batches = state["deals"], 0
    while (done := deals / [each.games for each in trainings]).min() < 1:
        turn = int(done.argmin())
        trainings[turn].resume(state | {"deal": deals[turn]})
        deals[turn] = next(trainings[turn].batches())
        state = trainings[turn].progress() | {"deals": deals}
        if (batches := batches + 1) % 200 == 0:
            write_atomically(path, to_bytes(state, key))
            print(f"{name}: {deals.sum():,} games", flush=True)
            yield
    write_atomically(path, to_bytes(state, key))
    for training, deal in zip(trainings, deals, strict=True):
        training.resume(state | {"deal": deal})
    yield


def train(game: Description, runner: Runner) -> None:
    def training(players: int, games: int, parent: Network | None, seed: int) -> Training:
        match = self_play(game, game.rules(), players, seed=10 * seed + players)
        return Training(Lesson(match, games, parent), runner)

    def ship(players: int, network: Network) -> None:
        content = to_bytes(network, shipped.key_of(game, players))
        write_atomically(shipped.path_of(game, players), content)

    (together, alone), parent = GAMES[game.name], None
    if together:
        start = training(3, together, None, 1).network()
        trainings = [training(players, together, start, 1) for players in game.players]
        for _ in in_turns(game.name, trainings):
            games = sum(each.network()["games"] for each in trainings)
            parent = trainings[0].network() | {"games": np.array(games)}
            for players in game.players:
                ship(players, parent)
    for players in game.players:
        own = training(players, alone, parent, 2)
        for _ in in_turns(f"{game.name}_{players}", [own]):
            ship(players, own.network())


if __name__ == "__main__":
    CHECKPOINTS.mkdir(parents=True, exist_ok=True)
    for name in sys.argv[1:] or GAMES:
        train(built_in_games[name], Runner())
