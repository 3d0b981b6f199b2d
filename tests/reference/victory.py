"""Who won, in either game."""

from fractions import Fraction


def win_shares(scores):
    """Each seat's share of the victory: equal top scores divide it."""
    winners = scores.count(max(scores))
    return [Fraction(1, winners) if score == max(scores) else Fraction(0) for score in scores]
