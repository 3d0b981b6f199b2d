"""The rules of Fashion, for a block of games at once."""

import numpy as np

from simlab.engine.block import announce, role_at, wants_extras
from simlab.engine.choosing import choose, decide_whether, draw_from
from simlab.engine.lanes import (
    NOTHING,
    Lanes,
    any_lane,
    bit_count,
    cast,
    copy,
    gather,
    highest,
    lowest,
    maximum,
    minimum,
    outlined,
    spread,
    where,
)
from simlab.engine.scoring import follow_race
from simlab.engine.streams import branch
from simlab.games.fashion.block import (
    CARD_PLAYED,
    CARD_TURNED,
    COLOURS,
    LOCK,
    LOCKED,
    MONTH_SCORED,
    PICK,
    PLAY,
    ROW,
    Block,
)


def deal(t: Block) -> None:
    left = 0
    for colour in range(COLOURS):
        t.pool[colour] = t.unknown[colour]
        left += t.unknown[colour]
    for seat in range(t.players):
        if t.to_deal[seat]:
            hand = t.start.hand[seat]
            copy(hand, t.pool)
            for _ in range(t.to_deal[seat]):
                _draw(t, left)
                left -= 1
            for colour in range(COLOURS):
                hand[colour] -= t.pool[colour]
    for place in range(t.turned_up, t.rules.months * (ROW - t.players)):
        t.deck[place] = _draw(t, left)
        left -= 1


def _draw(t: Block, left: int) -> Lanes:
    card = draw_from(t.pool, COLOURS, spread(left), branch(t.card_stream, left))
    for colour in range(COLOURS):
        t.pool[colour] -= card == colour
    return card


def play(t: Block) -> None:
    now, months, from_deck = t.now, t.rules.months, ROW - t.players
    while now.months_played < months:
        t.turn = now.months_played
        if now.months_played == months - 1 and now.placed == 0:
            for turn in range(t.players):
                _face(t, _seat_in_turn(t, turn))
                _lock(t, _unlocked(t))
        while now.placed < from_deck:
            _add_to_row(t, t.deck[now.months_played * from_deck + now.placed])
            announce(t, CARD_TURNED, 0)
        while now.placed < ROW:
            _take_turn(t, _seat_in_turn(t, now.placed - from_deck))
        _score_month(t)
    t.rounds = months
    if t.follows_race:
        _follow_months(t)
    _score_players(t, now.points)


def _seat_in_turn(t: Block, turn: int) -> int:
    seat = t.now.leader + turn
    return seat if seat < t.players else seat - t.players


def _face(t: Block, seat: int) -> None:
    """Show this seat its own hand. Views can reach no other."""
    t.mover, t.my_colour = seat, t.now.colour[seat]
    copy(t.my_hand, t.now.hand[seat])
    t.extras_are_current = False


def _prepare_view(t: Block, part: int) -> None:
    if wants_extras(t, part) and not t.extras_are_current:
        _work_out_extras(t)


@outlined
def _work_out_extras(t: Block) -> None:
    now, code = t.now, cast(0, np.int16)
    for colour in range(COLOURS):
        t.in_row[colour] = count = _count_in_row(t, colour)
        known = now.seen_before[colour] + count + t.my_hand[colour]
        # Idle lanes hold nonsense, which must still keep within the field's declared range.
        t.unseen[colour] = where(t.active, t.rules.deck[colour] - known, 0)
    for place in range(now.placed):
        code = code * COLOURS + now.row[place] + 1
    t.row_code[0] = code
    gather(t.expected, t.expectations, t.row_code)
    t.extras_are_current = True


def _count_in_row(t: Block, colour: int) -> Lanes:
    count = spread(0)
    for place in range(ROW):
        count += t.now.row[place] == colour
    return count


def _unlocked(t: Block) -> Lanes:
    return t.active & (t.my_colour == NOTHING)


def _take_turn(t: Block, seat: int) -> None:
    _face(t, seat)
    if any_lane(_unlocked(t)):
        if t.rules.forced_on_own_turn and t.now.months_played == t.rules.months - 2:
            _lock(t, _unlocked(t))
        else:
            t.legal[0] = _unlocked(t)
            _prepare_view(t, LOCK)
            _lock(t, decide_whether(t, LOCK))

    hand = t.now.hand[seat]
    for colour in range(COLOURS):
        t.legal[colour] = t.active & (hand[colour] > 0)
    if t.now.months_played < t.rules.months - 1:
        _prepare_view(t, PLAY)
        card = choose(t, PLAY, COLOURS)
    else:
        card = _last_card(hand)
    for colour in range(COLOURS):
        hand[colour] -= t.legal[colour] & (card == colour)
    _add_to_row(t, card)
    announce(t, CARD_PLAYED, seat)


