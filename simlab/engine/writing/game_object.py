"""A game as the compiler sees it: `self` in its methods, with its fields in the block."""

import ast
import operator
from collections.abc import Callable
from dataclasses import dataclass

from simlab.compiler.emitting import numbers
from simlab.compiler.emitting.numbers import Value, compare
from simlab.compiler.refusal import Refusal
from simlab.compiler.values import memory, sequences
from simlab.compiler.values.compiler import Builtin, Compiler, Object
from simlab.compiler.values.flow import BLOCK
from simlab.compiler.values.objects import bound, member_of
from simlab.compiler.values.symbolic import ABSENT, Frame, Method
from simlab.engine.block import IN_A_STRATEGY
from simlab.engine.layout import Layout
from simlab.engine.writing.head import call_kernel, hand_over, head_number, head_word, set_head
from simlab.engine.writing.offers import Forms, Offers, joined
from simlab.engine.writing.piles import Piles
from simlab.inputs.models import RuleOptions
from simlab.kit.by_card import by_card
from simlab.kit.decisions import Decision
from simlab.kit.fields import NO_SHUFFLE, Remembered, piles_in, worked_out
from simlab.kit.game import PILES_STAY
from simlab.kit.piles import piles_called

CAST = Frame(frozenset(), None, None, ast.Pass()), "cast"  # a variable that all methods share


def _swap_cast(c: Compiler, *cast: Value) -> Value:
    before, c.variables[CAST] = c.variables.get(CAST, (0, 0)), cast
    return before


@dataclass(eq=False)
class _Rules(Object):
    kind: type[RuleOptions]

    def attribute(self, c: Compiler, name: str) -> Value:
        member = member_of(self.kind, name)
        if name in self.kind.model_fields or isinstance(member, property):
            return c.data.read(c.b, f"rules.{name}")
        if member is ABSENT:
            options = ", ".join(self.kind.model_fields) or "none"
            raise Refusal(
                f"there is no rule option {name}; the game has {options}", is_mistake=True
            )
        return bound(c, member, self, self.kind)


class GameObject(Object):
    def __init__(self, c: Compiler, layout: Layout, forms: Forms | None = None) -> None:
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

    def attribute(self, c: Compiler, name: str) -> Value:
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

    def set_attribute(self, c: Compiler, name: str, value: Value) -> None:
        if name in self.setting.declared.piles | self.setting.declared.rows:
            raise Refusal(PILES_STAY.format(name), True)
        if name not in self.cells or c.only_reads:
            raise Refusal(f"{name} is not declared in the class, as in `{name} = public(0)`", True)
        memory.write(c, self.cells[name], (), value)

    def _count(self, c: Compiler, name: str, *index: Value) -> Value:
        count = c.operate(operator.add, memory.read(c, self.cells[name], index), 1)
        memory.write(c, self.cells[name], index, count)
        return numbers.within(c.b, count, 0, self.cells[name].high)

    def _next_draw(self, c: Compiler, pile: Value) -> tuple[Value, Value]:
        if not isinstance(pile, memory.Stored):
            return 0, self._count(c, "_draws")
        name, index = pile.cells.name, pile.place(c)
        stream: Value = self.setting.streams[name]
        for axis, position in enumerate(index, 1):
            step = c.operate(operator.mul, position, piles_in(pile.cells.shape[axis:]))
            stream = c.operate(operator.add, stream, step)
        return stream, self._count(c, f"_draws_{name}", *index)

    def _remember(self, c: Compiler, name: str, value: Value) -> None:
        cells, rounds = self.cells[f"_past_{name}"], memory.read(c, self.cells["_rounds"])
        c.fail_if(
            compare(c.b, operator.ge, rounds, cells.shape[0]), ValueError, "fills the history"
        )
        memory.fill(c, cells, (numbers.within(c.b, rounds, 0, cells.shape[0] - 1),), value)

    def _rotation(self, c: Compiler) -> Value:
        return head_number(c, self.setting.players - 1, "rotation")

    def _at_seat(self, c: Compiler, name: str, seat: Value) -> Value:
        return head_number(c, self.setting.players - 1, name, self._rotation(c), seat)

    def _seats_of(self, c: Compiler, player: int, decision: int) -> Value:
        """The seats, as bits, that this player's code answers for in this rotation."""
        everyone = 2**self.setting.players - 1
        return head_number(c, everyone, "answers_for", self._rotation(c), player, decision)

    def _report(self, c: Compiler, event: int, counts: Value, *given: Value) -> Value:
        """The compiled form of `Replayed._report`."""
        for row, value in enumerate((c.mask, *given)):
            hand_over(c, self.cells["_event"], c.call(int, value), row)
        for row, count in enumerate(sequences.unpacked(c, counts)):
            hand_over(c, self.cells["_event_counts"], c.call(int, count), row)
        call_kernel(c, self.layout.piles, event)
        return memory.read(c, self.cells["_event"], (1,))

    def _answer(self, c: Compiler, name: str, seat: Value, legal: tuple[Value, ...]) -> Value:
        b, declared = c.b, self.setting.declared
        decision = list(declared.decisions).index(name)
        seat = numbers.within(b, seat, 0, self.setting.players - 1)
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

    def _call(self, c: Compiler, player: Value, decision: int) -> None:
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
