"""A game in lanes, as a strategy that is called as Python reads it through its view."""

import ctypes
import math
import operator
import sys
from collections.abc import Callable
from functools import cache, lru_cache, partial
from typing import Any

import numpy as np

from simlab.compiler import memory, sequences
from simlab.compiler.data import Inputs
from simlab.compiler.dependencies import is_simlab_file
from simlab.compiler.evaluator import Evaluator
from simlab.compiler.numbers import Value, compare, is_number, select
from simlab.compiler.objects import Instance
from simlab.compiler.values import Refusal
from simlab.engine.layout import Layout
from simlab.kit.views import View, refuse_to_users

_LONGEST_KEY = 128  # numbers of one field


def key_of(c: Evaluator, layout: Layout, reads: set[str], view: Instance) -> list[Value]:
    """`reads` has the game's fields, and with a dot before them what is read from a `View`."""
    fields = {name for name in reads if name[0] != "."}
    c.reads.update(fields)
    own = sorted(reads - fields) if issubclass(view.kind, View) else []
    values = [c.attribute(view, name[1:]) for name in own]
    for name in sorted(fields):
        cells = layout.cells[name]
        if name.startswith("_past_") or math.prod(cells.shape) > _LONGEST_KEY:
            raise Refusal("the same question is unlikely to come again")
        values.append(memory.read(c, cells))
    return [number for value in values for number in _numbers_in(c, value)]


@lru_cache(maxsize=64)
def noting(kind: Any) -> type:
    """`view.lead` has far fewer values than the scores behind it, so it makes a better key."""

    def noted(view: Any, name: str) -> Any:
        if name == "_game":
            refuse_to_users(sys._getframe(1))
        getter = getattr(getattr(kind, name, None), "fget", None) if name[0] != "_" else None
        # A property of the user's may fail in positions where the strategy would not read it.
        if name[0] == "_" or (getter and not is_simlab_file(getter.__code__.co_filename)):
            return object.__getattribute__(view, name)
        state, key = (
            object.__getattribute__(object.__getattribute__(view, "_game"), "__dict__"),
            f".{name}",
        )
        reads = state["_reads"]
        if key not in state:
            before = set(reads)
            value = (
                object.__getattribute__(view, name)
                if hasattr(kind, name)
                else view.__getattr__(name)
            )
            items = value if type(value) is tuple else (value,)
            if len(items) > _LONGEST_KEY or not set(map(type, items)) <= {int, bool}:
                return value
            reads &= before
            state[key] = value
        reads.add(key)
        return state[key]

    members = {"__getattribute__": noted, "__slots__": ()}
    return type(kind.__name__, (kind,), members) if issubclass(kind, View) else kind


def _numbers_in(c: Evaluator, value: Value) -> list[Value]:
    if is_number(value):
        return [value]
    held = sequences.as_list(c, value).start
    if isinstance(held.length, int):
        return [number for item in held.items for number in _numbers_in(c, item)]
    are_held = (compare(c.b, operator.lt, at, held.length) for at in range(len(held.items)))
    return [
        held.length,
        *(select(c.b, *pair, 0) for pair in zip(are_held, held.items, strict=True)),
    ]


class _InALane:
    """Fetches each field when it is first read."""

    def __getattribute__(self, name: str) -> Any:
        state = object.__getattribute__(self, "__dict__")
        if name in state["_cells"]:
            state["_reads"].add(name)
            if name not in state:
                rounds = self._rounds if name.startswith("_past_") else None
                state[name] = state["_fetch"](name, most=rounds)
        return object.__getattribute__(self, name)


@lru_cache(maxsize=64)
def _in_a_lane(game: type) -> type:
    return type(f"_{game.__name__}", (_InALane, game), {})


def lender_of(layout: Layout, inputs: Inputs) -> Callable[[int, int, set[str]], Any]:
    setting = inputs("game._setting")  # the code is shared by other rules than it was written for
    kind, shared = (
        _in_a_lane(setting.game),
        vars(setting.without_state()) | {"_cells": layout.cells},
    )

    @cache
    def block_at(address: int) -> np.ndarray:
        return np.ctypeslib.as_array((ctypes.c_uint8 * layout.size).from_address(address))

    def lend(address: int, lane: int, reads: set[str]) -> Any:
        game: Any = object.__new__(kind)
        fetch = partial(layout.value_of, block=block_at(address), lane=lane)
        object.__getattribute__(game, "__dict__").update(shared, _reads=reads, _fetch=fetch)
        return game

    return lend
