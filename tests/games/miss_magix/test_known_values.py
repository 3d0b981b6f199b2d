"""Miss Magix results from separate implementations, of 12 million games each or exact."""

import pytest

from simlab.engine.block import WHOLE_WIN
from tests.engine.known import assert_known
from tests.engine.support import MISS_MAGIX, assert_near, hero_against, play, player

# players, rules, hero, field, (win share, tie rate, mean score, mean rounds, seats)
SIMULATED = [
    (2, {}, "greedy", "random", (0.96701, 0.01465, 15.9567, 9.0485, [0.50002, 0.49998])),
    (
        3,
        {},
        "greedy",
        "proportional",
        (0.45213, 0.07753, 8.5116, 9.1312, [0.3333, 0.33337, 0.33333]),
    ),
    (
        4,
        {},
        "proportional",
        "greedy",
        (0.29221, 0.08095, 6.3682, 9.6075, [0.24993, 0.25, 0.24986, 0.2502]),
    ),
    (
        4,
        {"prize": "one"},
        "greedy",
        "proportional",
        (0.16575, 0.1049, 4.9803, 13.953, [0.25015, 0.24997, 0.24991, 0.24997]),
    ),
    (
        3,
        {"die": [2, 2, 2], "ending": "short_refill"},
        "proportional",
        "random",
        (0.73698, 0.06546, 10.5667, 9.1142, [0.33334, 0.33332, 0.33334]),
    ),
]


def table(players, hero, field, rules=None):
    hero, field = player(MISS_MAGIX, hero), player(MISS_MAGIX, field)
    return hero_against(MISS_MAGIX, players, hero, field, rules)


@pytest.mark.parametrize(("players", "rules", "hero", "field", "known"), SIMULATED)
def test_simulated_values_hold(players, rules, hero, field, known):
    assert_known(table(players, hero, field, rules), *known)


@pytest.mark.parametrize(
    ("hero", "field", "share"),
    [
        ("greedy", "random", 0.9669676918),
        ("proportional", "greedy", 0.2639504621),
        ("greedy", "proportional", 0.7360495379),
    ],
)
def test_exact_values_hold(hero, field, share):
    counts = play(table(2, hero, field), 1_000_000)
    assert_near(counts["role_share"][0] / WHOLE_WIN, 2 * counts["deals"], share)
