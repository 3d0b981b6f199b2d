"""The built-in games. Importing them registers them."""

from simlab.games import fashion, miss_magix

__all__ = ["fashion", "miss_magix"]
