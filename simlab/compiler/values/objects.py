"""Objects of Python classes, functions that are defined in play, and generators."""

import ast
import inspect
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from types import FunctionType

from simlab.compiler.emitting.numbers import Value
from simlab.compiler.reading.origins import is_simlab_file
from simlab.compiler.refusal import Refusal
from simlab.compiler.values.compiler import Compiler, Indexed, Object
from simlab.compiler.values.symbolic import ABSENT, Frame, Method, clock, constant


def member_of(kind: type, name: str, after: type | None = None) -> Value:
    classes = kind.__mro__[kind.__mro__.index(after) + 1 :] if after else kind.__mro__
    return next((vars(each)[name] for each in classes if name in vars(each)), ABSENT)


def bound(c: Compiler, member: object, owner: Value, kind: type) -> Value:
    """What reading a class's member from one of its objects gives."""
    if isinstance(member, FunctionType):
        return Method(member, owner)
    if isinstance(member, property):
        return c.call(member.fget, owner)
    if isinstance(member, staticmethod | classmethod):
        return member.__get__(None, kind)
    if hasattr(type(member), "__get__"):
        raise Refusal(f"compiled code has no {type(member).__name__}")
    return constant(member)


@dataclass(eq=False)
class Instance(Object):
    """An object of a Python class. Its attributes are set by `__init__`, and then stay."""

    kind: type
    attributes: dict[str, Value] = field(default_factory=dict)
    being_made_under: Value = None  # the mask, and the stretch of code

    @property
    def noun(self) -> str:
        return f"a {self.kind.__name__.lstrip('_')}"

    def form(self) -> Hashable:
        return self.kind, *self.attributes

    def parts(self) -> Sequence[Value]:
        return list(self.attributes.values())

    def made_of(self, parts: Sequence[Value]) -> Value:
        return Instance(self.kind, dict(zip(self.attributes, parts, strict=True)))

    @property
    def _is_simlabs(self) -> bool:
        return any(each.__module__.startswith("simlab.") for each in self.kind.__mro__)

    def attribute(self, c: Compiler, name: str) -> Value:
        is_private = name[0] == "_" and name[-1] != "_" and self._is_simlabs
        is_asked_by_user = is_private and not is_simlab_file(c.places[-1][0])
        if is_asked_by_user and (name in self.attributes or self.kind.__module__[:7] == "simlab."):
            raise Refusal(f"{name} is not for a player to see", is_mistake=True)
        if name in self.attributes:
            return constant(self.attributes[name])
        c.reads.add(f"{self.kind.__name__}.{name}")
        if (member := member_of(self.kind, name)) is not ABSENT:
            return bound(c, member, self, self.kind)
        if (fallback := member_of(self.kind, "__getattr__")) is not ABSENT:
            return c.call(fallback, self, name)
        return super().attribute(c, name)

    def set_attribute(self, c: Compiler, name: str, value: Value) -> None:
        if (c.mask, c.b.stretch) != self.being_made_under:
            problem = f"it sets .{name}, which compiled code can only do plainly in __init__"
            raise Refusal(problem, is_mistake=self._is_simlabs)
        self.attributes[name] = value

    def call(self, c: Compiler, args: list[Value], keywords: dict[str, Value]) -> Value:
        return c.call(self.attribute(c, "__call__"), *args, **keywords)


@dataclass(eq=False)
class Super(Object):
    after: type
    owner: Value

    def attribute(self, c: Compiler, name: str) -> Value:
        kind = getattr(self.owner, "kind", None)
        if not isinstance(kind, type):
            raise Refusal("compiled code has no super() here")
        if (member := member_of(kind, name, self.after)) is ABSENT:
            raise Refusal(f"no class above {self.after.__name__} has {name}", is_mistake=True)
        return bound(c, member, self.owner, kind)


@dataclass(eq=False)
class Closure(Object):
    node: ast.FunctionDef | ast.Lambda
    frame: Frame
    signature: inspect.Signature
    made_at: int = field(default_factory=lambda: next(clock))

    def call(self, c: Compiler, args: list[Value], keywords: dict[str, Value]) -> Value:
        return c.inline(self.node, self.frame.function, self.frame, self.signature, args, keywords)


@dataclass(eq=False)
class Generator(Object):
    """A generator. `write(visit, unrolled)` writes its code into the loop that uses it."""

    write: Callable[[Callable[[Value], None], int], None]
    source: Indexed | None = None  # its items, if they can be read in any order, as a zip's can
    earlier_resizes: int = 0  # the length of `c.resized` when this was made
    is_used: bool = False
    made_at: int = field(default_factory=lambda: next(clock))
    noun = "a generator"

    def use_up(self, c: Compiler) -> None:
        if self.is_used or self.made_at < c.loop_began_at:
            raise Refusal("an iterator is used more than once; make it a list")
        lists = getattr(self.source, "sources", ())
        if any(each.form() in c.resized[self.earlier_resizes :] for each in lists):
            raise Refusal("a list grows or shrinks before an iterator over it is used")
        self.is_used = True
