"""What a card for Miss Magix may speak of."""

from functools import partial

from simlab.explaining.terms import Term

_LEAD = ("Your lead is your score less the best rival’s.",)
_FEWER = "fewer", "more"
_of_a_pile = partial(Term, by_option=True)

TERMS = [
    Term("view.lead", "your lead", notes=_LEAD),
    Term(
        "(view.score - min([rival.score for rival in view.rivals]))",
        "your score less the lowest rival’s",
        "you are ahead of some rival by {}",
    ),
    Term(
        "all([rival.score > view.score for rival in view.rivals])",
        flag=("you are not alone in last place", "you are alone in last place"),
    ),
    Term(
        "sum([rival.score > view.score for rival in view.rivals])",
        test="the rivals ahead of you number {}",
        ends=_FEWER,
    ),
    Term(
        "sum([rival.score < view.score for rival in view.rivals])",
        test="the rivals behind you number {}",
        ends=_FEWER,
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
        "the rivals banned from it number {}",
        ends=_FEWER,
    ),
]
