"""The vocabulary of kernels: values that hold one number for each game of a block.

Kernels are plain functions that only ever run compiled. In them, arithmetic and comparisons on
`Lanes` are single vector operations that keep the wider operand's type and never widen further.
`compiler.vectors` gives the primitives below their meaning.
"""

from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

import numpy as np

# Part of the definition of the random streams: another width would give other games.
LANES = 64
# No colour, or no seat. Unlike -1, it fails loudly when it is used as an index.
NOTHING = 9

Lanes: TypeAlias = Any
_F = TypeVar("_F", bound=Callable[..., Any])


def outlined(function: _F) -> _F:
    """Compile a large step once, rather than into each of its callers."""
    function.outlined = True  # type: ignore[attr-defined]
    return function


class Primitive:
    """An operation that the compiler supplies."""

    def __init__(self, name: str, in_python: Callable[..., Any] | None = None) -> None:
        self.name = name
        self._in_python = in_python

    def __call__(self, *args: Any) -> Any:
        if self._in_python is None:
            raise TypeError(f"{self.name}() exists in compiled code only")
        return self._in_python(*args)

    def __repr__(self) -> str:
        return f"Primitive({self.name!r})"


where = Primitive("where")  # (mask, if_true, if_false)
maximum = Primitive("maximum")  # (a, b)
minimum = Primitive("minimum")  # (a, b)
cast = Primitive("cast")  # (lanes or number, dtype): the same numbers as lanes of that type
reinterpret = Primitive("reinterpret")  # (lanes, dtype): the same bits, cut up anew
counting = Primitive("counting")  # (dtype, n): 0, 1, ... n - 1
bit_count = Primitive("bit_count")  # (lanes)
any_lane = Primitive("any_lane")  # (mask): one bool
lowest = Primitive("lowest")  # (lanes): one number
highest = Primitive("highest")  # (lanes): one number
copy = Primitive("copy")  # (target, source): parts of a block
gather = Primitive("gather")  # (target, table, index): each lane gets its own row of the table
call = Primitive("call")  # (address, a, b, c): a C function of three words


def spread(number: int) -> Lanes:
    """The same small number in every lane."""
    return cast(number, np.int8)


def high_product(a: Lanes, b: Lanes) -> Lanes:
    """The upper half of the product of two 16-bit numbers."""
    return cast((cast(a, np.uint32) * cast(b, np.uint32)) >> 16, np.uint16)
