"""What a card for Fashion may speak of."""

from simlab.explaining.terms import Term, term_of
from simlab.games.fashion import reading

_LOOKS = "A colour’s looks are its points less half its cards in finished months."
_OWN = "Until you lock, your colour is the free one with most looks + cards in your hand."
_THEIRS = "Until a rival locks, the other colour with the best looks counts as a rival’s."
_GAIN = "A card’s gain is what your colour would get if the row ended with it, less the most that a rival’s would."

TERMS = [
    Term("view.month", "the month", "it is month {}", ends=("earlier", "later")),
    Term("view.locked", flag=("you have not locked", "you have locked")),
    Term("(view.rivals_locked == view.players - 1)", flag=("a rival has yet to lock", "all rivals have locked")),
    Term("view.rivals_locked", "the number of rivals who have locked"),
    Term("(view.turn == view.players)", flag=("you are not last in the row", "you are last in the row")),
    Term("(view.turn == 1)", flag=("you do not play first", "you play first")),
    Term("(view.players - view.turn)", "the number of cards after yours"),
    Term("(max(view.in_row) > 1)", flag=("the row has no pair", "the row has a pair")),
    term_of(reading.rival_pair, flag=("no other colour has a pair in the row", "another colour has a pair in the row"), notes=(_OWN,)),
    term_of(reading.own_looks, noun="your colour’s looks", notes=(_LOOKS, _OWN)),
    term_of(reading.own_cards, noun="your cards of your colour", notes=(_OWN,)),
    term_of(reading.own_in_row, noun="your colour’s cards in the row", test="your colour has {} in the row", notes=(_OWN,)),
    term_of(reading.own_margin, noun="own margin", notes=(_OWN,)),
    term_of(reading.looks_margin, noun="looks margin", notes=(_OWN,)),
    Term("view.points[option]", "its points", by_option=True),
    Term("view.hand[option]", "your cards of it", "you hold {} of it", by_option=True),
    Term("view.in_row[option]", "its cards in the row", "it has {} in the row", by_option=True),
    term_of(reading.looks, noun="its looks", notes=(_LOOKS,)),
    term_of(reading.is_own, flag=("it is not your colour", "it is your colour"), notes=(_OWN,)),
    term_of(reading.is_taken, flag=("no rival has locked it", "a rival has locked it")),
    term_of(reading.is_theirs, flag=("it is no rival’s colour", "it is a rival’s colour"), notes=(_THEIRS,)),
    term_of(reading.own_gain, noun="own gain", notes=(_OWN,)),
    term_of(reading.their_gain, noun="their gain", notes=(_THEIRS,)),
    term_of(reading.net_gain, noun="its gain", notes=(_GAIN,)),
]
