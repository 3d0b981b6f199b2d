"""Plays games that each start from given values, as advice on a position needs."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, Protocol

import numpy as np

from simlab.compiler.portable import folded
from simlab.compiler.reading.dependencies import fingerprint
from simlab.engine import compiled_code, in_python
from simlab.engine.block import LANES, WHOLE_WIN, allocate, head_of
from simlab.engine.code_store import NotInLanes
from simlab.engine.compiled_match import CompiledMatch
from simlab.engine.match import Match
from simlab.engine.thread_state import ThreadState
from simlab.kit.declared import declared_by, number_of
from simlab.kit.fields import counter, worked_out
from simlab.kit.game import Game

Columns = dict[str, np.ndarray]  # fields by name, with the game as the last axis
Move = tuple[int, ...]  # an answer for each of the game's decisions
UNSCRIPTED = -1  # in a move: that decision is left to the player's strategy
_version_of: Callable[..., str] = cache(fingerprint)


@folded
def _decisions_in(game: type) -> int:
    return len(declared_by(game).decisions)


@folded
def is_yes_or_no(game: type, decision: str) -> bool:
    return declared_by(game).decisions[decision].is_yes_or_no


class Trial(Game):
    """A game with inputs and outputs. Counters carry them, as a game's start keeps those."""

    _given: Any  # a table that all the games share; its first number is the mover's seat
    _share = counter(0)

    def _tally(self, shares: list[int]) -> None:
        self._share = shares[self._given[0][0]]


class FromPosition(Trial):
    """The base of a built-in game that starts from a position, with the mover's move forced."""

    _move = counter(lambda game: [0] * _decisions_in(type(game)))  # from 1, or 0

    def _ask(self, decision: str, seat: int, legal: Sequence[Any] | None = None) -> int:
        number = number_of(type(self), decision)
        forced = self._move[number]
        if seat != self._given[0][0] or not forced:
            return super()._ask(decision, seat, legal)
        self._move[number] = 0
        return forced == 2 if is_yes_or_no(type(self), decision) else (forced - 1) & 63


class Position(Protocol):
    @property
    def mover(self) -> int: ...

    def moves(self) -> list[Move]: ...

    def rows(self) -> list[Sequence[int]]:
        """The position as the table that its game's `Resumed` reads."""


def table_of(rows: int, columns: int, most: int = 2**13 - 1) -> np.ndarray:
    """An empty table. Its extra last row fixes its range, so its code is compiled once."""
    table = np.zeros((rows + 1, columns), np.int64)
    table[-1] = most
    return table


def new_keys(generator: np.random.Generator, games: int) -> Columns:
    cards, dice = generator.integers(-(2**15), 2**15, (2, 4, games), np.int16)
    return {"_card_key": cards, "_dice_key": dice}


def repeated(columns: Columns, times: int) -> Columns:
    return {name: np.tile(column, times) for name, column in columns.items()}