def _last_card(hand: Lanes) -> Lanes:
    card = spread(0)
    for colour in range(1, COLOURS):
        card = where(hand[colour] > 0, colour, card)
    return card


def _lock(t: Block, locking: Lanes) -> None:
    if any_lane(locking):
        for colour in range(COLOURS):
            t.legal[colour] = locking & (t.now.holder[colour] == 0)
        _take_colour(t, cast(locking, np.int8))


@outlined
def _take_colour(t: Block, locking: Lanes) -> None:
    now, seat = t.now, t.mover
    _prepare_view(t, PICK)
    taken = where(locking != 0, choose(t, PICK, COLOURS), NOTHING)
    for colour in range(COLOURS):
        now.holder[colour] |= where(taken == colour, seat + 1, 0)
    now.locks += locking
    now.lock_month[seat] |= where(locking != 0, now.months_played + 1, 0)
    now.colour[seat] = t.my_colour = minimum(t.my_colour, taken)
    announce(t, LOCKED, seat)


def _add_to_row(t: Block, card: Lanes) -> None:
    now = t.now
    now.row[now.placed] = card
    now.placed += 1


def _score_month(t: Block) -> None:
    now, past, first, second = t.now, t.history[t.now.months_played], spread(0), spread(0)
    for colour in range(COLOURS):
        # More cards rank higher, and then the card furthest right. An absent colour ranks 0.
        count, rightmost = _count_in_row(t, colour), spread(0)
        for place in range(1, ROW):
            rightmost = where(now.row[place] == colour, place, rightmost)
        t.rank[colour] = rank = count * 8 + rightmost
        now.seen_before[colour] += count
        first, second = maximum(first, rank), maximum(second, minimum(first, rank))
    if t.rules.one_colour_gains_both:
        second = where(second == 0, first, second)
    second = maximum(second, 1)
    for colour in range(COLOURS):
        gain = where(t.rank[colour] == first, t.rules.points[0], 0)
        now.points[colour] += gain + where(t.rank[colour] == second, t.rules.points[1], 0)
    copy(past.row, now.row)
    copy(past.points, now.points)
    announce(t, MONTH_SCORED, 0)

    for place in range(ROW):
        now.row[place] = NOTHING
    now.placed = 0
    now.leader = _seat_in_turn(t, 1)
    now.months_played += 1


def _score_players(t: Block, points: Lanes) -> None:
    for seat in range(t.players):
        score = points[0]
        for colour in range(1, COLOURS):
            score = where(t.now.colour[seat] == colour, points[colour], score)
        t.score[seat] = score


def _follow_months(t: Block) -> None:
    """Players race with the points that their final colours had after each month."""
    for month in range(t.rules.months):
        _score_players(t, t.history[month].points)
        follow_race(t, month + 1, spread(month) < t.rules.months // 2)


def tally(t: Block) -> None:
    _count_locks(t)
    _count_leaders(t)


def _count_locks(t: Block) -> None:
    for seat in range(t.players):
        role, month = role_at(t, seat), t.now.lock_month[seat] - 1
        for index in range(lowest(where(t.active, month, 127)), highest(month) + 1):
            then = month == index
            t.tally.locks[role][index] += then
            t.tally.lock_share[role][index] += where(then, t.share[seat], 0)
            t.tally.lock_score[role][index] += where(then, t.score[seat], 0)


def _colours_on_top(points: Lanes) -> Lanes:
    best, on_top = points[0], spread(0)
    for colour in range(1, COLOURS):
        best = maximum(best, points[colour])
    for colour in range(COLOURS):
        on_top |= where(points[colour] == best, 1 << colour, 0)
    return on_top


def _count_leaders(t: Block) -> None:
    finally_on_top = _colours_on_top(t.now.points)
    for month in range(t.rules.months):
        on_top = _colours_on_top(t.history[month].points)
        alone = t.active & (bit_count(on_top) == 1)
        t.tally.sole_leaders[month] += alone
        t.tally.leaders_on_top[month] += alone & (on_top & finally_on_top != 0)
