"""Writes the code for Python's statements."""

import ast
import importlib
import operator
from contextlib import suppress
from functools import singledispatch

from simlab.compiler.emitting import numbers
from simlab.compiler.emitting.numbers import Value
from simlab.compiler.evaluating import expressions
from simlab.compiler.reading import source
from simlab.compiler.refusal import Refusal, lasting_change
from simlab.compiler.values import loops, sequences
from simlab.compiler.values.compiler import Compiler, WrittenLoop
from simlab.compiler.values.flow import Dead, Slot, Target
from simlab.compiler.values.symbolic import UNSET, constant


def run(c: Compiler, statements: list[ast.stmt]) -> None:
    if not (c.follower and c.follower(statements)):
        for statement in statements:
            run_one(c, statement)


def run_one(c: Compiler, statement: ast.stmt) -> None:
    c.note_line(statement)
    is_a_loop, start = isinstance(statement, ast.For | ast.While), c.b.cost
    while is_a_loop and c.loops and c.loops[-1].start >= start:
        c.loops.pop()  # its code has been taken back
    c.path.append(statement)
    try:
        _run(statement, c)
    finally:
        if is_a_loop:
            c.loops.append(WrittenLoop(tuple(c.path), c.places[-1][0], start, c.b.cost - start))
        c.path.pop()


@singledispatch
def _run(node: ast.stmt, c: Compiler) -> None:
    if isinstance(node, ast.Global):
        raise lasting_change("a variable")
    if not isinstance(node, ast.Pass | ast.Nonlocal):
        raise Refusal(f"compiled code has no `{ast.unparse(node).split()[0]}`")


@_run.register(ast.Expr)
def _expression(node: ast.Expr, c: Compiler) -> None:
    c.value(node.value)


@_run.register(ast.Assign)
def _assignment(node: ast.Assign, c: Compiler) -> None:
    value = c.value(node.value)
    for target in node.targets:
        expressions.assign(c, target, value)


@_run.register(ast.AnnAssign)
def _annotated(node: ast.AnnAssign, c: Compiler) -> None:
    if node.value:
        expressions.assign(c, node.target, c.value(node.value))


@_run.register(ast.AugAssign)
def _update(node: ast.AugAssign, c: Compiler) -> None:
    read = expressions.read_for_update(c, node.target)
    expressions.update(c, node, read, c.value(node.value))


@_run.register(ast.Delete)
def _delete(node: ast.Delete, c: Compiler) -> None:
    for target in node.targets:
        if isinstance(target, ast.Subscript) and isinstance(target.slice, ast.Slice):
            c.set_item(c.value(target.value), c.value(target.slice), ())
        elif isinstance(target, ast.Subscript):
            c.invoke(c.value(target.value), "pop", c.value(target.slice))
        elif isinstance(target, ast.Name):
            c.set_variable(target.id, UNSET)
        else:
            raise Refusal("compiled code can `del` only variables and items")


@_run.register(ast.If)
def _if(node: ast.If, c: Compiler) -> None:
    def provided(tests: list[ast.expr]) -> None:
        then = (lambda: provided(tests[1:])) if tests[1:] else (lambda: run(c, node.body))
        c.branch(c.test(tests[0]), then, lambda: run(c, node.orelse), skips=True)

    # As one `if` within another, so that what a later test sets need not be merged before the body.
    provided([node.test] if node.orelse else source.conditions_of(node.test))


@_run.register(ast.Match)
def _match(node: ast.Match, c: Compiler) -> None:
    subject = c.value(node.subject)

    def fits(pattern: ast.pattern) -> Value:
        if isinstance(pattern, ast.MatchValue):
            return c.truth(c.compare(operator.eq, subject, c.value(pattern.value)))
        if isinstance(pattern, ast.MatchOr):
            found = False
            for each in pattern.patterns:
                found = numbers.either(c.b, found, fits(each))
            return found
        if not isinstance(pattern, ast.MatchAs) or pattern.pattern:
            raise Refusal("compiled code can `match` only values")
        if pattern.name:
            c.set_variable(pattern.name, subject)
        return True

    def try_cases(cases: list[ast.match_case]) -> None:
        if not cases:
            return
        case, *rest = cases
        test, guard = fits(case.pattern), case.guard
        if guard:
            test = c.branch(test, lambda: c.test(guard), lambda: False)
        c.branch(test, lambda: run(c, case.body), lambda: try_cases(rest), skips=True)

    try_cases(node.cases)


