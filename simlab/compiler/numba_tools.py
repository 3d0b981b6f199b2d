"""For the kernels, which work on memory that Python owns."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

# Kernels allocate nothing, so they need no reference counts (`_nrt`).
OPTIONS: dict[str, Any] = {"boundscheck": False, "error_model": "numpy", "_nrt": False}
_WITHOUT_WRAPPERS: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
inlined = numba.njit(forceinline=True, **_WITHOUT_WRAPPERS, **OPTIONS)
called = numba.njit(**_WITHOUT_WRAPPERS, **OPTIONS)


class _Records(types.Type):
    """A pointer to records. An item of numba's own pointer would be a copy."""

    def __init__(self, record: Any) -> None:
        self.record = record
        super().__init__(f"Records({record})")


register_model(_Records)(models.OpaqueModel)


@type_callable(operator.getitem)
def _type_of_a_record(context: Any) -> Any:
    return lambda records, index: records.record if isinstance(records, _Records) else None


@lower_builtin(operator.getitem, _Records, types.Integer)
def _record_at(context: Any, b: Any, signature: Any, args: Any) -> Any:
    records = b.bitcast(args[0], context.get_value_type(signature.return_type))
    return b.gep(records, [context.cast(b, args[1], signature.args[1], types.int64)])


def pointer_to(kind: Any) -> Any:
    """Makes the function that turns an address into a pointer to numpy's `kind` of item."""
    pointer = (_Records if kind.fields else types.CPointer)(numba.from_dtype(kind))

    def typed(_: Any, address: Any) -> Any:
        def emit(context: Any, b: Any, signature: Any, args: Any) -> Any:
            return b.inttoptr(args[0], context.get_value_type(pointer))

        return pointer(types.int64), emit

    return intrinsic(typed)


def picked(
    b: ir.IRBuilder, vector: ir.Value, places: Sequence[int], other: ir.Value | None = None
) -> ir.Value:
    """Places past the end of the vector are those of the other."""
    order = ir.VectorType(ir.IntType(32), len(places))(list(places))
    return b.shuffle_vector(vector, other or vector, order)


def repeated(b: ir.IRBuilder, number: ir.Value, count: int) -> ir.Value:
    first = b.insert_element(ir.VectorType(number.type, count)(None), number, ir.IntType(32)(0))
    return picked(b, first, [0] * count)


@intrinsic
def copy_record(_: Any, target: Any, source: Any) -> Any:
    def emit(context: Any, b: Any, signature: Any, args: Any) -> Any:
        cgutils.raw_memcpy(b, *args, ir.IntType(64)(source.size), 1)
        return context.get_dummy_value()

    return types.none(target, source), emit


@intrinsic
def call(_: Any, address: Any, block: Any, data: Any, lane: Any) -> Any:
    """Compiled code, by its address."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = ir.FunctionType(args[0].type, [arg.type for arg in args[1:]])
        return builder.call(builder.inttoptr(args[0], kind.as_pointer()), args[1:])

    return types.int64(*[types.int64] * 4), emit


def translate(function: Callable[..., int]) -> tuple[str, str]:
    """LLVM's text of a function that takes and returns int64s, and its name in that."""
    arguments = [types.int64] * function.__code__.co_argcount
    compiled = numba.cfunc(types.int64(*arguments), **OPTIONS)(function)
    return compiled.inspect_llvm(), compiled.native_name
