"""Teaches numba `Lanes`: LLVM vectors, which each processor cuts to the width of its registers."""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.typing.templates import AbstractTemplate, infer_global, signature
from numba.extending import intrinsic, lower_builtin, lower_cast, models, register_model

from simlab.engine.compiler.functions import IMPLEMENTATIONS
from simlab.engine.lanes import LANES


class Vector(types.Type):
    def __init__(self, element: types.Type, count: int = LANES) -> None:
        self.element, self.count = element, count
        self.real = isinstance(element, types.Float)
        self.signed = getattr(element, "signed", False)
        self.bits = getattr(element, "bitwidth", 1)
        scalar = ir.DoubleType() if self.real else ir.IntType(self.bits)
        self.llvm = ir.VectorType(scalar, count)
        super().__init__(f"lanes({element}, {count})")

    @property
    def mask(self) -> "Vector":
        return Vector(types.boolean, self.count)


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, vector.llvm)


def primitive(typer: Callable[..., Any]) -> Any:
    """Implement the primitive of the same name."""
    implementation = intrinsic(prefer_literal=True)(typer)
    IMPLEMENTATIONS[typer.__name__] = implementation
    return implementation


def convert(context: Any, builder: Any, value: Any, source: Any, target: Vector) -> Any:
    """A number or a vector as a vector of the target's type."""
    if not isinstance(source, Vector):
        scalar = context.cast(builder, value, source, target.element)
        blank = target.llvm(ir.Undefined)
        first = builder.insert_element(blank, scalar, cgutils.int32_t(0))
        return builder.shuffle_vector(
            first, blank, ir.VectorType(cgutils.int32_t, target.count)(None)
        )
    if source.real or source.element == target.element:
        assert source.element == target.element, "lanes of floats are never converted"
        return value
    if target.real:
        return (builder.sitofp if source.signed else builder.uitofp)(value, target.llvm)
    if source.bits > target.bits:
        return builder.trunc(value, target.llvm)
    return (builder.sext if source.signed else builder.zext)(value, target.llvm)


@lower_cast(Vector, Vector)
@lower_cast(types.Number, Vector)
@lower_cast(types.IntegerLiteral, Vector)
@lower_cast(types.Boolean, Vector)
@lower_cast(types.BooleanLiteral, Vector)
def _on_assignment(context: Any, builder: Any, source: Any, target: Vector, value: Any) -> Any:
    assert getattr(source, "bits", 0) <= target.bits, "cast lanes before narrowing them"
    return convert(context, builder, value, source, target)


def _common(*operands: Any) -> Vector | None:
    """The widest vector among the operands. Plain numbers take its type."""
    vectors = [operand for operand in operands if isinstance(operand, Vector)]
    if not vectors or not all(
        isinstance(o, Vector | types.Number | types.Boolean) for o in operands
    ):
        return None
    widest = max(vectors, key=lambda vector: (vector.real, vector.bits))
    if widest.bits == 1 and any(isinstance(operand, types.Number) for operand in operands):
        return Vector(types.int8, widest.count)
    return widest


def _compare(builder: Any, symbol: str, kind: Vector, a: Any, b: Any) -> Any:
    if kind.real:
        return (builder.fcmp_unordered if symbol == "!=" else builder.fcmp_ordered)(symbol, a, b)
    return (builder.icmp_signed if kind.signed else builder.icmp_unsigned)(symbol, a, b)


