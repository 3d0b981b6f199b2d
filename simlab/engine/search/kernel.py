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
from simlab.kit.pile_kernel import GAMMA, mixed

_FIRST_SCORE = 2  # among a game's amounts


@inlined
def _row_of(s: Record, number: int) -> int:
    """The spare rows hold the samples as they are played out."""
    return s.first + number % s.span + s.samples * (s.task == t.CONSULT or s.task == t.PLAY_OUT)


@called
def _borrow(s: Record, lane: Record, own: int, length: int) -> None:
    """The start of a sample from before the news, which the spare rows hold, and then its own."""
    row, time = s.samples + random_below(s, s.samples), 2 * s.since
    other = address_of_tape(s, row)
    end = first_at(slots(other), longs(s.lengths)[row], time)
    start = first_at(slots(own), length, time)
    if end + length - start <= s.room:
        copy_slots(other, 0, end, lane.tape, 0)
        copy_slots(own, start, length, lane.tape, end)
        lane.length = end + length - start


@called
def _prepare(s: Record, number: int) -> None:
    lane, row = s.lanes[number], _row_of(s, number)
    own, length = address_of_tape(s, row), longs(s.lengths)[row]
    lane.state, lane.entry, lane.look, lane.read, lane.written = t.FOLLOWING, 0, -1, 0, 0
    lane.odds, lane.counts_copies, lane.proposal = 1.0, 0, -1
    lane.tape, lane.length, lane.trusted = own, length, length
    lane.made = address_of_tape(s, 2 * s.samples + LANES + number)
    if s.task == t.PLAY_OUT:
        return
    lane.tape = address_of_tape(s, 2 * s.samples + number)
    lane.length = first_at(slots(own), length, cutoff_of(s.level))
    copy_slots(own, 0, lane.length, lane.tape, 0)
    tape, old = slots(lane.tape), slots(own)
    if s.task == t.MIX:
        propose(s, lane)
    elif s.task == t.BORROW:
        _borrow(s, lane, own, length)
    else:
        for at in range(first_at(tape, lane.length, 2 * s.since), lane.length):
            if tape[at].tag >= t.DECIDED and longs(s.is_secret)[tape[at].time]:
                tape[at].wish = t.BY_STRATEGY
    since = s.since if s.task == t.BORROW else s.level // t.STEP
    trusted, most = 0, min(lane.length, length)
    if s.plan and since < s.entry_count:
        for at in range(lane.length):
            tape[at].wish *= tape[at].wish != t.PINNED
        lane.length = trace(s, lane.tape, lane.length, since)
    while trusted < most and tape[trusted].wish in (t.KEPT, t.PINNED):
        new, before = tape[trusted], old[trusted]
        if new.value != before.value or new.time != before.time or new.chance != before.chance:
            break
        trusted += 1
    if trusted < lane.length and tape[trusted].tag == t.SHUFFLED:
        trusted = first_at(tape, trusted, tape[trusted].time)
    lane.trusted = trusted


@called
def _judge(s: Record, number: int) -> None:
    lane, row = s.lanes[number], _row_of(s, number)
    if lane.state == t.FOLLOWING:  # its game ended too soon
        lane.reached = lane.entry * t.STEP
    own, length = address_of_tape(s, row), longs(s.lengths)[row]
    is_taken = lane.reached >= s.level and random_fraction(s) < lane.odds
    is_changed, made, old = False, slots(lane.made), slots(own)
    for at in range(lane.trusted, min(lane.written, length) if is_taken else 0):
        is_changed |= made[at].value != old[at].value and old[at].time < cutoff_of(s.level)
    if lane.proposal >= 0:
        reals(s.tries)[lane.proposal] += 1
        reals(s.gains)[lane.proposal] += is_changed
    longs(s.is_new)[row] = is_taken + is_changed
    if is_taken:
        copy_slots(lane.made, lane.trusted, lane.written, own, lane.trusted)
        longs(s.lengths)[row], longs(s.reached)[row] = lane.written, lane.reached


@inlined
def _set_keys(s: Record, head: Record, number: int) -> None:
    """All options of a sample are played out with the same luck."""
    state = s.luck + GAMMA * np.uint64(s.first + number % s.span)
    state = mixed(state) if s.task == t.PLAY_OUT else random_bits(s)
    cards, dice = mixed(state), mixed(state + GAMMA)
    for quarter in range(4):
        head.card_key[quarter, number] = np.int16(cards >> np.uint64(16 * quarter))
        head.dice_key[quarter, number] = np.int16(dice >> np.uint64(16 * quarter))


def run(search: int, _: int, __: int) -> int:
    """Returns the number of a check that has stopped the game's code, or 0."""
    s = searches(search)[0]
    head = heads(s.block)[0]
    if s.task == t.SURVEY:
        survey(s)
        return 0
    if s.task == t.MIX and not s.first:
        weigh_proposals(s)
    s.following, s.settled = LANES, 0
    for number in range(LANES):
        _prepare(s, number)
        _set_keys(s, head, number)
    check = call(head.play, s.block, head.play_data, 0)
    if check and check != INTERRUPTED:
        return check
    for number in range(LANES):
        if s.task != t.PLAY_OUT:
            _judge(s, number)
        elif s.lanes[number].state != t.FREE:
            reals(s.worths)[number] = np.nan
        elif s.by_score:
            reals(s.worths)[number] = head.amounts[_FIRST_SCORE + s.seat, number]
        else:
            has_won = head.winners[number] >> s.seat & 1
            reals(s.worths)[number] = has_won * head.each_winner[number] / WHOLE_WIN
    return 0


def translated(name: str) -> tuple[str, str]:
    return translate(run if name == "run" else follow)
