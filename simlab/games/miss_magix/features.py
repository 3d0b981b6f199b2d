"""What `expert` is told about a position. The shipped weights depend on every number here.

It leaves out the round, the seat and past choices, so the exact solver can follow it.
"""

from simlab.games.miss_magix.view import View

_MOST_RIVALS = 3


def features(view: View) -> tuple[list[float], list[list[float]]]:
    rivals, prize, stack = view.rivals, view.prize, sum(view.stack)
    # Rivals go by their scores, as seats mean nothing in this game.
    ranks = [
        sum([b.score > a.score or (b.score == a.score and j < i) for j, b in enumerate(rivals)])
        for i, a in enumerate(rivals)
    ]

    def by_rank(values: list[int]) -> list[int]:
        pairs = list(zip(values, ranks, strict=True))
        return [sum([x * (rank == n) for x, rank in pairs]) for n in range(_MOST_RIVALS)]

    leads = by_rank([view.score - rival.score for rival in rivals])
    shared = [stack, min(stack, 6), stack == 0, view.lead == 0, view.lead > 0, *leads]
    shared += [_near(lead, 4) for lead in leads]
    # Near the end, the best mix changes sharply with each card of the stack and of the lead.
    shared += [stack == cards for cards in range(1, 7)]
    shared += [view.lead > lead for lead in (-5, -4, -3, -2, 1, 2, 3, 4)]
    return shared, [
        [
            cards,
            cards == 0,
            cards == max(prize),
            view.display[colour],
            view.stack[colour] * min(stack, 4) / max(stack, 1),
            view.banned[colour],
            *by_rank([rival.banned[colour] for rival in rivals]),
            _near(view.lead + cards, 1),
            _near(view.lead - cards, 1),
            _near(view.lead + 2 * cards - sum(prize), 2),
            cards == 1,
            cards == 2,
            stack <= cards,  # taking them brings on the last round
            min(view.stack[colour], 1),
        ]
        for colour, cards in enumerate(prize)
    ]


def _near(lead: int, most: int) -> int:
    return max(min(lead, most), -most)
