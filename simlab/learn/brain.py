"""A network at work: its machine code, and the memory that this needs. A thread needs its own."""

import ctypes
import hashlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from simlab.engine import compiled
from simlab.engine.block import HEAD, LANES, allocate, head_of
from simlab.kit.setting import Setting
from simlab.learn.features import encoding_of, features_of
from simlab.learn.memory import BRAIN, QUESTION, SCRATCH_LAYERS, STEP, UNITS
from simlab.learn.network import Network, rows_of

_ONE_ARGUMENT = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p)
_LARGEST_INPUT = 16  # in standard deviations


@cache
def version_of(*modules: str) -> str:
    texts = (Path(__file__).with_name(f"{name}.py").read_text("utf-8") for name in modules)
    return hashlib.sha256("".join(texts).encode()).hexdigest()[:32]


def address_of(kernel: str) -> int:
    def translated() -> tuple[str, str]:
        from simlab.learn import kernels

        return kernels.translated(kernel)

    version = version_of("kernels", "memory", "vectors")
    return compiled.from_numba(f"{kernel} {version}", translated, lambda: None)


def floats(*shape: int) -> np.ndarray:
    return allocate(4 * int(np.prod(shape))).view(np.float32).reshape(shape)


class Brain:
    """It keeps its first `room` decisions, to learn from."""

    def __init__(self, setting: Setting, network: Network, room: int = 0) -> None:
        self.setting = setting
        self.encoding = encoding = encoding_of(setting)
        self._rows, self._rest = rows_of(setting, encoding), network
        width = -(-max(encoding.size, 1) // UNITS) * UNITS
        self.weights = floats(sum(self._rows.values()), UNITS)
        self.weights[:] = np.concatenate([network[name] for name in self._rows])
        self.inputs, self.steps = floats(room + LANES, width), np.zeros(room + LANES, STEP)
        self.gradient, self.transposed = floats(*self.weights.shape), floats(5, UNITS, UNITS)
        self._arrays = {
            **{name: vars(self)[name] for name in ("weights", "inputs", "steps")},
            **{name: vars(self)[name] for name in ("gradient", "transposed")},
            "offsets": floats(width),
            "scales": floats(width),
            "scratch": floats(SCRATCH_LAYERS + 4 * encoding.items, LANES, UNITS),
        }
        for name in "offsets", "scales":
            by_item = np.tile(network[f"item {name}"], encoding.items)
            self._arrays[name][: encoding.size] = np.append(network[f"shared {name}"], by_item)
        self._memory = np.zeros(1, BRAIN)
        self.state: Any = self._memory[0]
        self.address = self._memory.ctypes.data
        sizes = {name: getattr(encoding, name) for name in ("shared", "per_item", "items")}
        self.set(**{name: array.ctypes.data for name, array in self._arrays.items()})
        self.set(**sizes, width=width, room=room, limit=_LARGEST_INPUT)
        self._describe_decisions()

    def _describe_decisions(self) -> None:
        declared, encoding = self.setting.declared, self.encoding
        first_rows = np.cumsum(list(self._rows.values()))[2:]
        for index, (name, decision) in enumerate(declared.decisions.items()):
            options = len(declared.options[name])
            by_item = options == encoding.items and not decision.is_yes_or_no
            facts = {
                "row": first_rows[index],
                "options": options,
                "is_yes_or_no": decision.is_yes_or_no,
                "by_item": by_item,
                # A game's own features tell its options apart, so equal options are rated alike.
                "by_place": not (by_item and encoding.offered),
            }
            for fact, value in facts.items():
                self.state[fact][index] = value

    def set(self, **values: float) -> None:
        for name, value in values.items():
            self.state[name] = value

    def run(self, kernel: str) -> None:
        _ONE_ARGUMENT(address_of(kernel))(self.address)

    def network(self) -> Network:
        matrices = np.split(self.weights.copy(), np.cumsum(list(self._rows.values()))[:-1])
        return self._rest | dict(zip(self._rows, matrices, strict=True))


class Question:
    """One of a brain's decisions, and room for the features of a position in each lane."""

    def __init__(self, brain: Brain, decision: str, gives_weights: bool = False) -> None:
        self.brain = brain
        self.features, self.tickets = floats(brain.encoding.size + 1, LANES), np.zeros(LANES)
        self._memory = np.zeros(1, QUESTION)
        self.address = self._memory.ctypes.data
        index = list(brain.setting.declared.decisions).index(decision)
        places = self.features.ctypes.data, self.tickets.ctypes.data
        self._memory[0] = brain.address, index, gives_weights, 0, 0, *places

    def look_through(self, code: int, data: int) -> None:
        self._memory["look"], self._memory["look_data"] = code, data

    def put(self, view: Any, legal: Sequence[bool], ticket: float = 0.0) -> Any:
        """For a game that runs as Python. The answer is in lane 0 of the head that it returns."""
        block, encoding = allocate(HEAD.itemsize), self.brain.encoding
        head = head_of(block)
        head["asked"][0], head["seat"][0], head["legal"][: len(legal), 0] = -1, view._seat, legal
        self.features[:-1, 0] = np.array(features_of(view, *encoding[:3]), float)
        self.tickets[0] = ticket
        compiled.ENTRY(address_of("decide"))(block.ctypes.data, self.address, 0)
        return head
