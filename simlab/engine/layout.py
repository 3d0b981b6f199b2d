"""Declares the memory of a block: one record in which every offset is a constant."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Literal

import numpy as np

from simlab.engine.lanes import LANES

_ALIGNMENT = 64


@dataclass(frozen=True)
class Dimension:
    """A counter's axis, of which a match may use only the start."""

    name: str
    most: int


@dataclass(frozen=True)
class Field:
    kind: Literal["lanes", "shared", "part", "lookup"]
    of: Any  # a numpy scalar type, or a Layout for a part
    shape: tuple[int, ...] = ()
    most: int | None = None  # values lie in 0..most, which lets ratings stay narrow
    hidden: bool = False  # views cannot reach it
    dimensions: tuple[Dimension, ...] = ()

    @cached_property
    def dtype(self) -> np.dtype[Any]:
        if self.kind == "lookup":
            return np.dtype(np.uintp)
        item = self.of.dtype if self.kind == "part" else np.dtype(self.of)
        shape = (*self.shape, LANES) if self.kind == "lanes" else self.shape
        return np.dtype((item, shape)) if shape else item

    @cached_property
    def item(self) -> "Field":
        """What indexing gives."""
        return replace(self, shape=self.shape[1:])


def lanes(*shape: int, of: type = np.int8, most: int | None = None, hidden: bool = False) -> Any:
    """Numbers that differ from game to game."""
    return Field("lanes", of, shape, most, hidden)


def shared(*shape: int, of: type = np.int64, hidden: bool = False) -> Any:
    """Numbers that are the same for the whole block."""
    return Field("shared", of, shape, hidden=hidden)


def part(layout: "type[Layout]", *shape: int, hidden: bool = False) -> Any:
    return Field("part", layout, shape, hidden=hidden)


def lookup(of: type) -> Any:
    """The address of a flat table, which the game supplies if a strategy reads it."""
    return Field("lookup", of)


def counter(*dimensions: Dimension) -> Any:
    """A sum for each lane. Lanes never share a deal, so they are independent batches."""
    return Field("lanes", np.int32, tuple(d.most for d in dimensions), dimensions=dimensions)


class Layout:
    """A record of the fields that its class body declares, after those of its base."""

    fields: ClassVar[dict[str, Field]] = {}
    offsets: ClassVar[dict[str, int]]
    dtype: ClassVar[np.dtype[Any]]

    def __init_subclass__(cls) -> None:
        own = {name: field for name, field in vars(cls).items() if isinstance(field, Field)}
        cls.fields = cls.fields | own
        cls.offsets, size = {}, 0
        for name, field in cls.fields.items():
            size += -size % (_ALIGNMENT if field.kind in ("lanes", "part") else 8)
            cls.offsets[name] = size
            size += field.dtype.itemsize
        cls.dtype = np.dtype(
            {
                "names": list(cls.fields),
                "formats": [field.dtype for field in cls.fields.values()],
                "offsets": list(cls.offsets.values()),
                "itemsize": size + -size % _ALIGNMENT,
            }
        )


class Memory:
    """A layout as Python sees it: attributes are writable numpy views."""

    _record: np.ndarray

    def __init__(self, record: np.ndarray) -> None:
        vars(self)["_record"] = record

    def __getattr__(self, name: str) -> Any:
        values = self._record[name]
        if values.dtype.names and values.ndim:
            found: Any = [Memory(values[i, ...]) for i in range(len(values))]
        else:
            found = Memory(values) if values.dtype.names else values
        vars(self)[name] = found
        return found

    def __setattr__(self, name: str, value: Any) -> None:
        getattr(self, name)[...] = value


def aligned_zeros(shape: tuple[int, ...], dtype: Any) -> np.ndarray:
    """An array that starts on a cache line."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    raw = np.zeros(size + _ALIGNMENT, np.uint8)
    start = -raw.ctypes.data % _ALIGNMENT
    return raw[start : start + size].view(dtype).reshape(shape)


def allocate(layout: type[Layout]) -> Any:
    return Memory(aligned_zeros((), layout.dtype))


def raw_bytes(memory: Memory) -> np.ndarray:
    return memory._record.reshape(1).view(np.uint8)


def describe(layout: type[Layout]) -> str:
    """All that compiled code depends on."""
    return repr(
        [
            (name, f.kind, describe(f.of) if f.kind == "part" else f.of, f.shape, f.most, f.hidden)
            for name, f in layout.fields.items()
        ]
    )
