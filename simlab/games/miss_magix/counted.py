"""Miss Magix with the counters that its own tables need."""

import numpy as np

from simlab.games.miss_magix.options import NO_COLOUR
from simlab.games.miss_magix.rules import MissMagix
from simlab.kit.fields import counter, hidden


def _by_size(game: MissMagix) -> list[int]:
    return [0] * (game.players - 1)


class Counted(MissMagix):
    """Duels are counted by the number of duellists, less two."""

    duellists = counter(_by_size)
    duels_won = counter(_by_size)
    hearts = counter(_by_size)
    in_this_game = hidden(lambda game: [_by_size(game)] * 3)

    def duel(self, claims: list[int]) -> list[bool]:
        sizes = [0 if claim == NO_COLOUR else claims.count(claim) for claim in claims]
        hearts = super().duel(claims)
        kinds = [True for _ in self.seats], [claim != NO_COLOUR for claim in claims], hearts
        for counts, flags in zip(self.in_this_game, kinds, strict=True):
            for index in range(self.players - 1):
                counts[index] += sum([flags[s] & (sizes[s] == index + 2) for s in self.seats])
        return hearts

    def _tally(self, shares: list[int]) -> None:
        totals = self.duellists, self.duels_won, self.hearts
        for total, counts in zip(totals, self.in_this_game, strict=True):
            for index, count in enumerate(counts):
                total[index] += count

    def _facts_of(self, seat: int) -> tuple[int, ...]:
        return self._rounds, self._is_capped


def facts(kept: np.ndarray) -> dict[str, np.ndarray]:
    return {"rounds": kept[0].astype(np.int16), "capped": kept[1] != 0}
