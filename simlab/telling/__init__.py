"""Tells any game in words while it is played as Python: all of it, or what one seat may know."""
