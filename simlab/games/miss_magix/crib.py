"""The crib card, and the strategy that does exactly what it says. reports/cards.py derives it."""

from simlab.games.miss_magix.rules import MissMagix
from simlab.games.miss_magix.view import View

AHEAD = 2
CARD = {
    "Count": "Count the cards of each pile that you may choose.",
    "3 or 4 players": "Add 1 to a pile for each rival who is banned from it.",
    "Choose": "Go for the highest count. Between equals, pick at random.",
    f"{AHEAD} or more ahead": "With 3 or 4 players, prefer a count of 1 to a count of 2 or 3.",
}


@MissMagix.choose
def crib(view: View, colour: int) -> float:
    """What the crib card says."""
    return rating(view, colour, AHEAD)


def rating(view: View, colour: int, ahead: float) -> float:
    count = _count(view, colour)
    return 3.5 if count == 1 and view.players > 2 and view.lead >= ahead else count


def _count(view: View, colour: int) -> int:
    if view.banned[colour] or view.display[colour] == 0:
        return 0
    banned_rivals = view.players - 1 - view.rivals_allowed[colour]
    return view.display[colour] + (banned_rivals if view.players > 2 else 0)

EXAMPLE=""
