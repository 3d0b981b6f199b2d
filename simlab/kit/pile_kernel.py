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
def _start(plan: Record, s: Shape, rows: Pointer) -> None:
    _fill(rows, plan.shuffles * s.width, (s.cards - plan.shuffles) * s.width, 0)
    _fill(rows, s.unknown * s.width, (plan.offer - s.unknown) * s.width if s.onlookers else 0, 0)
    for card in range(plan.total):
        pile, kind = plan.first_pile[card], plan.first_kind[card]
        size, count = rows[size_of(s, pile)], rows[count_of(s, pile, kind)]
        _fill(rows, card_at(s, pile, size), s.width, kind | _KNOWN_TO_ALL)
        _fill(rows, size_of(s, pile), s.width, size + 1)
        _fill(rows, count_of(s, pile, kind), s.width, count + 1)
        for seat in range(s.onlookers):
            _fill(rows, known_in(s, seat, pile, kind), s.width, count + 1)


@inlined
def _shuffle(plan: Record, s: Shape, m: Pointer, pile: int) -> None:
    """It starts from the cards in sorted order, so the same cards come out the same way."""
    key, number, size = np.uint64(0), (plan.shuffles + pile) * s.width, 0
    for quarter in range(4):
        key = key << np.uint64(16) | np.uint64(m[(p.KEY + quarter) * s.width] & 0xFFFF)
    m[number] += 1
    state = mixed(mixed(key) + GAMMA * np.uint64(plan.stream[pile] << 16 | m[number] & 0xFFFF))
    for kind in range(s.kinds):
        for _ in range(m[count_of(s, pile, kind)]):
            state += GAMMA
            other = card_at(s, pile, below(mixed(state), size + 1))
            m[card_at(s, pile, size)] = m[other]
            m[other], size = kind, size + 1


@inlined
def _topmost(s: Shape, m: Pointer, pile: int, kind: int) -> int:
    position = m[size_of(s, pile)] - 1
    while position >= 0 and m[card_at(s, pile, position)] & KIND != kind:
        position -= 1
    return position


@inlined
def _move(s: Shape, m: Pointer, source: int, target: int, position: int, is_under: bool) -> int:
    card, left = m[card_at(s, source, position)], m[size_of(s, source)] - 1
    for at in range(position, left):
        m[card_at(s, source, at)] = m[card_at(s, source, at + 1)]
    m[size_of(s, source)] = left
    place = m[size_of(s, target)]
    m[size_of(s, target)] = place + 1
    while is_under and place:
        m[card_at(s, target, place)] = m[card_at(s, target, place - 1)]
        place -= 1
    m[card_at(s, target, place)] = card
    m[count_of(s, source, card & KIND)] -= 1
    m[count_of(s, target, card & KIND)] += 1
    return card & KIND


@inlined
def _move_all(s: Shape, m: Pointer, source: int, target: int) -> None:
    size, before = m[size_of(s, source)], m[size_of(s, target)]
    for position in range(size):
        m[card_at(s, target, before + position)] = card = m[card_at(s, source, position)]
        m[count_of(s, source, card & KIND)] = 0
        m[count_of(s, target, card & KIND)] += 1
    m[size_of(s, source)], m[size_of(s, target)] = 0, before + size


@inlined
def _exchange(m: Pointer, one: int, other: int) -> None:
    m[one], m[other] = m[other], m[one]


@called
def _swap(plan: Record, m: Pointer, one: int, other: int) -> None:
    for position in range(max(m[size_of(plan, one)], m[size_of(plan, other)])):
        _exchange(m, card_at(plan, one, position), card_at(plan, other, position))
    _exchange(m, size_of(plan, one), size_of(plan, other))
    for kind in range(plan.kinds):
        _exchange(m, count_of(plan, one, kind), count_of(plan, other, kind))
    for seat in range(plan.onlookers):
        for area in plan.unknown, plan.group:
            _exchange(m, by_pile(plan, area, seat, one), by_pile(plan, area, seat, other))
        for kind in range(plan.kinds):
            _exchange(m, known_in(plan, seat, one, kind), known_in(plan, seat, other, kind))


@inlined
def _offer(width: int, m: Pointer, offer: Pointer) -> None:
    """Adds a game's given option, unless it is there. One too many is only counted."""
    count, digest = min(offer[p.OFFERED * width], p.MOST_OFFERED), 0
    for part in range(ROW):
        digest += offer[(p.GIVEN + part) * width]
    bit = 1 << (digest + (digest >> WORD_BITS) & 15)
    for slot in range(count if m[p.DIGESTS * width] & bit else 0):
        gap = 0
        for part in range(ROW):
            gap |= offer[(p.KEPT + slot * ROW + part) * width] ^ offer[(p.GIVEN + part) * width]
        if not gap:
            return
    m[p.DIGESTS * width] |= bit
    for part in range(ROW if count < p.MOST_OFFERED else 0):
        offer[(p.KEPT + count * ROW + part) * width] = offer[(p.GIVEN + part) * width]
    offer[p.OFFERED * width] = count + 1


@inlined
def _offer_pile(plan: Record, m: Pointer, offer: Pointer, pile: int) -> None:
    count = 0
    for kind in range(plan.kinds):
        if m[count_of(plan, pile, kind)]:
            for part in range(ROW if count < p.MOST_OFFERED else 0):
                code = plan.codes[kind] if part == 1 else 0
                offer[(p.KEPT + count * ROW + part) * plan.width] = code
            count += 1
    offer[p.OFFERED * plan.width] = min(count, p.MOST_OFFERED + 1)


