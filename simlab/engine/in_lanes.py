"""A game and its strategies as the compiler sees them."""

import ast
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from numbers import Real
from typing import Any

from simlab.compiler import memory, numbers, sequences
from simlab.compiler.evaluator import Evaluator
from simlab.compiler.flow import BLOCK, Target
from simlab.compiler.ir import Reg
from simlab.compiler.numbers import Value, as_reg, compare, span
from simlab.compiler.objects import bound, member_of
from simlab.compiler.values import ABSENT, Builtin, Frame, Method, Refusal, Symbolic, bare
from simlab.engine import ending
from simlab.engine.block import HEAD, IN_A_STRATEGY, LANES, OFFSETS, PIECE_BITS
from simlab.engine.layout import Layout
from simlab.kit import choosing
from simlab.kit.decisions import Decision
from simlab.kit.declared import built_in_for
from simlab.kit.fields import NO_SHUFFLE, Remembered, piles_in, worked_out
from simlab.kit.strategy import Strategy

_CAST = Frame(frozenset(), None, None, ast.Pass()), "cast"  # a variable that all methods share
_HEAD = replace(BLOCK, is_fixed=True)


def _address(c: Evaluator, name: str, *index: Value) -> Reg:
    flat: Value = 0
    for size, position in zip(HEAD[name].shape, index, strict=True):
        flat = c.operate(operator.add, c.operate(operator.mul, flat, size), position)
    start = c.b.op("ptr", f"getelementptr i8, {{0}}, i64 {OFFSETS[name]}", _HEAD)
    return c.b.op("ptr", "getelementptr i64, {0}, {1}", start, as_reg(c.b, flat, int, False))


def _load(c: Evaluator, name: str, *index: Value, type: str = "i64") -> Reg:
    """A word of the head that stays as it is while this code runs."""
    return c.b.op(type, f"load {type}, {{0}}", _address(c, name, *index))


def _number(c: Evaluator, most: int, name: str, *index: Value) -> Value:
    return numbers.whole(c.b, _load(c, name, *index), 0, most)


def _store(c: Evaluator, name: str, value: Value) -> None:
    reg = value if isinstance(value, Reg) else as_reg(c.b, value, int, False)
    c.b.do("store {0}, {1}", reg, _address(c, name))


def _swap_cast(c: Evaluator, *cast: Value) -> Value:
    before, c.variables[_CAST] = c.variables.get(_CAST, (0, 0)), cast
    return before


@dataclass(eq=False)
class _Rules(Symbolic):
    kind: Any

    def attribute(self, c: Evaluator, name: str) -> Value:
        member = member_of(self.kind, name)
        if name in self.kind.model_fields or isinstance(member, property):
            return c.data.read(c.b, f"rules.{name}")
        if member is ABSENT:
            options = ", ".join(self.kind.model_fields) or "none"
            raise Refusal(
                f"there is no rule option {name}; the game has {options}", is_mistake=True
            )
        return bound(c, member, self, self.kind)


