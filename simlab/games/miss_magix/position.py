"""A Miss Magix position, once the display is topped up, and the game that goes on from there."""

from collections.abc import Sequence
from dataclasses import dataclass

from simlab.engine.prepared_games import FromPosition, Move
from simlab.games.colours import Numbers
from simlab.games.miss_magix.options import COLOURS, MOST_ROUNDS, NO_COLOUR, Rules
from simlab.games.miss_magix.rules import MissMagix
from simlab.kit import hidden

_NOW, _STACK, _ROUNDS = range(3)
_DISPLAY, _BAN, _CHOICE, _SCORE, _ROWS_IN_A_ROUND = range(5)


@dataclass(frozen=True)
class Round:
    display: Numbers
    ban: Numbers
    choice: Numbers
    score: Numbers


@dataclass(frozen=True)
class Position:
    """Scores and bans are by seat, and seats count from 0."""

    stack: Numbers
    display: Numbers
    score: Numbers
    ban: Numbers  # a colour, or NO_COLOUR
    mover: int = 0
    history: tuple[Round, ...] = ()

    def moves(self) -> list[Move]:
        return [(colour,) for colour in range(COLOURS) if colour != self.ban[self.mover]]

    def rows(self) -> list[Sequence[int]]:
        last = (self.history and self.history[-1].choice) or (NO_COLOUR,) * len(self.score)
        rounds = *self.history, Round(self.display, self.ban, last, self.score)
        rows = [row for r in rounds for row in (r.display, r.ban, r.choice, r.score)]
        return [(self.mover, len(self.history)), self.stack, *rows]


class Resumed(MissMagix, FromPosition):
    TABLE = _ROUNDS + _ROWS_IN_A_ROUND * MOST_ROUNDS, 4
    first_choice = hidden(0, per_seat=True)  # in the round in hand

    def run(self) -> None:
        played = int(self._given[_NOW][1])
        if self._keeps_history:
            for round in range(played):
                self._set_up(round)
                self.end_round()
        self._set_up(played)
        self._rounds, self.stack = played, self._given[_STACK][:COLOURS]
        super().run()

    def _set_up(self, round: int) -> None:
        given, first = self._given, _ROUNDS + _ROWS_IN_A_ROUND * round
        self.display = given[first + _DISPLAY][:COLOURS]
        for seat in self.seats:
            self.ban(seat, given[first + _BAN][seat])
            self.colour[seat] = given[first + _CHOICE][seat]
            self.score[seat] = given[first + _SCORE][seat]

    def claim(self, seat: int) -> int:
        if self._rounds == self._given[_NOW][1]:
            self.first_choice[seat] = self.colour[seat]
        return super().claim(seat)

    def is_over(self) -> bool:
        """The last card may have been turned up for the round in hand."""
        return self._rounds > self._given[_NOW][1] and super().is_over()


def opening(rules: Rules, players: int) -> Position:
    return Position(rules.deck, (0,) * COLOURS, (0,) * players, (NO_COLOUR,) * players)


def _bans(banned: Sequence[Sequence[bool]]) -> Numbers:
    return tuple(flags.index(True) if any(flags) else NO_COLOUR for flags in banned)


def position_of(game: MissMagix, seat: int) -> Position:
    """Builds the position from the public fields, which lack this round's choices."""
    history = tuple(Round(p.display, _bans(p.banned), p.colour, p.score) for p in game.history)
    table = tuple(game.stack), tuple(game.display), tuple(game.score)
    return Position(*table, _bans(game.banned), seat, history)
