"""The built-in strategies whose code has been rewritten, as release 7845fb2 had them."""

import math

from simlab.games.fashion import expected_points
from simlab.games.fashion.strategies import loyal, outlook


def hoard(view, colour):
    if view.locked:
        return loyal(view, colour)
    outlooks = _free_outlooks(view)
    return 0 if outlooks[colour] == _two_best(outlooks)[0] else view.hand[colour]


def tactical(view, colour, spite=0.5, price=1, reserve=0):
    outlooks = _free_outlooks(view)
    best, second = _two_best(outlooks)
    intended, wanted = (math.inf, best) if view.locked else (best, second)
    wanted = wanted if view.rivals_locked < view.players - 1 else math.inf
    rating = 0.0 - reserve if outlooks[colour] == intended else 0.0
    for other in range(5):
        stake = -spite if (outlooks[other] == wanted) | (outlooks[other] == -math.inf) else 0.0
        stake = 1.0 if outlooks[other] == intended else stake
        stake = 1.0 if other == view.colour else stake
        rating += stake * (expected_points(view, other, after=colour) - price * (other == colour))
    return rating


def margin(view, lead=2, by=8):
    best, second = _two_best(_free_outlooks(view))
    contested = view.rivals_locked < view.players - 1
    return contested & ((best - second >= lead - 1e-06) | (view.month >= by))


def _if_free(view, colour):
    return outlook(view, colour) - (0 if view.free[colour] else math.inf)


def _free_outlooks(view):
    f = _if_free
    return (f(view, 0), f(view, 1), f(view, 2), f(view, 3), f(view, 4))


def _two_best(values):
    best = second = -math.inf
    for value in values:
        lower = value if value < best else best
        best, second = (value if value > best else best, lower if lower > second else second)
    return (best, second)


def for_the_lead(view, colour, spite=1, power=1.5):
    crowd, leaders = ((1.0, 0.0, 0.0, 0.0), 0.0)
    for rival in view.rivals:
        chance = _likes(view, rival.banned, colour, power)
        crowd = _joined(crowd, chance)
        leaders = max(leaders, chance if rival.score == view.score - view.lead else 0.0)
    return _worth(view, colour, crowd, spite * leaders / max(_size(crowd), 1e-09))


def learner(view, colour, prior=2):
    crowd, is_largest = ((1.0, 0.0, 0.0, 0.0), view.display[colour] == max(view.display))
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


def _likes(view, banned, colour, power):
    weight, total = (0.0, 0.0)
    for other in range(3):
        liking = view.prize[other] ** power if view.prize[other] and (not banned[other]) else 0.0
        weight, total = (liking if other == colour else weight, total + liking)
    return weight / total if weight else 0.0


def _joined(crowd, chance):
    none, one, two, three = crowd
    stay = 1 - chance
    return (
        none * stay,
        one * stay + none * chance,
        two * stay + one * chance,
        three + two * chance,
    )


def _size(crowd):
    return crowd[1] + 2 * crowd[2] + 3 * crowd[3]


def _worth(view, colour, crowd, spite):
    odds, worth = (view.rules.chance_against, crowd[0])
    for rivals in range(1, 4):
        worth += crowd[rivals] * (odds[rivals] + spite * rivals * (odds[rivals - 1] - odds[rivals]))
    return view.prize[colour] * worth
