"""Python as users write it: compiled, it gives Python's answer or stops, never another answer."""

import math
from collections import namedtuple

import numpy as np
import pytest

from simlab.errors import StrategyError
from simlab.games import fashion, miss_magix
from simlab.games.miss_magix.strategies import proportional
from tests.engine.support import (
    FASHION,
    MISS_MAGIX,
    assert_same_counts,
    match_of,
    play,
    player,
    strategy_for,
)

WEIGHTS = [1.5, 2, 3]
BY_PARITY = [[1, 2, 3], [3, 2, 1]]
ARRAY = np.array([0.5, 2.0, 3.0])
LATE = 40  # a round
TASTE = namedtuple("Taste", "crowds cards")(1, 2.5)


def probed(function):
    """A strategy whose choice turns on the ninth digit of the function's rating."""

    def probe(view, colour):
        return math.sin(function(view, colour) * 1e6 + colour) // 0.25

    return probe


def match_with(function, **options):
    user = player(MISS_MAGIX, strategy_for(miss_magix.strategy, function))
    lineup = [player(MISS_MAGIX, "random")] * 2 + [user]
    return match_of(MISS_MAGIX, lineup, rotate=False, **options)


def assert_plays_as_in_python(function):
    """`play` holds that compiled code really is played in lanes."""
    assert_same_counts(*(play(match_with(function, compiled=c), 5) for c in (True, False)))


def mix(terms):
    """Each term gets a weight of its own, so that two mistakes cannot cancel."""
    total = 0.0
    for index, term in enumerate(terms):
        total += term * math.sqrt(index + 2)
    return total


def scaled(x, by=2, *, plus=3):
    return x * by + plus


def unless_given(x, y=None):
    return x if y is None else x + y


def loops(view, colour):
    steps, n = 0, view.stack[colour] + 1
    while n != 1:
        n, steps = n // 2 if n % 2 == 0 else 3 * n + 1, steps + 1
    latest = -1
    for past in reversed(view.history):
        if past.display[colour] > 1:
            latest = past.me.score
            break
    terms = [
        steps,
        latest,
        sum(rival.score for rival in view.rivals if not rival.banned[colour]),
        int(any(rival.banned[colour] for rival in view.rivals)),
        sum([past.display[colour] for past in view.history[-3:]]),
        max([a * b for a, b in zip(view.display, view.stack)]),  # noqa: B905
        view.history[-1].rivals[-1].colour if view.history else 7,
    ]
    return mix(terms)


def containers(view, colour):
    thirds, counts = [0.0] * 3, np.zeros(3)
    for other in range(3):
        thirds[other] += view.display[other] / 3
    for past in view.history:
        counts[past.rivals[0].colour] += 1
    terms = [
        thirds[colour],
        counts[colour],
        {0: 1.0, 1: 2.5, 2: 0.5}[colour],
        WEIGHTS[colour] + BY_PARITY[view.round % 2][colour] * TASTE.cards,
        (np.array(view.display) * ARRAY)[colour - 1],
        np.array([rival.score / 3 for rival in view.rivals]).mean(),
        np.array([[a * b / 7 for a in view.display] for b in view.stack])[colour, 1],
        float(sorted(view.display)[colour] + len(set(view.stack))),
        float(view.display.index(max(view.display)) + (view.stack[colour] in (1, 2, 5))),
    ]
    return mix(terms)


def choices(view, colour):
    def plenty(other):
        return view.stack[other] % 3

    terms = [
        max(view.rivals, key=lambda rival: rival.score).seat,
        max(miss_magix.COLOURS, key=lambda colour: view.display[colour] - view.stack[colour] / 2),
        min(range(3), key=plenty),
        min((rival.score for rival in view.rivals if rival.banned[colour]), default=-1),
        max([c for c in range(3) if view.display[c] > 2], key=lambda c: c - colour, default=5),
        view.display.count(1) + list(view.stack).count(colour),
        len({rival.score for rival in view.rivals}),
        sum(list(view.display)[:colour]) + np.array(view.display).argmax(),
    ]
    return mix(terms)


