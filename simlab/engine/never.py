"""`never` in lanes: some options are hidden from a strategy, unless nothing else is legal."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np

from simlab.compiler.cache.kernels import address_of
from simlab.compiler.reading.origins import version_of
from simlab.engine.block import BLOCK_VERSION, LANES
from simlab.engine.compiled_code import GameCode, StrategyCode
from simlab.engine.option_names import OptionNames
from simlab.kit.decisions import MOST_OPTIONS
from simlab.kit.offers import ROW

RESTRICTION = np.dtype(
    [
        *[(name, "i8") for name in ("code", "data", "options")],  # of the strategy
        # Options are unwanted by their number, by the seat that they stand for, or by their row.
        ("is_unwanted", "i1", MOST_OPTIONS),
        ("are_seats", "i8"),
        *[(name, "i8") for name in ("unwanted_rows", "row_count", "offer_offset")],
        ("was_legal", "i1", (MOST_OPTIONS, LANES)),
    ]
)
_VERSION = version_of("engine/never.py", "engine/kernels/never.py") + BLOCK_VERSION + str(ROW)


class RestrictedCode:
    """Wraps a `StrategyCode`, so that one compiled strategy serves every `never`."""

    def __init__(
        self, code: StrategyCode, game: GameCode, decision: str, never: tuple[str, ...]
    ) -> None:
        declared, players = game.setting.declared, game.setting.players
        kind, names = declared.decisions[decision].kind, declared.options[decision]
        self._code, self._memory = code, np.zeros(1, RESTRICTION)
        own = self._memory[0]
        own["code"], own["data"] = code.program.address, code.data.address
        own["options"], own["are_seats"] = len(names), kind == "one_seat"
        if kind == "one_seat":
            own["options"], names = players, tuple(f"seat {s + 1}" for s in range(players))
        if kind == "one_of":
            self._rows = np.array(OptionNames(game, decision).rows_called(never), np.int32)
            own["unwanted_rows"], own["row_count"] = self._rows.ctypes.data, len(self._rows)
            own["offer_offset"] = game.layout.cells["_offer_rows"].offset
        else:
            own["is_unwanted"][: len(names)] = [name in never for name in names]
        kernel = address_of("simlab.engine.kernels.never", version=_VERSION, name="`never`")
        self.program = replace(code.program, address=kernel)
        self.data = SimpleNamespace(address=self._memory.ctypes.data)
        self.widen = code.widen
