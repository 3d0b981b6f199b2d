"""The `Compiler`, which is `c` in all that writes code, and the objects that answer to it.

This file says what `c` offers. `evaluating.evaluator` fills that in.
"""

import ast
import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from types import FunctionType
from typing import Any, NamedTuple, Protocol

from simlab.compiler.emitting import numbers
from simlab.compiler.emitting.builder import Builder, Reg
from simlab.compiler.emitting.numbers import Flag, Operation, Value
from simlab.compiler.reading import source
from simlab.compiler.refusal import Refusal, lasting_change
from simlab.compiler.values.flow import WRITTEN_OUT, Flow, Guesses, Target
from simlab.compiler.values.symbolic import Frame, Symbolic, SymbolTable, bare, symbol_table

_MOST_BLOCKS = 200_000


class RunTimeData(Protocol):
    """The inputs that compiled code reads when it runs. `data.Data` implements this."""

    def read(self, b: Builder, name: str) -> Value: ...

    def scratch(self, b: Builder, name: str, words: int) -> Reg: ...


class WrittenLoop(NamedTuple):
    path: tuple[ast.stmt, ...]
    file: str
    start: int  # the builder's cost before it
    cost: int


class Compiler(Flow, ABC):
    def __init__(self, b: Builder, guesses: Guesses, data: RunTimeData) -> None:
        super().__init__(b, guesses)
        self.data, self.symbols = data, SymbolTable()
        symbol_table.set(self.symbols)
        self.frame = Frame(frozenset(), None, None, ast.Pass())
        self.places.append(("", 0))
        self.only_reads = False  # whether the cells that it reads stay as they are
        self.has_widened = False
        self.has_cached_answers = False  # of the user's functions, written in as constants
        self.finish: Callable[[Compiler], None] = lambda c: None  # writes what follows the groups
        self.signatures: dict[FunctionType, inspect.Signature] = {}  # they are slow to find
        self.notes: dict[str, Any] = {}  # JSON values that are kept with the code
        self.looped_over: list[Indexed] = []
        self.resized: list[Hashable] = []  # the form of each list whose length has been changed
        self.jumps: list[tuple[Target, Target]] = []  # for break and continue
        self.path: list[ast.stmt] = []  # the statements that are being written, outermost first
        self.loops: list[WrittenLoop] = []
        self.divergent_loops: set[Hashable] = set()  # those that some lanes leave before others
        self.long_loops: set[Hashable] = set()  # those whose body is too long to be repeated
        self.size_in_loops = 0  # the instructions in loops that are not written out
        self.has_shortened = False  # whether it has done what the guess WRITTEN_OUT forbids
        self.follower: Callable[[list[ast.stmt]], bool] | None = None  # see `merging`
        self.returns: dict[Frame, Target] = {}
        self.consumers: dict[Frame, Callable[[Value], None]] = {}

    def widen(self, guess: str, low: int, high: int) -> None:
        """Widens a guessed range, so that this code is thrown away and written again."""
        least, most = self.guesses.get(guess, (low, high))
        self.guesses[guess] = numbers.roomy(min(low, least), max(high, most))
        self.has_widened = True

    @property
    def may_shorten(self) -> bool:
        """Whether short loops may stay loops, and arrays lie in memory. Some programs forbid it."""
        return WRITTEN_OUT not in self.guesses

    def note_line(self, node: ast.stmt | ast.expr) -> None:
        self.places[-1] = self.places[-1][0], node.lineno
        if len(self.b.blocks) > _MOST_BLOCKS:
            raise Refusal("it is too long once its calls and short loops are written out")

    @contextmanager
    def inside(self, frame: Frame, node: object = None) -> Iterator[None]:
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

    # What Python does, for values of any kind.

    @abstractmethod
    def value(self, node: ast.expr) -> Value: ...

    @abstractmethod
    def test(self, node: ast.expr) -> Flag:
        """Works out only whether the expression is true."""

    @abstractmethod
    def run(self, body: list[ast.stmt]) -> None: ...

    @abstractmethod
    def run_one(self, statement: ast.stmt) -> None: ...

    @abstractmethod
    def variable(self, name: str) -> Value: ...

    @abstractmethod
    def set_variable(self, name: str, value: Value) -> None: ...

    @abstractmethod
    def attribute(self, owner: Value, name: str) -> Value: ...

    @abstractmethod
    def set_attribute(self, owner: Value, name: str, value: Value) -> None: ...

    @abstractmethod
    def item(self, owner: Value, index: Value) -> Value: ...

    @abstractmethod
    def set_item(self, owner: Value, index: Value, value: Value) -> None: ...

    @abstractmethod
    def truth(self, value: Value) -> Flag: ...

    @abstractmethod
    def operate(self, operation: Operation, x: Value, y: Value, in_place: bool = False) -> Value:
        """Applies a binary operator, such as `operator.add`."""

    @abstractmethod
    def compare(self, test: Operation, x: Value, y: Value) -> Value:
        """Applies a comparison, such as `operator.lt`."""

    @abstractmethod
    def call(self, function: Value, /, *args: Value, **keywords: Value) -> Value: ...

    @abstractmethod
    def invoke(self, owner: Value, method: str, *args: Value) -> Value:
        """Writes `owner.method(*args)`."""

    @abstractmethod
    def fold(
        self,
        function: Callable[..., object],
        /,
        *args: object,
        may_fail: bool = False,
        **keywords: object,
    ) -> Value:
        """Calls a function while compiling. If it `may_fail`, only lanes that get here fail."""

    @abstractmethod
    def inline(
        self,
        node: source.Function,
        function: FunctionType,
        parent: Frame | None,
        signature: inspect.Signature,
        args: list[Value],
        keywords: dict[str, Value],
    ) -> Value:
        """Writes a function's body out."""

    @abstractmethod
    def let_go(self) -> None:
        """Drops the numbers that were loaded from memory, so that later code loads them again."""


