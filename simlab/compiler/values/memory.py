"""Numbers that are kept in a block of memory, one for each lane, side by side."""

import functools
import itertools
import math
import operator
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from simlab.compiler.emitting import numbers
from simlab.compiler.emitting.builder import Reg, bits_of, element_of
from simlab.compiler.emitting.machine_code import has_wide_registers
from simlab.compiler.emitting.numbers import (
    LANES,
    Number,
    Value,
    as_reg,
    both,
    compare,
    kind_of,
    span,
    varies,
)
from simlab.compiler.refusal import Refusal
from simlab.compiler.values import sequences
from simlab.compiler.values.arithmetic import calculate
from simlab.compiler.values.compiler import Compiler, Indexed
from simlab.compiler.values.flow import BLOCK, FIRST_LANE, LANE_IN_PLAY
from simlab.compiler.values.lists import List
from simlab.compiler.values.symbolic import UNSET, Either, Unusable, bare, clock, made_of, parts_of

_MOST_SELECTED = 44  # bytes for each lane; with more to choose from, each lane fetches its own
_SCATTERED = """
define internal {result} @{name}(ptr %base, <{n} x i32> %where, <{n} x i8> %mask{given}) noinline {{
  %places = alloca <{n} x i32>
  %offsets = alloca <{n} x i32>
  %numbers = alloca <{n} x {t}>
  store <{n} x i32> %where, ptr %places
  store <{n} x {t}> {numbers}, ptr %numbers
  %on = icmp slt <{n} x i8> %mask, zeroinitializer
  %lanes = bitcast <{n} x i1> %on to i{n}
  %none = icmp eq i{n} %lanes, 0
  br i1 %none, label %done, label %look
look:
  %lowest = call i{n} @llvm.cttz.i{n}(i{n} %lanes, i1 true)
  %its = getelementptr i32, ptr %places, i{n} %lowest
  %common = load i32, ptr %its
  %one = insertelement <{n} x i32> poison, i32 %common, i64 0
  %all = shufflevector <{n} x i32> %one, <{n} x i32> poison, <{n} x i32> zeroinitializer
  %differs = icmp ne <{n} x i32> %where, %all
  %different = bitcast <{n} x i1> %differs to i{n}
  %strays = and i{n} %different, %lanes
  %together = icmp eq i{n} %strays, 0
  br i1 %together, label %at_once, label %apart
apart:
  %rows = mul <{n} x i32> %where, splat (i32 {lanes})
  %cells = add <{n} x i32> %rows, <{each}>
  store <{n} x i32> %cells, ptr %offsets
  br label %each
at_once:
  %row = getelementptr [{lanes} x {t}], ptr %base, i32 %common
  %old = load <{n} x {t}>, ptr %row, align 1
  {at_once}
each:
  %left = phi i{n} [%lanes, %apart], [%rest, %each]
  %lane = call i{n} @llvm.cttz.i{n}(i{n} %left, i1 true)
  %at = getelementptr i32, ptr %offsets, i{n} %lane
  %place = load i32, ptr %at
  %cell = getelementptr {t}, ptr %base, i32 %place
  %own = getelementptr {t}, ptr %numbers, i{n} %lane
  %number = load {t}, ptr {source}
  store {t} %number, ptr {target}
  %less = sub i{n} %left, 1
  %rest = and i{n} %left, %less
  %more = icmp ne i{n} %rest, 0
  br i1 %more, label %each, label %done
done:
  %found = load <{n} x {t}>, ptr %numbers
  ret <{n} x {t}> %found
}}"""
# By arithmetic, for the reason given in `_merged`.
_BLENDED = """%wide = sext <{n} x i1> %on to {bits}
  %before = bitcast {type} %old to {bits}
  %after = bitcast {type} %given to {bits}
  %step = sub {bits} %after, %before
  %change = and {bits} %step, %wide
  %new = add {bits} %before, %change
  store {bits} %new, ptr %row, align 1
  ret {type} %old"""


