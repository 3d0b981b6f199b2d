"""A numba type for a row of 32 floats, which LLVM keeps in vector registers.

Each operation is rounded by itself and in a fixed order, so all processors give the same bits.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from simlab.learn.kernels.memory import UNITS

_VECTOR = ir.VectorType(ir.FloatType(), UNITS)
_INDEX = ir.IntType(32)


class _Row(types.Type):
    pass


ROW = _Row("Row")
register_model(_Row)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _arithmetic(function: Any, instruction: str) -> None:
    type_callable(function)(lambda context: lambda x, y: ROW if x == y == ROW else None)
    lower_builtin(function, ROW, ROW)(lambda _, b, __, args: getattr(b, instruction)(*args))


_arithmetic(operator.add, "fadd")
_arithmetic(operator.sub, "fsub")
_arithmetic(operator.mul, "fmul")


def _picked(b: Any, row: Any, places: Any) -> Any:
    return b.shuffle_vector(row, row, ir.VectorType(_INDEX, len(places))(list(places)))


def _place(b: Any, floats: Any, row: Any) -> Any:
    return b.bitcast(b.gep(floats, [b.mul(row, row.type(UNITS))]), _VECTOR.as_pointer())


@intrinsic
def floats(_: Any, address: Any) -> Any:
    def emit(context: Any, b: Any, signature: Any, args: Any) -> Any:
        return b.inttoptr(args[0], ir.FloatType().as_pointer())

    return types.CPointer(types.float32)(types.int64), emit


@intrinsic
def integers(_: Any, address: Any) -> Any:
    def emit(context: Any, b: Any, signature: Any, args: Any) -> Any:
        return b.inttoptr(args[0], _INDEX.as_pointer())

    return types.CPointer(types.int32)(types.int64), emit


@intrinsic
def word_at(_: Any, address: Any) -> Any:
    """Eight bytes, wherever they start."""

    def emit(context: Any, b: Any, signature: Any, args: Any) -> Any:
        return b.load(b.inttoptr(args[0], ir.IntType(64).as_pointer()), align=1)

    return types.int64(types.int64), emit


@intrinsic
def address(_: Any, pointer: Any) -> Any:
    return types.int64(pointer), lambda _, b, __, args: b.ptrtoint(args[0], ir.IntType(64))


@intrinsic
def retyped(_: Any, address: Any) -> Any:
    """An address as `numba.carray` wants it."""

    def emit(context: Any, b: Any, signature: Any, args: Any) -> Any:
        return b.inttoptr(args[0], ir.IntType(8).as_pointer())

    return types.voidptr(types.int64), emit


@intrinsic
def after(_: Any, pointer: Any, count: Any) -> Any:
    """The pointer, so many floats on."""
    return pointer(pointer, types.int64), lambda _, b, __, args: b.gep(args[0], args[1:])


@intrinsic
def load(_: Any, pointer: Any, row: Any) -> Any:
    return ROW(pointer, types.int64), lambda _, b, __, args: b.load(_place(b, *args), align=4)


@intrinsic
def store(_: Any, pointer: Any, row: Any, value: Any) -> Any:
    def emit(context: Any, b: Any, signature: Any, args: Any) -> Any:
        b.store(args[2], _place(b, *args[:2]), align=4)
        return context.get_dummy_value()

    return types.none(pointer, types.int64, ROW), emit


@intrinsic
def prefetch(_: Any, pointer: Any) -> Any:
    def emit(context: Any, b: Any, signature: Any, args: Any) -> Any:
        kind = ir.FunctionType(ir.VoidType(), [args[0].type, _INDEX, _INDEX, _INDEX])
        function = cgutils.get_or_insert_function(b.module, kind, "llvm.prefetch.p0")
        b.call(function, [args[0], _INDEX(0), _INDEX(2), _INDEX(1)])
        return context.get_dummy_value()

    return types.none(pointer), emit


@intrinsic
def spread(_: Any, number: Any) -> Any:
    def emit(context: Any, b: Any, signature: Any, args: Any) -> Any:
        return _picked(b, b.insert_element(_VECTOR(None), args[0], _INDEX(0)), [0] * UNITS)

    return ROW(types.float32), emit


@intrinsic
def if_above(_: Any, x: Any, y: Any, then: Any, otherwise: Any) -> Any:
    def emit(context: Any, b: Any, signature: Any, args: Any) -> Any:
        return b.select(b.fcmp_ordered(">", *args[:2]), *args[2:])

    return ROW(ROW, ROW, ROW, ROW), emit


@intrinsic
def larger(_: Any, x: Any, not_negative: Any) -> Any:
    """By their bits. From `if_above`, LLVM would make a masked store, which is slow on AMD."""

    def emit(context: Any, b: Any, signature: Any, args: Any) -> Any:
        bits = [b.bitcast(row, ir.VectorType(_INDEX, UNITS)) for row in args]
        return b.bitcast(b.select(b.icmp_signed(">", *bits), *bits), _VECTOR)

    return ROW(ROW, ROW), emit


@intrinsic
def total(_: Any, row: Any) -> Any:
    def emit(context: Any, b: Any, signature: Any, args: Any) -> Any:
        rest, size = args[0], UNITS
        while size := size // 2:
            rest = b.fadd(_picked(b, rest, range(size)), _picked(b, rest, range(size, 2 * size)))
        return b.extract_element(rest, _INDEX(0))

    return types.float32(ROW), emit
