"""The exact odds of a duel."""

from fractions import Fraction
from functools import cache
from math import comb

Die = tuple[int, int, int]  # faces with a star, a logo and a heart


@cache
def chance_of_a_winner(die: Die, duellists: int) -> Fraction:
    if duellists <= 1:
        return Fraction(duellists)
    star = Fraction(die[0], sum(die))
    fewer = sum(
        comb(duellists, left)
        * star**left
        * (1 - star) ** (duellists - left)
        * chance_of_a_winner(die, left)
        for left in range(duellists)
    )
    return fewer / (1 - star**duellists)


def chance_of_a_heart(die: Die, duellists: int) -> Fraction:
    """For each duellist: all but the winner go out, on a logo or a heart."""
    _, logos, hearts = die
    return (1 - chance_of_a_winner(die, duellists) / duellists) * Fraction(hearts, logos + hearts)
