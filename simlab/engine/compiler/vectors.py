"""Teaches numba `Lanes`: LLVM vectors, which each processor cuts to the width of its registers.

A value is a pair of half-width vectors. Without AVX-512, LLVM takes a mask of 64 lanes apart into
64 scalars whenever it outlives a basic block, which makes a kernel several times slower.
"""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.typing.templates import AbstractTemplate, infer_global, signature
from numba.extending import intrinsic, lower_builtin, lower_cast, models, register_model

from simlab.engine.compiler.functions import IMPLEMENTATIONS
from simlab.engine.lanes import LANES

_ARITHMETIC = {"add": "add", "sub": "sub", "mul": "mul", "lshift": "shl", "rshift": "lshr"}
_LOGIC = {"and": "and_", "or": "or_", "xor": "xor"}
_COMPARISONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}


class Vector(types.Type):
    def __init__(self, element: types.Type, count: int = LANES) -> None:
        self.element, self.count = element, count
        self.real = isinstance(element, types.Float)
        self.signed = getattr(element, "signed", False)
        self.bits = getattr(element, "bitwidth", 1)
        self.half = ir.VectorType(
            ir.DoubleType() if self.real else ir.IntType(self.bits), count // 2
        )
        super().__init__(f"lanes({element}, {count})")

    @property
    def mask(self) -> "Vector":
        return Vector(types.boolean, self.count)


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, ir.ArrayType(vector.half, 2))


def halves(builder: Any, value: Any) -> list[Any]:
    return cgutils.unpack_tuple(builder, value, 2)


def by_halves(builder: Any, emit: Callable[..., Any], *values: Any) -> Any:
    pairs = zip(*(halves(builder, value) for value in values), strict=True)
    return cgutils.pack_array(builder, [emit(*operands) for operands in pairs])


def primitive(typer: Callable[..., Any]) -> Any:
    """Implement the primitive of the same name."""
    implementation = intrinsic(prefer_literal=True)(typer)
    IMPLEMENTATIONS[typer.__name__] = implementation
    return implementation


def _convert(context: Any, builder: Any, value: Any, source: Any, target: Vector) -> Any:
    """A number or a vector as a vector of the target's type."""
    if not isinstance(source, Vector):
        scalar, blank = context.cast(builder, value, source, target.element), target.half(None)
        first = builder.insert_element(blank, scalar, cgutils.int32_t(0))
        everywhere = ir.VectorType(cgutils.int32_t, target.half.count)(None)
        return cgutils.pack_array(builder, [builder.shuffle_vector(first, blank, everywhere)] * 2)
    if source.element == target.element:
        return value
    assert not source.real, "lanes of floats are never converted"
    if target.real:
        instruction = builder.sitofp if source.signed else builder.uitofp
    elif source.bits > target.bits:
        instruction = builder.trunc
    else:
        instruction = builder.sext if source.signed else builder.zext
    return by_halves(builder, lambda half: instruction(half, target.half), value)


@lower_cast(Vector, Vector)
@lower_cast(types.Number, Vector)
@lower_cast(types.IntegerLiteral, Vector)
@lower_cast(types.Boolean, Vector)
@lower_cast(types.BooleanLiteral, Vector)
def _on_assignment(context: Any, builder: Any, source: Any, target: Vector, value: Any) -> Any:
    assert getattr(source, "bits", 0) <= target.bits, "cast lanes before narrowing them"
    return _convert(context, builder, value, source, target)


def _common(*operands: Any) -> Vector | None:
    """The widest vector among the operands. Plain numbers take its type."""
    vectors = [operand for operand in operands if isinstance(operand, Vector)]
    numbers = [operand for operand in operands if isinstance(operand, types.Number)]
    flags = [operand for operand in operands if isinstance(operand, types.Boolean)]
    if not vectors or len(vectors + numbers + flags) < len(operands):
        return None
    widest = max(vectors, key=lambda vector: (vector.real, vector.bits))
    return Vector(types.int8, widest.count) if widest.bits == 1 and numbers else widest


def _lanewise(emit: Callable[..., Any], context: Any, builder: Any, sig: Any, args: Any) -> Any:
    kind = _common(*sig.args)
    assert kind is not None
    values = [_convert(context, builder, *pair, kind) for pair in zip(args, sig.args, strict=True)]
    return by_halves(builder, partial(emit, builder, kind), *values)


def _compare(symbol: str, builder: Any, kind: Vector, a: Any, b: Any) -> Any:
    if kind.real:
        return (builder.fcmp_unordered if symbol == "!=" else builder.fcmp_ordered)(symbol, a, b)
    return (builder.icmp_signed if kind.signed else builder.icmp_unsigned)(symbol, a, b)


