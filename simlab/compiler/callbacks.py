"""A call that does not fit lanes is made in Python, lane by lane, and its answers are remembered.

The innermost call is tried first. If its arguments or its result cannot be carried over, the call
around it is handed over instead, and so on up to the strategy itself. What a call returns is not
known beforehand: the code stops at each new form of result, and is compiled again with it.
"""

import ctypes
import math
import operator
import struct
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from simlab.compiler import arrays, limits, numbers, sequences
from simlab.compiler.arrays import Array
from simlab.compiler.data import LENT, Inputs
from simlab.compiler.dependencies import is_simlab_file, plain_function
from simlab.compiler.flow import BLOCK, FIRST_LANE, Dead
from simlab.compiler.ir import Reg, literal
from simlab.compiler.lists import Computed, List
from simlab.compiler.numbers import Number, Value, as_reg, compare, is_number, kind_of, span
from simlab.compiler.objects import Instance
from simlab.compiler.values import (
    Indexed,
    Refusal,
    Scalar,
    Symbolic,
    Undecidable,
    constant,
    is_constant,
)

if TYPE_CHECKING:
    from simlab.compiler.evaluator import Evaluator

_MOST_FORMS, _MOST_LESSONS, _MOST_NUMBERS = 12, 6, 256  # of one call's results
_LONGEST_VARYING = 32  # list among its arguments
_WORDS_REMEMBERED = 2**20
_ANSWER = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_int64)
# An entry of the table is a key, the number of a form (or 0), and a result. `words` holds the same
# for each lane, side by side.
_RECALL = """
define internal void @recall(
  ptr %table, i64 %entries, ptr %python, ptr %block, i64 %first,
  ptr %words, i64 %lanes, i64 %keys, i64 %size
) noinline {{
start:
  br label %next
next:
  %left = phi i64 [%lanes, %start], [%rest, %copied]
  %more = icmp ne i64 %left, 0
  br i1 %more, label %take, label %done
take:
  %lane = call i64 @llvm.cttz.i64(i64 %left, i1 true)
  %less = sub i64 %left, 1
  %rest = and i64 %left, %less
  br label %hash
hash:
  %h = phi i64 [0, %take], [%next_h, %hash]
  %sum = phi i64 [0, %take], [%mixed, %hash]
  %at_h = getelementptr [{width} x i64], ptr %words, i64 %h, i64 %lane
  %word = load i64, ptr %at_h
  %both = add i64 %sum, %word
  %upper = lshr i64 %both, 29
  %folded = xor i64 %both, %upper
  %mixed = mul i64 %folded, -7046029254386353131
  %next_h = add i64 %h, 1
  %hashing = icmp slt i64 %next_h, %keys
  br i1 %hashing, label %hash, label %find
find:
  %top = lshr i64 %mixed, 32
  %scaled = mul i64 %top, %entries
  %number = lshr i64 %scaled, 32
  %offset = mul i64 %number, %size
  %entry = getelementptr i64, ptr %table, i64 %offset
  %at_form = getelementptr i64, ptr %entry, i64 %keys
  %form = load i64, ptr %at_form
  %empty = icmp eq i64 %form, 0
  br label %swap
swap:
  %k = phi i64 [0, %find], [%next_k, %swap]
  %missed = phi i1 [%empty, %find], [%misses, %swap]
  %at_k = getelementptr [{width} x i64], ptr %words, i64 %k, i64 %lane
  %held_at = getelementptr i64, ptr %entry, i64 %k
  %key = load i64, ptr %at_k
  %held = load i64, ptr %held_at
  store i64 %key, ptr %held_at
  %differs = icmp ne i64 %key, %held
  %misses = or i1 %missed, %differs
  %next_k = add i64 %k, 1
  %swapping = icmp slt i64 %next_k, %keys
  br i1 %swapping, label %swap, label %looked
looked:
  br i1 %misses, label %ask, label %known
ask:
  store i64 0, ptr %at_form
  %own = add i64 %first, %lane
  call void %python(ptr %entry, ptr %block, i64 %own)
  br label %known
known:
  br label %copy
copy:
  %r = phi i64 [%keys, %known], [%next_r, %copy]
  %from = getelementptr i64, ptr %entry, i64 %r
  %to = getelementptr [{width} x i64], ptr %words, i64 %r, i64 %lane
  %result = load i64, ptr %from
  store i64 %result, ptr %to
  %next_r = add i64 %r, 1
  %copying = icmp slt i64 %next_r, %size
  br i1 %copying, label %copy, label %copied
copied:
  br label %next
done:
  ret void
}}"""
Form = tuple[Any, ...]  # a type, and what else it takes to make such a value of some numbers


