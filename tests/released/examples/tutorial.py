import simlab

results = simlab.sweep("scenarios/duel.yaml", games=2000)
heroes = results.win_rates.query("role == 'hero' and players == 4 and rules_die == '3:2:1'")
print(heroes.pivot(index="hero", columns="field", values="win_share"))

cells = heroes.query("field == 'proportional'").set_index("hero")["cell"]
print(results.compare(cells["greedy"], cells["by_shape"]))

from simlab.games import miss_magix


@miss_magix.strategy
def sly(view, colour, shyness=0.4):
    pile = view.display[colour]
    if view.lead < 0:
        return pile
    return pile - shyness * view.rivals_allowed[colour] * (pile == max(view.display))


scenario = {
    "game": "miss_magix",
    "players": 4,
    "hero": "sly",
    "field": "greedy",
    "sweep": {"hero.shyness": [0, 0.4, 0.8]},
}
results = simlab.sweep(scenario, games=2000)
print(results.win_rates.query("role == 'hero'")[["hero_shyness", "win_share", "ci_low", "ci_high"]])
results.report("sly.html")
