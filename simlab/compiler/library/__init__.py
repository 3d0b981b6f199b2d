"""The built-in functions, methods and numpy functions that compiled code knows."""
