"""The crib card, and the strategy that does exactly what it says. See scenarios/cards."""

from simlab.games.miss_magix.rules import MissMagix
from simlab.games.miss_magix.view import View

CARD = [
    "Choose the pile that counts most: 12 a card, 6 for each rival banned from it, and as below.",
    "Add its colour’s cards in the stack if a rival scores less than you; else subtract them.",
    "If you score more than every rival, subtract 12 for a pile of three or more.",
    "If two or more rivals score less, add 12 for a pile of one whose colour is in the stack.",
    "With 2 or 3 players, add 8 for a pile of two while the stack has 7 or more cards.",
    "With 4 players, add 3 for a pile of one unless a rival scores more than you.",
]
EXAMPLE = (
    "You have 5 cards and your rivals 4 and 2. Nobody is banned. The display is 3 orange and 1 "
    "pink, and the stack holds 1 orange, 3 pink and 5 turquoise. Orange counts 36 + 1 − 12 = 25, "
    "and pink 12 + 3 + 12 = 27, so choose pink."
)
_NO_PILE = -999


# Reports know today's card by this docstring, so a new card needs a new one.
@MissMagix.choose
def crib(view: View, colour: int) -> float:
    """Follows the crib card of simlab 0.2."""
    cards, to_come = view.display[colour], view.stack[colour]
    behind = sum([rival.score < view.score for rival in view.rivals])
    count = 12 * cards + 6 * (view.players - 1 - view.rivals_allowed[colour])
    count += to_come if behind else -to_come
    count -= 12 * (view.lead > 0 and cards >= 3)
    count += 12 * (behind >= 2 and cards == 1 and to_come > 0)
    if view.players <= 3:
        count += 8 * (cards == 2 and sum(view.stack) >= 7)
    else:
        count += 3 * (cards == 1 and view.lead >= 0)
    return count if cards else _NO_PILE
