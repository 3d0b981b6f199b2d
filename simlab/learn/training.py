"""Proximal policy optimisation (Schulman et al., 2017), on one thread.

All of it is arithmetic in a fixed order, so a lesson gives the same weights on every machine.
"""

import hashlib
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from simlab.engine import in_python
from simlab.engine.block import LANES
from simlab.engine.match import Player
from simlab.engine.runner import Runner
from simlab.kit.description import REPLY, fault
from simlab.learn import seating
from simlab.learn.brain import Brain, shape_for
from simlab.learn.kernels.memory import MEMORY
from simlab.learn.lesson import Lesson
from simlab.learn.network import Network
from simlab.learn.style import ALONE, IN_SELF_PLAY, ON_FEATURES, UNOPPOSED, Style

# A unit of work takes about 15 seconds of one core. It ends at the first of these limits.
_MULTIPLICATIONS, _GAMES, _DECISIONS_IN_PYTHON = 2.2e11, 1_000_000, 40_000
_FIRST_LOOK, _FIRST_LOOK_IN_PYTHON = 16 * LANES, 32  # deals
_GAMES_IN_A_BATCH, _LEAST_BATCHES = 1024, 400
_MOST_KEPT = 64_000_000  # inputs in a batch
_PRIME = 1_000_003  # steps of this size visit a batch's runs of decisions in a scattered order
_CLIP = 0.2  # PPO's epsilon
_MARGIN, _MARGIN_UNTIL = 0.3, 0.3  # the score margin's first weight, and when that reaches 0
_MAGNET_LAG = 0.05  # how far the magnet trails the weights, as a share of the training
# One batch in so many is played against a sparring partner, for this part of the training. Going on
# to the end would leave habits that only pay against that partner.
_SPARRING, _SPARRING_UNTIL = 3, 0.4
_CUT, _CUT_UNOPPOSED = 0.03, 0.3  # see `BRAIN`; unopposed, a player has nothing to hide


@dataclass(frozen=True)
class Stage:
    """The settings of one stage of a lesson's training."""

    units: float  # the most units of work, unless the lesson sets a number of games
    number: int = 0  # each has deals of its own
    explores: bool = False  # as widely as a new network, although it has a parent
    sparring: tuple[Player, ...] = ()  # challengers who have beaten it


