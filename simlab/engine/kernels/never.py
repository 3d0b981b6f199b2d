"""Hides the options of `never` while a strategy answers. numba compiles this once."""

import numpy as np

from simlab.compiler.numba_tools import Record, call, inlined, pointer_to, translate
from simlab.engine.block import HEAD, LANES
from simlab.engine.never import RESTRICTION
from simlab.kit.offers import ROW

_head_at, _restriction_at = pointer_to(HEAD), pointer_to(RESTRICTION)
_numbers_at = pointer_to(np.dtype("i4"))


@inlined
def _is_unwanted(block: int, own: Record, option: int, lane: int) -> bool:
    if own.are_seats:
        return own.is_unwanted[(_head_at(block)[0].seat[lane] + option) % own.options] != 0
    offer, unwanted = _numbers_at(block + own.offer_offset), _numbers_at(own.unwanted_rows)
    for row in range(own.row_count):
        matches = 0
        for at in range(ROW):
            matches += offer[(option * ROW + at) * LANES + lane] == unwanted[row * ROW + at]
        if matches == ROW:
            return True
    return own.is_unwanted[option] != 0


def _answer(block: int, data: int, first_lane: int) -> int:
    head, own = _head_at(block)[0], _restriction_at(data)[0]
    for option in range(own.options):
        for lane in range(LANES):
            own.was_legal[option, lane] = head.legal[option, lane]
    for lane in range(LANES):
        left = 0
        for option in range(own.options if head.asked[lane] else 0):
            if head.legal[option, lane] and _is_unwanted(block, own, option, lane):
                head.legal[option, lane] = 0
            left += head.legal[option, lane] != 0
        for option in range(0 if left else own.options):
            head.legal[option, lane] = own.was_legal[option, lane]
    check = call(own.code, block, own.data, first_lane)
    for option in range(own.options):
        for lane in range(LANES):
            head.legal[option, lane] = own.was_legal[option, lane]
    return check


def translated() -> tuple[str, str]:
    return translate(_answer)
