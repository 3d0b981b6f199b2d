"""Finds oversights in a game's class that Python would run without a word, and play wrongly."""

import ast
import difflib
import linecache
import re
from collections.abc import Iterator
from functools import lru_cache
from types import FunctionType
from typing import TYPE_CHECKING

from simlab.compiler.reading import source
from simlab.compiler.reading.origins import is_simlab_file
from simlab.errors import GameError, Place
from simlab.kit.cards import PileField
from simlab.kit.decisions import Decision
from simlab.kit.fields import Field

if TYPE_CHECKING:
    from simlab.kit.game import Game


class Misdeclared(GameError):
    """A mistake in a game's class. `names` lead to the member, as in ("Rules", "goal")."""

    def __init__(self, problem: str, *names: str, place: Place | None = None) -> None:
        super().__init__(problem)
        self.names, self.place = names, place

    def place_in(self, game: "type[Game]") -> Place:
        if self.place or not self.names:
            return self.place or game.__place__
        owner = next((kind for kind in game.__mro__ if self.names[0] in vars(kind)), game)
        file, line = vars(owner).get("__place__", game.__place__)
        if is_simlab_file(file):
            return game.__place__
        for node in _classes_in(_text_of(file)):
            if node.lineno == line:
                return file, _line_of(node, self.names)
        return file, line


def _text_of(file: str) -> str:
    return (source.texts.get(file) or ["".join(linecache.getlines(file))])[0]


@lru_cache(maxsize=16)
def _classes_in(text: str) -> list[ast.ClassDef]:
    try:
        tree = ast.parse(text)
    except (SyntaxError, ValueError):
        return []
    return [node for node in ast.walk(tree) if isinstance(node, ast.ClassDef)]


def _line_of(node: ast.stmt, names: tuple[str, ...]) -> int:
    for inner in reversed(node.body if names and isinstance(node, ast.ClassDef) else []):
        if names[0] in (getattr(inner, "name", None), *source.assigned_in([inner])):
            return _line_of(inner, names[1:])
    return node.lineno


def check_for_oversights(game: "type[Game]") -> None:
    for kind in game.__mro__:
        if "__place__" in vars(kind) and not is_simlab_file(vars(kind)["__place__"][0]):
            _check_spelling(kind)
            _check_calls(kind, game)
            _check_legal(kind)


def _check_spelling(kind: "type[Game]") -> None:
    """Refuses a misspelt override, whose house rule would seem to have no effect."""
    text, parents = _text_of(kind.__place__[0]), kind.__mro__[1:]
    inherited = {name: member for parent in parents[::-1] for name, member in vars(parent).items()}
    inherited |= {"players": None, "teams": None}

    def check(name: str, alike: list[str], *within: str) -> None:
        near = difflib.get_close_matches(name, [each for each in alike if each[0] != "_"], 1, 0.8)
        if near and name not in alike and text and not re.search(rf"[.'\"]{name}\b", text):
            problem = f"nothing uses {name}; did you mean to override {near[0]}?"
            raise Misdeclared(problem, *within, name)

    for name, member in vars(kind).items():
        if name not in inherited and not isinstance(member, Field | PileField | Decision):
            is_method = isinstance(member, FunctionType)
            check(
                name, [n for n, m in inherited.items() if isinstance(m, FunctionType) == is_method]
            )
    options = [name for parent in parents for name in _options_of(parent)]
    for name in _options_of(kind):
        check(name, options, "Rules")


def _options_of(kind: type) -> list[str]:
    rules = vars(kind).get("Rules")
    names = getattr(rules, "model_fields", None) or getattr(rules, "__dict__", ())
    return [name for name in names if name[0] != "_"]


def _check_calls(kind: "type[Game]", game: "type[Game]") -> None:
    """Refuses a method without brackets: `if self.is_over:` would always be true."""
    file, line = kind.__place__
    own = (node for node in _classes_in(_text_of(file)) if node.lineno == line)
    for used in (used for node in own for used in _tested_or_dropped(node)):
        match used:
            case ast.Attribute(ast.Name("self"), name) if isinstance(
                getattr(game, name, None), FunctionType | Decision
            ):
                problem = f"self.{name} is not called; write self.{name}(…)"
                raise Misdeclared(problem, place=(file, used.lineno))
            case ast.Attribute(ast.Attribute(ast.Name("self"), pile), "shuffle" | "show" as name):
                problem = f"self.{pile}.{name} is not called; write self.{pile}.{name}()"
                raise Misdeclared(problem, place=(file, used.lineno))


def _check_legal(kind: "type[Game]") -> None:
    """Refuses `legal=[0, 1]`, which would pass for flags. Longer such lists fail in play."""
    file, line = kind.__place__
    own = (node for node in _classes_in(_text_of(file)) if node.lineno == line)
    for given in (inner for node in own for inner in ast.walk(node)):
        if isinstance(given, ast.keyword) and ast.unparse(given) in (
            "legal=[0, 1]",
            "legal=(0, 1)",
        ):
            problem = "legal needs a flag for each option, not their numbers; write True or False"
            raise Misdeclared(problem, place=(file, given.lineno))


def _tested_or_dropped(node: ast.AST) -> Iterator[ast.expr]:
    for inner in ast.walk(node):
        match inner:
            case ast.FunctionDef(body=body):
                yield from (e.value for s in body for e in ast.walk(s) if isinstance(e, ast.Expr))
            case ast.If(test) | ast.While(test) | ast.IfExp(test) | ast.UnaryOp(operand=test):
                yield test
            case ast.BoolOp(values=values) | ast.comprehension(ifs=values):
                yield from values
            case ast.Compare(left, [ast.Eq() | ast.NotEq()], [right]):
                yield from (left, right)
