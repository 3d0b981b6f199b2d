"""What a player can work out at the table. A card's plug-in gets a copy of those that it uses."""

from simlab.games.fashion.view import View


def looks(view: View) -> list[float]:
    """How good each colour looks to everybody."""
    return [points - seen / 2 for points, seen in zip(view.points, view.seen_before, strict=True)]


def own(view: View) -> int:
    """The colour that I have locked, or else would. Of equals, the best looks, and then the first."""
    counts = [
        (2 * (points + held) - seen) * 32 - held if is_free else -9999
        for points, held, seen, is_free in zip(view.points, view.hand, view.seen_before, view.free, strict=True)
    ]
    return view.colour if view.locked else counts.index(max(counts))


def theirs(view: View) -> list[bool]:
    """Until a rival locks, the other colour that looks best counts as theirs."""
    mine = own(view)
    counts = [-9999 if c == mine else 2 * view.points[c] - seen for c, seen in enumerate(view.seen_before)]
    best, is_open = max(counts), view.rivals_locked == 0
    return [count == best if is_open else not view.free[c] and c != mine for c, count in enumerate(counts)]


def gives(view: View) -> list[tuple[int, int]]:
    """By card: the points of my colour and of my rivals' if the row ended with it.

    Unless I play last, single cards get nothing. The card costs its own colour 1.
    """
    in_row, mine, rivals, found = view.in_row, own(view), theirs(view), []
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
