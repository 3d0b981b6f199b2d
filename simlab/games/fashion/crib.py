"""The crib card, and the strategies that do exactly what it says. See scenarios/cards."""

from simlab.games.fashion.heuristics import appeal, gives, own, twice_the_looks
from simlab.games.fashion.rules import Fashion
from simlab.games.fashion.view import View

CARD = {
    "pick": [
        "A colour’s “looks” = its points − half its cards in past rows. Until you lock, “your "
        "colour” is, on each turn, the free one with most looks + cards in your hand (if tied, "
        "most looks, then most in the row)."
    ],
    "lock": [
        "To decide on locking, count 6 × your colour’s looks + 2 × your cards of it + the month, "
        "and add 2 in months 3 to 6.",
        "Add 6 if you play last and the row already has one or two of your colour.",
        "Add 3 if you do not play last, and the row has none of your colour and no colour twice.",
        "Lock at 17 or more with two players, 20 with three, 22 with four and 19 with five. But if "
        "all rivals have locked, wait until you are forced.",
    ],
    "play": [
        "To choose a card, score the row as if that card ended it. Unless you play last, a colour "
        "needs two in the row to score. Always subtract 1 from the colour played. The card’s "
        "“gain” = 2 × your colour’s score − the score of the other colour with most looks, locked "
        "or not (if tied, subtract each).",
        "Count 6 × the gain; but 10 × if you play last, and 1 × if just one rival plays after you "
        "and the row has no colour twice so far.",
        "Add your cards of that colour and those already in the row, and subtract its looks. Add 4 "
        "if you hold two or more, unless the row already has three or more.",
        "If two or more rivals play after you: subtract 8 if the row already has exactly one of "
        "that colour, and add 3 × its looks if a rival has locked it.",
        "With 4 or 5 players, add 6 in months 1 and 2 if you hold exactly two of that colour, and "
        "from month 10 if it is your colour. Play the card with the highest count.",
    ],
}
EXAMPLE = (
    "With three players, in month 4, you play last and nobody has locked. Red has 4 points from 4 "
    "cards, so looks of 2, and you hold two: it is your colour. Green looks next best, at 1. The "
    "row is red, green, blue, green. The lock count is 12 + 4 + 4 + 2 + 6 = 28, so lock red. "
    "Playing red leaves red 2 − 1 and green 1: a gain of 1, and 10 + 2 + 1 − 2 + 4 = 15. Your only "
    "green leaves red 0 and green 2 − 1: a gain of −1, and −10 + 1 + 2 − 1 = −8. So play red."
)
_BARS = 17, 20, 22, 19  # from two players


# Reports know today's card by these docstrings, so a new card needs new ones.
@Fashion.pick(name="crib")
def crib_pick(view: View, colour: int) -> float:
    """Follows the crib card of simlab 0.2."""
    return appeal(view)[colour]


@Fashion.lock(name="crib")
def crib_lock(view: View) -> float:
    """Follows the crib card of simlab 0.2."""
    mine = own(view)
    count = 3 * twice_the_looks(view)[mine] + 2 * view.hand[mine] + view.month
    if view.turn == view.players:
        count += 6 * (1 <= view.in_row[mine] <= 2)
    else:
        count += 3 * (view.in_row[mine] == 0 and max(view.in_row) < 2)
    count += 2 * (3 <= view.month <= 6)
    return count >= _BARS[min(view.players, 5) - 2] and view.rivals_locked < view.players - 1


@Fashion.play(name="crib")
def crib_play(view: View, colour: int) -> float:
    """Follows the crib card of simlab 0.2."""
    mine, threat = gives(view)[colour]
    held, in_row, after = view.hand[colour], view.in_row[colour], view.players - view.turn
    times = 10 if after == 0 else 1 if after == 1 and max(view.in_row) < 2 else 6
    count = times * (2 * mine - threat) + held + in_row + 4 * (held >= 2 and in_row <= 2)
    count -= 8 * (after >= 2 and in_row == 1)
    if view.players >= 4:
        count += 6 * (held == 2 if view.month <= 2 else view.month >= 10 and colour == own(view))
    is_a_rivals = not view.free[colour] and colour != view.colour
    times_the_looks = 3 * (after >= 2 and is_a_rivals) - 1
    return 2 * count + times_the_looks * twice_the_looks(view)[colour]  # doubled, to stay whole


STRATEGIES = crib_play, crib_pick, crib_lock
