"""Shuffles and moves cards, one game after another. numba compiles this once, for all games."""

from collections.abc import Sequence

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.base import BaseContext
from numba.core.typing import Signature
from numba.extending import intrinsic

from simlab.compiler.emitting.numbers import LANES
from simlab.compiler.numba_tools import (
    Intrinsic,
    Pointer,
    Record,
    called,
    inlined,
    pointer_to,
    repeated,
    translate,
)
from simlab.kit import pile_knowledge as knowledge
from simlab.kit import pile_memory as p
from simlab.kit.offers import ROW, WORD_BITS
from simlab.kit.pile_memory import KIND_BITS
from simlab.kit.pile_places import (
    KIND,
    Shape,
    by_pile,
    card_at,
    count_of,
    known_in,
    shape_of,
    size_of,
)

halves, wholes = pointer_to(np.dtype("i2")), pointer_to(np.dtype("i4"))
plans = pointer_to(p.PLAN)
GAMMA = np.uint64(0x9E3779B97F4A7C15)
_FIRST, _SECOND = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)
_LANES, _NOBODY = np.array([LANES, 0])  # not literals, for which numba would compile anew
_MANY_GAMES, _LONG_PILE = 8, 16
_KNOWN_TO_ALL = ~KIND


@inlined
def mixed(z: np.uint64) -> np.uint64:
    """SplitMix64's output for this state."""
    z = (z ^ (z >> np.uint64(30))) * _FIRST
    z = (z ^ (z >> np.uint64(27))) * _SECOND
    return z ^ (z >> np.uint64(31))


@inlined
def below(bits: np.uint64, limit: int) -> int:
    return np.int64((bits >> np.uint64(32)) * np.uint64(limit) >> np.uint64(32))  # type: ignore[return-value]


@inlined
def _fill(rows: Pointer, first: int, count: int, value: int) -> None:
    for at in range(count):
        rows[first + at] = value


@inlined
def _start(plan: Record, shape: Shape, rows: Pointer) -> None:
    _fill(rows, plan.shuffles * shape.width, (shape.cards - plan.shuffles) * shape.width, 0)
    knowledge_size = (plan.offer - shape.unknown) * shape.width if shape.onlookers else 0
    _fill(rows, shape.unknown * shape.width, knowledge_size, 0)
    for card in range(plan.total):
        pile, kind = plan.first_pile[card], plan.first_kind[card]
        size, count = rows[size_of(shape, pile)], rows[count_of(shape, pile, kind)]
        _fill(rows, card_at(shape, pile, size), shape.width, kind | _KNOWN_TO_ALL)
        _fill(rows, size_of(shape, pile), shape.width, size + 1)
        _fill(rows, count_of(shape, pile, kind), shape.width, count + 1)
        for seat in range(shape.onlookers):
            _fill(rows, known_in(shape, seat, pile, kind), shape.width, count + 1)


@inlined
def _shuffle(plan: Record, shape: Shape, column: Pointer, pile: int) -> None:
    """Shuffles from sorted order, so the result does not depend on the pile's earlier order."""
    key, number, size = np.uint64(0), (plan.shuffles + pile) * shape.width, 0
    for quarter in range(4):
        key = key << np.uint64(16) | np.uint64(column[(p.KEY + quarter) * shape.width] & 0xFFFF)
    column[number] += 1
    state = mixed(mixed(key) + GAMMA * np.uint64(plan.stream[pile] << 16 | column[number] & 0xFFFF))
    for kind in range(shape.kinds):
        for _ in range(column[count_of(shape, pile, kind)]):
            state += GAMMA
            other = card_at(shape, pile, below(mixed(state), size + 1))
            column[card_at(shape, pile, size)] = column[other]
            column[other], size = kind, size + 1


@inlined
def _topmost(shape: Shape, column: Pointer, pile: int, kind: int) -> int:
    position = column[size_of(shape, pile)] - 1
    while position >= 0 and column[card_at(shape, pile, position)] & KIND != kind:
        position -= 1
    return position


@inlined
def _move(
    shape: Shape, column: Pointer, source: int, target: int, position: int, is_under: bool
) -> int:
    card, left = column[card_at(shape, source, position)], column[size_of(shape, source)] - 1
    for at in range(position, left):
        column[card_at(shape, source, at)] = column[card_at(shape, source, at + 1)]
    column[size_of(shape, source)] = left
    place = column[size_of(shape, target)]
    column[size_of(shape, target)] = place + 1
    while is_under and place:
        column[card_at(shape, target, place)] = column[card_at(shape, target, place - 1)]
        place -= 1
    column[card_at(shape, target, place)] = card
    column[count_of(shape, source, card & KIND)] -= 1
    column[count_of(shape, target, card & KIND)] += 1
    return card & KIND


