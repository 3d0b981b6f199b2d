"""A game's piles as the compiler sees them: the compiled form of `PileMemory`."""

import operator
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace

from simlab.compiler.emitting import numbers
from simlab.compiler.emitting.numbers import Value
from simlab.compiler.portable import Series
from simlab.compiler.values import memory, sequences, symbols
from simlab.compiler.values.compiler import Builtin, Compiler, Indexed, Object
from simlab.compiler.values.flow import SIZE_OF
from simlab.compiler.values.symbolic import Symbol, bare
from simlab.engine.layout import Layout
from simlab.engine.writing.head import call_kernel, hand_over
from simlab.kit import pile_memory as rows
from simlab.kit.pile_memory import KIND_BITS

_MOVING = rows.SHUFFLE, rows.DEAL, rows.MOVE, rows.MOVE_ALL, rows.SWAP


class Piles(Object):
    def __init__(self, layout: Layout) -> None:
        self._layout, self._cards = layout, layout.setting.cards
        self._kinds = list(self._cards.kinds)

    def attribute(self, c: Compiler, name: str) -> Value:
        if name == "kinds":
            return len(self._kinds)
        return Builtin(getattr(self, name), takes_scalars=name == "kind_of")

    def _read(self, c: Compiler, area: str, *index: Value) -> Value:
        cells = self._layout.cells[f"_pile_{area}"]
        places = zip(index, cells.shape, strict=True)
        return memory.read(c, cells, tuple(numbers.within(c.b, at, 0, n - 1) for at, n in places))

    def _amount(self, c: Compiler, area: str, *index: Value) -> Value:
        return numbers.within(c.b, self._read(c, area, *index), 0, self._room)

    @property
    def _room(self) -> int:
        return self._layout.cells["_pile_cards"].shape[1]

    def start(self, c: Compiler) -> None:
        for at in range(4):
            quarter = memory.read(c, self._layout.cells["_card_key"], (at,))
            hand_over(c, self._layout.cells["_pile_arguments"], quarter, rows.KEY + at)
        self.act(c, rows.START, 0)

    def act(self, c: Compiler, action: int, source: Value, *rest: Value) -> Value:
        cells, (target, which, how) = self._layout.cells, (*rest, 0, 0, 0)[:3]
        for looped in c.looped_over if action in _MOVING else ():
            if isinstance(looped, _InOrder) and any(map(looped.may_be, (source, *rest[:1]))):
                c.widen(looped.is_copied, 0, 1)
        for row, value in enumerate((c.mask, source, target, which, how)):
            hand_over(c, cells["_pile_arguments"], c.call(int, value), row)
        call_kernel(c, self._layout.piles, action)
        for name in [name for name in cells if name.startswith(("_pile_", "_offer_"))]:
            memory.forget(c, cells[name])
        result = self._read(c, "arguments", rows.RESULT)
        return numbers.within(c.b, result, rows.FAILED, max(len(self._kinds) - 1, 0))

    def size(self, c: Compiler, pile: Value) -> Value:
        return self._amount(c, "sizes", pile)

    def count(self, c: Compiler, pile: Value, kind: Value) -> Value:
        return self._amount(c, "counts", pile, kind) if self._kinds else 0

    def card_at(self, c: Compiler, pile: Value, position: Value) -> Value:
        card = self._read(c, "cards", pile, position)
        return self.card_of(c, c.operate(operator.and_, card, 2**KIND_BITS - 1))

    def in_order(self, c: Compiler, name: str, pile: Value) -> Value:
        """A loop that changes the pile goes over a copy, as Python's does."""
        cards = _InOrder(self, name, pile, f"a copy of {name} in {c.place}")
        return sequences.as_list(c, cards, True) if cards.is_copied in c.guesses else cards

    def bounded_size(self, c: Compiler, name: str, pile: Value) -> Value:
        guess = SIZE_OF + name
        most = c.guesses.get(guess, (0, self._layout.usual_size(name)))[1]
        size = self.size(c, pile)
        return size if most >= self._room else c.assume(size, 0, most, guess)

    def knowledge(self, c: Compiler, area: str, seat: Value, pile: Value) -> Value:
        if area == "known":
            length = c.operate(
                operator.sub, self.size(c, pile), self._read(c, "unknown", seat, pile)
            )
            return c.call(_ByKind, self, (area, seat, pile), self.at_most_all(c, length))
        return c.call(_ByKind, self, (area, seat, self._read(c, "group", seat, pile)), None)

    def known(self, c: Compiler, area: str, seat: Value, pile: Value, kind: Value) -> Value:
        return self._amount(c, area, seat, pile, kind) if self._kinds else 0

    def at_most_all(self, c: Compiler, count: Value) -> Value:
        return numbers.within(c.b, count, 0, self._room)

    def card_of(self, c: Compiler, kind: Value) -> Value:
        kind = numbers.within(c.b, kind, 0, max(len(self._kinds) - 1, 0))
        return symbols.looked_up(c, dict(enumerate(self._kinds or [None])), kind)

    def kind_of(self, c: Compiler, card: Value) -> Value:
        if isinstance(card, Symbol):
            return symbols.mapped(c, lambda each: self._cards.kinds.get(each, -1), card)
        return symbols.position_in(c, self._kinds, bare(card))


@dataclass(eq=False)
class _InOrder(Indexed):
    piles: Piles
    name: str
    number: Value
    is_copied: str  # the name of the guess that the loop needs a copy
    noun = "a pile"

    def form(self) -> Hashable:
        return _InOrder, self.name

    def parts(self) -> Sequence[Value]:
        return (self.number,)

    def made_of(self, parts: Sequence[Value]) -> Value:
        return replace(self, number=parts[0])

    def may_be(self, pile: Value) -> bool:
        (low, high), (least, most) = numbers.span(self.number), numbers.span(pile)
        return low <= most and least <= high

    def length(self, c: Compiler) -> Value:
        return self.piles.bounded_size(c, self.name, self.number)

    def at(self, c: Compiler, position: Value) -> Value:
        return self.piles.card_at(c, self.number, position)


class _ByKind(Series):
    """`known` or `possible`, written in the Python that compiles. Python has a tuple instead."""

    def __init__(self, piles: Value, place: tuple[str, int, int], length: int | None) -> None:
        self._piles, self._place, self._length = piles, place, length

    def _counts(self) -> Iterator[int]:
        return (self._piles.known(*self._place, kind) for kind in range(self._piles.kinds))

    def __len__(self) -> int:
        if self._length is None:
            return self._piles.at_most_all(sum(self._counts()))
        return self._length

    def item(self, position: int) -> Hashable:
        kind = passed = 0
        for count in self._counts():
            passed += count
            kind += passed <= position
        return self._piles.card_of(kind)

    def count(self, card: Hashable) -> int:
        kind = self._piles.kind_of(card)
        return self._piles.known(*self._place, max(kind, 0)) if kind >= 0 else 0

    def __contains__(self, card: Hashable) -> bool:
        return self.count(card) > 0
