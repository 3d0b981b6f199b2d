"""From the engine's integer sums to estimates, intervals and tables."""
