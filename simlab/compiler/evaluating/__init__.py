"""Walks a function's syntax tree, and so writes its code."""
