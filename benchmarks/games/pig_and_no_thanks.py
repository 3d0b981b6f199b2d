"""Pig and No Thanks! in the words that their targets were set for.

Those of scenarios/games/ are put differently and count more, which changes their speed.
"""

from simlab.kit import Game, hidden, measure, private, public, yes_or_no


class Pig(Game):
    """Roll as often as you dare. A 1 loses the turn's points."""

    class Rules:
        goal: int = 100

    players = range(2, 6)
    pot = public(0)
    busts = measure()
    hold = yes_or_no()

    def run(self):
        while True:
            for seat in self.seats:
                self.take_turn(seat)
                if self.score[seat] >= self.rules.goal:
                    return

    def take_turn(self, seat):
        self.pot = 0
        while True:
            face = self.roll(6)
            if face == 1:
                self.busts += 1
                return
            self.pot += face
            if self.score[seat] + self.pot >= self.rules.goal or self.hold(seat):
                self.score[seat] += self.pot
                return


@Pig.hold
def hold_at(view, limit=20):
    return view.pot >= limit


class NoThanks(Game):
    """Take the card, or pay a chip to pass it on. Only the lowest card of a run counts."""

    players = range(3, 6)
    deck = hidden([1] * 33)
    card = public(0)
    pot = public(0)
    owns = public([0] * 33, per_seat=True)
    chips = private(11)
    take = yes_or_no()

    def run(self):
        seat = 0
        for _ in range(24):
            self.card = self.draw(self.deck)
            self.pot = 0
            while self.chips[seat] > 0 and not self.take(seat):
                self.chips[seat] -= 1
                self.pot += 1
                seat = (seat + 1) % self.players
            self.chips[seat] += self.pot
            self.owns[seat][self.card] = 1
        for seat in self.seats:
            self.score[seat] = -self.chips[seat]
            for card in range(33):
                if self.owns[seat][card] and (card == 0 or not self.owns[seat][card - 1]):
                    self.score[seat] += card + 3

    def standing(self, seat):
        return -self.score[seat]


@NoThanks.take
def when_cheap(view, price=10):
    return view.card + 3 - view.pot <= price
