"""How strong the learned players are. In full it takes some hours."""

import argparse
import sys
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import simlab.games
from benchmarks.measuring import print_table, scenario
from simlab.kit.declared import built_in_for
from simlab.kit.registry import built_in_games
from simlab.learn import shipped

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


def _contests(pairs: Iterable[tuple[str, int, Any, Any]], games: int, **more: Any) -> int:
    header = ["Game", "Players", "Hero", "Field", "Win share, %"]
    header += ["Exactly", "Best reply"] if more.get("exact") else []
    return print_table(header, [(pair, partial(_share, *pair, games, **more)) for pair in pairs])


def strength(given: argparse.Namespace) -> int:
    def games_of(game: str, players: int) -> list[str]:
        return [f"{shipped.network_of(built_in_games[game], players)['games']:,}"]

    trained = [(at, partial(games_of, *at)) for at in given.tables]
    usual = [(g, n, "expert", built_in_games[g].extras.search_base) for g, n in given.tables]
    failures = print_table(["Game", "Players", "Games of training"], trained)
    return failures + _contests(usual, given.games)


def challengers(given: argparse.Namespace) -> int:
    def names(game: str, players: int) -> list[str]:
        described = built_in_games[game]
        every = described.presets or built_in_for(described.code, described.decisions[0])
        return [n for n in every if n not in ("expert", "reply", ("nash" if players > 2 else ""))]

    pairs = [(*at, name, "expert") for at in given.tables for name in names(*at)]
    return _contests(pairs, given.games)


def rollouts(given: argparse.Namespace) -> int:
    return _contests([(*at, "rollout", "expert") for at in given.tables], given.searched)


def searches(given: argparse.Namespace) -> int:
    hero = {"name": "rollout", "base": "expert"}
    return _contests([(*at, hero, "expert") for at in given.tables], given.searched)


def replies(given: argparse.Namespace) -> int:
    reply = {"name": "reply", "training": given.training}
    pairs = [(*at, reply, "expert") for at in given.tables]
    pairs += [("fashion", 3, reply, "robust")] if ("fashion", 3) in given.tables else []
    return _contests(pairs, given.games)


def exact(given: argparse.Namespace) -> int:
    reply = {"name": "reply", "training": given.training}
    tables = [at for at in given.tables if at in (("miss_magix", 2), ("miss_magix", 3))]
    pairs = [(*at, reply, field) for at in tables for field in ("expert", "greedy")]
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


def pig_shares(goal: int = 100, limit: int = 20) -> tuple[float, float]:
    """What perfect play and the best reply win against holding at `limit`, by value iteration."""
    scores = np.arange(goal)

    def turn(theirs: np.ndarray, holds: Any = None) -> tuple[np.ndarray, np.ndarray]:
        """By my score and my rival's: my chance as my turn starts, and for each pot if I hold."""
        chances, held = np.ones((goal + 7, goal, goal)), np.zeros((goal, goal, goal), bool)
        for pot in reversed(range(goal)):
            roll = (1 - theirs.T + chances[pot + 2 : pot + 7].sum(axis=0)) / 6
            hold = 1 - theirs.T[np.minimum(scores + pot, goal - 1)]
            held[pot] = pot > 0 and (hold > roll if holds is None else holds[pot])
            chances[pot, : goal - pot] = np.where(held[pot], hold, roll)[: goal - pot]
        return chances[0], held

    def share(holds: Any) -> float:
        mine = theirs = np.full((goal, goal), 0.5)
        for _ in range(50):
            mine, theirs = turn(theirs, holds)[0], turn(mine, scores >= limit)[0]
        return (mine[0, 0] + 1 - theirs[0, 0]) / 2

    chances = np.full((goal, goal), 0.5)
    for _ in range(100):
        chances, perfect = turn(chances)
    return share(perfect), share(None)


def gallery(given: argparse.Namespace) -> int:
    def pig(hero: str) -> list[str]:
        return _share("pig", 2, hero, "hold_at", given.games, plugins=[str(GALLERY / "pig.py")])

    def exactly() -> list[str]:
        return ["{:.2%} and {:.2%}".format(*pig_shares())]

    rows = [
        (["Pig, expert against holding at 20"], partial(pig, "expert")),
        (["Pig, reply against holding at 20"], partial(pig, "reply")),
        (["Pig, perfect play and the best reply, exactly"], exactly),
        (["Kuhn poker, exploitability"], lambda: [f"{kuhn_exploitability('expert', 10**6):.4f}"]),
    ]
    return print_table(["With the default budget", "Result"], rows)


_PARTS = strength, challengers, rollouts, searches, replies, exact, gallery
PARTS = {part.__name__: part for part in _PARTS}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all by default")
    parser.add_argument("--games", type=int, default=400_000, help="for each win share")
    parser.add_argument("--searched", type=int, default=1000, help="games, where the hero searches")
    parser.add_argument("--training", type=int, default=2_000_000, help="games, for each reply")
    parser.add_argument("--game", choices=list(built_in_games), help="only this one")
    parser.add_argument("--players", type=int, nargs="+", help="only these counts")
    arguments = parser.parse_args()
    arguments.tables = [
        (game, players)
        for game, players in TABLES
        if arguments.game in (None, game) and players in (arguments.players or [players])
    ]
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"unknown part: {', '.join(unknown)}")
    failures = sum(PARTS[part](arguments) for part in arguments.parts or PARTS)
    sys.exit(f"Rows that failed: {failures}" if failures else 0)
