"""Asks a strategy about every position that it can tell apart, and chooses as the engine does."""

import contextlib
import ctypes
from dataclasses import dataclass
from typing import Any

import numpy as np

from simlab.engine.block import NARROW
from simlab.engine.choosing import TIE_TOLERANCE
from simlab.engine.lanes import LANES, NOTHING
from simlab.engine.layout import Field, allocate, raw_bytes
from simlab.engine.match import Match
from simlab.engine.rating import compiled_code, rate_in_python
from simlab.engine.views import OneLane
from simlab.errors import InputError, StrategyError
from simlab.games.miss_magix import equilibrium, strategies
from simlab.games.miss_magix.equilibrium import Progress
from simlab.games.miss_magix.exact import size
from simlab.games.miss_magix.exact.solver import Policy
from simlab.games.miss_magix.exact.space import Positions, Space
from simlab.games.miss_magix.options import COLOURS, SEATS
from simlab.games.miss_magix.view import View

_RATE = ctypes.CFUNCTYPE(ctypes.c_int64, *[ctypes.c_void_p] * 3)
_AT_ONCE = 1024 * LANES
_AT_ONCE_IN_PYTHON = 4 * LANES
_PROBES = LANES


@dataclass(frozen=True)
class _Sight:
    """What a strategy looks at, besides the display and the bans."""

    stack: bool
    scores: bool


class _Noting:
    """Stands in for a game of a block, and notes which fields are read."""

    def __init__(self, at: Any, reads: set[str]) -> None:
        self._at, self._reads = at, reads

    def __getattr__(self, name: str) -> Any:
        self._reads.add(name)
        value = getattr(self._at, name)
        return _Noting(value, self._reads) if name == "now" else value


