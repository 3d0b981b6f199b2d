"""Miss Magix as a player at the keyboard sees it."""

from typing import Any

from simlab.games.miss_magix.options import NO_COLOUR as NO_COLOUR

QUESTIONS = {"choose": "Which colour do you go for?"}
# For a house rule, whose fields are told where its parent says nothing of them.
OF_COLOURS, BY_COLOUR = ("banned", "colour"), ("stack", "display")
ONLY_TOLD = ("colour",)


def board(view: Any) -> list[Any]:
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


def why_not(view: Any, decision: str, colour: int) -> str | None:
    if decision == "choose" and view.banned[colour]:
        return f"You rolled a heart, so you are banned from {view._game.colours[colour]}."
    return None