class Games(Symbolic):
    """`self`, in a game's methods."""

    def __init__(self, layout: Layout) -> None:
        self.layout, self.setting, self.cells = layout, layout.setting, layout.cells
        self.kind, self._rules = self.setting.game, _Rules(type(self.setting.rules))
        self._own: dict[str, Callable[..., Value]] = {
            "_answer": self._answer,
            "_next_draw": self._next_draw,
            "_remember": self._remember,
            "_swap_cast": _swap_cast,
            "_count_step": lambda c: None,
            "_role_at": lambda c, seat: _number(
                c, self.setting.players - 1, "roles", self._player_at(c, seat)
            ),
            "_quit": lambda c: c.leave(self.end),
        }
        self.end = Target()

    def attribute(self, c: Evaluator, name: str) -> Value:
        players = self.setting.players
        if name in self.cells:
            return memory.read(c, self.cells[name])
        if name in ("players", "seats", "rules"):
            return {"players": players, "seats": range(players), "rules": self._rules}[name]
        if name in ("_keeps_history", "_keeps_answers"):
            return compare(c.b, operator.ne, _number(c, 1, name[1:]), 0)
        if name == "_follows_race":
            return c.data.read(c.b, "follows_race")
        member = member_of(self.kind, name)
        if member is ABSENT and name not in self._own:
            hint = f"; {NO_SHUFFLE}" if "shuffle" in name else ""
            raise Refusal(
                f"the game has no field, decision or method called {name}{hint}", is_mistake=True
            )
        if name in self._own:
            return Builtin(self._own[name])
        if isinstance(member, Decision):
            return Method(self.attribute(c, "_ask"), name)
        if isinstance(member, Remembered):
            return self.attribute(c, "_history")
        if isinstance(member, worked_out):
            return c.data.read(c.b, f"game.{name}")
        return bound(c, member, self, self.kind)

    def set_attribute(self, c: Evaluator, name: str, value: Value) -> None:
        if name not in self.cells or c.only_reads:
            raise Refusal(f"{name} is not declared in the class, as in `{name} = public(0)`", True)
        memory.write(c, self.cells[name], (), value)

    def _count(self, c: Evaluator, name: str, *index: Value) -> Value:
        count = c.operate(operator.add, memory.read(c, self.cells[name], index), 1)
        memory.write(c, self.cells[name], index, count)
        return memory.read(c, self.cells[name], index)

    def _next_draw(self, c: Evaluator, pile: Value) -> tuple[Value, Value]:
        if not isinstance(pile, memory.Stored):
            return 0, self._count(c, "_draws")
        name, index = pile.cells.name, pile.place(c)
        stream: Value = self.setting.streams[name]
        for axis, position in enumerate(index, 1):
            step = c.operate(operator.mul, position, piles_in(pile.cells.shape[axis:]))
            stream = c.operate(operator.add, stream, step)
        return stream, self._count(c, f"_draws_{name}", *index)

    def _remember(self, c: Evaluator, name: str, value: Value) -> None:
        cells, rounds = self.cells[f"_past_{name}"], memory.read(c, self.cells["_rounds"])
        c.fail_if(
            compare(c.b, operator.ge, rounds, cells.shape[0]), ValueError, "fills the history"
        )
        memory.fill(c, cells, (numbers.within(c.b, rounds, 0, cells.shape[0] - 1),), value)

    def _player_at(self, c: Evaluator, seat: Value) -> Value:
        players = self.setting.players
        behind = c.operate(operator.sub, players, _number(c, players - 1, "rotation"))
        return c.operate(operator.mod, c.operate(operator.add, seat, behind), players)

    def _seats_of(self, c: Evaluator, player: int, decision: int) -> Value:
        """As bits, those that this player's code answers for in this rotation."""
        players, everyone = self.setting.players, 2**self.setting.players - 1
        group = _number(c, everyone, "answers_for", player, decision)
        moved = c.operate(operator.lshift, group, _number(c, players - 1, "rotation"))
        round_the_table = c.operate(operator.or_, moved, c.operate(operator.rshift, moved, players))
        return c.operate(operator.and_, round_the_table, everyone)

    def _answer(self, c: Evaluator, name: str, seat: Value, legal: tuple[Value, ...]) -> Value:
        b, declared = c.b, self.setting.declared
        decision, seat = (
            list(declared.decisions).index(name),
            numbers.within(b, seat, 0, self.setting.players - 1),
        )
        c.effects += 1
        is_by_chance = c.truth(_number(c, 1, "is_by_chance", decision))
        c.when(is_by_chance, lambda: self._count(c, "_times_asked", decision, seat))
        notes = c.notes.setdefault("decisions", {}).setdefault(
            name, {"seat_varies": False, "limits": False, "alike": sorted(memory.alike(c))}
        )
        notes["alike"] = sorted(memory.alike(c).intersection(notes["alike"]))
        notes["seat_varies"] |= numbers.varies(seat)
        notes["limits"] |= any(flag is not True for flag in legal)
        self._hand_over(c, "_seat", seat)
        for option, flag in enumerate(legal):
            self._hand_over(c, "_legal", flag, option)
        if not numbers.varies(seat):
            _store(c, "mover", seat)
            self._call(c, self._player_at(c, seat), decision)
        else:
            bit = c.operate(operator.lshift, 1, seat)
            for each in range(self.setting.players):
                group = self._seats_of(c, each, decision)

                def ask(group: Value = group, each: int = each) -> None:
                    c.when(
                        c.truth(c.operate(operator.and_, bit, group)),
                        lambda: self._call(c, each, decision),
                    )

                c.when(c.truth(group), ask)
        memory.let_go(c)
        memory.forget(c, self.cells["_choice"])
        choice = memory.read(c, self.cells["_choice"])
        if declared.decisions[name].is_yes_or_no:
            return c.truth(choice)
        return numbers.within(b, choice, 0, len(legal) - 1)

    def _hand_over(self, c: Evaluator, name: str, value: Value, *index: int) -> None:
        mask, c.mask = c.mask, True
        memory.write(c, self.cells[name], index, value)
        c.mask = mask
        memory.forget(c, self.cells[name])

    def _call(self, c: Evaluator, player: Value, decision: int) -> None:
        b = c.b
        c.effects += 1
        self._hand_over(c, "_asked", c.mask)
        code, data = (
            _load(c, name, player, decision, type="ptr") for name in ("answer", "answer_data")
        )
        lane = numbers.first_lane(b, c.mask)
        check = b.op("i64", "call i64 {0:v}({1}, {2}, {3})", code, BLOCK, data, lane, pure=False)
        with b.rarely(b.op("i1", "icmp ne {0}, 0", check)):
            for name, value in ("check", check), ("player", player), ("decision", decision):
                _store(c, name, value)
            b.block.end = f"ret i64 {IN_A_STRATEGY}"


def _play(game: Any, records: bool) -> None:
    game._winners, game._each_winner, amounts = ending.play_out(game)
    note_sizes(amounts)
    for index, amount in enumerate(amounts):
        game._amounts[index] = amount
    for seat in game.seats if records else ():
        for index, fact in enumerate(game._facts_of(seat)):
            game._facts[index][seat] = fact


