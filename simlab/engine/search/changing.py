"""Proposes a change to a sample's own secrets, for the Metropolis-Hastings rule.

Each proposal either draws outcomes afresh, by their own chances, or is as likely as its reverse.
So all that is left to weigh is how the chances of the kept outcomes have changed.
"""

from typing import Any

from simlab.compiler.numba_tools import Pointer, Record, called, inlined
from simlab.engine.search import tapes as t
from simlab.engine.search.dealing import trace
from simlab.engine.search.memory import (
    address_of_tape,
    first_at,
    longs,
    random_below,
    random_fraction,
    reals,
    slots,
)


@inlined
def cutoff_of(level: int) -> int:
    """The first time whose slots have no part in reaching this level."""
    return level // t.STEP * 2 + (level % t.STEP > 0)


@called
def survey(s: Record) -> None:
    """Finds the times at which there is anything to change."""
    widths, is_secret, answers = longs(s.widths), longs(s.is_secret), reals(s.weights)
    for time in range(2 * s.entry_count):
        widths[time] = is_secret[time] = answers[time] = 0
    for row in range(s.samples):
        tape, length, at = slots(address_of_tape(s, row)), longs(s.lengths)[row], 0
        while at < length:
            time, first, digest = tape[at].time, at, 0
            while at < length and tape[at].time == time:
                if tape[at].tag >= t.DECIDED:
                    digest = (digest * 31 + tape[at].value + 1) & 0xFFFFFFFF
                at += 1
            if time % 2 == 0 or tape[first].tag == t.SHUFFLED:
                widths[time] = max(widths[time], at - first)
                is_secret[time] |= row > 0 and answers[time] != digest
                answers[time] = digest


@called
def weigh_proposals(s: Record) -> None:
    """Those that have changed samples before are tried more often. The weights add up."""
    total, widths = 0.0, longs(s.widths)
    for place in range(t.PROPOSALS * cutoff_of(s.level)):
        time, proposal = divmod(place, t.PROPOSALS)
        applies = proposal != t.REDRAW_SOME if time % 2 else proposal < t.REDEAL_SOME
        if widths[time] > (proposal == t.REDRAW_SOME) and applies:
            rate = (reals(s.gains)[place] + 0.3) / (reals(s.tries)[place] + 1)
            total += rate * widths[time] ** 0.5
        reals(s.weights)[place] = total


@called
def _any_proposal(s: Record) -> int:
    weights, low, high = reals(s.weights), 0, t.PROPOSALS * cutoff_of(s.level) - 1
    if high < 0 or not weights[high]:
        return -1
    ticket = random_fraction(s) * weights[high]
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if weights[middle] <= ticket else (low, middle)
    return low


@called
def _any_slot(s: Record, tape: Pointer, length: int, time: int) -> int:
    """Or -1. How it is chosen must not depend on this tape."""
    at = first_at(tape, length, time) + random_below(s, longs(s.widths)[time])
    return at if at < length and tape[at].time == time else -1


@called
def _redeal(s: Record, tape: Pointer, length: int, time: int, share: float) -> None:
    """Shuffles about this share of the free cards of one shuffle."""
    at, chosen, count = first_at(tape, length, time), longs(s.links), 0
    while at < length and tape[at].time == time:
        if tape[at].tag == t.SHUFFLED and tape[at].wish != t.PINNED and random_fraction(s) < share:
            chosen[count], count = at, count + 1
            other = chosen[random_below(s, count)]
            tape[at].value, tape[other].value = tape[other].value, tape[at].value
        at += 1


@called
def _exchange(s: Record, tape: Pointer, length: int, time: int) -> None:
    other_time = time if time % 2 or random_below(s, 2) else _any_proposal(s) // t.PROPOSALS
    if other_time < 0 or (other_time != time and other_time % 2):
        return
    one, other = _any_slot(s, tape, length, time), _any_slot(s, tape, length, other_time)
    if one >= 0 and other >= 0 and tape[one].tag == tape[other].tag:
        tape[one].value, tape[other].value = tape[other].value, tape[one].value


@called
def propose(s: Any, lane: Any) -> None:
    """Changes the lane's tape, which is a copy."""
    tape, length, latest = slots(lane.tape), lane.length, cutoff_of(s.level) - 1
    lane.proposal = _any_proposal(s)
    time, proposal = divmod(lane.proposal, t.PROPOSALS)
    if s.level < s.entry_count * t.STEP and random_below(s, 2):
        # The trouble is most often in the last few events, and those after them are drawn afresh.
        lane.proposal, time, proposal = -1, latest, random_below(s, t.REDRAW_ONWARDS)
        if not s.level % t.STEP:
            return
    elif lane.proposal < 0:
        return
    share = 0.5 ** random_below(s, 4)
    if proposal == t.EXCHANGE or (proposal == t.REDRAW_FEW and time % 2):
        _exchange(s, tape, length, time)
    elif proposal == t.REDRAW_FEW:
        for _ in range(1 + random_below(s, 2) * random_below(s, 3)):
            at = -1 if time % 2 else _any_slot(s, tape, length, time)
            if at >= 0:
                tape[at].wish = t.FRESH
            time = time if random_below(s, 2) else _any_proposal(s) // t.PROPOSALS
    elif proposal < t.REDEAL_SOME:
        for at in range(first_at(tape, length, time), length):
            is_chosen = tape[at].time == time and random_fraction(s) < share
            if tape[at].time % 2 == 0 and (is_chosen or proposal == t.REDRAW_ONWARDS):
                tape[at].wish = t.FRESH
            elif tape[at].tag == t.SHUFFLED and proposal == t.REDRAW_ONWARDS:
                tape[at].value = -1
    else:
        # Which of equal cards left a pile is drawn here, so their number enters the odds.
        trace(s, lane.tape, length, s.entry_count)
        lane.counts_copies, is_onwards = 1, proposal == t.REDEAL_ONWARDS
        for later in range(time, latest + 1 if is_onwards else time + 1, 2):
            if longs(s.widths)[later]:
                _redeal(s, tape, length, later, 1.0 if is_onwards else share)