@inlined
def _move_all(shape: Shape, column: Pointer, source: int, target: int) -> None:
    size, before = column[size_of(shape, source)], column[size_of(shape, target)]
    for position in range(size):
        column[card_at(shape, target, before + position)] = card = column[
            card_at(shape, source, position)
        ]
        column[count_of(shape, source, card & KIND)] = 0
        column[count_of(shape, target, card & KIND)] += 1
    column[size_of(shape, source)], column[size_of(shape, target)] = 0, before + size


@inlined
def _exchange(column: Pointer, one: int, other: int) -> None:
    column[one], column[other] = column[other], column[one]


@called
def _swap(plan: Record, column: Pointer, one: int, other: int) -> None:
    for position in range(max(column[size_of(plan, one)], column[size_of(plan, other)])):
        _exchange(column, card_at(plan, one, position), card_at(plan, other, position))
    _exchange(column, size_of(plan, one), size_of(plan, other))
    for kind in range(plan.kinds):
        _exchange(column, count_of(plan, one, kind), count_of(plan, other, kind))
    for seat in range(plan.onlookers):
        for area in plan.unknown, plan.group:
            _exchange(column, by_pile(plan, area, seat, one), by_pile(plan, area, seat, other))
        for kind in range(plan.kinds):
            _exchange(column, known_in(plan, seat, one, kind), known_in(plan, seat, other, kind))


@inlined
def _offer(width: int, column: Pointer, offer: Pointer) -> None:
    """Adds the GIVEN option to a game's offer, unless it is there. One too many is only counted."""
    count, digest = min(offer[p.OFFERED * width], p.MOST_OFFERED), 0
    for part in range(ROW):
        digest += offer[(p.GIVEN + part) * width]
    bit = 1 << (digest + (digest >> WORD_BITS) & 15)
    for slot in range(count if column[p.DIGESTS * width] & bit else 0):
        gap = 0
        for part in range(ROW):
            gap |= offer[(p.KEPT + slot * ROW + part) * width] ^ offer[(p.GIVEN + part) * width]
        if not gap:
            return
    column[p.DIGESTS * width] |= bit
    for part in range(ROW if count < p.MOST_OFFERED else 0):
        offer[(p.KEPT + count * ROW + part) * width] = offer[(p.GIVEN + part) * width]
    offer[p.OFFERED * width] = count + 1


@inlined
def _offer_pile(plan: Record, column: Pointer, offer: Pointer, pile: int) -> None:
    count = 0
    for kind in range(plan.kinds):
        if column[count_of(plan, pile, kind)]:
            for part in range(ROW if count < p.MOST_OFFERED else 0):
                code = plan.codes[kind] if part == 1 else 0
                offer[(p.KEPT + count * ROW + part) * plan.width] = code
            count += 1
    offer[p.OFFERED * plan.width] = min(count, p.MOST_OFFERED + 1)


@inlined
def offer_of(plan: Record, memory: int, lane: int) -> Pointer:
    return wholes(memory + 2 * plan.offer * plan.width + 4 * lane)


@inlined
def _take_one(plan: Record, shape: Shape, column: Pointer, is_by_place: bool) -> int:
    source = np.int64(column[p.SOURCE * shape.width])
    target = np.int64(column[p.TARGET * shape.width])
    which, size = np.int64(column[p.WHICH * shape.width]), column[size_of(shape, source)]
    position = which + size * (which < 0) if is_by_place else _topmost(shape, column, source, which)
    if not 0 <= position < size:
        return p.FAILED
    seers = plan.seers[source], plan.seers[target]
    blind = (1 << shape.onlookers) - 1 & ~seers[0]
    # Those who do not see the pile cannot tell from where in it the card was taken.
    for at in range(size if blind and not is_by_place else 0):
        column[card_at(shape, source, at)] &= ~(blind << KIND_BITS)
    for seat in range(shape.onlookers):
        knowledge.see_one_go(shape, column, seat, source, target, position, seers)
    return _move(shape, column, source, target, position, column[p.HOW * shape.width] != 0)


@inlined
def _act(plan: Record, shape: Shape, memory: int, lane: int, action: int) -> int:
    column, width = halves(memory + 2 * lane), shape.width
    source, target = np.int64(column[p.SOURCE * width]), np.int64(column[p.TARGET * width])
    which, how = np.int64(column[p.WHICH * width]), np.int64(column[p.HOW * width])
    if action == p.SHUFFLE:
        _shuffle(plan, shape, column, source)
    elif action == p.MOVE_ALL and source != target:
        for seat in range(shape.onlookers):
            knowledge.see_all_go(shape, column, seat, source, target)
        _move_all(shape, column, source, target)
    elif action == p.SWAP:
        _swap(plan, column, source, target)
    elif action == p.SHOW_ONE and (which < 0 or not column[count_of(plan, source, which)]):
        return p.FAILED
    elif p.SHOW <= action <= p.SHOW_ONE:
        for seat in range(shape.onlookers):
            if how >> seat & 1 and action == p.SHOW_ONE:
                knowledge.learn_one(shape, column, seat, source, which, 0)
            elif how >> seat & 1:
                knowledge.learn_all(shape, column, seat, source)
    elif action == p.OFFER_NOTHING:
        offer_of(plan, memory, lane)[p.OFFERED * width] = column[p.DIGESTS * width] = 0
    elif action == p.OFFER_PILE:
        _offer_pile(plan, column, offer_of(plan, memory, lane), source)
    return 0


