"""A small trick-taking game: hands of single cards, following suit, and a tie-break."""

from simlab.kit import Game, choice, hidden, measure, private, public

SUITS = ("clubs", "diamonds", "hearts", "spades")
RANKS = ("9", "10", "jack", "queen", "king", "ace")
CARDS = len(SUITS) * len(RANKS)
SPADES = 3


class Tricks(Game):
    """Follow suit if you can. Most tricks win, and among equals whoever took one last."""

    class Rules:
        hand: int = 5
        trumps: bool = True  # spades

    players = range(2, 5)
    deck = hidden([1] * CARDS)
    holds = private([False] * CARDS)
    trick = public([], most=4)  # the cards on the table, the leader's first
    last_won = public(0, per_seat=True)  # the number of a player's latest trick
    trumped = measure()
    card = choice([f"{rank} of {suit}" for suit in SUITS for rank in RANKS])

    def run(self):
        for seat in self.seats:
            for _ in range(self.rules.hand):
                self.holds[seat][self.draw(self.deck)] = True
        leader = 0
        for number in range(1, self.rules.hand + 1):
            leader = self.play_trick(leader)
            self.score[leader] += 1
            self.last_won[leader] = number
            self.end_round()

    def play_trick(self, leader):
        """Returns who takes it."""
        self.trick.clear()
        for turn in self.seats:
            seat = (leader + turn) % self.players
            card = self.card(seat, legal=self.playable(seat))
            self.holds[seat][card] = False
            self.trick.append(card)
        best = max(self.trick, key=lambda card: strength(card, self.trick[0], self.rules))
        self.trumped += suit(best) != suit(self.trick[0])
        return (leader + self.trick.index(best)) % self.players

    def playable(self, seat):
        holds = self.holds[seat]
        led = suit(self.trick[0]) if self.trick else -1
        follows = [holds[card] and suit(card) == led for card in range(CARDS)]
        return follows if any(follows) else holds

    def standing(self, seat):
        return self.score[seat], self.last_won[seat]


def suit(card):
    return card // len(RANKS)


def rank(card):
    return card % len(RANKS)


def strength(card, lead, rules):
    if rules.trumps and suit(card) == SPADES:
        return 20 + rank(card)
    return 10 + rank(card) if suit(card) == suit(lead) else 0


@Tricks.card
def highest(view, card):
    """The highest rank."""
    return rank(card)


@Tricks.card
def thrifty(view, card):
    """Lead high. Then beat the table as cheaply as possible, or else throw the lowest card."""
    if not view.trick:
        return rank(card)
    lead, rules = view.trick[0], view.rules
    beats = strength(card, lead, rules) > max(strength(each, lead, rules) for each in view.trick)
    return 100 * beats - strength(card, card, rules)