def arithmetic(view, colour):
    pile, behind = view.display[colour], view.lead - colour
    terms = [
        (pile + 1) ** -1 + 2**-pile + pow(3, -pile) + sum([2**-n for n in view.display]),
        float(view.stack[colour] * 100 * 100 * 100 * 100 % 9973),
        float(behind // 2 + behind % 3 + int(behind / 2) + round(pile / 2) + behind**3),
        float((pile > 0) + (pile > 1) - (view.stack[colour] > 3) + sum(view.banned)),
        math.log(pile + 1) + math.exp(behind / 4) + math.sqrt(pile) + math.floor(behind / 3),
        (pile and view.stack[colour] / 3) or 0.25,
    ]
    return mix(terms)


def helpers(view, colour, *, fear=0.5, depth: int = 2, order=(2, 0, 1), mood="bold", cap=None):
    def pile(other, times=2):
        return view.display[other] * times

    try:
        rarity = 1 / view.display[colour]
    except Exception:
        rarity = 7.0
    terms = [
        float(scaled(pile(colour)) + scaled(colour, plus=pile(depth, 3)) + scaled(by=5, x=colour)),
        float(unless_given(colour) + unless_given(colour, y=order[colour])),
        proportional(view, colour) + proportional(view, colour, power=-fear),
        fear if mood == "bold" and cap is None else 0.0,
        rarity,
    ]
    return mix(terms)


@pytest.mark.parametrize("function", [loops, containers, choices, arithmetic, helpers])
def test_everyday_python_means_the_same_compiled(function):
    assert_plays_as_in_python(probed(function))


def shy(view, colour, small=True, late: bool = False):
    pile = view.stack[colour] if late else view.display[colour]
    return -pile if small else pile


@pytest.mark.parametrize("given", [{}, {"small": False}, {"late": True}])
def test_true_and_false_are_parameters_too(given):
    lineup = [player(MISS_MAGIX, (strategy_for(miss_magix.strategy, shy), given))] * 2
    assert_same_counts(*(play(match_of(MISS_MAGIX, lineup, compiled=c), 4) for c in (True, False)))


def follows(view, colour):
    return (
        (colour in view.row)
        + list(view.row).count(colour) / 8
        + (colour not in view.rivals[0].cards) / 2
    )


def test_a_view_can_be_asked_whether_it_has_a_field():
    def flexible(view, colour):
        known = [hasattr(view, name) for name in ("display", "lead", "bonus")]
        piles = getattr(view, "display", (0, 0, 0))
        return mix([*known, piles[colour], getattr(view.rivals[0], "bonus", colour)])

    assert_plays_as_in_python(probed(flexible))


def test_a_colour_can_be_looked_for_in_a_row():
    lineup = [player(FASHION, strategy_for(fashion.play, follows), "leader", "fixed")] * 3
    assert_same_counts(*(play(match_of(FASHION, lineup, compiled=c), 3) for c in (True, False)))


def fractions_in_a_list_of_whole_numbers(view, colour):
    thirds = [0, 0, 0]
    thirds[colour] += view.display[colour] / 3
    return thirds[colour]


def keyword_for_an_inner_function(view, colour):
    def pile(other, times=2):
        return view.display[other] * times

    return pile(colour, times=3) + 0.5


def past_64_bits(view, colour):
    product = 1
    for _ in range(30):
        product *= view.display[colour] + 3
    return product


def shifted_past_64_bits(view, colour):
    return 1 << view.stack[colour] * 10


def inverted_flag(view, colour):
    return ~view.rivals[0].banned[colour] + 0.5


def rounded_in_decimal(view, colour):
    return round(2.675 * colour, 2)


def fraction_in_a_set(view, colour):
    return (view.display[colour] / 2 in {0, 1, 2}) + 0.5


@pytest.mark.parametrize(
    "function",
    [
        fractions_in_a_list_of_whole_numbers,
        keyword_for_an_inner_function,
        inverted_flag,
        rounded_in_decimal,
        fraction_in_a_set,
    ],
)
def test_what_earlier_releases_refused_gives_pythons_value(function):
    assert_plays_as_in_python(probed(function))


@pytest.mark.parametrize("function", [past_64_bits, shifted_past_64_bits])
def test_a_number_past_64_bits_stops_the_run(function):
    assert play(match_with(function, compiled=False), 2)["deals"].any()
    problem = rf"(?s)strategy {function.__name__} .*line \d+.*64 bits.*compiled=False"
    with pytest.raises(StrategyError, match=problem):
        play(match_with(function), 64)


def colour_as_text(view, colour):
    return colour == "pink"


def colour_among_texts(view, colour):
    return colour in ("pink", "orange")


@pytest.mark.parametrize("function", [colour_as_text, colour_among_texts])
def test_a_colour_is_not_compared_with_its_name(function):
    with pytest.raises(StrategyError, match="colours are numbers"):
        play(match_with(function), 1)


def unset_on_one_path(view, colour):
    if view.display[colour] > 0 or view.round < LATE:
        worth = 5
    return worth


def no_return_on_one_path(view, colour):  # noqa: RET503
    if view.display[colour] > 0 or view.round < LATE:
        return 1


def logarithm_of_nothing(view, colour):
    return math.log(view.display[colour] + (view.round < LATE))


def hidden_square_root(view, colour):
    return max(0.0, math.sqrt(LATE - view.round))


def exponential_overflow(view, colour):
    return 1 / (1 + math.exp(710 - LATE + view.round))


@pytest.mark.parametrize(
    ("function", "problem"),
    [
        (unset_on_one_path, "UnboundLocalError"),
        (no_return_on_one_path, "returned None"),
        (logarithm_of_nothing, "ValueError"),
        (hidden_square_root, "ValueError"),
        (exponential_overflow, "OverflowError"),
    ],
)
def test_what_python_objects_to_stops_compiled_code_too(function, problem):
    """The fault comes late, after a harmless short game."""
    lineup = [player(MISS_MAGIX, strategy_for(miss_magix.strategy, function))] * 2
    assert play(match_of(MISS_MAGIX, lineup, {"max_rounds": 2}), 64)["deals"].all()
    with pytest.raises(StrategyError, match=rf"(?s){problem}.*round 4[01],"):
        play(match_of(MISS_MAGIX, lineup, {"deck": (60, 60, 0), "display": 1}), 64)
