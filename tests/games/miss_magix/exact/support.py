from simlab.games.miss_magix import exact
from simlab.scenario import read_plan

SMALL = {"deck": [3, 3, 2], "display": 3}

# Every option, on small decks.
RULES = [
    SMALL,
    SMALL | {"prize": "one"},
    SMALL | {"ending": "short_refill"},
    SMALL | {"ending": "empty_display"},
    SMALL | {"empty_duels": True, "die": [1, 1, 4]},
    SMALL | {"die": [4, 2, 0]},
    SMALL | {"die": [0, 1, 1], "ending": "empty_display"},
    SMALL | {"die": [0, 0, 1], "max_rounds": 5},
    SMALL | {"max_rounds": 1},
    SMALL | {"max_rounds": 3, "prize": "one"},
    {"deck": [4, 0, 3], "display": 2},
    {"deck": [3, 2, 1], "display": 1},
    {"deck": [2, 2, 1], "display": 12, "ending": "empty_display"},
]


def named(rules):
    return ",".join(f"{key}={value}" for key, value in rules.items()).replace(" ", "")


def scenario(hero="greedy", field="proportional", rules=SMALL, players=2, **more):
    base = {"game": "miss_magix", "exact": True, "games": 2000}
    return base | {"players": players, "rules": rules, "hero": hero, "field": field} | more


def answers(source, compiled=True):
    """The first row of the exact table, without playing a game."""
    plan = read_plan(source, compiled=compiled)
    return exact.tables(plan, lambda detail: None)["exact"].iloc[0]
