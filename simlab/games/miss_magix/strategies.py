"""The built-in Miss Magix strategies, written as a user would write them."""

from typing import Annotated

from simlab.games.miss_magix import equilibrium
from simlab.games.miss_magix.rules import MissMagix
from simlab.games.miss_magix.view import View
from simlab.kit.strategy import Between

Chance = Annotated[float, Between(0, 1)]


@MissMagix.choose
def random(view: View, colour: int) -> float:
    """Any colour, on display or not."""
    return 0


@MissMagix.choose
def any_pile(view: View, colour: int) -> float:
    """Any colour on display."""
    return view.display[colour] > 0


@MissMagix.choose
def greedy(view: View, colour: int) -> float:
    """The largest pile."""
    return view.display[colour]


@MissMagix.choose(mixed=True)
def proportional(view: View, colour: int, power: Annotated[float, Between(-50, 50)] = 1) -> float:
    """A colour on display, with a chance in proportion to its cards to the given power."""
    pile = view.display[colour]
    return pile**power if pile else 0


@MissMagix.choose(mixed=True)
def by_shape(
    view: View, colour: int, two: Chance = 1, three: Chance = 0.875, four: Chance = 0.725
) -> float:
    """Mostly the largest pile: on 2-1-1, with the chance given for that many players."""
    pair = two if view.players == 2 else three if view.players == 3 else four
    pile = view.prize[colour]
    return 2 * pair if pile == max(view.prize) else pile * (1.000001 - pair)


@MissMagix.choose
def for_the_lead(view: View, colour: int, spite: float = 1, power: float = 1.5) -> float:
    """The colour that adds most to its lead, against rivals who like large piles and obey bans."""
    chances = [_likes(view, rival.banned, colour, power) for rival in view.rivals]
    best = max(rival.score for rival in view.rivals)
    leaders = max(c if r.score == best else 0 for c, r in zip(chances, view.rivals, strict=True))
    return _worth(view, colour, chances, spite * leaders / max(sum(chances), 1e-9))


@MissMagix.choose
def learner(view: View, colour: int, prior: Annotated[float, Between(0.01)] = 2) -> float:
    """The best reply to how often each rival has gone for a largest pile so far."""
    followed = [0] * len(view.rivals)
    for past in view.history:
        for index, move in enumerate(past.rivals):
            followed[index] += past.display[move.colour] == max(past.display)
    is_largest = view.display[colour] == max(view.display)
    alike = sum((pile == max(view.display)) == is_largest for pile in view.display)
    chances = []
    for times, rival in zip(followed, view.rivals, strict=True):
        follows = (0.75 * prior + times) / (prior + len(view.history))
        chances.append(
            0 if rival.banned[colour] else (follows if is_largest else 1 - follows) / alike
        )
    return _worth(view, colour, chances, 1 / (view.players - 1))


@MissMagix.choose(mixed=True)
def nash(view: View, colour: int) -> float:
    """Perfect play for two players: no reply wins more than half. It is solved on first use."""
    return equilibrium.chance_of(view, colour)


def _likes(view: View, banned: tuple[bool, ...], colour: int, power: float) -> float:
    """The chance that a rival with these bans goes for the colour."""
    likings = [p**power if p and not ban else 0 for p, ban in zip(view.prize, banned, strict=True)]
    return likings[colour] / sum(likings) if likings[colour] else 0


def _worth(view: View, colour: int, chances: list[float], spite: float) -> float:
    """The cards that I can expect there, and `spite` of those that I cost the crowd by joining."""
    crowd = [1.0]  # the chances of 0, 1, 2 and more rivals on the colour
    for chance in chances:
        stays, joins = [p * (1 - chance) for p in crowd], [p * chance for p in crowd]
        crowd = [stays[0], *[a + b for a, b in zip(stays[1:], joins, strict=False)], joins[-1]]
    odds, worth = view.rules.chance_against, crowd[0]
    for rivals in range(1, len(crowd)):
        worth += crowd[rivals] * (odds[rivals] + spite * rivals * (odds[rivals - 1] - odds[rivals]))
    return view.prize[colour] * worth
