"""Writes the code in which a strategy answers a decision."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from numbers import Real

from simlab.compiler.emitting import numbers
from simlab.compiler.emitting.numbers import Value
from simlab.compiler.values import memory, sequences
from simlab.compiler.values.compiler import Builtin, Compiler
from simlab.compiler.values.lists import List
from simlab.compiler.values.symbolic import bare
from simlab.engine.block import LANES
from simlab.engine.layout import Layout
from simlab.engine.writing.game_object import GameObject
from simlab.engine.writing.head import head_number
from simlab.engine.writing.offers import Forms
from simlab.kit import choosing
from simlab.kit.decisions import MOST_OPTIONS
from simlab.kit.declared import built_in_for
from simlab.kit.strategy import Strategy
from simlab.kit.views import option_for


def _checked(rating: object, is_yes_or_no: bool, mixed: bool) -> Real:
    if not isinstance(rating, Real):
        raise TypeError
    most = 1 if is_yes_or_no else choosing.LARGEST_WEIGHT
    if (is_yes_or_no or mixed) and not 0 <= rating <= most:  # type: ignore[operator]
        raise ValueError
    return rating


@dataclass(frozen=True)
class HowAsked:
    """How a game's code asks one of its decisions."""

    name: str
    seat_varies: bool = True
    limits: bool = True  # whether any option is ever illegal
    alike: Sequence[str] = ()  # the fields that are always the same in all lanes that are asked
    forms: Forms | None = None  # of a `one_of`'s options
    most: int = MOST_OPTIONS  # options offered at once


