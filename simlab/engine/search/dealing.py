"""Follows a tape's cards through the piles, by the record alone and without the rules.

A card is a *token*: the slot in which its last shuffle put it, or -1 - its kind before any.
A token that the seat has seen is *pinned*. The others can be dealt again among themselves.
"""

from simlab.compiler.numba_tools import Pointer, Record, called, inlined
from simlab.engine.search import tapes as t
from simlab.engine.search.memory import (
    entries,
    fill,
    first_at,
    fit_order,
    longs,
    numbers,
    random_below,
    random_fraction,
    slots,
)
from simlab.kit import pile_memory as p
from simlab.kit.pile_kernel import plans

_NO_LINK = -1


@inlined
def _pile(search: Record, pile: int) -> Pointer:
    """A pile's memory: its size, and then its tokens from the bottom."""
    return longs(search.tokens + 8 * pile * (plans(search.plan)[0].room + 1))


@inlined
def _links(search: Record) -> Pointer:
    """For each token, the slot of the unseen move that last took it."""
    return longs(search.links + 16 * plans(search.plan)[0].kinds)


@inlined
def _kind_of(tape: Pointer, token: int) -> int:
    return tape[token].value if token >= 0 else -1 - token


@inlined
def _is_free(tape: Pointer, token: int) -> bool:
    return token >= 0 and tape[token].wish != t.PINNED


@called
def _free_beside(tape: Pointer, length: int, token: int, kind: int) -> tuple[int, int]:
    """Counts the free slots in the token's shuffle: those of this kind, and all."""
    at, alike, free = first_at(tape, length, tape[token].time), 0, 0
    while at < length and tape[at].time == tape[token].time:
        alike += _is_free(tape, at) and tape[at].value == kind
        free, at = free + _is_free(tape, at), at + 1
    return alike, free


