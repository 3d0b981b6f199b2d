"""The crib card, and the strategy that does exactly what it says. reports/cards.py derives it."""

from simlab.games.fashion.expectations import expected_points
from simlab.games.fashion.options import ROW
from simlab.games.fashion.rules import Fashion
from simlab.games.fashion.view import View

LEAD, MONTH = 2, 6
CARD = {
    "Count": "Add up each free colour: its points, your cards of it, 1 for a pair in the row.",
    "Whose": "Until you lock, the top count is yours. Until a rival locks, the next is theirs.",
    "Lock": f"When yours leads by {LEAD} (not in month 1), or in month {MONTH}. All rivals locked? "
    "Wait.",
    "Last in the row": "Play for your points less your rivals’. A card played costs its colour 1.",
    "Otherwise": "Keep your colour, but once locked, play it if the row has exactly one.",
    "Or else": "Play another colour that has a pair in the row.",
    "Failing that": "Play another that is not in the row, a rival’s first.",
    "Still a choice": "Play what you hold most of.",
}
_TAKEN = -99  # as a count: too far behind to matter


@Fashion.pick(name="crib")
def crib_pick(view: View, colour: int) -> int:
    """What the crib card says: points, plus cards in hand, plus 1 for a pair in the row."""
    return view.points[colour] + view.hand[colour] + (view.in_row[colour] > 1)


@Fashion.lock(name="crib")
def crib_lock(view: View) -> float:
    """What the crib card says."""
    return is_due(view, LEAD, MONTH)


def is_due(view: View, lead: float, month: float) -> bool:
    best = second = _TAKEN
    for count in _free_counts(view):
        best, second = max(best, count), max(second, min(best, count))
    is_ahead = best - second >= lead and view.month > 1
    return (is_ahead or view.month >= month) and view.rivals_locked < view.players - 1


@Fashion.play(name="crib")
def crib_play(view: View, colour: int) -> float:
    """What the crib card says."""
    sides, in_row = _sides(view), view.in_row[colour]
    side = sides[colour]
    if len(view.row) == ROW - 1:
        points = [round(expected_points(view, each, after=colour)) for each in range(len(sides))]
        rating = sum([own * gain for own, gain in zip(sides, points, strict=True)]) - side
    elif side == 1:
        rating = 5 if in_row == 1 and view.locked else 0
    else:
        rating = 4 if in_row > 1 else 1 if in_row == 1 else 3 if side == -1 else 2
    return rating * (view.months + 1) + view.hand[colour]


def _free_counts(view: View) -> list[int]:
    return [crib_pick(view, c) if is_free else _TAKEN for c, is_free in enumerate(view.free)]


def _sides(view: View) -> list[int]:
    """By colour: 1 if it is mine, -1 if it is a rival's, and otherwise 0. Equals share a place."""
    counts, is_open = _free_counts(view), view.rivals_locked == 0
    best = max(counts)
    mine = [view.colour == c if view.locked else n == best for c, n in enumerate(counts)]
    next_best = max([_TAKEN if is_mine else n for n, is_mine in zip(counts, mine, strict=True)])
    return [
        1 if is_mine else -1 if count < 0 or (is_open and count == next_best) else 0
        for count, is_mine in zip(counts, mine, strict=True)
    ]

EXAMPLE=""
STRATEGIES = crib_play, crib_pick, crib_lock
