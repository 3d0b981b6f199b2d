"""What a card for Miss Magix may speak of."""

from simlab.explaining.terms import Term

_LEAD = "Your lead is your cards less those of the best rival."

TERMS = [
    Term("view.lead", "your lead", notes=(_LEAD,)),
    Term("sum(view.stack)", "the cards in the stack", "the stack has {}", ends=("fewer", "more")),
    Term("max(view.display)", "the largest pile"),
    Term("any(view.banned)", flag=("you are not banned", "you are banned")),
    Term("view.display[option]", "its cards", "it has {}", ends=("fewer", "more"), by_option=True),
    Term(
        "(view.display[option] == max(view.display))",
        flag=("it is not a largest pile", "it is a largest pile"),
        by_option=True,
    ),
    Term(
        "(view.players - 1 - view.rivals_allowed[option])",
        "the rivals banned from it",
        by_option=True,
    ),
    Term(
        "(view.rivals_allowed[option] == 0)",
        flag=("a rival may choose it", "no rival may choose it"),
        by_option=True,
    ),
    Term(
        "(view.lead + view.display[option])",
        "your lead with its cards",
        notes=(_LEAD,),
        by_option=True,
    ),
]
