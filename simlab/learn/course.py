"""A learner's whole course: stages of training, each followed by an exam, until it is good enough.

A course can stop after any batch of games. It goes on by running again from its first line, and
finds each step that it has finished in its notes.
"""

import math
import time
from collections.abc import Generator, Iterable
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple, TypeVar

import numpy as np

from simlab.engine.match import Match, Player
from simlab.engine.runner import Runner
from simlab.errors import GameError, StrategyError
from simlab.kit.description import EXPERT, REPLY
from simlab.learn import exam
from simlab.learn.exam import Mark
from simlab.learn.lesson import EXAM, PRACTICE, PUPIL, Lesson
from simlab.learn.network import Network, is_finished
from simlab.learn.network_store import NetworkStore
from simlab.learn.seating import player_of, with_pupil
from simlab.learn.training import Stage, Training

SECONDS_IN_A_STINT = 3.0
# In units of work. The last stage takes what the others and their replies have left of 15.
_FIRST_STAGES, _ALL_STAGES, _SECOND_CHANCE = (1, 3), 15, 2
_EXAMINING_REPLY, _REPLY_IN_A_LOST_SEAT, _A_SWEEPS_REPLY = 1.5, 3, 4
_PRACTICE = 2
_USUAL_COURSE = _ALL_STAGES + _SECOND_CHANCE + 2 * _EXAMINING_REPLY
_SHORTEST_REPLY = 20_000  # games
# An exam's deals against each challenger in each seat.
_FEWEST_DEALS, _USUAL_DEALS, _MOST_DEALS = 1024, 4096, 32_768
_SMALL = 0.1  # of the gain that an exam allows: half a point of win share

Result = TypeVar("Result")
Steps = Generator[None, None, Result]


class _Trained(NamedTuple):
    network: Network
    name: str  # unique among all the stages that this lesson could have


