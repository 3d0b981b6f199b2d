"""Shuffles and moves cards. numba compiles this once, for all games.

`pile_lanes` does what it can for many games at once. The rest is done here, one game at a time.
"""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from simlab.compiler.emitting.numbers import LANES
from simlab.compiler.numba_tools import (
    Pointer,
    Record,
    called,
    inlined,
    pointer_to,
    translate,
)
from simlab.kit import pile_knowledge as knowledge
from simlab.kit import pile_lanes
from simlab.kit import pile_memory as p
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
from simlab.kit.pile_rows import bits_of, load
from simlab.kit.splitmix import GAMMA, below, mixed

halves, wholes = pointer_to(np.dtype("i2")), pointer_to(np.dtype("i4"))
plans = pointer_to(p.PLAN)
_LANES, _NOBODY = np.array([LANES, 0])  # not literals, for which numba would compile anew
_KNOWN_TO_ALL = ~KIND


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
        card = column[card_at(shape, source, position)]
        column[card_at(shape, target, before + position)] = card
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
    return 0


@inlined
def _act_in_each(plan: Record, shape: Shape, memory: int, action: int, games: int) -> None:
    """Does the action in each of the games, which have a bit each."""
    while games:
        lane, games = trailing_zeros(games), games & games - 1
        column = halves(memory + 2 * lane)
        if action == p.DEAL or action == p.MOVE:
            column[p.RESULT * shape.width] = _take_one(plan, shape, column, action == p.DEAL)
        else:
            column[p.RESULT * shape.width] = _act(plan, shape, memory, lane, action)


def act(memory: int, plan_address: int, action: int) -> int:
    plan, rows = plans(plan_address)[0], halves(memory)
    shape = shape_of(plan, plan.width, plan.onlookers)
    games = bits_of(load(rows, p.ASKED * LANES) > 0) if plan.width == LANES else 1
    if action == p.SHUFFLE and plan.width == LANES:
        games = pile_lanes.shuffle(plan, shape, rows)
    if action == p.START:
        _start(plan, shape, rows)
    elif action == p.OFFER_NOTHING:
        pile_lanes.clear_offers(rows, offer_of(plan, memory, 0))
    elif action == p.OFFER:
        pile_lanes.offer(rows, offer_of(plan, memory, 0))
    elif action == p.OFFER_PILE:
        pile_lanes.offer_pile(plan, shape, rows, offer_of(plan, memory, 0))
    elif plan.width != LANES or plan.onlookers:
        _act_in_each(plan, shape, memory, action, games)
    elif action not in (p.SHOW, p.GLANCE):
        shape = shape_of(plan, _LANES, _NOBODY)  # with these as constants, it is far quicker
        if p.DEAL <= action <= p.MOVE_ALL:
            games = pile_lanes.move(shape, rows, action)
        _act_in_each(plan, shape, memory, action, games)
    return 0


def translated() -> tuple[str, str]:
    return translate(act)
