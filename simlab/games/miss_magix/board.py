"""Miss Magix as a player at the keyboard sees it."""

from functools import partial

from simlab.games import colours
from simlab.games.miss_magix.view import View

QUESTIONS = {"choose": "Which colour do you go for?"}
ONLY_TOLD = ("colour",)  # the fields that `board` leaves out
value_names = partial(colours.value_names, ["banned", "colour"])
place_names = partial(colours.place_names, ["stack", "display"])


def board(view: View) -> list[str | list[list[str]]]:
    seats = sorted([view, *view.rivals], key=lambda player: player.seat)
    who = ["you" if player is view else f"seat {player.seat}" for player in seats]
    rows = [
        [
            name,
            f"{view.display[colour]} {'#' * view.display[colour]}",
            str(view.stack[colour]),
            ", ".join(each for each, p in zip(who, seats, strict=True) if p.banned[colour]),
        ]
        for colour, name in enumerate(view._game.colours)
    ]
    cards = ", ".join(f"{each} {p.score}" for each, p in zip(who, seats, strict=True))
    return [[["", "Display", "Stack", "Banned"], *rows], f"  Cards taken: {cards}"]


def why_not(view: View, decision: str, colour: int) -> str | None:
    if decision == "choose" and view.banned[colour]:
        return f"You rolled a heart, so you are banned from {view._game.colours[colour]}."
    return None
