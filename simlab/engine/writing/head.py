"""How compiled code reads and writes the head of its block, and calls the kernel."""

import operator
from dataclasses import replace

from simlab.compiler.emitting import numbers
from simlab.compiler.emitting.builder import Reg, literal
from simlab.compiler.emitting.numbers import Value, as_reg
from simlab.compiler.values import memory
from simlab.compiler.values.compiler import Compiler
from simlab.compiler.values.flow import BLOCK
from simlab.compiler.values.memory import Cells
from simlab.engine.block import HEAD, INTERRUPTED, OFFSETS

_HEAD = replace(BLOCK, is_fixed=True)


def _address(c: Compiler, name: str, *index: Value) -> Reg:
    flat: Value = 0
    for size, position in zip(HEAD[name].shape, index, strict=True):
        flat = c.operate(operator.add, c.operate(operator.mul, flat, size), position)
    start = c.b.op("ptr", f"getelementptr i8, {{0}}, i64 {OFFSETS[name]}", _HEAD)
    return c.b.op("ptr", "getelementptr i64, {0}, {1}", start, as_reg(c.b, flat, int, False))


def head_word(c: Compiler, name: str, *index: Value, type: str = "i64") -> Reg:
    """Loads a word of the head that does not change while this code runs."""
    return c.b.op(type, f"load {type}, {{0}}", _address(c, name, *index))


def head_number(c: Compiler, most: int, name: str, *index: Value) -> Value:
    return numbers.whole(c.b, head_word(c, name, *index), 0, most)


def set_head(c: Compiler, name: str, value: Value) -> None:
    reg = value if isinstance(value, Reg) else as_reg(c.b, value, int, False)
    c.b.do("store {0}, {1}", reg, _address(c, name))


def hand_over(c: Compiler, cells: Cells, value: Value, *index: Value) -> None:
    """Writes a value for other code to read, in all lanes whatever the mask."""
    mask, c.mask = c.mask, True
    memory.write(c, cells, index, value)
    c.mask = mask
    memory.forget(c, cells)


def call_kernel(c: Compiler, offset: int, event: int) -> None:
    """Calls the pile kernel, or the search in its place, on the memory at this offset."""
    b = c.b
    c.effects += 1
    b.deeds += 1
    code, data = (head_word(c, name, type="ptr") for name in ("kernel", "kernel_data"))
    start = b.op("ptr", f"getelementptr i8, {{0}}, i64 {offset}", _HEAD)
    is_done = b.call_address(code, start, data, literal("i64", event))
    with b.rarely(b.op("i1", "icmp ne {0}, 0", is_done)):
        b.block.end = f"ret i64 {INTERRUPTED}"
    memory.let_go(c)
