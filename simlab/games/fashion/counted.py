"""Fashion with the counters that its own tables need."""

import numpy as np

from simlab.games.fashion.options import COLOUR_NAMES
from simlab.games.fashion.rules import Fashion
from simlab.kit.fields import counter, hidden
from simlab.kit.game import on_top

_NO_LEAD = -(2**15)  # no other colour was free


def _by_month(game: Fashion) -> list[int]:
    return [0] * game.rules.months


def by_player_and_month(game: Fashion) -> list[list[int]]:
    return [_by_month(game)] * game.players


class Counted(Fashion):
    role_locks = counter(by_player_and_month)
    role_lock_share = counter(by_player_and_month)
    role_lock_score = counter(by_player_and_month)
    sole_leaders = counter(_by_month)
    leaders_on_top = counter(_by_month)
    ahead = hidden(_by_month)  # the colours with most points after each month, as bits

    def play_month(self, month: int) -> None:
        super().play_month(month)
        self.ahead[month - 1] = on_top(list(self.points))

    def _tally(self, shares: list[int]) -> None:
        for month in range(self.rules.months):
            for seat in self.seats:
                if self.lock_month[seat] == month + 1:
                    role = self._role_at(seat)
                    self.role_locks[role][month] += 1
                    self.role_lock_share[role][month] += shares[seat]
                    self.role_lock_score[role][month] += self.score[seat]
        in_the_end = self.ahead[self.rules.months - 1]
        for month in range(self.rules.months):
            ahead = self.ahead[month]
            is_alone = ahead & (ahead - 1) == 0
            self.sole_leaders[month] += is_alone
            self.leaders_on_top[month] += is_alone and ahead & in_the_end != 0

    def _facts_of(self, seat: int) -> tuple[int, ...]:
        return self.colour[seat], self.lock_month[seat], self._lead_of(seat)

    def _lead_of(self, seat: int) -> int:
        """By how many points a seat's colour led the best other free one when it was taken."""
        order = [
            m * self.players + (s - m + 1) % self.players for s, m in enumerate(self.lock_month)
        ]
        gone = [
            colour if when <= order[seat] else -1
            for colour, when in zip(self.colour, order, strict=True)
        ]
        month, points = self.lock_month[seat], [0] * len(self.colours)
        if month > 1:
            points[:] = self.history[month - 2].points
        best = max([-1 if colour in gone else each for colour, each in enumerate(points)])
        return points[self.colour[seat]] - best if best >= 0 else _NO_LEAD


def facts(kept: np.ndarray) -> dict[str, np.ndarray]:
    return {
        "colour": np.take(COLOUR_NAMES, kept[0], mode="clip"),
        "lock_month": kept[1].astype(np.int8),
        "lock_lead": np.where(kept[2] == _NO_LEAD, np.nan, kept[2]),
    }
