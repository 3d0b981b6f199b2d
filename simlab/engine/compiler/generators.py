"""numba cannot compile `sum(x for x in ...)`, so such code is compiled as a list comprehension."""

import ast
import inspect
from types import CodeType

from simlab.engine.reach import codes_in


class _AsLists(ast.NodeTransformer):
    def visit_GeneratorExp(self, node: ast.GeneratorExp) -> ast.AST:
        self.generic_visit(node)
        return ast.copy_location(ast.ListComp(node.elt, node.generators), node)


def _twin(code: CodeType, module: ast.Module) -> CodeType | None:
    compiled = compile(module, code.co_filename, "exec", dont_inherit=True)
    place = code.co_name, code.co_firstlineno
    return next((c for c in codes_in(compiled) if (c.co_name, c.co_firstlineno) == place), None)


def _meaning(code: CodeType) -> list[object]:
    return [
        (inner.co_names, inner.co_varnames, [c for c in inner.co_consts if type(c) is not CodeType])
        for inner in codes_in(code)
    ] + [[inner.co_code for inner in codes_in(code)]]


def without_generators(code: CodeType, source: str) -> CodeType:
    """`source` is its file's text. If that no longer gives this very code, nothing is changed."""
    if not any(inner.co_flags & inspect.CO_GENERATOR for inner in codes_in(code)):
        return code
    try:
        module = ast.parse(source)
        as_written = _twin(code, module)
    except SyntaxError:
        return code
    if as_written is None or _meaning(as_written) != _meaning(code):
        return code
    return _twin(code, _AsLists().visit(module)) or code