@dataclass(eq=False)
class Site:
    """What has been found out about the calls of one function in one line."""

    refusal: Refusal
    forms: list[Form] = field(default_factory=list)
    bounds: tuple[int, int] = (0, 1)  # of the whole numbers in its results
    reads: set[str] = field(default_factory=set)  # fields, through a view
    lessons: set[int] = field(default_factory=set)  # with how many forms it has been compiled
    obstacle: BaseException | None = None


class Lendable(Symbolic):
    """Something that Python can read where it lies."""

    def key(self, c: "Evaluator", reads: set[str], view: Instance) -> list[Value]:
        """Numbers that decide all that these reads give. It refuses if they are too many."""
        raise NotImplementedError

    def noting(self, kind: type) -> type:
        """The class to take for this kind of view."""
        raise NotImplementedError

    def lender(self, inputs: Inputs) -> Callable[[int, int, set[str]], Any]:
        """What makes it for a block's address and a lane. It adds its reads to the set."""
        raise NotImplementedError


def site_of(c: "Evaluator", function: Any) -> tuple[Any, ...]:
    name = getattr(function, "__name__", type(function).__name__)
    return *c.places[-1], getattr(function, "__module__", None), name


def hand_over(c: "Evaluator", function: Any, refusal: Refusal) -> None:
    """Has the code written again, with this call left to Python, if it is one of the user's."""
    plain = plain_function(function)
    is_inside = any(file and not is_simlab_file(file) for file, _ in c.places)
    if plain:
        is_users = not is_simlab_file(plain.__code__.co_filename)
    else:
        is_simlabs = str(getattr(function, "__module__", "")).startswith("simlab.")
        is_users = not is_simlabs and not is_simlab_file(c.places[-1][0])
    is_enough = not is_inside or not isinstance(refusal, Undecidable)
    if is_users and is_enough and not refusal.is_mistake and not c.has_widened:
        if is_inside:
            refusal.place = refusal.place or c.place
        c.guesses.setdefault("calls", {})[site_of(c, function)] = Site(refusal)
        c.has_widened = True


def call(
    c: "Evaluator", site: Site, function: Any, args: tuple[Value, ...], keywords: dict[str, Value]
) -> Value:
    def with_plain(*given: Value) -> Value:
        try:
            made = _Call(c, site, function, tuple(keywords), given)
        except Refusal:
            raise site.refusal from None
        return made.write(c)

    if site.obstacle and not isinstance(site.obstacle, Exception):  # such as Ctrl-C
        interruption, site.obstacle = site.obstacle, None
        raise interruption
    site.lessons.add(len(site.forms))
    if site.obstacle or len(site.lessons) > _MOST_LESSONS:
        raise site.refusal
    *_, name = site_of(c, function)
    c.notes.setdefault("in Python", {})[name] = str(site.refusal), site.refusal.place
    return c.apply(with_plain, *args, *keywords.values())


