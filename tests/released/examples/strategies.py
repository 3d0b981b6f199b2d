import simlab
from simlab.games import fashion, miss_magix


@miss_magix.strategy
def cautious(view, colour, fear=0.5):
    """Large piles, but fewer duels when ahead."""
    risk = fear * view.rivals_allowed[colour] if view.lead > 0 else 0
    return view.display[colour] - risk


@fashion.lock
def when_ahead(view, gap=3):
    free = sorted(view.points[c] for c in fashion.COLOURS if view.free[c])
    return len(free) > 1 and free[-1] - free[-2] >= gap


scenario = {"game": "miss_magix", "players": 3, "hero": "cautious", "field": "greedy"}
results = simlab.sweep(scenario | {"sweep": {"hero.fear": [0, 0.5, 1]}}, games=2000)
