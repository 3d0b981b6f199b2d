"""The built-in Fashion strategies, written as a user would write them."""

import math
from typing import Annotated

from simlab.engine.strategy import Between
from simlab.games import fashion
from simlab.games.fashion import View, expected_points

Month = Annotated[int, Between(1, "months")]
ByColour = tuple[float, float, float, float, float]


@fashion.pick(name="random")
def random_pick(view: View, colour: int) -> float:
    """Any free colour."""
    return 0


@fashion.pick
def leader(view: View, colour: int) -> float:
    """The free colour with most points from finished months."""
    return view.points[colour]


@fashion.pick
def longest_suit(view: View, colour: int) -> float:
    """The free colour that it holds most of."""
    return view.hand[colour]


@fashion.pick
def outlook(view: View, colour: int, held: float = 1.3, unseen: float = 0.5) -> float:
    """The best prospects: points, this month's expected points, and cards held and unseen."""
    points = view.points[colour] + expected_points(view, colour)
    return points + held * view.hand[colour] + unseen * view.unseen[colour]


@fashion.play(name="random", mixed=True)
def random_play(view: View, colour: int) -> float:
    """Any card of the hand."""
    return view.hand[colour]


@fashion.play(mixed=True)
def loyal(view: View, colour: int) -> float:
    """Its own colour while it holds one, and otherwise any card."""
    holds_own = False
    for own in range(5):
        holds_own |= (own == view.colour) & (view.hand[own] > 0)
    return 0 if holds_own and colour != view.colour else view.hand[colour]


@fashion.play(mixed=True)
def hoard(view: View, colour: int) -> float:
    """Keeps the colour with the best outlook back until it has locked, and is then loyal."""
    if view.locked:
        return loyal(view, colour)
    outlooks = _free_outlooks(view)
    return 0 if outlooks[colour] == _two_best(outlooks)[0] else view.hand[colour]


@fashion.play
def tactical(
    view: View, colour: int, spite: float = 0.5, price: float = 1, reserve: float = 0
) -> float:
    """Most expected points for its own or intended colour, less `spite` of its rivals' points.

    A card in the hand is worth `price` points to its colour, and `reserve` more if it is of the
    intended colour. While a rival has yet to lock, the best free colour counts as that rival's.
    """
    outlooks = _free_outlooks(view)
    best, second = _two_best(outlooks)
    # Colours are told by their outlooks: a taken one's is -inf, and none has inf.
    intended, wanted = (math.inf, best) if view.locked else (best, second)
    wanted = wanted if view.rivals_locked < view.players - 1 else math.inf
    rating = 0.0 - reserve if outlooks[colour] == intended else 0.0
    for other in range(5):
        stake = -spite if (outlooks[other] == wanted) | (outlooks[other] == -math.inf) else 0.0
        stake = 1.0 if outlooks[other] == intended else stake
        stake = 1.0 if other == view.colour else stake
        rating += stake * (expected_points(view, other, after=colour) - price * (other == colour))
    return rating


@fashion.lock(name="random")
def random_lock(view: View) -> float:
    """In any month, with equal chances."""
    return 1 / (view.months - view.month + 1)


@fashion.lock
def fixed(view: View, month: Month = 6) -> float:
    """On its turn in `month`. The last month means waiting until forced."""
    return view.month >= month


@fashion.lock
def margin(view: View, lead: float = 2, by: Month = 8) -> float:
    """When the best free colour's outlook leads the next by `lead`, or in month `by`.

    Once all rivals have locked, it waits until forced.
    """
    best, second = _two_best(_free_outlooks(view))
    contested = view.rivals_locked < view.players - 1
    # Outlooks are sums of decimals, so a lead of exactly `lead` may come out a hair short.
    return contested & ((best - second >= lead - 1e-6) | (view.month >= by))


def _if_free(view: View, colour: int) -> float:
    return outlook(view, colour) - (0 if view.free[colour] else math.inf)


def _free_outlooks(view: View) -> ByColour:
    f = _if_free
    return f(view, 0), f(view, 1), f(view, 2), f(view, 3), f(view, 4)


def _two_best(values: ByColour) -> tuple[float, float]:
    best = second = -math.inf
    for value in values:
        lower = value if value < best else best
        best, second = value if value > best else best, lower if lower > second else second
    return best, second
