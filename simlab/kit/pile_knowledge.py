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
def _add_possible(
    shape: Shape, column: Pointer, seat: int, group: int, kind: int, count: int
) -> None:
    before = column[possible_in(shape, seat, group, kind)]
    column[possible_in(shape, seat, group, kind)] = before + count
    column[by_group(shape, shape.variety, seat, group)] += int(before + count > 0) - int(before > 0)


@inlined
def _put_in(shape: Shape, column: Pointer, seat: int, pile: int, group: int) -> None:
    old_group = column[by_pile(shape, shape.group, seat, pile)]
    column[by_group(shape, shape.members, seat, old_group)] -= 1
    column[by_group(shape, shape.members, seat, group)] += 1
    column[by_pile(shape, shape.group, seat, pile)] = group


@called
def _dissolve(shape: Shape, column: Pointer, seat: int, group: int) -> None:
    for pile in range(shape.piles):
        if column[by_pile(shape, shape.group, seat, pile)] == group:
            places = column[by_pile(shape, shape.unknown, seat, pile)]
            for kind in range(shape.kinds):
                found = min(column[possible_in(shape, seat, group, kind)], places)
                column[known_in(shape, seat, pile, kind)] += found
                column[possible_in(shape, seat, group, kind)] -= found
            column[by_pile(shape, shape.unknown, seat, pile)] = 0
            _put_in(shape, column, seat, pile, 0)
    column[by_group(shape, shape.variety, seat, group)] = 0


@inlined
def _conclude(shape: Shape, column: Pointer, seat: int, pile: int) -> None:
    """After a pile loses unknown places: a group's cards are known if in one pile, or all alike."""
    group = column[by_pile(shape, shape.group, seat, pile)]
    if not column[by_pile(shape, shape.unknown, seat, pile)]:
        _put_in(shape, column, seat, pile, 0)
    members = column[by_group(shape, shape.members, seat, group)]
    if min(members, column[by_group(shape, shape.variety, seat, group)]) == 1:
        _dissolve(shape, column, seat, group)


@inlined
def _placed(shape: Shape, column: Pointer, seat: int, pile: int, kind: int) -> int:
    """Counts the pile's cards of this kind whose exact place the seat knows."""
    count, known = 0, column[known_in(shape, seat, pile, kind)]
    for position in range(column[size_of(shape, pile)] if known else 0):
        card = column[card_at(shape, pile, position)]
        count += (card & KIND == kind) & (card >> KIND_BITS + seat & 1)
    return count


@inlined
def learn_one(shape: Shape, column: Pointer, seat: int, pile: int, kind: int, besides: int) -> None:
    """The seat learns that the pile has more than `besides` cards of this kind."""
    if column[known_in(shape, seat, pile, kind)] <= besides:
        column[known_in(shape, seat, pile, kind)] += 1
        column[by_pile(shape, shape.unknown, seat, pile)] -= 1
        group = column[by_pile(shape, shape.group, seat, pile)]
        _add_possible(shape, column, seat, group, kind, -1)
        _conclude(shape, column, seat, pile)


@called
def learn_all(shape: Shape, column: Pointer, seat: int, pile: int) -> None:
    for position in range(column[size_of(shape, pile)]):
        column[card_at(shape, pile, position)] |= 1 << KIND_BITS + seat
    for kind in range(shape.kinds if column[by_pile(shape, shape.unknown, seat, pile)] else 0):
        for besides in range(column[count_of(shape, pile, kind)]):
            learn_one(shape, column, seat, pile, kind, besides)


@called
def _blur(shape: Shape, column: Pointer, seat: int, pile: int, is_a_hand: bool) -> None:
    """Makes known cards unknown before one leaves unseen, except those whose place is known."""
    group = column[by_pile(shape, shape.group, seat, pile)]
    if not group:
        group = 1
        while column[by_group(shape, shape.members, seat, group)]:
            group += 1
        _put_in(shape, column, seat, pile, group)
    for kind in range(shape.kinds):
        lost = column[known_in(shape, seat, pile, kind)] - _placed(shape, column, seat, pile, kind)
        if lost:
            # Of two guards in a hand, one stays. A deck counts as unknown altogether.
            lost = 1 if is_a_hand else lost
            column[known_in(shape, seat, pile, kind)] -= lost
            column[by_pile(shape, shape.unknown, seat, pile)] += lost
            _add_possible(shape, column, seat, group, kind, lost)


@called
def _merge(shape: Shape, column: Pointer, seat: int, joining: int, group: int) -> None:
    for kind in range(shape.kinds):
        brought = column[possible_in(shape, seat, joining, kind)]
        _add_possible(shape, column, seat, group, kind, brought)
        _add_possible(shape, column, seat, joining, kind, -brought)
    for pile in range(shape.piles):
        if column[by_pile(shape, shape.group, seat, pile)] == joining:
            _put_in(shape, column, seat, pile, group)


@inlined
def _pass_unknown(
    shape: Shape, column: Pointer, seat: int, source: int, target: int, count: int
) -> None:
    group = column[by_pile(shape, shape.group, seat, source)]
    joining = column[by_pile(shape, shape.group, seat, target)]
    if not joining:
        _put_in(shape, column, seat, target, group)
    elif joining != group:
        _merge(shape, column, seat, joining, group)
    column[by_pile(shape, shape.unknown, seat, source)] -= count
    column[by_pile(shape, shape.unknown, seat, target)] += count
    _conclude(shape, column, seat, source)


@inlined
def see_one_go(
    shape: Shape,
    column: Pointer,
    seat: int,
    source: int,
    target: int,
    position: int,
    seers: tuple[int, int],
) -> None:
    """Tells a seat that a card is about to move. `seers` see the source, and the target."""
    at, size = card_at(shape, source, position), column[size_of(shape, source)]
    kind, is_placed = column[at] & KIND, column[at] >> KIND_BITS + seat & 1
    if is_placed or seers[1] >> seat & 1 or column[known_in(shape, seat, source, kind)] == size:
        if not is_placed:
            learn_one(shape, column, seat, source, kind, _placed(shape, column, seat, source, kind))
            column[at] |= 1 << KIND_BITS + seat
        column[known_in(shape, seat, source, kind)] -= 1
        column[known_in(shape, seat, target, kind)] += 1
    else:
        if column[by_pile(shape, shape.unknown, seat, source)] < size:
            _blur(shape, column, seat, source, seers[0] > 0)
        _pass_unknown(shape, column, seat, source, target, 1)


@inlined
def see_all_go(shape: Shape, column: Pointer, seat: int, source: int, target: int) -> None:
    for kind in range(shape.kinds):
        column[known_in(shape, seat, target, kind)] += column[known_in(shape, seat, source, kind)]
        column[known_in(shape, seat, source, kind)] = 0
    unknown = column[by_pile(shape, shape.unknown, seat, source)]
    if unknown:
        _pass_unknown(shape, column, seat, source, target, unknown)
