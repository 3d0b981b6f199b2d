"""Proposes a change to a sample's own secrets, for the Metropolis-Hastings rule.

Each proposal either draws outcomes afresh, by their own chances, or is as likely as its reverse.
So all that is left to weigh is how the chances of the kept outcomes have changed.
"""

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
    """The first time whose slots do not affect whether a tape reaches this level."""
    return level // t.STEP * 2 + (level % t.STEP > 0)


@called
def survey(search: Record) -> None:
    """Finds the times at which there is anything to change."""
    widths, is_secret = longs(search.widths), longs(search.is_secret)
    answers = reals(search.weights)
    for time in range(2 * search.entry_count):
        widths[time] = is_secret[time] = answers[time] = 0
    for row in range(search.samples):
        tape, length, at = slots(address_of_tape(search, row)), longs(search.lengths)[row], 0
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
def weigh_proposals(search: Record) -> None:
    """Fills in cumulative weights, which favour proposals that have changed samples before."""
    total, widths = 0.0, longs(search.widths)
    for place in range(t.PROPOSALS * cutoff_of(search.level)):
        time, proposal = divmod(place, t.PROPOSALS)
        applies = proposal != t.REDRAW_SOME if time % 2 else proposal < t.REDEAL_SOME
        if widths[time] > (proposal == t.REDRAW_SOME) and applies:
            rate = (reals(search.gains)[place] + 0.3) / (reals(search.tries)[place] + 1)
            total += rate * widths[time] ** 0.5
        reals(search.weights)[place] = total


@called
def _any_proposal(search: Record) -> int:
    weights, low, high = reals(search.weights), 0, t.PROPOSALS * cutoff_of(search.level) - 1
    if high < 0 or not weights[high]:
        return -1
    ticket = random_fraction(search) * weights[high]
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if weights[middle] <= ticket else (low, middle)
    return low


@called
def _any_slot(search: Record, tape: Pointer, length: int, time: int) -> int:
    """A random slot of this time, or -1. The choice must not depend on this tape."""
    at = first_at(tape, length, time) + random_below(search, longs(search.widths)[time])
    return at if at < length and tape[at].time == time else -1


@called
def _redeal(search: Record, tape: Pointer, length: int, time: int, share: float) -> None:
    """Shuffles about this share of the free cards of one shuffle."""
    at, chosen, count = first_at(tape, length, time), longs(search.links), 0
    while at < length and tape[at].time == time:
        is_free = tape[at].tag == t.SHUFFLED and tape[at].wish != t.PINNED
        if is_free and random_fraction(search) < share:
            chosen[count], count = at, count + 1
            other = chosen[random_below(search, count)]
            tape[at].value, tape[other].value = tape[other].value, tape[at].value
        at += 1


@called
def _exchange(search: Record, tape: Pointer, length: int, time: int) -> None:
    stays = time % 2 != 0 or random_below(search, 2) != 0
    other_time = time if stays else _any_proposal(search) // t.PROPOSALS
    if other_time < 0 or (other_time != time and other_time % 2):
        return
    one, other = _any_slot(search, tape, length, time), _any_slot(search, tape, length, other_time)
    if one >= 0 and other >= 0 and tape[one].tag == tape[other].tag:
        tape[one].value, tape[other].value = tape[other].value, tape[one].value


@called
def propose(search: Record, lane: Record) -> None:
    """Makes one random change to the lane's tape, which is a copy of its sample's."""
    tape, length, latest = slots(lane.tape), lane.length, cutoff_of(search.level) - 1
    lane.proposal = chosen = _any_proposal(search)
    time, proposal = divmod(chosen, t.PROPOSALS)
    if search.level < search.entry_count * t.STEP and random_below(search, 2):
        # The trouble is most often in the last few events, and those after them are drawn afresh.
        lane.proposal, time, proposal = -1, latest, random_below(search, t.REDRAW_ONWARDS)
        if not search.level % t.STEP:
            return
    elif chosen < 0:
        return
    share = 0.5 ** random_below(search, 4)
    if proposal == t.EXCHANGE or (proposal == t.REDRAW_FEW and time % 2):
        _exchange(search, tape, length, time)
    elif proposal == t.REDRAW_FEW:
        for _ in range(1 + random_below(search, 2) * random_below(search, 3)):
            at = -1 if time % 2 else _any_slot(search, tape, length, time)
            if at >= 0:
                tape[at].wish = t.FRESH
            time = time if random_below(search, 2) else _any_proposal(search) // t.PROPOSALS
    elif proposal < t.REDEAL_SOME:
        for at in range(first_at(tape, length, time), length):
            is_chosen = tape[at].time == time and random_fraction(search) < share
            if tape[at].time % 2 == 0 and (is_chosen or proposal == t.REDRAW_ONWARDS):
                tape[at].wish = t.FRESH
            elif tape[at].tag == t.SHUFFLED and proposal == t.REDRAW_ONWARDS:
                tape[at].value = -1
    else:
        # Which of equal cards left a pile is drawn here, so their number enters the odds.
        trace(search, lane.tape, length, search.entry_count)
        lane.counts_copies, is_onwards = 1, proposal == t.REDEAL_ONWARDS
        for later in range(time, latest + 1 if is_onwards else time + 1, 2):
            if longs(search.widths)[later]:
                _redeal(search, tape, length, later, 1.0 if is_onwards else share)
