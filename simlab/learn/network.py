"""A network's weights, as plain arrays by name, and as bytes."""

import io
import math
import zipfile

import numpy as np

from simlab.learn.kernels.memory import UNITS

Network = dict[str, np.ndarray]
# Saying yes tends to end something, so a learner who mostly waits gets to see more of the game.
BIAS_TO_SAY_NO = 1.5


def at_random(generator: np.random.PCG64, rows: int, inputs: float) -> np.ndarray:
    """Random weights, scaled so that a sum of this many inputs is as large as one input."""
    uniform = (generator.random_raw((rows, UNITS)) >> 40) / 2**23 - 1
    return (uniform * math.sqrt(3 / max(inputs, 1))).astype(np.float32)


def to_bytes(network: Network, key: str) -> bytes:
    file = io.BytesIO()
    np.savez(file, allow_pickle=False, **network, key=np.array(key))
    return file.getvalue()


def from_bytes(content: bytes, key: str) -> Network:
    """Loads a network, or raises a ValueError that says what is wrong with the file."""
    try:
        with np.load(io.BytesIO(content)) as file:
            network = dict(file)
    except (ValueError, TypeError, OSError, EOFError, RuntimeError, zipfile.BadZipFile):
        raise ValueError("is damaged") from None
    if str(network.pop("key", None)) != key:
        raise ValueError("is stale: the game, a rival or simlab has changed")
    return network


def is_finished(network: Network) -> bool:
    """Whether these arrays are a trained network, and not a course's saved progress."""
    return "done" not in network
