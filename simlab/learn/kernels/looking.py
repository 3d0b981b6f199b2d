"""Fills in a step's inputs, from the block and from what the game's compiled code has given."""

import numpy as np

from simlab.compiler.numba_tools import Pointer, Record, inlined, pointer_to
from simlab.engine.block import LANES
from simlab.learn.kernels.memory import BASE_CHANCE, BASE_GAP, BASE_RANK, IS_ILLEGAL, PLACE
from simlab.learn.kernels.vectors import after, floats, word_at

_places_at, _PLACE_SIZE = pointer_to(PLACE), PLACE.itemsize
_SEAT, _ROUNDS = 0, 1  # the first numbers of the state
_WIDEST_GAP = 1e6


@inlined
def facts_of(brain: Record, seen: Pointer, fact: int) -> Pointer:
    return after(seen, brain.facts + 1 + fact * brain.most_options)


@inlined
def read_state(brain: Record, call: Record, block: int, step: Record, seen: Pointer) -> None:
    places = _places_at(call.places + step.seat * brain.size * _PLACE_SIZE)
    seen[_SEAT] = step.seat + 1
    for index in range(_ROUNDS, brain.size):
        place, number = places[np.uint64(index)], -1
        if seen[place.guard] > place.position:
            at = block + place.offset + step.lane * place.bytes
            if place.back:
                at += (np.int64(seen[place.counted_by]) - place.back) * place.step_bytes
            elif place.steps_at:
                at += (word_at(block + place.steps_at + 2 * step.lane) & 0xFFFF) * place.step_bytes
            spare = 64 - 8 * place.bytes
            number = (word_at(at) << spare >> spare >> place.down & place.mask) + place.plus
        seen[index] = number


@inlined
def _take_opinion(brain: Record, opinion: Pointer, step: Record, seen: Pointer) -> None:
    """Copies the base's chance for each option, its rank, and its gap to the best rating."""
    options = brain.options[step.decision]
    ratings = after(opinion, options * LANES)
    for option in range(options):
        own = best = ratings[option * LANES]
        rank = 0
        for other in range(options * (step.legal >> option & 1)):
            if step.legal >> other & 1:
                rank += ratings[other * LANES] > own
                best = max(best, ratings[other * LANES])
        facts_of(brain, seen, BASE_CHANCE)[option] = opinion[option * LANES]
        facts_of(brain, seen, BASE_RANK)[option] = rank
        facts_of(brain, seen, BASE_GAP)[option] = min(best - own, _WIDEST_GAP) if rank else 0.0


@inlined
def note_options(brain: Record, call: Record, step: Record, seen: Pointer) -> None:
    """Adds to the inputs which options are illegal, and what the base thinks of them."""
    if brain.facts:
        seen[brain.facts] = 1
        for option in range(brain.options[step.decision]):
            facts_of(brain, seen, IS_ILLEGAL)[option] = ~step.legal >> option & 1
    if brain.has_base:
        _take_opinion(brain, after(floats(call.opinion), step.lane), step, seen)
