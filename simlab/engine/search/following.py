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
def _settle(search: Record, lane: Record, reached: int) -> None:
    if lane.state == t.FOLLOWING:
        lane.state, lane.reached = t.SETTLED, reached
        search.following, search.settled = search.following - 1, search.settled + 1


@inlined
def _lose(search: Record, lane: Record) -> None:
    _settle(search, lane, lane.entry * t.STEP)


@inlined
def _count_others(row: Pointer, value: Pointer, wanted: int, differences: Pointer) -> None:
    for lane in range(LANES):
        differences[lane] += (row[lane] != value) | (value != wanted)


@called
def _compare(search: Record, look: Record, differences: Pointer) -> None:
    for lane in range(LANES):
        differences[lane] = 0
    for at in range(look.first, look.end):
        number = numbers(search.numbers)[at]
        row, value = search.block + number.offset, number.value
        if number.bytes == 1:
            _count_others(singles(row), np.int8(value), value, differences)
        elif number.bytes == 2:
            _count_others(halves(row), np.int16(value), value, differences)
        elif number.bytes == 4:
            _count_others(wholes(row), np.int32(value), value, differences)
        else:
            _count_others(longs(row), value, value, differences)


@called
def _look(search: Record, asked: Pointer) -> None:
    """Stops each lane whose fields have changed, unless they match the record's next look."""
    record = entries(search.entries)
    old, new = wholes(search.differences.ctypes.data), search.differences[1]
    old_look = new_look = -1
    for number in range(LANES):
        lane = search.lanes[number]
        if not asked[number] or lane.state != t.FOLLOWING or lane.read < lane.trusted:
            continue
        if lane.look != old_look and lane.look >= 0:
            old_look = lane.look
            _compare(search, record[old_look], old)
        if lane.look >= 0 and not old[number]:
            continue
        look = record[lane.entry]
        if look.kind != t.LOOK:
            _lose(search, lane)
            continue
        if lane.entry != new_look:
            new_look = lane.entry
            _compare(search, look, wholes(new.ctypes.data))
        if new[number]:
            _settle(search, lane, lane.entry * t.STEP + look.end - look.first - new[number])
        else:
            lane.look, lane.entry = lane.entry, lane.entry + 1


@inlined
def _pass_trusted(search: Record, lane: Record, count: int) -> Record:
    """Skips `count` trusted slots and returns the last. Checking starts after all of them."""
    lane.read = lane.written = lane.read + count
    slot = slots(lane.tape)[lane.read - 1]
    if lane.read >= lane.trusted:
        lane.entry = (slot.time + 1) // 2
        lane.look = entries(search.entries)[lane.entry - 1].look
    return slot


@called
def _next_slot(lane: Record, time: int, tag: int) -> int:
    """The index of the tape's slot for this event, or -1."""
    tape = slots(lane.tape)
    while lane.read < lane.length and tape[lane.read].time < time:
        lane.read += 1
    if lane.read == lane.length or tape[lane.read].time != time:
        return -1
    lane.read += 1
    return lane.read - 1 if tape[lane.read - 1].tag == tag else -1


@called
def _write(
    search: Record, lane: Record, time: int, tag: int, value: int, chance: float, kept: int
) -> None:
    """Appends an outcome to the new tape. A kept one scales the odds by its change in chance."""
    if lane.written == search.room:
        search.is_full = 1
        _settle(search, lane, -1)
        return
    if kept >= 0:
        lane.odds *= np.float32(chance) / slots(lane.tape)[kept].chance
    fill(slots(lane.made)[lane.written], time, tag, value, chance)
    lane.written += 1


@inlined
def _by_chance(search: Record, head: Record, number: int, event: int) -> None:
    lane, size, tag = search.lanes[number], head.event[t.SIZE, number], t.ROLLED + (event == t.DRAW)
    if lane.read < lane.trusted:
        head.event[t.OUTCOME, number] = _pass_trusted(search, lane, 1).value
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
        _settle(search, lane, -1)
        return
    head.event[t.OUTCOME, number] = value
    _write(search, lane, 2 * lane.entry, tag, value, ways / total, kept)


