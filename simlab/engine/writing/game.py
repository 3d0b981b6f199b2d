"""Writes the code that plays whole games."""

from simlab.compiler.emitting import numbers
from simlab.compiler.emitting.numbers import Value, span
from simlab.compiler.evaluating import merging
from simlab.compiler.refusal import Refusal
from simlab.compiler.values import memory, sequences
from simlab.compiler.values.compiler import Builtin, Compiler
from simlab.compiler.values.flow import BLOCK
from simlab.engine import outcome
from simlab.engine.block import LANES, PIECE_BITS
from simlab.engine.layout import Layout
from simlab.engine.sample_games import lanes_in_use
from simlab.engine.writing.game_object import CAST, GameObject
from simlab.engine.writing.head import hand_over, head_number, head_word
from simlab.kit.setting import Setting

_BUSY_ENOUGH = 0.65  # loops are merged only if a smaller share of the lanes is busy


def _end(game: Value, records: bool) -> None:
    game._winners, game._each_winner, amounts = outcome.outcome_of(game)
    note_sizes(amounts)
    for index, amount in enumerate(amounts):
        game._amounts[index] = amount
    for seat in game.seats if records else ():
        for index, fact in enumerate(game._facts_of(seat)):
            game._facts[index][seat] = fact


note_sizes: Value = Builtin(
    lambda c, amounts: c.notes.update(
        is_large=[
            max(map(abs, span(x))) >= 1 << PIECE_BITS - 1 for x in sequences.unpacked(c, amounts)
        ]
    )
)


class GameWriter:
    """Writes a game as it stands, and then again with its loops merged if that seems quicker."""

    def __init__(self, setting: Setting) -> None:
        self._setting = setting
        self._path: merging.Path | None = None

    def __call__(self, c: Compiler) -> None:
        games = GameObject(c, Layout(self._setting, c.guesses))
        c.data.read(c.b, "shapes")
        c.mask, c.variables[CAST] = True, (0, 0)
        may_merge = c.data.read(c.b, "may_merge") and merging.NOT_MERGED not in c.guesses
        if may_merge and self._path:
            try:
                return _write_merged(c, games, self._path)
            except Refusal:
                return c.widen(merging.NOT_MERGED, 0, 1)
        _start(c, games)
        c.invoke(games, "run")
        c.call(_end, games, c.data.read(c.b, "records"))
        loop = merging.best_path(c.loops, c.b.cost) if may_merge else None
        if loop and lanes_in_use(self._setting, loop.file, loop.path[-1]) < _BUSY_ENOUGH:
            self._path, c.has_widened = loop.path, True
        return None


def _start(c: Compiler, games: GameObject) -> None:
    layout, fields = games.layout, games.setting.declared.fields
    for name, cells in layout.cells.items():
        if name in fields and fields[name].sight != "counter":
            memory.fill(c, cells, (), c.data.read(c.b, f"start.{name}"))
        elif name.startswith(("_draws", "_times_asked")):
            memory.clear(c, cells)
    keeps_answers = games.attribute(c, "_keeps_answers")
    c.when(keeps_answers, lambda: memory.clear(c, layout.cells["_answers"]))
    if layout.setting.declared.piles:
        games.piles.start(c)


def _write_merged(c: Compiler, games: GameObject, path: merging.Path) -> None:
    def end() -> Value:
        """The driver takes the results of these lanes, and gives them the keys of new games."""
        c.call(_end, games, False)
        hand_over(c, games.cells["_asked"], False)
        driver, lanes = head_word(c, "driver", type="ptr"), numbers.lane_bits(c.b, c.mask)
        c.b.call_address(driver, BLOCK, lanes)
        memory.let_go(c)
        return memory.read(c, games.cells["_asked"])

    c.notes["is_merged"], enough = True, head_number(c, LANES, "enough_ended")
    merging.play(c, path, lambda: c.invoke(games, "run"), lambda: _start(c, games), end, enough)
