import simlab

scenario = {
    "game": "miss_magix",
    "field": "proportional",
    "sweep": {"players": [3, 4], "hero": ["greedy", "random"]},
}
results = simlab.sweep(scenario, games=2000, out="reports/first")
results = simlab.load("reports/first")
print(results.win_rates.query("players == 4 and role == 'hero'"))
print(results.compare(0, 1))
results.report("first.html")
