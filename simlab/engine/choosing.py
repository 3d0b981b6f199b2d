"""Turns a strategy's ratings into a move. Ties, mixes and mistakes are all settled here.

The game first sets `t.mover`, `t.legal` and `t.turn`, a number that the mover has only once.
"""

from typing import Any

import numpy as np

from simlab.engine.block import FAULT, NARROW, RATE, UNSCRIPTED, WIDE, Block, Decider, announce
from simlab.engine.lanes import Lanes, any_lane, call, cast, maximum, outlined, spread, where
from simlab.engine.streams import Stream, below, branch, uniform

# Ratings that agree to about 13 digits tie, so that rounding cannot favour a colour.
TIE_TOLERANCE = 2.0**-44
LARGEST_WEIGHT = 1e300
_FAILED = 64
_STREAMS_PER_TURN = 16
_MOVE, _SLIP, _BLUNDER = range(3)


def choose(t: Block, part: int, options: int) -> Lanes:
    """The mover's choice among `t.legal`. It means nothing in lanes where no option is legal."""
    if _scripted(t, part):
        return _follow_script(t, part)
    decider = t.agents[t.seated[t.mover]].parts[part]
    choice = _choice_of(t, decider, part, options, _stream(t, part, _MOVE))
    if decider.mistakes > 0:
        blunder = t.blunderer.parts[part]
        instead = _choice_of(t, blunder, part, options, _stream(t, part, _BLUNDER))
        choice = where(_slips(t, decider, part) != 0, instead, choice)
    return choice


def decide_whether(t: Block, part: int) -> Lanes:
    """The mover's yes or no, asked in the lanes `t.legal[0]`."""
    if _scripted(t, part):
        return t.legal[0] & (_follow_script(t, part) != 0)
    decider = t.agents[t.seated[t.mover]].parts[part]
    answer = _answer_of(t, decider, part, _stream(t, part, _MOVE))
    if decider.mistakes > 0:
        instead = _answer_of(t, t.blunderer.parts[part], part, _stream(t, part, _BLUNDER))
        answer = where(_slips(t, decider, part) != 0, instead, answer)
    return t.legal[0] & (answer != 0)


def draw_from(counts: Any, options: int, total: Lanes, stream: Stream) -> Lanes:
    """An option, with chances in proportion to small whole counts."""
    ticket, passed, choice = below(stream, total), spread(0), spread(0)
    for option in range(options - 1):
        passed += counts[option]
        choice += ticket >= passed
    return choice


def _scripted(t: Block, part: int) -> bool:
    return t.script[part] != UNSCRIPTED and t.mover == t.search.seat


def _follow_script(t: Block, part: int) -> Lanes:
    answer = spread(t.script[part])
    t.script[part] = UNSCRIPTED
    return answer


def _stream(t: Block, part: int, purpose: int) -> Stream:
    return branch(t.seat_streams[t.mover], t.turn * _STREAMS_PER_TURN + part * 3 + purpose)


@outlined
def _slips(t: Block, decider: Decider, part: int) -> Lanes:
    return cast(uniform(_stream(t, part, _SLIP)) < decider.mistakes, np.int8)


def _rate(t: Block, decider: Decider, part: int) -> int:
    if decider.address == 0:
        announce(t, RATE, part)
        return WIDE
    return call(decider.address, t, t.ratings, decider.parameters)


@outlined
def _choice_of(t: Block, decider: Decider, part: int, options: int, stream: Stream) -> Lanes:
    if _rate(t, decider, part) == NARROW:
        if decider.mixed:
            _take_narrow_weights(t, options)
        else:
            _mark_best_narrow(t, options)
    elif decider.mixed:
        return _draw_by_wide_weights(t, part, options, stream)
    else:
        _mark_best_wide(t, part, options)

    total, only = spread(0), spread(0)
    for option in range(options):
        total += t.weights[option]
        only = where(t.weights[option] > 0, option, only)
    if any_lane(total > 1):
        return draw_from(t.weights, options, total, stream)
    return only


def _take_narrow_weights(t: Block, options: int) -> None:
    heaviest = spread(0)
    for option in range(options):
        heaviest |= where(t.legal[option], t.ratings.narrow[option], 0)
    for option in range(options):
        t.weights[option] = where(t.legal[option], t.ratings.narrow[option] + (heaviest == 0), 0)


def _mark_best_narrow(t: Block, options: int) -> None:
    best = spread(-128)
    for option in range(options):
        best = maximum(best, where(t.legal[option], t.ratings.narrow[option], -128))
    for option in range(options):
        t.weights[option] = t.legal[option] & (t.ratings.narrow[option] == best)


def best_options(ratings: tuple[float, ...]) -> np.int32:
    """The highest of one lane's ratings, as bits. It is compiled with the strategy."""
    best, doubt = ratings[0], 0.0
    for rating in ratings:
        best = rating if rating > best else best
        doubt += 0.0 if rating > 0.0 else rating  # keeps a NaN, but makes none of infinities
    good_enough = best * (1 - TIE_TOLERANCE if best > 0 else 1 + TIE_TOLERANCE)
    # The bits are summed as floats, because narrowing each comparison is slow.
    bits = float(_FAILED) if doubt != doubt else 0.0
    for option, rating in enumerate(ratings):
        bits += 0.0 if rating < good_enough else float(1 << option)
    return np.int32(bits)


def _mark_best_wide(t: Block, part: int, options: int) -> None:
    """Wide ratings are -inf for illegal options, and NaN where the strategy failed."""
    if any_lane(t.ratings.best >= _FAILED):
        announce(t, FAULT, part)
    for option in range(options):
        t.weights[option] = t.legal[option] & (t.ratings.best & (1 << option) != 0)


def _draw_by_wide_weights(t: Block, part: int, options: int, stream: Stream) -> Lanes:
    """Wide weights are 0 for illegal options, and NaN where the strategy failed."""
    weights = t.ratings.wide
    total = _total_weight(t, options)
    if any_lane(total != total):
        announce(t, FAULT, part)
    if any_lane(~(total > 0)):
        for option in range(options):
            weights[option] = where(total > 0, weights[option], cast(t.legal[option], np.float64))
        total = _total_weight(t, options)
    ticket, passed, choice = uniform(stream) * total, cast(0, np.float64), spread(0)
    for option in range(options - 1):
        passed += weights[option]
        # The second test keeps rounding from ever reaching an option of weight zero.
        choice += (ticket >= passed) & (passed < total)
    return choice


def _total_weight(t: Block, options: int) -> Lanes:
    total = t.ratings.wide[0]
    for option in range(1, options):
        total += t.ratings.wide[option]
    return total


@outlined
def _answer_of(t: Block, decider: Decider, part: int, stream: Stream) -> Lanes:
    if _rate(t, decider, part) == NARROW:
        return t.ratings.narrow[0]
    chance = t.ratings.wide[0]
    if any_lane(chance != chance):
        announce(t, FAULT, part)
    return cast(uniform(stream) < chance, np.int8)
