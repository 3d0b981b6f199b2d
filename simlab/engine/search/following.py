"""Gives a game the outcomes of its tape, and stops it where it departs from the record."""

import numpy as np

from simlab.compiler.numba_tools import Pointer, Record, call, called, inlined
from simlab.engine.block import LANES
from simlab.engine.search import tapes as t
from simlab.engine.search.memory import (
    entries,
    fill,
    fit_order,
    heads,
    longs,
    numbers,
    random_below,
    searches,
    singles,
    slots,
)
from simlab.kit import pile_memory as p
from simlab.kit.offers import ROW
from simlab.kit.pile_kernel import halves, offer_of, plans, wholes
from simlab.kit.pile_places import KIND, card_at, count_of, size_of


@inlined
def _settle(s: Record, lane: Record, reached: int) -> None:
    if lane.state == t.FOLLOWING:
        lane.state, lane.reached = t.SETTLED, reached
        s.following, s.settled = s.following - 1, s.settled + 1


@inlined
def _lose(s: Record, lane: Record) -> None:
    _settle(s, lane, lane.entry * t.STEP)


@inlined
def _count_others(row: Pointer, value: Pointer, wanted: int, differences: Pointer) -> None:
    for lane in range(LANES):
        differences[lane] += (row[lane] != value) | (value != wanted)


@called
def _compare(s: Record, look: Record, differences: Pointer) -> None:
    for lane in range(LANES):
        differences[lane] = 0
    for at in range(look.first, look.end):
        number = numbers(s.numbers)[at]
        row, value = s.block + number.offset, number.value
        if number.bytes == 1:
            _count_others(singles(row), np.int8(value), value, differences)
        elif number.bytes == 2:
            _count_others(halves(row), np.int16(value), value, differences)
        elif number.bytes == 4:
            _count_others(wholes(row), np.int32(value), value, differences)
        else:
            _count_others(longs(row), value, value, differences)


@called
def _look(s: Record, asked: Pointer) -> None:
    """Fields that have changed must have changed to the record's next look."""
    record, old, new = entries(s.entries), wholes(s.differences.ctypes.data), s.differences[1]
    old_look = new_look = -1
    for number in range(LANES):
        lane = s.lanes[number]
        if not asked[number] or lane.state != t.FOLLOWING or lane.read < lane.trusted:
            continue
        if lane.look != old_look and lane.look >= 0:
            old_look = lane.look
            _compare(s, record[old_look], old)
        if lane.look >= 0 and not old[number]:
            continue
        look = record[lane.entry]
        if look.kind != t.LOOK:
            _lose(s, lane)
            continue
        if lane.entry != new_look:
            new_look = lane.entry
            _compare(s, look, wholes(new.ctypes.data))
        if new[number]:
            _settle(s, lane, lane.entry * t.STEP + look.end - look.first - new[number])
        else:
            lane.look, lane.entry = lane.entry, lane.entry + 1


@inlined
def _pass_trusted(s: Record, lane: Record, count: int) -> Record:
    """Returns the last of these slots. After the last trusted one, checking starts."""
    lane.read = lane.written = lane.read + count
    slot = slots(lane.tape)[lane.read - 1]
    if lane.read >= lane.trusted:
        lane.entry = (slot.time + 1) // 2
        lane.look = entries(s.entries)[lane.entry - 1].look
    return slot


@called
def _next_slot(lane: Record, time: int, tag: int) -> int:
    """The place on the tape of what it has for this event, or -1."""
    tape = slots(lane.tape)
    while lane.read < lane.length and tape[lane.read].time < time:
        lane.read += 1
    if lane.read == lane.length or tape[lane.read].time != time:
        return -1
    lane.read += 1
    return lane.read - 1 if tape[lane.read - 1].tag == tag else -1


@called
def _write(
    s: Record, lane: Record, time: int, tag: int, value: int, chance: float, kept: int
) -> None:
    """An outcome that was kept counts by how much likelier it has become."""
    if lane.written == s.room:
        s.is_full = 1
        _settle(s, lane, -1)
        return
    if kept >= 0:
        lane.odds *= np.float32(chance) / slots(lane.tape)[kept].chance
    fill(slots(lane.made)[lane.written], time, tag, value, chance)
    lane.written += 1


@inlined
def _by_chance(s: Record, head: Record, number: int, event: int) -> None:
    lane, size, tag = s.lanes[number], head.event[t.SIZE, number], t.ROLLED + (event == t.DRAW)
    if lane.read < lane.trusted:
        head.event[t.OUTCOME, number] = _pass_trusted(s, lane, 1).value
        return
    kept, value = _next_slot(lane, 2 * lane.entry, tag), head.event[t.OUTCOME, number]
    if kept >= 0 and slots(lane.tape)[kept].wish == t.KEPT:
        value = slots(lane.tape)[kept].value
    else:
        kept = -1
    ways, total = np.int64(value < size), np.int64(size)
    if event == t.DRAW and ways:
        ways, total = head.event_counts[value, number], np.int64(0)
        for kind in range(size):
            total += head.event_counts[kind, number]
    if not ways:
        _settle(s, lane, -1)
        return
    head.event[t.OUTCOME, number] = value
    _write(s, lane, 2 * lane.entry, tag, value, ways / total, kept)


