"""Tiny games whose best play is known."""

from simlab.kit import Game, choice, hidden, private, public, yes_or_no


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
