"""Random numbers: SplitMix64 (Steele, Lea and Flood, 2014), read at any position.

A stream is just its 64-bit state, and its n-th output seeds its n-th branch. Every draw has a
fixed place in the tree seed > block > purpose > decision, and every lane a fixed place in the
draw. So a draw that nobody needs can be skipped, and no game depends on its neighbours.
"""

from typing import Any, TypeAlias

import numpy as np

from simlab.engine.lanes import LANES, Lanes, any_lane, cast, counting, high_product, reinterpret

Stream: TypeAlias = Any

_GAMMA = np.uint64(0x9E3779B97F4A7C15)
_FIRST = np.uint64(0xBF58476D1CE4E5B9)
_SECOND = np.uint64(0x94D049BB133111EB)
_BYTE_WORDS = LANES // 8
_HALF_WORDS = LANES // 4


def _mix(z: Any) -> Any:
    z = (z ^ (z >> np.uint64(30))) * _FIRST
    z = (z ^ (z >> np.uint64(27))) * _SECOND
    return z ^ (z >> np.uint64(31))


def _state(stream: Stream, position: int) -> Stream:
    return stream + _GAMMA * np.uint64(position + 1)


def branch(stream: Stream, number: int) -> Stream:
    return _mix(_state(stream, number))


def random_bytes(stream: Stream, draw: int) -> Lanes:
    states = _state(stream, draw * _BYTE_WORDS) + counting(np.uint64, _BYTE_WORDS) * _GAMMA
    return reinterpret(_mix(states), np.uint8)


def _random_halves(stream: Stream, draw: int) -> Lanes:
    states = _state(stream, draw * _HALF_WORDS) + counting(np.uint64, _HALF_WORDS) * _GAMMA
    return reinterpret(_mix(states), np.uint16)


def uniform(stream: Stream) -> Lanes:
    """A multiple of 2**-32 in [0, 1). A stream serves one call of this or of `below`."""
    high, low = _random_halves(stream, 0), _random_halves(stream, 1)
    return cast((cast(high, np.uint32) << 16) | low, np.float64) * 2.0**-32


def below(stream: Stream, limit: Lanes) -> Lanes:
    """Exactly floor(uniform(stream) * limit), for limits up to 127."""
    high, bound = _random_halves(stream, 0), cast(limit, np.uint16)
    draw, fraction = high_product(high, bound), high * bound
    # The low 16 bits matter only if they could carry, which is rare, so they are seldom made.
    if any_lane(fraction > ~bound):
        draw += fraction + high_product(_random_halves(stream, 1), bound) < fraction
    return cast(draw, np.int8)
