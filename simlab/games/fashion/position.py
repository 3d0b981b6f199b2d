"""A Fashion position as its mover knows it, and the game that goes on from there."""

from collections.abc import Sequence
from dataclasses import dataclass

from simlab.engine.prepared_games import UNSCRIPTED, FromPosition, Move
from simlab.games.colours import Numbers
from simlab.games.fashion.options import COLOUR_NAMES, MOST_MONTHS, NO_COLOUR, ROW, Rules
from simlab.games.fashion.rules import Fashion
from simlab.kit import hidden

COLOURS = len(COLOUR_NAMES)
_NONE = (0,) * COLOURS
_NOW, _ROW, _POINTS, _SEEN, _HAND, _UNDEALT, _TO_DEAL, _COLOUR, _LOCK_MONTH, _HISTORY = range(10)


@dataclass(frozen=True)
class Position:
    """Colours and lock months are by seat, and seats count from 0."""

    rules: Rules
    colour: Numbers  # or NO_COLOUR
    lock_month: Numbers  # from 1, or 0
    mover: int = 0
    hand: Numbers = _NONE  # the mover's
    months_played: int = 0
    row: Numbers = ()
    points: Numbers = _NONE
    seen_before: Numbers = _NONE
    history: tuple[tuple[Numbers, Numbers], ...] = ()  # each month's row, and the points after it

    def moves(self) -> list[Move]:
        """Each is (card, colour to take, whether to lock)."""
        cards = [colour for colour, held in enumerate(self.hand) if held]
        free = [colour for colour in range(COLOURS) if colour not in self.colour]
        months_left = self.rules.months - self.months_played
        if self.colour[self.mover] != NO_COLOUR:
            return [(card, UNSCRIPTED, UNSCRIPTED) for card in cards]
        if months_left == 1:
            return [(UNSCRIPTED, colour, UNSCRIPTED) for colour in free]
        if months_left == 2 and self.rules.deadline == "own_turn":
            return [(card, colour, UNSCRIPTED) for colour in free for card in cards]
        waiting: list[Move] = [(card, UNSCRIPTED, 0) for card in cards]
        return waiting + [(card, colour, 1) for colour in free for card in cards]

    def rows(self) -> list[Sequence[int]]:
        players, played = len(self.colour), self.months_played
        undealt = [
            self.rules.deck[c] - self.seen_before[c] - self.row.count(c) - self.hand[c]
            for c in range(COLOURS)
        ]
        to_deal = [
            self.rules.months - played - (ROW - players + (seat - played) % players < len(self.row))
            for seat in range(players)
        ]
        to_deal[self.mover] -= sum(self.hand)
        now = self.mover, played, len(self.row), len(self.history)
        table = self.row, self.points, self.seen_before, self.hand, undealt, to_deal
        past = [numbers for month in self.history for numbers in month]
        return [now, *table, self.colour, self.lock_month, *past]


class Resumed(Fashion, FromPosition):
    """The month in hand starts again, and passes over the cards that are in its row already."""

    TABLE = _HISTORY + 2 * MOST_MONTHS, ROW
    points_this_month = hidden([0] * COLOURS)  # as they stand once it has been scored

    def run(self) -> None:
        given = self._given
        mover, played, _, remembered, _ = given[_NOW]
        if self._keeps_history:
            for month in range(remembered):
                self.row, self.points = given[_HISTORY + 2 * month], given[_HISTORY + 2 * month + 1]
                self.end_round()
            self.row.clear()
        self._rounds, self.points, self.seen_before = played, given[_POINTS], given[_SEEN]
        self.hand[mover], self.deck = given[_HAND], given[_UNDEALT]
        for seat in self.seats:
            self.colour[seat], self.lock_month[seat] = (
                given[_COLOUR][seat],
                given[_LOCK_MONTH][seat],
            )
            for _ in range(given[_TO_DEAL][seat]):
                self.hand[seat][super().draw(self.deck)] += 1
        for month in range(played + 1, self.rules.months + 1):
            self.play_month(month)
            if month == played + 1:
                self.points_this_month = self.points
        for seat in self.seats:
            self.score[seat] = self.final_score(seat)

    def _is_known(self) -> bool:
        """Whether the position already gives the next card of the row."""
        _, played, placed, _, _ = self._given[_NOW]
        return self.month == played + 1 and len(self.row) < placed

    def draw(self, counts: list[int]) -> int:
        return self._known_card() if self._is_known() else super().draw(counts)

    def take_turn(self, seat: int) -> None:
        if self._is_known():
            self.row.append(self._known_card())
        else:
            super().take_turn(seat)

    def _known_card(self) -> int:
        return min(int(self._given[_ROW][len(self.row)]), COLOURS - 1)


def opening(rules: Rules, players: int) -> Position:
    return Position(rules, (NO_COLOUR,) * players, (0,) * players)


def position_of(game: Fashion, seat: int) -> Position:
    """Builds the position from the public fields and this seat's hand alone."""
    return Position(
        game.rules,
        colour=tuple(game.colour),
        lock_month=tuple(game.lock_month),
        mover=seat,
        hand=tuple(game.hand[seat]),
        months_played=game.month - 1,
        row=tuple(game.row),
        points=tuple(game.points),
        seen_before=tuple(game.seen_before),
        history=tuple((past.row, past.points) for past in game.history),
    )