class Rater:
    """One player of a line-up.

    What compiled code reads is known beforehand. Python is watched: where it has not read the
    scores, say, it would have done the same with any others.
    """

    def __init__(self, match: Match, player: int, space: Space, progress: Progress) -> None:
        self._match, self._player, self._space, self._progress = match, player, space, progress
        self._label, (self._tactic,) = match.lineup[player].label, match.lineup[player].parts
        self._block = t = allocate(match.kernel.block)
        self._field = Field("part", match.kernel.block)
        t.players = match.players
        match.kernel.set_up(t, match.rules, match.players)
        self._lookups: dict[str, np.ndarray] = {}
        self._reads: set[str] = set()
        self._code = None
        self.has_failed = False
        if match.compiled and self._tactic.runnable.compiled:
            self._code = compiled_code(self._tactic, match.kernel.version, self._compiling)
            self._reads |= self._code.reads

    def _compiling(self, what: str) -> None:
        self._progress(f"compiling {what}")

    @property
    def reads_seat(self) -> bool:
        return "mover" in self._reads and not self._is_nash

    @property
    def reads_round(self) -> bool:
        if self._is_nash:
            return len(equilibrium.stages_of(self._lookup("equilibrium"))) > 1
        return "rounds_played" in self._reads

    @property
    def _is_nash(self) -> bool:
        return self._tactic.runnable is strategies.nash

    def _sight(self) -> _Sight:
        return _Sight("stack" in self._reads, bool(self._reads & {"score", "my_score"}))

    def check(self) -> None:
        """Refuse a strategy that reads history or would take too long, as far as a glance tells."""
        if self._code is None and self._space.positions:
            self._glance()
        self._check_reads(self._distinct(self._sight())[2][-1])

    def _glance(self) -> None:
        rows = np.linspace(0, self._space.positions - 1, _PROBES).astype(np.int64)
        self._load(self._by_lane(self._space.at(*self._space.locate(rows)), 0), 0)
        self._block.mover, self._block.now.rounds_played = self._player, 1
        for lane in range(_PROBES):
            # Lookups would have to be solved, and faults are for the run to report.
            with contextlib.suppress(Exception):
                view = self._view(lane, {}.__getitem__)
                colour = int(np.flatnonzero(self._block.legal[:COLOURS, lane])[0])
                self._tactic.runnable(view, colour, **self._tactic.parameters)

    def _check_reads(self, rows: int) -> None:
        if "history" in self._reads:
            raise InputError(
                f"exact needs strategies that decide from the present position,"
                f" and {self._label} reads the history"
            )
        by_round = "rounds_played" in self._reads and not self._is_nash
        rated = rows * (self._space.rules.max_rounds if by_round else 1)
        most = size.MOST_RATED_COMPILED if self._code else size.MOST_RATED_IN_PYTHON
        if rated > most:
            raise InputError(
                f"exact would have to ask {self._label} about {rated:,} positions"
                f"{', as it reads the round' if by_round else ''}. The limit is {most:,}"
                f"{'' if self._code else ' for a strategy that is not compiled'}."
                f" Use a smaller deck{' or max_rounds' if by_round else ''}."
            )

    def _distinct(self, sight: _Sight) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """One table of each kind that the player sees, each table's kind, each kind's first row."""
        space, tables = self._space, slice(self._space.choosing)
        if sight.stack:
            examples = kinds = np.arange(space.choosing)
        else:
            seen = (*space.display[tables].T, space.taken[tables] * sight.scores)
            codes = np.ravel_multi_index(seen, [space.cards + 1] * len(seen))
            _, examples, kinds = np.unique(codes, return_index=True, return_inverse=True)
        splits = space.splits[examples] if sight.scores else np.ones_like(examples)
        return examples, kinds, np.concatenate([[0], np.cumsum(splits * space.bans)])

    def policy(self, rotation: int, rounds_played: int) -> Policy:
        self._take_seat(rotation, rounds_played)
        while (policy := self._policy_within(self._sight(), rotation)) is None:
            pass
        self.has_failed |= policy.faulty is not None
        return policy

    def _take_seat(self, rotation: int, rounds_played: int) -> None:
        t = self._block
        t.mover, t.now.rounds_played = (self._player + rotation) % t.players, rounds_played
        for name in self._reads & set(self._match.kernel.lookups):
            setattr(t, name, self._lookup(name).ctypes.data)

    def _lookup(self, name: str) -> np.ndarray:
        if name not in self._lookups:
            supply: Any = self._match.kernel.lookups[name]
            self._lookups[name] = supply(self._space.rules, self._space.players, self._progress)
        return self._lookups[name]

    def _policy_within(self, sight: _Sight, rotation: int) -> Policy | None:
        """None if the strategy turns out to look further."""
        space, (examples, kinds, bounds) = self._space, self._distinct(sight)
        total, step = int(bounds[-1]), _AT_ONCE if self._code else _AT_ONCE_IN_PYTHON
        mixes, faulty = np.empty((total, COLOURS)), np.empty(total, bool)
        for first in range(0, total, step):
            if first:
                self._progress(f"asking {self._label}, {first:,} of {total:,} positions")
            rows = np.arange(first, min(first + step, total))
            kind = np.searchsorted(bounds, rows, side="right") - 1
            positions = space.at(examples[kind], *np.divmod(rows - bounds[kind], space.bans))
            mixes[rows], faulty[rows] = self._mixes(positions, rotation)
            self._check_reads(total)
            if self._sight() != sight:
                return None
        return Policy(
            mixes, bounds[kinds], space.bans * sight.scores, faulty if faulty.any() else None
        )

    def _mixes(self, positions: Positions, rotation: int) -> tuple[np.ndarray, np.ndarray]:
        fields, count = self._by_lane(positions, rotation), len(positions.ban)
        ratings = self._rate_compiled(fields) if self._code else self._rate_in_python(fields, count)
        ratings = ratings.transpose(1, 0, 2).reshape(COLOURS, -1)[:, :count]
        legal = _legal(positions.ban[:, self._player])
        faulty = (np.isnan(ratings) & legal).any(axis=0)
        ratings[:, faulty] = 0
        return _choose(ratings, legal, self._tactic.runnable.mixed, self._tactic.mistakes).T, faulty

    def _by_lane(self, positions: Positions, rotation: int) -> list[tuple[np.ndarray, np.ndarray]]:
        """Each field of the block, with its values for one block after another."""
        t, me = self._block, self._player
        fields = [
            (t.now.stack, positions.stack.T),
            (t.now.display, positions.display.T),
            (t.now.score, _by_seat(positions.score, rotation, 0)),
            (t.now.ban, _by_seat(positions.ban, rotation, NOTHING)),
            (t.my_score, positions.score[:, me]),
            (t.my_ban, positions.ban[:, me]),
            (t.legal[:COLOURS].view(np.int8), -_legal(positions.ban[:, me]).astype(np.int8)),
        ]
        return [(field, _in_blocks(values.astype(field.dtype))) for field, values in fields]

    @staticmethod
    def _load(fields: list[tuple[np.ndarray, np.ndarray]], block: int) -> None:
        for field, values in fields:
            field[...] = values[block]

    def _rate_compiled(self, fields: list[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
        assert self._code is not None
        t, rate = self._block, _RATE(self._code.addresses["rate"])
        parameters = np.array([*self._tactic.parameters.values()], np.float64)
        addresses = [
            memory.ctypes.data for memory in (raw_bytes(t), raw_bytes(t.ratings), parameters)
        ]
        narrow, wide = t.ratings.narrow[:COLOURS], t.ratings.wide[:COLOURS]
        ratings = np.empty((len(fields[0][1]), COLOURS, LANES))
        for block in range(len(ratings)):
            self._load(fields, block)
            ratings[block] = narrow if rate(*addresses) == NARROW else wide
        return ratings

    def _rate_in_python(
        self, fields: list[tuple[np.ndarray, np.ndarray]], count: int
    ) -> np.ndarray:
        ratings = np.full((len(fields[0][1]), COLOURS, LANES), np.nan)
        for block in range(len(ratings)):
            self._load(fields, block)
            for lane in range(min(count - block * LANES, LANES)):
                with contextlib.suppress(StrategyError):
                    self._ask(lane, ratings[block, :, lane])
        return ratings

    def _ask(self, lane: int, ratings: np.ndarray) -> None:
        view, ban = self._view(lane, self._lookup), self._block.my_ban[lane]

        def describe(_: View) -> str:  # through a view of its own, whose reads do not count
            at = OneLane(self._field, self._block, lane, self._lookup)
            return self._match.kernel.describe(View(at))

        for colour in range(COLOURS):
            if colour != ban:
                ratings[colour] = rate_in_python(self._tactic, view, colour, describe)

    def _view(self, lane: int, supply: Any) -> View:
        return View(_Noting(OneLane(self._field, self._block, lane, supply), self._reads))

    def explain_fault(self, position: Positions, rotation: int, rounds_played: int) -> None:
        """Raise the error that the engine would raise in this position."""
        self._take_seat(rotation, rounds_played)
        self._load(self._by_lane(position, rotation), 0)
        self._ask(0, np.empty(COLOURS))
        raise self._tactic.runnable.fault(
            "fails when compiled, though not as Python; try compiled=False"
        )


def at_random(space: Space, player: int) -> Policy:
    legal = _legal(space.banned[:, player])
    return Policy((legal / legal.sum(axis=0)).T, np.zeros(space.choosing, np.int64), 0)


def _legal(ban: np.ndarray) -> np.ndarray:
    return np.arange(COLOURS)[:, None] != ban


def _by_seat(by_player: np.ndarray, rotation: int, empty: int) -> np.ndarray:
    seats = np.full((SEATS, len(by_player)), empty, np.int8)
    seats[: by_player.shape[1]] = np.roll(by_player.T, rotation, axis=0)
    return seats


def _in_blocks(values: np.ndarray) -> np.ndarray:
    """Cut the last axis into blocks. Spare lanes repeat the last position."""
    spare = np.repeat(values[..., -1:], -values.shape[-1] % LANES, axis=-1)
    padded = np.concatenate([values, spare], axis=-1)
    return np.ascontiguousarray(np.moveaxis(padded.reshape(*values.shape[:-1], -1, LANES), -2, 0))


def _choose(ratings: np.ndarray, legal: np.ndarray, mixed: bool, mistakes: float) -> np.ndarray:
    """The chances with which engine.choosing turns these ratings into each colour."""
    if mixed:
        weights = np.where(legal, ratings, 0)
        weights = np.where(weights.sum(axis=0) > 0, weights, legal)
    else:
        best = np.where(legal, ratings, -np.inf).max(axis=0)
        with np.errstate(over="ignore"):
            good_enough = best * np.where(best > 0, 1 - TIE_TOLERANCE, 1 + TIE_TOLERANCE)
        weights = legal & (ratings >= good_enough)
    return (1 - mistakes) * (weights / weights.sum(axis=0)) + mistakes * legal / legal.sum(axis=0)
