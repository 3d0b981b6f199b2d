"""The crib card, and the strategy that does exactly what it says."""

from simlab.games.fashion.expectations import expected_points
from simlab.games.fashion.options import ROW
from simlab.games.fashion.rules import Fashion
from simlab.games.fashion.view import View

LEAD, MONTH = 3, 5
CARD = {
    "Count": "A colour’s count is its points plus the cards of it in your hand.",
    "Whose": "Until you lock, the free colour with the highest count is yours. Until any rival "
    "locks, the next one is a rival’s. Equals share a place.",
    "Lock": f"Lock your colour once it leads every other free one by {LEAD}, or in month {MONTH}. "
    "But if all rivals have locked, wait until forced.",
    "Last in the row": "Play what gives most: your colour’s points this month, less your rivals’. "
    "Take off 1 for a card of yours, and add 1 for a rival’s colour.",
    "Otherwise": "Play your colour if the row has exactly one, unless you and a rival are both "
    "unlocked. Apart from that, keep it as long as you can.",
    "Or else": "Play another colour that the row has twice or more.",
    "Failing that": "Play another colour that is not in the row, a rival’s if you can.",
    "Still a choice": "Play the colour that you hold most of.",
}


@Fashion.pick(name="crib")
def crib_pick(view: View, colour: int) -> float:
    """What the crib card says: the most points plus cards in hand."""
    return view.points[colour] + view.hand[colour]


@Fashion.lock(name="crib")
def crib_lock(view: View) -> float:
    """What the crib card says."""
    best = second = -LEAD
    for count in _free_counts(view):
        best, second = max(best, count), max(second, min(best, count))
    is_due = best - second >= LEAD or view.month >= MONTH
    return is_due and view.rivals_locked < view.players - 1


@Fashion.play(name="crib")
def crib_play(view: View, colour: int) -> float:
    """What the crib card says."""
    sides, in_row = _sides(view), view.in_row[colour]
    side = sides[colour]
    if len(view.row) == ROW - 1:
        points = [round(expected_points(view, each, after=colour)) for each in range(len(sides))]
        rating = sum([own * gain for own, gain in zip(sides, points, strict=True)]) - side
    elif side == 1:
        is_safe = view.locked or view.rivals_locked == view.players - 1
        rating = 5 if in_row == 1 and is_safe else 0
    else:
        rating = 4 if in_row > 1 else 1 if in_row == 1 else 3 if side == -1 else 2
    return rating * (view.months + 1) + view.hand[colour]


def _free_counts(view: View) -> list[int]:
    """A colour that is taken is too far behind to matter."""
    each = zip(view.points, view.hand, view.free, strict=True)
    return [points + cards if is_free else -LEAD for points, cards, is_free in each]


def _sides(view: View) -> list[int]:
    """By colour: 1 if it is mine, -1 if it is a rival's, and otherwise 0."""
    counts, is_open = _free_counts(view), view.rivals_locked == 0
    best = max(counts)
    mine = [view.colour == c if view.locked else n == best for c, n in enumerate(counts)]
    next_best = max([-LEAD if is_mine else n for n, is_mine in zip(counts, mine, strict=True)])
    return [
        1 if is_mine else -1 if count < 0 or (is_open and count == next_best) else 0
        for count, is_mine in zip(counts, mine, strict=True)
    ]
