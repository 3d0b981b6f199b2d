"""Trains the shipped experts again: `make experts`, or name one game.

It goes on after Ctrl-C. With `--examine` it keeps their weights, and only repeats their exams.
"""

import argparse
import hashlib
import math
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

import simlab.games  # noqa: F401 (registers the built-in games)
from simlab.compiler.reading.origins import version_of
from simlab.engine.runner import Runner
from simlab.files import write_atomically
from simlab.kit.description import Description
from simlab.kit.registry import built_in_games
from simlab.learn import shipped
from simlab.learn.course import Course, to_the_end
from simlab.learn.exam import marks_of
from simlab.learn.lesson import Lesson, self_play
from simlab.learn.network import Network, from_bytes, to_bytes
from simlab.learn.training import Stage, Training
from simlab.scenario import read_plan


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
_EXAM_GAMES = 32_768  # against each challenger, over all seats
CHECKPOINTS = Path("build/experts")


def train(game: Description, recipe: Recipe, checkpoint: Path) -> Network:
    """The player counts take the weights over from each other, a batch at a time."""
    counts, games, tuning, _ = recipe

    def training(players: int, start: Network | None = None) -> Training:
        match = self_play(game, game.rules(), players, seed=players)
        return Training(Lesson(match, games, start, tuning=tuning), runner, Stage(math.inf))

    runner, key = Runner(), f"{recipe} {game.version} {version_of('learn')}"
    start = training(counts[len(counts) // 2]).network()  # so that all scale their inputs alike
    trainings = [training(players, start) for players in counts]
    state, batches = {}, 0
    for number, each in enumerate(trainings):
        state |= each.progress() | {f"counts {number}": each.progress()["counts"]}
    with suppress(OSError, ValueError):
        state = from_bytes(checkpoint.read_bytes(), key)
    while min(played := [state[f"counts {n}"][0] for n in range(len(counts))]) < games:
        turn = int(np.argmin(played))
        trainings[turn].resume(state | {"counts": state[f"counts {turn}"]})
        next(trainings[turn].batches())
        state |= trainings[turn].progress()
        state[f"counts {turn}"] = state["counts"]
        if (batches := batches + 1) % 500 == 0:
            write_atomically(checkpoint, to_bytes(state, key))
            print(f"{game.name} {counts}: {sum(played):,} games", flush=True)
    trainings[0].resume(state)
    network = trainings[0].network() | {"games": np.array(sum(played))}
    return network | {"tuning": np.array(tuning)} if tuning else network


def examine_and_ship(game: Description, players: int, network: Network) -> None:
    table = {"game": game.name, "players": players, "hero": "expert", "field": "expert"}
    expert = read_plan(table).cells[0].entrants[0].parts[0].strategy
    lesson = expert.lesson(game, game.rules(), players, {})
    key = shipped.key_of(game, players)
    name = hashlib.sha256(network["inner"].tobytes()).hexdigest()
    network = to_the_end(Course(lesson, Runner()).examined(network, name, _EXAM_GAMES // players))
    write_atomically(shipped.path_of(game, players), to_bytes(network, key))
    print(
        f"{game.name} {players}: {max(marks_of(network), key=lambda mark: mark.gain)}", flush=True
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", help=f"any of {', '.join(RECIPES)}; all by default")
    parser.add_argument("--examine", action="store_true")
    given = parser.parse_args()
    CHECKPOINTS.mkdir(parents=True, exist_ok=True)
    for name in given.games or RECIPES:
        game = built_in_games[name]
        for recipe in RECIPES[name]:
            seats = recipe.seats or recipe.counts
            checkpoint = CHECKPOINTS / f"{name}_{seats[0]}.npz"
            network = None if given.examine else train(game, recipe, checkpoint)
            for players in seats:
                examine_and_ship(game, players, network or shipped.network_of(game, players))
