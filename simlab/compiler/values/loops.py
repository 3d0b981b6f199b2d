"""Writes loops that are not unrolled. They go round until every lane has left.

What a turn hands on to the next is found by writing the loop, looking at what changed, and writing
it again until nothing new does.
"""

import operator
from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass
from functools import partial

from simlab.compiler.emitting import numbers
from simlab.compiler.emitting.builder import Reg, literal
from simlab.compiler.emitting.numbers import (
    Flag,
    Number,
    Value,
    as_reg,
    bits_for,
    common_form,
    varies,
    whole_size,
)
from simlab.compiler.refusal import Refusal
from simlab.compiler.values.compiler import Compiler
from simlab.compiler.values.flow import LENGTH_OF, Dead, Slot, Target, Variables
from simlab.compiler.values.lists import List
from simlab.compiler.values.symbolic import (
    ABSENT,
    UNSET,
    Either,
    Frame,
    Items,
    Symbol,
    Symbolic,
    Unusable,
    clock,
    form_of,
    made_of,
    merge,
    parts_of,
)

MOST_TURNS = 1_000_000
ENDLESS = f"has a loop that is still going after {MOST_TURNS:,} turns, which is the limit"
MOST_ITEMS = 256
_FIRST_GUESS, _FIRST_ROOM = 2**13 - 1, 8
_MOST_ATTEMPTS = 24


@dataclass(eq=False, slots=True)
class _Shape(Number):
    """Stands for all the values that a number takes at the start of a turn."""

    growths: int = 0
    guess: str | None = None


def repeat(
    c: Compiler,
    turn: Callable[[Value], Flag],
    most: int | None,
    forgotten: Collection[Slot] = (),
    if_endless: str | None = None,
) -> None:
    """Writes a loop. `turn` gets the turn's number, from 0, and says which lanes go round again.

    An endless loop is the program's fault, unless `if_endless` names a guess to blame for it.
    """
    outer, c.loop_began_at = c.loop_began_at, next(clock)
    size_outside = c.b.size - c.size_in_loops
    try:
        with (
            c.skipped_unless_any(c.mask is c.tested or c.mask, False),
            c.gathering(Target()) as end,
        ):
            c.effects += 1
            c.b.go_to(c.b.new_block())
            _Loop(c, turn, most, forgotten, if_endless).write(end)
    finally:
        c.loop_began_at, c.size_in_loops = outer, c.b.size - size_outside


