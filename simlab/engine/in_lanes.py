"""A game and its strategies as the compiler sees them."""

import ast
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from numbers import Real
from typing import Any

from simlab.compiler import memory, merging, numbers, sequences
from simlab.compiler.evaluator import Evaluator
from simlab.compiler.flow import BLOCK
from simlab.compiler.numbers import Value, compare, span
from simlab.compiler.objects import bound, member_of
from simlab.compiler.values import ABSENT, Builtin, Frame, Method, Refusal, Symbolic, bare
from simlab.engine import ending
from simlab.engine.block import IN_A_STRATEGY, LANES, PIECE_BITS
from simlab.engine.head_in_lanes import call_kernel, hand_over, head_number, head_word, set_head
from simlab.engine.layout import Layout
from simlab.engine.offers_in_lanes import Forms, Offers, joined
from simlab.engine.piles_in_lanes import Piles
from simlab.engine.sampling import lanes_in_use
from simlab.kit import choosing
from simlab.kit.by_card import by_card
from simlab.kit.decisions import MOST_OPTIONS, Decision
from simlab.kit.declared import built_in_for
from simlab.kit.fields import NO_SHUFFLE, Remembered, piles_in, worked_out
from simlab.kit.game import PILES_STAY
from simlab.kit.piles import piles_called
from simlab.kit.setting import Setting
from simlab.kit.strategy import Strategy
from simlab.kit.views import option_for

_BUSY_ENOUGH = 0.65  # the share of lanes in use from which loops are left as they are
_CAST = Frame(frozenset(), None, None, ast.Pass()), "cast"  # a variable that all methods share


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

    def __init__(self, c: Evaluator, layout: Layout, forms: Forms | None = None) -> None:
        c.symbols.declare(layout.setting.words.all)
        self.layout, self.setting, self.cells = layout, layout.setting, layout.cells
        self.kind, self._rules = self.setting.game, _Rules(type(self.setting.rules))
        self.piles = Piles(layout)
        self.offers = Offers(layout, self.piles, forms)
        self._own: dict[str, Callable[..., Value]] = {
            "_first_pile": lambda c, name: self.setting.cards.first[name],
            "_offer": self.offers.offer,
            "_offer_nothing": self.offers.offer_nothing,
            "_offered_at": self.offers.value_at,
            "_first_code_at": self.offers.first_code_at,
            "_report": self._report,
            "_answer": self._answer,
            "_next_draw": self._next_draw,
            "_remember": self._remember,
            "_swap_cast": _swap_cast,
            "_count_step": lambda c: None,
            "_role_at": lambda c, seat: self._at_seat(c, "role_at", seat),
        }

    def attribute(self, c: Evaluator, name: str) -> Value:
        players = self.setting.players
        if (field := self.setting.declared.fields.get(name)) and field.by:
            return c.call(by_card, memory.read(c, self.cells[name]), field.by, field.per_seat)
        if name in self.cells:
            return memory.read(c, self.cells[name])
        if name in ("players", "seats", "rules"):
            return {"players": players, "seats": range(players), "rules": self._rules}[name]
        if name in ("_keeps_history", "_keeps_answers"):
            return compare(c.b, operator.ne, head_number(c, 1, name[1:]), 0)
        if name in ("_follows_race", "_teams"):
            return c.data.read(c.b, name[1:])
        if name == "_piles":
            return self.piles
        if name in self.setting.declared.piles | self.setting.declared.rows:
            return c.call(piles_called, self, name)
        member = member_of(self.kind, name)
        if member is ABSENT and name not in self._own:
            hint = f"; {NO_SHUFFLE}" if "shuffle" in name else ""
            raise Refusal(
                f"the game has no field, decision or method called {name}{hint}", is_mistake=True
            )
        if name in self._own:
            return Builtin(self._own[name])
        if isinstance(member, Decision):
            is_among = member.kind in ("one_of", "one_seat")
            return Method(self.attribute(c, f"_ask_{member.kind}" if is_among else "_ask"), name)
        if isinstance(member, Remembered):
            return self.attribute(c, "_history")
        if isinstance(member, worked_out):
            return c.data.read(c.b, f"game.{name}")
        return bound(c, member, self, self.kind)

    def set_attribute(self, c: Evaluator, name: str, value: Value) -> None:
        if name in self.setting.declared.piles | self.setting.declared.rows:
            raise Refusal(PILES_STAY.format(name), True)
        if name not in self.cells or c.only_reads:
            raise Refusal(f"{name} is not declared in the class, as in `{name} = public(0)`", True)
        memory.write(c, self.cells[name], (), value)

    def _count(self, c: Evaluator, name: str, *index: Value) -> Value:
        count = c.operate(operator.add, memory.read(c, self.cells[name], index), 1)
        memory.write(c, self.cells[name], index, count)
        return numbers.within(c.b, count, 0, self.cells[name].high)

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

    def _rotation(self, c: Evaluator) -> Value:
        return head_number(c, self.setting.players - 1, "rotation")

    def _at_seat(self, c: Evaluator, name: str, seat: Value) -> Value:
        return head_number(c, self.setting.players - 1, name, self._rotation(c), seat)

    def _seats_of(self, c: Evaluator, player: int, decision: int) -> Value:
        """As bits, those that this player's code answers for in this rotation."""
        everyone = 2**self.setting.players - 1
        return head_number(c, everyone, "answers_for", self._rotation(c), player, decision)

    def _report(self, c: Evaluator, event: int, counts: Value, *given: Value) -> Value:
        """See `search.replayed`."""
        for row, value in enumerate((c.mask, *given)):
            hand_over(c, self.cells["_event"], c.call(int, value), row)
        for row, count in enumerate(sequences.unpacked(c, counts)):
            hand_over(c, self.cells["_event_counts"], c.call(int, count), row)
        call_kernel(c, self.layout.piles, event)
        return memory.read(c, self.cells["_event"], (1,))

    def _answer(self, c: Evaluator, name: str, seat: Value, legal: tuple[Value, ...]) -> Value:
        b, declared = c.b, self.setting.declared
        decision, seat = (
            list(declared.decisions).index(name),
            numbers.within(b, seat, 0, self.setting.players - 1),
        )
        c.effects += 1
        is_by_chance = c.truth(head_number(c, 1, "is_by_chance", decision))
        c.when(is_by_chance, lambda: self._count(c, "_times_asked", decision, seat))
        notes = c.notes.setdefault("decisions", {}).setdefault(
            name, {"seat_varies": False, "limits": False, "alike": sorted(memory.alike(c))}
        )
        notes["alike"] = sorted(memory.alike(c).intersection(notes["alike"]))
        notes["seat_varies"] |= numbers.varies(seat)
        notes["limits"] |= any(flag is not True for flag in legal)
        if declared.decisions[name].kind == "one_of":
            notes["forms"] = joined(notes.get("forms", {}), self.offers.forms)
            notes["most"] = max(notes.get("most", 1), min(self.offers.most, len(legal)))
        hand_over(c, self.cells["_seat"], seat)
        for option, flag in enumerate(legal):
            hand_over(c, self.cells["_legal"], flag, option)
        if not numbers.varies(seat):
            set_head(c, "mover", seat)
            self._call(c, self._at_seat(c, "player_at", seat), decision)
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
        last = max(option for option, flag in enumerate(legal) if flag is not False or not option)
        return numbers.within(b, choice, 0, last)

    def _call(self, c: Evaluator, player: Value, decision: int) -> None:
        b = c.b
        c.effects += 1
        hand_over(c, self.cells["_asked"], c.mask)
        code, data = (
            head_word(c, name, player, decision, type="ptr") for name in ("answer", "answer_data")
        )
        lane = numbers.first_lane(b, c.mask)
        check = b.call_address(code, BLOCK, data, lane)
        with b.rarely(b.op("i1", "icmp ne {0}, 0", check)):
            for name, value in ("check", check), ("player", player), ("decision", decision):
                set_head(c, name, value)
            b.block.end = f"ret i64 {IN_A_STRATEGY}"


