"""A small deck-builder, after Dominion (Donald X. Vaccarino). Its cards are in a CSV file."""

from dataclasses import dataclass, fields
from pathlib import Path

import pandas as pd

from simlab.kit import Game, hidden, measure, one_of, pile, private, public


@dataclass(frozen=True)
class Card:
    name: str
    cost: int
    supply: int  # copies to buy
    start: int  # copies in each deck
    coins: int
    points: int
    cards: int  # this and the rest are what an action gives
    actions: int
    buys: int
    curses: int

    @property
    def is_action(self):
        return self.cards + self.actions > 0


FILE, COLUMNS = Path(__file__).with_suffix(".csv"), [column.name for column in fields(Card)]
TABLE = pd.read_csv(FILE, sep=None, engine="python", encoding="utf-8-sig")  # commas or semicolons
ROWS = TABLE.rename(columns=lambda name: name.strip().lower())[COLUMNS].dropna(how="all")
CARDS = [Card(name.strip(), *map(int, numbers)) for name, *numbers in ROWS.values]
BY_NAME = {card.name: card for card in CARDS}


class DeckBuilder(Game):
    """Buy cards for your deck. When the provinces or three kinds run out, most points win."""

    class Rules:
        most_turns: int = 60

    players = range(2, 5)
    supply = public(pile({card: card.supply for card in CARDS}))
    deck = hidden(pile({card: card.start for card in CARDS}), per_seat=True)
    hand = private(pile())
    in_play = public(pile())
    discard = public(pile(), per_seat=True)
    coins = public(0)
    turns = public(0, per_seat=True)
    bought = measure(per_seat=True, by=CARDS)

    play = one_of(open=True)
    buy = one_of(open=True)
    presets = {"money": {"play": "actions_first", "buy": "money"}}

    def run(self):
        for seat in self.seats:
            self.score[seat] = sum(card.points * card.start for card in CARDS)
            self.deck[seat].shuffle()
            self.take_cards(seat, 5)
        for _ in range(self.rules.most_turns):
            for seat in self.seats:
                self.take_turn(seat)
                gone = [card not in self.supply for card in CARDS]
                if BY_NAME["province"] not in self.supply or sum(gone) >= 3:
                    return self.end_round()
            self.end_round()
        return self.cap()

    def take_turn(self, seat):
        hand, actions, buys, self.coins = self.hand[seat], 1, 1, 0
        self.turns[seat] += 1
        while actions and (held := [card for card in CARDS if card.is_action and card in hand]):
            if (card := self.play(seat, among=[*held, None])) is None:
                break
            hand.move(card, self.in_play)
            actions, buys = actions - 1 + card.actions, buys + card.buys
            self.coins += card.coins
            self.take_cards(seat, card.cards)
            for rival in self.seats:
                if card.curses and rival != seat and BY_NAME["curse"] in self.supply:
                    self.gain(rival, BY_NAME["curse"])
        self.coins += sum(card.coins * hand.count(card) for card in CARDS if not card.is_action)
        hand.move_all(self.in_play)
        while buys:
            for_sale = [card for card in CARDS if card.cost <= self.coins and card in self.supply]
            if (card := self.buy(seat, among=[*for_sale, None])) is None:
                break
            self.gain(seat, card)
            self.bought[seat][card] += 1
            self.coins, buys = self.coins - card.cost, buys - 1
        self.in_play.move_all(self.discard[seat])
        self.take_cards(seat, 5)

    def gain(self, seat, card):
        self.supply.move(card, self.discard[seat])
        self.score[seat] += card.points

    def take_cards(self, seat, count):
        deck = self.deck[seat]
        first = min(count, len(deck))
        deck.deal(self.hand[seat], first)
        if first < count:
            self.discard[seat].move_all(deck)
            deck.shuffle()
            deck.deal(self.hand[seat], min(count - first, len(deck)))

    def standing(self, seat):
        return self.score[seat], -self.turns[seat]


@DeckBuilder.play
def actions_first(view, card):
    """First the cards that give more actions, and then those that draw most."""
    return -1 if card is None else 10 * card.actions + card.cards


@DeckBuilder.buy
def money(view, option, card=BY_NAME["silver"]):
    """A province, a gold or a silver; but `card`, with exactly the coins for that."""
    if option is None:
        return 0
    if option == card and card.cost == view.coins:
        return 10
    return option.cost if option.name in ("province", "gold", "silver") else -1