class Course:
    def __init__(self, lesson: Lesson, runner: Runner, progress: Network | None = None) -> None:
        self._lesson, self._runner, self._notes = lesson, runner, dict(progress or {})
        self._training: Training | None = None
        self._step = 0
        self._spent = self._units_in_hand = 0.0
        self._total = _USUAL_COURSE if lesson.name == EXPERT and lesson.games is None else 1

    def steps(self) -> Steps[Network]:
        lesson = self._lesson
        start = _Trained(lesson.parent or {}, lesson.after)
        if lesson.name == PRACTICE:
            return (yield from self._practised(start))
        if lesson.name == EXAM:
            return (yield from self.examined(*start))
        if lesson.name == REPLY:
            units = math.inf if lesson.games else _A_SWEEPS_REPLY
            stage = Stage(units, explores="readings" in start.network)
            return (yield from self._train(lesson, start, stage, 1)).network
        if lesson.games is None:
            return (yield from self._until_good_enough(start))
        expert = yield from self._train(lesson, start, Stage(math.inf), 0.5)
        return (yield from self.examined(expert.network, expert.name))

    def examined(self, network: Network, name: str = "", deals: int = 0) -> Steps[Network]:
        expert = _Trained(network, name)
        usual = yield from self._outcomes(self._lineup_of(expert), deals or self._deals(expert))
        challengers = *self._lesson.challengers, (yield from self._reply_to(expert, usual))
        return exam.with_marks(network, (yield from self._marks(expert, usual, challengers)))

    def _practised(self, expert: _Trained) -> Steps[Network]:
        """Trains briefly: against itself under new rules, or its unrestricted self for `never`."""
        lesson, match = self._lesson, self._lesson.match
        stage = Stage(_PRACTICE, _ALL_STAGES)  # with deals that no earlier stage has had
        if lesson.never is None:
            return (yield from self._train(lesson, expert, stage, 1)).network
        pupil = Player(PRACTICE, tuple(replace(PUPIL, never=each) for each in lesson.never))
        match = replace(match, lineup=tuple(self._lineup_of(expert)), rotate=len(match.sides) > 1)
        lesson = replace(lesson, match=match.with_side(0, pupil))
        stage = replace(stage, explores="readings" in expert.network)
        network = (yield from self._train(lesson, expert, stage, 1)).network
        return exam.with_marks(network, exam.marks_of(expert.network))

    def _until_good_enough(self, expert: _Trained) -> Steps[Network]:
        """Trains in stages. Each restarts with large steps, against whoever beat the last."""
        lesson, last = self._lesson, len(_FIRST_STAGES)
        winners: tuple[Player, ...] = ()
        examined: list[tuple[Network, list[Mark]]] = []
        for number in range(last + 2):
            units = (*_FIRST_STAGES, _ALL_STAGES - self._spent, _SECOND_CHANCE)[number]
            stage = Stage(units, number, not lesson.parent and number <= last, winners)
            earlier, expert = expert, (yield from self._train(lesson, expert, stage, units))
            usual = yield from self._outcomes(self._lineup_of(expert), self._deals(expert))
            challengers = lesson.challengers
            is_improving = number < last and (yield from self._beats(earlier, expert, usual))
            if not is_improving:
                challengers = *challengers, (yield from self._reply_to(expert, usual))
            marks = yield from self._marks(expert, usual, challengers)
            if not is_improving and all(mark.gain <= _SMALL * mark.allowed for mark in marks):
                return exam.with_marks(expert.network, marks)
            if number >= last:
                examined.append((expert.network, marks))
                if all(mark.passed for mark in marks):
                    break
            ahead = {mark.challenger for mark in marks if not mark.passed}
            winners = tuple(each for each in challengers if each.label in ahead)
        # Where play must be mixed, a second chance can make it worse.
        return exam.with_marks(*min(examined, key=lambda each: max(m.gain for m in each[1])))

    def _beats(self, earlier: _Trained, expert: _Trained, usual: np.ndarray) -> Steps[bool]:
        if not earlier.network:
            return True
        before = player_of(earlier.network, self._lesson, "earlier")
        marks = yield from self._marks(expert, usual, [before])
        return math.fsum(mark.gain + _SMALL * mark.allowed for mark in marks) < 0

    def _reply_to(self, expert: _Trained, usual: np.ndarray) -> Steps[Player]:
        """Trains a reply to the expert. If one of two seats always loses, only a way to win
        there matters, and that is hard to find. So the reply trains longer, in that seat alone.
        """
        lesson, match = self._lesson, self._lesson.match
        lost, rivals = exam.lost_side(match, usual), tuple(self._lineup_of(expert))
        against = replace(match, lineup=rivals, rotate=lost is None and len(match.sides) > 1)
        against = against.with_side(lost or 0, match.lineup[0])
        units = _EXAMINING_REPLY if lost is None else _REPLY_IN_A_LOST_SEAT
        stage = Stage(units, explores="readings" in expert.network)
        games = max(2 * lesson.games, _SHORTEST_REPLY) if lesson.games else None
        weight = units if lesson.games is None else 0.5
        lesson = replace(lesson, match=against, games=games, name=REPLY)
        return player_of((yield from self._train(lesson, expert, stage, weight)).network, lesson)

    def _lineup_of(self, expert: _Trained) -> list[Player]:
        return [player_of(expert.network, self._lesson)] * self._lesson.match.players

    def _deals(self, expert: _Trained) -> int:
        deals = min(max(int(expert.network["pace"]) // 10, _USUAL_DEALS), _MOST_DEALS)
        return min(deals, max(self._lesson.games or deals, _FEWEST_DEALS))

    def _marks(
        self, expert: _Trained, usual: np.ndarray, challengers: Iterable[Player]
    ) -> Steps[list[Mark]]:
        match, experts, marks = self._lesson.match, self._lineup_of(expert), []
        for challenger in challengers:
            (seated,) = with_pupil(replace(match, lineup=(challenger,)), experts[0]).lineup
            # A strategy that the scenario does not seat may be unfinished, or for other rules.
            ignored = (GameError, StrategyError) if challenger in self._lesson.challengers else ()
            for side in range(len(match.sides)):
                lineup = list(replace(match, lineup=tuple(experts)).with_side(side, seated).lineup)
                theirs = yield from self._outcomes(lineup, usual.shape[1], ignored)
                if theirs.size:
                    marks.append(exam.mark(match, challenger.label, side, theirs, usual))
        return marks

    def _outcomes(
        self, lineup: list[Player], deals: int, ignored: tuple[type[Exception], ...] = ()
    ) -> Steps[np.ndarray]:
        """Plays the line-up. The result is empty if that raised one of the `ignored` errors."""
        if not (found := self._next_step()):
            found = {"outcomes": np.zeros(0)}
            with suppress(*ignored):
                found = {"outcomes": exam.outcomes(self._runner, self._lesson.match, lineup, deals)}
            self._note(found)
            yield
        return found["outcomes"]

    def _train(
        self, lesson: Lesson, start: _Trained, stage: Stage, weight: float
    ) -> Steps[_Trained]:
        """Trains one stage. Stages are cached, so a new challenger need not mean training anew."""
        partners = [each.identity for each in stage.sparring]
        name = f"{start.name} {lesson.name} {replace(stage, sparring=())} {partners}"
        lesson = replace(
            lesson, parent=start.network or None, challengers=stage.sparring, after=name
        )
        found = self._next_step() or NetworkStore().find(lesson)
        if not found or "counts" in found:
            self._training = training = Training(lesson, self._runner, stage)
            self._units_in_hand = weight
            if found:
                training.resume(found)
            for _ in training.batches():
                yield
            self._training, found = None, training.network()
            NetworkStore().keep(lesson, found)
        self._note(found)
        self._spent += weight
        return _Trained(found, name)

    def _next_step(self) -> Network:
        """Moves on to the next step, and returns what the notes have saved of it."""
        self._step += 1
        prefix = f"{self._step} "
        return {k.removeprefix(prefix): v for k, v in self._notes.items() if k.startswith(prefix)}

    def _note(self, arrays: Network) -> None:
        prefix = f"{self._step} "
        self._notes = {k: v for k, v in self._notes.items() if not k.startswith(prefix)}
        self._notes |= {prefix + name: array for name, array in arrays.items()}

    def progress(self) -> Network:
        """All that a new `Course` needs to resume from here."""
        spent = self._spent
        if self._training:
            self._note(self._training.progress())
            spent += self._units_in_hand * self._training.done
        return self._notes | {"done": np.array(min(spent / self._total, 0.99))}


def to_the_end(steps: Steps[Network]) -> Network:
    while True:
        try:
            next(steps)
        except StopIteration as end:
            return end.value


class TrainingTask(NamedTuple):
    """A few seconds of a course. Where it is cut makes no difference to the weights."""

    lesson: Lesson
    progress: Network | None

    @property
    def match(self) -> Match:
        return self.lesson.match

    def run(self, runner: Runner) -> Network:
        """Returns the finished network, or else the course's progress."""
        course = Course(self.lesson, runner, self.progress)
        steps = course.steps()
        try:
            next(steps)
            deadline = time.monotonic() + SECONDS_IN_A_STINT
            while time.monotonic() < deadline:
                next(steps)
        except StopIteration as end:
            return end.value
        return course.progress()


def how_far(lessons: list[Lesson], networks: list[Network | None]) -> str:
    done = [1 if is_finished(each) else each["done"] for each in networks if each]
    match = lessons[0].match
    name = REPLY if lessons[0].name == REPLY else EXPERT
    who = f"{name} for {match.players} player{('s' if match.players > 1 else '')}"
    who = who if len(lessons) == 1 else f"{len(lessons):,} strategies"
    return f"{who}, {sum(done) / len(lessons):.0%}"
