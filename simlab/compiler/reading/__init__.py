"""Reads Python: whose code it is, its syntax tree, and all that it depends on."""
