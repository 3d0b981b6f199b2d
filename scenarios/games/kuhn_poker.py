"""Kuhn poker: private cards, scores of either sign, and strategies that bluff by chance."""

from simlab.kit import Game, hidden, measure, private, public, yes_or_no

JACK, QUEEN, KING = range(3)


class KuhnPoker(Game):
    """One card each from a jack, a queen and a king. Both pay one chip, and may bet one more."""

    players = 2
    objective = "score"  # chips count, not how often one wins

    deck = hidden([1, 1, 1])
    card = private(0, names=["jack", "queen", "king"])
    stake = public(1, per_seat=True)
    showdowns = measure()

    bet = yes_or_no()
    call = yes_or_no()

    def run(self):
        for seat in self.seats:
            self.card[seat] = self.draw(self.deck)
        winner = self.betting()
        loser = 1 - winner
        self.score[winner] = self.stake[loser]
        self.score[loser] = -self.stake[loser]

    def betting(self):
        """Returns the winner."""
        for seat in self.seats:
            if self.bet(seat):
                self.stake[seat] += 1
                if not self.call(1 - seat):
                    return seat
                self.stake[1 - seat] += 1
                break
        self.showdowns += 1
        return self.card.index(max(self.card))

    # Whole players, so that a scenario can name both decisions at once.
    presets = {
        "honest": {"bet": "with_king", "call": "with_king"},
        "equilibrium": {"bet": "balanced", "call": "balanced"},
        "maniac": {"bet": "always", "call": "always"},
    }


@KuhnPoker.bet
@KuhnPoker.call
def with_king(view):
    """Only with the best card."""
    return view.card == KING


@KuhnPoker.bet
@KuhnPoker.call
def always(view):
    """Whatever the card."""
    return True


@KuhnPoker.bet(name="balanced")
def balanced_bet(view, bluff=0.2):
    """Kuhn's equilibrium, for any `bluff` from 0 to 1/3. A number is the chance of a yes."""
    chances = (bluff, 0, 3 * bluff) if view.seat == 1 else (1 / 3, 0, 1)
    return chances[view.card]


@KuhnPoker.call(name="balanced")
def balanced_call(view, bluff=0.2):
    """Kuhn's equilibrium, with the same `bluff` as the bet."""
    chances = (0, bluff + 1 / 3, 1) if view.seat == 1 else (0, 1 / 3, 1)
    return chances[view.card]
