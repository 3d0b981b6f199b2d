from fractions import Fraction

import icepool
import pytest

from simlab.games.miss_magix.odds import chance_of_a_heart, chance_of_a_winner
from tests.analysis.playing import tables_of

DICE = [(3, 2, 1), (2, 2, 2), (4, 1, 1), (0, 1, 1), (5, 0, 1), (1, 5, 0), (19, 0, 1)]
GREEDY = {"game": "miss_magix", "players": 4, "hero": "greedy", "field": "greedy"}


def duel_by_icepool(die, duellists):
    """The chances of (players left, hearts rolled) at the end, pass by pass."""
    faces = zip([(1, 0), (0, 0), (0, 1)], die, strict=True)
    roll = icepool.Die({icepool.Vector(face): count for face, count in faces})

    def one_pass(left, hearts):
        if left <= 1:
            return left, hearts
        return (left @ roll).map(lambda rolled: (rolled[0], hearts + rolled[1]), star=False)

    return icepool.Die([(duellists, 0)]).map(one_pass, star=True, repeat="inf")


@pytest.mark.parametrize("duellists", [2, 3, 4])
@pytest.mark.parametrize("die", DICE)
def test_icepool_confirms_the_odds(die, duellists):
    end = duel_by_icepool(die, duellists)
    assert chance_of_a_winner(die, duellists) == end.marginals[0].probability(1)
    assert chance_of_a_heart(die, duellists) == Fraction(end.marginals[1].mean()) / duellists


@pytest.mark.slow
def test_simulated_duels_agree_with_the_odds():
    sweep = {"rules.die": [list(die) for die in DICE]}
    duels = tables_of(GREEDY | {"games": 20_000, "sweep": sweep})["duels"]
    assert duels["duellists"].tolist() == [2, 3, 4] * len(DICE)
    assert duels["won_exact"][:3].tolist() == pytest.approx([2 / 3, 5 / 7, 76 / 105])
    # An interval's full width is about four standard errors.
    assert duels.eval("abs(won_rate - won_exact) <= ci_high - ci_low").all()
    assert duels.eval("abs(heart_rate - heart_exact) <= heart_high - heart_low").all()
    assert duels["duels_per_game"].tolist() == pytest.approx(list(duels["duels"] / 20_000))


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_size_of_duel_that_never_occurred_has_only_its_exact_odds():
    rules = {"deck": [24, 0, 0], "die": [3, 3, 0]}  # one pile, and no bans
    duels = tables_of(GREEDY | {"games": 400, "rules": rules})["duels"]
    assert (duels["duels"] > 0).tolist() == [False, False, True]
    assert duels[["won_rate", "ci_low", "heart_high"]][:2].isna().all(axis=None)
    assert duels["won_exact"].notna().all()
