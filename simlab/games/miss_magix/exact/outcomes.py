"""The ways in which a round can go, once the players have chosen."""

from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from simlab.games.miss_magix.equilibrium import ban_number
from simlab.games.miss_magix.odds import Die, chance_of_a_winner
from simlab.games.miss_magix.options import COLOURS, Rules

NOBODY = -1


class RoundResult(NamedTuple):
    choices: int  # as three digits in base 3, the hero's first; an empty seat chooses 0
    chance: float
    colours_won: int  # as bits
    pair_gain: int  # see space.split_number
    hero_gain: int
    bans: int


class _Claim(NamedTuple):
    """What becomes of one colour."""

    chance: float
    winner: int
    hearts: int  # the players who rolled one, as bits


def outcomes_of(rules: Rules, players: int, prizes: list[int]) -> Iterator[RoundResult]:
    for choices in product(range(COLOURS), repeat=players):
        number = sum(colour * COLOURS ** (2 - player) for player, colour in enumerate(choices))
        claimants = [
            tuple(player for player in range(players) if choices[player] == colour)
            if prizes[colour] or rules.empty_duels
            else ()
            for colour in range(COLOURS)
        ]
        for claims in product(*(_claims(rules.die, them) for them in claimants)):
            yield _outcome(number, claims, prizes, players)


def _outcome(
    choices: int, claims: tuple[_Claim, ...], prizes: list[int], players: int
) -> RoundResult:
    chance, colours_won, gains, bans = 1.0, 0, [0] * players, 0
    for colour, claim in enumerate(claims):
        chance *= claim.chance
        bans += ban_number(colour, claim.hearts, players)
        if claim.winner != NOBODY:
            colours_won |= 1 << colour
            gains[claim.winner] = prizes[colour]
    pair_gain = gains[0] + gains[1] if players == 3 else 0
    return RoundResult(choices, chance, colours_won, pair_gain, gains[0], bans)


@lru_cache(maxsize=256)
def _claims(die: Die, claimants: tuple[int, ...]) -> list[_Claim]:
    """Whoever wins, each of the others goes out on a logo or a heart, independently."""
    won, heart = chance_of_a_winner(die, len(claimants)), Fraction(die[2], die[1] + die[2])
    claims = []
    for winner in (NOBODY, *claimants):
        losers = [1 << player for player in claimants if player != winner]
        for hearts in product((0, 1), repeat=len(losers)):
            chance = 1 - won if winner == NOBODY else won / len(claimants)
            chance *= heart ** sum(hearts) * (1 - heart) ** hearts.count(0)
            if chance:
                members = sum(loser for loser, hit in zip(losers, hearts, strict=True) if hit)
                claims.append(_Claim(float(chance), winner, members))
    return claims
