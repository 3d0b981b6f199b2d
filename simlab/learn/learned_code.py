"""Runs a learned part in lanes: compiled code writes the inputs, and the network moves."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from simlab.compiler.cache.programs import Source
from simlab.compiler.emitting.numbers import LANES, Value, as_reg
from simlab.compiler.portable import fraction
from simlab.compiler.reading.origins import version_of
from simlab.compiler.refusal import Refusal
from simlab.compiler.values.flow import FIRST_LANE, Check
from simlab.engine.compiled_code import Code, GameCode, Tell, as_inputs, cached_dependencies
from simlab.engine.match import Part
from simlab.learn.brain import Brain, NetworkCall
from simlab.learn.feature_network import FeatureNetwork
from simlab.learn.features import Encoding, features_of
from simlab.learn.opinion import opinion_of

if TYPE_CHECKING:
    from simlab.compiler.values.compiler import Compiler
    from simlab.engine.writing.strategy import Mover


class LearnedCode:
    """Stands in for a `StrategyCode`."""

    def __init__(
        self,
        game: GameCode,
        decision: str,
        part: Part,
        compiling: Tell,
        gives_weights: bool,
        brain: Brain,
        base: Part | None,
    ) -> None:
        how, shape = game.how_it_asks(decision, part), brain.shape
        encoding = shape.encoding if isinstance(shape, FeatureNetwork) else None

        def write(c: "Compiler") -> None:
            from simlab.engine.writing.strategy import HowAsked, Mover

            mover = Mover(c, game.layout, HowAsked(decision, **how))
            mover.if_asked(lambda: _write(c, mover, encoding, base, gives_weights))

        self.data = NetworkCall(brain, decision, base, gives_weights)
        given: dict[str, object] = {
            name: vars(self.data)[name].ctypes.data for name in ("given", "opinion", "tickets")
        }
        key = f"{game.version} {game.layout.signature} {decision} {how} {gives_weights}"
        key += f" {version_of('learn')} {encoding and encoding[1:]}"
        if base:
            key += f" {base.version} {cached_dependencies(base.runnable).places}"
            given["arguments"] = as_inputs(base.runnable.arguments(base.parameters))
        source = Source(key, write, splits_floats=True, name=part.name, announce=compiling)
        self._look = Code(game.setting, source, given | {"mistakes": part.mistakes or None})
        program, places = self._look.program, None
        if not isinstance(shape, FeatureNetwork):
            program = replace(program, reads=[*program.reads, *shape.sight.reads])
            places = shape.sight.places(game.layout)
        self.data.look_through(program.address, self._look.data.address, places)
        self.program = replace(program, address=self.data.code)
        brain.set(count=0, rewarded=0)  # new code plays a chunk from its start

    def widen(self, check: Check, block: np.ndarray) -> None:
        self._look.widen(check, block)


def _write(
    c: "Compiler",
    mover: "Mover",
    encoding: Encoding | None,
    base: Part | None,
    gives_weights: bool,
) -> None:
    from simlab.compiler.values import sequences
    from simlab.kit import choosing

    if encoding:
        features = sequences.unpacked(c, c.call(features_of, mover.view, *encoding[:3]))
        if len(features) != encoding.size:
            raise Refusal("the number of features must always be the same", is_mistake=True)
        for row, feature in enumerate(features):
            store_in_lanes(c, "given", row, feature, "float")
    if base:
        strategy = base.runnable
        arguments = dict(zip(strategy.parameters, c.data.read(c.b, "arguments"), strict=True))
        rate = mover.rater(strategy, arguments)
        opinion = c.call(opinion_of, rate, mover.legal, mover.is_yes_or_no, strategy.mixed)
        for row, number in enumerate(sequences.unpacked(c, opinion)):
            store_in_lanes(c, "opinion", row, number, "float")
    if not gives_weights:

        def blunder() -> float:
            mover.choose(mover.blunder())
            return -1.0

        def ticket() -> Value:
            return c.call(lambda draw: fraction(*draw), mover.draw(choosing.MOVE))

        tickets = c.branch(mover.makes_a_mistake(), blunder, ticket)
        store_in_lanes(c, "tickets", 0, tickets, "double")


def store_in_lanes(c: "Compiler", name: str, row: int, value: Value, kind: str) -> None:
    b, number = c.b, as_reg(c.b, value, float, True)
    if kind != "double":
        number = b.op(b.vector(kind), f"fptrunc {{0}} to {b.vector(kind)}", number)
    start = b.op("ptr", "inttoptr {0} to ptr", as_reg(b, c.data.read(b, name), int, False))
    step = f"getelementptr [{LANES} x {kind}], {{0}}, i64 {row}, {{1}}"
    b.do("store {0}, {1}, align 4", number, b.op("ptr", step, start, FIRST_LANE))
