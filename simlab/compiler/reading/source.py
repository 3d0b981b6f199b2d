"""Finds the syntax tree of a function, and what its variables are."""

import ast
import dis
import linecache
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from types import CodeType, FunctionType

from simlab.compiler.reading.dependencies import codes_in
from simlab.compiler.refusal import Refusal

Function = ast.FunctionDef | ast.Lambda
_SCOPES = ast.FunctionDef, ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp
# These differ between a notebook, which compiles statement by statement, and a file.
_INCIDENTAL = {"PUSH_NULL", "LOAD_METHOD", "LOAD_ATTR", "EXTENDED_ARG", "NOP"}
# By file name. A file may be edited after it was run, and a cluster's workers do not have it.
texts: dict[str, list[str]] = {}


def remember(file: str, text: str | None = None) -> str:
    if text is None:
        linecache.checkcache(file)
        text = "".join(linecache.getlines(file))
    if text not in texts.setdefault(file, []):
        texts[file].insert(0, text)
    return text


def tree_of(function: FunctionType) -> Function:
    return _tree_of(function.__code__, function.__code__.co_filename)


@lru_cache(maxsize=4096)
def _tree_of(code: CodeType, file: str) -> Function:
    """Finds the function in a text of its file that compiles to this very code."""
    if len(texts.get(file, ())) != 1 or not _found_in(texts[file][0], code):
        remember(file)
    for text in texts[file]:
        if node := _found_in(text, code):
            return node
    raise Refusal(f"the source of {code.co_name} is not at hand, or has changed since it was run")


def _found_in(text: str, code: CodeType) -> Function | None:
    codes, nodes = _parsed(text)
    place = code.co_name, code.co_firstlineno
    if not any(_meaning(twin) == _meaning(code) for twin in codes.get(place, ())):
        return None
    spots = [(line, column) for line, _, column, end in code.co_positions() if line and end]
    for node in reversed(nodes.get(place, ())):  # of lambdas in one line, the innermost that fits
        first, last = (node.lineno, node.col_offset), (node.end_lineno, node.end_col_offset)
        if len(nodes[place]) == 1 or all(first <= spot <= last for spot in spots):
            return node
    return None


@lru_cache(maxsize=64)
def _parsed(
    text: str,
) -> tuple[dict[tuple[str, int], list[CodeType]], dict[tuple[str, int], list[Function]]]:
    codes: dict[tuple[str, int], list[CodeType]] = {}
    nodes: dict[tuple[str, int], list[Function]] = {}
    try:
        module = ast.parse(text)
        compiled = compile(module, "", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
    except (SyntaxError, ValueError):
        return codes, nodes
    for code in codes_in(compiled):
        codes.setdefault((code.co_name, code.co_firstlineno), []).append(code)
    for node in ast.walk(module):
        if isinstance(node, Function):
            line = min(each.lineno for each in [node, *getattr(node, "decorator_list", ())])
            nodes.setdefault((getattr(node, "name", "<lambda>"), line), []).append(node)
    return codes, nodes


def _meaning(code: CodeType) -> list[object]:
    return [
        (
            step.opname,
            None
            if step.opcode in dis.hasjrel or type(step.argval) is CodeType
            else _shown(step.argval),
        )
        for inner in codes_in(code)
        for step in dis.get_instructions(inner)
        if step.opname not in _INCIDENTAL
    ] + [inner.co_names for inner in codes_in(code)]


def _shown(value: object) -> object:
    return value if isinstance(value, frozenset) else repr(value)


def _in_scope(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """Walks these nodes, but not inner functions, nor comprehensions except for their `:=`."""
    for node in nodes:
        yield node
        if not isinstance(node, _SCOPES):
            yield from _in_scope(ast.iter_child_nodes(node))
        elif not isinstance(node, Function):
            yield from (
                inner.target for inner in ast.walk(node) if isinstance(inner, ast.NamedExpr)
            )


def assigned_in(nodes: Iterable[ast.AST]) -> set[str]:
    names = set()
    for node in _in_scope(nodes):
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            names.add(node.id)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.FunctionDef | ast.MatchAs) and node.name:
            names.add(node.name)
    return names


def _body(node: Function) -> list[ast.AST]:
    return list(node.body) if isinstance(node.body, list) else [node.body]


@cache
def variables_of(node: Function) -> frozenset[str]:
    outer = {
        name
        for each in _in_scope(_body(node))
        if isinstance(each, ast.Nonlocal)
        for name in each.names
    }
    parameters = {each.arg for each in ast.walk(node.args) if isinstance(each, ast.arg)}
    return frozenset((assigned_in(_body(node)) | parameters) - outer)


@cache
def is_generator(node: Function) -> bool:
    return any(isinstance(each, ast.Yield | ast.YieldFrom) for each in _in_scope(_body(node)))


@cache
def has_lambda(node: ast.expr) -> bool:
    return any(isinstance(each, ast.Lambda) for each in ast.walk(node))


def _read_in(node: ast.AST, without: ast.AST | None = None) -> set[str]:
    if node is without:
        return set()
    if isinstance(node, ast.Name):
        return {node.id} if isinstance(node.ctx, ast.Load) else set()
    if isinstance(node, ast.For) and not any(each is without for each in ast.walk(node)):
        return _read_first([node], set())
    own = (
        {node.target.id}
        if isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name)
        else set()
    )
    return own.union(*(_read_in(child, without) for child in ast.iter_child_nodes(node)))


def conditions_of(test: ast.expr) -> list[ast.expr]:
    return test.values if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And) else [test]


def _read_first(statements: Iterable[ast.AST], known: set[str]) -> set[str]:
    """The names that may be read before these statements have set them."""
    found, known = set[str](), set(known)
    for node in statements:
        if isinstance(node, ast.For):
            found |= _read_in(node.iter) - known | _read_first(node.orelse, known)
            found |= _read_first(node.body, known | assigned_in([node.target]))
        elif isinstance(node, ast.If) and not node.orelse:
            inner = set(known)
            for test in conditions_of(node.test):
                found |= _read_in(test) - inner
                first = test.left if isinstance(test, ast.Compare) else test
                inner |= {first.target.id} if isinstance(first, ast.NamedExpr) else set()
            found |= _read_first(node.body, inner)
        elif isinstance(node, ast.If | ast.While):
            found |= _read_in(node.test) - known
            found |= _read_first(node.body, known) | _read_first(node.orelse, known)
        else:
            found |= _read_in(node) - known
            known |= assigned_in(node.targets) if isinstance(node, ast.Assign) else set()
    return found


@cache
def temporaries_of(loop: ast.For | ast.While, function: ast.AST) -> frozenset[str]:
    """The variables that one turn of a loop sets for itself alone."""
    elsewhere = _read_in(function, without=loop)
    return frozenset(assigned_in([loop]) - _read_first([loop], set()) - elsewhere)
