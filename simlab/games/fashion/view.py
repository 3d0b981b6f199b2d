"""What a Fashion player can see: all but the other hands and the deck."""

from typing import TYPE_CHECKING

from simlab import kit
from simlab.compiler.portable import Series, discreet
from simlab.games.fashion.options import NO_COLOUR, ROW

if TYPE_CHECKING:
    from simlab.games.fashion.rules import Fashion


@discreet
class Cards(Series):
    """What one seat has played."""

    __slots__ = ("_game", "_seat")

    def __init__(self, game: "Fashion", seat: int) -> None:
        self._game = game
        self._seat = seat

    def _place(self, month: int) -> int:
        return ROW - self._game.players + (self._seat - month) % self._game.players

    def __len__(self) -> int:
        finished = len(self._game.history)
        return finished + (self._place(finished) < len(self._game.row))

    def item(self, position: int) -> int:
        game, place = self._game, self._place(position)
        return (
            game.row[place] if position == len(game.history) else game.history[position].row[place]
        )


class Rival(kit.Rival):
    __slots__ = ()
    _game: "Fashion"

    @property
    def locked(self) -> bool:
        """Whether they have locked."""
        return self.colour != NO_COLOUR

    @property
    def cards(self) -> Cards:
        """The colour that they played in each month so far."""
        return Cards(self._game, self._seat)

    @property
    def played(self) -> tuple[int, ...]:
        """How many cards of each colour they have played."""
        counts = [0] * len(self._game.colours)
        for card in self.cards:
            counts[card] += 1
        return tuple(counts)


class View(kit.View):
    __slots__ = ()
    _game: "Fashion"

    @property
    def _colours(self) -> range:
        return range(len(self.points))

    @property
    def in_row(self) -> tuple[int, ...]:
        """Cards in this month's row, by colour."""
        return tuple([self.row.count(colour) for colour in self._colours])

    @property
    def seen(self) -> tuple[int, ...]:
        """Cards that have reached the table, this row included, by colour."""
        return tuple([a + b for a, b in zip(self.seen_before, self.in_row, strict=True)])

    @property
    def unseen(self) -> tuple[int, ...]:
        """Cards in other hands or in the deck, by colour."""
        known = zip(self.rules.deck, self.seen, self.hand, strict=True)
        return tuple([cards - seen - held for cards, seen, held in known])

    @property
    def holder(self) -> tuple[int, ...]:
        """The seat that holds each colour, or 0."""
        taken = list(enumerate(self._game.colour, 1))
        return tuple([sum([seat * (held == c) for seat, held in taken]) for c in self._colours])

    @property
    def free(self) -> tuple[bool, ...]:
        """Whether each colour can still be taken."""
        return tuple([colour not in self._game.colour for colour in self._colours])

    @property
    def locked(self) -> bool:
        """Whether I have locked."""
        return self.colour != NO_COLOUR

    @property
    def rivals_locked(self) -> int:
        """How many rivals have locked."""
        return sum([rival.locked for rival in self.rivals])

    @property
    def months(self) -> int:
        """Months in the game."""
        return self.rules.months

    @property
    def turn(self) -> int:
        """My place in this month's turn order: 1 leads, and `players` plays the last card."""
        return (self.seat - self.month) % self.players + 1