def _define(operation: Any, emit: Callable[..., Any], compares: bool = False) -> None:
    @infer_global(operation)
    class Template(AbstractTemplate):
        def generic(self, args: Any, kws: Any) -> Any:
            kind = _common(*args)
            return kind and signature(kind.mask if compares else kind, *args)

    def lower(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        kind = _common(*sig.args)
        assert kind is not None
        values = [
            convert(context, builder, *pair, kind) for pair in zip(args, sig.args, strict=True)
        ]
        return emit(builder, kind, *values)

    if operation is operator.invert:
        lower_builtin(operation, Vector)(lower)
        return
    lower_builtin(operation, Vector, Vector)(lower)
    for number in (types.Number, types.Boolean):
        lower_builtin(operation, Vector, number)(lower)
        lower_builtin(operation, number, Vector)(lower)


def _define_arithmetic(name: str, instruction: str) -> None:
    def emit(builder: Any, kind: Vector, a: Any, b: Any) -> Any:
        assert kind.bits > 1 or name in ("and", "or", "xor"), "cast masks before adding them"
        chosen = "ashr" if instruction == "lshr" and kind.signed else instruction
        return getattr(builder, "f" + chosen if kind.real else chosen)(a, b)

    _define(getattr(operator, f"__{name}__"), emit)
    _define(getattr(operator, f"__i{name}__"), emit)


def _define_comparison(name: str, symbol: str) -> None:
    _define(getattr(operator, name), lambda builder, *rest: _compare(builder, symbol, *rest), True)


_INSTRUCTIONS = {"add": "add", "sub": "sub", "mul": "mul", "lshift": "shl", "rshift": "lshr"}
for _name, _instruction in (_INSTRUCTIONS | {"and": "and_", "or": "or_", "xor": "xor"}).items():
    _define_arithmetic(_name, _instruction)
for _name, _symbol in {
    "eq": "==",
    "ne": "!=",
    "lt": "<",
    "le": "<=",
    "gt": ">",
    "ge": ">=",
}.items():
    _define_comparison(_name, _symbol)
_define(operator.invert, lambda builder, kind, a: builder.xor(a, kind.llvm([-1] * kind.count)))


def _llvm_intrinsic(builder: Any, name: str, returns: Any, value: Any) -> Any:
    full_name = f"llvm.{name}.v{value.type.count}{value.type.element}"
    kind = ir.FunctionType(returns, [value.type])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, full_name), [value])


@primitive
def where(_: Any, mask: Any, if_true: Any, if_false: Any) -> Any:
    plain = types.float64 if isinstance(if_true, types.Float) else types.int8
    kind = _common(if_true, if_false) or Vector(plain)

    def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        yes, no = (convert(context, builder, args[i], sig.args[i], kind) for i in (1, 2))
        return builder.select(args[0], yes, no)

    return (kind(mask, if_true, if_false), emit) if mask == kind.mask else None


def _extreme(symbol: str, a: Any, b: Any) -> Any:
    kind = _common(a, b)
    assert kind is not None

    def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        x, y = (convert(context, builder, args[i], sig.args[i], kind) for i in (0, 1))
        return builder.select(_compare(builder, symbol, kind, x, y), x, y)

    return kind(a, b), emit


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
        return convert(context, builder, args[0], value, kind)

    return kind(value, dtype), emit


@primitive
def reinterpret(_: Any, value: Any, dtype: Any) -> Any:
    element = dtype.instance_type
    kind = Vector(element, value.count * value.bits // element.bitwidth)
    return kind(value, dtype), lambda _, builder, sig, args: builder.bitcast(args[0], kind.llvm)


@primitive
def counting(_: Any, dtype: Any, count: Any) -> Any:
    kind = Vector(dtype.instance_type, count.literal_value)
    return kind(dtype, count), lambda *_: kind.llvm(list(range(kind.count)))


@primitive
def bit_count(_: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        return _llvm_intrinsic(builder, "ctpop", value.llvm, args[0])

    return value(value), emit


def _reduction(name: str, value: Vector, returns: Any) -> Any:
    def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        found = _llvm_intrinsic(builder, f"vector.reduce.{name}", value.llvm.element, args[0])
        return context.cast(builder, found, value.element, returns)

    return returns(value), emit


@primitive
def any_lane(_: Any, mask: Any) -> Any:
    return _reduction("or", mask, types.boolean)


@primitive
def lowest(_: Any, value: Any) -> Any:
    return _reduction("smin", value, types.int64)


@primitive
def highest(_: Any, value: Any) -> Any:
    return _reduction("smax", value, types.int64)