def _end(game: Any, records: bool) -> None:
    game._winners, game._each_winner, amounts = ending.outcome_of(game)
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


class GameWriter:
    """Writes a game as it stands, and then again with its loops merged if that seems quicker."""

    def __init__(self, setting: Setting) -> None:
        self._setting = setting
        self._path: merging.Path | None = None

    def __call__(self, c: Evaluator) -> None:
        games = Games(c, Layout(self._setting, c.guesses))
        c.data.read(c.b, "shapes")
        c.mask, c.variables[_CAST] = True, (0, 0)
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


def _start(c: Evaluator, games: Games) -> None:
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


def _write_merged(c: Evaluator, games: Games, path: merging.Path) -> None:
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
    forms: Forms | None = None  # of a `one_of`'s options
    most: int = MOST_OPTIONS  # that it offers at once


class Mover:
    """The seat that is asked, in a strategy's code."""

    def __init__(self, c: Evaluator, layout: Layout, question: Question) -> None:
        self._c, declared = c, layout.setting.declared
        self._games, self._most = Games(c, layout, question.forms), question.most
        self._kind, self._players = declared.decisions[question.name].kind, layout.setting.players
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
            else head_number(c, last, "mover")
        )
        most = self._players if self._kind == "one_seat" else question.most
        self.legal = tuple(
            option < most
            and (not question.limits or memory.read(c, self._cells["_legal"], (option,)))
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

    def rater(self, strategy: Strategy, arguments: dict[str, Value]) -> Value:
        def rate(c: Evaluator, *option: Value) -> Value:
            given = (c.call(option_for, self.view, self._name, each) for each in option)
            rating = c.call(strategy.function, self.view, *given, **arguments)
            return c.apply(
                lambda plain: c.call(_checked, bare(plain), self.is_yes_or_no, strategy.mixed),
                rating,
            )

        if self.is_yes_or_no:
            return Builtin(rate)
        if self._kind != "one_of":
            return self._c.call(choosing.legal_ones_in_a_loop, Builtin(rate), self.legal)
        count = memory.read(self._c, self._cells["_offer_count"])
        count = numbers.within(self._c.b, count, 1, self._most)
        return self._c.call(choosing.rated_in_a_loop, Builtin(rate), count, self._most)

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
        best = tuple(memory.read(c, cells, (o,)) for o in range(len(self.legal[: self._most])))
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
