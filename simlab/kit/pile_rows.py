"""numba types for a row of the pile memory, which has a number for each lane, and for a mask.

As in numpy, `row + 1` is a row, `row < other` is a mask, and `where(mask, row, 0)` chooses.
"""

import operator
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.base import BaseContext
from numba.core.typing import Signature
from numba.extending import intrinsic, lower_builtin, type_callable

from simlab.compiler.emitting.numbers import LANES
from simlab.compiler.numba_tools import Intrinsic, repeated, vector_type

Row: TypeAlias = Any  # their operators exist only in numba
Mask: TypeAlias = Any

_VECTORS = _MASK, _SHORT, _LONG, _WIDE = [
    vector_type(f"Lanes{bits}", ir.VectorType(ir.IntType(bits), LANES)) for bits in (1, 16, 32, 64)
]
_ROW_OF = {types.int16: _SHORT, types.int32: _LONG}


def _like(b: ir.IRBuilder, row: ir.Value, value: ir.Value) -> ir.Value:
    """A row as it is, and a number in every lane."""
    if isinstance(value.type, ir.VectorType):
        return value
    return repeated(b, b.trunc(value, row.type.element), LANES)


def _operator(
    function: Callable[..., object], emit: Callable[..., ir.Value], gives: types.Type | None = None
) -> None:
    type_callable(function)(lambda _: lambda x, y: (gives or x) if x in _VECTORS else None)
    for kind in _VECTORS:
        for other in kind, types.Integer:
            lower_builtin(function, kind, other)(
                lambda _, b, __, args: emit(b, args[0], _like(b, *args))
            )


def _compared(sign: str, b: ir.IRBuilder, x: ir.Value, y: ir.Value) -> ir.Value:
    return b.icmp_signed(sign, x, y)


_operator(operator.add, ir.IRBuilder.add)
_operator(operator.sub, ir.IRBuilder.sub)
_operator(operator.and_, ir.IRBuilder.and_)
_operator(operator.or_, ir.IRBuilder.or_)
_operator(operator.xor, ir.IRBuilder.xor)
_operator(operator.mul, ir.IRBuilder.mul)
_operator(operator.lshift, ir.IRBuilder.shl)
_operator(operator.rshift, ir.IRBuilder.lshr)
_operator(operator.eq, partial(_compared, "=="), _MASK)
_operator(operator.lt, partial(_compared, "<"), _MASK)
_operator(operator.gt, partial(_compared, ">"), _MASK)


def _place(b: ir.IRBuilder, pointer: ir.Value, at: ir.Value) -> ir.Value:
    row = ir.VectorType(pointer.type.pointee, LANES)
    return b.bitcast(b.gep(pointer, [at]), row.as_pointer())


@intrinsic
def load(_: types.Type, pointer: types.CPointer, at: types.Type) -> Intrinsic:
    """The row that starts at `pointer[at]`."""
    row = _ROW_OF[pointer.dtype]
    return row(pointer, types.int64), lambda _, b, __, args: b.load(_place(b, *args), align=2)


@intrinsic
def store(_: types.Type, pointer: types.Type, at: types.Type, row: types.Type) -> Intrinsic:
    def emit(
        context: BaseContext, b: ir.IRBuilder, signature: Signature, args: Sequence[ir.Value]
    ) -> ir.Value:
        b.store(args[2], _place(b, *args[:2]), align=2)
        return context.get_dummy_value()

    return types.none(pointer, types.int64, row), emit


@intrinsic
def where(_: types.Type, mask: types.Type, row: types.Type, otherwise: types.Type) -> Intrinsic:
    def emit(
        context: BaseContext, b: ir.IRBuilder, signature: Signature, args: Sequence[ir.Value]
    ) -> ir.Value:
        return b.select(*args[:2], _like(b, *args[1:]))

    return row(mask, row, otherwise), emit


def _conversion(kind: types.Type, bits: int, instruction: str) -> Callable[[Row | Mask], Row]:
    vector = ir.VectorType(ir.IntType(bits), LANES)

    def typed(_: types.Type, given: types.Type) -> Intrinsic:
        return kind(given), lambda _, b, __, args: getattr(b, instruction)(args[0], vector)

    return intrinsic(typed)


ones = _conversion(_SHORT, 16, "zext")  # 1 in the lanes of a mask, and 0 in the others
as_16_bits = _conversion(_SHORT, 16, "trunc")
as_32_bits = _conversion(_LONG, 32, "zext")
as_64_bits = _conversion(_WIDE, 64, "zext")


@intrinsic
def bits_of(_: types.Type, mask: types.Type) -> Intrinsic:
    """A number with a bit for each of these lanes."""
    return types.int64(mask), lambda _, b, __, args: b.bitcast(args[0], ir.IntType(LANES))


@intrinsic
def largest(_: types.Type, short_row: types.Type) -> Intrinsic:
    def emit(
        context: BaseContext, b: ir.IRBuilder, signature: Signature, args: Sequence[ir.Value]
    ) -> ir.Value:
        kind = ir.FunctionType(args[0].type.element, [args[0].type])
        name = f"llvm.vector.reduce.smax.v{LANES}i16"
        found = b.call(cgutils.get_or_insert_function(b.module, kind, name), args)
        return b.sext(found, ir.IntType(64))

    return types.int64(_SHORT), emit


@intrinsic
def count_bits(_: types.Type, bits: types.Type) -> Intrinsic:
    return types.int64(types.int64), lambda _, b, __, args: b.ctpop(args[0])
