import simlab

found = simlab.tune("scenarios/tune_miss_magix.yaml", games=500, set={"tune.generations": 3})
print(found)  # what the command prints
found.parameters  # {"hero.spite": ..., "hero.power": ...}
found.win_rates  # one row for each cell
simlab.sweep("scenarios/tune_miss_magix.yaml", games=2000, set={"hero": found.strategy})
