"""Decorators, pointers and intrinsics for numba kernels, which work on Python's memory."""

import operator
from collections.abc import Callable, Sequence
from typing import Any, Protocol, Self, SupportsIndex, TypeAlias

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.base import BaseContext
from numba.core.typing import Signature
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

# Kernels allocate nothing, so they need no reference counts (`_nrt`).
OPTIONS: dict[str, object] = {"boundscheck": False, "error_model": "numpy", "_nrt": False}
_WITHOUT_WRAPPERS: dict[str, object] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
inlined = numba.njit(forceinline=True, **_WITHOUT_WRAPPERS, **OPTIONS)
called = numba.njit(**_WITHOUT_WRAPPERS, **OPTIONS)


class Record(Protocol):
    """A numpy record in memory that Python owns. Its dtype has the fields and their types."""

    def __getattr__(self, name: str) -> Any: ...

    def __setattr__(self, name: str, value: object) -> None: ...


class Pointer(Protocol):
    """A pointer to numbers or records. Nothing checks an index."""

    def __getitem__(self, index: SupportsIndex) -> Any: ...

    def __setitem__(self, index: SupportsIndex, value: object) -> None: ...


class Vector(Protocol):
    """Numbers in the processor's registers, such as a row of a network's weights."""

    def __add__(self, other: Self) -> Self: ...

    def __sub__(self, other: Self) -> Self: ...

    def __mul__(self, other: Self) -> Self: ...


# What an intrinsic gives numba: its types, and the function that writes its instructions.
Intrinsic: TypeAlias = tuple[Signature, Callable[..., ir.Value]]


class _Records(types.Type):
    """A pointer to records. An item of numba's own pointer would be a copy."""

    def __init__(self, record: types.Record) -> None:
        self.record = record
        super().__init__(f"Records({record})")


register_model(_Records)(models.OpaqueModel)


@type_callable(operator.getitem)
def _type_of_a_record(context: BaseContext) -> Callable[..., object]:
    return lambda records, index: records.record if isinstance(records, _Records) else None


@lower_builtin(operator.getitem, _Records, types.Integer)
def _record_at(
    context: BaseContext, b: ir.IRBuilder, signature: Signature, args: Sequence[ir.Value]
) -> ir.Value:
    records = b.bitcast(args[0], context.get_value_type(signature.return_type))
    return b.gep(records, [context.cast(b, args[1], signature.args[1], types.int64)])


def pointer_to(kind: Any) -> Any:
    """Makes the function that turns an address into a pointer to numpy's `kind` of item."""
    pointer = (_Records if kind.fields else types.CPointer)(numba.from_dtype(kind))

    def typed(_: types.Type, address: types.Type) -> Intrinsic:
        def emit(
            context: BaseContext, b: ir.IRBuilder, signature: Signature, args: Sequence[ir.Value]
        ) -> ir.Value:
            return b.inttoptr(args[0], context.get_value_type(pointer))

        return pointer(types.int64), emit

    return intrinsic(typed)


def vector_type(name: str, vector: ir.Type) -> types.Type:
    """A numba type whose values are LLVM vectors of this kind."""
    kind = type(name, (types.Type,), {})
    register_model(kind)(lambda manager, own: models.PrimitiveModel(manager, own, vector))
    return kind(name)


def call_llvm(b: ir.IRBuilder, name: str, gives: ir.Type, *args: ir.Value) -> ir.Value:
    """Calls one of LLVM's own functions, such as "fma.v32f32"."""
    kind = ir.FunctionType(gives, [arg.type for arg in args])
    return b.call(cgutils.get_or_insert_function(b.module, kind, f"llvm.{name}"), args)


def picked(
    b: ir.IRBuilder, vector: ir.Value, places: Sequence[int], other: ir.Value | None = None
) -> ir.Value:
    """Picks these places from a vector. Places past its end are those of `other`."""
    order = ir.VectorType(ir.IntType(32), len(places))(list(places))
    return b.shuffle_vector(vector, other or vector, order)


def repeated(b: ir.IRBuilder, number: ir.Value, count: int) -> ir.Value:
    first = b.insert_element(ir.VectorType(number.type, count)(None), number, ir.IntType(32)(0))
    return picked(b, first, [0] * count)


@intrinsic
def copy_record(_: types.Type, target: types.Type, source: types.Type) -> Intrinsic:
    def emit(
        context: BaseContext, b: ir.IRBuilder, signature: Signature, args: Sequence[ir.Value]
    ) -> ir.Value:
        cgutils.raw_memcpy(b, *args, ir.IntType(64)(source.size), 1)
        return context.get_dummy_value()

    return types.none(target, source), emit


@intrinsic
def call(
    _: types.Type, address: types.Type, block: types.Type, data: types.Type, lane: types.Type
) -> Intrinsic:
    """Calls the compiled code at this address."""

    def emit(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: Sequence[ir.Value]
    ) -> ir.Value:
        kind = ir.FunctionType(args[0].type, [arg.type for arg in args[1:]])
        return builder.call(builder.inttoptr(args[0], kind.as_pointer()), args[1:])

    return types.int64(*[types.int64] * 4), emit


def translate(function: Callable[..., int]) -> tuple[str, str]:
    """LLVM's text of a function that takes and returns int64s, and its name in that."""
    arguments = [types.int64] * function.__code__.co_argcount
    compiled = numba.cfunc(types.int64(*arguments), **OPTIONS)(function)
    return compiled.inspect_llvm(), compiled.native_name
