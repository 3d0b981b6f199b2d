"""The built-in Miss Magix strategies, written as a user would write them."""

from typing import Annotated

from simlab.engine.strategy import Between
from simlab.games import miss_magix
from simlab.games.miss_magix import View, equilibrium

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
def for_the_lead(view: View, colour: int, spite: float = 1, power: float = 1.5) -> float:
    """The colour that adds most to its lead, against rivals who like large piles and obey bans."""
    crowd, leaders = (1.0, 0.0, 0.0, 0.0), 0.0
    for rival in view.rivals:
        chance = _likes(view, rival.banned, colour, power)
        crowd = _joined(crowd, chance)
        leaders = max(leaders, chance if rival.score == view.score - view.lead else 0.0)
    return _worth(view, colour, crowd, spite * leaders / max(_size(crowd), 1e-9))


@miss_magix.strategy
def learner(view: View, colour: int, prior: Annotated[float, Between(0.01)] = 2) -> float:
    """The best reply to how often each rival has gone for a largest pile so far."""
    crowd, is_largest = (1.0, 0.0, 0.0, 0.0), view.display[colour] == max(view.display)
    largest = 0
    for pile in view.display:
        largest += pile == max(view.display)
    for index, rival in enumerate(view.rivals):
        followed = 0.75 * prior
        for past in view.history:
            followed += past.display[past.rivals[index].colour] == max(past.display)
        follows = followed / (prior + len(view.history))
        chance = follows / largest if is_largest else (1 - follows) / (3 - largest)
        crowd = _joined(crowd, 0 if rival.banned[colour] else chance)
    return _worth(view, colour, crowd, 1 / (view.players - 1))


@miss_magix.strategy(mixed=True)
def nash(view: View, colour: int) -> float:
    """Perfect play for two players: no reply wins more than half. It is solved on first use."""
    return equilibrium.chance_of(view, colour)


Crowd = tuple[float, float, float, float]  # the chances of 0, 1, 2 and 3 rivals on a colour


def _likes(view: View, banned: tuple[bool, bool, bool], colour: int, power: float) -> float:
    weight, total = 0.0, 0.0
    for other in range(3):
        liking = view.prize[other] ** power if view.prize[other] and not banned[other] else 0.0
        weight, total = liking if other == colour else weight, total + liking
    return weight / total if weight else 0.0


def _joined(crowd: Crowd, chance: float) -> Crowd:
    none, one, two, three = crowd
    stay = 1 - chance
    return none * stay, one * stay + none * chance, two * stay + one * chance, three + two * chance


def _size(crowd: Crowd) -> float:
    return crowd[1] + 2 * crowd[2] + 3 * crowd[3]


def _worth(view: View, colour: int, crowd: Crowd, spite: float) -> float:
    """The cards that I can expect there, and `spite` of those that I cost the crowd by joining."""
    odds, worth = view.rules.chance_against, crowd[0]
    for rivals in range(1, 4):
        worth += crowd[rivals] * (odds[rivals] + spite * rivals * (odds[rivals - 1] - odds[rivals]))
    return view.prize[colour] * worth
