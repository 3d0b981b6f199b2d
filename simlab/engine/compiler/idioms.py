"""Rewrites everyday Python that numba cannot compile into list comprehensions, which it can."""

import ast
import copy
import dis
import inspect
from types import CodeType

from simlab.engine.reach import codes_in

_ITEM = "_simlab_item"
_EXTREMES = {"min", "max"}


class _Filled(ast.NodeTransformer):
    def __init__(self, parts: dict[str, ast.AST]) -> None:
        self._parts = parts

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return copy.deepcopy(self._parts.get(node.id, node))


def _filled(template: str, place: ast.AST, **parts: ast.AST) -> ast.AST:
    """Strategies have no side effects, so a part may be evaluated more than once."""
    tree = ast.parse(template, mode="eval").body
    for node in ast.walk(tree):
        ast.copy_location(node, place)
    return _Filled(parts).visit(tree)


def _keys(key: ast.AST, items: ast.AST) -> ast.AST:
    """A lambda is inlined, because numba cannot pass on one that uses outer variables."""
    if isinstance(key, ast.Lambda) and ast.unparse(key.args).isidentifier():
        template = f"[KEY for {ast.unparse(key.args)} in ITEMS]"
        return _filled(template, key, KEY=key.body, ITEMS=items)
    return _filled(f"[KEY({_ITEM}) for {_ITEM} in ITEMS]", key, KEY=key, ITEMS=items)


class _AsLists(ast.NodeTransformer):
    def visit_GeneratorExp(self, node: ast.GeneratorExp | ast.SetComp) -> ast.AST:
        self.generic_visit(node)
        return ast.copy_location(ast.ListComp(node.elt, node.generators), node)

    def visit_SetComp(self, node: ast.SetComp) -> ast.AST:
        return _filled("set(ITEMS)", node, ITEMS=self.visit_GeneratorExp(node))

    def visit_Call(self, node: ast.Call) -> ast.AST:
        """`min` and `max` with `key` or `default`."""
        self.generic_visit(node)
        name, options = getattr(node.func, "id", None), {k.arg: k.value for k in node.keywords}
        if name not in _EXTREMES or len(node.args) != 1 or isinstance(node.args[0], ast.Starred):
            return node
        if not options or not options.keys() <= {"key", "default"}:
            return node
        items = _filled(f"[{_ITEM} for {_ITEM} in ITEMS]", node, ITEMS=node.args[0])
        if "key" in options:
            keys = _keys(options["key"], node.args[0])
            best = _filled(f"ITEMS[KEYS.index({name}(KEYS))]", node, ITEMS=items, KEYS=keys)
        else:
            best = _filled(f"{name}(ITEMS)", node, ITEMS=items)
        if "default" not in options:
            return best
        return _filled(
            "BEST if ITEMS else NONE", node, BEST=best, ITEMS=items, NONE=options["default"]
        )


def _twin(code: CodeType, module: ast.Module) -> CodeType | None:
    compiled = compile(module, code.co_filename, "exec", dont_inherit=True)
    place = code.co_name, code.co_firstlineno
    return next((c for c in codes_in(compiled) if (c.co_name, c.co_firstlineno) == place), None)


def _meaning(code: CodeType) -> list[object]:
    return [
        (inner.co_names, inner.co_varnames, [c for c in inner.co_consts if type(c) is not CodeType])
        for inner in codes_in(code)
    ] + [[inner.co_code for inner in codes_in(code)]]


def _may_need_it(code: CodeType) -> bool:
    keywords = {name for c in code.co_consts if type(c) is tuple for name in c}
    return bool(
        code.co_flags & inspect.CO_GENERATOR
        or keywords & {"key", "default"}
        or any(step.opname == "SET_ADD" for step in dis.get_instructions(code))
    )


def in_plain_idioms(code: CodeType, source: str) -> CodeType:
    """`source` is its file's text. If that no longer gives this very code, nothing is changed."""
    if not any(map(_may_need_it, codes_in(code))):
        return code
    try:
        module = ast.parse(source)
        as_written = _twin(code, module)
    except SyntaxError:
        return code
    if as_written is None or _meaning(as_written) != _meaning(code):
        return code
    return _twin(code, _AsLists().visit(module)) or code