def _calculate(instruction: str, builder: Any, kind: Vector, a: Any, b: Any) -> Any:
    assert kind.bits > 1 or instruction in _LOGIC.values(), "cast masks before adding them"
    if instruction == "lshr" and kind.signed:
        instruction = "ashr"
    return getattr(builder, "f" + instruction if kind.real else instruction)(a, b)


def _invert(builder: Any, kind: Vector, a: Any) -> Any:
    return builder.xor(a, kind.half([-1] * kind.half.count))


def _define(name: str, emit: Callable[..., Any]) -> None:
    operation = getattr(operator, f"__{name}__")

    @infer_global(operation)
    class Template(AbstractTemplate):
        def generic(self, args: Any, kws: Any) -> Any:
            kind = _common(*args)
            return kind and signature(kind.mask if name in _COMPARISONS else kind, *args)

    def lower(*arguments: Any) -> Any:
        return _lanewise(emit, *arguments)

    lower_builtin(operation, types.VarArg(Vector))(lower)
    for number in (types.Number, types.Boolean):
        lower_builtin(operation, Vector, number)(lower)
        lower_builtin(operation, number, Vector)(lower)


for _name, _instruction in (_ARITHMETIC | _LOGIC).items():
    _define(_name, partial(_calculate, _instruction))
    _define("i" + _name, partial(_calculate, _instruction))
for _name, _symbol in _COMPARISONS.items():
    _define(_name, partial(_compare, _symbol))
_define("invert", _invert)


@primitive
def where(_: Any, mask: Any, if_true: Any, if_false: Any) -> Any:
    plain = types.float64 if isinstance(if_true, types.Float) else types.int8
    kind = _common(if_true, if_false) or Vector(plain)

    def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        yes, no = (_convert(context, builder, args[i], sig.args[i], kind) for i in (1, 2))
        return by_halves(builder, builder.select, args[0], yes, no)

    return (kind(mask, if_true, if_false), emit) if mask == kind.mask else None


def _extreme(symbol: str, a: Any, b: Any) -> Any:
    def emit(builder: Any, kind: Vector, x: Any, y: Any) -> Any:
        return builder.select(_compare(symbol, builder, kind, x, y), x, y)

    return signature(_common(a, b), a, b), partial(_lanewise, emit)


@primitive
def maximum(_: Any, a: Any, b: Any) -> Any:
    return _extreme(">", a, b)


@primitive
def minimum(_: Any, a: Any, b: Any) -> Any:
    return _extreme("<", a, b)


@primitive
def cast(_: Any, value: Any, dtype: Any) -> Any:
    kind = Vector(dtype.instance_type, getattr(value, "count", LANES))

    def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        return _convert(context, builder, args[0], value, kind)

    return kind(value, dtype), emit


@primitive
def reinterpret(_: Any, value: Any, dtype: Any) -> Any:
    element = dtype.instance_type
    kind = Vector(element, value.count * value.bits // element.bitwidth)

    def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        return by_halves(builder, lambda half: builder.bitcast(half, kind.half), args[0])

    return kind(value, dtype), emit


@primitive
def counting(_: Any, dtype: Any, count: Any) -> Any:
    kind = Vector(dtype.instance_type, count.literal_value)
    numbers, middle = list(range(kind.count)), kind.half.count

    def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        return cgutils.pack_array(
            builder, [kind.half(numbers[:middle]), kind.half(numbers[middle:])]
        )

    return kind(dtype, count), emit


def _llvm_intrinsic(builder: Any, name: str, returns: Any, value: Any) -> Any:
    full_name = f"llvm.{name}.v{value.type.count}{value.type.element}"
    kind = ir.FunctionType(returns, [value.type])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, full_name), [value])


@primitive
def bit_count(_: Any, value: Any) -> Any:
    def emit(builder: Any, kind: Vector, half: Any) -> Any:
        return _llvm_intrinsic(builder, "ctpop", kind.half, half)

    return value(value), partial(_lanewise, emit)


def _reduction(name: str, symbol: str, value: Vector, returns: Any) -> Any:
    def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        x, y = halves(builder, args[0])
        joined = builder.select(_compare(symbol, builder, value, x, y), x, y)
        found = _llvm_intrinsic(builder, f"vector.reduce.{name}", value.half.element, joined)
        return context.cast(builder, found, value.element, returns)

    return returns(value), emit


@primitive
def any_lane(_: Any, mask: Any) -> Any:
    return _reduction("or", ">", mask, types.boolean)


@primitive
def lowest(_: Any, value: Any) -> Any:
    return _reduction("smin", "<", value, types.int64)


@primitive
def highest(_: Any, value: Any) -> Any:
    return _reduction("smax", ">", value, types.int64)
