"""A game with a choice, and a yes or no that hangs on the best option."""

from simlab.kit import Game, choice, private, public, yes_or_no

GOODS = ["fish", "salt", "wool", "wine"]


class Market(Game):
    players = range(2, 5)
    offer = public([0] * 4)
    coins = private(0)
    is_rich = private(False)
    shop = yes_or_no()
    stall = choice(GOODS)
    term_words = {"coins": "purse", "is_rich": ("you are poor", "you are rich")}  # noqa: RUF012

    def run(self):
        for _ in range(6):
            for seat in self.seats:
                self.offer = [self.roll(20) - 1 for _ in GOODS]
                self.coins[seat] += self.roll(2) - 1
                self.is_rich[seat] = self.roll(2) == 1
                if self.coins[seat] and any(self.offer) and self.shop(seat):
                    self.score[seat] += self.offer[self.stall(seat, [n > 0 for n in self.offer])]
                    self.coins[seat] -= 1
            self.end_round()


@Market.shop
def picky(view):
    return min([n if n else 99 for n in view.offer]) >= 6


@Market.stall
def smallest(view, good):
    return -view.offer[good]


@Market.stall
def largest(view, good):
    return view.offer[good]


@Market.shop
def when_rich(view):
    return view.is_rich


@Market.shop(compiled=False)
def in_python(view):
    return view.coins >= 2
