"""What a player can work out at the table. A card's plug-in gets a copy of those that it uses."""

from simlab.games.fashion.view import View


def looks(view: View, colour: int) -> float:
    """How good a colour looks to everybody."""
    return view.points[colour] - view.seen_before[colour] / 2


def prospects(view: View, colour: int) -> float:
    return looks(view, colour) + view.hand[colour]


def best_free(view: View) -> int:
    """Of equals, the one that looks best, and then the first."""
    counts = [
        2 * prospects(view, colour) * 1000 + looks(view, colour) if is_free else -1e9
        for colour, is_free in enumerate(view.free)
    ]
    return counts.index(max(counts))


def own_colour(view: View) -> int:
    return view.colour if view.locked else best_free(view)


def is_own(view: View, colour: int) -> bool:
    return colour == own_colour(view)


def is_taken(view: View, colour: int) -> bool:
    return not view.free[colour] and colour != view.colour


def is_theirs(view: View, colour: int) -> bool:
    """Until a rival locks, the other colour that looks best counts as theirs."""
    if view.rivals_locked > 0:
        return is_taken(view, colour)
    own = own_colour(view)
    others = [-1e9 if other == own else looks(view, other) for other in range(len(view.free))]
    return others[colour] == max(others)


def points_after(view: View, card: int) -> list[int]:
    """What each colour would gain if the row ended with this card."""
    ranks = [0] * len(view.points)
    for place, colour in enumerate(view.row):
        ranks[colour] = 8 * view.in_row[colour] + place + 1
    ranks[card] = 8 * (view.in_row[card] + 1) + 7
    first = max(ranks)
    second = max([rank if rank < first else 1 for rank in ranks])
    most, next_most = view.rules.points
    return [most * (rank == first) + next_most * (rank == second) for rank in ranks]


def own_gain(view: View, card: int) -> int:
    return points_after(view, card)[own_colour(view)]


def their_gain(view: View, card: int) -> int:
    gains = points_after(view, card)
    return max([gain * is_theirs(view, colour) for colour, gain in enumerate(gains)])


def net_gain(view: View, card: int) -> int:
    return own_gain(view, card) - their_gain(view, card)


def own_looks(view: View) -> float:
    return looks(view, own_colour(view))


def own_cards(view: View) -> int:
    return view.hand[own_colour(view)]


def own_in_row(view: View) -> int:
    return view.in_row[own_colour(view)]


def rival_pair(view: View) -> bool:
    own = own_colour(view)
    return any([cards > 1 and colour != own for colour, cards in enumerate(view.in_row)])


def own_margin(view: View) -> float:
    own = own_colour(view)
    others = [
        prospects(view, colour) if is_free and colour != own else -99.0
        for colour, is_free in enumerate(view.free)
    ]
    return min(prospects(view, own) - max(others), 20)


def looks_margin(view: View) -> float:
    own = own_colour(view)
    others = [
        looks(view, colour) if is_free and colour != own else -99.0
        for colour, is_free in enumerate(view.free)
    ]
    return min(looks(view, own) - max(others), 20)


def row_suits(view: View) -> bool:
    if view.turn == view.players:
        return own_in_row(view) > 0
    return own_in_row(view) == 0 and max(view.in_row) < 2
