"""The loop around a game, and its statistics. numba compiles this once, for all games."""

from collections.abc import Sequence

import numpy as np
from llvmlite import ir
from numba import types
from numba.core.base import BaseContext
from numba.core.typing import Signature
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic

from simlab.compiler.numba_tools import (
    Intrinsic,
    Record,
    call,
    inlined,
    picked,
    pointer_to,
    translate,
)
from simlab.engine.block import HEAD, KEPT_AMOUNTS, LANES, MOST_ROWS, PIECE_BITS, PIECES, WHOLE_WIN
from simlab.engine.kernels.histograms import count_amount
from simlab.kit.splitmix import GAMMA, mixed

_head_at = pointer_to(HEAD)
_BY_ROLE, _BY_SEAT, _SOLE, _TIED, _TIED_GAMES = range(5)  # rows of the head's `deal`
_LANE_STEPS = GAMMA * np.arange(1, LANES + 1, dtype=np.uint64)
_MOST_DEALS_IN_HAND = 256  # rows between flushes of `deal`, so that its win counts fit 16 bits
_HALF_PIECE = 1 << (PIECE_BITS - 1)
_ENOUGH_ENDED = 12  # idle lanes get new games once this many are waiting


@inlined
def _step(state: np.uint64, number: int) -> np.uint64:
    return state + GAMMA * np.uint64(number + 1)


@inlined
def _state_for(head: Record, purpose: int) -> np.uint64:
    return mixed(_step(mixed(_step(head.seed, 0)), purpose))


@inlined
def _make_keys(head: Record, key: np.ndarray, state: np.uint64) -> None:
    """Gives each lane its random key. Spare lanes repeat a real deal, so games need no mask."""
    first = head.number * LANES
    start = _step(state, first - 1)
    for lane in range(LANES):
        head.whole_key[lane] = mixed(start + _LANE_STEPS[lane])
    if first < head.first_deal or first + LANES > head.end_deal:
        for lane in range(LANES):
            deal = min(max(first + lane, head.first_deal), head.end_deal - 1)
            head.whole_key[lane] = mixed(_step(state, deal))
    _split(key.ctypes.data, head.whole_key.ctypes.data)


@intrinsic
def _split(_: types.Type, quarters: types.Type, words: types.Type) -> Intrinsic:
    """Turns a word for each lane into four rows of 16 bits, the lowest first."""

    def emit(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: Sequence[ir.Value]
    ) -> ir.Value:
        kind = ir.VectorType(ir.IntType(16), 4 * LANES)
        target, source = (builder.inttoptr(arg, kind.as_pointer()) for arg in args)
        found = builder.load(source, align=8)
        for _ in range(2):  # evens before odds
            order = [*range(0, 4 * LANES, 2), *range(1, 4 * LANES, 2)]
            found = picked(builder, found, order)
        builder.store(found, target, align=2)

    return types.void(quarters, words), emit


@inlined
def _role_at(head: Record, seat: int) -> int:
    return head.role_at[np.uint64(head.rotation), np.uint64(seat)]


@inlined
def _share_victory(head: Record) -> None:
    for lane in range(LANES):
        head.each_winner[lane] &= head.active[lane]
    for lane in range(LANES):
        share = head.each_winner[lane]
        head.deal[_TIED_GAMES, 0, lane] += (share > 0) & (share < WHOLE_WIN)
    for seat in range(head.players):
        _add_shares(head, seat, np.uint64(_role_at(head, seat)))


@inlined
def _add_shares(head: Record, seat: int, role: np.uint64) -> None:
    bit = np.int16(1 << seat)
    for lane in range(LANES):
        head.share[lane] = head.each_winner[lane] * (np.int16(head.winners[lane] & bit) != 0)
    for lane in range(LANES):
        head.deal[_BY_SEAT, np.uint64(seat), lane] += head.share[lane]
    if not head.counts_share[np.uint64(head.rotation), np.uint64(seat)]:
        return
    for lane in range(LANES):
        share = head.share[lane]
        head.deal[_BY_ROLE, role, lane] += share
        head.deal[_SOLE, role, lane] += share == WHOLE_WIN
        head.deal[_TIED, role, lane] += (share > 0) & (share < WHOLE_WIN)


@inlined
def _add_amounts(head: Record) -> None:
    for index in range(head.amount_count):
        seat = head.amount_seat[index]
        row = np.uint64(head.amount_row[index] + (_role_at(head, seat) if seat >= 0 else 0))
        if head.amount_is_spread[index]:
            count_amount(head, index, np.int64(row))
        if not head.amount_is_large[index]:
            for lane in range(LANES):
                head.totals[row, 0, lane] += head.amounts[index, lane] & head.active[lane]
            continue
        for lane in range(LANES):
            rest = head.amounts[index, lane] & head.active[lane]
            for piece in range(PIECES - 1):
                low = ((rest + _HALF_PIECE) & (2 * _HALF_PIECE - 1)) - _HALF_PIECE
                head.totals[row, piece, lane] += low
                rest = (rest >> PIECE_BITS) + (low < 0)
            head.totals[row, PIECES - 1, lane] += rest


