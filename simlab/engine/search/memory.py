"""The kernel's access to the tapes and the record, and its random numbers."""

import numpy as np

from simlab.compiler.numba_tools import Pointer, Record, called, inlined, pointer_to
from simlab.engine.block import HEAD
from simlab.engine.search.tapes import ENTRY, KEPT, NUMBER, PINNED, SEARCH, SLOT
from simlab.kit.splitmix import GAMMA, below, mixed

heads, searches, entries, numbers = map(pointer_to, (HEAD, SEARCH, ENTRY, NUMBER))
slots = pointer_to(SLOT)
longs, reals, singles = (pointer_to(np.dtype(kind)) for kind in ("i8", "f8", "i1"))
_SLOT_SIZE = SLOT.itemsize


@inlined
def address_of_tape(search: Record, row: int) -> int:
    return search.tapes + row * search.room * _SLOT_SIZE


@inlined
def random_bits(search: Record) -> np.uint64:
    search.random += GAMMA
    return mixed(search.random)


@inlined
def random_below(search: Record, limit: int) -> int:
    return below(random_bits(search), limit)


@inlined
def random_fraction(search: Record) -> float:
    return (random_bits(search) >> np.uint64(11)) * 2.0**-53


@inlined
def fill(slot: Record, time: int, tag: int, value: int, chance: float) -> None:
    slot.time, slot.tag, slot.wish, slot.value, slot.chance = time, tag, KEPT, value, chance


@called
def copy_slots(source: int, first: int, end: int, target: int, at: int) -> None:
    words, into = longs(source + first * _SLOT_SIZE), longs(target + at * _SLOT_SIZE)
    for word in range((end - first) * _SLOT_SIZE // 8):
        into[word] = words[word]


@called
def first_at(tape: Pointer, length: int, time: int) -> int:
    """The first slot of this time or later."""
    low, high = 0, length
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if tape[middle].time < time else (low, middle)
    return low


@called
def fit_order(
    search: Record, tape: Pointer, first: int, size: int, counts: Pointer, kinds: int
) -> bool:
    """Makes a shuffle's slots hold just these cards, with as few changes as can be.

    `counts` has room for twice the kinds. Returns False if that changes a pinned slot.
    """
    for kind in range(kinds):
        counts[kinds + kind] = 0
    for at in range(first, first + size):
        if tape[at].value >= 0:
            counts[kinds + tape[at].value] += 1
    blanks, fits = 0, True
    for at in range(first, first + size):
        slot, kind = tape[at], tape[at].value
        if kind >= 0:
            wanted = counts[kinds + kind]
            if counts[kind] >= wanted or random_below(search, wanted) < counts[kind]:
                counts[kind] -= 1
            else:
                slot.value, fits = -1, fits and slot.wish != PINNED
            counts[kinds + kind] -= 1
        blanks += slot.value < 0
    for at in range(first, first + size if blanks else first):
        if tape[at].value < 0:
            ticket, kind = random_below(search, blanks), 0
            while ticket >= counts[kind]:
                ticket, kind = ticket - counts[kind], kind + 1
            tape[at].value, blanks = kind, blanks - 1
            counts[kind] -= 1
    return fits