@called
def _value_of(search: Record, head: Record, number: int, option: int) -> int:
    """The option's value on a tape (see `digest_of`), or -1 if it is illegal."""
    if not search.has_offer[(head.event[t.WHO, number] - t.DECIDED) // 8]:
        return option if head.event_counts[option, number] else -1
    offer, row = offer_of(plans(search.plan)[0], search.memory, number), p.KEPT + option * ROW
    digest = np.int64(offer[row * LANES]) & 0x7FFFFFFF
    for part in range(ROW - 1, 0, -1):
        digest = (digest * 1_000_003 + offer[(row + part) * LANES]) & 0x7FFFFFFF
    return int(digest)


@inlined
def _size_of_question(search: Record, head: Record, number: int) -> int:
    if search.has_offer[(head.event[t.WHO, number] - t.DECIDED) // 8]:
        return offer_of(plans(search.plan)[0], search.memory, number)[p.OFFERED * LANES]
    return head.event[t.SIZE, number]


@called
def _legal_options(search: Record, head: Record, number: int) -> int:
    count = _size_of_question(search, head, number)
    if not search.has_offer[(head.event[t.WHO, number] - t.DECIDED) // 8]:
        for option in range(count):
            count -= not head.event_counts[option, number]
    return count


@called
def _option_with(search: Record, head: Record, number: int, value: int) -> int:
    for option in range(_size_of_question(search, head, number)):
        if _value_of(search, head, number, option) == value:
            return option
    return -1


@called
def _any_option(search: Record, head: Record, number: int) -> int:
    ticket, option = random_below(search, _legal_options(search, head, number)), -1
    while ticket >= 0:
        option += 1
        ticket -= _value_of(search, head, number, option) >= 0
    return option


@called
def _is_the_question(search: Record, head: Record, number: int, entry: Record) -> bool:
    size = _size_of_question(search, head, number)
    fits = entry.kind == t.ASKED and entry.tag == head.event[t.WHO, number]
    if not fits or size != entry.end - entry.first:
        return False
    for option in range(size):
        wanted = numbers(search.numbers)[entry.first + option].value
        fits &= _value_of(search, head, number, option) == wanted
    return fits


@called
def _decide(search: Record, head: Record, number: int) -> int:
    """Returns the answer, or -1. All of a rival's legal options count as equally likely."""
    lane, tag, record = search.lanes[number], head.event[t.WHO, number], entries(search.entries)
    if lane.read < lane.trusted:
        return _option_with(search, head, number, _pass_trusted(search, lane, 1).value)
    is_own = (tag - t.DECIDED) % 8 == search.seat
    if is_own:
        if not _is_the_question(search, head, number, record[lane.entry]):
            _lose(search, lane)
            return -1
        lane.entry += 1
        if lane.entry == search.entry_count:
            _lose(search, lane)
            if search.task == t.PLAY_OUT:
                lane.state, search.settled = t.FREE, search.settled - 1
            return search.tried[number] if search.task == t.PLAY_OUT else -1
    chance = 1.0 if is_own else 1 / _legal_options(search, head, number)
    if is_own or search.is_open[(tag - t.DECIDED) // 8]:
        heard, time = record[lane.entry], 2 * lane.entry + 1
        option = _option_with(search, head, number, heard.answer)
        if heard.kind != t.HEARD or heard.tag != tag or option < 0:
            _lose(search, lane)
        else:
            _write(search, lane, time, tag, heard.answer, chance, _next_slot(lane, time, tag))
            lane.entry += 1
        return option
    kept = _next_slot(lane, 2 * lane.entry, tag)
    wish = slots(lane.tape)[kept].wish if kept >= 0 else t.FRESH
    if wish == t.BY_STRATEGY:
        return -1
    if wish == t.FRESH:
        option, kept = _any_option(search, head, number), -1
    else:
        option = _option_with(search, head, number, slots(lane.tape)[kept].value)
    if option < 0:
        _settle(search, lane, -1)
        return -1
    _write(search, lane, 2 * lane.entry, tag, _value_of(search, head, number, option), chance, kept)
    return option


@inlined
def _hear(search: Record, head: Record, number: int, event: int) -> None:
    lane, option = search.lanes[number], -1
    if lane.state == t.FOLLOWING and event == t.ASK:
        option = _decide(search, head, number)
    elif lane.state == t.FOLLOWING and event == t.ANSWERED:
        value = _value_of(search, head, number, head.event[t.OUTCOME, number])
        chance = 1 / _legal_options(search, head, number)
        _write(search, lane, 2 * lane.entry, head.event[t.WHO, number], value, chance, -1)
    elif lane.state == t.FOLLOWING and event != t.ROUND:
        _by_chance(search, head, number, event)
    if event == t.ASK:  # a game that has settled only waits for the others, so any answer will do
        is_idle = lane.state == t.SETTLED
        head.event[t.OUTCOME, number] = _any_option(search, head, number) if is_idle else option


@called
def _shows_the_same(search: Record, plan: Record, piles: Pointer, entry: Record) -> bool:
    size, seen = piles[size_of(plan, entry.source)], numbers(search.numbers)
    if entry.first == entry.end:
        return True
    if entry.action == p.MOVE or entry.action == p.SHOW_ONE:
        return piles[p.WHICH * LANES] == entry.which
    fits, start = True, entry.which + size * (entry.which < 0)
    for at in range(entry.end - entry.first):
        kind = piles[card_at(plan, entry.source, start + at)] & KIND
        fits &= kind == seen[entry.first + at].value
    return fits


@called
def _before_action(search: Record, number: int, action: int) -> None:
    lane, plan = search.lanes[number], plans(search.plan)[0]
    piles = halves(search.memory + 2 * number)
    is_by_kind, kind = action == p.MOVE or action == p.SHOW_ONE, piles[p.WHICH * LANES]
    if lane.read < lane.trusted:
        if is_by_kind:
            _pass_trusted(search, lane, 1)
        return
    entry, time = entries(search.entries)[lane.entry], 2 * lane.entry + 1
    fits = entry.kind == t.MOVED and entry.action == action and entry.how == piles[p.HOW * LANES]
    fits &= entry.source == piles[p.SOURCE * LANES] and entry.target == piles[p.TARGET * LANES]
    fits = fits and (is_by_kind or entry.which == kind)
    if not (fits and _shows_the_same(search, plan, piles, entry)):
        _lose(search, lane)
        return
    if is_by_kind and kind >= 0:
        kept = _next_slot(lane, time, t.TAKEN) if lane.counts_copies else -1
        if kept >= 0 and slots(lane.tape)[kept].value != kind:
            lane.odds = 0
        copies = max(piles[count_of(plan, entry.source, kind)], 1)
        _write(search, lane, time, t.TAKEN, kind, 1 / copies, kept)
    lane.entry += action != p.SHUFFLE


@called
def _after_shuffle(search: Record, number: int) -> None:
    lane, plan = search.lanes[number], plans(search.plan)[0]
    piles = halves(search.memory + 2 * number)
    pile, tape, time = piles[p.SOURCE * LANES], slots(lane.tape), 2 * lane.entry + 1
    size, first, is_trusted = piles[size_of(plan, pile)], lane.read, lane.read < lane.trusted
    if not is_trusted:
        first, counts = _next_slot(lane, time, t.SHUFFLED), longs(search.links)
        for kind in range(plan.kinds if first >= 0 else 0):
            counts[kind] = piles[count_of(plan, pile, kind)]
        if first >= 0 and not fit_order(search, tape, first, size, counts, plan.kinds):
            lane.odds = 0
    for position in range(size):
        if first >= 0:
            piles[card_at(plan, pile, position)] = tape[first + position].value
        if not is_trusted:
            _write(search, lane, time, t.SHUFFLED, piles[card_at(plan, pile, position)], 1.0, -1)
    if not is_trusted:
        lane.entry += 1
    elif size:
        _pass_trusted(search, lane, size)


def follow(memory: int, address: int, event: int) -> int:
    """Stands in for the pile kernel. Returns 1 once no lane is following the record."""
    search = searches(address)[0]
    search.card_work += event < t.ROLL
    is_an_action = p.START < event <= p.SHOW_ONE
    if event >= t.ROLL and search.following + search.settled:
        head = heads(search.block)[0]
        asked = wholes(head.event.ctypes.data)
        if search.following and event != t.ANSWERED:
            _look(search, asked)
        for number in range(LANES):
            if asked[number]:
                _hear(search, head, number, event)
    elif is_an_action and search.following:
        asked = wholes(heads(search.block)[0].event.ctypes.data)
        for number in range(LANES):
            asked[number] = halves(memory)[p.ASKED * LANES + number]
        _look(search, asked)
        for number in range(LANES):
            if asked[number] and search.lanes[number].state == t.FOLLOWING:
                _before_action(search, number, event)
        call(search.pile_kernel, memory, search.plan, event)
        for number in range(LANES if event == p.SHUFFLE else 0):
            if asked[number] and search.lanes[number].state == t.FOLLOWING:
                _after_shuffle(search, number)
    elif event < t.ROLL:
        call(search.pile_kernel, memory, search.plan, event)
    return search.task != t.PLAY_OUT and not search.following
