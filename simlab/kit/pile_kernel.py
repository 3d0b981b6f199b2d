"""Shuffles and moves cards, one game after another. numba compiles this once, for all games."""

from typing import Any

import numpy as np

from simlab.compiler.numba_tools import called, inlined, pointer_to, translate
from simlab.kit import pile_knowledge as knowledge
from simlab.kit import pile_memory as p
from simlab.kit.offers import ROW
from simlab.kit.pile_memory import KIND_BITS
from simlab.kit.pile_places import KIND, by_pile, card_at, count_of, known_in, shape_of, size_of

halves, wholes = pointer_to(np.dtype("i2")), pointer_to(np.dtype("i4"))
plans = pointer_to(p.PLAN)
GAMMA = np.uint64(0x9E3779B97F4A7C15)
_FIRST, _SECOND = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)
_KNOWN_TO_ALL = ~KIND


@inlined
def mixed(z: Any) -> Any:
    """SplitMix64's output for this state."""
    z = (z ^ (z >> np.uint64(30))) * _FIRST
    z = (z ^ (z >> np.uint64(27))) * _SECOND
    return z ^ (z >> np.uint64(31))


@inlined
def below(bits: Any, limit: int) -> int:
    return np.int64((bits >> np.uint64(32)) * np.uint64(limit) >> np.uint64(32))  # type: ignore[return-value]


@inlined
def _fill(plan: Any, rows: Any, first: int, count: int) -> None:
    for at in range(first * plan.width, (first + count) * plan.width):
        rows[at] = 0


@called
def _start(plan: Any, rows: Any) -> None:
    _fill(plan, rows, plan.shuffles, plan.cards - plan.shuffles)
    _fill(plan, rows, plan.unknown, plan.offer - plan.unknown if plan.onlookers else 0)
    for card in range(plan.total):
        pile, kind = plan.first_pile[card], plan.first_kind[card]
        place, size = card_at(plan, pile, rows[size_of(plan, pile)]), size_of(plan, pile)
        count, face = count_of(plan, pile, kind), kind | _KNOWN_TO_ALL
        sized, counted = rows[size] + 1, rows[count] + 1
        for first, value in (place, face), (size, sized), (count, counted):
            for lane in range(plan.width):
                rows[first + lane] = value
        for seat in range(plan.onlookers):
            for lane in range(plan.width):
                rows[known_in(plan, seat, pile, kind) + lane] = counted


@inlined
def _shuffle(plan: Any, m: Any, pile: int) -> None:
    """It starts from the cards in sorted order, so the same cards come out the same way."""
    key, number, size = np.uint64(0), (plan.shuffles + pile) * plan.width, 0
    for quarter in range(4):
        key = key << np.uint64(16) | np.uint64(m[(p.KEY + quarter) * plan.width] & 0xFFFF)
    m[number] += 1
    state = mixed(mixed(key) + GAMMA * np.uint64(plan.stream[pile] << 16 | m[number] & 0xFFFF))
    for kind in range(plan.kinds):
        for _ in range(m[count_of(plan, pile, kind)]):
            state += GAMMA
            other = card_at(plan, pile, below(mixed(state), size + 1))
            m[card_at(plan, pile, size)] = m[other]
            m[other], size = kind, size + 1


@inlined
def _topmost(s: Any, m: Any, pile: int, kind: int) -> int:
    position = m[size_of(s, pile)] - 1
    while position >= 0 and m[card_at(s, pile, position)] & KIND != kind:
        position -= 1
    return position


@inlined
def _move(s: Any, m: Any, source: int, target: int, position: int, is_under: bool) -> int:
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
def _move_all(s: Any, m: Any, source: int, target: int) -> None:
    size, before = m[size_of(s, source)], m[size_of(s, target)]
    for position in range(size):
        m[card_at(s, target, before + position)] = card = m[card_at(s, source, position)]
        m[count_of(s, source, card & KIND)] = 0
        m[count_of(s, target, card & KIND)] += 1
    m[size_of(s, source)], m[size_of(s, target)] = 0, before + size


@inlined
def _exchange(m: Any, one: int, other: int) -> None:
    m[one], m[other] = m[other], m[one]


