"""A numba type for a row of 32 floats, which LLVM keeps in vector registers.

The operations and their order are fixed, so all processors give the same bits.
"""

import operator
from collections.abc import Callable, Sequence

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.base import BaseContext
from numba.core.typing import Signature
from numba.extending import intrinsic, lower_builtin, type_callable

from simlab.compiler.emitting.machine_code import has_wide_registers
from simlab.compiler.numba_tools import (
    Intrinsic,
    call_llvm,
    picked,
    pointer_to,
    repeated,
    vector_type,
)
from simlab.learn.kernels.memory import UNITS

# A tile is as many rows as stay in registers. Its size changes no result.
TILE = 4 if has_wide_registers() else 2
_VECTOR = ir.VectorType(ir.FloatType(), UNITS)
_INDEX = ir.IntType(32)
floats, integers = pointer_to(np.dtype("f4")), pointer_to(np.dtype("i4"))


ROW = vector_type("Row", _VECTOR)
_TILE = types.UniTuple(ROW, TILE)


def _arithmetic(function: Callable[..., object], instruction: str) -> None:
    type_callable(function)(lambda context: lambda x, y: ROW if x == y == ROW else None)
    lower_builtin(function, ROW, ROW)(lambda _, b, __, args: getattr(b, instruction)(*args))


_arithmetic(operator.add, "fadd")
_arithmetic(operator.sub, "fsub")
_arithmetic(operator.mul, "fmul")


def _place(b: ir.IRBuilder, floats: ir.Value, row: ir.Value) -> ir.Value:
    return b.bitcast(b.gep(floats, [b.mul(row, row.type(UNITS))]), _VECTOR.as_pointer())


@intrinsic
def word_at(_: types.Type, address: types.Type) -> Intrinsic:
    """Loads eight bytes from an address that need not be aligned."""

    def emit(
        context: BaseContext, b: ir.IRBuilder, signature: Signature, args: Sequence[ir.Value]
    ) -> ir.Value:
        return b.load(b.inttoptr(args[0], ir.IntType(64).as_pointer()), align=1)

    return types.int64(types.int64), emit


@intrinsic
def after(_: types.Type, pointer: types.Type, count: types.Type) -> Intrinsic:
    """The pointer, advanced by `count` items."""
    return pointer(pointer, types.int64), lambda _, b, __, args: b.gep(args[0], args[1:])


@intrinsic
def load(_: types.Type, pointer: types.Type, row: types.Type) -> Intrinsic:
    return ROW(pointer, types.int64), lambda _, b, __, args: b.load(_place(b, *args), align=4)


@intrinsic
def store(_: types.Type, pointer: types.Type, row: types.Type, value: types.Type) -> Intrinsic:
    def emit(
        context: BaseContext, b: ir.IRBuilder, signature: Signature, args: Sequence[ir.Value]
    ) -> ir.Value:
        b.store(args[2], _place(b, *args[:2]), align=4)
        return context.get_dummy_value()

    return types.none(pointer, types.int64, ROW), emit


@intrinsic
def prefetch(_: types.Type, pointer: types.Type) -> Intrinsic:
    def emit(
        context: BaseContext, b: ir.IRBuilder, signature: Signature, args: Sequence[ir.Value]
    ) -> ir.Value:
        call_llvm(b, "prefetch.p0", ir.VoidType(), args[0], _INDEX(0), _INDEX(2), _INDEX(1))
        return context.get_dummy_value()

    return types.none(pointer), emit


@intrinsic
def spread(_: types.Type, number: types.Type) -> Intrinsic:
    return ROW(types.float32), lambda _, b, __, args: repeated(b, args[0], UNITS)


def _fused(b: ir.IRBuilder, *rows: ir.Value) -> ir.Value:
    return call_llvm(b, f"fma.v{UNITS}f32", _VECTOR, *rows)


@intrinsic
def multiply_add(_: types.Type, x: types.Type, y: types.Type, z: types.Type) -> Intrinsic:
    """x * y + z, rounded once."""
    return ROW(ROW, ROW, ROW), lambda _, b, __, args: _fused(b, *args)


@intrinsic
def load_tile(_: types.Type, pointer: types.Type, first_row: types.Type) -> Intrinsic:
    def emit(
        context: BaseContext, b: ir.IRBuilder, signature: Signature, args: Sequence[ir.Value]
    ) -> ir.Value:
        places = [b.gep(_place(b, *args), [_INDEX(row)]) for row in range(TILE)]
        return cgutils.pack_array(b, [b.load(place, align=4) for place in places])

    return _TILE(pointer, types.int64), emit


