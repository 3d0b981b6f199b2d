"""Locking now against waiting, as reports/README.md has it."""

import numpy as np
import pandas as pd
import pytest

from reports.locking import worth
from simlab.games.fashion.reversal import positions
from tests.engine.support import FASHION, SIGMAS, player
from tests.games.fashion.test_strategies import fixed, hero_share


def test_the_two_play_outs_win_what_locking_in_that_month_and_the_next_win():
    casual = "loyal", "leader", fixed(2)
    found = positions(player(FASHION, *casual), 3, 20_000, 2)
    assert (found["locked"] == (found["month"] == 2)).all() and len(found) == 2 * 3 * 20_000
    first, second = (found[found["month"] == month] for month in (1, 2))
    assert (first["unlocked"] == 2).all()
    assert (second["unlocked"] == 2 - (second["seat"] - 2) % 3).all()
    assert second["locking"].mean() == first["waiting"].mean() == pytest.approx(1 / 3)
    for shares, month in (first["locking"], 1), (second["waiting"], 3):
        share, error = hero_share(3, ("loyal", "leader", fixed(month)), casual, 20_000)
        assert abs(shares.mean() - share) < SIGMAS * error * 2**0.5


def test_copies_of_a_deals_positions_do_not_narrow_the_interval():
    wins = np.random.default_rng(1).integers(0, 2, 6400)
    once = pd.DataFrame({"month": 1, "deal": range(6400), "locking": wins, "waiting": 0})
    margins = [worth(found, ["month"])["margin"][0] for found in (once, pd.concat([once] * 9))]
    assert margins[0] == pytest.approx(margins[1])
    assert margins[0] == pytest.approx(1.96 * 0.5 / 80, rel=0.3)