class Object(Symbolic):
    """A value that has attributes or can be called. Subclasses offer what Python's would."""

    def attribute(self, c: Compiler, name: str) -> Value:
        raise Refusal(f"compiled code has no .{name} for {self.noun}")

    def set_attribute(self, c: Compiler, name: str, value: Value) -> None:
        raise Refusal(f"compiled code cannot set .{name} on {self.noun}")

    def call(self, c: Compiler, args: list[Value], keywords: dict[str, Value]) -> Value:
        raise Refusal(f"{self.noun} cannot be called", is_mistake=True)


class Indexed(Object):
    """A sequence. Positions given to these methods are in range in every lane that is in play."""

    noun = "a sequence"

    @property
    def is_tuple(self) -> bool:
        return True

    def length(self, c: Compiler) -> Value:
        raise NotImplementedError

    def at(self, c: Compiler, position: Value) -> Value:
        raise NotImplementedError

    def put(self, c: Compiler, position: Value, value: Value) -> None:
        raise lasting_change()

    def append(self, c: Compiler, value: Value) -> None:
        raise lasting_change()

    def shorten(self, c: Compiler, length: Value) -> None:
        raise lasting_change()


@dataclass(eq=False)
class Builtin(Object):
    """A function that the compiler supplies: `write(c, *arguments)`."""

    write: Callable[..., Value]
    takes_scalars: bool = False  # or else it is given Python's numbers for numpy's
    takes_either: bool = False  # or else it is called for each thing that an argument may be

    def call(self, c: Compiler, args: list[Value], keywords: dict[str, Value]) -> Value:
        try:
            _check_fit(self.write, len(args), tuple(keywords))
        except TypeError as error:
            raise Refusal(f"compiled code does not know this form of a call: {error}") from None

        def write(*given: Value) -> Value:
            given = given if self.takes_scalars else tuple(map(bare, given))
            named = dict(zip(keywords, given[len(args) :], strict=True))
            return self.write(c, *given[: len(args)], **named)

        given = *args, *keywords.values()
        return write(*given) if self.takes_either else c.apply(write, *given)


@lru_cache(maxsize=256)
def _check_fit(write: Callable[..., Value], count: int, keywords: tuple[str, ...]) -> None:
    inspect.signature(write).bind(*range(1 + count), **dict.fromkeys(keywords))


class Text(Object):
    """A text that is made in play. Code cannot read it, but can pass it to `say`."""

    noun = "a text that is made in play"

    def form(self) -> Hashable:
        return Text

    def attribute(self, c: Compiler, name: str) -> Value:
        if name not in ("capitalize", "lower", "replace", "strip", "title", "upper"):
            return super().attribute(c, name)
        return Builtin(lambda c, *_: TEXT)


TEXT = Text()
