"""A network's weights, as plain arrays by name, and as bytes."""

import io
import math
import zipfile

import numpy as np

from simlab.kit.setting import Setting
from simlab.learn.features import Encoding
from simlab.learn.memory import BY_PLACE, INNER_ROWS, SECOND_BIAS, UNITS

Network = dict[str, np.ndarray]
# Saying yes tends to end something, so a learner who mostly waits gets to see more of the game.
_BIAS_TO_SAY_NO = 1.5


def rows_of(setting: Setting, encoding: Encoding) -> dict[str, int]:
    """The matrices, in the order in which the machine code wants them."""
    decisions = setting.declared.options.items()
    return {"inner": INNER_ROWS, "shared": encoding.shared, "item": encoding.per_item} | {
        f"decision {name}": BY_PLACE + len(options) for name, options in decisions
    }


def untrained(setting: Setting, encoding: Encoding, seed: int) -> Network:
    generator = np.random.PCG64(seed)

    def at_random(rows: int, inputs: int) -> np.ndarray:
        uniform = (generator.random_raw((rows, UNITS)) >> 40) / 2**23 - 1
        return (uniform * math.sqrt(3 / max(inputs, 1))).astype(np.float32)

    rows = rows_of(setting, encoding)
    network: Network = {name: np.zeros((count, UNITS), np.float32) for name, count in rows.items()}
    network["inner"][:SECOND_BIAS] = at_random(SECOND_BIAS, 2 * UNITS)
    for name in "shared", "item":
        network[name] = at_random(rows[name], encoding.shared + encoding.per_item)
        network[f"{name} offsets"] = np.zeros(rows[name], np.float32)
        network[f"{name} scales"] = np.ones(rows[name], np.float32)
    for name, decision in setting.declared.decisions.items():
        network[f"decision {name}"][BY_PLACE, 0] = _BIAS_TO_SAY_NO * decision.is_yes_or_no
    return network | {"games": np.array(0)}


def grown_from(parent: Network, fresh: Network) -> Network:
    """What the parent lacks, such as a house rule's fields, starts with no effect."""
    network = {name: array.copy() for name, array in fresh.items()}
    network["shared"][:] = network["item"][:] = 0
    for name in network.keys() & parent.keys() - {"games"}:
        rows = min(len(parent[name]), len(network[name]))
        network[name][:rows] = parent[name][:rows]
    return network | {"games": parent["games"]}


def to_bytes(network: Network, key: str) -> bytes:
    file = io.BytesIO()
    np.savez(file, allow_pickle=False, **network, key=np.array(key))
    return file.getvalue()


def from_bytes(content: bytes, key: str) -> Network:
    """Raises ValueError, which says what is wrong with the file."""
    try:
        with np.load(io.BytesIO(content)) as file:
            network = dict(file)
    except (ValueError, TypeError, OSError, EOFError, RuntimeError, zipfile.BadZipFile):
        raise ValueError("is damaged") from None
    if str(network.pop("key", None)) != key:
        raise ValueError("is stale: the game, a rival or simlab has changed")
    return network