class Trials:
    """Plays `Trial` games. `tables` become the game's attributes, and may change between plays."""

    def __init__(
        self, runner: ThreadState, match: Match, bases: tuple[type, ...], tables: Columns
    ) -> None:
        self._runner, self.match, self.tables = runner, match, tables
        members = {name: worked_out(lambda _, t=table: t) for name, table in tables.items()}  # type: ignore[misc]
        # Compiled code is kept under the class's name.
        version = _version_of(*(base for base in bases if issubclass(base, Trial)))
        self._code = type(f"_Trial{version}", bases, members)
        self._compile()

    def _compile(self, check: int = 0) -> None:
        self.compiled: CompiledMatch | None
        try:
            if check and self.compiled:
                self.compiled.widen_or_raise(check, self._block, replays=False)
            self._runner.attach_to_this_thread()
            self.compiled = CompiledMatch(self.match, self._runner.codes, code=self._code)
        except NotInLanes as obstacle:
            self.compiled, self._runner.obstacles[self._code] = None, str(obstacle)
        if self.compiled:
            self._block: np.ndarray = allocate(self.compiled.game.layout.size)
            self.compiled.seat(head_of(self._block))
            self._cells("_active")[:] = -1

    def _cells(self, name: str) -> np.ndarray:
        assert self.compiled
        return self.compiled.game.layout.cells[name].within(self._block)

    def play(self, given: Columns, wanted: Sequence[str]) -> Columns:
        """Plays one game for each column of `given`, which has the random keys and any counters."""
        while self.compiled:
            if (found := self._in_lanes(self.compiled, given, wanted)) is not None:
                return found
        games = [self._in_python(given, game) for game in range(given["_dice_key"].shape[-1])]
        return {name: np.array([getattr(game, name) for game in games]).T for name in wanted}

    def _in_lanes(
        self, compiled: CompiledMatch, given: Columns, wanted: Sequence[str]
    ) -> Columns | None:
        """Returns None if the code's ranges were too narrow and it has been compiled again."""
        games = given["_dice_key"].shape[-1]
        order = np.minimum(np.arange(games + -games % LANES), games - 1)
        inputs = [(self._cells(name), column[..., order]) for name, column in given.items()]
        outputs = [
            (cells, np.empty((*cells.shape[:-1], len(order)), np.int64))
            for cells in map(self._cells, wanted)
        ]
        play, block = compiled_code.ENTRY(compiled.game.program.address), self._block.ctypes.data
        for first in range(0, games, LANES):
            self._runner.raise_if_stopped()
            for cells, column in inputs:
                cells[...] = column[..., first : first + LANES]
            if check := play(block, compiled.game.data.address, 0):
                self._compile(check)
                return None
            for cells, column in outputs:
                column[..., first : first + LANES] = cells
        return {n: column[..., :games] for n, (_, column) in zip(wanted, outputs, strict=True)}

    def _in_python(self, given: Columns, number: int) -> Game:
        self._runner.raise_if_stopped()
        answer = in_python.by_strategies(self.match, 0)
        game = in_python.new_game(self.match, 0, 0, answer, self._code)
        for name, column in given.items():
            if name.endswith("_key"):
                vars(game)[name] = tuple((column[:, number].astype(int) & 0xFFFF).tolist())
            else:
                setattr(game, name, column[..., number].tolist())
        in_python.play_out(self.match, game)
        return game


class PositionTrials(Trials):
    """Trials of a built-in game whose module `position` has `Resumed` and `opening`."""

    def __init__(self, runner: ThreadState, match: Match) -> None:
        assert match.game.extras.position
        module = match.game.extras.position()
        self.tables = {"_given": table_of(*module.Resumed.TABLE)}
        self._load(module.opening(match.rules, match.players))  # for guessing the fields' ranges
        super().__init__(runner, match, (module.Resumed,), self.tables)

    def _load(self, position: Position) -> None:
        table = self.tables["_given"]
        rows = [[*row, *[0] * (table.shape[1] - len(row))] for row in position.rows()]
        table[: len(rows)] = rows

    def watch_moves(
        self,
        position: Position,
        moves: Sequence[Move],
        samples: int,
        seeds: np.random.Generator,
        fields: Sequence[str],
    ) -> tuple[np.ndarray, Columns]:
        """Each move's win share on the same samples, and these fields as the games end.

        The arrays' last axes are move and sample.
        """
        ends = self.play(self._starts(position, moves, samples, seeds), ["_share", *fields])
        ends = {name: end.reshape(*end.shape[:-1], len(moves), -1) for name, end in ends.items()}
        return ends.pop("_share") / WHOLE_WIN, ends

    def _starts(
        self, position: Position, moves: Sequence[Move], samples: int, seeds: np.random.Generator
    ) -> Columns:
        self._load(position)
        forced = np.repeat(np.transpose(moves) + 1, samples, axis=1)
        return repeated(new_keys(seeds, samples), len(moves)) | {"_move": forced}
