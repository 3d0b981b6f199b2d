"""Miss Magix with the counters that its own tables need."""

import numpy as np

from simlab.games.miss_magix.options import NO_COLOUR
from simlab.games.miss_magix.rules import MissMagix
from simlab.kit.fields import counter


def _by_size(game: MissMagix) -> list[int]:
    return [0] * (game.players - 1)


class Counted(MissMagix):
    """Duels are counted by the number of duellists, less two."""

    duellists = counter(_by_size)
    duels_won = counter(_by_size)
    hearts = counter(_by_size)

    def duel(self, claims: list[int]) -> list[bool]:
        sizes = [0 if claim == NO_COLOUR else claims.count(claim) for claim in claims]
        hearts = super().duel(claims)
        for index in range(self.players - 1):
            seats = [(size == index + 2, seat) for seat, size in enumerate(sizes)]
            self.duellists[index] += sum([is_in for is_in, _ in seats])
            self.duels_won[index] += sum([is_in and claims[s] != NO_COLOUR for is_in, s in seats])
            self.hearts[index] += sum([is_in and hearts[seat] for is_in, seat in seats])
        return hearts

    def _facts_of(self, seat: int) -> tuple[int, ...]:
        return self._rounds, self._is_capped


def facts(kept: np.ndarray) -> dict[str, np.ndarray]:
    return {"rounds": kept[0].astype(np.int16), "capped": kept[1] != 0}
