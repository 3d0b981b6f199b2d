"""Asks a strategy that runs as Python for its moves in a game that runs in lanes."""

import ctypes
from collections.abc import Iterator
from contextlib import nullcontext
from functools import lru_cache, partial
from types import SimpleNamespace
from typing import Any, cast

import numpy as np

from simlab.compiler import limits
from simlab.compiler.cache.programs import Program
from simlab.engine import in_python
from simlab.engine.block import head_of
from simlab.engine.compiled_code import ENTRY, GameCode, address_of_callback
from simlab.engine.match import Part
from simlab.errors import sentence
from simlab.kit.game import Game
from simlab.kit.pile_memory import PileMemory


@lru_cache(maxsize=64)
def _with_history_on_demand(game: type) -> type:
    def fetch(self: Any, name: str) -> object:
        if not name.startswith("_past_"):
            raise AttributeError(name)
        return vars(self).setdefault(name, self._fetch(name, most=self._rounds))

    return type(f"_{game.__name__}", (game,), {"__getattr__": fetch})


class PythonCode:
    """Stands in for a `StrategyCode`. An exception in the strategy is kept in `failure`."""

    def __init__(self, game: GameCode, decision: str, part: Part) -> None:
        self._setting, self._layout = game.setting, game.layout
        self._decision, self._part = decision, part
        forms = game.how_it_asks(decision).get("forms", {})
        self._members = {int(head): [each["words"] for each in forms[head]] for head in forms}
        self.failure: BaseException | None = None
        self._callback = ENTRY(self._guarded)
        address = address_of_callback(self._callback)
        self.program = Program("", {}, 0, {}, [], list(game.layout.cells), {}, address)
        self.data = SimpleNamespace(address=0)

    def _guarded(self, address: int, *_: int) -> int:
        block = np.ctypeslib.as_array((ctypes.c_uint8 * self._layout.size).from_address(address))
        try:
            return self._answer(block)
        except limits.Endless as error:
            self.failure = self._part.runnable.fault(sentence(error), in_python.place_of(error))
        except BaseException as error:  # ctypes would print it and carry on
            self.failure = error
        return 1

    def _answer(self, block: np.ndarray) -> int:
        head = head_of(block)
        asked, active, choices = head["asked"] != 0, head["active"] != 0, head["choice"]
        lanes = np.flatnonzero(asked & active).tolist()
        for lane, (game, seat, legal) in zip(lanes, self._questions(block, lanes), strict=True):
            if head["stopped"]:
                return 1
            with limits.watched() if self._part.runnable.compiled else nullcontext():
                choices[lane] = in_python.move_by(self._part, game, self._decision, seat, legal)
        # A spare lane repeats the game of the nearest that is in use.
        spare = np.flatnonzero(asked & ~active)
        choices[spare] = choices[spare.clip(*np.flatnonzero(active)[[0, -1]])]
        return 0

    def _questions(
        self, block: np.ndarray, lanes: list[int]
    ) -> Iterator[tuple[Game, int, list[bool]]]:
        """For each lane: a game with the fields that a view can show, the seat and its options."""
        setting, decision, declared = self._setting, self._decision, self._setting.declared
        visible = [
            n for n, field in declared.fields.items() if field.sight in ("public", "private")
        ]
        names = [*visible, "_rounds", "_answers", "_dice_key", "_times_asked", "_seat", "_legal"]
        columns = [self._layout.values_of(name, block, lanes) for name in names]
        number, options = list(declared.decisions).index(decision), len(declared.options[decision])
        kind = _with_history_on_demand(cast(type, setting.game))
        shared = vars(setting.without_state())
        for lane, *fields, key, times, seat, legal in zip(lanes, *columns, strict=True):
            game: Game = object.__new__(kind)
            vars(game).update(
                shared,
                **dict(zip(names, fields, strict=False)),
                _dice_key=tuple([quarter & 0xFFFF for quarter in key]),
                _times_asked={(decision, seat): times[number][seat]},
                _fetch=partial(self._layout.value_of, block=block, lane=lane),
            )
            if setting.piles:
                self._add_piles(game, block, lane)
            yield game, seat, legal[:options]

    def _add_piles(self, game: Game, block: np.ndarray, lane: int) -> None:
        layout, setting = self._layout, self._setting
        assert setting.piles
        vars(game)["_piles"] = PileMemory(setting.piles, layout.pile_rows(block)[:, lane])
        if setting.declared.has_offers:
            count = layout.value_of("_offer_count", block, lane)
            rows = layout.value_of("_offer_rows", block, lane, count)
            offered = [setting.words.value_of(row, self._members[row[0]]) for row in rows]
            vars(game).update(_offered=offered, _offered_rows=rows)
