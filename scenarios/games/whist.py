"""Short whist: two partnerships, cards with a suit and a rank, and a trump that is turned up."""

from enum import Enum
from typing import NamedTuple

from pydantic import Field

from simlab.kit import Game, hidden, one_of, pile, private, public


class Suit(Enum):
    CLUBS, DIAMONDS, HEARTS, SPADES = range(4)


class Card(NamedTuple):
    rank: int  # up to 14, the ace
    suit: Suit

    @property
    def name(self):
        rank = {11: "jack", 12: "queen", 13: "king", 14: "ace"}.get(self.rank, self.rank)
        return f"{rank} of {self.suit.name.lower()}"


def pack(game):
    return [Card(rank, suit) for suit in Suit for rank in range(15 - game.rules.tricks, 15)]


class Whist(Game):
    """Follow suit if you can. The partners who take most tricks win."""

    class Rules:
        tricks: int = Field(7, ge=1, le=13, description="The cards in a hand, and in a suit.")

    players = 4
    teams = ((0, 2), (1, 3))
    deck = hidden(pile(pack))
    hand = private(pile())
    trick = public(pile())  # the leader's card is the first
    played = public(pile())
    trumps = public(0, names=[suit.name.lower() for suit in Suit])
    card = one_of()

    def run(self):
        self.deck.shuffle()
        for _ in range(self.rules.tricks):
            for seat in self.seats:
                last = self.deck.deal(self.hand[seat])
        self.hand[3].show(last)  # the dealer's last card makes trumps
        self.trumps = last.suit.value
        leader = 0
        for _ in range(self.rules.tricks):
            leader = self.play_trick(leader)
            self.say(f"Seat {leader + 1} takes the trick.")
            self.score[leader] += 1
            self.score[(leader + 2) % 4] += 1
            self.trick.move_all(self.played)
            self.end_round()

    def play_trick(self, leader):
        """Returns who takes it."""
        for turn in self.seats:
            hand = self.hand[(leader + turn) % 4]
            follows = [card for card in hand if self.trick and card.suit is self.trick[0].suit]
            hand.move(self.card((leader + turn) % 4, among=follows or hand), self.trick)
        return (leader + winning(self.trick, Suit(self.trumps))) % 4


def strength(card, led, trumps):
    return card.rank + (40 if card.suit is trumps else 20 if card.suit is led else 0)


def winning(trick, trumps):
    """The place in the trick of its best card."""
    strengths = [strength(card, trick[0].suit, trumps) for card in trick]
    return strengths.index(max(strengths))


@Whist.card
def highest(view, card):
    """The highest rank."""
    return card.rank


@Whist.card
def thrifty(view, card, trusts=True):
    """Lead high. Then beat the table cheaply, unless it `trusts` a partner who is winning."""
    if not view.trick:
        return card.rank
    led, trumps = view.trick[0].suit, Suit(view.trumps)
    best = winning(view.trick, trumps)
    is_safe = trusts and best == len(view.trick) - 2
    beats = strength(card, led, trumps) > strength(view.trick[best], led, trumps)
    return 100 * (beats and not is_safe) - strength(card, card.suit, trumps)
