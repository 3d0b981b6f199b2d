"""What Python's operators do with each kind of value. None of these is given an `Either`."""

import dataclasses
import operator
from enum import Enum
from types import FunctionType

from simlab.compiler.emitting import numbers
from simlab.compiler.emitting.numbers import Flag, Number, Operation, Value, is_number, kind_of
from simlab.compiler.library import built_ins, containers, functions, mathematics, ufuncs
from simlab.compiler.refusal import Refusal, lasting_change
from simlab.compiler.values import arithmetic, arrays, sequences, symbols
from simlab.compiler.values.compiler import TEXT, Compiler, Indexed, Text
from simlab.compiler.values.lists import Computed
from simlab.compiler.values.objects import Instance, member_of
from simlab.compiler.values.symbolic import Symbol, bare, is_constant, unnamed

_ON_TEXTS = operator.add, operator.mul, operator.mod
_MIRRORS = {"lt": "gt", "gt": "lt", "le": "ge", "ge": "le", "eq": "eq", "ne": "ne"}


def truth(c: Compiler, value: Value) -> Flag:
    if is_number(bare(value)):
        return numbers.is_true(c.b, bare(value))
    if arrays.is_numpy(value):
        return c.truth(c.invoke(value, "item"))
    if isinstance(value, Symbol):
        return symbols.mapped(c, bool, value)
    if isinstance(value, Text):
        raise Refusal(f"compiled code cannot test {value.noun}")
    if isinstance(value, Instance):
        for name in "__bool__", "__len__":
            if hasattr(value.kind, name):
                return c.truth(c.invoke(value, name))
    if isinstance(value, Indexed):
        return numbers.is_true(c.b, value.length(c))
    return c.fold(bool, value)


def unary(c: Compiler, operation: Operation, x: Value) -> Value:
    x = unnamed(x)
    if arrays.is_numpy(x):
        return c.call(ufuncs.OF_OPERATOR[operation], x)
    if is_constant(x):
        return c.fold(operation, x, may_fail=True)
    if not is_number(x):
        return c.invoke(x, f"__{operation.__name__}__")
    if operation is operator.invert:
        return c.operate(operator.xor, x, -1)
    if operation is operator.neg and kind_of(x) is not float:
        return c.operate(operator.sub, 0, x)
    return c.operate(operator.mul, x, operation(1))


def binary(c: Compiler, operation: Operation, x: Value, y: Value, in_place: bool) -> Value:
    if is_number(x) and is_number(y):
        return _on_numbers(c, operation, x, y)
    if symbols.can_map(x, y) and not isinstance(x, list) and not isinstance(y, list):
        return symbols.mapped(c, operation, x, y)
    has_a_text = any(isinstance(each, Text | str) for each in (x, y)) and not _is_list(x)
    if has_a_text and operation in _ON_TEXTS and not is_constant((x, y)):
        return TEXT
    name = operation.__name__.strip("_")
    repeats = operation is operator.mul and any(map(_is_list, (x, y)))
    if repeats and any(is_number(bare(each)) for each in (x, y)):
        x, y = bare(x), bare(y)
    if arrays.is_numpy(x) or arrays.is_numpy(y):
        return ufuncs.operate(c, operation, x, y, in_place)
    if in_place and _offers(x, f"__i{name}__"):
        return c.invoke(x, f"__i{name}__", y)
    if in_place and is_constant(x) and hasattr(x, f"__i{name}__"):
        raise lasting_change(f"a {type(x).__name__}")
    for owner, method, other in (x, f"__{name}__", y), (y, f"__r{name}__", x):
        if _offers(owner, method):
            return _answer(c.invoke(owner, method, other))
    if is_constant(x) and is_constant(y):
        return c.fold(operation, x, y, may_fail=True)
    if x is None or y is None:
        c.fail(TypeError, "calculates with None")
    return c.refuse_if(True, "compiled code cannot calculate with these values")


def _is_list(value: Value) -> bool:
    return sequences.is_sequence(value) and not arrays.is_numpy(value)


def _on_numbers(c: Compiler, operation: Operation, x: Value, y: Value) -> Value:
    if operation is operator.pow:
        return mathematics.power(c, x, y)
    if operation is operator.matmul:
        c.fail(TypeError, "uses @ on numbers")
    if not isinstance(x, Number) and not isinstance(y, Number):
        return c.fold(operation, x, y, may_fail=True)
    if operation in (operator.floordiv, operator.mod) and float in (kind_of(x), kind_of(y)):
        quotient, rest = c.call(functions.real_divmod, x, y)
        found = rest if operation is operator.mod else quotient
        sizes = [size for size in map(numbers.whole_size, (x, y)) if size is not None]
        if len(sizes) < 2:
            return found
        arithmetic.require_exact(c, x, y)
        return arithmetic.perhaps_whole(c, found, min(max(sizes), numbers.EXACT_IN_A_FLOAT))
    return arithmetic.calculate(c, operation, x, y)


def _offers(owner: Value, method: str) -> bool:
    member = member_of(owner.kind, method) if isinstance(owner, Instance) else None
    if isinstance(member, FunctionType) and not member.__code__.co_filename.startswith("<string"):
        return True  # and no dataclass wrote it
    return built_ins.method_of(owner, method) is not None


