"""Puts a network into a lesson's empty seats, and plays games there."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import starmap

import numpy as np

from simlab.compiler.portable import fraction
from simlab.engine import in_python
from simlab.engine.block import LANES, WHOLE_WIN
from simlab.engine.match import Match, Part, Player
from simlab.engine.runner import Runner
from simlab.engine.thread_state import Stopped
from simlab.errors import GameError, StrategyError
from simlab.kit import choosing
from simlab.kit.decisions import Decision
from simlab.kit.game import Answer, Game
from simlab.kit.setting import Setting
from simlab.learn.brain import Brain, NetworkCall, shape_for
from simlab.learn.lesson import Lesson
from simlab.learn.network import Network
from simlab.learn.strategy import Learned

# Receives win shares and scores by seat and game, and each game's deal (-1 in a spare lane).
Ended = Callable[[np.ndarray, np.ndarray, np.ndarray], None]


class _Seated(Learned):
    def __init__(self, decision: Decision, name: str, brain: Brain, base: Part | None) -> None:
        super().__init__(decision, name, base)
        self.brain = brain
        self.call = NetworkCall(brain, decision.name, base)

    def brain_for(self, setting: Setting, parameters: dict[str, float]) -> Brain:
        return self.brain


def player_with(brain: Brain, lesson: Lesson, name: str = "") -> Player:
    decisions, name = brain.setting.declared.decisions.values(), name or lesson.name
    bases = [lesson.base_for(number) for number in range(len(decisions))]
    parts = (
        Part(name, f"{name} {base and base.version}", {}, strategy=_Seated(each, name, brain, base))
        for each, base in zip(decisions, bases, strict=True)
    )
    return Player(name, tuple(parts))


def player_of(network: Network, lesson: Lesson, name: str = "") -> Player:
    brain = Brain(in_python.setting_for(lesson.match), network, bool(lesson.base))
    return player_with(brain, lesson, name)


def with_pupil(match: Match, pupil: Player) -> Match:
    """The match with the pupil's parts in place of those that are to be trained."""

    def filled(part: Part, own: Part) -> Part:
        return part if part.strategy else replace(own, never=part.never) if part.never else own

    def seated(player: Player) -> Player:
        pairs = zip(player.parts, pupil.parts, strict=True)
        return replace(player, parts=tuple(starmap(filled, pairs)))

    return replace(match, lineup=tuple(map(seated, match.lineup)))


def with_untrained_pupil(lesson: Lesson) -> Match:
    """The lesson's match with a new network. It needs the same code as the training does."""
    untrained = shape_for(in_python.setting_for(lesson.match)).untrained(0)
    return with_pupil(lesson.match, player_of(untrained, lesson))


def fits_lanes(runner: Runner, match: Match) -> bool:
    """Whether all the match compiles. `compiled=False` must not change what is learned."""
    try:
        compiled = runner.compiled_match(replace(match, compiled=True), records=True)
        return compiled is not None and not compiled.asks_python
    except (GameError, StrategyError):
        if match.compiled:
            raise
        return False


def play(runner: Runner, match: Match, deals: range, in_lanes: bool, ended: Ended) -> None:
    """Plays the deals and reports to `ended`, which in lanes may see the same games twice."""
    seats = np.arange(match.players)[:, None]

    def watch(head: np.void) -> None:
        scores = head["amounts"][2 : 2 + match.players].astype(float)
        numbers = np.where(head["active"], int(head["number"]) * LANES + np.arange(LANES), -1)
        ended((head["winners"] >> seats & 1) * head["each_winner"] / WHOLE_WIN, scores, numbers)

    if in_lanes:
        runner.play(replace(match, compiled=True), deals.start, deals.stop, watch)
        return
    for deal in deals:
        for rotation in range(match.rotations):
            game = in_python.new_game(match, deal, rotation, _answer(runner, match, rotation))
            end = in_python.play_out(match, game)
            shares = (end.winners >> seats & 1) * end.each_winner / WHOLE_WIN
            ended(shares, np.array([game.score], float).T, np.array([deal]))


def _answer(runner: Runner, match: Match, rotation: int) -> Answer:
    """Answers a Python game. A network picks its own move, so that it can record the step."""
    by_strategy = in_python.by_strategies(match, rotation)

    def answer(game: Game, decision: str, seat: int, legal: Sequence[bool]) -> int:
        if runner.stopping:
            raise Stopped
        player = match.lineup[match.player_at(seat, rotation)]
        part = player.parts[match.game.decisions.index(decision)]
        if not isinstance(strategy := part.strategy, _Seated):
            return by_strategy(game, decision, seat, legal)
        legal = in_python.allowed(part, game, decision, seat, legal)
        ticket = fraction(*in_python.draw_for(game, decision, seat, choosing.MOVE))
        choice = strategy.call.put(game.View(game, seat), legal, ticket)["choice"][0]
        return bool(choice) if strategy.decision.is_yes_or_no else int(choice)

    return answer
