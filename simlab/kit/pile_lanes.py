"""Moves, shuffles and offers cards in many games at once. A part of `pile_kernel`.

It gives what the kernel gives one game at a time, but does not note what seats learn. The games
that take part are a mask, or a number with a bit for each.
"""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from simlab.compiler.emitting.numbers import LANES
from simlab.compiler.numba_tools import Pointer, Record, inlined
from simlab.kit import pile_memory as p
from simlab.kit.offers import ROW
from simlab.kit.pile_places import KIND, Shape, card_at, count_of, size_of
from simlab.kit.pile_rows import (
    Mask,
    Row,
    as_16_bits,
    as_32_bits,
    as_64_bits,
    bits_of,
    count_bits,
    largest,
    load,
    ones,
    store,
    where,
)
from simlab.kit.splitmix import GAMMA, mixed

_MANY_GAMES = 8  # fewer are quicker one at a time


@inlined
def _change(rows: Pointer, at: int, games: Mask, row: Row) -> None:
    before = load(rows, at)
    store(rows, at, before + where(games, row - before, 0))


@inlined
def _span(row: Row, games: Mask) -> tuple[int, int]:
    """The start and stop of the range of these games' numbers, none of which is negative."""
    return ~largest(where(games, row ^ -1, -(2**15))), largest(where(games, row, -1)) + 1


@inlined
def _topmost(shape: Shape, rows: Pointer, games: Mask, pile: int, kinds: Row) -> Row:
    sizes = load(rows, size_of(shape, pile))
    positions = sizes | -1
    for at in range(largest(where(games, sizes, 0))):
        is_it = (load(rows, card_at(shape, pile, at)) & KIND == kinds) & (sizes > at)
        positions = where(is_it, (sizes & 0) + at, positions)
    return positions


@inlined
def _take_out(shape: Shape, rows: Pointer, games: Mask, pile: int, positions: Row) -> Row:
    sizes, cards = load(rows, size_of(shape, pile)) - ones(games), positions
    store(rows, size_of(shape, pile), sizes)
    start, stop = _span(positions, games)
    for at in range(start, stop):
        cards = where(positions == at, load(rows, card_at(shape, pile, at)), cards)
    buried = games & (positions < sizes)
    if bits_of(buried):
        for at in range(start, largest(where(buried, sizes, 0))):
            above = load(rows, card_at(shape, pile, at + 1))
            _change(rows, card_at(shape, pile, at), buried & (positions < at + 1), above)
    return cards


@inlined
def _put_on(shape: Shape, rows: Pointer, games: Mask, pile: int, cards: Row) -> None:
    sizes = load(rows, size_of(shape, pile))
    store(rows, size_of(shape, pile), sizes + ones(games))
    start, stop = _span(sizes, games)
    for at in range(start, stop):
        _change(rows, card_at(shape, pile, at), games & (sizes == at), cards)


@inlined
def _recount(shape: Shape, rows: Pointer, games: Mask, source: int, target: int) -> None:
    """Counts the card in RESULT as the target's."""
    kinds, left = load(rows, p.RESULT * LANES), bits_of(games)
    start, stop = _span(kinds, games)
    if 2 * (stop - start) <= count_bits(left):
        for kind in range(start, stop):
            one, other = count_of(shape, source, kind), count_of(shape, target, kind)
            store(rows, one, load(rows, one) - ones(games & (kinds == kind)))
            store(rows, other, load(rows, other) + ones(games & (kinds == kind)))
        return
    while left:
        lane, left = trailing_zeros(left), left & left - 1
        rows[count_of(shape, source, rows[p.RESULT * LANES + lane]) + lane] -= 1
        rows[count_of(shape, target, rows[p.RESULT * LANES + lane]) + lane] += 1


@inlined
def _take_one(
    shape: Shape, rows: Pointer, games: Mask, source: int, target: int, is_by_place: bool
) -> Mask:
    """Returns the games that had the card."""
    which, sizes = load(rows, p.WHICH * LANES), load(rows, size_of(shape, source))
    if is_by_place:
        positions = where(which < 0, which + sizes, which)
    else:
        positions = _topmost(shape, rows, games, source, which)
    games = games & (positions > -1) & (positions < sizes) & (load(rows, p.HOW * LANES) == 0)
    cards = _take_out(shape, rows, games, source, positions)
    _put_on(shape, rows, games, target, cards)
    _change(rows, p.RESULT * LANES, games, cards & KIND)
    _recount(shape, rows, games, source, target)
    return games


@inlined
def _move_all(shape: Shape, rows: Pointer, games: Mask, source: int, target: int) -> None:
    sizes = where(games, load(rows, size_of(shape, source)), 0)
    before = load(rows, size_of(shape, target))
    start, stop = _span(before, sizes > 0)
    for position in range(largest(sizes)):
        cards = load(rows, card_at(shape, source, position))
        for at in range(start, min(stop, shape.room - position)):
            fits = (before == at) & (sizes > position)
            _change(rows, card_at(shape, target, at + position), fits, cards)
    _pass_on(rows, games, size_of(shape, source), size_of(shape, target))
    for kind in range(shape.kinds):
        _pass_on(rows, games, count_of(shape, source, kind), count_of(shape, target, kind))


@inlined
def _pass_on(rows: Pointer, games: Mask, one: int, other: int) -> None:
    amounts = where(games, load(rows, one), 0)
    store(rows, one, load(rows, one) - amounts)
    store(rows, other, load(rows, other) + amounts)


