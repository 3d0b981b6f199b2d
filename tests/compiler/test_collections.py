"""Enums, counters and queues give Python's values."""

from collections import Counter, deque
from dataclasses import dataclass
from enum import Enum, IntEnum

import pytest

from tests.compiler.lanes import assert_agrees, name_of


class Suit(Enum):
    CLUBS, HEARTS, SPADES = 0, 1, 2


class Rank(IntEnum):
    LOW, MIDDLE, HIGH = 1, 2, 5


@dataclass(frozen=True, order=True)
class Card:
    cost: int
    name: str

    def is_dear(self, coins):
        return self.cost > coins


CARDS = [Card(3, "silver"), Card(0, "copper"), Card(6, "gold"), Card(3, "village")]
TALLY = Counter({1: 4})
WORTH = {Suit.CLUBS: 4, Suit.HEARTS: -1}


def counts(a, b, c):
    seen = Counter([a, b, 1, a])
    seen[c] += 2
    seen.update([b])
    return seen[a], seen[7], len(seen), max(seen.values()), seen.total(), seen.most_common(1)[0]


def counts_cards(a, b, c):
    seen = Counter(card.cost for card in (CARDS[a], CARDS[b % 4], CARDS[0]))
    return sorted(seen.items())


def queues(a, b, c):
    row = deque([a, b])
    row.append(c)
    row.appendleft(7)
    row.rotate(a)
    return row.popleft(), row.pop(), list(row), len(row), row[0]


def keeps_the_last(a, b, c):
    last = deque(maxlen=2)
    for number in range(a + 1):
        last.append(number * c)
    return list(last)


def copies(a, b, c):
    first = {1: a, 2: b}
    second = first.copy()
    second[1] += c
    return first[1], second[1], second[2]


@pytest.mark.parametrize(
    "function",
    [
        counts,
        counts_cards,
        queues,
        keeps_the_last,
        copies,
        lambda a, b, c: (a * 1000 + c * b).bit_count(),
        lambda a, b, c: (Suit(a).value, Suit(a) is Suit.HEARTS, Suit(a) == Suit(b % 3)),
        lambda a, b, c: (Rank(b) + c, Rank(b) > Rank.LOW, Rank(b).name == "HIGH"),
        lambda a, b, c: TALLY[a],
        lambda a, b, c: WORTH.get(Suit(a % 3), c),
        lambda a, b, c: (CARDS[a].is_dear(b), CARDS[a] < CARDS[b % 4], CARDS[a].name[0] == "g"),
        lambda a, b, c: CARDS.index(max(CARDS[a], CARDS[b % 4], key=lambda card: card.cost)),
        lambda a, b, c: [card.cost for card in sorted([CARDS[a], CARDS[2], CARDS[c % 4]])],
    ],
    ids=name_of,
)
def test_it_means_the_same_compiled(function):
    assert assert_agrees(function) >= 48
