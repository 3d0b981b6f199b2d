"""The networks' arithmetic, which numba compiles once for all games."""