class _Loop:
    def __init__(
        self,
        c: Compiler,
        turn: Callable[[Value], Flag],
        most: int | None,
        forgotten: Collection[Slot],
        if_endless: str | None,
    ) -> None:
        self._if_endless = if_endless
        self.c, self.b, self._turn, self._forgotten = c, c.b, turn, forgotten
        self._is_bounded = most is not None and most <= MOST_TURNS
        self._most = min(most or MOST_TURNS, MOST_TURNS)
        self._began_at, self._mask = c.loop_began_at, c.mask
        self._entry = {slot: v for slot, v in c.variables.items() if slot not in forgotten}
        self._shapes: Variables = {}
        self._lengthenings: dict[Slot, int] = {}
        self._guesses: dict[Number, str | None] = {}  # for each number that is handed on
        self._place = c.place
        # Whether all lanes go round equally often. An earlier attempt may have shown that already.
        self._statement = tuple(c.path), tuple(c.places), most
        self._is_in_step = self._statement not in c.divergent_loops

    def write(self, end: Target) -> None:
        c = self.c
        waiting = [len(target.waiting) for target in c.targets]
        for _ in range(_MOST_ATTEMPTS):
            take_back = c.checkpoint()
            self._begin()
            try:
                again = self._turn(numbers.whole(self.b, self._count, 0, self._most - 1))
                if not self._is_in_step:
                    c.when(numbers.negate(self.b, again), lambda: c.leave(end))
                onward = self._outer_part(c.variables)
            except Dead:
                onward, c.mask, again = None, False, False
            have_left = waiting != [len(target.waiting) for target in c.targets]
            diverges = self._is_in_step and (have_left or varies(again) or onward is None)
            if diverges:
                self._is_in_step = False
                c.divergent_loops.add(self._statement)
            if not (onward is not None and self._learn_from(onward)) and not diverges:
                return self._end(onward or {}, waiting, again)
            take_back()
        raise Refusal("a loop builds a value that grows with every turn")

    def _begin(self) -> None:
        b, self._before, self._head = self.b, self.b.block, self.b.new_block()
        self._lanes = self._phi(as_reg(b, self._mask, bool, True))
        self._count = self._phi(literal("i64", 0))
        self._starts = {
            slot: merge(self._first_value, shape, self._value(self._entry, slot))
            for slot, shape in self._shapes.items()
        }
        b.go_to(self._head)
        self.c.mask = self._mask if self._is_in_step else Number(bool, self._lanes, True)
        self.c.variables = self._entry | {
            s: _contents_to_lists(s, v) for s, v in self._starts.items()
        }
        self._at_head = dict(self.c.variables)

    def _phi(self, first: Reg) -> Reg:
        return self.b.phi(self._head, first.type, first, self._before)

    def _first_value(self, shape: Value, value: Value) -> Value:
        if not isinstance(shape, _Shape):
            return shape
        value = shape.low if value is ABSENT else value
        reg = self._phi(
            as_reg(self.b, value, shape.kind, shape.varies, bits_for(shape.low, shape.high))
        )
        start = Number(shape.kind, reg, shape.varies, shape.low, shape.high, shape.whole_size)
        self._guesses[start] = shape.guess
        return start

    @staticmethod
    def _value(variables: Variables, slot: Slot) -> Value:
        return variables.get(slot, slot[0].start if isinstance(slot[0], List) else UNSET)

    def _outer_part(self, variables: Variables) -> Variables:
        """The variables that outlive a turn. Lists made in the turn are given by their contents."""
        seen: set[List] = set()
        outer = {}
        for slot, value in variables.items():
            if slot not in self._forgotten and getattr(slot[0], "made_at", -1) < self._began_at:
                is_old = value is self._entry.get(slot)
                outer[slot] = (
                    value
                    if is_old
                    else lists_to_contents(self.c, value, variables, self._began_at, seen)
                )
        return outer

    def _learn_from(self, onward: Variables) -> bool:
        """Widens the shapes to hold what a turn hands on, and says whether any changed."""
        is_new = False
        for slot in self._at_head | onward:
            if _is_memory(slot):
                is_new |= self._learn_of_memory(slot, onward.get(slot, ABSENT))
                continue
            old = self._shapes.get(slot, self._value(self._entry, slot))
            new = self._within_room(slot, old, self._value(onward, slot))
            shape = merge(partial(self._widened, slot), old, new)
            if _outline(shape) != _outline(old):
                self._shapes[slot], is_new = self._with_room(slot, old, shape), True
        return is_new

    def _learn_of_memory(self, slot: Slot, value: Value) -> bool:
        """Carries a loaded number over if all lanes share it. Any other is loaded again."""
        if slot not in self._entry or value is self._at_head[slot]:
            return False
        if value is ABSENT or varies(value, self._entry[slot]):
            del self._entry[slot]
            self._shapes.pop(slot, None)
        elif slot in self._shapes or numbers.is_same(value, self._entry[slot]):
            return False
        else:
            self._shapes[slot] = _Shape(slot[0].kind, Reg("", ""), False, slot[0].low, slot[0].high)
        return True

    def _name(self, slot: Slot) -> str:
        return f"{slot[1] or 'a list'} in the loop of {self._place[0]}, line {self._place[1]}"

    def _widened(self, slot: Slot, old: Value, new: Value) -> Value:
        if new is ABSENT or numbers.is_same(old, new):
            return old
        if old is ABSENT and self._entry.get(slot) is ABSENT and not isinstance(new, Number):
            return new
        given = (new,) if old is ABSENT else (old, new)
        kind, low, high = common_form(*given)
        growths, guess = getattr(old, "growths", 0), getattr(old, "guess", None)
        if kind is int and isinstance(old, _Shape) and (low, high) != (old.low, old.high):
            growths += 1
            if guess:
                low, high = old.low, old.high
            elif growths > 1:  # a running total, most likely
                guess = self._name(slot)
                least, most = self.c.guesses.get(guess, (0, _FIRST_GUESS))
                low = min(low, -_FIRST_GUESS) if low < old.low and least == 0 else low
                low, high = numbers.roomy(min(low, least), max(high, most))
        size = whole_size(*given) if kind is float else None
        if size and isinstance(old, _Shape) and old.whole_size not in (None, size):
            size = max(size, numbers.MOST)
        return _Shape(
            kind, Reg("", ""), varies(*given), low, high, size, growths=growths, guess=guess
        )

    def _with_room(self, slot: Slot, old: Value, shape: Value) -> Value:
        """A list that grows with every turn gets a guess at its greatest length."""
        before, after = _items_in(old), _items_in(shape)
        if before and after and len(after.items) > len(before.items):
            self._lengthenings[slot] = self._lengthenings.get(slot, 0) + 1
            if self._lengthenings[slot] == 2:
                room = self.c.guesses.get(LENGTH_OF + self._name(slot), (0, _FIRST_ROOM))[1]
                if room > MOST_ITEMS:
                    raise Refusal(f"a list grows past {MOST_ITEMS} items")
                blank = merge(lambda x, y: self._widened(slot, ABSENT, x), after.items[-1], ABSENT)
                after.items += (blank,) * (room - len(after.items))
                after.length = _Shape(int, Reg("", ""), varies(after.length), 0, len(after.items))
        return shape

    def _within_room(self, slot: Slot, shape: Value, value: Value) -> Value:
        room = _items_in(shape)
        if not room or self._lengthenings.get(slot, 0) < 2:
            return value
        most, guess = len(room.items), LENGTH_OF + self._name(slot)

        def cut(lanes: Flag, way: Value) -> Value:
            if not isinstance(way, Items) or way.is_tuple != room.is_tuple:
                return way
            length = self.c.assume(numbers.select(self.b, lanes, way.length, 0), 0, most, guess)
            return Items(way.items[:most], length, way.is_tuple)

        if isinstance(value, Either):
            return Either({form: (way[0], cut(*way)) for form, way in value.ways.items()})
        return cut(True, value)

    def _end(self, onward: Variables, waiting: list[int], again: Flag) -> None:
        c, b = self.c, self.b
        again = again if self._is_in_step else c.mask
        count = b.op("i64", "add {0}, 1", self._count)
        if not self._is_bounded:
            limit = numbers.flag(b, b.op("i1", f"icmp eq {{0}}, {MOST_TURNS}", count))
            c.places.append(self._place)
            is_endless = numbers.both(b, limit, True if varies(again) else again)
            c.stop_if(is_endless, ENDLESS, self._if_endless)
            c.places.pop()
        feeds = {self._lanes: as_reg(b, c.mask, bool, True), self._count: count}
        carried_over: dict[Number, Number] = {}  # to the numbers that the next turn starts with

        def carry_over(start: Value, value: Value) -> Value:
            if isinstance(start, Number) and start in self._guesses:
                value = start if value is ABSENT else value
                if (guess := self._guesses[start]) and start.kind is int:
                    value = c.assume(value, start.low, start.high, guess)
                bits = bits_for(start.low, start.high)
                feeds[start.reg] = as_reg(b, value, start.kind, start.varies, bits)
                if start.varies and varies(value) and value.kind is start.kind and not guess:
                    carried_over[value] = start
            return start

        for slot, start in self._starts.items():
            value = self._within_room(slot, start, self._value(onward, slot)) if onward else ABSENT
            merge(carry_over, start, value)
        for target, before in zip(c.targets, waiting, strict=True):
            self._gather(target, before, feeds, carried_over)
        for phi in self._head.phis:
            b.feed(self._head, phi, feeds.get(phi, phi))
        after = b.new_block()
        b.fork(numbers.any_lane(b, again), self._head, after)
        b.block = after
        if not self._is_in_step:
            raise Dead

    def _gather(
        self, target: Target, before: int, feeds: dict[Reg, Reg], carried_over: dict[Number, Number]
    ) -> None:
        """Lanes leave in different turns, so their variables are collected from turn to turn."""
        b, groups = self.b, target.waiting[before:]
        if not groups:
            return
        lanes, leaving = self.c.united([(mask, self._outer_part(each)) for mask, each in groups])

        def collected(value: Value, _: object = None) -> Value:
            if not isinstance(value, Number):
                return value
            if start := carried_over.get(value):  # it need only stay once its lane has left
                kept = numbers.select(b, Number(bool, self._lanes, True), value, start)
                feeds[start.reg] = as_reg(
                    b, kept, start.kind, True, bits_for(start.low, start.high)
                )
                return kept
            type = numbers.type_of(b, value.kind, True, bits_for(value.low, value.high))
            so_far = self._phi(Reg(type, "zeroinitializer"))
            earlier = Number(value.kind, so_far, True, value.low, value.high, value.whole_size)
            total = numbers.select(b, lanes, value, earlier)
            feeds[so_far] = as_reg(b, total, value.kind, True, bits_for(value.low, value.high))
            return total

        gone = Number(bool, self._phi(literal(b.vector("i8"), 0)), True)
        all_gone = numbers.either(b, gone, lanes)
        feeds[gone.reg] = as_reg(b, all_gone, bool, True)
        variables = {}
        for slot, value in leaving.items():
            if value is self._entry.get(slot) and not (_is_memory(slot) and slot in self._shapes):
                variables[slot] = value
            elif not _is_memory(slot):
                variables[slot] = _contents_to_lists(slot, merge(collected, value, ABSENT))
        target.waiting[before:] = [(all_gone, variables)]


