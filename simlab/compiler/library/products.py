"""numpy's `@`. A large product with a table is a real loop, or compiling would take long."""

import operator
from dataclasses import replace
from functools import reduce

import numpy as np

from simlab.compiler.emitting import numbers
from simlab.compiler.emitting.builder import Reg
from simlab.compiler.emitting.numbers import Value, as_reg
from simlab.compiler.library.array_items import as_array, known
from simlab.compiler.refusal import Refusal
from simlab.compiler.values import arrays
from simlab.compiler.values.arrays import Array, Dtype, cast
from simlab.compiler.values.compiler import Compiler
from simlab.compiler.values.symbolic import is_constant
from simlab.compiler.values.tables import LookupTable

_MOST_WRITTEN_OUT, _MOST_WITHOUT_A_TABLE = 64, 4096  # multiplications
_LOOP = """
define internal void @product(
  ptr %x, ptr %weights, ptr %out, i64 %n, i64 %m, i64 %down, i64 %across
) noinline {{
start:
  br label %column
column:
  %j = phi i64 [0, %start], [%next_j, %summed]
  %top = mul i64 %j, %across
  br label %term
term:
  %i = phi i64 [0, %column], [%next_i, %term]
  %at = phi i64 [%top, %column], [%next_at, %term]
  %sum = phi {v} [zeroinitializer, %column], [%next_sum, %term]
  %its_x = getelementptr {v}, ptr %x, i64 %i
  %factor = load {v}, ptr %its_x, align 8
  %its_weight = getelementptr double, ptr %weights, i64 %at
  %weight = load double, ptr %its_weight, align 1
  %first = insertelement {v} poison, double %weight, i64 0
  %all = shufflevector {v} %first, {v} poison, <{width} x i32> zeroinitializer
  %scaled = fmul {v} %factor, %all
  %next_sum = fadd {v} %sum, %scaled
  %next_i = add i64 %i, 1
  %next_at = add i64 %at, %down
  %more_terms = icmp slt i64 %next_i, %n
  br i1 %more_terms, label %term, label %summed
summed:
  %its_out = getelementptr {v}, ptr %out, i64 %j
  store {v} %next_sum, ptr %its_out, align 8
  %next_j = add i64 %j, 1
  %more_columns = icmp slt i64 %next_j, %m
  br i1 %more_columns, label %column, label %done
done:
  ret void
}}"""


def product(c: Compiler, left: Value, right: Value) -> Value:
    x, y = as_array(c, left), as_array(c, right)
    if not {len(x.shape), len(y.shape)} <= {1, 2}:
        raise Refusal("compiled code has products of vectors and matrices only")
    if x.shape[-1] != y.shape[0]:
        c.fail(ValueError, f"multiplies arrays of the shapes {x.shape} and {y.shape}")
    dtype, shape = arrays.checked(np.result_type(x.dtype, y.dtype)), x.shape[:-1] + y.shape[1:]
    if dtype == np.float32:  # the order of numpy's sums would show in the seventh digit
        raise Refusal("compiled code has no product of two arrays of float32; use float64")
    x = replace(x, places=np.atleast_2d(x.places))
    y = replace(y, places=np.atleast_2d(y.places.T).T)
    steps = x.places.size * y.shape[1]
    is_large = dtype.kind == "f" and steps > _MOST_WRITTEN_OUT
    if is_large and (table := _table_of(c, y)):
        found = _with_table(c, x, *table)
    elif is_large and (table := _table_of(c, replace(x, places=x.places.T))):
        found = _with_table(c, replace(y, places=y.places.T), *table).T
    elif steps > _MOST_WITHOUT_A_TABLE:
        raise Refusal("in a product this large, one side must be a constant array of floats")
    else:
        rows, columns = x.grid(c).tolist(), y.grid(c).T.tolist()
        found = np.array([[_dot(c, r, column, dtype) for column in columns] for r in rows], object)
    return Array.of(found.ravel().tolist(), shape, dtype).unwrapped(c)


def _dot(c: Compiler, row: list[Value], column: list[Value], dtype: Dtype) -> Value:
    terms = [c.operate(operator.mul, *pair) for pair in zip(row, column, strict=True)]
    total = reduce(lambda x, y: c.operate(operator.add, x, y), terms or [0])
    return cast(c, total, dtype, wraps=True)


def _table_of(c: Compiler, matrix: Array) -> tuple[Reg, np.ndarray] | None:
    """The address of the matrix's doubles and its places among them, if all lanes share it."""
    if not is_constant(matrix.offset):
        return None
    if isinstance(matrix.storage, LookupTable):
        is_ready = matrix.storage.dtype == np.float64
        return (matrix.storage.address, matrix.places) if is_ready and not matrix.offset else None
    if isinstance(matrix.storage, np.ndarray) or is_constant(tuple(matrix.numbers(c))):
        weights = np.ascontiguousarray(known(c, matrix), float)
        return LookupTable.of(c, weights).address, np.arange(weights.size).reshape(weights.shape)
    return None


def _with_table(c: Compiler, x: Array, address: Reg, places: np.ndarray) -> np.ndarray:
    b, type, (count, columns) = c.b, c.b.vector("double"), places.shape
    b.declarations["product"] = _LOOP.format(v=type, width=b.width)
    weights = b.op("ptr", f"getelementptr double, {{0}}, i64 {places[0, 0]}", address)
    sizes = count, columns, *(stride // places.itemsize for stride in places.strides)

    def times_table(row: list[Value]) -> list[Value]:
        factors = [as_reg(b, factor, float, True) for factor in row]
        # Like any pure instruction, it is written once, though each option's rating may ask for it.
        name = f"product.{'.'.join(map(str, sizes))}"
        b.declarations.setdefault(name, _wrapper(name, type, sizes))
        out = b.call(f"[{columns} x {type}]", name, weights, *factors)
        c.effects += 1
        return [numbers.real(b.op(type, f"extractvalue {{0}}, {at}", out)) for at in range(columns)]

    return np.array([times_table(row) for row in x.grid(c).tolist()], object)


def _wrapper(name: str, type: str, sizes: tuple[int, ...]) -> str:
    """The text of a function around `@product` that passes factors and sums as values."""
    count, result = sizes[0], f"[{sizes[1]} x {type}]"
    parameters = ", ".join(f"{type} %x{at}" for at in range(count))
    lines = [f"define internal {result} @{name}(ptr %weights, {parameters}) noinline {{"]
    lines += [f"%x = alloca [{count} x {type}], align 64", f"%out = alloca {result}, align 64"]
    for at in range(count):
        lines.append(f"%at{at} = getelementptr {type}, ptr %x, i64 {at}")
        lines.append(f"store {type} %x{at}, ptr %at{at}, align 8")
    given = ", ".join(f"i64 {size}" for size in sizes)
    lines.append(f"call void @product(ptr %x, ptr %weights, ptr %out, {given})")
    return "\n".join(
        [*lines, f"%sums = load {result}, ptr %out, align 8", f"ret {result} %sums }}"]
    )
