import simlab

results = simlab.sweep("scenarios/duel.yaml", games=2000)  # writes nothing
simlab.sweep("scenarios/duel.yaml", games=2000, out="reports/duel", report=False)
results = simlab.load("reports/duel")
