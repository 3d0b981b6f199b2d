"""The built-in Miss Magix strategies, written as a user would write them."""

from typing import Annotated

from simlab.engine.strategy import Between
from simlab.games import miss_magix
from simlab.games.miss_magix import View

Chance = Annotated[float, Between(0, 1)]


@miss_magix.strategy
def random(view: View, colour: int) -> float:
    """Any colour, on display or not."""
    return 0


@miss_magix.strategy
def any_pile(view: View, colour: int) -> float:
    """Any colour on display."""
    return view.display[colour] > 0


@miss_magix.strategy
def greedy(view: View, colour: int) -> float:
    """The largest pile."""
    return view.display[colour]


@miss_magix.strategy(mixed=True)
def proportional(view: View, colour: int, power: Annotated[float, Between(-50, 50)] = 1) -> float:
    """A colour on display, with a chance in proportion to its cards to the given power."""
    pile = view.display[colour]
    return pile**power if pile else 0


@miss_magix.strategy(mixed=True)
def by_shape(
    view: View, colour: int, two: Chance = 1, three: Chance = 0.875, four: Chance = 0.725
) -> float:
    """Mostly the largest pile: on 2-1-1, with the chance given for that many players."""
    pair = two if view.players == 2 else three if view.players == 3 else four
    pile = view.prize[colour]
    return 2 * pair if pile == max(view.prize) else pile * (1.000001 - pair)


@miss_magix.strategy
def for_the_lead(view: View, colour: int, spite: float = 1, power: float = 3) -> float:
    """The colour that adds most to its lead, against rivals who like large piles and obey bans."""
    crowd, leaders = (1.0, 0.0, 0.0, 0.0), 0.0
    for rival in view.rivals:
        chance = _likes(view, rival.banned, colour, power)
        crowd = _joined(crowd, chance)
        if rival.score == view.score - view.lead:
            leaders = max(leaders, chance)
    # Joining a duel takes this much from the chance of whoever was there.
    spoiled = 1 - view.rules.chance_against[1]
    return view.prize[colour] * (_my_chance(view, crowd) + spite * leaders * spoiled * crowd[1])


@miss_magix.strategy
def learner(view: View, colour: int, prior: Annotated[float, Between(0.01)] = 2) -> float:
    """The most cards on average, given how often each rival has gone for a largest pile."""
    crowd, is_largest = (1.0, 0.0, 0.0, 0.0), view.display[colour] == max(view.display)
    largest = sum([pile == max(view.display) for pile in view.display])
    for index, rival in enumerate(view.rivals):
        followed = 0.75 * prior
        for past in view.history:
            followed += past.display[past.rivals[index].colour] == max(past.display)
        follows = followed / (prior + len(view.history))
        chance = follows / largest if is_largest else (1 - follows) / (3 - largest)
        crowd = _joined(crowd, 0 if rival.banned[colour] else chance)
    return view.prize[colour] * _my_chance(view, crowd)


Crowd = tuple[float, float, float, float]  # the chances of 0, 1, 2 and 3 rivals on a colour


def _likes(view: View, banned: tuple[bool, bool, bool], colour: int, power: float) -> float:
    weights = [view.prize[c] ** power if view.prize[c] and not banned[c] else 0.0 for c in range(3)]
    return weights[colour] / sum(weights) if weights[colour] else 0.0


def _joined(crowd: Crowd, chance: float) -> Crowd:
    none, one, two, three = crowd
    stay = 1 - chance
    return none * stay, one * stay + none * chance, two * stay + one * chance, three + two * chance


def _my_chance(view: View, crowd: Crowd) -> float:
    odds = view.rules.chance_against
    return crowd[0] + crowd[1] * odds[1] + crowd[2] * odds[2] + crowd[3] * odds[3]
