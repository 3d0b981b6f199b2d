"""What `expert` is told about a position. The shipped weights depend on every number here."""

from simlab.games.fashion.expectations import look_up
from simlab.games.fashion.options import ROW
from simlab.games.fashion.view import View


def features(view: View) -> tuple[list[float], list[list[float]]]:
    colours, rivals, players = range(len(view.points)), view.rivals, view.players
    unit = 3 / max(sum(view.rules.points), 1)  # so that points of 8:4 look like 2:1
    points = [each * unit for each in view.points]
    awards = view._game.usual_awards
    expected = [look_up(awards, view, colour) * unit for colour in colours]
    ahead = [a + b for a, b in zip(points, expected, strict=True)]
    months_left, share = view.months - view.month, (players - 1) / 4
    hand, unseen, in_row = view.hand, view.unseen, view.in_row
    mine = [view.colour == colour for colour in colours]
    held = [[rival.colour == colour for rival in rivals] for colour in colours]
    theirs = [any(by_rival) for by_rival in held]
    free = [not (a or b) for a, b in zip(mine, theirs, strict=True)]
    outlook = [ahead[c] + 1.2 * hand[c] + 0.55 * unseen[c] for c in colours]
    best_free = max([outlook[c] if free[c] else 0.0 for c in colours])
    second_free = max([outlook[c] if free[c] and outlook[c] < best_free else 0.0 for c in colours])
    wanted = [mine[c] or (not view.locked and free[c] and outlook[c] == best_free) for c in colours]
    my_outlook = max([outlook[c] if wanted[c] else 0.0 for c in colours])
    my_points = max([ahead[c] if wanted[c] else 0.0 for c in colours])
    their_outlook = max([outlook[c] if theirs[c] else 0.0 for c in colours])
    their_points = max([ahead[c] if theirs[c] else 0.0 for c in colours])
    threat = [theirs[c] and outlook[c] == their_outlook for c in colours]
    turn = view.turn
    is_after = [turn + n <= players for n in range(1, players)]
    last_turns = [(rival.seat - view.months) % players for rival in rivals]
    played = [rival.played for rival in rivals]
    is_loyal = [len(r.cards) > 0 and r.cards[-1] == r.colour for r in rivals]

    def of_holder(colour: int, values: list[int] | list[bool]) -> int:
        return sum([value * holds for value, holds in zip(values, held[colour], strict=True)])

    def of_colour(c: int) -> list[float]:
        after = [look_up(awards, view, other, c) * unit for other in colours]
        gains = [a - b for a, b in zip(after, expected, strict=True)]
        return [
            hand[c],
            hand[c] == 0,
            unseen[c],
            in_row[c],
            max(
                [at + 1 if at < len(view.row) and view.row[at] == c else 0 for at in range(ROW - 1)]
            ),
            mine[c],
            theirs[c],
            wanted[c],
            threat[c],
            points[c] - max(points),
            ahead[c] - my_points,
            _near(ahead[c] - my_points),
            outlook[c] - my_outlook,
            expected[c],
            gains[c],
            sum([gains[other] if wanted[other] else 0.0 for other in colours]),
            sum([gains[other] if theirs[other] else 0.0 for other in colours]),
            sum([gains[other] if threat[other] else 0.0 for other in colours]),
            of_holder(c, is_after),
            of_holder(c, is_loyal),
            of_holder(c, [counts[c] for counts in played]),
            of_holder(c, [view.month - rival.lock_month for rival in rivals]),
            of_holder(c, last_turns),
            sum([0 if r.locked else counts[c] for r, counts in zip(rivals, played, strict=True)]),
            unseen[c] * share if theirs[c] else 0.0,
            max(hand[c] - months_left + 1, 0),
        ]

    shared = [
        months_left,
        min(months_left, 4),
        players,
        players - turn,
        turn == players,
        (view.seat - view.month - 1) % players,
        (view.seat - view.months) % players,
        view.locked,
        players - 1 - view.rivals_locked,
        view.rivals_locked == players - 1,
        sum([a and not rival.locked for a, rival in zip(is_after, rivals, strict=True)]),
        best_free - second_free,
        best_free - my_outlook,
        my_outlook - their_outlook if view.rivals_locked else 0.0,
        _near(my_points - their_points) if view.rivals_locked else 0.0,
    ]
    return shared, [of_colour(colour) for colour in colours]


def _near(lead: float) -> float:
    return max(min(lead, 3.0), -3.0)
