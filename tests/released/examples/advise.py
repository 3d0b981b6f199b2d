import simlab

advice = simlab.advise("scenarios/positions/fashion.yaml")
print(advice.verdict)
best_lock = advice.moves.dropna(subset="lock").iloc[0]
