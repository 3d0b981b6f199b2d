"""Runs a network: its machine code, and the memory for that. Each thread needs its own."""

import ctypes
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import numpy as np

from simlab.compiler.cache import kernels
from simlab.compiler.reading.origins import version_of
from simlab.engine import compiled_code
from simlab.engine.block import BLOCK_VERSION, HEAD, LANES, allocate, head_of
from simlab.engine.match import Part
from simlab.kit.description import Description
from simlab.kit.setting import Setting
from simlab.kit.views import View
from simlab.learn.feature_network import FeatureNetwork
from simlab.learn.features import encoding_of
from simlab.learn.kernels.memory import BRAIN, NETWORK_CALL, OPTION_FACTS, STEP, UNITS
from simlab.learn.network import Network
from simlab.learn.opinion import opinion_in_python
from simlab.learn.rounding import rounded_wiring
from simlab.learn.state_network import StateNetwork

_ONE_ARGUMENT = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p)
_ENTRIES = "simlab.learn.kernels.entries"
_KERNELS = version_of("learn/kernels") + BLOCK_VERSION
_LARGEST_INPUT = 16  # in standard deviations


def shape_for(setting: Setting) -> FeatureNetwork | StateNetwork:
    encoding = encoding_of(setting)
    return FeatureNetwork(setting, encoding) if encoding else StateNetwork(setting)


def address_of(kernel: str) -> int:
    name = "the networks" if kernel.startswith("decide") else "the training"
    return kernels.address_of(_ENTRIES, kernel, version=_KERNELS, name=name)


def start_kernel_for(game: Description) -> None:
    """Starts compiling the kernel that this game's trained networks are likely to play with."""
    kind = "state" if game.code.features is None else "integers"
    kernels.start(_ENTRIES, f"decide on {kind}", version=_KERNELS)


def floats(*shape: int) -> np.ndarray:
    return allocate(4 * int(np.prod(shape))).view(np.float32).reshape(shape)


def _address_or_number(value: np.ndarray | int) -> int:
    return value.ctypes.data if isinstance(value, np.ndarray) else value


