"""No Thanks!: a hidden deck, secret chips, a mover who varies, and a lowest score that wins."""

from simlab.kit import Game, hidden, measure, private, public, yes_or_no

LOWEST, CARDS = 3, 33
FACES = range(LOWEST, LOWEST + CARDS)


class NoThanks(Game):
    """Take the card, or pay a chip to pass it on. Only the lowest card of a run counts."""

    class Rules:
        chips: int = 11
        removed: int = 9

    players = range(3, 6)
    deck = hidden([1] * CARDS)
    card = public(0, names=FACES)  # from 0, so it shows `card + LOWEST`
    pot = public(0)
    owns = public([False] * CARDS, per_seat=True, names=FACES)
    chips = private(lambda game: game.rules.chips)
    forced_takes = measure(per_seat=True)
    take = yes_or_no()

    def run(self):
        seat = 0
        for _ in range(CARDS - self.rules.removed):
            self.card = self.draw(self.deck)
            self.pot = 0
            while self.chips[seat] > 0 and not self.take(seat):
                self.chips[seat] -= 1
                self.pot += 1
                seat = (seat + 1) % self.players
            self.forced_takes[seat] += self.chips[seat] == 0
            self.chips[seat] += self.pot
            self.owns[seat][self.card] = True
            self.end_round()
        for seat in self.seats:
            self.score[seat] = penalty(self.owns[seat]) - self.chips[seat]

    def standing(self, seat):
        return -self.score[seat]


def penalty(owns):
    return sum(c + LOWEST for c in range(CARDS) if owns[c] and (c == 0 or not owns[c - 1]))


@NoThanks.take
def when_cheap(view, price=10):
    """Take a card once its number, less the chips on it, is at most `price`."""
    return view.card + LOWEST - view.pot <= price


@NoThanks.take
def for_runs(view, price=10):
    """As `when_cheap`, but a card next to one of my own is always taken."""
    is_above = view.card > 0 and view.owns[view.card - 1]
    is_below = view.card < CARDS - 1 and view.owns[view.card + 1]
    return is_above or is_below or when_cheap(view, price)
