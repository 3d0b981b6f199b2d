"""Runs a function's syntax tree on values that stand for many games, and so writes its code."""

import ast
import builtins
import dataclasses
import inspect
import operator
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from types import FunctionType, MethodType
from typing import Any

import numpy as np

from simlab.compiler import (
    arithmetic,
    expressions,
    library,
    natives,
    numbers,
    sequences,
    source,
    statements,
)
from simlab.compiler.data import Data, Inputs
from simlab.compiler.expressions import Slice
from simlab.compiler.flow import Flow, Target
from simlab.compiler.numbers import Flag, Number, Value, is_number, kind_of
from simlab.compiler.objects import Closure, Generator, Instance, bound, constant, member_of
from simlab.compiler.portable import FOLDED
from simlab.compiler.reach import is_library, plain_function
from simlab.compiler.values import (
    ABSENT,
    UNSET,
    Either,
    Frame,
    Indexed,
    Method,
    Refusal,
    Symbolic,
    Unusable,
    is_constant,
    parts_of,
)

_MOST_RECURSIONS = 12
_MOST_BLOCKS = 200_000
_MIRRORS = {"lt": "gt", "gt": "lt", "le": "ge", "ge": "le", "eq": "eq", "ne": "ne"}


class Evaluator(Flow):
    def __init__(self, width: int, guesses: dict[str, Any], inputs: Inputs) -> None:
        super().__init__(width, guesses)
        self.data = Data(inputs)
        self.frame = Frame(frozenset(), None, None, ast.Pass())
        self.places.append(("", 0))
        self.only_reads = False  # whether the cells that it reads stay as they are
        self.has_widened = False
        self.notes: dict[str, Any] = {}  # JSON values that are kept with the code
        self.looped_over: list[Indexed] = []
        self.jumps: list[tuple[Target, Target]] = []  # for break and continue
        self.returns: dict[Frame, Target] = {}
        self.consumers: dict[Frame, Callable[[Value], None]] = {}

    def widen(self, guess: str, low: int, high: int) -> None:
        """A range is plainly too narrow, so this code is thrown away and written again."""
        least, most = self.guesses.get(guess, (low, high))
        self.guesses[guess], self.has_widened = (
            numbers.roomy(min(low, least), max(high, most)),
            True,
        )

    def value(self, node: ast.expr) -> Value:
        return expressions.evaluate(node, self)

    def test(self, node: ast.expr) -> Flag:
        return expressions.test(self, node)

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

    def slot(self, name: str) -> Any:
        frame: Frame | None = self.frame
        while frame and name not in frame.names:
            frame = frame.parent
        return frame and (frame, name)

    def variable(self, name: str) -> Value:
        if (slot := self.slot(name)) is None:
            return constant(_outer_variable(self.frame.function, name))
        value = self.usable(self.variables.get(slot, UNSET))
        if value is UNSET:
            self.fail(UnboundLocalError, f"reads {name} before it has a value")
        if isinstance(value, Either) and id(UNSET) in value.ways:
            ways = dict(value.ways)
            self.fail_if(
                ways.pop(id(UNSET))[0], UnboundLocalError, f"reads {name} before it has a value"
            )
            value = self.variables[slot] = Either(ways) if len(ways) > 1 else ways.popitem()[1][1]
        return value

    @staticmethod
    def usable(value: Value) -> Value:
        if isinstance(value, Unusable):
            raise Refusal(value.reason)
        return value

    # Objects.

    def attribute(self, owner: Value, name: str) -> Value:
        if isinstance(owner, Either):
            return self.apply(lambda plain: self.attribute(plain, name), owner)
        if isinstance(owner, tuple) and name in getattr(owner, "_fields", ()):
            return constant(getattr(owner, name))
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
        return constant(self.fold(getattr, owner, name))

    def set_attribute(self, owner: Value, name: str, value: Value) -> None:
        if not isinstance(owner, Symbolic):
            raise Refusal(f"it sets .{name} on something that outlasts the game", is_mistake=True)
        self.apply(lambda plain: plain.set_attribute(self, name, value), owner)

    def invoke(self, owner: Value, method: str, *args: Value) -> Value:
        return self.apply(lambda plain: self.call(self.attribute(plain, method), *args), owner)

    def item(self, owner: Value, index: Value) -> Value:
        if isinstance(owner, Either) or isinstance(index, Either):
            return self.apply(self.item, owner, index)
        if isinstance(owner, dict) and is_constant(index) and index in owner:
            return constant(owner[index])
        if isinstance(owner, dict) or (
            isinstance(owner, Instance) and not sequences.is_sequence(owner)
        ):
            return self.invoke(owner, "__getitem__", index)
        if isinstance(index, Slice):
            return self.apply(lambda *part: sequences.sliced(self, owner, part), *index)
        if isinstance(index, tuple) and natives.is_array(owner):
            for position in index:
                if not is_number(position):
                    raise Refusal("compiled code can index an array only with numbers")
                owner = self.item(owner, position)
            return owner
        if isinstance(index, str):
            raise Refusal(f"a list is indexed with the text {index!r}; options are numbers", True)
        sequence = sequences.indexed(self, owner)
        return self.usable(sequence.at(self, sequences.position_in(self, sequence, index)))

    def set_item(self, owner: Value, index: Value, value: Value) -> None:
        if isinstance(owner, Either) or isinstance(index, Either):
            self.apply(lambda *plain: self.set_item(*plain, value), owner, index)
        elif isinstance(owner, Instance) or isinstance(index, Slice):
            self.invoke(owner, "__setitem__", index, value)
        elif isinstance(owner, dict | np.ndarray):
            raise Refusal("it changes something that outlasts the game", is_mistake=True)
        else:
            sequence = natives.changeable(self, owner)
            sequence.put(self, sequences.position_in(self, sequence, index), value)

    # Operators.

    def truth(self, value: Value) -> Flag:
        if isinstance(value, Either):
            return self.apply(self.truth, value)
        if is_number(value):
            return numbers.is_true(self.b, value)
        if isinstance(value, Instance):
            for name in "__bool__", "__len__":
                if hasattr(value.kind, name):
                    return self.truth(self.invoke(value, name))
        if isinstance(value, Indexed):
            return numbers.is_true(self.b, value.length(self))
        return self.fold(bool, value)

    def operate(self, operation: Any, x: Value, y: Value, in_place: bool = False) -> Value:
        if operation is operator.pow and is_number(x) and is_number(y):
            return natives.power(self, x, y)
        if is_number(x) and is_number(y):
            if not isinstance(x, Number) and not isinstance(y, Number):
                return self.fold(operation, x, y, may_fail=True)
            if operation in (operator.floordiv, operator.mod) and float in (kind_of(x), kind_of(y)):
                return self.call(library.real_divmod, x, y)[operation is operator.mod]
            return arithmetic.calculate(self, operation, x, y)
        name = operation.__name__.strip("_")
        for owner, method, other in [(x, f"i{name}", y)] * in_place + [
            (x, name, y),
            (y, f"r{name}", x),
        ]:
            if self._offers(owner, f"__{method}__"):
                return self.invoke(owner, f"__{method}__", other)
        if is_constant(x) and is_constant(y):
            return self.fold(operation, x, y, may_fail=True)
        if natives.is_array(x) or natives.is_array(y):
            raise Refusal("compiled code has no arithmetic on whole arrays")
        self.fail(TypeError, "calculates with something that is no number")

    def _offers(self, owner: Value, method: str) -> bool:
        if isinstance(owner, Instance) and isinstance(member_of(owner.kind, method), FunctionType):
            return True
        return natives.method_of(owner, method) is not None

    def compare(self, test: Any, x: Value, y: Value) -> Value:
        if isinstance(x, Either) or isinstance(y, Either):
            return self.apply(lambda *plain: self.compare(test, *plain), x, y)
        if is_number(x) and is_number(y):
            return numbers.compare(self.b, test, x, y)
        if (isinstance(x, str) and is_number(y)) or (isinstance(y, str) and is_number(x)):
            raise Refusal("a number is compared with a text; options and colours are numbers", True)
        name = test.__name__
        for owner, method, other in (x, name, y), (y, _MIRRORS[name], x):
            if isinstance(owner, Instance) and self._offers(owner, f"__{method}__"):
                return self.invoke(owner, f"__{method}__", other)
        if is_constant(x) and is_constant(y):
            return self.fold(test, x, y, may_fail=True)
        if natives.is_array(x) or natives.is_array(y):
            raise Refusal("compiled code has no comparison of whole arrays")
        if sequences.is_sequence(x) and sequences.is_sequence(y):
            if sequences.indexed(self, x).is_tuple == sequences.indexed(self, y).is_tuple:
                return self.call(library.COMPARISONS[test], x, y)
        elif isinstance(x, Instance) and isinstance(y, Instance):
            raise Refusal("compiled code cannot compare two objects")
        if test not in (operator.eq, operator.ne):
            self.fail(TypeError, "compares things that have no order")
        return (x is y) == (test is operator.eq)

    # Calls.

    def fold(
        self, function: Callable[..., Any], /, *args: Any, may_fail: bool = False, **keywords: Any
    ) -> Value:
        """Call it now. If it `may_fail`, that counts only where a lane gets here."""
        try:
            return constant(function(*args, **keywords))
        except Exception as error:
            if may_fail:
                self.fail(type(error), f"raises {type(error).__name__}")
            raise Refusal(str(error), is_mistake=True) from None

    def call(self, function: Value, /, *args: Value, **keywords: Value) -> Value:
        if isinstance(function, Either):
            return self.apply(lambda plain: self.call(plain, *args, **keywords), function)
        if isinstance(function, Symbolic):
            return function.call(self, list(args), keywords)
        if isinstance(function, MethodType) and not is_library(function.__func__):  # type: ignore[arg-type]
            return self.call(function.__func__, function.__self__, *args, **keywords)
        if isinstance(function, Hashable) and function in FOLDED:
            return self.fold(function, *args, **keywords)
        if (found := natives.call(self, function, args, keywords)) is not NotImplemented:
            return found
        if plain := plain_function(function):
            node = source.tree_of(plain)
            return self.inline(node, plain, None, _signature(plain), list(args), keywords)
        if isinstance(function, type):
            return self._construct(function, args, keywords)
        raise natives.refusal_of(function)

    def _construct(self, kind: type, args: tuple[Value, ...], keywords: dict[str, Value]) -> Value:
        if issubclass(kind, tuple) and hasattr(kind, "_fields"):
            return self.fold(kind, *args, **keywords)
        made, start = Instance(kind, being_made_under=self.mask), member_of(kind, "__init__")
        if dataclasses.is_dataclass(kind) and not hasattr(kind, "__post_init__"):
            made.attributes = _bound(inspect.signature(kind), list(args), keywords)
        elif plain_function(start):
            self.call(start, made, *args, **keywords)
        else:
            raise natives.refusal_of(kind)
        made.being_made_under = None
        return made

    def inline(
        self,
        node: source.Function,
        function: FunctionType,
        parent: Frame | None,
        signature: inspect.Signature,
        args: list[Value],
        keywords: dict[str, Value],
    ) -> Value:
        given = _bound(signature, args, keywords)
        if not source.is_generator(node):
            return self._enter(Frame(source.variables_of(node), parent, function, node), given)

        def write(visit: Callable[[Value], None], unrolled: int) -> None:
            def consume(item: Value) -> None:
                with self.inside(caller):
                    visit(item)

            caller, frame = self.frame, Frame(source.variables_of(node), parent, function, node)
            self.consumers[frame] = consume
            self._enter(frame, given)

        return Generator(write)

    def _enter(self, frame: Frame, given: dict[str, Value]) -> Value:
        node: Any = frame.node
        if sum(other.node is node for other in self.returns) > _MOST_RECURSIONS:
            raise Refusal(f"{getattr(node, 'name', 'a lambda')} calls itself")
        self.variables.update({(frame, name): constant(value) for name, value in given.items()})
        try:
            with self.inside(frame), self.gathering(Target()) as self.returns[frame]:
                if isinstance(node, ast.Lambda):
                    result = self.value(node.body)
                else:
                    result = statements.run(self, node.body)  # type: ignore[func-returns-value]
                self.variables[frame, "return"] = result
        finally:
            del self.returns[frame]
        result = self.usable(self.variables.pop((frame, "return")))
        if not _keeps_a_frame(result):
            for name in frame.names:
                self.variables.pop((frame, name), None)
        return result


def _keeps_a_frame(value: Value) -> bool:
    return isinstance(value, Closure | Generator) or any(map(_keeps_a_frame, parts_of(value)))


def _signature(function: FunctionType) -> inspect.Signature:
    return inspect.signature(function, follow_wrapped=False)


def _bound(
    signature: inspect.Signature, args: list[Value], keywords: dict[str, Value]
) -> dict[str, Value]:
    try:
        arguments = signature.bind(*args, **keywords)
    except TypeError as error:
        raise Refusal(f"a call does not fit its function: {error}", is_mistake=True) from None
    arguments.apply_defaults()
    return dict(arguments.arguments)


def _outer_variable(function: FunctionType, name: str) -> Any:
    free = function.__code__.co_freevars
    if name in free and function.__closure__:
        return function.__closure__[free.index(name)].cell_contents
    for scope in function.__globals__, vars(builtins):
        if name in scope:
            return scope[name]
    raise Refusal(f"the name {name} is not defined", is_mistake=True)
