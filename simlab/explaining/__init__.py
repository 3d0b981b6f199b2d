"""Turns a player into a card: a few lines that a person can follow at a table."""
