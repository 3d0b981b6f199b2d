"""Runs a function of three small numbers in lanes, without a game, and compares it with Python."""

import itertools
import warnings

import numpy as np
import pytest

from simlab.compiler.cache import programs
from simlab.compiler.reading.dependencies import dependencies_of
from simlab.compiler.refusal import Refusal
from simlab.compiler.values import memory
from simlab.engine.block import LANES, allocate
from simlab.engine.compiled_code import ENTRY

CASES = list(itertools.product((0, 1, 2, 3), (0, 1, 2, 5), (-3, -1, 0, 4)))
_ROOM = 256
_ACTIVE = memory.Cells("active", (), 1024, bool)
_GIVEN = [
    memory.Cells(name, (), 1088 + 64 * at, int, min(values), max(values))
    for at, (name, values) in enumerate(zip("abc", zip(*CASES, strict=True), strict=True))
]
_COUNT = memory.Cells("count", (), 1280, int, 0, _ROOM)
_FOUND = memory.Cells("found", (_ROOM,), 2048, float, lengths=_COUNT)


class Stop(Exception):
    """One of the compiled code's checks has failed."""


def _flatten(value, found):
    """Kinds, lengths and dtypes count too."""
    if value is None:
        found.append(-0.125)
    elif isinstance(value, np.ndarray):
        found.extend([value.dtype.itemsize, ord(value.dtype.kind), *value.shape])
        found.extend(value.ravel())
    elif isinstance(value, (list, tuple)):
        found.append(len(value) + 0.5 * isinstance(value, list))
        for item in value:
            _flatten(item, found)
    else:
        found.append(value)


def in_python(function):
    """For each case, the numbers that it gives or the exception that it raises."""
    results = []
    for case in CASES:
        try:
            with warnings.catch_warnings(action="ignore"):
                _flatten(function(*case), found := [])
            results.append([float(number) for number in found])
        except Exception as error:
            results.append(error)
    return results


def in_lanes(function, lanes=range(LANES)):
    def write(c):
        c.only_reads = True  # as a strategy's fields, so that work moves ahead of the groups
        c.mask, *given = (memory.read(c, cells) for cells in [_ACTIVE, *_GIVEN])
        c.only_reads = False
        found = memory.read(c, _FOUND)
        found.shorten(c, 0)
        c.call(_flatten, c.call(function, *given), found)

    source = programs.Source(repr(dependencies_of(function, write)), write, splits_floats=True)
    block = allocate(_FOUND.offset + _FOUND.size)
    _ACTIVE.within(block)[list(lanes)] = -1
    for cells, values in zip(_GIVEN, zip(*CASES, strict=True), strict=True):
        cells.within(block)[:] = values
    while True:
        program = programs.load(source, {}.get)
        data = program.pack({}.get)
        if not (number := ENTRY(program.address)(block.ctypes.data, data.address, 0)):
            counts, found = _COUNT.within(block), _FOUND.within(block)
            return [found[: counts[lane], lane].tolist() for lane in lanes]
        if (check := program.checks[number - 1]).guess is None:
            raise Stop(check)
        programs.widen(program, check, block, source, {}.get)


def assert_agrees(function, digits=None):
    """Where Python raises, compiled code has to stop."""
    expected = in_python(function)
    good = [lane for lane, result in enumerate(expected) if isinstance(result, list)]
    for lane, found in zip(good, in_lanes(function, good), strict=True):
        tolerance = 10.0**-digits if digits else 0
        np.testing.assert_allclose(
            found, expected[lane], tolerance, tolerance, err_msg=f"for {CASES[lane]}"
        )
    for lane in set(range(LANES)) - set(good):
        try:
            found = in_lanes(function, [lane])
        except Stop:
            continue
        raise AssertionError(f"{CASES[lane]} gives {found}, but Python has {expected[lane]!r}")
    return len(good)


def refusal_of(function):
    """The compiler must leave it to Python, and not call it a mistake."""
    with pytest.raises(Refusal) as caught:
        in_lanes(function)
    assert not caught.value.is_mistake
    return caught.value


def name_of(function):
    code = function.__code__
    return f"line {code.co_firstlineno}" if code.co_name == "<lambda>" else code.co_name
