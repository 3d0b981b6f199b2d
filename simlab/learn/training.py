"""Proximal policy optimisation (Schulman et al., 2017), on one thread.

All of it is arithmetic in a fixed order, so a lesson gives the same weights on every machine.
"""

import hashlib
import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from simlab.compiler.portable import fraction
from simlab.engine import in_python
from simlab.engine.block import LANES
from simlab.engine.match import Match, Part, Player
from simlab.engine.renewing import worked_out_version
from simlab.engine.runner import Runner, Stopped
from simlab.errors import GameError, StrategyError
from simlab.kit import choosing
from simlab.kit.decisions import Decision
from simlab.kit.description import Description
from simlab.kit.setting import Setting
from simlab.learn.brain import Brain, Question
from simlab.learn.features import encoding_of
from simlab.learn.memory import UNITS
from simlab.learn.network import Network, grown_from, untrained
from simlab.learn.strategy import Learned

# The default budget, in multiplications of one pass through the network: about a minute.
_WORK, _MOST_GAMES, _DECISIONS_IN_PYTHON = 1e12, 4_000_000, 60_000
SECONDS_IN_A_STINT = 3.0
_FIRST_LOOK, _FIRST_LOOK_IN_PYTHON = 4 * LANES, 16  # deals
_BATCH, _MINIBATCH = 32_768, 2048  # decisions
_GAMES_IN_A_BATCH, _LEAST_BATCHES = 1024, 400
_MOST_KEPT = 64_000_000  # features in a batch
_PRIME = 1_000_003  # steps of this size visit a batch's runs of decisions in a scattered order
_STEP_SIZE, _TRACE, _CLIP = 0.004, 0.85, 0.2
_SHORT_LESSON = 10_000  # steps; a longer one takes smaller ones
_MEMORY = 0.999  # of the gradient's size
_FIRST_ENTROPY = 0.05
_LAST_ENTROPY = 0.035  # for a seat's whole game, as each decision's bonus costs a little strength
_MARGIN, _MARGIN_UNTIL = 0.3, 0.3  # its weight at first, and the part of the lesson that has it


@dataclass(frozen=True)
class Lesson:
    """The parts to train are those without a strategy. They share one network."""

    match: Match  # its seed is the training's
    games: int | None = None  # or the default budget; with 0 the parent is ready as it is
    parent: Network | None = None  # to go on from
    name: str = ""
    # The trace and the last entropy bonus, in place of those that suit most games.
    tuning: Sequence[float] = ()


PUPIL = Part("pupil", "", {})


def self_play(
    game: Description, rules: Any, players: int, seed: int, compiled: bool = True
) -> Match:
    lineup = (Player("pupil", (PUPIL,) * len(game.decisions)),) * players
    match = Match(game, rules, lineup, (0,) * players, seed, rotate=False, compiled=compiled)
    return replace(match, worked_out=worked_out_version(game, rules, players))


class Stint(NamedTuple):
    """A few seconds of a training. Where it is cut makes no difference to the weights."""

    lesson: Lesson
    progress: Network | None

    @property
    def match(self) -> Match:
        return self.lesson.match

    def run(self, runner: Runner) -> Network:
        """The network, or how far it has come."""
        training = Training(self.lesson, runner)
        if self.progress:
            training.resume(self.progress)
        deadline = time.monotonic() + SECONDS_IN_A_STINT
        for _ in training.batches():
            if time.monotonic() > deadline:
                return training.progress()
        return training.network()


def is_finished(network: Network) -> bool:
    return "deal" not in network


def how_far(lessons: list[Lesson], networks: list[Network | None]) -> str:
    done = [1 if is_finished(each) else each["done"] for each in networks if each]
    match = lessons[0].match
    who = f"{lessons[0].name} for {match.players} player{'s' * (match.players > 1)}"
    who = who if len(lessons) == 1 else f"{len(lessons):,} strategies"
    return f"{who}, {sum(done) / len(lessons):.0%}"


