"""Measures what other moves would gain: each game is played twice, once with one move changed."""

from typing import NamedTuple

import numpy as np

from simlab.engine.block import LANES, WHOLE_WIN, head_of
from simlab.engine.compiled_code import ENTRY, address_of_callback
from simlab.engine.compiled_match import CompiledMatch
from simlab.engine.match import Match
from simlab.engine.runner import Runner
from simlab.explaining.positions import Positions
from simlab.explaining.term_reader import TermReader
from simlab.kit.game import Answer

_FIRST_SCORE = 2  # among a game's amounts, after its rounds and whether it was capped


class Deviations(NamedTuple):
    """A task for a pool. The hero must decide by a count, in lanes, on whole blocks of deals."""

    match: Match
    first: int
    end: int
    decision: str
    reader: TermReader
    is_scored: bool

    def run(self, runner: Runner) -> Positions:
        """Returns the positions where the change mattered. Costs are noisy, but unbiased."""
        usual = self._played(runner, None)
        changed = self._played(runner, np.array(usual.turns))
        values, legal, other, games = map(np.concatenate, zip(*changed.rows, strict=True))
        lost = np.ravel(np.subtract(usual.results, changed.results))[games]
        # The changed move stands for all of that game's moves, and for all the other options.
        costs = np.zeros(legal.shape)
        costs[np.arange(len(lost)), other] = (
            lost * np.ravel(usual.turns)[games] * (legal.sum(1) - 1)
        )
        is_yes_or_no = getattr(self.match.game.code, self.decision).is_yes_or_no
        players = np.full(len(lost), self.match.players)
        found = Positions(self.reader.by_term(values), legal, costs, players, is_yes_or_no)
        return found[lost != 0]

    def _played(self, runner: Runner, turns: np.ndarray | None) -> "_MoveChanger":
        while True:
            changer, table = _MoveChanger(self, turns), runner.compiled_match(self.match)
            assert table, "it runs as Python"
            if runner.play_in_lanes(table, self.first, self.end, changer.watch, tap=changer):
                return changer


class _MoveChanger:
    """Counts the hero's turns in each game. Given an earlier run's counts, it changes one move."""

    def __init__(self, task: Deviations, earlier: np.ndarray | None) -> None:
        self._task, self._generator = task, np.random.default_rng([task.match.seed, task.first])
        self._targets = None if earlier is None else 1 + self._generator.integers(earlier.clip(1))
        self._callback = ENTRY(self._answer)
        self.turns: list[np.ndarray] = []  # for each block and rotation, by lane
        self.results: list[np.ndarray] = []
        nothing, reader = np.zeros(0, int), task.reader
        self.rows = [
            (np.zeros((0, reader.size)), np.zeros((0, reader.options), bool), nothing, nothing)
        ]

    def tap_lanes(self, table: CompiledMatch, block: np.ndarray) -> None:
        self._head = head = head_of(block)
        decision = self._task.match.game.decisions.index(self._task.decision)
        self._times_asked = table.game.layout.cells["_times_asked"].within(block)[decision]
        head["is_by_chance"][decision] = 1  # or the engine would not count the turns
        if self._targets is not None:
            self._usual = ENTRY(int(head["answer"][0, decision]))
            head["answer"][0, decision] = address_of_callback(self._callback)

    def tap_python(self, answer: Answer, deal: int) -> Answer:
        return answer

    def _answer(self, *arguments: int) -> int:
        if check := self._usual(*arguments):
            return check
        assert self._targets is not None
        head, block = self._head, len(self.turns)
        seat = self._task.match.seatings[head["rotation"]].index(0)
        is_due = (self._times_asked[seat] == self._targets[block]) & (head["seat"] == seat)
        if len(lanes := (is_due & head["asked"]).nonzero()[0]):
            legal = head["legal"][: self._task.reader.options].T[lanes] != 0
            lanes, legal = lanes[has_a_say := legal.sum(1) > 1], legal[has_a_say]
            tickets = legal * (1 + self._generator.random(legal.shape))
            tickets[np.arange(len(lanes)), head["choice"][lanes]] = 0
            head["choice"][lanes] = other = tickets.argmax(1)
            self.rows.append(
                (self._task.reader.values.T[lanes], legal, other, block * LANES + lanes)
            )
        return 0

    def watch(self, head: np.void) -> None:
        seat = self._task.match.seatings[head["rotation"]].index(0)
        if self._task.is_scored:
            result = head["amounts"][_FIRST_SCORE + seat].astype(float)
        else:
            result = (head["winners"] >> seat & 1) * head["each_winner"] / WHOLE_WIN
            result *= len(self._task.match.sides)
        self.results.append(result)
        self.turns.append(self._times_asked[seat].astype(int))
