"""SplitMix64 for numba kernels: the games' keys, the shuffles and the search."""

import numpy as np

from simlab.compiler.numba_tools import inlined

GAMMA = np.uint64(0x9E3779B97F4A7C15)
_FIRST, _SECOND = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)


@inlined
def mixed(z: np.uint64) -> np.uint64:
    """SplitMix64's output for this state."""
    z = (z ^ (z >> np.uint64(30))) * _FIRST
    z = (z ^ (z >> np.uint64(27))) * _SECOND
    return z ^ (z >> np.uint64(31))


@inlined
def below(bits: np.uint64, limit: int) -> int:
    return np.int64((bits >> np.uint64(32)) * np.uint64(limit) >> np.uint64(32))  # type: ignore[return-value]
