"""Checks the facts in a message, so that its wording is free to change."""

import re


def pattern(facts):
    """Facts are separated by " … ". They must come in order, on one line, a few words apart."""
    return r"(?!\w).{0,60}?(?<!\w)".join(map(re.escape, facts.split(" … ")))


def says(text, facts):
    return bool(re.search(pattern(facts), text))