@called
def _value_of(s: Record, head: Record, number: int, option: int) -> int:
    """As a tape has it, or -1 if it is illegal. See `digest_of`."""
    if not s.has_offer[(head.event[t.WHO, number] - t.DECIDED) // 8]:
        return option if head.event_counts[option, number] else -1
    offer, row = offer_of(plans(s.plan)[0], s.memory, number), p.KEPT + option * ROW
    digest = np.int64(offer[row * LANES]) & 0x7FFFFFFF
    for part in range(ROW - 1, 0, -1):
        digest = (digest * 1_000_003 + offer[(row + part) * LANES]) & 0x7FFFFFFF
    return int(digest)


@inlined
def _size_of_question(s: Record, head: Record, number: int) -> int:
    if s.has_offer[(head.event[t.WHO, number] - t.DECIDED) // 8]:
        return offer_of(plans(s.plan)[0], s.memory, number)[p.OFFERED * LANES]
    return head.event[t.SIZE, number]


@called
def _legal_options(s: Record, head: Record, number: int) -> int:
    count = _size_of_question(s, head, number)
    if not s.has_offer[(head.event[t.WHO, number] - t.DECIDED) // 8]:
        for option in range(count):
            count -= not head.event_counts[option, number]
    return count


@called
def _option_with(s: Record, head: Record, number: int, value: int) -> int:
    for option in range(_size_of_question(s, head, number)):
        if _value_of(s, head, number, option) == value:
            return option
    return -1


@called
def _any_option(s: Record, head: Record, number: int) -> int:
    ticket, option = random_below(s, _legal_options(s, head, number)), -1
    while ticket >= 0:
        option += 1
        ticket -= _value_of(s, head, number, option) >= 0
    return option


@called
def _is_the_question(s: Record, head: Record, number: int, entry: Record) -> bool:
    size = _size_of_question(s, head, number)
    fits = entry.kind == t.ASKED and entry.tag == head.event[t.WHO, number]
    if not fits or size != entry.end - entry.first:
        return False
    for option in range(size):
        fits &= _value_of(s, head, number, option) == numbers(s.numbers)[entry.first + option].value
    return fits


@called
def _decide(s: Record, head: Record, number: int) -> int:
    """The answer, or -1. A rival is taken to choose any legal option with the same chance."""
    lane, tag, record = s.lanes[number], head.event[t.WHO, number], entries(s.entries)
    if lane.read < lane.trusted:
        return _option_with(s, head, number, _pass_trusted(s, lane, 1).value)
    is_own = (tag - t.DECIDED) % 8 == s.seat
    if is_own:
        if not _is_the_question(s, head, number, record[lane.entry]):
            _lose(s, lane)
            return -1
        lane.entry += 1
        if lane.entry == s.entry_count:
            _lose(s, lane)
            if s.task == t.PLAY_OUT:
                lane.state, s.settled = t.FREE, s.settled - 1
            return s.tried[number] if s.task == t.PLAY_OUT else -1
    chance = 1.0 if is_own else 1 / _legal_options(s, head, number)
    if is_own or s.is_open[(tag - t.DECIDED) // 8]:
        heard, time = record[lane.entry], 2 * lane.entry + 1
        option = _option_with(s, head, number, heard.answer)
        if heard.kind != t.HEARD or heard.tag != tag or option < 0:
            _lose(s, lane)
        else:
            _write(s, lane, time, tag, heard.answer, chance, _next_slot(lane, time, tag))
            lane.entry += 1
        return option
    kept = _next_slot(lane, 2 * lane.entry, tag)
    wish = slots(lane.tape)[kept].wish if kept >= 0 else t.FRESH
    if wish == t.BY_STRATEGY:
        return -1
    if wish == t.FRESH:
        option, kept = _any_option(s, head, number), -1
    else:
        option = _option_with(s, head, number, slots(lane.tape)[kept].value)
    if option < 0:
        _settle(s, lane, -1)
        return -1
    _write(s, lane, 2 * lane.entry, tag, _value_of(s, head, number, option), chance, kept)
    return option


@inlined
def _hear(s: Record, head: Record, number: int, event: int) -> None:
    lane, option = s.lanes[number], -1
    if lane.state == t.FOLLOWING and event == t.ASK:
        option = _decide(s, head, number)
    elif lane.state == t.FOLLOWING and event == t.ANSWERED:
        value = _value_of(s, head, number, head.event[t.OUTCOME, number])
        chance = 1 / _legal_options(s, head, number)
        _write(s, lane, 2 * lane.entry, head.event[t.WHO, number], value, chance, -1)
    elif lane.state == t.FOLLOWING and event != t.ROUND:
        _by_chance(s, head, number, event)
    if event == t.ASK:  # a game that has settled only waits for the others, so any answer will do
        is_idle = lane.state == t.SETTLED
        head.event[t.OUTCOME, number] = _any_option(s, head, number) if is_idle else option


@called
def _shows_the_same(s: Record, plan: Record, m: Pointer, entry: Record) -> bool:
    size, seen = m[size_of(plan, entry.source)], numbers(s.numbers)
    if entry.first == entry.end:
        return True
    if entry.action == p.MOVE or entry.action == p.SHOW_ONE:
        return m[p.WHICH * LANES] == entry.which
    fits, start = True, entry.which + size * (entry.which < 0)
    for at in range(entry.end - entry.first):
        fits &= m[card_at(plan, entry.source, start + at)] & KIND == seen[entry.first + at].value
    return fits


@called
def _before_action(s: Record, number: int, action: int) -> None:
    lane, plan, m = s.lanes[number], plans(s.plan)[0], halves(s.memory + 2 * number)
    is_by_kind, kind = action == p.MOVE or action == p.SHOW_ONE, m[p.WHICH * LANES]
    if lane.read < lane.trusted:
        if is_by_kind:
            _pass_trusted(s, lane, 1)
        return
    entry, time = entries(s.entries)[lane.entry], 2 * lane.entry + 1
    fits = entry.kind == t.MOVED and entry.action == action and entry.how == m[p.HOW * LANES]
    fits &= entry.source == m[p.SOURCE * LANES] and entry.target == m[p.TARGET * LANES]
    if not (fits and (is_by_kind or entry.which == kind) and _shows_the_same(s, plan, m, entry)):
        _lose(s, lane)
        return
    if is_by_kind and kind >= 0:
        kept = _next_slot(lane, time, t.TAKEN) if lane.counts_copies else -1
        if kept >= 0 and slots(lane.tape)[kept].value != kind:
            lane.odds = 0
        _write(
            s, lane, time, t.TAKEN, kind, 1 / max(m[count_of(plan, entry.source, kind)], 1), kept
        )
    lane.entry += action != p.SHUFFLE


@called
def _after_shuffle(s: Record, number: int) -> None:
    lane, plan, m = s.lanes[number], plans(s.plan)[0], halves(s.memory + 2 * number)
    pile, tape, time = m[p.SOURCE * LANES], slots(lane.tape), 2 * lane.entry + 1
    size, first, is_trusted = m[size_of(plan, pile)], lane.read, lane.read < lane.trusted
    if not is_trusted:
        first, counts = _next_slot(lane, time, t.SHUFFLED), longs(s.links)
        for kind in range(plan.kinds if first >= 0 else 0):
            counts[kind] = m[count_of(plan, pile, kind)]
        if first >= 0 and not fit_order(s, tape, first, size, counts, plan.kinds):
            lane.odds = 0
    for position in range(size):
        if first >= 0:
            m[card_at(plan, pile, position)] = tape[first + position].value
        if not is_trusted:
            _write(s, lane, time, t.SHUFFLED, m[card_at(plan, pile, position)], 1.0, -1)
    if not is_trusted:
        lane.entry += 1
    elif size:
        _pass_trusted(s, lane, size)


def follow(memory: int, search: int, event: int) -> int:
    """It stands in for the piles' kernel. It returns 1 once no game has anything left to show."""
    s = searches(search)[0]
    s.card_work += event < t.ROLL
    is_an_action = p.START < event <= p.SHOW_ONE
    if event >= t.ROLL and s.following + s.settled:
        head = heads(s.block)[0]
        asked = wholes(head.event.ctypes.data)
        if s.following and event != t.ANSWERED:
            _look(s, asked)
        for number in range(LANES):
            if asked[number]:
                _hear(s, head, number, event)
    elif is_an_action and s.following:
        asked = wholes(heads(s.block)[0].event.ctypes.data)
        for number in range(LANES):
            asked[number] = halves(memory)[p.ASKED * LANES + number]
        _look(s, asked)
        for number in range(LANES):
            if asked[number] and s.lanes[number].state == t.FOLLOWING:
                _before_action(s, number, event)
        call(s.pile_kernel, memory, s.plan, event)
        for number in range(LANES if event == p.SHUFFLE else 0):
            if asked[number] and s.lanes[number].state == t.FOLLOWING:
                _after_shuffle(s, number)
    elif event < t.ROLL:
        call(s.pile_kernel, memory, s.plan, event)
    return s.task != t.PLAY_OUT and not s.following
