"""Helpers for code that runs both compiled and as Python. The compiler has its own of each."""

import operator
import sys
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from simlab.compiler.reading.origins import is_simlab_frame, is_users_file

_F = TypeVar("_F", bound=Callable[..., object])
ROUNDS = 0x9E35, 0xD2B7, 0xA54F, 0xC6A5
STREAM_STEP = 0x9E37
LAP_STEP = 1021  # after each 65,536 draws, a stream goes on as the one so much further
MOST_FOR_TWO = 127
LARGE_LIMIT = 2**15  # from here, the lower half of the bits has more to decide than a carry
FOLDED: set[Callable[..., object]] = set()
ONLY_IN_PYTHON: set[Callable[..., object]] = set()

Key = tuple[int, int, int, int]  # 16 bits each


def folded(function: _F) -> _F:
    """Marks a function of constants, to run while compiling. What it raises is a mistake."""
    FOLDED.add(function)
    return function


def only_in_python(function: _F) -> _F:
    """Marks a method that compiled code skips, except for what its arguments do to the game."""
    ONLY_IN_PYTHON.add(function)
    return function


class Series:
    """A sequence whose items are worked out when they are read.

    If it has a method `in_order`, compiled code reads the sequence which that returns.
    """

    __slots__ = ()

    def __len__(self) -> int:
        raise NotImplementedError

    def item(self, position: int) -> Any:
        raise NotImplementedError

    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, slice):
            return [self.item(position) for position in range(len(self))[index]]
        if not -len(self) <= operator.index(index) < len(self):
            raise IndexError("index out of range")
        return self.item(index % len(self))

    def __iter__(self) -> Iterator[Any]:
        return map(self.item, range(len(self)))

    def __repr__(self) -> str:
        return repr(list(self))


def discreet(kind: Any) -> Any:
    """Keeps the slot `_game` from users' code that runs as Python, as the compiler does."""
    slot = kind._game

    def game(onlooker: object) -> object:
        reader = sys._getframe(1)
        if not is_simlab_frame(reader) and is_users_file(reader.f_code.co_filename):
            raise PermissionError("_game is not for a player to see")
        return slot.__get__(onlooker)

    kind._game = property(game, slot.__set__)
    return kind


def frozen(value: object) -> Any:
    """Turns a list, and the lists within it, into tuples."""
    return tuple(map(frozen, value)) if isinstance(value, list) else value


def are_small(values: object) -> bool:
    """Whether the compiler knows these to be whole, with a total within 15 bits. Only for speed."""
    return False


def never_negative(number: int) -> int:
    """Returns the number. The caller promises that it is 0 or more, which spares a check."""
    return number


def random_bits(key: Key, stream: int, count: int) -> int:
    """The 32 bits of draw number `count` in a stream: three rounds of a Feistel network."""
    left = (count + key[0]) & 0xFFFF
    # The tweak enters both halves, or one stream would resemble another some draws later.
    tweak = (stream + (count >> 16) * LAP_STEP) * STREAM_STEP & 0xFFFF
    right = key[1] ^ tweak ^ _scrambled(left + tweak, 0)
    left ^= _scrambled(right, 1)
    right ^= _scrambled(left + key[2], 2)
    return ((right + key[3]) & 0xFFFF) << 16 | left


def with_fourth_round(bits: int) -> int:
    """Mixes once more. After three rounds, successive draws' lower halves are weakly related."""
    return bits ^ _scrambled(bits >> 16, 3)


def _scrambled(half: int, round: int) -> int:
    product = (half & 0xFFFF) * ROUNDS[round]
    return (product >> 16) ^ (product & 0xFFFF)


def below(key: Key, stream: int, count: int, limit: int) -> int:
    """A random number from 0 to `limit` - 1, for a limit from 1 to 2**31 - 1."""
    bits = random_bits(key, stream, count)
    return (with_fourth_round(bits) if limit >= LARGE_LIMIT else bits) * limit >> 32


def two_below(key: Key, stream: int, count: int, limit: int) -> tuple[int, int]:
    """Two random numbers below `limit` from one draw, for a limit from 1 to `MOST_FOR_TWO`."""
    return divmod(below(key, stream, count, limit * limit), limit)


def fraction(key: Key, stream: int, count: int) -> float:
    """A random float that is at least 0 and less than 1."""
    return random_bits(key, stream, count) * 2.0**-32
