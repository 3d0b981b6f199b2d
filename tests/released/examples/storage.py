import simlab

simlab.sweep("scenarios/duel.yaml", games=2000, out="reports/duel", report=False)
manifest = simlab.load("reports/duel").manifest
again = simlab.sweep(manifest["scenario"])
