"""Sorts by whole numbers with a sorting network, whose steps are the same in every lane."""

import operator
from collections.abc import Iterator

from simlab.compiler.emitting import numbers
from simlab.compiler.emitting.numbers import Number, Value, span
from simlab.compiler.library.primitives import primitive
from simlab.compiler.values.compiler import Compiler
from simlab.compiler.values.lists import List
from simlab.compiler.values.symbolic import Items

_LARGEST_KEY = 2**40


def exchanges(count: int) -> Iterator[tuple[int, int]]:
    """The pairs of places to put in order, by Batcher's merge exchange (Knuth, 5.2.2 M)."""
    top = 1 << max((count - 1).bit_length() - 1, 0)
    for bit in (top >> shift for shift in range(top.bit_length())):
        merged, wanted, distance = top, 0, bit
        while distance:
            yield from ((at, at + distance) for at in range(count - distance) if at & bit == wanted)
            merged, wanted, distance = merged // 2, bit, merged - bit


def _is_whole(key: Value) -> bool:
    is_an_int = type(key) is int or (isinstance(key, Number) and key.kind is int)
    return is_an_int and max(map(abs, span(key))) < _LARGEST_KEY


@primitive
def are_whole(c: Compiler, keys: List) -> bool:
    return bool(found := keys.contents(c).items) and all(map(_is_whole, found))


@primitive
def sorted_by_whole_keys(c: Compiler, items: List, keys: List, reverse: Value) -> List:
    length, room = items.length(c), span(items.length(c))[1]
    found, ranks = list(items.contents(c).items[:room]), list(keys.contents(c).items[:room])
    sign = numbers.select(c.b, c.truth(reverse), -1, 1)
    ranks = [c.operate(operator.mul, rank, sign) for rank in ranks]
    if keys is not items:  # with its place as a last digit, so that equals keep their order
        ranks = [
            c.operate(operator.add, c.operate(operator.mul, rank, room), place)
            for place, rank in enumerate(ranks)
        ]
    last = max((span(rank)[1] for rank in ranks), default=0) + (keys is not items)
    ranks = [
        numbers.select(c.b, numbers.compare(c.b, operator.lt, place, length), rank, last)
        for place, rank in enumerate(ranks)
    ]
    for first, second in exchanges(room):
        x, y = ranks[first], ranks[second]
        ranks[first], ranks[second] = (numbers.extreme(c.b, which, x, y) for which in (min, max))
        if keys is not items:
            swaps, x, y = numbers.compare(c.b, operator.lt, y, x), found[first], found[second]
            found[first], found[second] = c.choose(swaps, y, x), c.choose(swaps, x, y)
    if keys is items:
        found = [c.operate(operator.mul, rank, sign) for rank in ranks]
    return List(Items(tuple(found), length))