class Mover:
    """The seat that is asked, in a strategy's code."""

    def __init__(self, c: Compiler, layout: Layout, how: HowAsked) -> None:
        self._c, declared = c, layout.setting.declared
        self._games, self._most = GameObject(c, layout, how.forms), how.most
        self._kind, self._players = declared.decisions[how.name].kind, layout.setting.players
        self._cells, self._name = layout.cells, how.name
        self._index = list(declared.decisions).index(how.name)
        self.is_yes_or_no = declared.decisions[how.name].is_yes_or_no
        c.only_reads, c.mask = True, True
        for name in how.alike:
            memory.take_as_alike(c, self._cells[name])
        last = layout.setting.players - 1
        self._seat = (
            memory.read(c, self._cells["_seat"])
            if how.seat_varies and last
            else head_number(c, last, "mover")
        )
        most = self._players if self._kind == "one_seat" else how.most
        self.legal = tuple(
            option < most and (not how.limits or memory.read(c, self._cells["_legal"], (option,)))
            for option in range(len(declared.options[how.name]))
        )
        self.view = c.call(self._games.kind.View, self._games, self._seat)

    def if_asked(self, answer: Callable[[], None]) -> None:
        c = self._c
        asked = memory.read(c, self._cells["_asked"])
        if c.b.width < LANES:
            c.branch(asked, answer, lambda: None)
        else:  # a game never asks for nothing
            c.mask = c.tested = asked
            answer()
        c.notes["is_by_chance"] = "a random number" in c.reads

    def rater(self, strategy: Strategy, arguments: dict[str, Value]) -> Value:
        def rate(c: Compiler, *option: Value) -> Value:
            given = (c.call(option_for, self.view, self._name, each) for each in option)
            rating = c.call(strategy.function, self.view, *given, **arguments)
            return c.apply(
                lambda plain: c.call(_checked, bare(plain), self.is_yes_or_no, strategy.mixed),
                rating,
            )

        if self.is_yes_or_no:
            return Builtin(rate)
        if self._kind != "one_of":
            return self._in_a_loop_if_long(Builtin(rate))
        count = memory.read(self._c, self._cells["_offer_count"])
        count = numbers.within(self._c.b, count, 1, self._most)
        return self._c.call(choosing.rated_in_a_loop, Builtin(rate), count, self._most)

    def _in_a_loop_if_long(self, rate: Builtin) -> Builtin:
        """A strategy is written out for each option, as those share work, unless it is long."""
        c, ratings = self._c, List.of([0] * len(self.legal))

        def note(option: Value) -> None:
            is_legal = c.item(self.legal, option)
            ratings.put(c, option, c.branch(is_legal, lambda: c.call(rate, option), lambda: 0))

        if not c.may_shorten:
            return rate
        if sequences.is_too_long(c, partial(note, 0)):
            sequences.count_up(c, len(self.legal), note, unrolled=0)
            return Builtin(ratings.at)
        return Builtin(lambda c, option: c.call(rate, option) if option else ratings.at(c, 0))

    def draw(self, purpose: int) -> Value:
        c, index, seat = self._c, self._index, self._seat
        times = memory.read(c, self._cells["_times_asked"], (index, seat))
        key = self._games.attribute(c, "_dice_key")
        return c.call(choosing.draw_for, key, index, seat, purpose, times)

    def move(self, strategy: Strategy, arguments: dict[str, Value], purpose: int) -> Value:
        rate, draw = self.rater(strategy, arguments), self.draw(purpose)
        return self._c.call(
            choosing.choose, rate, self.legal[: self._most], self.is_yes_or_no, strategy.mixed, draw
        )

    def makes_a_mistake(self) -> Value:
        c = self._c
        mistakes = c.data.read(c.b, "mistakes")
        return mistakes is not None and c.call(
            choosing.happens, mistakes, self.draw(choosing.MISTAKE)
        )

    def blunder(self) -> Value:
        return self.move(built_in_for(self._games.kind, self._name)["random"], {}, choosing.BLUNDER)

    def choose(self, choice: Value) -> None:
        memory.write(self._c, self._cells["_choice"], (), choice)

    def hand_on(self, name: str, by_option: Sequence[Value]) -> None:
        for option, value in enumerate(by_option):
            memory.write(self._c, self._cells[name], (option,), value)

    def break_ties(self) -> None:
        """Picks one of the best options. That needs no floats, so all lanes do it at once."""
        c, cells = self._c, self._cells["_best_rated"]
        best = tuple(memory.read(c, cells, (o,)) for o in range(len(self.legal[: self._most])))
        self.if_asked(lambda: self.choose(c.call(choosing.pick, best, self.draw(choosing.MOVE))))


def write_strategy(
    c: Compiler,
    layout: Layout,
    how: HowAsked,
    strategy: Strategy,
    gives_weights: bool = False,
) -> None:
    """Writes code that puts its answer in the head's `choice`, or fills in `weights`."""
    mover = Mover(c, layout, how)

    def answer() -> None:
        arguments = dict(zip(strategy.parameters, c.data.read(c.b, "arguments"), strict=True))

        def weights() -> Value:
            rate = mover.rater(strategy, arguments)
            return sequences.unpacked(
                c, c.call(choosing.weights_of, rate, mover.legal, strategy.mixed)
            )

        def only(choice: Value) -> Value:
            return tuple(c.compare(operator.eq, choice, each) for each in range(len(mover.legal)))

        if gives_weights and mover.is_yes_or_no:
            yes = c.call(mover.rater(strategy, arguments))
            mover.hand_on("_weights", (c.operate(operator.sub, 1, yes), yes))
        elif gives_weights:
            mover.hand_on("_weights", weights())
        elif c.b.width == LANES or strategy.mixed or mover.is_yes_or_no:
            move = partial(mover.move, strategy, arguments, choosing.MOVE)
            mover.choose(c.branch(mover.makes_a_mistake(), mover.blunder, move))
        else:
            best = c.branch(mover.makes_a_mistake(), lambda: only(mover.blunder()), weights)
            mover.hand_on("_best_rated", best)
            c.finish = lambda c: Mover(c, layout, how).break_ties()

    mover.if_asked(answer)
