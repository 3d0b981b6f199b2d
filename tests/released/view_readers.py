"""Strategies that read every documented field, and hold the fields against each other.

Each returns a negative weight, which stops the run, if its view does not add up. A `slip` other
than 0 makes one of its checks wrong, to show that this is noticed.
"""

from simlab.games import fashion, miss_magix


@miss_magix.strategy(mixed=True)
def reads_the_table(view, colour, slip=0):
    rules = view.rules
    good = rules.deck[miss_magix.ORANGE] == 5 + slip and rules.deck[miss_magix.PINK] == 4
    good = good and rules.deck[miss_magix.TURQUOISE] == 6 and rules.display == 3
    good = good and rules.die[0] == 2 and rules.die[1] == 1 and rules.die[2] == 3
    good = good and rules.chance_against[0] == 1 and abs(rules.chance_against[1] - 0.25) < 1e-6
    good = good and rules.prize_is_one and rules.ends_on_last_draw and rules.empty_duels
    good = good and rules.max_rounds == 50 and 0 <= rules.cards_needed <= 3
    good = good and view.players == 3 and len(view.rivals) == 2 and not view.banned[colour]
    good = good and view.prize[colour] == min(1, view.display[colour])
    seat, best, allowed, cards = view.seat, 0, 0, view.score
    for rival in view.rivals:
        seat = seat % 3 + 1
        good = good and rival.seat == seat
        best = max(best, rival.score)
        cards += rival.score
        allowed += 0 if rival.banned[colour] else 1
    good = good and view.lead == view.score - best and view.rivals_allowed[colour] == allowed
    good = good and cards + sum(view.display) + sum(view.stack) == 15
    return 1 + view.display[colour] if good else -1


@miss_magix.strategy(mixed=True)
def reads_the_rounds(view, colour, slip=0):
    good = len(view.history) == view.round - 1 + slip
    score = 0
    for past in view.history:
        me = past.me
        good = good and me.seat == view.seat and not me.banned[me.colour]
        good = good and 0 <= me.score - score <= past.display[me.colour]
        score = me.score
        for place in range(len(past.rivals)):
            move = past.rivals[place]
            good = good and move.seat == view.rivals[place].seat and not move.banned[move.colour]
    good = good and score == view.score
    for past in view.history[-1:]:
        good = good and past.rivals[0].score == view.rivals[0].score
    if view.round > 1:
        good = good and view.history[-1].me.score == view.score
    return 1 + view.stack[colour] if good else -1


@fashion.play(mixed=True)
def reads_the_cards(view, colour, slip=0):
    rules = view.rules
    good = rules.deck[fashion.YELLOW] == 7 + slip and rules.deck[fashion.GREEN] == 6
    good = good and rules.deck[fashion.RED] + rules.deck[fashion.BLUE] == 10
    good = good and rules.deck[fashion.PINK] == 4 and rules.points[0] == 3 and rules.points[1] == 1
    good = good and rules.one_colour_gains_both and not rules.forced_on_own_turn
    good = good and view.players == 3 and view.months == 5 and view.hand[colour] > 0
    good = good and sum(view.hand) == view.months - view.month + 1
    good = good and view.turn == (view.seat - view.month) % 3 + 1 and len(view.row) == view.turn + 1
    good = (
        good and view.hand[colour] + view.seen[colour] + view.unseen[colour] == rules.deck[colour]
    )
    good = good and view.in_row[colour] == list(view.row).count(colour)
    seen, points = view.in_row[colour], 0
    for past in view.history:
        good = good and len(past.row) == 5 and past.points[colour] >= points
        points = past.points[colour]
        for card in past.row:
            seen += 1 if card == colour else 0
    good = good and seen == view.seen[colour] and points == view.points[colour]
    good = good and len(view.history) == view.month - 1
    now = fashion.expected_points(view, colour)
    good = (
        good and 0 <= now <= 4 and now < fashion.expected_points(view, colour, after=colour) + 1e-9
    )
    return view.hand[colour] if good else -1


@fashion.pick(mixed=True)
def reads_the_colours(view, colour):
    good = view.free[colour] and view.holder[colour] == 0
    good = good and not view.locked and view.colour == fashion.NO_COLOUR and view.lock_month == 0
    return 1 if good else -1


@fashion.lock
def reads_the_locks(view):
    taken = sum([1 for colour in fashion.COLOURS if not view.free[colour]])
    return 0.3 if taken == view.rivals_locked else -1


@fashion.play(mixed=True)
def reads_the_rivals(view, colour, slip=0):
    good = len(view.rivals) == 2 + slip
    if view.locked:
        good = good and view.holder[view.colour] == view.seat and 1 <= view.lock_month <= view.month
    seat, locked = view.seat, 0
    for rival in view.rivals:
        seat = seat % 3 + 1
        good = good and rival.seat == seat
        if rival.locked:
            locked += 1
            good = good and view.holder[rival.colour] == seat and rival.lock_month >= 1
        else:
            good = good and rival.colour == fashion.NO_COLOUR and rival.lock_month == 0
        has_played = (seat - view.month) % 3 + 1 < view.turn
        good = good and len(rival.cards) == view.month - (0 if has_played else 1)
        good = good and rival.played[colour] == list(rival.cards).count(colour)
    return 1 if good and locked == view.rivals_locked else -1