@dataclass(frozen=True, eq=False)
class Cells:
    """An array of numbers for each lane. Flags are bytes of all ones or all zeros."""

    name: str
    shape: tuple[int, ...]
    offset: int
    kind: type = int
    low: int = 0
    high: int = 1
    guess: str | None = None  # the name of its range, if that may turn out too narrow
    lengths: "Cells | None" = None  # if the innermost lists grow and shrink
    local: Reg | None = None  # their address, if on the stack and not in the block
    only_in: "Cells | None" = None  # flags of the lanes in which they may change

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(float if self.kind is float else f"i{self.bits // 8}")

    @property
    def bits(self) -> int:
        return 64 if self.kind is float else numbers.bits_for(self.low, self.high)

    @property
    def size(self) -> int:
        return math.prod(self.shape) * LANES * self.dtype.itemsize

    @property
    def row_bytes(self) -> int:
        return LANES * self.dtype.itemsize

    def offset_of(self, index: Sequence[int]) -> int:
        """The byte offset of the number at this index, or of the start of the list there."""
        row = 0
        for size, position in itertools.zip_longest(self.shape, index, fillvalue=0):
            row = row * size + position
        return self.offset + row * self.row_bytes

    def within(self, block: np.ndarray) -> np.ndarray:
        """A numpy view of these cells in a block's bytes, with the lane as the last axis."""
        return (
            block[self.offset : self.offset + self.size]
            .view(self.dtype)
            .reshape(*self.shape, LANES)
        )


def read(c: Compiler, cells: Cells, index: tuple[Value, ...] = (), frozen: bool = False) -> Value:
    c.reads.add(cells.name)
    if len(index) < len(cells.shape):
        return Stored(cells, index, frozen)
    slot = cells, _key(index)
    if slot not in c.variables:
        c.variables[slot] = _fetched(c, cells, index)
    return c.variables[slot]


def _key(index: tuple[Value, ...]) -> tuple[Reg | int, ...]:
    return tuple(i.reg if isinstance(i, Number) else i for i in index)


def _fetched(c: Compiler, cells: Cells, index: tuple[Value, ...]) -> Value:
    if _is_spread(cells, index):
        return _number(c, cells, _scattered(c, cells, index))
    if (axis := _varying_axis(index)) is None:
        return _number(c, cells, _load(c, cells, index))
    *others, (_, found) = [(hit, read(c, cells, at)) for hit, at in _ways(c, index, axis)]
    for hit, value in others:
        found = numbers.select(c.b, hit, value, found)
    return found


def _load(c: Compiler, cells: Cells, index: tuple[Value, ...]) -> Reg:
    type, address = _type(c, cells), _address(c, cells, index)
    return c.b.op(
        type, f"load {type}, {{0}}, align 1", address, pure=c.only_reads and not cells.local
    )


def write(c: Compiler, cells: Cells, index: tuple[Value, ...], value: Value) -> None:
    """Stores a number, or a copy of a list, at this index."""
    if len(index) < len(cells.shape):
        value = sequences.snapshot(c, value)
        _detach(c, cells, index)
    if cells.only_in:
        c.branch(read(c, cells.only_in), lambda: fill(c, cells, index, value), lambda: None)
    else:
        fill(c, cells, index, value)


def fill(c: Compiler, cells: Cells, index: tuple[Value, ...], value: Value) -> None:
    if isinstance(value, Either):
        c.apply(lambda plain: fill(c, cells, index, plain), value)
        return
    if len(index) == len(cells.shape):
        _write_number(c, cells, index, bare(value))
        return
    if not sequences.is_sequence(value):
        c.fail(TypeError, f"puts something other than a list into {cells.name}")
    source, room = sequences.indexed(c, value), cells.shape[len(index)]
    length = source.length(c)
    if cells.lengths and len(index) == len(cells.shape) - 1:
        _set_length(c, cells, index, length)
    else:
        c.fail_if(compare(c.b, operator.ne, length, room), ValueError, f"resizes {cells.name}")
        length = room

    def copy_item(position: Value) -> None:
        fill(c, cells, (*index, position), source.at(c, position))

    sequences.count_up(c, numbers.within(c.b, length, 0, room), copy_item, unrolled=64)


