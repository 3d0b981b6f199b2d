"""What counts as a round, wherever the rules call `end_round`."""

from types import SimpleNamespace

import pytest

import simlab
from simlab.errors import GameError
from simlab.kit import Game, choice
from simlab.kit.registry import collecting


def finish(game):
    game.end_round()


def wrapped(method):
    def wrapper(game):
        method(game)

    return wrapper


REFEREE = SimpleNamespace(finish=finish)

with collecting():

    class ByDecisions(Game):
        """Three rounds of two decisions."""

        players = 2
        pick = choice(2)

        def run(self):
            for _ in range(3):
                for seat in self.seats:
                    self.score[seat] += self.pick(seat)
                self.tidy()

        def tidy(self):
            pass

    class ByMethod(ByDecisions):
        def tidy(self):
            self.end_round()

    class ByHelper(ByDecisions):
        def tidy(self):
            finish(self)

    class ByWrappedMethod(ByDecisions):
        @wrapped
        def tidy(self):
            self.end_round()

    class ByLaterHelper(ByDecisions):
        def tidy(self):
            finish_later(self)

    @ByLaterHelper.pick
    def eager(view, option):
        return option

    class OutOfSight(ByDecisions):
        def tidy(self):
            REFEREE.finish(self)


def finish_later(game):
    game.end_round()


def rounds_of(game):
    scenario = {"game": game, "players": 2, "lineup": ["random"] * 2, "games": 20, "record": 20}
    return set(simlab.sweep(scenario).games["rounds"])


@pytest.mark.parametrize(
    ("game", "rounds"),
    [(ByDecisions, 6), (ByMethod, 3), (ByHelper, 3), (ByLaterHelper, 3), (ByWrappedMethod, 3)],
)
def test_rounds_are_counted_once(game, rounds):
    assert rounds_of(game) == {rounds}


def test_a_round_is_never_added_to_a_count_of_decisions():
    with pytest.raises(GameError, match="end_round"):
        rounds_of(OutOfSight)
