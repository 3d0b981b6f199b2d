"""Compiles Python that is written for one game into code that plays one game in each lane."""
