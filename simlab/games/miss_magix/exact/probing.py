"""Asks a player's strategy for its weights in many positions, compiled or as Python."""

import contextlib
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NoReturn, cast

import numpy as np

from simlab.compiler.cache.programs import failed_lanes
from simlab.compiler.emitting.numbers import roomy
from simlab.compiler.limits import Endless, at_most
from simlab.compiler.refusal import Refusal
from simlab.compiler.values.flow import Check, Guesses
from simlab.engine import in_python
from simlab.engine.block import LANES, allocate
from simlab.engine.code_store import CodeStore, NotInLanes
from simlab.engine.compiled_code import ENTRY, StrategyCode
from simlab.engine.layout import Layout
from simlab.engine.match import Match, Part
from simlab.errors import SimlabError
from simlab.games.miss_magix import view
from simlab.games.miss_magix.equilibrium import OnProgress
from simlab.games.miss_magix.exact.space import PositionArrays
from simlab.games.miss_magix.options import COLOURS, Rules
from simlab.games.miss_magix.rules import MissMagix
from simlab.kit import choosing, views
from simlab.kit.setting import Setting, solving

_LINES_TO_EXPLAIN = 20_000_000


def legal_for(ban: np.ndarray) -> np.ndarray:
    """Whether each colour is legal, by colour and then by position."""
    return np.arange(COLOURS)[:, None] != ban


@dataclass(frozen=True)
class PositionBatch:
    """Positions in which one seat is to choose."""

    positions: PositionArrays  # with scores and bans by seat
    seat: int
    rounds_played: int

    @property
    def legal(self) -> np.ndarray:
        return legal_for(self.positions.ban[:, self.seat])

    @property
    def fields(self) -> dict[str, np.ndarray]:
        """The game's fields, with the position as the first axis."""
        at = self.positions
        banned = at.ban[..., None] == np.arange(COLOURS)
        return {"stack": at.stack, "display": at.display, "score": at.score, "banned": banned}


