"""Runs a function's syntax tree on values that stand for many games, and so writes its code."""

import ast
import builtins
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from types import FunctionType
from typing import Any

import numpy as np

from simlab.compiler import (
    array_functions,
    array_items,
    arrays,
    calls,
    expressions,
    memory,
    natives,
    numbers,
    operators,
    sequences,
    statements,
    symbols,
)
from simlab.compiler.data import Data, Inputs
from simlab.compiler.flow import WRITTEN_OUT, Flow, Slot, Target
from simlab.compiler.ir import Builder
from simlab.compiler.merging import WrittenLoop
from simlab.compiler.numbers import Flag, Number, Value
from simlab.compiler.objects import Instance, bound, member_of
from simlab.compiler.values import (
    ABSENT,
    UNSET,
    Either,
    Frame,
    Indexed,
    Method,
    Refusal,
    Slice,
    Symbol,
    Symbolic,
    SymbolTable,
    apart,
    constant,
    is_constant,
    lasting_change,
    symbol_table,
    unnamed,
    usable,
)

_MOST_BLOCKS = 200_000


class Evaluator(Flow):
    def __init__(self, b: Builder, guesses: dict[str, Any], inputs: Inputs) -> None:
        super().__init__(b, guesses)
        self.data, self.symbols = Data(inputs), SymbolTable()
        symbol_table.set(self.symbols)
        self.frame = Frame(frozenset(), None, None, ast.Pass())
        self.places.append(("", 0))
        self.only_reads = False  # whether the cells that it reads stay as they are
        self.has_widened = False
        self.has_cached_answers = False  # of the user's functions, written in as constants
        self.finish: Callable[[Evaluator], None] = lambda c: None  # writes what follows the groups
        self.signatures: dict[Any, Any] = {}  # by function, as they are slow to find
        self.notes: dict[str, Any] = {}  # JSON values that are kept with the code
        self.looped_over: list[Indexed] = []
        self.resized: list[Hashable] = []  # the form of each list whose length has been changed
        self.jumps: list[tuple[Target, Target]] = []  # for break and continue
        self.path: list[ast.stmt] = []  # the statements that are being written, outermost first
        self.loops: list[WrittenLoop] = []
        self.parting_loops: set[Hashable] = set()  # those that some lanes leave before others
        self.long_loops: set[Hashable] = set()  # those whose body is too long to be repeated
        self.has_shortened = False  # whether it has done what the guess WRITTEN_OUT forbids
        self.follower: Callable[[list[ast.stmt]], bool] | None = None  # see `merging`
        self.returns: dict[Frame, Target] = {}
        self.consumers: dict[Frame, Callable[[Value], None]] = {}

    def widen(self, guess: str, low: int, high: int) -> None:
        """A range is plainly too narrow, so this code is thrown away and written again."""
        least, most = self.guesses.get(guess, (low, high))
        self.guesses[guess] = numbers.roomy(min(low, least), max(high, most))
        self.has_widened = True

    @property
    def may_shorten(self) -> bool:
        """By keeping short loops as loops, and arrays in memory, which a few programs forbid."""
        return WRITTEN_OUT not in self.guesses

    def let_go(self) -> None:
        memory.let_go(self)

    def value(self, node: ast.expr) -> Value:
        return expressions.evaluate(node, self)

    def test(self, node: ast.expr) -> Flag:
        return expressions.test(self, node)

    def run(self, body: list[ast.stmt]) -> None:
        statements.run(self, body)

    def run_one(self, statement: ast.stmt) -> None:
        statements.run_one(self, statement)

    def note_line(self, node: ast.stmt | ast.expr) -> None:
        self.places[-1] = self.places[-1][0], node.lineno
        if len(self.b.blocks) > _MOST_BLOCKS:
            raise Refusal("it is too long once its calls and short loops are written out")

    @contextmanager
    def inside(self, frame: Frame, node: Any = None) -> Iterator[None]:
        outer, self.frame = self.frame, frame
        file = frame.function.__code__.co_filename if frame.function else ""
        self.places.append((file, getattr(node or frame.node, "lineno", 0)))
        try:
            yield
        except Refusal as refusal:
            refusal.place = refusal.place or self.place
            raise
        finally:
            self.frame = outer
            self.places.pop()

    @contextmanager
    def jumping_to(self, broken: Target, continued: Target) -> Iterator[None]:
        self.jumps.append((broken, continued))
        try:
            yield
        finally:
            self.jumps.pop()

    # Names.

    def slot(self, name: str) -> Slot | None:
        frame: Frame | None = self.frame
        while frame and name not in frame.names:
            frame = frame.parent
        return (frame, name) if frame else None

    def variable(self, name: str) -> Value:
        if (slot := self.slot(name)) is None:
            return constant(_outer_variable(self.frame.function, name))
        is_unset, value = apart(usable(self.variables.get(slot, UNSET)), UNSET)
        if is_unset is not False:
            self.fail_if(is_unset, UnboundLocalError, f"reads {name} before it has a value")
            self.variables[slot] = value
        return value

    def set_variable(self, name: str, value: Value) -> None:
        if (slot := self.slot(name)) is None:
            raise lasting_change(name)
        self.variables[slot] = value

    # Objects.

    def attribute(self, owner: Value, name: str) -> Value:
        if isinstance(owner, Either):
            return self.apply(lambda plain: self.attribute(plain, name), owner)
        if isinstance(owner, Symbol):
            return symbols.attribute(self, owner, name)
        if isinstance(owner, tuple) and name in getattr(owner, "_fields", ()):
            return constant(getattr(owner, name))
        if arrays.is_numpy(owner):
            return array_functions.attribute(self, owner, name)
        if method := natives.method_of(owner, name):
            return Method(method, owner)
        if isinstance(owner, Symbolic):
            return owner.attribute(self, name)
        if owner is None:
            self.fail(AttributeError, f"reads .{name} of None")
        if isinstance(owner, Number):
            raise Refusal(f"a number has no .{name} in compiled code")
        if not is_constant(owner) and (member := member_of(type(owner), name)) is not ABSENT:
            return bound(self, member, owner, type(owner))
        return self.fold(getattr, owner, name)

    def set_attribute(self, owner: Value, name: str, value: Value) -> None:
        if not isinstance(owner, Symbolic):
            raise lasting_change(f".{name} of something")
        self.apply(lambda plain: plain.set_attribute(self, name, value), owner)

    def invoke(self, owner: Value, method: str, *args: Value) -> Value:
        return self.apply(lambda plain: self.call(self.attribute(plain, method), *args), owner)

    def item(self, owner: Value, index: Value) -> Value:
        if isinstance(owner, Either) or isinstance(index, Either):
            return self.apply(self.item, owner, index)
        if symbols.can_map(owner, index) and not isinstance(owner, np.ndarray | defaultdict):
            return symbols.mapped(self, _item, owner, index)
        if not isinstance(owner, dict | Instance):
            index = unnamed(index)
        if arrays.is_numpy(owner):
            return array_items.item(self, owner, index)
        if isinstance(owner, dict) and is_constant(index) and index in owner:
            return constant(owner[index])
        if isinstance(owner, dict | Instance) and not sequences.is_read_by_place(owner):
            return self.invoke(owner, "__getitem__", index)
        if isinstance(index, Slice):
            return self.apply(lambda *part: sequences.sliced(self, owner, part), *index)
        sequence = sequences.indexed(self, owner)
        if isinstance(index, str):
            raise Refusal(f"a list is indexed with the text {index!r}; options are numbers", True)
        return sequence.at(self, sequences.position_in(self, sequence, index))

    def set_item(self, owner: Value, index: Value, value: Value) -> None:
        if isinstance(owner, Either) or isinstance(index, Either):
            self.apply(lambda owner, index: self.set_item(owner, index, value), owner, index)
        elif arrays.is_numpy(owner):
            array_items.set_item(self, owner, unnamed(index), unnamed(value))
        elif isinstance(owner, dict):
            raise lasting_change("a dict")
        elif isinstance(owner, Instance) or isinstance(index, Slice):
            self.invoke(owner, "__setitem__", index, value)
        else:
            sequence = sequences.changeable(self, owner)
            sequence.put(self, sequences.position_in(self, sequence, index), value)

    # Operators and calls.

    def truth(self, value: Value) -> Flag:
        return self.apply(lambda plain: operators.truth(self, unnamed(plain)), value)

    def operate(self, operation: Any, x: Value, y: Value, in_place: bool = False) -> Value:
        def plainly(x: Value, y: Value) -> Value:
            return operators.binary(self, operation, unnamed(x), unnamed(y), in_place)

        return self.apply(plainly, x, y)

    def compare(self, test: Any, x: Value, y: Value) -> Value:
        return self.apply(lambda *plain: operators.compare(self, test, *map(unnamed, plain)), x, y)

    def call(self, function: Value, /, *args: Value, **keywords: Value) -> Value:
        function = symbols.one_by_one(self, function)
        return self.apply(lambda plain: calls.call(self, plain, args, keywords), function)

    def fold(
        self, function: Callable[..., Any], /, *args: Any, may_fail: bool = False, **keywords: Any
    ) -> Value:
        """Call it now. If it `may_fail`, that counts only where a lane gets here."""
        try:
            found = function(*args, **keywords)
        except Exception as error:
            if may_fail:
                self.fail(type(error), f"raises {type(error).__name__}")
            raise Refusal(str(error), is_mistake=True) from None
        return constant(found)

    inline = calls.inline


def _item(owner: Any, index: Any) -> Any:
    return owner[slice(*index) if isinstance(index, Slice) else index]


def _outer_variable(function: FunctionType, name: str) -> Any:
    free = function.__code__.co_freevars
    if name in free and function.__closure__:
        return function.__closure__[free.index(name)].cell_contents
    for scope in function.__globals__, vars(builtins):
        if name in scope:
            return scope[name]
    raise Refusal(f"the name {name} is not defined", is_mistake=True)