class _Call:
    def __init__(
        self, c: "Evaluator", site: Site, function: Any, names: tuple[str, ...], given: Value
    ) -> None:
        self._site, self._function, self._names = site, function, names
        self._forms, self._bounds, self._reads = list(site.forms), site.bounds, set(site.reads)
        self._constants: list[Any] = []
        self._numbers: list[Value] = []
        self._lent: Lendable | None = None
        self._key: list[Value] = []  # for what is lent
        self._form = self._taken_apart(c, given)
        self._numbers += self._key or [0]
        self._layout = "".join("qd"[kind_of(x) is float] for x in self._numbers)

    def _taken_apart(self, c: "Evaluator", value: Value, view: Any = None) -> Form:
        if is_number(value) or isinstance(value, Scalar | Array):
            is_array = isinstance(value, Array)
            found = value.numbers(c) if is_array else [getattr(value, "number", value)]
            is_unsure = arrays.is_unsure(found) and not isinstance(value, Scalar)
            # The last digits of numpy's sums depend on how an array lies in memory.
            is_strided = (
                is_array and value.dtype.kind == "f" and not value.places.flags.c_contiguous
            )
            if is_unsure or is_strided or (is_number(value) and _is_too_large(value)):
                raise Refusal("Python may have something else")
            self._numbers += found
            if is_number(value):
                return (kind_of(value),)
            return (np.ndarray, value.dtype, value.shape) if is_array else (value.dtype.type,)
        if is_constant(value):
            self._constants.append(value)
            return object, len(self._constants) - 1
        if isinstance(value, tuple):
            return tuple, type(value), *(self._taken_apart(c, constant(item)) for item in value)
        if isinstance(value, Lendable) and c.only_reads:
            c.reads.add(LENT)
            self._key += _packed(c, value.key(c, self._reads, view))
            self._lent = value
            return (Lendable,)
        if isinstance(value, Instance) and "_game" in value.attributes:  # a view, or a part of one
            parts = [(name, self._taken_apart(c, x, value)) for name, x in value.attributes.items()]
            assert self._lent
            return Instance, self._lent.noting(value.kind), *parts
        if arrays.is_numpy(value):
            return self._taken_apart(c, arrays.viewed(c, value))
        if not isinstance(value, Indexed) or isinstance(value, Computed):
            raise Refusal("Python cannot be given this")
        held = sequences.as_list(c, value).start
        if isinstance(held.length, Number) and len(held.items) > _LONGEST_VARYING:
            raise Refusal("it would take long to compile, and seldom be remembered")
        self._numbers.append(held.length)
        # What lies past a lane's own length would only keep equal calls apart.
        items = [
            numbers.select(c.b, compare(c.b, operator.lt, at, held.length), item, kind_of(item)())
            if isinstance(item, Number) and not arrays.is_unsure([item])
            else constant(item)
            for at, item in enumerate(held.items)
        ]
        return list, value.is_tuple, *(self._taken_apart(c, item) for item in items)

    def write(self, c: "Evaluator") -> Value:
        b, keys, word_type = c.b, len(self._numbers), c.b.vector("i64")
        size = keys + 1 + max(map(_count_in, self._forms), default=0)
        words, entries = b.stack_space(f"[{size} x {word_type}]"), _WORDS_REMEMBERED // size

        def at(word: int) -> Reg:
            return b.op("ptr", f"getelementptr {word_type}, {{0}}, i64 {word}", words)

        def read(word: int, kind: type) -> Value:
            found = numbers.type_of(b, float if kind is float else int, True)
            reg = b.op(found, f"load {found}, {{0}}, align 8", at(word), pure=False)
            if kind is float:
                return numbers.real(reg)
            whole = numbers.whole(b, reg, *(self._bounds if word > keys else (0, _MOST_FORMS)))
            return numbers.is_true(b, whole) if kind is bool else whole

        for word, number in enumerate(self._numbers):
            kind = float if kind_of(number) is float else int
            b.do("store {0}, {1}, align 8", as_reg(b, number, kind, True), at(word))
        # Calls that differ only in their numbers, as for each option, share what is remembered.
        sameness = self._site, self._function, self._names, self._form, self._layout, self._forms
        name = repr((*map(id, sameness[:2]), sameness[2:], [*map(id, self._constants)]))
        name += repr((self._bounds, sorted(self._reads)))
        python = c.data.callback(b, name, self._answerer)
        table = c.data.scratch(b, f"the answers to {name}", entries * size)
        b.declarations["recall"] = _RECALL.format(width=b.width)
        b.declarations["llvm.cttz.i64"] = "declare i64 @llvm.cttz.i64(i64, i1)"
        lanes = numbers.resize(b, numbers.lane_bits(b, c.mask), "i64", "zext")
        given = table, literal("i64", entries), python, BLOCK, FIRST_LANE, words, lanes
        slots = ", ".join(f"{{{number}}}" for number in range(len(given)))
        b.do(f"call void @recall({slots}, i64 {keys}, i64 {size})", *given)
        c.effects += 1
        which = read(keys, int)
        c.stop_if(compare(b, operator.eq, which, 0), "", "what Python returns")

        def from_here(number: int) -> Value:
            is_it = number == len(self._forms) or compare(b, operator.eq, which, number)
            positions = iter(range(keys + 1, size))
            result = partial(
                _in_lanes, c, self._forms[number - 1], lambda kind: read(next(positions), kind)
            )
            return c.branch(is_it, result, lambda: from_here(number + 1), skips=True)

        if not self._forms:
            raise Dead
        return from_here(1)

    def _answerer(self, inputs: Inputs) -> Any:
        """The function that compiled code calls. A thread has its own."""
        site, given, named = self._site, struct.Struct(self._layout), len(self._names)
        lend = self._lent and self._lent.lender(inputs)
        known = {form: number for number, form in enumerate(self._forms, 1)}
        is_users = bool(plain_function(self._function))

        def answer(entry: int, block: int, lane: int) -> None:
            reads, made, found = set[str](), list[Any](), list[Any]()
            words = iter(given.unpack(ctypes.string_at(entry, given.size)))
            args = self._in_python(self._form, words, lend and lend(block, lane, reads), made)
            before, last = [_contents(each) for each in made], len(args) - named
            try:
                with limits.watched() if is_users else nullcontext():
                    keywords = dict(zip(self._names, args[last:], strict=True))
                    result = self._function(*args[:last], **keywords)
            except limits.Endless:
                raise
            except Exception as error:
                result = _Raised(type(error))
            if before != [_contents(each) for each in made]:
                raise Refusal("it changes an argument")
            form = _form_of(result, found, made)
            wholes = [x for x in found if type(x) is int] + list(self._bounds)
            if (
                form not in known
                or reads - self._reads
                or (min(wholes), max(wholes)) != self._bounds
            ):
                _learn(site, form, wholes, reads)
                return
            layout = "".join("qd"[type(x) is float] for x in found)
            said = struct.pack(f"q{layout}", known[form], *found)
            ctypes.memmove(entry + given.size, said, len(said))

        def guarded(*args: int) -> None:
            try:
                if not site.obstacle:
                    answer(*args)
            except BaseException as error:  # ctypes would print it and carry on
                site.obstacle = error

        return _ANSWER(guarded)

    def _in_python(self, form: Form, words: Iterator[Any], lent: Any, made: list[Any]) -> Any:
        """What can be changed is added to `made`."""
        kind, *rest = form
        if not rest:
            return lent if kind is Lendable else kind(next(words))
        if kind is object:
            return self._constants[rest[0]]
        if kind is Instance:
            found = object.__new__(rest[0])
            for name, part in rest[1:]:
                setattr(found, name, self._in_python(part, words, lent, made))
            return found
        if kind is np.ndarray:
            made.append(np.fromiter(words, rest[0], math.prod(rest[1])).reshape(rest[1]))
            return made[-1]
        length = next(words) if kind is list else None
        items = [self._in_python(part, words, lent, made) for part in rest[1:]][:length]
        if kind is tuple or rest[0]:
            return tuple.__new__(rest[0] if kind is tuple else tuple, items)
        made.append(items)
        return items


