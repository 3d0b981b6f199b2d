"""numba types for a row of the pile memory, which has a number for each lane, and for a mask.

As in numpy, `row + 1` is a row, `row < other` is a mask, and `where(mask, row, 0)` chooses.
A mask is kept as a row that is negative in its lanes: without AVX-512, LLVM would pass a vector
of bits from one loop to the next as 64 separate numbers.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.core.base import BaseContext
from numba.core.typing import Signature
from numba.extending import intrinsic, lower_builtin, type_callable

from simlab.compiler.emitting.numbers import LANES
from simlab.compiler.numba_tools import Intrinsic, call_llvm, repeated, vector_type

Row: TypeAlias = Any  # their operators exist only in numba
Mask: TypeAlias = Any

_VECTORS = _SHORT, _LONG, _WIDE = [
    vector_type(f"Lanes{bits}", ir.VectorType(ir.IntType(bits), LANES)) for bits in (16, 32, 64)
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


def _where_negative(b: ir.IRBuilder, row: ir.Value) -> ir.Value:
    upper = b.ashr(row, row.type(row.type.element.width - 16))
    return b.trunc(upper, ir.VectorType(ir.IntType(16), LANES))


def _less(b: ir.IRBuilder, x: ir.Value, y: ir.Value) -> ir.Value:
    return _where_negative(b, call_llvm(b, f"ssub.sat.v{LANES}{x.type.element}", x.type, x, y))


def _equal(b: ir.IRBuilder, x: ir.Value, y: ir.Value) -> ir.Value:
    gap = b.xor(x, y)  # 0 alone is not negative, and becomes so when 1 is taken from it
    return _where_negative(b, b.and_(b.xor(gap, gap.type(-1)), b.sub(gap, gap.type(1))))


def _as_bits(b: ir.IRBuilder, mask: ir.Value) -> ir.Value:
    return b.icmp_signed("<", mask, mask.type(0))


_operator(operator.add, ir.IRBuilder.add)
_operator(operator.sub, ir.IRBuilder.sub)
_operator(operator.and_, ir.IRBuilder.and_)
_operator(operator.or_, ir.IRBuilder.or_)
_operator(operator.xor, ir.IRBuilder.xor)
_operator(operator.mul, ir.IRBuilder.mul)
_operator(operator.lshift, ir.IRBuilder.shl)
_operator(operator.rshift, ir.IRBuilder.lshr)
_operator(operator.eq, _equal, _SHORT)
_operator(operator.lt, _less, _SHORT)
_operator(operator.gt, lambda b, x, y: _less(b, y, x), _SHORT)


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
        return b.select(_as_bits(b, args[0]), args[1], _like(b, *args[1:]))

    return row(mask, row, otherwise), emit


def _conversion(kind: types.Type, bits: int, instruction: str) -> Callable[[Row], Row]:
    vector = ir.VectorType(ir.IntType(bits), LANES)

    def typed(_: types.Type, given: types.Type) -> Intrinsic:
        return kind(given), lambda _, b, __, args: getattr(b, instruction)(args[0], vector)

    return intrinsic(typed)


as_16_bits = _conversion(_SHORT, 16, "trunc")
as_32_bits = _conversion(_LONG, 32, "zext")
as_64_bits = _conversion(_WIDE, 64, "zext")


@intrinsic
def ones(_: types.Type, mask: types.Type) -> Intrinsic:
    """1 in these lanes, and 0 in the others."""
    return mask(mask), lambda _, b, __, args: b.lshr(args[0], args[0].type(15))


@intrinsic
def bits_of(_: types.Type, mask: types.Type) -> Intrinsic:
    """A number with a bit for each of these lanes."""
    bits = ir.IntType(LANES)
    return types.int64(mask), lambda _, b, __, args: b.bitcast(_as_bits(b, args[0]), bits)


@intrinsic
def largest(_: types.Type, short_row: types.Type) -> Intrinsic:
    def emit(
        context: BaseContext, b: ir.IRBuilder, signature: Signature, args: Sequence[ir.Value]
    ) -> ir.Value:
        found = call_llvm(b, f"vector.reduce.smax.v{LANES}i16", ir.IntType(16), *args)
        return b.sext(found, ir.IntType(64))

    return types.int64(_SHORT), emit


@intrinsic
def count_bits(_: types.Type, bits: types.Type) -> Intrinsic:
    return types.int64(types.int64), lambda _, b, __, args: b.ctpop(args[0])
