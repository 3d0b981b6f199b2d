"""A real game of Fashion, played by the rules from what is typed. `deck` holds all unseen cards."""

from collections.abc import Sequence

import pandas as pd

from simlab.advice import readers
from simlab.advice.entries import Entries, NeedsInput
from simlab.games.fashion import wording
from simlab.games.fashion.options import COLOUR_NAMES, NO_COLOUR, ROW
from simlab.games.fashion.rules import Fashion
from simlab.inputs.problems import invalid
from simlab.report.words import count

HELP = [
    ["y g r  or  ygr", "cards as they reach the row, from the deck or a hand"],
    ["lock r  or  +r", "a lock, before that player's card"],
]
CARD_NAMES = COLOUR_NAMES
_LOCK = "lock", "l", "+", "!"


def _names(cards: Sequence[int]) -> str:
    return " ".join(COLOUR_NAMES[card] for card in cards)


def _entry_for(move: pd.Series) -> str:
    parts = ("lock ", move["lock"]), ("", move["play"])
    return " ".join(word + colour for word, colour in parts if isinstance(colour, str))


class Followed(Fashion):
    _entries: Entries
    _me: int

    def deal(self) -> None:
        months = self.rules.months
        example = "Type each card, as in yygrb, or how many of y g r b p, as in 3 2 4 2 1."
        hand = readers.pile(self._entries.line(NeedsInput("your hand", example)), COLOUR_NAMES)
        if sum(hand) != months:
            raise invalid(f"that is {count(sum(hand), 'card')}, and a hand has {months}.")
        for colour, (held, cards) in enumerate(zip(hand, self.rules.deck, strict=True)):
            if held > cards:
                raise invalid(f"the deck has only {cards} {COLOUR_NAMES[colour]} cards.")
            self.deck[colour] -= held
        self.hand[self._me] = hand

    def draw(self, counts: list[int]) -> int:
        cards = count(ROW - self.players - len(self.row), "card")
        if self._entries.peek() in _LOCK:
            raise invalid(f"nobody can lock until the deck has added {cards} to the row.")
        return self._unseen(self._entries.colour(NeedsInput(f"{cards} from the deck")))

    def _unseen(self, colour: int) -> int:
        if not self.deck[colour]:
            where = "have been on the table or are in your hand"
            raise invalid(f"all {self.rules.deck[colour]} {COLOUR_NAMES[colour]} cards {where}.")
        self.deck[colour] -= 1
        return colour

    def _answer(self, decision: str, seat: int, legal: Sequence[bool]) -> int:
        entries = self._entries
        if decision == "lock":
            if not entries.peek():
                raise self._waiting(seat, "card, or lock and card")
            return entries.peek() in _LOCK
        waiting = self._waiting(seat, "colour to lock")
        if entries.peek() in _LOCK:
            entries.word(waiting)
        if not legal[colour := entries.colour(waiting)]:
            holder = self.colour.index(colour) + 1
            raise invalid(f"seat {holder} has locked {COLOUR_NAMES[colour]} already.")
        return colour

    def play_card(self, seat: int) -> None:
        if self._entries.peek() in _LOCK:
            raise invalid(f"seat {seat + 1} has locked {COLOUR_NAMES[self.colour[seat]]} already.")
        card = self._entries.colour(self._waiting(seat, "card"))
        if seat != self._me:
            self._unseen(card)
        elif self.hand[seat][card]:
            self.hand[seat][card] -= 1
        else:
            raise invalid(f"you hold no {COLOUR_NAMES[card]} card.")
        self.row.append(card)
        self._tell(wording.played, seat, card)

    def _waiting(self, seat: int, what: str) -> NeedsInput:
        if seat != self._me:
            return NeedsInput(f"seat {seat + 1}'s {what}")
        locked = [seat for seat in self.seats if self.colour[seat] != NO_COLOUR]
        position = {
            "month": self.month,
            "seat": seat + 1,
            "hand": dict(zip(COLOUR_NAMES, self.hand[seat], strict=True)),
            "row": _names(self.row) or None,
            "rows": [_names(past.row) for past in self.history],
            "locked": {each + 1: COLOUR_NAMES[self.colour[each]] for each in locked},
            "lock_months": {each + 1: self.lock_month[each] for each in locked},
        }
        return NeedsInput(f"your {what}", "", position, _entry_for)
