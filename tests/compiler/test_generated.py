"""Random programs end with the same fields compiled as in Python, lane by lane, or fail in both.

For a long run: SIMLAB_PROGRAMS=2000 pytest tests/compiler/test_generated.py --hypothesis-seed=2
With SIMLAB_SHORTEN=1, a program that fails is cut down before it is shown, which takes a minute.
"""

import ast
import itertools
import os
import re
from dataclasses import replace

import hypothesis
import pytest
from hypothesis import strategies as st

from simlab.compiler.reading import source
from simlab.engine.block import LANES
from simlab.engine.code_store import NotInLanes
from simlab.engine.compiled_match import CompiledMatch
from simlab.engine.match import Match
from simlab.engine.runner import Runner
from simlab.errors import GameError
from simlab.kit.description import describe
from simlab.kit.registry import collecting
from tests.compiler.generating import Writer
from tests.engine.support import player

# The same code plays all of these. Each has so many deals.
RULES = [({}, 16), ({"size": 4}, LANES), ({"size": 0, "zero": 1}, 16), ({"size": 9, "zero": 1}, 16)]
LEFT_TO_PYTHON = (
    r"replaced|during a loop over it|under two names|past 2\*\*53|may not be (a )?whole"
)
PROGRAMS = os.environ.get("SIMLAB_PROGRAMS")
_numbers = itertools.count()


class _Watching(ast.NodeTransformer):
    """Shows `seen` whatever is calculated."""

    def visit(self, node):
        node = self.generic_visit(node)
        if isinstance(node, ast.AugAssign):
            seen = ast.Call(ast.Name("Seen", ast.Load()), [node.value], [])
            return ast.copy_location(ast.AugAssign(node.target, node.op, seen), node)
        if isinstance(node, ast.BinOp | ast.Call):
            return ast.Call(ast.Name("seen", ast.Load()), [node], [])
        return node


def matches_of(tree, file, **names):
    with collecting():
        exec(compile(tree, file, "exec"), names := names | {"__name__": "generated"})
    game = describe(names["Generated"])
    lineup = tuple(
        player(game, *[each] * len(game.decisions)) for each in (names.get("bidder"), "random")
    )
    first = Match(game, game.rules(), lineup, (0, 1), 1, rotate=False)
    return [(replace(first, rules=game.rules(**rules)), deals) for rules, deals in RULES]


def fields_of(setting):
    return [name for name in setting.shapes if name[0] != "_"] + ["_rolls", "_rounds"]


def in_python(text):
    """By rules and deal: the fields, or None for a fault, and whether it came near 64 bits."""

    def seen(value):
        if isinstance(value, int) and abs(value) >= 2**62:
            large.append(value)
            if abs(value) > 2**400:
                raise MemoryError
        return value

    class Seen:
        def __init__(self, value):
            self.value = value

        def __radd__(self, other):
            return seen(other + self.value)

        def __rsub__(self, other):
            return seen(other - self.value)

    def end_of(match, deal):
        large.clear()
        try:
            game = runner.play_one(match, deal, 0).game
        except GameError:
            return None, bool(large)
        return {name: getattr(game, name) for name in fields_of(game._setting)}, bool(large)

    tree, runner, large = (
        ast.fix_missing_locations(_Watching().visit(ast.parse(text))),
        Runner(),
        [],
    )
    matches = matches_of(tree, "<watched>", seen=seen, Seen=Seen)
    return [[end_of(match, deal) for deal in range(deals)] for match, deals in matches]


def is_plain(end):
    return end[0] is not None and not end[1]


def in_lanes(runner, match, deals):
    while not runner.play_in_lanes(
        table := CompiledMatch(match, runner.codes), deals[0], deals[-1] + 1, replays=False
    ):
        pass
    layout = table.game.layout
    names = fields_of(layout.setting)
    return [{name: layout.value_of(name, runner.block, deal) for name in names} for deal in deals]


def compare(text, expected):
    """Raises NotInLanes if the program is left to Python."""
    source.remember(file := f"<generated {next(_numbers)}>", text)
    (runner := Runner()).attach_to_this_thread()
    for (match, _), ends in zip(matches_of(text, file), expected, strict=True):
        runs = itertools.groupby(range(len(ends)), lambda deal, ends=ends: is_plain(ends[deal]))
        groups = [list(deals) for are_plain, deals in runs if are_plain]
        # A game by itself skips every branch that it does not take.
        for deals in groups + [[deal] for deal in range(len(ends))]:
            try:
                found = in_lanes(runner, match, deals)
            except GameError as error:
                fields, is_large = ends[deals[0]]
                assert "does not compile" not in str(error)
                assert fields is None or (is_large and "64 bits" in str(error)), (
                    match.rules,
                    deals,
                )
            else:
                assert found == [ends[deal][0] for deal in deals], (match.rules, deals)


def is_lively(expected):
    """Compiling is dear, so it is kept for games that mostly get to their end, in many ways."""
    ends = [repr(end) for end in expected[1] if is_plain(end)]
    return len(ends) > LANES / 2 and len(set(ends)) > 8


def differs(text):
    try:
        compare(text, in_python(text))
    except Exception as error:
        return isinstance(error, AssertionError) and "does not compile" not in str(error)
    return False


def shortened(text):
    """Without each statement that the fault does not need."""
    lines = text.splitlines()
    for node in sorted(ast.walk(ast.parse(text)), key=lambda node: getattr(node, "lineno", 0)):
        start = lines[node.lineno - 1] if isinstance(node, ast.stmt) else ""
        if start.strip() and len(start) - len(start.lstrip()) == node.col_offset >= 8:
            fewer, count = list(lines), node.end_lineno - node.lineno
            fewer[node.lineno - 1 : node.end_lineno] = [" " * node.col_offset + "pass"] + [
                ""
            ] * count
            lines = fewer if differs("\n".join(fewer)) else lines
    return "\n".join(filter(None, lines))


@pytest.mark.slow
@hypothesis.settings(
    max_examples=int(PROGRAMS or 25),
    derandomize=not PROGRAMS,
    phases=[hypothesis.Phase.generate],
    report_multiple_bugs=False,
    suppress_health_check=list(hypothesis.HealthCheck),
)
@hypothesis.given(st.randoms(use_true_random=True))  # its own choices favour trivial programs
def test_a_generated_game_means_the_same_compiled(random):
    text = Writer(random).game()
    hypothesis.assume(is_lively(expected := in_python(text)))
    try:
        compare(text, expected)
    except NotInLanes as obstacle:
        assert re.search(LEFT_TO_PYTHON, str(obstacle)), text
        hypothesis.reject()
    except AssertionError:
        hypothesis.note(shortened(text) if os.environ.get("SIMLAB_SHORTEN") else text)
        raise
