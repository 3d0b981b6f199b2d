import simlab
from simlab.games import miss_magix


@miss_magix.strategy
def avoid_crowds(view, colour, fear=0.5):
    return view.display[colour] - fear * view.rivals_allowed[colour]


scenario = {"game": "miss_magix", "players": 4, "hero": "avoid_crowds", "field": "greedy"}
results = simlab.sweep(scenario | {"games": 10_000, "sweep": {"hero.fear": [0, 1, 2]}})
print(results.win_rates.query("role == 'hero'"))
