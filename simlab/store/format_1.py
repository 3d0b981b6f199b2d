"""Brings what format 1 stored into today's form. Its tables are read as they are."""

import math
from typing import Any

import numpy as np

from simlab.engine.block import LANES, WHOLE_WIN
from simlab.engine.counts import counters_of
from simlab.engine.match import Match

_PARTS_OF_A_WIN = 60
_SHARES = "role_share", "seat_share", "comeback_share", "role_lock_share"


def plan(whole: dict[str, Any], engine: str) -> dict[str, Any]:
    """The plan in today's layout. Format 1 had one built-in game, and stored only its name."""
    for player in whole["players"]:
        player["parts"] = player.pop("tactics")
    for cell in whole["plan"]["cells"]:
        for fixture in cell["fixtures"]:
            fixture["match"]["game"] = 0
    games = [{"name": whole["plan"]["game"], "version": engine, "is_built_in": True}]
    rules = [{"game": 0, "options": options} for options in whole["rules"]]
    return whole | {"plan": whole["plan"] | {"game": 0}, "games": games, "rules": rules}


def counts(match: Match, stored: np.ndarray) -> np.ndarray:
    """An unfinished run's counts in today's order, and with shares in 840ths instead of 60ths."""
    counters = counters_of(match)
    race = (
        ["margin", "lead_changes", "comeback_share", "decided_round"] if match.follows_race else []
    )
    by_role = "role_share", "role_squares", "role_sole", "role_tied", "role_score"
    order = [
        "deals",
        "rounds",
        "capped",
        "tied_games",
        *by_role,
        "seat_share",
        "seat_squares",
        *race,
    ]
    rows = np.zeros((max(place.stop for place, _, _ in counters.places.values()), LANES), np.int64)
    start, scale = 0, WHOLE_WIN // _PARTS_OF_A_WIN
    for name in [*order, *dict(counters.own)]:
        place, shape, pieces = counters.places[name]
        sums = stored[start : (start := start + math.prod(shape))].astype(np.int64)
        sums *= scale if name in _SHARES else scale**2 if name.endswith("squares") else 1
        if name == "duellists":  # it counted the duels
            sums *= np.arange(2, match.players + 1)[:, None]
        rows[place.start : place.stop : pieces] = sums
    return rows
