"""A game that does little but sort a hand."""

from simlab.kit import Game, choice, hidden, private

HAND = 26


class Sorting(Game):
    players = 2
    deck = hidden([HAND] * 13)
    hand = private([0] * HAND)
    take = choice(3)

    def run(self):
        for seat in self.seats:
            for place in range(HAND):
                self.hand[seat][place] = self.draw(self.deck)
            self.hand[seat] = sorted(self.hand[seat])
            self.score[seat] = self.hand[seat][self.take(seat)]


@Sorting.take
def by_suit(view, option):
    return sorted(view.hand, key=lambda card: card % 4)[option]
