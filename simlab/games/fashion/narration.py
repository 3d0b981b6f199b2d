"""A Fashion game in words. The reader sees every hand, though the players did not."""

from collections.abc import Sequence

from simlab.games.fashion.options import COLOUR_NAMES, ROW
from simlab.games.fashion.rules import Fashion
from simlab.report.words import capital, count, listing
from simlab.telling import Narrator


def _names(cards: Sequence[int]) -> list[str]:
    return [COLOUR_NAMES[card] for card in cards]


class Narrated(Narrator, Fashion):
    def deal(self) -> None:
        super().deal()
        self.heading("The hands, each hidden from the other players")
        for seat, hand in enumerate(self.hand, 1):
            held = (f"{n} {name}" for n, name in zip(hand, COLOUR_NAMES, strict=True) if n)
            self.say(f"Seat {seat} holds {listing(held)}.")

    def play_month(self, month: int) -> None:
        self.heading(f"Month {month}, led by seat {(month - 1) % len(self.seats) + 1}")
        super().play_month(month)

    def take_turn(self, seat: int) -> None:
        if 0 < len(self.row) == ROW - len(self.seats):
            self.say(f"The deck starts the row with {listing(_names(self.row))}.")
        super().take_turn(seat)

    def take_colour(self, seat: int) -> None:
        super().take_colour(seat)
        forced = self.month == self.rules.months - self.rules.forced_on_own_turn
        verb = "must lock now, and takes" if forced else "locks"
        self.say(f"Seat {seat + 1} {verb} {COLOUR_NAMES[self.colour[seat]]}.")

    def play_card(self, seat: int) -> None:
        super().play_card(seat)
        self.say(f"Seat {seat + 1} plays {COLOUR_NAMES[self.row[-1]]}.")

    def score_month(self) -> None:
        before = list(self.points)
        super().score_month()
        self._tell_ranking(list(self.row), before)
        self._tell_points()

    def _tell_ranking(self, row: list[int], before: list[int]) -> None:
        ranking = sorted(dict.fromkeys(reversed(row)), key=row.count, reverse=True)
        self.say(f"The row is {', '.join(_names(row))}.")
        for index, place in enumerate(("first", "second")[: len(ranking)]):
            colour, others = ranking[index], ranking[index + 1 :]
            cards = count(row.count(colour), "card")
            if level := [other for other in others if row.count(other) == row.count(colour)]:
                cards += f", further right than {listing(_names(level))},"
            gain = self.points[colour] - before[colour]
            standing = f"is {place} with {cards}" if len(ranking) > 1 else "fills the row"
            self.say(
                f"{capital(COLOUR_NAMES[colour])} {standing} and gains {count(gain, 'point')}."
            )

    def _tell_points(self) -> None:
        holders = {colour: f" (seat {seat})" for seat, colour in enumerate(self.colour, 1)}
        standings = [
            f"{COLOUR_NAMES[colour]} {points}{holders.get(colour, '')}"
            for colour, points in sorted(enumerate(self.points), key=lambda each: -each[1])
        ]
        self.say(f"Points: {', '.join(standings)}.")
