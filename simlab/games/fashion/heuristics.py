"""What a player can work out at the table. A card's plug-in gets a copy of those that it uses."""

from simlab.games.fashion.view import View


def looks(view: View) -> list[float]:
    """How good each colour looks to everybody."""
    return [points - seen / 2 for points, seen in zip(view.points, view.seen_before, strict=True)]


def twice_the_looks(view: View) -> list[int]:
    """Whole numbers compile to faster code."""
    return [2 * points - seen for points, seen in zip(view.points, view.seen_before, strict=True)]


def appeal(view: View) -> list[int]:
    """Ranks the free colours by looks + cards in hand, then by looks, then by cards in the row."""
    colours = zip(twice_the_looks(view), view.hand, view.in_row, view.free, strict=True)
    return [
        256 * (twice + 2 * held) - 8 * held + in_row if free else -99_999
        for twice, held, in_row, free in colours
    ]


def own(view: View) -> int:
    """The colour that I have locked, or else would."""
    appeals = appeal(view)
    return view.colour if view.locked else appeals.index(max(appeals))


def looks_best(view: View) -> bool:
    """Whether my colour looks better than every other free one."""
    mine, twice = own(view), twice_the_looks(view)
    rest = [each if view.free[c] and c != mine else -9999 for c, each in enumerate(twice)]
    return twice[mine] > max(rest)


def threats(view: View) -> list[bool]:
    """Of the other colours, the one that looks best. Equals share that place."""
    mine = own(view)
    rest = [-9999 if c == mine else each for c, each in enumerate(twice_the_looks(view))]
    return [each == max(rest) for each in rest]


def gives(view: View) -> list[tuple[int, int]]:
    """By card: the points of my colour, and of the threats, if the row ended with it.

    Unless I play last, single cards get nothing. The card costs its own colour 1.
    """
    in_row, mine, rivals, found = view.in_row, own(view), threats(view), []
    ranks_now = [0] * len(in_row)
    for place, colour in enumerate(view.row):
        ranks_now[colour] = 8 * in_row[colour] + place + 1
    least = 8 if view.turn == view.players else 16
    most, next_most = view.rules.points
    for card in range(len(in_row)):
        ranks = [8 * in_row[c] + 15 if c == card else rank for c, rank in enumerate(ranks_now)]
        first = max([*ranks, least])
        second = max([rank if least <= rank < first else least for rank in ranks])
        points = [
            (most if rank == first else next_most * (rank == second)) - (colour == card)
            for colour, rank in enumerate(ranks)
        ]
        found.append((points[mine], sum([a * b for a, b in zip(points, rivals, strict=True)])))
    return found
