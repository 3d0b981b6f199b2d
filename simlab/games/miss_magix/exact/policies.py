"""Asks a strategy about every position that it can tell apart, and chooses as the engine does."""

from dataclasses import dataclass

import numpy as np

from simlab.engine.match import Match
from simlab.errors import InputError
from simlab.games.miss_magix import equilibrium, strategies
from simlab.games.miss_magix.equilibrium import OnProgress
from simlab.games.miss_magix.exact import size
from simlab.games.miss_magix.exact.probing import PositionBatch, StrategyProbe, legal_for
from simlab.games.miss_magix.exact.solver import Policy
from simlab.games.miss_magix.exact.space import PositionArrays, Space
from simlab.games.miss_magix.options import COLOURS

_AT_ONCE, _AT_ONCE_IN_PYTHON, _PROBES = 1 << 17, 1024, 256


@dataclass(frozen=True)
class _Sight:
    """What a strategy looks at, besides the display and the bans."""

    stack: bool
    scores: bool


class PolicyBuilder:
    """Builds the policy of one player of a line-up.

    What compiled code reads is known beforehand. Python is watched: where it has not read the
    scores, say, it would have done the same with any others.
    """

    def __init__(self, match: Match, player: int, space: Space, progress: OnProgress) -> None:
        self._player, self._space, self._progress = player, space, progress
        self._label, (self._part,) = match.lineup[player].label, match.lineup[player].parts
        self._probe = StrategyProbe(match, self._part, progress)
        self.has_failed = False

    @property
    def reads_seat(self) -> bool:
        return any(name.endswith(".seat") for name in self._probe.reads)

    @property
    def reads_round(self) -> bool:
        if self._is_nash:
            table = equilibrium.table_for(self._space.rules, self._space.players, self._progress)
            return len(equilibrium.stages_of(table)) > 1
        return "_rounds" in self._probe.reads

    @property
    def _is_nash(self) -> bool:
        return self._part.runnable is strategies.nash

    def _sight(self) -> _Sight:
        return _Sight("stack" in self._probe.reads, "score" in self._probe.reads)

    def check(self) -> None:
        """Refuse a strategy that reads history or would take too long, as far as a glance tells."""
        space = self._space
        if not self._probe.is_compiled and space.positions:
            rows = np.linspace(0, space.positions - 1, _PROBES).astype(np.int64)
            self._probe.weights(self._batch(space.at(*space.locate(rows)), 0, 1))
        self._check_reads(self._distinct(self._sight())[2][-1])

    def _check_reads(self, rows: int) -> None:
        reads, is_compiled = self._probe.reads, self._probe.is_compiled
        if "colour" in reads or any(name.startswith("_past_") for name in reads):
            raise InputError(
                f"the solver needs strategies that decide from the present position,"
                f" and {self._label} reads the history"
            )
        by_round = "_rounds" in reads and not self._is_nash
        rated = rows * (self._space.rules.max_rounds if by_round else 1)
        most = size.MOST_RATED_COMPILED if is_compiled else size.MOST_RATED_IN_PYTHON
        if rated > most:
            raise InputError(
                f"the solver would have to ask {self._label} about {rated:,} positions"
                f"{', as it reads the round' if by_round else ''}. The limit is {most:,}"
                f"{'' if is_compiled else ' for a strategy that is not compiled'}."
                f" Use a smaller deck{' or max_rounds' if by_round else ''}."
            )

    def _distinct(self, sight: _Sight) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """One table of each kind that the player sees, each table's kind, each kind's first row."""
        space, tables = self._space, slice(self._space.choosing)
        if sight.stack:
            examples = kinds = np.arange(space.choosing)
        else:
            taken = space.taken[tables] if sight.scores else np.zeros(space.choosing, int)
            seen = (*space.display[tables].T, taken)
            codes = np.ravel_multi_index(seen, [space.cards + 1] * len(seen))
            _, examples, kinds = np.unique(codes, return_index=True, return_inverse=True)
        splits = space.splits[examples] if sight.scores else np.ones_like(examples)
        return examples, kinds, np.concatenate([[0], np.cumsum(splits * space.bans)])

    def policy(self, rotation: int, rounds_played: int) -> Policy:
        while (policy := self._policy_within(self._sight(), rotation, rounds_played)) is None:
            pass
        self.has_failed |= policy.faulty is not None
        return policy

    def _policy_within(self, sight: _Sight, rotation: int, rounds_played: int) -> Policy | None:
        """None if the strategy turns out to look further."""
        space, (examples, kinds, bounds) = self._space, self._distinct(sight)
        total, step = int(bounds[-1]), _AT_ONCE if self._probe.is_compiled else _AT_ONCE_IN_PYTHON
        mixes, faulty = np.empty((total, COLOURS)), np.empty(total, bool)
        for first in range(0, total, step):
            if first:
                self._progress(f"asking {self._label}, {first:,} of {total:,} positions")
            rows = np.arange(first, min(first + step, total))
            kind = np.searchsorted(bounds, rows, side="right") - 1
            positions = space.at(examples[kind], *np.divmod(rows - bounds[kind], space.bans))
            batch = self._batch(positions, rotation, rounds_played)
            mixes[rows], faulty[rows] = self._mixes(batch)
            self._check_reads(total)
            if self._sight() != sight:
                return None
        return Policy(
            mixes,
            bounds[kinds],
            space.bans if sight.scores else 0,
            faulty if faulty.any() else None,
        )

    def _batch(self, positions: PositionArrays, rotation: int, rounds_played: int) -> PositionBatch:
        score, ban = (np.roll(each, rotation, axis=1) for each in (positions.score, positions.ban))
        by_seat = PositionArrays(positions.stack, positions.display, score, ban)
        return PositionBatch(
            by_seat, (self._player + rotation) % self._space.players, rounds_played
        )

    def _mixes(self, batch: PositionBatch) -> tuple[np.ndarray, np.ndarray]:
        weights, legal, mistakes = self._probe.weights(batch), batch.legal, self._part.mistakes
        faulty = np.isnan(weights[0])
        weights[:, faulty] = legal[:, faulty]
        return ((1 - mistakes) * _chances(weights) + mistakes * _chances(legal)).T, faulty

    def explain_fault(self, position: PositionArrays, rotation: int, rounds_played: int) -> None:
        """Raise the error that the engine would raise in this position."""
        self._probe.explain_fault(self._batch(position, rotation, rounds_played))


def at_random(space: Space, player: int) -> Policy:
    mixes = _chances(legal_for(space.banned[:, player])).T
    return Policy(mixes, np.zeros(space.choosing, np.int64), 0)


def _chances(weights: np.ndarray) -> np.ndarray:
    return weights / weights.sum(axis=0)
