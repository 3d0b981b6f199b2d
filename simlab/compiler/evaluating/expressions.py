"""Writes the code for Python's expressions, and for the targets of assignments."""

import ast
import inspect
import operator
from collections.abc import Callable
from functools import singledispatch

from simlab.compiler.emitting import numbers
from simlab.compiler.emitting.numbers import Flag, Operation, Value
from simlab.compiler.evaluating import operators
from simlab.compiler.library import containers
from simlab.compiler.portable import ONLY_IN_PYTHON
from simlab.compiler.reading import source
from simlab.compiler.reading.origins import is_simlab_file
from simlab.compiler.refusal import Refusal
from simlab.compiler.values import sequences
from simlab.compiler.values.compiler import TEXT, Compiler
from simlab.compiler.values.lists import List
from simlab.compiler.values.objects import Closure, Generator, Super
from simlab.compiler.values.symbolic import Frame, Method, Slice, clock, usable

OPERATIONS: dict[type, Operation] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.LShift: operator.lshift,
    ast.RShift: operator.rshift,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
    ast.MatMult: operator.matmul,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Invert: operator.invert,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
_ADD_UP = sum, min, max  # a comprehension that is given to these need not be kept as a list
_Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


@singledispatch
def evaluate(node: ast.expr, c: Compiler) -> Value:
    raise Refusal(f"compiled code cannot work out `{ast.unparse(node)[:60]}`")


def test(c: Compiler, node: ast.expr) -> Flag:
    """Gives only an expression's truth, which spares merging the values of `and` and `or`."""
    if isinstance(node, ast.BoolOp):
        return _chain(c, node, node.values, lambda each: test(c, each))
    return c.truth(c.value(node))


def _chain(
    c: Compiler, node: ast.BoolOp, rest: list[ast.expr], value_of: Callable[[ast.expr], Value]
) -> Value:
    first, is_and = value_of(rest[0]), isinstance(node.op, ast.And)
    if len(rest) == 1:
        return first
    go_on, stop = (lambda: _chain(c, node, rest[1:], value_of)), (lambda: _known(first, not is_and))
    return c.branch(c.truth(first), go_on if is_and else stop, stop if is_and else go_on)


def _known(value: Value, truth: bool) -> Value:
    """Replaces a flag with the constant `truth`, which it is known to equal here."""
    return truth if numbers.is_number(value) and numbers.kind_of(value) is bool else value


evaluate.register(ast.Constant, lambda node, c: node.value)
evaluate.register(ast.Name, lambda node, c: c.variable(node.id))
evaluate.register(ast.Attribute, lambda node, c: c.attribute(c.value(node.value), node.attr))
evaluate.register(ast.Subscript, lambda node, c: c.item(c.value(node.value), c.value(node.slice)))
evaluate.register(ast.BoolOp, lambda node, c: _chain(c, node, node.values, c.value))
evaluate.register(ast.Lambda, lambda node, c: closure(c, node))
evaluate.register(ast.Tuple, lambda node, c: _list_or_tuple(c, node.elts, is_tuple=True))
evaluate.register(ast.List, lambda node, c: _list_or_tuple(c, node.elts))
evaluate.register(ast.Set, lambda node, c: c.call(containers.Set, _list_or_tuple(c, node.elts)))
evaluate.register(ast.GeneratorExp, lambda node, c: _generator(c, node))
evaluate.register(ast.ListComp, lambda node, c: sequences.as_list(c, _generator(c, node)))
evaluate.register(ast.SetComp, lambda node, c: c.call(containers.Set, _generator(c, node)))
evaluate.register(ast.DictComp, lambda node, c: c.call(containers.Dict, _generator(c, node)))


@evaluate.register(ast.Dict)
def _dict(node: ast.Dict, c: Compiler) -> Value:
    if not all(node.keys):
        raise Refusal("compiled code has no ** in a dict")
    pairs = [
        (c.value(key), c.value(item))
        for key, item in zip(node.keys, node.values, strict=True)
        if key
    ]
    return c.call(containers.Dict, tuple(pairs))


@evaluate.register(ast.JoinedStr)
def _f_string(node: ast.JoinedStr, c: Compiler) -> Value:
    for part in node.values:
        if isinstance(part, ast.FormattedValue):
            c.value(part.value)
    return TEXT


@evaluate.register(ast.Slice)
def _slice(node: ast.Slice, c: Compiler) -> Value:
    return Slice(*(end and c.value(end) for end in (node.lower, node.upper, node.step)))


@evaluate.register(ast.NamedExpr)
def _walrus(node: ast.NamedExpr, c: Compiler) -> Value:
    value = c.value(node.value)
    assign(c, node.target, value)
    return value


@evaluate.register(ast.IfExp)
def _conditional(node: ast.IfExp, c: Compiler) -> Value:
    return c.branch(test(c, node.test), lambda: c.value(node.body), lambda: c.value(node.orelse))


@evaluate.register(ast.BinOp)
def _binary(node: ast.BinOp, c: Compiler) -> Value:
    return c.operate(OPERATIONS[type(node.op)], c.value(node.left), c.value(node.right))


