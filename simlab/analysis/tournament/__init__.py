"""Tournaments: who beats whom, and what that says about a pool of strategies."""
