"""Fashion results from a separate implementation, of 12 million games each."""

import pytest

from tests.engine.known import assert_known
from tests.engine.support import FASHION, hero_against, player

# players, rules, hero, field, (win share, tie rate, mean score, mean rounds, seats)
SIMULATED = [
    (
        2,
        {},
        ("random", "leader", 6),
        ("random", "leader", 6),
        (0.49988, 0.16752, 7.8622, 12.0, [0.39901, 0.60099]),
    ),
    (
        3,
        {},
        ("random", "leader", 11),
        ("random", "leader", 12),
        (0.60835, 0.23254, 8.8991, 12.0, [0.33316, 0.26805, 0.39879]),
    ),
    (
        4,
        {},
        ("loyal", "longest_suit", 1),
        ("random", "leader", 6),
        (0.23583, 0.14168, 7.3159, 12.0, [0.18032, 0.33273, 0.26201, 0.22493]),
    ),
    (
        5,
        {},
        ("random", "leader", 4),
        ("random", "leader", 5),
        (0.32355, 0.17355, 7.9137, 12.0, [0.22194, 0.19121, 0.16916, 0.14789, 0.2698]),
    ),
    (
        4,
        {"deadline": "own_turn"},
        ("random", "leader", 12),
        ("random", "leader", 12),
        (0.2499, 0.15404, 7.5957, 12.0, [0.11518, 0.05981, 0.59805, 0.22695]),
    ),
]


def locking(play, pick, month):
    return player(FASHION, play, pick, ("fixed", {"month": month}))


@pytest.mark.parametrize(("players", "rules", "hero", "field", "known"), SIMULATED)
def test_simulated_values_hold(players, rules, hero, field, known):
    assert_known(hero_against(FASHION, players, locking(*hero), locking(*field), rules), *known)
