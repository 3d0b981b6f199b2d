"""Tiny games whose best play is known."""

from typing import ClassVar

from simlab.kit import Game, choice, hidden, history, private, public, yes_or_no


class Doors(Game):
    """Open the door with most behind it, and then say whether a coin that you saw showed heads."""

    class Rules:
        faces: int = 4

    players = range(1, 3)
    objective = "score"
    prizes = public([0, 0, 0])
    coin = private(0)
    secret = hidden(0)
    opened = public([], most=2)
    door = choice(3)
    heads = yes_or_no()
    guess = choice(2)

    def run(self):
        for seat in self.seats:
            self.prizes = [self.roll(self.rules.faces) for _ in range(3)]
            self.coin[seat], self.secret = self.roll(2) - 1, self.roll(2) - 1
            door = self.door(seat, legal=[each not in self.opened for each in range(3)])
            self.opened.append(door)
            self.score[seat] += self.prizes[door] == max(self.prizes)
            self.score[seat] += self.heads(seat) == self.coin[seat]
            self.score[seat] += self.guess(seat) == self.secret


class Hands(Game):
    """Rock, paper, scissors."""

    players = 2
    show = choice(["rock", "paper", "scissors"])

    def run(self):
        first, second = [self.show(seat) for seat in self.seats]
        self.score = [(first - second) % 3 == 1, (second - first) % 3 == 1]


@Hands.show(mixed=True)
def rocky(view, hand):
    return 2 if hand == 0 else 1


@Hands.show(compiled=False)
def only_rock(view, hand):
    return hand == 0


class Bazaar(Game):
    """It has every kind of field, and options that are places, pairs and sets of things."""

    players = range(2, 4)
    stall = public([0] * 4)  # the ware that each sells
    price = public([0] * 4)
    stock = public([3] * 5, per_seat=True)  # of each ware
    purse = private(300)
    dice = private([1] * 3)
    is_open = public([True] * 4)
    bought = public([], per_seat=True, most=3)
    rumour = hidden(0)
    history = history("price", "bought", "is_open", "score")
    buy = choice(5)  # at a stall, or nothing
    keep = choice(8)
    haggle = yes_or_no()
    presets: ClassVar = {"thrifty": {"buy": "cheapest", "haggle": "mostly"}}

    def run(self):
        for _ in range(3):
            self.stall = [self.roll(5) - 1 for _ in range(4)]
            self.price = [self.roll(200) for _ in range(4)]
            self.is_open, self.rumour = [self.roll(4) > 1 for _ in range(4)], self.roll(9)
            for seat in self.seats:
                kept = self.keep(seat)
                for die in range(3):
                    if not kept >> die & 1:
                        self.dice[seat][die] = self.roll(6)
                stall = self.buy(seat, legal=[*self.is_open, True])
                if stall < 4:
                    self.purse[seat] -= self.price[stall] - 10 * self.haggle(seat)
                    self.stock[seat][self.stall[stall]] += self.roll(2)
                    self.bought[seat].append(self.stall[stall])
                self.score[seat] = max(self.stock[seat]) + sum(self.dice[seat])
                self.score[seat] -= 9 * (self.purse[seat] < 0)
            self.end_round()


@Bazaar.buy
def cheapest(view, stall, most=120):
    return -most if stall == 4 else -view.price[stall] / 1.1


@Bazaar.haggle
def mostly(view):
    return 0.8
