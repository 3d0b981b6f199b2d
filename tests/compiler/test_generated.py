"""Random programs end with the same fields compiled as in Python, lane by lane, or fail in both.

For a long run: SIMLAB_PROGRAMS=2000 pytest tests/compiler/test_generated.py --hypothesis-seed=2
"""

import ast
import itertools
import os

import hypothesis
from hypothesis import strategies as st

from simlab.compiler import source
from simlab.engine.block import LANES
from simlab.engine.match import Match, Player
from simlab.engine.runner import Runner
from simlab.engine.table import NotInLanes, Table
from simlab.errors import GameError
from simlab.kit.description import describe
from simlab.kit.registry import collecting
from tests.compiler.generating import Writer

FIELDS = "digest", "n", "m", "flag", "row", "wide", "grid", "hand", "hands", "score"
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


def match_of(tree, file, **names):
    with collecting():
        exec(compile(tree, file, "exec"), names := names | {"__name__": "generated"})
    game = describe(names["Generated"])
    return Match(game, game.rules(), (Player("nobody", ()),) * 2, (0, 1), 1, rotate=False)


def in_python(text):
    """Each deal's fields, or None for a fault, and whether its numbers come near 64 bits."""
    large = set()

    def seen(value):
        if isinstance(value, int) and abs(value) >= 2**62:
            large.add(deal)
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

    tree = ast.fix_missing_locations(_Watching().visit(ast.parse(text)))
    match, runner, ends = match_of(tree, "<watched>", seen=seen, Seen=Seen), Runner(), []
    for deal in range(LANES):
        try:
            game = runner.play_one(match, deal, 0).game
            ends.append({name: getattr(game, name) for name in FIELDS})
        except GameError:
            ends.append(None)
    return ends, large


def in_lanes(runner, match, deals):
    while not runner.play_in_lanes(
        table := Table(match, runner.workshop), deals[0], deals[-1] + 1, replays=False
    ):
        pass
    value_of = table.game.layout.value_of
    return [{name: value_of(name, runner.block, deal) for name in FIELDS} for deal in deals]


def compare(text):
    """Raises NotInLanes if the program is left to Python."""
    source.remember(file := f"<generated {next(_numbers)}>", text)
    (ends, large), match, runner = in_python(text), match_of(text, file), Runner()
    runner.take_over()
    for is_plain, group in itertools.groupby(
        range(LANES), lambda deal: ends[deal] is not None and deal not in large
    ):
        deals = list(group)
        if is_plain:
            assert in_lanes(runner, match, deals) == [ends[deal] for deal in deals], deals
            continue
        for deal in deals:
            try:
                assert in_lanes(runner, match, [deal]) == [ends[deal]], deal
            except GameError as error:
                assert "does not compile" not in str(error)
                assert ends[deal] is None or "64 bits" in str(error), deal


@hypothesis.settings(
    max_examples=int(PROGRAMS or 40),
    derandomize=not PROGRAMS,
    database=None,
    deadline=None,
    suppress_health_check=[hypothesis.HealthCheck.too_slow, hypothesis.HealthCheck.data_too_large],
)
@hypothesis.given(st.randoms().map(lambda random: Writer(random).game()))
def test_a_generated_game_means_the_same_compiled(text):
    hypothesis.note(text)
    try:
        compare(text)
    except NotInLanes:
        hypothesis.reject()
