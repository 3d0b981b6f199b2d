"""The shape of the network for a game that has `features`. See `kernels.on_features`."""

from typing import Any

import numpy as np

from simlab.engine.block import LANES
from simlab.kit.setting import Setting
from simlab.kit.views import View
from simlab.learn.features import Encoding, features_of
from simlab.learn.kernels.memory import BY_PLACE, INNER_ROWS, SCRATCH_LAYERS, SECOND_BIAS, UNITS
from simlab.learn.network import BIAS_TO_SAY_NO, Network, at_random


class FeatureNetwork:
    kind = "features"

    def __init__(self, setting: Setting, encoding: Encoding) -> None:
        self._declared, self.encoding, self.size = setting.declared, encoding, encoding.size
        self.padded_size = -(-max(self.size, 1) // UNITS) * UNITS

    def numbers(self, view: View) -> list[float]:
        return features_of(view, *self.encoding[:3])

    def matrices(self) -> list[str]:
        """The names of the weight matrices, in the order that the kernels expect."""
        return ["inner", "shared", "item", *(f"decision {name}" for name in self._declared.options)]

    def untrained(
        self,
        seed: int,
        inputs: np.ndarray | None = None,
        steps: object = None,
        has_base: bool = False,
    ) -> Network:
        """A new network. The `inputs` of sample games set each feature's offset and scale."""
        generator, encoding = np.random.PCG64(seed), self.encoding
        network: Network = {"inner": np.zeros((INNER_ROWS, UNITS), np.float32)}
        network["inner"][:SECOND_BIAS] = at_random(generator, SECOND_BIAS, 2 * UNITS)
        seen = np.zeros((1, self.size)) if inputs is None or not len(inputs) else inputs
        by_item = seen[:, encoding.shared : self.size].reshape(len(seen) * encoding.items, -1)
        for name, values in ("shared", seen[:, : encoding.shared]), ("item", by_item):
            rows = values.shape[1]
            network[name] = at_random(generator, rows, encoding.shared + encoding.per_item)
            network[f"{name} offsets"], network[f"{name} scales"] = _standardising(values)
        for name, decision in self._declared.decisions.items():
            rows = BY_PLACE + len(self._declared.options[name])
            network[f"decision {name}"] = np.zeros((rows, UNITS), np.float32)
            if decision.is_yes_or_no and not has_base:
                network[f"decision {name}"][BY_PLACE, 0] = BIAS_TO_SAY_NO
        return network | {"games": np.array(0)}

    @staticmethod
    def grown_from(parent: Network, fresh: Network) -> Network:
        """Copies the parent. Inputs that it lacks, such as a house rule's, get zero weights."""
        network = {name: array.copy() for name, array in fresh.items()}
        network["shared"][:] = network["item"][:] = 0
        for name in network.keys() & parent.keys() - {"games"}:
            rows = min(len(parent[name]), len(network[name]))
            network[name][:rows] = parent[name][:rows]
        return network | {"games": parent["games"]}

    def fits_into(self, other: "FeatureNetwork") -> bool:
        """Whether the other, which is for other rules, has the same features."""
        return self.encoding.offered is other.encoding.offered and self.size == other.size

    @staticmethod
    def moved(network: Network, old: "FeatureNetwork") -> Network:
        return network

    def work(self, network: Network, legal_options: np.ndarray) -> float:
        """The multiplications in one decision."""
        return UNITS * (self.size + UNITS * (self.encoding.items + 8))

    def wiring(self, network: Network, first_rows: dict[str, int]) -> dict[str, Any]:
        """This network's fields of `BRAIN`, for `Brain.set`."""
        encoding, declared = self.encoding, self._declared
        wiring: dict[str, object] = {
            n: getattr(encoding, n) for n in ("shared", "per_item", "items")
        }
        for name in "offsets", "scales":
            of_items = np.tile(network[f"item {name}"], encoding.items)
            values = np.append(network[f"shared {name}"], of_items)
            wiring[name] = np.pad(values, (0, self.padded_size - self.size)).astype(np.float32)
        # The features tell such options apart, so that equal options are rated alike.
        by_item = [
            len(declared.options[name]) == encoding.items and not decision.is_yes_or_no
            for name, decision in declared.decisions.items()
        ]
        return wiring | {
            "by_item": by_item,
            "by_place": [not each for each in by_item],
            "scratch": (SCRATCH_LAYERS + 4 * encoding.items) * LANES,
        }

    @staticmethod
    def square_rows(network: Network) -> int:
        """How many of the first rows of the weights form square matrices."""
        return SECOND_BIAS


def _standardising(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's offset and scale. What is rare or absent at random may be common later."""
    values = np.nan_to_num(values.astype(float), posinf=0, neginf=0)
    mean = values.cumsum(axis=0)[-1] / len(values)  # unlike a sum, it has only one order
    deviation = np.sqrt(np.square(values - mean).cumsum(axis=0)[-1] / len(values))
    size = np.maximum(deviation, np.ptp(values, axis=0) / 5)
    size = np.where(size > 0, size, np.maximum(np.abs(mean), 1))
    return mean.astype(np.float32), (1 / size).astype(np.float32)