def clear(c: Compiler, cells: Cells) -> None:
    type, line = _type(c, cells), replace(cells, shape=(math.prod(cells.shape),))

    def clear_one(flat: Value) -> None:
        zeros = Reg(type, "zeroinitializer")
        new = zeros if c.mask is True else _merged(c, c.mask, zeros, _load(c, line, (flat,)))
        c.b.do("store {0}, {1}, align 1", new, _address(c, line, [flat]))

    sequences.count_up(c, math.prod(cells.shape), clear_one, unrolled=64)
    if not cells.shape:
        c.variables[cells, ()] = 0


def _set_length(c: Compiler, cells: Cells, index: tuple[Value, ...], length: Value) -> None:
    assert cells.lengths
    most = cells.shape[-1]
    too_long = compare(c.b, operator.gt, length, most)
    c.stop_if(too_long, f"makes {cells.name} longer than its most of {most}")
    _write_number(c, cells.lengths, index, numbers.within(c.b, length, 0, most))


def _detach(c: Compiler, cells: Cells, index: tuple[Value, ...]) -> None:
    """Gives a copy to each variable that names the list being replaced: in Python it keeps it."""
    copies: dict[tuple[Value, ...], Value] = {}

    def detached(value: Value) -> Value:
        if isinstance(value, List):
            contents = value.contents(c)
            if (changed := detached(contents)) is not contents:
                c.variables[value, None] = changed
        if not isinstance(value, Stored):
            parts = [detached(part) for part in parts_of(value)]
            return (
                value if all(map(operator.is_, parts, parts_of(value))) else made_of(value, parts)
            )
        if value.cells is not cells or len(value.index) < len(index):
            return value
        pairs = list(zip(value.index, index, strict=False))
        if all(numbers.is_same(*pair) for pair in pairs):
            return copies.setdefault(value.index, sequences.snapshot(c, value))
        if any(compare(c.b, operator.eq, *pair) is False for pair in pairs):
            return value
        return Unusable(
            f"a list of {cells.name} is read after it may have been replaced; copy it first"
        )

    if any(detached(source) is not source for source in c.looped_over):
        raise Refusal(f"{cells.name} is replaced during a loop over it; loop over a copy")
    for slot in list(c.variables):
        c.variables[slot] = detached(c.variables[slot])


def _write_number(c: Compiler, cells: Cells, index: tuple[Value, ...], value: Value) -> None:
    c.changes += 1
    if not numbers.is_number(value) or (kind_of(value) is float and cells.kind is not float):
        problem = f"{cells.name} holds whole numbers and flags, and is given something else"
        if isinstance(value, Number) and value.whole_size is None:
            raise Refusal(f"{problem}; use // or round()", is_mistake=True)
        if isinstance(value, Number):
            raise Refusal(f"{cells.name} is given a float, or what comes of a power past 64 bits")
        c.fail(TypeError, problem)
    if cells.guess:
        low, high = span(value)
        if low > numbers.MOST or high < numbers.LEAST:
            c.fail(OverflowError, f"gives {cells.name} a number that does not fit 64 bits")
        if (cells.kind is bool and kind_of(value) is int) or (
            low == high and not cells.low <= low <= cells.high
        ):
            c.widen(cells.guess, min(low, cells.low) if low == high else 0, max(cells.high, low))
            return
    b, slot, (low, high) = c.b, (cells, _key(index)), span(value)
    is_wider = bool(cells.guess) and (low < cells.low or high > cells.high)
    is_spread = _is_spread(cells, index)
    if is_wider and (is_spread or not varies(value) or numbers.bits_for(low, high) > cells.bits):
        c.stop_if(c.outside(value, cells.low, cells.high), "", cells.guess, value)
        is_wider = False
    reg = as_reg(b, value, cells.kind, True, cells.bits)
    if is_spread:
        _scattered(c, cells, index, reg)
    else:
        old, instruction, step = getattr(value, "sum_of", None) or (None, "", None)
        is_update = old is c.variables.get(slot, UNSET) and cells.kind is int
        changes = {}
        for mask, at in _places(c, index, c.mask):
            if is_update and (varies(*index) or _is_unit(step) or cells.bits > 16):
                changes[at] = _updated(c, _load(c, cells, at), instruction, step, mask)
            else:
                changes[at] = reg if mask is True else _merged(c, mask, reg, _load(c, cells, at))
        if is_wider:
            _check(c, cells, list(changes.values()), low, high)
        for at, changed in changes.items():
            b.do("store {0}, {1}, align 1", changed, _address(c, cells, at))
    for other in [other for other in c.variables if other[0] is cells]:
        pairs = zip(other[1], slot[1], strict=True)
        if all(isinstance(x, Reg) or isinstance(y, Reg) or x == y for x, y in pairs):
            del c.variables[other]
    if cells.kind is int and (low < cells.low or high > cells.high) and varies(value):
        return  # it is quicker to fetch again than to keep the sum that has not been stored
    if kind_of(value) is cells.kind or not varies(value):
        c.variables[slot] = (
            numbers.within(b, value, cells.low, cells.high) if cells.kind is int else value
        )


