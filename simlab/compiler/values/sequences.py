"""Indexing, slicing and looping over anything that is a sequence."""

import ast
import enum
import operator
from collections.abc import Callable, Collection
from functools import partial

import numpy as np

from simlab.compiler.emitting import numbers
from simlab.compiler.emitting.numbers import Number, Value, compare, extreme, kind_of, span, within
from simlab.compiler.portable import Series
from simlab.compiler.refusal import Refusal
from simlab.compiler.values import arrays, loops, symbols
from simlab.compiler.values.arithmetic import calculate
from simlab.compiler.values.compiler import Compiler, Indexed
from simlab.compiler.values.flow import Slot
from simlab.compiler.values.lists import Computed, List, pick_from
from simlab.compiler.values.objects import Generator, Instance
from simlab.compiler.values.symbolic import (
    Either,
    Items,
    Symbol,
    Symbolic,
    bare,
    clock,
    constant,
    is_constant,
)
from simlab.compiler.values.tables import LookupTable

_UNROLLED = 8  # so that a loop over the seats always is
_LONGEST_REPEATED = 700  # instructions
_WIDEST_UNROLLED = 32  # the code for a list that may end anywhere grows with the square of this


def is_sequence(value: Value) -> bool:
    if isinstance(value, Instance):
        return issubclass(value.kind, Series)
    return isinstance(value, Indexed | tuple | list | range | np.ndarray)


def is_read_by_place(value: Value) -> bool:
    """Whether an index is a position. A `Series` with its own `__getitem__` may take other keys."""
    if isinstance(value, Instance):
        return issubclass(value.kind, Series) and value.kind.__getitem__ is Series.__getitem__
    return is_sequence(value)


def indexed(c: Compiler, value: Value) -> Indexed:
    if isinstance(value, np.ndarray | LookupTable):
        return arrays.viewed(c, value)
    if isinstance(value, Indexed):
        return value
    if isinstance(value, enum.EnumType):
        value = tuple(value)
    if isinstance(value, Symbol):
        value = symbols.opened(c, value)
    if isinstance(value, Instance) and issubclass(value.kind, Series):
        if hasattr(value.kind, "in_order"):
            return indexed(c, c.invoke(value, "in_order"))
        return Computed(c.invoke(value, "__len__"), lambda at: c.invoke(value, "item", at))
    if isinstance(value, range):
        return range_between(c, value.start, value.stop, value.step)
    if value is None or numbers.is_number(value):
        c.fail(TypeError, "uses something that is no sequence as one")
    if not isinstance(value, tuple | list | str):
        noun = value.noun if isinstance(value, Symbolic) else f"a {type(value).__name__}"
        raise Refusal(f"compiled code needs a list here, not {noun}")

    def item(position: Value) -> Value:
        if not isinstance(position, Number):
            return constant(value[position])
        if rows := arrays.Rows.of(c, value):
            return rows.at(c, position)
        if is_constant(tuple(value)) and all(map(c.symbols.is_declared, value)):
            return symbols.looked_up(c, dict(enumerate(value)), position)
        items = [constant(each) for each in value]
        return pick_from(c, items, within(c.b, position, 0, len(value) - 1))

    return Computed(len(value), item, not isinstance(value, list), isinstance(value, tuple))


def whole_number(c: Compiler, x: Value, use: str) -> Value:
    """Returns x for a use that takes no float, such as an index. Refuses a float."""
    x = bare(x)
    if not numbers.is_number(x):
        c.refuse_if(True, f"{use} is no number")
    if kind_of(x) is float:
        problem = f"{use} may not be a whole number; use // or int()"
        raise Refusal(problem, is_mistake=numbers.whole_size(x) is None)
    return x


def range_between(c: Compiler, start: Value, stop: Value, step: Value) -> Computed:
    """Makes `range(start, stop, step)`, of numbers that may only be known in play."""
    c.fail_if(compare(c.b, operator.eq, step, 0), ValueError, "has a range with a step of 0")
    if not isinstance(step, Number) and step in (1, -1):
        count = calculate(c, operator.sub, *((stop, start) if step == 1 else (start, stop)))
    else:
        steps = calculate(c, operator.floordiv, calculate(c, operator.sub, start, stop), step)
        count = calculate(c, operator.sub, 0, steps)
    (first, last), (least, most) = span(start), span(stop)
    bounds = (
        first if span(step)[0] > 0 else min(first, least + 1),
        last if span(step)[1] < 0 else max(last, most - 1),
    )

    def item(position: Value) -> Value:
        offset = calculate(c, operator.mul, position, step)
        return within(c.b, calculate(c, operator.add, start, offset), *bounds)

    return Computed(extreme(c.b, max, count, 0), item)


