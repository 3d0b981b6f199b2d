"""Calls. A Python function's body is written out wherever it is called."""

import ast
import dataclasses
import functools
import inspect
from collections.abc import Callable
from enum import EnumType
from types import FunctionType, MethodType

from simlab.compiler.emitting.numbers import Value, is_number
from simlab.compiler.library import array_functions, built_ins
from simlab.compiler.portable import FOLDED
from simlab.compiler.reading import source
from simlab.compiler.reading.dependencies import cached_function, plain_function
from simlab.compiler.refusal import Refusal, lasting_change
from simlab.compiler.values import symbols
from simlab.compiler.values.compiler import Compiler, Object
from simlab.compiler.values.flow import Target
from simlab.compiler.values.lists import List
from simlab.compiler.values.objects import Closure, Generator, Instance, member_of
from simlab.compiler.values.symbolic import (
    Frame,
    Method,
    Symbolic,
    constant,
    is_constant,
    parts_of,
    unnamed,
    usable,
)

Arguments = tuple[Value, ...]
Keywords = dict[str, Value]
_MOST_RECURSIONS = 12
_CHANGING_METHODS = "add append appendleft clear discard extend pop remove setdefault update"


def call(c: Compiler, function: Value, args: Arguments, keywords: Keywords) -> Value:
    if isinstance(function, Object):
        return function.call(c, list(args), keywords)
    if isinstance(function, Method):
        return c.call(function.function, function.owner, *args, **keywords)
    if isinstance(function, Symbolic):
        raise Refusal(f"{function.noun} cannot be called", is_mistake=True)
    if isinstance(function, functools.partial):
        return c.call(function.func, *function.args, *args, **function.keywords | keywords)
    if isinstance(function, MethodType) and plain_function(function.__func__):
        return c.call(function.__func__, function.__self__, *args, **keywords)
    if type(function).__hash__ is not None:
        if function in FOLDED:
            return c.fold(function, *args, **keywords)
        for known in built_ins, array_functions:
            if (found := known.call(c, function, args, keywords)) is not NotImplemented:
                return found
    if plain := plain_function(function):
        if plain not in c.signatures:
            c.signatures[plain] = inspect.signature(plain, follow_wrapped=False)
        signature = c.signatures[plain]
        return inline(c, source.tree_of(plain), plain, None, signature, list(args), keywords)
    if cached_function(function):
        return _call_cached(c, function, args, keywords)
    if isinstance(function, type):
        return _construct(c, function, args, keywords)
    raise _refusal_of(function)


def _call_cached(
    c: Compiler, function: Callable[..., object], args: Arguments, keywords: Keywords
) -> Value:
    """Calls a function under `functools.cache`: while compiling, if the arguments allow it."""
    if is_constant((*args, *keywords.values())):
        c.has_cached_answers = True
        return c.fold(function, *args, may_fail=True, **keywords)
    problem = f"{function.__name__}() is cached, and its arguments are not constants"
    try:
        result = c.call(cached_function(function), *args, **keywords)
    except Refusal:
        raise Refusal(problem) from None
    if not all(map(is_number, result if isinstance(result, tuple) else [result])):
        raise Refusal(problem)  # all its callers would share one list, and could change it
    return result


def _refusal_of(function: Callable[..., object]) -> Refusal:
    name = getattr(function, "__name__", None) or type(function).__name__
    owner = getattr(function, "__self__", None)
    homes = f"{getattr(function, '__module__', '')} {type(owner).__module__}"
    is_from_scipy = name == "rvs"
    if is_from_scipy or {"random", "_random", "secrets"} & set(homes.replace(".", " ").split()):
        return Refusal(
            "it draws random numbers of its own. A strategy returns weights instead, with "
            "mixed=True, and a game uses self.roll and self.draw",
            is_mistake=True,
            runs_as_python="neither",
        )
    if function is print:
        return Refusal("it prints", is_mistake=True, runs_as_python="both")
    if hasattr(owner, "__len__") and name in _CHANGING_METHODS.split():
        return lasting_change(f"a {type(owner).__name__}")
    return Refusal(f"compiled code has no {name}()", is_mistake=function in (open, input))


def _construct(c: Compiler, kind: type, args: Arguments, keywords: Keywords) -> Value:
    if isinstance(kind, EnumType) and len(args) == 1 and not keywords:
        return c.apply(lambda value: symbols.member(c, kind, unnamed(value)), args[0])
    if issubclass(kind, tuple) and "_fields" in vars(kind):
        return c.fold(kind, *args, **keywords)
    made = Instance(kind, being_made_under=(c.mask, c.b.stretch))
    start = member_of(kind, "__init__")
    if member_of(kind, "__new__") is not vars(object)["__new__"]:
        raise _refusal_of(kind)
    if _is_plain_record(kind):
        made.attributes = _bound(inspect.signature(kind), list(args), keywords, True)
    elif plain_function(start):
        c.call(start, made, *args, **keywords)
    elif start is not object.__init__ or args or keywords:
        raise _refusal_of(kind)
    made.being_made_under = None
    return made


def _is_plain_record(kind: type) -> bool:
    """Whether the class is a dataclass that only stores its arguments."""
    return (
        dataclasses.is_dataclass(kind)
        and member_of(kind, "__init__").__code__.co_filename.startswith("<string")
        and not hasattr(kind, "__post_init__")
        and all(
            f.init and f.default_factory is dataclasses.MISSING for f in dataclasses.fields(kind)
        )
    )


def inline(
    c: Compiler,
    node: source.Function,
    function: FunctionType,
    parent: Frame | None,
    signature: inspect.Signature,
    args: list[Value],
    keywords: Keywords,
) -> Value:
    stands_in = function.__module__ in built_ins.STAND_INS
    given = _bound(signature, args, keywords, must_fit=not stands_in)
    if not source.is_generator(node):
        return _enter(c, node, Frame(source.variables_of(node), parent, function, node), given)

    def write(visit: Callable[[Value], None], unrolled: int) -> None:
        def consume(item: Value) -> None:
            with c.inside(caller):
                visit(item)

        caller, frame = c.frame, Frame(source.variables_of(node), parent, function, node)
        c.consumers[frame] = consume
        _enter(c, node, frame, given)

    return Generator(write)


def _enter(c: Compiler, node: source.Function, frame: Frame, given: Keywords) -> Value:
    if sum(other.node is node for other in c.returns) > _MOST_RECURSIONS:
        raise Refusal(f"{getattr(node, 'name', 'a lambda')} calls itself")
    c.variables.update({(frame, name): constant(value) for name, value in given.items()})
    try:
        with c.inside(frame), c.gathering(Target()) as c.returns[frame]:
            result = None
            if isinstance(node, ast.Lambda):
                result = c.value(node.body)
            else:
                c.run(node.body)
            c.variables[frame, "return"] = result
    finally:
        del c.returns[frame]
    result = usable(c.variables.pop((frame, "return")))
    if not _keeps_a_frame(c, result):
        for name in frame.names:
            c.variables.pop((frame, name), None)
    return result


def _keeps_a_frame(c: Compiler, value: Value) -> bool:
    parts = parts_of(value.contents(c) if isinstance(value, List) else value)
    return isinstance(value, Closure | Generator) or any(_keeps_a_frame(c, p) for p in parts)


def _bound(
    signature: inspect.Signature, args: list[Value], keywords: Keywords, must_fit: bool
) -> Keywords:
    try:
        arguments = signature.bind(*args, **keywords)
    except TypeError as error:
        raise Refusal(f"a call does not fit its function: {error}", is_mistake=must_fit) from None
    arguments.apply_defaults()
    return dict(arguments.arguments)
