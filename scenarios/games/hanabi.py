"""A small Hanabi (Antoine Bauza): all win together, and each sees every hand but their own."""

from enum import Enum
from typing import NamedTuple

from simlab.kit import Game, hidden, one_of, pile, private, public


class Colour(Enum):
    RED, GREEN, BLUE = range(3)


class Card(NamedTuple):
    colour: Colour
    rank: int


COPIES = {1: 3, 2: 2, 3: 2, 4: 2, 5: 1}
DECK = {Card(colour, rank): copies for colour in Colour for rank, copies in COPIES.items()}
HAND = 4


class Hanabi(Game):
    """Build each colour from 1 to 5. A hint tells a partner all their cards of a colour or rank."""

    class Rules:
        goal: int = 12  # cards, of 15
        hints: int = 6
        fuses: int = 3

    players = range(2, 5)
    objective = "together"
    deck = hidden(pile(DECK))
    hand = private(pile(), seen_by="others")
    spent = public(pile())
    built = public([0] * len(Colour))
    hints = public(lambda game: game.rules.hints)
    fuses = public(lambda game: game.rules.fuses)
    # What each player has been told of each card, oldest first, or 0.
    told_colour = public([], per_seat=True, most=HAND, names=["?", "red", "green", "blue"])
    told_rank = public([], per_seat=True, most=HAND, names=["?"])
    move = one_of(open=True)

    def run(self):
        self.deck.shuffle()
        for seat in self.seats:
            for _ in range(HAND):
                self.take_card(seat)
        seat, last_turns = 0, self.players
        while last_turns and self.fuses and not self.is_won():
            last_turns -= not self.deck
            self.take_turn(seat)
            self.end_round()
            seat = (seat + 1) % self.players

    def is_won(self):
        return sum(self.built) >= self.rules.goal

    def take_card(self, seat):
        self.deck.deal(self.hand[seat])
        self.told_colour[seat].append(0)
        self.told_rank[seat].append(0)

    def take_turn(self, seat):
        """A move is about a player's card, and both count from 1."""
        places = range(1, len(self.hand[seat]) + 1)
        moves = [(verb, seat + 1, place) for verb in ("play", "discard") for place in places]
        for other in self.seats:
            for place in range(1, len(self.hand[other]) + 1 if self.hints and other != seat else 0):
                moves += [("colour", other + 1, place), ("rank", other + 1, place)]
        verb, owner, place = self.move(seat, among=moves)
        if verb in ("colour", "rank"):
            self.give_hint(owner - 1, verb, self.hand[owner - 1][place - 1])
        else:
            self.use_card(seat, verb, place - 1)

    def give_hint(self, seat, verb, named):
        self.hints -= 1
        for place, card in enumerate(self.hand[seat]):
            if verb == "colour" and card.colour is named.colour:
                self.told_colour[seat][place] = card.colour.value + 1
            elif verb == "rank" and card.rank == named.rank:
                self.told_rank[seat][place] = card.rank

    def use_card(self, seat, verb, place):
        card = self.hand[seat].deal(self.spent, at=place)
        del self.told_colour[seat][place], self.told_rank[seat][place]
        if verb == "discard":
            self.hints = min(self.hints + 1, self.rules.hints)
        elif fits(card, self.built):
            self.built[card.colour.value] += 1
            self.score = [sum(self.built)] * self.players
        else:
            self.fuses -= 1
        if self.deck:
            self.take_card(seat)


def fits(card, built):
    return card.rank == built[card.colour.value] + 1


@Hanabi.move
def careful(view, move, nerve=50):
    """Play a card that fits `nerve` times in 100, or else point one out, or else discard."""
    verb, owner, place = move
    player = view if owner == view.seat else view.rivals[(owner - view.seat - 1) % view.players]
    colour, rank = player.told_colour[place - 1], player.told_rank[place - 1]
    if verb in ("colour", "rank"):
        is_news = not (colour if verb == "colour" else rank)
        return 2 + (verb == "rank") if is_news and fits(player.hand[place - 1], view.built) else -1
    fitting = useful = copies = 0
    for card in DECK:
        if colour in (0, card.colour.value + 1) and rank in (0, card.rank):
            unseen = view.hand.possible.count(card) + view.hand.known.count(card)
            fitting += unseen * fits(card, view.built)
            useful += unseen * (card.rank > view.built[card.colour.value])
            copies += unseen
    if verb == "play":
        return 4 + fitting / copies if 100 * fitting >= nerve * copies else -2
    return 1 - useful / copies - 0.5 * bool(colour or rank)