def alike(c: Compiler) -> set[str]:
    """The names of the single numbers that are known to be the same in all lanes in play."""
    return {
        cells.name
        for (cells, index), value in c.variables.items()
        if isinstance(cells, Cells) and not index and cells.kind is int and not varies(value)
    }


def take_as_alike(c: Compiler, cells: Cells) -> None:
    b, type = c.b, f"i{cells.bits}"
    at = b.op("ptr", f"getelementptr {type}, {{0}}, {{1}}", BLOCK, LANE_IN_PLAY)
    at = b.op("ptr", f"getelementptr i8, {{0}}, i64 {cells.offset}", at)
    found = numbers.whole(b, b.op(type, f"load {type}, {{0}}", at), numbers.LEAST, numbers.MOST)
    c.variables[cells, ()] = numbers.within(b, found, cells.low, cells.high)


def let_go(c: Compiler) -> None:
    """Drops the loaded numbers that vary. Loading again is quicker than keeping through a call."""
    for slot in [s for s, v in c.variables.items() if isinstance(s[0], Cells) and varies(v)]:
        del c.variables[slot]


def forget(c: Compiler, cells: Cells) -> None:
    """Drops what was loaded from these cells, as other code may have changed them."""
    for slot in [slot for slot in c.variables if slot[0] is cells]:
        del c.variables[slot]


def _is_unit(step: Value) -> bool:
    return kind_of(step) is bool or span(step) == (1, 1)


def _updated(c: Compiler, old: Reg, instruction: str, step: Value, mask: Value) -> Reg:
    """Adds or subtracts `step` in the mask's lanes. A mask is -1 there, so no select is needed."""
    b = c.b
    if _is_unit(step):
        counted = both(b, mask, step if kind_of(step) is bool else True)
        change = numbers.resize(b, as_reg(b, counted, bool, True), old.type)
        instruction = "sub" if instruction == "add" else "add"
    else:
        lanes = numbers.resize(b, as_reg(b, mask, bool, True), old.type)
        change = b.op(
            old.type, "and {0}, {1:v}", as_reg(b, step, int, True, bits_of(old.type)), lanes
        )
    return b.op(old.type, f"{instruction} {{0}}, {{1:v}}", old, change)


def _merged(c: Compiler, mask: Value, new: Reg, old: Reg) -> Reg:
    """Takes `new` in the mask's lanes. A select would become a masked store, slow to read back."""
    b = c.b
    if "double" in old.type or (bits_of(old.type) <= 16 and not has_wide_registers()):
        return numbers.blend(b, mask, new, old)
    lanes = numbers.resize(b, as_reg(b, mask, bool, True), old.type)
    changes = b.op(old.type, "and {0}, {1:v}", b.op(old.type, "sub {0}, {1:v}", new, old), lanes)
    return b.op(old.type, "add {0}, {1:v}", old, changes)


