"""How large a game is, known before anything is built, and how large it may be."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import product
from math import comb

import numpy as np

from simlab.errors import InputError
from simlab.games.miss_magix.options import COLOURS, Rules

MOST_PLAYERS = 3
MOST_POSITIONS = 20_000_000
# A strategy that reads the round is rated again for each one.
MOST_RATED_COMPILED = 300_000_000
MOST_RATED_IN_PYTHON = 2_000_000
# Where the cap on rounds changes perfect play, `nash` keeps a mix for each position and round.
MOST_MIXES_KEPT = 25_000_000


def displays(rules: Rules) -> Iterator[tuple[int, ...]]:
    """Every display, full or not."""
    piles = (range(min(cards, rules.display) + 1) for cards in rules.deck)
    return (display for display in product(*piles) if sum(display) <= rules.display)


def least_in_play(rules: Rules) -> int:
    return rules.display if rules.ending == "short_refill" else 1


def count_splits(taken: int, players: int) -> int:
    """The ways in which the players can hold so many cards."""
    return comb(taken + players - 1, players - 1)


def count_bans(rules: Rules, players: int) -> int:
    """Three players fight one duel at most, so all who are banned are so from one colour."""
    return 1 + COLOURS * (2**players - 1) if rules.die[2] else 1


@lru_cache(maxsize=1024)
def count_positions(rules: Rules, players: int) -> int:
    """Counts the positions in which the players choose: stacks, displays, scores and bans."""
    splits = 0
    for display in displays(rules):
        if sum(display) < least_in_play(rules):
            continue
        stacks = np.ones(1, np.int64)  # by their number of cards
        if sum(display) == rules.display:
            for cards, shown in zip(rules.deck, display, strict=True):
                stacks = np.convolve(stacks, np.ones(cards - shown + 1, np.int64))
        rest = sum(rules.deck) - sum(display)
        splits += sum(n * count_splits(rest - i, players) for i, n in enumerate(stacks.tolist()))
    return splits * count_bans(rules, players)


def check_size(rules: Rules, players: int, what: str) -> None:
    positions = count_positions(rules, players)
    if positions > MOST_POSITIONS:
        raise InputError(
            f"{what} can take up to {MOST_POSITIONS:,} positions, and {players} players with the"
            f" deck {list(rules.deck)} and a display of {rules.display} have {positions:,}."
            " Use a smaller deck or display."
        )
