"""Strategies that read each thing that a position holds, and some that fail."""

import math

from simlab.games import miss_magix
from simlab.games.miss_magix.strategies import nash


@miss_magix.strategy(mixed=True)
def lopsided(view, colour):
    """Treats no two seats, colours or rivals alike."""
    left = view.rivals[0]
    weight = view.display[colour] * (1 + left.score) + (colour == view.seat - 1) * view.score
    return weight + view.stack[colour] * left.banned[(colour + 1) % 3]


@miss_magix.strategy
def impatient(view, colour):
    return view.display[colour] * (1 if view.round % 2 else -1)


@miss_magix.strategy
def idle(view, colour):
    return -view.display[colour]


@miss_magix.strategy
def nearly_tied(view, colour, gap=0.0):
    return 1 + gap * colour


@miss_magix.strategy
def hopeless(view, colour):
    return -math.inf


@miss_magix.strategy(mixed=True)
def weightless(view, colour):
    return 0.0


@miss_magix.strategy(compiled=False)
def rarely_curious(view, colour):
    """Looks at the scores only when it is banned."""
    return view.display[colour] * (-1 if any(view.banned) and view.lead > 0 else 1)


@miss_magix.strategy(compiled=False)
def remembers(view, colour):
    return sum(past.me.colour == colour for past in view.history)


@miss_magix.strategy(compiled=False)
def rarely_remembers(view, colour):
    if view.stack == (1, 0, 0) and view.display == (0, 3, 0) and view.score == 2:
        return sum(past.me.colour == colour for past in view.history)
    return view.display[colour]


@miss_magix.strategy(mixed=True)
def almost_nash(view, colour):
    return nash(view, colour)


@miss_magix.strategy
def fails_when_ahead(view, colour):
    return view.display[colour] / (2 - view.lead)


@miss_magix.strategy
def fails_only_in_fiction(view, colour):
    """Nobody has cards in round 1."""
    return view.display[colour] / (view.round - 1 if view.score else 1)


@miss_magix.strategy
def copies(view, colour):
    return view.rivals[0].colour == colour


@miss_magix.strategy
def doubles(view, colour):
    """Its sum outgrows the range that is first guessed for it."""
    total = 1
    for _ in range(view.score * 4 + view.stack[colour]):
        total *= 3
    return view.display[colour] + (total % 7) / 2
