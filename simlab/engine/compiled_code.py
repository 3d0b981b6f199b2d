"""Finds or makes the machine code of a game and of its players."""

import ctypes
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

import numpy as np

from simlab.compiler.cache import kernels, programs
from simlab.compiler.cache.programs import Program, Source
from simlab.compiler.portable import frozen
from simlab.compiler.reading.dependencies import Dependencies
from simlab.compiler.reading.origins import version_of
from simlab.compiler.values.compiler import Compiler
from simlab.compiler.values.data import Fixed
from simlab.compiler.values.flow import Check
from simlab.engine.block import BLOCK_VERSION
from simlab.engine.layout import Layout
from simlab.engine.match import Part
from simlab.engine.sample_games import first_guesses
from simlab.kit.setting import Setting
from simlab.kit.strategy import Strategy

Tell = Callable[[str], None]
ENTRY = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_int64)
DRIVER = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p, ctypes.c_int64)
_DRIVER = "simlab.engine.kernels.driver"
_OF_THE_DRIVER = (
    "engine/kernels/driver",
    "engine/kernels/histograms",
    "engine/spread",
    "kit/splitmix",
)
_DRIVERS = version_of(*(f"{name}.py" for name in _OF_THE_DRIVER)) + BLOCK_VERSION


def address_of_callback(callback: Any) -> int:
    """Avoids `ctypes.cast`, whose reference cycle would keep the callback's objects alive."""
    return ctypes.c_void_p.from_buffer(callback).value or 0


def silently(what: str) -> None:
    pass


def start_driver() -> None:
    """Starts compiling the driver in the background, as numba takes some seconds."""
    kernels.start(_DRIVER, version=_DRIVERS)


def driver() -> int:
    return kernels.address_of(_DRIVER, version=_DRIVERS, name="the engine")


class Code:
    def __init__(self, setting: Setting, source: Source, given: dict[str, object]) -> None:
        self.setting, self._source, self._given = setting, source, given
        self.program: Program = programs.load(source, self._input)
        self.data = self.program.pack(self._input)

    def _input(self, name: str) -> object:
        owner, _, attribute = name.partition(".")
        if owner in self._given:
            return self._given[name]
        if owner == "start":
            start = self.setting.starts[attribute]
            is_data = callable(self.setting.declared.fields[attribute].start) and np.any(start)
            return np.array(start).tolist() if is_data else Fixed(frozen(np.array(start).tolist()))
        return getattr(
            self.setting.rules if owner == "rules" else self.setting.without_state(), attribute
        )

    def widen(self, check: Check, block: np.ndarray) -> None:
        programs.widen(self.program, check, block, self._source, self._input)


class GameCode(Code):
    """A compiled game. `version` identifies the game's class and its line numbers."""

    def __init__(
        self,
        setting: Setting,
        version: str,
        compiling: Tell,
        follows_race: bool = False,
        records: bool = False,
        may_merge: bool = False,
    ) -> None:
        @cache
        def writer() -> Callable[[Compiler], None]:
            from simlab.engine.writing.game import GameWriter

            return GameWriter(setting)

        self.version = f"{version} {setting.players}"
        source = Source(
            self.version,
            lambda c: writer()(c),
            lambda: first_guesses(setting),
            name=f"the game for {setting.players}" + (", to record it" if records else ""),
            announce=compiling,
        )
        room = setting.piles and setting.piles.room
        given = {
            "shapes": Fixed((*setting.shapes.values(), room, setting.words_version)),
            "teams": Fixed(setting.teams),
            "follows_race": follows_race,
            "records": records,
            # Cards move one game at a time, so idle lanes cost little there.
            "may_merge": may_merge and not records and not setting.declared.piles,
        }
        super().__init__(setting, source, given)
        self.layout = _layout_of(setting, self.program)

    def how_it_asks(self, decision: str, part: Part | None = None) -> dict[str, Any]:
        """What a strategy's code may assume about this decision: the fields of `HowAsked`."""
        how = dict(self.program.notes.get("decisions", {}).get(decision, {}))
        return how | {"limits": True} if part and part.never else how


@lru_cache(maxsize=256)
def _layout_of(setting: Setting, program: Program) -> Layout:
    return Layout(setting, dict(program.guesses))


class StrategyCode(Code):
    def __init__(
        self,
        game: GameCode,
        decision: str,
        part: Part,
        compiling: Tell,
        gives_weights: bool = False,
    ) -> None:
        strategy, layout = part.runnable, game.layout
        how = game.how_it_asks(decision, part)

        def write(c: Compiler) -> None:
            from simlab.engine.writing.strategy import HowAsked, write_strategy

            write_strategy(c, layout, HowAsked(decision, **how), strategy, gives_weights)

        arguments = strategy.arguments(part.parameters)
        values: object = as_inputs(arguments)
        # With the defaults as constants, code is often far simpler: x ** 1 is x.
        if all(value == strategy.keywords[name] for name, value in arguments.items()):
            values = Fixed(tuple(arguments.values()))
        key = f"{game.version} {layout.signature} {decision} {how} {gives_weights} "
        key += f"{part.version} {cached_dependencies(strategy).places}"
        source = Source(key, write, splits_floats=True, name=strategy.name, announce=compiling)
        super().__init__(
            game.setting, source, {"arguments": values, "mistakes": part.mistakes or None}
        )


def as_inputs(arguments: dict[str, object]) -> tuple[object, ...]:
    """Numbers stay data. Other arguments, such as a card or a text, become constants."""
    return tuple(x if type(x) in (int, float, bool) else Fixed(x) for x in arguments.values())


@lru_cache(maxsize=1024)
def cached_dependencies(strategy: Strategy) -> Dependencies:
    """Cached for the strategy's line numbers, which never change once it is defined."""
    return strategy.dependencies()
