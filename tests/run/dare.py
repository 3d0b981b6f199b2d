"""Games as a user would write them, whose results can be worked out by hand."""

from simlab.kit import Game, measure, public, yes_or_no

FACES = 6


class Dare(Game):
    """Each player rolls once, and may roll again for more. A 1 then loses the pot."""

    class Rules:
        stake: int = 1

    players = range(1, 9)
    pot = public(0)
    ones = measure()
    again = yes_or_no()

    def run(self):
        for seat in self.seats:
            self.pot = self.roll(FACES)
            self.ones += self.pot == 1
            if self.again(seat):
                face = self.roll(FACES)
                self.pot = 0 if face == 1 else self.pot + face
            self.settle(seat)
            self.end_round()

    def settle(self, seat):
        self.score[seat] = self.pot * self.rules.stake


@Dare.again
def dares(view, limit=3):
    return view.pot <= limit


class Consoled(Dare):
    class Rules:
        comfort: int = 1

    comforts = measure(per_seat=True)

    def settle(self, seat):
        self.comforts[seat] = self.pot == 0
        self.score[seat] = self.pot or self.rules.comfort


class Doubled(Dare):
    double = yes_or_no()

    def settle(self, seat):
        self.score[seat] = self.pot * (2 if self.double(seat) else 1)


@Doubled.double
def always(view):
    return True


class ForPoints(Dare):
    objective = "score"


class Debts(Game):
    class Rules:
        unit: int = 1

    players = range(1, 9)

    def run(self):
        for seat in self.seats:
            self.score[seat] = -self.roll(6) * self.rules.unit
