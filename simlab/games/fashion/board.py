"""Fashion as a player at the keyboard sees it."""

from functools import partial

from simlab.games import colours
from simlab.games.fashion.options import ROW
from simlab.games.fashion.view import View

QUESTIONS = {"lock": "Lock a colour now?", "pick": "Which colour?", "play": "Which card?"}
ONLY_TOLD = ()  # the fields that `board` leaves out
value_names = partial(colours.value_names, ["row", "colour"])
place_names = partial(colours.place_names, ["deck", "hand", "points", "seen_before"])


def board(view: View) -> list[str | list[list[str]]]:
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


def why_not(view: View, decision: str, colour: int) -> str | None:
    if decision == "play" and not view.hand[colour]:
        return f"You hold no {view._game.colours[colour]} card."
    if decision == "pick" and view.holder[colour]:
        return f"Seat {view.holder[colour]} has locked {view._game.colours[colour]}."
    return None