@intrinsic
def store_tile(
    _: types.Type, pointer: types.Type, first_row: types.Type, tile: types.Type
) -> Intrinsic:
    def emit(
        context: BaseContext, b: ir.IRBuilder, signature: Signature, args: Sequence[ir.Value]
    ) -> ir.Value:
        for row, sums in enumerate(cgutils.unpack_tuple(b, args[2])):
            b.store(sums, b.gep(_place(b, *args[:2]), [_INDEX(row)]), align=4)
        return context.get_dummy_value()

    return types.none(pointer, types.int64, _TILE), emit


@intrinsic
def add_products(
    _: types.Type, tile: types.Type, factors: types.Type, step: types.Type, row: types.Type
) -> Intrinsic:
    """Adds factors[r * step] * row to each row r of the tile."""

    def emit(
        context: BaseContext, b: ir.IRBuilder, signature: Signature, args: Sequence[ir.Value]
    ) -> ir.Value:
        tile, factors, step, row = args
        found = []
        for r, sums in enumerate(cgutils.unpack_tuple(b, tile)):
            factor = b.load(b.gep(factors, [b.mul(step, step.type(r))]))
            found.append(_fused(b, repeated(b, factor, UNITS), row, sums))
        return cgutils.pack_array(b, found)

    return _TILE(_TILE, factors, types.int64, ROW), emit


@intrinsic
def transpose(
    _: types.Type, target: types.Type, starts: types.Type, source: types.Type, step: types.Type
) -> Intrinsic:
    """target[starts[j] + i] = source[i * step + j], for i and j below 8."""

    def emit(
        context: BaseContext, b: ir.IRBuilder, signature: Signature, args: Sequence[ir.Value]
    ) -> ir.Value:
        target, starts, source, step = args
        eight = ir.VectorType(ir.FloatType(), 8).as_pointer()
        places = (b.gep(source, [b.mul(step, step.type(i))]) for i in range(8))
        rows = [b.load(b.bitcast(place, eight), align=4) for place in places]
        for bit in 1, 2, 4:  # swaps this bit of the row's number with that of the column's
            first = [j ^ bit | 8 if j & bit else j for j in range(8)]
            for i in (i for i in range(8) if not i & bit):
                x, y = rows[i], rows[i | bit]
                rows[i] = picked(b, x, first, y)
                rows[i | bit] = picked(b, x, [j | bit for j in first], y)
        for j, row in enumerate(rows):
            start = b.load(b.gep(starts, [_INDEX(j)]))
            b.store(row, b.bitcast(b.gep(target, [start]), eight), align=4)
        return context.get_dummy_value()

    return types.none(target, starts, source, types.int64), emit


@intrinsic
def if_above(
    _: types.Type, x: types.Type, y: types.Type, then: types.Type, otherwise: types.Type
) -> Intrinsic:
    def emit(
        context: BaseContext, b: ir.IRBuilder, signature: Signature, args: Sequence[ir.Value]
    ) -> ir.Value:
        return b.select(b.fcmp_ordered(">", *args[:2]), *args[2:])

    return ROW(ROW, ROW, ROW, ROW), emit


@intrinsic
def larger(_: types.Type, x: types.Type, not_negative: types.Type) -> Intrinsic:
    """The maximum, by comparing bits. `if_above` would give a masked store, slow on AMD."""

    def emit(
        context: BaseContext, b: ir.IRBuilder, signature: Signature, args: Sequence[ir.Value]
    ) -> ir.Value:
        bits = [b.bitcast(row, ir.VectorType(_INDEX, UNITS)) for row in args]
        return b.bitcast(b.select(b.icmp_signed(">", *bits), *bits), _VECTOR)

    return ROW(ROW, ROW), emit


@intrinsic
def total(_: types.Type, row: types.Type) -> Intrinsic:
    def emit(
        context: BaseContext, b: ir.IRBuilder, signature: Signature, args: Sequence[ir.Value]
    ) -> ir.Value:
        rest, size = args[0], UNITS
        while size := size // 2:
            rest = b.fadd(picked(b, rest, range(size)), picked(b, rest, range(size, 2 * size)))
        return b.extract_element(rest, _INDEX(0))

    return types.float32(ROW), emit
