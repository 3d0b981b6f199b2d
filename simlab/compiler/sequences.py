"""Indexing, slicing and looping over anything that is a sequence."""

import operator
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import TYPE_CHECKING

import numpy as np

from simlab.compiler import loops, numbers
from simlab.compiler.arithmetic import calculate
from simlab.compiler.flow import Slot
from simlab.compiler.lists import Computed, List, pick_from
from simlab.compiler.numbers import Number, Value, compare, extreme, kind_of, span, within
from simlab.compiler.objects import Generator, Instance, constant
from simlab.compiler.portable import Series
from simlab.compiler.tables import Table
from simlab.compiler.values import Either, Indexed, Items, Refusal, is_constant

if TYPE_CHECKING:
    from simlab.compiler.evaluator import Evaluator

_UNROLLED = 8  # so that a loop over the seats always is
_MOST_PICKED = 12  # items of a constant; a longer one becomes a table


def is_sequence(value: Value) -> bool:
    if isinstance(value, Instance):
        return issubclass(value.kind, Series)
    return isinstance(value, Indexed | tuple | list | range | np.ndarray)


def indexed(c: "Evaluator", value: Value) -> Indexed:
    if isinstance(value, Indexed):
        return value
    if isinstance(value, Instance) and issubclass(value.kind, Series):
        return Computed(c.invoke(value, "__len__"), lambda at: c.invoke(value, "item", at))
    if isinstance(value, range):
        return stepping(c, value.start, value.stop, value.step)
    if not isinstance(value, tuple | list | str | np.ndarray):
        if isinstance(value, Instance | Generator | dict | set | frozenset):
            raise Refusal("compiled code needs a list here")
        c.fail(TypeError, "uses something that is no sequence as one")

    def item(position: Value) -> Value:
        if not isinstance(position, Number):
            return constant(value[position])
        if table := _as_table(c, value):
            return table.at(c, position)
        return pick_from(
            c, [constant(each) for each in value], within(c.b, position, 0, len(value) - 1)
        )

    is_tuple = not isinstance(value, list)
    return Computed(len(value), item, is_tuple, isinstance(value, tuple))


def _as_table(c: "Evaluator", value: Value) -> Table | None:
    if isinstance(value, np.ndarray):
        return Table.of(c, value) if value.size > _MOST_PICKED else None
    if len(value) > _MOST_PICKED and is_constant(tuple(value)):
        with suppress(ValueError):  # its lists differ in length
            if (array := np.array(value)).dtype.kind in "bif":
                return Table.of(c, array)
    return None


def stepping(c: "Evaluator", start: Value, stop: Value, step: Value) -> Computed:
    """A range."""
    c.fail_if(compare(c.b, operator.eq, step, 0), ValueError, "has a range with a step of 0")
    if span(step) in ((1, 1), (-1, -1)):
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


def position_in(c: "Evaluator", sequence: Indexed, index: Value) -> Value:
    """The index counted from the start, once it is known to be in range."""
    b = c.b
    if not numbers.is_number(index):
        c.fail(TypeError, "indexes a list with something that is no number")
    if kind_of(index) is float:
        raise Refusal(
            "a list is indexed with a number that may not be whole; use // or int()", True
        )
    length = sequence.length(c)
    wrap = numbers.select(b, compare(b, operator.lt, index, 0), length, 0)
    position = calculate(c, operator.add, index, wrap)
    too_low, too_high = (
        compare(b, operator.lt, position, 0),
        compare(b, operator.ge, position, length),
    )
    is_outside = span(length)[1] == 0 or numbers.either(b, too_low, too_high)
    c.fail_if(is_outside, IndexError, "has an index out of range")
    return within(b, position, 0, span(length)[1] - 1)


def sliced(c: "Evaluator", value: Value, part: tuple[Value, Value, Value]) -> Value:
    if is_constant(part) and isinstance(value, tuple | str | range):
        return value[slice(*part)]
    b, source, (start, stop, step) = c.b, indexed(c, value), part
    length, step = source.length(c), 1 if step is None else step
    if isinstance(step, Number):
        raise Refusal("the step of a slice must be a constant")
    ends = (0, length) if step > 0 else (-1, calculate(c, operator.sub, length, 1))

    def clipped(index: Value, default: Value) -> Value:
        if index is None:
            return default
        if kind_of(index) is float:
            raise Refusal("a list is sliced with a number that may not be whole", is_mistake=True)
        wrap = numbers.select(b, compare(b, operator.lt, index, 0), length, 0)
        return extreme(
            b, min, extreme(b, max, calculate(c, operator.add, index, wrap), ends[0]), ends[1]
        )

    positions = stepping(c, clipped(start, ends[step < 0]), clipped(stop, ends[step > 0]), step)
    count = positions.count
    if step > 0 and start is not None and span(start)[1] < 0:
        count = within(b, count, 0, -span(start)[0])
    is_tuple = source.is_tuple and not isinstance(value, Instance)
    window = Computed(count, lambda at: source.at(c, positions.item(at)), is_tuple)
    return (
        window
        if source.is_tuple and span(count)[1] > loops.MOST_ITEMS
        else as_list(c, window, is_tuple)
    )