@inlined
def move(shape: Shape, rows: Pointer, action: int) -> int:
    """Does a DEAL, MOVE or MOVE_ALL where many games use the same piles. Returns the others."""
    waiting = load(rows, p.ASKED * LANES) > 0
    left = bits_of(waiting)
    while count_bits(bits_of(waiting)) >= _MANY_GAMES:
        lane = trailing_zeros(bits_of(waiting))
        source, target = int(rows[p.SOURCE * LANES + lane]), int(rows[p.TARGET * LANES + lane])
        games = waiting & (load(rows, p.SOURCE * LANES) == source)
        games = games & (load(rows, p.TARGET * LANES) == target)
        waiting = waiting ^ games
        if count_bits(bits_of(games)) < _MANY_GAMES or source == target:
            continue
        if action == p.MOVE_ALL:
            _move_all(shape, rows, games, source, target)
        else:
            games = _take_one(shape, rows, games, source, target, action == p.DEAL)
        left ^= bits_of(games)
    return left


@inlined
def _sort(shape: Shape, rows: Pointer, games: Mask, pile: int) -> None:
    starts = load(rows, size_of(shape, pile)) & 0
    for kind in range(shape.kinds):
        stops = starts + load(rows, count_of(shape, pile, kind))
        have = games & (starts < stops)
        for at in range(_span(starts, have)[0], largest(where(have, stops, 0))):
            _change(rows, card_at(shape, pile, at), have & (starts < at + 1), (stops & 0) + kind)
        starts = stops


@inlined
def shuffle(plan: Record, shape: Shape, rows: Pointer) -> int:
    """Shuffles, if most games shuffle one short pile. Returns the games that are left."""
    games, piles = load(rows, p.ASKED * LANES) > 0, load(rows, p.SOURCE * LANES)
    pile, stop = _span(piles, games)
    if stop != pile + 1:
        return bits_of(games)
    sizes = where(games, load(rows, size_of(shape, pile)), 0)
    if count_bits(bits_of(games)) < _MANY_GAMES + largest(sizes) // 2:
        return bits_of(games)
    keys = as_64_bits(sizes) & 0
    for quarter in range(4):
        keys = keys << 16 | as_64_bits(load(rows, (p.KEY + quarter) * LANES))
    numbers = load(rows, (plan.shuffles + pile) * LANES) + ones(games)
    store(rows, (plan.shuffles + pile) * LANES, numbers)
    states = mixed(mixed(keys) + (as_64_bits(numbers) | plan.stream[pile] << 16) * GAMMA)
    _sort(shape, rows, games, pile)
    for top in range(largest(sizes)):
        states = states + GAMMA
        others = where(sizes > top, as_16_bits((mixed(states) >> 32) * (top + 1) >> 32), top)
        cards = swapped = load(rows, card_at(shape, pile, top))
        for at in range(top):
            swapped = where(others == at, load(rows, card_at(shape, pile, at)), swapped)
            _change(rows, card_at(shape, pile, at), others == at, cards)
        store(rows, card_at(shape, pile, top), swapped)
    return 0


@inlined
def clear_offers(rows: Pointer, offers: Pointer) -> None:
    others = load(rows, p.ASKED * LANES) == 0
    store(offers, p.OFFERED * LANES, where(others, load(offers, p.OFFERED * LANES), 0))


@inlined
def offer(rows: Pointer, offers: Pointer) -> None:
    """Adds the GIVEN option to each offer that lacks it. One too many is only counted."""
    games, counts = load(rows, p.ASKED * LANES) > 0, load(offers, p.OFFERED * LANES)
    counts = where(counts < p.MOST_OFFERED, counts, p.MOST_OFFERED)
    slots = as_16_bits(counts)
    start, stop = _span(slots, games)
    for slot in range(stop - 1):
        gaps = counts & 0
        for part in range(ROW):
            given = load(offers, (p.GIVEN + part) * LANES)
            gaps = gaps | load(offers, (p.KEPT + slot * ROW + part) * LANES) ^ given
        games = games ^ games & (gaps == 0) & (slots > slot)
    for slot in range(start, min(stop, p.MOST_OFFERED)):
        for part in range(ROW):
            given = load(offers, (p.GIVEN + part) * LANES)
            _change(offers, (p.KEPT + slot * ROW + part) * LANES, games & (slots == slot), given)
    _change(offers, p.OFFERED * LANES, games, counts + 1)


@inlined
def offer_pile(plan: Record, shape: Shape, rows: Pointer, offers: Pointer) -> None:
    """Offers each kind of card that the SOURCE pile has."""
    games, piles = load(rows, p.ASKED * LANES) > 0, load(rows, p.SOURCE * LANES)
    start, stop = _span(piles, games)
    slots, filled = piles & 0, 0
    zeros = load(offers, p.OFFERED * LANES) & 0
    for kind in range(shape.kinds):
        counts = piles & 0
        for pile in range(start, stop):
            counts = where(piles == pile, load(rows, count_of(shape, pile, kind)), counts)
        have = games & (counts > 0)
        if filled < p.MOST_OFFERED and bits_of(have & (slots == filled)):
            for part in range(ROW):
                _change(offers, (p.KEPT + filled * ROW + part) * LANES, games, zeros)
            filled += 1
        code = zeros + np.int64(plan.codes[kind])
        for slot in range(filled):
            _change(offers, (p.KEPT + slot * ROW + 1) * LANES, have & (slots == slot), code)
        slots = slots + ones(have & (slots < p.MOST_OFFERED + 1))
    _change(offers, p.OFFERED * LANES, games, as_32_bits(slots))
