"""What a Fashion player can see: all but the other hands and the deck."""

from typing import Any

from simlab.engine.lanes import NOTHING
from simlab.engine.views import Facet, Series, rival_seat, row, small
from simlab.games.fashion.block import ROW

ByColour = tuple[int, int, int, int, int]


def _seen(at: Any, colour: int) -> int:
    return at.now.seen_before[colour] + at.in_row[colour]


def _place_in_row(at: Any, seat: int, month: int) -> int:
    return ROW - at.players + (seat - month) % at.players


class Rules(Facet):
    @property
    def deck(self) -> ByColour:
        """Cards of each colour in the whole game."""
        return row(self._at.rules.deck)

    @property
    def points(self) -> tuple[int, int]:
        """Points for a month's first and second colour."""
        return row(self._at.rules.points)

    @property
    def one_colour_gains_both(self) -> bool:
        """Whether a row of one colour gains both awards."""
        return self._at.rules.one_colour_gains_both

    @property
    def forced_on_own_turn(self) -> bool:
        """Whether the deadline is `own_turn`."""
        return self._at.rules.forced_on_own_turn


class Row(Series):
    def _length(self) -> int:
        return self._at.now.placed

    def _item(self, position: int) -> int:
        return self._at.now.row[position]


class Cards(Series):
    """What the seat in the index has played."""

    def _length(self) -> int:
        now = self._at.now
        place = _place_in_row(self._at, self._index, now.months_played)
        return now.months_played + (place < now.placed)

    def _item(self, position: int) -> int:
        place = _place_in_row(self._at, self._index, position)
        if position == self._at.now.months_played:
            return self._at.now.row[place]
        return self._at.history[position].row[place]


def _played(cards: Cards, colour: int) -> int:
    count = 0
    for card in cards:
        count += card == colour
    return count


class Rival(Facet):
    @property
    def seat(self) -> int:
        """From 1."""
        return self._index + 1

    @property
    def locked(self) -> bool:
        """Whether they have locked."""
        return self.colour != NOTHING

    @property
    def colour(self) -> int:
        """The colour that they hold, or `NO_COLOUR`."""
        return self._at.now.colour[self._index]

    @property
    def lock_month(self) -> int:
        """When they locked, or 0."""
        return self._at.now.lock_month[self._index]

    @property
    def cards(self) -> Cards:
        """The colour that they played in each month so far."""
        return Cards(self._at, self._index)

    @property
    def played(self) -> ByColour:
        """How many cards of each colour they have played."""
        c = self.cards
        return _played(c, 0), _played(c, 1), _played(c, 2), _played(c, 3), _played(c, 4)


class Rivals(Series):
    def _length(self) -> int:
        return self._at.players - 1

    def _item(self, position: int) -> Rival:
        return Rival(self._at, rival_seat(self._at, position))


class PastMonth(Facet):
    @property
    def row(self) -> ByColour:
        """Its five cards, from the left."""
        return row(self._at.history[self._index].row)

    @property
    def points(self) -> ByColour:
        """Each colour's total after that month."""
        return row(self._at.history[self._index].points)


class History(Series):
    def _length(self) -> int:
        return self._at.now.months_played

    def _item(self, position: int) -> PastMonth:
        return PastMonth(self._at, position)


class View(Facet):
    @property
    def hand(self) -> ByColour:
        """My cards, by colour."""
        return row(self._at.my_hand)

    @property
    def row(self) -> Row:
        """The colours in this month's row so far, from the left."""
        return Row(self._at, 0)

    @property
    def in_row(self) -> ByColour:
        """Cards in this month's row, by colour."""
        return row(self._at.in_row)

    @property
    def points(self) -> ByColour:
        """Each colour's points from finished months."""
        return row(self._at.now.points)

    @property
    def seen(self) -> ByColour:
        """Cards that have reached the table, this row included, by colour."""
        at = self._at
        return _seen(at, 0), _seen(at, 1), _seen(at, 2), _seen(at, 3), _seen(at, 4)

    @property
    def unseen(self) -> ByColour:
        """Cards in other hands or in the deck, by colour."""
        return row(self._at.unseen)

    @property
    def holder(self) -> ByColour:
        """The seat that holds each colour, or 0."""
        return row(self._at.now.holder)

    @property
    def free(self) -> tuple[bool, bool, bool, bool, bool]:
        """Whether each colour can still be taken."""
        yellow, green, red, blue, pink = self.holder
        return yellow == 0, green == 0, red == 0, blue == 0, pink == 0

    @property
    def locked(self) -> bool:
        """Whether I have locked."""
        return self._at.my_colour != NOTHING

    @property
    def colour(self) -> int:
        """The colour that I hold, or `NO_COLOUR`."""
        return self._at.my_colour

    @property
    def lock_month(self) -> int:
        """When I locked, or 0."""
        return self._at.now.lock_month[self._at.mover]

    @property
    def rivals_locked(self) -> int:
        """How many rivals have locked."""
        return small(self._at.now.locks - self.locked)

    @property
    def rivals(self) -> Rivals:
        """The other players, from my left."""
        return Rivals(self._at, 0)

    @property
    def month(self) -> int:
        """This month, from 1."""
        return self._at.now.months_played + 1

    @property
    def months(self) -> int:
        """Months in the game."""
        return self._at.rules.months

    @property
    def turn(self) -> int:
        """My place in this month's turn order: 1 leads, and `players` plays the last card."""
        behind = self._at.mover - self._at.now.leader
        return 1 + (behind if behind >= 0 else behind + self._at.players)

    @property
    def players(self) -> int:
        """Players at the table."""
        return self._at.players

    @property
    def seat(self) -> int:
        """My seat, from 1."""
        return self._at.mover + 1

    @property
    def history(self) -> History:
        """The finished months, oldest first."""
        return History(self._at, 0)

    @property
    def rules(self) -> Rules:
        """The rule options in force."""
        return Rules(self._at, 0)
