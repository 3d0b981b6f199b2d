"""Fashion in slow, obvious Python, written from the rules and sharing nothing with simlab.

>>> player = Strategy(play=loyal, pick=leader, lock=fixed(6))
>>> game = play(3, Rules(), [player] * 3, random.Random(1))

Each part of a strategy is a function (game, seat, rng). Seats and colours count from 0, months
from 1. To script a game, give `Game` the cards, and answer the questions of `Game.questions`.
"""

import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass

COLOURS = (0, 1, 2, 3, 4)  # yellow, green, red, blue, pink
ROW = 5


@dataclass(frozen=True)
class Rules:
    deck: tuple[int, ...] = (12, 12, 12, 12, 12)
    months: int = 12
    points: tuple[int, ...] = (2, 1)
    one_colour_month: str = "first_only"
    deadline: str = "before_last_month"

    @property
    def cards(self):
        return [colour for colour in COLOURS for _ in range(self.deck[colour])]


def score_row(row, rules):
    """The points that each colour gains from a full row."""

    def strength(colour):
        furthest_right = max(place for place, card in enumerate(row) if card == colour)
        return row.count(colour), furthest_right

    ranking = sorted(set(row), key=strength, reverse=True)
    gains = [0 for _ in COLOURS]
    gains[ranking[0]] += rules.points[0]
    if len(ranking) > 1:
        gains[ranking[1]] += rules.points[1]
    elif rules.one_colour_month == "both":
        gains[ranking[0]] += rules.points[1]
    return gains


class Game:
    """`deck` lists the cards in nobody's hand, in the order they are turned up."""

    def __init__(self, rules: Rules, hands: list[list[int]], deck: list[int]):
        self.rules = rules
        self.seats = range(len(hands))
        self.hands = [list(hand) for hand in hands]
        self.deck = list(deck)
        self.month = 0
        self.row = []
        self.rows = []  # of finished months
        self.points = [0 for _ in COLOURS]
        self.standings = []  # the points after each finished month
        self.played = [[] for _ in self.seats]
        self.locked = [None for _ in self.seats]
        self.lock_months = [None for _ in self.seats]

    @property
    def scores(self):
        return [self.points[colour] for colour in self.locked]

    def free_colours(self):
        return [colour for colour in COLOURS if colour not in self.locked]

    def turn_order(self):
        players = len(self.seats)
        return [(self.month - 1 + turn) % players for turn in range(players)]

    def questions(self) -> Iterator[tuple[str, int]]:
        """Run the game, stopping at each decision with (question, seat).

        "lock?" may be answered with `lock`, "lock!" must be, and "play" needs `play_card`.
        """
        rules = self.rules
        for month in range(1, rules.months + 1):
            self.month = month
            if rules.deadline == "before_last_month" and month == rules.months:
                for seat in self.turn_order():
                    if self.locked[seat] is None:
                        yield "lock!", seat
            for _ in range(ROW - len(self.seats)):
                self.row.append(self.deck.pop(0))
            for seat in self.turn_order():
                if self.locked[seat] is None:
                    forced = rules.deadline == "own_turn" and month == rules.months - 1
                    yield "lock!" if forced else "lock?", seat
                yield "play", seat
            self.score_month()

    def lock(self, seat, colour):
        assert self.locked[seat] is None, "a prediction is final"
        assert colour in self.free_colours(), "that colour card is taken"
        self.locked[seat] = colour
        self.lock_months[seat] = self.month

    def play_card(self, seat, colour):
        self.hands[seat].remove(colour)
        self.played[seat].append(colour)
        self.row.append(colour)

    def score_month(self):
        assert len(self.row) == ROW
        for colour, gain in enumerate(score_row(self.row, self.rules)):
            self.points[colour] += gain
        self.standings.append(list(self.points))
        self.rows.append(self.row)
        self.row = []


def at_random(game, seat, rng):
    return rng.choice(game.hands[seat])


def loyal(game, seat, rng):
    if game.locked[seat] in game.hands[seat]:
        return game.locked[seat]
    return at_random(game, seat, rng)


def best_free(game, value, rng):
    free = game.free_colours()
    best = max(value(colour) for colour in free)
    return rng.choice([colour for colour in free if value(colour) == best])


def leader(game, seat, rng):
    return best_free(game, lambda colour: game.points[colour], rng)


def longest_suit(game, seat, rng):
    return best_free(game, game.hands[seat].count, rng)


def fixed(month):
    return lambda game, seat, rng: game.month == month


PLAYS = {"random": at_random, "loyal": loyal}
PICKS = {"leader": leader, "longest_suit": longest_suit}


@dataclass(frozen=True)
class Strategy:
    play: Callable
    pick: Callable
    lock: Callable


def play(players: int, rules: Rules, strategies: list[Strategy], rng: random.Random) -> Game:
    """Play one game with a strategy for each seat, and return it finished."""
    cards = rules.cards
    rng.shuffle(cards)
    hands = [[cards.pop() for _ in range(rules.months)] for _ in range(players)]
    game = Game(rules, hands, cards)
    for question, seat in game.questions():
        strategy = strategies[seat]
        if question == "play":
            game.play_card(seat, strategy.play(game, seat, rng))
        elif question == "lock!" or strategy.lock(game, seat, rng):
            game.lock(seat, strategy.pick(game, seat, rng))
    return game
