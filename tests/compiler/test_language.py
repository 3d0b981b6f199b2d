"""Corners of Python: compiled code gives Python's value, stops, or is left to Python."""

import functools
import itertools
import math
import operator
from collections import namedtuple
from dataclasses import dataclass, field

import numpy as np
import pytest

from simlab.compiler.refusal import Refusal
from tests.compiler.lanes import Stop, assert_agrees, in_lanes, name_of, refusal_of

Card = namedtuple("Card", "suit rank")
DECK = [Card(suit, rank) for suit in range(4) for rank in range(4)]
ROWS = [[n, n * n] for n in range(16)]
MIXED = [1, 0.5] * 8
SEEN, KEPT = set(), {}


def stable_sort(a, b, c):
    cards = [((n * (a + 1) + b) % 3, n) for n in range(20)]
    cards.sort(key=lambda card: card[0], reverse=c < 0)
    return cards


def comprehension_in_and_after_a_branch(a, b, c):
    if a > 1:
        b = sum([c * a for c in range(b)])
    return [c + b for c in range(3)], c


def starred(a, b, c):
    def helper(a, *rest, scale=0.5):
        return (a + sum(rest)) * scale

    first, second, *rest = [a, b, c, *range(b)]
    return first, second, rest, helper(a), helper(a, b, *(c, 1), scale=3)


def half_among_whole_numbers(a, b, c):
    counts = [0, 0, 0, 0]
    counts[a] += 0.5
    return counts


def lists_made_in_branches(a, b, c):
    if c > 0:
        first = second = [a]
        third = [[b], [c]]
    else:
        first, second = [b], [b]
        third = [first, first]
    first.append(1)
    third[0].append(2)
    second *= 2
    return first, second, third


def removes_one_while_looping(a, b, c):
    cards = [1, b, a, 2]
    for card in cards:
        if card == a:
            cards.remove(card)
            break
    del cards[:c]
    cards[a:b] = [7, 8]
    cards[c:] = [9]
    return cards


def total_that_starts_far_below_zero(a, b, c):
    total = -70000
    for turn in range(b * 3):
        total -= turn + a
    return total


def queue_that_shifts_in_a_loop(a, b, c):
    queue, turn = [0] * 20, 0
    while turn < b * 5:
        turn += 1
        queue.insert(0, queue.pop() + turn * c)
    return queue


def list_that_is_replaced_in_some_turns(a, b, c):
    cards = [c]
    while b:
        b -= 1
        if (a + b) % 3:
            cards = [*cards, b, a]
    return cards


def handlers(a, b, c):
    step = 0
    try:
        try:
            step = [1, 2, 3][b]
            step += 10 // a
            step += int(math.inf if c == 4 else 1)
        except IndexError:
            step = 100 // c
        except ArithmeticError:
            step += 1000
        else:
            step += 7 % (c + 1)
    except ZeroDivisionError:
        step = -step
    return step


def kinds_of_error(a, b, c):
    found = []
    for attempt in (
        lambda: math.pow(a, c),
        lambda: math.exp(b * 200),
        lambda: math.log(c * math.inf),
        lambda: math.sin(a * 1e308),
        lambda: (b * 1e200) ** 2,
        lambda: a * 1e308 % 3,
        lambda: math.floor(a * 1e308 * 0 + (b * 1e308 if b > 1 else 0)),
    ):
        try:
            found.append(attempt())
        except OverflowError:
            found.append(-1)
        except ValueError:
            found.append(-2)
    return found


def closures_in_a_list(a, b, c):
    def adders(start):
        return [lambda x: x + start, lambda x: x * start]

    return [add(c) for add in adders(a + b)]


def dicts_and_sets(a, b, c):
    groups, seen = {}, {a}
    for number in a, b, c, 1:
        groups.setdefault(number % 2, []).append(number)
    other = seen
    seen |= {b, c}
    return groups.pop(0, None), list(groups.items()), sorted(other), seen == {0, 1}


@dataclass
class Offer:
    price: int
    count: int = 2

    @property
    def cost(self):
        return self.price * self.count


AGREEING = [
    stable_sort,
    comprehension_in_and_after_a_branch,
    starred,
    half_among_whole_numbers,
    lists_made_in_branches,
    removes_one_while_looping,
    total_that_starts_far_below_zero,
    queue_that_shifts_in_a_loop,
    list_that_is_replaced_in_some_turns,
    handlers,
    kinds_of_error,
    closures_in_a_list,
    dicts_and_sets,
    lambda a, b, c: [late() for late in [lambda: n + a for n in range(3)]],  # noqa: B023
    lambda a, b, c: math.hypot(3 * c, 4 * c),
    lambda a, b, c: (((20261222 + a) * 2654435761 + b) % 3, (3 ** (32 + b) + a) % 7, c >> 67 + a),
    lambda a, b, c: (c**b, (-1) ** (b * 51), 2**c, c**3, (a + 0.5) ** c, 10 ** (b * 9) * 0.5 > 9),
    lambda a, b, c: a**c,
    lambda a, b, c: (DECK[a * 4 + b % 4].rank, ROWS[b + a] == [2, 4], ROWS[c] + [1], MIXED[b] * 3),
    lambda a, b, c: ((a > 1) is True, (a or None) is None, isinstance(c / 2, float), [a] == (a,)),
    lambda a, b, c: (round(c / 8, 2), round(b * 25, -1), round(c / 2), divmod(c, -1.5), -0.0 % 2),
    lambda a, b, c: (list(itertools.combinations([a, b, c], 2)), list(itertools.chain([a], [b]))),
    lambda a, b, c: list(itertools.product(iter([a, b]), (x for x in (c, 1)))),
    lambda a, b, c: functools.reduce(operator.mul, map(operator.add, range(b), [a, c, 1])),
    lambda a, b, c: (Offer(a).cost, max([Offer(b, c), Offer(a)], key=lambda o: o.cost).price),
    lambda a, b, c: [a] + (b,) if c > 0 else 0,
]