@inlined
def _are_alike(rows: Pointer, row: int, lane: int) -> bool:
    """Whether all the games that take part have the same number in this row as `lane` has."""
    differences = np.int16(0)
    for other in range(LANES):
        difference = rows[row * LANES + other] ^ rows[row * LANES + lane]
        differences = np.int16(differences | difference * rows[p.ASKED * LANES + other])
    return differences == 0


@intrinsic
def _bring_to_top(
    _: types.Type, cards: types.Type, sizes: types.Type, kinds: types.Type, asked: types.Type
) -> Intrinsic:
    """Moves the topmost card of the wanted kind to the top of its pile, in all games at once."""

    def emit(
        context: BaseContext, b: ir.IRBuilder, signature: Signature, args: Sequence[ir.Value]
    ) -> ir.Value:
        row = ir.VectorType(ir.IntType(16), LANES)
        cards, *given = (b.inttoptr(each, row.as_pointer()) for each in args)
        sizes, kinds, asked = (b.load(each, align=2) for each in given)
        sizes, most = b.mul(sizes, asked), ir.FunctionType(row.element, [row])
        name = f"llvm.vector.reduce.smax.v{LANES}i16"
        most = b.call(cgutils.get_or_insert_function(b.module, most, name), [sizes])
        found = cgutils.alloca_once_value(b, sizes)
        with cgutils.for_range(b, most) as loop:
            place = repeated(b, loop.index, LANES)
            card = b.load(b.gep(cards, [loop.index]), align=2)
            is_it = b.icmp_signed("==", b.and_(card, row(KIND)), kinds)
            is_it = b.and_(is_it, b.icmp_signed("<", place, sizes))
            b.store(b.select(is_it, place, b.load(found)), found)
        with cgutils.for_range(b, most, start=most.type(1)) as loop:
            place, above = repeated(b, loop.index, LANES), b.gep(cards, [loop.index])
            below = b.gep(above, [most.type(-1)])
            rises = b.and_(
                b.icmp_signed(">", place, b.load(found)), b.icmp_signed("<", place, sizes)
            )
            x, y = b.load(below, align=2), b.load(above, align=2)
            change = b.and_(b.sub(y, x), b.sext(rises, row))
            b.store(b.add(x, change), below, align=2)
            b.store(b.sub(y, change), above, align=2)
        return context.get_dummy_value()

    return types.none(*[types.int64] * 4), emit


@inlined
def _act_in_each(plan: Record, shape: Shape, memory: int, action: int) -> None:
    """Does the action in each game that takes part. It lists those first, to avoid branching."""
    rows, lanes, count = halves(memory), halves(memory + 2 * p.LISTED * shape.width), 0
    if action == p.START:
        _start(plan, shape, rows)
        return
    for lane in range(shape.width):
        lanes[count] = lane
        count += rows[p.ASKED * shape.width + lane]
    if action == p.MOVE and not shape.onlookers and count >= _MANY_GAMES:
        source = rows[p.SOURCE * LANES + lanes[0]]
        is_long = rows[size_of(shape, source) + lanes[0]] > _LONG_PILE
        if is_long and _are_alike(rows, p.SOURCE, lanes[0]):
            cards = memory + 2 * card_at(shape, source, 0)
            sizes = memory + 2 * size_of(shape, source)
            _bring_to_top(cards, sizes, memory + 2 * p.WHICH * LANES, memory + 2 * p.ASKED * LANES)
    if action == p.DEAL or action == p.MOVE:
        for at in range(count):
            column = halves(memory + 2 * lanes[at])
            column[p.RESULT * shape.width] = _take_one(plan, shape, column, action == p.DEAL)
    elif action == p.OFFER:
        for at in range(count):
            _offer(shape.width, halves(memory + 2 * lanes[at]), offer_of(plan, memory, lanes[at]))
    elif shape.onlookers or action not in (p.SHOW, p.GLANCE):
        for at in range(count):
            rows[p.RESULT * shape.width + lanes[at]] = _act(plan, shape, memory, lanes[at], action)


def act(memory: int, plan_address: int, action: int) -> int:
    plan = plans(plan_address)[0]
    if plan.width == LANES and not plan.onlookers:  # with these as constants, it is far quicker
        _act_in_each(plan, shape_of(plan, _LANES, _NOBODY), memory, action)
    else:
        _act_in_each(plan, shape_of(plan, plan.width, plan.onlookers), memory, action)
    return 0


def translated() -> tuple[str, str]:
    return translate(act)