@called
def _swap(plan: Any, m: Any, one: int, other: int) -> None:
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
def _offer(width: int, rows: Any, offer: Any) -> None:
    """Adds each game's given option, unless it is there. One too many is only counted."""
    most = 0
    for lane in range(width):
        rows[p.RESULT * width + lane] = rows[p.ASKED * width + lane]  # it is new
        most = max(most, offer[p.OFFERED * width + lane] if rows[p.ASKED * width + lane] else 0)
    for slot in range(min(most, p.MOST_OFFERED)):
        kept, given = (p.KEPT + slot * ROW) * width, p.GIVEN * width
        for lane in range(width):
            gap = np.int32(slot >= offer[p.OFFERED * width + lane])
            for part in range(ROW):
                gap |= offer[kept + part * width + lane] ^ offer[given + part * width + lane]
            rows[p.RESULT * width + lane] *= gap != 0
    for lane in range(width):
        if rows[p.RESULT * width + lane]:
            count = min(offer[p.OFFERED * width + lane], p.MOST_OFFERED)
            for part in range(ROW if count < p.MOST_OFFERED else 0):
                code = offer[(p.GIVEN + part) * width + lane]
                offer[(p.KEPT + count * ROW + part) * width + lane] = code
            offer[p.OFFERED * width + lane] = count + 1


@inlined
def _offer_pile(plan: Any, m: Any, offer: Any, pile: int) -> None:
    count = 0
    for kind in range(plan.kinds):
        if m[count_of(plan, pile, kind)]:
            for part in range(ROW if count < p.MOST_OFFERED else 0):
                code = plan.codes[kind] if part == 1 else 0
                offer[(p.KEPT + count * ROW + part) * plan.width] = code
            count += 1
    offer[p.OFFERED * plan.width] = min(count, p.MOST_OFFERED + 1)


@inlined
def offer_of(plan: Any, memory: int, lane: int) -> Any:
    return wholes(memory + 2 * plan.offer * plan.width + 4 * lane)


@inlined
def _take_one(plan: Any, s: Any, m: Any, is_by_place: bool) -> int:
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
def _act(plan: Any, s: Any, memory: int, lane: int, action: int) -> int:
    m, width = halves(memory + 2 * lane), s.width
    source, target = np.int64(m[p.SOURCE * width]), np.int64(m[p.TARGET * width])
    which, how = np.int64(m[p.WHICH * width]), np.int64(m[p.HOW * width])
    if action == p.SHUFFLE:
        _shuffle(plan, m, source)
    elif action == p.MOVE_ALL and source != target:
        for seat in range(plan.onlookers):
            knowledge.see_all_go(s, m, seat, source, target)
        _move_all(s, m, source, target)
    elif action == p.SWAP:
        _swap(plan, m, source, target)
    elif action == p.SHOW_ONE and (which < 0 or not m[count_of(plan, source, which)]):
        return p.FAILED
    elif p.SHOW <= action <= p.SHOW_ONE:
        for seat in range(plan.onlookers):
            if how >> seat & 1 and action == p.SHOW_ONE:
                knowledge.learn_one(s, m, seat, source, which, 0)
            elif how >> seat & 1:
                knowledge.learn_all(s, m, seat, source)
    elif action == p.OFFER_NOTHING:
        offer_of(plan, memory, lane)[p.OFFERED * width] = 0
    elif action == p.OFFER_PILE:
        _offer_pile(plan, m, offer_of(plan, memory, lane), source)
    return 0


def act(memory: int, plan_address: int, action: int) -> int:
    plan, rows = plans(plan_address)[0], halves(memory)
    s = shape_of(plan)
    if action == p.START:
        _start(plan, rows)
    elif action == p.OFFER:
        _offer(s.width, rows, offer_of(plan, memory, 0))
    elif action == p.DEAL or action == p.MOVE:
        for lane in range(s.width):
            m = halves(memory + 2 * lane)
            if m[p.ASKED * s.width]:
                m[p.RESULT * s.width] = _take_one(plan, s, m, action == p.DEAL)
    elif s.onlookers or action not in (p.SHOW, p.GLANCE):
        for lane in range(s.width):
            if rows[p.ASKED * s.width + lane]:
                rows[p.RESULT * s.width + lane] = _act(plan, s, memory, lane, action)
    return 0


def translated() -> tuple[str, str]:
    return translate(act)
