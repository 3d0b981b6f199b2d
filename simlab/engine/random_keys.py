"""A game's random numbers follow from two keys, which SplitMix64 makes from its seed and number.

All rotations of a deal share its cards. Dice and players draw afresh, or games would repeat.
"""

from simlab.compiler.portable import Key

GAMMA, FIRST, SECOND = 0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB


def _branch(state: int, number: int) -> int:
    """SplitMix64's `number`th output from this state (Steele, Lea and Flood, 2014)."""
    z = (state + GAMMA * (number + 1)) % 2**64
    z = (z ^ z >> 30) * FIRST % 2**64
    z = (z ^ z >> 27) * SECOND % 2**64
    return z ^ z >> 31


def keys_of(seed: int, deal: int, rotation: int) -> tuple[Key, Key]:
    """Returns the key for the cards, and the key for the dice and the players."""
    cards, dice = (
        _branch(_branch(_branch(seed, 0), purpose), deal) for purpose in (0, 1 + rotation)
    )
    return _in_four(cards), _in_four(dice)


def _in_four(key: int) -> Key:
    return key & 0xFFFF, key >> 16 & 0xFFFF, key >> 32 & 0xFFFF, key >> 48
