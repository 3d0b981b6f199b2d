"""A Fashion game in words. The reader sees every hand, though the players did not."""

from dataclasses import dataclass

from simlab import replay
from simlab.engine.block import GAME_OVER
from simlab.games.fashion.options import (
    CARD_PLAYED,
    CARD_TURNED,
    COLOUR_NAMES,
    LOCKED,
    MONTH_SCORED,
    ROW,
)
from simlab.report.words import capital, count, listing


def _names(cards: list[int]) -> list[str]:
    return [COLOUR_NAMES[card] for card in cards]


@dataclass
class Narrator(replay.Narrator):
    _month: int = 0

    def hear(self, event: int, detail: int) -> None:
        if event == GAME_OVER:
            return
        if not self._month:
            self._show_hands()
        if self._month == self.block.now.months_played:
            self._month += 1
            self.heading(f"Month {self._month}, led by seat {self.block.now.leader + 1}")
        row = self.read(self.block.now.row)[: int(self.block.now.placed)]
        if event == CARD_TURNED and len(row) == ROW - self.players:
            self.say(f"The deck starts the row with {listing(_names(row))}.")
        elif event == CARD_PLAYED:
            self.say(f"Seat {detail + 1} plays {COLOUR_NAMES[row[-1]]}.")
        elif event == LOCKED:
            self._tell_lock(detail)
        elif event == MONTH_SCORED:
            self._tell_ranking(row)
            self._tell_points()

    def _show_hands(self) -> None:
        self.heading("The hands, each hidden from the other players")
        for seat, hand in enumerate(self.by_seat(self.block.start.hand), 1):
            held = (f"{n} {name}" for n, name in zip(hand, COLOUR_NAMES, strict=True) if n)
            self.say(f"Seat {seat} holds {listing(held)}.")

    def _tell_lock(self, seat: int) -> None:
        colour = COLOUR_NAMES[self.by_seat(self.block.now.colour)[seat]]
        forced = self._month == self.rules.months - (self.rules.deadline == "own_turn")
        self.say(f"Seat {seat + 1} {'must lock now, and takes' if forced else 'locks'} {colour}.")

    def _tell_ranking(self, row: list[int]) -> None:
        rank = self.read(self.block.rank)
        ranking = sorted(set(row), key=rank.__getitem__, reverse=True)
        before = self.read(self.block.history[self._month - 2].points) if self._month > 1 else None
        self.say(f"The row is {', '.join(_names(row))}.")
        for index, place in enumerate(("first", "second")[: len(ranking)]):
            colour, others = ranking[index], ranking[index + 1 :]
            cards = count(row.count(colour), "card")
            if level := [other for other in others if row.count(other) == row.count(colour)]:
                cards += f", further right than {listing(_names(level))},"
            gain = self.read(self.block.now.points)[colour] - (before[colour] if before else 0)
            standing = f"is {place} with {cards}" if len(ranking) > 1 else "fills the row"
            self.say(
                f"{capital(COLOUR_NAMES[colour])} {standing} and gains {count(gain, 'point')}."
            )

    def _tell_points(self) -> None:
        now = self.block.now
        colours = zip(COLOUR_NAMES, self.read(now.points), self.read(now.holder), strict=True)
        standings = [
            f"{name} {points}" + (f" (seat {holder})" if holder else "")
            for name, points, holder in sorted(colours, key=lambda colour: -colour[1])
        ]
        self.say(f"Points: {', '.join(standings)}.")