@dataclass(frozen=True)
class _Raised:
    kind: type[Exception]


def _is_too_large(number: Value) -> bool:
    return kind_of(number) is int and not numbers.LEAST <= span(number)[0] <= numbers.MOST


def _packed(c: "Evaluator", key: list[Value]) -> list[Value]:
    """As few numbers as will tell the same apart, since the table then holds more of them."""
    packed: list[Value] = []
    for number in key:
        low, high = span(number)
        if packed and (max(map(abs, span(packed[-1]))) + 1) * (abs(low) + abs(high) + 1) < 2**62:
            shifted = c.operate(operator.mul, packed.pop(), high - low + 1)
            number = c.operate(operator.add, shifted, number)
        packed.append(number)
    return packed


def _contents(changeable: Any) -> Any:
    if isinstance(changeable, list):
        return [(id(item), item) for item in changeable]
    return changeable.shape, changeable.tobytes()


def _form_of(value: Any, found: list[Any], others: list[Any]) -> Form:
    """Its numbers go to `found`. Lanes get a copy, so it must share nothing with the `others`."""
    kind = type(value)
    if value is None or kind is _Raised:
        return object, value
    if kind in (bool, int, float):
        found.append(value)
        return (kind,)
    if isinstance(value, np.generic):
        found.append(value.item())
        return (arrays.checked(value.dtype).type,)
    if any(
        value is x or (kind is type(x) is np.ndarray and np.may_share_memory(value, x))
        for x in others
    ):
        raise Refusal("it returns a part of an argument")
    if kind is np.ndarray and value.ndim:
        others.append(value)
        found += value.ravel().tolist()
        return kind, arrays.checked(value.dtype), value.shape
    if kind is list:
        others.append(value)
    elif kind is not tuple and not (isinstance(value, tuple) and "_fields" in vars(kind)):
        raise Refusal("it returns something other than numbers")
    return list if kind is list else tuple, kind, *(_form_of(x, found, others) for x in value)


