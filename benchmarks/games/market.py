"""Players buy from a pile of different cards. It is made to be compiled at several sizes."""

from dataclasses import dataclass

from simlab.kit import Game, choice, hidden, one_of, pile, private, public

KINDS, OPTIONS = 24, 6


@dataclass(frozen=True)
class Card:
    number: int
    points: int


CARDS = [Card(number, number % 7) for number in range(KINDS)]


class Market(Game):
    players = 2
    deck = hidden(pile(CARDS))
    hand = private(pile())
    bids = public([0] * OPTIONS, per_seat=True)
    sell = one_of()
    bid = choice(OPTIONS)
    presets = {"eager": {"sell": "dearest", "bid": "unused"}}

    def run(self):
        self.deck.shuffle()
        for _ in range(3):
            for seat in self.seats:
                self.deck.deal(self.hand[seat], 3)
                card = self.sell(seat, among=self.hand[seat])
                self.hand[seat].move(card, self.deck, under=True)
                bid = self.bid(seat, legal=[times < 2 for times in self.bids[seat]])
                self.bids[seat][bid] += 1
                self.score[seat] += card.points * (bid % 3)


@Market.sell
def dearest(view, card):
    return card.points


@Market.bid
def unused(view, option):
    return option % 3 - view.bids[option] - view.rivals[0].bids[option] / 2
