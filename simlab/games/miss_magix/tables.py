"""The tables that only Miss Magix has."""

from functools import cache

import numpy as np

from simlab.analysis.frames import Columns, Tabulator, numbered
from simlab.analysis.intervals import rate_interval
from simlab.analysis.sums import Sums
from simlab.games.miss_magix.odds import Die, chance_of_a_heart, chance_of_a_winner


def duels(sums: Sums) -> Columns:
    duellists = numbered(sums.players - 1, first=2)
    fought, deals = sums.lanes("duellists") / duellists[:, None], sums.lanes("deals")[:, None]
    won = rate_interval(sums.lanes("duels_won"), fought, deals)
    hearts = rate_interval(sums.lanes("hearts"), fought * duellists[:, None], deals)
    dice = [tuple(cell.rules.die) for cell in sums.cells]
    exact = np.array([_exact_odds(die, sums.players) for die in dice])
    return {
        "duellists": duellists,
        "die": np.array(["{}:{}:{}".format(*die) for die in dice], object)[:, None],
        "duels": sums.total("duellists") // duellists,
        "duels_per_game": fought.sum(-1) / sums.lanes("games").sum(-1, keepdims=True),
        **won.columns("won_rate"),
        "won_exact": exact[:, 0],
        "you_win": won.over(duellists).value,
        "you_win_exact": exact[:, 0] / duellists,
        **hearts.columns("heart_rate", "heart"),
        "heart_exact": exact[:, 1],
    }


@cache
def _exact_odds(die: Die, players: int) -> np.ndarray:
    chances = chance_of_a_winner, chance_of_a_heart
    return np.array([[float(chance(die, n)) for n in range(2, players + 1)] for chance in chances])


TABLES: dict[str, Tabulator] = {"duels": duels}
