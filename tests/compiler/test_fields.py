"""A game's fields mean the same compiled, also under other names and as arrays."""

import numpy as np
import pytest

from simlab.engine.match import Player
from simlab.kit import Game, measure, public, worked_out
from simlab.kit.description import describe
from simlab.kit.registry import collecting
from tests.engine.support import assert_same_counts, match_of, play

with collecting():

    class Hands(Game):
        players = range(3, 4)
        hand = public([], most=4, per_seat=True)
        row = public([0, 0, 0])
        worth = measure()

        def run(self):
            for seat in self.seats:
                self.hand[seat] = [self.roll(9) for _ in range(self.roll(3))]
            self.move()
            for seat in self.seats:
                for card in [*self.hand[seat], self.row[seat]]:
                    self.score[seat] = self.score[seat] * 10 + card

    class PassedOn(Hands):
        def move(self):
            before = list(self.hand)
            for seat in self.seats:
                self.hand[seat] = before[seat - 1]

    class TwoNames(Hands):
        def move(self):
            first, second = self.hand[0], self.hand[0]
            self.hand[0] = [1]
            first.append(2)
            self.hand[1] = second

    class Dealt(Hands):
        def move(self):
            for card in self.hand[0]:
                if len(self.hand[1]) < 4:
                    self.hand[1].append(card)

    class SwitchedOff(Hands):
        class Rules:
            marks: int = 0

        marked = public([0] * 40)

        def move(self):
            place = self.roll(40) - 1
            if self.rules.marks:
                self.marked[place] = True
            self.worth = sum(self.marked)

    class WithArrays(Hands):
        @worked_out
        def weights(self):
            return np.arange(90).reshape(3, 30) / 8

        @worked_out
        def prices(self):
            return np.arange(0, 250, 25, dtype=np.uint8)

        def move(self):
            self.row = np.array([np.sum(self.hand[seat]) for seat in (0, 1, 2)], int)
            self.row[np.argmax(self.row)] = self.roll(np.max(self.row)) + self.draw(np.ones(3, int))
            self.worth = (np.array(self.row) @ self.weights).astype(int).max()
            self.worth += int(self.prices[self.hand[0][0]] * 3)

        def standing(self, seat):
            return np.array(self.row)[seat] % 3


def counts_of(game, compiled):
    lineup = [Player("nobody", ())] * 3
    return play(match_of(describe(game), lineup, rotate=False, compiled=compiled), 64)


@pytest.mark.filterwarnings("ignore:overflow")
@pytest.mark.parametrize("game", [PassedOn, TwoNames, Dealt, SwitchedOff, WithArrays])
def test_a_game_ends_as_it_does_in_python(game):
    assert_same_counts(counts_of(game, True), counts_of(game, False))
