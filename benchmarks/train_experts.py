"""Trains the shipped experts again: `make experts`, or name one game. It goes on after Ctrl-C."""

import shutil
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
from simlab.learn.network import Network, from_bytes, to_bytes
from simlab.learn.training import Lesson, Training, self_play

# The games with each player count, and the part of them for which all counts share one network.
GAMES = {"fashion": (3_200_000, 0.75), "miss_magix": (6_000_000, 0)}
CHECKPOINTS = Path("build/experts")


def in_turns(path: Path, trainings: list[Training], state: Network, until: float) -> Network:
    """Each takes the weights over from the one before, for a batch."""
    with suppress(OSError, ValueError):
        state = from_bytes(path.read_bytes(), path.stem)
    deals, batches = state["deals"], 0
    while deals.min() < until:
        turn = int(deals.argmin())
        trainings[turn].resume(state | {"deal": deals[turn]})
        deals[turn] = next(trainings[turn].batches())
        state = trainings[turn].progress() | {"deals": deals}
        if (batches := batches + 1) % 500 == 0 or deals.min() >= until:
            write_atomically(path, to_bytes(state, path.stem))
            print(f"{path.parent.name}, {path.stem}: {deals.sum():,} games", flush=True)
    return state


def train(game: Description, games: int, together: float, folder: Path) -> dict[int, Network]:
    def training(players: int, start: Network | None = None) -> Training:
        match = self_play(game, game.rules(), players, seed=players)
        return Training(Lesson(match, games, start), runner)

    runner, networks = Runner(), {}
    start = training(3).network() if together else None  # so that all scale their inputs alike
    trainings = [training(players, start) for players in game.players]
    state = trainings[0].progress() | {"deals": np.zeros(len(trainings), int)}
    state = in_turns(folder / "all counts.npz", trainings, state, together * games)
    state = {name: array.copy() for name, array in state.items()}
    for players, own, deal in zip(game.players, trainings, state["deals"], strict=True):
        fork = (state if together else own.progress()) | {"deals": np.array([deal])}
        last = in_turns(folder / f"{players} players.npz", [own], fork, games)
        own.resume(last | {"deal": np.array(games)})
        networks[players] = own.network() | {"games": state["deals"].sum() + games - deal}
    return networks


if __name__ == "__main__":
    for name in sys.argv[1:] or GAMES:
        game, folder = built_in_games[name], CHECKPOINTS / name
        folder.mkdir(parents=True, exist_ok=True)
        for players, network in train(game, *GAMES[name], folder).items():
            content = to_bytes(network, shipped.key_of(game, players))
            write_atomically(shipped.path_of(game, players), content)
        shutil.rmtree(folder)