def position_in(c: Compiler, sequence: Indexed, index: Value) -> Value:
    """The index counted from the start, once it is known to be in range."""
    b, index = c.b, whole_number(c, index, "an index")
    length = sequence.length(c)
    wrap = numbers.select(b, compare(b, operator.lt, index, 0), length, 0)
    position = calculate(c, operator.add, index, wrap)
    too_low = compare(b, operator.lt, position, 0)
    too_high = compare(b, operator.ge, position, length)
    is_outside = span(length)[1] == 0 or numbers.either(b, too_low, too_high)
    c.fail_if(is_outside, IndexError, "has an index out of range")
    return within(b, position, 0, span(length)[1] - 1)


def sliced(c: Compiler, value: Value, part: tuple[Value, ...]) -> Value:
    part = tuple(end if end is None else whole_number(c, end, "a slice's end") for end in part)
    if is_constant(part) and isinstance(value, tuple | str | range):
        return c.fold(operator.getitem, value, slice(*part), may_fail=True)
    b, source, (start, stop, step) = c.b, indexed(c, value), part
    length, step = source.length(c), 1 if step is None else step
    if isinstance(step, Number):
        raise Refusal("the step of a slice must be a constant")
    ends = (0, length) if step > 0 else (-1, calculate(c, operator.sub, length, 1))

    def clipped(index: Value, default: Value) -> Value:
        if index is None:
            return default
        wrap = numbers.select(b, compare(b, operator.lt, index, 0), length, 0)
        return extreme(
            b, min, extreme(b, max, calculate(c, operator.add, index, wrap), ends[0]), ends[1]
        )

    first, last = ends if step > 0 else ends[::-1]
    positions = range_between(c, clipped(start, first), clipped(stop, last), step)
    count = positions.count
    if step > 0 and start is not None and span(start)[1] < 0:
        count = within(b, count, 0, -span(start)[0])
    is_tuple = source.is_tuple and not isinstance(value, Instance)
    window = Computed(count, lambda at: source.at(c, positions.item(at)), is_tuple)
    if source.is_tuple and span(count)[1] > loops.MOST_ITEMS:
        return window
    return as_list(c, window, is_tuple)


def count_up(
    c: Compiler,
    count: Value,
    visit: Callable[[Value], None],
    unrolled: int = _UNROLLED,
    forgotten: Collection[Slot] = (),
    may_stay_a_loop: bool = False,
) -> None:
    """Visits 0 to `count` - 1. A short loop is unrolled, unless it may stay one and is bulky."""
    b, most = c.b, span(count)[1]

    def write_out(position: int) -> None:
        c.when(compare(b, operator.lt, position, count), partial(visit, position))

    if most <= unrolled:
        is_tried = may_stay_a_loop and c.may_shorten and most > (1 if c.loop_began_at >= 0 else 2)
        if not (is_tried and is_too_long(c, partial(write_out, 0))):
            for position in range(int(is_tried), most):
                write_out(position)
            return

    def turn(position: Value) -> Value:
        visit(position)
        return compare(b, operator.lt, calculate(c, operator.add, position, 1), count)

    c.when(compare(b, operator.gt, count, 0), lambda: loops.repeat(c, turn, most, forgotten))


def is_too_long(c: Compiler, write_first_turn: Callable[[], None]) -> bool:
    """Writes a loop's first turn, and undoes that if the turn is too long to repeat.

    Turns that are written out share work. In a strategy only what stands in real loops counts,
    and in a game only turns with a loop, a draw or a decision.
    """
    loop = tuple(c.path), tuple(c.places)
    if loop not in c.long_loops:
        lengths = {slot: _length_in(c, slot) for slot in c.variables if isinstance(slot[0], List)}
        size, effects, since, take_back = c.b.size, c.effects, next(clock), c.checkpoint()
        in_loops = c.size_in_loops
        write_first_turn()
        size = c.size_in_loops - in_loops if c.only_reads else c.b.size - size
        resizes = any(
            isinstance(slot[0], List)
            and slot[0].made_at < since
            and _length_in(c, slot) is not lengths.get(slot, slot[0].start.length)
            for slot in c.variables
        )
        if resizes or c.effects == effects or size < _LONGEST_REPEATED:
            return False
        take_back()
        c.long_loops.add(loop)
    c.has_shortened = True
    c.let_go()
    return True


def _length_in(c: Compiler, slot: Slot) -> Value:
    return c.variables[slot].length