def _answer(value: Value) -> Value:
    if value is NotImplemented:
        raise Refusal("compiled code has no NotImplemented")
    return value


def compare(c: Compiler, test: Operation, x: Value, y: Value) -> Value:
    if is_number(x) and is_number(y):
        if float in (kind_of(x), kind_of(y)) and all(map(_may_be_large, (x, y))):
            arithmetic.require_exact(c, x, y)
        return numbers.compare(c.b, test, x, y)
    if isinstance(x, Symbol) or isinstance(y, Symbol):
        return _with_a_symbol(c, test, x, y)
    texts = [each for each in (x, y) if isinstance(each, str) and not c.symbols.is_declared(each)]
    if texts and any(is_number(bare(each)) for each in (x, y)):
        raise Refusal("a number is compared with a text; options and colours are numbers", True)
    name = test.__name__
    for owner, method, other in (x, f"__{name}__", y), (y, f"__{_MIRRORS[name]}__", x):
        if isinstance(owner, Instance) and _offers(owner, method):
            return _answer(c.invoke(owner, method, other))
    if (arrays.is_numpy(x) or arrays.is_numpy(y)) and x is not None and y is not None:
        return c.call(ufuncs.OF_OPERATOR[test], x, y)
    if is_constant(x) and is_constant(y):
        return c.fold(test, x, y, may_fail=True)
    if test in (operator.eq, operator.ne) and (fields := _compared_fields(x, y)):
        return c.compare(test, *(tuple(c.attribute(each, f) for f in fields) for each in (x, y)))
    kinds = [_kind_to_compare(c, each) for each in (x, y)]
    if None in kinds and "None" not in kinds:
        c.refuse_if(True, "compiled code cannot compare these objects")
    if kinds[0] == kinds[1]:
        return c.call(containers.COMPARISONS[test], x, y)
    if test not in (operator.eq, operator.ne):
        c.fail(TypeError, "compares things that have no order")
    return test is operator.ne


def _with_a_symbol(c: Compiler, test: Operation, x: Value, y: Value) -> Value:
    if isinstance(x, Symbol) and isinstance(y, Symbol):
        return symbols.compared(c, test, x, y)
    if symbols.can_map(x, y):
        return symbols.mapped(c, test, x, y)
    if is_number(x) or is_number(y):  # the symbol is no IntEnum, or it would be a number by now
        if test not in (operator.eq, operator.ne):
            c.fail(TypeError, "compares things that have no order")
        return test is operator.ne
    return c.compare(test, symbols.one_by_one(c, x), symbols.one_by_one(c, y))


def _compared_fields(x: Value, y: Value) -> list[str]:
    """The fields that decide whether two objects of one dataclass are equal."""
    kind, other = (each.kind if isinstance(each, Instance) else type(each) for each in (x, y))
    if kind is not other or not dataclasses.is_dataclass(kind):
        return []
    has_eq = kind.__dataclass_params__.eq  # type: ignore[attr-defined]
    return [field.name for field in dataclasses.fields(kind) if field.compare and has_eq]


def _may_be_large(x: Value) -> bool:
    return isinstance(x, Number) or abs(x) >= numbers.EXACT_IN_A_FLOAT


def _kind_to_compare(c: Compiler, value: Value) -> str | None:
    """Names the value's kind, such as "list". Values of different kinds are never equal."""
    if isinstance(value, tuple | list | Indexed) and not isinstance(value, Computed):
        return "tuple" if sequences.indexed(c, value).is_tuple else "list"
    if is_number(value) or isinstance(value, str):
        return "number" if is_number(value) else "text"
    return "None" if value is None or isinstance(value, Enum) else None


def contains(c: Compiler, values: Value, value: Value) -> Flag:
    if symbols.can_map(values, value):
        return symbols.mapped(c, operator.contains, values, value)
    return c.truth(c.invoke(symbols.one_by_one(c, values), "__contains__", value))


def are_identical(c: Compiler, x: Value, y: Value) -> Flag:
    if x is y or (is_constant(x) and is_constant(y) and not isinstance(x, tuple)):
        return x is y
    if symbols.can_map(x, y):
        left, right = (
            each.constants.values() if isinstance(each, Symbol) else [each] for each in (x, y)
        )
        if all(isinstance(a, Enum) or type(a) is not type(b) for a in left for b in right):
            return symbols.mapped(c, operator.is_, x, y)
        raise Refusal("`is` compares cards, of which equal ones are alike; use ==")
    x, y = unnamed(x), unnamed(y)
    if is_number(x) and is_number(y) and kind_of(x) is kind_of(y) is bool:
        return numbers.compare(c.b, operator.eq, x, y)
    # Two of these may be different things here, and still one object in Python.
    for is_such in is_number, sequences.is_sequence, arrays.is_numpy, _is_instance:
        if is_such(x) and is_such(y):
            raise Refusal("`is` compares numbers, lists or objects; compare values with ==")
    return False


def _is_instance(value: Value) -> bool:
    return isinstance(value, Instance)
