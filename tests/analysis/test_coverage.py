import math

import pytest

from simlab.analysis.tournament import tables as tournament_tables
from tests.analysis import coverage
from tests.analysis.playing import over_seeds

pytestmark = pytest.mark.slow

SEEDS = 1200


def tolerance(trials):
    return 3 * math.sqrt(0.95 * 0.05 / trials)


@pytest.mark.parametrize("name", coverage.MEASURES)
def test_intervals_cover_95_percent_of_the_time(name):
    seeds = 3 * SEEDS
    found = coverage.MEASURES[name](500, seeds)
    trials = seeds // 8 if "candidates" in name else seeds
    # Bonferroni's correction errs on the safe side.
    corrected = "advantage" in name or "candidates" in name
    assert 0.95 - tolerance(trials) <= found <= (1 if corrected else 0.96 + tolerance(trials))


@pytest.mark.parametrize("deals", [5, 20])
@pytest.mark.parametrize("name", coverage.MEASURES)
def test_intervals_cover_with_few_games(name, deals):
    assert coverage.MEASURES[name](deals, SEEDS) >= 0.95 - tolerance(SEEDS)


def test_tournament_intervals_cover(monkeypatch):
    monkeypatch.setattr(tournament_tables, "_FEWEST_LANES", 65)  # these two are not resampled
    seeds, pool = 250, ["greedy", "proportional", "random"]
    scenario = {"game": "miss_magix", "players": 2, "tournament": pool, "games": 4000}
    greedy = over_seeds(scenario, seeds)["rankings"].query("strategy == 'greedy'")
    mean = (0.5 + coverage.GREEDY_AGAINST_PROPORTIONAL + coverage.GREEDY_AGAINST_RANDOM) / 3
    assert coverage.covered(greedy, mean) == pytest.approx(0.95, abs=tolerance(seeds))
    worst = coverage.covered(greedy, coverage.GREEDY_AGAINST_PROPORTIONAL, "worst")
    assert worst >= 0.95 - tolerance(seeds)
