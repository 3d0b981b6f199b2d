"""Plays games, and notes the terms of each position and what the explained player would do."""

import ctypes
from collections.abc import Callable, Sequence
from dataclasses import replace
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np

from simlab.compiler.reading.dependencies import Dependencies, fingerprint
from simlab.compiler.values.flow import Check
from simlab.engine import in_python
from simlab.engine.block import HEAD, LANES, head_of
from simlab.engine.compiled_code import (
    ENTRY,
    Code,
    GameCode,
    StrategyCode,
    Tell,
    address_of_callback,
)
from simlab.engine.compiled_match import CompiledMatch
from simlab.engine.match import Match, Part
from simlab.engine.runner import Runner
from simlab.explaining.positions import Examples
from simlab.explaining.term_reader import TermReader
from simlab.kit import choosing
from simlab.kit.game import Answer
from simlab.kit.strategy import Strategy
from simlab.kit.views import View
from simlab.learn.strategy import Learned

_MOST_COST = 12.0  # beyond odds of 160,000 to 1, a network's figure says little
Rows = tuple[np.ndarray, np.ndarray, np.ndarray]  # terms, legal options, and their weights


class PositionSampler(NamedTuple):
    """A task for a pool: plays deals until it has found enough of the hero's positions."""

    match: Match
    decision: str
    reader: TermReader
    explained: Part
    wanted: int
    most_deals: int

    def run(self, runner: Runner) -> Examples:
        match, hero = self.match, self.match.lineup[0]
        at = match.game.decisions.index(self.decision)
        strategy = _SamplingStrategy(self, hero.parts[at])
        part = Part(hero.parts[at].name, strategy.version, {}, strategy=strategy)
        hero = replace(hero, parts=(*hero.parts[:at], part, *hero.parts[at + 1 :]))
        match, sampled = match.with_hero(hero), list[Rows]()
        for first in range(0, self.most_deals, LANES):
            runner.play(match, first, min(first + LANES, self.most_deals), tap=strategy)
            sampled += strategy.rows
            # A few games are never enough, however many positions they have.
            if sum(len(rows[0]) for rows in sampled) >= self.wanted and first >= 4 * LANES:
                break
        return self._positions(sampled)

    def _positions(self, sampled: list[Rows]) -> Examples:
        reader, options = self.reader, self.reader.options
        nothing = np.zeros((0, reader.size)), np.zeros((0, options), bool), np.zeros((0, options))
        values, legal, weights = map(np.concatenate, zip(nothing, *sampled, strict=True))
        kept = np.random.default_rng(0).permutation(np.flatnonzero(legal.sum(1) > 1))[: self.wanted]
        values, legal, weights = values[kept], legal[kept], (weights * legal)[kept]
        weights = np.where(weights.any(1, keepdims=True), weights, legal)
        # A network's odds grow with what an option gains, so their logarithm prices a mistake.
        costs = -np.log(np.maximum(weights / weights.max(1, keepdims=True), np.exp(-_MOST_COST)))
        return Examples(
            reader.by_term(values),
            legal,
            costs * legal,
            np.full(len(kept), self.match.players),
            self.explained.runnable.decision.is_yes_or_no,
            weights / weights.sum(1, keepdims=True),
            isinstance(self.explained.strategy, Learned),
        )


class _SamplingStrategy(Strategy):
    """Moves as `mover` does, and notes each position. As a tap, it sees games start again."""

    def __init__(self, sampler: PositionSampler, mover: Part) -> None:
        played = mover.runnable
        function = (lambda view: 0) if played.decision.is_yes_or_no else (lambda view, option: 0)
        compiled = played.compiled and sampler.explained.runnable.compiled
        super().__init__(function, played.decision, played.mixed, compiled, played.name)
        self.reader, self.explained, self.mover = sampler.reader, sampler.explained, mover
        self.version = fingerprint(self.reader.version, self.explained.version, mover.version)
        self.rows: list[Rows] = []
        self._deals: list[int] = []

    def dependencies(self) -> Dependencies:
        return Dependencies(self.version, "", [])

    def tap_lanes(self, table: CompiledMatch, block: np.ndarray) -> None:
        self.rows, self._deals = [], []

    def tap_python(self, answer: Answer, deal: int) -> Answer:
        if self._deals[-1:] != [deal // LANES]:
            self.rows, self._deals = [], [deal // LANES]
        return answer

    def own_code(
        self, game: GameCode, decision: str, part: Part, compiling: Tell, *_: object
    ) -> "_SamplingCode":
        return _SamplingCode(self, game, decision, compiling)

    def rater(self, view: View, parameters: object, legal: Sequence[bool]) -> Callable[..., float]:
        """Does the same in a game that runs as Python."""
        asked = view._game, self.decision.name, view._seat, legal
        rate, move = (
            in_python.rater_of(part.runnable, part.runnable.arguments(part.parameters), *asked)
            for part in (self.explained, self.mover)
        )
        if self.decision.is_yes_or_no:
            weights = [1 - (yes := rate()), yes]
        else:
            weights = choosing.weights_of(rate, legal, self.explained.runnable.mixed)
        terms = np.array([self.reader.read(view)], float)
        self.rows.append((terms, np.array([legal]), np.array([weights], float)))
        return move


class _SamplingCode:
    """Stands in for a `StrategyCode`. It reads the terms, asks the hero, then makes a move."""

    def __init__(
        self, strategy: _SamplingStrategy, game: GameCode, decision: str, compiling: Tell
    ) -> None:
        def code_of(part: Part, gives_weights: bool) -> Code:
            make = getattr(part.runnable, "own_code", StrategyCode)
            return make(game, decision, part, compiling, gives_weights)

        self._strategy, self._values = strategy, strategy.reader.values
        self._codes = [
            strategy.reader.code(game, decision, compiling),
            code_of(strategy.explained, True),
            code_of(strategy.mover, False),
        ]
        self._callback = ENTRY(self._answer)
        self.program = replace(
            self._codes[-1].program,
            checks=[check for code in self._codes for check in code.program.checks],
            reads=[name for code in self._codes for name in code.program.reads],
            address=address_of_callback(self._callback),
        )
        self.data = SimpleNamespace(address=0)

    def _answer(self, address: int, _: int, lane: int) -> int:
        earlier = 0
        for code in self._codes:
            if check := ENTRY(code.program.address)(address, code.data.address, lane):
                return earlier + check
            earlier += len(code.program.checks)
        head = head_of(
            np.ctypeslib.as_array((ctypes.c_uint8 * HEAD.itemsize).from_address(address))
        )
        lanes, options = (head["asked"] != 0) & (head["active"] != 0), self._strategy.reader.options
        legal, weights = (head[name][:options].T[lanes] for name in ("legal", "weights"))
        self._strategy.rows.append((self._values.T[lanes], legal != 0, weights))
        return 0

    def widen(self, check: Check, block: np.ndarray) -> None:
        owns = (code for code in self._codes if any(c is check for c in code.program.checks))
        next(owns).widen(check, block)
