"""Arrays that all lanes share, and that compiled code only reads."""

import hashlib
import math
import operator
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from simlab.compiler.emitting import numbers
from simlab.compiler.emitting.builder import Builder, Reg
from simlab.compiler.emitting.numbers import Number, Value, as_reg, span, varies
from simlab.compiler.refusal import Refusal
from simlab.compiler.values.arithmetic import calculate, lane_by_lane
from simlab.compiler.values.compiler import Compiler, Indexed

_POWERS = """
define internal ptr @powers(ptr %kept, double %exponent, i64 %count) {
start:
  %table = getelementptr double, ptr %kept, i64 1
  %bits = bitcast double %exponent to i64
  %wanted = xor i64 %bits, -1
  %held = load i64, ptr %kept
  %same = icmp eq i64 %held, %wanted
  br i1 %same, label %done, label %fill
fill:
  %base = phi i64 [0, %start], [%next, %fill]
  %real = sitofp i64 %base to double
  %power = call double @pow(double %real, double %exponent)
  %at = getelementptr double, ptr %table, i64 %base
  store double %power, ptr %at
  store i64 %wanted, ptr %kept
  %next = add i64 %base, 1
  %more = icmp slt i64 %next, %count
  br i1 %more, label %fill, label %done
done:
  ret ptr %table
}"""


def in_compiled_form(array: np.ndarray) -> np.ndarray:
    if array.dtype.kind not in "biuf" or array.dtype == np.float16:
        raise Refusal(f"compiled code has no arrays of {array.dtype}")
    return np.require(array, np.int64 if array.dtype.kind == "u" else None, "C")


def range_of(array: np.ndarray) -> tuple[int, int]:
    is_whole = array.dtype.kind in "iu" and array.size
    return (int(array.min()), int(array.max())) if is_whole else (0, 1)


@dataclass(eq=False)
class LookupTable(Indexed):
    address: Reg
    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    bounds: tuple[int, int]
    index: tuple[Value, ...] = ()
    noun = "an array"

    @classmethod
    def of(cls, c: Compiler, array: np.ndarray) -> "LookupTable":
        """Writes a constant array into the code, as a table."""
        array = in_compiled_form(array)
        name = f"table.{hashlib.sha256(array.tobytes()).hexdigest()[:16]}"
        if name not in c.b.declarations:
            text = "\\" + array.tobytes().hex("\\") if array.size else ""
            c.b.declarations[name] = (
                f'@{name} = private constant [{array.nbytes} x i8] c"{text}", align 32'
            )
        return cls(Reg("ptr", f"@{name}"), array.dtype, array.shape, range_of(array))

    def form(self) -> Hashable:
        return self.address.name, self.shape, len(self.index)

    def parts(self) -> Sequence[Value]:
        return self.index

    def made_of(self, parts: Sequence[Value]) -> Value:
        return replace(self, index=tuple(parts))

    def length(self, c: Compiler) -> Value:
        return self.shape[len(self.index)]

    def at(self, c: Compiler, position: Value) -> Value:
        index = (*self.index, position)
        if len(index) < len(self.shape):
            return replace(self, index=index)
        b, moving, fixed = c.b, 0, 0
        for axis, i in enumerate(index):
            i = numbers.within(b, i, 0, self.shape[axis] - 1)
            step = calculate(c, operator.mul, i, math.prod(self.shape[axis + 1 :]))
            if isinstance(step, Number):
                moving = calculate(c, operator.add, moving, step)
            else:
                fixed += step
        return self._number(b, self._fetch(c, moving, fixed))

    @property
    def _element(self) -> str:
        size = 8 if self.dtype.kind == "u" else self.dtype.itemsize  # see `in_compiled_form`
        return f"i{8 * size}" if self.dtype.kind != "f" else "float" if size == 4 else "double"

    def _load(self, b: Builder, type: str, position: Reg, fixed: int) -> Reg:
        at = b.op("ptr", f"getelementptr {self._element}, {{0}}, {{1}}", self.address, position)
        at = b.op("ptr", f"getelementptr {self._element}, {{0}}, i64 {fixed}", at)
        return b.op(type, f"load {type}, {{0}}, align 1", at)

    def _fetch(self, c: Compiler, moving: Value, fixed: int) -> Reg:
        b = c.b
        if not varies(moving):
            return self._load(b, self._element, as_reg(b, moving, int, False), fixed)
        # Lanes out of play may hold any position.
        bits = max(32, numbers.bits_for(*span(moving)))
        last = as_reg(b, moving.high, int, True, bits)
        positions = b.intrinsic("umin", as_reg(b, moving, int, True, bits), last)
        start = fixed - fixed % 2
        has_pairs = len(self.shape) > 1 and moving.high + start + 2 <= math.prod(self.shape)
        if self._element != "double" or not has_pairs:
            return lane_by_lane(c, lambda at: self._load(b, self._element, at, fixed), positions)
        # The neighbouring column is usually wanted too, and the builder shares the work.
        scalar, type = f"i{bits}", "<2 x double>"
        pairs = [
            self._load(b, type, b.op(scalar, f"extractelement {{0}}, i64 {lane}", positions), start)
            for lane in range(b.width)
        ]
        return _joined(
            b, [_column(b, pairs[at : at + 4], fixed % 2) for at in range(0, b.width, 4)]
        )

    def _number(self, b: Builder, reg: Reg) -> Value:
        varying = reg.type[0] == "<"
        if self.dtype.kind == "b":
            return numbers.flag(
                b, b.op(b.vector("i1") if varying else "i1", "icmp ne {0}, zeroinitializer", reg)
            )
        if self.dtype.kind in "iu":
            return numbers.whole(b, reg, *self.bounds)
        type = numbers.type_of(b, float, varying)
        return numbers.real(reg if reg.type == type else b.op(type, f"fpext {{0}} to {type}", reg))


def _shuffled(b: Builder, x: Reg, y: Reg, order: Sequence[int]) -> Reg:
    picks = f"<{len(order)} x i32> <{', '.join(f'i32 {pick}' for pick in order)}>"
    type = f"<{len(order)} x double>"
    return b.op(type, f"shufflevector {{0}}, {{1}}, {picks}", x, y)


def _column(b: Builder, pairs: list[Reg], column: int) -> Reg:
    """One column of four pairs, by the steps that processors do quickly."""
    first, second = (_shuffled(b, pairs[at], pairs[at + 2], range(4)) for at in (0, 1))
    return _shuffled(b, first, second, [column + pick for pick in (0, 4, 2, 6)])


def _joined(b: Builder, pieces: list[Reg]) -> Reg:
    size = 4
    while len(pieces) > 1:
        size *= 2
        pieces = [
            _shuffled(b, x, y, range(size)) for x, y in zip(pieces[::2], pieces[1::2], strict=True)
        ]
    return pieces[0]


def powers(c: Compiler, count: int, exponent: Value) -> LookupTable:
    """A table of the powers of 0 to `count` - 1. It is kept until the exponent changes."""
    b = c.b
    reg = as_reg(b, exponent, float, False)
    b.declarations["pow"], b.declarations["powers"] = "declare double @pow(double, double)", _POWERS
    kept = c.data.scratch(b, f"{count} powers of {reg.name}", count + 1)
    address = b.call("ptr", "powers", kept, reg, as_reg(b, count, int, False))
    address.idle = "%data"
    return LookupTable(address, np.dtype(float), (count,), (0, 1))
