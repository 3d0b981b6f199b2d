"""How strong and how fast the learned players are. In full it takes an hour or two."""

import argparse
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import simlab
from benchmarks.contest import in_c
from benchmarks.measuring import medians, one_core, print_table, scenario
from simlab.engine.runner import Runner
from simlab.kit.declared import built_in_for
from simlab.kit.registry import built_in_games
from simlab.learn import shipped
from simlab.learn.lessons import for_expert
from simlab.learn.training import Training

GALLERY = Path(__file__).parents[1] / "scenarios" / "games"
TABLES = [(game.name, players) for game in built_in_games.values() for players in game.players]


def _share(game: str, players: int, hero: Any, field: Any, games: int, **more: Any) -> list[str]:
    results = simlab.sweep(scenario(game, players, field, **more) | {"hero": hero}, games=games)
    row = results.win_rates.iloc[0]
    cells = [f"{100 * row.win_share:.2f} ± {50 * (row.ci_high - row.ci_low):.2f}"]
    if more.get("exact"):
        exact = results.exact.iloc[0]
        cells += [f"{100 * exact.hero_win_share:.2f}", f"{100 * exact.best_reply_share:.2f}"]
    return cells


def _contests(pairs: list[tuple[str, int, Any, Any]], games: int, **more: Any) -> int:
    header = ["Game", "Players", "Hero", "Field", "Win share, %"]
    header += ["Exactly", "Best reply"] * bool(more.get("exact"))
    return print_table(header, [(pair, partial(_share, *pair, games, **more)) for pair in pairs])


def strength(given: argparse.Namespace) -> int:
    trained = [
        ([game, n], lambda g=game, n=n: [f"{shipped.network_of(built_in_games[g], n)['games']:,}"])
        for game, n in TABLES
    ]
    usual = [(game, n, "expert", built_in_games[game].extras.search_base) for game, n in TABLES]
    return print_table(["Game", "Players", "Games of training"], trained) + _contests(
        usual, given.games
    )


def challengers(given: argparse.Namespace) -> int:
    def names(game: str, players: int) -> list[str]:
        described = built_in_games[game]
        every = described.presets or built_in_for(described.code, described.decisions[0])
        return [n for n in every if n not in ("expert", "reply", "nash" * (players > 2))]

    return _contests([(*at, name, "expert") for at in TABLES for name in names(*at)], given.games)


def searches(given: argparse.Namespace) -> int:
    heroes = "rollout", {"name": "rollout", "base": "expert"}
    return _contests([(*at, hero, "expert") for hero in heroes for at in TABLES], given.searched)


def replies(given: argparse.Namespace) -> int:
    reply = {"name": "reply", "training": given.training}
    pairs = [(*at, reply, "expert") for at in TABLES] + [("fashion", 3, reply, "robust")]
    return _contests(pairs, given.games)


def exact(given: argparse.Namespace) -> int:
    reply = {"name": "reply", "training": given.training}
    pairs = [("miss_magix", 2, reply, field) for field in ("expert", "greedy")]
    return _contests(pairs, given.games, exact=True)


def kuhn_exploitability(expert: Any, games: int) -> float:
    """By OpenSpiel, of the frequencies with which it bets when it plays all positions."""
    import pyspiel
    from open_spiel.python import policy
    from open_spiel.python.algorithms.exploitability import exploitability

    study = scenario("kuhn_poker", 2, "random", plugins=[str(GALLERY / "kuhn_poker.py")])
    record = {"games": games, "decisions": True}
    moves = simlab.sweep(study | {"hero": expert, "record": record}, games=games).decisions
    moves = moves[moves.role == "hero"]
    before = np.where(moves.step == 3, "pb", np.where(moves.decision == "call", "b", "p"))
    states = moves.card.astype(str) + np.where(moves.step == 1, "", before)
    game = pyspiel.load_game("kuhn_poker")
    table = policy.TabularPolicy(game)
    for state, bets in moves.choice.groupby(states).mean().items():
        table.policy_for_key(state)[:] = 1 - bets, bets
    return exploitability(game, table)


def gallery(given: argparse.Namespace) -> int:
    pig = partial(
        _share, "pig", 2, "expert", "hold_at", given.games, plugins=[str(GALLERY / "pig.py")]
    )
    rows = [
        (["Pig, win share against holding at 20"], pig),
        (
            ["Kuhn poker, exploitability"],
            lambda: [f"{kuhn_exploitability('expert', 2_000_000):.4f}"],
        ),
    ]
    return print_table(["With the default budget", "Result"], rows)


@one_core()
def speed(given: argparse.Namespace) -> int:
    fashion, experts = built_in_games["fashion"], scenario("fashion", 3, "expert")
    lesson = for_expert(fashion, fashion.rules(), 3, {"training": 10**6})
    batches, played = Training(lesson, Runner()).batches(), [0]

    def train() -> int:
        played.append([next(batches) for _ in range(8)][-1])
        return played[-1] - played[-2]

    def play() -> int:
        return int(simlab.sweep(experts, games=19_200, workers=1).cells.games[0])

    def cost(work: Callable[[], int]) -> float:
        start = time.process_time()
        games = work()
        return (time.process_time() - start) / games

    with tempfile.TemporaryDirectory() as scratch:
        c = in_c("fashion", 3, Path(scratch))
        costs = medians(
            {
                "scalar C, simple players": lambda: c.play(200_000)[1] / 200_000,
                "three experts": partial(cost, play),
                "training": partial(cost, train),
            }
        )
    rows = [([name], lambda each=each: [f"{1 / each:,.0f}"]) for name, each in costs.items()]
    return print_table(["Fashion, 3 players, one core", "Games a second"], rows)


PARTS = {f.__name__: f for f in (strength, challengers, searches, replies, exact, gallery, speed)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all by default")
    parser.add_argument("--games", type=int, default=400_000, help="for each win share")
    parser.add_argument("--searched", type=int, default=1000, help="games, where the hero searches")
    parser.add_argument("--training", type=int, default=2_000_000, help="games, for each reply")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"unknown part: {', '.join(unknown)}")
    failures = sum(PARTS[part](arguments) for part in arguments.parts or PARTS)
    sys.exit(f"Rows that failed: {failures}" if failures else 0)