class Training:
    def __init__(self, lesson: Lesson, runner: Runner, stage: Stage) -> None:
        self._lesson, self._runner, self._stage = lesson, runner, stage
        self._setting = in_python.setting_for(lesson.match)
        self._shape = shape_for(self._setting)
        self._seed = int.from_bytes(hashlib.sha256(b"%d" % lesson.match.seed).digest()[:7])
        self._has_explored = bool(lesson.parent and lesson.parent["games"])
        self._pupils = sum(not all(p.strategy for p in each.parts) for each in lesson.match.lineup)
        self._style = self._style_of(lesson)
        self._calibrate()
        self.games = self._deal = self._decisions = self._batches = self._averaged = 0
        self._forgotten = 1.0
        self._magnet, self._average = self.brain.weights.copy(), self.brain.weights.copy()
        self._partners = [each for each in stage.sparring if self._can_spar_with(each)]

    def _style_of(self, lesson: Lesson) -> Style:
        if self._shape.kind == "state" and len(lesson.match.sides) == 1:
            return ALONE
        if self._shape.kind == "state":
            return IN_SELF_PLAY if self._pupils > max(map(len, lesson.match.sides)) else UNOPPOSED
        if not lesson.tuning:
            return ON_FEATURES
        trace, entropy = lesson.tuning
        return ON_FEATURES._replace(trace=trace, last_entropy=math.inf, most_last_entropy=entropy)

    def _can_spar_with(self, partner: Player) -> bool:
        """Rules out a partner that runs as Python, which would make a unit of work take hours."""
        match = self._match.with_side(0, partner)
        is_fast = seating.fits_lanes(self._runner, seating.with_pupil(match, self._pupil))
        return len(match.sides) > 1 and is_fast == self.is_in_lanes

    def _seat(self, network: Network, room: int) -> None:
        """A new brain takes the pupils' seats."""
        self._runner.codes.forget()  # or it would keep every task's steps
        self.brain = Brain(self._setting, network, bool(self._lesson.base), room)
        self.brain.set(trace=self._style.trace, clip=_CLIP, stride=_PRIME)
        self._pupil = seating.player_with(self.brain, self._lesson)
        self._match = replace(seating.with_pupil(self._lesson.match, self._pupil), seed=self._seed)

    def _calibrate(self) -> None:
        """Plays a few random games to measure the inputs, the scores and a game's length."""
        lesson, shape, has_base = self._lesson, self._shape, bool(self._lesson.base)
        self._room = min(8 * self._style.batch, _MOST_KEPT // (shape.size + 64))
        self._seat(shape.untrained(self._seed, has_base=has_base), self._room)
        self.brain.set(limit=math.inf if shape.kind == "features" else 0)
        self.is_in_lanes = seating.fits_lanes(self._runner, self._match)
        deals = _FIRST_LOOK if self.is_in_lanes else _FIRST_LOOK_IN_PYTHON
        deals = deals // 4 if lesson.parent and self.is_in_lanes else deals
        ends: dict[int, tuple[np.ndarray, np.ndarray]] = {}

        def ended(won: np.ndarray, scores: np.ndarray, numbers: np.ndarray) -> None:
            if self.brain.state["rewarded"] == 0:
                ends.clear()  # the games have started again, with new code
            self.brain.set(rewarded=self.brain.state["count"])
            ends[len(ends)] = won[:, numbers >= 0], scores[:, numbers >= 0]

        seating.play(self._runner, self._match, range(deals), self.is_in_lanes, ended)
        count = int(self.brain.state["count"])
        steps = self.brain.steps[:count]
        network = shape.untrained(self._seed, self.brain.inputs[:count], steps, has_base)
        network = shape.grown_from(lesson.parent, network) if lesson.parent else network
        won, points = (np.hstack(each) for each in zip(*ends.values(), strict=True))
        scores = _sizes_of_scores(won, points, lesson.match.game.objective == "together")
        network["scores"] = (lesson.parent or {}).get("scores", scores)
        self._usual_score, self._score_size, self._per_margin = network["scores"].tolist()
        self._per_game = max(count / (deals * self._match.rotations), 0.1)
        legal = np.unpackbits(steps["legal"].copy().view(np.uint8)).reshape(count, 64).sum(axis=1)
        by_decision = np.bincount(steps["decision"], legal, len(lesson.match.game.decisions))
        work = shape.work(network, by_decision / max(count, 1))
        work *= 0.6 + 0.4 * lesson.match.players / self._pupils  # the others may be networks too
        work *= 1.2 if self._style.magnet else 1
        per_unit = _MULTIPLICATIONS / work if self.is_in_lanes else _DECISIONS_IN_PYTHON
        self._most_decisions = per_unit * self._stage.units
        self._most_games = lesson.games or _GAMES * self._stage.units
        self._decisions_in_a_unit = per_unit
        self._style = self._style.slowed(self._likely_games * self._per_game)
        self._seat(network, self._room)
        if lesson.match.game.objective == "score":
            self.brain.set(per_point=1 / self._score_size / 2)

    @property
    def _likely_games(self) -> float:
        return min(self._most_games, self._most_decisions / self._per_game)

    @property
    def done(self) -> float:
        """The share of the training that is done, from 0 to 1."""
        return min(max(self.games / self._most_games, self._decisions / self._most_decisions), 1)

    def batches(self) -> Iterator[int]:
        """Trains to the end, and gives the games played after each batch."""
        while (done := self.done) < 1:
            match, partners = self._match, self._partners
            if partners and done < _SPARRING_UNTIL and self._batches % _SPARRING == 0:
                partner = partners[self._batches // _SPARRING % len(partners)]
                match = replace(match.with_side(0, partner), rotate=True)
                match = seating.with_pupil(match, self._pupil)
            games = min(self._style.batch, self._room / 4) / self._per_game
            games = min(games, _GAMES_IN_A_BATCH, self._likely_games / _LEAST_BATCHES)
            at_once = LANES if self.is_in_lanes else 1
            deals = max(int(games / match.rotations) // at_once, 1) * at_once
            per_seat = max(self._per_game / self._pupils, 1)
            explores = self._stage.explores or not self._has_explored
            schedule = self._style.at(done, self._per_game, per_seat, explores)
            first = (self._stage.number << 36) + self._deal
            self.brain.set(count=0, rewarded=0, squares=0, **schedule)
            wanted = range(first, first + deals)
            seating.play(self._runner, match, wanted, self.is_in_lanes, self._reward)
            count, played = int(self.brain.state["count"]), deals * match.rotations
            self._improve(count, schedule["step_size"])
            if match is self._match:
                self._per_game += (max(count / played, 0.1) - self._per_game) * min(played / 256, 1)
            self._deal, self._batches = self._deal + deals, self._batches + 1
            self.games = int(min(self.games + played, math.ceil(self._most_games)))
            self._decisions += count
            self._follow(self.done - done)
            yield self.games

    def _reward(self, won: np.ndarray, scores: np.ndarray, _: object) -> None:
        if self._match.game.objective == "score":
            rewards = (scores - self._usual_score) / self._score_size / 2
        elif self._match.game.objective == "together":
            # Wins may be too rare to learn from, so the score shows the way at first.
            progress = (sum(scores) / len(scores) - self._usual_score) * self._per_margin
            rewards = won + _MARGIN / 2 * (1 - self.done) * progress
        else:
            rewards = won - 1 / len(self._match.sides)
            early = 1 - self.done / _MARGIN_UNTIL
            if early > 0 and not self._has_explored and not self._lesson.base:
                rewards += _MARGIN * early * self._per_margin * _less_their_mean(scores)
        self.brain.state["rewards"][: len(won), : won.shape[1]] = rewards
        self.brain.run("reward")

    def _improve(self, count: int, step_size: float) -> None:
        if not count:
            return
        brain, style = self.brain, self._style
        brain.set(advantage_scale=1 / max(math.sqrt(brain.state["squares"] / count), 0.02))
        if count >= style.minibatch:
            brain.run("thin_out")
        runs, pieces = -(-int(brain.state["count"]) // LANES), max(count // style.minibatch, 1)
        if style.magnet:
            brain.note_ratings_of(self._magnet)
        for piece in range(pieces):
            brain.add_gradient(runs * piece // pieces, runs * (piece + 1) // pieces)
            self._forgotten *= MEMORY
            unbiased = step_size * math.sqrt(1 - self._forgotten)
            brain.set(gradient_scale=pieces / count, step_size=unbiased)
            brain.run("descend")

    def _follow(self, part: float) -> None:
        """Moves the magnet and the average towards the weights, after `part` of the training."""
        weights = self.brain.weights
        if self._style.magnet:
            self._magnet += (weights - self._magnet) * np.float32(min(part / _MAGNET_LAG, 1))
        if self.done > self._style.averages_after:
            self._averaged += 1
            self._average += (weights - self._average) * np.float32(1 / self._averaged)

    def network(self) -> Network:
        if not np.isfinite(self.brain.weights).all():
            problem = "gave its learner numbers that it could not learn from, such as NaN."
            raise fault(self._lesson.match.game.code, problem)
        lesson = self._lesson
        network = self.brain.network(self._average if self._averaged else None)
        if self._shape.kind == "state" or lesson.base:
            is_unopposed = lesson.name == REPLY or len(lesson.match.sides) == 1
            network["cut"] = np.array(_CUT_UNOPPOSED if is_unopposed else _CUT)
        network["pace"] = np.array(int(min(self._decisions_in_a_unit / self._per_game, _GAMES)))
        return network | {"games": np.array(network["games"] + self.games)}

    def _arrays(self) -> Network:
        arrays = {name: vars(self.brain)[name] for name in ("weights", "sizes", "means")}
        slow_copies = {"magnet": self._magnet, "average": self._average}
        return arrays | slow_copies if self._style.magnet else arrays

    def progress(self) -> Network:
        """All that `resume` needs to continue from here."""
        counts = self.games, self._deal, self._decisions, self._batches, self._averaged
        rates = self._forgotten, self._per_game
        return self._arrays() | {"counts": np.array(counts), "rates": np.array(rates)}

    def resume(self, progress: Network) -> None:
        for name, array in self._arrays().items():
            array[:] = progress[name]
        counts = progress["counts"].tolist()
        self.games, self._deal, self._decisions, self._batches, self._averaged = counts
        self._forgotten, self._per_game = progress["rates"].tolist()


def _less_their_mean(scores: np.ndarray) -> np.ndarray:
    return scores - sum(scores) / len(scores)


def _sizes_of_scores(won: np.ndarray, scores: np.ndarray, is_together: bool) -> np.ndarray:
    """The scores' mean and deviation, and what a point of margin is worth beside a win."""

    def mean(values: np.ndarray) -> float:
        return math.fsum(values.ravel().tolist()) / values.size

    usual, margins = mean(scores), _less_their_mean(scores)
    margins = scores - usual if is_together else margins
    # In some games the lowest score wins.
    sign = np.sign(mean(margins * won)) or is_together
    per_margin = sign / (math.sqrt(mean(margins * margins)) or 1)
    return np.array([usual, math.sqrt(mean(np.square(scores - usual))) or 1.0, per_margin])