@inlined
def offer_of(plan: Record, memory: int, lane: int) -> Pointer:
    return wholes(memory + 2 * plan.offer * plan.width + 4 * lane)


@inlined
def _take_one(plan: Record, s: Shape, m: Pointer, is_by_place: bool) -> int:
    source, target = np.int64(m[p.SOURCE * s.width]), np.int64(m[p.TARGET * s.width])
    which, size = np.int64(m[p.WHICH * s.width]), m[size_of(s, source)]
    position = which + size * (which < 0) if is_by_place else _topmost(s, m, source, which)
    if not 0 <= position < size:
        return p.FAILED
    seers = plan.seers[source], plan.seers[target]
    blind = (1 << s.onlookers) - 1 & ~seers[0]
    # Those who do not see the pile cannot tell from where in it the card was taken.
    for at in range(size if blind and not is_by_place else 0):
        m[card_at(s, source, at)] &= ~(blind << KIND_BITS)
    for seat in range(s.onlookers):
        knowledge.see_one_go(s, m, seat, source, target, position, seers)
    return _move(s, m, source, target, position, m[p.HOW * s.width] != 0)


@inlined
def _act(plan: Record, s: Shape, memory: int, lane: int, action: int) -> int:
    m, width = halves(memory + 2 * lane), s.width
    source, target = np.int64(m[p.SOURCE * width]), np.int64(m[p.TARGET * width])
    which, how = np.int64(m[p.WHICH * width]), np.int64(m[p.HOW * width])
    if action == p.SHUFFLE:
        _shuffle(plan, s, m, source)
    elif action == p.MOVE_ALL and source != target:
        for seat in range(s.onlookers):
            knowledge.see_all_go(s, m, seat, source, target)
        _move_all(s, m, source, target)
    elif action == p.SWAP:
        _swap(plan, m, source, target)
    elif action == p.SHOW_ONE and (which < 0 or not m[count_of(plan, source, which)]):
        return p.FAILED
    elif p.SHOW <= action <= p.SHOW_ONE:
        for seat in range(s.onlookers):
            if how >> seat & 1 and action == p.SHOW_ONE:
                knowledge.learn_one(s, m, seat, source, which, 0)
            elif how >> seat & 1:
                knowledge.learn_all(s, m, seat, source)
    elif action == p.OFFER_NOTHING:
        offer_of(plan, memory, lane)[p.OFFERED * width] = m[p.DIGESTS * width] = 0
    elif action == p.OFFER_PILE:
        _offer_pile(plan, m, offer_of(plan, memory, lane), source)
    return 0


@inlined
def _are_alike(rows: Pointer, row: int, lane: int) -> bool:
    """Whether all the games that take part have the argument that this one has."""
    differences = np.int16(0)
    for other in range(LANES):
        difference = rows[row * LANES + other] ^ rows[row * LANES + lane]
        differences = np.int16(differences | difference * rows[p.ASKED * LANES + other])
    return differences == 0


@intrinsic
def _bring_to_top(
    _: types.Type, cards: types.Type, sizes: types.Type, kinds: types.Type, asked: types.Type
) -> Intrinsic:
    """In all games at once: the topmost card of the kind that is asked for rises to the top."""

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
            place, card = (
                repeated(b, loop.index, LANES),
                b.load(b.gep(cards, [loop.index]), align=2),
            )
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
def _act_in_each(plan: Record, s: Shape, memory: int, action: int) -> None:
    """The games that take part are listed first, as the processor cannot guess which those are."""
    rows, lanes, count = halves(memory), halves(memory + 2 * p.LISTED * s.width), 0
    if action == p.START:
        _start(plan, s, rows)
        return
    for lane in range(s.width):
        lanes[count] = lane
        count += rows[p.ASKED * s.width + lane]
    if action == p.MOVE and not s.onlookers and count >= _MANY_GAMES:
        source = rows[p.SOURCE * LANES + lanes[0]]
        if rows[size_of(s, source) + lanes[0]] > _LONG_PILE and _are_alike(
            rows, p.SOURCE, lanes[0]
        ):
            cards, sizes = memory + 2 * card_at(s, source, 0), memory + 2 * size_of(s, source)
            _bring_to_top(cards, sizes, memory + 2 * p.WHICH * LANES, memory + 2 * p.ASKED * LANES)
    if action == p.DEAL or action == p.MOVE:
        for at in range(count):
            m = halves(memory + 2 * lanes[at])
            m[p.RESULT * s.width] = _take_one(plan, s, m, action == p.DEAL)
    elif action == p.OFFER:
        for at in range(count):
            _offer(s.width, halves(memory + 2 * lanes[at]), offer_of(plan, memory, lanes[at]))
    elif s.onlookers or action not in (p.SHOW, p.GLANCE):
        for at in range(count):
            rows[p.RESULT * s.width + lanes[at]] = _act(plan, s, memory, lanes[at], action)


def act(memory: int, plan_address: int, action: int) -> int:
    plan = plans(plan_address)[0]
    if plan.width == LANES and not plan.onlookers:  # with these as constants, it is far quicker
        _act_in_each(plan, shape_of(plan, _LANES, _NOBODY), memory, action)
    else:
        _act_in_each(plan, shape_of(plan, plan.width, plan.onlookers), memory, action)
    return 0


def translated() -> tuple[str, str]:
    return translate(act)
