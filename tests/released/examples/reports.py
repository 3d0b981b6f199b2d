import simlab

results = simlab.sweep("scenarios/duel.yaml", games=2000)
results.report("duel.html")
