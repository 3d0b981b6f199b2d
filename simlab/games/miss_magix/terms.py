"""What a card for Miss Magix may speak of."""

from functools import partial

from simlab.explaining.terms import Term

_LEAD = ("Your lead is your score less the best rival’s.",)
_FEWER = "fewer", "more"
_of_a_pile = partial(Term, by_option=True)

TERMS = [
    Term("view.lead", "your lead", notes=_LEAD),
    Term(
        "all([rival.score > view.score for rival in view.rivals])",
        flag=("you are not alone in last place", "you are alone in last place"),
    ),
    Term(
        "any([rival.score < view.score for rival in view.rivals])",
        flag=("nobody is behind you", "somebody is behind you"),
    ),
    Term(
        "(sum([rival.score < view.score for rival in view.rivals]) > 1)",
        flag=("at most one rival is behind you", "two or more rivals are behind you"),
    ),
    Term("sum(view.stack)", "the cards in the stack", "the stack has {}", ends=_FEWER),
    _of_a_pile("view.display[option]", "its cards", "the pile has {}", ends=_FEWER),
    _of_a_pile(
        "view.stack[option]",
        "its colour’s cards still in the stack",
        "the stack has {} of its colour",
        ends=_FEWER,
    ),
    _of_a_pile(
        "(view.display[option] == max(view.display))",
        flag=("another pile is larger", "no pile is larger"),
    ),
    _of_a_pile(
        "(view.players - 1 - view.rivals_allowed[option])",
        "the rivals banned from it",
        "it is closed to {} of your rivals",
        ends=_FEWER,
    ),
]
