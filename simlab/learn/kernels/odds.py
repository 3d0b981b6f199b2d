"""Turns a network's ratings (logits) into a move, and gives the gradient of the loss."""

import numpy as np

from simlab.compiler.numba_tools import Pointer, Record, inlined
from simlab.learn.kernels.looking import facts_of
from simlab.learn.kernels.memory import BASE_CHANCE, MAGNET
from simlab.learn.kernels.vectors import after

_WIDEST_GAP = 80.0  # between two ratings
_NEGLIGIBLE = 1e-12  # far tinier floats are very slow
_BESIDE_THE_BASE = 0.05  # the chance, at first, of trying any option rather than the base's


@inlined
def _exp(x: float) -> float:
    """Computes exp(x) with the same bits on every machine, which the system's does not."""
    x *= 1 / 512
    y = 1 + x * (1 + x * (1 / 2 + x * (1 / 6 + x * (1 / 24))))
    for _ in range(9):
        y *= y
    return y


@inlined
def count_legal(brain: Record, step: Record) -> int:
    count = 0
    for option in range(brain.options[step.decision]):
        count += step.legal >> option & 1
    return count


@inlined
def any_legal(brain: Record, step: Record, ticket: float) -> int:
    skipped, choice = int(ticket * count_legal(brain, step)), 0
    for option in range(brain.options[step.decision]):
        if step.legal >> option & 1 and skipped >= 0:
            choice, skipped = option, skipped - 1
    return choice


@inlined
def find_odds(brain: Record, inputs: Pointer, steps: Pointer, count: int) -> None:
    """Turns all these steps' ratings into odds, which scale the base's chances if there is one.

    Ratings count from the best legal one, as training lets them all drift together by any amount.
    """
    at = 0
    for r in range(count):
        options, best = brain.options[steps[r].decision], -np.inf
        for option in range(options):
            rating = brain.ratings[np.uint64(at + option)]
            best = rating if (steps[r].legal >> option & 1) & (rating > best) else best
        for _ in range(options):
            gap = brain.ratings[np.uint64(at)] - best
            brain.ratings[np.uint64(at)] = min(gap, 0.0) if gap > -_WIDEST_GAP else -_WIDEST_GAP
            at += 1
    for each in range(at):
        brain.odds[each] = _exp(brain.ratings[each])
    at = 0
    for r in range(count * brain.has_base):
        options, legal = brain.options[steps[r].decision], count_legal(brain, steps[r])
        chances = facts_of(brain, after(inputs, r * brain.width), BASE_CHANCE)
        for option in range(options):
            brain.odds[at] *= (1 - _BESIDE_THE_BASE) * chances[option] + _BESIDE_THE_BASE / legal
            at += 1


@inlined
def weigh(brain: Record, step: Record, odds: Pointer, ratings: Pointer) -> tuple[float, float]:
    """Returns the sum of the legal options' odds, and that of the ratings weighted by them."""
    whole = rated = 0.0
    for option in range(brain.options[step.decision]):
        odds[option] *= step.legal >> option & 1
        whole += odds[option]
        rated += odds[option] * ratings[option]
    return whole, rated


@inlined
def drop_the_unlikely(brain: Record, step: Record, odds: Pointer) -> None:
    """Zeroes the odds of unlikely options, which only served exploration in training."""
    best = 0.0
    for option in range(brain.options[step.decision]):
        best = max(best, odds[option] * (step.legal >> option & 1))
    for option in range(brain.options[step.decision]):
        odds[option] *= odds[option] >= brain.cut * best


@inlined
def pick(brain: Record, decision: int, odds: Pointer, whole: float, ticket: float) -> int:
    """Picks an option by its odds, exactly as `choosing.choose` would."""
    if brain.is_yes_or_no[decision]:
        return 1 if ticket < odds[1] / whole else 0
    choice, passed = 0, 0.0
    for option in range(brain.options[decision] - 1):
        passed += odds[option]
        choice += (ticket * whole >= passed) & (passed < whole)
    return choice


@inlined
def find_slopes(brain: Record, seen: Pointer, step: Record, r: int, at: int) -> None:
    """The gradient of PPO's clipped loss, less the entropy bonus, plus the value's error.

    With a base, the bonus is for staying near the base's chances rather than equal ones.
    """
    odds, ratings = brain.odds[at:], brain.ratings[at:]
    whole, rated = weigh(brain, step, odds, ratings)
    each = 1 / whole
    ratio = odds[step.choice] * each / step.chance if step.weight else 0.0
    is_clipped = ratio > 1 + brain.clip if step.advantage > 0 else ratio < 1 - brain.clip
    pull = 0.0 if is_clipped else ratio * step.advantage * brain.advantage_scale
    brain.errors[r] = step.weight * (brain.values[r] - step.target)
    magnet, drawn = facts_of(brain, seen, MAGNET), 0.0
    for option in range(brain.options[step.decision] if brain.magnet else 0):
        drawn += odds[option] * each * (ratings[option] - magnet[option])
    even = 1 / count_legal(brain, step)
    for option in range(brain.options[step.decision]):
        chance = odds[option] * each
        bonus = brain.entropy * chance * (ratings[option] - rated * each)
        bonus += brain.barrier * (chance - even * (step.legal >> option & 1))
        if brain.magnet:
            bonus += brain.magnet * chance * (ratings[option] - magnet[option] - drawn)
        size = step.weight * (pull * (chance - (option == step.choice)) + bonus)
        brain.slopes[at + option] = size if abs(size) > _NEGLIGIBLE else 0.0


@inlined
def note_ratings(brain: Record, inputs: Pointer, steps: Pointer, count: int) -> None:
    at = 0
    for r in range(count):
        for option in range(brain.options[steps[r].decision]):
            facts_of(brain, after(inputs, r * brain.width), MAGNET)[option] = brain.ratings[at]
            at += 1
