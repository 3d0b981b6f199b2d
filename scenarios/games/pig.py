"""Pig: the smallest whole game. One die, one field, one decision."""

from simlab.kit import Game, measure, public, yes_or_no


class Pig(Game):
    """Roll as often as you dare. A 1 loses the turn's points."""

    class Rules:
        goal: int = 100

    players = range(2, 6)
    pot = public(0)
    busts = measure()
    hold = yes_or_no()

    def run(self):
        while True:
            for seat in self.seats:
                self.take_turn(seat)
                if self.score[seat] >= self.rules.goal:
                    return

    def take_turn(self, seat):
        self.pot = 0
        while (face := self.roll(6)) != 1:
            self.pot += face
            if self.score[seat] + self.pot >= self.rules.goal or self.hold(seat):
                self.score[seat] += self.pot
                return
        self.busts += 1


@Pig.hold
def hold_at(view, limit=20):
    """Hold once the turn is worth `limit` points."""
    return view.pot >= limit


@Pig.hold
def keep_pace(view, limit=21, sprint=29):
    """Dare more when behind, and go for the goal once anybody is within `sprint` of it."""
    best = max(rival.score for rival in view.rivals)
    if max(best, view.score) >= view.rules.goal - sprint:
        return False
    return view.pot >= limit + (best - view.score) / 8
