"""Write a game, or a house rule, in plain Python."""

from simlab.kit.cards import pile
from simlab.kit.decisions import choice, one_of, one_seat, yes_or_no
from simlab.kit.fields import hidden, history, measure, private, public, worked_out
from simlab.kit.game import Game
from simlab.kit.views import Rival, View

__all__ = [
    "Game",
    "Rival",
    "View",
    "choice",
    "hidden",
    "history",
    "measure",
    "one_of",
    "one_seat",
    "pile",
    "private",
    "public",
    "worked_out",
    "yes_or_no",
]
