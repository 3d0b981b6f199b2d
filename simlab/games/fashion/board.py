"""Fashion as a player at the keyboard sees it."""

from typing import Any

from simlab.games.fashion.options import NO_COLOUR as NO_COLOUR
from simlab.games.fashion.options import ROW

QUESTIONS = {"lock": "Lock a colour now?", "pick": "Which colour?", "play": "Which card?"}
# For a house rule, whose fields are told where its parent says nothing of them.
OF_COLOURS, BY_COLOUR = ("row", "colour"), ("deck", "hand", "points", "seen_before")
ONLY_TOLD = ()


def board(view: Any) -> list[Any]:
    names = view._game.colours
    holders = {0: "", view.seat: "you"}
    facts = zip(names, view.points, view.hand, view.unseen, view.holder, strict=True)
    rows = [
        [name, str(points), f"{held} {'#' * held}", str(unseen), holders.get(seat, f"seat {seat}")]
        for name, points, held, unseen, seat in facts
    ]
    row = " ".join([*(names[card] for card in view.row), *"_" * (ROW - len(view.row))])
    return [
        [["", "Points", "Hand", "Unseen", "Locked"], *rows],
        f"  Month {view.month} of {view.months}:  {row}",
    ]


def why_not(view: Any, decision: str, colour: int) -> str | None:
    if decision == "play" and not view.hand[colour]:
        return f"You hold no {view._game.colours[colour]} card."
    if decision == "pick" and view.holder[colour]:
        return f"Seat {view.holder[colour]} has locked {view._game.colours[colour]}."
    return None
