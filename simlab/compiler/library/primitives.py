"""The few operations that `functions.py` and `containers.py` are built from."""

import operator
from collections.abc import Callable
from enum import Enum

from simlab.compiler.emitting import numbers
from simlab.compiler.emitting.numbers import Operation, Value, is_number, kind_of, span
from simlab.compiler.refusal import Refusal, lasting_change
from simlab.compiler.values import arithmetic, memory, sequences
from simlab.compiler.values.arithmetic import on_float
from simlab.compiler.values.compiler import Builtin, Compiler, Indexed
from simlab.compiler.values.lists import List
from simlab.compiler.values.objects import Instance
from simlab.compiler.values.symbolic import Marker, apart

_CONTAINERS = f"{__package__}.containers"  # which imports this file
NOTHING: Value = Marker("nothing so far")


def primitive(write: Callable[..., Value]) -> Value:
    return Builtin(write, takes_scalars=True)


def _whole_primitive(write: Callable[..., Value]) -> Value:
    return Builtin(write, takes_scalars=True, takes_either=True)


@primitive
def refuse(c: Compiler, reason: str) -> None:
    c.refuse_if(True, reason)


@_whole_primitive
def settled(c: Compiler, value: Value, default: Value) -> Value:
    """Replaces NOTHING with the default, so that later code need not allow for NOTHING."""
    is_nothing, rest = apart(value, NOTHING)
    return rest if default is NOTHING else c.choose(is_nothing, default, rest)


@primitive
def extreme(c: Compiler, which: Operation, first: Value, second: Value) -> Value:
    if is_number(first) and is_number(second) and not isinstance(first, Enum):
        return numbers.extreme(c.b, which, first, second)
    is_beyond = c.compare(operator.gt if which is max else operator.lt, second, first)
    return c.choose(c.truth(is_beyond), second, first)


@primitive
def bits_in(c: Compiler, x: Value) -> int:
    """The most bits that a number of 0 or more can have here, as a constant."""
    return span(x)[1].bit_length()


# Lists.


@primitive
def room(c: Compiler, values: Value) -> int:
    """The most items that a list can have here, as a constant."""
    return span(sequences.indexed(c, values).length(c))[1]


@primitive
def is_tuple(c: Compiler, values: Value) -> bool:
    return sequences.indexed(c, values).is_tuple


repeatable = primitive(sequences.repeatable)


@primitive
def unordered(c: Compiler, values: Value) -> Value:
    """Gives a set's members as a list, for loops whose order makes no difference."""
    is_set = isinstance(values, Instance) and values.kind.__module__ == _CONTAINERS
    return values.attributes.get("members", values) if is_set else values


def _resizable(c: Compiler, values: Value) -> Indexed:
    sequence = sequences.changeable(c, values)
    c.resized.append(sequence.form())
    return sequence


@_whole_primitive
def append(c: Compiler, values: Value, value: Value) -> None:
    _resizable(c, values).append(c, value)


@primitive
def shorten(c: Compiler, values: Value, length: Value) -> None:
    _resizable(c, values).shorten(c, length)


@primitive
def replace_all(c: Compiler, values: Value, items: List) -> None:
    sequence = _resizable(c, values)
    if isinstance(sequence, List):
        c.variables[sequence, None] = items.contents(c)
    elif not isinstance(sequence, memory.Stored):
        raise lasting_change("a list")
    elif len(sequence.index) + 1 < len(sequence.cells.shape):
        raise Refusal(f"the lists in {sequence.noun} are moved in place; assign a new list to it")
    else:
        memory.fill(c, sequence.cells, sequence.place(c), items)


# Floats.


@primitive
def is_float(c: Compiler, x: Value) -> bool:
    """Whether the compiler holds x as a plain float, and not as one of numpy's."""
    return is_number(x) and kind_of(x) is float


@primitive
def floor(c: Compiler, x: Value) -> Value:
    return arithmetic.perhaps_whole(c, on_float(c, "floor", x), numbers.whole_size(x))


@primitive
def rint(c: Compiler, x: Value) -> Value:
    return arithmetic.perhaps_whole(c, on_float(c, "rint", x), numbers.whole_size(x))


@primitive
def as_whole_as(c: Compiler, model: Value, x: Value) -> Value:
    """Marks the float x as perhaps an int in Python, if the model is marked so."""
    size = numbers.whole_size(model)
    return (
        x if size is None or kind_of(x) is not float else arithmetic.perhaps_whole(c, x, 2 * size)
    )


@primitive
def fmod(c: Compiler, x: Value, y: Value) -> Value:
    return arithmetic.from_libm(c, "fmod", x, y)


@primitive
def rounding_error(c: Compiler, x: Value, y: Value) -> Value:
    """The exact product minus the rounded `x * y`."""
    return on_float(c, "fma", x, y, c.operate(operator.mul, c.operate(operator.mul, x, y), -1))
