"""Strategies as people write them, with numpy, heapq, or no source file."""

import heapq
import math

import numpy as np

RANDOM = np.random.default_rng(3)
FIRST, SECOND = (RANDOM.normal(size=shape).astype(np.float32) for shape in ((6, 8), (8, 3)))
PAYOFFS = np.array([[3.0, 1, 0], [1, 4, 1], [0, 1, 5]])
STEPS = np.array([1, 3, 6, 10])


def without_source(text):
    exec(text, names := {"math": math, "np": np, "__name__": "typed"})
    return names[text.split()[1].partition("(")[0]]


# Miss Magix.

typed = without_source(
    "def typed(view, colour, fear=0.5):\n"
    "    risk = fear * view.rivals_allowed[colour] if view.lead > 0 else 0\n"
    "    return view.display[colour] - risk"
)
typed_with_history = without_source(
    "def typed_with_history(view, colour):\n"
    "    chosen = sum([past.rivals[0].colour == colour for past in view.history])\n"
    "    return view.display[colour] / (1 + chosen)"
)
softened = without_source("def softened(x, by=1.0):\n    return math.log(1 + math.exp(x / by))")


def typed_helper(view, colour):
    return softened(view.display[colour], by=2.0) - softened(view.rivals_allowed[colour])


def second_largest(view, colour):
    return np.argsort(np.array(view.display))[1] == colour


def solves(view, colour):
    return np.linalg.solve(PAYOFFS, np.array(view.display) * 1.0)[colour]


def by_norm(view, colour):
    piles = np.array(view.display) * 1.0
    return piles[colour] / (1 + np.linalg.norm(piles)) - 0.1 * view.rivals_allowed[colour]


def interpolates(view, colour):
    worth = np.interp(view.display[colour], [0.0, 2.0, 4.0], [0.0, 1.0, 1.2])
    return worth + np.searchsorted(STEPS, view.stack[colour]) / 10


def network(features):
    return np.maximum(features.astype(np.float32) @ FIRST, np.float32(0)) @ SECOND


def single_floats(view, colour):
    return network(np.array([*view.display, *view.rivals_allowed]))[colour]


def counts_history(view, colour):
    chosen = np.array([past.rivals[0].colour for past in view.history] + [0, 1, 2])
    return view.display[colour] / np.bincount(chosen)[colour]


def mean_of_history(view, colour):
    if not view.history:
        return 0.0
    return view.display[colour] - np.array([past.display[colour] for past in view.history]).mean()


def loops_over_a_set(view, colour):
    total = 0
    for pile in set(view.display):
        total += pile < view.display[colour]
    return total


def long_list(view, colour):
    ways = [0.0] * 400
    for cards in range(400):
        ways[cards] = (cards * view.display[colour]) % 7
    return ways[view.stack[colour] * 20]


def with_a_heap(view, colour):
    heap = [(-view.display[0], 0)]
    for other in range(1, 3):
        heapq.heappush(heap, (-view.display[other], other))
    return heapq.heappop(heap)[1] == colour


def with_a_queue(view, colour):
    queue = [view.display[colour]]
    for cards in queue:
        if cards > 1:
            queue.append(cards // 2)
    return len(queue)


def with_texts(view, colour):
    return len(str(view.stack[colour] * 3)) + view.display[colour]


def rare_mathematics(view, colour):
    return math.frexp(view.display[colour] + 0.5)[1] + math.gamma(view.display[colour] + 1)


def percentiles(view, colour):
    stack = np.array(view.stack)
    return view.display[colour] - (stack[colour] > np.percentile(stack, 60))


def sorts_by_a_key(view, colour):
    order = sorted([(-view.display[c], view.stack[c], c) for c in range(3)])
    return order[0][2] == colour


MISS_MAGIX = [
    *(typed, typed_with_history, typed_helper, second_largest, solves, by_norm, interpolates),
    *(single_floats, counts_history, mean_of_history, loops_over_a_set, long_list, with_a_heap),
    *(with_a_queue, with_texts, rare_mathematics, percentiles, sorts_by_a_key),
]

# Fashion, for `play`.

typed_card = without_source(
    "def typed_card(view, colour):\n"
    "    return view.hand[colour] + view.points[colour] / 4 + 3 * (colour == view.colour)"
)


def counts_the_row(view, colour):
    return np.bincount(np.array(list(view.row) + [4]))[colour] + view.hand[colour] / 8  # noqa: RUF005


def ranks_the_points(view, colour):
    return np.array(view.points).argsort().argsort()[colour] + view.hand[colour]


def convolves(view, colour):
    return np.convolve(np.array(view.hand) * 1.0, np.array([0.25, 0.5, 0.25]))[colour + 1]


FASHION = [typed_card, counts_the_row, ranks_the_points, convolves]
