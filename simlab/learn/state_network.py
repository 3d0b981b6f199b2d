"""The shape of the network for a game without `features`. See `kernels.on_state`."""

from typing import Any

import numpy as np

from simlab.engine.block import LANES
from simlab.kit.setting import Setting
from simlab.kit.views import View
from simlab.learn.kernels.memory import MOST_ENTRIES, OPTION_FACTS, STEP, UNITS
from simlab.learn.network import BIAS_TO_SAY_NO, Network, at_random
from simlab.learn.readings import Readings
from simlab.learn.sight import sight_of

_BITS_OF_A_SMALL_GAME = 20  # a smaller game's trunk has 64 units in a layer, others 128
_PIECES_FOR_AN_OPTION, _DEPTH = 1, 2  # the trunk has so many layers after its first


class StateNetwork:
    kind = "state"

    def __init__(self, setting: Setting) -> None:
        self._setting, self.sight = setting, sight_of(setting)
        self.size = self.padded_size = self.sight.size
        self._options = [len(names) for names in setting.declared.options.values()]

    def numbers(self, view: View) -> list[int]:
        return self.sight.numbers(view._game, view._seat)

    def matrices(self) -> list[str]:
        """The names of the weight matrices, in the order that the kernels expect."""
        decisions = (f"decision {name}" for name in self._setting.declared.options)
        return ["inner", "biases", "value", "trunk", "option", *decisions]

    def untrained(
        self, seed: int, inputs: np.ndarray | None = None, steps: Any = None, has_base: bool = False
    ) -> Network:
        """A new network, whose readings are fitted to the `inputs` and `steps` of sample games."""
        if inputs is None:
            width = self.size + 1 + len(OPTION_FACTS) * max(self._options)
            inputs, steps = np.zeros((0, width), np.float32), np.zeros(0, STEP)
        readings = Readings(self._setting, self.sight, inputs, steps, has_base)
        trunk = 2 if readings.bits < _BITS_OF_A_SMALL_GAME else 4
        option, depth = _PIECES_FOR_AN_OPTION, _DEPTH
        network: Network = {
            "readings": readings.table,
            "sections": np.array(readings.sections),
            "shape": np.array([trunk, option, depth]),
            "games": np.array(0),
        }
        generator, layers = np.random.PCG64(seed), _pieces(network)
        network["inner"] = np.concatenate(
            [at_random(generator, a * b * UNITS, a * UNITS) for a, b in layers]
        )
        common, per_option = readings.sections[0][0], network["sections"][:, 2].max()
        network["trunk"] = at_random(generator, readings.trunk_rows.count * trunk, common * 2.0)
        network["option"] = at_random(
            generator, readings.option_rows.count * option, 2 * per_option
        )
        blank = {"biases": sum(pieces for _, pieces in layers), "value": trunk}
        for name, options in zip(self.matrices()[5:], self._options, strict=True):
            blank[name] = option + options * trunk
        network |= {name: np.zeros((rows, UNITS), np.float32) for name, rows in blank.items()}
        for name, decision in self._setting.declared.decisions.items():
            if decision.is_yes_or_no and not has_base:
                network[f"decision {name}"][option, 0] = BIAS_TO_SAY_NO
        return network

    @staticmethod
    def grown_from(parent: Network, fresh: Network) -> Network:
        return {name: parent[name].copy() for name in fresh}

    def fits_into(self, other: "StateNetwork") -> bool:
        """Whether the other, which is for other rules, sees all that this one does."""
        theirs = other.sight.lists
        return all(
            name in theirs
            and own.ndim == theirs[name].ndim
            and np.all(np.less_equal(own.shape, theirs[name].shape))
            for name, own in self.sight.lists.items()
        )

    def moved(self, network: Network, old: "StateNetwork") -> Network:
        """Adapts a network from the `old` shape to this one, and drops the missing inputs."""
        facts = 1 + len(OPTION_FACTS) * max(self._options)  # the first is always 1
        places = np.r_[np.full(old.size, -1), self.size + np.arange(facts)]
        for name, own in self.sight.lists.items():
            places[old.sight.lists[name][tuple(map(slice, own.shape))]] = own
        readings = network["readings"].copy()
        for reading in readings:
            listed = places[reading["number"] : reading["number"] + reading["reach"]]
            reading["reach"] = np.count_nonzero(listed >= 0)
            for name in "number", "pointer", "less":
                reading[name] = places[reading[name]]
        is_lost = (readings["number"] < 0) | (readings["pointer"] < 0) | (readings["less"] < 0)
        nothing = {"number": self.size, "usual": 1, "pointer": 0, "reach": 0, "less": 0, "times": 0}
        for name, value in nothing.items():
            readings[name][is_lost] = value
        return network | {"readings": readings}

    def work(self, network: Network, legal_options: np.ndarray) -> float:
        """The multiplications in one decision, given the mean legal options of each decision."""
        trunk, option, depth = network["shape"].tolist()
        common, per_option = int(network["sections"][0, 0]), network["sections"][:, 2].tolist()
        work = UNITS * (common * (8 + 2 * trunk) + UNITS * trunk * (depth * trunk + option))
        for legal, readings in zip(legal_options.tolist(), per_option, strict=True):
            own = readings * (8 + 2 * option) + UNITS * option * option * bool(readings)
            work += legal * UNITS * (own + 6 * trunk)
        return float(work)

    def wiring(self, network: Network, first_rows: dict[str, int]) -> dict[str, Any]:
        """This network's fields of `BRAIN`, for `Brain.set`."""
        first, first_of_options, per_option = network["sections"].T.tolist()
        layers, source, weights, biases = [], 0, 0, first_rows["biases"]
        for number, (pieces_in, pieces_out) in enumerate(pieces := _pieces(network)):
            is_for_options = number == len(pieces) - 1
            room = LANES * (max(self._options) if is_for_options else 1)
            source += is_for_options * pieces_in * LANES  # after the bridge's units
            target = source + pieces_in * room
            layers.append((source, target, room, pieces_in, pieces_out, weights, biases))
            source, biases = target, biases + pieces_out
            weights += pieces_in * pieces_out * UNITS
        end = source + pieces_out * room
        entries = MOST_ENTRIES * LANES * len(network["readings"]) + 1
        return {
            "readings": network["readings"],
            "entry_rows": np.empty(entries, np.int32),
            "entry_sizes": np.empty(entries, np.float32),
            "common_readings": first[0],
            "first_reading": first,
            "first_of_options": first_of_options,
            "per_option": per_option,
            "layers": layers,
            "depth": len(layers) - 2,
            "trunk_rows": first_rows["trunk"],
            "option_rows": first_rows["option"],
            "value_row": first_rows["value"],
            "score_at": self.sight.score_at,
            "slopes_after": end,
            "scratch": 2 * end,
        }

    @staticmethod
    def square_rows(network: Network) -> int:
        """How many of the first rows of the weights form square matrices."""
        return len(network["inner"])


def _pieces(network: Network) -> list[tuple[int, int]]:
    """Each layer's pieces in and out: the trunk, the bridge to the options, and their layer."""
    trunk, option, depth = network["shape"].tolist()
    return [(trunk, trunk)] * depth + [(trunk, option), (option, option)]
