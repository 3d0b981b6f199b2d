"""The built-in Fashion strategies, written as a user would write them."""

from typing import Annotated

from simlab.games.fashion.expectations import expected_points
from simlab.games.fashion.rules import Fashion
from simlab.games.fashion.view import View
from simlab.kit.strategy import Between

Month = Annotated[int, Between(1, "months")]


@Fashion.pick(name="random")
def random_pick(view: View, colour: int) -> float:
    """Any free colour."""
    return 0


@Fashion.pick
def leader(view: View, colour: int) -> float:
    """The free colour with most points from finished months."""
    return view.points[colour]


@Fashion.pick
def longest_suit(view: View, colour: int) -> float:
    """The free colour that it holds most of."""
    return view.hand[colour]


@Fashion.pick
def outlook(view: View, colour: int, held: float = 1.3, unseen: float = 0.5) -> float:
    """The best prospects: points, this month's expected points, and cards held and unseen."""
    points = view.points[colour] + expected_points(view, colour)
    return points + held * view.hand[colour] + unseen * view.unseen[colour]


@Fashion.play(name="random", mixed=True)
def random_play(view: View, colour: int) -> float:
    """Any card of the hand."""
    return view.hand[colour]


@Fashion.play(mixed=True)
def loyal(view: View, colour: int) -> float:
    """Its own colour while it holds one, and otherwise any card."""
    holds_own = view.locked and view.hand[view.colour] > 0
    return 0 if holds_own and colour != view.colour else view.hand[colour]


@Fashion.play(mixed=True)
def hoard(view: View, colour: int) -> float:
    """Keeps the colour with the best outlook back until it has locked, and is then loyal."""
    if view.locked:
        return loyal(view, colour)
    outlooks = _free_outlooks(view)
    return 0 if outlooks[colour] == max(outlooks) else view.hand[colour]


@Fashion.play
def tactical(
    view: View, colour: int, spite: float = 0.5, price: float = 1, reserve: float = 0
) -> float:
    """Most expected points for its own or intended colour, less `spite` of its rivals' points.

    A card in the hand is worth `price` points to its colour, and `reserve` more if it is of the
    intended colour. While a rival has yet to lock, the best free colour counts as that rival's.
    """
    outlooks = _free_outlooks(view)
    best, second = _two_best(outlooks)
    wanted = best if view.locked else second
    is_contested = view.rivals_locked < view.players - 1
    rating = 0.0
    for other, is_free in enumerate(view.free):
        is_intended = not view.locked and outlooks[other] == best
        is_a_rivals = not is_free or (is_contested and outlooks[other] == wanted)
        stake = 1 if is_intended or other == view.colour else -spite if is_a_rivals else 0
        gain = expected_points(view, other, after=colour)
        if other == colour:
            gain -= price + reserve if is_intended else price
        rating += stake * gain
    return rating


@Fashion.lock(name="random")
def random_lock(view: View) -> float:
    """In any month, with equal chances."""
    return 1 / (view.months - view.month + 1)


@Fashion.lock
def fixed(view: View, month: Month = 6) -> float:
    """On its turn in `month`. The last month means waiting until forced."""
    return view.month >= month


@Fashion.lock
def margin(view: View, lead: float = 2, by: Month = 8) -> float:
    """When the best free colour's outlook leads the next by `lead`, or in month `by`.

    Once all rivals have locked, it waits until forced.
    """
    is_contested = view.rivals_locked < view.players - 1
    if is_contested and view.month < by:
        best, second = _two_best(_free_outlooks(view))
        # Outlooks are sums of decimals, so a lead of exactly `lead` may come out a hair short.
        return best - second >= lead - 1e-6
    return is_contested


def _free_outlooks(view: View) -> list[float]:
    """No outlook is negative, so -1 stands for a colour that is taken."""
    return [outlook(view, colour) if is_free else -1.0 for colour, is_free in enumerate(view.free)]


def _two_best(outlooks: list[float]) -> tuple[float, float]:
    best = second = -1.0
    for prospects in outlooks:
        best, second = max(best, prospects), max(second, min(best, prospects))
    return best, second
