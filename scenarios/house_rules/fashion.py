"""House rules for Fashion. Each is a subclass, and Fashion's own strategies play it unchanged."""

from simlab.games.fashion import Fashion
from simlab.kit import public


class EarlierLock(Fashion):
    """A tie goes to whoever locked first."""

    def standing(self, seat):
        month = self.lock_month[seat]
        turn = (seat - month + 1) % self.players  # the lead moves on by one seat each month
        return self.score[seat], -month, -turn


class AfterTheLock(Fashion):
    """Only the points that your colour gains after you have locked it count."""

    missed = public(0, per_seat=True)

    def take_colour(self, seat):
        super().take_colour(seat)
        self.missed[seat] = self.points[self.colour[seat]]

    def final_score(self, seat):
        return super().final_score(seat) - self.missed[seat]


class EarlyBird(Fashion):
    """Whoever locks in the first months gains a bonus."""

    class Rules:
        bonus: int = 2
        early: int = 3  # the last month that earns it

    def final_score(self, seat):
        is_early = self.lock_month[seat] <= self.rules.early
        return super().final_score(seat) + (self.rules.bonus if is_early else 0)


class SixColours(Fashion):
    """The same number of cards, in six colours."""

    colours = (*Fashion.colours, "orange")

    class Rules:
        deck = (10, 10, 10, 10, 10, 10)