class _Pupil(Learned):
    def __init__(self, decision: Decision, name: str, brain: Brain) -> None:
        super().__init__(decision, name)
        self._brain = brain

    def brain_for(self, setting: Setting, parameters: dict[str, float]) -> Brain:
        return self._brain


def _with_pupils(match: Match, own: Sequence[Part]) -> Match:
    """`own` has a part for each decision, to stand wherever one is to be trained."""

    def seated(player: Player) -> Player:
        pairs = zip(player.parts, own, strict=True)
        return replace(player, parts=tuple(part if part.strategy else o for part, o in pairs))

    return replace(match, lineup=tuple(map(seated, match.lineup)))


def _pupils_of(brain: Brain, name: str) -> list[Part]:
    decisions = brain.setting.declared.decisions.values()
    return [Part(name, name, {}, strategy=_Pupil(each, name, brain)) for each in decisions]


def with_untrained_pupils(lesson: Lesson) -> Match:
    """It needs the same code as the training does."""
    setting = in_python.setting_for(lesson.match)
    brain = Brain(setting, untrained(setting, encoding_of(setting), 0))
    return _with_pupils(lesson.match, _pupils_of(brain, lesson.name))


class Training:
    def __init__(self, lesson: Lesson, runner: Runner) -> None:
        self._lesson, self._runner = lesson, runner
        self._setting = in_python.setting_for(lesson.match)
        self._seed = int.from_bytes(hashlib.sha256(b"%d" % lesson.match.seed).digest()[:7])
        self._has_explored = bool(lesson.parent and lesson.parent["games"])
        self._trace, self._last_entropy = lesson.tuning or (_TRACE, 0.0)
        self._look_around()
        self._squares, self._forgotten = np.zeros_like(self.brain.weights), np.ones(())
        self._deal = 0

    def _seat(self, network: Network, room: int) -> None:
        """A new brain takes the pupils' seats."""
        match, name = self._lesson.match, self._lesson.name
        self._runner.workshop.forget()  # or it would keep every stint's steps
        self.brain = Brain(self._setting, network, room)
        self.brain.set(trace=self._trace, clip=_CLIP)
        self._own = _pupils_of(self.brain, name)
        self._questions = {each: Question(self.brain, each) for each in match.game.decisions}
        self._match = replace(_with_pupils(match, self._own), seed=self._seed, compiled=True)

    def _look_around(self) -> None:
        """A few games at random show the sizes of the features, of the scores and of a game."""
        lesson, encoding = self._lesson, encoding_of(self._setting)
        network, most = untrained(self._setting, encoding, self._seed), _MOST_KEPT // encoding.size
        self._seat(network, min(4 * _BATCH, most))
        self.brain.set(limit=math.inf)
        self.is_in_lanes = self._fits_lanes()
        ends: list[Any] = []
        deals = _FIRST_LOOK if self.is_in_lanes else _FIRST_LOOK_IN_PYTHON
        self._play(0, deals, lambda won, scores, active: ends.append([won, scores, active]))
        won, scores, active = (np.hstack(each) for each in zip(*ends, strict=True))
        self._learn_scores(won[:, active], scores[:, active])
        count = int(self.brain.state["count"])
        seen = self.brain.inputs[: max(count, 1), : encoding.size].astype(float)
        by_item = seen[:, encoding.shared :].reshape(len(seen) * encoding.items, -1)
        for name, values in ("shared", seen[:, : encoding.shared]), ("item", by_item):
            network[f"{name} offsets"], network[f"{name} scales"] = _standardising(values)
        rotations = self._match.rotations
        per_game = max(count / (deals * rotations), 0.1)
        pupils = sum(not all(p.strategy for p in each.parts) for each in lesson.match.lineup)
        self._last_entropy = self._last_entropy or _LAST_ENTROPY / max(per_game / pupils, 1)
        one_pass = UNITS * (encoding.size + UNITS * (encoding.items + 8))
        work = one_pass * per_game * lesson.match.players / pupils
        default = _WORK / work if self.is_in_lanes else _DECISIONS_IN_PYTHON / per_game
        self.games = lesson.games or max(int(min(default, _MOST_GAMES)), LANES)
        steps = self.games * per_game / _MINIBATCH
        self._step_size = _STEP_SIZE * math.sqrt(math.sqrt(min(_SHORT_LESSON / steps, 1)))
        self._deals = -(-self.games // rotations)
        batch = min(_BATCH / per_game, most / 4 / per_game, _GAMES_IN_A_BATCH)
        at_once = int(min(batch, self.games / _LEAST_BATCHES) / rotations)
        self._at_once = max(at_once // LANES, 1) * LANES if self.is_in_lanes else max(at_once, 1)
        room = min(int(8 * self._at_once * rotations * per_game) + _BATCH, most)
        self._seat(grown_from(lesson.parent, network) if lesson.parent else network, room)

    def _fits_lanes(self) -> bool:
        try:
            table = self._runner.table(self._match, records=True)
            return table is not None and not table.asks_python
        except (GameError, StrategyError):
            if self._lesson.match.compiled:
                raise
            return False

    def _learn_scores(self, won: np.ndarray, scores: np.ndarray) -> None:
        def mean(values: np.ndarray) -> float:
            return math.fsum(values.ravel().tolist()) / values.size

        self._usual_score = mean(scores)
        self._score_size = math.sqrt(mean(np.square(scores - self._usual_score))) or 1.0
        margins = _less_their_mean(scores)
        # In some games the lowest score wins.
        self._per_margin = np.sign(mean(margins * won)) / (math.sqrt(mean(margins * margins)) or 1)

    def _play(self, first: int, end: int, ended: Any) -> None:
        """`ended` is given winners and scores by seat and lane, and the lanes that are in use."""
        match, seats = self._match, np.arange(self._match.players)[:, None]
        self.brain.set(count=0, rewarded=0, squares=0)
        if not self.is_in_lanes:
            for deal in range(first, end):
                for rotation in range(match.rotations):
                    game = in_python.new_game(match, deal, rotation, self._answer(rotation))
                    over = in_python.play_out(match, game)
                    ended(over.winners >> seats & 1, np.array([game.score], float).T, [True])
            return

        def watch(head: Any) -> None:
            scores = head["amounts"][2 : 2 + match.players].astype(float)
            ended(head["winners"] >> seats & 1, scores, head["active"] != 0)

        self._runner.play(match, first, end, watch)

    def _answer(self, rotation: int) -> Any:
        match, by_strategy = self._match, in_python.by_strategies(self._match, rotation)

        def answer(game: Any, decision: str, seat: int, legal: Sequence[bool]) -> Any:
            if self._runner.stopping:
                raise Stopped
            index = match.game.decisions.index(decision)
            part = match.lineup[match.player_at(seat, rotation)].parts[index]
            if part is not self._own[index]:
                return by_strategy(game, decision, seat, legal)
            ticket = fraction(*in_python.draw_for(game, decision, seat, choosing.MOVE))
            choice = self._questions[decision].put(game.View(game, seat), legal, ticket)["choice"][
                0
            ]
            return bool(choice) if part.runnable.decision.is_yes_or_no else int(choice)

        return answer

    def _reward(self, won: np.ndarray, scores: np.ndarray, _: Any) -> None:
        if self._match.game.objective == "score":
            rewards = (scores - self._usual_score) / self._score_size / 2
        else:
            rewards = won / won.sum(axis=0).clip(1) - 1 / len(won)
            early = 1 - self._deal / self._deals / _MARGIN_UNTIL
            if early > 0 and not self._has_explored:
                rewards += _MARGIN * early * self._per_margin * _less_their_mean(scores)
        self.brain.state["rewards"][: len(won), : won.shape[1]] = rewards
        self.brain.run("reward")

    def batches(self) -> Iterator[int]:
        """Trains to the end, and gives the games played after each batch."""
        while self._deal < self._deals:
            end = min(self._deal + self._at_once, self._deals)
            self._play(self._deal, end, self._reward)
            self._improve(1 - self._deal / self._deals)
            self._deal = end
            yield self.played

    @property
    def played(self) -> int:
        return min(self._deal * self._match.rotations, self.games)

    def _improve(self, left: float) -> None:
        brain, count = self.brain, int(self.brain.state["count"])
        if not count:
            return
        # A parent has done its exploring, and large steps would only undo what it knows.
        step_size, first_entropy = (
            self._step_size * left * left,
            max(_FIRST_ENTROPY, 8 * self._last_entropy),
        )
        if self._has_explored:
            step_size, first_entropy = step_size / 2, 2 * self._last_entropy
        entropy = self._last_entropy + (first_entropy - self._last_entropy) * left * left
        spread = math.sqrt(brain.state["squares"] / count)
        brain.set(entropy=entropy, advantage_scale=1 / max(spread, 0.02), stride=_PRIME)
        if count >= _MINIBATCH:
            brain.run("thin_out")
        runs, pieces = -(-int(brain.state["count"]) // LANES), max(count // _MINIBATCH, 1)
        for piece in range(pieces):
            gradient = gradient_of(brain, runs * piece // pieces, runs * (piece + 1) // pieces)
            self._descend(gradient * np.float32(pieces / count), step_size)

    def _descend(self, gradient: np.ndarray, step_size: float) -> None:
        """Adam without momentum, which would make mixed strategies chase each other in circles."""
        self._squares += (gradient * gradient - self._squares) * (1 - _MEMORY)
        np.maximum(self._squares, 1e-20, out=self._squares)  # far tinier floats are very slow
        self._forgotten *= _MEMORY
        step_size *= math.sqrt(1 - self._forgotten)
        self.brain.weights -= step_size * gradient / (np.sqrt(self._squares) + 1e-7)

    def network(self) -> Network:
        network = self.brain.network()
        return network | {"games": np.array(network["games"] + self.played)}

    def progress(self) -> Network:
        """All that `resume` needs to go on as if nothing had happened."""
        arrays = {"weights": self.brain.weights, "squares": self._squares}
        arrays["forgotten"] = self._forgotten
        return arrays | {"deal": np.array(self._deal), "done": np.array(self._deal / self._deals)}

    def resume(self, progress: Network) -> None:
        self.brain.weights[:], self._deal = progress["weights"], int(progress["deal"])
        self._squares[:], self._forgotten[...] = progress["squares"], progress["forgotten"]


def gradient_of(brain: Brain, first: int, end: int) -> np.ndarray:
    """Of the summed loss of these runs of its steps."""
    brain.transposed[:] = brain.weights[: 5 * UNITS].reshape(5, UNITS, UNITS).transpose(0, 2, 1)
    brain.gradient[:] = 0
    brain.set(first=first, size=end - first)
    brain.run("differentiate")
    return brain.gradient


def _less_their_mean(scores: np.ndarray) -> np.ndarray:
    return scores - sum(scores) / len(scores)


def _standardising(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's offset and scale. What is rare or absent at random may be common later."""
    values = np.nan_to_num(values, posinf=0, neginf=0)
    mean = values.cumsum(axis=0)[-1] / len(values)  # unlike a sum, it has only one order
    deviation = np.sqrt(np.square(values - mean).cumsum(axis=0)[-1] / len(values))
    size = np.maximum(deviation, np.ptp(values, axis=0) / 5)
    size = np.where(size > 0, size, np.maximum(np.abs(mean), 1))
    return mean.astype(np.float32), (1 / size).astype(np.float32)
