"""Works back from the cap on rounds to the start, or forwards from the start.

With no rounds left, every position is scored as it stands. Each step backwards allows one more
round. So the cap is met exactly, and drawn duels and endless play need no special case.
"""

import ctypes
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from simlab.engine import native
from simlab.engine.layout import allocate, raw_bytes
from simlab.games.miss_magix.equilibrium import ENTRY, Progress, solver_version
from simlab.games.miss_magix.exact import steps
from simlab.games.miss_magix.exact.outcomes import Outcome, outcomes_of
from simlab.games.miss_magix.exact.size import MOST_PLAYERS
from simlab.games.miss_magix.exact.space import Space, prizes_of

# A layer is left alone once all the rounds to come could not move it by this much.
_SETTLED = 1e-10
_ENTRY_POINT = ctypes.CFUNCTYPE(None, ctypes.c_void_p)
_SPACE = "stack", "display", "splits", "first_row", "pair", "after_round", "after_draw"


@dataclass(frozen=True)
class Policy:
    """One player's chances by colour. Positions that it does not tell apart share a row."""

    mixes: np.ndarray
    first_row: np.ndarray  # by table
    split_step: int  # 0 if the scores make no difference
    faulty: np.ndarray | None = (
        None  # if any, the rows where a strategy failed: they hold a stand-in
    )

    def row_of(self, table: np.ndarray, split: np.ndarray, bans: np.ndarray) -> np.ndarray:
        return self.first_row[table] + split * self.split_step + bans


# The policies of all players, the hero first: for good, or by the number of rounds played.
Play = Sequence[Policy] | Callable[[int], Sequence[Policy]]


def policies_at(play: Play, rounds_played: int) -> Sequence[Policy]:
    return play(rounds_played) if callable(play) else play


class Solver:
    """A thread needs a solver of its own."""

    def __init__(self, space: Space, progress: Progress) -> None:
        self.space, self._progress = space, progress
        code = native.load(f"exact {solver_version()}", self._compile)
        self._entries = {name: _ENTRY_POINT(address) for name, address in code.addresses.items()}
        self._work = t = allocate(steps.Work)
        self._address = raw_bytes(t).ctypes.data
        self._lent: dict[tuple[int, str], np.ndarray] = {}
        t.bans, t.choosing = space.bans, space.choosing
        t.banned[: space.bans, : space.players] = space.banned
        for name in _SPACE:
            self._lend(t, steps.Work, name, getattr(space, name))
        self._list_outcomes()
        orange = np.tile([1.0, 0, 0], (space.bans, 1))
        self._empty_seat = Policy(orange, np.zeros(space.choosing, np.int64), 0)

    def _compile(self) -> native.MachineCode:
        self._progress("compiling the solver")
        from simlab.engine.compiler import compile_kernel

        return compile_kernel(steps.Work, steps.ENTRIES)

    def _lend(self, memory: Any, layout: Any, name: str, values: Any) -> np.ndarray:
        """Compiled code gets an address only, so the array is kept alive here."""
        array = np.ascontiguousarray(values, layout.fields[name].of)
        self._lent[id(memory), name] = array
        setattr(memory, name, array.ctypes.data)
        return array

    def _list_outcomes(self) -> None:
        space, t = self.space, self._work
        prizes = prizes_of(space.rules, space.display[: space.choosing])
        distinct, kind = np.unique(prizes, axis=0, return_inverse=True)
        lists = [list(outcomes_of(space.rules, space.players, p)) for p in distinct.tolist()]
        bounds = np.cumsum([0, *map(len, lists)])
        self._lend(t, steps.Work, "first_outcome", bounds[kind])
        self._lend(t, steps.Work, "end_outcome", bounds[kind + 1])
        for name in Outcome._fields:
            column = [getattr(outcome, name) for outcomes in lists for outcome in outcomes]
            self._lend(t.outcomes, steps.Outcomes, name, column)

    def _seat(self, policies: Sequence[Policy]) -> None:
        seated = [*policies, *[self._empty_seat] * (MOST_PLAYERS - len(policies))]
        for chooser, policy in zip(self._work.choosers, seated, strict=True):
            self._lend(chooser, steps.Chooser, "mixes", policy.mixes)
            self._lend(chooser, steps.Chooser, "first_row", policy.first_row)
            chooser.split_step = policy.split_step

    def _run(self, entry: str, tables: range) -> None:
        self._work.first_table, self._work.end_table = tables.start, tables.stop
        self._entries[entry](self._address)

    def hero_share(self, play: Play) -> float:
        return self._value("as_played", play, "the hero’s share")

    def best_reply_share(self, play: Play) -> float:
        """The hero's own policy is ignored."""
        return self._value("best_reply", play, "the best reply")

    def _value(self, entry: str, play: Play, task: str) -> float:
        rows = self._lend(self._work, steps.Work, "rows", self.space.standings())
        for _ in self._work_back(entry, play, task):
            pass
        return float(np.clip(rows[self.space.start], 0, 1))

    def equilibria(self) -> Iterator[np.ndarray]:
        """The hero's mix and value by position with 1, 2, ... rounds left, until they settle.

        It is one array, overwritten each time.
        """
        self._lend(self._work, steps.Work, "rows", self.space.standings())
        empty = np.zeros((self.space.positions, ENTRY))
        solution = self._lend(self._work, steps.Work, "solution", empty)
        return (solution for _ in self._work_back("perfect_play", (), "the equilibrium"))

    def _work_back(self, entry: str, play: Play, task: str) -> Iterator[None]:
        layers, cap = self.space.layers, self.space.rules.max_rounds
        for rounds_played in reversed(range(cap)):
            self._seat(policies_at(play, rounds_played))
            changes = []
            for layer in layers:
                # Often, since this is where another thread can stop the solver.
                self._progress(f"{task}, with {cap - rounds_played} of {cap} rounds")
                self._run(entry, layer.choosing)
                changes.append(float(self._work.change))
                self._run("refill_backwards", layer.refilling)
            yield
            # Under the same policies, no step changes the last layers by more than the one before.
            while not callable(play) and changes and changes[-1] * rounds_played < _SETTLED:
                layers, changes = layers[:-1], changes[:-1]
            if not layers:
                return

    def walk(self, play: Play, task: str) -> Iterator[tuple[Sequence[Policy], np.ndarray]]:
        """Round by round, the policies and the chance that each position comes up."""
        space = self.space
        rows = self._lend(self._work, steps.Work, "rows", np.zeros(space.first_row[-1]))
        rows[space.start] = 1
        for rounds_played in range(space.rules.max_rounds):
            self._progress(f"{task}, round {rounds_played + 1}")
            self._run("refill_forwards", range(space.choosing, len(space.stack)))
            policies = policies_at(play, rounds_played)
            yield policies, rows[: space.positions]
            self._seat(policies)
            self._run("choose_forwards", range(space.choosing))