note_sizes: Any = Builtin(
    lambda c, amounts: c.notes.update(
        is_large=[
            max(map(abs, span(x))) >= 1 << PIECE_BITS - 1 for x in sequences.unpacked(c, amounts)
        ]
    )
)


def write_game(c: Evaluator, layout: Layout) -> None:
    games, fields = Games(layout), layout.setting.declared.fields
    c.data.read(c.b, "shapes")
    c.mask, c.variables[_CAST] = True, (0, 0)
    for name, cells in layout.cells.items():
        if name in fields and fields[name].sight != "counter":
            memory.fill(c, cells, (), c.data.read(c.b, f"start.{name}"))
        elif name.startswith(("_draws", "_times_asked")):
            memory.clear(c, cells)
    keeps_answers = games.attribute(c, "_keeps_answers")
    c.when(keeps_answers, lambda: memory.clear(c, layout.cells["_answers"]))
    with c.gathering(games.end):
        c.call(_play, games, c.data.read(c.b, "records"))


def _checked(rating: Any, is_yes_or_no: bool, mixed: bool) -> Any:
    if not isinstance(rating, Real):
        raise TypeError
    most = 1 if is_yes_or_no else choosing.LARGEST_WEIGHT
    if (is_yes_or_no or mixed) and not 0 <= rating <= most:  # type: ignore[operator]
        raise ValueError
    return rating


@dataclass(frozen=True)
class Question:
    """How a game's code puts one of its decisions."""

    name: str
    seat_varies: bool = True
    limits: bool = True  # whether any option is ever illegal
    alike: Sequence[str] = ()  # the fields that are always the same in all lanes that are asked


class Mover:
    """The seat that is asked, in a strategy's code."""

    def __init__(self, c: Evaluator, layout: Layout, question: Question) -> None:
        self._c, self._games, declared = c, Games(layout), layout.setting.declared
        self._cells, self._name = layout.cells, question.name
        self._index = list(declared.decisions).index(question.name)
        self.is_yes_or_no = declared.decisions[question.name].is_yes_or_no
        c.only_reads, c.mask = True, True
        for name in question.alike:
            memory.take_as_alike(c, self._cells[name])
        last = layout.setting.players - 1
        self._seat = (
            memory.read(c, self._cells["_seat"])
            if question.seat_varies and last
            else _number(c, last, "mover")
        )
        self.legal = tuple(
            memory.read(c, self._cells["_legal"], (option,)) if question.limits else True
            for option in range(len(declared.options[question.name]))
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

    def rater(self, strategy: Strategy, arguments: dict[str, Value]) -> Builtin:
        def rate(c: Evaluator, *option: Value) -> Value:
            rating = c.call(strategy.py_func, self.view, *option, **arguments)
            return c.apply(
                lambda plain: c.call(_checked, bare(plain), self.is_yes_or_no, strategy.mixed),
                rating,
            )

        return Builtin(rate)

    def draw(self, purpose: int) -> Value:
        c, index, seat = self._c, self._index, self._seat
        times = memory.read(c, self._cells["_times_asked"], (index, seat))
        key = self._games.attribute(c, "_dice_key")
        return c.call(choosing.draw_for, key, index, seat, purpose, times)

    def move(self, strategy: Strategy, arguments: dict[str, Value], purpose: int) -> Value:
        rate, draw = self.rater(strategy, arguments), self.draw(purpose)
        return self._c.call(
            choosing.choose, rate, self.legal, self.is_yes_or_no, strategy.mixed, draw
        )

    def slips(self) -> Value:
        c = self._c
        mistakes = c.data.read(c.b, "mistakes")
        return mistakes is not None and c.call(choosing.happens, mistakes, self.draw(choosing.SLIP))

    def blunder(self) -> Value:
        return self.move(built_in_for(self._games.kind, self._name)["random"], {}, choosing.BLUNDER)

    def choose(self, choice: Value) -> None:
        memory.write(self._c, self._cells["_choice"], (), choice)

    def hand_on(self, name: str, by_option: Sequence[Value]) -> None:
        for option, value in enumerate(by_option):
            memory.write(self._c, self._cells[name], (option,), value)

    def break_ties(self) -> None:
        """It needs no floats, so it is done for all lanes at once."""
        c, cells = self._c, self._cells["_best_rated"]
        best = tuple(memory.read(c, cells, (option,)) for option in range(len(self.legal)))
        self.if_asked(lambda: self.choose(c.call(choosing.pick, best, self.draw(choosing.MOVE))))


def write_strategy(
    c: Evaluator,
    layout: Layout,
    question: Question,
    strategy: Strategy,
    gives_weights: bool = False,
) -> None:
    """It answers in the head's `choice`, or gives the `weights` of its options."""
    mover = Mover(c, layout, question)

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
            mover.choose(c.branch(mover.slips(), mover.blunder, move))
        else:
            best = c.branch(mover.slips(), lambda: only(mover.blunder()), weights)
            mover.hand_on("_best_rated", best)
            c.finish = lambda c: Mover(c, layout, question).break_ties()

    mover.if_asked(answer)