def lists_to_contents(
    c: Compiler, value: Value, variables: Variables, since: int, seen: set[List]
) -> Value:
    """Replaces each list in the value that was made after `since` with its contents."""
    if isinstance(value, Symbolic) and getattr(value, "made_at", -1) > since:
        if not isinstance(value, List) or value in seen:
            raise Refusal("a loop keeps a function, or one list under two names")
        seen.add(value)
        value = variables.get((value, None), value.start)
    parts = [lists_to_contents(c, part, variables, since, seen) for part in parts_of(value)]
    if all(map(operator.is_, parts, parts_of(value))):
        return value
    if not isinstance(value, Either):
        return made_of(value, parts)
    united = parts[-1]  # several lists may have become the same form
    for at in range(len(parts) - 4, -1, -2):
        united = c.choose(parts[at], parts[at + 1], united)
    return united


def _is_memory(slot: Slot) -> bool:
    return not isinstance(slot[0], Frame | List)


def _items_in(value: Value) -> Items | None:
    ways = [way for _, way in value.ways.values()] if isinstance(value, Either) else [value]
    return next((way for way in ways if isinstance(way, Items)), None)


def _contents_to_lists(slot: Slot, value: Value) -> Value:
    def converted(value: Value, is_contents: bool = False) -> Value:
        parts = [converted(part) for part in parts_of(value)]
        if isinstance(value, Either):
            return Either(
                {form_of(v): (f, v) for f, v in zip(parts[::2], parts[1::2], strict=True)}
            )
        if not all(map(operator.is_, parts, parts_of(value))):
            value = made_of(value, parts)
        return List(value) if isinstance(value, Items) and not is_contents else value

    return converted(value, isinstance(slot[0], List))


def _outline(value: Value) -> Hashable:
    if isinstance(value, _Shape):
        return value.kind, value.varies, value.low, value.high, value.whole_size, value.guess
    if isinstance(value, Unusable):
        return Unusable
    if numbers.is_number(value):
        return id(value) if isinstance(value, Number) else repr(value)
    form = tuple(value.ways) if isinstance(value, Either) else form_of(value)
    choices = value.choices if isinstance(value, Symbol) else None
    return form, choices, tuple(map(_outline, parts_of(value)))