@pytest.mark.parametrize("function", AGREEING, ids=name_of)
def test_python_means_the_same_compiled(function):
    assert assert_agrees(function) >= 48


def the_same_object(a, b, c):
    offers = [Offer(a), Offer(b)]
    best = max(offers, key=lambda offer: offer.price)
    return [offer is best for offer in offers]


def zip_used_twice(a, b, c):
    pairs = zip([a, b], [b, c], strict=True)
    return list(pairs), list(pairs)


def generator_used_in_each_turn(a, b, c):
    numbers, counts = (x for x in (a, b)), [0] * 20
    for turn in range(20):
        for _ in numbers:
            counts[turn] = 1
    return counts


def grows_before_enumerate_is_used(a, b, c):
    cards = [a, b]
    pairs = enumerate(cards)
    cards.append(c)
    return list(pairs)


def grows_under_enumerate(a, b, c):
    cards = [a, b]
    for at, card in enumerate(cards):
        if card == 5 and at < 2:
            cards.append(card)
    return at


def last_digits_of_what_may_be_a_float(a, b, c):
    x = a if c else 0.5
    return (x * 2**60 + 1) - x * 2**60


def index_that_is_a_float_elsewhere(a, b, c):
    at = a if c > 0 else 0.5
    return [5, 6, 7, 8][at] if c > 0 else at


def object_that_changes(a, b, c):
    offer = Offer(a)
    offer.price += 1
    return offer.cost


@dataclass
class Basket:
    offers: list = field(default_factory=list)


def raises_again(a, b, c):
    try:
        try:
            return 1 / a
        except ArithmeticError:
            raise
    except ZeroDivisionError:
        return 0


@pytest.mark.parametrize(
    "function",
    [
        the_same_object,
        zip_used_twice,
        generator_used_in_each_turn,
        grows_under_enumerate,
        grows_before_enumerate_is_used,
        lambda a, b, c: range(a) == (0, 1),
        last_digits_of_what_may_be_a_float,
        index_that_is_a_float_elsewhere,
        object_that_changes,
        raises_again,
        lambda a, b, c: (3 ** (40 + a) + b) % 3,
        lambda a, b, c: 2**53 + a == 2.0**53,
        lambda a, b, c: abs(c**0.5),
        lambda a, b, c: {a: 1} == {1: 1},
        lambda a, b, c: len(Basket().offers),
        lambda a, b, c: max({a, b, c}, key=lambda number: number % 2),
        lambda a, b, c: [1, 1, a].index(1, 1),
        lambda a, b, c: getattr(Offer(a), "colour", 0),
    ],
    ids=name_of,
)
def test_what_lanes_would_get_wrong_is_left_to_python(function):
    assert refusal_of(function).place[0] == __file__


def counter():
    calls = 0

    def count(a, b, c):
        nonlocal calls
        calls += 1
        return calls

    return count


def in_a_default_list(a, b, c, past=[]):  # noqa: B006
    past += [a]
    return len(past)


def in_a_default_array(a, b, c, sums=np.zeros(2)):  # noqa: B008
    sums += a
    return sums


def in_a_long_list(a, b, c):
    ROWS[a][0] = b


def in_a_set(a, b, c, seen=SEEN):
    seen |= {1}


@pytest.mark.parametrize(
    "function",
    [
        counter(),
        in_a_default_list,
        in_a_default_array,
        in_a_long_list,
        in_a_set,
        lambda a, b, c: SEEN.add(a),
        lambda a, b, c: KEPT.setdefault(a, b),
        lambda a, b, c: ROWS.sort(),
    ],
    ids=name_of,
)
def test_nothing_may_be_kept_between_calls(function):
    with pytest.raises(Refusal, match="nothing may be kept between calls") as caught:
        in_lanes(function)
    assert caught.value.is_mistake and not SEEN and not KEPT


@pytest.mark.parametrize(
    "function",
    [
        lambda a, b, c: (2**62 + a) * 2 % 3,
        lambda a, b, c: 2**63 - 2 + a,
        lambda a, b, c: a << 60 + b,
        lambda a, b, c: int(a * 1e19),
        lambda a, b, c: math.factorial(b * 5),
    ],
    ids=name_of,
)
def test_a_number_past_64_bits_stops_at_its_line(function):
    with pytest.raises(Stop, match="64 bits") as caught:
        in_lanes(function)
    assert caught.value.args[0].place == (__file__, function.__code__.co_firstlineno)
