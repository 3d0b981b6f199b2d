"""The crib card, and the strategy that does exactly what it says."""

from simlab.games.miss_magix.rules import MissMagix
from simlab.games.miss_magix.view import View

CARD = {
    "Count": "Count the cards of each pile that you may choose.",
    "3 or 4 players": "Add 1 to a pile for each rival who is banned from it.",
    "Choose": "Go for the highest count. Between equals, pick at random.",
    "4 players": "If three piles show and your highest count is 2, go for a count of 1 instead "
    "one time in three.",
}


@MissMagix.choose(mixed=True)
def crib(view: View, colour: int) -> float:
    """What the crib card says."""
    counts = [_count(view, each) for each in range(len(view.display))]
    count, best = counts[colour], max(counts)
    three_piles = sum([pile > 0 for pile in view.display]) == 3
    if view.players == 4 and three_piles and best == 2 and count == 1:
        return 0.5 * counts.count(2) / counts.count(1)  # the ones get half of what the twos get
    return count == best


def _count(view: View, colour: int) -> int:
    if view.banned[colour] or view.display[colour] == 0:
        return 0
    banned_rivals = view.players - 1 - view.rivals_allowed[colour]
    return view.display[colour] + (banned_rivals if view.players > 2 else 0)
