"""The options of a `one_of` as the compiler sees them. `kit.offers` says how they are written.

The game's code notes the *forms* that they may have, so that a strategy's code can read them:
for each first number of a row, what each part may be.
"""

import operator
from collections.abc import Sequence
from enum import Enum

from simlab.compiler.emitting import numbers
from simlab.compiler.emitting.numbers import Value, compare, is_number, kind_of, span
from simlab.compiler.refusal import Refusal
from simlab.compiler.values import memory, sequences, symbols
from simlab.compiler.values.compiler import Compiler
from simlab.compiler.values.objects import Instance
from simlab.compiler.values.symbolic import Symbol, bare, is_constant
from simlab.engine.layout import Layout
from simlab.engine.writing.head import hand_over
from simlab.engine.writing.piles import Piles
from simlab.kit import pile_memory
from simlab.kit.cards import card_name, is_a_card
from simlab.kit.offers import LARGEST_NUMBER, MOST_PARTS, WORD_BITS, length_in
from simlab.kit.piles import Pile

Forms = dict[str, list[dict[str, list[int]]]]


class Offers:
    def __init__(self, layout: Layout, piles: Piles, forms: Forms | None = None) -> None:
        self._cells, self._words, self._piles = layout.cells, layout.setting.words, piles
        self.forms = forms or {}
        self.most = 0  # options in the last offer

    def offer(self, c: Compiler, among: Value) -> Value:
        self.forms, self.most = {}, 0
        c.apply(lambda plain: self._offer(c, plain), among)
        count = memory.read(c, self._cells["_offer_count"])
        return numbers.within(c.b, count, 0, min(self.most, pile_memory.MOST_OFFERED + 1))

    def offer_nothing(self, c: Compiler) -> None:
        if "_offer_count" in self._cells:
            hand_over(c, self._cells["_offer_count"], 0)

    def _offer(self, c: Compiler, among: Value) -> None:
        if isinstance(among, str | set | frozenset) or is_number(among):
            c.fail(TypeError, "needs a pile or a list as among")
        if isinstance(among, Instance) and among.kind is Pile:
            for card in self._words.kinds:
                self._note(0, 0, card)
            most = span(c.call(len, sequences.indexed(c, among)))[1]
            self._piles.act(c, pile_memory.OFFER_PILE, among.attributes["_number"])
        else:
            values = sequences.repeatable(c, among)
            self._piles.act(c, pile_memory.OFFER_NOTHING, 0)
            most = span(values.length(c))[1]
            sequences.each(c, values, lambda value: c.apply(lambda v: self._add(c, v), value))
        words = {word for form in self.forms.get("0", []) for word in form["words"]}
        has_only_words = list(self.forms) == ["0"] and not self.forms["0"][0]["numbers"]
        self.most = max(self.most, min(most, len(words)) if has_only_words else most)

    def _add(self, c: Compiler, value: Value) -> None:
        if isinstance(value, Symbol):
            kinds = self._words.kinds
            if any(
                isinstance(each, tuple) and each not in kinds for each in value.constants.values()
            ):
                value = symbols.opened(c, value)
        if not isinstance(value, tuple):
            return self._add_row(c, 0, [value])
        if len(value) > MOST_PARTS:
            raise Refusal(f"an option is a tuple of more than {MOST_PARTS}")
        kind, head = self._piles.kind_of(c, value), self._words.head_of(type(value), len(value))
        if self._words.class_in(head) is not type(value):
            raise Refusal(f"it offers a {type(value).__name__}, which its game does not name")
        c.branch(
            compare(c.b, operator.ge, kind, 0),
            lambda: self._add_row(c, 0, [self._piles.card_of(c, kind)]),
            lambda: self._add_row(c, head, list(value)),
        )
        return None

    def _add_row(self, c: Compiler, head: int, parts: list[Value]) -> None:
        self.forms.setdefault(str(head), [])
        codes = [
            c.apply(lambda plain, at=at: self._code_of(c, head, at, plain), part)
            for at, part in enumerate(parts)
        ]
        for row, code in enumerate([head, *codes, *[0] * (MOST_PARTS - len(codes))]):
            hand_over(c, self._cells["_offer_given"], code, row)
        self._piles.act(c, pile_memory.OFFER, 0)

    def _code_of(self, c: Compiler, head: int, at: int, part: Value) -> Value:
        if isinstance(part, Instance | tuple) and not is_constant(part):
            kind = self._piles.kind_of(c, part)
            c.refuse_if(compare(c.b, operator.lt, kind, 0), "it offers an object that is no card")
            part = self._piles.card_of(c, kind)
        if isinstance(part, Symbol) or is_constant(part):
            for each in part.constants.values() if isinstance(part, Symbol) else [part]:
                if each is not None and not is_a_card(each):
                    c.fail(TypeError, "offers something that cannot be an option")
                self._note(head, at, each)
            return symbols.mapped(c, self._words.code_of, part)
        if not is_number(part := bare(part)) or kind_of(part) is float:
            raise Refusal("it offers something other than a card, a whole number or a tuple")
        is_too_large = c.outside(part, -LARGEST_NUMBER, LARGEST_NUMBER)
        c.fail_if(is_too_large, ValueError, "offers a number that is too large")
        number = numbers.within(c.b, part, -LARGEST_NUMBER, LARGEST_NUMBER)
        for end in span(number):
            self._note(head, at, end)
        word = c.operate(operator.add, self._piles.kind_of(c, number), 1)
        return c.operate(operator.add, c.operate(operator.lshift, number, WORD_BITS), word)

    def _note(self, head: int, at: int, value: object) -> None:
        form: dict[str, list[int]] = {"words": [], "numbers": []}
        word = self._words.number_of(value)
        if isinstance(value, int) and not (isinstance(value, Enum) and word is not None):
            form["numbers"] = [int(value)] * 2
        elif word is None:
            raise Refusal(f"it offers {card_name(value)}, which is no constant of the game")
        else:
            form["words"] = [self._words.exact_number_of(value)]
        blank: dict[str, list[int]] = {"words": [], "numbers": []}
        self.forms = joined(self.forms, {str(head): [*[blank] * at, form]})

    def first_code_at(self, c: Compiler, option: Value) -> Value:
        return self._cell(c, option, 1)

    def _cell(self, c: Compiler, option: Value, row: int) -> Value:
        option = numbers.within(c.b, option, 0, pile_memory.MOST_OFFERED - 1)
        return memory.read(c, self._cells["_offer_rows"], (option, row))

    def value_at(self, c: Compiler, option: Value) -> Value:
        found = None
        for number, (text, forms) in enumerate(self.forms.items()):
            head = int(text)
            codes = (self._cell(c, option, 1 + at) for at in range(length_in(head)))
            parts = [self._part(c, *each) for each in zip(codes, forms, strict=True)]
            value = tuple.__new__(self._words.class_in(head), parts) if head else parts[0]
            is_it = not number or compare(c.b, operator.eq, self._cell(c, option, 0), head)
            found = c.choose(is_it, value, found)
        return found

    def _part(self, c: Compiler, code: Value, form: dict[str, list[int]]) -> Value:
        words = {word: self._words.all[word] for word in form["words"]}
        members = [each for each in words.values() if isinstance(each, int)]
        others = {word: each for word, each in words.items() if not isinstance(each, int)}
        word = c.operate(operator.sub, c.operate(operator.and_, code, 2**WORD_BITS - 1), 1)
        ends = [*form["numbers"], *map(int, members)]
        if not ends:
            return symbols.looked_up(c, others, numbers.within(c.b, word, min(others), max(others)))
        found = c.operate(operator.rshift, code, WORD_BITS)
        found = numbers.within(c.b, found, min(ends), max(ends))
        if len(set(members)) < len(members):
            raise Refusal("it offers members of two enums that are equal")
        if not form["numbers"]:
            found = symbols.looked_up(c, dict(enumerate(members)), _place(c, members, found))
        if not others:
            return found
        place = symbols.position_in(c, list(others), word)
        other = symbols.looked_up(
            c, dict(enumerate(others.values())), _place(c, list(others), word)
        )
        return c.choose(compare(c.b, operator.ge, place, 0), other, found)


def _place(c: Compiler, constants: Sequence[object], value: Value) -> Value:
    return numbers.within(c.b, symbols.position_in(c, constants, value), 0, len(constants) - 1)


def joined(first: Forms, second: Forms) -> Forms:
    """Merges two sets of forms, for an option that may come from either."""
    found: Forms = {}
    for head in first | second:
        sides = first.get(head, []), second.get(head, [])
        found[head] = []
        for at in range(max(map(len, sides))):
            forms = [side[at] for side in sides if at < len(side)]
            ends = [end for form in forms for end in form["numbers"]]
            words = sorted({word for form in forms for word in form["words"]})
            found[head].append({"words": words, "numbers": ends and [min(ends), max(ends)]})
    return found
