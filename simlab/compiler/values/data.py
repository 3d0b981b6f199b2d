"""What compiled code is given when it runs: rule options, parameters and tables.

The code depends only on each input's *kind*, such as a whole number up to 15, so other values of
that kind need no compiling. Texts and flags are kinds of their own.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from simlab.compiler.emitting import numbers
from simlab.compiler.emitting.builder import Builder, Reg
from simlab.compiler.emitting.numbers import Value
from simlab.compiler.refusal import Refusal
from simlab.compiler.values.tables import LookupTable, in_compiled_form, range_of

Inputs = Callable[[str], object]
_DATA = Reg("ptr", "%data", is_fixed=True)
_SIZES = (15, 63, 2**13 - 1, 2**31 - 1, numbers.MOST)


class Fixed(NamedTuple):
    """An input that is compiled as a constant."""

    value: object


def _bounds(low: int, high: int) -> tuple[int, int]:
    most = next((size for size in _SIZES if max(high, -low - 1) <= size), None)
    if most is None:
        raise Refusal(f"{max(high, -low)} does not fit 64 bits", is_mistake=True)
    return (0 if low >= 0 else -most - 1), most


def _is_data(value: object) -> bool:
    return type(value) in (int, float, np.ndarray)


def _leaves(value: object) -> Iterator[Any]:
    if isinstance(value, tuple | list) and not isinstance(value, Fixed):
        for item in value:
            yield from _leaves(item)
    elif _is_data(value):
        yield value


def kind_of(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return f"{value.dtype} {value.shape} {_bounds(*range_of(value))}"
    if isinstance(value, tuple | list) and not isinstance(value, Fixed):
        return f"{type(value).__name__}({', '.join(map(kind_of, value))})"
    return (
        "float"
        if type(value) is float
        else repr(_bounds(value, value) if _is_data(value) else value)
    )


class Data:
    """Gives each input that the code reads its place in an array of 64-bit words."""

    def __init__(self, inputs: Inputs) -> None:
        self._inputs = inputs
        self._scratch: dict[str, int] = {}
        self.places: dict[str, tuple[int, str]] = {}  # with each input's kind
        self.words = 0

    def read(self, b: Builder, name: str) -> Value:
        value = self._inputs(name)
        if name not in self.places:
            self.places[name] = self.words, kind_of(value)
            self.words += sum(1 for _ in _leaves(value))
        words = iter(range(self.places[name][0], self.words))

        def loaded(item: Value) -> Value:
            if isinstance(item, Fixed):
                return item.value
            if isinstance(item, tuple | list):
                return tuple.__new__(
                    type(item) if isinstance(item, tuple) else tuple, map(loaded, item)
                )
            if not _is_data(item):
                return item
            type_ = "i64" if type(item) is int else "double" if type(item) is float else "ptr"
            reg = b.op(type_, f"load {type_}, {{0}}", _word(b, next(words)))
            if isinstance(item, np.ndarray):
                return LookupTable(reg, item.dtype, item.shape, _bounds(*range_of(item)))
            return (
                numbers.real(reg)
                if type_ == "double"
                else numbers.whole(b, reg, *_bounds(item, item))
            )

        return loaded(value)

    def scratch(self, b: Builder, name: str, words: int) -> Reg:
        """Reserves words that keep their contents between calls, and are zero at first."""
        if name not in self._scratch:
            self._scratch[name], self.words = self.words, self.words + words
        return _word(b, self._scratch[name])


def _word(b: Builder, number: int) -> Reg:
    return b.op("ptr", f"getelementptr i64, {{0}}, i64 {number}", _DATA)


class Packed:
    """The array of words for some values of the inputs. A thread needs its own."""

    def __init__(self, places: Mapping[str, tuple[int, str]], words: int, inputs: Inputs) -> None:
        self._words, self._tables = np.zeros(words + 1, np.int64), []
        for name, (first, _) in places.items():
            for word, value in enumerate(_leaves(inputs(name)), first):
                if isinstance(value, np.ndarray):
                    self._tables.append(in_compiled_form(value))
                    value = self._tables[-1].ctypes.data
                self._words.view(type(value))[word] = value
        self.address = self._words.ctypes.data
