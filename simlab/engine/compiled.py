"""Finds or makes the machine code of a game and of its players."""

import ctypes
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from importlib import metadata
from typing import Any

import numpy as np

from simlab import disk_cache
from simlab.compiler import native, programs
from simlab.compiler.data import Fixed
from simlab.compiler.dependencies import Dependencies
from simlab.compiler.flow import Check
from simlab.compiler.portable import frozen
from simlab.compiler.programs import Program, Source
from simlab.engine.layout import Layout
from simlab.engine.match import Part
from simlab.engine.sampling import first_guesses
from simlab.kit.setting import Setting
from simlab.kit.strategy import Strategy

Tell = Callable[[str], None]
ENTRY = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_int64)
_NUMBA_SETTINGS = {"DISABLE_JIT": 0, "BOUNDSCHECK": None, "DEBUGINFO_DEFAULT": 0}
_DRIVER = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p)


def silently(what: str) -> None:
    pass


def driver(compiling: Tell = silently) -> Any:
    return _DRIVER(from_numba("the driver", _translated_driver, lambda: compiling("the engine")))


def _translated_driver() -> tuple[str, str]:
    from simlab.engine.driver import translated

    return translated()


def from_numba(
    key: str, translated: Callable[[], tuple[str, str]], announce: Callable[[], None]
) -> int:
    """The address of a `cfunc`, given its LLVM text and name. Once cached, it needs no numba."""
    if key not in _addresses:
        with native.lock:
            if key not in _addresses:
                name = programs.file_name(f"{key} {metadata.version('numba')}")
                if (object_file := disk_cache.read(name)) is None:
                    announce()
                    with _plain_numba():
                        object_file = native.assemble(*translated(), is_optimised=True)
                    disk_cache.write(name, object_file)
                _addresses[key] = native.link(object_file)
    return _addresses[key]


_addresses: dict[str, int] = {}


@contextmanager
def _plain_numba() -> Iterator[None]:
    """NUMBA_ variables that are meant for the user's own code must not reach what is cached."""
    from numba import config

    before = {name: getattr(config, name) for name in _NUMBA_SETTINGS}
    vars(config).update(_NUMBA_SETTINGS)
    try:
        yield
    finally:
        vars(config).update(before)


class Code:
    def __init__(self, setting: Setting, source: Source, given: dict[str, Any]) -> None:
        self.setting, self._source, self._given = setting, source, given
        self.program: Program = programs.load(source, self._input)
        self.data = self.program.pack(self._input)

    def _input(self, name: str) -> Any:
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
    """`version` is that of the setting's class, with the places of its lines."""

    def __init__(
        self,
        setting: Setting,
        version: str,
        compiling: Tell,
        follows_race: bool = False,
        records: bool = False,
    ) -> None:
        def write(c: Any) -> None:
            from simlab.engine.in_lanes import write_game

            write_game(c, Layout(setting, c.guesses))

        self.version = f"{version} {setting.players}"
        source = Source(
            self.version,
            write,
            lambda: first_guesses(setting),
            name=f"the game for {setting.players}" + ", to record it" * records,
            announce=compiling,
        )
        given = {
            "shapes": Fixed(tuple(setting.shapes.values())),
            "follows_race": follows_race,
            "records": records,
        }
        super().__init__(setting, source, given)
        self.layout = _layout_of(setting, self.program)

    def how_it_asks(self, decision: str) -> dict[str, Any]:
        """What a strategy's code may rely on."""
        return dict(self.program.notes.get("decisions", {}).get(decision, {}))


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
        how = game.how_it_asks(decision)

        def write(c: Any) -> None:
            from simlab.engine.in_lanes import Question, write_strategy

            write_strategy(c, layout, Question(decision, **how), strategy, gives_weights)

        arguments = strategy.arguments(part.parameters)
        values: Any = tuple(arguments.values())
        # With the defaults as constants, code is often far simpler: x ** 1 is x.
        if all(value == strategy.parameters[name].default for name, value in arguments.items()):
            values = Fixed(values)
        key = f"{game.version} {layout.signature} {decision} {how} {gives_weights} "
        key += f"{part.version} {cached_dependencies(strategy).places}"
        source = Source(key, write, splits_floats=True, name=strategy.name, announce=compiling)
        super().__init__(
            game.setting, source, {"arguments": values, "mistakes": part.mistakes or None}
        )


@lru_cache(maxsize=1024)
def cached_dependencies(strategy: Strategy) -> Dependencies:
    """For the places of its lines, which stay as they are once it is defined."""
    return strategy.dependencies()
