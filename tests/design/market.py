"""Games whose answers can be worked out exactly."""

from simlab.kit import Game, choice, measure, one_of, one_seat, public, yes_or_no

POINTS = {"dragon": 4, "apple": 1, "pebble": 0, "crown": 0}
ROUNDS, CLEAR_LEAD = 3, 4


class Market(Game):
    """A dragon is overpowered and a pebble useless. Only a winner gets a crown: it does nothing."""

    players = 2
    bought = measure(per_seat=True, by=list(POINTS))
    buy = one_of(open=True)

    def run(self):
        for _ in range(ROUNDS):
            for seat in self.seats:
                self.score[seat] += self.roll(6)
                wares = ["pebble", "apple"]
                if self.roll(2) == 1:
                    wares.append("dragon")
                self.take(seat, self.buy(seat, among=wares))
            self.end_round()
        for seat in self.seats:
            if self.score[seat] >= self.score[1 - seat] + CLEAR_LEAD:
                self.take(seat, self.buy(seat, among=["crown", "pebble"]))

    def take(self, seat, ware):
        self.score[seat] += POINTS[ware]
        self.bought[seat][ware] += 1


class ScoredMarket(Market):
    objective = "score"


@Market.buy
def keen(view, ware):
    return POINTS[ware] + (ware == "crown")


class Signs(Game):
    """Each kind of decision, with a count of its answers."""

    players = 3
    shown = measure(per_seat=True, by=["rock", "paper", "scissors"])
    agreed = measure(per_seat=True)
    pointed = measure(per_seat=True, by=[0, 1, 2])
    bid = measure(per_seat=True, by=[5, 10, 20])
    forced = public(0)
    show = choice(["rock", "paper", "scissors"])
    agree = yes_or_no()
    point = one_seat()
    offer = one_of()

    def run(self):
        for seat in self.seats:
            self.forced = self.roll(4) == 1
            sign = self.show(seat, legal=[True, not self.forced, not self.forced])
            self.shown[seat][sign] += 1
            self.agreed[seat] += self.agree(seat)
            self.pointed[seat][self.point(seat, among=list(self.seats))] += 1
            _, amount = self.offer(seat, among=[("bid", 5), ("bid", 10), ("bid", 20)])
            self.bid[seat][amount] += 1
            self.score[seat] = self.roll(6)


@Signs.show
def shuns_rock(view, sign):
    return sign != 0


class Climb(Game):
    """All win if their dice reach the top before the days run out."""

    class Rules:
        top: int = 20
        days: int = 10
        stride: int = 1

    players = range(1, 3)
    objective = "together"
    height = public(0)
    sixes = measure()

    def run(self):
        for _ in range(self.rules.days):
            face = self.roll(6)
            self.sixes += face == 6
            self.height += face
            self.end_round()
            if self.is_won():
                break
        self.score = [(self.height - 22) * self.rules.stride] * self.players

    def is_won(self):
        return self.height >= self.rules.top


class Ladder(Game):
    """Each day, choose the die that has more faces. It changes sides, in plain sight."""

    class Rules:
        top: int = 14

    players = 1
    objective = "together"
    height = public(0)
    is_left = public(False)
    take_left = yes_or_no()

    def run(self):
        for _ in range(4):
            self.is_left = self.roll(2) == 1
            self.height += self.roll(6 if self.take_left(0) == self.is_left else 2)
            self.end_round()

    def is_won(self):
        return self.height >= self.rules.top


class Lottery(Game):
    """Its scores take far more values than a histogram has bins."""

    players = 1

    def run(self):
        self.score[0] = self.roll(100) * 100 + self.roll(100) - 3101
