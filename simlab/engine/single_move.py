"""Asks compiled strategies for their moves in a game that runs as Python."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from simlab.compiler.values.memory import Cells
from simlab.engine import compiled_code
from simlab.engine.block import allocate, head_of
from simlab.engine.compiled_match import CompiledMatch
from simlab.engine.python_strategy import PythonCode
from simlab.kit.game import Game


class _DoesNotFit(Exception):
    """The code was compiled for a narrower range."""


class OneMove:
    """Copies a Python game's fields into the first lane of a block, and asks for one move."""

    def __init__(self, compiled: CompiledMatch) -> None:
        self._compiled, self._layout = compiled, compiled.game.layout
        self._block = allocate(self._layout.size)
        self._head = head_of(self._block)
        compiled.seat(self._head)
        self._lanes = {
            name: cells.within(self._block)[..., :1] for name, cells in self._layout.cells.items()
        }
        self._lanes["_asked"][...] = self._lanes["_active"][...] = -1

    def of(
        self, player: int, game: Game, decision: str, seat: int, legal: Sequence[bool]
    ) -> int | None:
        """Returns the player's move, or None if Python must decide, as when a check fails."""
        declared, cells, lanes = game._setting.declared, self._layout.cells, self._lanes
        number = list(declared.decisions).index(decision)
        code = self._compiled.strategies[player][number]
        if isinstance(code, PythonCode):
            return None
        try:
            for name in code.program.reads:
                if name in declared.fields or name.startswith(("_past_", "_answers")):
                    self._copy(cells[name], (), vars(game)[name])
            self._copy(cells["_times_asked"], (number, seat), game._times_asked[decision, seat])
        except _DoesNotFit:
            return None
        if declared.piles:
            self._layout.pile_rows(self._block)[:, 0] = game._piles.column
        if len(game._offered) > self._compiled.game.how_it_asks(decision).get("most", 0):
            return None
        if declared.has_offers:
            self._layout.set_offer(self._block, 0, game._offered_rows)
        lanes["_dice_key"][:, 0] = np.array(game._dice_key).astype(np.int16)
        lanes["_legal"][: len(legal), 0] = [-flag for flag in legal]
        lanes["_seat"][...] = self._head["mover"] = seat
        if compiled_code.ENTRY(code.program.address)(self._block.ctypes.data, code.data.address, 0):
            return None
        choice = int(lanes["_choice"][0])
        return bool(choice) if declared.decisions[decision].is_yes_or_no else choice

    def _copy(self, cells: Cells, index: tuple[int, ...], value: Any) -> None:
        if cells.lengths and len(index) < len(cells.shape) - 1:
            for at, item in enumerate(value):
                self._copy(cells, (*index, at), item)
            return
        if cells.lengths:
            self._lanes[cells.lengths.name][index] = len(value)
        numbers = np.array(value)
        if not numbers.size:
            return
        if not cells.low <= numbers.min() <= numbers.max() <= cells.high:
            raise _DoesNotFit
        place: Any = (*index, *map(slice, numbers.shape), 0)
        self._lanes[cells.name][place] = -numbers.astype(np.int8) if cells.kind is bool else numbers