class StrategyProbe:
    """Asks one strategy about many positions.

    `reads` names what it is known to read: fields, and `View.seat` and the like.
    """

    def __init__(self, match: Match, part: Part, progress: OnProgress) -> None:
        self._setting, self._part, self._progress = in_python.setting_for(match), part, progress
        self.reads: set[str] = set()
        self._code: StrategyCode | None = None
        if match.compiled and part.runnable.compiled:
            self._game: Any = _AnyPosition(self._setting, match.game.version)
            self._block = allocate(self._game.layout.size)
            self._compile()

    @property
    def is_compiled(self) -> bool:
        return self._code is not None

    def weights(self, batch: PositionBatch) -> np.ndarray:
        """The strategy's weights, by colour and then by position. NaN where it fails."""
        while self._code is not None:
            if (weights := self._in_lanes(self._code, batch)) is not None:
                return weights
        with self._solving():
            rows = [self._in_python(*each) for each in self._views(batch, self.reads)]
        return np.array(rows, float).T

    def explain_fault(self, batch: PositionBatch) -> NoReturn:
        strategy, (seen, legal) = self._part.runnable, next(self._views(batch, set()))
        arguments = strategy.arguments(self._part.parameters)
        try:
            with at_most(_LINES_TO_EXPLAIN):
                for colour in np.flatnonzero(legal).tolist():
                    in_python.rating_of(strategy, arguments, seen, "choose", (colour,))
        except Endless:
            raise strategy.fault(f"never ends.\nPosition: {in_python.seen_by(seen)}") from None
        raise strategy.fault("fails when compiled, though not as Python; try compiled=False")

    @contextlib.contextmanager
    def _solving(self) -> Iterator[None]:
        token = solving.set(self._progress)
        try:
            yield
        finally:
            solving.reset(token)

    def _compile(self) -> None:
        codes = CodeStore(lambda what: self._progress(f"compiling {what}"))
        self._code = None
        with contextlib.suppress(NotInLanes), self._solving():
            self._code = codes.strategy(self._game, "choose", self._part, gives_weights=True)
            self.reads.update(self._code.program.reads)

    def _in_lanes(self, code: StrategyCode, batch: PositionBatch) -> np.ndarray | None:
        """None if the code was too narrow, and has been replaced."""
        block, program = self._block, code.program
        cells = {name: each.within(block) for name, each in self._game.layout.cells.items()}
        cells["_seat"][:], cells["_rounds"][:] = batch.seat, batch.rounds_played
        cells["_legal"], given = cells["_legal"][:COLOURS], batch.fields
        loads = [
            (cells[name], _in_blocks(values, cells[name].dtype))
            for name, values in ({"_legal": batch.legal.T} | given).items()
            if name in program.reads or name == "_legal"
        ]
        asked, answers = cells["_asked"], cells["_weights"][:COLOURS]
        run, addresses = ENTRY(program.address), (block.ctypes.data, code.data.address)
        weights = np.empty((len(loads[0][1]), COLOURS, LANES))
        asked[:] = -1
        for number in range(len(weights)):
            for field, values in loads:
                field[...] = values[number]
            failed = []
            # A failed check stops all lanes, so the others are asked again.
            while check := run(*addresses, 0):
                if program.checks[check - 1].guess is not None:
                    self._widen(code, program.checks[check - 1])
                    return None
                failed += failed_lanes(block)
                asked[failed] = 0
            weights[number] = answers
            if failed:
                weights[number][:, failed], asked[:] = math.nan, -1
        return weights.transpose(1, 0, 2).reshape(COLOURS, -1)[:, : len(given["stack"])]

    def _widen(self, code: StrategyCode, check: Check) -> None:
        try:
            code.widen(check, self._block)
        except Refusal:
            self._code = None
        else:
            self._compile()

    def _views(self, batch: PositionBatch, reads: set[str]) -> Iterator[tuple["View", list[bool]]]:
        game = object.__new__(_Watched)
        state = object.__getattribute__(game, "__dict__")
        state.update(vars(self._setting.without_state()), **self._setting.starts)
        state.update(_reads=reads, _rounds=batch.rounds_played)
        fields = {name: values.tolist() for name, values in batch.fields.items()}
        for index, legal in enumerate(batch.legal.T.tolist()):
            state.update({name: values[index] for name, values in fields.items()})
            yield View(game, batch.seat), legal

    def _in_python(self, seen: "View", legal: list[bool]) -> list[float]:
        strategy = self._part.runnable
        arguments = strategy.arguments(self._part.parameters)

        def rate(colour: int) -> float:
            rating = strategy.function(seen, colour, **arguments)
            if in_python.objection_to(strategy, rating):
                raise ValueError
            return float(rating)

        try:
            return choosing.weights_of(rate, legal, strategy.mixed)
        except SimlabError:
            raise
        except (Exception, SystemExit):
            return [math.nan] * COLOURS


class _AnyPosition:
    """Stands in for a game's compiled code, whose fields only fit values met in play."""

    def __init__(self, setting: Setting, version: str) -> None:
        rules = cast(Rules, setting.rules)
        cards = roomy(0, sum(rules.deck))
        ranges: Guesses = {"stack": cards, "display": roomy(0, rules.display), "score": cards}
        ranges["_rounds"] = roomy(0, rules.max_rounds)
        self.setting, self.layout = setting, Layout(setting, ranges)
        self.version = f"{version} {setting.players}"

    def how_it_asks(self, decision: str, part: Part | None = None) -> dict[str, object]:
        return {}


def _in_blocks(values: np.ndarray, dtype: np.dtype) -> np.ndarray:
    """By block, with the lane last, and flags as cells hold them. Spare lanes repeat a position."""
    values = -values.astype(dtype) if values.dtype == bool else values.astype(dtype)
    padded = np.concatenate([values, np.repeat(values[-1:], -len(values) % LANES, axis=0)])
    return np.ascontiguousarray(np.moveaxis(padded.reshape(-1, LANES, *values.shape[1:]), 1, -1))


def _noted_seat(onlooker: views.View | views.Rival) -> int:
    cast(_Watched, onlooker._game)._reads.add("View.seat")
    return int(onlooker._seat) + 1


class View(view.View):
    __slots__ = ()
    seat = property(_noted_seat)


class Rival(views.Rival):
    __slots__ = ()
    seat = property(_noted_seat)


class _Watched(MissMagix):
    """A game that notes which of its fields are read."""

    Rival = Rival
    _reads: set[str]

    def __getattribute__(self, name: str) -> object:
        object.__getattribute__(self, "_reads").add(name)
        return object.__getattribute__(self, name)
