"""Strategies of your own. Edit this file, then run: simlab sweep scenarios/my_strategies.yaml

A strategy rates one colour from what its player can see. simlab asks about the legal colours
only, and breaks ties at random. A parameter with a default can be set and swept in a scenario.
"""

from simlab.games import fashion, miss_magix


@miss_magix.strategy  # the highest rating is chosen
def avoid_crowds(view, colour, fear=0.5):
    """A large pile, but less so if many rivals may choose it too."""
    return view.display[colour] - fear * view.rivals_allowed[colour]


@miss_magix.strategy(mixed=True)  # ratings are weights
def squares(view, colour):
    """A pile of two is four times as likely as a single card."""
    return view.display[colour] ** 2


# A Fashion strategy has three parts: @fashion.play, @fashion.pick and @fashion.lock.
# In a scenario:  hero: {play: tactical, pick: rich_and_held, lock: after_a_rival}


@fashion.pick
def rich_and_held(view, colour, weight=1.3):
    """The free colour with many points and many cards in hand."""
    return view.points[colour] + weight * view.hand[colour]


@fashion.lock  # True, False, or a probability
def after_a_rival(view):
    """As soon as somebody else has locked."""
    return view.rivals_locked > 0