@inlined
def _close_deal(head: Record, kind: int, count: int, sums: np.ndarray) -> None:
    for index in range(count):
        for lane in range(LANES):
            sums[index, lane] += head.deal[kind, index, lane]
        for lane in range(LANES):
            head.deal[kind, index, lane] = 0


@inlined
def _add_squares(head: Record, kind: int, count: int, squares: np.ndarray) -> None:
    """A deal's games are correlated, so the squares that give the variance are taken by deal."""
    for index in range(count):
        for lane in range(LANES):
            share = np.int64(head.deal[kind, index, lane])
            squares[index, lane] += share * share


@inlined
def _close_row(head: Record, is_the_last: bool) -> None:
    for lane in range(LANES):
        head.deals[lane] -= head.active[lane]
    _add_squares(head, _BY_ROLE, head.role_count, head.role_squares)
    _add_squares(head, _BY_SEAT, head.players, head.seat_squares)
    _close_deal(head, _BY_ROLE, head.role_count, head.role_share)
    _close_deal(head, _BY_SEAT, head.players, head.seat_share)
    if is_the_last:
        _close_deal(head, _SOLE, head.role_count, head.role_sole)
        _close_deal(head, _TIED, head.role_count, head.role_tied)
        _close_deal(head, _TIED_GAMES, 1, head.tied_games)


@inlined
def _refill(head: Record, ended: int) -> None:
    """Saves the results of the ended lanes, and marks as `asked` those with a next game."""
    count, rotation = head.amount_count, np.uint64(head.rotation)
    while ended:
        lane = np.uint64(trailing_zeros(ended))
        row, ended = np.uint64(head.row[lane]), ended & (ended - 1)
        head.kept_winners[row, rotation, 0, lane] = head.winners[lane]
        head.kept_winners[row, rotation, 1, lane] = head.each_winner[lane]
        for index in range(count):
            at = np.uint64(head.row[lane] * count + index)
            head.kept_amounts[at, lane] = head.amounts[index, lane]
        head.row[lane] += 1
        head.asked[lane] = -np.int8(head.row[lane] < head.rows)
        deal = (head.number + head.row[lane]) * LANES + np.int64(lane)
        cards, dice = mixed(_step(head.card_state, deal)), mixed(_step(head.dice_state, deal))
        for quarter in range(4):
            head.card_key[quarter, lane] = cards >> np.uint64(16 * quarter)
            head.dice_key[quarter, lane] = dice >> np.uint64(16 * quarter)


@inlined
def _play_rows(block: int, head: Record) -> int:
    """Each lane plays a deal from each of `rows` rows, in every rotation."""
    rows, count = head.rows, head.amount_count
    for rotation in range(head.rotations):
        head.rotation, head.dice_state = rotation, _state_for(head, 1 + rotation)
        if rotation == 0 or rows > 1:
            _make_keys(head, head.card_key, head.card_state)
        _make_keys(head, head.dice_key, head.dice_state)
        for lane in range(LANES if rows > 1 else 0):
            head.row[lane] = 0
        check = call(head.play, block, head.play_data, 0)
        if check or head.stopped:
            return check
        if rows == 1:
            _share_victory(head)
        for row in range(rows):
            for index in range(count if rows > 1 else 0):
                for lane in range(LANES):
                    at = np.uint64(row * count + index)
                    head.amounts[index, lane] = head.kept_amounts[at, lane]
            _add_amounts(head)
    for row in range(rows):
        for rotation in range(head.rotations if rows > 1 else 0):
            head.rotation = rotation
            for lane in range(LANES):
                head.winners[lane] = head.kept_winners[row, rotation, 0, lane]
                head.each_winner[lane] = head.kept_winners[row, rotation, 1, lane]
            _share_victory(head)
        after = head.number + row + 1
        _close_row(head, after % _MOST_DEALS_IN_HAND == 0 or after * LANES >= head.end_deal)
    return 0


def _play_chunk(block: int, ended: int) -> int:
    """Plays a range of deals. Deal d is always in lane d % LANES of row d // LANES.

    A game whose loops are merged calls this too, to refill the `ended` lanes (given as bits).
    """
    head = _head_at(block)[0]
    if ended:
        _refill(head, ended if head.rows > 1 and not head.stopped else 0)
        return 0
    head.number, head.card_state = head.first_deal // LANES, _state_for(head, 0)
    most_rows = min(MOST_ROWS, KEPT_AMOUNTS // head.amount_count) if head.refills else 1
    while head.number * LANES < head.end_deal:
        first, end = head.first_deal - head.number * LANES, head.end_deal - head.number * LANES
        low, high = np.int8(max(first, 0)), np.int8(min(end, LANES))
        for lane in range(LANES):
            head.active[lane] = -1 if low <= np.int8(lane) < high else 0
        head.rows = max(min(end // LANES, most_rows), 1) if first <= 0 else 1
        head.enough_ended = _ENOUGH_ENDED if head.rows > 1 else LANES
        check = _play_rows(block, head)
        if check or head.stopped:
            return check
        head.number += head.rows
    return 0


def translated() -> tuple[str, str]:
    """Returns the LLVM text, and its name for `int64 play_chunk(block *, int64 ended)`."""
    return translate(_play_chunk)
