"""A Fashion position in plain Python, and how it and the rules get into a block."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from simlab.engine.block import UNSCRIPTED
from simlab.engine.lanes import NOTHING
from simlab.engine.match import Move
from simlab.games.fashion.options import COLOUR_NAMES, COLOURS, ROW, SEATS, Rules
from simlab.games.fashion.rows import expectations
from simlab.games.fashion.view import View

Numbers = tuple[int, ...]


@dataclass(frozen=True)
class Position:
    """Colours and lock months are by seat, and seats count from 0."""

    rules: Rules
    colour: Numbers  # or NOTHING
    lock_month: Numbers  # from 1, or 0
    mover: int = 0
    hand: Numbers | None = None  # the mover's, once it is dealt
    months_played: int = 0
    row: Numbers = ()
    points: Numbers = (0,) * COLOURS
    seen_before: Numbers = (0,) * COLOURS
    history: tuple[tuple[Numbers, Numbers], ...] = ()  # each month's row, and the points after it

    @property
    def players(self) -> int:
        return len(self.colour)

    def moves(self) -> list[Move]:
        """Each is (card, colour to take, whether to lock)."""
        cards = [colour for colour, held in enumerate(self.hand or ()) if held]
        free = [colour for colour in range(COLOURS) if colour not in self.colour]
        months_left = self.rules.months - self.months_played
        if self.colour[self.mover] != NOTHING:
            return [(card, UNSCRIPTED, UNSCRIPTED) for card in cards]
        if months_left == 1:
            return [(UNSCRIPTED, colour, UNSCRIPTED) for colour in free]
        if months_left == 2 and self.rules.deadline == "own_turn":
            return [(card, colour, UNSCRIPTED) for colour in free for card in cards]
        waiting: list[Move] = [(card, UNSCRIPTED, 0) for card in cards]
        return waiting + [(card, colour, 1) for colour in free for card in cards]

    def load(self, t: Any) -> None:
        self._load_table(t.start)
        for past, (row, points) in zip(t.history, self.history, strict=False):
            past.row.T[:], past.points.T[:] = row, points
        from_deck, hand = ROW - self.players, self.hand or (0,) * COLOURS
        t.start.hand[self.mover].T[:] = hand
        t.unknown = [
            self.rules.deck[c] - self.seen_before[c] - self.row.count(c) - hand[c]
            for c in range(COLOURS)
        ]
        t.turned_up = self.months_played * from_deck + min(len(self.row), from_deck)
        for seat in range(self.players):
            has_played = from_deck + (seat - self.months_played) % self.players < len(self.row)
            known = seat == self.mover and self.hand is not None
            t.to_deal[seat] = 0 if known else self.rules.months - self.months_played - has_played

    def _load_table(self, start: Any) -> None:
        start.months_played, start.placed = self.months_played, len(self.row)
        start.leader = self.months_played % self.players
        start.row.T[:] = self.row + (NOTHING,) * (ROW - len(self.row))
        start.points.T[:], start.seen_before.T[:] = self.points, self.seen_before
        holders = {colour: seat + 1 for seat, colour in enumerate(self.colour) if colour != NOTHING}
        start.holder.T[:] = [holders.get(colour, 0) for colour in range(COLOURS)]
        start.locks = len(holders)
        start.colour.T[:] = self.colour + (NOTHING,) * (SEATS - self.players)
        start.lock_month.T[:] = self.lock_month + (0,) * (SEATS - self.players)


def set_up(t: Any, rules: Rules, players: int) -> None:
    t.rules.deck, t.rules.months, t.rules.points = rules.deck, rules.months, rules.points
    t.rules.one_colour_gains_both = rules.one_colour_month == "both"
    t.rules.forced_on_own_turn = rules.deadline == "own_turn"
    t.expectations = expectations(rules).ctypes.data  # cached, so it stays where it is
    Position(rules, (NOTHING,) * players, (0,) * players).load(t)


def position_of(view: View, rules: Rules) -> Position:
    players: list[Any] = sorted([view, *view.rivals], key=lambda player: player.seat)
    return Position(
        rules,
        colour=tuple(player.colour for player in players),
        lock_month=tuple(player.lock_month for player in players),
        mover=view.seat - 1,
        hand=view.hand,
        months_played=view.month - 1,
        row=tuple(view.row),
        points=view.points,
        seen_before=tuple(np.subtract(view.seen, view.in_row).tolist()),
        history=tuple((past.row, past.points) for past in view.history),
    )


def describe(view: View) -> str:
    row = " ".join(COLOUR_NAMES[card] for card in view.row) or "empty"
    locks = [f"seat {seat} holds {COLOUR_NAMES[c]}" for c, seat in enumerate(view.holder) if seat]
    return ", ".join(
        [
            f"month {view.month}, seat {view.seat} of {view.players}",
            f"hand {view.hand}, points {view.points}, row {row}",
            *locks,
        ]
    )