def _check(c: Compiler, cells: Cells, stored: list[Reg], low: int, high: int) -> None:
    """Stops if a stored number is out of range. Lanes out of play never are, so needs no mask."""
    b = c.b
    for which, test, end, is_possible in [
        ("smin", "slt", cells.low, low < cells.low),
        ("smax", "sgt", cells.high, high > cells.high),
    ]:
        if is_possible:
            furthest = functools.reduce(functools.partial(b.intrinsic, which), stored)
            is_beyond = numbers.any_beyond(b, furthest, test, end)
            c.stop_lanes(is_beyond, True, "", cells.guess, Number(int, furthest, True, low, high))


def _places(
    c: Compiler, index: tuple[Value, ...], mask: Value
) -> list[tuple[Value, tuple[Value, ...]]]:
    """Each place that some lane may mean, with those lanes."""
    if (axis := _varying_axis(index)) is None:
        return [(mask, index)]
    return [
        each for hit, at in _ways(c, index, axis) for each in _places(c, at, both(c.b, mask, hit))
    ]


def _is_spread(cells: Cells, index: tuple[Value, ...]) -> bool:
    places = math.prod(i.high - i.low + 1 for i in index if varies(i))
    return places > 1 and places * cells.dtype.itemsize > _MOST_SELECTED


def _varying_axis(index: tuple[Value, ...]) -> int | None:
    """The last axis whose index varies, so that reads of one seat's list share their work."""
    return max((axis for axis, i in enumerate(index) if varies(i)), default=None)


def _ways(
    c: Compiler, index: tuple[Value, ...], axis: int
) -> list[tuple[Value, tuple[Value, ...]]]:
    return [
        (compare(c.b, operator.eq, index[axis], i), (*index[:axis], i, *index[axis + 1 :]))
        for i in range(index[axis].low, index[axis].high + 1)
    ]


def _type(c: Compiler, cells: Cells) -> str:
    return numbers.type_of(c.b, cells.kind, True, cells.bits)


def _number(c: Compiler, cells: Cells, reg: Reg) -> Number:
    return Number(cells.kind, reg, True, cells.low, cells.high)


def _flat(c: Compiler, cells: Cells, index: Sequence[Value]) -> Value:
    flat: Value = 0
    for size, position in zip(cells.shape, index, strict=True):
        if isinstance(flat, Number) or isinstance(position, Number):
            flat = calculate(c, operator.add, calculate(c, operator.mul, flat, size), position)
        else:
            flat = flat * size + position
    return flat


def _lanes_in(c: Compiler, cells: Cells) -> int:
    return c.b.width if cells.local else LANES


def _address(c: Compiler, cells: Cells, index: Sequence[Value]) -> Reg:
    b, size = c.b, cells.dtype.itemsize
    row = size * _lanes_in(c, cells)
    lane = cells.local or b.op(
        "ptr", f"getelementptr [{size} x i8], {{0}}, {{1}}", BLOCK, FIRST_LANE
    )
    fixed = _flat(c, cells, [0 if isinstance(i, Number) else i for i in index])
    moving = _flat(c, cells, [i if isinstance(i, Number) else 0 for i in index])
    if isinstance(moving, Number):
        lane = b.op("ptr", f"getelementptr [{row} x i8], {{0}}, {{1}}", lane, moving.reg)
    else:
        fixed += moving
    return b.op("ptr", f"getelementptr i8, {{0}}, i64 {cells.offset + fixed * row}", lane)