def _count_in(form: Form) -> int:
    kind, *rest = form
    if kind in (list, tuple):
        return sum(map(_count_in, rest[1:]))
    return math.prod(rest[1]) if kind is np.ndarray else int(not rest)


def _learn(site: Site, form: Form, wholes: list[int], reads: set[str]) -> None:
    low, high = min(*wholes, site.bounds[0]), max(*wholes, site.bounds[1])
    site.bounds, site.reads = numbers.roomy(low, high), site.reads | reads
    site.forms = list(dict.fromkeys([*site.forms, form]))
    is_too_large = low < numbers.LEAST or high > numbers.MOST or _count_in(form) > _MOST_NUMBERS
    if is_too_large or len(site.forms) > _MOST_FORMS:
        raise Refusal("its results are too large, or too various")


def _in_lanes(c: "Evaluator", form: Form, read: Callable[[type], Value]) -> Value:
    kind, *rest = form
    if kind is object:
        if rest[0] is not None:
            c.fail(rest[0].kind, f"raises {rest[0].kind.__name__}")
        return None
    if kind in (list, tuple):
        items = [_in_lanes(c, part, read) for part in rest[1:]]
        return List.of(items) if kind is list else tuple.__new__(rest[0], items)
    if kind in (bool, int, float):
        return read(kind)
    dtype = rest[0] if rest else np.dtype(kind)
    items = [read({"b": bool, "f": float}.get(dtype.kind, int)) for _ in range(_count_in(form))]
    items = [arrays.cast(c, item, dtype) for item in items]
    return Array.of(items, rest[1], dtype) if rest else Scalar(items[0], dtype)
