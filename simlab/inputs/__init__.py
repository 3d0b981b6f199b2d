"""Reads values and names as people type them, and says what is wrong with them."""
