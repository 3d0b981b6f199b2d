"""Turns a strategy's ratings into a move. It runs both compiled and as Python."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from simlab.compiler.portable import Key, are_small, below, fraction

# Ratings that agree to about 13 digits tie, so that rounding cannot favour an option.
TIE_TOLERANCE = 2.0**-44
LARGEST_WEIGHT = 1e300
MOVE, MISTAKE, BLUNDER = range(3)
Draw = tuple[Key, int, int]  # a key, a stream, and the draw's number in that stream


def draw_for(key: Key, decision: int, seat: int, purpose: int, times_asked: int) -> Draw:
    """Each seat has its own streams for each decision, so its draws do not shift another's."""
    return key, 1 + purpose + 3 * (seat + 8 * decision), times_asked


def weights_of(rate: Callable[[int], float], legal: Sequence[bool], mixed: bool) -> list[Any]:
    ratings = [rate(option) if allowed else 0 for option, allowed in enumerate(legal)]
    if mixed:
        are_all_zero = not any(ratings)
        return [
            weight + (allowed and are_all_zero)
            for weight, allowed in zip(ratings, legal, strict=True)
        ]
    worst = min(ratings) if are_small(ratings) else -math.inf
    ratings = [rating if allowed else worst for rating, allowed in zip(ratings, legal, strict=True)]
    if any(is_nan := [rating != rating for rating in ratings]):
        raise ValueError(f"option {is_nan.index(True)} is rated NaN")
    best = max(ratings)
    if not are_small(ratings):
        best *= 1 - TIE_TOLERANCE if best > 0 else 1 + TIE_TOLERANCE
    return [allowed and rating >= best for rating, allowed in zip(ratings, legal, strict=True)]


def rated_in_a_loop(rate: Callable[[int], Any], count: int, most: int) -> Callable[[int], Any]:
    """Rates the first `count` options in a loop, so the strategy's code is written only once."""
    ratings = [0] * most
    for option in range(count):
        ratings[option] = rate(option)
    return lambda option: ratings[option] if option < most else 0


def weighted(weights: Sequence[int], ticket: int) -> int:
    option, passed = len(weights) - 1, 0
    for weight in weights[:-1]:
        passed += weight
        option -= ticket < passed
    return option


def pick(weights: list[Any], draw: Draw) -> int:
    total = 0
    for weight in weights:
        total += weight
    if are_small(weights):
        return weighted(weights, below(*draw, total) if total > 1 else 0)
    ticket, option, passed = fraction(*draw) * total, 0, 0
    for weight in weights[:-1]:
        passed += weight
        # The second test keeps rounding from ever reaching an option of weight zero.
        option += ticket >= passed and passed < total
    return option


def happens(chance: float, draw: Draw) -> bool:
    if are_small([chance]):
        return chance >= 1
    return chance >= 1 or (chance > 0 and fraction(*draw) < chance)


def choose(
    rate: Callable[..., float], legal: Sequence[bool], is_yes_or_no: bool, mixed: bool, draw: Draw
) -> int:
    if not is_yes_or_no:
        return pick(weights_of(rate, legal, mixed), draw)
    return happens(rate(), draw) if legal[0] and legal[1] else legal[1]
