"""The default expert in games without `features`. In full it takes about an hour of one core."""

import argparse
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import simlab
from benchmarks.measuring import print_table
from simlab.engine import in_python
from simlab.engine.match import Match
from simlab.report import words
from simlab.scenario import read_plan

GAMES = Path(__file__).with_name("games")
SCENARIOS = Path(__file__).parents[1] / "scenarios"
Scenario = dict[str, Any]


class Yardstick(NamedTuple):
    game: str
    file: Path
    players: int
    measure: Callable[[Scenario, Any], str]  # given the game's scenario and its expert
    rules: dict[str, Any] | None = None
    base: str | None = None


def _hero(study: Scenario, hero: Any, field: Any, **more: Any) -> Any:
    rivals = {"field": field} if study["players"] > 1 else {}
    return simlab.sweep(study | {"hero": hero} | rivals | more).win_rates.iloc[0]


def against(field: str, study: Scenario, expert: Any) -> str:
    row = _hero(study, expert, field)
    return f"wins {words.share(row.win_share, row.ci_low, row.ci_high)} against {field}"


def scores(other: str, study: Scenario, expert: Any) -> str:
    rows = (_hero(study, each, each) for each in (expert, other))
    own, theirs = (words.mean(row.mean_score, row.score_low, row.score_high) for row in rows)
    return f"scores {own}; {other} scores {theirs}"


def losses(study: Scenario, expert: Any) -> str:
    plugins = [*study["plugins"], str(GAMES / "perfect_tic_tac_toe.py")]
    row = _hero(study, expert, "perfect", plugins=plugins)
    return f"loses {1 - row.sole_win_rate - row.tie_rate:.2%} against perfect"


def in_seat(seat: int, study: Scenario, expert: Any) -> str:
    lineup = [expert, "perfect"][:: 1 if seat == 1 else -1]
    seats = simlab.sweep(study | {"lineup": lineup, "rotate_seats": False}).seats
    return f"wins {seats.win_share[seat - 1]:.2%} in seat {seat} against perfect"


def best_reply(study: Scenario, expert: Any) -> str:
    row = _hero(study, "reply", expert)
    return f"a reply wins {words.share(row.win_share, row.ci_low, row.ci_high)}"


class _Asked(Exception):
    pass


def _chances(match: Match, cards: list[int], moves: list[int]) -> np.ndarray:
    """Of each move in Leduc, after these."""

    def answer(game: Any, decision: str, seat: int, legal: Any) -> int:
        if moves:
            return moves.pop(0)
        (part,) = match.lineup[0].parts
        rate = in_python.rater_of(part.runnable, part.parameters, game, decision, seat, legal)
        raise _Asked(np.array([rate(move) * legal[move] for move in range(3)]))

    game = in_python.new_game(match, 0, 0, answer)
    vars(game)["_drawn"] = lambda *_: cards.pop(0)
    try:
        game.run()
    except _Asked as asked:
        return asked.args[0] / asked.args[0].sum()
    raise ValueError("the game ended before the question")


def leduc_exploitability(study: Scenario, expert: Any) -> str:
    import pyspiel
    from open_spiel.python import policy
    from open_spiel.python.algorithms.exploitability import exploitability

    match = read_plan(study | {"hero": expert, "field": expert}).matches[0]
    game = pyspiel.load_game("leduc_poker")
    table = policy.TabularPolicy(game)
    for number, state in enumerate(table.states):
        cards = [each.action // 2 for each in state.full_history() if each.player < 0]
        moves = [each.action for each in state.full_history() if each.player >= 0]
        table.action_probability_array[number] = _chances(match, cards, moves)
    return f"exploitability {exploitability(game, table):.3f}, by OpenSpiel"


def its_exam(study: Scenario, expert: Any) -> str:
    """For a game that is measured against the strategies that come with it."""
    table = {"hero": expert} | ({"field": expert} if study["players"] > 1 else {})
    exams = simlab.sweep(study | table | {"games": 1000}).exams
    gains = exams[exams.challenger != "reply"].groupby("challenger").gain.mean()
    return f"its strongest strategy, {gains.idxmax()}, gains {gains.max():+.3f}"


_SOLVED, _GALLERY = GAMES / "solved.py", SCENARIOS / "games"
_CANT_STOP = "cant_stop", GAMES / "cant_stop.py", 2, partial(against, "rule28")
_SUSHI_GO = "sushi_go", GAMES / "sushi_go.py", 4, partial(against, "sensible")
_THE_GAME = "the_game_scored", GAMES / "the_game.py", 3, partial(scores, "small_steps")
YARDSTICKS = {
    "tic_tac_toe": Yardstick("tic_tac_toe", _GALLERY / "tic_tac_toe.py", 2, losses),
    "nim_345": Yardstick("nim", _SOLVED, 2, partial(in_seat, 1), {"heaps": [3, 4, 5, 0]}),
    "nim_1357": Yardstick("nim", _SOLVED, 2, partial(in_seat, 2)),
    "goofspiel": Yardstick("goofspiel", _SOLVED, 2, best_reply),
    "leduc": Yardstick("leduc", _SOLVED, 2, leduc_exploitability),
    "yahtzee": Yardstick("yahtzee", _SOLVED, 1, partial(scores, "by_par")),
    "connect_four": Yardstick("connect_four", GAMES / "connect_four.py", 2, best_reply),
    "cant_stop": Yardstick(*_CANT_STOP),
    "sushi_go": Yardstick(*_SUSHI_GO),
    "cant_stop_from_base": Yardstick(*_CANT_STOP, base="rule28"),
    "sushi_go_from_base": Yardstick(*_SUSHI_GO, base="sensible"),
    "the_game_from_base": Yardstick(*_THE_GAME, base="small_steps"),
    "no_thanks": Yardstick("no_thanks", _GALLERY / "no_thanks.py", 3, its_exam),
    "tricks": Yardstick("tricks", _GALLERY / "tricks.py", 4, its_exam),
}


def measured(yardstick: Yardstick, seed: int, games: int) -> list[str]:
    game, file, players, measure, rules, base = yardstick
    study = {"game": game, "plugins": [str(file)], "players": players, "rules": rules or {}}
    study |= {"games": games}
    expert = {"name": "expert", "seed": seed} | ({"base": base} if base else {})
    start, field = time.process_time(), {"field": expert} if players > 1 else {}
    results = simlab.sweep(study | {"hero": expert} | field, workers=1)
    seconds, exams = time.process_time() - start, results.exams
    best = exams.loc[exams.gain.idxmax()]
    exam = "passed" if exams.passed.all() else "failed"
    seats = next((text for text in results.findings if "seat" in text.lower()), "")
    return [
        measure(study, expert),
        f"{exam}; {best.challenger} gains {best.gain:.3f}",
        seats if players == 2 else "",
        f"{seconds:.0f}",
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(YARDSTICKS)}; all by default")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1], help="of the training")
    parser.add_argument("--games", type=int, default=40_000, help="for each figure")
    given = parser.parse_args()
    if unknown := set(given.names) - set(YARDSTICKS):
        parser.error(f"unknown yardstick: {', '.join(unknown)}")
    rows = [
        ([name, seed], partial(measured, YARDSTICKS[name], seed, given.games))
        for name in given.names or YARDSTICKS
        for seed in given.seeds
    ]
    failures = print_table(["Game", "Seed", "Result", "Exam", "On seats", "Seconds"], rows)
    sys.exit(f"Rows that failed: {failures}" if failures else 0)
