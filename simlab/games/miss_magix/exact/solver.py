"""Works back from the cap on rounds to the start, or forwards from the start.

With no rounds left, every position is scored as it stands. Each step backwards allows one more
round. So the cap is met exactly, and drawn duels and endless play need no special case.
"""

import ctypes
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from simlab.compiler.cache.kernels import address_of
from simlab.games.miss_magix.equilibrium import ENTRY, OnProgress, solver_version
from simlab.games.miss_magix.exact.outcomes import RoundResult, outcomes_of
from simlab.games.miss_magix.exact.size import MOST_PLAYERS
from simlab.games.miss_magix.exact.space import Space, prizes_of
from simlab.games.miss_magix.exact.work import CHOICES, Chooser, Outcomes, Step, Work, flattened

# A layer is left alone once all the rounds to come could not move it by this much.
_SETTLED = 1e-10
_RUN = ctypes.CFUNCTYPE(ctypes.c_double, ctypes.c_void_p, *[ctypes.c_int64] * 3)


@dataclass(frozen=True)
class Policy:
    """One player's chances by colour. PositionArrays that it does not tell apart share a row."""

    mixes: np.ndarray
    first_row: np.ndarray  # by table
    split_step: int  # 0 if the scores make no difference
    faulty: np.ndarray | None = None  # the rows where a strategy failed, which hold a stand-in

    def row_of(self, table: np.ndarray, split: np.ndarray, bans: np.ndarray) -> np.ndarray:
        return self.first_row[table] + split * self.split_step + bans


# The policies of all players, the hero first: for good, or by the number of rounds played.
Play = Sequence[Policy] | Callable[[int], Sequence[Policy]]


def policies_at(play: Play, rounds_played: int) -> Sequence[Policy]:
    return play(rounds_played) if callable(play) else play


def _outcomes(space: Space) -> tuple[np.ndarray, np.ndarray, Outcomes]:
    """Returns where each table's outcomes begin and end, and all the outcomes."""
    prizes = prizes_of(space.rules, space.display[: space.choosing])
    distinct, kind = np.unique(prizes, axis=0, return_inverse=True)
    lists = [list(outcomes_of(space.rules, space.players, p)) for p in distinct.tolist()]
    bounds = np.cumsum([0, *map(len, lists)])
    columns = [
        np.array([getattr(outcome, name) for outcomes in lists for outcome in outcomes])
        for name in RoundResult._fields
    ]
    return bounds[kind], bounds[kind + 1], Outcomes(*columns)


class Solver:
    """A thread needs a solver of its own."""

    def __init__(self, space: Space, progress: OnProgress) -> None:
        self.space, self._progress = space, progress
        progress("getting the solver ready")
        steps = address_of(f"{__package__}.steps", version=solver_version(), name="the solver")
        self._code = _RUN(steps)
        orange = np.tile([1.0, 0, 0], (space.bans, 1))
        self._empty_seat = empty = Chooser(orange, np.zeros(space.choosing, np.int64), 0)
        first_outcome, end_outcome, outcomes = _outcomes(space)
        self._work = Work(
            **{name: getattr(space, name) for name in Work._fields if hasattr(space, name)},
            first_outcome=first_outcome,
            end_outcome=end_outcome,
            outcomes=outcomes,
            hero=empty,
            second=empty,
            third=empty,
            rows=np.zeros(0),
            solution=np.zeros(0),
            by_choices=np.zeros(CHOICES),
        )

    def _use(self, **arrays: Any) -> None:
        self._work = self._work._replace(**arrays)
        self._seat(())

    def _seat(self, policies: Sequence[Policy]) -> None:
        choosers = [Chooser(each.mixes, each.first_row, each.split_step) for each in policies]
        hero, second, third = *choosers, *[self._empty_seat] * (MOST_PLAYERS - len(policies))
        # Compiled code gets addresses only, so the arrays are kept alive here.
        self._in_use = flattened(self._work._replace(hero=hero, second=second, third=third))
        self._words = np.array([x.ctypes.data if np.ndim(x) else x for x in self._in_use], np.int64)

    def _run(self, step: Step, tables: range) -> float:
        """The largest change that a step backwards makes to a choice's value."""
        return float(self._code(self._words.ctypes.data, step, tables.start, tables.stop))

    def hero_share(self, play: Play) -> float:
        return self._value(Step.AS_PLAYED, play, "the hero’s share")

    def best_reply_share(self, play: Play) -> float:
        """The hero's own policy is ignored."""
        return self._value(Step.BEST_REPLY, play, "the best reply")

    def _value(self, step: Step, play: Play, task: str) -> float:
        rows = self.space.standings()
        self._use(rows=rows)
        for _ in self._work_back(step, play, task):
            pass
        return float(np.clip(rows[self.space.start], 0, 1))

    def equilibria(self) -> Iterator[np.ndarray]:
        """The hero's mix and value by position with 1, 2, ... rounds left, until they settle.

        It is one array, overwritten each time.
        """
        solution = np.zeros((self.space.positions, ENTRY))
        self._use(rows=self.space.standings(), solution=solution)
        return (solution for _ in self._work_back(Step.PERFECT_PLAY, (), "the equilibrium"))

    def _work_back(self, step: Step, play: Play, task: str) -> Iterator[None]:
        layers, cap = self.space.layers, self.space.rules.max_rounds
        for rounds_played in reversed(range(cap)):
            self._seat(policies_at(play, rounds_played))
            changes = []
            for layer in layers:
                # Often, since this is where another thread can stop the solver.
                self._progress(f"{task}, with {cap - rounds_played} of {cap} rounds")
                changes.append(self._run(step, layer.choosing))
                self._run(Step.REFILL_BACKWARDS, layer.refilling)
            yield
            # Under the same policies, no step changes the last layers by more than the one before.
            while not callable(play) and changes and changes[-1] * rounds_played < _SETTLED:
                layers, changes = layers[:-1], changes[:-1]
            if not layers:
                return

    def walk(self, play: Play, task: str) -> Iterator[tuple[Sequence[Policy], np.ndarray]]:
        """Round by round, the policies and the chance that each position comes up."""
        space = self.space
        rows = np.zeros(space.first_row[-1])
        self._use(rows=rows)
        rows[space.start] = 1
        for rounds_played in range(space.rules.max_rounds):
            self._progress(f"{task}, round {rounds_played + 1}")
            self._run(Step.REFILL_FORWARDS, range(space.choosing, len(space.stack)))
            policies = policies_at(play, rounds_played)
            yield policies, rows[: space.positions]
            self._seat(policies)
            self._run(Step.CHOOSE_FORWARDS, range(space.choosing))
