"""Works out what each option of a decision is, from the shapes of the fields and sample games.

A game does not say that option 3 means `hand[3]`. So every number that might belong to an option
is offered, and the network learns which of them matter.
"""

from collections.abc import Hashable, Iterator
from itertools import combinations, islice
from typing import NamedTuple

import numpy as np

from simlab.learn.sight import Sight

_MOST_COLUMNS, _MOST_FROM_A_FIELD, _MOST_DIFFERENCES = 40, 12, 8
_WIDE = 20  # a number that varies by more than this is taken for an amount, not a place


class Source(NamedTuple):
    """Where a number comes from. See `READING`."""

    number: int
    pointer: int = 0
    shift: int = 0
    reach: int = 0
    less: int = 0
    times: float = 0

    def values(self, samples: np.ndarray) -> np.ndarray:
        if not self.reach:
            return samples[:, self.number] - np.float32(self.times) * samples[:, self.less]
        places = samples[:, self.pointer] - self.shift
        rows = np.flatnonzero((places >= 0) & (places < self.reach))
        return samples[rows, self.number + places[rows].astype(int)]


Column = list[Source | None]  # one fact, for each option that has it


class Described(NamedTuple):
    columns: list[Column]
    subsets: list[list[Column]]  # for each list, its items that an option takes, in no order
    digits: list[list[int]]  # ways to sort the options into groups, such as `option % 4`


def values_of(column: Column, samples: np.ndarray) -> np.ndarray:
    return np.concatenate([source.values(samples) for source in column if source])


def describe_options(sight: Sight, options: int, one: int, samples: np.ndarray) -> Described:
    """Describes numbered options. `samples` are positions whose input `one` is always 1."""
    fields = [seen.items for seen in sight.fields if seen.rounds_back <= 1]
    fields += sight.piles.values()
    lists = [items for items in fields if items.ndim == 1]
    singles = [Source(int(items)) for items in fields if not items.ndim]
    direct: list[Column] = []
    digits: list[int] = []
    for items in fields:
        for count in options, options - 1:  # the last option is often to pass
            rest: Column = [None] * (options - count)
            ways = list(_by_option(items, count)) if count > 2 or not rest else []
            direct += [[*map(Source, numbers.tolist()), *rest] for numbers in ways]
            if ways and items.ndim == 1 and items.size < count:
                digits += [items.size, count // items.size]
    direct = [column for column in direct if _span(column, samples)]
    compared: list[Column] = [
        [Source(single.number, less=one, times=option) for option in range(options)]
        for single in singles
        if options > 2 and options / 2 <= _span([single], samples) <= options + 1
    ]
    same_for_all: list[Column] = [[single] * options for single in singles]
    wide = [column for column in direct + same_for_all if _span(column, samples) > _WIDE]
    differences = (_difference(*pair) for pair in combinations(wide, 2) if pair[0] in direct)
    pointed = (each for column in direct for each in _pointed_at(column, lists, samples))
    columns = [*direct, *compared, *islice(differences, _MOST_DIFFERENCES), *pointed]
    subsets = [_subsets(items) for items in lists if 2**items.size == options > 4]
    groups = [
        [divmod(o, size)[k] for o in range(options)] for size in sorted({*digits}) for k in (0, 1)
    ]
    return Described(columns[:_MOST_COLUMNS], subsets, groups)


def describe_offer(sight: Sight, options: int, one: int, samples: np.ndarray) -> Described:
    """Describes a `one_of`'s options: their parts, and each card's traits and pile counts."""
    by_kind = [n for part, n in sight.piles.items() if part.area in ("counts", "known", "possible")]
    lists = [seen.items for seen in sight.fields if seen.rounds_back <= 1 and seen.items.ndim == 1]
    own, more = list[Column](), list[Column]()
    for row, numbers in enumerate(sight.offer[:, :options].tolist()):
        column: Column = list(map(Source, numbers))
        if np.ptp(samples[:, numbers[0]]) or np.any(samples[:, numbers] > samples[0, numbers[0]]):
            own.append(column)
            if row % 2:
                more += _pointed_at(column, lists, samples)
            elif (samples[:, numbers] >= 0).any():
                brought = [*sight.traits, *(n for n in by_kind if np.ptp(samples[:, n], 0).any())]
                more += [[Source(int(n[0]), at, 0, n.size) for at in numbers] for n in brought]
    return Described([*own, *more][:_MOST_COLUMNS], [], [])


def describe_seats(sight: Sight, options: int, one: int, samples: np.ndarray) -> Described:
    """Describes a `one_seat`'s options by each number that the mover sees of that seat."""
    by_seat: dict[Hashable, dict[int, np.ndarray]] = {}
    every: list[tuple[Hashable, int | None, np.ndarray]]
    every = [((s.field.name, s.rounds_back), s.left, s.numbers) for s in sight.fields]
    every += [((part.pile, part.area), part.left, n) for part, n in sight.piles.items()]
    for name, left, numbers in every:
        if left is not None and numbers.size <= _MOST_FROM_A_FIELD:
            by_seat.setdefault(name, {})[left] = numbers.ravel()
    columns: list[Column] = [
        [Source(int(own[left][at])) if left in own else None for left in range(options)]
        for own in sorted(by_seat.values(), key=lambda own: next(iter(own.values())).size)
        for at in range(next(iter(own.values())).size if len(own) > 1 else 0)
    ]
    return Described([each for each in columns if _span(each, samples)][:_MOST_COLUMNS], [], [])


def _span(column: Column, samples: np.ndarray) -> float:
    return float(np.ptp(values_of(column, samples)))


def _by_option(items: np.ndarray, options: int) -> Iterator[np.ndarray]:
    """The ways in which a field has a number for each option."""
    if not items.ndim or items.size > _MOST_FROM_A_FIELD * options:
        return
    if items.size == options:
        yield items.ravel()
    elif options in items.shape:
        for axis in np.flatnonzero(np.array(items.shape) == options):
            yield from np.moveaxis(items, axis, -1).reshape(-1, options)
    elif items.ndim == 1 and items.size % options == 0:  # a board in one list, by rows or columns
        yield from items.reshape(-1, options)
        yield from items.reshape(options, -1).T
    elif items.ndim == 1 and items.size > 1 and options % items.size == 0:  # a card and a pile, say
        yield np.repeat(items, options // items.size)
        yield np.tile(items, options // items.size)


def _subsets(items: np.ndarray) -> list[Column]:
    """Reads each option as one bit for each item, as when some dice are kept."""
    return [
        [Source(number) if option >> bit & 1 else None for option in range(2**items.size)]
        for bit, number in enumerate(items.tolist())
    ]


def _difference(first: Column, second: Column) -> Column:
    return [
        x and y and Source(x.number, less=y.number, times=1)
        for x, y in zip(first, second, strict=True)
    ]


def _pointed_at(column: Column, lists: list[np.ndarray], samples: np.ndarray) -> Iterator[Column]:
    """Uses numbers as indices: one that runs from 0 to 10 picks from each list of 11."""
    values = values_of(column, samples)
    for items in lists:
        shift = int(values.max()) + 1 - items.size
        if items.size > 2 and shift in (0, 1) and values.min() >= shift - 1:
            yield [x and Source(int(items[0]), x.number, shift, items.size) for x in column]