def each(
    c: Compiler,
    value: Value,
    visit: Callable[[Value], None],
    unrolled: int = _UNROLLED,
    forgotten: Collection[Slot] = (),
) -> None:
    if isinstance(value, Either):
        return c.apply(lambda plain: each(c, plain, visit, unrolled, forgotten), value)
    if isinstance(value, Generator):
        value.use_up(c)
        return (
            each(c, value.source, visit, unrolled, forgotten)
            if value.source
            else value.write(visit, unrolled)
        )
    if isinstance(value, Instance) and not is_sequence(value):
        return each(c, c.invoke(value, "__iter__"), visit, unrolled, forgotten)
    source = indexed(c, tuple(value) if isinstance(value, dict | set | frozenset) else value)
    read = lists_behind(source)
    lengths = [sequence.length(c) for sequence in read]

    def turn(position: Value) -> None:
        earlier = len(c.resized)
        visit(source.at(c, position))
        for sequence, length in zip(read, lengths, strict=True):
            if sequence.form() in c.resized[earlier:]:
                differs = compare(c.b, operator.ne, sequence.length(c), length)
                c.refuse_if(differs, "a list grows or shrinks during a loop over it; use a copy")

    c.looped_over += read
    try:
        count = source.length(c)
        if span(count)[1] - span(count)[0] > _WIDEST_UNROLLED:
            unrolled = min(unrolled, _UNROLLED)
        unrolled = loops.MOST_ITEMS if is_in_registers(source) else unrolled
        is_a_statement = bool(c.path) and isinstance(c.path[-1], ast.For)
        count_up(c, count, turn, unrolled, forgotten, is_a_statement and isinstance(value, range))
    finally:
        del c.looped_over[len(c.looped_over) - len(read) :]


def lists_behind(source: Indexed) -> tuple[Indexed, ...]:
    return source.sources if isinstance(source, Computed) else (source,)


def is_in_registers(source: Indexed) -> bool:
    if isinstance(source, arrays.Array):
        return isinstance(source.storage, List)
    return isinstance(source, List) or (isinstance(source, Computed) and source.is_in_registers)


def repeatable(c: Compiler, values: Value) -> Indexed:
    """Turns anything that can be looped over into a sequence, which can be read again."""
    if isinstance(values, Generator) and values.source:
        values.use_up(c)
        return values.source
    return indexed(c, values if is_sequence(values) else as_list(c, values))


def changeable(c: Compiler, value: Value) -> Indexed:
    sequence = indexed(c, value)
    if sequence.is_tuple:
        c.fail(TypeError, "changes a tuple")
    return sequence


def as_list(c: Compiler, value: Value, is_tuple: bool = False) -> Value:
    """Makes a new list, or tuple, of the value's items."""
    if is_sequence(value):
        value = indexed(c, value)
        length = value.length(c)
        room = span(length)[1]
        if room > loops.MOST_ITEMS and not isinstance(length, Number):
            raise Refusal(f"a list has {length:,} items, and the limit is {loops.MOST_ITEMS}")
        # Reading past the end of a lane's own list is harmless, where nothing has to be worked out.
        is_direct = not isinstance(length, Number) or not isinstance(value, Computed)
        if is_direct and room <= loops.MOST_ITEMS:
            return _finished(Items(tuple(value.at(c, at) for at in range(room)), length), is_tuple)
    made = List.of([])
    each(c, value, lambda item: made.append(c, item), loops.MOST_ITEMS)
    return _finished(c.variables.pop((made, None), made.start), is_tuple)


def _finished(found: Items, is_tuple: bool) -> Value:
    if is_tuple and isinstance(found.length, int):
        return found.items[: found.length]
    return List(Items(found.items, found.length, is_tuple))


def unpacked(c: Compiler, value: Value, count: int | None = None) -> tuple[Value, ...]:
    """Returns the value's items as a tuple. There must be `count`, or a fixed number of them."""
    if isinstance(value, tuple) and count in (None, len(value)):
        return tuple(map(constant, value))
    items = as_list(c, value)
    length = items.length(c)
    if count is None and isinstance(length, Number):
        raise Refusal("* unpacks a list whose length is not fixed")
    if count is not None:
        c.fail_if(compare(c.b, operator.ne, length, count), ValueError, "unpacks the wrong number")
    return items.start.items[: length if count is None else count]


def snapshot(c: Compiler, value: Value) -> Value:
    """A copy that later changes do not reach."""
    if isinstance(value, Either):
        return c.apply(lambda plain: snapshot(c, plain), value)
    if not isinstance(value, Indexed | tuple) or is_constant(value):
        return value
    found = as_list(c, value).start
    items = tuple(snapshot(c, item) for item in found.items)
    return List(Items(items, found.length, isinstance(value, tuple) or value.is_tuple))
