"""The line-ups of a large tournament have deals of their own."""

import math

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import simlab
from simlab.cli import main


def equals(count, **scenario):
    """They all play alike, so each true share is the fair one."""
    pool = [{"name": "proportional", "label": f"no. {number}"} for number in range(count)]
    return {"game": "miss_magix", "players": 4, "tournament": pool} | scenario


def test_thirty_strategies_are_measured_to_a_point_by_200_000_games():
    ranks = simlab.sweep(equals(30, games=200_000)).rankings
    half_widths = (ranks.ci_high - ranks.ci_low) / 2
    assert half_widths.mean() < 0.01
    # The errors are as large as the intervals say: this is a mean of 30 squares, near 1.
    squares = ((ranks.win_share - 1 / 4) / (half_widths / 2.06)) ** 2
    assert 0.35 < squares.mean() < 2.2


@pytest.mark.slow
@pytest.mark.parametrize("deals", [1, 3, 10])
def test_shares_are_covered_with_few_deals(deals):
    seeds = list(range(1, 31))
    scenario = equals(7, players=3, games=119 * 3 * deals, sweep={"seed": seeds})
    rates = simlab.sweep(scenario).win_rates
    covered = ((rates.ci_low <= 1 / 3) & (rates.ci_high >= 1 / 3)).mean()
    assert covered >= 0.95 - 3 * math.sqrt(0.95 * 0.05 / len(rates))


def test_cells_stay_paired():
    sweep = {"tournament.1.power": [1, 1.01], "seed": [1, 2]}
    results = simlab.sweep(equals(7, players=3, games=119 * 3 * 12, sweep=sweep))
    paired, apart = (results.compare(0, cell, role="no. 0") for cell in (2, 3))
    assert paired.ci_high - paired.ci_low < (apart.ci_high - apart.ci_low) / 3
    assert results.manifest["seed"] == 1


def test_more_games_add_to_the_saved_ones_and_each_can_be_replayed(tmp_path):
    per_line_up, seen = 3 * 4, []
    scenario = equals(7, players=3, games=119 * per_line_up, record=10**6)
    simlab.sweep(scenario, out=tmp_path, report=False, games=119 * 3)
    games = simlab.sweep(scenario, out=tmp_path, report=False, progress=seen.append).games
    assert max(progress.reused for progress in seen) == 119 * 3
    pd.testing.assert_frame_equal(games, simlab.sweep(scenario).games)
    assert games.game.tolist() == np.repeat(range(119 * per_line_up), 3).tolist()
    assert len(np.unique(games.score.to_numpy().reshape(119, -1), axis=0)) == 119
    # Replaying checks the game against its record.
    replayed = CliRunner().invoke(main, ["replay", str(tmp_path), "--game", "1000"])
    assert replayed.exit_code == 0, replayed.output


def test_resampled_intervals_cover_with_few_deals():
    """Among equals, no strategy wins more than its fair share against any mix."""
    scenario = equals(3, players=2, games=6 * 2 * 20, sweep={"seed": list(range(1, 41))})
    ranks = simlab.sweep(scenario).rankings.query("equilibrium < 1")
    covered = ((ranks.reply_low <= 1 / 2) & (ranks.reply_high >= 1 / 2)).mean()
    assert covered >= 0.95 - 3 * math.sqrt(0.95 * 0.05 / len(ranks))
