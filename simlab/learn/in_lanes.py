"""A learned part in the engine: compiled code writes the features, and the network moves."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from simlab.compiler.flow import FIRST_LANE, Check
from simlab.compiler.numbers import LANES, Value, as_reg
from simlab.compiler.portable import fraction
from simlab.compiler.programs import Source
from simlab.compiler.values import Refusal
from simlab.engine.compiled import Code, GameCode, Tell
from simlab.engine.match import Part
from simlab.learn.brain import Brain, Question, address_of, version_of
from simlab.learn.features import Encoding, features_of

if TYPE_CHECKING:
    from simlab.compiler.evaluator import Evaluator
    from simlab.engine.in_lanes import Mover


class LearnedCode:
    """It stands in for a `StrategyCode`."""

    def __init__(
        self,
        game: GameCode,
        decision: str,
        part: Part,
        compiling: Tell,
        gives_weights: bool,
        brain: Brain,
    ) -> None:
        how = game.how_it_asks(decision)

        def write(c: "Evaluator") -> None:
            from simlab.engine import in_lanes

            mover = in_lanes.Mover(c, game.layout, in_lanes.Question(decision, **how))
            mover.if_asked(lambda: _write(c, mover, brain.encoding, gives_weights))

        self.data = Question(brain, decision, gives_weights)
        given = {name: vars(self.data)[name].ctypes.data for name in ("features", "tickets")}
        key = f"{game.version} {game.layout.signature} {decision} {how} {gives_weights}"
        key += f" {version_of('features', 'in_lanes')} {brain.encoding[1:]}"
        source = Source(key, write, splits_floats=True, name=part.name, announce=compiling)
        self._look = Code(game.setting, source, given | {"mistakes": part.mistakes or None})
        self.data.look_through(self._look.program.address, self._look.data.address)
        self.program = replace(self._look.program, address=address_of("decide"))
        brain.set(count=0, rewarded=0)  # new code plays a chunk from its start

    def widen(self, check: Check, block: np.ndarray) -> None:
        self._look.widen(check, block)


def _write(c: "Evaluator", mover: "Mover", encoding: Encoding, gives_weights: bool) -> None:
    from simlab.compiler import sequences
    from simlab.kit import choosing

    features = sequences.unpacked(c, c.call(features_of, mover.view, *encoding[:3]))
    if len(features) != encoding.size:
        raise Refusal("the number of features must always be the same", is_mistake=True)
    for row, feature in enumerate(features):
        store_in_lanes(c, "features", row, feature, "float")
    if not gives_weights:

        def blunder() -> float:
            mover.choose(mover.blunder())
            return -1.0

        def ticket() -> Any:
            return c.call(lambda draw: fraction(*draw), mover.draw(choosing.MOVE))

        store_in_lanes(c, "tickets", 0, c.branch(mover.slips(), blunder, ticket), "double")


def store_in_lanes(c: "Evaluator", name: str, row: int, value: Value, kind: str) -> None:
    b, number = c.b, as_reg(c.b, value, float, True)
    if kind != "double":
        number = b.op(b.vector(kind), f"fptrunc {{0}} to {b.vector(kind)}", number)
    start = b.op("ptr", "inttoptr {0} to ptr", as_reg(b, c.data.read(b, name), int, False))
    step = f"getelementptr [{LANES} x {kind}], {{0}}, i64 {row}, {{1}}"
    b.do("store {0}, {1}, align 4", number, b.op("ptr", step, start, FIRST_LANE))