def count_up(
    c: "Evaluator",
    count: Value,
    visit: Callable[[Value], None],
    unrolled: int = _UNROLLED,
    forgotten: Collection[Slot] = (),
) -> None:
    b, most = c.b, span(count)[1]
    if most <= unrolled:
        for position in range(most):
            c.when(compare(b, operator.lt, position, count), lambda: visit(position))  # noqa: B023
        return

    def turn(position: Value) -> Value:
        visit(position)
        return compare(b, operator.lt, calculate(c, operator.add, position, 1), count)

    c.when(compare(b, operator.gt, count, 0), lambda: loops.repeat(c, turn, most, forgotten))


def each(
    c: "Evaluator",
    value: Value,
    visit: Callable[[Value], None],
    unrolled: int = _UNROLLED,
    forgotten: Collection[Slot] = (),
) -> None:
    if isinstance(value, Either):
        return c.apply(lambda plain: each(c, plain, visit, unrolled, forgotten), value)
    if isinstance(value, Generator):
        return value.run(visit, unrolled)
    if isinstance(value, Instance) and not is_sequence(value):
        return each(c, c.invoke(value, "__iter__"), visit, unrolled, forgotten)
    source = indexed(c, tuple(value) if isinstance(value, dict | set | frozenset) else value)
    if isinstance(source, List) or getattr(source, "is_in_registers", False):
        unrolled = loops.MOST_ITEMS
    c.looped_over.append(source)
    try:
        count_up(c, source.length(c), lambda at: visit(source.at(c, at)), unrolled, forgotten)
    finally:
        c.looped_over.pop()


def as_list(c: "Evaluator", value: Value, is_tuple: bool = False) -> Value:
    """A new list, or tuple, of its items."""
    if (
        is_sequence(value)
        and span(length := (source := indexed(c, value)).length(c))[1] <= loops.MOST_ITEMS
    ):
        # Reading past the end of a lane's own list is harmless, where nothing has to be worked out.
        if not isinstance(length, Number) or not isinstance(source, Computed):
            found = Items(tuple(source.at(c, at) for at in range(span(length)[1])), length)
            return _finished(found, is_tuple)
    if is_sequence(value) and isinstance(length, int):
        raise Refusal(f"a list has {length:,} items, and the limit is {loops.MOST_ITEMS}")
    made = List.of([])
    each(c, value, lambda item: made.append(c, item), loops.MOST_ITEMS)
    return _finished(c.variables.pop((made, None), made.start), is_tuple)


def _finished(found: Items, is_tuple: bool) -> Value:
    if is_tuple and isinstance(found.length, int):
        return found.items[: found.length]
    return List(Items(found.items, found.length, is_tuple))


def unpacked(c: "Evaluator", value: Value, count: int | None = None) -> tuple[Value, ...]:
    """Its items, when there must be so many or their number is fixed."""
    if isinstance(value, tuple) and count in (None, len(value)):
        return tuple(map(constant, value))
    items = as_list(c, value)
    length = items.length(c)
    if count is None and isinstance(length, Number):
        raise Refusal("* unpacks a list whose length is not fixed")
    if count is not None:
        c.fail_if(compare(c.b, operator.ne, length, count), ValueError, "unpacks the wrong number")
    return items.start.items[: length if count is None else count]


def snapshot(c: "Evaluator", value: Value) -> Value:
    """A copy that later changes do not reach."""
    if isinstance(value, Either):
        return c.apply(lambda plain: snapshot(c, plain), value)
    if not isinstance(value, Indexed | tuple) or isinstance(value, Table) or is_constant(value):
        return value
    found = as_list(c, value).start
    items = tuple(snapshot(c, item) for item in found.items)
    return List(Items(items, found.length, isinstance(value, tuple) or value.is_tuple))
