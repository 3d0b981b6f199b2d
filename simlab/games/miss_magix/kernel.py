"""The rules of Miss Magix, for a block of games at once."""

from simlab.engine.block import announce
from simlab.engine.choosing import choose, draw_from
from simlab.engine.lanes import (
    NOTHING,
    Lanes,
    any_lane,
    bit_count,
    copy,
    highest,
    lowest,
    maximum,
    minimum,
    spread,
    where,
)
from simlab.engine.scoring import follow_race
from simlab.engine.streams import Stream, branch, random_bytes
from simlab.games.miss_magix.block import (
    CHOICES_SHOWN,
    COLOURS,
    MOST_ON_DISPLAY,
    PASS_ROLLED,
    ROUND_OVER,
    SEATS,
    Block,
)


def deal(t: Block) -> None:
    cards = highest(_total(t.start.stack))
    copy(t.shuffled[cards], t.start.stack)
    for left in range(cards, 0, -1):
        card = draw_from(t.shuffled[left], COLOURS, spread(left), branch(t.card_stream, left))
        for colour in range(COLOURS):
            t.shuffled[left - 1][colour] = t.shuffled[left][colour] - (card == colour)


def play(t: Block) -> None:
    now = t.now
    t.playing = t.active & _enough_in_play(t)
    t.rounds = now.rounds_played
    for size in range(SEATS - 1):
        t.duels.fought[size] = t.duels.won[size] = t.duels.hearts[size] = 0
    while any_lane(t.playing) and now.rounds_played < t.rules.max_rounds:
        first_half = t.playing & _in_first_half(t)
        _top_up(t)
        _choose_colours(t)
        _duel(t)
        _count_duels(t)
        _take_cards(t)
        announce(t, ROUND_OVER, 0)
        now.rounds_played += 1
        t.rounds += t.playing
        t.playing &= (_total(now.stack) >= t.rules.least_in_stack) & _enough_in_play(t)
        if t.follows_race:
            _publish_scores(t)
            follow_race(t, now.rounds_played, first_half)
    t.capped = t.playing
    _publish_scores(t)


def tally(t: Block) -> None:
    for size in range(t.players - 1):
        t.tally.duels[size] += t.duels.fought[size]
        t.tally.duels_won[size] += t.duels.won[size]
        t.tally.hearts[size] += t.duels.hearts[size]


def _total(piles: Lanes) -> Lanes:
    return piles[0] + piles[1] + piles[2]


def _enough_in_play(t: Block) -> Lanes:
    return _total(t.now.stack) + _total(t.now.display) >= t.rules.least_in_play


def _in_first_half(t: Block) -> Lanes:
    """Half time comes at the end of the round in which half the cards have been turned up."""
    return _total(t.now.stack) > _total(t.rules.deck) // 2


def _top_up(t: Block) -> None:
    now, in_stack = t.now, _total(t.now.stack)
    room = where(t.playing, t.rules.display - _total(now.display), 0)
    left = maximum(in_stack - room, 0)
    # Lanes are at different depths of their stacks, so look at each depth that one is at.
    orange, pink = now.stack[0], now.stack[1]
    for depth in range(lowest(where(t.playing, left, 127)), highest(left) + 1):
        orange = where(left == depth, t.shuffled[depth][0], orange)
        pink = where(left == depth, t.shuffled[depth][1], pink)
    for colour, remaining in enumerate((orange, pink, left - orange - pink)):
        now.display[colour] += now.stack[colour] - remaining
        now.stack[colour] = remaining


def _choose_colours(t: Block) -> None:
    now = t.now
    t.turn = now.rounds_played
    for colour in range(COLOURS):
        t.claimants[colour] = 0
    for seat in range(t.players):
        t.mover, t.my_score, t.my_ban = seat, now.score[seat], now.ban[seat]
        for colour in range(COLOURS):
            t.legal[colour] = t.playing & (now.ban[seat] != colour)
        choice = where(t.playing, choose(t, 0, COLOURS), NOTHING)
        t.choice[seat] = choice
        for colour in range(COLOURS):
            t.claimants[colour] |= where(choice == colour, 1 << seat, 0)
    if not t.rules.empty_duels:
        for colour in range(COLOURS):
            t.claimants[colour] = where(now.display[colour] > 0, t.claimants[colour], 0)
    if t.keeps_history:
        past = t.history[now.rounds_played]
        copy(past.display, now.display)
        copy(past.ban, now.ban)
        copy(past.choice, t.choice)
    announce(t, CHOICES_SHOWN, 0)


def _duelling(seats: Lanes) -> Lanes:
    """These seats if there are two or more, and otherwise none."""
    return where(seats & (seats - 1) != 0, seats, 0)


def _rollers(t: Block) -> Lanes:
    return _duelling(t.still_in[0]) | _duelling(t.still_in[1]) | _duelling(t.still_in[2])


def _duel(t: Block) -> None:
    """All colours' duels at once, pass by pass, until each has one player left or none."""
    dice, passes = branch(t.dice_stream, t.now.rounds_played), 0
    copy(t.still_in, t.claimants)
    t.banned = 0
    rollers = _rollers(t)
    while any_lane(rollers != 0):
        _roll(t, dice, passes)
        announce(t, PASS_ROLLED, 0)
        out = where(t.fair_pass, rollers & ~t.stars, 0)
        t.banned |= out & t.hearts
        for colour in range(COLOURS):
            t.still_in[colour] &= ~out
        rollers, passes = _rollers(t), passes + 1


def _roll(t: Block, dice: Stream, passes: int) -> None:
    stars, hearts, fair = spread(0), spread(0), t.playing
    for seat in range(t.players):
        roll = random_bytes(dice, passes * SEATS + seat)
        stars |= where(roll < t.rules.first_logo, 1 << seat, 0)
        hearts |= where((roll > t.rules.last_logo) | t.rules.only_hearts, 1 << seat, 0)
        fair &= roll <= t.rules.last_heart
    t.stars, t.hearts, t.fair_pass = stars, hearts, fair


def _count_duels(t: Block) -> None:
    crowds = bit_count(t.claimants[0]), bit_count(t.claimants[1]), bit_count(t.claimants[2])
    for size in range(t.players - 1):
        duels, won, duellists = spread(0), spread(0), spread(0)
        for colour in range(COLOURS):
            of_this_size = crowds[colour] == size + 2
            duels += of_this_size
            won += of_this_size & (t.still_in[colour] != 0)
            duellists |= where(of_this_size, t.claimants[colour], 0)
        t.duels.fought[size] += duels
        t.duels.won[size] += won
        t.duels.hearts[size] += bit_count(duellists & t.banned)


def _prize(t: Block, colour: int) -> Lanes:
    return minimum(t.now.display[colour], 1 if t.rules.prize_is_one else MOST_ON_DISPLAY)


def _take_cards(t: Block) -> None:
    now = t.now
    for seat in range(t.players):
        taken = spread(0)
        for colour in range(COLOURS):
            taken |= where(t.still_in[colour] == 1 << seat, _prize(t, colour), 0)
        now.score[seat] += taken
        now.ban[seat] = where(t.banned & (1 << seat) != 0, t.choice[seat], NOTHING)
    for colour in range(COLOURS):
        now.display[colour] -= where(t.still_in[colour] != 0, _prize(t, colour), 0)
    if t.keeps_history:
        copy(t.history[now.rounds_played].score, now.score)


def _publish_scores(t: Block) -> None:
    for seat in range(t.players):
        t.score[seat] = t.now.score[seat]