@evaluate.register(ast.UnaryOp)
def _unary(node: ast.UnaryOp, c: Compiler) -> Value:
    if isinstance(node.op, ast.Not):
        return numbers.negate(c.b, test(c, node.operand))
    operation = OPERATIONS[type(node.op)]
    return c.apply(lambda x: operators.unary(c, operation, x), c.value(node.operand))


@evaluate.register(ast.Compare)
def _comparison(node: ast.Compare, c: Compiler) -> Value:
    def from_here(left: Value, at: int) -> Value:
        right = c.value(node.comparators[at])
        holds = _compared(c, node.ops[at], left, right)
        if at + 1 == len(node.ops):
            return holds
        return c.branch(
            c.truth(holds), lambda: from_here(right, at + 1), lambda: _known(holds, False)
        )

    return from_here(c.value(node.left), 0)


def _compared(c: Compiler, kind: ast.cmpop, left: Value, right: Value) -> Value:
    if isinstance(kind, ast.In | ast.NotIn):
        found = c.apply(lambda *plain: operators.contains(c, *plain), right, left)
    elif isinstance(kind, ast.Is | ast.IsNot):
        found = c.apply(lambda x, y: operators.are_identical(c, x, y), left, right)
    else:
        return c.compare(OPERATIONS[type(kind)], left, right)
    return numbers.negate(c.b, found) if isinstance(kind, ast.NotIn | ast.IsNot) else found


def _list_or_tuple(c: Compiler, nodes: list[ast.expr], is_tuple: bool = False) -> Value:
    if not any(isinstance(node, ast.Starred) for node in nodes):
        items = tuple(map(c.value, nodes))
        return items if is_tuple else List.of(items)
    made = List.of([])
    for node in nodes:
        if isinstance(node, ast.Starred):
            c.invoke(made, "extend", c.value(node.value))
        else:
            made.append(c, c.value(node))
    return sequences.as_list(c, made, is_tuple)


def _generator(c: Compiler, node: _Comprehension) -> Generator:
    names = source.assigned_in(clause.target for clause in node.generators)
    outer, first = c.frame, c.value(node.generators[0].iter)

    def write(visit: Callable[[Value], None], unrolled: int) -> None:
        caller = c.frame
        frame = Frame(frozenset(names), outer, outer.function, outer.node)
        is_captured = source.has_lambda(node)
        forgotten = [] if is_captured else [(frame, name) for name in names]

        def clause(at: int, items: Value) -> None:
            def take(item: Value) -> None:
                assign(c, node.generators[at].target, item)
                passing(at, node.generators[at].ifs)

            inner = {
                (frame, n) for n in source.assigned_in(each.target for each in node.generators[at:])
            }
            sequences.each(c, items, take, unrolled, inner)

        def passing(at: int, tests: list[ast.expr]) -> None:
            if tests:
                c.when(test(c, tests[0]), lambda: passing(at, tests[1:]))
            elif at + 1 < len(node.generators):
                clause(at + 1, c.value(node.generators[at + 1].iter))
            else:
                item = (
                    (c.value(node.key), c.value(node.value))
                    if isinstance(node, ast.DictComp)
                    else c.value(node.elt)
                )
                with c.inside(caller):
                    visit(item)

        with c.inside(frame, node):
            clause(0, first)
        for slot in forgotten:
            c.variables.pop(slot, None)

    return Generator(write)


@evaluate.register(ast.Yield)
def _yield(node: ast.Yield, c: Compiler) -> None:
    c.consumers[c.frame](c.value(node.value) if node.value else None)


@evaluate.register(ast.YieldFrom)
def _yield_from(node: ast.YieldFrom, c: Compiler) -> None:
    sequences.each(c, c.value(node.value), c.consumers[c.frame])


@evaluate.register(ast.Call)
def _call(node: ast.Call, c: Compiler) -> Value:
    function, args, keywords = c.value(node.func), list[Value](), dict[str, Value]()
    if function is super and not node.args and isinstance(c.frame.node, ast.FunctionDef):
        return Super(c.variable("__class__"), c.variable(c.frame.node.args.args[0].arg))
    if isinstance(function, Method) and function.function in ONLY_IN_PYTHON:
        for arg in (*node.args, *(keyword.value for keyword in node.keywords)):
            _for_its_effects(c, arg)
        return None
    adds_up = len(node.args) == 1 and any(function is each for each in _ADD_UP)
    for arg in node.args:
        if isinstance(arg, ast.Starred):
            items = c.apply(lambda plain: sequences.unpacked(c, plain), c.value(arg.value))
            if not isinstance(items, tuple):
                raise Refusal("* unpacks a list whose length is not fixed")
            args += items
        elif adds_up and isinstance(arg, ast.ListComp):
            args.append(_generator(c, arg))
        else:
            args.append(c.value(arg))
    for keyword in node.keywords:
        value = c.value(keyword.value)
        if keyword.arg is None and not isinstance(value, dict):
            raise Refusal("** needs a constant dict")
        keywords.update({keyword.arg: value} if keyword.arg else value)
    c.note_line(node)
    return c.call(function, *args, **keywords)


