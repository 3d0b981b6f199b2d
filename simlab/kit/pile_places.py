"""Where the kernels find a game's piles. Each function gives a place in one game's column."""

from typing import NamedTuple

from simlab.compiler.numba_tools import Record, inlined
from simlab.kit.pile_memory import KIND_BITS

KIND = 2**KIND_BITS - 1


class Shape(NamedTuple):
    """A plan's numbers, copied: in the plan, they would be read again after every store."""

    width: int
    piles: int
    kinds: int
    room: int
    onlookers: int
    sizes: int
    counts: int
    cards: int
    unknown: int
    group: int
    known: int
    members: int
    variety: int
    possible: int


@inlined
def shape_of(plan: Record, width: int, onlookers: int) -> Shape:
    sizes = width, plan.piles, plan.kinds, plan.room, onlookers
    cards, groups = (plan.sizes, plan.counts, plan.cards), (plan.members, plan.variety)
    return Shape(
        *(sizes + cards + (plan.unknown, plan.group, plan.known) + groups + (plan.possible,))
    )


@inlined
def size_of(shape: Shape, pile: int) -> int:
    return (shape.sizes + pile) * shape.width


@inlined
def count_of(shape: Shape, pile: int, kind: int) -> int:
    return (shape.counts + pile * shape.kinds + kind) * shape.width


@inlined
def card_at(shape: Shape, pile: int, position: int) -> int:
    return (shape.cards + pile * shape.room + position) * shape.width


@inlined
def by_pile(shape: Shape, area: int, seat: int, pile: int) -> int:
    return (area + seat * shape.piles + pile) * shape.width


@inlined
def by_group(shape: Shape, area: int, seat: int, group: int) -> int:
    return (area + seat * (shape.piles + 1) + group) * shape.width


@inlined
def known_in(shape: Shape, seat: int, pile: int, kind: int) -> int:
    return (shape.known + (seat * shape.piles + pile) * shape.kinds + kind) * shape.width


@inlined
def possible_in(shape: Shape, seat: int, group: int, kind: int) -> int:
    return (shape.possible + (seat * (shape.piles + 1) + group) * shape.kinds + kind) * shape.width
