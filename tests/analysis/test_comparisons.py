import numpy as np
import pandas as pd
import pytest
from scipy import stats

from simlab.analysis import comparisons
from simlab.analysis.comparisons import Batches, Shares, contest, differences
from simlab.errors import InputError
from tests.analysis import coverage
from tests.analysis.playing import tables_of

DUEL = {"game": "miss_magix", "players": 2, "hero": "greedy"}


def batches_of(*cells, **axes):
    """From each cell's shares of single deals."""
    parts = []
    for cell, shares in enumerate(cells):
        lane = np.arange(len(shares)) % 64
        deals = np.bincount(lane, minlength=64)
        sums = {"deals": deals, "games": deals, "wins": np.bincount(lane, shares, 64)}
        own = {name: values[cell] for name, values in axes.items()}
        parts.append(pd.DataFrame({"cell": cell, **own, "role": "hero", "batch": range(64)} | sums))
    return pd.concat(parts, ignore_index=True)


def difference(batches, a, b, role=None, role_b=None):
    run = Batches({"batches": batches})
    return comparisons.difference(
        run.of("win_share", a, role), run.of("win_share", b, role_b or role)
    )


def coins(chance, seed=0, deals=6400):
    return np.random.default_rng(seed).random(deals) < chance


def test_it_is_a_paired_t_test_of_the_batches():
    batches = batches_of(coins(0.5, 1, 640_000), coins(0.5, 2, 640_000))
    a, b = (batches["wins"] / batches["games"]).to_numpy().reshape(2, 64)
    found, expected = difference(batches, 0, 1), stats.ttest_rel(a, b)
    assert found.p_value == pytest.approx(expected.pvalue, rel=1e-4)
    assert (found.ci_low, found.ci_high) == pytest.approx(expected.confidence_interval(), rel=1e-4)


def test_shared_luck_cancels():
    batches = batches_of(coins(0.51), coins(0.5), coins(0.5, seed=5))
    shared, apart = difference(batches, 0, 1), difference(batches, 0, 2)
    assert shared.distinct and not apart.distinct
    assert shared.ci_high - shared.ci_low < (apart.ci_high - apart.ci_low) / 4


@pytest.mark.parametrize("deals", [1, 2, 5])
def test_a_few_deals_prove_nothing(deals):
    assert not difference(batches_of([1] * deals, [0.5] * deals), 0, 1).distinct


@pytest.mark.slow
@pytest.mark.parametrize("offset", [0, 1000], ids=["one seed", "other seeds"])
def test_coverage_between_cells_of_different_sizes(offset):
    seeds = 1000
    grids = [
        {"field": ["random"], "games": [1500], "seed": list(range(seeds))},
        {"field": ["proportional"], "games": [700], "seed": list(range(offset, offset + seeds))},
    ]
    batches = tables_of(DUEL | {"sweep": grids})["batches"]
    gaps = differences({"batches": batches}, [(cell, cell + seeds) for cell in range(seeds)])
    truth = coverage.GREEDY_AGAINST_RANDOM - coverage.GREEDY_AGAINST_PROPORTIONAL
    assert coverage.covered(gaps, truth) == pytest.approx(0.95, abs=3 * (0.0475 / seeds) ** 0.5)


def test_roles_and_player_counts_can_be_compared():
    tables = tables_of(DUEL | {"field": "random", "games": 3000, "sweep": {"players": [2, 4]}})
    shares = tables["win_rates"].set_index(["cell", "role"])["win_share"]
    across = difference(tables["batches"], 0, 1, "field")
    assert across.difference == pytest.approx(shares[0, "field"] - shares[1, "field"])
    within = difference(tables["batches"], 1, 1, "hero", "field")
    assert within.difference == pytest.approx(shares[1, "hero"] - shares[1, "field"])


def test_pairs_taken_together_have_wider_intervals():
    batches, pairs = batches_of(*(coins(0.5, seed) for seed in range(4))), [(0, 1), (2, 3)]
    alone, together = (
        differences({"batches": batches}, pairs),
        differences({"batches": batches}, pairs, together=True),
    )
    widths = [(each["ci_high"] - each["ci_low"]).to_numpy() for each in (together, alone)]
    assert widths[0] / widths[1] == pytest.approx(stats.t.isf(0.0125, 63) / stats.t.isf(0.025, 63))


def test_a_contest_names_all_that_cannot_be_told_apart():
    cells = coins(0.3), coins(0.6, 1), coins(0.6, 2), coins(0.4), coins(0.7), coins(0.5), coins(0.5)
    shares = Batches({"batches": batches_of(*cells)}).shares("batches", "wins")
    ranked = contest(shares, np.array([0, 0, 0, 1, 1, 2, 2]))
    assert np.flatnonzero(ranked["contender"]).tolist() == [1, 2, 4, 5, 6]
    assert np.flatnonzero(ranked["behind_low"] > 0).tolist() == [0, 3]  # the others are not behind


def test_no_pairs_give_no_rows():
    assert differences({"batches": batches_of(coins(0.5))}, []).empty


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ([0.25] * 4, [0.25] * 4),
        ([0.28, 0.25, 0.25, 0.22], [0.25] * 4),
        ([0.27, 0.27, 0.23, 0.23], [0.21, 0.25, 0.25, 0.29]),
        ([0.53, 0.47], [0.52, 0.48]),
    ],
)
def test_the_change_in_seat_advantage_is_covered_whichever_seats_lead(first, second):
    runs, generator, games = 400, np.random.default_rng(1), np.full((len(first), 64), 200)
    truth, covered = np.ptp(first) - np.ptp(second), 0
    for _ in range(runs):
        wins = (generator.multinomial(200, shares, 64).T for shares in (first, second))
        found = comparisons.difference(
            *(Shares.of(w, games, games) for w in wins), "seat_advantage"
        )
        covered += found.ci_low <= truth <= found.ci_high
        assert found.ci_low <= found.difference <= found.ci_high
        assert found.distinct == (found.p_value < 0.05)
    assert covered / runs > 0.95 - 3 * (0.0475 / runs) ** 0.5


def test_mistakes_are_named():
    batches = batches_of(coins(0.5), coins(0.5))
    with pytest.raises(InputError, match="no results for cell 7"):
        difference(batches, 0, 7)
    with pytest.raises(InputError, match="no role 'Hero'; its roles are 'hero'"):
        difference(batches, 0, 1, "Hero")
    with pytest.raises(InputError, match="all 64 batches"):
        difference(batches.query("batch < 32"), 0, 1)
