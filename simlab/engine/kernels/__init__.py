"""The parts of the engine that numba compiles, once for all games."""
