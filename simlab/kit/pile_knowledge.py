"""Keeps what each seat knows of each pile. numba compiles it, as a part of `pile_kernel`.

A pile has `known` cards, and so many `unknown` places. Piles that have passed cards to each other
unseen are the `members` of a `group`. Their unknown places together hold exactly its `possible`
cards, of which there are `variety` kinds. A pile without unknown places is in the empty group 0.
All these functions take the shape, one game's column of the memory, and a seat.
"""

from simlab.compiler.numba_tools import Pointer, called, inlined
from simlab.kit.pile_memory import KIND_BITS
from simlab.kit.pile_places import (
    KIND,
    Shape,
    by_group,
    by_pile,
    card_at,
    count_of,
    known_in,
    possible_in,
    size_of,
)


@inlined
def _add_possible(s: Shape, m: Pointer, seat: int, group: int, kind: int, count: int) -> None:
    before = m[possible_in(s, seat, group, kind)]
    m[possible_in(s, seat, group, kind)] = before + count
    m[by_group(s, s.variety, seat, group)] += int(before + count > 0) - int(before > 0)


@inlined
def _put_in(s: Shape, m: Pointer, seat: int, pile: int, group: int) -> None:
    m[by_group(s, s.members, seat, m[by_pile(s, s.group, seat, pile)])] -= 1
    m[by_group(s, s.members, seat, group)] += 1
    m[by_pile(s, s.group, seat, pile)] = group


@called
def _dissolve(s: Shape, m: Pointer, seat: int, group: int) -> None:
    for pile in range(s.piles):
        if m[by_pile(s, s.group, seat, pile)] == group:
            places = m[by_pile(s, s.unknown, seat, pile)]
            for kind in range(s.kinds):
                found = min(m[possible_in(s, seat, group, kind)], places)
                m[known_in(s, seat, pile, kind)] += found
                m[possible_in(s, seat, group, kind)] -= found
            m[by_pile(s, s.unknown, seat, pile)] = 0
            _put_in(s, m, seat, pile, 0)
    m[by_group(s, s.variety, seat, group)] = 0


@inlined
def _conclude(s: Shape, m: Pointer, seat: int, pile: int) -> None:
    """It has lost unknown places. Its group's cards are known if all in one pile, or all alike."""
    group = m[by_pile(s, s.group, seat, pile)]
    if not m[by_pile(s, s.unknown, seat, pile)]:
        _put_in(s, m, seat, pile, 0)
    if min(m[by_group(s, s.members, seat, group)], m[by_group(s, s.variety, seat, group)]) == 1:
        _dissolve(s, m, seat, group)


@inlined
def _placed(s: Shape, m: Pointer, seat: int, pile: int, kind: int) -> int:
    """The cards of this kind whose very place the seat knows."""
    count = 0
    for position in range(m[size_of(s, pile)] if m[known_in(s, seat, pile, kind)] else 0):
        card = m[card_at(s, pile, position)]
        count += (card & KIND == kind) & (card >> KIND_BITS + seat & 1)
    return count


@inlined
def learn_one(s: Shape, m: Pointer, seat: int, pile: int, kind: int, besides: int) -> None:
    """The pile has a card of this kind, besides so many."""
    if m[known_in(s, seat, pile, kind)] <= besides:
        m[known_in(s, seat, pile, kind)] += 1
        m[by_pile(s, s.unknown, seat, pile)] -= 1
        _add_possible(s, m, seat, m[by_pile(s, s.group, seat, pile)], kind, -1)
        _conclude(s, m, seat, pile)


@called
def learn_all(s: Shape, m: Pointer, seat: int, pile: int) -> None:
    for position in range(m[size_of(s, pile)]):
        m[card_at(s, pile, position)] |= 1 << KIND_BITS + seat
    for kind in range(s.kinds if m[by_pile(s, s.unknown, seat, pile)] else 0):
        for besides in range(m[count_of(s, pile, kind)]):
            learn_one(s, m, seat, pile, kind, besides)


@called
def _blur(s: Shape, m: Pointer, seat: int, pile: int, is_a_hand: bool) -> None:
    """A card is about to leave unseen. It may be any whose place the seat does not know."""
    group = m[by_pile(s, s.group, seat, pile)]
    if not group:
        group = 1
        while m[by_group(s, s.members, seat, group)]:
            group += 1
        _put_in(s, m, seat, pile, group)
    for kind in range(s.kinds):
        lost = m[known_in(s, seat, pile, kind)] - _placed(s, m, seat, pile, kind)
        if lost:
            # Of two guards in a hand, one stays. A deck counts as unknown altogether.
            lost = 1 if is_a_hand else lost
            m[known_in(s, seat, pile, kind)] -= lost
            m[by_pile(s, s.unknown, seat, pile)] += lost
            _add_possible(s, m, seat, group, kind, lost)


@called
def _merge(s: Shape, m: Pointer, seat: int, joining: int, group: int) -> None:
    for kind in range(s.kinds):
        brought = m[possible_in(s, seat, joining, kind)]
        _add_possible(s, m, seat, group, kind, brought)
        _add_possible(s, m, seat, joining, kind, -brought)
    for pile in range(s.piles):
        if m[by_pile(s, s.group, seat, pile)] == joining:
            _put_in(s, m, seat, pile, group)


@inlined
def _pass_unknown(s: Shape, m: Pointer, seat: int, source: int, target: int, count: int) -> None:
    group, joining = m[by_pile(s, s.group, seat, source)], m[by_pile(s, s.group, seat, target)]
    if not joining:
        _put_in(s, m, seat, target, group)
    elif joining != group:
        _merge(s, m, seat, joining, group)
    m[by_pile(s, s.unknown, seat, source)] -= count
    m[by_pile(s, s.unknown, seat, target)] += count
    _conclude(s, m, seat, source)


@inlined
def see_one_go(
    s: Shape, m: Pointer, seat: int, source: int, target: int, position: int, seers: tuple[int, int]
) -> None:
    """Just before it goes. `seers` are those of the source and of the target."""
    at, size = card_at(s, source, position), m[size_of(s, source)]
    kind, is_placed = m[at] & KIND, m[at] >> KIND_BITS + seat & 1
    if is_placed or seers[1] >> seat & 1 or m[known_in(s, seat, source, kind)] == size:
        if not is_placed:
            learn_one(s, m, seat, source, kind, _placed(s, m, seat, source, kind))
            m[at] |= 1 << KIND_BITS + seat
        m[known_in(s, seat, source, kind)] -= 1
        m[known_in(s, seat, target, kind)] += 1
    else:
        if m[by_pile(s, s.unknown, seat, source)] < size:
            _blur(s, m, seat, source, seers[0] > 0)
        _pass_unknown(s, m, seat, source, target, 1)


@inlined
def see_all_go(s: Shape, m: Pointer, seat: int, source: int, target: int) -> None:
    for kind in range(s.kinds):
        m[known_in(s, seat, target, kind)] += m[known_in(s, seat, source, kind)]
        m[known_in(s, seat, source, kind)] = 0
    unknown = m[by_pile(s, s.unknown, seat, source)]
    if unknown:
        _pass_unknown(s, m, seat, source, target, unknown)