def _for_its_effects(c: Compiler, node: ast.expr) -> None:
    """Keeps an argument of `say` only if it acts, as `f"{self.deck.deal(hand)} is drawn"` does."""
    acts = [each for each in ast.walk(node) if isinstance(each, ast.Call | ast.NamedExpr)]
    if not acts or is_simlab_file(c.places[-1][0]):
        return
    variables, changes = dict(c.variables), c.changes
    since, take_back = next(clock), c.checkpoint()
    try:
        c.value(node)
    except Refusal:
        if c.changes > changes or any(map(_may_act, acts)):
            raise
    else:
        older = (slot for slot in c.variables if getattr(slot[0], "made_at", since) < since)
        if c.changes > changes or any(c.variables[s] is not variables.get(s) for s in older):
            return
    take_back()


def _may_act(node: ast.expr) -> bool:
    """Whether the expression might change the game, as far as its spelling shows."""
    if not isinstance(node, ast.Call):
        return True
    owner = node.func.value if isinstance(node.func, ast.Attribute) else None
    has_the_game = any(ast.unparse(each) == "self" for each in (owner, *node.args) if each)
    return has_the_game or getattr(node.func, "attr", "") in ("deal", "pop", "popleft")


def closure(c: Compiler, node: source.Function) -> Closure:
    given, kinds, none = node.args, inspect.Parameter, inspect.Parameter.empty
    leading = [*given.posonlyargs, *given.args]
    defaults = [none] * (len(leading) - len(given.defaults)) + list(map(c.value, given.defaults))
    parameters = [
        kinds(a.arg, kinds.POSITIONAL_OR_KEYWORD, default=d)
        for a, d in zip(leading, defaults, strict=True)
    ]
    if given.vararg:
        parameters.append(kinds(given.vararg.arg, kinds.VAR_POSITIONAL))
    for arg, default in zip(given.kwonlyargs, given.kw_defaults, strict=True):
        parameters.append(
            kinds(arg.arg, kinds.KEYWORD_ONLY, default=c.value(default) if default else none)
        )
    if given.kwarg:
        parameters.append(kinds(given.kwarg.arg, kinds.VAR_KEYWORD))
    return Closure(node, c.frame, inspect.Signature(parameters))


def assign(c: Compiler, target: ast.expr, value: Value) -> None:
    if isinstance(target, ast.Name):
        c.set_variable(target.id, value)
    elif isinstance(target, ast.Attribute):
        c.set_attribute(c.value(target.value), target.attr, value)
    elif isinstance(target, ast.Subscript):
        c.set_item(c.value(target.value), c.value(target.slice), value)
    else:
        assert isinstance(target, ast.Tuple | ast.List)
        items = c.apply(lambda plain: _unpacked_for(c, target.elts, plain), value)
        # The items wait among the variables, where replacing a stored list detaches them.
        waiting = Frame(frozenset(), None, None, target), "items"
        c.variables[waiting] = items
        for at, each in enumerate(target.elts):
            part = each.value if isinstance(each, ast.Starred) else each
            assign(c, part, usable(c.variables[waiting][at]))
        del c.variables[waiting]


def read_for_update(c: Compiler, target: ast.expr) -> tuple[Value, Value, Value]:
    """The first half of `target += x`. Returns the target's owner, its index and its old value."""
    if isinstance(target, ast.Subscript):
        owner, index = c.value(target.value), c.value(target.slice)
        return owner, index, c.item(owner, index)
    if isinstance(target, ast.Attribute):
        owner = c.value(target.value)
        return owner, None, c.attribute(owner, target.attr)
    assert isinstance(target, ast.Name)
    return None, None, c.variable(target.id)


def update(c: Compiler, node: ast.AugAssign, read: tuple[Value, Value, Value], x: Value) -> None:
    """The second half of `target += x`, given what `read_for_update` returned."""
    owner, index, old = read
    new = c.operate(OPERATIONS[type(node.op)], old, x, in_place=True)
    if isinstance(node.target, ast.Subscript):
        c.set_item(owner, index, new)
    elif isinstance(node.target, ast.Attribute):
        c.set_attribute(owner, node.target.attr, new)
    else:
        assign(c, node.target, new)


def _unpacked_for(c: Compiler, targets: list[ast.expr], value: Value) -> tuple[Value, ...]:
    star = next((at for at, each in enumerate(targets) if isinstance(each, ast.Starred)), None)
    if star is None:
        return sequences.unpacked(c, value, len(targets))
    items, after = sequences.as_list(c, value), len(targets) - star - 1
    too_few = numbers.compare(c.b, operator.lt, items.length(c), star + after)
    c.fail_if(too_few, ValueError, "unpacks too few values")
    middle = sequences.sliced(c, items, (star, -after or None, None))
    return (
        *(c.item(items, at) for at in range(star)),
        middle,
        *(c.item(items, at) for at in range(-after, 0)),
    )