def _scattered(c: Compiler, cells: Cells, index: tuple[Value, ...], *stored: Reg) -> Reg:
    """Loads or stores at another place in each lane, or at once if the lanes happen to agree."""
    b, type = c.b, _type(c, cells)
    element = element_of(type)
    name = f"{'put' if stored else 'get'}.{b.width}.{_lanes_in(c, cells)}.{element}"
    blend = _BLENDED.format(n=b.width, type=type, bits=b.vector(f"i{cells.bits}"))
    b.declarations[name] = _SCATTERED.format(
        name=name,
        n=b.width,
        t=element,
        lanes=_lanes_in(c, cells),
        each=", ".join(f"i32 {lane}" for lane in range(b.width)),
        result=type,
        given=f", {type} %given" if stored else "",
        numbers="%given" if stored else "zeroinitializer",
        at_once=blend if stored else f"ret {type} %old",
        source="%own" if stored else "%cell",
        target="%cell" if stored else "%own",
    )
    bits = f"i{b.width}"
    b.declarations[f"llvm.cttz.{bits}"] = f"declare {bits} @llvm.cttz.{bits}({bits}, i1)"
    base = _address(c, cells, [0 if varies(i) else i for i in index])
    places = as_reg(b, _flat(c, cells, [i if varies(i) else 0 for i in index]), int, True, 32)
    b.cost += 40
    b.deeds += len(stored)
    mask = as_reg(b, c.mask, bool, True)
    return b.call(type, name, base, places, mask, *stored, pure=False)


@dataclass(eq=False)
class Stored(Indexed):
    """A list within some cells."""

    cells: Cells
    index: tuple[Value, ...]
    is_tuple: bool = False

    @property
    def noun(self) -> str:  # type: ignore[override]
        return self.cells.name

    def form(self) -> Hashable:
        return self.cells, len(self.index), self.is_tuple

    def parts(self) -> Sequence[Value]:
        return self.index

    def made_of(self, parts: Sequence[Value]) -> Value:
        return replace(self, index=tuple(parts))

    @property
    def _lengths(self) -> Cells | None:
        return self.cells.lengths if len(self.index) == len(self.cells.shape) - 1 else None

    def place(self, c: Compiler, *more: Value) -> tuple[Value, ...]:
        index = zip((*self.index, *more), self.cells.shape, strict=False)
        return tuple(numbers.within(c.b, position, 0, size - 1) for position, size in index)

    def length(self, c: Compiler) -> Value:
        if self._lengths:
            return read(c, self._lengths, self.place(c))
        return self.cells.shape[len(self.index)]

    def at(self, c: Compiler, position: Value) -> Value:
        return read(c, self.cells, self.place(c, position), self.is_tuple)

    def put(self, c: Compiler, position: Value, value: Value) -> None:
        write(c, self.cells, self.place(c, position), value)

    def append(self, c: Compiler, value: Value) -> None:
        length = self.length(c)
        self.shorten(c, calculate(c, operator.add, length, 1))
        self.put(c, length, value)

    def shorten(self, c: Compiler, length: Value) -> None:
        if not self._lengths:
            problem = (
                f"{self.cells.name} has a fixed length; to let it change, declare it with most="
            )
            raise Refusal(problem, is_mistake=True)
        _set_length(c, self.cells, self.place(c), length)


@dataclass(eq=False)
class OnStack(Indexed):
    """An array of floats on the stack, for loops to fill in. In registers, indexing is slow."""

    cells: Cells
    made_at: int = field(default_factory=lambda: next(clock))
    is_tuple = False

    @classmethod
    def filled(cls, c: Compiler, count: int, value: float) -> "OnStack":
        space = c.b.stack_space(f"[{count} x {c.b.vector('double')}]")
        made = cls(Cells("an array", (count,), 0, float, local=space))
        sequences.count_up(c, count, lambda position: made.put(c, position, value))
        return made

    def length(self, c: Compiler) -> Value:
        return self.cells.shape[0]

    def at(self, c: Compiler, position: Value) -> Value:
        return _fetched(c, self.cells, (numbers.within(c.b, position, 0, self.length(c) - 1),))

    def put(self, c: Compiler, position: Value, value: Value) -> None:
        write(c, self.cells, (numbers.within(c.b, position, 0, self.length(c) - 1),), value)
        forget(c, self.cells)
