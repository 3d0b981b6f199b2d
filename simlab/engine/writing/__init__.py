"""Tells the compiler what a game and a strategy are. A run with cached code never imports it."""
