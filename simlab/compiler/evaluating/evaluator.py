"""Runs a function's syntax tree on values that stand for many games, and so writes its code."""

import ast
import builtins
from collections import defaultdict
from collections.abc import Callable
from types import FunctionType

import numpy as np

from simlab.compiler.emitting.numbers import Flag, Number, Operation, Value
from simlab.compiler.evaluating import calls, expressions, operators, statements
from simlab.compiler.library import array_functions, array_items, built_ins
from simlab.compiler.refusal import Refusal, lasting_change
from simlab.compiler.values import arrays, memory, sequences, symbols
from simlab.compiler.values.compiler import Compiler, Object
from simlab.compiler.values.data import Data
from simlab.compiler.values.flow import Slot
from simlab.compiler.values.objects import Instance, bound, member_of
from simlab.compiler.values.symbolic import (
    ABSENT,
    UNSET,
    Either,
    Frame,
    Method,
    Slice,
    Symbol,
    Symbolic,
    apart,
    constant,
    is_constant,
    unnamed,
    usable,
)


class Evaluator(Compiler):
    data: Data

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
        if method := built_ins.method_of(owner, name):
            return Method(method, owner)
        if isinstance(owner, Object):
            return owner.attribute(self, name)
        if isinstance(owner, Symbolic):
            raise Refusal(f"compiled code has no .{name} for {owner.noun}")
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

        def set_on(plain: Value) -> None:
            if not isinstance(plain, Object):
                raise Refusal(f"compiled code cannot set .{name} on this value")
            plain.set_attribute(self, name, value)

        self.apply(set_on, owner)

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

    def operate(self, operation: Operation, x: Value, y: Value, in_place: bool = False) -> Value:
        def plainly(x: Value, y: Value) -> Value:
            return operators.binary(self, operation, unnamed(x), unnamed(y), in_place)

        return self.apply(plainly, x, y)

    def compare(self, test: Operation, x: Value, y: Value) -> Value:
        return self.apply(lambda *plain: operators.compare(self, test, *map(unnamed, plain)), x, y)

    def call(self, function: Value, /, *args: Value, **keywords: Value) -> Value:
        function = symbols.one_by_one(self, function)
        return self.apply(lambda plain: calls.call(self, plain, args, keywords), function)

    def fold(
        self,
        function: Callable[..., object],
        /,
        *args: object,
        may_fail: bool = False,
        **keywords: object,
    ) -> Value:
        try:
            found = function(*args, **keywords)
        except Exception as error:
            if may_fail:
                self.fail(type(error), f"raises {type(error).__name__}")
            raise Refusal(str(error), is_mistake=True) from None
        return constant(found)

    inline = calls.inline


def _item(owner: Value, index: Value) -> object:
    return owner[slice(*index) if isinstance(index, Slice) else index]


def _outer_variable(function: FunctionType, name: str) -> object:
    free = function.__code__.co_freevars
    if name in free and function.__closure__:
        return function.__closure__[free.index(name)].cell_contents
    for scope in function.__globals__, vars(builtins):
        if name in scope:
            return scope[name]
    raise Refusal(f"the name {name} is not defined", is_mistake=True)
