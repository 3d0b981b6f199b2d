"""The search player: plays each move out on the same sampled cards, and takes the best."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from simlab.compiler.limits import unwatched
from simlab.engine import in_python, script
from simlab.engine.match import Match, Player
from simlab.engine.one_move import OneMove
from simlab.engine.trials import UNSCRIPTED, Move, PositionTrials, Trials
from simlab.engine.worlds import Worlds
from simlab.kit.declared import number_of
from simlab.kit.game import Answer

if TYPE_CHECKING:
    from simlab.engine.runner import Runner

_M = TypeVar("_M")
_MOST_AT_ONCE = 2**18  # play-outs


def playout_match(match: Match, searcher: Player) -> Match:
    """The searcher knows nothing of its rivals, so it imagines its base strategy at every seat."""
    base = Player("base", tuple(replace(part, mistakes=0.0) for part in searcher.parts))
    roles = (0,) * match.players
    return replace(match, lineup=(base,) * match.players, roles=roles, follows_race=False)


def trials_for(runner: "Runner", match: Match) -> Trials:
    """A built-in game starts from a position. Any other is played again from its beginning."""
    key = match.game, match.rules, *(player.identity for player in match.lineup)
    if key not in runner.trials:
        if len(runner.trials) >= 16:
            runner.trials.clear()
        runner.trials[key] = (
            PositionTrials(runner, match)
            if match.game.extras.position
            else Trials(runner, match, (match.game.code, script.Scripted), script.blank_tables())
        )
    return runner.trials[key]


def searchable(match: Match, code: Any = None) -> Any:
    """The class with which to play a game in which somebody searches."""
    code = code or match.game.played
    return code if match.game.extras.position else script.recording(code)


def with_searchers(runner: "Runner", match: Match, deal: int, rotation: int) -> Answer:
    """Everybody's answers in one game, whose class is `searchable`."""
    searchers: dict[int, Searcher] = {}
    rivals = _compiled_rivals(runner, match)

    def answer(game: Any, decision: str, seat: int, legal: Sequence[bool]) -> Any:
        player = match.lineup[index := match.player_at(seat, rotation)]
        if rivals and not player.budget:
            move = rivals.of(index, game, decision, seat, legal)
            if move is not None:
                return move
        part = player.parts[match.game.decisions.index(decision)]
        if not player.budget or sum(legal) == 1 or in_python.slips(part, game, decision, seat):
            return in_python.move_by(part, game, decision, seat, legal)
        question = seat, number_of(type(game), decision), game._times_asked[decision, seat]
        seeds = np.random.default_rng([match.seed, deal, rotation, *question])
        with unwatched():
            if seat not in searchers:
                trials = trials_for(runner, playout_match(match, player))
                searchers[seat] = Searcher(trials, seat, player.budget)
            option = searchers[seat].answer(game, decision, legal, seeds)
        return bool(option) if game._setting.declared.decisions[decision].is_yes_or_no else option

    return answer


def _compiled_rivals(runner: "Runner", match: Match) -> OneMove | None:
    """In Python, their moves would take longer than the search."""
    if len({bool(player.budget) for player in match.lineup}) < 2:
        return None
    key = OneMove, match.game, match.rules, match.compiled, *(p.identity for p in match.lineup)
    if key not in runner.trials:
        lineup = tuple(replace(player, budget=0) for player in match.lineup)
        table = runner.table(replace(match, lineup=lineup, follows_race=False))
        runner.trials[key] = table and OneMove(table)
    return runner.trials[key]


class Searcher:
    """Answers for one seat in one game."""

    def __init__(self, trials: Trials, seat: int, budget: int) -> None:
        self._trials, self._seat, self._budget = trials, seat, budget
        self._worlds = Worlds(trials, seat)
        self._plan: tuple[Any, Move] = None, ()

    def answer(
        self, game: Any, decision: str, legal: Sequence[bool], seeds: np.random.Generator
    ) -> int:
        trials, number = self._trials, number_of(type(game), decision)
        if not isinstance(trials, PositionTrials):
            # Nothing says where a turn ends, so its decisions share the budget by their options.
            options = sum(map(len, game._setting.declared.options.values()))
            self._worlds.catch_up(game._events)
            budget, allowed = self._budget * len(legal) / options, np.flatnonzero(legal).tolist()
            return _best(allowed, self._worlds.try_moves, budget, seeds)
        # One search settles all the decisions of a turn.
        position, (turn, move) = trials.position_of(game, self._seat), self._plan
        if turn != position.turn or move[number] == UNSCRIPTED:
            moves = [move for move in position.moves() if move[number] != UNSCRIPTED]
            move = _best(moves, partial(trials.try_moves, position), self._budget, seeds)
            self._plan = position.turn, move
        return move[number]


def _best(
    moves: list[_M], try_moves: Callable[..., np.ndarray], budget: float, seeds: np.random.Generator
) -> _M:
    """Sequential halving: each stage spends an equal share of the budget on the better half."""
    moves = [moves[i] for i in seeds.permutation(len(moves))]  # so that ties favour no option
    stages, sums = (len(moves) - 1).bit_length(), np.zeros(len(moves))
    for _ in range(stages):
        samples, step = math.ceil(budget / (stages * len(moves))), _MOST_AT_ONCE // len(moves)
        for done in range(0, samples, step):
            sums += try_moves(moves, min(step, samples - done), seeds).sum(axis=1)
        better = np.argsort(-sums, kind="stable")[: (len(moves) + 1) // 2]
        moves, sums = [moves[i] for i in better], sums[better]
    return moves[0]
