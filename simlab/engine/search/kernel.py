"""Does one task for the samples of one block. numba compiles this once, for all games."""

import numpy as np

from simlab.compiler.numba_tools import Record, call, called, inlined, translate
from simlab.engine.block import INTERRUPTED, LANES, WHOLE_WIN
from simlab.engine.search import tapes as t
from simlab.engine.search.changing import cutoff_of, propose, survey, weigh_proposals
from simlab.engine.search.dealing import trace
from simlab.engine.search.following import follow
from simlab.engine.search.memory import (
    address_of_tape,
    copy_slots,
    first_at,
    heads,
    longs,
    random_below,
    random_bits,
    random_fraction,
    reals,
    searches,
    slots,
)
from simlab.kit.splitmix import GAMMA, mixed

_FIRST_SCORE = 2  # among a game's amounts


@inlined
def _row_of(search: Record, number: int) -> int:
    """The row of this lane's tape. Samples are played out from the spare rows."""
    is_spare = search.task == t.CONSULT or search.task == t.PLAY_OUT
    return search.first + number % search.span + search.samples * is_spare


@called
def _borrow(search: Record, lane: Record, own: int, length: int) -> None:
    """Joins the start of a random earlier sample, from the spare rows, to this tape's end."""
    row, time = search.samples + random_below(search, search.samples), 2 * search.since
    other = address_of_tape(search, row)
    end = first_at(slots(other), longs(search.lengths)[row], time)
    start = first_at(slots(own), length, time)
    if end + length - start <= search.room:
        copy_slots(other, 0, end, lane.tape, 0)
        copy_slots(own, start, length, lane.tape, end)
        lane.length = end + length - start


@called
def _prepare(search: Record, number: int) -> None:
    lane, row = search.lanes[number], _row_of(search, number)
    own, length = address_of_tape(search, row), longs(search.lengths)[row]
    lane.state, lane.entry, lane.look, lane.read, lane.written = t.FOLLOWING, 0, -1, 0, 0
    lane.odds, lane.counts_copies, lane.proposal = 1.0, 0, -1
    lane.tape, lane.length, lane.trusted = own, length, length
    lane.made = address_of_tape(search, 2 * search.samples + LANES + number)
    if search.task == t.PLAY_OUT:
        return
    lane.tape = address_of_tape(search, 2 * search.samples + number)
    lane.length = first_at(slots(own), length, cutoff_of(search.level))
    copy_slots(own, 0, lane.length, lane.tape, 0)
    tape, old = slots(lane.tape), slots(own)
    if search.task == t.MIX:
        propose(search, lane)
    elif search.task == t.BORROW:
        _borrow(search, lane, own, length)
    else:
        for at in range(first_at(tape, lane.length, 2 * search.since), lane.length):
            if tape[at].tag >= t.DECIDED and longs(search.is_secret)[tape[at].time]:
                tape[at].wish = t.BY_STRATEGY
    since = search.since if search.task == t.BORROW else search.level // t.STEP
    trusted, most = 0, min(lane.length, length)
    if search.plan and since < search.entry_count:
        for at in range(lane.length):
            tape[at].wish *= tape[at].wish != t.PINNED
        lane.length = trace(search, lane.tape, lane.length, since)
    while trusted < most and tape[trusted].wish in (t.KEPT, t.PINNED):
        new, before = tape[trusted], old[trusted]
        if new.value != before.value or new.time != before.time or new.chance != before.chance:
            break
        trusted += 1
    if trusted < lane.length and tape[trusted].tag == t.SHUFFLED:
        trusted = first_at(tape, trusted, tape[trusted].time)
    lane.trusted = trusted


@called
def _judge(search: Record, number: int) -> None:
    lane, row = search.lanes[number], _row_of(search, number)
    if lane.state == t.FOLLOWING:  # its game ended too soon
        lane.reached = lane.entry * t.STEP
    own, length = address_of_tape(search, row), longs(search.lengths)[row]
    is_taken = lane.reached >= search.level and random_fraction(search) < lane.odds
    is_changed, made, old = False, slots(lane.made), slots(own)
    for at in range(lane.trusted, min(lane.written, length) if is_taken else 0):
        is_changed |= made[at].value != old[at].value and old[at].time < cutoff_of(search.level)
    if lane.proposal >= 0:
        reals(search.tries)[lane.proposal] += 1
        reals(search.gains)[lane.proposal] += is_changed
    longs(search.is_new)[row] = is_taken + is_changed
    if is_taken:
        copy_slots(lane.made, lane.trusted, lane.written, own, lane.trusted)
        longs(search.lengths)[row], longs(search.reached)[row] = lane.written, lane.reached


@inlined
def _set_keys(search: Record, head: Record, number: int) -> None:
    """All options of a sample are played out with the same luck."""
    state = search.luck + GAMMA * np.uint64(search.first + number % search.span)
    state = mixed(state) if search.task == t.PLAY_OUT else random_bits(search)
    cards, dice = mixed(state), mixed(state + GAMMA)
    for quarter in range(4):
        head.card_key[quarter, number] = np.int16(cards >> np.uint64(16 * quarter))
        head.dice_key[quarter, number] = np.int16(dice >> np.uint64(16 * quarter))


def run(address: int, _: int, __: int) -> int:
    """Does the search's task. Returns the number of a check that stopped the game, or 0."""
    search = searches(address)[0]
    head = heads(search.block)[0]
    if search.task == t.SURVEY:
        survey(search)
        return 0
    if search.task == t.MIX and not search.first:
        weigh_proposals(search)
    search.following, search.settled = LANES, 0
    for number in range(LANES):
        _prepare(search, number)
        _set_keys(search, head, number)
    check = call(head.play, search.block, head.play_data, 0)
    if check and check != INTERRUPTED:
        return check
    for number in range(LANES):
        if search.task != t.PLAY_OUT:
            _judge(search, number)
        elif search.lanes[number].state != t.FREE:
            reals(search.worths)[number] = np.nan
        elif search.by_score:
            reals(search.worths)[number] = head.amounts[_FIRST_SCORE + search.seat, number]
        else:
            has_won = head.winners[number] >> search.seat & 1
            reals(search.worths)[number] = has_won * head.each_winner[number] / WHOLE_WIN
    return 0


def translated(name: str) -> tuple[str, str]:
    return translate(run if name == "run" else follow)
