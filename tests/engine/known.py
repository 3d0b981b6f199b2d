"""Compares a match with figures from a separate implementation."""

import numpy as np

from simlab.engine.block import WHOLE_WIN
from tests.engine.support import SIGMAS, mean_and_error, play

THEIR_GAMES = 12_000_000
OUR_GAMES = 1_500_000


def assert_known(match, win_share, tie_rate, mean_score, mean_rounds, seats):
    counts = play(match, OUR_GAMES // match.players)
    games = counts["deals"] * match.players
    figures = {
        "win_share": (counts["role_share"][0] / WHOLE_WIN, win_share),
        "tie_rate": (counts["role_tied"][0], tie_rate),
        "mean_score": (counts["role_score"][0], mean_score),
        "mean_rounds": (counts["rounds"], mean_rounds),
    } | {
        f"seat {s + 1}": (counts["seat_share"][s] / WHOLE_WIN, share)
        for s, share in enumerate(seats)
    }
    for what, (sums, known) in figures.items():
        mean, error = mean_and_error(sums, games)
        allowed = SIGMAS * error * np.sqrt(1 + OUR_GAMES / THEIR_GAMES)
        assert abs(mean - known) <= allowed, f"{what}: {mean} is not {known} ± {allowed}"
