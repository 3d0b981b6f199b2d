"""What a Miss Magix player can see: all but the order of the stack and this round's choices."""

from typing import Any

from simlab.engine.views import Facet, Series, rival_seat, row, small
from simlab.games.miss_magix.block import SEATS

ByColour = tuple[int, int, int]
Flags = tuple[bool, bool, bool]


def _flags(ban: int) -> Flags:
    return ban == 0, ban == 1, ban == 2


def _rivals_allowed(at: Any, colour: int) -> int:
    allowed = at.players - 1 + (at.my_ban == colour)
    for seat in range(SEATS):  # empty seats are never banned
        allowed -= at.now.ban[seat] == colour
    return small(allowed)


class Rules(Facet):
    @property
    def deck(self) -> ByColour:
        """Cards of each colour in the whole game."""
        return row(self._at.rules.deck)

    @property
    def display(self) -> int:
        """Cards on a full display."""
        return self._at.rules.display

    @property
    def die(self) -> tuple[int, int, int]:
        """Faces with a star, a logo and a heart."""
        return row(self._at.rules.die)

    @property
    def chance_against(self) -> tuple[float, float, float, float]:
        """My chance to win a colour against 0, 1, 2 or 3 rivals."""
        return row(self._at.rules.chance_against)

    @property
    def prize_is_one(self) -> bool:
        """Whether a winner takes a single card."""
        return self._at.rules.prize_is_one

    @property
    def ends_on_last_draw(self) -> bool:
        """Whether the round in which the stack runs out is the last."""
        return self._at.rules.least_in_stack > 0

    @property
    def cards_needed(self) -> int:
        """The fewest cards, in stack and display together, with which a round is played."""
        return self._at.rules.least_in_play

    @property
    def empty_duels(self) -> bool:
        """Whether players duel over a colour that is not on display."""
        return self._at.rules.empty_duels

    @property
    def max_rounds(self) -> int:
        """The round after which a game is stopped."""
        return self._at.rules.max_rounds


class Rival(Facet):
    @property
    def seat(self) -> int:
        """From 1."""
        return self._index + 1

    @property
    def score(self) -> int:
        """Cards taken so far."""
        return self._at.now.score[self._index]

    @property
    def banned(self) -> Flags:
        """By colour, for this round."""
        return _flags(self._at.now.ban[self._index])


class Rivals(Series):
    def _length(self) -> int:
        return self._at.players - 1

    def _item(self, position: int) -> Rival:
        return Rival(self._at, rival_seat(self._at, position))


class PastMove(Facet):
    """The index is round * SEATS + seat."""

    @property
    def seat(self) -> int:
        """From 1."""
        return self._index % SEATS + 1

    @property
    def banned(self) -> Flags:
        """By colour, in that round."""
        return _flags(self._at.history[self._index // SEATS].ban[self._index % SEATS])

    @property
    def colour(self) -> int:
        """The colour chosen."""
        return self._at.history[self._index // SEATS].choice[self._index % SEATS]

    @property
    def score(self) -> int:
        """Cards held after that round."""
        return self._at.history[self._index // SEATS].score[self._index % SEATS]


class PastMoves(Series):
    def _length(self) -> int:
        return self._at.players - 1

    def _item(self, position: int) -> PastMove:
        return PastMove(self._at, self._index * SEATS + rival_seat(self._at, position))


class PastRound(Facet):
    @property
    def display(self) -> ByColour:
        """The cards on display when the players chose."""
        return row(self._at.history[self._index].display)

    @property
    def me(self) -> PastMove:
        """My own move."""
        return PastMove(self._at, self._index * SEATS + self._at.mover)

    @property
    def rivals(self) -> PastMoves:
        """The rivals' moves, in the order of `view.rivals`."""
        return PastMoves(self._at, self._index)


class History(Series):
    def _length(self) -> int:
        return self._at.now.rounds_played

    def _item(self, position: int) -> PastRound:
        return PastRound(self._at, position)


class View(Facet):
    @property
    def display(self) -> ByColour:
        """Cards on display, by colour."""
        return row(self._at.now.display)

    @property
    def prize(self) -> ByColour:
        """Cards that the winner of each colour would take."""
        most = 1 if self._at.rules.prize_is_one else 127
        orange, pink, turquoise = self.display
        return min(orange, most), min(pink, most), min(turquoise, most)

    @property
    def stack(self) -> ByColour:
        """Cards still in the stack, by colour."""
        return row(self._at.now.stack)

    @property
    def score(self) -> int:
        """My cards."""
        return self._at.my_score

    @property
    def lead(self) -> int:
        """My score less the best rival's."""
        best = 0
        for seat in range(SEATS):  # empty seats have no cards
            best = max(best, self._at.now.score[seat] if seat != self._at.mover else 0)
        return self._at.my_score - best

    @property
    def banned(self) -> Flags:
        """Whether I am banned from each colour."""
        return _flags(self._at.my_ban)

    @property
    def rivals_allowed(self) -> ByColour:
        """How many rivals may choose each colour."""
        at = self._at
        return _rivals_allowed(at, 0), _rivals_allowed(at, 1), _rivals_allowed(at, 2)

    @property
    def rivals(self) -> Rivals:
        """The other players, from my left."""
        return Rivals(self._at, 0)

    @property
    def players(self) -> int:
        """Players at the table."""
        return self._at.players

    @property
    def seat(self) -> int:
        """My seat, from 1."""
        return self._at.mover + 1

    @property
    def round(self) -> int:
        """This round, from 1."""
        return self._at.now.rounds_played + 1

    @property
    def history(self) -> History:
        """The finished rounds, oldest first."""
        return History(self._at, 0)

    @property
    def rules(self) -> Rules:
        """The rule options in force."""
        return Rules(self._at, 0)