def _turn(c: Compiler, node: ast.For | ast.While, broken: Target) -> None:
    with c.gathering(Target()) as continued, c.jumping_to(broken, continued):
        run(c, node.body)


def _forgotten(c: Compiler, node: ast.For | ast.While) -> set[Slot]:
    return {(c.frame, name) for name in source.temporaries_of(node, c.frame.node)}


@_run.register(ast.For)
def _for(node: ast.For, c: Compiler) -> None:
    def visit(item: Value) -> None:
        expressions.assign(c, node.target, item)
        _turn(c, node, broken)
        for slot in forgotten:
            c.variables.pop(slot, None)
        c.note_line(node)

    items, forgotten = c.value(node.iter), _forgotten(c, node)
    with c.gathering(Target()) as broken:
        sequences.each(c, items, visit, forgotten=forgotten)
        run(c, node.orelse)


@_run.register(ast.While)
def _while(node: ast.While, c: Compiler) -> None:
    def turn(_: Value) -> Value:
        _turn(c, node, broken)
        c.note_line(node)
        return c.test(node.test)

    def loop() -> None:
        c.note_line(node)
        loops.repeat(c, turn, None, _forgotten(c, node))

    with c.gathering(Target()) as broken:
        c.when(c.test(node.test), loop)
        run(c, node.orelse)


@_run.register(ast.Break)
@_run.register(ast.Continue)
def _jump(node: ast.stmt, c: Compiler) -> None:
    broken, continued = c.jumps[-1]
    c.leave(continued if isinstance(node, ast.Continue) else broken)


@_run.register(ast.Return)
def _return(node: ast.Return, c: Compiler) -> None:
    value = c.value(node.value) if node.value else None
    c.variables[c.frame, "return"] = value
    c.leave(c.returns[c.frame])


@_run.register(ast.Raise)
def _raise(node: ast.Raise, c: Compiler) -> None:
    """Ignores the exception's message: Python plays the failed game again, and makes that."""
    named = node.exc.func if isinstance(node.exc, ast.Call) else node.exc
    error: Value = named and c.value(named)
    if not isinstance(error, type):
        c.refuse_if(True, "compiled code can only raise an exception by its class")
    c.fail(error, f"raises {error.__name__}")


@_run.register(ast.Assert)
def _assert(node: ast.Assert, c: Compiler) -> None:
    c.fail_if(numbers.negate(c.b, c.test(node.test)), AssertionError, "fails an assertion")


@_run.register(ast.Try)
def _try(node: ast.Try, c: Compiler) -> None:
    """Lanes that fail wait at a target for each handler, with the variables that they had then."""
    if node.finalbody or any(handler.name for handler in node.handlers):
        raise Refusal("compiled code has no `finally`, and no `except … as`")
    if any(isinstance(each, ast.Yield | ast.YieldFrom) for each in ast.walk(node)):
        raise Refusal("compiled code has no `yield` inside `try`")
    kinds = [c.value(handler.type) if handler.type else BaseException for handler in node.handlers]
    caught, passed = [Target((kind,)) for kind in kinds], Target()

    with c.gathering(Target()) as done:
        c.targets += [passed, *reversed(caught)]  # the innermost is tried first
        with suppress(Dead):
            run(c, node.body)
            c.leave(passed)
        del c.targets[-len(caught) - 1 :]
        bodies = [node.orelse, *(handler.body for handler in node.handlers)]
        for target, body in zip([passed, *caught], bodies, strict=True):
            with suppress(Dead):
                c.mask, c.variables = c.united(target.waiting)
                run(c, body)
                c.leave(done)
        raise Dead


@_run.register(ast.FunctionDef)
def _define(node: ast.FunctionDef, c: Compiler) -> None:
    if node.decorator_list:
        raise Refusal("an inner function has a decorator")
    c.set_variable(node.name, expressions.closure(c, node))


@_run.register(ast.Import)
@_run.register(ast.ImportFrom)
def _import(node: ast.Import | ast.ImportFrom, c: Compiler) -> None:
    for alias in node.names:
        try:
            if isinstance(node, ast.ImportFrom):
                module = __import__(
                    node.module or "", c.frame.function.__globals__, None, [alias.name], node.level
                )
                value = getattr(module, alias.name)
            else:
                value = (
                    importlib.import_module(alias.name) if alias.asname else __import__(alias.name)
                )
        except (ImportError, AttributeError) as error:
            raise Refusal(str(error), is_mistake=True) from None
        c.set_variable(alias.asname or alias.name.partition(".")[0], constant(value))
