"""What a card for Fashion may speak of."""

from functools import partial

from simlab.explaining.terms import Term, with_helpers
from simlab.games.fashion import heuristics

_LOOKS = "A colour’s looks are its points less half its cards in past rows."
_OWN = (
    "Until you lock, your colour is the free one with the most looks + cards in your hand; of "
    "equals, the one with better looks, and then with more cards in the row."
)
_THREAT = "The threat is the other colour with the best looks, or all that share them."
_GIVES = (
    "To see what a card gives a colour, score the row as if that card ended it, but count single "
    "cards only if you play last. The card also costs its own colour 1."
)
_GAIN = "Its gain is twice what it gives your colour, less what it gives the threat."
_YOURS = _LOOKS, _OWN
_of_a_colour = partial(Term, by_option=True)

_TERMS = [
    Term("view.month", "the month", "it is month {}", ends=("earlier", "later")),
    Term("view.locked", flag=("you have not locked", "you have locked")),
    Term(
        "(view.rivals_locked == view.players - 1)",
        flag=("a rival has yet to lock", "all rivals have locked"),
    ),
    Term("(view.turn == view.players)", flag=("you do not play last", "you play last")),
    Term("(view.turn == 1)", flag=("you do not play first", "you play first")),
    Term(
        "(view.players - view.turn)",
        "the rivals who play after you",
        "{} of your rivals play after you",
        ends=("fewer", "more"),
    ),
    Term("(max(view.in_row) > 1)", flag=("the row has no pair", "the row has a pair")),
    Term(
        "(max(view.in_row) > 1 and view.in_row[own(view)] < 2)",
        flag=("no other colour has a pair in the row", "another colour has a pair in the row"),
        notes=_YOURS,
    ),
    Term(
        "looks_best(view)",
        flag=(
            "another free colour looks as good as yours",
            "no free colour looks as good as yours",
        ),
        notes=_YOURS,
    ),
    Term(
        "looks(view)[own(view)]", "your colour’s looks", "your colour’s looks are {}", notes=_YOURS
    ),
    Term(
        "view.hand[own(view)]",
        "the cards you hold of your colour",
        "you hold {} of your colour",
        ends=("fewer", "more"),
        notes=_YOURS,
    ),
    Term(
        "view.in_row[own(view)]",
        "your colour’s cards in the row",
        "the row has {} of your colour",
        ends=("fewer", "more"),
        notes=_YOURS,
    ),
    _of_a_colour("view.points[option]", "its points", "its points are {}"),
    _of_a_colour(
        "view.hand[option]", "the cards you hold of it", "you hold {} of it", ends=("fewer", "more")
    ),
    _of_a_colour(
        "view.in_row[option]",
        "its cards in the row",
        "the row has {} of it",
        ends=("fewer", "more"),
    ),
    _of_a_colour("looks(view)[option]", "its looks", "its looks are {}", notes=(_LOOKS,)),
    _of_a_colour(
        "(option == own(view))", flag=("it is not your colour", "it is your colour"), notes=_YOURS
    ),
    _of_a_colour(
        "(not view.free[option] and option != view.colour)",
        flag=("no rival has locked it", "a rival has locked it"),
    ),
    _of_a_colour(
        "gives(view)[option][0]",
        "what it gives your colour",
        "it gives your colour {}",
        notes=(*_YOURS, _GIVES),
    ),
    _of_a_colour(
        "gives(view)[option][1]",
        "what it gives the threat",
        "it gives the threat {}",
        notes=(*_YOURS, _GIVES, _THREAT),
    ),
    _of_a_colour(
        "(2 * gives(view)[option][0] - gives(view)[option][1])",
        "its gain",
        notes=(*_YOURS, _GAIN, _GIVES, _THREAT),
    ),
]
TERMS = [with_helpers(term, heuristics) for term in _TERMS]
