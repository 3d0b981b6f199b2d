"""Reads a view's terms in lanes: each number gets a row of memory, with a column for each lane."""

import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from simlab.compiler.cache.programs import Source
from simlab.compiler.reading.dependencies import fingerprint
from simlab.compiler.reading.origins import version_of
from simlab.engine.block import LANES
from simlab.engine.compiled_code import Code, GameCode, Tell
from simlab.explaining.plug_in import reader_of
from simlab.explaining.terms import Term
from simlab.kit.views import View
from simlab.learn.learned_code import store_in_lanes

if TYPE_CHECKING:
    from simlab.compiler.emitting.numbers import Number
    from simlab.compiler.values.compiler import Compiler
    from simlab.engine.writing.strategy import Mover

ONE = Term("1")
_VERSION = fingerprint([path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))])


class TermReader:
    def __init__(self, terms: Sequence[Term], options: int) -> None:
        terms = [ONE, *terms]
        self.terms, self.options, self._read = terms, options, reader_of(terms, options)
        *starts, self.size = np.cumsum(
            [0, *(options if t.by_option else 1 for t in terms)]
        ).tolist()
        self.rows = dict(zip(terms, starts, strict=True))  # the first of each
        self.version = fingerprint(self._read, _VERSION, version_of("learn"))
        self._own = threading.local()

    @property
    def values(self) -> np.ndarray:
        """This thread's buffer, into which compiled code writes the terms."""
        return vars(self._own).setdefault("values", np.zeros((self.size, LANES)))

    def read(self, view: View) -> list[float]:
        """Reads the terms in a game that runs as Python."""
        return [value for values in self._read(view) for value in values]

    def by_term(self, table: np.ndarray) -> dict[Term, np.ndarray]:
        """Splits a table with a row for each position into the columns of each term."""
        return dict(zip(self.terms, np.split(table, list(self.rows.values())[1:], 1), strict=True))

    def code(
        self,
        game: GameCode,
        decision: str,
        compiling: Tell,
        then: Callable[["Compiler", "Mover"], None] | None = None,
        **given: object,
    ) -> Code:
        """Compiles code that fills `values`. `then` may emit more code after that."""
        how = game.how_it_asks(decision)

        def write(c: "Compiler") -> None:
            from simlab.compiler.values import sequences
            from simlab.engine.writing.strategy import HowAsked, Mover

            def answer() -> None:
                lists = sequences.unpacked(c, c.call(self._read, mover.view))
                values = (value for each in lists for value in sequences.unpacked(c, each))
                for row, value in enumerate(values):
                    store_in_lanes(c, "values", row, value, "double")
                if then:
                    then(c, mover)

            mover = Mover(c, game.layout, HowAsked(decision, **how))
            mover.if_asked(answer)

        key = f"{game.version} {game.layout.signature} {decision} {how} {self.version} {bool(then)}"
        source = Source(key, write, splits_floats=True, name="the card’s terms", announce=compiling)
        return Code(game.setting, source, given | {"values": self.values.ctypes.data})


def load(c: "Compiler", row: "Number") -> "Number":
    """Emits code that loads a row of `values`. All lanes must ask for the same row."""
    from simlab.compiler.emitting.numbers import as_reg, real
    from simlab.compiler.values.flow import FIRST_LANE

    b = c.b
    start = b.op("ptr", "inttoptr {0} to ptr", as_reg(b, c.data.read(b, "values"), int, False))
    step = f"getelementptr [{LANES} x double], {{0}}, {{1}}, {{2}}"
    place = b.op("ptr", step, start, as_reg(b, row, int, False), FIRST_LANE)
    vector = b.vector("double")
    return real(b.op(vector, f"load {vector}, {{0}}, align 8", place, pure=False))