class Brain:
    """A network in memory. It keeps its first `room` decisions to learn from."""

    def __init__(
        self, setting: Setting, network: Network, has_base: bool = False, room: int = 0
    ) -> None:
        self.setting, self.shape, self._rest = setting, shape_for(setting), network
        self._memory = np.zeros(1, BRAIN)
        self.state: Any = self._memory[0]
        self.address = self._memory.ctypes.data
        self._arrays: dict[str, object] = {}  # keeps them alive
        names, declared = self.shape.matrices(), setting.declared
        ends = list(accumulate((len(network[name]) for name in names), initial=0))
        self._first_rows = dict(zip(names, ends, strict=False))
        self.weights, self.gradient, self.sizes, self.means = (
            floats(ends[-1], UNITS) for _ in range(4)
        )
        self.weights[:] = np.concatenate([network[name] for name in names])
        self.transposed = floats(self.shape.square_rows(network) // UNITS, UNITS, UNITS)
        options = [len(each) for each in declared.options.values()]
        facts = self.shape.padded_size if has_base or self.shape.kind == "state" else 0
        width = self.shape.padded_size + (1 + len(OPTION_FACTS) * max(options) if facts else 0)
        self.inputs = floats(room + LANES, -(-width // UNITS) * UNITS)
        self.steps = np.zeros(room + LANES, STEP)
        wiring = self.shape.wiring(network, self._first_rows)
        own = "weights", "gradient", "sizes", "means", "transposed", "inputs", "steps"
        self.set(**wiring | {"scratch": floats(wiring["scratch"], UNITS)})
        self.set(**{name: vars(self)[name] for name in own})
        self.kind = self.shape.kind
        if room:  # numba works on this while the first games are played
            kernels.start(_ENTRIES, f"differentiate on {self.kind}", version=_KERNELS)
        if isinstance(self.shape, FeatureNetwork) and not room:
            self.kind = "integers"
            self.set(**rounded_wiring(network, self.shape.encoding, list(declared.decisions)))
        self.set(places=np.zeros(2 * LANES, np.int64))
        self.set(size=self.shape.size, width=self.inputs.shape[1], weight_count=self.weights.size)
        self.set(facts=facts, most_options=max(options), has_base=has_base, options=options)
        self.set(room=room, limit=_LARGEST_INPUT, cut=0 if room else float(network.get("cut", 0)))
        self.set(
            row=[self._first_rows[f"decision {name}"] for name in declared.decisions],
            is_yes_or_no=[each.is_yes_or_no for each in declared.decisions.values()],
        )

    def set(self, **values: object) -> None:
        """Sets fields of `BRAIN`. An array is stored as its address; a list fills the start."""
        for name, value in values.items():
            if isinstance(value, np.ndarray):
                self._arrays[name], self.state[name] = value, value.ctypes.data
            elif isinstance(value, list):
                self._arrays[name] = value
                self.state[name][: len(value)] = list(map(_address_or_number, value))
            else:
                self.state[name] = value

    def run(self, kernel: str) -> None:
        _ONE_ARGUMENT(address_of(kernel))(self.address)

    def add_gradient(self, first: int, end: int) -> None:
        """Adds the gradient of the loss, summed over these runs of `LANES` steps."""
        squares = self.weights[: UNITS * len(self.transposed)].reshape(self.transposed.shape)
        self.transposed[:] = squares.transpose(0, 2, 1)
        self.set(first=first, runs=end - first)
        self.run(f"differentiate on {self.shape.kind}")

    def note_ratings_of(self, magnet: np.ndarray) -> None:
        """Stores with each step the ratings that the magnet's weights give."""
        self.set(weights=magnet, is_the_magnet=1, first=0, runs=-(-self.state["count"] // LANES))
        self.run(f"differentiate on {self.shape.kind}")
        self.set(weights=self.weights, is_the_magnet=0)

    def network(self, weights: np.ndarray | None = None) -> Network:
        weights = self.weights if weights is None else weights
        matrices = np.split(weights.copy(), list(self._first_rows.values())[1:])
        return self._rest | dict(zip(self._first_rows, matrices, strict=True))


class NetworkCall:
    """The arguments for asking a brain one decision, with room for each lane's inputs."""

    def __init__(
        self, brain: Brain, decision: str, base: Part | None, gives_weights: bool = False
    ) -> None:
        self.brain, self._decision, self._base = brain, decision, base
        self.code = address_of(f"decide on {brain.kind}")
        options = len(brain.setting.declared.options[decision])
        self.given = floats(brain.shape.padded_size, LANES)
        self.opinion = floats(2 * options, LANES)
        self.tickets, self._block = np.zeros(LANES), allocate(HEAD.itemsize)
        self._memory = np.zeros(1, NETWORK_CALL)
        self.address = self._memory.ctypes.data
        index = list(brain.setting.declared.decisions).index(decision)
        places = (each.ctypes.data for each in (self.given, self.opinion, self.tickets))
        self._memory[0] = brain.address, index, gives_weights, *places, 0, 0, 0

    def look_through(self, code: int, data: int, places: np.ndarray | None) -> None:
        """Sets the compiled code that fills in the inputs, for a game in lanes."""
        self._memory["look"], self._memory["look_data"], self._places = code, data, places
        self._memory["places"] = 0 if places is None else places.ctypes.data

    def put(self, view: View, legal: Sequence[bool], ticket: float = 0.0) -> np.void:
        """Asks about a Python game. The answer is in lane 0 of the returned head."""
        numbers = np.array(self.brain.shape.numbers(view), float)
        if self._base:
            self.opinion[:, 0] = opinion_in_python(self._base, view, self._decision, legal)
        head = head_of(self._block)
        head["asked"][0], head["seat"][0], head["legal"][: len(legal), 0] = -1, view._seat, legal
        self.given[: len(numbers), 0], self.tickets[0] = numbers, ticket
        compiled_code.ENTRY(self.code)(self._block.ctypes.data, self.address, 0)
        return head