@called
def _relabel(search: Record, tape: Pointer, token: int, kind: int) -> None:
    """Changes a token's kind. If a rival chose that card unseen, its choice changes too."""
    plan, taken, old = plans(search.plan)[0], _links(search)[token], tape[token].value
    tape[token].value = kind
    if taken == _NO_LINK:
        return
    tape[taken].value = kind
    seers = plan.seers[entries(search.entries)[tape[taken].time // 2].source]
    for at in range(taken, -1, -1):
        slot, who = tape[at], tape[at].tag - t.DECIDED
        is_a_choice = who >= 0 and search.has_offer[who // 8] and slot.time % 2 == 0
        if is_a_choice and seers >> who % 8 & 1 and slot.value == plan.codes[old] & 0x7FFFFFFF:
            slot.value = plan.codes[kind] & 0x7FFFFFFF
            return


@called
def _pin(search: Record, tape: Pointer, length: int, token: int, kind: int, repairs: bool) -> bool:
    """Pins a token, and returns whether it has this kind. A repair first swaps that kind in."""
    if repairs and _is_free(tape, token) and tape[token].value != kind:
        alike, _ = _free_beside(tape, length, token, kind)
        ticket, other = random_below(search, alike), first_at(tape, length, tape[token].time) - 1
        while alike and ticket >= 0:
            other += 1
            ticket -= _is_free(tape, other) and tape[other].value == kind
        if alike:
            _relabel(search, tape, other, tape[token].value)
            _relabel(search, tape, token, kind)
    if token >= 0:
        tape[token].wish = t.PINNED
    return _kind_of(tape, token) == kind


@called
def _taken(
    search: Record,
    tape: Pointer,
    length: int,
    pile: Pointer,
    kind: int,
    repairs: bool,
    in_order: bool,
) -> int:
    """The place, from 1, of the token that is taken as a card of this kind; or 0."""
    found, total = 0, 0.0
    for place in range(1, pile[0] + 1):
        chance = 1.0 * (_kind_of(tape, pile[place]) == kind)
        if repairs and _is_free(tape, pile[place]):
            alike, free = _free_beside(tape, length, pile[place], kind)
            chance = alike / free
        total += chance
        if chance and (chance == total or random_fraction(search) * total < chance):
            found = place
        if found and repairs and in_order:
            break
    return found


@called
def _move(source: Pointer, place: int, target: Pointer, is_under: bool) -> None:
    token = source[place]
    for at in range(place, source[0]):
        source[at] = source[at + 1]
    source[0] -= 1
    target[0] += 1
    at = target[0]
    while is_under and at > 1:
        target[at], at = target[at - 1], at - 1
    target[at] = token


@called
def _shuffle(
    search: Record, tape: Pointer, length: int, time: int, pile: Pointer, repairs: bool
) -> int:
    """Follows one shuffle. Returns the tape's new length, or -1 if it has no such shuffle."""
    first, size, kinds = first_at(tape, length, time), pile[0], plans(search.plan)[0].kinds
    if first == length and size:
        if not repairs or length + size > search.room:
            return -1
        for at in range(first, first + size):
            fill(tape[at], time, t.SHUFFLED, -1, 1.0)
        length += size
    if repairs:
        counts = longs(search.links)
        for kind in range(kinds):
            counts[kind] = 0
        for place in range(1, size + 1):
            counts[_kind_of(tape, pile[place])] += 1
        fit_order(search, tape, first, size, counts, kinds)
    for place in range(size):
        pile[place + 1], _links(search)[first + place] = first + place, _NO_LINK
    return length


@called
def _take_by_kind(
    search: Record, tape: Pointer, length: int, number: int, since: int, in_order: bool
) -> bool:
    entry, slot = entries(search.entries)[number], first_at(tape, length, 2 * number + 1)
    is_seen, source = entry.first < entry.end, _pile(search, entry.source)
    if not is_seen and (slot == length or tape[slot].tag != t.TAKEN):
        return False
    kind, repairs = entry.which if is_seen else tape[slot].value, number >= since
    place = _taken(search, tape, length, source, kind, repairs, in_order)
    if not place:
        return False
    token = source[place]
    was_free = _is_free(tape, token)
    _pin(search, tape, length, token, kind, repairs)
    if was_free and not is_seen and since < search.entry_count:
        tape[token].wish, _links(search)[token] = t.KEPT, slot  # a later repair may yet change it
    if entry.action == p.MOVE:
        top = source[0]  # the game takes the topmost of equal cards
        while _kind_of(tape, source[top]) != kind:
            top -= 1
        source[place], source[top] = source[top], token
        _move(source, top, _pile(search, entry.target), entry.how != 0)
    return True


@called
def trace(search: Record, address: int, length: int, since: int) -> int:
    """Pins the tokens that were seen. From entry `since` on, it first makes them what was seen.

    It stops where the tape cannot say what happened, and returns the tape's new length.
    """
    plan, tape, seen = plans(search.plan)[0], slots(address), numbers(search.numbers)
    # Rules often go through a hand from its first card to its last.
    in_order = random_below(search, 2) == 0
    for pile in range(plan.piles):
        _pile(search, pile)[0] = 0
    for card in range(plan.total):
        tokens = _pile(search, plan.first_pile[card])
        tokens[0] += 1
        tokens[tokens[0]] = -1 - plan.first_kind[card]
    for number in range(search.entry_count):
        entry = entries(search.entries)[number]
        if entry.kind != t.MOVED:
            continue
        source, target = _pile(search, entry.source), _pile(search, entry.target)
        if entry.action == p.SHUFFLE:
            repairs = since < search.entry_count
            longer = _shuffle(search, tape, length, 2 * number + 1, source, repairs)
            if longer < 0:
                break
            length = longer
        elif entry.action == p.MOVE or entry.action == p.SHOW_ONE:
            if not _take_by_kind(search, tape, length, number, since, in_order):
                break
        elif entry.action == p.SWAP:
            for place in range(max(source[0], target[0]) + 1):
                source[place], target[place] = target[place], source[place]
        elif entry.action == p.MOVE_ALL and entry.source != entry.target:
            for place in range(1, source[0] + 1):
                target[target[0] + place] = source[place]
            source[0], target[0] = 0, target[0] + source[0]
        else:
            start = 1 + entry.which + source[0] * (entry.which < 0)
            for at in range(entry.end - entry.first):
                kind = seen[entry.first + at].value
                _pin(search, tape, length, source[start + at], kind, number >= since)
            if entry.action == p.DEAL:
                _move(source, start, target, False)
    return length
