"""Plays blocks of games in lockstep. Nothing here knows which game it runs."""
